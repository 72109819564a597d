package loongforge_test

import (
	"math"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/loongforge"
	"hostcheck/contract/wire"
)

func TestARotationIsJudgedByItsAngleAndNotItsSize(t *testing.T) {
	for _, test := range []struct {
		a, b  [3]float32
		sound bool
	}{
		{[3]float32{1, 0, 0}, [3]float32{0, 1, 0}, true},
		{[3]float32{1, 1, 0}, [3]float32{1, -1, 0}, true},
		{[3]float32{1, 0, 0}, [3]float32{1, 2e-6, 0}, true},
		{[3]float32{1, 0, 0}, [3]float32{1, 5e-7, 0}, false},
		{[3]float32{1, 2, 3}, [3]float32{2, 4, 6}, false},
		{[3]float32{1, 2, 3}, [3]float32{-1, -2, -3}, false},
		{[3]float32{0.1, 0.2, 0.7}, [3]float32{0.3, 0.6, 2.1}, false}, // parallel but for rounding
		{[3]float32{1, 2, 3}, [3]float32{}, false},
	} {
		for _, scale := range []float32{0x1p-10, 1, 0x1p10} {
			for turn := range 3 {
				row := make([]float32, 10)
				for axis := range 3 {
					row[3+(axis+turn)%3], row[6+(axis+turn)%3] = scale*test.a[axis], scale*test.b[axis]
				}
				report := judge(t, "libero", file("metadata", metadata("xvla", 10)), file("reply", result(array("float32", []int{1, 10}, floats(row...)), 1)))
				if test.sound {
					expectPasses(t, report, "lf.actions.rot6d")
				} else if got := report.Check("lf.actions.rot6d"); got.Status != fail {
					t.Errorf("%v is %s, want a failure", row[3:9], got.Status)
				}
			}
		}
	}
}

func TestAFaultOfActionsIsListedOnceForAConnectionAndForEachFile(t *testing.T) {
	const id = "lf.actions.dim"
	first, eight, nine := metadata("pi05", 7), result(rows(1, 8), 1.5), result(rows(1, 9), 1.5)
	report := loongforge.Protocol.Report(recording("loongforge", first, inference("a"), eight, inference("a"), nine))
	if expectSaid(t, report, id, "is 8 wide"); report.Check(id).Omitted != 1 {
		t.Errorf("%+v", report.Check(id))
	}
	report = judge(t, "", file("metadata", first), file("a", eight), file("b", nine))
	if expectSaid(t, report, id, "is 8 wide", "is 9 wide"); report.Check(id).Omitted != 0 {
		t.Errorf("%+v", report.Check(id))
	}
}

func TestEachTimeThatOpenPIGivesIsADuration(t *testing.T) {
	scalar := func(ms float64) wire.Object {
		return wire.Obj([]byte("__npgeneric__"), true, []byte("data"), ms, []byte("dtype"), "<f8")
	}
	for _, test := range []struct {
		times []any
		want  statuses
	}{
		{[]any{0, 1.5, scalar(2)}, statuses{}},
		{[]any{-0.5, scalar(-1), math.NaN(), math.Inf(1), "1.5", nil}, statuses{"openpi.infer.timing": warn}},
	} {
		for _, ms := range test.times {
			for _, key := range []string{"server_timing", "policy_timing"} {
				reply := wire.Obj("actions", rows(2, 7), "server_timing", wire.Obj("infer_ms", 1)).With(key, wire.Obj("infer_ms", ms))
				expect(t, judge(t, "", file("reply", reply)), test.want)
			}
		}
	}
}

func TestOpenPIWorksOutOnlyALoneSizeOfMinusOne(t *testing.T) {
	for _, test := range []struct {
		shape any
		want  checks.Status
	}{{[]int{-1}, checks.Pass}, {-1, checks.Pass}, {[]int{-2}, fail}, {[]int{-1, 1}, fail}, {[]int{2, -1}, fail}} {
		reply := wire.Obj("actions", rows(2, 7), "server_timing", wire.Obj("infer_ms", 1), "state", array("<f4", test.shape, floats(1, 2)))
		if got := judge(t, "", file("reply", reply)).Check("openpi.array.layout"); got.Status != test.want {
			t.Errorf("the shape %v: %+v", test.shape, got)
		}
	}
}

func TestOnlyAWholePickleIsCalledOne(t *testing.T) {
	for data, pickle := range map[string]bool{
		"\x80\x02N.": true, "\x80\x05N.": true,
		"": false, "\x80\x02.": false, "\x80\x01N.": false, "\x80\x06N.": false, "\x81\x02N.": false, "\x80\x02NN": false,
	} {
		got := judge(t, "", file("reply", result([]byte(data), 1.5))).Check("lf.actions.numeric")
		if got.Status != fail || strings.Contains(got.Message, "pickle") != pickle {
			t.Errorf("%q is %s: %s", data, got.Status, got.Message)
		}
	}
}
