package modelhost_test

import (
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/modelhost"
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
