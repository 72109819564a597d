package loongforge_test

import (
	"fmt"
	"testing"

	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
)

func TestAStockObservationIsKnownByItsImageAndStates(t *testing.T) {
	state := func(shape ...int) wire.Object { return array("u1", make([]byte, shape[0]), shape...) }
	droid := obj("observation/exterior_image_1_left", 0, "observation/joint_position", state(7), "observation/gripper_position", state(1))
	for want, requests := range map[string][]wire.Object{
		"LIBERO": {obj("observation/image", 0, "observation/state", state(8))},
		"DROID":  {droid},
		"ALOHA":  {obj("images", obj("cam_high", 0), "state", state(14))},
		"": {obj("observation/state", state(8)), obj("observation/image", 0, "observation/state", state(7)), obj("observation/image", 0, "observation/state", state(8, 1)),
			droid.Without("observation/joint_position"), obj("cam_high", 0, "state", state(14))},
	} {
		for _, request := range requests {
			got := ""
			if o := spec.ObservationOf(value(request)); o != nil {
				got = o.Title
			}
			if got != want {
				t.Errorf("%s is %q, want %q", value(request), got, want)
			}
		}
	}
}

func TestAKeyErrorNamesAKeyThatTheRequestLacks(t *testing.T) {
	const start = "Traceback (most recent call last):\n"
	request := value(obj("prompt", "go", "images", obj("cam_high", 0)))
	for text, want := range map[string]string{
		start + "KeyError: 'cam_low'\n":  "cam_low true",
		start + "KeyError: 'norm_stats'": "norm_stats false",
		start + "KeyError: 'prompt'":     " false",
		start + "KeyError: 'cam_high'":   " false",
		start + "ValueError: 'state'":    " false",
		"KeyError: 'state'":              " false",
	} {
		if key, input := spec.MissingKey([]byte(text), request); fmt.Sprintf("%s %t", key, input) != want {
			t.Errorf("%q gave %q and %t", text, key, input)
		}
	}
}
