package decision

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"hostcheck/contract/ndarray"
	"hostcheck/contract/wire"
)

// Observation is what a policy is shown for one decision.
type Observation struct {
	// Value is the map that holds it. It is absent for an observation that hostcheck made.
	Value   wire.Value
	Images  []Image
	Vectors []Vector
	Texts   []Text
	// TimeS is the instant of the decision in seconds, on a wire that has one.
	TimeS *float64
}

// Key is the way to an input through nested maps, such as {"images", "cam_high"}.
// A list's item has its index as the last part.
type Key []string

// String names the input to a reader.
func (k Key) String() string { return strings.Join(k, ".") }

// Image is one camera's picture: pixels, or else a JPEG or PNG file.
type Image struct {
	Key    Key
	Value  wire.Value
	Pixels *Numbers
	File   []byte
	// TimeS is when it was taken, on a wire that says so.
	TimeS *float64
}

// Vector is numbers that are no picture, such as a robot's state or a car's route.
type Vector struct {
	Key Key
	Numbers
}

// Text is words, such as a prompt.
type Text struct {
	Key   Key
	Value wire.Value
	Text  string
}

// Limits on the part of a message that is read as an observation.
const (
	maxInputs = 256
	maxDepth  = 4
)

// ReadObservation sorts a map's values by what they hold, for wires whose keys
// are the policy's own. It leaves out the keys in except, and values of no known kind.
func ReadObservation(v wire.Value, except ...string) Observation {
	o := Observation{Value: v}
	for key, value := range v.Entries() {
		if name := string(key.Bytes()); !slices.Contains(except, name) {
			o.read(Key{name}, value)
		}
	}
	return o
}

// Keys lists the keys of all the inputs.
func (o Observation) Keys() (keys []Key) {
	for _, image := range o.Images {
		keys = append(keys, image.Key)
	}
	for _, vector := range o.Vectors {
		keys = append(keys, vector.Key)
	}
	for _, text := range o.Texts {
		keys = append(keys, text.Key)
	}
	return keys
}

func (o *Observation) isFull() bool { return len(o.Images)+len(o.Vectors)+len(o.Texts) >= maxInputs }

func (o *Observation) read(key Key, v wire.Value) {
	if o.isFull() || len(key) > maxDepth {
		return
	}
	if isListOfInputs(v) {
		for i, item := range v.Items() {
			o.read(slices.Concat(key, Key{strconv.Itoa(i)}), item)
		}
		return
	}
	numbers, areNumbers := ReadNumbers(v)
	_, isPacked := ndarray.Read(v)
	switch {
	case areNumbers && isPicture(key, numbers):
		o.Images = append(o.Images, Image{Key: key, Value: v, Pixels: &numbers})
	case areNumbers:
		o.Vectors = append(o.Vectors, Vector{key, numbers})
	case v.Kind() == wire.String:
		o.Texts = append(o.Texts, Text{key, v, v.Text()})
	case isImageFile(v):
		o.Images = append(o.Images, Image{Key: key, Value: v, File: v.Bytes()})
	case v.Kind() == wire.Map && !isPacked:
		for inner, value := range v.Entries() {
			o.read(slices.Concat(key, Key{string(inner.Bytes())}), value)
		}
	}
}

// isListOfInputs tells a list of texts or of whole pictures from a list of rows.
func isListOfInputs(v wire.Value) bool {
	first := v.At(0)
	packed, _ := ndarray.Read(first)
	return first.Kind() == wire.String || isImageFile(first) || len(packed.Shape) >= 3
}

func isImageFile(v wire.Value) bool {
	data := v.Bytes()
	return v.Kind() == wire.Bytes && (bytes.HasPrefix(data, []byte("\xff\xd8\xff")) || bytes.HasPrefix(data, []byte("\x89PNG")))
}

// isPicture tells a picture from a history of states or of rotation matrices, which may have as many axes.
func isPicture(key Key, n Numbers) bool {
	const smallestSide = 16
	long, channels := 0, false
	for _, size := range n.Shape {
		if size >= smallestSide {
			long++
		}
		channels = channels || size == 3 || size == 4
	}
	if NamesPicture(key.String()) {
		return len(n.Shape) >= 3 && n.Rows() > 4 || long >= 2
	}
	return long >= 2 && channels
}

// NamesPicture reports whether a key reads as that of a camera.
func NamesPicture(key string) bool {
	key = strings.ToLower(key)
	has := func(word string) bool { return strings.Contains(key, word) }
	pictures := []string{"image", "img", "rgb", "cam", "video", "pixel"}
	others := []string{"mask", "pose", "intrinsic", "extrinsic"}
	return slices.ContainsFunc(pictures, has) && !slices.ContainsFunc(others, has)
}
