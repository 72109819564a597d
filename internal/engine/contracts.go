// Package engine takes inputs or a URL and gives a report. The page, the JS
// API and the command all go through it, which is why they agree.
package engine

import (
	"fmt"
	"strings"

	"hostcheck/checks"
	"hostcheck/checks/benchkit"
	"hostcheck/checks/loongforge"
	"hostcheck/checks/modelhost"
	"hostcheck/contract/wire"
	"hostcheck/internal/refhost"
	benchkitref "hostcheck/internal/refhost/benchkit"
	loongforgeref "hostcheck/internal/refhost/loongforge"
	modelhostref "hostcheck/internal/refhost/modelhost"
)

// Contract is a protocol with its reference host.
type Contract struct {
	*checks.Protocol
	Reference refhost.Reference
}

// Contracts lists every contract. The first that takes a URL's scheme is its default.
var Contracts = []Contract{
	{modelhost.Protocol, modelhostref.Reference},
	{loongforge.Protocol, loongforgeref.Reference},
	{loongforge.OpenPI, loongforgeref.OpenPI},
	{benchkit.Protocol, benchkitref.Reference},
}

// Find looks a contract up by the name that --contract takes. "" is the first.
func Find(name string) (Contract, error) {
	var names []string
	for _, c := range Contracts {
		if c.Name == name || name == "" {
			return c, nil
		}
		names = append(names, c.Name)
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
	return refhost.Fault{}, fmt.Errorf("the %s reference host has no fault %s: choose one of %s", c.Name, wire.Quote(name), strings.Join(names, ", "))
}
