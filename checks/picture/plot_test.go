package picture

import (
	"math"
	"slices"
	"testing"
)

func TestThinningKeepsSpikesAndGaps(t *testing.T) {
	points := Series{N: 100_000, At: func(i int) (x, y float64) {
		return float64(i), map[int]float64{777: 9, 50_001: -9, 90_123: math.NaN()}[i]
	}}.thin(100)
	gap := slices.ContainsFunc(points, func(p [2]float64) bool { return p[0] == 90_123 })
	if len(points) > 150 || !slices.Contains(points, [2]float64{777, 9}) || !slices.Contains(points, [2]float64{50_001, -9}) || !gap {
		t.Error(points)
	}
}
