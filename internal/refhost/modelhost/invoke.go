package modelhost

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"slices"

	"hostcheck/checks"
	spec "hostcheck/contract/modelhost"
	"hostcheck/contract/wire"
	"hostcheck/internal/refhost"
)

type frame struct{ camera, tick int }

type session struct {
	number int
	last   int // the tick of the last decision
	frames map[frame]bool
}

func inputError(format string, args ...any) *refusal {
	return &refusal{400, "input_error", fmt.Sprintf(format, args...)}
}

func tickOf(v wire.Value) (int, bool) {
	seconds, _ := v.Finite()
	ticks, onGrid := spec.Ticks(seconds)
	return int(ticks), onGrid && math.Abs(ticks) < 1<<30
}

func (h *host) invoke(s *session, request *checks.Request) (wire.Object, *refusal) {
	decision, refused := h.read(stepInvoke, request, wire.Msgpack, "InvokeRequest")
	if refused != nil {
		return nil, refused
	}
	refused = egoHistory(decision)
	if refused != nil && !h.fault.tolerates(stepInvoke, "missing_fields") {
		return nil, refused
	}
	if h.fault.refuse != nil {
		refused = h.fault.refuse(h, s, decision)
		if refused != nil {
			return nil, refused
		}
	}
	refused = s.advance(decision)
	if refused != nil && !h.fault.tolerates(stepInvoke, refused.code) {
		return nil, refused
	}
	h.clock = s.last
	ego, earlier := motionOf(decision), h.ego
	h.ego = ego
	if h.fault.Name == refhost.SharesInput.Name && earlier != (motion{}) {
		ego = earlier
	}
	if h.fault.Name == remembers.Name && earlier != (motion{}) {
		ego.speed = 0.8*ego.speed + 0.2*earlier.speed
	}
	plan := ego.plan(0.1)
	if h.fault.plan != nil {
		plan = h.fault.plan(ego, s.number)
	}
	return apply(h.fault.answer, answer(plan)), nil
}

func egoHistory(decision wire.Value) *refusal {
	var ticks []int
	for tick := -15; tick <= 0; tick++ {
		ticks = append(ticks, tick)
	}
	if !spec.SameTicks(decision.Get("ego_history_t_s"), ticks) {
		return inputError("ego_history_t_s must run from -1.5 to 0 in steps of 0.1")
	}
	if rows, width, _ := decision.Get("ego_history_xyz").Matrix(); rows != len(ticks) || width != 3 {
		return inputError("ego_history_xyz must hold %d finite [x, y, z] points", len(ticks))
	}
	rotations := 0
	for _, rotation := range decision.Get("ego_history_rot").Items() {
		if rows, width, _ := rotation.Matrix(); rows == 3 && width == 3 {
			rotations++
		}
	}
	if rotations != len(ticks) || decision.Get("ego_history_rot").Len() != len(ticks) {
		return inputError("ego_history_rot must hold %d finite 3x3 rotations", len(ticks))
	}
	if now, _ := decision.Get("ego_history_xyz").At(len(ticks) - 1).Floats(nil); slices.ContainsFunc(now, func(c float64) bool { return math.Abs(c) > 1e-6 }) {
		return inputError("the last pose must be the origin")
	}
	return nil
}

// advance takes a decision's frames into the window. A refused decision changes nothing.
func (s *session) advance(decision wire.Value) *refusal {
	now, onGrid := tickOf(decision.Get("t_s"))
	if !onGrid || now <= s.last {
		return inputError("t_s must be on the 0.1 s grid, and increase")
	}
	cameras, frames, newest := spec.ProfileCameras(profile), maps.Clone(s.frames), math.MinInt
	for i, item := range decision.Get("cameras").Items() {
		camera, _ := item.Get("camera_id").Int()
		tick, onGrid := tickOf(item.Get("t_s"))
		switch jpeg := item.Get("jpeg"); {
		case !slices.Contains(cameras, int(camera)):
			return &refusal{400, "camera_set_invalid", fmt.Sprintf("camera %d is not in this session", camera)}
		case jpeg.Kind() != wire.Bytes || !bytes.HasPrefix(jpeg.Bytes(), []byte{0xff, 0xd8, 0xff}):
			return inputError("cameras[%d].jpeg must be the bytes of a JPEG", i)
		case !onGrid || tick < newest || frames[frame{int(camera), tick}]:
			return inputError("cameras[%d] must be a new frame on the 0.1 s grid, in order of time", i)
		}
		frames[frame{int(camera), tick}], newest = true, tick
	}
	if newest != now {
		return inputError("t_s must equal that of the newest frame")
	}
	for _, offset := range offsets {
		for _, camera := range cameras {
			if !frames[frame{camera, now + offset}] {
				return &refusal{400, "frame_window_incomplete", fmt.Sprintf("camera %d has no frame at %g s", camera, spec.Seconds(now+offset))}
			}
		}
	}
	maps.DeleteFunc(frames, func(f frame, _ bool) bool { return f.tick < now+offsets[0] })
	s.frames, s.last = frames, now
	return nil
}

// motion is the ego's speed in m/s and its curvature in 1/m.
type motion struct{ speed, curvature float64 }

// motionOf reads the motion from the pose before the last.
func motionOf(decision wire.Value) motion {
	history := decision.Get("ego_history_xyz")
	before, _ := history.At(history.Len() - 2).Floats(nil)
	if len(before) < 2 {
		return motion{speed: spec.EgoSpeed}
	}
	step := math.Hypot(before[0], before[1])
	if step == 0 {
		return motion{}
	}
	return motion{step * 10, 2 * before[1] / (step * step)}
}

// plan keeps the speed and the curvature, with waypoints dt seconds apart.
func (m motion) plan(dt float64) []spec.Point {
	plan := make([]spec.Point, waypoints)
	for i := range plan {
		distance := m.speed * dt * float64(i+1)
		plan[i] = spec.Point{X: distance}
		if m.curvature != 0 {
			sin, cos := math.Sincos(distance * m.curvature)
			plan[i] = spec.Point{X: sin / m.curvature, Y: (1 - cos) / m.curvature}
		}
	}
	return plan
}

func waypointList(plan []spec.Point) []any {
	list := make([]any, len(plan))
	for i, point := range plan {
		list[i] = []float64{point.X, point.Y, 0}
	}
	return list
}

func answer(plan []spec.Point) wire.Object {
	return wire.Obj("ok", true, "trajectories", []any{waypointList(plan)}, "dt_s", 0.1, "reasoning",
		[]any{"The road is clear, so I keep my speed and my line."})
}
