// Package lean has the list of the engine that a page loads first.
package lean

import (
	"hostcheck/internal/engine"
	"hostcheck/internal/protocols/modelhost"
)

// Engine has only the whole engine's default contract, which most visitors come for.
var Engine = &engine.Engine{Contracts: []engine.Contract{modelhost.Contract}, Lean: true}
