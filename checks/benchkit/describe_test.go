package benchkit_test

import (
	"fmt"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/benchkit"
	"hostcheck/contract/wire"
)

const (
	longBudget  = `{"budget_mode":"horizon","max_policy_calls":null,"replan_interval":null,"environment_step_cap":3}`
	shortBudget = `{"max_policy_calls":null,"environment_step_cap":3}`
	rejection   = `"action_rejection":"starvla-rsi.action-rejection/v1",`
	feedback    = `"action_rejection_feedback":false,`
	selection   = `"selection":{"episode_ids":["push-0","push-1"],"schedule_size":2},`
)

// description is the bare result of the recorded describe.
func description(t testing.TB) string {
	reply, _ := wire.Parse(wire.JSON, []byte(*load(t, "episode-ok")[0].Response.Body))
	return string(reply.Get("result").Raw())
}

func TestDialects(t *testing.T) {
	for _, c := range []struct{ keys, budget, dialect, want string }{
		{"", longBudget, "A", ""},
		{rejection, longBudget, "A", ""},
		{selection, longBudget, "B", ""},
		{rejection + feedback, longBudget, "C", ""},
		{rejection + feedback + selection, longBudget, "C", ""},
		{rejection + feedback, shortBudget, "D", ""},
		{rejection + feedback + selection, shortBudget, "D", ""},
		{feedback, longBudget, "C", "fail describe.fields action_rejection"},
		{rejection, shortBudget, "D", "fail describe.fields action_rejection_feedback"},
	} {
		report := check(t, pasted(replace(t, replace(t, description(t), rejection, c.keys), longBudget, c.budget)))
		if expect(t, report, c.want); report.Dialect != c.dialect {
			t.Errorf("%s with %s is dialect %q", c.keys, c.budget, report.Dialect)
		}
	}
}

func TestDescriptions(t *testing.T) {
	decisions := func(calls, interval, steps string) string {
		return fmt.Sprintf(`{"budget_mode":"decisions","max_policy_calls":%s,"replan_interval":%s,"environment_step_cap":%s}`, calls, interval, steps)
	}
	for _, c := range []struct{ old, replacement, want string }{
		{`"seed":7,"episodes"`, `"seed":340282366920938463463374607431768211456,"episodes"`, ""},
		{`"seed":7,"episodes"`, `"seed":7.0,"episodes"`, "fail describe.fields seed"},
		{`"seed":7,"episodes"`, `"seed":-1,"episodes"`, "fail describe.fields seed"},
		{`"server_id":"c`, `"server_id":"c c`, "fail describe.fields server_id"},
		{`"parameters":{}`, `"parameter":{}`, "fail describe.fields parameters"},
		{`action-rejection/v1`, `action-rejection/v2`, "fail describe.fields action_rejection"},
		{`"version":"1.0"`, `"version":1.0`, "fail spec.descriptor descriptor.version"},
		{`["top"]`, `["top","top"]`, "fail spec.observation observation_spec.cameras[1]"},
		{`["top"]`, `null`, "fail spec.observation observation_spec.cameras"},
		{`"demo.ack/v1"`, `null`, "fail spec.observation observation_spec.control_feedback_schema"},
		{`"privileged":false`, `"privileged":0`, "fail spec.observation observation_spec.privileged"},
		{`["dx","dy"]`, `null`, "fail spec.action action_spec.names"},
		{`["dx","dy"]`, `["dx"]`, "fail spec.action action_spec.names"},
		{`"low":[-1.0,-1.0]`, `"low":[1,1]`, ""},
		{`"low":[-1.0,-1.0]`, `"low":[-1.0,2]`, "fail spec.action action_spec.low[1]"},
		{`"low":[-1.0,-1.0]`, `"low":[-1.0,-Infinity]`, "fail json.strict action_spec.low[1]"},
		{`"low":[-1.0,-1.0]`, `"low":null`, "fail spec.action action_spec.low"},
		{`"low":[-1.0,-1.0],"high":[1.0,1.0]`, `"low":null,"high":null`, "warn spec.action.documented action_spec.low"},
		{`"control_hz":10.0`, `"control_hz":0`, "fail spec.action action_spec.control_hz"},
		{`,"gripper":null`, ``, "fail spec.action action_spec.gripper"},
		{longBudget, decisions("4294967297", "4294967297", "18446744082299486209"), ""},
		{longBudget, decisions("4294967297", "4294967297", "18446744082299486208"), "fail spec.budget budget.environment_step_cap"},
		{longBudget, decisions("null", "2", "6"), "fail spec.budget budget.max_policy_calls"},
		{`"environment_step_cap":3`, `"environment_step_cap":3.0`, "fail spec.budget budget.environment_step_cap"},
		{`"environment_step_cap":3`, `"environment_step_cap":3,"required_replan_interval":null`, "fail spec.budget budget.required_replan_interval"},
		{`"id":"push-1"`, `"id":"push-0"`, "fail spec.episodes episodes[1].id"},
		{`"task":"push"`, `"task":"push\n"`, "fail spec.episodes episodes[0].task"},
		{`"seed":8`, `"sead":8`, "fail spec.episodes episodes[1].seed|fail spec.episodes episodes[1].sead"},
		{`"metadata":{"layout":1}`, `"metadta":{}`, "fail spec.episodes episodes[1].metadata"},
		{rejection, strings.Replace(selection, `"push-0","push-1"`, `"push-1","push-0"`, 1), "fail spec.episodes selection.episode_ids[0]"},
		{rejection, strings.Replace(selection, `:2`, `:1`, 1), "fail spec.episodes selection.schedule_size"},
	} {
		t.Run(c.replacement, func(t *testing.T) {
			expect(t, check(t, pasted(replace(t, description(t), c.old, c.replacement))), strings.Split(c.want, "|")...)
		})
	}
}

func TestAScheduleIsAnArrayThatIsNotEmpty(t *testing.T) {
	whole, _ := wire.Parse(wire.JSON, []byte(description(t)))
	listed := string(whole.Get("episodes").Raw())
	for episodes, want := range map[string]string{
		`[]`: "is empty", `null`: "must be an array", `2`: "must be an array", `"push-0"`: "must be an array", `{"push-0":{}}`: "must be an array",
	} {
		report := check(t, pasted(replace(t, description(t), listed, episodes)))
		expect(t, report, "fail spec.episodes episodes")
		expectSaid(t, report, "spec.episodes", want)
	}
	report := check(t, pasted(replace(t, description(t), `"episodes":`+listed+",", "")))
	expect(t, report, "fail describe.fields episodes")
	expectSkip(t, report, "spec.episodes", checks.SkipPrerequisite, "the description lacks episodes")
}

func TestAValueOfTheWrongTypeGetsTheFixThatFitsIt(t *testing.T) {
	for _, c := range []struct{ id, old, replacement, want string }{
		{"spec.episodes", `"seed":8`, `"seed":"8"`, "not the string \"8\"\nWrite it without quotes."},
		{"spec.episodes", `"seed":8`, `"seed":8.0`, "not the float 8.0\nWrite 8, with no point."},
		{"spec.episodes", `"seed":8`, `"seed":8.5`, "not 8.5\nWrite an integer of 0 or more."},
		{"spec.episodes", `"seed":8`, `"seed":null`, "not null\nWrite an integer of 0 or more."},
		{"spec.episodes", `{"layout":1}`, `"none"`, "not \"none\"\nWrite an object."},
		{"spec.episodes", `{"layout":1}`, `1.0`, "not 1.0\nWrite an object."},
		{"spec.action", `[-1.0,-1.0]`, `[-1.0,"-1"]`, "not the string \"-1\"\nWrite it without quotes."},
		{"spec.action", `[-1.0,-1.0]`, `[-1.0,true]`, "not true\nWrite a finite number."},
	} {
		expectSaid(t, check(t, pasted(replace(t, description(t), c.old, c.replacement))), c.id, c.want)
	}
}

// schedule is a description with n episodes.
func schedule(t testing.TB, n int) string {
	var episodes strings.Builder
	for i := range n - 2 {
		fmt.Fprintf(&episodes, `{"id":"e%d","task":"push","seed":%d,"instruction":"Push the block.","metadata":{"layout":1}},`, i, i)
	}
	return replace(t, description(t), `"episodes":[`, `"episodes":[`+episodes.String())
}

func TestTheLongestSchedule(t *testing.T) {
	expect(t, check(t, pasted(schedule(t, 10_000))))
	expect(t, check(t, pasted(schedule(t, 10_001))), "fail spec.episodes episodes")
}

func TestOnlyEpisodesWithAnIDAreOfferedAndNoMoreThanAScheduleHolds(t *testing.T) {
	offered := func(text string) []benchkit.Episode {
		result := judged(t, "", pasted(text))
		return benchkit.Schedule(result.Transcript)
	}
	for _, id := range []string{``, `"id":"",`, `"id":0,`} {
		got := offered(replace(t, description(t), `"id":"push-0",`, id))
		if want := (benchkit.Episode{ID: "push-1", Task: "push", Instruction: "Push the block."}); len(got) != 1 || got[0] != want {
			t.Errorf("with %q: %+v", id, got)
		}
	}
	if got := offered(schedule(t, 10_001)); len(got) != 10_000 {
		t.Errorf("%d are offered", len(got))
	}
}

// largeReply is a reply to reset of exactly size bytes, nearly all of them one image.
func largeReply(t testing.TB, size int) string {
	pixels := (size - 400) / 4
	reply := replace(t, *load(t, "episode-ok")[2].Response.Body, "[2,3,3]", fmt.Sprintf("[1,%d,3]", pixels))
	reply = replace(t, reply, "AAoUHigyPEZQWmRueIKMlqCq", strings.Repeat("AAoU", pixels))
	return replace(t, reply, "block.", "block."+strings.Repeat(".", size-len(reply)))
}

func TestTheLargestMessage(t *testing.T) {
	report := check(t, pasted(largeReply(t, 16<<20)))
	expect(t, report)
	expectStatus(t, report, checks.Pass, "obs.images")
	expect(t, check(t, pasted(largeReply(t, 16<<20+1))), "fail json.strict")
}

func TestLoneMessages(t *testing.T) {
	exchanges := load(t, "episode-ok")
	step, _ := wire.Parse(wire.JSON, []byte(*exchanges[3].Response.Body))
	transition := step.Get("result", "transition")
	for _, part := range []wire.Value{step, step.Get("result"), transition, transition.Get("observation")} {
		result := judged(t, "", pasted(string(part.Raw())))
		alone := result.Report
		expect(t, alone)
		expectStatus(t, alone, checks.Pass, "obs.fields", "obs.images")
		expectStatus(t, alone, checks.Skipped, "obs.feedback")
		// With the description beside it, a message is held against that.
		expectStatus(t, check(t, pasted(string(part.Raw())), pasted(replace(t, description(t), `["x","y"]`, `["x"]`))), checks.Fail, "obs.state")
	}
	expectStatus(t, check(t, pasted(*exchanges[3].Request.Body)), checks.Pass, "envelope.request")
	expect(t, check(t, pasted(replace(t, *exchanges[3].Request.Body, `"sequence":1,`, ""))), "fail envelope.request params.sequence")
	expect(t, check(t, pasted(strings.TrimSuffix(description(t), "}"))), "fail json.strict")
}

func TestAGatewayIsNamedAndNotJudged(t *testing.T) {
	report := check(t, pasted(`{"protocol":"starvla-rsi.bench-gateway/v1","request_id":null,"ok":false,"error":{"code":"invalid_envelope"}}`))
	if !strings.Contains(report.Error, "gateway") || report.Summary.Fail > 0 {
		t.Errorf("%+v", report)
	}
}

func benchmark(b *testing.B, text string) {
	input := pasted(text)
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		if !check(b, input).OK {
			b.Fatal("the input should pass")
		}
	}
}

func BenchmarkMessage16MiB(b *testing.B) { benchmark(b, largeReply(b, 16<<20)) }

func BenchmarkScale(b *testing.B) {
	for name, episodes := range map[string]int{"x1": 1000, "x10": 10_000} {
		b.Run("episodes_of_a_schedule/"+name, func(b *testing.B) { benchmark(b, schedule(b, episodes)) })
		b.Run("episodes_of_a_record/"+name, func(b *testing.B) { benchmarkRecord(b, episodes) })
	}
}
