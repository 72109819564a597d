package modelhost_test

import (
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/modelhost"
	"hostcheck/contract/wire"
)

func TestALoneMessageIsKnownByItsKeys(t *testing.T) {
	for text, want := range map[string]string{
		`{"camera_profile": 1, "actions": 1}`:    modelhost.RoleDeclaration,
		`{"checkpoint_digest": 1}`:               modelhost.RoleDeclaration,
		`{"family": 1}`:                          modelhost.RoleDeclaration,
		`{"capabilities": 1}`:                    modelhost.RoleDeclaration,
		`{"family": 1, "protocol_version": "1"}`: "",
		`{"family": 1, "trajectories": 1}`:       modelhost.RoleAnswer,
		`{"result": {"trajectories": 1}}`:        modelhost.RoleAnswer,
		`{"dt_s": 1}`:                            modelhost.RoleAnswer,
		`{"reasoning": 1}`:                       modelhost.RoleAnswer,
		`{"sessionId": 1}`:                       modelhost.RoleOpen,
		`{"result": {}}`:                         "",
	} {
		if got := modelhost.Protocol.Recognise(checks.NewBody("", []byte(text))); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

// call is an exchange that another program recorded.
func call(line string, request []byte, response *checks.Response) *checks.Exchange {
	method, address, _ := strings.Cut(line, " ")
	x := &checks.Exchange{Request: checks.Request{Method: method, URL: "http://" + address}, Response: response}
	if request != nil {
		x.Request.Body = checks.NewBody("", request)
	}
	return x
}

func TestTheRolesOfAnotherProgramsCalls(t *testing.T) {
	type calls = []*checks.Exchange
	health := func(host string) *checks.Exchange { return call("GET "+host+"/healthz", nil, reply(200, top(""))) }
	open := func() *checks.Exchange { return call("POST a/v1/sessions", nil, opening(`"sessionId": "s"`)) }
	invoke := func(request []byte, response *checks.Response) *checks.Exchange {
		return call("POST a/v1/sessions/s/invoke", request, response)
	}
	closing := func(response *checks.Response) *checks.Exchange { return call("DELETE a/v1/sessions/s", nil, response) }
	accepted, refused := typed("application/msgpack", pack(soundAnswer())), refusal(400, "input_error")
	for name, c := range map[string]struct {
		calls calls
		roles string
	}{
		"the busiest host":              {calls{health("a"), health("a"), health("b")}, "health,health,"},
		"the busiest, though second":    {calls{health("b"), health("a"), health("a")}, ",health,health"},
		"of equals, the later":          {calls{health("b"), health("a")}, ",health"},
		"a host that only failed":       {calls{call("GET a/healthz", nil, reply(500, "")), call("GET b/", nil, reply(200, ""))}, "health,"},
		"a failing bystander":           {calls{health("a"), call("GET b/healthz", nil, reply(500, "")), call("GET b/healthz", nil, reply(500, ""))}, "health,,"},
		"someone else's /healthz":       {calls{call("GET a/healthz", nil, reply(200, "OK")), call("GET b/", nil, reply(200, ""))}, ","},
		"beside a SIM server":           {calls{call("GET a/healthz", nil, reply(500, "")), call("POST a/rpc", nil, reply(200, ""))}, ","},
		"a request that is no decision": {calls{open(), invoke(pack(wire.Obj("a", 1)), refused)}, "open,"},
		"a refusal of a lost request":   {calls{open(), invoke(nil, refused)}, "open,decision"},
		"a close that is refused":       {calls{open(), invoke(nil, accepted), closing(refused)}, "open,decision,close"},
		"a close after a failure":       {calls{open(), invoke(nil, reply(500, "")), closing(refused)}, "open,decision,"},
		"a close of an unseen session":  {calls{health("a"), closing(refused)}, "health,"},
		"that close, when it succeeds":  {calls{health("a"), closing(reply(200, ""))}, "health,close"},
		"no route for that close":       {calls{health("a"), closing(reply(405, ""))}, "health,close"},
	} {
		modelhost.Protocol.Adopt(&checks.Transcript{Exchanges: c.calls})
		var roles []string
		for _, x := range c.calls {
			roles = append(roles, x.Role)
		}
		if got := strings.Join(roles, ","); got != c.roles {
			t.Errorf("%s: got %q, want %q", name, got, c.roles)
		}
	}
}
