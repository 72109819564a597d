// Package draw has the pictures that are true of any policy, whatever its wire:
// what the model saw, its state and actions, and how long it took.
package draw

import (
	"fmt"
	"slices"

	"hostcheck/checks"
	"hostcheck/checks/picture"
)

// Run is what the pictures are drawn from.
type Run struct {
	Transcript *checks.Transcript
	Report     *checks.Report
	Decisions  []checks.Decision
	// Layout groups the columns of a decision's actions, where the wire says what they mean. It may be nil, or give nil.
	Layout func(checks.Decision) []Columns
	// Pace adds what the wire's evaluator makes of the time that decisions take. It may be nil.
	Pace func(Pace) (picture.Fact, string)
}

// Panels is all the pictures of a robot policy. They are those of a protocol that has no Pictures of its own.
func (r Run) Panels() []picture.Panel {
	cameras, rest := r.Cameras(), slices.Concat(r.State(), r.Actions(), r.Latency())
	if len(cameras) > 0 && cameras[0].Folded {
		return slices.Concat(rest, cameras)
	}
	return slices.Concat(cameras, rest)
}

// joints names the columns of a decision, if the run's options describe a robot.
func (r Run) joints(d checks.Decision) checks.Joints {
	if joints := checks.ProtocolOf(r.Transcript).Joints; joints != nil {
		return joints(r.Transcript.Options, d.Observation)
	}
	return checks.Joints{}
}

// those lists the decisions for which keep is true.
func (r Run) those(keep func(checks.Decision) bool) []checks.Decision {
	return slices.DeleteFunc(slices.Clone(r.Decisions), func(d checks.Decision) bool { return !keep(d) })
}

// isTheirs is true if a client or a user made the observation.
func isTheirs(d checks.Decision) bool { return !d.Ours }

// episodes splits decisions by their episode, and keeps the first few.
func episodes(list []checks.Decision) (kept [][]checks.Decision, omitted int) {
	const most = 4
	index := map[string]int{}
	for _, d := range list {
		i, seen := index[d.Episode]
		if !seen {
			i = len(kept)
			index[d.Episode], kept = i, append(kept, nil)
		}
		kept[i] = append(kept[i], d)
	}
	return kept[:min(len(kept), most)], max(0, len(kept)-most)
}

// byEpisode draws each of the first episodes.
func (r Run) byEpisode(list []checks.Decision, draw func([]checks.Decision) picture.Part) picture.Part {
	var parts picture.Stack
	kept, omitted := episodes(list)
	for _, episode := range kept {
		parts = append(parts, draw(episode))
	}
	if omitted > 0 {
		parts = append(parts, picture.Note("Not drawn: "+checks.Plural(omitted, "later episode")+"."))
	}
	return append(parts, r.LeftOut())
}

// LeftOut says that a picture has only the decisions that a long run kept. It is nil if all were kept.
func (r Run) LeftOut() picture.Part {
	left := r.Transcript.LeftOut
	if left == nil || left.Decisions == 0 {
		return nil
	}
	const text = "This long run kept %d of its %d decisions as evidence, and only those can be drawn."
	return picture.Note(fmt.Sprintf(text, len(r.Decisions), len(r.Decisions)+left.Decisions))
}

// stretch names decisions by the first and the last of them.
func stretch(list []checks.Decision) string {
	first := picture.Plain(list[0].Label, 200)
	if len(list) == 1 {
		return first
	}
	return first + " to " + picture.Plain(list[len(list)-1].Label, 200)
}
