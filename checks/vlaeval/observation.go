package vlaeval

import (
	"bytes"
	"image"
	"image/png"
	"slices"
	"strings"

	"hostcheck/checks/robot"
	"hostcheck/contract"
	"hostcheck/contract/decision"
	"hostcheck/contract/ndarray"
	"hostcheck/contract/policy"
	spec "hostcheck/contract/robot"
	"hostcheck/contract/wire"
)

const maxCameras = 8

// Pack writes an array as the harness does by default: a colour picture as a PNG, and any other as its bytes.
func Pack(n decision.Numbers) any {
	n = n.Packed()
	if n.DType != "uint8" || len(n.Shape) != 3 || n.Width() != 3 {
		return wire.Obj("__ndarray__", true, "data", n.Data, "dtype", ndarray.Code(n.DType), "shape", n.Sizes())
	}
	picture := image.NewNRGBA(image.Rect(0, 0, int(n.Shape[1]), int(n.Shape[0])))
	for i := range n.Rows() {
		copy(picture.Pix[4*i:], n.Data[3*i:3*i+3])
		picture.Pix[4*i+3] = 255
	}
	var file bytes.Buffer
	_ = png.Encode(&file, picture) // it refuses only an empty picture
	return wire.Obj("__image__", true, "format", "png", "data", file.Bytes(), "shape", n.Sizes())
}

// reviewArrays finds the arrays that decode_ndarray raises at, or leaves as dicts.
func reviewArrays(fs *contract.Findings, v wire.Value) {
	const fix = "Pack arrays with vla_eval.protocol.pack_message."
	array, isPacked := ndarray.Read(v)
	_, _, readable := array.Reader()
	switch {
	case isPacked && !v.Get("__ndarray__").Exists():
		fs.Fail(v, "is packed by another library, or with bin keys: the other end gets a dict in place of the array").WithFix(fix)
	case isPacked && !readable:
		fs.Fail(v, "is %s with %d bytes: the other end reads only plain numbers that fill their shape", array, len(array.Data)).WithFix(fix)
	case !isPacked:
		for _, inner := range v.Entries() {
			reviewArrays(fs, inner)
		}
	}
}

// read takes each encoded picture as one input, where the common reader sees its parts.
func read(request wire.Value) decision.Observation {
	payload := request.Get("payload")
	o := decision.ReadObservation(payload)
	var pictures []decision.Image
	for _, v := range o.Vectors {
		if last := len(v.Key) - 1; v.Key[last] == "__image__" {
			pictures = append(pictures, readPicture(v.Key[:last], payload.Get(v.Key[:last]...)))
		}
	}
	isPart := func(key decision.Key) bool { return payload.Get(key[:len(key)-1]...).Get("__image__").Exists() }
	o.Images = append(slices.DeleteFunc(o.Images, func(x decision.Image) bool { return isPart(x.Key) }), pictures...)
	o.Vectors = slices.DeleteFunc(o.Vectors, func(x decision.Vector) bool { return isPart(x.Key) })
	o.Texts = slices.DeleteFunc(o.Texts, func(x decision.Text) bool { return isPart(x.Key) })
	return o
}

func readPicture(key decision.Key, v wire.Value) decision.Image {
	if pixels, isRaw := decision.Unpack(v, v.Get("data").Bytes()); isRaw {
		return decision.Image{Key: key, Value: v, Pixels: &pixels}
	}
	return decision.Image{Key: key, Value: v, File: v.Get("data").Bytes()}
}

// observe follows the observation spec. That is still a guess, since its keys need not be a benchmark's.
func observe(hello wire.Value, described *spec.Robot) (o decision.Observation, declared bool) {
	o, _ = spec.Suggest(described, decision.Key{"task_description"})
	parts := hello.Get("payload", "observation_spec")
	for name, part := range parts.Entries() {
		if strings.HasPrefix(part.Get("format").Text(), "rgb") && len(o.Images) < maxCameras {
			o.Images = append(o.Images, camera(name.Text(), described))
		}
	}
	if o.Images == nil {
		o.Images = []decision.Image{camera("agentview", described)}
	}
	if parts.Len() > 0 && !parts.Get("state").Exists() {
		return o, false
	}
	own, _ := spec.Suggest(described, decision.Key{"state"})
	state := own.Vectors[0].Numbers
	if dims, _ := parts.Get("state", "dims").Int(); 0 < dims && dims <= spec.MaxJoints && int(dims) != state.Width() {
		state = decision.Float32(make([]float64, dims), dims)
	}
	// The harness's benchmarks use both names.
	o.Vectors = []decision.Vector{{Key: decision.Key{"state"}, Numbers: state}, {Key: decision.Key{"states"}, Numbers: state}}
	return o, false
}

func camera(name string, described *spec.Robot) decision.Image {
	o, _ := spec.Suggest(robot.Resized(described), decision.Key{"image", name})
	if o.Images == nil {
		o, _ = spec.Suggest(nil, decision.Key{"image"})
	}
	return decision.Image{Key: decision.Key{"images", name}, Pixels: o.Images[0].Pixels}
}

// adapt adds the input that the policy raised KeyError for.
func adapt(words string, o decision.Observation, described *spec.Robot) (decision.Observation, bool) {
	name, isMissing := policy.MissingKey(strings.TrimPrefix(words, "observation_failed: "))
	if !isMissing || slices.ContainsFunc(o.Keys(), func(key decision.Key) bool { return slices.Contains(key, name) }) {
		return o, false
	}
	more, known := spec.Suggest(described, decision.Key{name})
	if !known || more.Images != nil {
		more = decision.Observation{Images: []decision.Image{camera(name, described)}}
	}
	o.Images, o.Vectors, o.Texts = slices.Concat(o.Images, more.Images), slices.Concat(o.Vectors, more.Vectors), slices.Concat(o.Texts, more.Texts)
	return o, true
}
