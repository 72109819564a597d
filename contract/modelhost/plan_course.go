package modelhost

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// PlanMistakes is the mistake that [DiagnosePlan] finds, and those that do not depend on it.
func PlanMistakes(plan Plan, speed *float64) []*PlanMistake {
	first := DiagnosePlan(plan, speed)
	var second *PlanMistake
	switch {
	case first == nil || first.ID == "plan.reversed" || first.ID == "plan.sideways" || first.ID == "plan.shifted":
		second = cmp.Or(turnsBack(plan), outOfReach(plan))
	case first.ID == "plan.starts_at_origin":
		second = start{Plan: plan}.axes()
	case first.ID == "plan.rate" || first.ID == "plan.deltas":
		// Later waypoints lie at unknown times, by which a sound turn may point anywhere.
		second = offCourse(plan.At(0), "the first waypoint is")
		if second == nil && plan.At(0).Distance(Point{}) <= leastBearing {
			second = offCourse(plan.At(2), "the third waypoint is")
		}
	}
	return slices.DeleteFunc([]*PlanMistake{first, second}, func(m *PlanMistake) bool { return m == nil })
}

// leastBearing is the distance in metres within which noise decides a point's bearing.
const leastBearing = 0.3

func (s start) axes() *PlanMistake {
	n := min(5, s.Length)
	return offCourse(s.At(n-1), fmt.Sprintf("after %g s the plan is", Seconds(n)))
}

// offCourse judges the bearing of an early point. which names it, up to its verb.
func offCourse(p Point, which string) *PlanMistake {
	bearing := math.Abs(math.Atan2(p.Y, p.X)) * 180 / math.Pi
	if p.Distance(Point{}) <= leastBearing || bearing <= 45 {
		return nil
	}
	evidence := fmt.Sprintf("%s at (%.2f, %.2f), %.0f° off straight ahead", which, p.X, p.Y, bearing)
	const fix = "Send x forward and y left, in the ego frame at t_s."
	if bearing > 135 {
		return &PlanMistake{"plan.reversed", evidence + ": x probably has the wrong sign", fix}
	}
	return &PlanMistake{"plan.sideways", evidence + ": x and y are probably swapped, or in a camera's frame", fix}
}

// turnsBack finds a reversal at speed. A U-turn takes seconds, and a car that
// backs up stops first: at full braking it covers 0.44 m in the last 0.3 s.
func turnsBack(plan Plan) *PlanMistake {
	const span, leastMove, mostWaypoints = 3, 0.6, 128 // ticks, metres
	for i := span; i+span < min(plan.Length, mostWaypoints); i++ {
		before, at, next, after := plan.At(i-span), plan.At(i), plan.At(i+1), plan.At(i+span)
		in, out := before.Distance(at), at.Distance(after)
		onward := func(p Point) float64 { return ((at.X-before.X)*(p.X-at.X) + (at.Y-before.Y)*(p.Y-at.Y)) / in }
		if in >= leastMove && out >= leastMove && onward(next) < 0 && onward(after) < -out/math.Sqrt2 {
			return &PlanMistake{"plan.turns_back",
				fmt.Sprintf("the plan turns back after %g s, at (%.2f, %.2f), from %.1f m/s and without stopping: "+
					"it is probably padded, or joined from pieces in the wrong order", Seconds(i+1), at.X, at.Y, in/Seconds(span)),
				"Send the waypoints in order of time. Extend a short plan along its course, and not with zeros or a mirror image."}
		}
	}
	return nil
}
