package modelhost_test

import (
	"slices"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/modelhost"
	"hostcheck/contract"
	"hostcheck/contract/wire"
)

// call is an exchange that another program recorded.
func call(line string, request []byte, response *checks.Response) *checks.Exchange {
	method, address, _ := strings.Cut(line, " ")
	x := &checks.Exchange{Request: checks.Request{Method: method, URL: "http://" + address}, Response: response}
	if request != nil {
		x.Request.Body = checks.NewBody("", request)
	}
	return x
}

func health(host string) *checks.Exchange {
	return call("GET "+host+"/healthz", nil, reply(200, top("")))
}
func open() *checks.Exchange { return call("POST a/v1/sessions", nil, opening(`"sessionId": "s"`)) }
func closing(response *checks.Response) *checks.Exchange {
	return call("DELETE a/v1/sessions/s", nil, response)
}

func invoke(request []byte, response *checks.Response) *checks.Exchange {
	return call("POST a/v1/sessions/s/invoke", request, response)
}

func bearing(bearer checks.Bearer, x *checks.Exchange) *checks.Exchange {
	x.Bearer = bearer
	return x
}

var accepted, refused = typed("application/msgpack", pack(soundAnswer())), refusal(400, "input_error")

type calls = []*checks.Exchange

// recordings has calls by name, with the roles that they must get.
type recordings map[string]struct {
	calls calls
	roles string
}

func (all recordings) expectRoles(t *testing.T) {
	t.Helper()
	for name, c := range all {
		adopted := modelhost.Protocol.Adopt(&checks.Transcript{Exchanges: c.calls})
		var roles []string
		for _, x := range c.calls {
			roles = append(roles, x.Role)
		}
		if got := strings.Join(roles, ","); got != c.roles || adopted != (strings.Trim(got, ",") != "") {
			t.Errorf("%s: got %q and %v, want %q", name, got, adopted, c.roles)
		}
	}
}

func TestWhichHostOfARecordingIsJudged(t *testing.T) {
	beside := func(x *checks.Exchange) calls { return calls{x, call("GET b/", nil, reply(200, ""))} }
	recordings{
		"the busiest host":           {calls{health("a"), health("a"), health("b")}, "health,health,"},
		"the busiest, though second": {calls{health("b"), health("a"), health("a")}, ",health,health"},
		"of equals, the later":       {calls{health("b"), health("a")}, ",health"},
		"a host that only failed":    {calls{call("GET a/healthz", nil, reply(500, "")), call("GET b/", nil, reply(200, ""))}, "health,"},
		"a failing bystander":        {calls{health("a"), call("GET b/healthz", nil, reply(500, "")), call("GET b/healthz", nil, reply(500, ""))}, "health,,"},
		"someone else's /healthz":    {calls{call("GET a/healthz", nil, reply(200, "OK")), call("GET b/", nil, reply(200, ""))}, ","},
		"beside a SIM server":        {calls{call("GET a/healthz", nil, reply(500, "")), call("POST a/rpc", nil, reply(200, ""))}, ","},
		"any decision tells":         {beside(invoke(nil, reply(500, ""))), "decision,"},
		"camera_ids tell":            {beside(call("POST a/v1/sessions", []byte(`{"camera_ids": [0], "seed": 0}`), reply(500, ""))), "open,"},
		"a refusal's code tells":     {beside(call("POST a/v1/sessions", nil, refused)), "open,"},
		"a declaration needs no ok":  {beside(call("GET a/healthz", nil, reply(200, `{"family": "m"}`))), "health,"},
		"ok: true tells nothing":     {beside(call("GET a/healthz", nil, reply(200, `{"ok": true}`))), ","},
		"nor does ok: false":         {beside(call("POST a/v1/sessions", nil, reply(400, `{"ok": false}`))), ","},
		"nor a code alone":           {beside(call("POST a/v1/sessions", nil, reply(400, `{"error": {"code": "a"}}`))), ","},
		"nor a sessionId alone":      {beside(call("POST a/v1/sessions", nil, reply(200, `{"sessionId": "s"}`))), ","},
	}.expectRoles(t)
}

func TestOnlyTheFourRoutesAreAdopted(t *testing.T) {
	all := recordings{}
	for line, role := range map[string]string{
		"GET a/healthz/?t=1": "health", "POST a/v1/sessions/": "open", "POST a/v1/sessions/s%2Ft/invoke": "decision", "DELETE a/v1/sessions/s": "close",
		"POST a/healthz": "", "POST a/other": "", "GET a/v1/sessions": "", "DELETE a/v1/sessions": "",
		"POST a/v1/sessions/s": "", "GET a/v1/sessions/s": "", "GET a/v1/sessions/s/invoke": "", "DELETE a/v1/sessions/s/invoke": "",
		"POST a/v1/sessions2/invoke": "", "POST a/v1/sessions/s/t/invoke": "",
	} {
		c := all[line]
		c.calls, c.roles = calls{health("a"), call(line, nil, opening(`"a": 1`))}, "health,"+role
		all[line] = c
	}
	all.expectRoles(t)
}

func TestAReplyWithNoRequestIsKnownByItsBody(t *testing.T) {
	bare := func(responses ...*checks.Response) (all calls) {
		for _, response := range responses {
			all = append(all, &checks.Exchange{Response: response})
		}
		return all
	}
	declaration := reply(200, top(""))
	recordings{
		"the three bodies":             {bare(declaration, opening(`"a": 1`), accepted), "health,open,decision"},
		"another body":                 {bare(reply(200, "{}"), declaration), ",health"},
		"a redirect that was followed": {bare(reply(307, ""), declaration), "health,health"},
		"one that was not":             {bare(declaration, reply(307, "")), "health,"},
	}.expectRoles(t)
}

func TestTheRolesOfRecordedHealthCalls(t *testing.T) {
	got := func(bearer checks.Bearer, status int) *checks.Exchange {
		return bearing(bearer, call("GET a/healthz", nil, reply(status, "")))
	}
	taken, unasked := health("a"), call("GET a/healthz", nil, nil)
	taken.Role, unasked.Failure = "another's", blocked
	const ours, none, wrong = checks.BearerOurs, checks.BearerNone, checks.BearerWrong
	recordings{
		"one with a role":            {calls{health("a"), taken}, "health,another's"},
		"from a cache":               {calls{health("a"), got(ours, 304)}, "health,"},
		"probes of the bearer":       {calls{health("a"), got(none, 401), got(wrong, 403), got(none, 422)}, "health,auth-probe,auth-probe,auth-probe"},
		"probes and nothing else":    {calls{got(none, 401), got(wrong, 403)}, ","},
		"a refusal of the token":     {calls{got(ours, 401)}, "health"},
		"no route, for anyone":       {calls{got(none, 404)}, "health"},
		"a crash is no probe":        {calls{health("a"), got(none, 500)}, "health,health"},
		"perhaps a probe":            {calls{health("a"), got(checks.BearerUnknown, 401)}, "health,"},
		"while the host started":     {calls{got(ours, 503), health("a")}, ",health"},
		"after it had started":       {calls{health("a"), got(ours, 503)}, "health,health"},
		"one that a browser blocked": {calls{health("a"), unasked}, "health,"},
	}.expectRoles(t)
}

func TestTheRolesOfRecordedOpenings(t *testing.T) {
	ask := func(request string, response *checks.Response) *checks.Exchange {
		return call("POST a/v1/sessions", []byte(request), response)
	}
	const valid, three, odd = `{"camera_ids": [0, 1, 2, 6], "seed": 0}`, `{"camera_ids": [0, 1, 2], "seed": 0}`, `{"camera_ids": [4], "seed": 0}`
	served, badCameras := opening(`"a": 1`), refusal(400, "camera_set_invalid")
	recordings{
		"a valid one":                 {calls{ask(valid, served)}, "open"},
		"an unknown field":            {calls{open(), ask(`{"camera_ids": [0], "seed": 0, "a": 1}`, refused)}, "open,open-unknown-field-probe"},
		"that, and no valid one":      {calls{ask(`{"camera_ids": [0], "seed": 0, "a": 1}`, refused)}, "refused-open"},
		"that, but our own field":     {calls{ask(`{"camera_ids": [0], "seed": 0, "hostcheck_unknown_field": 1}`, refused)}, "open-unknown-field-probe"},
		"that, and no seed":           {calls{ask(`{"camera_ids": [0], "a": 1}`, served)}, "open"},
		"no cameras":                  {calls{open(), ask(`{"camera_ids": [], "seed": 0}`, refused)}, "open,"},
		"a seed as text":              {calls{open(), ask(`{"camera_ids": [0], "seed": "0"}`, refused)}, "open,"},
		"the cameras of no profile":   {calls{ask(odd, badCameras)}, ""},
		"those, refused for else":     {calls{ask(odd, refused)}, "open"},
		"the cameras of some profile": {calls{ask(three, badCameras)}, "open"},
		"those of the declared one":   {calls{health("a"), ask(valid, badCameras)}, "health,open"},
		"those of another":            {calls{health("a"), ask(three, badCameras)}, "health,"},
		"perhaps no room":             {calls{open(), ask(valid, refused)}, "open,probe-open"},
		"no bearer":                   {calls{health("a"), bearing(checks.BearerNone, ask(valid, reply(401, "")))}, "health,"},
		"perhaps a bad bearer":        {calls{open(), ask(valid, reply(403, ""))}, "open,"},
		"a token that never worked":   {calls{health("a"), ask(valid, reply(401, ""))}, "health,open"},
	}.expectRoles(t)
}

// decision is a request with a frame of each camera at its instant.
func decision(now float64, cameras ...int) wire.Object {
	frames := []any{wire.Obj("camera_id", 0, "jpeg", []byte{0}, "t_s", now-0.1)}
	for _, camera := range cameras {
		frames = append(frames, wire.Obj("camera_id", camera, "jpeg", []byte{0}, "t_s", now))
	}
	origin := []int{0, 0, 0}
	return wire.Obj("cameras", frames, "t_s", now, "seed", 0, "params", wire.Obj(),
		"ego_history_xyz", []any{origin}, "ego_history_rot", []any{[]any{origin, origin, origin}}, "ego_history_t_s", []int{0})
}

func TestTheRolesOfRecordedDecisions(t *testing.T) {
	first := decision(1.5, 0, 1)
	after := func(next wire.Object) calls { return calls{invoke(pack(first), accepted), invoke(pack(next), refused)} }
	recordings{
		"a request that is no decision": {after(wire.Obj("a", 1)), "decision,"},
		"a refusal of a lost request":   {calls{open(), invoke(nil, refused)}, "open,decision"},
		"no ego history":                {after(first.Without("ego_history_xyz")), "decision,refusal-probe"},
		"that, and no valid one":        {calls{invoke(pack(first.Without("ego_history_xyz")), refused)}, "decision"},
		"that, and no t_s":              {after(first.Without("ego_history_xyz", "t_s")), "decision,"},
		"an unknown field":              {after(first.With("a", 1)), "decision,invoke-unknown-field-probe"},
		"sent as JSON":                  {calls{invoke(pack(first), accepted), invoke(wire.Encode(wire.JSON, first), refused)}, "decision,"},
		"the next one":                  {after(decision(2, 0, 1)), "decision,decision"},
		"the same again":                {after(first), "decision,refused-decision"},
		"an earlier one":                {after(decision(1, 0, 1)), "decision,refused-decision"},
		"one with a key less":           {after(decision(2, 0, 1).Without("seed")), "decision,refused-decision"},
		"one with a camera less":        {after(decision(2, 0)), "decision,refused-decision"},
		"one after a lost request":      {calls{invoke(nil, accepted), invoke(pack(first), refused)}, "decision,refused-decision"},
		"on an invented session":        {calls{open(), call("POST a/v1/sessions/t/invoke", pack(first), refused)}, "open,"},
		"on a closed one":               {calls{open(), closing(reply(200, "")), invoke(pack(first), refused)}, "open,close,"},
	}.expectRoles(t)
}

func TestTheRolesOfDecisionsThatABrowserDamaged(t *testing.T) {
	// garbled is a request of which only some keys can be made out.
	garbled := func(via checks.Via, keys string, response *checks.Response) calls {
		x := invoke([]byte(keys), response)
		x.Via, x.Request.Body.Defect = via, &contract.Finding{}
		return calls{x}
	}
	const browser, whole = checks.ViaBrowser, "cameras params ego_history_xyz"
	missing := refusal(400, "missing_fields")
	intact := invoke(pack(decision(1.5, 0)), missing)
	intact.Via = browser
	recordings{
		"all the keys":          {garbled(browser, whole, missing), "decision"},
		"no ego history":        {garbled(browser, "cameras params", refused), "refusal-probe"},
		"that, but accepted":    {garbled(browser, "cameras params", accepted), "decision"},
		"only the start":        {garbled(browser, "cameras", refused), "decision"},
		"only the end":          {garbled(browser, "params", refused), "decision"},
		"our unknown field":     {garbled(browser, whole+" hostcheck_unknown_field", refused), "invoke-unknown-field-probe"},
		"refused like a probe":  {garbled(browser, "cameras", missing), ""},
		"that, with no browser": {garbled(checks.ViaDirect, "cameras", missing), "decision"},
		"that, with no damage":  {calls{intact}, "decision"},
	}.expectRoles(t)
}

func TestTheRolesOfRecordedCloses(t *testing.T) {
	recordings{
		"a close that is refused":      {calls{open(), invoke(nil, accepted), closing(refused)}, "open,decision,close"},
		"a close after a failure":      {calls{open(), invoke(nil, reply(500, "")), closing(refused)}, "open,decision,"},
		"a close of an unseen session": {calls{health("a"), closing(refused)}, "health,"},
		"that close, when it succeeds": {calls{health("a"), closing(reply(200, ""))}, "health,close"},
		"no route for that close":      {calls{health("a"), closing(reply(405, ""))}, "health,close"},
	}.expectRoles(t)
}

func TestAdoptedCallsAreLabelledLikeThoseOfALiveRun(t *testing.T) {
	all := calls{health("a"), health("a"), bearing(checks.BearerNone, call("GET a/healthz", nil, reply(401, ""))), open(), invoke(nil, accepted), invoke(nil, accepted)}
	modelhost.Protocol.Adopt(&checks.Transcript{Exchanges: all})
	var got []string
	for _, x := range all {
		got = append(got, x.Label)
	}
	if !slices.Equal(got, []string{"healthz", "healthz 2", "auth probe", "open", "decision 1", "decision 2"}) {
		t.Errorf("got %q", got)
	}
}
