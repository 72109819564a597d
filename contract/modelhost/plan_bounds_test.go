package modelhost

import (
	"math"
	"strings"
	"testing"
)

func ahead(xs ...float64) (points []Point) {
	for _, x := range xs {
		points = append(points, Point{X: x})
	}
	return points
}

func leftward(x float64, ys ...float64) []Point {
	return each(ahead(ys...), func(p Point) Point { return Point{x, p.X} })
}

func TestWhereTheRulesBegin(t *testing.T) {
	bearing := func(degrees, step float64) []Point {
		sin, cos := math.Sincos(degrees * math.Pi / 180)
		return each(ahead(1, 2, 3, 4, 5, -99), func(p Point) Point { return Point{p.X * step * cos, p.X * step * sin} })
	}
	for i, c := range []struct {
		speed  float64 // negative if unknown
		points []Point
		want   string // the id, and after ": " words of the message
	}{
		{5, ahead(0, 0), ""},
		{5, ahead(0, 0, 0), "plan.zeros"},
		{5, ahead(0.05, 0.05, 0.05), "plan.zeros"},
		{5, ahead(0.05, 0.05, 0.06), "plan.normalised"},
		{2, ahead(0, 0, 0), ""},
		{2.1, ahead(0, 0, 0), "plan.zeros"},
		{5, ahead(0.1, 0.2, 1.05), "plan.normalised"},
		{5, ahead(0.1, 0.2, 1.06), "plan.rate"},
		{5, ahead(0.3, 0.6, 0.9), ""},
		{5, ahead(0.29, 0.58, 0.87, 1.16), "plan.rate"},
		{5, ahead(0.69, 1.38, 2.07), ""},
		{5, ahead(0.71, 1.42, 2.13), "plan.rate"},
		{5, ahead(1, 2.34, 3.7), "plan.rate"},
		{5, ahead(1, 2.36, 3.7), ""},
		{20, ahead(2.7, 5.4, 8.1), ""},
		{20, ahead(2.9, 5.8, 8.7), "plan.rate"},
		{5, ahead(0.09, 0.49, 1.1), "plan.starts_at_origin"},
		{5, ahead(0.1, 0.49, 1.1), ""},
		{5, ahead(0, 0.8, 1.6), ""},
		{-1, ahead(0, 0.3, 0.6), "plan.starts_at_origin"},
		{-1, ahead(0, 0.29, 0.6), ""},
		{5, ahead(0.3, 0.4, 0.45), "plan.deltas"},
		{4, ahead(0.3, 0.4, 0.45), ""},
		{-1, ahead(0.4, 0.5, 0.55), "plan.deltas"},
		{-1, ahead(0.39, 0.5, 0.55), ""},
		{-1, ahead(0.45, 0.61, 0.62), ""},
		{-1, ahead(0.41, 0.45, 0.605), ""},
		{-1, ahead(0.45, 0.57, 0.69), ""},
		{5, ahead(5, 5.5, 6), "plan.shifted"},
		{5, ahead(0.91, 1.41, 1.91), "plan.shifted"},
		{5, ahead(0.89, 1.39, 1.89), ""},
		{-1, ahead(2.9, 4.9, 6.9), ""},
		{-1, ahead(3.1, 5.1, 7.1), "plan.shifted"},

		// At 12.5 m/s a normal step is exactly 0.75 to 1.75 m.
		{12.5, ahead(0, 1.75, 3.5), "plan.starts_at_origin"},
		{12.5, ahead(1.75, 3.5, 5.25), ""},
		{12.5, ahead(15.6, 15.6, 15.6), "plan.deltas: velocities"},
		{12.5, ahead(15.625, 15.625, 15.625), "plan.deltas: steps"},
		{12.5, ahead(12.5, 13.2, 13.9), "plan.deltas: velocities"},
		{12.5, ahead(12.5, 13.25, 14), "plan.shifted"},
		{2, ahead(2, 1.95, 1.9), "plan.deltas: steps"},
		{4.5, ahead(0.3, 0.4, 0.45), "plan.deltas"},
		{-1, leftward(0.5, 0, 0.1, 0.2), "plan.deltas"},
		{-1, leftward(0.5, 0, 0.15, 0.15), "plan.shifted"},
		{-1, leftward(0.5, 0, 0, 0.15), "plan.shifted"},

		{12.5, leftward(40, 0, 0.65, 1.3), "plan.shifted"},
		{12.5, leftward(40, 0, 0.64, 1.28), ""},
		{12.5, ahead(40, 41.75, 43.5), "plan.shifted"},
		{-1, ahead(3, 5, 7), ""},
		{5, []Point{{0.5, 0.4}, {1, 0.4}, {1.5, 0.4}}, ""},
		{5, []Point{{0.5, 0.41}, {1, 0.41}, {1.5, 0.41}}, "plan.shifted: rear axle"},
		{20, leftward(2.8, 2, 4, 6), "plan.shifted: dropped"},
		{20, leftward(2.81, 2, 4, 6), "plan.shifted: world"},
		{5, leftward(2.5, 0.5, 1, 1.5), "plan.shifted: rear axle"},
		{5, leftward(2.51, 0.5, 1, 1.5), "plan.shifted: world"},

		{5, ahead(20, 47, 74), "plan.rate: another rate"},
		{5, ahead(1, 2, 3), "plan.rate: 5 Hz"},
		{5, ahead(2.85, 5.7, 8.55), "plan.rate: 2 Hz"},
		{5, ahead(2.9, 5.8, 8.7), "plan.rate: another rate"},

		{-1, ahead(-0.1, -0.2, -0.3), ""},
		{-1, []Point{{1, 1}, {2, 2}, {3, 3}}, ""},
		{-1, []Point{{-1, 1}, {-2, 2}, {-3, 3}}, "plan.sideways"},
		{5, bearing(44, 0.5), ""},
		{5, bearing(-46, 0.5), "plan.sideways"},
		{5, bearing(134, 0.5), "plan.sideways"},
		{5, bearing(-136, 0.5), "plan.reversed"},
		{-1, bearing(180, 0.059), ""},
		{-1, bearing(180, 0.061), "plan.reversed"},
	} {
		speed := &c.speed
		if c.speed < 0 {
			speed = nil
		}
		id, words, _ := strings.Cut(c.want, ": ")
		if got := diagnose(c.points, speed); got.ID != id || !strings.Contains(got.Message, words) {
			t.Errorf("case %d, %v at %g m/s: got %q, want %q", i, c.points, c.speed, got, c.want)
		}
	}
}
