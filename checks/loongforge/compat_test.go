package loongforge_test

import "testing"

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
		{"mine", 20, "libero", "the decoder ee6d_to_axis_angle is registered (assuming the xvla payload builder, since the model has none of its own upstream)"},
	} {
		if got := judge(t, test.benchmark, file("metadata", metadata(test.model, test.width))).Check("lf.compat.decoder").Message; got != test.says {
			t.Errorf("%s on %s says %q, want %q", test.model, test.benchmark, got, test.says)
		}
	}
}
