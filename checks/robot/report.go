package robot

import (
	"slices"

	"hostcheck/checks"
	"hostcheck/contract"
	"hostcheck/contract/policy"
	spec "hostcheck/contract/robot"
	"hostcheck/contract/wire"
)

// verdict is what the rules found in a run's decisions.
type verdict struct {
	policy.Result
	decisions []checks.Decision
	robot     *spec.Robot
}

func judgeDecisions(decisions []checks.Decision, robot *spec.Robot, w Wire) verdict {
	options := policy.Options{Robot: robot, Batched: w.Batched, Lists: w.Lists, Alpha: w.Alpha, Decoded: w.Decoded}
	steps := make([]policy.Step, len(decisions))
	for i, d := range decisions {
		steps[i] = policy.Step{
			Observation: d.Observation, Rows: d.Rows, Raised: d.Raised, Elapsed: d.Elapsed, Episode: d.Episode, Ours: d.Ours,
		}
		if d.Normalised && robot != nil {
			steps[i].Rows = nil
		}
		// A printout does not show which lists were arrays.
		options.Lists = options.Lists || d.Request != nil && d.Request.Printed
	}
	return verdict{policy.Review(steps, options), decisions, robot}
}

func explainsException(f policy.Finding) bool {
	return f.Certain && (f.ID == policy.RequestRaised || f.ID == policy.ServerRaised)
}

// Explains reports whether the rules are sure whose fault a decision's exception is.
func Explains(d checks.Decision, options checks.Options, w Wire) bool {
	robot, _ := Of(options) // Judge reports a robot that cannot be read
	return slices.ContainsFunc(judgeDecisions([]checks.Decision{d}, robot, w).Findings, explainsException)
}

func (v verdict) body(f policy.Finding) *checks.Body {
	d := v.decisions[f.Step]
	if f.InReply || d.Request == nil || f.Subject == "" && f.ID == policy.ServerRaised {
		return d.Reply
	}
	return d.Request
}

func (v verdict) addTo(report *checks.Report, t *checks.Transcript) {
	v.handOverExceptions(report)
	for _, rule := range policy.Rules() {
		var failures []policy.Finding
		var isListed, isDoubted bool
		for _, f := range v.Findings {
			switch {
			case f.ID != rule.ID:
			case !explainsException(f) && hasFailureAt(report, v.body(f), f.Span):
				isListed = true
			case f.Certain:
				failures = append(failures, f)
			default:
				isDoubted = true
				report.Advise(checks.Info{ID: f.ID, Party: checks.Party(f.Party)}, f.Message, f.Fix, v.place(f))
			}
		}
		// That nothing raised is for the protocol's own checks to say.
		isOfException := rule.ID == policy.RequestRaised || rule.ID == policy.ServerRaised
		passes := rule.Check && v.Judged[rule.ID] && !isListed && !isDoubted && !isOfException
		if passes || failures != nil {
			report.Checks = append(report.Checks, v.result(rule, failures, t))
		}
	}
	v.sayUndecided(report)
	if v.robot != nil {
		report.Notes = append(report.Notes, "The robot: "+v.robot.Summary()+".")
		report.Notes = slices.Concat(report.Notes, v.robot.Notes, v.matchNotes())
	}
}

func (v verdict) place(f policy.Finding) checks.Finding {
	if body := v.body(f); f.Length == 0 || body == v.decisions[f.Step].Reply && !f.InReply {
		f.Path, f.Span = "", wire.Span{}
	}
	return v.body(f).Place(f.Finding)
}

func (v verdict) result(rule policy.Rule, failures []policy.Finding, t *checks.Transcript) checks.Result {
	result := checks.Result{ID: rule.ID, Party: checks.Party(rule.Party), Status: checks.Pass, Findings: []checks.Finding{}}
	count := len(v.decisions)
	if t.LeftOut != nil {
		count += t.LeftOut.Decisions
	}
	result.Message = "in " + checks.Plural(count, "decision") + ": " + rule.Summary
	if len(t.Pending) > 0 && failures == nil {
		result.Status, result.Message = checks.Pending, ""
	}
	for _, f := range failures {
		placed := v.place(f)
		result.Status, result.Message = checks.Fail, failures[0].Message
		result.Findings = append(result.Findings, placed)
		if placed.Source != "" && !slices.Contains(result.Evidence, placed.Source) {
			result.Evidence = append(result.Evidence, placed.Source)
		}
	}
	return result
}

func (v verdict) matchNotes() []string {
	if !slices.ContainsFunc(v.decisions, func(d checks.Decision) bool { return d.Request != nil }) {
		return nil
	}
	return v.Matching.Lines()
}

// hasFailureAt reports whether one of the protocol's own checks has failed that very value.
func hasFailureAt(report *checks.Report, body *checks.Body, span wire.Span) bool {
	for _, result := range report.Checks {
		for _, f := range result.Findings {
			if body != nil && f.Body == body && f.InBody == span && f.Level == contract.Fail {
				return true
			}
		}
	}
	return false
}

// handOverExceptions takes an exception whose cause is known away from the
// protocol's own checks, which could only say that the server raised.
func (v verdict) handOverExceptions(report *checks.Report) {
	for _, f := range v.Findings {
		if explainsException(f) {
			v.withdrawException(report, f.Step, checks.SkipPrerequisite, f.ID+" failed")
		}
	}
	for _, u := range v.Undecided {
		v.withdrawException(report, u.Step, checks.SkipNoEvidence, "the policy's exception may be either party's fault")
	}
}

// withdrawException drops the findings on a step's exception, and on every other in the same words.
func (v verdict) withdrawException(report *checks.Report, step int, reason checks.SkipReason, cause string) {
	raised := v.decisions[step].Raised
	isExplained := func(old checks.Finding) bool {
		return old.Body != nil && slices.ContainsFunc(v.decisions, func(d checks.Decision) bool {
			return d.Reply == old.Body && d.Raised == raised
		})
	}
	for i := range report.Checks {
		withdraw(report, &report.Checks[i], isExplained, reason, cause)
	}
}

// sayUndecided ends the run with no verdict, unless a check has failed.
func (v verdict) sayUndecided(report *checks.Report) {
	if v.Undecided == nil {
		return
	}
	text := "hostcheck cannot tell whose fault this is: " + v.Undecided[0].Reason
	if v.robot == nil {
		text += ". Give the robot's dataset with --robot"
	}
	if report.FirstFailure() == "" && report.Error == "" {
		report.Error = text
	} else {
		report.Notes = append(report.Notes, text+".")
	}
}

// withdraw drops some findings of a result. If none are left, it is skipped for that cause.
func withdraw(report *checks.Report, result *checks.Result, drops func(checks.Finding) bool, reason checks.SkipReason, cause string) {
	if !slices.ContainsFunc(result.Findings, drops) {
		return
	}
	result.Findings = slices.DeleteFunc(result.Findings, drops)
	if len(result.Findings) > 0 {
		result.Status, result.Message = checks.Status(result.Findings[0].Level), result.Findings[0].Message
		return
	}
	result.Status, result.SkipReason, result.Message, result.RunError = checks.Skipped, reason, cause, ""
	for i, other := range report.Checks {
		if other.Status == checks.Skipped && other.Message == result.ID+" failed" {
			report.Checks[i].Message = result.Message
		}
	}
}
