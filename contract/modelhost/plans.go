package modelhost

import (
	"math"

	"hostcheck/contract/ndarray"
	"hostcheck/contract/wire"
)

// Point is a waypoint in the ego frame, in metres: X forward and Y left.
type Point struct{ X, Y float64 }

// Plan is a plan as far as it can be read. A faulty waypoint has NaN for what it lacks.
type Plan struct {
	// Length counts the waypoints, and At reads one.
	Length int
	At     func(int) Point
}

// Plans reads the first limit plans of an answer, for drawing and advice. It
// sees through the usual mistakes: batch axes, a missing plan axis, swapped
// axes, {x, y} maps and packed arrays. total counts all the plans.
func Plans(answer wire.Value, limit int) (plans []Plan, total int) {
	v := answer.Get("trajectories")
	if !v.Exists() {
		v = answer.Get("result", "trajectories")
	}
	if packed, isPacked := ndarray.Read(v); isPacked {
		return packedPlans(packed, limit)
	}
	for v.At(0).At(0).At(0).Kind() == wire.Array {
		v = v.At(0)
	}
	if _, isNumber := v.At(0).At(0).Float(); isNumber {
		return []Plan{listedPlan(v)}, 1
	}
	for _, item := range v.Items() {
		total++
		if len(plans) >= limit {
			continue
		}
		if packed, isPacked := ndarray.Read(item); isPacked {
			inner, _ := packedPlans(packed, 1)
			plans = append(plans, inner...)
		} else {
			plans = append(plans, listedPlan(item))
		}
	}
	return plans, total
}

// isWidth reports whether a waypoint may have n coordinates.
func isWidth(n int) bool { return n == 2 || n == 3 }

// swapped reports whether a plan has a row for each coordinate. Width 4 is more likely a heading.
func swapped(rows, width int) bool { return isWidth(rows) && width > 4 }

// listedPlan reads only as far as it is asked to, since advice needs a few
// waypoints of what may be a million.
func listedPlan(plan wire.Value) Plan {
	length := plan.Len()
	if swapped(length, plan.At(0).Len()) {
		xs, _ := plan.At(0).Floats(nil)
		ys, _ := plan.At(1).Floats(nil)
		return Plan{min(len(xs), len(ys)), func(i int) Point { return Point{xs[i], ys[i]} }}
	}
	var points []Point
	return Plan{length, func(i int) Point {
		if i >= len(points) {
			const few = 128
			count := length
			if i < few {
				count = min(length, few)
			}
			points = readPoints(plan, count)
		}
		return points[i]
	}}
}

func readPoints(plan wire.Value, count int) []Point {
	points := make([]Point, 0, count)
	coordinate := func(v wire.Value) float64 {
		if f, finite := v.Finite(); finite {
			return f
		}
		return math.NaN()
	}
	for i, waypoint := range plan.Items() {
		if i == count {
			break
		}
		x, y := waypoint.At(0), waypoint.At(1)
		if waypoint.Kind() == wire.Map {
			x, y = waypoint.Get("x"), waypoint.Get("y")
		}
		points = append(points, Point{coordinate(x), coordinate(y)})
	}
	return points
}

func packedPlans(packed ndarray.Array, limit int) (plans []Plan, total int) {
	count, at, readable := packed.Reader()
	rank := len(packed.Shape)
	if !readable || rank < 2 || count == 0 || packed.Shape[rank-1] < 2 {
		return nil, 0
	}
	rows, width := int(packed.Shape[rank-2]), int(packed.Shape[rank-1])
	length, step, toY := rows, width, 1
	if swapped(rows, width) {
		length, step, toY = width, 1, width
	}
	total = count / (rows * width)
	for p := range min(total, limit) {
		start := p * rows * width
		plans = append(plans, Plan{length, func(i int) Point { return Point{at(start + i*step), at(start + i*step + toY)} }})
	}
	return plans, total
}
