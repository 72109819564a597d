package checks

import (
	"cmp"
	"fmt"
	"slices"

	"hostcheck/contract"
)

// Outcome is what a check fills in. The check ends at the level of its worst
// finding. With no finding it is skipped if it called Lack or Skip, and otherwise passes.
type Outcome struct {
	report       *Report
	result       Result
	fails, warns int
	seen         map[string]contract.Level
	transcript   *Transcript
	lacks        *lack
	// party answers for the next finding, and blamed for the first of each level.
	party  Party
	blamed map[contract.Level]Party
}

func newOutcome(report *Report, info Info) *Outcome {
	return &Outcome{
		report: report, result: Result{ID: info.ID, Party: info.Party, Findings: []Finding{}},
		party: info.Party, blamed: map[contract.Level]Party{},
	}
}

// Pass sets the message for the case that nothing is found.
func (o *Outcome) Pass(format string, args ...any) {
	if o.result.SkipReason == "" {
		o.result.Message = fmt.Sprintf(format, args...)
	}
}

// Skip gives a reason that only this check knows, such as an option that it is for.
// For missing evidence see [Outcome.Lack]. The first call of either counts.
func (o *Outcome) Skip(reason SkipReason, format string, args ...any) {
	if o.result.SkipReason == "" {
		o.result.SkipReason, o.result.Message = reason, fmt.Sprintf(format, args...)
	}
}

// Refuse skips the check because its evidence is past a limit of hostcheck's
// own, and makes that the error of the report.
func (o *Outcome) Refuse(source string, err error) {
	o.Skip(SkipBlocked, "%s: %v", source, err)
	o.report.Error = cmp.Or(o.report.Error, source+": "+err.Error())
}

// Blame names the party at fault in the findings that follow, where the evidence shows it.
// The result has the party of the finding that gives its message.
func (o *Outcome) Blame(party Party) { o.party = party }

// Earlier is the result of a check that comes before this one.
func (o *Outcome) Earlier(id string) Result { return o.report.Check(id) }

// maxEvidence bounds the labels that one result lists.
const maxEvidence = 100

// Used records that the check read the exchange or frame with this label.
func (o *Outcome) Used(label string) {
	if label != "" && len(o.result.Evidence) < maxEvidence && !slices.Contains(o.result.Evidence, label) {
		o.result.Evidence = append(o.result.Evidence, label)
	}
}

// In runs rules on a body and keeps what they find, located in the body's
// source. It reports whether they found no failure.
func (o *Outcome) In(body *Body, rules func(*contract.Findings)) bool {
	var fs contract.Findings
	rules(&fs)
	o.Take(body, &fs)
	return !fs.Failed()
}

// Take keeps findings that were made earlier on a body, which may be nil.
func (o *Outcome) Take(body *Body, fs *contract.Findings) {
	for _, f := range fs.List {
		o.keep(body, f)
	}
	o.result.Omitted += fs.Omitted
}

// Add keeps a finding that lies in no body, such as one on a status code.
// source names the exchange or frame.
func (o *Outcome) Add(source string, f contract.Finding) {
	if o.keep(nil, &f) {
		o.result.Findings[len(o.result.Findings)-1].Source = source
	}
}

// Once makes the check list a mistake once, when every message of a live run
// repeats it in the same words. A failure takes the place of a warning.
func (o *Outcome) Once() { o.seen = map[string]contract.Level{} }

func (o *Outcome) keep(body *Body, f *contract.Finding) bool {
	if o.seen != nil {
		if earlier := o.seen[f.Message]; earlier == f.Level || earlier == contract.Fail {
			return false
		}
		o.seen[f.Message] = f.Level
		o.result.Findings = slices.DeleteFunc(o.result.Findings, func(warned Finding) bool { return warned.Message == f.Message })
	}
	count := &o.warns
	if f.Level == contract.Fail {
		count = &o.fails
	}
	*count++
	o.blamed[f.Level] = cmp.Or(o.blamed[f.Level], o.party)
	if *count > contract.MaxFindings && !o.isFirstOfFile(body, f.Level) {
		o.result.Omitted++
		return false
	}
	o.result.Findings = append(o.result.Findings, body.Place(*f))
	return true
}

// maxFiles bounds the findings that are listed only to name a faulty file.
const maxFiles = 200

// isFirstOfFile reports whether a finding is the first at its level in one of
// the user's files. It is listed past the cap, so that no faulty file is hidden.
func (o *Outcome) isFirstOfFile(body *Body, level contract.Level) bool {
	isLive := o.transcript.URL != ""
	if isLive || body == nil || len(o.result.Findings) >= maxFiles {
		return false
	}
	return !slices.ContainsFunc(o.result.Findings, func(f Finding) bool {
		return f.Source == body.Source.Name && f.Level == level
	})
}

// finish decides the status, and puts failures before warnings.
func (o *Outcome) finish() Result {
	r := o.result
	if len(r.Findings) == 0 {
		r.Status = Pass
		if r.SkipReason != "" {
			r.Status = Skipped
		}
		return r
	}
	slices.SortStableFunc(r.Findings, func(a, b Finding) int { return weight(b.Level) - weight(a.Level) })
	first := r.Findings[0]
	r.Status, r.Message, r.SkipReason = Status(first.Level), first.Message, ""
	r.Party = o.blamed[first.Level]
	for _, f := range r.Findings {
		if r.RunError == "" && f.Level == contract.Fail {
			r.RunError = f.RunError
		}
	}
	return r
}

func weight(level contract.Level) int {
	if level == contract.Fail {
		return 1
	}
	return 0
}
