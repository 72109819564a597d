package modelhost

import (
	"cmp"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

// drive is a physically possible motion: a steady acceleration until the car
// stops or is as fast as the tyres' grip allows on its arc.
type drive struct{ speed, acceleration, curvature float64 }

func randomDrive(r *rand.Rand, speed, minAcceleration, maxAcceleration float64) drive {
	d := drive{speed: speed, acceleration: minAcceleration + r.Float64()*(maxAcceleration-minAcceleration)}
	grip := math.Sqrt(9.8*9.8 - d.acceleration*d.acceleration)
	d.curvature = (2*r.Float64() - 1) * min(0.2, grip/(speed*speed))
	return d
}

func (d drive) at(t float64) Point {
	if d.acceleration < 0 {
		t = min(t, -d.speed/d.acceleration)
	}
	speeding := t
	if d.acceleration > 0 {
		fastest := math.Sqrt(math.Sqrt(9.8*9.8-d.acceleration*d.acceleration) / math.Abs(d.curvature))
		speeding = min(t, max(0, fastest-d.speed)/d.acceleration)
	}
	sin, cos := math.Sincos((d.speed*t + d.acceleration*speeding*(t-speeding/2)) * d.curvature)
	return Point{sin / d.curvature, (1 - cos) / d.curvature}
}

// sample is 64 waypoints, at first, first + dt and so on, each with 1 cm of noise.
func (d drive) sample(r *rand.Rand, first, dt float64) []Point {
	points := make([]Point, 64)
	for i := range points {
		p := d.at(first + float64(i)*dt)
		points[i] = Point{p.X + r.NormFloat64()/100, p.Y + r.NormFloat64()/100}
	}
	return points
}

func planOf(points []Point) Plan { return Plan{len(points), func(i int) Point { return points[i] }} }

func diagnose(points []Point, speed *float64) PlanMistake {
	if mistake := DiagnosePlan(planOf(points), speed); mistake != nil {
		return *mistake
	}
	return PlanMistake{}
}

func TestPossiblePlansDrawNoAdvice(t *testing.T) {
	if testing.Short() {
		t.Skip("too slow for -short")
	}
	const plans = 20_000
	for _, c := range []struct {
		name         string
		low, high    float64
		speedIsKnown bool
	}{{"5 m/s", 5, 5, true}, {"0 to 40 m/s", 0, 40, true}, {"0 to 6 m/s", 0, 6, true}, {"0 to 40 m/s, not told", 0, 40, false}, {"0 to 6 m/s, not told", 0, 6, false}} {
		r, alarms := rand.New(rand.NewPCG(1, 2)), 0
		for range plans {
			d := randomDrive(r, c.low+r.Float64()*(c.high-c.low), -9.8, 4)
			speed := &d.speed
			if !c.speedIsKnown {
				speed = nil
			}
			if len(PlanMistakes(planOf(d.sample(r, 0.1, 0.1)), speed)) > 0 {
				alarms++
			}
		}
		t.Logf("%s: %d false alarms in %d", c.name, alarms, plans)
		if alarms*1000 >= plans {
			t.Errorf("%s: the false-alarm rate must be under 0.1%%", c.name)
		}
	}
}

func each(points []Point, change func(Point) Point) []Point {
	for i, p := range points {
		points[i] = change(p)
	}
	return points
}

func steps(points []Point, scale float64) []Point {
	var last Point
	return each(points, func(p Point) Point {
		step := Point{(p.X - last.X) * scale, (p.Y - last.Y) * scale}
		last = p
		return step
	})
}

func TestEachMistakeIsCaught(t *testing.T) {
	const plans = 2000
	r := rand.New(rand.NewPCG(3, 4))
	sound := func(d drive) []Point { return d.sample(r, 0.1, 0.1) }
	changed := func(change func(Point) Point) func(drive) []Point {
		return func(d drive) []Point { return each(sound(d), change) }
	}
	scaled := func(factor float64) func(drive) []Point {
		return changed(func(p Point) Point { return Point{p.X * factor, p.Y * factor} })
	}
	rate := func(dt float64) func(drive) []Point { return func(d drive) []Point { return d.sample(r, dt, dt) } }
	for _, c := range []struct {
		name, id, cause string
		gentle          bool // accelerations of -2 to 2 m/s², not -9.8 to 4
		spoil           func(drive) []Point
	}{
		{"zeros", "plan.zeros", "exception", false, scaled(0)},
		{"normalised", "plan.normalised", "normalised", true, scaled(1.0 / 80)},
		{"t = 0 first", "plan.starts_at_origin", "t = 0", false, func(d drive) []Point { return d.sample(r, 0, 0.1) }},
		{"steps", "plan.deltas", "steps", true, func(d drive) []Point { return steps(sound(d), 1) }},
		{"velocities", "plan.deltas", "velocities", true, func(d drive) []Point {
			velocity := func(t float64) Point {
				return Point{(d.at(t).X - d.at(t-0.1).X) * 10, (d.at(t).Y - d.at(t-0.1).Y) * 10}
			}
			tick := 0.0
			return each(make([]Point, 64), func(Point) Point { tick++; return velocity(tick / 10) })
		}},
		{"first point dropped", "plan.shifted", "dropped", false, func(d drive) []Point { return d.sample(r, 0.2, 0.1) }},
		{"rear axle", "plan.shifted", "rear axle", false, changed(func(p Point) Point { return Point{p.X + 1.4, p.Y} })},
		{"world frame", "plan.shifted", "world", false, changed(func(p Point) Point { return Point{120 - p.Y, p.X - 45} })},
		{"2 Hz", "plan.rate", "2 Hz", true, rate(0.5)},
		{"4 Hz", "plan.rate", "4 Hz", true, rate(0.25)},
		{"5 Hz", "plan.rate", "5 Hz", true, rate(0.2)},
		{"20 Hz", "plan.rate", "20 Hz", true, rate(0.05)},
		{"feet", "plan.rate", "feet", true, scaled(3.28)},
		{"centimetres", "plan.rate", "centimetres", true, scaled(100)},
		{"reversed", "plan.reversed", "sign", false, changed(func(p Point) Point { return Point{-p.X, p.Y} })},
		{"swapped", "plan.sideways", "swapped", false, changed(func(p Point) Point { return Point{p.Y, p.X} })},
	} {
		caught, explained := 0, 0
		for range plans {
			d := randomDrive(r, EgoSpeed, -9.8, 4)
			if c.gentle {
				d = randomDrive(r, EgoSpeed, -2, 2)
			}
			if found := PlanMistakes(planOf(c.spoil(d)), &d.speed); len(found) == 1 && found[0].ID == c.id {
				if caught++; strings.Contains(found[0].Message, c.cause) {
					explained++
				}
			}
		}
		t.Logf("%s: %d of %d caught as %s, %d with the right cause", c.name, caught, plans, c.id, explained)
		if caught*100 < plans*99 || explained*100 < plans*90 {
			t.Errorf("%s must be caught 99%% of the time, and explained 90%%", c.name)
		}
	}
}

func TestWithoutASpeedOnlyImpossiblePlansDrawAdvice(t *testing.T) {
	r, d := rand.New(rand.NewPCG(5, 6)), drive{speed: 12, curvature: 0.001}
	for want, points := range map[string][]Point{
		"":                      make([]Point, 64), // the car may be standing
		"plan.starts_at_origin": d.sample(r, 0, 0.1),
		"plan.shifted":          d.sample(r, 0.2, 0.1),
		"plan.deltas":           steps(d.sample(r, 0.1, 0.1), 1),
		"plan.sideways":         each(d.sample(r, 0.1, 0.1), func(p Point) Point { return Point{p.Y, p.X} }),
	} {
		if got := diagnose(points, nil); got.ID != want {
			t.Errorf("got %+v, want %q", got, want)
		}
	}
}

func TestTurningRoundIsNotTurningBack(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	for range 2000 {
		speed, braking := 1+6*r.Float64(), 1+8.8*r.Float64()
		uTurn, tick := drive{speed: speed, curvature: 0.2}.sample(r, 0.1, 0.1), 0.0
		backsUp := each(make([]Point, 64), func(Point) Point {
			tick++
			return Point{speed*tick/10 - braking*tick*tick/200 + r.NormFloat64()/100, 0}
		})
		if mistake := cmp.Or(turnsBack(planOf(uTurn)), turnsBack(planOf(backsUp))); mistake != nil {
			t.Fatalf("at %g m/s, braking at %g: %s", speed, braking, mistake.Message)
		}
	}
}
