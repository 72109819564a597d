package loongforge_test

import (
	"testing"

	"hostcheck/contract"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
)

func TestTheTypeThatARequestIsAnsweredWith(t *testing.T) {
	for want, requests := range map[string][]wire.Object{
		"inference_result": {obj(), obj("type", "predict_action"), obj("protocol_version", nil), obj("protocol_version", "1.0")},
		"pong":             {obj("type", "ping")},
		"reset":            {obj("type", "reset")},
		"unknown":          {obj("type", nil), obj("type", []byte("ping")), obj("type", "bogus")},
		"protocol_error":   {obj("protocol_version", 1.0), obj("type", "bogus", "protocol_version", "2.0")},
	} {
		for _, request := range requests {
			if got := spec.ReadRequest(value(request)).ReplyType(); got != want {
				t.Errorf("%s gets %s, want %s", value(request), got, want)
			}
		}
	}
}

func TestTheRulesOfARequest(t *testing.T) {
	const view, state = "fail: images[0] must be a uint8 [H,W,3] ndarray, not ", "fail: state must be nil or a float32 ndarray of rank 1, not "
	three := []byte{1, 2, 3}
	sound := obj("images", []any{array("uint8", three, 1, 1, 3)}, "instructions", []string{"go"})
	seeing := func(image any) wire.Object { return sound.With("images", []any{image}) }
	for _, test := range []struct {
		request         wire.Object
		packed, printed string
	}{
		{sound, "", ""},
		{obj("type", "ping", "payload", nil), "", ""},
		{obj("type", "ping", "protocol_version", "2.0"), "fail: protocol_version must be", "fail: protocol_version must be"},
		{obj("type", "reset"), "fail: episode_id is missing", "fail: episode_id is missing"},
		{sound.With("instructions", []string{"a", "b"}), "array of one string", "array of one string"},
		{sound.With("instructions", []int{1}), "array of one string", "array of one string"},
		{seeing([]int{1}), view + "[1]", ""},
		{seeing(array("int8", three, 1, 1, 3)), view + "int8 [1,1,3]", ""},
		{seeing(array("uint8", three, 3, 1, 1)), view + "uint8 [3,1,1]", ""},
		{seeing(array("uint8", three, 1, 3)), view + "uint8 [1,3]", ""},
		{seeing(array("uint8", three, 9)), "", ""}, // its layout is judged with the arrays
		{sound.With("state", array("<f4", floats(1), 1)), "", ""},
		{sound.With("state", array("<f4", floats(1), 1, 1)), state + "float32 [1,1]", ""},
		{sound.With("state", array("uint8", three, 3)), state + "uint8 [3]", ""},
	} {
		var packed, printed contract.Findings
		r := spec.ReadRequest(value(test.request))
		r.Review(&packed, false)
		r.Review(&printed, true)
		expect(t, &packed, test.packed)
		expect(t, &printed, test.printed)
	}
}

func TestTruthIsPythons(t *testing.T) {
	for want, values := range map[bool][]any{
		true:  {true, 1, -0.5, "0", []byte{0}, []int{0}, obj("", nil)},
		false: {false, 0, 0.0, "", []byte{}, []int{}, obj(), nil},
	} {
		for _, v := range values {
			if spec.Truthy(value(v)) != want {
				t.Errorf("%s is not %t", value(v), want)
			}
		}
	}
}
