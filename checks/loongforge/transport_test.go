package loongforge_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"hostcheck/checks"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
	"hostcheck/internal/engine"
	"hostcheck/internal/protocols"
	"hostcheck/internal/refhost"
)

// slowStart waits before the metadata of each connection.
type slowStart struct {
	*script
	wait time.Duration
}

func (s *slowStart) Dial(context.Context, string) (checks.Conn, error) {
	return &scriptConn{script: s.script, queue: []any{s.wait, s.metadata}}, nil
}

// pinged is a server that can be pinged. Its pongs take pongAfter.
type pinged struct {
	checks.Dialer
	pongAfter time.Duration
}

type pingedConn struct {
	checks.Conn
	pongAfter time.Duration
}

func (p pinged) Dial(ctx context.Context, url string) (checks.Conn, error) {
	conn, err := p.Dialer.Dial(ctx, url)
	return pingedConn{conn, p.pongAfter}, err
}

func (c pingedConn) Ping(ctx context.Context) error { return refhost.Sleep(ctx, c.pongAfter) }

// thinking makes the first inference of a sound server take a time.
func thinking(contract string, took time.Duration) *script {
	server := policy(wire.Obj(), "prompt", 7)
	if contract == "lf" {
		server = stepping(metadata("pi05", 7), 4, 7)
	}
	sound := server.answer
	server.answer = func(v wire.Value) (frames []any) {
		if spec.ReadRequest(v).Infers() {
			frames, took = []any{took}, 0
		}
		return append(frames, sound(v)...)
	}
	return server
}

func TestAServerThatThinksMustAnswerPings(t *testing.T) {
	const s, never, page = time.Second, time.Hour, -1
	for _, test := range []struct {
		took, pongAfter time.Duration
		openpi, lf      checks.Status
		says            string
	}{
		{4 * s, never, checks.Pass, checks.Pass, "took 4000 ms"},
		{20 * s, never, checks.Pass, warn, ""},
		{21 * s, never, warn, warn, "no ping for 20.5 s, while infer 1 reply was awaited"},
		{40 * s, never, warn, warn, "no ping for 39.5 s"},
		{41 * s, never, fail, fail, "no ping for 40.5 s"},
		{300 * s, 45 * s, fail, fail, "no ping for 45.0 s"},
		{300 * s, 0, checks.Pass, warn, ""},
		{20 * s, page, checks.Pass, warn, ""},
		{300 * s, page, warn, warn, "took 300.0 s, and this run could not ping"},
	} {
		for prefix, want := range map[string]checks.Status{"openpi": test.openpi, "lf": test.lf} {
			var server checks.Dialer = thinking(prefix, test.took)
			if test.pongAfter != page {
				server = pinged{server, test.pongAfter}
			}
			got := live(t, server, "", nil).Report.Check(prefix + ".infer.duration")
			if got.Status != want || !strings.Contains(got.Message, test.says) {
				t.Errorf("%s, %s with pongs after %s: %s, %s", prefix, test.took, test.pongAfter, got.Status, got.Message)
			}
			if test.says == "" && want == warn && (len(got.Findings) != 1 || !strings.Contains(got.Message, "over 5 s")) {
				t.Errorf("only the runners' own limit should warn: %+v", got.Findings)
			}
		}
	}
}

func TestALoopThatIsBlockedBeforeTheMetadataFailsToo(t *testing.T) {
	server := pinged{&slowStart{policy(wire.Obj(), "prompt", 7), time.Minute}, time.Hour}
	expect(t, live(t, server, "", nil).Report, statuses{"openpi.infer.duration": fail})
}

// gated refuses a handshake that lacks its key.
type gated struct {
	*script
	status int
	proxy  string
}

func (g gated) Dial(context.Context, string) (checks.Conn, error) {
	return nil, checks.RefuseHandshake(g.status)
}

func (g gated) DialHeader(ctx context.Context, url string, header checks.Header) (checks.Conn, error) {
	if header.Get("Authorization") != "Api-Key example-key" {
		return g.Dial(ctx, url)
	}
	return g.script.Dial(ctx, url)
}

func (g gated) ProxyVariable(string) string { return g.proxy }

type browser struct{}

func (browser) Dial(context.Context, string) (checks.Conn, error) {
	return nil, &checks.Failure{Kind: checks.Blocked, Message: "the WebSocket did not open"}
}

func withKey(t *testing.T, dialer checks.Dialer, contract, key string) *checks.Report {
	t.Helper()
	return unclocked(t, func(ctx context.Context) (*engine.Result, error) {
		return protocols.All.Live(ctx, engine.Target{
			URL: "ws://script.invalid", Contract: contract, Token: key, Options: checks.DefaultOptions(), HTTP: noRoutes{}, Dialer: dialer,
		})
	}).Report
}

func TestAKeyIsSentAndItsRefusalIsNoFailure(t *testing.T) {
	for _, status := range []int{401, 403} {
		server := gated{script: policy(wire.Obj(), "prompt", 7), status: status}
		expect(t, withKey(t, server, "", "example-key"), statuses{})
		for _, test := range [][3]string{
			{"", "", "a key is needed"}, {"openpi", "", "a key is needed"},
			{"", "another-key", "the key was refused"}, {"loongforge", "another-key", "the key was refused"},
		} {
			if r := withKey(t, server, test[0], test[1]); !strings.HasPrefix(r.Error, test[2]) || r.Summary.Skipped != len(r.Checks) {
				t.Errorf("%d, %q: the error is %q, with %+v", status, test, r.Error, r.Summary)
			}
		}
		// LoongForge's own client has no key to send.
		expect(t, withKey(t, server, "loongforge", ""), statuses{"lf.connect.upgrade": fail})
	}
	if r := withKey(t, browser{}, "", "example-key"); !strings.Contains(r.Error, "The key was not sent") {
		t.Error(r.Error)
	}
}

func TestAProxyIsMentionedWhereTheStockClientWouldObeyIt(t *testing.T) {
	notes := func(server *script, proxy string) string {
		return strings.Join(withKey(t, gated{server, 401, proxy}, "", "example-key").Notes, " ")
	}
	if got := notes(policy(wire.Obj(), "prompt", 7), "HTTPS_PROXY"); !strings.HasPrefix(got, "HTTPS_PROXY is set") {
		t.Error(got)
	}
	if got := notes(policy(wire.Obj(), "prompt", 7), "") + notes(stepping(metadata("pi05", 7), 4, 7), "HTTPS_PROXY"); got != "" {
		t.Error(got)
	}
}
