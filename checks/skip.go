package checks

import (
	"cmp"
	"fmt"
	"slices"
)

const (
	// RunCancelled is the error of a run that its user stopped. Saved runs hold it, so it never changes.
	RunCancelled = "the run was cancelled"
	// RunStopped explains a skip in a live run that ended early for no known fault of the server.
	RunStopped = "the run stopped before this check"
	// LiveServer is what a check lacks when no saved message could stand in for a live run.
	LiveServer = "a live server"
)

// Gap is what a protocol knows of why checks lack their evidence. Each field is a message, or empty.
// The first that is set gives the reason of the skip. With none, the input just does not show it.
type Gap struct {
	OtherInput string // not-applicable: the input is of a kind that these checks are not for
	Blocked    string // blocked: hostcheck could not ask
	Fault      string // prerequisite: a mistake of the server's left nothing to read
	Unshown    string // no-evidence: the run did not show it, through no fault of either side
}

// Explainer is evidence that knows its own [Gap], given the results of all checks.
// Without it, a live run's gap is put down to a lost request, or else to the first check that failed.
type Explainer interface {
	Gap(*Report) Gap
}

// lack is the evidence that a check did not find. It is explained once every check has run,
// since what ended a run may be found by a check further down the list.
type lack struct {
	// want is the saved input that would show it.
	want string
	// from is the check that should have yielded the evidence, and moot is the message if that one ran.
	from, moot string
}

// Lack skips the check because it found no evidence. want names the saved input that would
// give it, as in "a reply that holds actions". [Judge] works out the reason.
func (o *Outcome) Lack(want string) { o.lack(lack{want: want}) }

// LackFrom skips the check because an earlier one left it nothing to read.
// It is skipped as that one was, or else as moot, with this message.
func (o *Outcome) LackFrom(id, moot string) { o.lack(lack{from: id, moot: moot}) }

func (o *Outcome) lack(l lack) {
	if o.result.SkipReason == "" {
		o.result.SkipReason, o.lacks = SkipNoEvidence, &l
	}
}

// Lost skips the check because a request failed through no fault of the server.
func (o *Outcome) Lost(request string, failure *Failure) {
	o.Skip(SkipBlocked, "%s", failure.Lost(request))
}

// Lost says that hostcheck could not complete a request.
func (f *Failure) Lost(request string) string {
	if f.Kind == Cancelled {
		return f.Message
	}
	return fmt.Sprintf("hostcheck could not complete %s: %s", request, f.Message)
}

// FirstFailure says which check failed first, as in "health.shape failed", and is "" if none did.
func (r *Report) FirstFailure() string {
	i := slices.IndexFunc(r.Checks, func(result Result) bool { return result.Status == Fail })
	if i < 0 {
		return ""
	}
	return r.Checks[i].ID + " failed"
}

// SkipAll is the report on a transcript that cannot be judged at all. why becomes its error.
func SkipAll[E any](list []Check[E], reason SkipReason, why string) *Report {
	report := &Report{Error: why, Advice: []Advice{}}
	for _, check := range list {
		o := newOutcome(report, check.Info)
		o.Skip(reason, "not judged")
		report.Checks = append(report.Checks, o.finish())
	}
	return report
}

// holdBack skips a check whose prerequisites did not hold.
func (r *Report) holdBack(info Info, o *Outcome) bool {
	for _, id := range info.Needs {
		switch need := r.Check(id); {
		case need.Status == Fail:
			o.Skip(SkipPrerequisite, "%s failed", id)
		case need.SkipReason == SkipPrerequisite || need.SkipReason == SkipBlocked:
			o.Skip(need.SkipReason, "%s", need.Message)
		}
	}
	return o.result.SkipReason != ""
}

// giveReasons explains each skip for want of evidence. lacks has an entry for each check, which may be nil.
func (r *Report) giveReasons(t *Transcript, evidence any, lacks []*lack) {
	gap, cancelled := r.gap(t, evidence), t.Error == RunCancelled
	for i := range r.Checks {
		result := &r.Checks[i]
		switch {
		case result.SkipReason != SkipNoEvidence:
		case cancelled:
			result.SkipReason, result.Message = SkipBlocked, RunCancelled
		case lacks[i] != nil:
			result.SkipReason, result.Message = r.reason(*lacks[i], gap, t.URL != "")
		}
	}
}

func (r *Report) gap(t *Transcript, evidence any) Gap {
	if explainer, knows := evidence.(Explainer); knows {
		return explainer.Gap(r)
	}
	if t.URL == "" {
		return Gap{}
	}
	return Gap{Blocked: cmp.Or(r.Error, t.ownFailure()), Fault: r.FirstFailure()}
}

func (r *Report) reason(l lack, gap Gap, live bool) (SkipReason, string) {
	switch from := r.Check(l.from); {
	case from.Status == Skipped:
		return from.SkipReason, from.Message
	case l.from != "":
		return SkipPrerequisite, l.moot
	case gap.OtherInput != "":
		return SkipNotApplicable, gap.OtherInput
	case !live && l.want == LiveServer:
		return SkipNoEvidence, "needs " + l.want
	case gap.Blocked != "":
		return SkipBlocked, gap.Blocked
	case gap.Fault != "":
		return SkipPrerequisite, gap.Fault
	case live:
		return SkipNoEvidence, cmp.Or(gap.Unshown, RunStopped)
	}
	return SkipNoEvidence, cmp.Or(gap.Unshown, "needs "+l.want)
}
