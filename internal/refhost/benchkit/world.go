package benchkit

import (
	"fmt"
	"math"

	spec "hostcheck/contract/benchkit"
	"hostcheck/contract/wire"
)

const (
	stepCap        = 6
	instruction    = "Move the gripper onto the green mark."
	feedbackSchema = "reach.ack/v1"
)

var space = spec.Space{Size: 3, Names: []string{"x", "y", "grip"}, Low: []float64{-1, -1, 0}, High: []float64{1, 1, 1}}

func episodeID(number int) string { return fmt.Sprintf("reach-%d", number) }

func descriptor() wire.Object {
	return wire.Obj("name", "reference-reach", "version", "1.0", "protocol_version", "reference-reach/v1", "source_revision", "builtin")
}

func observationSpec() wire.Object {
	return wire.Obj("cameras", []string{"top", "wrist"}, "state_names", []string{"gripper_x", "gripper_y", "opening"},
		"modalities", []string{"language", "rgb", "state"}, "privileged", false, "control_feedback_schema", feedbackSchema)
}

func actionSpec() wire.Object {
	return wire.Obj("mode", "ee_position", "size", space.Size, "names", space.Names, "low", space.Low, "high", space.High,
		"control_hz", 10.0, "frame", "table", "rotation", nil, "gripper", "0 closed, 1 open")
}

func description(count int) wire.Object {
	episodes := make([]any, count)
	for i := range episodes {
		episodes[i] = wire.Obj("id", episodeID(i), "task", "reach", "seed", 7+i, "instruction", instruction, "metadata", wire.Obj())
	}
	return wire.Obj("server_id", serverID, "action_rejection", spec.RejectionID, "descriptor", descriptor(),
		"observation_spec", observationSpec(), "action_spec", actionSpec(),
		"budget", wire.Obj("budget_mode", "horizon", "max_policy_calls", nil, "replan_interval", nil, "environment_step_cap", stepCap),
		"seed", 7, "episodes", episodes, "source", wire.Obj(), "parameters", wire.Obj())
}

// world is a table from -1 to 1 on both axes, seen from above.
type world struct {
	gripper [3]float64 // x, y and opening
	mark    [2]float64
	steps   int
}

func newWorld(episode int) world {
	sin, cos := math.Sincos(float64(episode) - 0.5)
	return world{gripper: [3]float64{-0.8, 0.6, 1}, mark: [2]float64{rounded(0.3 * cos), rounded(0.3 * sin)}}
}

func rounded(f float64) float64 { return math.Round(f*1e4) / 1e4 }

// move runs one control: the gripper goes part of the way to the target.
func (w *world) move(action wire.Value) {
	w.steps++
	for i := range w.gripper {
		target, _ := action.At(i).Float()
		w.gripper[i] = rounded(w.gripper[i] + 0.4*(max(space.Low[i], min(target, space.High[i]))-w.gripper[i]))
	}
}

func (w *world) distance() float64 { return math.Hypot(w.gripper[0]-w.mark[0], w.gripper[1]-w.mark[1]) }
func (w *world) reached() bool     { return w.distance() < 0.1 }
func (w *world) score() float64    { return rounded(max(0, 1-w.distance()/1.5)) }

func (w *world) metrics() wire.Object { return wire.Obj("success", w.reached(), "score", w.score()) }

func (w *world) observation() wire.Object {
	var feedback any
	if w.steps > 0 {
		feedback = wire.Obj("schema", feedbackSchema, "control_target", w.steps)
	}
	images := wire.Obj("top", w.render(64, 48, 0, 0, 1.2), "wrist", w.render(40, 30, w.gripper[0], w.gripper[1], 0.6))
	return wire.Obj("step", w.steps, "instruction", instruction, "images", images,
		"state", []float64{w.gripper[0], w.gripper[1], w.gripper[2]}, "metadata", wire.Obj(), "control_feedback", feedback)
}

// render looks down on a point of the table, and sees reach to either side of it.
func (w *world) render(width, height int, x, y, reach float64) wire.Object {
	pixels, scale := make([]byte, 0, 3*width*height), 2*reach/float64(width)
	for row := range height {
		for column := range width {
			px, py := x+(float64(column)+0.5-float64(width)/2)*scale, y-(float64(row)+0.5-float64(height)/2)*scale
			colour := "\xe2\xd6\xc0"
			switch finger := math.Abs(px-w.gripper[0]) - 0.03 - 0.1*w.gripper[2]; {
			case finger > 0 && finger < 0.07 && math.Abs(py-w.gripper[1]) < 0.13:
				colour = "\x2b\x4c\x8c"
			case math.Hypot(px-w.mark[0], py-w.mark[1]) < 0.14:
				colour = "\x2e\x9e\x5b"
			case int(math.Floor(px*2.5)+math.Floor(py*2.5))%2 != 0:
				colour = "\xd3\xc4\xa8"
			}
			pixels = append(pixels, colour...)
		}
	}
	return wire.Obj("shape", []int{height, width, 3}, "dtype", "uint8", "encoding", "base64-rgb", "data", pixels)
}
