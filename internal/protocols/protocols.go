// Package protocols has the one list of hostcheck's protocols.
package protocols

import (
	"hostcheck/checks/unjudged"
	"hostcheck/internal/engine"
	"hostcheck/internal/protocols/behavior"
	"hostcheck/internal/protocols/benchkit"
	"hostcheck/internal/protocols/gr00t"
	"hostcheck/internal/protocols/loongforge"
	"hostcheck/internal/protocols/modelhost"
	"hostcheck/internal/protocols/openvla"
	"hostcheck/internal/protocols/roboarena"
	"hostcheck/internal/protocols/starvla"
	"hostcheck/internal/protocols/vlaeval"
)

// All is the whole engine.
var All = &engine.Engine{
	Contracts: []engine.Contract{
		modelhost.Whole(),
		loongforge.Contract,
		loongforge.OpenPI,
		benchkit.Contract,
		starvla.Contract,
		roboarena.Contract,
		behavior.Contract,
		vlaeval.Contract,
		gr00t.Contract,
		openvla.Contract,
	},
	Named: unjudged.Servers,
}
