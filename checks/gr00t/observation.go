package gr00t

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"hostcheck/checks/policywire"
	"hostcheck/contract"
	"hostcheck/contract/decision"
	"hostcheck/contract/ndarray"
	spec "hostcheck/contract/robot"
	"hostcheck/contract/wire"
)

// The markers of a packed ModalityConfig. A release with the older one packs arrays as .npy files.
const (
	configMarker      = "__ModalityConfig__"
	olderConfigMarker = "__ModalityConfig_class__"
)

// Limits on what a modality config can make hostcheck send.
const (
	maxKeys    = 32
	maxFrames  = 32
	maxCameras = 8
)

// config is one modality of a declaration.
type config struct {
	keys  []string
	steps int
}

func isConfig(v wire.Value) bool {
	return v.Get(configMarker).Exists() || v.Get(olderConfigMarker).Exists()
}

// isFirstRelease knows N1.5, whose configs are JSON inside a string.
func isFirstRelease(declaration wire.Value) bool {
	return declaration.Get("video", "as_json").Kind() == wire.String
}

func readConfig(declaration wire.Value, modality string) config {
	return configOf(declaration.Get(modality))
}

func configOf(modality wire.Value) (c config) {
	fields := modality.Get("as_json")
	if fields.Kind() == wire.String {
		fields, _ = wire.Parse(wire.JSON, fields.Bytes())
	}
	for i, key := range fields.Get("modality_keys").Items() {
		if i < maxKeys {
			c.keys = append(c.keys, key.Text())
		}
	}
	c.steps = fields.Get("delta_indices").Len()
	return c
}

func reviewConfig(c *policywire.Call, fs *contract.Findings) {
	const fix = "Return a dict of ModalityConfig, packed with GR00T's MsgSerializer."
	reply := c.Reply.Value()
	if reply.Kind() != wire.Map {
		fs.Fail(reply, "the modality config must be a map, not %s", reply).WithFix(fix)
	}
	for _, v := range reply.Entries() {
		if own := configOf(v); !isConfig(v) {
			fs.Warn(v, "is no packed ModalityConfig: a caller that reads its modality_keys raises").WithFix(fix)
		} else if own.steps == 0 && !bytes.Contains(v.Raw(), []byte("delta_indices")) || !bytes.Contains(v.Raw(), []byte("modality_keys")) {
			fs.Fail(v, "needs delta_indices and modality_keys under as_json: the client's ModalityConfig raises").WithFix(fix)
		}
	}
}

// observe has the declared keys and numbers of frames. The config gives no sizes, so without a robot they are a guess.
func observe(declaration wire.Value, robot *spec.Robot) (o decision.Observation, declared bool) {
	video, state := readConfig(declaration, "video"), readConfig(declaration, "state")
	if video.keys == nil && state.keys == nil {
		video.keys, state.keys = []string{"image"}, []string{"state"}
	}
	axes := func(c config, shape []int64) []int64 {
		return slices.Concat([]int64{1, int64(min(max(c.steps, 1), maxFrames))}, shape)
	}
	for _, name := range video.keys[:min(len(video.keys), maxCameras)] {
		one, _ := spec.Suggest(robot, decision.Key{"video", strings.TrimPrefix(name, "video.")})
		if one.Images == nil {
			one, _ = spec.Suggest(nil, decision.Key{"video"})
		}
		frame := one.Images[0].Pixels
		shape := axes(video, frame.Shape)
		o.Images = append(o.Images, decision.Image{
			Key: decision.Key{"video", name}, Pixels: new(decision.Uint8(bytes.Repeat(frame.Data, int(shape[1])), shape...)),
		})
	}
	for _, name := range state.keys {
		pose := poseOf(strings.TrimPrefix(name, "state."), robot)
		shape := axes(state, []int64{int64(len(pose))})
		numbers := decision.Float32(slices.Repeat(pose, int(shape[1])), shape...)
		o.Vectors = append(o.Vectors, decision.Vector{Key: decision.Key{"state", name}, Numbers: numbers})
	}
	prompt, _ := spec.Suggest(robot, decision.Key{"prompt"})
	for _, name := range readConfig(declaration, "language").keys {
		o.Texts = append(o.Texts, decision.Text{Key: decision.Key{"language", name}, Text: prompt.Texts[0].Text})
	}
	if isFirstRelease(declaration) {
		o = flatten(o)
	}
	return o, false
}

// poseOf is a part of the state: the robot's, or else a guess from its name.
func poseOf(name string, robot *spec.Robot) []float64 {
	one, _ := spec.Suggest(robot, decision.Key{"state", name})
	if one.Vectors == nil || slices.Contains([]string{"x", "y", "z", "roll", "pitch", "yaw"}, name) {
		return []float64{0}
	}
	return one.Vectors[0].Table(1, spec.MaxJoints)[0]
}

// flatten gives the keys of N1.5 and of the simulators' wrapper, such as "video.front".
func flatten(o decision.Observation) decision.Observation {
	o.Images, o.Vectors, o.Texts = slices.Clone(o.Images), slices.Clone(o.Vectors), slices.Clone(o.Texts)
	flat := func(key decision.Key) decision.Key {
		return decision.Key{key[0] + "." + strings.TrimPrefix(key[1], key[0]+".")}
	}
	for i, image := range o.Images {
		o.Images[i].Key = flat(image.Key)
	}
	for i, vector := range o.Vectors {
		o.Vectors[i].Key = flat(vector.Key)
	}
	for i, text := range o.Texts {
		o.Texts[i].Key = decision.Key{text.Key[1], "0"}
	}
	return o
}

var wholeNumber = regexp.MustCompile(`\b\d{1,3}\b`)

// oddWidth and those above it are no state's own, so an exception that names one shows which part it is about.
const oddWidth = 101

// adapt follows an exception: to flat keys if it names one, and to the widths of the state if nothing gave them.
func adapt(words string, o decision.Observation, robot *spec.Robot) (decision.Observation, bool) {
	if len(o.Images) > 0 && len(o.Images[0].Key) == 2 && strings.Contains(words, "'"+o.Images[0].Key.String()+"'") {
		return flatten(o), true
	}
	isOfWidths := slices.ContainsFunc([]string{"broadcast", "boolean index", "must match the size"}, func(s string) bool {
		return strings.Contains(words, s)
	})
	if !isOfWidths || robot != nil && len(robot.State) > 0 {
		return o, false
	}
	o.Vectors = slices.Clone(o.Vectors)
	resize := func(i, width int) {
		steps := o.Vectors[i].Shape[1]
		o.Vectors[i].Numbers = decision.Float32(make([]float64, int(steps)*width), 1, steps, int64(width))
	}
	var sizes []int
	for _, digits := range wholeNumber.FindAllString(words, -1) {
		size, _ := strconv.Atoi(digits)
		sizes = append(sizes, size)
	}
	isOdd := func(v decision.Vector) bool { return v.Width() >= oddWidth }
	if !slices.ContainsFunc(o.Vectors, isOdd) {
		for i := range o.Vectors {
			resize(i, oddWidth+i)
		}
		return o, len(o.Vectors) > 0
	}
	at := slices.IndexFunc(o.Vectors, func(v decision.Vector) bool { return isOdd(v) && slices.Contains(sizes, v.Width()) })
	// Of the other numbers, those besides the wanted width are the small sizes and indexes of axes.
	sizes = slices.DeleteFunc(sizes, func(size int) bool { return size == 0 || size >= oddWidth })
	if at < 0 || len(sizes) == 0 {
		return o, false
	}
	resize(at, slices.Max(sizes))
	return o, true
}

// Pack writes an array as msgpack-numpy does.
func Pack(n decision.Numbers) any {
	n = n.Packed()
	return wire.Obj([]byte("nd"), true, []byte("type"), ndarray.Code(n.DType), []byte("kind"), []byte{},
		[]byte("shape"), n.Sizes(), []byte("data"), n.Data)
}

// asNpy repacks what [Pack] wrote, as the bytes of np.save.
func asNpy(object wire.Object) wire.Object {
	if len(object) == 0 {
		return object
	}
	if _, isArray := object[0].Key.([]byte); isArray {
		shape := strings.NewReplacer("[", "(", " ", ",", "]", ",)").Replace(fmt.Sprint(object[3].Value))
		header := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': %s, }\n", object[1].Value, shape)
		start := binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header)))
		data, _ := object[4].Value.([]byte)
		return wire.Obj("__ndarray_class__", true, "as_npy", slices.Concat(start, []byte(header), data))
	}
	object = slices.Clone(object)
	for i, field := range object {
		if inner, isMap := field.Value.(wire.Object); isMap {
			object[i].Value = asNpy(inner)
		}
	}
	return object
}

// write gives a nested observation's language its batch and time axes.
func write(o decision.Observation) wire.Object {
	var language wire.Object
	o.Texts = slices.DeleteFunc(slices.Clone(o.Texts), func(text decision.Text) bool {
		isNested := len(text.Key) == 2 && text.Key[0] == "language"
		if isNested {
			language = language.With(text.Key[1], []any{[]string{text.Text}})
		}
		return isNested
	})
	if language == nil {
		return o.Object(Pack)
	}
	return o.Object(Pack).With("language", language)
}

func envelope(c policywire.Client, observation wire.Object) wire.Object {
	if c.Declaration.Get("video", olderConfigMarker).Exists() {
		observation = asNpy(observation)
	}
	if isFirstRelease(c.Declaration) {
		return request(c, "get_action", observation)
	}
	return request(c, "get_action", wire.Obj("observation", observation, "options", nil))
}

func read(request wire.Value) decision.Observation {
	observation := request.Get("data")
	if inner := observation.Get("observation"); inner.Exists() {
		observation = inner
	}
	o := decision.ReadObservation(observation)
	for name, batch := range observation.Get("language").Entries() {
		if text := batch.At(0).At(0); text.Kind() == wire.String {
			o.Texts = append(o.Texts, decision.Text{Key: decision.Key{"language", name.Text()}, Value: text, Text: text.Text()})
		}
	}
	return o
}
