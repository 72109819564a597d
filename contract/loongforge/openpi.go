package loongforge

import (
	"slices"
	"strings"

	"hostcheck/contract/wire"
)

// Observation is the input of one of openpi's stock policies.
type Observation struct {
	// name is what --observation takes.
	name, Title string
	// Width is D of the policy's actions.
	Width int
	// Images and States are keys. A state has its length.
	Images []string
	States []State
	// Nested puts the images, channels first, in a map under "images".
	Nested bool
}

// State is a vector of an observation.
type State struct {
	Key    string
	Length int
}

var observations = []Observation{
	{"libero", "LIBERO", 7, []string{"observation/image", "observation/wrist_image"}, []State{{"observation/state", 8}}, false},
	{"droid", "DROID", 8, []string{"observation/exterior_image_1_left", "observation/wrist_image_left"},
		[]State{{"observation/joint_position", 7}, {"observation/gripper_position", 1}}, false},
	{"aloha", "ALOHA", 14, []string{"cam_high", "cam_low", "cam_left_wrist", "cam_right_wrist"}, []State{{"state", 14}}, true},
}

// FindObservation looks an observation up by its name, in any case. "" gives nil.
func FindObservation(name string) (*Observation, error) {
	return find(observations, func(o Observation) string { return o.name }, "--observation", name)
}

// ObservationOf finds the stock observation that a request is, by its first image and its states. It may be nil.
func ObservationOf(request wire.Value) *Observation {
	decoder := OpenPI.decoder()
	for _, o := range observations {
		images := request
		if o.Nested {
			images = request.Get("images")
		}
		matches := images.Get(o.Images[0]).Exists()
		for _, state := range o.States {
			a, _ := decoder.unpack(split(request.Get(state.Key)))
			matches = matches && len(a.Shape) == 1 && a.Shape[0] == int64(state.Length)
		}
		if matches {
			return &o
		}
	}
	return nil
}

// Lacks names the first key of the observation that a request does not have, or is "".
func (o Observation) Lacks(request wire.Value) string {
	images := request
	if o.Nested {
		images = request.Get("images")
		if !images.Exists() {
			return "images"
		}
	}
	if !images.Get(o.Images[0]).Exists() {
		return o.Images[0]
	}
	for _, state := range o.States {
		if !request.Get(state.Key).Exists() {
			return state.Key
		}
	}
	return ""
}

// NearestObservation is the stock observation that shares the most keys with a request, and of equals the first.
func NearestObservation(request wire.Value) Observation {
	shared := func(o Observation) (count int) {
		for _, key := range o.Images {
			if Has(request, key) || Has(request.Get("images"), key) {
				count++
			}
		}
		for _, state := range o.States {
			if Has(request, state.Key) {
				count++
			}
		}
		return count
	}
	return slices.MaxFunc(observations, func(a, b Observation) int { return shared(a) - shared(b) })
}

// MissingKey reads the key of a traceback that ends in a KeyError, if the
// request lacks it. input reports whether the key is plainly one of an observation.
func MissingKey(traceback []byte, request wire.Value) (key string, input bool) {
	last := LastLine(traceback)
	quoted, found := strings.CutPrefix(string(traceback[last.Offset:last.End()]), "KeyError: ")
	key = strings.Trim(quoted, `'"`)
	if !found || !IsTraceback(traceback) || request.Get(key).Exists() || request.Get("images", key).Exists() {
		return "", false
	}
	for _, word := range []string{"observation", "image", "cam_", "state", "prompt"} {
		input = input || strings.HasPrefix(key, word)
	}
	return key, input
}
