package checks

import (
	"slices"

	"hostcheck/contract"
	"hostcheck/contract/wire"
)

// Status is how a check ended.
type Status string

// The statuses. Pending occurs only in the progress of a live run.
const (
	Pass    Status = "pass"
	Warn    Status = "warn"
	Fail    Status = "fail"
	Skipped Status = "skipped"
	Pending Status = "pending"
)

// SkipReason is why a check was skipped.
type SkipReason string

// The reasons for a skip.
const (
	SkipPrerequisite  SkipReason = "prerequisite"   // an earlier failure made it moot
	SkipNoEvidence    SkipReason = "no-evidence"    // the input cannot show it
	SkipBlocked       SkipReason = "blocked"        // hostcheck could not ask
	SkipNotApplicable SkipReason = "not-applicable" // it is opt-in, or for another kind of input
)

// Party is who has to change.
type Party string

// The parties.
const (
	Server Party = "server"
	Client Party = "client" // the program that sends the requests, or the user who gives hostcheck its options
)

// Finding is a mistake, located in its source. Its span and its edit count
// bytes of the source. Line and Column count from 1, and are set for text only.
type Finding struct {
	Source string `json:"source"`
	contract.Finding
	Line   int `json:"line,omitempty"`
	Column int `json:"column,omitempty"`
	// Body is the message that the finding is on, or nil, and InBody is the
	// span in its data, which differs from the source's when that is, say, hex.
	Body   *Body     `json:"-"`
	InBody wire.Span `json:"-"`
}

// Result is the verdict of one check.
type Result struct {
	ID     string `json:"id"`
	Status Status `json:"status"`
	// Party is the check's own, unless the evidence shows that the other is at fault.
	Party Party `json:"party"`
	// Message is that of the first finding at the check's level, if there is one.
	Message    string     `json:"message"`
	SkipReason SkipReason `json:"skipReason,omitempty"`
	// RunError is the error that the real run would end with.
	RunError string    `json:"runError,omitempty"`
	Findings []Finding `json:"findings"`
	// Omitted counts the findings beyond those listed.
	Omitted int `json:"omitted,omitempty"`
	// Evidence has the labels of the exchanges or frames that the check read.
	Evidence []string `json:"evidence,omitempty"`
}

// Advice is a probable mistake that the contract allows. It never changes the verdict.
type Advice struct {
	ID      string `json:"id"`
	Party   Party  `json:"party"`
	Message string `json:"message"`
	Fix     string `json:"fix,omitempty"`
	// Findings locates the evidence, where it lies in a message.
	Findings []Finding `json:"findings,omitempty"`
}

// Advise adds a piece of the advice that info describes.
func (r *Report) Advise(info Info, message, fix string, findings ...Finding) {
	r.Advice = append(r.Advice, Advice{ID: info.ID, Party: info.Party, Message: message, Fix: fix, Findings: findings})
}

// Advised reports whether the report has advice with this id.
func (r *Report) Advised(id string) bool {
	return slices.ContainsFunc(r.Advice, func(a Advice) bool { return a.ID == id })
}

// Summary counts the checks by status.
type Summary struct {
	Pass    int `json:"pass"`
	Warn    int `json:"warn"`
	Fail    int `json:"fail"`
	Skipped int `json:"skipped"`
}

// Tool names the program that wrote a report.
type Tool struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

// Input says how one of the user's inputs was read.
type Input struct {
	Name   string `json:"name"`
	ReadAs string `json:"readAs"`
}

// Detection says how a server was found to be something else than its address suggested.
type Detection struct {
	// Contract is the name that --contract takes, and Scheme is that of the URL
	// that was checked. Both are empty when the report has an error.
	Contract string `json:"contract,omitempty"`
	Scheme   string `json:"scheme,omitempty"`
	// Sign is what gave the server away.
	Sign string `json:"sign"`
}

// Report is the whole verdict, and the document that --json prints.
type Report struct {
	Schema   string `json:"schema"`
	Contract string `json:"contract"`
	// Dialect names the variant of the contract that matched, where it has several.
	Dialect string `json:"dialect,omitempty"`
	// Detected is nil unless a live run with no contract met another kind of server than it expected.
	Detected *Detection `json:"detected,omitempty"`
	Tool     Tool       `json:"tool"`
	// OK is true when the exit status is 0.
	OK bool `json:"ok"`
	// Complete is true when every skip is not-applicable.
	Complete bool `json:"complete"`
	// Error is why hostcheck could not carry out the run. It is never the host's failure.
	Error   string   `json:"error,omitempty"`
	Summary Summary  `json:"summary"`
	Checks  []Result `json:"checks"`
	Advice  []Advice `json:"advice"`
	Inputs  []Input  `json:"inputs,omitempty"`
	// Timings is nil if no decision has a time.
	Timings *Timings `json:"timings,omitempty"`
	// LeftOut counts the decisions that were judged, and that the evidence no longer holds.
	// Unjudged counts the messages that were not even judged.
	LeftOut  int `json:"leftOut,omitempty"`
	Unjudged int `json:"unjudged,omitempty"`
	// Notes say what else was done or left undone, such as the deep probes.
	Notes []string `json:"notes,omitempty"`
}

// Check finds a result by its id. It is the zero Result if there is none.
func (r *Report) Check(id string) Result {
	for _, result := range r.Checks {
		if result.ID == id {
			return result
		}
	}
	return Result{}
}

// ExitStatus is 0 for no failure, 1 for a failure (or, when strict, a warning)
// and 2 for a run that hostcheck could not carry out.
func (r *Report) ExitStatus() int {
	switch {
	case r.Error != "":
		return 2
	case !r.OK:
		return 1
	}
	return 0
}

// Plural is a count with its noun, as in "1 plan" and "3 plans".
func Plural(n int, noun string) string { return contract.Plural(n, noun) }
