// Package vlaeval describes the wire of the vla-eval harness: a WebSocket on which the client says hello first.
package vlaeval

import (
	"slices"
	"time"

	"hostcheck/checks"
	"hostcheck/checks/policywire"
	"hostcheck/contract"
	"hostcheck/contract/decision"
	"hostcheck/contract/wire"
)

// Wire is the description.
var Wire = &policywire.Wire{
	Protocol: checks.Protocol{
		Name: "vla-eval", Title: "vla-eval model server", Contract: "vla-eval.protocol/1",
		Usage: checks.Usage{Address: "ws://127.0.0.1:8000"},
	},
	Dialect:   "vla-eval",
	Transport: policywire.ClientFirst,
	Codec:     policywire.Codec{Format: wire.Msgpack, Review: reviewMessage, Pack: Pack},
	Recognise: recognise, Kind: kind,
	Unanswered: func(request wire.Value) bool {
		return kind(request) == policywire.Reset || kind(request) == policywire.Other
	},
	Hello: func(c policywire.Client) wire.Object {
		return Message("hello", wire.Obj("harness_version", "hostcheck", "protocol_version", 1), c.Sent+1)
	},
	Reset: func(c policywire.Client) wire.Object {
		return Message("episode_start", wire.Obj("task", wire.Obj("name", "pick up the object")), c.Sent+1)
	},
	Leave: func(c policywire.Client) wire.Object {
		return Message("episode_end", wire.Obj("success", false), c.Sent+1)
	},
	Envelope: func(c policywire.Client, o wire.Object) wire.Object { return Message("observation", o, c.Sent+1) },
	Observe:  observe, Adapt: adapt, StateInForms: true, Read: read, Raised: raised, Actions: actions,
	Identity: func(hello wire.Value) wire.Value { return hello.Get("payload") },
	Rules: policywire.Rules{
		Declaration: policywire.Rule{
			Rule:   "A hello is answered with a hello, whose payload is a map. Each of its specs has a name, dims and a format.",
			Why:    "The client raises at any other reply, and compares the specs with its benchmark's.",
			Review: reviewHello,
		},
		Errors: policywire.Rule{Rule: `An observation gets no message of the type "error".`, Why: "The client raises, and the episode is lost."},
		Actions: policywire.Rule{
			Rule: `The payload has one step or a chunk under "actions" or "action". Another width than the action spec's, type or seq warns.`,
			Why:  "The harness's benchmarks read those two keys, and the columns by position.",
		},
		Reset: policywire.Rule{Rule: "episode_start gets no reply.", Why: "The client reads none, and would take it for its first action."},
		Request: policywire.Rule{
			Rule: "A message has a type that the server knows, a payload, a seq and a timestamp.",
			Why:  "The server drops the connection at any other.",
		},
	},
}

// Protocol is the wire with its checks.
var Protocol = policywire.New(Wire)

var (
	fields = []string{"type", "payload", "seq", "timestamp"}
	types  = []string{"hello", "observation", "action", "episode_start", "episode_end", "error"}
)

// Message is the envelope of both directions.
func Message(kind string, payload, seq any) wire.Object {
	return wire.Obj("type", kind, "payload", payload, "seq", seq, "timestamp", float64(time.Now().Unix()))
}

func kind(request wire.Value) policywire.Kind {
	switch request.Get("type").Text() {
	case "hello":
		return policywire.Hello
	case "episode_start":
		return policywire.Reset
	case "episode_end", "error", "action":
		return policywire.Other
	}
	return policywire.Infer
}

func recognise(body *checks.Body) string {
	v := body.Value()
	payload, name := v.Get("payload"), v.Get("type").Text()
	switch {
	case !payload.Exists() || v.Get("request_id").Exists() || !v.Get("seq").Exists() && !slices.Contains(types, name):
		return ""
	case name == "hello" && (payload.Get("model_server").Exists() || payload.Get("action_spec").Exists()):
		return policywire.RoleDeclaration
	case name == "action" || name == "error" || payload.Get("actions").Exists():
		return policywire.RoleReply
	}
	return policywire.RoleRequest
}

func reviewMessage(fs *contract.Findings, message wire.Value) {
	const fix = "Pack every message with vla_eval.protocol.pack_message."
	if message.Kind() != wire.Map {
		fs.Fail(message, "a message must be a map, not %s", message).WithFix(fix)
		return
	}
	for _, field := range fields {
		if !message.Get(field).Exists() {
			fs.Missing(contract.Fail, message, field, "unpack_message raises ValueError", fix, fields...)
		}
	}
	if name := message.Get("type"); name.Exists() && !slices.Contains(types, name.Text()) {
		fs.Fail(name, "is %s, which unpack_message does not know", name).WithFix(fix)
	}
	reviewArrays(fs, message.Get("payload"))
}

func reviewHello(c *policywire.Call, fs *contract.Findings) {
	reply := c.Reply.Value()
	payload := reply.Get("payload")
	if reply.Get("type").Text() != "hello" || payload.Kind() != wire.Map {
		fs.Fail(reply.Get("type"), `is %s, and the client raises unless it is "hello" with a map as its payload`, reply.Get("type")).
			WithFix("Answer a hello with a hello.")
	}
	for _, side := range []string{"action_spec", "observation_spec"} {
		for _, part := range payload.Get(side).Entries() {
			if !part.Get("name").Exists() || part.Get("dims").Kind() != wire.Int || !part.Get("format").Exists() {
				fs.Warn(part, "needs a name, whole dims and a format: the harness skips its comparison of the specs").
					WithFix("Send DimSpec.to_dict() for each part.")
			}
		}
	}
}

func raised(c *policywire.Call) string {
	reply := c.Reply.Value()
	if reply.Get("type").Text() != "error" {
		return ""
	}
	if words := reply.Get("payload", "error").Text(); words != "" {
		return words
	}
	return reply.String()
}

func actions(c *policywire.Call, fs *contract.Findings) *decision.Numbers {
	const fix = `Return {"actions": array}, of the shape [width] or [steps,width].`
	reply := c.Reply.Value()
	value := reply.Get("payload", "actions")
	if !value.Exists() {
		value = reply.Get("payload", "action")
	}
	rows, areNumbers := decision.ReadNumbers(value)
	switch {
	case !value.Exists():
		fs.Fail(reply.Get("payload"), `has neither "actions" nor "action": the benchmark gets None`).WithFix(fix)
	case !areNumbers:
		fs.Fail(value, "must be an array of numbers, not %s", value).WithFix(fix)
	case len(rows.Shape) == 0 || len(rows.Shape) > 2 || rows.Rows()*rows.Width() == 0:
		fs.Fail(value, "has the shape %s, which is neither a step nor a chunk", rows).WithFix(fix)
	default:
		reviewAction(c, fs, rows)
		return &rows
	}
	return nil
}

// reviewAction finds what differs and runs.
func reviewAction(c *policywire.Call, fs *contract.Findings, rows decision.Numbers) {
	reply, sent := c.Reply.Value(), c.Request.Value().Get("seq")
	if name := reply.Get("type"); name.Text() != "action" {
		fs.Warn(name, `is %s, not "action": a client in live mode ignores the message`, name).WithFix(`Send the type "action".`)
	}
	if seq := reply.Get("seq"); sent.Exists() && wire.Diff(seq, sent) != nil {
		fs.Warn(seq, "is %s, and the observation had %s: the client logs a mismatch", seq, sent).WithFix("Echo the observation's seq.")
	}
	if width := declaredWidth(c.Declaration); width > 0 && width != int64(rows.Width()) {
		fs.Warn(rows.Value, "is %d wide, and the action spec's dims add up to %d", rows.Width(), width).
			WithFix("Make get_action_spec() describe what the server sends.")
	}
}

// declaredWidth is 0 if the action spec leaves it open.
func declaredWidth(hello wire.Value) (width int64) {
	for _, part := range hello.Get("payload", "action_spec").Entries() {
		dims, _ := part.Get("dims").Int()
		if dims <= 0 {
			return 0
		}
		width += dims
	}
	return width
}
