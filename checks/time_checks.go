package checks

import (
	"fmt"
	"math"
	"slices"

	"hostcheck/contract"
)

// BudgetCheck describes the check that --budget-ms adds.
var BudgetCheck = Info{
	ID: "time.budget", Party: Server,
	Rule: "With --budget-ms, the 99th percentile of the decisions, the first one apart, is within the budget.",
	Why:  "A control loop stalls on every late answer, and a mean hides them.",
}

// GrowthAdvice describes the advice on a host that slows down.
var GrowthAdvice = Info{
	ID: "time.growing", Party: Server,
	Rule: "Over 50 decisions or more, the time of a decision does not keep growing.",
	Why:  "A history or a cache that is never cut costs little in a short test, and ends a long evaluation.",
}

// judgeTime adds to a report what is true of any policy's decisions over a run.
func (t *Transcript) judgeTime(r *Report, decisions []Decision) {
	r.Timings = t.timings(decisions)
	if t.Options.Has(BudgetOption.Name) {
		budget := Check[[]Decision]{Info: BudgetCheck, Run: func(decisions []Decision, o *Outcome) { t.checkBudget(o, r.Timings, decisions) }}
		if len(t.Pending) > 0 {
			budget.Phase = t.Pending[0]
		}
		r.Checks = append(r.Checks, Judge([]Check[[]Decision]{budget}, t, decisions).Checks...)
	}
	if r.Timings != nil {
		adviseGrowth(r, r.Timings)
	}
	t.adviseCrosstalk(r, decisions)
}

func (t *Transcript) checkBudget(o *Outcome, timings *Timings, decisions []Decision) {
	if timings == nil || timings.Count < 2 {
		o.Skip(SkipNoEvidence, "needs the times of two decisions or more, since the first is left apart")
		return
	}
	budget := OptionValue[float64](t.Options, BudgetOption)
	measured := fmt.Sprintf("the 99th percentile of %s after the first is %s", Plural(timings.Count-1, "decision"), msText(timings.P99Ms))
	// The budget is rounded as the percentile was, so that rounding fails no host.
	if timings.P99Ms <= inMs(roundUp(int64(math.Ceil(1000*budget)))) {
		o.Pass("%s, within the budget of %g ms", measured, budget)
		return
	}
	later := timedDecisions(decisions)[1:]
	slowest := later[max(0, slices.IndexFunc(later, func(d *Decision) bool { return inMs(d.Elapsed.Microseconds()) == timings.MaxMs }))]
	f := contract.Finding{
		Level:   contract.Fail,
		Message: fmt.Sprintf("%s, over the budget of %g ms. The slowest was %s, at %s", measured, budget, slowest.Label, msText(timings.MaxMs)),
		Fix:     "Make the model faster, or raise --budget-ms.",
	}
	if timings.P50Ms <= budget {
		f.Fix = "Most decisions are in time, so look for what stalls a few: garbage collection, a new compilation, or a queue."
	}
	if slowest.Preflight {
		f.Level, f.Message = contract.Warn, f.Message+", which may include the browser's preflight"
	}
	o.Add(slowest.Label, f)
}

// A run grows slower when it does so in every one of its parts, so that one step or one stall is no growth.
const (
	growthDecisions = 50
	growthParts     = 6
	// The last part is slower than the first by both this factor and these milliseconds.
	growthFactor, growthMs = 1.5, 2
	// Each step is at least this share of an even one.
	growthStep = 0.4
)

func adviseGrowth(r *Report, timings *Timings) {
	if timings.Count < growthDecisions || len(timings.Series) < 3*growthParts {
		return
	}
	// A time that grows with each call grows evenly over the decisions, and one that grows with the clock over the periods.
	for _, weight := range []func(Period) int{func(p Period) int { return p.Count }, func(Period) int { return 1 }} {
		if parts := typicalMs(timings.Series, weight); keepsGrowing(parts) {
			message := fmt.Sprintf("the time of a decision keeps growing: from about %s early in the run to %s near its end",
				msText(parts[0]), msText(parts[growthParts-1]))
			const fix = "Look for something that grows with each call: a history of frames, a cache, a list of tensors or a log."
			r.Advise(GrowthAdvice, message, fix)
			return
		}
	}
}

// typicalMs cuts a run into parts of equal weight, and gives the median of the means of each one's periods, or 0 if it has none.
func typicalMs(series []Period, weight func(Period) int) (parts [growthParts]float64) {
	total, before := 0, 0
	for _, p := range series {
		total += weight(p)
	}
	var means [growthParts][]float64
	for _, p := range series {
		part := before * growthParts / total
		means[part], before = append(means[part], p.MeanMs), before+weight(p)
	}
	for i, part := range means {
		if len(part) > 0 {
			slices.Sort(part)
			parts[i] = part[len(part)/2]
		}
	}
	return parts
}

func keepsGrowing(parts [growthParts]float64) bool {
	first, last := parts[0], parts[growthParts-1]
	for i := range growthParts - 1 {
		if parts[i+1]-parts[i] < growthStep*(last-first)/(growthParts-1) {
			return false
		}
	}
	return last >= growthFactor*first && last >= first+growthMs
}

// describeTime lists the check and the advice that any protocol with decisions may get.
func (p *Protocol) describeTime() {
	if p.Decisions != nil {
		p.Conditional = append(slices.Clip(p.Conditional), BudgetCheck)
		p.Advice = append(slices.Clip(p.Advice), GrowthAdvice, CrosstalkAdvice)
	}
}
