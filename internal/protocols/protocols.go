// Package protocols has the one list of hostcheck's protocols.
package protocols

import (
	"hostcheck/checks/unjudged"
	"hostcheck/internal/engine"
	"hostcheck/internal/protocols/behavior"
	"hostcheck/internal/protocols/benchkit"
	"hostcheck/internal/protocols/loongforge"
	"hostcheck/internal/protocols/modelhost"
	"hostcheck/internal/protocols/roboarena"
	"hostcheck/internal/protocols/starvla"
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
	},
	Named: unjudged.Servers,
}
