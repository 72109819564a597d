package modelhost_test

import (
	"encoding/binary"
	"math"
	"slices"
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/modelhost"
	"hostcheck/contract/wire"
)

const planFail = "invoke.trajectories fail: "

func with(key string, value any) []byte { return pack(soundAnswer().With(key, value)) }
func plans(list ...any) []byte          { return with("trajectories", list) }

// spoilt is a sound plan with one waypoint replaced.
func spoilt(at int, waypoint any) []any {
	points := plan(64)
	points[at] = waypoint
	return points
}

func repeat(n int, value any) []any { return slices.Repeat([]any{value}, n) }

func judgeAnswer(data []byte, declarations ...string) *checks.Report {
	documents := []*checks.Document{document(modelhost.RoleAnswer, data)}
	for _, text := range declarations {
		documents = append(documents, document(modelhost.RoleDeclaration, []byte(text)))
	}
	return judge(checks.DefaultOptions(), documents...)
}

type answerCase struct {
	data []byte
	want []string
}

func draws(data []byte, want ...string) answerCase { return answerCase{data, want} }

func answerCases() map[string]answerCase {
	sound, b := pack(soundAnswer()), func(s string) []byte { return []byte(s) }
	npy := append(b("\x93NUMPY\x01\x00\x40\x00{'descr': '<f8', 'fortran_order': False, 'shape': (1, 2, 2), }  "), make([]byte, 32)...)
	var integers []any
	for i := range 64 {
		integers = append(integers, []any{i + 1, 0})
	}
	return map[string]answerCase{
		"sound":             draws(sound),
		"no dt_s":           draws(pack(soundAnswer().Without("dt_s"))),
		"extra fields":      draws(pack(soundAnswer().With("timings", wire.Obj("ms", math.NaN())).With("tokens", 7).With("other", b("x")))),
		"integer [x, y]":    draws(plans(integers)),
		"widths by plan":    draws(plans(plan(64), integers)),
		"longer":            draws(plans(plan(80))),
		"JSON":              draws(wire.Encode(wire.JSON, soundAnswer()), "invoke.content_type warn: printout"),
		"JSON with a fault": draws(wire.Encode(wire.JSON, soundAnswer().With("dt_s", math.NaN())), "invoke.content_type warn: JSON", "invoke.cadence fail: not NaN"),

		"empty":         draws(nil, "invoke.accepted fail: empty … model_host_protocol_error"),
		"truncated":     draws(sound[:100], "invoke.accepted fail: truncated"),
		"4 GB":          draws(b("\x81\xa1a\xdd\xff\xff\xff\xff"), "invoke.accepted fail: byte 3 … claims 4294967295 entries"),
		"trailing":      draws(append(slices.Clone(sound), '\n'), "invoke.accepted fail: 1 trailing byte"),
		"bad UTF-8":     draws(with("reasoning", []any{"\xff"}), "invoke.accepted fail: invalid UTF-8"),
		"a list":        draws(pack([]any{1}), "invoke.accepted fail: must be an object, not [1]"),
		"a number":      draws(pack(1), "invoke.accepted fail: must be an object, not 1"),
		"text":          draws(b("Internal Server Error"), `invoke.accepted fail: the text "Internal Server Error"`),
		"broken JSON":   draws(b(`{"ok": true,`), "invoke.accepted fail: broken JSON at line 1"),
		"four zeros":    draws(make([]byte, 4), "invoke.accepted fail: 3 trailing byte"),
		"indented text": draws(b(" no"), `invoke.accepted fail: the text " no"`),
		"one letter":    draws(b("x"), "invoke.accepted fail: must be an object, not 120"),
		"a JSON list":   draws(b("[1]"), "invoke.accepted fail: must be an object, not [1]"),
		"gzip":          draws(b("\x1f\x8b\x08"), "invoke.accepted fail: gzip"),
		"length prefix": draws(append(binary.LittleEndian.AppendUint32(nil, uint32(len(sound))), sound...), "invoke.accepted fail: older wire"),
		"too deep":      draws(with("timings", wire.Raw(append(slices.Repeat([]byte{0x91}, 65), 0))), "error: 64 levels"),
		"ok: 1":         draws(with("ok", 1), "invoke.accepted fail: ok must be true, not 1 … model_host_error"),
		"no ok":         draws(pack(soundAnswer().Without("ok")), "invoke.accepted fail: ok is missing"),
		"refusal":       draws(pack(wire.Obj("ok", false, "error", wire.Obj("code", "oom", "message", "no room"))), `invoke.accepted fail: code "oom": "no room" … | oom`),
		"bin ok":        draws(pack(wire.Obj(b("ok"), true)), `invoke.accepted fail: the key is b'ok' … not the string "ok"`),
		"integer key":   draws(with("timings", wire.Obj(0, 1.5, 1, 2.5)), "invoke.accepted warn: the key 0 … 1 more"),
		"null timings":  draws(with("timings", nil), "invoke.accepted warn: timings is null"),
		"duplicates": draws(pack(slices.Concat(wire.Obj("ok", false, "dt_s", 1, "reasoning", 1, "trajectories", 1), soundAnswer())),
			"invoke.accepted warn: ok is given more", "invoke.trajectories warn: more than once", "invoke.cadence warn: more than once", "invoke.reasoning warn: more than once"),

		"no plans":              draws(pack(soundAnswer().Without("trajectories")), planFail+"is missing … model_output_invalid"),
		"misspelt plans":        draws(pack(soundAnswer().Without("trajectories").With("trajectory", 1)), planFail+`Rename "trajectory"`),
		"under result":          draws(pack(wire.Obj("ok", true, "reasoning", []any{"a"}, "result", soundAnswer())), planFail+"older wire"),
		"empty plans":           draws(plans(), planFail+"one or more plans"),
		"null plans":            draws(with("trajectories", nil), planFail+"not null"),
		"a null plan":           draws(plans(plan(64), nil), planFail+"<trajectories[1]> … list of waypoints"),
		"one waypoint":          draws(plans(plan(1)), planFail+"at least 2 waypoints, not 1"),
		"no waypoint":           draws(plans([]any{}), planFail+"not 0"),
		"unequal":               draws(plans(plan(63), plan(64), plan(64)), planFail+"<trajectories[1]> … has 64 waypoints, and an earlier plan has 63 (and 1 more"),
		"NaN and null":          draws(plans(plan(64), spoilt(9, []any{1, math.NaN(), nil})), planFail+"<trajectories[1][9][1]> … must be a finite number, not NaN (and 1 more like it)"),
		"null first":            draws(plans(spoilt(0, []any{nil, 0, 0})), planFail+"<trajectories[0][0][0]> … a finite number, not null"),
		"infinity":              draws(plans(spoilt(63, []any{1, 0, float32(math.Inf(1))})), planFail+"<trajectories[0][63][2]> … not Infinity"),
		"a boolean":             draws(plans(spoilt(3, []any{true, 0, 0})), planFail+"must be a number, not true"),
		"a string":              draws(plans(spoilt(3, []any{"1", 0, 0})), planFail+`not the string "1"`),
		"width 4":               draws(plans(repeat(64, []any{1, 2, 3, 4})), planFail+"has 4 values (and 63 more"),
		"width 1":               draws(plans(spoilt(3, []any{1})), planFail+"<trajectories[0][3]> … has 1 value"),
		"maps":                  draws(plans(repeat(64, wire.Obj("x", 1, "y", 0))), planFail+`not {"x": 1, "y": 0} (and 63 more … point["x"]`),
		"mixed widths":          draws(plans(spoilt(60, []any{30.5, 0})), "invoke.trajectories warn: <trajectories[0][60]> … mixed"),
		"batch axes":            draws(plans([]any{[]any{plan(64)}}), planFail+"shape [1,1,1,64,3] … plans[0][0].tolist()"),
		"batch of two":          draws(plans([]any{plan(64)}, []any{plan(64)}), planFail+"shape [2,1,64,3] … reshape"),
		"no plan axis":          draws(plans(plan(64)...), planFail+"shape [64,3] … [1,64,3] … plan[None]"),
		"no plan axis, x y":     draws(plans(integers...), planFail+"shape [64,2] … plan[None]"),
		"3 of width 4":          draws(plans(repeat(3, []any{1, 2, 3, 4})), planFail+"has 4 values", "invoke.horizon warn: 0.3 s"),
		"3 of width 5":          draws(plans(repeat(3, []any{1, 2, 3, 4, 5})), planFail+"Transpose it to [1,5,3]"),
		"all of width 1":        draws(plans(repeat(64, []any{1})), planFail+"has 1 value (and 63 more"),
		"a number, then a plan": draws(plans(1, plan(64)), planFail+"<trajectories[0]> … list of waypoints, not 1"),
		"a plan, then a number": draws(plans(plan(64)[:1], plan(64), 1), planFail+"<trajectories[2]> … list of waypoints, not 1", planFail+"at least 2 waypoints"),
		"flat, ending in null":  draws(plans(1, nil), planFail+"one flat list", planFail+"not null"),
		"transposed":            draws(plans(repeat(3, repeat(64, 1.0))), planFail+"shape [1,3,64] … Transpose it to [1,64,3]"),
		"transposed x y":        draws(plans(repeat(2, repeat(64, 1.0))), planFail+"Transpose it to [1,64,2]"),
		"flat plan":             draws(plans(repeat(192, 1.0)), planFail+"shape [1,192] … an axis is missing"),
		"flat":                  draws(plans(repeat(192, 1.0)...), planFail+"shape [192] … one flat list"),
		"nd":                    draws(with("trajectories", wire.Obj(b("nd"), true, b("type"), "<f4", b("shape"), []int{1, 64, 3})), planFail+"packed float32 [1,64,3] … .tolist()"),
		"__ndarray__":           draws(plans(wire.Obj("__ndarray__", true, "dtype", "float64", "shape", []int{64, 3})), planFail+"<trajectories[0]> … packed float64 [64,3]"),
		"as_npy":                draws(with("trajectories", wire.Obj("__ndarray_class__", true, "as_npy", npy)), planFail+"packed float64 [1,2,2]"),
		"packed scalar":         draws(plans(spoilt(0, []any{wire.Obj(b("nd"), false, b("type"), "<f4"), 0, 0})), planFail+"<trajectories[0][0][0]> … packed float32 []"),

		"dt_s by sums": draws(with("dt_s", 0.1+5e-10)),
		"dt_s near":    draws(with("dt_s", 0.1+2e-9), "invoke.cadence warn: may refuse"),
		"float32":      draws(with("dt_s", float32(0.1)), "invoke.cadence warn: 0.10000000149 … pack it as a double"),
		"float16":      draws(with("dt_s", 0.0999755859375), "invoke.cadence fail: as a double … model_output_invalid"),
		"dt_s 0.5":     draws(with("dt_s", 0.5), "invoke.cadence fail: not 0.5 … Resample"),
		"dt_s text":    draws(with("dt_s", "0.1"), "invoke.cadence fail: the string … Send the number"),
		"dt_s null":    draws(with("dt_s", nil), "invoke.cadence warn: is null"),
		"dt":           draws(pack(soundAnswer().Without("dt_s").With("dt", 0.5)), "key.near_miss advice: dt is not dt_s"),
		"bin dt_s":     draws(pack(append(soundAnswer().Without("dt_s"), wire.Obj(b("dt_s"), 0.5)...)), "key.near_miss advice: is a bin key"),
		"63 waypoints": draws(plans(plan(63)), "invoke.horizon warn: covers 6.3 s … 6.4 s (assumed"),
		"2 waypoints":  draws(plans(plan(2)), "invoke.horizon warn: covers 0.2 s"),

		"no reasoning":     draws(pack(soundAnswer().Without("reasoning")), "invoke.reasoning warn: reasoning_missing … Add a list"),
		"null reasoning":   draws(with("reasoning", nil), "invoke.reasoning warn: is null"),
		"bare reasoning":   draws(with("reasoning", "go"), "invoke.reasoning warn: Wrap the text"),
		"map reasoning":    draws(with("reasoning", wire.Obj()), "invoke.reasoning warn: should be a list, not {}"),
		"[] reasoning":     draws(with("reasoning", []any{}), "invoke.reasoning warn: empty list"),
		`[""] reasoning`:   draws(with("reasoning", []any{""}), "invoke.reasoning warn: empty string"),
		"[null] reasoning": draws(with("reasoning", []any{nil}), "invoke.reasoning warn: not null"),
		"nested reasoning": draws(with("reasoning", []any{[]any{"go"}}), "invoke.reasoning warn: Flatten"),
		"bin reasoning":    draws(with("reasoning", []any{b("go")}), "invoke.reasoning warn: Decode"),
	}
}

func TestAnswers(t *testing.T) {
	for name, c := range answerCases() {
		expect(t, name, judgeAnswer(c.data), c.want...)
	}
}

func TestAnswersAgainstADeclaration(t *testing.T) {
	three := top(`"samples": {"session": 3}`)
	expect(t, "5 s declared", judgeAnswer(plans(plan(50)), top(`"horizon_s": 5`)))
	expect(t, "5 s and float noise", judgeAnswer(plans(plan(50)), top(`"horizon_s": 5.000001`)))
	expect(t, "5.05 s declared", judgeAnswer(plans(plan(50)), top(`"horizon_s": 5.05`)), "invoke.horizon warn: 5.05 s (horizon_s) … Declare horizon_s: 5,")
	expect(t, "default horizon", judgeAnswer(plans(plan(50)), top("")), "invoke.horizon warn: the default horizon_s")
	expect(t, "samples undeclared", judgeAnswer(plans(repeat(6, plan(64))...), top(`"samples": {"openLoop": 2}`)))
	expect(t, "samples agree", judgeAnswer(plans(repeat(3, plan(64))...), three))
	expect(t, "too few", judgeAnswer(plans(plan(64)), three), "invoke.samples fail: holds 1 plan, and samples.session declares 3")
	expect(t, "too many", judgeAnswer(plans(repeat(4, plan(64))...), three), "invoke.samples fail: holds 4")
	expect(t, "the declaration failed", judgeAnswer(plans(plan(64)), top(`"family": "", "samples": {"session": 3, "openLoop": 0}`)),
		"health.shape fail: family", "health.samples fail: openLoop", "invoke.samples fail: declares 3")

	short := plans(plan(10))
	expectSkips(t, "invalid values", judgeAnswer(short, top(`"horizon_s": "6.4", "samples": 3`)), checks.SkipPrerequisite, "invoke.horizon", "invoke.samples")
	expectSkips(t, "unreadable", judgeAnswer(short, `{`), checks.SkipPrerequisite, "invoke.horizon", "invoke.samples")
	expectSkips(t, "two declarations", judgeAnswer(short, three, top("")), checks.SkipNoEvidence, "invoke.horizon", "invoke.samples")
	expect(t, "one declaration twice", judgeAnswer(plans(plan(64)), three, " "+three), "invoke.samples fail: declares 3")
	expectSkips(t, "no usable plans", judgeAnswer(plans(plan(1)), three), checks.SkipPrerequisite, "invoke.horizon", "invoke.samples")
	expectSkips(t, "a lone answer", judgeAnswer(short), checks.SkipNoEvidence, "health.", "session.", "invoke.content_type", "invoke.samples", "invoke.deadline", "invoke.refusal")
	expectSkips(t, "not accepted", judgeAnswer(nil), checks.SkipPrerequisite, "invoke.content_type", "invoke.trajectories", "invoke.cadence", "invoke.horizon", "invoke.reasoning")
}

func TestOnlyPlansThatTheLoopCannotUseEndTheRun(t *testing.T) {
	for name, data := range map[string][]byte{"unequal": plans(plan(64), plan(65)), "mixed widths": plans(spoilt(60, []any{30.5, 0}))} {
		if findings, _ := allFindings(judgeAnswer(data)); len(findings) != 1 || findings[0].RunError != "" {
			t.Errorf("%s: got %+v", name, findings)
		}
	}
}

func TestACheckTakesItsWorstAnswer(t *testing.T) {
	var documents []*checks.Document
	for _, data := range append([][]byte{pack(soundAnswer()), nil}, slices.Repeat([][]byte{with("dt_s", float32(0.1))}, 12)...) {
		documents = append(documents, document(modelhost.RoleAnswer, data))
	}
	report := judge(checks.DefaultOptions(), append(documents, document(modelhost.RoleAnswer, with("dt_s", 1)))...)
	cadence := report.Check("invoke.cadence")
	if cadence.Status != checks.Fail || cadence.Findings[0].Found != "1" || cadence.Omitted != 2 || cadence.RunError != "model_output_invalid" {
		t.Errorf("got %+v", cadence)
	}
	if report.Check("invoke.accepted").Status != checks.Fail || report.Check("invoke.trajectories").Status != checks.Pass {
		t.Errorf("got %+v", report.Checks)
	}
}
