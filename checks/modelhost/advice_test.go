package modelhost_test

import (
	"math"
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/modelhost"
	"hostcheck/contract/wire"
)

// traced is a plan whose waypoint n, counted from 1, is at(n).
func traced(waypoints int, at func(n float64) []any) (points []any) {
	for i := range waypoints {
		points = append(points, at(float64(i+1)))
	}
	return points
}

func TestAdviceLeavesTheVerdictAlone(t *testing.T) {
	standing := document(modelhost.RoleAnswer, plans(repeat(64, []any{0, 0})))
	options := checks.DefaultOptions()
	options.Strict = true
	expect(t, "no speed", judge(options, standing))
	options.EgoSpeed = new(0.0)
	expect(t, "standing", judge(options, standing))
	options.EgoSpeed = new(8.0)
	report := judge(options, standing)
	if expect(t, "moving", report, "plan.zeros advice: at 8 m/s … 0.80 m ahead"); !report.OK {
		t.Error("advice must not change ok, even under --strict")
	}
	if judge(options, document(modelhost.RoleAnswer, with("reasoning", nil))).ExitStatus() != 1 {
		t.Error("a warning must fail under --strict")
	}
}

func TestARunGivesEachPieceOfAdviceOnce(t *testing.T) {
	moved := func(move func(x float64) []any) *checks.Response {
		return typed("application/msgpack", plans(traced(64, func(n float64) []any { return move(n / 2) })))
	}
	expect(t, "three decisions", live(t, script{
		"decision 1": moved(func(x float64) []any { return []any{0, x} }),
		"decision 2": moved(func(x float64) []any { return []any{0, -x} }),
		"decision 3": moved(func(x float64) []any { return []any{-x, 0} }),
	}).Report, "plan.sideways advice: (0.00, 2.50), 90°", "plan.reversed advice: after 0.5 s")
	slip := typed("application/msgpack", pack(soundAnswer().Without("dt_s").With("dt", 0.1)))
	expect(t, "a key", live(t, script{"decision 1": slip, "decision 2": slip}).Report, "key.near_miss advice: dt is not dt_s")
}

func TestAdviceIsCapped(t *testing.T) {
	var answers []*checks.Document
	for start := range 21 {
		shifted := traced(64, func(n float64) []any { return []any{float64(100+start) + n/2, 0} })
		answers = append(answers, document(modelhost.RoleAnswer, plans(shifted)))
	}
	if got := len(judge(checks.DefaultOptions(), answers...).Advice); got != 20 {
		t.Errorf("got %d pieces", got)
	}
}

func TestRefusalsThatPassAndDrawAdvice(t *testing.T) {
	coded := func(status int, failure string) *checks.Response {
		return reply(status, `{"ok": false, "error": {"code": "input_error"`+failure+`}}`)
	}
	packed := typed("application/msgpack", pack(wire.Obj("ok", false, "error", wire.Obj("code", "a", "message", "b"))))
	for name, c := range map[string]struct {
		script
		want []string
	}{
		"sound":                {script{"refusal probe": coded(422, `, "message": "no history"`)}, nil},
		"a bare 401 on health": {script{"no-bearer probe": reply(401, "Unauthorized")}, nil},
		"msgpack, twice":       {script{"refusal probe": packed, "unknown-field decision": packed}, []string{"refusal.not_json advice: the refusal probe is msgpack"}},
		"no message":           {script{"refusal probe": coded(400, "")}, []string{"refusal.no_message advice: error.message"}},
		"an empty message":     {script{"unknown-field opening": coded(400, `, "message": " "`)}, []string{"refusal.no_message advice: unknown-field opening"}},
		"401":                  {script{"refusal probe": coded(401, `, "message": "a"`)}, []string{"refusal.unauthorized advice: HTTP 401 … model_host_unauthorized"}},
		"403":                  {script{"unknown-field decision": coded(403, `, "message": "a"`)}, []string{"refusal.unauthorized advice: HTTP 403"}},
	} {
		report := live(t, c.script).Report
		if expect(t, name, report, c.want...); report.Summary.Pass != 21 || !report.OK {
			t.Errorf("%s: %+v", name, report.Summary)
		}
	}
}

func TestTimesThatLookLikeMilliseconds(t *testing.T) {
	expect(t, "offsets", judgeHealth(offsets("[-1500, -1000, -500, 0]")), "observation.milliseconds advice: 1500 s … Write [-1.5, -1, -0.5, 0]")
	expect(t, "30 Hz", judgeHealth(offsets("[-66, -33, 0]")), "observation.milliseconds advice: Divide each")
	expect(t, "history", judgeHealth(observe(`"egoHistoryS": 1500`)), "observation.milliseconds advice: egoHistoryS")
	for _, list := range []string{"[0]", "[-3, -2, -1, 0]", "[-20, -10, 0]", "[-60, -1, 0]"} {
		expect(t, list, judgeHealth(offsets(list)))
	}
}

func TestOneFaultOfAPlanHidesNoOther(t *testing.T) {
	options := checks.DefaultOptions()
	options.EgoSpeed = new(5.0)
	answer := func(trajectories ...any) *checks.Report {
		return judge(options, document(modelhost.RoleAnswer, plans(trajectories...)))
	}
	const failed = "invoke.trajectories fail: "
	holed, nulls := plan(64), repeat(64, []any{nil, nil})
	holed[40] = []any{math.NaN(), 0.0, 0.0}
	expect(t, "NaN", answer([]any{holed}), failed+"batch axes", failed+"<trajectories[0][0][40][0]> … finite")
	expect(t, "nulls", answer([]any{nulls}), failed+"batch axes", failed+"127 more")
	expect(t, "two batches", answer([]any{plan(64)}, []any{holed}), failed+"too many axes", failed+"<trajectories[1][0][40][0]>")
	expect(t, "no plan axis", answer(holed...), failed+"plan axis", failed+"<trajectories[40][0]>")
	expect(t, "width", answer([]any{repeat(64, []any{1, 2, 3, 4})}), failed+"batch axes", failed+"has 4 values")
	expect(t, "short", answer([]any{plan(20)}), failed+"batch axes", "invoke.horizon warn: 2 s")
	expectSkips(t, "only the axis", answer([]any{plan(64)}), checks.SkipPrerequisite, "invoke.horizon")

	slowAndSideways := traced(64, func(n float64) []any { return []any{0, 2.5 * n} })
	expect(t, "rate and axes", answer(slowAndSideways), "plan.rate advice: 2 Hz", "plan.sideways advice: (0.00, 2.50)")
	expect(t, "behind an axis", answer([]any{slowAndSideways}), failed+"batch axes", "plan.rate advice: 2 Hz", "plan.sideways advice: 90°")
	folded := traced(64, func(n float64) []any { return []any{17.5 - math.Abs(n-35)/2, 0} })
	expect(t, "folded", answer(folded), "plan.turns_back advice: after 3.5 s")
	expect(t, "padded", answer(append(plan(40), repeat(24, []any{0, 0, 0})...)), "plan.turns_back advice: after 4 s")
}
