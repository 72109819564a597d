// Package gr00t puts together all that an engine needs for GR00T's wire.
package gr00t

import (
	"slices"

	"hostcheck/checks/gr00t"
	"hostcheck/checks/policywire"
	"hostcheck/contract/decision"
	"hostcheck/contract/wire"
	"hostcheck/internal/engine"
	"hostcheck/internal/refhost"
	"hostcheck/internal/refhost/policyhost"
)

func modality(steps int, keys ...string) wire.Object {
	indices := make([]int, steps)
	for i := range indices {
		indices[i] = i
	}
	return wire.Obj("__ModalityConfig__", true, "as_json", wire.Obj("delta_indices", indices, "modality_keys", keys))
}

var modalities = wire.Obj(
	"video", modality(1, "front", "wrist"), "state", modality(1, "single_arm", "gripper"),
	"action", modality(16, "single_arm", "gripper"), "language", modality(1, "annotation.human.task_description"),
)

// Contract is the protocol with its reference host.
var Contract = engine.Contract{Protocol: gr00t.Protocol, Reference: guardedReference()}

// guardedReference is a host that wants its token, if it has one, as api_token.
func guardedReference() refhost.Reference {
	reference := server("").Reference()
	reference.New = func(config refhost.Config) refhost.Host { return server(config.Token).Reference().New(config) }
	return reference
}

func failure(words string) wire.Object { return wire.Obj("error", words) }

func server(token string) policyhost.Server {
	guarded := func(request wire.Value, reply any) any {
		if token != "" && request.Get("api_token").Text() != token {
			return failure("Unauthorized: Invalid API token")
		}
		return reply
	}
	return policyhost.Server{
		Wire: gr00t.Wire, Declaration: modalities, Shape: []int64{1, 16, 7},
		Reply: func(request wire.Value, actions decision.Numbers) any {
			return guarded(request, []any{byKey(actions), wire.Obj()})
		},
		Raise: func(_ wire.Value, exception string) []policyhost.Output { return policyhost.Send(failure(exception)) },
		Answer: func(_ policywire.Kind, request wire.Value) []policyhost.Output {
			return policyhost.Send(guarded(request, answer(request.Get("endpoint").Text())))
		},
		Mistake: wire.Obj("endpoint", "get_action", "data", wire.Obj("observation",
			wire.Obj("state", wire.Obj("gripper", gr00t.Pack(decision.Float64([]float64{0.5}, 1)))))),
		Faults: faults,
	}
}

func answer(endpoint string) wire.Object {
	switch endpoint {
	case "ping":
		return wire.Obj("status", "ok", "message", "Server is running")
	case "get_modality_config":
		return modalities
	case "reset":
		return wire.Obj()
	}
	return failure("Unknown endpoint: " + endpoint)
}

// byKey parts the last column from the others.
func byKey(actions decision.Numbers) wire.Object {
	var arm, gripper []float64
	last, axes := actions.Width()-1, actions.Shape[:len(actions.Shape)-1]
	for _, row := range actions.Table(actions.Rows(), actions.Width()) {
		arm, gripper = append(arm, row[:last]...), append(gripper, row[last])
	}
	return wire.Obj(
		"single_arm", gr00t.Pack(decision.Float32(arm, slices.Concat(axes, []int64{int64(last)})...)),
		"gripper", gr00t.Pack(decision.Float32(gripper, slices.Concat(axes, []int64{1})...)),
	)
}

var faults = []policyhost.Fault{
	{Fault: refhost.Fails("no-info", "gr00t.actions.shape", "returns the actions without their info"), Change: func(s *policyhost.Server) {
		s.Reply = func(_ wire.Value, actions decision.Numbers) any { return byKey(actions) }
	}},
	{Fault: refhost.Fails("no-gripper", "gr00t.actions.shape", "leaves out a declared action key"), Change: func(s *policyhost.Server) {
		s.Reply = func(_ wire.Value, actions decision.Numbers) any {
			return []any{byKey(actions).Without("gripper"), wire.Obj()}
		}
	}},
	{
		Fault:  refhost.Warns("short-chunk", "gr00t.actions.shape", "declares 16 steps, and sends 8"),
		Change: func(s *policyhost.Server) { s.Shape = []int64{1, 8, 7} },
	},
	{Fault: refhost.Fails("no-reset", "gr00t.reset", "has no reset endpoint"), Change: func(s *policyhost.Server) {
		sound := s.Answer
		s.Answer = func(kind policywire.Kind, request wire.Value) []policyhost.Output {
			if kind == policywire.Reset {
				return policyhost.Send(failure("Unknown endpoint: reset"))
			}
			return sound(kind, request)
		}
	}},
}
