package engine_test

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"hostcheck/checks"
	"hostcheck/internal/engine"
	"hostcheck/internal/network/native"
	"hostcheck/internal/protocols"
	"hostcheck/internal/refhost"
	"hostcheck/internal/sweep"
)

// watched is a server on the network that lists its requests, each with its Authorization header.
type watched struct {
	address string
	mutex   sync.Mutex
	seen    []string
}

func watch(t *testing.T, handler http.Handler) *watched {
	t.Helper()
	w := &watched{}
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		route, _, _ := strings.Cut(r.URL.Path, "/sessions/")
		w.mutex.Lock()
		w.seen = append(w.seen, r.Method+" "+route+" "+r.Header.Get("Authorization"))
		w.mutex.Unlock()
		handler.ServeHTTP(out, r)
	}))
	t.Cleanup(server.Close)
	w.address = server.Listener.Addr().String()
	return w
}

func (w *watched) requests() []string {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return slices.Clone(w.seen)
}

func referenceHandler(c engine.Contract) http.Handler {
	return native.Handler(c.Reference.New(refhost.Config{}))
}

// ownTokens is an environment in which each variable holds a token of its own.
func ownTokens(name string) string { return "token-of-" + name }

func overNetwork(t *testing.T, target engine.Target) *engine.Result {
	t.Helper()
	target.Options, target.HTTP, target.Dialer = checks.DefaultOptions(), native.HTTP{}, native.Dialer{}
	target.Options.FrameSize = "16x9"
	result, err := protocols.All.Live(t.Context(), target)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestEveryContractIsFoundUnderEveryScheme(t *testing.T) {
	for _, c := range sweep.Sample(protocols.All.Contracts) {
		if c.Schemes[0] == "tcp" {
			continue // it is not served over HTTP: the end-to-end tests find it
		}
		for _, scheme := range []string{"", "http://", "ws://", "tcp://"} {
			for _, getenv := range []func(string) string{nil, ownTokens} {
				host := watch(t, referenceHandler(c))
				target := engine.Target{URL: scheme + host.address, Getenv: getenv, OnReport: func(r *engine.Result) {
					if r.Report.Summary.Fail > 0 {
						t.Errorf("%s at %q: a failure was shown on the way", c.Name, scheme)
					}
				}}
				result := overNetwork(t, target)
				if result.Protocol != c.Protocol || !result.Report.OK {
					t.Errorf("%s at %q: got %s, %+v, %q", c.Name, scheme, result.Protocol.Name, result.Report.Summary, result.Report.Error)
				}
				expected := slices.Contains([]string{"loongforge", "openpi"}, c.Name) && scheme == "ws://" || c.Name == "model-host" && scheme != "ws://"
				if detected := result.Report.Detected; (detected == nil) != expected || detected != nil && detected.Contract != c.Name {
					t.Errorf("%s at %q: detected %+v", c.Name, scheme, detected)
				}
				for _, request := range host.requests() {
					if _, variable, has := strings.Cut(request, "token-of-"); has && variable != c.TokenEnv {
						t.Errorf("%s at %q was sent %s", c.Name, scheme, request)
					}
				}
			}
		}
	}
}

func TestASoundModelHostSeesNoNewRequest(t *testing.T) {
	requests := func(target engine.Target) []string {
		host := watch(t, referenceHandler(protocols.All.Contracts[0]))
		target.URL = host.address
		overNetwork(t, target)
		return host.requests()
	}
	for _, token := range []string{"", "given-token", checks.WrongToken} {
		named, found := requests(engine.Target{Contract: "model-host", Token: token}), requests(engine.Target{Token: token})
		if !slices.Equal(named, found) {
			t.Errorf("with the token %q: %q, not %q", token, found, named)
		}
	}
	named, found := requests(engine.Target{Contract: "model-host", Getenv: ownTokens}), requests(engine.Target{Getenv: ownTokens})
	// The probe with no bearer goes ahead of the request that has the variable's token.
	named[0], named[1] = named[1], named[0]
	if !slices.Equal(named, found) {
		t.Errorf("with the variable: %q, not %q", found, named)
	}
}

func TestABrokenModelHostStillFails(t *testing.T) {
	answer := func(status int, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			_, _ = io.WriteString(w, body)
		}
	}
	routes := func(fallback http.Handler, patterns ...string) http.Handler {
		mux := http.NewServeMux()
		for _, pattern := range patterns {
			mux.Handle(pattern, fallback)
		}
		return mux
	}
	for name, handler := range map[string]http.Handler{
		"says OK, as openpi does":   answer(200, "OK\n"),
		"declares nothing":          answer(200, "{}"),
		"has a proxy that says 426": answer(426, ""),
		"crashes":                   answer(500, ""),
		"has no routes":             answer(404, ""),
		"serves nothing":            answer(501, ""),
		"refuses everyone":          answer(401, ""),
		"serves only POST":          routes(answer(401, ""), "POST /"),
		"has /act, and sessions":    routes(answer(200, "{}"), "POST /act", "POST /v1/sessions"),
		"drops the connection":      http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }),
	} {
		for _, getenv := range []func(string) string{nil, ownTokens} {
			result := overNetwork(t, engine.Target{URL: watch(t, handler).address, Getenv: getenv})
			if report := result.Report; result.Protocol.Name != "model-host" || report.ExitStatus() != 1 || report.Detected != nil {
				t.Errorf("a host that %s: %s, status %d, %q", name, result.Protocol.Name, report.ExitStatus(), report.Error)
			}
		}
	}
}

func TestANamedContractIsNotSecondGuessed(t *testing.T) {
	openpi, _ := protocols.All.Find("openpi")
	host := watch(t, referenceHandler(openpi))
	if report := overNetwork(t, engine.Target{URL: host.address, Contract: "model-host"}).Report; report.ExitStatus() != 1 || len(host.requests()) != 1 {
		t.Errorf("status %d after %q", report.ExitStatus(), host.requests())
	}
}

// greeter is a server that says something first, and then only listens.
func greeter(t *testing.T, greeting string) string {
	t.Helper()
	listener, err := native.Listen(t.Context(), "127.0.0.1:0", "")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func(conn net.Conn) {
				defer conn.Close()
				_, _ = io.WriteString(conn, greeting)
				_, _ = io.Copy(io.Discard, conn)
			}(conn)
		}
	}()
	return listener.Addr().String()
}

func TestServersThatAreOnlyNamed(t *testing.T) {
	only := func(pattern, body string) string {
		mux := http.NewServeMux()
		mux.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) })
		return watch(t, mux).address
	}
	for name, address := range map[string]string{
		"GR00T":         greeter(t, "\xff\x00\x00\x00\x00\x00\x00\x00\x01\x7f"),
		"gRPC":          greeter(t, "\x00\x00\x00\x04\x00\x00\x00\x00\x00"),
		"--health-port": only("GET /healthz", `{"ready": true, "ckpt_path": "a"}`),
	} {
		for _, scheme := range []string{"", "ws://"} {
			report := overNetwork(t, engine.Target{URL: scheme + address}).Report
			if !strings.Contains(report.Error, name) || report.Summary.Skipped != len(report.Checks) || report.Detected == nil {
				t.Errorf("%s at %q: %q, %+v", name, scheme, report.Error, report.Summary)
			}
		}
	}
	report := overNetwork(t, engine.Target{URL: greeter(t, "\xff\x01")}).Report
	if got := report.Check("health.reachable"); got.Status != checks.Fail || !strings.Contains(got.Message, "the bytes ff 01") {
		t.Errorf("an unknown greeting: %+v", got)
	}
}
