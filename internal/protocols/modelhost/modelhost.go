// Package modelhost puts together all that an engine needs for SimForge's model host.
package modelhost

import (
	"hostcheck/checks/modelhost"
	"hostcheck/checks/replay"
	"hostcheck/internal/engine"
	"hostcheck/internal/protocols/modelhost/kit"
	reference "hostcheck/internal/refhost/modelhost"
)

// Contract is simforge.model-host/v1.
var Contract = engine.Contract{Protocol: modelhost.Protocol, Reader: reader, Reference: reference.Reference, Kit: kit.Kit}

// Whole is [Contract] with what the lean engine has no room for.
func Whole() engine.Contract {
	modelhost.AddDeepProbes()
	replay.Extend(modelhost.Protocol, modelhost.ReplayWire())
	return Contract
}
