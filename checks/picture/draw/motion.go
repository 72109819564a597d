package draw

import (
	"fmt"
	"slices"

	"hostcheck/checks"
	"hostcheck/checks/picture"
	"hostcheck/contract/decision"
)

// Past these, the rows and columns of one block are not drawn.
const maxRows, maxColumns = 1000, 32

// Actions plots what came back. For hostcheck's own requests, which hardly differ, that is the
// longest chunk. For a client's, and where each reply is one row, it is an episode over time.
func (r Run) Actions() []picture.Panel {
	list := r.those(func(d checks.Decision) bool { return d.Rows != nil && d.Rows.Rows() > 0 && d.Rows.Width() > 0 })
	if len(list) == 0 {
		return nil
	}
	panel := picture.Panel{ID: "actions", Title: "The actions, by dimension"}
	panel.Draw = func() picture.Part {
		if slices.ContainsFunc(list, isTheirs) {
			return r.byEpisode(list, r.actions)
		}
		longest := slices.MaxFunc(list, func(a, b checks.Decision) int { return a.Rows.Rows() - b.Rows.Rows() })
		if longest.Rows.Rows() > 1 {
			return r.actions([]checks.Decision{longest})
		}
		episode := list
		if end := slices.IndexFunc(list, func(d checks.Decision) bool { return d.Episode != longest.Episode }); end > 0 {
			episode = list[:end]
		}
		return picture.Stack{r.actions(episode), r.LeftOut()}
	}
	return []picture.Panel{panel}
}

func (r Run) actions(episode []checks.Decision) picture.Part {
	t := newTrack("Actions", episode, func(d checks.Decision) *decision.Numbers { return d.Rows })
	var joints checks.Joints
	if !episode[0].Normalised {
		joints = r.joints(episode[0])
	}
	t.describe(joints.Action, joints.Caveat)
	if r.Layout != nil {
		t.layout = r.Layout(episode[0])
	}
	return t.draw()
}

// State plots the vectors of a client's or a user's requests over time.
func (r Run) State() []picture.Panel {
	list := r.those(func(d checks.Decision) bool { return isTheirs(d) && len(stateKeys(d, checks.Joints{})) > 0 })
	if len(list) == 0 {
		return nil
	}
	return []picture.Panel{{ID: "state", Title: "The state that was sent", Draw: func() picture.Part { return r.byEpisode(list, r.state) }}}
}

// stateKeys picks a decision's vectors: the robot's if any was matched, and otherwise the first few.
func stateKeys(d checks.Decision, joints checks.Joints) []decision.Key {
	const most = 4
	var matched, others []decision.Key
	for _, v := range d.Observation.Vectors {
		switch {
		case v.Rows() == 0 || v.Width() == 0:
		case joints.State[v.Key.String()] != nil:
			matched = append(matched, v.Key)
		case len(v.Shape) > 0 && len(others) < most:
			others = append(others, v.Key)
		}
	}
	if matched != nil {
		return matched
	}
	return others
}

func (r Run) state(episode []checks.Decision) picture.Part {
	var parts picture.Stack
	joints := r.joints(episode[0])
	for _, key := range stateKeys(episode[0], joints) {
		t := newTrack(picture.Plain(key.String(), 80), episode, func(d checks.Decision) *decision.Numbers {
			i := slices.IndexFunc(d.Observation.Vectors, func(v decision.Vector) bool { return slices.Equal(v.Key, key) })
			if i < 0 {
				return nil
			}
			return &d.Observation.Vectors[i].Numbers
		})
		t.describe(joints.State[key.String()], joints.Caveat)
		parts = append(parts, t.draw())
	}
	return parts
}

// newTrack puts together one block of each decision. The first decision has one, and sets the width.
func newTrack(name string, list []checks.Decision, block func(checks.Decision) *decision.Numbers) track {
	first := block(list[0])
	t := track{name: name, about: fmt.Sprintf("%s of shape %s, from %s.", name, picture.Plain(first.String(), 80), stretch(list))}
	if len(list) == 1 {
		t.axis, t.rows = "row", first.Table(maxRows, maxColumns)
		for i := range t.rows {
			t.at = append(t.at, float64(i))
		}
		if first.Rows() > maxRows || first.Width() > maxColumns {
			t.about += fmt.Sprintf(" The part drawn is [%d,%d].", len(t.rows), len(t.rows[0]))
		}
		return t
	}
	t.axis = "decision"
	if slices.ContainsFunc(list, func(d checks.Decision) bool { return d.AfterGap }) {
		t.axis = "kept decision"
	}
	t.follow(list, block)
	return t
}

// follow adds the decisions' blocks in order, each spread over the time until the next.
func (t *track) follow(list []checks.Decision, block func(checks.Decision) *decision.Numbers) {
	const rowBudget = 20_000
	width, most := block(list[0]).Width(), min(maxRows, max(1, rowBudget/len(list)))
	unlike, longest, skipped := 0, 0, false
	for i, d := range list {
		n := block(d)
		if n == nil || n.Width() != width {
			unlike, skipped = unlike+1, true
			continue
		}
		if len(t.rows) > 0 && (skipped || d.AfterGap || n.Rows() > 1) {
			t.breaks = append(t.breaks, len(t.rows))
		}
		for row, numbers := range n.Table(most, maxColumns) {
			t.rows, t.at = append(t.rows, numbers), append(t.at, float64(i+1)+float64(row)/float64(n.Rows()))
		}
		longest, skipped = max(longest, n.Rows()), false
	}
	if longest > 1 {
		t.about += " Each decision's rows are spread over the space until the next."
	}
	if longest > most || width > maxColumns {
		t.about += fmt.Sprintf(" The part drawn of each is [%d,%d].", min(longest, most), min(width, maxColumns))
	}
	if unlike > 0 {
		t.about += " Not drawn: " + checks.Plural(unlike, "decision") + " where it is missing or of another width."
	}
}
