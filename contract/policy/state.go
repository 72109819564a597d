package policy

import (
	"fmt"
	"math"
	"slices"

	"hostcheck/contract"
	"hostcheck/contract/decision"
	"hostcheck/contract/robot"
	"hostcheck/contract/wire"
)

func (s *step) matchOf(key decision.Key) *robot.StateMatch {
	for i, m := range s.matching.State {
		if slices.Equal(m.WireKey, key) {
			return &s.matching.State[i]
		}
	}
	return nil
}

func (s *step) isState(key decision.Key) bool {
	return robot.NamesState(key.String()) || s.matchOf(key) != nil
}

// position is the robot's joints as they were sent. With no robot to say, the widest input is taken for the arm.
func (r *analysis) position(s *step) (position []float64) {
	for _, m := range s.matching.State {
		if m.Vector == &r.Robot.State[0] {
			position = append(position, lastRow(s.vector(m.WireKey).Numbers)...)
		}
	}
	if position != nil {
		return position
	}
	byWidth := func(a, b decision.Vector) int { return b.Width() - a.Width() }
	for _, v := range slices.SortedStableFunc(slices.Values(s.Observation.Vectors), byWidth) {
		if robot.NamesState(v.Key.String()) {
			position = append(position, lastRow(v.Numbers)...)
		}
	}
	return position
}

// jointName follows a number's place, as in "state[2] (elbow)".
func jointName(joints []robot.Joint, column int) string {
	if column >= len(joints) || joints[column].Name == "" {
		return ""
	}
	return "(" + shown(joints[column].Name) + ") "
}

func (r *analysis) checkState(s *step) {
	for _, v := range s.Observation.Vectors {
		m := s.matchOf(v.Key)
		var joints []robot.Joint
		if m != nil {
			joints = m.Joints()
			r.checkWidth(s, v, m)
		}
		// Other numbers may hold NaN by design, and the many of a laser scan or a depth map often do.
		const mostJoints = 64
		isState := s.isState(v.Key)
		if isState {
			r.judge(stateFinite)
		} else if v.Rows() > 1 || v.Width() > mostJoints {
			continue
		}
		if bad := v.NotFinite(math.MaxFloat64); bad.Count > 0 {
			r.stateIsOff = r.stateIsOff || isState
			r.add(stateFinite, isState, s.input(v.Key, v.Value).at(v.Numbers, bad.Row, bad.Column, bad.First),
				"%sis %v%s: it spreads to every action",
				jointName(joints, bad.Column), bad.First.Number, others(bad)).
				WithFix("Check that the joint's read succeeded, and send no request until it has.")
		}
	}
}

func others(found decision.Outliers) string {
	if found.Count == 1 {
		return ""
	}
	return fmt.Sprintf(", the first of %d such numbers", found.Count)
}

// paddedWidth is that of the pi0 models, to which a client may pad the state itself.
const paddedWidth = 32

// fitsWidth reports whether a state has the robot's joints and nothing but padding beside them.
func fitsWidth(v decision.Vector, m *robot.StateMatch) bool {
	want := len(m.Joints())
	if v.Width() <= want || v.Width() > m.Vector.PaddedTo && v.Width() != paddedWidth {
		return v.Width() == want
	}
	return v.Find(func(column int, x float64) bool { return column >= want && x != 0 }).Count == 0
}

func (r *analysis) checkWidth(s *step, v decision.Vector, m *robot.StateMatch) {
	r.judge(stateWidth)
	if fitsWidth(v, m) {
		return
	}
	r.stateIsOff = true
	// Transformed statistics are of the state after the server's transform, which may widen or narrow it.
	sure := m.How == robot.ByProfile || m.How == robot.ByName && !m.Vector.Transformed
	r.add(stateWidth, sure, s.input(v.Key, v.Value), "has %s, and the robot's %s has %d%s",
		contract.Plural(v.Width(), "number"), wire.Quote(m.Vector.Key), len(m.Joints()), jointList(m.Joints())).
		WithFix("Send the joints of training, in their order, the gripper included.")
}

func jointList(joints []robot.Joint) string {
	first, last := joints[0].Name, joints[len(joints)-1].Name
	if len(joints) < 2 || first == "" || last == "" {
		return ""
	}
	return ", from " + shown(first) + " to " + shown(last)
}

func (r *analysis) checkStateRanges() {
	var keys []string
	byKey := map[string]*track{}
	for i := range r.steps {
		s := &r.steps[i]
		for _, m := range s.matching.State {
			v := s.vector(m.WireKey)
			if s.Ours || !fitsWidth(v, &m) {
				continue
			}
			key := m.WireKey.String()
			if byKey[key] == nil {
				keys, byKey[key] = append(keys, key), newTrack(m.Joints(), bandsOf(m.Vector)[m.Start:m.End])
			}
			byKey[key].see(s.input(v.Key, v.Value), v.Numbers)
		}
	}
	for _, key := range keys {
		r.checkStateTrack(byKey[key])
	}
}

func (r *analysis) checkStateTrack(t *track) {
	if len(t.judged()) == 0 {
		return
	}
	r.judge(stateRange, stateUnits, stateNormalised)
	d, isOff := t.diagnose()
	if !isOff {
		r.checkZeroState(t.judged())
		return
	}
	r.stateIsOff = true
	switch d.cause {
	case normalised:
		r.add(stateNormalised, probable, d.place,
			"%s: the state looks normalised already, and the server normalises it again", d.evidence).
			WithFix("Send the joints as the dataset has them.")
	case unknown, unnormalisedTwice:
		r.add(stateRange, probable, d.place, "%s: the policy has seen no such state", d.evidence).
			WithFix("Check the joint's calibration, sign and place in the order, and start from a pose that training had.")
	default:
		r.add(stateUnits, probable, d.place, "%s: the state looks like %s", d.evidence, d.units.what).
			WithFix(d.units.fix).WithCode(d.units.code("state"))
	}
}

// checkZeroState finds a placeholder. A real arm at its zero pose is in the training range, or has a sensor's noise.
func (r *analysis) checkZeroState(columns []column) {
	const fewest = 6 // one request of zeros is how people try a server out
	mayBeReal := func(c column) bool { return reach(c.seen) != 0 || c.count < fewest }
	if len(columns) < 3 || slices.ContainsFunc(columns, mayBeReal) || len(beyond(columns, slightly)) == 0 {
		return
	}
	r.stateIsOff = true
	at, evidence := worst(columns)
	r.add(stateRange, probable, at, "%s, and every joint is exactly 0: the state looks like a placeholder", evidence).
		WithFix("Send the joints that the robot reports, and check that their read succeeded.")
}
