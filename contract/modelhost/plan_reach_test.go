package modelhost

import (
	"math/rand/v2"
	"testing"
)

func TestWholePlansAreJudgedThroughNoise(t *testing.T) {
	const plans = 2000
	for _, c := range []struct {
		name, want string
		noise      float64
		spoil      func(i int, sound []Point) Point
	}{
		{"sound", "", 0.05, nil},
		{"sound", "", 0.2, nil},
		{"2 m to the side", "plan.jumps", 0.05, func(i int, sound []Point) Point { return Point{sound[i].X, sound[i].Y + 2} }},
		{"one waypoint 3 m off", "plan.jumps", 0.05, func(i int, sound []Point) Point {
			if i == 30 {
				return Point{sound[i].X, sound[i].Y + 3}
			}
			return sound[i]
		}},
		{"padded with its last waypoint", "plan.impossible", 0.05, func(_ int, sound []Point) Point { return sound[29] }},
	} {
		r, right := rand.New(rand.NewPCG(7, 8)), 0
		for range plans {
			d := randomDrive(r, 40*r.Float64(), -9.8, 4)
			if c.spoil != nil {
				d = randomDrive(r, 8+4*r.Float64(), 0, 1)
			}
			sound, points := d.sample(r, 0.1, 0.1), make([]Point, 64)
			for i, p := range sound {
				if c.spoil != nil && i >= 30 {
					p = c.spoil(i, sound)
				}
				points[i] = Point{p.X + c.noise*r.NormFloat64(), p.Y + c.noise*r.NormFloat64()}
			}
			got := ""
			if mistake := outOfReach(planOf(points)); mistake != nil {
				got = mistake.ID
			}
			if got == c.want {
				right++
			}
		}
		t.Logf("%s, with %g m of noise: %d of %d got %q", c.name, c.noise, right, plans, c.want)
		if right*1000 < plans*999 && c.want == "" || right*100 < plans*99 {
			t.Errorf("%s, with %g m of noise, is too often misjudged", c.name, c.noise)
		}
	}
}
