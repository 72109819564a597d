package policy

import (
	"slices"
	"strings"
	"testing"

	"hostcheck/contract/decision"
)

// sending makes eight answered steps, with a changing picture under each of the keys.
func sending(cameras string, change func(*decision.Observation)) (steps []Step) {
	for i := range 8 {
		o := decision.Observation{Vectors: []decision.Vector{{Key: decision.Key{"state"}, Numbers: decision.Float32([]float64{1, 50, 2}, 3)}}}
		for j, key := range strings.Fields(cameras) {
			pixels := decision.Uint8(slices.Repeat([]byte{byte(i), byte(j), 200}, 256), 16, 16, 3)
			o.Images = append(o.Images, decision.Image{Key: decision.Key{key}, Pixels: &pixels})
		}
		change(&o)
		steps = append(steps, Step{Observation: o, Rows: new(decision.Float32([]float64{1, 2, 3}, 1, 3))})
	}
	return steps
}

func TestInputsBesideTheCamerasAndTheState(t *testing.T) {
	asItIs := func(*decision.Observation) {}
	adding := func(key string, pixels decision.Numbers) func(*decision.Observation) {
		return func(o *decision.Observation) {
			o.Images = append(o.Images, decision.Image{Key: decision.Key{key}, Pixels: &pixels})
		}
	}
	metres := decision.Float32(slices.Repeat([]float64{-7, 2, 30}, 256), 16, 16, 3)
	still := decision.Uint8(slices.Repeat([]byte{9, 8, 7}, 256), 16, 16, 3)
	depth := decision.Vector{Key: decision.Key{"front_depth"}, Numbers: decision.Float32(make([]float64, 256), 16, 16)}
	for name, c := range map[string]struct {
		dataset string
		steps   []Step
		want    []string
	}{
		"that, as a picture":  {"", sending("image", adding("side_image", metres)), []string{"picture.range true", "picture.frozen"}},
		"a goal":              {"", sending("image", adding("goal_image", still)), nil},
		"depth with two axes": {"front front_depth", sending("image", func(o *decision.Observation) { o.Vectors = append(o.Vectors, depth) }), nil},
		"no depth":            {"front front_depth", sending("image", asItIs), []string{"request.keys false: front_depth is a camera"}},
		"ALOHA":               {"cam_high cam_low", sending("cam_high", asItIs), nil},
		"DROID":               {"exterior_image_1 exterior_image_2 wrist", sending("exterior_image_1 wrist", asItIs), nil},
		"DROID with no wrist": {"exterior_image_1 exterior_image_2 wrist", sending("exterior_image_1", asItIs), []string{"request.keys false: wrist"}},
		"no state":            {"front", sending("image", func(o *decision.Observation) { o.Vectors = nil }), []string{"request.keys false: state"}},
		"a state of zeros": {"front", sending("image", func(o *decision.Observation) {
			o.Vectors[0].Numbers = decision.Float32(make([]float64, 3), 3)
		}), []string{"state.range false: state[1] is 0"}},
	} {
		t.Run(name, func(t *testing.T) {
			var options Options
			if c.dataset != "" {
				options = describe(t, `{"hostcheckRobot": 1, "cameras": [{"key": "`+strings.ReplaceAll(c.dataset, " ", `"}, {"key": "`)+`"}],
					"state": [{"key": "state", "joints": [{"range": [-9, 9]}, {"range": [30, 100]}, {"range": [0, 9]}]}]}`)
			}
			expect(t, Review(c.steps, options), c.want...)
		})
	}
}
