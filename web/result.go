// Package web renders the page: its frame, the validator's controls and a verdict.
package web

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/a-h/templ"

	"hostcheck/checks"
	"hostcheck/checks/replay"
	"hostcheck/web/views"
)

// Result is a verdict as the page shows it.
type Result struct {
	Protocol   *checks.Protocol
	Report     *checks.Report
	Transcript *checks.Transcript
	// Editor is the name of the source that is in the editor, if one is.
	Editor string
	// Editable is true when the page has the sources, and so can apply a fix.
	Editable bool
	// Running is true while a live run goes on.
	Running bool
	// Brief stands in for the report's error, where Help tells the rest.
	Brief string
	// Help follows the verdict, and Downloads the evidence. Either may be nil.
	Help, Downloads templ.Component
}

// verdict is the head of a result. Its tone is a status, or "error" or "partial".
type verdict struct{ tone, title, detail string }

func (r Result) verdict() verdict {
	report, sum := r.Report, r.Report.Summary
	warnings, tone := views.Reservations(report), r.passingTone()
	switch {
	case r.Running:
		return verdict{"pending", "Checking the host", ""}
	case report.Error != "":
		title := choose(sum.Pass+sum.Warn+sum.Fail > 0, "The check was not finished", "This could not be checked")
		return verdict{"error", title, sentence(r.labelled(cmp.Or(r.Brief, report.Error)))}
	case sum.Fail > 0:
		return verdict{"fail", checks.Plural(sum.Fail, "check") + choose(sum.Fail == 1, " fails", " fail"), r.blame()}
	case r.Transcript.Options.FailsOnAdvice() && len(report.Advice) > 0:
		return verdict{"fail", "The check fails on advice, as you asked", ""}
	case !report.OK:
		return verdict{"fail", "A strict check fails on " + checks.Plural(sum.Warn, "warning"), ""}
	case r.Transcript.IsReplay():
		return verdict{tone, "The replay passes" + warnings, r.replayed()}
	case report.Complete && r.Transcript.URL != "":
		return verdict{tone, "The host conforms" + warnings, ""}
	case report.Complete:
		return verdict{tone, "Every check that applies passes" + warnings, ""}
	case sum.Pass+sum.Warn == 0:
		return verdict{"skipped", "There was nothing to check in this input", ""}
	}
	notApplicable := func(c checks.Result) bool { return c.SkipReason == checks.SkipNotApplicable }
	left := len(slices.DeleteFunc(r.with(checks.Skipped), notApplicable))
	needs := checks.Plural(left, "check") + choose(left == 1, " needs", " need")
	switch declared := r.declaration(); {
	case r.Transcript.URL != "":
		return verdict{tone, "No fault was found" + warnings, "This is a partial verdict: " + checks.Plural(left, "check") + " could not be made."}
	case declared != "" && !r.hasAnswers():
		return verdict{tone, "The declaration passes" + warnings, needs + " a live host or a captured answer."}
	}
	return verdict{tone, "This input passes" + warnings, needs + " a live host or more input."}
}

// replayed says what a replay with no failure has shown.
func (r Result) replayed() string {
	for _, c := range r.with(checks.Pass) {
		if c.ID == replay.BaselineCheck.ID {
			return sentence(r.labelled(c.Message))
		}
	}
	return "Only the recording's requests were sent."
}

// blame says whose the failures are, if any is the client's.
func (r Result) blame() string {
	failed := r.with(checks.Fail)
	clients := 0
	for _, c := range failed {
		if c.Party == checks.Client {
			clients++
		}
	}
	switch clients {
	case 0:
		return ""
	case len(failed):
		return "It is the client that has to change."
	}
	return fmt.Sprintf("The client has to change for %d, and the server for %d.", clients, len(failed)-clients)
}

// passingTone keeps plain green for a result with nothing to read.
func (r Result) passingTone() string {
	switch {
	case r.Report.Summary.Warn > 0:
		return "warn"
	case len(r.Report.Advice) > 0:
		return "advice"
	}
	return "pass"
}

// Spoken is the gist of the verdict, for a screen reader.
func (r Result) Spoken() string {
	v := r.verdict()
	spoken := v.title + ". " + cmp.Or(v.detail, r.tally()+".")
	if failed := r.with(checks.Fail); len(failed) > 0 {
		spoken += " " + failed[0].ID + ": " + r.labelled(failed[0].Message)
	}
	return spoken
}

func (r Result) tally() string {
	var parts []string
	for _, part := range []struct {
		count int
		words string
	}{
		{r.Report.Summary.Fail, "failed"}, {r.Report.Summary.Warn, "warned"}, {r.Report.Summary.Pass, "passed"},
		{r.Report.Summary.Skipped, "not checked"}, {len(r.with(checks.Pending)), "to go"},
	} {
		if part.count > 0 {
			parts = append(parts, fmt.Sprint(part.count, " ", part.words))
		}
	}
	if n := len(r.Report.Advice); n > 0 && !r.Running {
		parts = append(parts, checks.Plural(n, "piece")+" of advice")
	}
	return strings.Join(parts, " · ")
}

func (r Result) with(status checks.Status) []checks.Result {
	return slices.DeleteFunc(slices.Clone(r.Report.Checks), func(c checks.Result) bool { return c.Status != status })
}

// judged reports whether any check was made.
func (r Result) judged() bool { return r.Report.Summary.Skipped < len(r.Report.Checks) }

// skipGroup is the checks that were skipped for one reason.
type skipGroup struct {
	reason string
	ids    []string
}

func (r Result) skips() []skipGroup {
	var groups []skipGroup
	for _, c := range r.with(checks.Skipped) {
		i := slices.IndexFunc(groups, func(g skipGroup) bool { return g.reason == c.Message })
		if i < 0 {
			i, groups = len(groups), append(groups, skipGroup{reason: c.Message})
		}
		groups[i].ids = append(groups[i].ids, c.ID)
	}
	return groups
}

// page is what the protocol tells the page, if the result has a protocol.
func (r Result) page() checks.Page {
	if r.Protocol == nil {
		return checks.Page{}
	}
	return r.Protocol.Page
}

// source is the name of the first body that has one of the roles, or "".
func (r Result) source(roles []string) string {
	for _, body := range r.Transcript.BodiesWith(roles) {
		if body != nil {
			return body.Source.Name
		}
	}
	return ""
}

func (r Result) declaration() string { return r.source(r.page().DeclarationRoles) }
func (r Result) hasAnswers() bool    { return r.source(r.page().AnswerRoles) != "" }

// notes say what was left undone, how the inputs were read, and which declaration judged the answers.
func (r Result) notes() []string {
	const most = 5
	notes := slices.Clone(r.Report.Notes)
	inputs := slices.DeleteFunc(slices.Clone(r.Report.Inputs), func(input checks.Input) bool { return input.Name == r.Editor })
	for _, input := range inputs[:min(len(inputs), most)] {
		notes = append(notes, input.Name+" was read as "+input.ReadAs+".")
	}
	if len(inputs) > most {
		notes = append(notes, "The JSON report says how "+checks.Plural(len(inputs)-most, "more input")+" was read.")
	}
	if r.Transcript.URL == "" && r.hasAnswers() {
		if name := r.declaration(); name != "" {
			notes = append(notes, "Answers were judged against the declaration in "+name+".")
		} else {
			route := r.Protocol.Routes[0]
			notes = append(notes, "Answers were judged with no declaration. Add the host's "+route+" in Files to hold them to it.")
		}
	}
	return notes
}

// fileSets lists the options of the run whose value was made from files.
func (r Result) fileSets() []*checks.Option {
	if r.Protocol == nil {
		return nil
	}
	return slices.DeleteFunc(r.Protocol.AllOptions(), func(o *checks.Option) bool {
		return o.Files == nil || o.Files.Load != nil || !r.Transcript.Options.Has(o.Name)
	})
}

func (r Result) contractName() string {
	if r.Report.Dialect != "" && !strings.HasPrefix(r.Report.Contract, r.Report.Dialect+".") {
		return r.Report.Contract + ", dialect " + r.Report.Dialect
	}
	return r.Report.Contract
}

// place says where a finding lies.
func (r Result) place(f checks.Finding) string {
	switch {
	case f.Line > 0 && f.Source == r.Editor:
		return fmt.Sprint("line ", f.Line)
	case f.Line > 0:
		return fmt.Sprintf("%s, line %d", f.Source, f.Line)
	case f.Length > 0:
		return fmt.Sprintf("%s, byte %d", f.Source, f.Offset)
	}
	return f.Source
}

// excerpt is the text around a finding, cut to its line.
type excerpt struct{ before, marked, after string }

// excerpt quotes a finding in a text that is not on screen.
func (r Result) excerpt(f checks.Finding) (excerpt, bool) {
	const context = 48 // bytes
	inText := f.Line > 0 && f.Length > 0 && f.Body != nil && f.Body.Source.Position == nil
	if !inText || f.Source == r.Editor || f.End() > len(f.Body.Source.Data) {
		return excerpt{}, false
	}
	data := f.Body.Source.Data
	before := string(data[max(0, f.Offset-context):f.Offset])
	end := min(f.End(), f.Offset+2*context)
	marked, _, cut := strings.Cut(string(data[f.Offset:end]), "\n")
	after, _, _ := strings.Cut(string(data[end:min(len(data), end+context)]), "\n")
	if cut || end < f.End() {
		after = "…"
	}
	before = strings.TrimLeft(before[strings.LastIndexByte(before, '\n')+1:], " \t")
	return excerpt{printable(before), printable(marked), printable(after)}, true
}

// printable drops control characters, and the halves of characters that a cut leaves.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r == utf8.RuneError || !unicode.IsGraphic(r) {
			return -1
		}
		return r
	}, text)
}

// sentence ends text with a full stop, and starts it with a capital where the first word cannot be a name.
func sentence(text string) string {
	if first, _, _ := strings.Cut(text, " "); slices.Contains([]string{"a", "an", "no", "nothing", "the", "this", "there"}, first) {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	if text == "" || strings.TrimRight(text, ".?!…") != text {
		return text
	}
	return text + "."
}

func choose(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
