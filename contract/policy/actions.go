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
		if action.Width() > 0 && r.checkActionWidth(s, action) {
			fitting = append(fitting, s)
			r.checkLimits(s, action.Joints)
		}
	}
	zeros, huge := r.checkZeros(answered, action), r.checkHuge(answered, action)
	if zeros || r.stateIsOff {
		return
	}
	r.checkIdentical(answered)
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
		limit := max(2e4, 200*scale, 200*magnitude(s.position()))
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

// position is the robot's state as it was sent, an arm before its gripper.
func (s *step) position() []float64 {
	var arm, gripper []float64
	for _, v := range s.Observation.Vectors {
		switch key := v.Key.String(); {
		case !robot.NamesState(key) && s.matchOf(v.Key) == nil:
		case robot.NamesGripper(key):
			gripper = append(gripper, lastRow(v.Numbers)...)
		default:
			arm = append(arm, lastRow(v.Numbers)...)
		}
	}
	return append(arm, gripper...)
}

func (r *analysis) checkIdentical(answered []*step) {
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
		if moves == nil && !holdsStill(rows[0], s.position()) {
			moves = s
		}
	}
	if moves != nil {
		r.add(actionsIdentical, probable, moves.actions(),
			"has %d identical rows, which do not hold the robot where it is", chunkRows(moves.Rows)).
			WithFix("Return the model's whole chunk. Look for one row that is tiled or broadcast, or an index on the wrong axis.")
	}
}

// holdsStill reports whether a row is the present position, or a delta of nothing. The last column may be a gripper.
func holdsStill(row, position []float64) bool {
	arm := row[:max(1, len(row)-1)]
	if magnitude(arm) < 1e-3 {
		return true
	}
	if len(position) < len(arm) {
		return false
	}
	gaps := make([]float64, len(arm))
	for i := range arm {
		gaps[i] = arm[i] - position[i]
	}
	return magnitude(gaps) <= max(0.005, 0.03*magnitude(position))
}

// actionBands widens the training range by what a sound server may add to it.
func (r *analysis) actionBands(steps []*step, action robot.Vector) []*robot.Interval {
	bands := bandsOf(&action)
	// Transformed statistics may be of deltas, to which the server adds the state.
	mayBeDeltas := action.Transformed && !excludesZero(action)
	trained := slices.Clone(bands)
	for _, s := range steps {
		position := s.position()
		for i, band := range trained {
			switch {
			case band == nil:
			case mayBeDeltas && len(position) == 0:
				bands[i] = nil
			case mayBeDeltas && i < len(position) && math.Abs(position[i]) <= math.MaxFloat64 && bands[i] != nil:
				bands[i] = new(bands[i].Hull(robot.Interval{Low: position[i] + band.Low, High: position[i] + band.High}))
			}
		}
	}
	return bands
}

func (r *analysis) checkActionRanges(steps []*step, action robot.Vector) {
	steps = slices.DeleteFunc(steps, func(s *step) bool { return movesFromZero(s, action) })
	t := newTrack(action.Joints, r.actionBands(steps, action))
	for _, s := range steps {
		t.see(s.actions(), *s.Rows)
	}
	if len(t.judged()) == 0 {
		return
	}
	r.judge(actionsNormal, actionsTwice, actionsUnits, actionsRange)
	d, isOff := t.diagnose()
	switch {
	case !isOff:
	case d.cause == normalised:
		r.add(actionsNormal, probable, d.place, "%s: the actions look still normalised", d.evidence).
			WithFix("Unnormalise them on the server, with the statistics of this dataset.")
	case d.cause == unnormalisedTwice:
		r.add(actionsTwice, probable, d.place,
			"%s: the actions look unnormalised twice, since normalising them once brings them back", d.evidence).
			WithFix("Remove one of the two. The policy's own output transform may already do it.")
	case d.cause == otherUnits:
		r.add(actionsUnits, probable, d.place, "%s: the actions look like %s", d.evidence, d.units.what).
			WithFix(d.units.fix).WithCode(d.units.code("actions"))
	default:
		r.add(actionsRange, probable, d.place, "%s: far outside the training range", d.evidence).
			WithFix("Check that the checkpoint, its statistics and the order of the joints are this robot's.")
	}
}

// movesFromZero reports whether the actions may be deltas added to a state of
// zeros, as hostcheck sends when it knows no better. They are then no targets that training had.
func movesFromZero(s *step, action robot.Vector) bool {
	if position := s.position(); len(position) == 0 || magnitude(position) != 0 {
		return false
	}
	isGripper := grippers(action.Joints)
	return s.Rows.Find(func(column int, x float64) bool {
		if column >= action.Width() || isGripper[column] {
			return false
		}
		band, _ := action.Joints[column].Band()
		return math.Abs(x) > band.Span()+reach(band)
	}).Count == 0
}
