package engine

import (
	"fmt"
	"maps"
	"slices"

	"hostcheck/checks"
	"hostcheck/contract/wire"
)

// Options lists every option that some contract takes, once each.
func (e *Engine) Options() []*checks.Option {
	var all []*checks.Option
	for _, c := range e.Contracts {
		for _, option := range c.AllOptions() {
			if !slices.Contains(all, option) {
				all = append(all, option)
			}
		}
	}
	return all
}

// Taking names the contracts that take an option.
func (e *Engine) Taking(option *checks.Option) []string {
	var names []string
	for _, c := range e.Contracts {
		if c.Takes(option.Name) {
			names = append(names, c.Name)
		}
	}
	return names
}

// Validate reports the first option that is out of range, or that no contract has.
func (e *Engine) Validate(options checks.Options) error {
	if e.lacksOption(options) {
		return ErrNeedsWhole
	}
	if err := options.Validate(); err != nil {
		return err
	}
	known := e.Options()
	for _, name := range slices.Sorted(maps.Keys(options.More)) {
		i := slices.IndexFunc(known, func(o *checks.Option) bool { return o.Name == name })
		if i < 0 {
			return fmt.Errorf("there is no option %s", wire.Quote(name))
		}
		if err := known[i].Validate(options); err != nil {
			return err
		}
	}
	return nil
}
