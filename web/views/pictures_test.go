package views

import (
	"bytes"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"hostcheck/checks"
	"hostcheck/checks/picture"
	"hostcheck/contract/wire"
	"hostcheck/internal/engine"
	"hostcheck/internal/protocols"
	"hostcheck/internal/sweep"
)

// ends gives the first and last point of a path of lines.
func ends(e *element) (x0, y0, x1, y1 float64) {
	var n []float64
	for _, text := range regexp.MustCompile(`-?[\d.]+`).FindAllString(e.attributes["d"], -1) {
		f, _ := strconv.ParseFloat(text, 64)
		n = append(n, f)
	}
	return n[0], n[1], n[len(n)-2], n[len(n)-1]
}

func TestForwardIsUpAndLeftIsLeftAtOneScale(t *testing.T) {
	page := fragment(t, answerWith(t, []any{line(64, 0.4, 0.2)}), "panel/plans")
	x0, y0, x1, y1 := ends(page.with("class", "hv-lead")[0])
	if x1 >= x0 || y1 >= y0 || math.Abs((y0-y1)/(x0-x1)-2) > 0.01 {
		t.Errorf("a plan that goes 2 m forward for 1 m left is drawn from (%g, %g) to (%g, %g)", x0, y0, x1, y1)
	}
	if label := page.named("svg")[0].attributes["aria-label"]; !strings.Contains(label, "25.6 m ahead and 12.8 m to the left, after 6.4 s") {
		t.Error(label)
	}
	if rows := page.named("td").texts(); !slices.Equal(rows[:4], []string{"0.1", "0.4", "0.2", "4.47"}) {
		t.Errorf("the table starts with %q", rows[:4])
	}
}

func TestOnlyTheFirstPlanStandsOut(t *testing.T) {
	page := fragment(t, answerWith(t, []any{line(64, 0.5, -0.1), line(64, 0.5, 0.1), line(64, 0.5, 0.2)}), "panel/plans")
	if x0, _, x1, _ := ends(page.with("class", "hv-lead")[0]); x1 <= x0 {
		t.Error("the thick line is not the plan that turns right")
	}
	if got := len(page.with("class", "hv-sample")); got != 4 {
		t.Errorf("%d thin lines, want two samples in each of two pictures", got)
	}
}

func TestFaultyWaypointsAreMarked(t *testing.T) {
	for name, waypoint := range map[string]any{
		"NaN in y": []float64{5, math.NaN(), 0}, "NaN in z": []float64{5, 0, math.NaN()}, "null": nil, "text": []any{"5", 0}, "too wide": []float64{5, 0, 0, 0},
	} {
		plan := line(64, 0.5, 0)
		plan[9] = waypoint
		page := fragment(t, answerWith(t, []any{line(64, 0.5, 0), plan}), "panel/plans")
		if len(page.with("class", "hv-cross")) != 2 || !slices.Contains(page.named("text").texts(), "[1][9]") {
			t.Errorf("%s: the marks are %q", name, page.with("class", "hv-fail").texts())
		}
	}
	if marks := fragment(t, answerWith(t, []any{line(64, 0.5, 0)}), "panel/plans").with("class", "hv-fail"); marks != nil {
		t.Error("a sound plan has marks")
	}
}

func TestAFaultyPlanPastTheLimitIsStillDrawn(t *testing.T) {
	plans := slices.Repeat([]any{line(4, 0.5, 0)}, 500)
	plans[400] = append(line(3, 0.5, 0), nil)
	page := fragment(t, answerWith(t, plans), "panel/plans")
	if !slices.Contains(page.named("text").texts(), "[400][3]") || !strings.Contains(page.text(), "129 of 500 plans are drawn") {
		t.Error(page.named("figcaption").texts())
	}
}

func TestMalformedPlansAreDrawnAsFarAsTheyGo(t *testing.T) {
	for _, fault := range []string{"batch-axes", "no-plan-axis", "packed-array", "json-answer"} {
		if page := fragment(t, demo(t, "model-host", fault), "panel/plans"); !strings.Contains(page.named("svg")[0].attributes["aria-label"], "32 m ahead") {
			t.Errorf("%s: %s", fault, page.named("svg")[0].attributes["aria-label"])
		}
	}
	huge := []float64{math.MaxFloat64, -math.MaxFloat64}
	for _, plans := range []any{[]any{[]any{}, line(3, 1, 0)}, []any{[]any{huge, []float64{5e-324, 0}, huge}}, []any{line(64, 0, 0)}, []any{line(1, 1e-300, 0)}} {
		if page := fragment(t, answerWith(t, plans), "panel/plans"); len(page.named("svg")) != 2 {
			t.Errorf("%v is not drawn", plans)
		}
	}
	for _, plans := range []any{nil, "text", []any{}, []any{[]any{}}, []any{[]any{nil, nil}}} {
		if text := fragment(t, answerWith(t, plans), "panel/plans").text(); text != "There is no waypoint to draw." {
			t.Errorf("%v: %s", plans, text)
		}
	}
}

func TestHugeAnswersAreThinnedAndWaitForTheVerdict(t *testing.T) {
	for name, plans := range map[string][]any{"long": {line(100_000, 0.5, 0)}, "many": slices.Repeat([]any{line(64, 0.5, 0)}, 2000)} {
		r := answerWith(t, plans)
		if first := render(t, Evidence(r.Transcript, r.Report)); len(first.named("svg")) > 0 || len(first.with("data-hv-load", "panel/plans")) != 1 {
			t.Errorf("%s: the plans are drawn before the verdict is shown", name)
		}
		part, _ := Fragment(r.Transcript, r.Report, "panel/plans")
		if text := parse(t, part.Data).text(); len(part.Data) > 150_000 || !strings.Contains(text, "thinned") {
			t.Errorf("%s: %d bytes", name, len(part.Data))
		}
	}
}

func TestPlotsOfAnyRangeHaveDistinctTicks(t *testing.T) {
	for _, ys := range [][]float64{{}, {0, 0}, {5, 5.0000001}, {1000, 1003}, {1e6, 1e6 + 1}, {-1e308, 1e308}, {1e-310, 2e-310}, {math.NaN(), math.Inf(1)}, {9.99, 10.012}} {
		p := picture.Plot{Title: "t", Series: []picture.Series{{N: len(ys), At: func(i int) (x, y float64) { return float64(i), ys[i] }}}}
		ticks := render(t, show(p.Figure())).with("class", "hv-end").texts()
		if len(ticks) < 2 || len(slices.Compact(slices.Clone(ticks))) != len(ticks) {
			t.Errorf("%v: %q", ys, ticks)
		}
	}
}

func TestDefaultsAreShownAsDefaults(t *testing.T) {
	const declaration = `{"ok": true, "family": "q", "camera_profile": "alpamayo-6cam", "horizon_s": 6.4, "capabilities": {"observation": {%}}}`
	for observation, want := range map[string]map[string]string{
		`"frameHistoryOffsetsS": [-0.5, 0]`: {
			"Frames": "2 per camera, at -0.5, 0 s", "Ego history": "1.5 s, 16 poses default", "Horizon": "6.4 s", "Plans steer": "at once default", "Plans per answer": "1 default",
		},
		`"frameHistoryOffsetsS": [0], "egoHistoryS": 1.5, "requiresRoute": true, "planAdoptDelayS": {"first": 0, "later": 0.2}`: {
			"Ego history": "1.5 s, 16 poses", "Route": "sent with each decision", "Plans steer": "the first at once, later ones after 0.2 s",
		},
		`"frameHistoryOffsetsS": [-0.1], "egoHistoryS": "2", "requiresRoute": 1`: {
			"Frames": "[-0.1] ✕ invalid", "Ego history": `"2" ✕ invalid`, "Route": "1 ✕ invalid", "Encoding": "JPEG default",
		},
		`"frameHistoryOffsetsS": [-1e308, 1e308], "egoHistoryS": 1e9, "planAdoptDelayS": {"first": 0, "later": 1e300}`: {"Family": "q"},
	} {
		page := fragment(t, saved(t, "declaration", []byte(strings.Replace(declaration, "%", observation, 1))), "panel/declaration0")
		for name, value := range want {
			if got := page.facts()[name]; got != value {
				t.Errorf("%s: %s is %q, want %q", observation, name, got, value)
			}
		}
		if label := page.named("svg")[0].attributes["aria-label"]; !strings.Contains(label, "3 rear left (70°), 5 rear right (70°), 6 front tele (30°)") {
			t.Error(label)
		}
	}
}

func TestLatencySetsTheFirstDecisionApart(t *testing.T) {
	r := demo(t, "model-host", "")
	for i, x := range r.Transcript.ByRole("decision") {
		x.Elapsed = []time.Duration{40 * time.Second, 400 * time.Millisecond, 600 * time.Millisecond}[i]
	}
	page := fragment(t, r, "panel/latency")
	facts := page.facts()
	if facts["First decision"] != "40 s" || facts["2 later ones"] != "mean 500 ms, slowest 600 ms" || facts["Simulated minute"] != "60 s" {
		t.Error(facts)
	}
	if page.with("class", "hv-cross") != nil {
		t.Error("a decision within the deadline is marked")
	}
	r.Transcript.Options.DeadlineMs = 500
	if got := len(fragment(t, r, "panel/latency").with("class", "hv-cross")); got != 2 {
		t.Errorf("%d decisions are marked as late, want 2", got)
	}
}

func TestEveryFaultOfEveryContractRenders(t *testing.T) {
	for _, contract := range protocols.All.Contracts {
		for i, fault := range sweep.Sample(contract.Reference.Faults) {
			sweep.Run(t, contract.Name+"/"+fault.Name, func(t *testing.T) {
				r := demo(t, contract.Name, fault.Name)
				if render(t, Evidence(r.Transcript, r.Report)); i%10 != 0 {
					return // the rest is costly, and differs little from fault to fault
				}
				crawl(t, r, 30, func(Part) {})
				report := render(t, Report(r.Transcript, r.Report, ""))
				if report.with("data-hv-load", "") != nil || report.named("button") != nil {
					t.Error("the report has a part that needs a script")
				}
				for _, a := range report.with("href", "") {
					if id, isAnchor := strings.CutPrefix(a.attributes["href"], "#"); isAnchor && len(report.with("id", id)) != 1 {
						t.Errorf("%s leads nowhere", id)
					}
				}
			})
		}
	}
}

func TestOnlyACompleteLiveRunSaysThatTheHostConforms(t *testing.T) {
	strict := demo(t, "model-host", "no-auth")
	strict.Report.OK = false
	for want, r := range map[string]*engine.Result{
		"The host conforms":                                demo(t, "model-host", ""),
		"The host conforms, with 1 warning":                demo(t, "model-host", "no-auth"),
		"1 warning, which --strict does not allow":         strict,
		"1 check failed":                                   demo(t, "model-host", "no-gpu"),
		"No failure so far; some checks could not be made": answerWith(t, []any{line(64, 0.5, 0)}),
		"The check could not be finished":                  {Transcript: &checks.Transcript{}, Report: &checks.Report{Error: "blocked"}},
	} {
		if got := Verdict(r.Transcript, r.Report); got != want {
			t.Errorf("%q, want %q", got, want)
		}
	}
}

// FuzzRender takes any input all the way to the page's parts and the HTML report.
func FuzzRender(f *testing.F) {
	for _, example := range protocols.All.Contracts[0].Reference.Examples() {
		f.Add(example.Data, example.Data[0] == '{', uint16(40))
	}
	f.Add(wire.Encode(wire.Msgpack, wire.Obj("ok", true, "trajectories", pack("|u1", []int{2, 2, 3}, make([]byte, 12)))), false, uint16(18))
	f.Fuzz(func(t *testing.T, data []byte, isDeclaration bool, offset uint16) {
		r := saved(t, either(isDeclaration, "declaration", "answer"), data)
		page := html(t, Report(r.Transcript, r.Report, ""))
		// An input that was not read has no body to refer to.
		if part, err := Fragment(r.Transcript, r.Report, ref(refInspect, 0, int(offset), 1)); err == nil {
			page = append(page, part.Data...)
		}
		if !utf8.Valid(page) || bytes.ContainsAny(page, "\x00\x1b") || bytes.Contains(page, []byte("<script")) {
			t.Errorf("raw input is in the page: %q", page)
		}
	})
}

func BenchmarkEvidence(b *testing.B) {
	long, many := answerWith(b, []any{line(360_000, 0.5, 0)}), answerWith(b, slices.Repeat([]any{line(64, 0.5, 0)}, 5600))
	options := smallOptions()
	options.Decisions = 1000
	thousand, _ := protocols.All.Demo(b.Context(), engine.Target{Options: options}, "")
	for _, c := range []struct {
		name, reference string
		r               *engine.Result
	}{
		{"declaration", "", saved(b, "declaration", protocols.All.Contracts[0].Reference.Examples()[0].Data)},
		{"live run", "", demo(b, "model-host", "")},
		{"1000 decisions", "", thousand},
		{"10 MB before the verdict", "", long},
		{"10 MB in one plan", "panel/plans", long},
		{"10 MB in 5600 plans", "panel/plans", many},
		{"10 MB inspected at its end", "inspect/0/10000000/1", long},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if c.reference == "" {
					html(b, Evidence(c.r.Transcript, c.r.Report))
				} else if _, err := Fragment(c.r.Transcript, c.r.Report, c.reference); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
