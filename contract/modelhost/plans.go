package modelhost

import (
	"math"
	"slices"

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
		if total++; len(plans) >= limit {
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

func swapped(rows, width int) bool { return (rows == 2 || rows == 3) && width > 4 }

func listedPlan(plan wire.Value) Plan {
	coordinate := func(v wire.Value) float64 {
		if f, finite := v.Finite(); finite {
			return f
		}
		return math.NaN()
	}
	var points []Point
	if swapped(plan.Len(), plan.At(0).Len()) {
		xs, _ := plan.At(0).Floats(nil)
		ys, _ := plan.At(1).Floats(nil)
		for i := range min(len(xs), len(ys)) {
			points = append(points, Point{xs[i], ys[i]})
		}
	} else {
		points = slices.Grow(points, plan.Len())
		for _, waypoint := range plan.Items() {
			x, y := waypoint.At(0), waypoint.At(1)
			if waypoint.Kind() == wire.Map {
				x, y = waypoint.Get("x"), waypoint.Get("y")
			}
			points = append(points, Point{coordinate(x), coordinate(y)})
		}
	}
	return Plan{len(points), func(i int) Point { return points[i] }}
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
