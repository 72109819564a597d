package policy

import (
	"fmt"
	"math"
	"slices"

	"hostcheck/contract/robot"
)

// actionBands widens the training range by what a sound server may add to it.
func (r *analysis) actionBands(steps []*step, action robot.Vector) []*robot.Interval {
	bands := bandsOf(&action)
	// Transformed statistics may be of deltas, to which the server adds the state.
	mayBeDeltas := action.Transformed && !r.takesTargets(action)
	trained := slices.Clone(bands)
	for _, s := range steps {
		position := r.position(s)
		for i, band := range trained {
			switch {
			case band == nil:
			case mayBeDeltas && len(position) == 0 && !excludesZero(action):
				bands[i] = nil
			case mayBeDeltas && i < len(position) && math.Abs(position[i]) <= math.MaxFloat64 && bands[i] != nil:
				bands[i] = new(bands[i].Hull(robot.Interval{Low: position[i] + band.Low, High: position[i] + band.High}))
			}
		}
	}
	return bands
}

func (r *analysis) checkActionRanges(steps []*step, action robot.Vector) {
	steps = slices.DeleteFunc(steps, func(s *step) bool { return r.movesFromZero(s, action) })
	t := newTrack(action.Joints, r.actionBands(steps, action))
	for _, s := range steps {
		t.see(s.actions(), *s.Rows)
	}
	if len(t.judged()) == 0 {
		return
	}
	r.judge(actionsNormal, actionsTwice, actionsUnits, actionsRange)
	d, isOff := t.diagnose()
	if !isOff && r.takesTargets(action) {
		d, isOff = r.diagnoseCollapse(t, steps)
	}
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

// takesTargets reports whether the arm's actions had the ranges of its state in training, as targets for its joints do.
func (r *analysis) takesTargets(action robot.Vector) bool {
	if r.Robot == nil || len(r.Robot.State) == 0 || r.Robot.State[0].Width() != action.Width() {
		return false
	}
	for i, isGripper := range grippers(action.Joints) {
		target, _ := action.Joints[i].Band()
		state, known := r.Robot.State[0].Joints[i].Band()
		apart := max(math.Abs(target.Low-state.Low), math.Abs(target.High-state.High))
		if !isGripper && (!known || apart > max(state.Span()/4, reach(state)/10)) {
			return false
		}
	}
	return true
}

// diagnoseCollapse finds targets that are all near zero while the arm is far from it. Where every
// range includes zero they are inside those of training, and only the state shows the mistake.
func (r *analysis) diagnoseCollapse(t *track, steps []*step) (d diagnosis, isOff bool) {
	arm := t.arm()
	sent := reachOf(arm)
	if len(arm) < 3 || sent > radianReach {
		return d, false
	}
	for _, s := range steps {
		position, first := r.position(s), s.Rows.Table(1, robot.MaxJoints)[0]
		for i, c := range t.columns[:min(len(t.columns), len(position))] {
			if c.isGripper || c.band == nil || math.Abs(position[i]) < degreeReach {
				continue
			}
			d = diagnosis{cause: normalised, units: radians}
			if sent > normalisedReach || math.Abs(first[i]*degreesPerRadian-position[i]) < math.Abs(position[i])/5 {
				d.cause = otherUnits
			}
			d.place, d.evidence = worst([]column{c})
			d.evidence += fmt.Sprintf(", and no target of the arm passes ±%.2g though that joint is at %.4g", sent, position[i])
			return d, true
		}
	}
	return d, false
}

// movesFromZero reports whether the actions may be deltas added to a state of
// zeros, as hostcheck sends when it knows no better. They are then no targets that training had.
func (r *analysis) movesFromZero(s *step, action robot.Vector) bool {
	if position := r.position(s); len(position) == 0 || magnitude(position) != 0 {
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
