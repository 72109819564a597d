package policy

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"time"

	"hostcheck/contract"
	"hostcheck/contract/decision"
	"hostcheck/contract/robot"
	"hostcheck/contract/wire"
)

// frozenRun is how many equal pictures in a row make a camera frozen. One that is slower than the control loop repeats a few.
const frozenRun = 6

func (r *analysis) checkFreezes() {
	runs := map[[2]string][]*step{} // by episode and camera, the latest steps that have one picture
	for i := range r.steps {
		s := &r.steps[i]
		for _, p := range s.pictures {
			id := [2]string{s.Episode, p.Key.String()}
			run := runs[id]
			if len(run) > 0 && !sameFrame(run[len(run)-1], s, p.Key) {
				run = nil
			}
			runs[id] = append(run, s)
			if len(runs[id]) < frozenRun || p.blank || p.binary || robot.NamesOtherTime(p.Key.String()) {
				continue
			}
			r.judge(pictureFrozen)
			if mover := moving(runs[id]); mover != nil && !r.isSpare(s, p) {
				r.add(pictureFrozen, probable, s.input(p.Key, p.Value),
					"is the same picture in %d requests in a row, while %s changes: the camera has frozen",
					len(runs[id]), shown(mover.String())).
					WithFix("Read a new frame for each request. Check that the camera's thread is alive, and that a failed read is not ignored.")
			}
		}
	}
	for i := range r.steps {
		if len(r.steps[i].pictures) > 0 && i >= frozenRun-1 && r.steps[i].Episode == r.steps[i-frozenRun+1].Episode {
			r.judge(pictureFrozen)
		}
	}
}

func sameFrame(a, b *step, key decision.Key) bool {
	x, _ := a.picture(key)
	y, _ := b.picture(key)
	return bytes.Equal(x.content, y.content)
}

// moving names an input that moved over the last steps of a run: a camera that changed at each, or the robot's position.
func moving(run []*step) decision.Key {
	run = run[len(run)-frozenRun:]
	last := run[len(run)-1]
	for _, p := range last.pictures {
		changes := 0
		for i := range run[1:] {
			if !sameFrame(run[i], run[i+1], p.Key) {
				changes++
			}
		}
		if changes == len(run)-1 {
			return p.Key
		}
	}
	for _, now := range last.Observation.Vectors {
		if !last.isState(now.Key) || robot.NamesGripper(now.Key.String()) {
			continue
		}
		// Two moves, since one may be the gap in a window, or a reset.
		first := run[0].vector(now.Key)
		middle := run[len(run)/2].vector(now.Key)
		if hasMoved(lastRow(first.Numbers), lastRow(middle.Numbers)) && hasMoved(lastRow(middle.Numbers), lastRow(now.Numbers)) {
			return now.Key
		}
	}
	return nil
}

// hasMoved tells motion from a sensor's noise, in any unit.
func hasMoved(from, to []float64) bool {
	distance := 0.0
	for i := range min(len(from), len(to)) {
		distance = max(distance, math.Abs(to[i]-from[i]))
	}
	return distance > max(0.05, 0.04*magnitude(to))
}

func magnitude(values []float64) (largest float64) {
	for _, x := range values {
		largest = max(largest, math.Abs(x))
	}
	return largest
}

// lastRow is the present of a state that may hold a history.
func lastRow(n decision.Numbers) []float64 {
	const maxRows = 64
	if n.Cells == nil || n.Width() == 0 || n.Rows() == 0 {
		return nil
	}
	table := n.Table(maxRows, robot.MaxJoints)
	return table[len(table)-1]
}

// checkShapes looks at a picture's last three axes and a vector's last, since a history may grow.
func (r *analysis) checkShapes() {
	first := map[[2]string]decision.Numbers{}
	compare := func(s *step, key decision.Key, v wire.Value, now decision.Numbers, axes int) {
		id := [2]string{s.Episode, key.String()}
		before, seen := first[id]
		if !seen {
			first[id] = now
			return
		}
		r.judge(requestShapes)
		tail := func(n decision.Numbers) []int64 { return n.Shape[max(0, len(n.Shape)-axes):] }
		// A state that turns from float32 to float64, as an action is added to it, does no harm.
		retyped := axes > 1 && before.DType != now.DType
		if retyped || len(before.Shape) != len(now.Shape) || !slices.Equal(tail(before), tail(now)) {
			r.add(requestShapes, probable, s.input(key, v),
				"is %s, and was %s earlier: a compiled policy compiles again, or raises", typed(now), typed(before)).
				WithFix("Build every request in the same way, the first of an episode too.")
		}
	}
	for i := range r.steps {
		s := &r.steps[i]
		for _, p := range s.pictures {
			if p.Pixels != nil {
				compare(s, p.Key, p.Value, *p.Pixels, 3)
			}
		}
		for _, v := range s.Observation.Vectors {
			if !s.Ours && s.isState(v.Key) {
				compare(s, v.Key, v.Value, v.Numbers, 1)
			}
		}
	}
}

func typed(n decision.Numbers) string {
	if n.DType == "" {
		return "a list " + n.String()
	}
	return n.DType + " " + n.String()
}

// chunkRows is the length of a chunk, whatever batch axes come before it.
func chunkRows(n *decision.Numbers) int {
	if len(n.Shape) < 2 {
		return 1
	}
	return int(n.Shape[len(n.Shape)-2])
}

// checkTiming goes by the median, and leaves out the first decision, which may compile.
func (r *analysis) checkTiming() {
	timed := slices.DeleteFunc(slices.Clone(r.steps), func(s step) bool { return s.Rows == nil || s.Elapsed <= 0 })
	if r.Robot == nil || r.Robot.RateHz == 0 || len(timed) < 2 {
		return
	}
	r.judge(actionsLate)
	timed = timed[1:]
	slices.SortFunc(timed, func(a, b step) int { return int((a.Elapsed - b.Elapsed) / time.Microsecond) })
	s := &timed[(len(timed)-1)/2]
	rows, rate := chunkRows(s.Rows), r.Robot.RateHz
	if lasts := float64(rows) / rate; rows > 0 && s.Elapsed.Seconds() > lasts {
		r.add(actionsLate, probable, s.actions(),
			"has %s, %.0f ms at %g Hz, and inference takes %d ms at the median: the robot runs out of actions",
			contract.Plural(rows, "row"), lasts*1000, rate, s.Elapsed.Milliseconds()).
			WithFix(fmt.Sprintf("Return at least %.0f rows, or make inference faster.", math.Ceil(s.Elapsed.Seconds()*rate)))
	}
}
