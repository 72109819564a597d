package loongforge

import (
	"fmt"

	"hostcheck/contract"
	"hostcheck/contract/ndarray"
	"hostcheck/contract/wire"
)

// The types of request.
const (
	Ping          = "ping"
	Reset         = "reset"
	Infer         = "infer"
	PredictAction = "predict_action"
)

// Envelope makes a request as the stock client does.
func Envelope(kind, id string, payload wire.Object) wire.Object {
	return wire.Obj("type", kind, "request_id", id, "protocol_version", Version, "payload", payload)
}

// Request is an envelope as the server reads it, with its defaults.
type Request struct {
	Value, Payload wire.Value
	// Type is empty when it is no string.
	Type         string
	WrongVersion bool
}

// ReadRequest reads an envelope, or a flat request.
func ReadRequest(v wire.Value) Request {
	r := Request{Value: v, Payload: v, Type: Infer}
	if kind := v.Get("type"); kind.Exists() {
		r.Type = kind.Text()
	}
	if payload := v.Get("payload"); payload.Exists() {
		r.Payload = payload
	}
	version := v.Get("protocol_version")
	r.WrongVersion = version.Exists() && version.Kind() != wire.Null && version.Text() != Version
	return r
}

// Infers reports whether the request asks for actions.
func (r Request) Infers() bool { return r.Type == Infer || r.Type == PredictAction }

// ReplyType is the type that the stock server answers with.
func (r Request) ReplyType() string {
	switch {
	case r.WrongVersion:
		return "protocol_error"
	case r.Type == Ping:
		return "pong"
	case r.Type == Reset:
		return Reset
	case r.Infers():
		return "inference_result"
	}
	return "unknown"
}

// Review judges a request, but for the encoding of its arrays. A printout does not show which lists were arrays.
func (r Request) Review(fs *contract.Findings, printed bool) {
	if r.Type == Ping && !r.WrongVersion {
		return // its payload is never read
	}
	Schema.Check(fs, "Request", r.Value)
	if fs.Failed() {
		return
	}
	if r.Infers() {
		r.checkInference(fs)
		if !printed {
			r.checkInputs(fs)
		}
		return
	}
	const reason, fix = "the server refuses a reset without one", `Send the id that the episode's inferences have, as "episode_id".`
	switch id := r.Payload.Get("episode_id"); {
	case !id.Exists():
		fs.Missing(contract.Fail, r.Payload, "episode_id", reason, fix)
	case !Truthy(id) || id.Kind() == wire.Array || id.Kind() == wire.Map:
		fs.Fail(id, "must be a nonempty string, not %s: %s", id, reason).WithFix(fix)
	}
}

func (r Request) checkInference(fs *contract.Findings) {
	Schema.Check(fs, "Inference", r.Payload)
	if v := r.Payload.Get("instructions"); v.Exists() && (v.Len() != 1 || !allStrings(v)) {
		fs.Fail(v, "must be an array of one string, not %s: it is a batch of one", v).WithFix(`Send ["pick up the cube"].`)
	}
	for _, name := range []string{"dataset_stats", "action_dim"} {
		if key, _ := r.Payload.Entry(wire.String, name); key.Exists() {
			fs.Fail(key, "collides with an argument that the server passes itself: the reply is an error").WithFix("Leave it out.")
		}
	}
}

func (r Request) checkInputs(fs *contract.Findings) {
	const mostCounted = 1000 // pixels that were sent as views are millions
	d := LoongForge.decoder()
	for _, image := range r.Payload.Get("images").Items() {
		if fs.Count() > mostCounted {
			break
		}
		if a, wrong := d.misfit(image, func(a ndarray.Array) bool { return a.DType == "uint8" && len(a.Shape) == 3 && a.Shape[2] == 3 }); wrong {
			fs.Fail(image, "must be a uint8 [H,W,3] ndarray, not %s: it is one view, and the server adds the batch level", a).
				WithFix("Send each view as height, width and RGB, from 0 to 255.")
		}
	}
	if state := r.Payload.Get("state"); state.Exists() && state.Kind() != wire.Null {
		if a, wrong := d.misfit(state, func(a ndarray.Array) bool { return a.DType == "float32" && len(a.Shape) == 1 }); wrong {
			fs.Fail(state, "must be nil or a float32 ndarray of rank 1, not %s: that is what every payload builder sends", a).
				WithFix("Flatten and convert it.").WithCode("np.asarray(state, dtype=np.float32).reshape(-1)")
		}
	}
}

// misfit describes a value that is not the array wanted. One that is packed
// and does not decode is left to ReviewArrays.
func (d decoder) misfit(v wire.Value, fits func(ndarray.Array) bool) (fmt.Stringer, bool) {
	p := split(v)
	if !p.packed() {
		return v, true
	}
	a, decodes := d.unpack(p)
	return a, decodes && !fits(a)
}
