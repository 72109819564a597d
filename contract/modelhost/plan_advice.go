package modelhost

import (
	"fmt"
	"math"
)

// PlanMistake is a plan that the contract allows and physics does not.
type PlanMistake struct {
	ID string
	// Message gives the evidence and the likely cause.
	Message, Fix string
}

// DiagnosePlan looks for the first of the usual mistakes in a plan of finite
// waypoints. Gray frames may rightly make a model brake or swerve, so it
// judges the first half second, in which no car can stray far from its speed.
// speed is the ego's in m/s; with nil, only the rules that need none apply.
func DiagnosePlan(plan Plan, speed *float64) *PlanMistake {
	if plan.Length < 3 {
		return nil
	}
	s := start{Plan: plan, p1: plan.At(0), p2: plan.At(1), p3: plan.At(2), high: math.Inf(1)}
	s.s1, s.s2, s.s3 = s.p1.Distance(Point{}), s.p2.Distance(s.p1), s.p3.Distance(s.p2)
	if speed != nil {
		// Full braking changes the first step by 0.05 m and the second by 0.15 m.
		s.known, s.step = true, *speed/10
		slack := max(0.2, 0.4*s.step)
		s.low, s.high = s.step-slack, s.step+slack
	}
	for _, rule := range []func() *PlanMistake{s.zeros, s.normalised, s.atOrigin, s.deltas, s.shifted, s.rate, s.axes} {
		if mistake := rule(); mistake != nil {
			return mistake
		}
	}
	return nil
}

// Distance is in metres.
func (p Point) Distance(q Point) float64 { return math.Hypot(p.X-q.X, p.Y-q.Y) }

// start is the beginning of a plan: its first points, and the steps to them.
type start struct {
	Plan
	p1, p2, p3 Point
	s1, s2, s3 float64
	// step is the distance covered in 0.1 s at the ego's speed, if that is
	// known, and a normal step lies between low and high.
	known           bool
	step, low, high float64
}

func (s start) all(within func(Point) bool) bool {
	for i := range s.Length {
		if !within(s.At(i)) {
			return false
		}
	}
	return true
}

func (s start) expected() string {
	return fmt.Sprintf("at %.3g m/s the first waypoint lies about %.2f m ahead", s.step*10, s.step)
}

func (s start) zeros() *PlanMistake {
	if s.low <= 0 || !s.all(func(p Point) bool { return p.Distance(Point{}) <= 0.05 }) {
		return nil
	}
	return &PlanMistake{"plan.zeros",
		"every waypoint is at the origin, though " + s.expected() + ": the likely cause is a swallowed exception that returns zeros",
		"Let the exception through, and refuse the decision with a 5xx and an error body."}
}

func (s start) normalised() *PlanMistake {
	if s.s1 >= s.low || !s.all(func(p Point) bool { return max(math.Abs(p.X), math.Abs(p.Y)) <= 1.05 }) {
		return nil
	}
	return &PlanMistake{"plan.normalised",
		fmt.Sprintf("every coordinate is within ±1 and the first step is %.2f m, though %s: the output is probably still normalised", s.s1, s.expected()),
		"Denormalise the output to metres, with the statistics used in training."}
}

func (s start) atOrigin() *PlanMistake {
	if s.s1 >= 0.1 || s.s2 < max(0.3, s.low) || s.s2 > s.high {
		return nil
	}
	return &PlanMistake{"plan.starts_at_origin",
		fmt.Sprintf("the first waypoint is at the origin and the next step is %.2f m: "+
			"the plan probably starts at t = 0, which makes the whole of it 0.1 s late", s.s2),
		"Drop the first waypoint: the plan starts 0.1 s after the decision."}
}

func (s start) deltas() *PlanMistake {
	evidence := fmt.Sprintf("the plan hardly moves on from its first waypoint, (%.2f, %.2f)", s.p1.X, s.p1.Y)
	if speed := s.step * 10; s.low > 0 && s.p1.Distance(Point{X: speed}) < speed/4 && s.p3.X-s.p1.X < 2*s.low {
		return &PlanMistake{"plan.deltas", evidence + ", which is the ego's speed: the waypoints are probably velocities, not positions",
			"Integrate them: np.cumsum(velocities * 0.1, axis=-2)."}
	}
	least := 0.4 // a slower car can all but stop within three steps
	if s.step >= 0.45 {
		least = 0.3
	}
	if s.s1 < least || s.s2 >= 0.15 || s.s3 >= 0.15 || s.p3.Distance(s.p1) > 0.2 {
		return nil
	}
	return &PlanMistake{"plan.deltas", evidence + ": the waypoints are probably steps from one point to the next, not positions",
		"Add them up: np.cumsum(steps, axis=-2)."}
}

func (s start) shifted() *PlanMistake {
	origin := Point{2*s.p1.X - s.p2.X, 2*s.p1.Y - s.p2.Y} // where the plan would be at t = 0
	gap := origin.Distance(Point{})
	if gap <= 0.4 || s.s2 < s.low-0.1 || s.s2 > s.high || !s.known && gap <= s.s2/2 {
		return nil
	}
	cause, fix := "it is probably in the world's frame", "Transform the plan into the ego frame at t_s."
	switch {
	case origin.X > 0 && gap <= 1.4*max(s.step, s.s2):
		cause, fix = "its first waypoint was probably dropped", "Keep the waypoint at 0.1 s."
	case gap <= 2.5:
		cause, fix = "it is probably measured from the rear axle or a sensor", "Shift the plan so that its origin is the centre of the car's footprint."
	}
	return &PlanMistake{"plan.shifted",
		fmt.Sprintf("traced back to t = 0, the plan starts at (%.2f, %.2f) and not at the origin: %s", origin.X,
			origin.Y, cause), fix}
}

func (s start) rate() *PlanMistake {
	if s.s1 >= s.low && s.s1 <= s.high || math.Abs(s.s2-s.s1) > 0.35*s.s1 {
		return nil
	}
	cause, closest := "it probably has another rate or unit", 0.15
	for _, known := range []struct {
		factor float64
		cause  string
	}{
		{0.5, "it is probably at 20 Hz"}, {2, "it is probably at 5 Hz"}, {2.5, "it is probably at 4 Hz"},
		{3.28, "it is probably in feet"}, {5, "it is probably at 2 Hz"}, {10, "it is probably at 1 Hz"}, {100, "it is probably in centimetres"},
	} {
		if gap := math.Abs(s.s1/s.step/known.factor - 1); gap < closest {
			cause, closest = known.cause, gap
		}
	}
	return &PlanMistake{"plan.rate", fmt.Sprintf("the first steps are %.2f and %.2f m, though %s: %s", s.s1, s.s2, s.expected(), cause),
		"Resample the plan to one waypoint every 0.1 s, in metres."}
}
