// Package starvla puts together all that an engine needs for starVLA's policy server.
package starvla

import (
	"hostcheck/checks/openpi"
	"hostcheck/checks/policywire"
	"hostcheck/checks/starvla"
	"hostcheck/contract/decision"
	"hostcheck/contract/wire"
	"hostcheck/internal/engine"
	"hostcheck/internal/refhost"
	"hostcheck/internal/refhost/policyhost"
)

// Contract is the protocol with its reference host.
var Contract = engine.Contract{Protocol: starvla.Protocol, Reference: server.Reference()}

var metadata = wire.Obj("env", starvla.Env, "action_chunk_size", 8, "available_unnorm_keys", []any{"franka"}, "default_unnorm_key", "franka")

func envelope(request wire.Value, kind string, ok bool) wire.Object {
	status, id := "error", "default"
	if ok {
		status = "ok"
	}
	if given := request.Get("request_id"); given.Exists() {
		id = given.Text()
	}
	return wire.Obj("status", status, "ok", ok, "type", kind, "request_id", id)
}

func refuse(request wire.Value, kind, message string) []policyhost.Output {
	return policyhost.Send(envelope(request, kind, false).With("error", wire.Obj("message", message)))
}

func replyUnder(key string) func(wire.Value, decision.Numbers) any {
	return func(request wire.Value, actions decision.Numbers) any {
		return envelope(request, "inference_result", true).With("data", wire.Obj(key, openpi.Codec.Pack(actions)))
	}
}

var server = policyhost.Server{
	Wire: starvla.Wire, Declaration: metadata, Shape: []int64{1, 8, 7}, Reply: replyUnder("actions"),
	Raise: func(request wire.Value, exception string) []policyhost.Output {
		return refuse(request, "inference_result", exception)
	},
	Answer: func(_ policywire.Kind, request wire.Value) []policyhost.Output {
		if request.Get("type").Text() == "ping" {
			return policyhost.Send(envelope(request, "ping", true))
		}
		return refuse(request, "unknown", "Unsupported message type")
	},
	Mistake: wire.Obj("examples", []any{wire.Obj("images", []any{}, "lang", "pick up the cube")}),
	Faults: []policyhost.Fault{{
		Fault:  refhost.Fails("no-chunk-size", "starvla.declaration", "does not declare action_chunk_size"),
		Change: func(s *policyhost.Server) { s.Declaration = metadata.Without("action_chunk_size") },
	}, {
		Fault:  refhost.Fails("short-chunk", "starvla.actions.shape", "sends fewer rows than it declares"),
		Change: func(s *policyhost.Server) { s.Shape = []int64{1, 4, 7} },
	}, {
		Fault:  refhost.Fails("no-batch-axis", "starvla.actions.shape", "sends the chunk with no batch axis"),
		Change: func(s *policyhost.Server) { s.Shape = []int64{8, 7} },
	}, {
		Fault:  refhost.Fails("left-normalised", "starvla.actions.shape", "sends the model's normalized_actions as they are"),
		Change: func(s *policyhost.Server) { s.Reply = replyUnder("normalized_actions") },
	}},
}
