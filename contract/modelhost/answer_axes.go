package modelhost

import (
	"slices"
	"strings"

	"hostcheck/contract"
	"hostcheck/contract/ndarray"
	"hostcheck/contract/wire"
)

// shapeOf is the shape that v has along its first items, if its last items
// are nested as deeply and both end in a number. It is nil otherwise.
func shapeOf(v wire.Value) []int {
	var shape []int
	first, last := v, v
	for first.Kind() == wire.Array && last.Kind() == wire.Array {
		shape = append(shape, first.Len())
		first, last = first.At(0), last.At(last.Len()-1)
	}
	if !isCoordinate(first) || !isCoordinate(last) {
		return nil
	}
	return shape
}

// isCoordinate reports whether v is a number, or the null that stands for NaN in JSON.
func isCoordinate(v wire.Value) bool {
	_, isNumber := v.Float()
	return isNumber || v.Kind() == wire.Null
}

// walkBehindAxes judges what it can of trajectories whose axes are wrong, so that one fault hides no other.
func walkBehindAxes(fs *contract.Findings, plans wire.Value) (size PlanSize) {
	shape := shapeOf(plans)
	for len(shape) > 3 && shape[0] == 1 {
		plans, shape = plans.At(0), shape[1:]
		if len(shape) == 3 && !failAxes(fs, plans) {
			size = walkPlans(fs, plans.Items())
			size.Nested = true
			return size
		}
	}
	if len(shape) == 2 && isWidth(shape[1]) {
		size = walkPlans(fs, slices.All([]wire.Value{plans}))
		size.Nested = true
		return size
	}
	var faults planFaults
	faults.walkNumbers(plans)
	faults.reportWaypoints(fs)
	return PlanSize{}
}

// walkNumbers tests the numbers in lists of any shape.
func (p *planFaults) walkNumbers(v wire.Value) {
	if v.Kind() != wire.Array {
		p.coordinate(v)
		return
	}
	for _, item := range v.Items() {
		p.walkNumbers(item)
	}
}

// failAxes reports trajectories whose axes are wrong as a whole, which would
// otherwise be a finding on every waypoint.
func failAxes(fs *contract.Findings, plans wire.Value) bool {
	if _, width, _ := plans.At(0).Matrix(); isWidth(width) {
		return false
	}
	shape := shapeOf(plans)
	rank := len(shape)
	var cause, fix, code string
	switch {
	case rank > 3 && slices.Max(shape[:rank-3]) == 1:
		index := strings.Repeat("[0]", rank-3)
		cause, fix, code = "the batch axes are still there", "Index it with "+index+" to get "+ndarray.ShapeText(shape[rank-3:]...)+".", "plans"+index
	case rank > 3:
		cause, fix, code = "it has too many axes", "Merge or drop the leading axes.", "plans.reshape(-1, *plans.shape[-2:])"
	case rank == 3 && swapped(shape[1], shape[2]):
		cause, fix, code = "the last two axes are swapped", "Transpose it to "+ndarray.ShapeText(shape[0], shape[2], shape[1])+".", "plans.transpose(0, 2, 1)"
	case rank == 2 && isWidth(shape[1]):
		cause, fix, code = "the plan axis is missing", "Wrap the one plan in a list to get "+ndarray.ShapeText(1, shape[0], shape[1])+".", "plan[None]"
	case rank == 2:
		cause, fix, code = "an axis is missing", "Reshape it so that each waypoint is a list of its own.", "plans.reshape(len(plans), -1, 3)"
	case rank == 1:
		cause, fix, code = "it is one flat list", "Reshape it so that each plan and each waypoint is a list of its own.", "plan.reshape(1, -1, 3)"
	default:
		return false
	}
	fs.Fail(plans, "has the shape %s, not [plans, waypoints, 2 or 3]: %s", ndarray.ShapeText(shape...), cause).
		WithFix(fix).WithCode(`answer["trajectories"] = ` + code + ".tolist()")
	return true
}
