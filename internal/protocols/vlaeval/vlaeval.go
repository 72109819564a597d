// Package vlaeval puts together all that an engine needs for vla-eval's wire.
package vlaeval

import (
	"slices"

	"hostcheck/checks/policywire"
	"hostcheck/checks/vlaeval"
	"hostcheck/contract/decision"
	"hostcheck/contract/wire"
	"hostcheck/internal/engine"
	"hostcheck/internal/refhost"
	"hostcheck/internal/refhost/policyhost"
)

func part(name string, dims int, format string) wire.Object {
	return wire.Obj("name", name, "dims", dims, "format", format)
}

var hello = wire.Obj(
	"harness_version", "hostcheck", "protocol_version", 1, "model_server", "ReferenceHost", "capabilities", wire.Obj(),
	"action_spec", wire.Obj(
		"position", part("position", 3, "delta_xyz"),
		"rotation", part("rotation", 3, "axis_angle"),
		"gripper", part("gripper", 1, "binary_close_positive"),
	),
	"observation_spec", wire.Obj("image", part("image", 0, "rgb_hwc_uint8"), "language", part("language", 0, "language")),
)

// Contract is the protocol with its reference host.
var Contract = engine.Contract{Protocol: vlaeval.Protocol, Reference: reference()}

// reference gives the examples a fixed timestamp. They are part of the page, whose build must not change by the clock.
func reference() refhost.Reference {
	r := server.Reference()
	examples := r.Examples
	r.Examples = func() []refhost.Example {
		list := examples()
		for i, example := range list {
			message, _ := wire.Parse(wire.Msgpack, example.Data) // it was encoded just now
			at := message.Get("timestamp").Span()
			list[i].Data = slices.Replace(example.Data, at.Offset, at.End(), wire.Encode(wire.Msgpack, 1.7e9)...)
		}
		return list
	}
	return r
}

var server = policyhost.Server{
	Wire: vlaeval.Wire, Declaration: vlaeval.Message("hello", hello, 1), Shape: []int64{7},
	Reply: act, Answer: answer,
	Raise: func(request wire.Value, exception string) []policyhost.Output {
		return policyhost.Send(replyTo(request, "error", wire.Obj("error", "observation_failed: "+exception)))
	},
	Mistake: vlaeval.Message("predict", wire.Obj("task_description", "pick up the object"), 1),
	Faults: []policyhost.Fault{
		{Fault: refhost.Fails("answers-start", "vla-eval.reset", "answers episode_start"), Change: func(s *policyhost.Server) {
			s.Answer = func(kind policywire.Kind, request wire.Value) []policyhost.Output {
				if kind == policywire.Reset {
					return policyhost.Send(replyTo(request, "episode_start", wire.Obj()))
				}
				return answer(kind, request)
			}
		}},
		{Fault: refhost.Fails("no-timestamp", "vla-eval.reply.decodes", "leaves out the timestamp"), Change: func(s *policyhost.Server) {
			s.Reply = func(request wire.Value, actions decision.Numbers) any {
				return act(request, actions).(wire.Object).Without("timestamp")
			}
		}},
		{Fault: refhost.Warns("wrong-seq", "vla-eval.actions.shape", "sends seq 0 in every reply"), Change: func(s *policyhost.Server) {
			s.Reply = func(_ wire.Value, actions decision.Numbers) any { return act(wire.Value{}, actions) }
		}},
		{
			Fault:  refhost.Warns("wider-than-spec", "vla-eval.actions.shape", "declares 7 columns, and sends 8"),
			Change: func(s *policyhost.Server) { s.Shape = []int64{8} },
		},
	},
}

func replyTo(request wire.Value, kind string, payload wire.Object) wire.Object {
	seq, _ := request.Get("seq").Int()
	return vlaeval.Message(kind, payload, seq)
}

func act(request wire.Value, actions decision.Numbers) any {
	return replyTo(request, "action", wire.Obj("actions", vlaeval.Pack(actions)))
}

func answer(kind policywire.Kind, request wire.Value) []policyhost.Output {
	if kind != policywire.Hello {
		return nil
	}
	return policyhost.Send(replyTo(request, "hello", hello))
}
