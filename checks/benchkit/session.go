package benchkit

import (
	"fmt"
	"slices"

	"hostcheck/checks"
	"hostcheck/contract"
	spec "hostcheck/contract/benchkit"
	"hostcheck/contract/wire"
)

var openChecks = []check{
	{Info: checks.Info{
		ID: "open.result", Party: checks.Server, Phase: phaseOpen,
		Rule: "open gives exactly a session_id, of 1 to 128 letters, digits, dashes and underscores.",
		Why:  "The episode is already claimed, and without this id it can be neither run nor finished.",
	}, Run: openResult},
	{Info: checks.Info{
		ID: "open.once", Party: checks.Server, Phase: phaseEnd,
		Rule: "Opening an episode a second time gets episode_already_claimed.",
		Why:  "Each episode has one attempt. A second would let a driver retry after seeing a failure.",
	}, Run: refusing("open.once", "Record the claim before the simulator starts, and never release it.")},
	{Info: checks.Info{
		ID: "open.busy", Party: checks.Server, Phase: phaseEnd,
		Rule: "An open during another session gets server_busy. A live run never asks, since a faulty server would lose a second episode.",
		Why:  "One simulator runs one episode at a time.",
	}, Run: func(e *evidence, o *checks.Outcome) {
		count := e.refusals(o, "open.busy", "Refuse every open until the active session has finished.")
		if count == 0 && e.live() {
			o.Skip(checks.SkipNotApplicable, "is never probed, since a faulty server would lose a second episode")
		} else if count == 0 {
			o.Lack("saved exchanges with an open during a session")
		}
		o.Pass("an open during a session was refused")
	}},
}

var stepChecks = []check{
	{Info: checks.Info{
		ID: "transition.fields", Party: checks.Server, Phase: phaseEpisode,
		Rule: "step gives a transition of exactly observation, a finite reward, the booleans terminated and truncated, and an object as info.",
		Why:  "The client refuses any other, and the two flags end the episode.",
	}, Run: transitionFields},
	{Info: checks.Info{
		ID: "action.vector", Party: checks.Server, Phase: phaseEpisode,
		Rule: "Every action that the server executed fits action_spec. One outside the bounds is refused, never clipped.",
		Why:  "A clipped action is not the one that the model chose, and the record would hide its mistake.",
	}, Run: actionVector},
	{Info: checks.Info{
		ID: "action.refused", Party: checks.Server, Phase: phaseEpisode,
		Rule: "An action of the wrong length or type gets invalid_action.",
		Why:  "An invalid vector is recorded as the policy's error, and is never repaired.",
	}, Run: refusing("action.refused", "Test the action's length and the type of each component before the simulator sees it.")},
	{Info: checks.Info{
		ID: "action.receipt", Party: checks.Server, Phase: phaseEpisode,
		Rule: "A receipt has exactly code, executed: false, the same sequence as next_sequence, and a rejection, " +
			"and that sequence still works. A bare invalid_action warns where receipts are advertised.",
		Why: "Only a receipt proves that the action did not run, so that the policy may try another.",
	}, Run: actionReceipt},
	{Info: checks.Info{
		ID: "sequence.strict", Party: checks.Server, Phase: phaseEpisode,
		Rule: "A replayed or skipped sequence gets invalid_sequence, and changes nothing.",
		Why:  "If a reply is lost and a request is sent again, its control must not run twice.",
	}, Run: refusing("sequence.strict", "Compare the sequence with the one that is due, as an integer, before the simulator runs.")},
	{Info: checks.Info{
		ID: "lifecycle.state", Party: checks.Server, Phase: phaseEnd,
		Rule: "An operation out of its turn is refused: a second reset, a step after the end, metrics after finish, read_artifact before it.",
		Why:  "A second reset is a second attempt, and a step after the end could turn a failure into a success.",
	}, Run: refusing("lifecycle.state", "Keep each session's state (opened, running, terminal, faulted, closed), and test it before you act.")},
	{Info: checks.Info{
		ID: "lifecycle.finished", Party: checks.Client, Phase: phaseEnd,
		Rule: "Every session that was opened reaches finish. Otherwise this warns.",
		Why:  "There is no lease: an unfinished session keeps the server busy until it is restarted.",
	}, Run: lifecycleFinished},
	{Info: checks.Info{
		ID: "budget.cap", Party: checks.Server, Phase: phaseEpisode,
		Rule: "No step is executed past environment_step_cap. Otherwise this warns.",
		Why:  "The shared server does not count steps, so only the adapter or the driver keeps a policy to its budget.",
	}, Run: budgetCap},
	{Info: checks.Info{
		ID: "metrics.success", Party: checks.Server, Phase: phaseEpisode,
		Rule: "metrics gives an object whose success is a boolean.",
		Why:  "The native evaluator decides success, and a partial score is kept apart from it.",
	}, Run: metricsSuccess},
}

// refusing makes the check that judges one kind of wrong request within an episode.
func refusing(id, fix string) func(*evidence, *checks.Outcome) {
	return func(e *evidence, o *checks.Outcome) {
		if !e.judgeRefusals(o, id, fix) {
			e.lackEpisode(o, "a live episode, or saved exchanges with such a wrong request")
		}
	}
}

// results runs a rule on each result of an operation, and fails a sound request that was refused.
func (e *evidence) results(o *checks.Outcome, op string, rule func(*contract.Findings, *call)) (count int) {
	o.Once()
	e.refusals(o, owner(op), "Serve only the files of the inventory, and test the path and the offset first.")
	for _, c := range e.calls {
		if c.op == op && (c.result.Exists() || c.transition.Exists()) && (c.wrong == nil || c.session != nil) {
			count++
			c.inspect(o, func(fs *contract.Findings) { rule(fs, c) })
		}
	}
	return count
}

func openResult(e *evidence, o *checks.Outcome) {
	count := e.results(o, "open", func(fs *contract.Findings, c *call) { spec.Schema.Check(fs, "OpenResult", c.result) })
	o.Pass("%s opened", checks.Plural(count, "session"))
	if count == 0 {
		e.lackEpisode(o, wantEpisode)
	} else if len(e.sessions) == 1 {
		o.Pass("the episode %s opened as the session %s", wire.Quote(e.sessions[0].episode), wire.Quote(key(e.sessions[0].id)))
	}
}

// lackStep is lackEpisode for a check that needs an executed step.
func (e *evidence) lackStep(o *checks.Outcome, wanted string) {
	if e.live() && slices.ContainsFunc(e.calls, func(c *call) bool { return c.wrong == nil && c.code == "invalid_action" }) {
		o.Skip(checks.SkipNoEvidence, "the benchmark refused each action that hostcheck could think of, as it may: check saved exchanges of a real driver")
	}
	e.lackEpisode(o, wanted)
}

func transitionFields(e *evidence, o *checks.Outcome) {
	count := e.results(o, "step", func(fs *contract.Findings, c *call) {
		spec.Schema.Check(fs, "StepResult", c.result)
		if c.result.Exists() {
			spec.Schema.Check(fs, "Transition", c.result.Get("transition"))
		} else {
			spec.Schema.Check(fs, "Transition", c.transition)
		}
	})
	if count == 0 {
		e.lackStep(o, wantEpisode)
	}
	o.Pass("%s with exactly the protocol's keys", checks.Plural(count, "transition"))
}

func actionVector(e *evidence, o *checks.Outcome) {
	const fix = "Refuse the action with invalid_action. Never clip or repair it."
	o.Once()
	refused, executed := e.refusals(o, "action.vector", fix), 0
	for _, c := range e.calls {
		if c.op != "step" || !c.served || !c.request.Exists() || c.server.space == nil {
			continue
		}
		executed++
		o.Used(c.label())
		switch misfit := c.server.space.Misfit(c.params.Get("action")); {
		case misfit == nil || c.wrongFor("action.vector"):
		case e.live():
			o.Skip(checks.SkipPrerequisite, "the server executed hostcheck's malformed action: see action.refused")
		default:
			o.In(c.sent, func(fs *contract.Findings) {
				fs.Fail(c.params.Get("action"), "does not fit action_spec: %s was executed", misfit.Words).WithFix(fix)
			})
		}
	}
	o.Pass("%s within action_spec", checks.Plural(executed, "executed action"))
	if refused > 0 {
		o.Pass("%s within action_spec, and %d outside its bounds refused", checks.Plural(executed, "executed action"), refused)
	} else if executed == 0 {
		e.lackStep(o, "a live episode, or the saved exchanges of one with its describe")
	}
}

func actionReceipt(e *evidence, o *checks.Outcome) {
	o.Once()
	count := e.refusals(o, "action.receipt", "")
	for _, c := range e.calls {
		switch {
		case c.hasReceipt():
			count++
			c.inspect(o, func(fs *contract.Findings) {
				if c.server.first != nil && !c.server.receipts {
					fs.Fail(c.failure(), "is a receipt, and describe has no action_rejection: the client does not trust it").
						WithFix(`Add "action_rejection": "` + spec.RejectionID + `" to the description.`)
				}
				spec.ReviewReceipt(fs, c.failure(), c.params.Get("sequence"))
			})
		case c.code == "invalid_action" && c.mayHaveReceipt() && c.server.receipts:
			count++
			c.report(o, contract.Warn, "invalid_action came with no receipt, though describe advertises action_rejection: the client ends the episode",
				"Add executed: false, next_sequence and the rejection to the error.")
		}
	}
	if count == 0 && len(e.described) == 1 && !e.described[0].server.receipts {
		o.Skip(checks.SkipNotApplicable, "the server does not advertise action_rejection")
	} else if count == 0 {
		e.lackEpisode(o, "a live episode, or saved exchanges with a refused action")
	}
	o.Pass("%s in due form", checks.Plural(count, "receipt"))
}

func lifecycleFinished(e *evidence, o *checks.Outcome) {
	if e.live() {
		o.Blame(checks.Server) // hostcheck tries to finish every session that it opens
	}
	count := 0
	for _, s := range e.sessions {
		first := s.calls[0]
		if first.op != "open" {
			continue
		}
		count++
		o.Used(first.label())
		if s.finish == nil {
			first.inspect(o, func(fs *contract.Findings) {
				fs.Warn(s.id, "is %s, a session that no answered finish follows: the server stays busy until there is one", s.id).
					WithFix("Call finish on every path, after an error too. To free the server now, send finish with this session_id.")
			})
		}
	}
	if count == 0 {
		e.lackEpisode(o, wantEpisode)
	}
	o.Pass("%s finished", checks.Plural(count, "session"))
}

func budgetCap(e *evidence, o *checks.Outcome) {
	count := 0
	for _, s := range e.sessions {
		var steps int64
		reached, played := false, 0
		for _, c := range s.calls {
			sequence, _ := c.params.Get("sequence").Int()
			if c.op != "step" || c.wrong != nil || s.limit == 0 {
				continue
			}
			reached = reached || sequence > s.limit || c.transition.Get("terminated").IsTrue() || c.transition.Get("truncated").IsTrue()
			if c.served && sequence > s.limit && steps <= s.limit {
				c.report(o, contract.Warn, fmt.Sprintf("step %d was executed, and the episode's environment_step_cap is %d", sequence, s.limit),
					"Set truncated in the transition that reaches the cap.")
			}
			if c.served {
				steps, played = sequence, played+len(c.got.Data)
			}
		}
		if steps == 0 {
			continue
		}
		count++
		o.Pass("%s, within the cap of %d", checks.Plural(int(steps), "step"), s.limit)
		switch {
		case !e.live() || reached:
		case played >= maxPlayed || s.limit > maxDecisions:
			o.Skip(checks.SkipNotApplicable, "the run played %s, and the cap of %d is beyond what a run can play",
				checks.Plural(int(steps), "step"), s.limit)
		case steps >= int64(e.Options.Decisions) && steps < s.limit:
			o.Skip(checks.SkipNotApplicable, "the run played %d of up to %d steps: only another episode, with --decisions %d, would reach the cap",
				steps, s.limit, s.limit)
		default:
			o.Lack(wantEpisode)
		}
	}
	if count > 0 {
		return
	}
	if len(e.described) == 1 && e.described[0].result.Get("budget", "environment_step_cap").Kind() == wire.Null {
		o.Skip(checks.SkipNotApplicable, "the budget sets no environment_step_cap")
	}
	e.lackStep(o, "a live episode, or the saved exchanges of one with its describe")
}

func metricsSuccess(e *evidence, o *checks.Outcome) {
	count := e.results(o, "metrics", func(fs *contract.Findings, c *call) { spec.Schema.Check(fs, "MetricsResult", c.result) })
	if count == 0 {
		e.lackEpisode(o, "a live episode, or saved exchanges with metrics")
	}
	o.Pass("success is a boolean")
}
