package benchkit_test

import (
	"testing"

	"hostcheck/contract"
	"hostcheck/contract/benchkit"
	"hostcheck/contract/wire"
)

const (
	line = `{"schema_version":"starvla-rsi.eval/v1","episode":{"id":"a","task":"push","seed":0},"status":"completed","success":true,"error":null,
"termination_reason":"x","duration_s":0,"metrics":{"success":true},"policy_calls":4,"action_decisions":4,"environment_steps":4,"rejected_actions":4}`
	failed  = `success=false; metrics.success=false`
	errored = `status="error"; success=null; error={"type":"Timeout","category":"policy"}`
)

func TestALine(t *testing.T) {
	expectEach(t, benchkit.ReviewLine, line, cases{
		failed: "", errored: "", `rejected_actions=`: "",
		`duration_s=-1`:            "duration_s must be a number of 0 or more",
		`duration_s="1"`:           `duration_s must be a number of 0 or more, not the string "1" => Write it without quotes.`,
		`rejected_actions=null`:    "rejected_actions must be an integer",
		`success=false`:            "success is false, and metrics.success is true",
		`success=1`:                "success must be true or false",
		`metrics.success=1`:        "metrics.success must be true or false",
		`error={}`:                 "error must be null in a completed episode",
		errored + `; success=true`: "success must be null in an episode that ended in an error",
		errored + `; error=null`:   "error must be an object with a type and a category",
	})
}

func TestCountersMayReachTheirLimits(t *testing.T) {
	within := func(steps, calls string) rules {
		return func(fs *contract.Findings, v wire.Value) {
			benchkit.ReviewCounters(fs, v, parse(t, steps), parse(t, calls))
		}
	}
	expectEach(t, within("4", "4"), line, cases{
		`action_decisions=5`:  "action_decisions is 5, more than policy_calls (4)|action_decisions is 5, more than environment_steps (4)",
		`rejected_actions=5`:  "rejected_actions is 5, more than policy_calls (4)",
		`environment_steps=5`: "environment_steps is 5, more than the manifest's max_steps (4)",
		`policy_calls=5`:      "policy_calls is 5, more than the manifest's max_policy_calls (4)",
		`policy_calls=-1`:     "", // the line has the finding
	})
	expect(t, within("0", "0"), line, "")
}

func TestAStatusSumsTheLinesUp(t *testing.T) {
	after := func(tally *benchkit.Tally) rules {
		return func(fs *contract.Findings, v wire.Value) { benchkit.ReviewStatus(fs, v, tally) }
	}
	const sound = `{"status":"completed","episodes_written":3}`
	expectEach(t, after(&benchkit.Tally{Attempted: 3, Completed: 3}), sound, cases{
		`episodes_written=2`:             "episodes_written is 2, and episodes.jsonl has 3 => Write the number of lines. => 3",
		`episodes_written=-1`:            "episodes_written must be an integer",
		`status="completed_with_errors"`: `status must be "completed", not "completed_with_errors": 0 of`,
		`status="running"`:               `status must be "completed" or "completed_with_errors"`,
	})
	expect(t, after(&benchkit.Tally{Attempted: 3, Completed: 2}), sound, `status must be "completed_with_errors", not "completed": 1 of`)
	expect(t, after(nil), sound, "")
}

func TestUsage(t *testing.T) {
	for known, undeclared := range map[bool]string{true: "component_usage.n is no model", false: ""} {
		review := func(fs *contract.Findings, v wire.Value) { benchkit.ReviewUsage(fs, v, []string{"m"}, known) }
		expectEach(t, review, `{"usage":{"input_tokens":5,"cached_input_tokens":5},"component_usage":{"m":null}}`, cases{
			`usage.input_tokens=4`:       "usage.cached_input_tokens is 5, more than input_tokens (4)",
			`usage.input_tokens=null`:    "",
			`usage.cached_input_tokens=`: "",
			`component_usage=null`:       "",
			`component_usage=[]`:         "component_usage must be an object",
			`component_usage.m={"x":1}`:  "component_usage.m.x is not allowed",
			`component_usage.n={}`:       undeclared,
		})
	}
}

func TestASumMayBeAsLargeAsAFloat(t *testing.T) {
	var ledger benchkit.Ledger
	ledger.Add(parse(t, `{"latency_s":1.7e308}`))
	expect(t, func(fs *contract.Findings, v wire.Value) { ledger.Review(fs, v) }, `{"latency_s":1.7000000001e308}`, "")
}

func TestOneUnknownAmountMakesItsSumUnknown(t *testing.T) {
	var ledger benchkit.Ledger
	ledger.Add(parse(t, `{"calls":0,"input_tokens":5,"latency_s":400}`))
	ledger.Add(parse(t, `{"calls":0,"latency_s":600}`))
	expectEach(t, func(fs *contract.Findings, v wire.Value) { ledger.Review(fs, v, "usage") }, `{"usage":{"calls":0,"latency_s":1000}}`, cases{
		`usage.input_tokens=null`:      "",
		`usage.input_tokens=5`:         "usage.input_tokens must be null, not 5",
		`usage.calls=null`:             "usage.calls is null, and the episodes add up to 0",
		`usage.calls=`:                 "usage.calls is missing: the episodes add up to 0",
		`usage=null`:                   "the message gives no usage, and the episodes' calls add up to 0",
		`usage.calls=1e-9`:             "",
		`usage.calls=2e-9`:             "usage.calls is 2e-9",
		`usage.latency_s=1000.0000009`: "",
		`usage.latency_s=1000.000002`:  "usage.latency_s is 1000.000002, and the episodes add up to 1000",
		`usage.latency_s=1e999`:        "usage.latency_s is 1e999",
	})
}
