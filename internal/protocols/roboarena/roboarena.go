// Package roboarena puts together all that an engine needs for RoboArena's policy server.
package roboarena

import (
	"hostcheck/checks/openpi"
	"hostcheck/checks/policywire"
	"hostcheck/checks/roboarena"
	"hostcheck/contract/decision"
	"hostcheck/contract/wire"
	"hostcheck/internal/engine"
	"hostcheck/internal/refhost"
	"hostcheck/internal/refhost/policyhost"
)

// Contract is the protocol with its reference host.
var Contract = engine.Contract{Protocol: roboarena.Protocol, Reference: server.Reference()}

var config = wire.Obj("image_resolution", []int{224, 224}, "needs_wrist_camera", true, "n_external_cameras", 1,
	"needs_stereo_camera", false, "needs_session_id", false, "action_space", "joint_position")

var server = policyhost.Server{
	Wire: roboarena.Wire, Declaration: config, Shape: []int64{8, 8},
	Reply: func(_ wire.Value, actions decision.Numbers) any {
		return wire.Obj("actions", openpi.Codec.Pack(actions))
	},
	Answer: func(policywire.Kind, wire.Value) []policyhost.Output {
		return []policyhost.Output{{Text: roboarena.ResetReply}}
	},
	Mistake: wire.Obj("observation/joint_position", openpi.Codec.Pack(openpi.Zeros("", 7).Numbers), "prompt", "pick up the cube"),
	Faults: []policyhost.Fault{{
		Fault:  refhost.Fails("extra-field", "roboarena.declaration", "declares a field that PolicyServerConfig does not have"),
		Change: func(s *policyhost.Server) { s.Declaration = config.With("model_name", "mine") },
	}, {
		Fault:  refhost.Fails("wrong-space", "roboarena.actions.shape", "declares a cartesian action space, and sends joints"),
		Change: func(s *policyhost.Server) { s.Declaration = config.With("action_space", "cartesian_velocity") },
	}, {
		Fault: refhost.Fails("bare-array", "roboarena.actions.shape", "sends the array with no map around it"),
		Change: func(s *policyhost.Server) {
			s.Reply = func(_ wire.Value, actions decision.Numbers) any { return openpi.Codec.Pack(actions) }
		},
	}, {
		Fault: refhost.Fails("reset-raises", "roboarena.reset", "has a reset that takes no argument"),
		Change: func(s *policyhost.Server) {
			s.Answer = func(policywire.Kind, wire.Value) []policyhost.Output {
				return policyhost.Crash("TypeError: reset() takes 1 positional argument but 2 were given")
			}
		},
	}},
}
