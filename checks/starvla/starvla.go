// Package starvla describes the wire of starVLA's policy server: openpi's frames,
// with a batch of examples in each request and an envelope around each reply.
package starvla

import (
	"cmp"
	"regexp"

	"hostcheck/checks"
	"hostcheck/checks/openpi"
	"hostcheck/checks/policywire"
	"hostcheck/contract"
	"hostcheck/contract/decision"
	"hostcheck/contract/robot"
	"hostcheck/contract/wire"
)

// Env is what a server that unnormalises its actions calls itself. An older one leaves that to its client.
const Env = "starvla_policy_server"

// Protocol is the wire's checks and driver.
var Protocol = policywire.New(Wire)

// Wire is its description. It has no reset, and its client sends no pings.
var Wire = &policywire.Wire{
	Protocol: checks.Protocol{
		Name: "starvla", Title: "starVLA policy server", Contract: "starvla.policy",
		Usage: checks.Usage{Address: "ws://127.0.0.1:10093"},
	},
	Dialect: "starVLA", Transport: policywire.ServerFirst, Codec: openpi.Codec,
	Recognise: recognise, Kind: kind,
	Observe: observe, Write: writeExample, Envelope: envelope, Read: read,
	Raised: raised, Actions: readActions,
	Normalised: func(c *policywire.Call) bool { return actionsKey(c) == normalised },
	Rules: policywire.Rules{
		Declaration: policywire.Rule{
			Rule:   "The first frame is a map. If its env is " + Env + ", its action_chunk_size is a positive integer.",
			Why:    "The benchmarks' clients ask again after that many steps.",
			Review: reviewMetadata,
		},
		Errors: policywire.Rule{
			Rule: "An observation gets no reply with ok: false, and no traceback.",
			Why:  "The clients never read ok, so they end with KeyError: 'data'.",
		},
		Actions: policywire.Rule{
			Rule: "data.actions has the shape [B,T,D], with an item for each example and at least action_chunk_size rows. " +
				"An older server has data.normalized_actions.",
			Why: "The clients take item 0, and step through that many of its rows.",
		},
		Request: policywire.Rule{
			Rule:   "A client's inference decodes, and has a list of examples that each have an image and a lang, or an older server's batch_images.",
			Why:    "The server passes the request to the model as keyword arguments.",
			Review: reviewRequest,
		},
	},
}

const normalised = "normalized_actions"

func payload(request wire.Value) wire.Value {
	if inner := request.Get("payload"); inner.Exists() {
		return inner
	}
	return request
}

func recognise(body *checks.Body) string {
	switch v := body.Value(); {
	case v.Get("env").Text() == Env || v.Get("env").Text() == "simpler_env" || v.Get("training_data_mix").Exists():
		return policywire.RoleDeclaration
	case payload(v).Get("examples").At(0).Get("lang").Exists() || payload(v).Get("batch_images").Exists():
		return policywire.RoleRequest
	case v.Get("type").Text() == "inference_result" && v.Get("ok").Exists(), v.Get("data", normalised).Exists() && v.Get("ok").Exists():
		return policywire.RoleReply
	}
	return ""
}

func kind(request wire.Value) policywire.Kind {
	switch request.Get("type").Text() {
	case "", "infer", "predict_action":
		return policywire.Infer
	}
	return policywire.Other
}

// observe makes two views of the declared size. How many the model was trained on is not declared.
func observe(metadata wire.Value, _ *robot.Robot) (decision.Observation, bool) {
	side := func(i int) int {
		declared, _ := metadata.Get("training_obs_image_size").At(i).Int()
		return cmp.Or(int(min(max(declared, 0), 1920)), 224)
	}
	arm := robot.Robot{Cameras: []robot.Camera{{Key: "front", Height: side(0), Width: side(1)}, {Key: "wrist", Height: side(0), Width: side(1)}}}
	return arm.Observation(), false
}

// writeExample packs one example. Its pictures go by their order, and its state has an axis of time.
func writeExample(o decision.Observation) wire.Object {
	images := []any{}
	for _, image := range o.Images {
		if image.Pixels != nil {
			images = append(images, openpi.Codec.Pack(*image.Pixels))
		}
	}
	example := wire.Obj("image", images)
	if len(o.Texts) > 0 {
		example = example.With("lang", o.Texts[0].Text)
	}
	if len(o.Vectors) > 0 {
		state := o.Vectors[0].Numbers
		state.Shape = []int64{int64(state.Rows()), int64(state.Width())}
		example = example.With("state", openpi.Codec.Pack(state))
	}
	return example
}

func envelope(c policywire.Client, example wire.Object) wire.Object {
	request := wire.Obj("examples", []any{example}, "do_sample", false, "use_ddim", true, "num_ddim_steps", 10)
	metadata := c.Declaration
	if key := cmp.Or(metadata.Get("default_unnorm_key").Text(), metadata.Get("available_unnorm_keys").At(0).Text()); key != "" {
		request = request.With("unnorm_key", key)
	}
	if metadata.Get("env").Text() == Env {
		return request
	}
	// The oldest models take the same inputs under these names, and every model ignores the arguments that it does not know.
	older := map[any]string{"image": "batch_images", "lang": "instructions"}
	for _, field := range example {
		if name := older[field.Key]; name != "" {
			request = request.With(name, []any{field.Value})
		}
	}
	return request
}

func read(request wire.Value) decision.Observation {
	if examples := payload(request).Get("examples"); examples.Exists() {
		return decision.ReadObservation(examples.At(0))
	}
	return decision.ReadObservation(payload(request), "type", "request_id", "unnorm_key", "do_sample", "use_ddim", "num_ddim_steps")
}

// loneKey is str() of a KeyError, which is all that the server sends of one.
var loneKey = regexp.MustCompile(`^'[^']+'$`)

func raised(c *policywire.Call) string {
	reply := c.Reply.Value()
	if ok, isBool := reply.Get("ok").Bool(); !isBool || ok || reply.Get("data").Exists() {
		return ""
	}
	words := cmp.Or(reply.Get("error", "message").Text(), "ok: false, with no message")
	if loneKey.MatchString(words) {
		return "KeyError: " + words
	}
	return words
}

func actionsKey(c *policywire.Call) string {
	data := c.Reply.Value().Get("data")
	if c.Declaration.Get("env").Text() != Env && data.Get(normalised).Exists() && !data.Get("actions").Exists() {
		return normalised
	}
	return "actions"
}

func readActions(c *policywire.Call, fs *contract.Findings) *decision.Numbers {
	const fix = `Answer {"ok": True, "data": {"actions": batch}}, with the actions unnormalised.`
	reply := c.Reply.Value()
	if !reply.Get("data").Exists() {
		return openpi.Actions(fs, reply, "data", fix)
	}
	actions := openpi.Actions(fs, reply.Get("data"), actionsKey(c), fix)
	if actions == nil {
		return nil
	}
	steps, _ := c.Declaration.Get("action_chunk_size").Int()
	switch examples := int64(payload(c.Request.Value()).Get("examples").Len()); {
	case len(actions.Shape) != 3:
		fs.Fail(actions.Value, "has the shape %s, not [B,T,%d]: the client takes item 0 for the whole chunk", actions, actions.Width()).
			WithFix("Send one chunk for each example, with the batch axis in front.")
	case actions.Shape[0] < examples:
		fs.Fail(actions.Value, "has %s for %d examples", contract.Plural(actions.Shape[0], "chunk"), examples).WithFix("Send one chunk for each example.")
	case actions.Shape[1] < steps:
		fs.Fail(actions.Value, "has %s, and action_chunk_size is %d: the client raises IndexError", contract.Plural(actions.Shape[1], "row"), steps).
			WithFix("Declare the number of rows that the model gives.")
	}
	return actions
}

func reviewMetadata(c *policywire.Call, fs *contract.Findings) {
	const fix = "Declare the number of rows of a chunk as action_chunk_size."
	metadata := c.Reply.Value()
	size := metadata.Get("action_chunk_size")
	switch steps, _ := size.Finite(); {
	case metadata.Kind() != wire.Map:
		fs.Fail(metadata, "must be a map, not %s: the client reads it by key", metadata).WithFix("Send a dict.")
	case metadata.Get("env").Text() != Env:
	case !size.Exists():
		fs.Missing(contract.Fail, metadata, "action_chunk_size", "the client raises KeyError", fix)
	case steps < 1 && size.Kind() != wire.Map: // a map is a packed numpy scalar
		fs.Fail(size, "must be a positive integer, not %s: the client divides by it", size).WithFix(fix)
	}
}

func reviewRequest(c *policywire.Call, fs *contract.Findings) {
	const fix = `Send {"examples": [{"image": [view, ...], "lang": task}]}.`
	request := payload(c.Request.Value())
	if c.Kind != policywire.Infer || request.Get("batch_images").Exists() {
		return
	}
	if !request.Get("examples").Exists() {
		fs.Missing(contract.Fail, request, "examples", "predict_action raises TypeError", fix)
	}
	for _, example := range request.Get("examples").Items() {
		for _, key := range []string{"image", "lang"} {
			if !example.Get(key).Exists() {
				fs.Missing(contract.Fail, example, key, "the model raises KeyError", fix)
			}
		}
	}
}
