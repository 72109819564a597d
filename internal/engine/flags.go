package engine

import (
	"slices"

	"hostcheck/checks"
)

// FileFlags lists every contract's flags for saved input, once each.
func (e *Engine) FileFlags() []checks.FileFlag {
	var all []checks.FileFlag
	for _, c := range e.Contracts {
		for _, flag := range c.FileFlags {
			if !slices.Contains(all, flag) {
				all = append(all, flag)
			}
		}
	}
	return all
}

// keepGiven puts back what the user gave, where a saved run has brought its own options: those
// that bear on saved input, and those that the contract does not take, which the report names.
func (e *Engine) keepGiven(t *checks.Transcript, given checks.Options) {
	contract, err := e.Find(t.Contract)
	if err != nil {
		return // the report says so
	}
	for _, name := range contract.Unused(given) {
		t.Options.Copy(name, given)
	}
	for _, option := range contract.AllOptions() {
		if given.More[option.Name] != nil && option.In&checks.InSaved != 0 {
			t.Options.Copy(option.Name, given)
		}
	}
}
