package modelhost

import (
	"math"
	"testing"
)

func TestTheGrid(t *testing.T) {
	for seconds, want := range map[float64]struct {
		ticks  float64
		onGrid bool
	}{
		-0.30000000000000004: {-3, true}, 1e-6: {0, true}, 2e-6: {0, false}, 0.16: {2, false}, math.MaxFloat64: {math.MaxFloat64, true},
	} {
		if ticks, onGrid := Ticks(seconds); ticks != want.ticks || onGrid != want.onGrid {
			t.Errorf("%g s: got %g, %v", seconds, ticks, onGrid)
		}
	}
}
