package policy

import (
	"math"
	"slices"
	"testing"
	"time"

	"hostcheck/contract/decision"
	"hostcheck/contract/robot"
)

func TestFalseAlarmsAreRare(t *testing.T) {
	if testing.Short() {
		t.Skip("too slow for -short")
	}
	const runsOfEach = 500
	alarms := 0
	for k, kind := range rigs {
		for seed := range runsOfEach {
			r := newRun(kind, uint64(k*runsOfEach+seed), 1+seed%24)
			steps := r.steps()
			if len(steps) > 16 { // a window: the first few, a gap, and the latest
				steps = slices.Delete(steps, 3, 9)
			}
			if found := slices.Concat(Review(steps, Options{Robot: r.robot}).Findings, Review(steps, Options{}).Findings); found != nil {
				alarms++
				t.Logf("%s, seed %d: %s", kind.name, seed, found[0].Message)
			}
		}
	}
	runs := runsOfEach * len(rigs)
	t.Logf("%d false alarms in %d runs", alarms, runs)
	if alarms*1000 >= runs {
		t.Error("that is not under 0.1%")
	}
}

type change func(r *run, i int, m *moment)

func inState(convert func(robot.Joint, float64) float64) change {
	return func(r *run, _ int, m *moment) {
		for j, x := range m.state {
			m.state[j] = convert(r.robot.State[0].Joints[j], x)
		}
	}
}

func inActions(convert func(robot.Joint, float64) float64) change {
	return func(r *run, _ int, m *moment) {
		for _, row := range m.rows {
			for j, x := range row {
				row[j] = convert(r.robot.Action.Joints[j], x)
			}
		}
	}
}

func scaled(factor float64) func(robot.Joint, float64) float64 {
	return func(_ robot.Joint, x float64) float64 { return x * factor }
}

func normalise(j robot.Joint, x float64) float64   { return (x - *j.Mean) / *j.Std }
func unnormalise(j robot.Joint, x float64) float64 { return x**j.Std + *j.Mean }

func displace(j robot.Joint, x float64) float64 {
	if j.Name == "joint_2" {
		return x + 12**j.Std
	}
	return x
}

func floats(pixels decision.Numbers, factor float64) decision.Numbers {
	var values []float64
	for _, b := range pixels.Data {
		values = append(values, float64(b)*factor)
	}
	return decision.Float32(values, pixels.Shape...)
}

func always(rig) bool       { return true }
func moves(r rig) bool      { return !r.still }
func inDegrees(r rig) bool  { return r.inDegrees }
func inRadians(r rig) bool  { return !r.inDegrees }
func hasTargets(r rig) bool { return !r.deltas && !r.openpi }

var mistakes = []struct {
	name    string
	rule    *Rule
	applies func(rig) bool
	least   float64 // the share of runs in which the rule must name it
	change  change
}{
	{"floats to 255", pictureRange, always, 1, func(_ *run, _ int, m *moment) { m.front = floats(m.front, 1) }},
	{"batch axis", pictureAxes, always, 1, func(_ *run, _ int, m *moment) { m.front.Shape = append([]int64{1}, m.front.Shape...) }},
	{"four channels", pictureAxes, always, 1, func(_ *run, _ int, m *moment) { m.front.Shape = []int64{12, side, 4} }},
	{"black", pictureDark, always, 1, func(_ *run, _ int, m *moment) { clear(m.wrist.Data) }},
	{"0 and 1", pictureDark, always, 1, func(_ *run, _ int, m *moment) { clear(m.front.Data); m.front.Data[5] = 1 }},
	{"sent twice", pictureTwice, always, 1, func(_ *run, _ int, m *moment) { m.wrist = m.front }},
	{"frozen", pictureFrozen, moves, 1, func(r *run, i int, m *moment) { m.front = r.moments[min(i, 4)].front }},
	{"empty prompt", requestPrompt, always, 1, func(_ *run, _ int, m *moment) { m.prompt = " " }},
	{"shape changes", requestShapes, always, 1, func(_ *run, i int, m *moment) { m.wrist.Shape = []int64{8 << (i % 2), 32 >> (i % 2), 3} }},
	{"short state", stateWidth, always, 1, func(_ *run, _ int, m *moment) { m.state = m.state[1:] }},
	{"NaN", stateFinite, always, 1, func(_ *run, _ int, m *moment) { m.state[2] = math.NaN() }},
	{"state in radians", stateUnits, inDegrees, 0.75, inState(scaled(math.Pi / 180))},
	{"state in degrees", stateUnits, inRadians, 0.95, inState(scaled(180 / math.Pi))},
	{"state in ticks", stateUnits, always, 1, inState(func(j robot.Joint, x float64) float64 { return math.Round(2048 + 300*normalise(j, x)) })},
	{"state normalised", stateNormalised, always, 0.75, inState(normalise)},
	{"one joint displaced", stateRange, always, 0.95, inState(displace)},
	{"a column too many", actionsWidth, always, 1, func(_ *run, _ int, m *moment) {
		for i := range m.rows {
			m.rows[i] = append(m.rows[i], 0.5)
		}
	}},
	{"past a limit", actionsLimits, hasTargets, 1, func(_ *run, _ int, m *moment) { m.rows[3][1] = 400 }},
	{"actions normalised", actionsNormal, always, 0.75, inActions(normalise)},
	{"unnormalised twice", actionsTwice, hasTargets, 0.45, inActions(unnormalise)},
	{"actions in radians", actionsUnits, inDegrees, 0.75, inActions(scaled(math.Pi / 180))},
	{"actions in degrees", actionsUnits, inRadians, 0.75, inActions(scaled(180 / math.Pi))},
	{"one action displaced", actionsRange, hasTargets, 0.95, inActions(displace)},
	{"huge", actionsHuge, always, 1, inActions(scaled(1e6))},
	{"zeros", actionsZeros, always, 1, inActions(scaled(0))},
	{"identical rows", actionsIdentical, moves, 0.95, func(r *run, _ int, m *moment) {
		m.rows = slices.Repeat(r.moments[0].rows[:1], chunk)
	}},
	{"slow", actionsLate, always, 1, func(_ *run, _ int, m *moment) { m.elapsed = time.Second }},
}

func TestShareOfEachMistakeCaught(t *testing.T) {
	if testing.Short() {
		t.Skip("too slow for -short")
	}
	for _, mistake := range mistakes {
		var runs, named, noticed, misplaced float64
		for k, kind := range rigs {
			for seed := 0; seed < 25 && mistake.applies(kind); seed++ {
				r := newRun(kind, uint64(1e6+k*100+seed), 16)
				for i := range r.moments {
					mistake.change(r, i, &r.moments[i])
				}
				found := Review(r.steps(), Options{Robot: r.robot}).Findings
				runs++
				if slices.ContainsFunc(found, func(f Finding) bool { return f.Party == mistake.rule.Party }) {
					noticed++
				}
				if slices.ContainsFunc(found, func(f Finding) bool { return f.ID == mistake.rule.ID }) {
					named++
				}
				if i := slices.IndexFunc(found, func(f Finding) bool { return f.Party != mistake.rule.Party }); i >= 0 {
					misplaced++
					if found[i].Certain {
						t.Fatalf("%s, %s: the other party fails: %s", mistake.name, kind.name, found[i].Message)
					}
				}
			}
		}
		t.Logf("%-22s %3.0f runs, noticed %3.0f%%, named %3.0f%%, advice to the other party %3.0f%%",
			mistake.name, runs, 100*noticed/runs, 100*named/runs, 100*misplaced/runs)
		if named/runs < mistake.least || misplaced/runs > 0.05 {
			t.Errorf("%s is named too seldom, or laid on the other party too often", mistake.name)
		}
	}
}

func BenchmarkReviewWindow(b *testing.B) {
	r := newRun(rigs[0], 1, 32)
	for i := range r.moments {
		m := &r.moments[i]
		m.front = decision.Uint8(slices.Repeat(m.front.Data, 196), 224, 224, 3)
		m.wrist = decision.Uint8(slices.Repeat(m.wrist.Data, 196), 224, 224, 3)
	}
	steps := r.steps()
	for b.Loop() {
		Review(steps, Options{Robot: r.robot})
	}
}
