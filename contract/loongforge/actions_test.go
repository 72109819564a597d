package loongforge_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"hostcheck/contract"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
)

func actions(t *testing.T, dialect spec.Dialect, message any) *spec.Actions {
	t.Helper()
	var fs contract.Findings
	a := dialect.ReadActions(&fs, value(message))
	if expect(t, &fs); a == nil {
		t.Fatalf("%s was not read", value(message))
	}
	return a
}

func TestActionsAreReadAsNumpyReadsThem(t *testing.T) {
	six := floats(1, 2, 3, 4, 5, 6)
	for want, message := range map[string]any{
		"float32 [2,3] 2x3 [[1 2] [4 5]]": array("<f4", six, 2, 3),
		"float32 [3,2] 3x2 [[1 2] [3 4]]": array("<f4", six, -1, 2),
		"float32 [2,3,1] 6x1 [[1] [2]]":   array("<f4", six, 2, -1, 1),
		"float32 [6] 1x6 [[1 2]]":         array("<f4", six, 6),
		" [1,2] 1x2 [[1 0]]":              []any{[]any{true, false}},
		" [2,1,6] 2x6 [[1 2] [1 2]]":      []any{array("f4", six, 1, 6), array("f4", six, 1, 6)},
		" [3,1] 3x1 [[0.5] [7]]":          []any{[]float64{0.5}, []int{7}, []int{8}},
		"uint8 [1,3] 1x3 [[255 0]]":       array("|u1", []byte{255, 0, 1}, 1, 3),
	} {
		a := actions(t, spec.LoongForge, message)
		if got := fmt.Sprintf("%s %s %dx%d %v", a.DType, a, a.Rows(), a.Width(), a.Table(2, 2)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got := actions(t, spec.OpenPI, array("<f4", six, 1, 2)).Table(9, 9); fmt.Sprint(got) != "[[1 2]]" {
		t.Errorf("openpi read %v from surplus bytes", got)
	}
}

func TestAnArrayThatDoesNotDecodeIsNotBlamedTwice(t *testing.T) {
	for _, message := range []wire.Object{
		array("float32", floats(1), 2), array("bfloat16", floats(1), 2), array("float32", floats(1), 1)[:3], obj("__ndarray__", true),
		obj("__ndarray__", true, []byte("dtype"), "f4", []byte("shape"), []int{1}, []byte("data"), floats(1)),
	} {
		var fs contract.Findings
		if a := spec.LoongForge.ReadActions(&fs, value(message)); a != nil {
			t.Errorf("%s was read", value(message))
		}
		expect(t, &fs)
	}
}

func TestFiniteMeansInTheTypeThatTheClientUses(t *testing.T) {
	for _, test := range []struct {
		number     float64
		lf, openpi string
	}{
		{-math.MaxFloat32, "", ""},
		{1e39, "has 1e+39, which is infinite as a float32, in row 1, column 2 (2 of 9 numbers", ""},
		{math.MaxFloat64, "which is infinite as a float32", ""},
		{math.Inf(-1), "has -Inf in row 1, column 2 (2 of 9", "has -Inf in row 1, column 2 (2 of 9"},
		{math.NaN(), "has NaN in row 1, column 2 (2 of 9", "has NaN in row 1, column 2 (2 of 9"},
	} {
		for dialect, want := range map[spec.Dialect]string{spec.LoongForge: test.lf, spec.OpenPI: test.openpi} {
			var fs contract.Findings
			actions(t, dialect, []any{[]float64{0, 0, 0}, []float64{0, 0, test.number}, []float64{test.number, 0, 0}}).ReviewFinite(&fs)
			expect(t, &fs, want)
		}
	}
}

func TestABrokenRotationIsLocatedAndItsLayoutNamed(t *testing.T) {
	sound, nan := []float32{1, 2, 4, 3, 7, 5}, float32(math.NaN())
	for _, test := range []struct {
		six                       []float32
		concatenated, interleaved bool
		says                      string
	}{
		{[]float32{1, 0, 0, 0, 1, 0}, true, false, ""},
		{[]float32{1, 0, 0, 0, 1, 0}, false, true, "Interleave the two columns"},
		{[]float32{1, 0, 0, 1, 0, 0}, false, true, ""},
		{[]float32{1, 0, 0, 1, 0, 0}, true, false, "Send one column of the matrix after the other"},
		{[]float32{2, 2, 2, 2, 2, 2}, true, true, "fail: the message has [2 2 2 2 2 2] in row 1, columns 8 to 13, which are not"},
		{[]float32{nan, 0, 0, 0, 0, 0}, true, false, ""},
		{[]float32{float32(math.Inf(1)), 1, 1, 1, 1, 1}, true, false, ""},
	} {
		var fs contract.Findings
		pad := []float32{0}
		a := actions(t, spec.LoongForge, array("f4", floats(slices.Concat(pad, sound, pad, sound, pad, pad, sound, pad, test.six, pad)...), 2, 15))
		a.ReviewRotations(&fs, spec.Rotations{Starts: []int{1, 8}, Concatenated: test.concatenated, Interleaved: test.interleaved})
		expect(t, &fs, test.says)
		for _, f := range fs.List {
			if got := a.Value.Raw()[f.Offset:f.End()]; !slices.Equal(got, floats(test.six...)) {
				t.Errorf("%v is located at % x", test.six, got)
			}
		}
	}
}

// The sine of the angle decides, at 1e-6, however the vectors lie.
func TestNearlyParallelVectorsOnEachSideOfTheTolerance(t *testing.T) {
	for _, pair := range [][2][3]float64{{{1, 2, 2}, {2, 1, -2}}, {{2, -2, 1}, {1, 2, 2}}, {{6, 3, 6}, {-6, 6, 3}}, {{0.2, 0.3, 0.6}, {0.3, -0.6, 0.2}}} {
		along, across := pair[0], pair[1]
		for sine, says := range map[float64]string{0.98e-6: "not two independent vectors", 1.02e-6: ""} {
			six := slices.Clone(along[:])
			for axis := range 3 {
				six = append(six, 5*(along[axis]+sine*across[axis]))
			}
			var fs contract.Findings
			actions(t, spec.LoongForge, six).ReviewRotations(&fs, spec.Rotations{Starts: []int{0}, Concatenated: true})
			expect(t, &fs, says)
		}
	}
}
