package modelhost

import (
	"slices"

	"hostcheck/checks"
	"hostcheck/contract"
	spec "hostcheck/contract/modelhost"
)

// advise adds what the contract allows and is probably a mistake.
func (e *evidence) advise(report *checks.Report) {
	add := func(id string, body *checks.Body, f contract.Finding) {
		told := slices.ContainsFunc(report.Advice, func(a checks.Advice) bool { return a.Message == f.Message })
		if !told && len(report.Advice) < 2*contract.MaxFindings {
			f.Level = contract.Warn
			report.Advise(adviceInfo(id), f.Message, f.Fix, body.Place(f))
		}
	}
	for _, d := range e.declarations {
		if d.health != nil {
			for _, f := range d.health.NearMisses.List {
				add("key.near_miss", d.body, *f)
			}
			for _, f := range spec.Milliseconds(d.object(), d.health.Declaration) {
				add("observation.milliseconds", d.body, *f)
			}
		}
	}
	for _, a := range e.answers {
		if !a.accepted {
			continue
		}
		for _, f := range spec.AnswerNearMisses(a.object()) {
			add("key.near_miss", a.body, *f)
		}
		plan := a.object().Get("trajectories").At(0)
		for _, mistake := range spec.PlanMistakes(drivenPlan(a), e.egoSpeed(a)) {
			// The decisions of one run repeat a mistake in slightly different figures.
			if e.live() && report.Advised(mistake.ID) {
				continue
			}
			add(mistake.ID, a.body, contract.Finding{Path: plan.Path(), Span: plan.Span(), Found: plan.String(), Message: mistake.Message, Fix: mistake.Fix})
		}
	}
	e.adviseRefusals(report)
}

// egoSpeed is the speed at which an answer was made, or nil if that is unknown.
func (e *evidence) egoSpeed(a *answer) *float64 {
	if e.live() && a.exchange != nil && (e.Options.Has(checks.ClientsOption.Name) || e.IsReplay()) {
		return new(speedOf(a.exchange))
	}
	if e.live() {
		return new(spec.EgoSpeed)
	}
	return e.Options.EgoSpeed
}

// drivenPlan is the plan that the vehicle would follow. It is empty if a check
// fails the plans or their cadence, since that finding is the one to act on,
// unless all that is wrong is the axes around the plans.
func drivenPlan(a *answer) spec.Plan {
	var cadence contract.Findings
	spec.ReviewCadence(&cadence, a.object())
	onlyNested := a.size.Nested && a.plans.Count() == 1
	if !a.accepted || a.plans.Failed() && !onlyNested || cadence.Failed() {
		return spec.Plan{}
	}
	plans, _ := spec.Plans(a.object(), 1)
	return plans[0]
}
