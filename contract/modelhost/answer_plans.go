package modelhost

import (
	"iter"
	"math"

	"hostcheck/contract"
	"hostcheck/contract/ndarray"
	"hostcheck/contract/wire"
)

const fixToList = `answer["trajectories"] = np.asarray(plans, dtype=float).tolist()`

// PlanSize is how many plans an answer holds, and the waypoints of the longest.
// It is zero when the answer's shape leaves that unclear.
type PlanSize struct {
	Plans, Waypoints int
	// Nested is true when the plans were counted behind batch axes, or with no plan axis.
	Nested bool
}

// ReviewPlans applies the rules on trajectories, to every waypoint of every plan.
func ReviewPlans(fs *contract.Findings, answer wire.Value) (size PlanSize) {
	switch plans := answer.Get("trajectories"); {
	case !plans.Exists():
		f := fs.Missing(contract.Fail, answer, "trajectories", "the vehicle has no plan to follow",
			"Add a list of plans, each a list of [x, y] or [x, y, z] waypoints.")
		if answer.Get("result", "trajectories").Exists() {
			f.Message += ". It sits under result, as in " + olderWireName
			f.Fix = "Move the fields of result to the top level."
		}
	case failPacked(fs, plans, 1):
	case !plans.At(0).Exists():
		fs.Fail(plans, "must be a list of one or more plans, not %s: the vehicle has no plan to follow", describe(plans)).
			WithFix("Return nested lists: plans, then waypoints, then coordinates.").WithCode(fixToList)
	case failAxes(fs, plans):
		size = walkBehindAxes(fs, plans)
	default:
		size = walkPlans(fs, plans.Items())
	}
	for _, f := range fs.List {
		if f.Level == contract.Fail && f.Fix != fixUnequal {
			f.RunError = errOutput
		}
	}
	duplicates(fs, answer, "trajectories")
	return size
}

// failPacked reports v if it is a packed array, standing for count of them.
func failPacked(fs *contract.Findings, v wire.Value, count int) bool {
	packed, isPacked := ndarray.Read(v)
	if isPacked {
		fs.Fail(v, "is a packed %s array%s, not a list: the loop does not unpack numpy arrays", packed, more(count)).
			WithFix("Send .tolist(), in the shape [plans, waypoints, 2 or 3].").WithCode(fixToList)
	}
	return isPacked
}

// planFaults gathers each kind of mistake, so that a million like ones are one finding.
type planFaults struct {
	notPlan, short, unequal   tally
	notWaypoint, width, mixed tally
	notNumber, notFinite      tally
	firstLength               int
}

func walkPlans(fs *contract.Findings, plans iter.Seq2[int, wire.Value]) (size PlanSize) {
	var faults planFaults
	for _, plan := range plans {
		size.Plans++
		if plan.Kind() != wire.Array {
			faults.notPlan.add(plan)
			continue
		}
		length, width, _ := plan.Matrix()
		if !isWidth(width) { // a plan that is no matrix has none
			length = faults.walkWaypoints(plan)
		}
		size.Waypoints = max(size.Waypoints, length)
		switch {
		case length < 2:
			faults.short.add(plan)
		case faults.firstLength == 0:
			faults.firstLength = length
		case length != faults.firstLength:
			faults.unequal.add(plan)
		}
	}
	faults.reportPlans(fs)
	faults.reportWaypoints(fs)
	if size.Waypoints < 2 {
		return PlanSize{}
	}
	return size
}

func (p *planFaults) walkWaypoints(plan wire.Value) (length int) {
	if rows := waypointRows(plan); rows != nil {
		found := rows.NotFinite(math.MaxFloat64)
		p.notFinite.addMany(plan.At(found.Row).At(found.Column), found.Count)
		return rows.Rows()
	}
	planWidth := 0
	for _, waypoint := range plan.Items() {
		length++
		if waypoint.Kind() != wire.Array {
			p.notWaypoint.add(waypoint)
			continue
		}
		width := 0
		for _, coordinate := range waypoint.Items() {
			width++
			p.coordinate(coordinate)
		}
		switch {
		case !isWidth(width):
			p.width.add(waypoint)
		case planWidth == 0:
			planWidth = width
		case width != planWidth:
			p.mixed.add(waypoint)
		}
	}
	return length
}

func (p *planFaults) coordinate(v wire.Value) {
	switch _, finite := v.Finite(); {
	case finite:
	case isCoordinate(v):
		p.notFinite.add(v)
	default:
		p.notNumber.add(v)
	}
}

const fixUnequal = "Cut or extend the plans to one length."

func (p *planFaults) reportPlans(fs *contract.Findings) {
	if t := p.notPlan; t.count > 0 && !failPacked(fs, t.first, t.count) {
		fs.Fail(t.first, "must be a list of waypoints, not %s%s", describe(t.first), more(t.count)).
			WithFix("Make each plan a plain list of [x, y] or [x, y, z].").WithCode(fixToList)
	}
	if t := p.short; t.count > 0 {
		fs.Fail(t.first, "must have at least 2 waypoints, not %d%s: one point is no path", t.first.Len(), more(t.count)).
			WithFix("Return the whole plan, with the axes in the order [plans, waypoints, coordinates].")
	}
	if t := p.unequal; t.count > 0 {
		fs.Fail(t.first, "has %s, and an earlier plan has %d%s: v1 requires equally long plans, though the loop drives only the first",
			contract.Plural(t.first.Len(), "waypoint"), p.firstLength, more(t.count)).WithFix(fixUnequal)
	}
}

func (p *planFaults) reportWaypoints(fs *contract.Findings) {
	const wanted = "must be [x, y] or [x, y, z]"
	if t := p.notWaypoint; t.count > 0 && !failPacked(fs, t.first, t.count) {
		f := fs.Fail(t.first, "%s, not %s%s", wanted, describe(t.first), more(t.count)).WithFix("Make each waypoint a plain list of numbers.")
		if t.first.Kind() == wire.Map {
			f.WithCode(`plan = [[point["x"], point["y"]] for point in plan]`)
		}
	}
	if t := p.width; t.count > 0 {
		fs.Fail(t.first, "%s, and has %s%s", wanted, contract.Plural(t.first.Len(), "value"), more(t.count)).
			WithFix("Send only the position, with no heading, speed or time.").WithCode(`answer["trajectories"] = plans[..., :2].tolist()`)
	}
	if t := p.notNumber; t.count > 0 && !failPacked(fs, t.first, t.count) {
		fs.Fail(t.first, "must be a number, not %s%s", describe(t.first), more(t.count)).WithFix("Send coordinates as plain numbers.").WithCode(fixToList)
	}
	if t := p.notFinite; t.count > 0 {
		fs.Fail(t.first, "must be a finite number, not %s%s: the vehicle cannot steer toward it", t.first, more(t.count)).
			WithFix("Find where it arises, often a float16 overflow or a division by zero, and refuse the decision if it does.").
			WithCode("assert np.isfinite(plans).all()")
	}
	if t := p.mixed; t.count > 0 {
		fs.Warn(t.first, "has %d coordinates, unlike the first waypoint of its plan%s: the real run may refuse mixed widths", t.first.Len(), more(t.count)).
			WithFix("Use [x, y] or [x, y, z] throughout a plan.")
	}
}
