package probe_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/probe"
	"hostcheck/contract/decision"
	"hostcheck/contract/wire"
	"hostcheck/internal/sweep"
)

// toy is a protocol whose request is two numbers, each standing for a camera, and whose reply is rows.
var toy = &checks.Protocol{
	Name:  "toy",
	Judge: func(*checks.Transcript) *checks.Report { return &checks.Report{} },
	Decisions: func(t *checks.Transcript) (list []checks.Decision) {
		for _, x := range t.ByRole("decision") {
			d := checks.Decision{Request: x.Request.Body, Reply: x.Body()}
			if rows, isBlock := decision.ReadNumbers(x.Body().Value().Get("rows")); isBlock {
				d.Rows = &rows
			}
			list = append(list, d)
		}
		return list
	},
}

func init() {
	probe.Extend(toy, probe.Rules{})
	checks.Register(toy)
}

// model answers with a level, from which the rows follow.
type model func(front, wrist float64) float64

func cameras(front, wrist float64) decision.Observation {
	return decision.Observation{Vectors: []decision.Vector{{Key: decision.Key{"seen"}, Numbers: decision.Float64([]float64{front, wrist}, 2)}}}
}

type transport model

func (m transport) RoundTrip(_ context.Context, request *checks.Request) (*checks.Response, error) {
	seen, _ := request.Body.Value().Get("seen").Floats(nil)
	level := m(seen[0], seen[1])
	rows := wire.Obj("rows", []any{[]float64{level, 1}, []float64{2 * level, -1}})
	return &checks.Response{Status: 200, Body: checks.NewBody("", wire.Encode(wire.Msgpack, rows))}, nil
}

func probed(ctx context.Context, m model) *checks.Transcript {
	run := &checks.Run{Transcript: &checks.Transcript{Contract: toy.Name, URL: "http://toy.invalid", Options: checks.DefaultOptions()}, HTTP: transport(m)}
	for range 3 {
		m(0.3, 0.3) // the default run
	}
	probe.Send(ctx, run, probe.Inputs{
		Usual: cameras(0.3, 0.3), Other: cameras(0.8, 0.8),
		Changes: []probe.Change{
			{Kind: probe.Camera, Name: "front", Observation: cameras(0.8, 0.3)},
			{Kind: probe.Camera, Name: "wrist", Observation: cameras(0.3, 0.8)},
		},
		Scenarios: []probe.Scenario{{Name: "darkness", Observation: cameras(0, 0)}, {Name: "glare", Observation: cameras(1, 1)}},
	}, func(label string, o decision.Observation) {
		request := o.Object(func(n decision.Numbers) any { return n.Lists() })
		run.Do(ctx, checks.Call{Role: "decision", Label: label, Body: wire.Encode(wire.Msgpack, request)})
	})
	return run.Transcript
}

func sampling(noise, wristWeight float64) func(*rand.Rand) model {
	return func(r *rand.Rand) model {
		weight := (0.2 + r.Float64()) * wristWeight
		return func(front, wrist float64) float64 { return front + weight*wrist + noise*r.NormFloat64() }
	}
}

// averaging answers with the mean of its last few levels, whichever session they came from.
func averaging(noise float64, longest int) func(*rand.Rand) model {
	return func(r *rand.Rand) model {
		var queue []float64
		length := 2 + r.IntN(longest-1)
		return func(front, wrist float64) (mean float64) {
			queue = append(queue, front+wrist)
			queue = queue[max(0, len(queue)-length):]
			for _, level := range queue {
				mean += level / float64(len(queue))
			}
			return mean + noise*r.NormFloat64()
		}
	}
}

func TestRatesOnSimulatedHosts(t *testing.T) {
	sweep.SkipIfShort(t)
	const hosts = 1000
	ignores, remembers := probe.IgnoredAdvice.ID, probe.MemoryAdvice.ID
	for _, c := range []struct {
		name, want string
		least      int
		make       func(*rand.Rand) model
	}{
		{"deterministic", "", 1000, sampling(0, 1)},
		{"noise of 0.00001", "", 995, sampling(1e-5, 1)},
		{"noise of 0.01", "", 995, sampling(0.01, 1)},
		{"noise of 1", "", 995, sampling(1, 1)},
		{"one of two answers at random", "", 990, func(r *rand.Rand) model {
			share := r.Float64()
			return func(front, wrist float64) float64 { return front + wrist + math.Floor(share+r.Float64()) }
		}},
		{"ignores a camera, under noise of 0.1", "", 990, sampling(0.1, 0)},
		{"ignores a camera", ignores, 1000, sampling(0, 0)},
		{"ignores a camera, under noise of 0.001", ignores, 900, sampling(0.001, 0)},
		{"averages 2 to 8 requests", remembers, 1000, averaging(0, 8)},
		{"averages 2 to 8 requests, under noise of 0.01", remembers, 950, averaging(0.01, 8)},
		{"averages up to 1000 requests", remembers, 1000, averaging(0, 1000)},
		{"averages all requests, and has served another run", remembers, 990, func(r *rand.Rand) model {
			sum, count := 0.0, 0.0
			mean := func(front, wrist float64) float64 {
				sum, count = sum+front+wrist, count+1
				return sum / count
			}
			for range 20 + r.IntN(200) {
				mean(r.Float64(), r.Float64())
			}
			return mean
		}},
	} {
		r, right := rand.New(rand.NewPCG(1, 2)), 0
		for range hosts {
			var ids []string
			for _, advice := range toy.Judge(probed(t.Context(), c.make(r))).Advice {
				ids = append(ids, advice.ID)
			}
			if strings.Join(ids, " ") == c.want {
				right++
			}
		}
		t.Logf("%s: %d of %d got %q", c.name, right, hosts, c.want)
		if right < c.least {
			t.Errorf("%s: want at least %d", c.name, c.least)
		}
	}
}

func TestANoisyHostIsSaidToBeSo(t *testing.T) {
	report := toy.Judge(probed(t.Context(), sampling(1, 0)(rand.New(rand.NewPCG(3, 4)))))
	if !slices.ContainsFunc(report.Notes, func(note string) bool { return strings.Contains(note, "(wrist) shows nothing (too noisy to tell)") }) {
		t.Errorf("notes %q", report.Notes)
	}
}

func TestAScenarioIsNotBlamedForTheHarmOfAnEarlierOne(t *testing.T) {
	poison := 0.0
	transcript := probed(t.Context(), func(front, wrist float64) float64 {
		poison += 0 / front
		return front + wrist + poison
	})
	got := toy.Judge(transcript).Check(probe.ScenarioCheck.ID)
	if got.Status != checks.Fail || len(got.Findings) != 1 || !strings.Contains(got.Message, "darkness") {
		t.Errorf("got %+v", got)
	}
	if failed, own := probe.Failed(transcript), toy.Decisions(transcript); len(failed) != 1 || failed[0].Request == nil || len(own) > 0 {
		t.Errorf("%d decisions to repeat, and %d among the run's own", len(failed), len(own))
	}
}
