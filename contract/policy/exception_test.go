package policy

import (
	"math"
	"testing"

	"hostcheck/contract/decision"
	"hostcheck/contract/wire"
)

func raising(source, exception string) string {
	return "Traceback (most recent call last):\n  File \"serve.py\", line 6, in infer\n    " + source + "\n    ~~~^^^^\n" + exception + "\n"
}

func TestTheSourceLineShowsWhoseKeyIsMissing(t *testing.T) {
	o := parse(t, wire.JSON, []byte(`{"observation/state": [0, 0, 50, 0], "images": {"top": ""}, "side": ""}`))
	for _, c := range []struct{ source, key, want string }{
		{`x = obs["ft"]`, "ft", "request.raised true: ft is missing"},
		{`views = [data[name] for name in self.names]`, "wrist", "request.raised true: wrist is missing"},
		{`x = obs["images"]["side"]`, "side", "request.raised true: images.side is missing"},
		{`x = obs["observation/state"] - self.norm_stats['state']["mean"]`, "state", "server.raised false"},
		{`side = CONFIG["image_size"]`, "image_size", "server.raised false"},
		{`x = table[name]`, "bridge", "request.raised false"},
	} {
		expect(t, Review([]Step{{Observation: o, Raised: raising(c.source, "KeyError: '"+c.key+"'")}}, Options{}), c.want)
	}
}

func TestAMissingKeyInTheServersOwnWords(t *testing.T) {
	for raised, want := range map[string]string{
		"ValueError: Missing required key 'a/b'": "a/b", `KeyError: "missing keys: ['top', 'side']"`: "top",
		"TypeError: f() missing 1 required positional argument: 'state'": "", `RuntimeError: Missing key(s) in state_dict: "w"`: "",
	} {
		if got, _ := MissingKey(raised); got != want {
			t.Errorf("%q: got %q", raised, got)
		}
	}
}

func TestAFormThatWasServedExplainsNoException(t *testing.T) {
	steps := sending("image", func(*decision.Observation) {})
	steps[7].Rows, steps[7].Raised = nil, "KeyError: 'past_images'"
	expect(t, Review(steps, Options{}))
	expect(t, Review(steps[7:], Options{}), "request.raised true")

	steps[7].Observation.Vectors[0].Numbers = decision.Float32([]float64{1, math.NaN(), 2}, 3)
	steps[7].Raised = "ValueError: cannot convert float NaN to integer"
	expect(t, Review(steps, Options{}), "state.finite true", "request.raised true: state is not finite")
}

func TestExceptionsThatOnlyLookLikeTheClients(t *testing.T) {
	step := sending("a b", func(o *decision.Observation) { o.Images[0].Pixels.Shape = []int64{1, 8, 32, 3} })[0]
	step.Rows, step.Raised = nil, "RuntimeError: out of memory for a block of size 20 MiB"
	expect(t, Review([]Step{step}, Options{}), "picture.axes false")
	for _, step.Raised = range []string{"ValueError: zero-dimensional arrays cannot be concatenated", "ValueError: 320 must match 1600"} {
		expect(t, Review([]Step{step}, Options{Batched: true}))
	}
}

func TestACameraThatGaveNone(t *testing.T) {
	o := parse(t, wire.JSON, []byte(`{"state": [1], "wrist_image": null}`))
	steps := []Step{{Observation: o, Raised: "AttributeError: 'NoneType' object has no attribute 'shape'"}}
	expect(t, Review(steps, Options{}), "request.raised true: wrist_image is None")
}

func TestWidthsThatDoNotBroadcastBesideARobot(t *testing.T) {
	const broadcast = "ValueError: operands could not be broadcast together with shapes "
	short := Step{Observation: parse(t, wire.JSON, []byte(`{"state": [0, 0, 50, 0, 1]}`)), Raised: broadcast + "(10,6) (5,)"}
	expect(t, Review([]Step{short}, describe(t, arm)), "state.width true", "request.raised true")
	ours := Step{Observation: parse(t, wire.JSON, []byte(`{"state": [0, 0, 50, 0]}`)), Ours: true, Raised: broadcast + "(4,) (6,)"}
	expect(t, Review([]Step{ours}, describe(t, arm)), "server.raised true: state has the robot's width")
	expect(t, Review([]Step{ours}, Options{}))
}
