package checks_test

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"hostcheck/checks"
	"hostcheck/checks/modelhost"
	"hostcheck/contract/wire"
	"hostcheck/internal/engine"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/export"
	"hostcheck/internal/protocols"
	"hostcheck/internal/refhost"
	"hostcheck/internal/sweep"
)

var policies = []string{"model-host", "loongforge", "openpi"}

func referenceHost(t *testing.T, contract, fault string) refhost.Host {
	t.Helper()
	found, err := protocols.All.Find(contract)
	if err != nil {
		t.Fatal(err)
	}
	return found.Reference.New(refhost.Config{Fault: fault})
}

func oneMs(int64) time.Duration { return time.Millisecond }

// long is the options of a run with small frames. more has an option and its value in turn.
func long(decisions int, more ...any) checks.Options {
	options := checks.DefaultOptions()
	options.Decisions, options.FrameSize = decisions, "16x16"
	for pair := range slices.Chunk(more, 2) {
		options.Set(pair[0].(*checks.Option), pair[1])
	}
	return options
}

// runLong runs on a clock that moves only when all wait.
func runLong(t *testing.T, contract string, host func() refhost.Host, options checks.Options) (result *engine.Result) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		h := host()
		if contract != "model-host" {
			options.FrameSize = checks.DefaultOptions().FrameSize
		}
		target := engine.Target{URL: "host.invalid", Contract: contract, Options: options, HTTP: h.HTTP, Dialer: h.Dialer}
		var err error
		if result, err = protocols.All.Live(t.Context(), target); err != nil {
			t.Fatal(err)
		}
	})
	return result
}

func paced(t *testing.T, contract, fault string, delay func(int64) time.Duration) func() refhost.Host {
	return func() refhost.Host { return refhost.Delayed(referenceHost(t, contract, fault), delay) }
}

func reportText(t *testing.T, report *checks.Report) string {
	t.Helper()
	var text strings.Builder
	if err := export.Text(&text, report, false); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func expectSound(t *testing.T, report *checks.Report) {
	t.Helper()
	if !report.OK || report.Summary.Warn > 0 || len(report.Advice) > 0 {
		t.Errorf("a sound host got:\n%s", reportText(t, report))
	}
}

func expectNote(t *testing.T, report *checks.Report, part string) {
	t.Helper()
	if !strings.Contains(strings.Join(report.Notes, "\n"), part) {
		t.Errorf("no note says %q: %q", part, report.Notes)
	}
}

// saveAndOpen checks that a saved run gives the same report, and returns the file.
func saveAndOpen(t *testing.T, result *engine.Result) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := result.WriteHAR(&file); err != nil {
		t.Fatal(err)
	}
	opened, err := protocols.All.Check([]intake.Input{{Name: "run.har", Data: file.Bytes()}}, "", checks.DefaultOptions(), "")
	if err != nil {
		t.Fatal(err)
	}
	opened.Report.Inputs = nil
	if got, want := reportText(t, opened.Report), reportText(t, result.Report); got != want {
		t.Errorf("the saved run gives:\n%s\nand the live one gave:\n%s", got, want)
	}
	return file.Bytes()
}

func TestALongRunKeepsLittleAndCountsAll(t *testing.T) {
	sweep.SkipIfShort(t)
	for contract, want := range map[string][2]string{
		"model-host": {"invoke.accepted", "600 decisions answered with ok: true"},
		"loongforge": {"lf.infer.ok", "600 inferences got actions"},
		"openpi":     {"openpi.infer.ok", "600 observations got actions"},
	} {
		t.Run(contract, func(t *testing.T) {
			result := runLong(t, contract, paced(t, contract, "", oneMs), long(600))
			report := result.Report
			expectSound(t, report)
			kept := len(result.Protocol.Decisions(result.Transcript))
			if kept > 20 || kept+report.LeftOut != 600 || report.Timings.Count != 600 {
				t.Errorf("%d kept, %d left out and %d timed", kept, report.LeftOut, report.Timings.Count)
			}
			if got := report.Check(want[0]).Message; got != want[1] {
				t.Errorf("%s says %q", want[0], got)
			}
			expectNote(t, report, fmt.Sprintf("leaves out %d decisions", report.LeftOut))
			if file := saveAndOpen(t, result); !bytes.Contains(file, []byte(`"version":2`)) {
				t.Error("a run that leaves decisions out is not saved as version 2")
			}
		})
	}
}

func TestAShortRunStaysWhole(t *testing.T) {
	for _, contract := range policies {
		result := runLong(t, contract, paced(t, contract, "", oneMs), long(20))
		if result.Transcript.LeftOut != nil || len(result.Protocol.Decisions(result.Transcript)) != 20 {
			t.Errorf("%s left out %+v", contract, result.Transcript.LeftOut)
		}
		if file := saveAndOpen(t, result); !bytes.Contains(file, []byte(`"version":1`)) {
			t.Errorf("%s is not saved as version 1", contract)
		}
	}
}

// altering is a host whose answers to decisions, counted from 1, pass through a function.
type altering struct {
	refhost.Host
	alter func(n int, request, reply []byte) []byte
	mutex sync.Mutex
	count int
}

func (a *altering) host() refhost.Host { return refhost.Host{HTTP: a, Dialer: a} }

func (a *altering) pass(request, reply []byte) []byte {
	if !bytes.Contains(reply, []byte("trajectories")) && !bytes.Contains(reply, []byte("\xa7actions")) {
		return reply
	}
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.count++
	return a.alter(a.count, request, reply)
}

func (a *altering) RoundTrip(ctx context.Context, request *checks.Request) (*checks.Response, error) {
	response, err := a.HTTP.RoundTrip(ctx, request)
	if err == nil && request.Body != nil {
		response.Body = checks.NewBody("", a.pass(request.Body.Data, response.Body.Data))
	}
	return response, err
}

func (a *altering) Dial(ctx context.Context, url string) (checks.Conn, error) {
	conn, err := a.Dialer.Dial(ctx, url)
	return alteringConn{conn, a}, err
}

type alteringConn struct {
	checks.Conn
	*altering
}

func (c alteringConn) Receive(ctx context.Context) ([]byte, bool, error) {
	data, text, err := c.Conn.Receive(ctx)
	return c.pass(nil, data), text, err
}

func altered(t *testing.T, contract string, alter func(n int, request, reply []byte) []byte) func() refhost.Host {
	return func() refhost.Host { return (&altering{Host: paced(t, contract, "", oneMs)(), alter: alter}).host() }
}

func parsed(data []byte) wire.Value { return checks.NewBody("", data).Value() }

// withNaN makes the first number of an answer NaN.
func withNaN(reply []byte) []byte {
	v := parsed(reply)
	if number := v.Get("trajectories").At(0).At(0).At(0); number.Exists() {
		return slices.Concat(reply[:number.Span().Offset], wire.Encode(wire.Msgpack, math.NaN()), reply[number.Span().End():])
	}
	for _, actions := range []wire.Value{v.Get("actions"), v.Get("data", "actions")} {
		_, data := actions.Entry(wire.Bytes, "data")
		copy(data.Bytes(), "\x00\x00\xc0\x7f")
	}
	return reply
}

func TestOneNaNInALongRunIsFoundAndKept(t *testing.T) {
	sweep.SkipIfShort(t)
	for contract, id := range map[string]string{
		"model-host": "invoke.trajectories", "loongforge": "lf.actions.finite", "openpi": "openpi.actions.finite",
	} {
		result := runLong(t, contract, altered(t, contract, func(n int, _, reply []byte) []byte {
			if n == 700 {
				return withNaN(reply)
			}
			return reply
		}), long(1100))
		report := result.Report
		if found := report.Check(id); report.Summary.Fail != 1 || len(found.Findings) != 1 || found.Omitted != 0 || report.LeftOut < 1070 {
			t.Errorf("%s:\n%s", contract, reportText(t, report))
		}
		saveAndOpen(t, result)
	}
}

func TestAFaultInEveryAnswerIsCountedAndNotKept(t *testing.T) {
	host := altered(t, "openpi", func(_ int, _, reply []byte) []byte { return withNaN(reply) })
	report := runLong(t, "openpi", host, long(300)).Report
	if found := report.Check("openpi.actions.finite"); len(found.Findings)+found.Omitted != 300 || report.LeftOut < 280 {
		t.Errorf("%d findings and %d more, with %d left out", len(found.Findings), found.Omitted, report.LeftOut)
	}
}

// A breach needs the whole chunk before it as evidence, wherever a trim falls.
func TestALateBreachOfTheCacheIsFound(t *testing.T) {
	sweep.SkipIfShort(t)
	hit := []byte("inference_latency_ms\xc0")
	for breach := 70; breach < 115; breach += 9 {
		done := false
		result := runLong(t, "loongforge", altered(t, "loongforge", func(n int, _, reply []byte) []byte {
			if done || n < breach || !bytes.Contains(reply, hit) {
				return reply
			}
			done = true
			return bytes.Replace(reply, hit, []byte("inference_latency_ms\x01"), 1)
		}), long(200))
		if cycle := result.Report.Check("lf.cache.cycle"); cycle.Status != checks.Warn || result.Report.LeftOut < 150 {
			t.Errorf("at %d: %s, with %d left out", breach, cycle.Message, result.Report.LeftOut)
		}
	}
}

func TestTimingsLeaveTheFirstDecisionApart(t *testing.T) {
	const opening = 4 // requests before the first decision
	delay := func(request int64) time.Duration {
		if n := request - opening; n > 1 {
			return time.Duration(1+n%100) * time.Millisecond
		}
		return 9 * time.Second
	}
	for budget, want := range map[float64]checks.Status{99: checks.Pass, 98: checks.Fail} {
		result := runLong(t, "model-host", paced(t, "model-host", "", delay), long(1001, checks.BudgetOption, budget))
		const figures = "1001 decisions: first 9000 ms, then p50 50 ms, p95 95 ms, p99 99 ms, max 100 ms; 19.8 a second"
		if got := result.Report.Timings.String(); got != figures {
			t.Errorf("got %q", got)
		}
		if got := result.Report.Check("time.budget"); got.Status != want {
			t.Errorf("a budget of %g: %s", budget, got.Message)
		}
		saveAndOpen(t, result)
	}
}

func TestTheServersOwnTimeIsSplitFromTheRest(t *testing.T) {
	for _, contract := range []string{"loongforge", "openpi"} {
		timings := runLong(t, contract, paced(t, contract, "", oneMs), long(100)).Report.Timings
		if timings.ServerP50Ms != 0.25 || timings.OtherP50Ms != 0.75 {
			t.Errorf("%s: %s", contract, timings)
		}
	}
}

func TestARunForATime(t *testing.T) {
	second := func(int64) time.Duration { return time.Second }
	for decisions, want := range map[int]int{3: 60, 10: 10, 100: 60} {
		report := runLong(t, "model-host", paced(t, "model-host", "", second), long(decisions, checks.ForOption, "1m")).Report
		if expectSound(t, report); report.Timings.Count != want {
			t.Errorf("--decisions %d: %d were sent", decisions, report.Timings.Count)
		}
	}
}

func TestOnlySteadyGrowthDrawsAdvice(t *testing.T) {
	for _, test := range []struct {
		name  string
		ms    func(n float64) float64
		grows bool
	}{
		{"linear", func(n float64) float64 { return 20 + n/5 }, true},
		{"quadratic", func(n float64) float64 { return 20 + n*n/200 }, true},
		{"steady", func(float64) float64 { return 20 }, false},
		{"one step", func(n float64) float64 { return 20 + 60*math.Floor(n/160) }, false},
		{"stalls", func(n float64) float64 { return 20 + 900*math.Floor(math.Mod(n, 70)/69) }, false},
		{"warms up", func(n float64) float64 { return 20 + 500/n }, false},
		{"heats up", func(n float64) float64 { return 20 + min(n/4, 20) }, false},
	} {
		for seed := range uint64(20) {
			random := rand.New(rand.NewPCG(seed, 0))
			run, clock := &checks.Transcript{Options: checks.DefaultOptions()}, time.Unix(1e9, 0)
			for n := range 300 {
				took := time.Duration(test.ms(float64(n+1)) * (0.8 + 0.4*random.Float64()) * 1e6)
				x := &checks.Exchange{Role: modelhost.RoleDecision, Response: &checks.Response{Status: 200}, Started: clock, Elapsed: took}
				run.Exchanges, clock = append(run.Exchanges, x), clock.Add(took)
			}
			if report := modelhost.Protocol.Report(run); report.Advised("time.growing") != test.grows {
				t.Errorf("%s, seed %d: %+v", test.name, seed, report.Advice)
			}
		}
	}
}
