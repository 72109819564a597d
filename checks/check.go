package checks

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"hostcheck/checks/picture"
	"hostcheck/contract/decision"
	"hostcheck/contract/wire"
)

// Info describes a check. The check reference is generated from it.
type Info struct {
	ID string `json:"id"`
	// Party is who has to change when the check fails.
	Party Party `json:"party"`
	// Rule is what the check verifies, and Why is what the evaluator needs it for.
	Rule string `json:"rule"`
	Why  string `json:"why"`
	// Needs lists earlier checks. This one is skipped if any of them failed, or
	// was skipped as moot or blocked.
	Needs []string `json:"needs,omitempty"`
	// Phase is the phase of a live run that gathers the check's evidence.
	Phase string `json:"-"`
}

// Check is a pure function of evidence E, a protocol's own view of a transcript.
type Check[E any] struct {
	Info
	Run func(E, *Outcome)
}

// Infos lists the descriptions of checks.
func Infos[E any](list []Check[E]) []Info {
	infos := make([]Info, len(list))
	for i, check := range list {
		infos[i] = check.Info
	}
	return infos
}

// Judge runs checks in order. The report has their results and
// the transcript's error; [Protocol.Report] adds the rest.
func Judge[E any](list []Check[E], t *Transcript, evidence E) *Report {
	report := &Report{Error: t.Error, Advice: []Advice{}}
	lacks := make([]*lack, len(list))
	for i, check := range list {
		o := newOutcome(report, check.Info)
		o.transcript = t
		if !report.holdBack(check.Info, o) {
			if slices.Contains(t.Pending, check.Phase) {
				o.result.Status = Pending
				report.Checks = append(report.Checks, o.result)
				continue
			}
			check.Run(evidence, o)
		}
		report.Checks, lacks[i] = append(report.Checks, o.finish()), o.lacks
	}
	report.giveReasons(t, evidence, lacks)
	return report
}

// Protocol is all that the engine knows of a contract.
type Protocol struct {
	// Name is what --contract takes, and Title is what a menu shows.
	Name, Title string
	// Contract is the contract's own id, as a report gives it.
	Contract string
	// ReportSchema is the report's schema, if it is not hostcheck.report/v1.
	ReportSchema string
	// TokenEnv is the variable that holds the bearer, or "" if there is no bearer.
	TokenEnv string
	// Schemes are the URL schemes that a live run takes.
	Schemes []string
	// Usage has its address, routes and options.
	Usage
	// Page is what only the page needs to know.
	Page Page
	// SchemaFiles are the JSON Schemas that the site serves, by file name.
	SchemaFiles map[string][]byte
	// Checks describes the checks, in order, and Advice the ids that advice may have.
	Checks, Advice []Info
	// Conditional describes the checks that a report has only if the run has what they judge, such as a client.
	Conditional []Info

	// Recognise gives the role of a lone message that is plainly this
	// protocol's, and "" for any other. The body may not parse.
	Recognise func(*Body) string
	// Adopt gives roles and labels to the exchanges and sockets that another
	// program recorded, and reports whether any is this protocol's. It leaves
	// alone what is not, and what has a role already.
	Adopt func(*Transcript) bool
	// Unanswered reports whether a message is plainly a request of this protocol that gets no reply. It is nil if each gets one.
	Unanswered func(*Body) bool
	// Detect says in a clause how it knows a live server for this protocol's, and
	// is "" for any other. It is nil for a dialect that another's driver tells.
	Detect func(context.Context, *Survey) string
	// Judge applies the checks and the advice. It does no I/O, and changes nothing.
	Judge func(*Transcript) *Report
	// Decisions reads a transcript's messages as decisions, in order, and Write gives
	// an observation the form of a request. Both are nil if the protocol runs no model.
	Decisions func(*Transcript) []Decision
	Write     func(decision.Observation) wire.Object
	// Pictures lists the panels that show a run's evidence, most telling first.
	// If it is nil, they are the pictures that package draw makes of any decisions.
	Pictures func(*Transcript, *Report) []picture.Panel
	// Joints names the columns of an observation and of its actions, for those pictures. It may be nil.
	Joints func(Options, decision.Observation) Joints
	// RepeatNote says what to know before sending an exchange's request again, or is "". It may be nil.
	RepeatNote func(*Transcript, *Exchange) string
	// Drive plays the evaluator against a live host. Its error is misuse, or a
	// limit; what the host does wrong is left in the transcript.
	Drive func(context.Context, *Run) error
}

// Report judges a transcript and completes the report, but for its tool and inputs.
func (p *Protocol) Report(t *Transcript) *Report {
	r, _ := p.report(t)
	return r
}

// report also returns the decisions that it read.
func (p *Protocol) report(t *Transcript) (r *Report, decisions []Decision) {
	r = p.Judge(t)
	if p.Decisions != nil {
		decisions = p.Decisions(t)
		t.judgeTime(r, decisions)
	}
	t.tellLeftOut(r)
	r.Schema, r.Contract = cmp.Or(p.ReportSchema, "hostcheck.report/v1"), cmp.Or(r.Contract, p.Contract)
	r.Error = cmp.Or(r.Error, t.ownFailure())
	p.adviseUnused(t, r)
	r.Complete = r.Error == "" && t.Unjudged == 0
	for _, result := range r.Checks {
		switch result.Status {
		case Pass:
			r.Summary.Pass++
		case Warn:
			r.Summary.Warn++
		case Fail:
			r.Summary.Fail++
		case Skipped:
			r.Summary.Skipped++
			r.Complete = r.Complete && result.SkipReason == SkipNotApplicable
		case Pending:
			r.Complete = false
		}
	}
	r.OK = r.Error == "" && r.Summary.Fail == 0 && (!t.Options.Strict || r.Summary.Warn == 0)
	r.OK = r.OK && (!t.Options.FailsOnAdvice() || len(r.Advice) == 0)
	return r, decisions
}

// AdviceRole starts the role of an exchange or a socket that only the deep probes read, and whose
// failure therefore leaves the verdict whole.
const AdviceRole = "deep-"

// ownFailure describes the first request that failed through no fault of the host.
func (t *Transcript) ownFailure() string {
	for _, x := range t.Exchanges {
		if x.Failure.Ours() && !strings.HasPrefix(x.Role, AdviceRole) {
			return x.Label + ": " + x.Failure.Message
		}
	}
	for _, s := range t.Sockets {
		if s.Failure.Ours() && !strings.HasPrefix(s.Role, AdviceRole) {
			return s.Label + ": " + s.Failure.Message
		}
	}
	return ""
}
