package modelhost

import (
	"slices"

	"hostcheck/checks"
	"hostcheck/contract"
	spec "hostcheck/contract/modelhost"
)

// advice gathers what the contract allows and is probably a mistake.
func (e *evidence) advice() []checks.Advice {
	var all []checks.Advice
	add := func(id string, body *checks.Body, f contract.Finding) {
		if !slices.ContainsFunc(all, func(a checks.Advice) bool { return a.Message == f.Message }) && len(all) < 2*contract.MaxFindings {
			all = append(all, checks.Advice{ID: id, Message: f.Message, Fix: f.Fix, Findings: []checks.Finding{body.Place(f)}})
		}
	}
	for _, d := range e.declarations {
		if d.health != nil {
			for _, f := range spec.HealthNearMisses(d.object()) {
				add("key.near_miss", d.body, *f)
			}
		}
	}
	for _, a := range e.answers {
		if a.accepted {
			for _, f := range spec.AnswerNearMisses(a.object()) {
				add("key.near_miss", a.body, *f)
			}
		}
	}
	return all
}
