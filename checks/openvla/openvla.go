// Package openvla describes the wire of OpenVLA's deploy.py: POST /act, in JSON with json-numpy's arrays.
package openvla

import (
	"context"
	"slices"

	"hostcheck/checks"
	"hostcheck/checks/policywire"
	"hostcheck/checks/robot"
	"hostcheck/contract"
	"hostcheck/contract/decision"
	spec "hostcheck/contract/robot"
	"hostcheck/contract/wire"
)

const route = "/act"

// Wire is the description.
var Wire = &policywire.Wire{
	Protocol: checks.Protocol{
		Name: "openvla", Title: "OpenVLA server", Contract: "openvla.act", Schemes: []string{"http", "https"},
		Usage:  checks.Usage{Address: "http://127.0.0.1:8000", Routes: []string{route}},
		Detect: detect,
	},
	Transport: policywire.Post,
	Codec:     policywire.Codec{Format: wire.JSON, Pack: Pack},
	Recognise: recognise, Observe: observe, Adapt: adapt, Read: read, Raised: raised, Actions: actions,
	Rules: policywire.Rules{
		Errors: policywire.Rule{
			Rule: `An observation gets status 200, and not the string "error".`,
			Why:  `The stock server swallows every exception and answers "error" with status 200, which a client takes for its action.`,
		},
		Actions: policywire.Rule{
			Rule: `The reply is the action itself, or a list of them. It is JSON inside a string if the request was under "encoded".`,
			Why:  "The client hands the decoded reply to the robot as it is.",
		},
		Request: policywire.Rule{
			Rule:   `A request has an instruction, and its image is a uint8 array in json-numpy's form. "encoded" stands alone.`,
			Why:    `The server answers anything else with "error", and gives the reason only in its log.`,
			Review: reviewRequest,
		},
	},
}

// Protocol is the wire with its checks.
var Protocol = sparingOthers(policywire.New(Wire))

// detect finds the route by a GET, which it refuses. A POST would run the model.
func detect(ctx context.Context, survey *checks.Survey) string {
	get := func(path string) *checks.Exchange { return survey.Ask(ctx, checks.Call{Method: "GET", Path: path}) }
	// A model host that has lost its /healthz may have kept an /act beside its sessions.
	if survey.Health(ctx).Status() != 404 || get(route).Status() != 405 || get("/v1/sessions").Status() != 404 {
		return ""
	}
	return "the server has POST /act, and no /healthz"
}

// sparingOthers ends a run with no verdict if only the route spoke for this wire, and the reply does not.
func sparingOthers(p *checks.Protocol) *checks.Protocol {
	drive := p.Drive
	p.Drive = func(ctx context.Context, run *checks.Run) error {
		err := drive(ctx, run)
		t := run.Transcript
		isOwn := func(x *checks.Exchange) bool { return x.Status() == 200 && looksLikeReply(x.Body().Value()) }
		isAnswered := func(x *checks.Exchange) bool { return x.Status() == 200 }
		if run.Guessed && slices.ContainsFunc(t.Exchanges, isAnswered) && !slices.ContainsFunc(t.Exchanges, isOwn) {
			t.Exchanges, t.Error = nil, "this server has OpenVLA's route and other replies, so it is not judged. "+
				"If it is meant for OpenVLA's client, check it with --contract openvla"
		}
		return err
	}
	return p
}

func looksLikeReply(v wire.Value) bool {
	_, areNumbers := decision.ReadLists(v)
	return isPacked(v) || isPacked(v.At(0)) || v.Text() == "error" || v.Len() > 0 && areNumbers
}

func recognise(body *checks.Body) string {
	v := body.Value()
	inner := unquote(v)
	switch {
	case body.Format() != wire.JSON:
	case isPacked(inner) || isPacked(inner.At(0)) || v.Text() == "error":
		return policywire.RoleReply
	case v.Get("encoded").Kind() == wire.String:
		return policywire.RoleRequest
	case v.Get("image").Exists() && (v.Get("instruction").Exists() || isPacked(v.Get("image"))) || isPacked(v.Get("full_image")):
		return policywire.RoleRequest
	}
	return ""
}

// observe never counts as declared: a checkpoint may need an unnorm_key, and a fork has keys of its own.
func observe(_ wire.Value, described *spec.Robot) (o decision.Observation, declared bool) {
	prompt, _ := spec.Suggest(described, decision.Key{"instruction"})
	o, _ = spec.Suggest(robot.Resized(described), decision.Key{"image"})
	if described != nil && slices.ContainsFunc(described.Cameras, func(c spec.Camera) bool { return c.WireKey != nil }) {
		o = described.Observation()
	}
	o.Texts = prompt.Texts
	if described != nil && described.Dataset != "" {
		o.Texts = append(o.Texts, decision.Text{Key: decision.Key{"unnorm_key"}, Text: described.Dataset})
	}
	return o, false
}

// adapt names the dataset of OpenVLA's own example, since a checkpoint of several datasets raises without one.
func adapt(words string, o decision.Observation, _ *spec.Robot) (decision.Observation, bool) {
	if words != swallowed || len(o.Texts) > 1 {
		return o, false
	}
	o.Texts = append(slices.Clip(o.Texts), decision.Text{Key: decision.Key{"unnorm_key"}, Text: "bridge_orig"})
	return o, true
}

const swallowed = `status 200 with the string 'error', which hides an exception: the traceback is in the server's log, ` +
	`above 'Your request threw an error'. Often a key or the unnorm_key is wrong`

func raised(c *policywire.Call) string {
	if c.Reply.Value().Text() == "error" {
		return swallowed
	}
	return ""
}

func actions(c *policywire.Call, fs *contract.Findings) *decision.Numbers {
	const fix = "Return the action itself: JSONResponse(action), after json_numpy.patch()."
	reply := c.Reply.Value()
	rows, areNumbers := readNumbers(unquote(reply), reply)
	isQuoted, wantsQuoted := reply.Kind() == wire.String, c.Request.Value().Get("encoded").Exists()
	switch {
	case !areNumbers:
		fs.Fail(reply, "the reply must be an array of numbers whose bytes fill its shape, not %s", reply).WithFix(fix)
	case len(rows.Shape) == 0 || len(rows.Shape) > 2 || rows.Rows()*rows.Width() == 0:
		fs.Fail(reply, "the action has the shape %s, not [width] or [steps,width]", rows).WithFix("Drop the batch axis, and send at least one step.")
	case c.Request != nil && isQuoted && !wantsQuoted:
		fs.Fail(reply, "the action is JSON inside a string, and the request was not: the client gets a str").WithFix(fix)
	case wantsQuoted && !isQuoted:
		fs.Fail(reply, `the action is not inside a string, as the reply to "encoded" is: the client's loads raises TypeError`).
			WithFix("Return JSONResponse(json_numpy.dumps(action)) to such a request.")
	default:
		return &rows
	}
	return nil
}

func reviewRequest(c *policywire.Call, fs *contract.Findings) {
	request := c.Request.Value()
	payload, encoded := payloadOf(request), request.Get("encoded")
	at := func(v wire.Value) wire.Value { return placeOf(v, encoded) }
	if payload.Kind() != wire.Map || encoded.Exists() && request.Len() > 1 {
		fs.Fail(at(request), `must be one JSON object, which "encoded" may hold as a string with no key beside it`).
			WithFix(`Send the observation itself, or {"encoded": json_numpy.dumps(observation)}.`)
		return
	}
	// A fork has keys of its own, so a request that got actions had the right ones.
	if c.Reply != nil && raised(c) == "" && c.Status < 300 {
		return
	}
	if payload.Get("instruction").Kind() != wire.String {
		fs.Fail(at(request), `has no string under "instruction": the server raises`).WithFix(`Send the task as a str under "instruction".`)
	}
	image := payload.Get("image")
	pixels, _ := readNumbers(image, image)
	switch {
	case !image.Exists() && !payload.Get("full_image").Exists():
		fs.Fail(at(request), `has no "image": the stock server raises KeyError`).WithFix(`Send the picture under "image".`)
	case image.Exists() && !c.Request.Printed && pixels.DType != "uint8":
		fs.Fail(at(image), "must be a uint8 array in json-numpy's form: the server's Image.fromarray raises").
			WithFix("Call json_numpy.patch(), and send np.asarray(image, dtype=np.uint8).")
	}
}
