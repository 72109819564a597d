// Package benchkit puts together all that an engine needs for benchkit's SIM server.
package benchkit

import (
	"hostcheck/checks/benchkit"
	"hostcheck/internal/engine"
	reference "hostcheck/internal/refhost/benchkit"
)

// Contract is starvla-rsi.sim-server/v1, with its run records.
var Contract = engine.Contract{Protocol: benchkit.Protocol, Reader: reader, Reference: reference.Reference}
