package loongforge_test

import (
	"fmt"
	"testing"

	"hostcheck/checks"
	"hostcheck/contract/wire"
	"hostcheck/internal/evidence/intake"
)

func TestTheDecoderIsNamedWithWhatTheYAMLNeeds(t *testing.T) {
	const needs = "; the YAML needs "
	for _, test := range []struct {
		model           string
		width           int
		benchmark, says string
	}{
		{"pi05", 7, "libero", "model and benchmark both use axis_angle, so there is no decoder"},
		{"pi05", 14, "robotwin", "the decoder pi05_aloha_robotwin is registered" + needs + "benchmark.action_bridge: pi05_aloha_14d"},
		{"xvla", 20, "libero", "the decoder ee6d_to_axis_angle is registered"},
		{"xvla", 20, "calvin", "the decoder ee6d_to_calvin_abs is registered" + needs + "model.state_encoding: ee6d_calvin"},
		{"xvla", 20, "simplerenv", "the decoder ee6d_to_simpler_abs_euler is registered" + needs + "model.state_encoding: ee6d_widowx"},
		{"xvla", 20, "maniskill", "the decoder ee6d_to_axis_angle is registered" + needs + "model.state_encoding: passthrough"},
		{"gr00tn1d6", 7, "libero", "model and benchmark both use axis_angle, so there is no decoder"},
		{"gr00tn1d6", 7, "simplerenv", "model and benchmark both use simpler_abs_euler, so there is no decoder" + needs +
			"model.action_encoding: simpler_abs_euler, model.state_encoding: simpler_widowx"},
		{"gr00tn1d6", 7, "maniskill", "model and benchmark both use axis_angle, so there is no decoder" + needs +
			"a model.state_encoding other than the default, which makes the builder raise here"},
		{"mine", 20, "libero", "the decoder ee6d_to_axis_angle is registered (assuming the xvla payload builder, since no model_type names one)"},
	} {
		if got := judge(t, test.benchmark, file("metadata", metadata(test.model, test.width))).Check("lf.compat.decoder").Message; got != test.says {
			t.Errorf("%s on %s says %q, want %q", test.model, test.benchmark, got, test.says)
		}
	}
}

func TestWhatIsSaidOfAChain(t *testing.T) {
	on := func(benchmark string, messages ...wire.Object) *checks.Report {
		var inputs []intake.Input
		for i, message := range messages {
			inputs = append(inputs, file(fmt.Sprint("file ", i), message))
		}
		return judge(t, benchmark, inputs...)
	}
	undeclared := func(model string) wire.Object { return metadata(model, 0).Without("action_dim") }
	const all = "compat.width compat.inputs compat.decoder"
	expectScenes(t, "chains", []scene{
		{"no benchmark", on("", metadata("pi05", 7)), all},
		{"neither metadata nor actions", on("libero", answer("pong")), all},
		{"actions alone", on("libero", result(rows(1, 6), 1)), all + " actions.rot6d"},
		{"a known model of no known width", on("libero", undeclared("xvla")), all + " metadata.fields actions.rot6d"},
		{"an unknown model of no known width", on("libero", undeclared("mine").Without("model_type")), all + " metadata.fields"},
		{"no version and no horizon", on("", wire.Obj("framework", "loongforge")), "metadata.fields"},
		{"the actions are narrower than declared", on("libero", metadata("xvla", 20), result(rows(1, 8), 1)), "actions.rot6d"},
		{"a rotation and no gripper", on("libero", metadata("xvla", 9), result(rows(1, 9), 1)), "actions.rot6d"},
		{"as many views as there are", on("libero", metadata("lingbot_va", 7)), all + " infer.ok"},
		{"too few views, undeclared", on("maniskill", metadata("lingbot_va", 7)), ""},
		{"no bridge", on("robotwin", metadata("gr00tn1d6", 7)), all},
		{"8 wide on SimplerEnv", on("simplerenv", metadata("pi05", 8)), ""},
		{"21 wide on SimplerEnv", on("simplerenv", metadata("gr00tn1d6", 21)), ""},
		{"an unknown model falls back", on("calvin", metadata("mine", 8)), "compat.width"},
		{"a batch axis on RoboTwin", on("robotwin", metadata("xvla", 20), result([]any{rows(1, 20)}, 1)), ""},
		{"a single axis before an ee6d decoder", on("libero", metadata("xvla", 10), result(array("f4", []int{10}, floats(0, 0, 0, 1, 0, 0, 0, 1, 0, 0)), 1)), ""},
	})
}
