package loongforge_test

import (
	"fmt"
	"strings"
	"testing"

	"hostcheck/contract"
	spec "hostcheck/contract/loongforge"
)

func compose(t *testing.T, benchmark string, m spec.Metadata, width int) spec.Chain {
	t.Helper()
	b, err := spec.FindBenchmark(benchmark)
	if err != nil {
		t.Fatal(err)
	}
	return b.Compose(m, width)
}

func TestEveryModelOnEveryBenchmark(t *testing.T) {
	const raises = "a model.state_encoding other than the default, which makes the builder raise here"
	for pair, want := range map[string]string{
		"pi05 libero":           "state 0, identity , 7 to 7, ",
		"pi05 calvin":           "state 0, fallback axis_angle_to_calvin_abs, 7 to 7, ",
		"pi05 simplerenv":       "state 0, fallback axis_angle_to_simpler_abs_euler, exactly 7 to 7, ",
		"pi05 maniskill":        "state 8, identity , 7 to 7, ",
		"pi05 robotwin":         "state 14, bridge pi05_aloha_robotwin, 14 to 14, benchmark.action_bridge: pi05_aloha_14d",
		"xvla libero":           "state 20, decoder ee6d_to_axis_angle, 10 to 7, {[3] true false} ",
		"xvla calvin":           "state 20, decoder ee6d_to_calvin_abs, 10 to 8, {[3] false true} model.state_encoding: ee6d_calvin",
		"xvla simplerenv":       "state 20, decoder ee6d_to_simpler_abs_euler, 10 to 7, {[3] false true} model.state_encoding: ee6d_widowx",
		"xvla maniskill":        "state 8, decoder ee6d_to_axis_angle, 10 to 7, {[3] true false} model.state_encoding: passthrough",
		"xvla robotwin":         "state 20, bridge ee6d_robotwin_ee_dual, 20 to 16, {[3 13] false true} benchmark.action_bridge: ee6d_dual",
		"gr00tn1d6 libero":      "state 8, identity , 7 to 7, ",
		"gr00tn1d6 calvin":      "state 0, fallback axis_angle_to_calvin_abs, 7 to 7, " + raises,
		"gr00tn1d6 simplerenv":  "state 8, identity , exactly 7 to 7, model.action_encoding: simpler_abs_euler, model.state_encoding: simpler_widowx",
		"gr00tn1d6 maniskill":   "state 0, identity , 7 to 7, " + raises,
		"gr00tn1d6 robotwin":    "state 0, no bridge , 0 to 0, ",
		"lingbot_va libero":     "state 0, identity , 7 to 7, ",
		"lingbot_va simplerenv": "state 0, fallback axis_angle_to_simpler_abs_euler, exactly 7 to 7, ",
		"lingbot_va robotwin":   "state 0, bridge lingbot_va_robotwin_ee_dual, 16 to 16, benchmark.action_bridge: lingbot_va_ee_quat_16d",
	} {
		model, benchmark, _ := strings.Cut(pair, " ")
		c, exactly, rotations := compose(t, benchmark, spec.Metadata{Model: model}, 0), "", ""
		if c.Exact {
			exactly = "exactly "
		}
		if c.Rotations.Starts != nil {
			rotations = fmt.Sprint(c.Rotations) + " "
		}
		got := fmt.Sprintf("state %d, %s %s, %s%d to %d, %s%s", c.State, c.Decoding, c.Key, exactly, c.Need, c.Output, rotations, c.Setting)
		if got != want || c.Builder != model || c.Assumed {
			t.Errorf("%s is %q (%+v), want %q", pair, got, c, want)
		}
	}
}

func TestAnUnknownModelGetsTheBuilderThatFitsItsWidth(t *testing.T) {
	for benchmark, builders := range map[string]map[int]string{
		"libero":   {0: "pi05", 6: "pi05", 7: "pi05", 9: "pi05", 10: "xvla", 32: "xvla"},
		"robotwin": {0: "pi05", 14: "pi05", 15: "pi05", 16: "lingbot_va", 19: "lingbot_va", 20: "xvla"},
	} {
		for width, want := range builders {
			if c := compose(t, benchmark, spec.Metadata{Model: "mine"}, width); c.Builder != want || !c.Assumed {
				t.Errorf("%d wide on %s: %+v", width, benchmark, c)
			}
		}
	}
}

func TestTheWidthSeenOutranksTheDeclaredOneAndTheMocks(t *testing.T) {
	for _, test := range []struct{ seen, declared, want int }{{9, 8, 9}, {0, 8, 8}, {0, 0, 7}} {
		if c := compose(t, "libero", spec.Metadata{Mock: true, Width: test.declared}, test.seen); c.Width != test.want {
			t.Errorf("%+v gave %d", test, c.Width)
		}
	}
}

func TestTheWeightOfAWidth(t *testing.T) {
	for width, want := range map[int][3]contract.Level{
		0: {"", "", "warn"}, 6: {"fail", "fail", "warn"}, 7: {"", "", "warn"}, 8: {"", "fail", "fail"}, 14: {"", "warn", "fail"},
	} {
		loose, exact := spec.Chain{Need: 7, Width: width}, spec.Chain{Need: 7, Width: width, Exact: true}
		if got := [...]contract.Level{loose.WidthLevel(), exact.WidthLevel(), loose.FallbackLevel()}; got != want {
			t.Errorf("%d wide weighs %q, want %q", width, got, want)
		}
		if loose.Assumed = true; loose.FallbackLevel() != contract.Warn {
			t.Errorf("an assumed fallback fails at %d wide", width)
		}
	}
}

func TestAWrongChoiceListsTheRightOnes(t *testing.T) {
	if _, err := spec.FindBenchmark("libro"); fmt.Sprint(err) != `--benchmark must be libero, calvin, simplerenv, maniskill or robotwin, not "libro"` {
		t.Error(err)
	}
	if b, err := spec.FindBenchmark(""); b != nil || err != nil {
		t.Error(b, err)
	}
	if o, err := spec.FindObservation(" Droid\n"); err != nil || o.Title != "DROID" {
		t.Error(o, err)
	}
}
