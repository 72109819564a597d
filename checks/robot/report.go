package robot

import (
	"slices"

	"hostcheck/checks"
	"hostcheck/contract"
	"hostcheck/contract/policy"
	spec "hostcheck/contract/robot"
	"hostcheck/contract/wire"
)

// Verdict is what the rules found in a run's decisions.
type Verdict struct {
	result     policy.Result
	transcript *checks.Transcript
	decisions  []checks.Decision
	robot      *spec.Robot
}

func review(t *checks.Transcript, decisions []checks.Decision, robot *spec.Robot, w Wire) *Verdict {
	options := policy.Options{Robot: robot, Batched: w.Batched, Lists: w.Lists, Alpha: w.Alpha, Decoded: w.Decoded}
	steps := make([]policy.Step, len(decisions))
	for i, d := range decisions {
		steps[i] = policy.Step{
			Observation: d.Observation, Rows: d.Rows, Normalised: d.Normalised,
			Raised: d.Raised, Elapsed: d.Elapsed, Episode: d.Episode, Ours: d.Ours,
		}
		// A printout does not show which lists were arrays.
		options.Lists = options.Lists || d.Request != nil && d.Request.Printed
	}
	return &Verdict{policy.Review(steps, options), t, decisions, robot}
}

// Explains reports whether the rules are sure whose fault an exception is, given its request or its reply.
func (v *Verdict) Explains(message *checks.Body) bool {
	return v.result.Explained[v.stepOf(message)] != ""
}

// Excuses is for a protocol's own check that is about to report that exception, and could only
// say that the server raised. If the rules know more, it skips that check and reports true.
func (v *Verdict) Excuses(o *checks.Outcome, message *checks.Body) bool {
	step := v.stepOf(message)
	switch {
	case v.result.Explained[step] != "":
		o.Skip(checks.SkipPrerequisite, "%s failed", v.result.Explained[step])
	case slices.ContainsFunc(v.result.Undecided, func(u policy.Undecided) bool { return u.Step == step }):
		o.Skip(checks.SkipNoEvidence, "the policy's exception may be either party's fault")
	default:
		return false
	}
	return true
}

// stepOf finds the decision that a message is part of, or gives -1.
func (v *Verdict) stepOf(message *checks.Body) int {
	return slices.IndexFunc(v.decisions, func(d checks.Decision) bool {
		return message != nil && (d.Request == message || d.Reply == message)
	})
}

// Checks is a protocol's own checks, and after them those of the rules that had something to judge.
func Checks[E any](own []checks.Check[E], v *Verdict) []checks.Check[E] {
	list, earlier := slices.Clip(own), checks.Infos(own)
	for _, rule := range policy.Rules() {
		failures, doubts := v.findings(rule.ID)
		// That nothing raised is for the protocol's own checks to say.
		passes := rule.Check && v.result.Judged[rule.ID] && doubts == nil && !isOfException(rule.ID)
		if failures == nil && !passes {
			continue
		}
		check := checks.Check[E]{Info: infoOf(rule), Run: func(_ E, o *checks.Outcome) {
			o.Pass("in %s: %s", checks.Plural(v.count(), "decision"), rule.Summary)
			for _, f := range failures {
				v.report(o, f, earlier)
			}
		}}
		if pending := v.transcript.Pending; len(pending) > 0 && failures == nil {
			check.Phase = pending[0]
		}
		list = append(list, check)
	}
	return list
}

func isOfException(id string) bool { return id == policy.RequestRaised || id == policy.ServerRaised }

func (v *Verdict) findings(id string) (certain, probable []policy.Finding) {
	for _, f := range v.result.Findings {
		switch {
		case f.ID != id:
		case f.Certain:
			certain = append(certain, f)
		default:
			probable = append(probable, f)
		}
	}
	return certain, probable
}

func (v *Verdict) count() int {
	if leftOut := v.transcript.LeftOut; leftOut != nil {
		return len(v.decisions) + leftOut.Decisions
	}
	return len(v.decisions)
}

// report leaves a value to the earlier check that has failed it, if one has.
func (v *Verdict) report(o *checks.Outcome, f policy.Finding, earlier []checks.Info) {
	for _, info := range earlier {
		if !isOfException(f.ID) && v.hasFailed(o.Earlier(info.ID), f) {
			o.Skip(checks.SkipPrerequisite, "%s failed", info.ID)
			return
		}
	}
	body, finding := v.locate(f)
	if body != nil {
		o.Used(body.Source.Name)
	}
	o.In(body, func(fs *contract.Findings) { fs.Add(finding) })
}

// hasFailed reports whether a check has failed the very value that a finding is on.
func (v *Verdict) hasFailed(result checks.Result, f policy.Finding) bool {
	body, _ := v.locate(f)
	return body != nil && slices.ContainsFunc(result.Findings, func(other checks.Finding) bool {
		return other.Body == body && other.InBody == f.Span && other.Level == contract.Fail
	})
}

// locate gives the message that a finding is on. The server's own exception is shown in its reply.
func (v *Verdict) locate(f policy.Finding) (*checks.Body, contract.Finding) {
	d := v.decisions[f.Step]
	showsException := !f.InReply && (d.Request == nil || f.Subject == "" && f.ID == policy.ServerRaised)
	if f.Length == 0 || showsException {
		f.Path, f.Span = "", wire.Span{}
	}
	if f.InReply || showsException {
		return d.Reply, f.Finding
	}
	return d.Request, f.Finding
}

// complete adds what is no check: the advice, an exception that is undecided, and the notes.
func (v *Verdict) complete(report *checks.Report) {
	for _, rule := range policy.Rules() {
		_, doubts := v.findings(rule.ID)
		for _, f := range doubts {
			if !slices.ContainsFunc(report.Checks, func(result checks.Result) bool { return v.hasFailed(result, f) }) {
				body, finding := v.locate(f)
				report.Advise(infoOf(rule), f.Message, f.Fix, body.Place(finding))
			}
		}
	}
	v.sayUndecided(report)
	if v.robot == nil {
		return
	}
	report.Notes = slices.Concat(report.Notes, []string{"The robot: " + v.robot.Summary() + "."}, v.robot.Notes)
	if slices.ContainsFunc(v.decisions, func(d checks.Decision) bool { return d.Request != nil }) {
		report.Notes = append(report.Notes, v.result.Matching.Lines()...)
	}
}

// sayUndecided ends the run with no verdict, unless a check has failed.
func (v *Verdict) sayUndecided(report *checks.Report) {
	if v.result.Undecided == nil {
		return
	}
	text := "hostcheck cannot tell whose fault this is: " + v.result.Undecided[0].Reason
	if v.robot == nil {
		text += ". Give the robot's dataset with --robot"
	}
	if report.FirstFailure() == "" && report.Error == "" {
		report.Error = text
	} else {
		report.Notes = append(report.Notes, text+".")
	}
}
