package modelhost

import (
	"bytes"
	"math"
	"slices"

	"hostcheck/contract"
	"hostcheck/contract/wire"
)

// sameInstant is well inside a tick, and allows for a simulator's clock.
const sameInstant = 0.02

// Session is what is known of the session that a client's decision belongs to. Any part may be unknown.
type Session struct {
	Declared *Declaration
	Cameras  []int
	// IsFirst is true before its first decision. LastS is the instant of the one just before.
	IsFirst bool
	LastS   *float64
}

// CheckRequest judges a client's request for a decision.
func (s Session) CheckRequest(fs *contract.Findings, request wire.Value) {
	checkLongWindow(fs, request.Get("cameras"))
	if !fs.Failed() {
		Schema.Check(fs, "InvokeRequest", request)
	}
	if fs.Failed() {
		return
	}
	now, _ := request.Get("t_s").Finite()
	if s.LastS != nil && now <= *s.LastS {
		fs.Fail(request.Get("t_s"), "is %g, after a decision at %g: it must increase within a session", now, *s.LastS).
			WithFix("Send the simulation's time, and open a new session for each episode.")
	}
	checkEgoHistory(fs, request)
	route := request.Get("route_xyz")
	if points, width, _ := route.Matrix(); route.Exists() && (points < 2 || width != 3) {
		fs.Fail(route, "must be at least 2 finite [x, y, z] points, not %s", route).WithFix("Send the remaining route, in the ego frame.")
	}
	if s.Declared != nil && s.Declared.RequiresRoute && !route.Exists() {
		fs.Missing(contract.Fail, request, "route_xyz", "the host declares requiresRoute", "Send the remaining route, in the ego frame.")
	}
	before := fs.Count()
	s.checkFrames(fs, request, now)
	if fs.Count() == before && s.Declared != nil {
		s.checkWindow(fs, request.Get("cameras"), now)
	}
}

// checkLongWindow finds the first item that is no frame, in a list on which the schema would spend seconds.
func checkLongWindow(fs *contract.Findings, frames wire.Value) {
	const long = 10_000
	if frames.Len() < long {
		return
	}
	for _, frame := range frames.Items() {
		if frame.Get("jpeg").Kind() != wire.Bytes {
			fs.Fail(frame, "must be a frame with its JPEG as bin, not %s", frame).WithFix("Send a map of camera_id, t_s and jpeg for each frame.")
			return
		}
	}
}

func checkEgoHistory(fs *contract.Findings, request wire.Value) {
	const fix = "Send the last poses in the ego frame at t_s, 0.1 s apart, ending at time 0 with the identity pose."
	times, positions, rotations := request.Get("ego_history_t_s"), request.Get("ego_history_xyz"), request.Get("ego_history_rot")
	count := times.Len()
	var ticks []int
	for i := range count {
		ticks = append(ticks, i+1-count)
	}
	if count == 0 || !SameTicks(times, ticks) {
		fs.Fail(times, "must be times 0.1 s apart that end at 0, not %s", times).WithFix(fix)
		return
	}
	last, _ := positions.At(count - 1).Floats(nil)
	if rows, width, _ := positions.Matrix(); rows != count || width != 3 {
		fs.Fail(positions, "must be %d finite [x, y, z] points, one for each time, not %s", count, positions).WithFix(fix)
	} else if slices.ContainsFunc(last, func(x float64) bool { return math.Abs(x) > 1e-3 }) {
		fs.Fail(positions.At(count-1), "is %s, and the last pose must be the origin: these are not in the ego frame", positions.At(count-1)).
			WithFix(fix)
	}
	matrices := 0
	for _, rotation := range rotations.Items() {
		if rows, width, _ := rotation.Matrix(); rows == 3 && width == 3 {
			matrices++
		}
	}
	if matrices != count || rotations.Len() != count {
		fs.Fail(rotations, "must be %d finite 3x3 rotations, one for each time, not %s", count, rotations).WithFix(fix)
	}
}

func (s Session) checkFrames(fs *contract.Findings, request wire.Value, now float64) {
	newest, latest := math.Inf(-1), map[int64]float64{}
	for _, frame := range request.Get("cameras").Items() {
		id, _ := frame.Get("camera_id").Int()
		at, _ := frame.Get("t_s").Finite()
		before, seen := latest[id]
		switch jpeg := frame.Get("jpeg"); {
		case jpeg.Kind() != wire.Bytes || !bytes.HasPrefix(jpeg.Bytes(), []byte{0xff, 0xd8, 0xff}):
			fs.Fail(jpeg, "must be the bytes of a JPEG, not %s", jpeg).WithFix("Send the file's bytes as bin: not base64, raw pixels or a PNG.")
		case s.Cameras != nil && !slices.Contains(s.Cameras, int(id)):
			fs.Fail(frame.Get("camera_id"), "is %d, and the session has the cameras %s", id, CamerasText(s.Cameras)).
				WithFix("Send the cameras that the session was opened with.")
		case seen && at <= before:
			fs.Fail(frame.Get("t_s"), "is %g, after a frame of that camera at %g: frames come once, oldest first", at, before).
				WithFix("Sort the frames by time.")
		}
		newest, latest[id] = max(newest, at), at
	}
	if math.Abs(newest-now) > 1e-6*max(1, math.Abs(now)) {
		fs.Fail(request.Get("t_s"), "is %g, and the newest frame is at %g: the two must be equal", now, newest).
			WithFix("Give frames the simulation's time, not offsets, and decide at the newest.")
	}
}

// checkWindow wants the frames that no earlier decision can have sent.
func (s Session) checkWindow(fs *contract.Findings, frames wire.Value, now float64) {
	sent := map[int][]float64{}
	for _, frame := range frames.Items() {
		id, _ := frame.Get("camera_id").Int()
		at, _ := frame.Get("t_s").Finite()
		sent[int(id)] = append(sent[int(id)], at)
	}
	for _, offset := range s.Declared.Offsets {
		wanted := now + Seconds(offset)
		if isNew := s.IsFirst || offset == 0 || s.LastS != nil && wanted > *s.LastS+sameInstant; !isNew {
			continue
		}
		for _, camera := range s.Cameras {
			if !slices.ContainsFunc(sent[camera], func(at float64) bool { return math.Abs(at-wanted) <= sameInstant }) {
				fs.Fail(frames, "has no frame of camera %d at %.4g s, the offset %g of the declared window", camera, wanted, Seconds(offset)).
					WithFix("Send the whole window in a session's first decision, and in each later one the frames that are new.").
					EndsRunWith("frame_window_incomplete")
				return
			}
		}
	}
}
