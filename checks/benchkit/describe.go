package benchkit

import (
	"fmt"
	"slices"

	"hostcheck/checks"
	"hostcheck/contract"
	spec "hostcheck/contract/benchkit"
	"hostcheck/contract/wire"
)

const wantDescription = "a live server, or the result of describe"

var describeChecks = []check{
	{Info: checks.Info{
		ID: "describe.fields", Party: checks.Server, Phase: phaseDescribe,
		Rule: "The result of describe has exactly the keys of one of the four dialects, with a valid server_id, seed, source and parameters.",
		Why:  "The dialects share one protocol id, and each client refuses a description with a key that it does not know.",
	}, Run: describeFields},
	{Info: checks.Info{
		ID: "describe.stable", Party: checks.Server, Phase: phaseProbes,
		Rule: "Two results of describe are equal. Another server_id fails, and any other difference warns.",
		Why:  "The client reads the description once, and names the server by that id for the whole run.",
	}, Run: describeStable},
	{Info: checks.Info{
		ID: "spec.descriptor", Party: checks.Server, Phase: phaseDescribe,
		Rule: "The descriptor is exactly name, version, protocol_version and source_revision, none of them blank.",
		Why:  "It pins the benchmark and its track, so that results of different tracks are never pooled.",
	}, Run: part("descriptor", spec.ReviewDescriptor, func(v wire.Value) string {
		return fmt.Sprintf("the benchmark is %s, version %s, track %s", v.Get("name"), v.Get("version"), v.Get("protocol_version"))
	})},
	{Info: checks.Info{
		ID: "spec.action", Party: checks.Server, Phase: phaseDescribe,
		Rule: "action_spec has all nine keys. Its names and bounds are left empty or have size items, and no low is above its high.",
		Why:  "Client and server both test every action against it.",
	}, Run: part("action_spec", spec.ReviewActionSpec, func(v wire.Value) string {
		return fmt.Sprintf("an action is %s, of size %s", v.Get("mode"), v.Get("size"))
	})},
	{Info: checks.Info{
		ID: "spec.action.documented", Party: checks.Server, Phase: phaseDescribe, Needs: []string{"spec.action"},
		Rule: "action_spec gives names, bounds and control_hz. Otherwise this warns.",
		Why:  "A policy declares its compatibility from this alone, and an action with no bounds cannot be refused as out of them.",
	}, Run: part("action_spec", spec.ReviewDocumented, func(wire.Value) string { return "names, bounds and the control rate are declared" })},
	{Info: checks.Info{
		ID: "spec.observation", Party: checks.Server, Phase: phaseDescribe,
		Rule: "observation_spec has cameras, state_names and modalities as unique names, privileged: false, and at most a control_feedback_schema besides.",
		Why:  "Every observation is held against it, and the wire carries no privileged ones.",
	}, Run: part("observation_spec", spec.ReviewObservationSpec, func(v wire.Value) string {
		return checks.Plural(v.Get("cameras").Len(), "camera") + " and " + checks.Plural(v.Get("state_names").Len(), "state channel")
	})},
	{Info: checks.Info{
		ID: "spec.budget", Party: checks.Server, Phase: phaseDescribe,
		Rule: `The budget has the long or the short form, with positive integers or null. ` +
			`In the mode "decisions" the step cap is the product of the calls and the interval.`,
		Why: "The runner ends each episode by it.",
	}, Run: part("budget", spec.ReviewBudget, func(v wire.Value) string {
		return fmt.Sprintf("the step cap is %s, and the cap on policy calls is %s", v.Get("environment_step_cap"), v.Get("max_policy_calls"))
	})},
	{Info: checks.Info{
		ID: "spec.episodes", Party: checks.Server, Phase: phaseDescribe,
		Rule: "There are 1 to 10,000 episodes, each exactly id, task, instruction, seed and metadata, with unique ids. A selection lists those ids in order.",
		Why:  "This is the frozen schedule, and the denominator of the headline success rate.",
	}, Run: part("episodes", func(fs *contract.Findings, episodes wire.Value) {
		trail := episodes.Root().Trail(episodes.Span().Offset)
		description := episodes.Root()
		if len(trail) > 1 {
			description = trail[len(trail)-2].Value
		}
		spec.ReviewEpisodes(fs, description)
	}, func(v wire.Value) string { return checks.Plural(v.Len(), "episode") + " with unique ids" })},
}

// descriptionFailed reports whether the client would refuse the description of a live run.
func (e *evidence) descriptionFailed(result func(id string) checks.Result) bool {
	return spec.Breaks(spec.ReviewJSON, e.described[0].reply) ||
		slices.ContainsFunc([]string{"describe.fields", "spec.descriptor", "spec.action", "spec.observation", "spec.budget", "spec.episodes"},
			func(id string) bool { return result(id).Status == checks.Fail })
}

// part is the function of the check of one key of the description.
func part(key string, inspect func(*contract.Findings, wire.Value), summary func(wire.Value) string) checkFunc {
	return func(e *evidence, o *checks.Outcome) {
		if len(e.described) == 0 {
			o.Lack(wantDescription)
		}
		for _, c := range e.described {
			if v := c.result.Get(key); !v.Exists() {
				o.Skip(checks.SkipPrerequisite, "the description lacks %s", key)
			} else if c.inspect(o, func(fs *contract.Findings) { inspect(fs, v) }) {
				o.Pass("%s", summary(v))
			}
		}
	}
}

func describeFields(e *evidence, o *checks.Outcome) {
	e.refusals(o, "describe.fields", "")
	if len(e.described) == 0 {
		o.Lack(wantDescription)
	}
	for _, c := range e.described {
		c.inspect(o, func(fs *contract.Findings) { spec.ReviewDescription(fs, c.result) })
		o.Pass("the description has the keys of the protocol")
		if dialect, marks := spec.Dialect(c.result); dialect != "" {
			o.Pass("the description matches dialect %s: %s", dialect, marks)
		}
	}
}

func describeStable(e *evidence, o *checks.Outcome) {
	o.Once()
	count := 0
	for _, c := range e.calls {
		if c.op != "describe" || c.earlier == nil {
			continue
		}
		count++
		c.inspect(o, func(fs *contract.Findings) {
			if id, first := c.result.Get("server_id"), c.earlier.result.Get("server_id"); id.Exists() && wire.Diff(id, first) != nil {
				fs.Fail(id, "is %s, and the first describe said %s", id, first).WithFix("Make the id once, when the server starts.")
				return
			}
			differs(fs, c, "Build the description once, when the server starts.")
		})
	}
	if count == 0 {
		o.Lack("a live server, or saved exchanges with two of describe")
	}
	o.Pass("describe gave the same result %d times", count+1)
}

// differs warns of the first place where a result is not that of the call that it repeats.
func differs(fs *contract.Findings, c *call, fix string) {
	switch d := wire.Diff(c.result, c.earlier.result); {
	case d == nil:
	case d.A.Exists():
		fs.Warn(d.A, "is %s, and the first %s gave %s", d.A, c.op, d.B).WithFix(fix)
	default:
		fs.Warn(c.result, "lacks %s, which the first %s gave", d.B.Path(), c.op).WithFix(fix)
	}
}
