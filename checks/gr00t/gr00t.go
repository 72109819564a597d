// Package gr00t describes the wire of NVIDIA's GR00T policy server: msgpack over ZeroMQ's REQ/REP.
// Its endpoint "kill" stops the server, and is never called.
package gr00t

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/checks/policywire"
	"hostcheck/checks/robot"
	"hostcheck/contract"
	"hostcheck/contract/decision"
	"hostcheck/contract/ndarray"
	"hostcheck/contract/wire"
)

// Wire is the description.
var Wire = &policywire.Wire{
	Protocol: checks.Protocol{
		Name: "gr00t", Title: "GR00T policy server", Contract: "gr00t.policy", Schemes: []string{"tcp"},
		Usage:  checks.Usage{Address: "tcp://127.0.0.1:5555"},
		Detect: detect,
	},
	Transport: policywire.RequestReply,
	Codec:     policywire.Codec{Format: wire.Msgpack, Review: reviewArrays, Pack: Pack},
	Robot:     robot.Wire{Batched: true},
	Recognise: recognise, Kind: kind,
	Hello: func(c policywire.Client) wire.Object { return request(c, "get_modality_config", nil) },
	Reset: func(c policywire.Client) wire.Object {
		if isFirstRelease(c.Declaration) {
			return request(c, "ping", nil) // it has no reset
		}
		return request(c, "reset", wire.Obj("options", nil))
	},
	ResetIsShared: true,
	Observe:       observe, Adapt: adapt, Write: write, Envelope: envelope, Read: read,
	Rekey: rekey, Raised: raised, Actions: actions,
	Locked: func(c *policywire.Call) bool { return strings.HasPrefix(raised(c), "Unauthorized") },
	Rules: policywire.Rules{
		Declaration: policywire.Rule{
			Rule:   "get_modality_config gives a map, in which each modality is a packed ModalityConfig with its keys and delta indices.",
			Why:    "The client builds a ModalityConfig of each, and reads from them what to send.",
			Review: reviewConfig,
		},
		Errors: policywire.Rule{Rule: `get_action gets no reply with the key "error".`, Why: "The client raises RuntimeError."},
		Actions: policywire.Rule{
			Rule: "The reply is [actions, info], with a [batch,steps,width] array for each declared action key. " +
				"In N1.5 it is the actions alone, and the batch axis is optional. Another number of steps than declared warns.",
			Why: "The client unpacks the pair, and its caller looks each key up.",
		},
		Reset: policywire.Rule{Rule: "reset is answered, with no error.", Why: "An evaluation calls it before each episode."},
		Request: policywire.Rule{
			Rule:   "A request is a map. In a nested observation, video is uint8 [B,T,H,W,3] and state is float32 [B,T,D].",
			Why:    "The stock policy asserts each of those.",
			Review: reviewRequest,
		},
	},
}

// Protocol is the wire with its checks.
var Protocol = policywire.New(Wire)

// detect pings a ZeroMQ port, with no token.
func detect(ctx context.Context, survey *checks.Survey) string {
	if !survey.GreetsAsZeroMQ(ctx) {
		return ""
	}
	ping := wire.Encode(wire.Msgpack, wire.Obj("endpoint", "ping"))
	reply := survey.Call(ctx, "tcp", ping).Value()
	if !reply.Exists() {
		reply = survey.Call(ctx, "tcp", ping).Value() // libzmq may drop one reply after an HTTP request
	}
	if reply.Get("message").Text() == "Server is running" || reply.Get("error").Text() == "Unauthorized: Invalid API token" {
		return "a ZeroMQ socket answers a ping as GR00T's does"
	}
	return ""
}

func request(c policywire.Client, endpoint string, data wire.Object) wire.Object {
	message := wire.Obj("endpoint", endpoint)
	if data != nil {
		message = message.With("data", data)
	}
	if c.Token != "" {
		message = message.With("api_token", c.Token)
	}
	return message
}

// rekey replaces the token of a recording, which is masked.
func rekey(c policywire.Client, recorded []byte) []byte {
	v, _ := wire.Parse(wire.Msgpack, recorded)
	if c.Token == "" || v.Kind() != wire.Map {
		return recorded
	}
	var message wire.Object
	for key, value := range v.Entries() {
		message = append(message, wire.Field{Key: key.Text(), Value: wire.Raw(value.Raw())})
	}
	return wire.Encode(wire.Msgpack, message.With("api_token", c.Token))
}

func kind(request wire.Value) policywire.Kind {
	switch request.Get("endpoint").Text() {
	case "get_action", "":
		return policywire.Infer
	case "get_modality_config":
		return policywire.Hello
	case "reset":
		return policywire.Reset
	}
	return policywire.Other
}

func recognise(body *checks.Body) string {
	v := body.Value()
	endpoint := v.Get("endpoint").Text()
	switch {
	case slices.Contains([]string{"get_action", "get_modality_config", "ping", "kill"}, endpoint), endpoint == "reset" && v.Get("data").Exists():
		return policywire.RoleRequest
	case isConfig(v.Get("video")) || isConfig(v.Get("action")):
		return policywire.RoleDeclaration
	case v.Len() == 2 && v.At(0).Len() > 0 && v.At(0).Kind() == wire.Map && v.At(1).Kind() == wire.Map && (v.Format() == wire.Msgpack || body.Printed):
		return policywire.RoleReply
	case v.Len() == 1 && v.Get("error").Kind() == wire.String && v.Format() == wire.Msgpack:
		return policywire.RoleReply
	}
	for key := range v.Entries() {
		if strings.HasPrefix(key.Text(), "action.") {
			return policywire.RoleReply
		}
	}
	return ""
}

func raised(c *policywire.Call) string {
	switch problem := c.Reply.Value().Get("error"); {
	case problem.Text() != "":
		return problem.Text()
	case problem.Exists():
		return "an exception with no message"
	case c.Reply != nil && string(c.Reply.Data) == "ERROR":
		return "ERROR"
	}
	return ""
}

// reviewArrays finds the arrays that no release of the client reads.
func reviewArrays(fs *contract.Findings, v wire.Value) {
	const fix = "Pack messages with GR00T's MsgSerializer."
	array, isPacked := ndarray.Read(v)
	_, _, readable := array.Reader()
	switch {
	case isPacked && array.Codec == ndarray.Marked:
		fs.Fail(v, "is packed as __ndarray__, which GR00T leaves as a dict: it reads msgpack-numpy's arrays, or .npy files").WithFix(fix)
	case isPacked && !readable && array.Data != nil && strings.Contains(array.DType, "float"):
		fs.Fail(v, "is %s, which its %d bytes do not fill", array, len(array.Data)).WithFix(fix)
	case !isPacked && !v.OnlyNumbers():
		for _, inner := range v.Entries() {
			reviewArrays(fs, inner)
		}
		for _, inner := range v.Items() {
			reviewArrays(fs, inner)
		}
	}
}

func reviewRequest(c *policywire.Call, fs *contract.Findings) {
	message := c.Request.Value()
	if message.Kind() != wire.Map {
		fs.Fail(message, "a request must be a map, not %s", message).WithFix(`Send {"endpoint": …, "data": …}.`)
	}
	if c.Reply != nil && raised(c) == "" {
		return // the policy is not strict
	}
	for _, want := range []struct {
		modality, dtype, shape string
		rank                   int
	}{{"video", "uint8", "[B,T,H,W,3]", 5}, {"state", "float32", "[B,T,D]", 3}} {
		for _, v := range message.Get("data", "observation", want.modality).Entries() {
			n, areNumbers := decision.ReadNumbers(v)
			if areNumbers && (len(n.Shape) != want.rank || n.DType != want.dtype && !c.Request.Printed) {
				fs.Fail(v, "is %s, and the policy asserts an array of %s %s", strings.TrimSpace(n.DType+" "+n.String()), want.dtype, want.shape).
					WithFix("Convert it to " + want.dtype + ", with the batch and time axes in front: array[None, None].")
			}
		}
	}
}

func actions(c *policywire.Call, fs *contract.Findings) *decision.Numbers {
	reply := c.Reply.Value()
	isPair := reply.Kind() == wire.Array && reply.Len() == 2
	sent := c.Request.Value().Get("data")
	byKey := reply
	if isPair {
		byKey = reply.At(0)
	}
	switch {
	case !isPair && sent.Get("observation").Exists():
		fs.Fail(reply, "the reply must be the pair [actions, info], which the client unpacks, not %s", reply).WithFix("Return (actions, {}).")
		return nil
	case isPair && isFirstRelease(c.Declaration):
		fs.Fail(reply, "the reply is a pair, and the client of this modality config reads a map").WithFix("Return the actions alone.")
		return nil
	case byKey.Kind() != wire.Map || byKey.Len() == 0:
		fs.Fail(byKey, "must be a map with an array for each action key, not %s", byKey).WithFix("Return the actions by key.")
		return nil
	}
	parts := actionParts(fs, byKey, readConfig(c.Declaration, "action"), isPair)
	if fs.Failed() {
		return nil
	}
	return join(byKey, parts)
}

// actionParts reads the arrays, in the declared order or else in the reply's.
func actionParts(fs *contract.Findings, byKey wire.Value, declared config, isBatched bool) (parts []decision.Numbers) {
	keys := declared.keys
	if keys == nil {
		for key := range contract.Keys(byKey) {
			keys = append(keys, key.Text())
		}
	}
	values := map[string]wire.Value{}
	for key, value := range byKey.Entries() {
		if name, isString := key.Str(); isString {
			values[name] = value
		}
	}
	for _, key := range keys {
		value := cmp.Or(values[key], values["action."+key])
		n, areNumbers := decision.ReadNumbers(value)
		// N1.5 squeezes a part of one column.
		if areNumbers && !isBatched && len(n.Shape) == 1 {
			n.Shape = []int64{n.Shape[0], 1}
		}
		switch rank := len(n.Shape); {
		case !value.Exists():
			fs.Missing(contract.Fail, byKey, key, "the modality config declares it", "Send every declared action key.", keys...)
		case !areNumbers && declared.keys == nil && len(parts) > 0:
		case !areNumbers:
			fs.Fail(value, "must be an array of numbers, not %s", value).WithFix("Send a float32 array in C order.")
		case rank != 3 && (isBatched || rank != 2) || n.Rows()*n.Width() == 0:
			fs.Fail(value, "has the shape %s, not [batch,steps,width]", n).WithFix("Keep one batch axis and one time axis.")
		default:
			if declared.steps > 0 && stepsOf(n) != declared.steps {
				fs.Warn(value, "has %d steps, and the modality config declares %d", stepsOf(n), declared.steps).
					WithFix("Send a step for each of the action's delta_indices.")
			}
			parts = append(parts, n)
		}
	}
	return parts
}

func stepsOf(n decision.Numbers) int { return int(n.Shape[len(n.Shape)-2]) }

// join puts the parts side by side, for the first of the batch.
func join(place wire.Value, parts []decision.Numbers) *decision.Numbers {
	steps := stepsOf(slices.MinFunc(parts, func(a, b decision.Numbers) int { return stepsOf(a) - stepsOf(b) }))
	rows := make([][]decision.Cell, steps)
	for _, part := range parts {
		i := 0
		for cell := range part.Cells {
			row := i / part.Width()
			if row == steps {
				break
			}
			rows[row] = append(rows[row], cell)
			i++
		}
	}
	return &decision.Numbers{Value: place, Shape: []int64{int64(steps), int64(len(rows[0]))}, Cells: slices.Values(slices.Concat(rows...))}
}
