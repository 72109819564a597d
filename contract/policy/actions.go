package policy

import (
	"math"
	"slices"

	"hostcheck/contract"
	"hostcheck/contract/robot"
)

// checkActions leaves NaN to the wire's own checks of a reply.
func (r *analysis) checkActions() {
	var answered []*step
	for i := range r.steps {
		if s := &r.steps[i]; s.Rows != nil && s.Rows.Width() > 0 && s.Rows.Rows() > 0 {
			answered = append(answered, s)
		}
	}
	if len(answered) == 0 {
		return
	}
	var action robot.Vector
	if r.Robot != nil && r.Robot.Action != nil {
		action = *r.Robot.Action
	}
	var fitting []*step
	for _, s := range answered {
		if action.Width() > 0 && !s.Normalised && r.checkActionWidth(s, action) {
			fitting = append(fitting, s)
			r.checkLimits(s, action.Joints)
		}
	}
	zeros, huge := r.checkZeros(answered, action), r.checkHuge(answered, action)
	if zeros || r.stateIsOff {
		return
	}
	r.checkIdentical(answered, action)
	if !huge && len(fitting) > 0 {
		r.checkActionRanges(fitting, action)
	}
}

// checkActionWidth reports whether the columns can be taken for the robot's joints.
func (r *analysis) checkActionWidth(s *step, action robot.Vector) bool {
	r.judge(actionsWidth)
	have, want, inParts := s.Rows.Width(), action.Width(), 0
	for _, part := range action.Parts {
		inParts += part.End - part.Start
	}
	if have == want || have == inParts {
		return have == want
	}
	// A joint that never moved in training looks like padding in the statistics.
	mayBeIdle := have > want && have <= action.PaddedTo && have != paddedWidth
	if mayBeIdle && s.Rows.Find(func(column int, x float64) bool { return column >= want && math.Abs(x) > 1e-4 }).Count == 0 {
		return true
	}
	fix := "Serve the checkpoint and the output transform of this robot."
	mayBeDecoded := have > want && r.Decoded
	switch {
	case mayBeDecoded:
		fix = "Cut the actions to the robot's width, unless the client's decoder does. Their values were not held to the robot."
	case have > want:
		fix = "Cut the actions to the robot's width in the server's output transform, which may still be another robot's."
	}
	r.add(actionsWidth, !mayBeIdle && !mayBeDecoded, s.actions(), "has the shape %s: %s, and the robot takes %d%s",
		s.Rows, contract.Plural(have, "column"), want, jointList(action.Joints)).WithFix(fix)
	return false
}

func (r *analysis) checkLimits(s *step, joints []robot.Joint) {
	if !slices.ContainsFunc(joints, func(j robot.Joint) bool { return j.Limits != nil }) {
		return
	}
	r.judge(actionsLimits)
	bad := s.Rows.Find(func(column int, x float64) bool {
		if column >= len(joints) || joints[column].Limits == nil {
			return false
		}
		limits := *joints[column].Limits
		rounding := reach(limits) * 1e-6 // a value clipped to the limit, and sent as float32
		return x < limits.Low-rounding || x > limits.High+rounding
	})
	if bad.Count > 0 {
		r.add(actionsLimits, certain, s.actions().at(*s.Rows, bad.Row, bad.Column, bad.First),
			"%sis %.6g%s, past the hard limits of %s",
			jointName(joints, bad.Column), bad.First.Number, others(bad), joints[bad.Column].Limits).
			WithFix("Do not run these actions on the robot. Check their units and statistics, and then clip them to the limits.")
	}
}

func isZeros(s *step) bool {
	return s.Rows.Find(func(_ int, x float64) bool { return x != 0 }).Count == 0
}

// excludesZero reports whether a joint of the arm was never near zero, which no delta is.
func excludesZero(v robot.Vector) bool {
	isGripper := grippers(v.Joints)
	for i, joint := range v.Joints {
		if band, known := joint.Band(); known && !isGripper[i] && (band.Low > 1e-6 || band.High < -1e-6) {
			return true
		}
	}
	return false
}

// checkZeros lets a policy of deltas rest now and then. One zero chunk is enough where the actions are targets.
func (r *analysis) checkZeros(answered []*step, action robot.Vector) (found bool) {
	r.judge(actionsZeros)
	first := slices.IndexFunc(answered, isZeros)
	always := !slices.ContainsFunc(answered, func(s *step) bool { return !isZeros(s) })
	found = first >= 0 && (always || excludesZero(action))
	if found {
		r.add(actionsZeros, probable, answered[first].actions(), "is all zeros, which no trained policy gives exactly").
			WithFix("Look for an exception that is swallowed, weights that did not load, or statistics that are zeros.")
	}
	return found
}

// checkHuge allows for encoder ticks, and for any scale that the state or the training actions have.
func (r *analysis) checkHuge(answered []*step, action robot.Vector) (found bool) {
	r.judge(actionsHuge)
	scale := 0.0
	for _, joint := range action.Joints {
		band, _ := joint.Band()
		scale = max(scale, reach(band))
	}
	for _, s := range answered {
		limit := max(2e4, 200*scale, 200*magnitude(r.position(s)))
		bad := s.Rows.Find(func(_ int, x float64) bool { return math.Abs(x) > limit && !math.IsInf(x, 0) })
		if bad.Count > 0 {
			r.add(actionsHuge, probable, s.actions().at(*s.Rows, bad.Row, bad.Column, bad.First),
				"%sis %.4g%s: absurdly large for a robot",
				jointName(action.Joints, bad.Column), bad.First.Number, others(bad)).
				WithFix("Look for a standard deviation near zero in the statistics, an overflow in half precision, or training that diverged.")
			return true
		}
	}
	return false
}

func (r *analysis) checkIdentical(answered []*step, action robot.Vector) {
	const maxRows = 1024
	var moves *step
	for _, s := range answered {
		if chunkRows(s.Rows) < 2 {
			return
		}
		r.judge(actionsIdentical)
		rows := s.Rows.Table(maxRows, robot.MaxJoints)
		if slices.ContainsFunc(rows, func(row []float64) bool { return !slices.Equal(row, rows[0]) }) {
			return
		}
		if moves == nil && !holdsStill(rows[0], r.position(s), action.Joints) {
			moves = s
		}
	}
	if moves != nil {
		r.add(actionsIdentical, probable, moves.actions(),
			"has %d identical rows, which do not hold the robot where it is", chunkRows(moves.Rows)).
			WithFix("Return the model's whole chunk. Look for one row that is tiled or broadcast, or an index on the wrong axis.")
	}
}

// holdsStill reports whether a row is the present position, or a delta of nothing. A gripper may press on what it holds.
func holdsStill(row, position []float64, joints []robot.Joint) bool {
	if len(joints) != len(row) {
		joints = make([]robot.Joint, len(row))
	}
	var size, gap float64
	isGripper := grippers(joints)
	for i, x := range row[:max(1, len(row)-1)] {
		switch {
		case isGripper[i]:
		case i < len(position):
			size, gap = max(size, math.Abs(x)), max(gap, math.Abs(x-position[i]))
		default:
			size, gap = max(size, math.Abs(x)), math.Inf(1)
		}
	}
	return size < 1e-3 || gap <= max(0.005, 0.03*magnitude(position))
}
