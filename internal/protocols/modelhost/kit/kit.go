// Package kit makes files to download from a model host's declaration: a
// capture kit for a host that the browser cannot reach, and a starter host.
package kit

import (
	"errors"
	"slices"

	"hostcheck/checks"
	"hostcheck/checks/modelhost"
	"hostcheck/contract"
	spec "hostcheck/contract/modelhost"
	"hostcheck/contract/wire"
	"hostcheck/internal/engine"
)

// Kit is what the page offers.
var Kit = &engine.Kit{Available: Available, Capture: Capture, Starter: Starter}

// Available reports whether a transcript holds a declaration that the files can be made from.
func Available(t *checks.Transcript) bool {
	_, _, err := declared(t)
	return err == nil
}

// declared finds the transcript's one declaration. A run would send nothing for one that fails.
func declared(t *checks.Transcript) (doc wire.Value, d spec.Declaration, err error) {
	bodies := t.BodiesWith(modelhost.Protocol.Page.DeclarationRoles)
	if t.Contract != modelhost.Protocol.Name || len(bodies) == 0 ||
		bodies[0].Value().Kind() != wire.Map || len(bodies[0].Data) > spec.MaxDeclaration {
		return doc, d, errors.New("this needs a /healthz declaration: paste one first")
	}
	doc = bodies[0].Value()
	if slices.ContainsFunc(bodies[1:], func(b *checks.Body) bool { return !b.Value().Exists() || wire.Diff(doc, b.Value()) != nil }) {
		return doc, d, errors.New("the declarations differ: keep only the one to use")
	}
	h := spec.ReviewHealth(doc, spec.Setting{ReplanEvery: t.Options.ReplanEvery, NoEdits: true})
	for _, part := range []*contract.Findings{&h.Shape, &h.Observation, &h.Horizon, &h.SampleCounts, &h.Rig} {
		if slices.ContainsFunc(part.List, func(f *contract.Finding) bool { return f.Level == contract.Fail }) {
			return doc, d, errors.New("the declaration fails a check: mend it first")
		}
	}
	return doc, h.Declaration, nil
}
