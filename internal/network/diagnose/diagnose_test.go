package diagnose

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"hostcheck/checks"
	"hostcheck/internal/engine"
	"hostcheck/internal/protocols"
	"hostcheck/internal/refhost"
)

const (
	base  = "http://127.0.0.1:8765"
	token = "a-token-of-the-user"
)

// browser stands for fetch in front of the reference host. blocks says which
// CORS requests throw; hidden makes no-cors requests throw too.
type browser struct {
	host   checks.HTTP
	blocks func(r *checks.Request) bool
	hidden bool
	probes []Probe
}

func (b *browser) RoundTrip(ctx context.Context, r *checks.Request) (*checks.Response, error) {
	if b.blocks(r) {
		return nil, &checks.Failure{Kind: checks.Blocked, Message: "Failed to fetch"}
	}
	return b.host.RoundTrip(ctx, r)
}

func (b *browser) Probe(_ context.Context, p Probe) bool {
	b.probes = append(b.probes, p)
	if p.NoCORS {
		return !b.hidden
	}
	return !b.blocks(&checks.Request{Method: p.Method, URL: p.URL, Header: p.Header})
}

func (b *browser) diagnose(t *testing.T, url string, page Page) *Diagnosis {
	t.Helper()
	b.host = protocols.All.Contracts[0].Reference.New(refhost.Config{Token: token}).HTTP
	options := checks.DefaultOptions()
	options.FrameSize = "16x16"
	result, err := protocols.All.Live(t.Context(), engine.Target{URL: url, Token: token, Options: options, HTTP: b, Via: checks.ViaBrowser})
	if err != nil || result.Report.Summary.Fail > 0 {
		t.Fatalf("a blocked request failed the host: %v, %+v", err, result.Report)
	}
	d := Run(t.Context(), protocols.All, b, page, result.Transcript, token)
	for _, p := range b.probes {
		if p.URL != url+"/healthz" || p.NoCORS && p.Header != nil {
			t.Errorf("a probe could touch a session, or carry the token along a redirect: %+v", p)
		}
	}
	return d
}

func always(*checks.Request) bool      { return true }
func hasBearer(r *checks.Request) bool { return r.Header.Get("Authorization") != "" }
func hasType(r *checks.Request) bool   { return r.Header.Get("Content-Type") != "" }
func isOurs(r *checks.Request) bool    { return r.Header.Get("Authorization") == "Bearer "+token }
func isInvoke(r *checks.Request) bool  { return strings.HasSuffix(r.URL, "/invoke") }

// routeByRoute blocks a method on a route that lacks it, as aiohttp-cors does.
func routeByRoute(r *checks.Request) bool {
	return r.Method != methodGet && strings.HasSuffix(r.URL, "/healthz")
}

func TestProbesTellTheCausesApart(t *testing.T) {
	type request = *checks.Request
	for name, c := range map[string]struct {
		browser
		kind   Kind
		causes []Cause
	}{
		"down, or hidden by a resource policy": {browser{blocks: always, hidden: true}, Silent, []Cause{Down, ResourcePolicy}},
		"no CORS, or auth ahead of it":         {browser{blocks: always}, Withheld, []Cause{NoCORS, AuthFirst, Redirect, BareError}},
		"every preflight gets 401":             {browser{blocks: func(r request) bool { return r.Header != nil }}, Withheld, []Cause{AuthFirst, AuthorizationHeader}},
		"Authorization is not allowed":         {browser{blocks: hasBearer}, Withheld, []Cause{AuthorizationHeader}},
		"a bare 500 on every authorised call":  {browser{blocks: isOurs}, Withheld, []Cause{BareError, Dropped}},
		"Content-Type is not allowed":          {browser{blocks: hasType}, Withheld, []Cause{ContentTypeHeader}},
		"a bare 500 or a drop on an invoke":    {browser{blocks: isInvoke}, Withheld, []Cause{BareError, Dropped}},
		"the same, behind a resource policy":   {browser{blocks: isInvoke, hidden: true}, Withheld, []Cause{BareError, Dropped}},
		"POST is not allowed": {browser{blocks: func(r request) bool { return r.Method == methodPost }},
			Withheld, []Cause{PostMethod, RouteLeftOut, BareError}},
		"DELETE is not allowed": {browser{blocks: func(r request) bool { return r.Method == methodDelete }},
			Withheld, []Cause{DeleteMethod}},
		"only the 401 lacks CORS": {browser{blocks: func(r request) bool { return !isOurs(r) }}, Withheld, []Cause{BareRefusal}},
		"a bare 401 and a bare 500": {browser{blocks: func(r request) bool { return !isOurs(r) || isInvoke(r) }},
			Withheld, []Cause{BareError, Dropped, BareRefusal}},
		"a route is left out": {browser{blocks: func(r request) bool { return routeByRoute(r) || isInvoke(r) }},
			Withheld, []Cause{BareError, RouteLeftOut, Dropped}},
		"the close's route is left out": {browser{blocks: func(r request) bool { return routeByRoute(r) || r.Method == methodDelete }},
			Withheld, []Cause{DeleteMethod, RouteLeftOut, BareError}},
	} {
		t.Run(name, func(t *testing.T) {
			d := c.diagnose(t, base, Page{Origin: "http://127.0.0.1:8080", Permission: "prompt"})
			if d.Kind != c.kind || !slices.Equal(d.Causes, c.causes) {
				t.Errorf("got %q after %+v", d.Summary(), d.Steps)
			}
			if d.SessionLeft != slices.Contains(c.causes, DeleteMethod) {
				t.Errorf("SessionLeft is %v", d.SessionLeft)
			}
		})
	}
}

func TestASoundHostIsNotProbed(t *testing.T) {
	b := &browser{blocks: func(*checks.Request) bool { return false }}
	if d := b.diagnose(t, base, Page{}); d != nil || b.probes != nil {
		t.Errorf("%+v after %v", d, b.probes)
	}
}

func TestAHostThatIsDownIsNoCORSProblem(t *testing.T) {
	summary := (&browser{blocks: always, hidden: true}).diagnose(t, base, Page{Origin: "null"}).Summary()
	if !strings.HasPrefix(summary, "nothing answered at "+base) || strings.Contains(summary, "CORS") {
		t.Error(summary)
	}
}

func TestAHostThatDiesMidRun(t *testing.T) {
	b := &browser{}
	b.blocks = func(r *checks.Request) bool { b.hidden = b.hidden || isInvoke(r); return b.hidden }
	if d := b.diagnose(t, base, Page{}); d.Summary() != "the host stopped answering at decision 1: the host crashed or was stopped" {
		t.Error(d.Summary())
	}
}

func TestWhereThePageIs(t *testing.T) {
	const docs = "https://docs.example"
	for _, c := range []struct {
		url    string
		page   Page
		causes []Cause
	}{
		{"http://gpu.example", Page{Origin: docs}, []Cause{MixedContent}},
		{"http://192.168.1.5", Page{Origin: docs, Permission: "granted"}, []Cause{Down, ResourcePolicy}},
		{base, Page{Origin: docs, Permission: "denied"}, []Cause{LocalNetwork}},
		{base, Page{Origin: docs, Permission: "prompt"}, []Cause{Down, LocalNetwork, ResourcePolicy}},
		{base, Page{Origin: docs, Permission: "granted"}, []Cause{Down, ResourcePolicy}},
		{base, Page{Origin: docs}, []Cause{Down, MixedContent, ResourcePolicy}},
		{base, Page{Origin: "http://localhost:8080", Permission: "denied"}, []Cause{Down, ResourcePolicy}},
		{base, Page{Origin: "http://192.168.1.5:8080", Permission: "denied"}, []Cause{Down, LocalNetwork, ResourcePolicy}},
		{"https://gpu.example", Page{Origin: docs}, []Cause{Down, Certificate, ResourcePolicy}},
		{base, Page{Origin: docs, Policy: true}, []Cause{ContentPolicy}},
	} {
		if d := (&browser{blocks: always, hidden: true}).diagnose(t, c.url, c.page); !slices.Equal(d.Causes, c.causes) {
			t.Errorf("%s from %+v: %s", c.url, c.page, d.Summary())
		}
	}
}

func TestOtherTransports(t *testing.T) {
	blocked := &checks.Failure{Kind: checks.Blocked, Message: "the relay did not answer"}
	socket := &checks.Transcript{Contract: "loongforge", URL: "ws://127.0.0.1:10093", Sockets: []*checks.Socket{{Failure: blocked}}}
	benchkit := &checks.Transcript{Contract: "benchkit", URL: base, Exchanges: []*checks.Exchange{{Failure: blocked}}}
	relayed := &checks.Transcript{URL: base, Exchanges: []*checks.Exchange{{Failure: blocked, Via: checks.ViaRelay}}}
	for _, c := range []struct {
		run    *checks.Transcript
		hidden bool
		want   string
	}{
		{socket, true, "nothing answered at ws://"},
		{socket, false, "but no WebSocket opened"},
		{benchkit, true, "nothing answered"},
		{benchkit, false, "a benchkit server has no CORS"},
		{relayed, false, "the relay did not answer"},
	} {
		b := &browser{blocks: always, hidden: c.hidden}
		if got := Run(t.Context(), protocols.All, b, Page{}, c.run, "").Summary(); !strings.Contains(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
		if slices.ContainsFunc(b.probes, func(p Probe) bool { return p.Method != methodGet || !strings.HasPrefix(p.URL, "http://") }) {
			t.Errorf("%s: %+v", c.want, b.probes)
		}
	}
}

type stalled struct{ probes int }

func (s *stalled) Probe(ctx context.Context, _ Probe) bool { s.probes++; <-ctx.Done(); return false }

func TestAProbeThatHangsIsTheLast(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		run := &checks.Transcript{URL: base, Exchanges: []*checks.Exchange{{Failure: &checks.Failure{Kind: checks.Blocked}}}}
		prober := &stalled{}
		if d := Run(t.Context(), protocols.All, prober, Page{}, run, ""); !slices.Equal(d.Causes, []Cause{Busy}) || prober.probes != 1 {
			t.Errorf("%s after %d probes", d.Summary(), prober.probes)
		}
	})
}

func TestPermissionName(t *testing.T) {
	for url, want := range map[string]string{
		base: "loopback-network", "ws://localhost:1": "loopback-network", "http://[::1]:1": "loopback-network",
		"http://10.0.0.5": "local-network", "http://gpu.local": "local-network", "https://gpu.example": "", "http://notlocalhost": "",
	} {
		if got := PermissionName(url); got != want {
			t.Errorf("%s: %q", url, got)
		}
	}
}

func TestCommand(t *testing.T) {
	d := &Diagnosis{Contract: protocols.All.Contracts[0], Default: true, URL: base, Options: checks.DefaultOptions()}
	if got := d.Command(); got != "hostcheck --url "+base {
		t.Error(got)
	}
	own := *d.Contract.Protocol
	d.Contract.Protocol, d.Default, d.URL = &own, false, "http://[::1]:1/a'b"
	own.Name, own.Options = "new", nil
	for _, c := range []struct {
		name  string
		kind  checks.OptionType
		value any
	}{
		{"aSwitch", checks.OptionSwitch, true},
		{"count", checks.OptionInteger, 1e6}, // as JSON gives it
		{"ratio", checks.OptionNumber, 0.000001},
		{"ids", checks.OptionIntegers, []int{0, 1}},
		{"text", checks.OptionText, "$(id) 1"},
		{"for", checks.OptionDuration, "90s"},
		{"doc", checks.OptionJSON, json.RawMessage("{}")},
		{"someFile", checks.OptionFile, []byte("x")},
	} {
		option := &checks.Option{Name: c.name, Type: c.kind}
		own.Options = append(own.Options, option)
		d.Options.Set(option, c.value)
	}
	const want = `hostcheck --url 'http://[::1]:1/a'\''b' --contract new --a-switch --count 1000000 --ratio 0.000001` +
		` --ids 0,1 --text '$(id) 1' --for 90s --doc doc.json --some-file SOME_FILE`
	if got := d.Command(); got != want {
		t.Error(got)
	}
}

func TestAPortThatBrowsersRefuse(t *testing.T) {
	for url, want := range map[string]Cause{"http://127.0.0.1:6000": BadPort, "http://[::1]:10080/a": BadPort, "http://127.0.0.1:6001": Down} {
		if d := (&browser{blocks: always, hidden: true}).diagnose(t, url, Page{Origin: "null"}); d.Causes[0] != want {
			t.Errorf("%s: %s", url, d.Summary())
		}
	}
	// A browser that does call such a port is not told otherwise.
	if d := (&browser{blocks: always}).diagnose(t, "http://127.0.0.1:6679", Page{Origin: "null"}); d.Causes[0] != NoCORS {
		t.Error(d.Summary())
	}
}

func TestTheCommandHasNoGuessAndNoConsent(t *testing.T) {
	run := &checks.Transcript{Contract: "loongforge", URL: "ws://h", Options: checks.DefaultOptions()}
	run.Sockets = []*checks.Socket{{Failure: &checks.Failure{Kind: checks.Blocked}}}
	run.Options.Evict, run.Options.SpendEpisode = true, "push-1"
	d := Run(t.Context(), protocols.All, &browser{}, Page{Detecting: true}, run, token)
	if got := d.Command(); got != "hostcheck --url ws://h --token-env API_KEY" || d.Causes[0] != NeedsKey || !d.Consented() {
		t.Errorf("%s, for %s", got, d.Summary())
	}
}
