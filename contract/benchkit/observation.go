package benchkit

import (
	"bytes"
	"encoding/base64"
	"math/big"
	"strings"

	"hostcheck/contract"
	"hostcheck/contract/wire"
)

// ReviewObservation judges an observation's keys and plain values.
func ReviewObservation(fs *contract.Findings, observation wire.Value, atReset bool) {
	Schema.Check(fs, "Observation", observation)
	if instruction := observation.Get("instruction"); atReset && instruction.Kind() == wire.String && !aText.holds(instruction) {
		fs.Fail(instruction, "is blank at reset: the runner fails an episode that starts with no instruction").WithFix("Send the episode's instruction.")
	}
}

// ReviewStep judges an observation's step. sequence is the one that it answers, or nil.
func ReviewStep(fs *contract.Findings, observation wire.Value, sequence *big.Int) {
	step := observation.Get("step")
	if step.Exists() && aCount.check(fs, step) && sequence != nil && Whole(step).Cmp(sequence) != 0 {
		fs.Fail(step, "must be %s, the sequence that it answers, not %s: the client ends the episode here", sequence, step).
			WithFix("Count the executed steps in the session: 0 at reset, and one more with each step.")
	}
}

// ReviewImages judges an observation's images. channels may be nil.
func ReviewImages(fs *contract.Findings, observation wire.Value, channels *Channels) {
	images := observation.Get("images")
	if !images.Exists() || !(want{"an object, which is {} with no cameras", anObject.holds}).check(fs, images) {
		return
	}
	seen := map[string]bool{}
	for key, image := range images.Entries() {
		if channels != nil && !channels.isCamera[key.Text()] {
			fs.Fail(key, "is no camera that observation_spec.cameras declares").WithFix("Declare the camera, or leave its image out.")
			continue
		}
		seen[key.Text()] = true
		Schema.Check(fs, "Image", image)
		checkPixels(fs, image)
	}
	if channels == nil {
		return
	}
	// The bounds keep the work within the size of the observation, however many cameras are declared.
	const maxKnown = 64
	cameras := channels.cameras[:min(len(channels.cameras), len(seen)+maxKnown)]
	for _, camera := range cameras {
		if !seen[camera] {
			fs.Missing(contract.Fail, images, camera, "observation_spec.cameras declares it",
				"Send an image from each declared camera at every step.", cameras[:min(len(cameras), maxKnown)]...)
		}
	}
}

// ImageSize reads a sound shape, [height, width, 3].
func ImageSize(image wire.Value) (height, width int64, ok bool) {
	shape := image.Get("shape")
	height, _ = shape.At(0).Int()
	width, _ = shape.At(1).Int()
	depth, _ := shape.At(2).Int()
	return height, width, min(height, width) > 0 && max(height, width) <= MaxMessage && depth == 3 && !shape.At(3).Exists()
}

const encodePixels = `base64.b64encode(np.ascontiguousarray(rgb, np.uint8).tobytes()).decode()`

func checkPixels(fs *contract.Findings, image wire.Value) {
	shape, data := image.Get("shape"), image.Get("data")
	height, width, sized := ImageSize(image)
	if shape.Exists() && !sized {
		f := fs.Fail(shape, "must be [height, width, 3] in positive integers, not %s", shape).WithFix("Send RGB with the channels last.")
		if shape.At(0).Number() == "3" && shape.At(2).Number() != "3" {
			f.WithCode("rgb = rgb.transpose(1, 2, 0)")
		} else if shape.At(2).Number() == "4" {
			f.WithCode("rgb = rgba[..., :3]")
		}
	}
	if !data.Exists() || !(want{"a string of base64", aString.holds}).check(fs, data) {
		return
	}
	text := data.Bytes()
	fits := int64(len(text)) == 4*height*width
	fail := func(format string, args ...any) {
		fs.Fail(data, format, args...).WithFix("Send the raw bytes of the uint8 array, row by row, in standard base64.").WithCode(encodePixels)
	}
	stray := strayInBase64(text)
	switch file := fileFormat(text); {
	case file != "" && (!fits || stray >= 0):
		fail("holds %s, not raw RGB pixels", file)
	case stray >= 0 && (text[stray] != '=' || fits || !sized):
		fail("has %s at character %d: the base64 of RGB pixels has only A-Z, a-z, 0-9, + and /", wire.Quote(string(text[stray:stray+1])), stray)
	case sized && !fits:
		fail("has %s, and the shape %s needs 4 for each pixel, %d", contract.Plural(len(text), "character"), shape, 4*height*width)
	}
}

// strayInBase64 is the index of the first byte outside base64's 64 letters, or -1.
func strayInBase64(text []byte) int {
	for i, b := range text {
		if !base64Letter[b] {
			return i
		}
	}
	return -1
}

var base64Letter = func() (set [256]bool) {
	for _, b := range []byte("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/") {
		set[b] = true
	}
	return set
}()

func fileFormat(text []byte) string {
	switch {
	case bytes.HasPrefix(text, []byte("iVBORw0KGg")):
		return "a PNG file"
	case bytes.HasPrefix(text, []byte("/9j/")):
		return "a JPEG file"
	case bytes.HasPrefix(text, []byte("data:")):
		return "a data URL"
	}
	return ""
}

// Pixels decodes a sound image. It is nil for any other.
func Pixels(image wire.Value) (rgb []byte, width, height int) {
	h, w, sized := ImageSize(image)
	text := image.Get("data").Bytes()
	if !sized || int64(len(text)) != 4*h*w || strayInBase64(text) >= 0 {
		return nil, 0, 0
	}
	rgb, _ = base64.StdEncoding.AppendDecode(nil, text)
	return rgb, int(w), int(h)
}

// ReviewState judges an observation's state. channels may be nil.
func ReviewState(fs *contract.Findings, observation wire.Value, channels *Channels) {
	switch state := observation.Get("state"); {
	case !state.Exists() || !given(state) && (channels == nil || channels.states == 0):
	case channels != nil && channels.states == 0:
		fs.Fail(state, "must be null, not %s: observation_spec.state_names is empty", state).WithFix("Send null, or declare the state's names.")
	case !anArray.holds(state):
		fs.Fail(state, "must be a flat array of numbers, not %s", state).WithFix("Send one number for each of state_names, in their order.")
	case channels != nil && state.Len() != channels.states:
		fs.Fail(state, "has a length of %d, and observation_spec.state_names has %d", state.Len(), channels.states).
			WithFix("Send one number for each of state_names, and nothing that is not declared.")
	default:
		eachItem(fs, state, aNumber)
	}
}

// ReviewFeedback judges an observation's control_feedback. channels may be nil.
func ReviewFeedback(fs *contract.Findings, observation wire.Value, channels *Channels, atReset bool) {
	key, feedback := observation.Entry(wire.String, "control_feedback")
	switch {
	case channels == nil:
	case channels.feedback == "":
		if key.Exists() {
			fs.Fail(key, "is not allowed, even as null: observation_spec declares no control_feedback_schema").WithFix("Leave it out, or declare its schema.")
		}
	case !key.Exists():
		fs.Missing(contract.Fail, observation, "control_feedback", "observation_spec declares its schema", "Send null at reset, and an object after each step.")
	case atReset:
		if given(feedback) {
			fs.Fail(feedback, "must be null at reset, not %s: no control has run yet", feedback).WithFix("Send null.")
		}
	default:
		fields(fs, feedback, []field{{"schema", oneOf(channels.feedback), required}, {"control_target", anInt, required}})
		target, step := feedback.Get("control_target"), observation.Get("step")
		if anInt.holds(target) && anInt.holds(step) && wire.Diff(target, step) != nil {
			fs.Fail(target, "must be %s, the observation's step, not %s", step, target).WithFix("Acknowledge the control that has just run.")
		}
	}
}

// words splits a key at separators, digits and capitals, in lower case.
func words(key string) []string {
	var spaced []byte
	for i := range len(key) {
		b := key[i]
		switch {
		case 'A' <= b && b <= 'Z':
			if i > 0 && 'a' <= key[i-1] && key[i-1] <= 'z' {
				spaced = append(spaced, ' ')
			}
			spaced = append(spaced, b|0x20)
		case 'a' <= b && b <= 'z':
			spaced = append(spaced, b)
		default:
			spaced = append(spaced, ' ')
		}
	}
	return strings.Fields(string(spaced))
}
