package benchkit

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"hostcheck/contract"
	"hostcheck/contract/wire"
)

var (
	lineFields = []field{
		{"schema_version", oneOf(RecordID), required}, {"episode", anObject, required},
		{"status", oneOf("completed", "error"), required}, {"termination_reason", aLabel, required},
		{"duration_s", anAmount, required}, {"metrics", anObject, required}, {"recording", anObject, nullable},
		{"policy_calls", aCount, required}, {"action_decisions", aCount, required},
		{"environment_steps", aCount, required}, {"rejected_actions", aCount, optional},
	}
	identityFields = []field{{"id", aLabel, required}, {"task", aLabel, required}, {"seed", anInt, required}}
	successFields  = []field{{"success", want{"true or false in a completed episode, with any partial score apart in metrics", aBoolean.holds}, required}}
	errorFields    = []field{{"type", aLabel, required}, {"category", oneOf("policy", "protocol", "infrastructure", "evaluation"), required}}
	statusFields   = []field{{"status", want{`"completed" or "completed_with_errors", as the run is closed`,
		oneOf("completed", "completed_with_errors").holds}, required}, {"episodes_written", aCount, required}}
	usageFields = []field{
		{"calls", aCount, nullable}, {"input_tokens", aCount, nullable}, {"output_tokens", aCount, nullable},
		{"cached_input_tokens", aCount, nullable}, {"estimated_cost_usd", anAmount, nullable}, {"latency_s", anAmount, nullable},
	}
)

// ReviewLine judges one episode's result: a line of episodes.jsonl.
func ReviewLine(fs *contract.Findings, line wire.Value) {
	fields(fs, line, lineFields)
	fields(fs, Object(line.Get("episode")), identityFields)
	fields(fs, Object(line.Get("recording")), recordingFields)
	success, failure := line.Get("success"), line.Get("error")
	switch line.Get("status").Text() {
	case "completed":
		metrics := Object(line.Get("metrics"))
		fields(fs, line, successFields)
		fields(fs, metrics, successFields)
		if native := metrics.Get("success"); aBoolean.holds(success) && aBoolean.holds(native) && success.IsTrue() != native.IsTrue() {
			fs.Fail(success, "is %s, and metrics.success is %s: the native evaluator decides", success, native).WithFix("Copy metrics.success.")
		}
		if given(failure) {
			fs.Fail(failure, "must be null in a completed episode, not %s", failure).
				WithFix(`Write null, or set status to "error". A failed task is still completed.`)
		}
	case "error":
		if given(success) {
			fs.Fail(success, "must be null in an episode that ended in an error, not %s: its outcome is unknown", success).WithFix("Write null.")
		}
		fields(fs, line, []field{{"error", want{"an object with a type and a category, since status is error", anObject.holds}, required}})
		fields(fs, Object(failure), errorFields)
	}
}

// ReviewCounters applies the inequalities to an episode's counters. The budgets are the manifest's, or absent.
func ReviewCounters(fs *contract.Findings, line, maxSteps, maxCalls wire.Value) {
	calls, decisions, steps := line.Get("policy_calls"), line.Get("action_decisions"), line.Get("environment_steps")
	atMost := func(v, limit wire.Value, name, reason, fix string) {
		if a, b := count(v), count(limit); a != nil && b != nil && a.Cmp(b) > 0 {
			fs.Fail(v, "is %s, more than %s (%s): %s", v, name, limit, reason).WithFix(fix)
		}
	}
	atMost(decisions, calls, "policy_calls", "each decision takes a call", "Count every call of the policy, a stop included.")
	atMost(decisions, steps, "environment_steps", "a decision executes at least one step", "Count neither a stop nor a refused chunk as a decision.")
	atMost(line.Get("rejected_actions"), calls, "policy_calls", "a call is refused at most once", "Count one rejection for each refused call.")
	if aLimit.holds(maxSteps) {
		atMost(steps, maxSteps, "the manifest's max_steps", "the episode ran past its budget",
			"Stop at the budget, and count acknowledged controls, not physics ticks.")
	}
	if aLimit.holds(maxCalls) {
		atMost(calls, maxCalls, "the manifest's max_policy_calls", "the episode ran past its budget", "Stop at the budget.")
	}
}

// ReviewStatus judges status.json. tally is nil if the lines cannot be counted.
func ReviewStatus(fs *contract.Findings, status wire.Value, tally *Tally) {
	fields(fs, status, statusFields)
	if tally == nil {
		return
	}
	if written := status.Get("episodes_written"); aCount.holds(written) && Whole(written).String() != strconv.Itoa(tally.Attempted) {
		fs.Fail(written, "is %s, and episodes.jsonl has %d", written, tally.Attempted).
			WithFix("Write the number of lines.").WithEdit(written, strconv.Itoa(tally.Attempted))
	}
	wanted, errors := "completed", tally.Attempted-tally.Completed
	if errors > 0 {
		wanted = "completed_with_errors"
	}
	if state := status.Get("status"); statusFields[0].holds(state) && state.Text() != wanted {
		fs.Fail(state, "must be %q, not %s: %d of the episodes ended in an error", wanted, state, errors).
			WithFix("Derive the status from the lines.").WithEdit(state, `"`+wanted+`"`)
	}
}

// ReviewIdentities judges whether summary.json is about the manifest's run.
func ReviewIdentities(fs *contract.Findings, summary, manifest wire.Value) {
	for i, named := range []wire.Value{manifest.Get("run_id"), manifest.Get("benchmark", "name"), manifest.Get("policy", "name")} {
		if aLabel.holds(named) {
			same := want{named.String() + ", as in the manifest", func(v wire.Value) bool { return v.Text() == named.Text() }}
			fields(fs, summary, []field{{[]string{"run_id", "benchmark", "policy"}[i], same, required}})
		}
	}
}

// ReviewUsage judges the usage and component_usage of a line or a summary.
// models are the declared ids, if known says that they are known.
func ReviewUsage(fs *contract.Findings, holder wire.Value, models []string, known bool) {
	checkUsage(fs, holder.Get("usage"))
	components := holder.Get("component_usage")
	if !given(components) || !anObject.check(fs, components) {
		return
	}
	for id, usage := range components.Entries() {
		if known && !slices.Contains(models, id.Text()) {
			fs.Fail(id, "is no model that the manifest's method declares").WithFix("Declare it in method.models, or remove it.")
		}
		checkUsage(fs, usage)
	}
}

func checkUsage(fs *contract.Findings, usage wire.Value) {
	if !given(usage) {
		return
	}
	exactFields(fs, usage, usageFields)
	cached, input := usage.Get("cached_input_tokens"), usage.Get("input_tokens")
	if a, b := count(cached), count(input); a != nil && b != nil && a.Cmp(b) > 0 {
		fs.Fail(cached, "is %s, more than input_tokens (%s), of which it is a part", cached, input).WithFix("Count the cached tokens in input_tokens too.")
	}
}

// Ledger sums usage. One unknown amount makes its sum unknown.
type Ledger struct {
	sums [6]float64 // in the order of usageFields; NaN if unknown
}

// Add books a usage object, which may be null or absent.
func (l *Ledger) Add(usage wire.Value) {
	for i, f := range usageFields {
		amount, known := usage.Get(f.name).Float()
		if !known {
			amount = math.NaN()
		}
		l.sums[i] += amount
	}
}

// Review compares the sums with the usage that a summary claims at a path.
func (l *Ledger) Review(fs *contract.Findings, summary wire.Value, path ...string) {
	claimed := summary.Get(path...)
	for i, f := range usageFields {
		v, sum := claimed.Get(f.name), strconv.FormatFloat(l.sums[i], 'g', 15, 64)
		amount, known := v.Float()
		switch unknown := math.IsNaN(l.sums[i]); {
		case unknown && known:
			fs.Fail(v, "must be null, not %s: an episode's amount is unknown, and so the sum is", v).
				WithFix("Write null: unknown is not zero.").WithEdit(v, "null")
		case unknown || known && nearly(amount, l.sums[i]):
		case v.Exists():
			fs.Fail(v, "is %s, and the episodes add up to %s", v, sum).WithFix("Write the sum of the episodes.")
		case anObject.holds(claimed):
			fs.Missing(contract.Fail, claimed, f.name, "the episodes add up to "+sum, "Write the sum of the episodes.", names(usageFields)...)
		default:
			fs.Fail(summary, "gives no %s, and the episodes' %s add up to %s", strings.Join(path, "."), f.name, sum).WithFix("Write the sums of the episodes.")
			return
		}
	}
}

// nearly is the exporter's comparison of numbers.
func nearly(a, b float64) bool {
	const tolerance = 1e-9
	return a == b || !math.IsInf(a-b, 0) && math.Abs(a-b) <= tolerance*max(1, math.Abs(a), math.Abs(b))
}
