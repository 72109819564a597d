// Package openvla puts together all that an engine needs for OpenVLA's wire.
package openvla

import (
	"hostcheck/checks/openvla"
	"hostcheck/contract/decision"
	"hostcheck/contract/wire"
	"hostcheck/internal/engine"
	"hostcheck/internal/refhost"
	"hostcheck/internal/refhost/policyhost"
)

// Contract is the protocol with its reference host.
var Contract = engine.Contract{Protocol: openvla.Protocol, Reference: server.Reference()}

var server = policyhost.Server{
	Wire:  openvla.Wire,
	Shape: []int64{7},
	Reply: func(request wire.Value, action decision.Numbers) any {
		if request.Get("encoded").Exists() {
			return quoted(request, action)
		}
		return openvla.Pack(action)
	},
	Raise:   func(wire.Value, string) []policyhost.Output { return policyhost.Send("error") },
	Mistake: wire.Obj("image", "frame-0001.png", "instruction", "pick up the object"),
	Faults: []policyhost.Fault{
		{
			Fault: refhost.Fails("wrapped", "openvla.actions.shape", `puts the action under "action"`),
			Change: func(s *policyhost.Server) {
				s.Reply = func(_ wire.Value, action decision.Numbers) any { return wire.Obj("action", openvla.Pack(action)) }
			},
		},
		{
			Fault:  refhost.Fails("encoded-twice", "openvla.actions.shape", "returns json_numpy.dumps(action), which FastAPI encodes again"),
			Change: func(s *policyhost.Server) { s.Reply = quoted },
		},
	},
}

func quoted(_ wire.Value, action decision.Numbers) any {
	return string(wire.Encode(wire.JSON, openvla.Pack(action)))
}
