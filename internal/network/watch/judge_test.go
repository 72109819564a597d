package watch

import (
	"bytes"
	"context"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"

	"hostcheck/checks"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
	"hostcheck/internal/engine"
	"hostcheck/internal/network/native"
	"hostcheck/internal/protocols"
	"hostcheck/internal/refhost"
)

func newJudge() *Judge {
	return &Judge{Engine: protocols.All, Guessed: true, Options: checks.DefaultOptions()}
}

// watched puts a judge in front of a server. end stops both.
func watched(t testing.TB, server string, j *Judge, config Config) (f *Forwarder, end func() *engine.Result) {
	f = start(t, server, config)
	judged := make(chan struct{})
	go func() {
		defer close(judged)
		j.Run(f)
	}()
	return f, func() *engine.Result {
		f.Close()
		<-judged
		return j.Result(f.Counts(), "")
	}
}

func referenceServer(t testing.TB) string {
	server := httptest.NewServer(ReferenceHosts(protocols.All.Contracts, nil))
	t.Cleanup(server.Close)
	return server.URL
}

func faults(report *checks.Report) (found []string) {
	for _, result := range report.Checks {
		if result.Status == checks.Fail || result.Status == checks.Warn {
			found = append(found, result.ID)
		}
	}
	return found
}

// observation is a request with two views, which differ from those of the step before.
func observation(side, step int) []byte {
	view := func(camera int) wire.Object {
		pixels := make([]byte, side*side*3)
		for i := range pixels {
			pixels[i] = byte(i*camera + step)
		}
		return spec.OpenPI.Pack("|u1", []int{side, side, 3}, pixels)
	}
	state := spec.OpenPI.Pack("<f4", []int{8}, bytes.Repeat([]byte{0, 0, byte(step), 0x3e}, 8))
	return wire.Encode(wire.Msgpack, wire.Obj("observation/image", view(1), "observation/wrist_image", view(3), "observation/state", state, "prompt", "lift"))
}

func connect(t testing.TB, address string) *websocket.Conn {
	conn, _, err := websocket.Dial(t.Context(), "ws://"+address, nil) //nolint:bodyclose // the library does
	_, _, err = must(conn, err).Read(t.Context())
	t.Cleanup(func() { _ = conn.CloseNow() })
	return must(conn, err)
}

func infer(conn *websocket.Conn, request []byte) {
	must(0, conn.Write(context.Background(), websocket.MessageBinary, request))
	_, _, err := conn.Read(context.Background())
	must(0, err)
}

// Each contract's own driver plays the client. The watch must see what that run saw.
func TestSoundHostsPassAndFaultyOnesFail(t *testing.T) {
	for _, c := range protocols.All.Contracts {
		if scheme := c.Schemes[0]; scheme != "http" && scheme != "ws" {
			continue
		}
		for _, fault := range []string{"", "nan-waypoint", "nan"} {
			planted, err := c.Fault(fault)
			if err != nil {
				continue
			}
			server := httptest.NewServer(native.Handler(c.Reference.New(refhost.Config{Fault: fault})))
			f, end := watched(t, server.URL, newJudge(), Config{})
			options := checks.DefaultOptions()
			options.FrameSize = "64x48"
			must(protocols.All.Live(t.Context(), engine.Target{
				URL: f.Address(), Contract: c.Name, Options: options, HTTP: native.HTTP{}, Dialer: native.Dialer{},
			}))
			result := end()
			server.Close()
			report := result.Report
			if result.Protocol != c.Protocol || report.Error != "" || fault != "" && !slices.Contains(faults(report), planted.Check) {
				t.Errorf("%s %s: taken for %s, with %v and %q", c.Name, fault, result.Protocol.Name, faults(report), report.Error)
			}
			for _, id := range faults(report) {
				// The driver's probes are a client's mistakes.
				if fault == "" && report.Check(id).Party == checks.Server {
					t.Errorf("%s: %s: %s", c.Name, id, report.Check(id).Message)
				}
			}
		}
	}
}

// sluggish is a source that its judge cannot keep up with. However slow the client is, it gives
// nothing until there is a gap, or the client has ended.
type sluggish struct {
	*Forwarder
	ended *atomic.Bool
}

func (s sluggish) Next() (Event, bool) {
	time.Sleep(2 * time.Millisecond)
	for s.Counts().Unjudged == 0 && !s.ended.Load() {
		time.Sleep(2 * time.Millisecond)
	}
	return s.Forwarder.Next()
}

func TestGapsBlameNobody(t *testing.T) {
	if testing.Short() {
		t.Skip("too slow for -short")
	}
	for _, c := range protocols.All.Contracts {
		if scheme := c.Schemes[0]; scheme != "http" && scheme != "ws" || !c.Takes(checks.ClientsOption.Name) {
			continue
		}
		server := httptest.NewServer(native.Handler(c.Reference.New(refhost.Config{})))
		j, f := newJudge(), start(t, server.URL, Config{Backlog: 32 << 10, Contracts: protocols.All.Contracts})
		ended := new(atomic.Bool)
		go func() {
			defer f.Close()
			defer ended.Store(true)
			options := checks.DefaultOptions()
			options.FrameSize, options.Decisions = "64x48", 200
			options.Set(checks.ClientsOption, 2)
			must(protocols.All.Live(t.Context(), engine.Target{
				URL: f.Address(), Contract: c.Name, Options: options, HTTP: native.HTTP{}, Dialer: native.Dialer{},
			}))
		}()
		j.Run(sluggish{f, ended})
		server.Close()
		report := j.Result(f.Counts(), "").Report
		if report.Unjudged == 0 || report.Error != "" {
			t.Errorf("%s: %d unjudged, and %q", c.Name, report.Unjudged, report.Error)
		}
		for _, id := range faults(report) {
			// Only the driver's probes draw a warning.
			if result := report.Check(id); result.Status == checks.Fail || result.Party == checks.Server {
				t.Errorf("%s: %s: %s", c.Name, id, result.Message)
			}
		}
	}
}

func TestOnlyAServerThatOwesAReplyIsBlamed(t *testing.T) {
	request := ask(string(observation(8, 0)))
	actions := spec.OpenPI.Pack("<f4", []int{2, 7}, bytes.Repeat([]byte{0, 0, 0, 0x3e}, 14))
	answer := reply(string(wire.Encode(wire.Msgpack, wire.Obj("actions", actions))))
	closing := func(from side, code string) chunk { return frame(from, 0x88, code) }
	for name, c := range map[string]struct {
		ending []chunk
		fails  bool
	}{
		"the watch ends":              {},
		"it ends in a call":           {ending: []chunk{request}},
		"the client closes":           {ending: []chunk{closing(fromClient, "\x03\xe8"), closing(fromServer, "\x03\xe8")}},
		"the client dies in a call":   {ending: []chunk{request, clientEOF, hostEOF}},
		"the server closes":           {ending: []chunk{closing(fromServer, "\x03\xe8"), request}},
		"the server dies at rest":     {ending: []chunk{hostReset, request}},
		"it is stopped in a call":     {ending: []chunk{request, closing(fromServer, "\x03\xe9")}},
		"it dies in a call":           {[]chunk{request, hostReset}, true},
		"it closes in a call":         {[]chunk{request, closing(fromServer, "\x03\xf3")}, true},
		"it is silent past all hope":  {[]chunk{request, after(time.Hour, clientEOF)}, true},
		"it sends a message too many": {[]chunk{answer}, true},
	} {
		r, j := newRecorder(0), newJudge()
		decode(r, 1<<20, append(opened(reply("\x80"), request, answer), c.ending...)...)
		j.Run(r)
		report := j.Result(r.Counts(), "").Report
		if failed := report.Check("openpi.frame.one_reply").Status == checks.Fail; failed != c.fails || report.OK == c.fails || report.Error != "" {
			t.Errorf("%s: got %v and %q", name, faults(report), report.Error)
		}
	}
}

func TestALongWatchKeepsLittle(t *testing.T) {
	f, end := watched(t, referenceServer(t), newJudge(), Config{})
	conn := connect(t, f.Address())
	for step := range 2000 {
		infer(conn, observation(8, step))
	}
	result := end()
	if kept := len(result.Transcript.Bodies()); kept > 1500 || !result.Report.OK || len(faults(result.Report)) > 0 {
		t.Errorf("it kept %d messages, with %v and %q", kept, faults(result.Report), result.Report.Error)
	}
}

func TestForwardingOutlastsTheJudge(t *testing.T) {
	for name, crashes := range map[string]bool{"stuck": false, "crashed": true} {
		j, reached, release := newJudge(), make(chan struct{}, 100), make(chan struct{})
		j.OnVerdict = func(*checks.Report) {
			reached <- struct{}{}
			if crashes {
				panic("a bug")
			}
			<-release
		}
		f, end := watched(t, referenceServer(t), j, Config{Backlog: 64 << 10})
		conn := connect(t, f.Address())
		<-reached
		for step := range 200 {
			infer(conn, observation(16, step))
		}
		close(release)
		report := end().Report
		if report.Unjudged == 0 || report.Complete || len(faults(report)) > 0 || strings.Contains(report.Error, "crashed") != crashes {
			t.Errorf("%s: %d unjudged, with %v and %q", name, report.Unjudged, faults(report), report.Error)
		}
	}
}

func TestTrafficThatWasNotJudgedIsNoPass(t *testing.T) {
	sound := opened(reply("\x80"))
	noHistory := string(wire.Encode(wire.Msgpack, wire.Obj("cameras", []any{}, "t_s", 1.5)))
	opening := `{"ok": true, "sessionId": "s", "gpu": {"name": "cpu"},
		"model": {"family": "m", "revision": "1", "checkpointDigest": "sha256:9f", "quant": "none"}}`
	refusal := `{"ok": false, "error": {"code": "unauthorized", "message": "no bearer"}}`
	for want, chunks := range map[string][]chunk{
		"the client got no decision": {
			client(encoded("POST /v1/sessions HTTP/1.1", "identity", `{"camera_ids": [0, 1, 2], "seed": 0}`)),
			host(encoded("HTTP/1.1 200 OK\r\nContent-Type: application/json", "identity", opening)),
			client(encoded("POST /v1/sessions/s/invoke HTTP/1.1", "identity", noHistory)),
			host(encoded("HTTP/1.1 401 No\r\nContent-Type: application/json", "identity", refusal)),
		},
		"no client connected":                  nil,
		"GET http://h/a, which got HTTP 200":   {client(get), host(ok)},
		"the client speaks TLS":                {client("\x16")},
		"the client broke the WebSocket proto": append(sound, client("\x82\x00")),
	} {
		r, j := newRecorder(0), newJudge()
		decode(r, 1<<20, chunks...)
		j.Run(r)
		if report := j.Result(r.Counts(), "").Report; report.ExitStatus() != 2 || !strings.Contains(report.Error, want) {
			t.Errorf("got %q and %v, want %q", report.Error, faults(report), want)
		}
	}
}

// BenchmarkLatency makes the same call directly and through a watch with its judge, in turn, at some 200 a second.
func BenchmarkLatency(b *testing.B) {
	server := referenceServer(b)
	j := newJudge()
	j.OnVerdict = func(*checks.Report) {}
	f, end := watched(b, server, j, Config{})
	conns := map[string]*websocket.Conn{"direct": connect(b, strings.TrimPrefix(server, "http://")), "watched": connect(b, f.Address())}
	times := map[string][]time.Duration{}
	for step := 0; b.Loop(); step++ {
		request := observation(224, step)
		for name, conn := range conns {
			time.Sleep(2 * time.Millisecond)
			began := time.Now()
			infer(conn, request)
			times[name] = append(times[name], time.Since(began))
		}
	}
	for name, all := range times {
		slices.Sort(all)
		b.ReportMetric(all[len(all)/2].Seconds()*1000, name+"-ms")
	}
	b.ReportMetric(float64(end().Report.Unjudged), "unjudged")
}

// BenchmarkMemory gives the median of the live heap over the first and the last 10,000 of 100,000 decisions.
// The client keeps to the judge's pace, so that every decision is judged.
func BenchmarkMemory(b *testing.B) {
	for b.Loop() {
		f, end := watched(b, referenceServer(b), newJudge(), Config{})
		conn := connect(b, f.Address())
		var heap []float64
		for step := 1; step <= 100_000; step++ {
			infer(conn, observation(32, step))
			for f.waiting.Load() > 1<<20 {
				time.Sleep(time.Millisecond)
			}
			if step%250 == 0 {
				var stats runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&stats)
				heap = append(heap, float64(stats.HeapAlloc)/1e6)
			}
		}
		tenth := len(heap) / 10
		for unit, samples := range map[string][]float64{"early-MB": heap[:tenth], "late-MB": heap[len(heap)-tenth:]} {
			slices.Sort(samples)
			b.ReportMetric(samples[tenth/2], unit)
		}
		b.ReportMetric(float64(end().Report.Unjudged), "unjudged")
	}
}
