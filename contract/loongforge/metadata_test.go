package loongforge_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"hostcheck/contract"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
)

func TestASizeIsAWholeNumberFromOne(t *testing.T) {
	for declared, want := range map[any]int{1: 1, 7.0: 7, math.MaxInt32: math.MaxInt32, 0: 0, -1: 0, 7.5: 0, "7": 0, true: 0, float64(1 << 31): 0, math.Inf(1): 0} {
		if got := spec.ReadMetadata(value(obj("action_dim", declared))).Width; got != want {
			t.Errorf("%v is read as %d", declared, got)
		}
	}
}

func TestTheLengthOfAChunk(t *testing.T) {
	for _, test := range []struct {
		size, horizon, steps any
		want                 int
	}{{8, 30, 10, 8}, {nil, 30, 10, 10}, {nil, 4, 10, 4}, {nil, 30, nil, 30}, {nil, nil, 1, 1}, {nil, nil, nil, 0}} {
		declared := obj("action_chunk_size", test.size, "action_horizon", test.horizon, "chunk_execute_steps", test.steps)
		if got := spec.ReadMetadata(value(declared)).Horizon; got != test.want {
			t.Errorf("%+v gave %d", test, got)
		}
	}
}

func TestAFirstFrameIsIdentified(t *testing.T) {
	for want, frames := range map[string][]any{
		" true": {nil, []int{}},
		"LoongForge true": {obj("protocol_version", 1, "env", "starvla_policy_server"), obj([]byte("protocol_version"), "1.0"),
			obj("framework", "loongforge"), obj("action_unnormalization", ""), obj("env", "vla_eval_mock_policy_server")},
		"starVLA true":     {obj("env", "starvla_policy_server"), obj("training_data_mix", ""), obj("eval_image_contract", "")},
		"LoongForge false": {obj("action_chunk_size", 8), obj("available_unnorm_keys", nil)},
		"openpi true":      {obj(), obj("reset_pose", nil)},
		"openpi false":     {obj("env", "mine", "framework", "mine")},
	} {
		for _, frame := range frames {
			if dialect, sure := spec.Identify(value(frame)); fmt.Sprintf("%s %t", dialect, sure) != want {
				t.Errorf("%s is %s %t, want %s", value(frame), dialect, sure, want)
			}
		}
	}
}

func TestTheFixForAMissingVersionSuitsTheServer(t *testing.T) {
	versioned := obj("protocol_version", "1.0")
	for ending, frames := range map[string][]wire.Object{
		"with no envelope around it.":           {obj("data", versioned), obj("metadata", versioned)},
		"check it as the contract openpi.":      {obj()},
		"which LoongForge's client cannot use.": {obj("env", "starvla_policy_server")},
		"at the top of the first frame.":        {obj("framework", "loongforge")},
	} {
		for _, frame := range frames {
			var fs contract.Findings
			spec.ReadMetadata(value(frame)).ReviewVersion(&fs)
			if expect(t, &fs, "fail: protocol_version is missing"); !strings.HasSuffix(fs.List[0].Fix, ending) {
				t.Errorf("%s has the fix %q", value(frame), fs.List[0].Fix)
			}
		}
	}
}

func TestTheRulesOfMetadata(t *testing.T) {
	sound := obj("protocol_version", "1.0", "action_horizon", 4)
	unsized := sound.Without("action_horizon")
	safe, fields, weights := spec.Metadata.ReviewJSONSafe, spec.Metadata.ReviewFields, spec.Metadata.ReviewWeights
	for _, test := range []struct {
		review func(spec.Metadata, *contract.Findings)
		frame  wire.Object
		says   string
	}{
		{safe, sound.With("a", []any{obj("__ndarray__", true), nil, 1.5}), ""},
		{safe, sound.With("a", []any{[]byte("x")}), "fail: a[0] is b'x', which JSON cannot hold"},
		{safe, sound.With("a", wire.Raw("\xd4\x01\x00")), "which JSON cannot hold"},
		{safe, sound.With("a", obj([]byte("b"), 1, []byte("c"), 2)), "fail: a[b'b'] has a bin key"},
		{safe, sound.With("a", array("f4", floats(1), 1)), "fail: a is an ndarray, float32 [1]"},
		{fields, sound.With("protocol_version", 2).With("action_keys", []string{"x"}).With("state_keys", []string{}), ""},
		{fields, sound.With("action_keys", "x"), "warn: action_keys must be an array of strings"},
		{fields, sound.With("available_unnorm_keys", []any{"x", 1}), "warn: available_unnorm_keys must be an array of strings"},
		{fields, sound.With("action_horizon", 0), "warn: action_horizon must be a positive integer"},
		{fields, unsized.With("action_chunk_size", 0), "warn: action_chunk_size must be a positive integer"},
		{fields, unsized, "warn: action_horizon is missing"},
		{fields, append(obj([]byte("action_horizon"), 4), unsized...), "warn: action_horizon is missing (the key is b'action_horizon'"},
		{fields, unsized.With("chunk_execute_steps", 1), ""},
		{fields, obj(), ""},
		{weights, sound.With("random_init", false).With("ckpt_path", "/models/random_init"), ""},
		{weights, sound.With("ckpt_path", "random_init://pi05"), `warn: ckpt_path is "random_init://pi05"`},
	} {
		var fs contract.Findings
		test.review(spec.ReadMetadata(value(test.frame)), &fs)
		expect(t, &fs, test.says)
	}
}
