// Package engine takes inputs or a URL and gives a report. The page, the JS
// API and the command all go through it, which is why they agree.
package engine

import (
	"context"
	"fmt"
	"strings"

	"hostcheck/checks"
	"hostcheck/checks/unjudged"
	"hostcheck/contract/wire"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/refhost"
)

// Contract is a protocol with its reference host.
type Contract struct {
	*checks.Protocol
	Reader    intake.Reader
	Reference refhost.Reference
	// Relative names another contract on the same kind of wire that a transcript shows, and says in a clause how. It may be nil.
	Relative func(*checks.Transcript) (contract, sign string)
	// Hail is [checks.Run.Hail] for the relatives that wait for their client. It may be nil.
	Hail func(context.Context, *checks.Run) (contract string)
	// Kit may be nil.
	Kit *Kit
}

// Engine is the protocols that it knows. Package protocols has the list of them all.
type Engine struct {
	// Contracts are those that it judges. The first that takes a URL's scheme is its default.
	Contracts []Contract
	// Named are the servers that it recognises and does not judge.
	Named []unjudged.Server
	// Lean marks an engine that has only the first of the contracts. It answers what the whole
	// engine would, or else returns [ErrNeedsWhole].
	Lean bool
}

// Find looks a contract up by the name that --contract takes. "" is the first.
func (e *Engine) Find(name string) (Contract, error) {
	var names []string
	for _, c := range e.Contracts {
		if c.Name == name || name == "" {
			return c, nil
		}
		names = append(names, c.Name)
	}
	if e.Lean {
		return Contract{}, ErrNeedsWhole
	}
	return Contract{}, fmt.Errorf("there is no contract %s: choose one of %s", wire.Quote(name), strings.Join(names, ", "))
}

// Fault looks a fault of the reference host up by its name. "" is the sound host.
func (c Contract) Fault(name string) (refhost.Fault, error) {
	var names []string
	for _, fault := range c.Reference.Faults {
		if fault.Name == name {
			return fault, nil
		}
		names = append(names, fault.Name)
	}
	if name == "" {
		return refhost.Fault{}, nil
	}
	return refhost.Fault{}, fmt.Errorf("the %s reference host has no fault %s: choose one of %s",
		c.Name, wire.Quote(name), strings.Join(names, ", "))
}
