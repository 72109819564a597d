package wire_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"hostcheck/contract/wire"
)

// expectMatrixAsWalked compares Matrix with a walk over every number, for v and all that is in it.
func expectMatrixAsWalked(t *testing.T, v wire.Value) {
	t.Helper()
	want := v.Kind() == wire.Array && v.Len() > 0
	for _, row := range v.Items() {
		numbers, ok := row.Floats(nil)
		finite := !slices.ContainsFunc(numbers, func(f float64) bool { return math.IsNaN(f) || math.IsInf(f, 0) })
		want = want && ok && finite && row.Len() == v.At(0).Len()
		expectMatrixAsWalked(t, row)
	}
	if rows, width, ok := v.Matrix(); ok != want || ok && (rows != v.Len() || width != v.At(0).Len()) {
		t.Fatalf("Matrix gives %d, %d, %v for %x", rows, width, ok, v.Raw())
	}
}

func TestMatrixAgreesWithAWalk(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	sound := []any{0, -200, 1 << 40, 0.5, math.MaxFloat64, -math.MaxFloat64, wire.Raw("\xca\x7f\x7f\xff\xff"), wire.Raw("\xca\x3f\x80\x00\x00")}
	unsound := []any{nil, true, "1", []any{}, math.NaN(), math.Inf(1), math.Inf(-1), wire.Raw("\xca\x7f\x80\x00\x00"), wire.Raw("\xca\xff\xc0\x00\x00")}
	for range 1000 {
		width := []int{0, 1, 3, 3, 3, 3, 15, 16, 112, 113}[r.IntN(10)]
		rows := make([]any, []int{1, 2, 1 + 600/(width+1)}[r.IntN(3)])
		kinds := [][]any{sound, sound[3:6]}[r.IntN(2)] // any numbers, or float64s alone
		for i := range rows {
			row := make([]any, width)
			for j := range row {
				row[j] = kinds[r.IntN(len(kinds))]
			}
			rows[i] = row
		}
		at := r.IntN(len(rows))
		switch row := rows[at].([]any); r.IntN(6) {
		case 0:
			rows[at] = append(row, 1)
		case 1:
			rows[at] = unsound[r.IntN(len(unsound))]
		case 2, 3, 4:
			if width > 0 {
				row[r.IntN(width)] = unsound[r.IntN(len(unsound))]
			}
		}
		data := wire.Encode(wire.Msgpack, rows)
		v, err := wire.Parse(wire.Msgpack, data)
		if err != nil || !bytes.Equal(v.Raw(), data) {
			t.Fatalf("%x: %v", data, err)
		}
		expectMatrixAsWalked(t, v)
		for cut := 1; cut <= min(12, len(data)); cut++ {
			if _, err := wire.Parse(wire.Msgpack, slices.Clip(data[:len(data)-cut])); err == nil {
				t.Fatalf("%x is accepted without its last %d bytes", data, cut)
			}
		}
	}
}
