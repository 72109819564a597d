package loongforge_test

import (
	"context"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/loongforge"
	"hostcheck/contract/wire"
	"hostcheck/internal/engine"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/protocols"
)

type healthPort struct{ asked []string }

func (h *healthPort) RoundTrip(_ context.Context, request *checks.Request) (*checks.Response, error) {
	h.asked = append(h.asked, request.URL)
	return &checks.Response{Status: 200, Body: checks.NewBody("", nil)}, nil
}

func TestOnlyTheCommandAsksTheHealthPort(t *testing.T) {
	for _, test := range []struct {
		url  string
		port int
		via  checks.Via
		want string
	}{
		{"ws://script.invalid:1/path?q", 2, checks.ViaDirect, "http://script.invalid:2/healthz"},
		{"wss://script.invalid", 2, checks.ViaDirect, "https://script.invalid:2/healthz"},
		{"ws://script.invalid", 0, checks.ViaDirect, ""},
		{"ws://script.invalid", 2, checks.ViaBrowser, ""},
	} {
		health, options := &healthPort{}, checks.DefaultOptions()
		options.HealthPort = test.port
		unclocked(t, func(ctx context.Context) (*engine.Result, error) {
			return protocols.All.Live(ctx, engine.Target{URL: test.url, Options: options, Via: test.via, HTTP: health, Dialer: policy(wire.Obj(), "prompt", 7)})
		})
		if got := strings.Join(health.asked, " "); got != test.want {
			t.Errorf("%+v asked %q", test, got)
		}
	}
}

func TestHealthReplies(t *testing.T) {
	asked := func(p *checks.Protocol, x checks.Exchange) *checks.Report {
		x.Role, x.Label = "health", "healthz"
		return p.Report(&checks.Transcript{Contract: p.Name, Options: checks.DefaultOptions(), Exchanges: []*checks.Exchange{&x}})
	}
	saying := func(body string) checks.Exchange {
		return checks.Exchange{Response: &checks.Response{Status: 200, Body: checks.NewBody("body", []byte(body))}}
	}
	failing := func(kind checks.FailureKind) checks.Exchange {
		return checks.Exchange{Failure: &checks.Failure{Kind: kind, Message: "no way"}}
	}
	const shown = "health.status"
	lf := loongforge.Protocol
	expectScenes(t, "health", []scene{
		{"not asked", talk(), shown},
		{"nothing listens", asked(lf, failing(checks.Unreachable)), shown},
		{"hostcheck cannot ask", asked(lf, failing(checks.Blocked)), shown},
		{"plain text", asked(lf, saying("OK")), shown},
		{"plain text from openpi", asked(loongforge.OpenPI, saying("OK")), shown},
		{"not ready", asked(lf, saying(`{"ready": false, "ckpt_path": "p"}`)), shown},
		{"a status with no body", asked(lf, checks.Exchange{Response: &checks.Response{Status: 200}}), shown},
		{"a body with no status", judge(t, "", intake.Input{Name: "body", Data: []byte(`{"ready": true, "ckpt_path": "p"}`)}), shown},
	})
}

func TestARecordedHealthReplyIsAdoptedByItsBody(t *testing.T) {
	const sound = `{"ready": true, "ckpt_path": "p"}`
	for _, test := range []struct{ role, body, want string }{{"", sound, "health"}, {"other", sound, "other"}, {"", `{"ready": true}`, ""}, {"", "", ""}} {
		x := &checks.Exchange{Role: test.role, Response: &checks.Response{Status: 200}}
		if test.body != "" {
			x.Response.Body = checks.NewBody("", []byte(test.body))
		}
		if found := loongforge.Protocol.Adopt(&checks.Transcript{Exchanges: []*checks.Exchange{x}}); x.Role != test.want || found != (test.want == "health") {
			t.Errorf("%+v got the role %q", test, x.Role)
		}
	}
}
