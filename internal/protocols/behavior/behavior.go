// Package behavior puts together all that an engine needs for BEHAVIOR-1K's policy server.
//
//nolint:misspell // the contract is spelt as its makers spell it
package behavior

import (
	"hostcheck/checks"
	"hostcheck/checks/behavior"
	"hostcheck/checks/openpi"
	"hostcheck/checks/policywire"
	"hostcheck/contract/decision"
	"hostcheck/contract/wire"
	"hostcheck/internal/engine"
	"hostcheck/internal/refhost"
	"hostcheck/internal/refhost/policyhost"
)

// Contract is the protocol with its reference host.
var Contract = engine.Contract{Protocol: behavior.Protocol, Reference: server.Reference(), Relative: behavior.Relative}

var server = policyhost.Server{
	Wire: behavior.Wire, Declaration: wire.Obj(), Shape: []int64{behavior.Width},
	Reply: func(_ wire.Value, action decision.Numbers) any {
		return wire.Obj("action", openpi.Codec.Pack(action), "server_timing", wire.Obj("infer_ms", 0.0))
	},
	Raise: func(wire.Value, string) []policyhost.Output {
		return []policyhost.Output{{Close: &checks.Close{Code: 1011, Reason: "Internal server error. Traceback included in previous frame."}}}
	},
	Mistake: wire.Obj("robot_r1::proprio", openpi.Codec.Pack(openpi.Zeros("", 256).Numbers), "reset", false),
	Faults: []policyhost.Fault{{
		Fault:  refhost.Fails("whole-chunk", "behavior.actions.shape", "sends a chunk where one step is due"),
		Change: func(s *policyhost.Server) { s.Shape = []int64{16, behavior.Width} },
	}, {
		Fault:  refhost.Warns("padded", "behavior.actions.shape", "leaves the model's padding on its action"),
		Change: func(s *policyhost.Server) { s.Shape = []int64{32} },
	}, {
		Fault: refhost.Fails("answers-reset", "behavior.reset", "acknowledges a reset"),
		Change: func(s *policyhost.Server) {
			s.Answer = func(policywire.Kind, wire.Value) []policyhost.Output { return policyhost.Send(wire.Obj("ok", true)) }
		},
	}},
}
