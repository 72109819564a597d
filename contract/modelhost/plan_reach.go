package modelhost

import (
	"fmt"
	"slices"
)

// A rule on single steps would take a few centimetres of noise for a fault. So these
// judge a plan over several steps, and allow for the noise that the plan itself shows.
const (
	reachSpan        = 3   // ticks on each side
	leastJump        = 1.0 // metres. Full braking puts a step up to 0.2 m out of line
	mostAcceleration = 15  // m/s². Tyres give about 10
)

// outOfReach finds a jump, or else a change of speed or course that no car can make.
func outOfReach(plan Plan) *PlanMistake {
	const mostWaypoints = 128
	length := min(plan.Length, mostWaypoints)
	var offLine []float64 // from the step after waypoint reachSpan on
	for i := reachSpan; i+1+reachSpan < length; i++ {
		offLine = append(offLine, stepOffLine(plan, i))
	}
	if len(offLine) == 0 {
		return nil
	}
	sorted := slices.Clone(offLine)
	slices.Sort(sorted)
	noise := sorted[len(sorted)/2]
	if worst := slices.Max(offLine); worst >= max(leastJump, 8*noise) {
		i := reachSpan + slices.Index(offLine, worst)
		from, to := plan.At(i), plan.At(i+1)
		return &PlanMistake{"plan.jumps",
			fmt.Sprintf("the plan jumps after %g s, from (%.2f, %.2f) to (%.2f, %.2f), which is %.1f m out of line with the steps around it: "+
				"it is probably joined from pieces with different origins", Seconds(i+1), from.X, from.Y, to.X, to.Y, worst),
			"Send every waypoint in the ego frame at t_s, and start each further piece where the one before it ends."}
	}
	squared := Seconds(reachSpan) * Seconds(reachSpan)
	for i := reachSpan; i+reachSpan < length; i++ {
		before, at := plan.At(i-reachSpan), plan.At(i)
		coasting := Point{2*at.X - before.X, 2*at.Y - before.Y}
		if off := plan.At(i + reachSpan).Distance(coasting); off > mostAcceleration*squared+4*noise {
			return &PlanMistake{"plan.impossible",
				fmt.Sprintf("after %g s, at (%.2f, %.2f), the plan changes its speed or course by %.0f m/s², where tyres give about 10: "+
					"it is probably padded, or its waypoints are unevenly spaced in time", Seconds(i+1), at.X, at.Y, off/squared),
				"Send one waypoint every 0.1 s throughout. Extend a short plan along its course, and not with its last waypoint."}
		}
	}
	return nil
}

// stepOffLine is how far the step after waypoint i is from the mean of the steps before and after it.
func stepOffLine(plan Plan, i int) float64 {
	before, from, to, after := plan.At(i-reachSpan), plan.At(i), plan.At(i+1), plan.At(i+1+reachSpan)
	mean := Point{(from.X - before.X + after.X - to.X) / (2 * reachSpan), (from.Y - before.Y + after.Y - to.Y) / (2 * reachSpan)}
	return mean.Distance(Point{to.X - from.X, to.Y - from.Y})
}
