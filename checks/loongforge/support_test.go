package loongforge_test

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"hostcheck/checks"
	"hostcheck/contract/wire"
	"hostcheck/internal/engine"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/protocols"
	"hostcheck/internal/refhost"
)

type statuses = map[string]checks.Status

const warn, fail = checks.Warn, checks.Fail

// expect compares all the warnings and failures of a report.
func expect(t *testing.T, report *checks.Report, want statuses) {
	t.Helper()
	got := statuses{}
	for _, result := range report.Checks {
		if result.Status == warn || result.Status == fail {
			got[result.ID] = result.Status
			t.Logf("%s %s: %s", result.Status, result.ID, result.Message)
		}
		for _, f := range result.Findings {
			if f.Fix == "" {
				t.Errorf("no fix for: %s", f.Message)
			}
		}
	}
	if !maps.Equal(got, want) || report.Error != "" {
		t.Errorf("got %v and the error %q, want %v", got, report.Error, want)
	}
}

func expectPasses(t *testing.T, report *checks.Report, ids ...string) {
	t.Helper()
	for _, id := range ids {
		if result := report.Check(id); result.Status != checks.Pass {
			t.Errorf("%s is %q (%s), want a pass", id, result.Status, result.Message)
		}
	}
}

// captures reads recorded frames, in the order that a shell would give them.
func captures(t testing.TB, patterns ...string) []intake.Input {
	t.Helper()
	var inputs []intake.Input
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(filepath.Join("testdata", pattern))
		if len(paths) == 0 {
			t.Fatalf("nothing matches %s", pattern)
		}
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			inputs = append(inputs, intake.Input{Name: filepath.Base(path), Data: data})
		}
	}
	return inputs
}

func file(name string, message any) intake.Input {
	return intake.Input{Name: name, Data: pack(message)}
}

func pack(message any) []byte { return wire.Encode(wire.Msgpack, message) }

func judge(t *testing.T, benchmark string, inputs ...intake.Input) *checks.Report {
	t.Helper()
	options := checks.DefaultOptions()
	options.Benchmark = benchmark
	result, err := protocols.All.Check(inputs, "", options, "")
	if err != nil {
		t.Fatal(err)
	}
	return result.Report
}

// script is a server that a test writes. An answer is frames: a string is a
// text frame, and if nothing follows it the server closes with 1011. A duration
// is a pause, an error ends the connection, and anything else is packed.
type script struct {
	metadata any
	answer   func(request wire.Value) []any
	// later takes the place of the metadata on the connections of these numbers, from 1.
	later map[int]any
	dials int
	heard []wire.Value
}

type scriptConn struct {
	*script
	queue  []any
	closed bool
}

func (s *script) Dial(context.Context, string) (checks.Conn, error) {
	s.dials++
	if first, replaced := s.later[s.dials]; replaced {
		return &scriptConn{script: s, queue: []any{first}}, nil
	}
	return &scriptConn{script: s, queue: []any{s.metadata}}, nil
}

func (c *scriptConn) Send(_ context.Context, data []byte, _ bool) error {
	request, _ := wire.Parse(wire.Msgpack, data)
	c.heard = append(c.heard, request)
	c.queue = append(c.queue, c.answer(request)...)
	return nil
}

func (c *scriptConn) Receive(ctx context.Context) ([]byte, bool, error) {
	if c.closed {
		return nil, false, &checks.Close{Code: 1011}
	}
	if len(c.queue) == 0 {
		<-ctx.Done()
		return nil, false, ctx.Err()
	}
	next := c.queue[0]
	c.queue = c.queue[1:]
	switch next := next.(type) {
	case string:
		c.closed = len(c.queue) == 0
		return []byte(next), true, nil
	case error:
		return nil, false, next
	case time.Duration:
		if err := refhost.Sleep(ctx, next); err != nil {
			return nil, false, err
		}
		return c.Receive(ctx)
	}
	return pack(next), false, nil
}

func (c *scriptConn) Close() error { return nil }

// noRoutes is the plain HTTP of a script's port.
type noRoutes struct{}

func (noRoutes) RoundTrip(context.Context, *checks.Request) (*checks.Response, error) {
	return refhost.RawReply(404, "text/plain", nil), nil
}

// unclocked runs on a clock that moves only while everything waits, so that times are exact and cost nothing.
func unclocked(t *testing.T, run func(context.Context) (*engine.Result, error)) (result *engine.Result) {
	t.Helper()
	var err error
	synctest.Test(t, func(t *testing.T) { result, err = run(t.Context()) })
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func live(t *testing.T, dialer checks.Dialer, contract string, tune func(*checks.Options)) *engine.Result {
	t.Helper()
	options := checks.DefaultOptions()
	if tune != nil {
		tune(&options)
	}
	return unclocked(t, func(ctx context.Context) (*engine.Result, error) {
		return protocols.All.Live(ctx, engine.Target{URL: "ws://script.invalid", Contract: contract, Options: options, HTTP: noRoutes{}, Dialer: dialer})
	})
}
