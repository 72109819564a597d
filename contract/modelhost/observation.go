package modelhost

import (
	"strconv"

	"hostcheck/contract/decision"
	"hostcheck/contract/wire"
)

// cameraKey starts the key of a frame, which ends in its camera's id.
const cameraKey = "cameras"

// ReadObservation reads the request of a decision. A camera has an image for each frame that was sent.
func ReadObservation(request wire.Value) decision.Observation {
	o := decision.ReadObservation(request, cameraKey, "t_s", "seed", "params")
	o.TimeS = instant(request)
	for _, frame := range request.Get(cameraKey).Items() {
		jpeg := frame.Get("jpeg")
		if id := frame.Get("camera_id"); id.Kind() == wire.Int && jpeg.Kind() == wire.Bytes {
			key := decision.Key{cameraKey, id.String()}
			o.Images = append(o.Images, decision.Image{Key: key, Value: jpeg, File: jpeg.Bytes(), TimeS: instant(frame)})
		}
	}
	return o
}

func instant(v wire.Value) *float64 {
	if seconds, finite := v.Get("t_s").Finite(); finite {
		return &seconds
	}
	return nil
}

// WriteObservation is the request of a decision. The observation and each of its images have a time.
func WriteObservation(o decision.Observation) wire.Object {
	var frames []any
	for _, image := range o.Images {
		id, _ := strconv.Atoi(image.Key[len(image.Key)-1])
		frames = append(frames, wire.Obj("camera_id", id, "jpeg", image.File, "t_s", *image.TimeS))
	}
	request := wire.Obj(cameraKey, frames)
	for _, vector := range o.Vectors {
		request = request.With(vector.Key.String(), vector.Lists())
	}
	return request.With("t_s", *o.TimeS).With("seed", 0).With("params", wire.Obj())
}

// DrivenRows is the waypoints of the plan that the vehicle follows, or nil if they are no block of numbers.
func DrivenRows(answer wire.Value) *decision.Numbers {
	return waypointRows(answer.Get("trajectories").At(0))
}

func waypointRows(plan wire.Value) *decision.Numbers {
	rows, isBlock := decision.ReadLists(plan)
	if !isBlock || len(rows.Shape) != 2 || !isWidth(rows.Width()) {
		return nil
	}
	return &rows
}
