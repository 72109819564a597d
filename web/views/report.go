package views

import (
	"fmt"
	"slices"
	"time"

	"hostcheck/checks"
	"hostcheck/checks/picture"
	"hostcheck/contract"
)

// Verdict says in one line how a check ended. Only a complete live run says that the host conforms.
func Verdict(t *checks.Transcript, report *checks.Report) string {
	switch s := report.Summary; {
	case report.Error != "":
		return "The check could not be finished"
	case s.Fail > 0:
		return checks.Plural(s.Fail, "check") + " failed"
	case t.Options.FailsOnAdvice() && len(report.Advice) > 0:
		return "There is advice, which --fail-on-advice does not allow"
	case !report.OK:
		return checks.Plural(s.Warn, "warning") + ", which --strict does not allow"
	case !report.Complete:
		return "No failure so far; some checks could not be made"
	case t.URL == "":
		return "No check failed" + Reservations(report)
	}
	return "The host conforms" + Reservations(report)
}

// Reservations is the end of a passing verdict's headline, as in ", with 1 warning". It is "" for a clean pass.
func Reservations(report *checks.Report) string {
	switch {
	case report.Summary.Warn > 0:
		return ", with " + checks.Plural(report.Summary.Warn, "warning")
	case len(report.Advice) > 0:
		return ", with advice"
	}
	return ""
}

// overall is the tone of a report's headline: a status, or "advice".
func overall(report *checks.Report) checks.Status {
	switch {
	case !report.OK && report.Error == "":
		return checks.Fail
	case report.Error != "" || report.Summary.Warn > 0:
		return checks.Warn
	case len(report.Advice) > 0:
		return "advice"
	case !report.Complete:
		return checks.Skipped
	}
	return checks.Pass
}

// AdviceResult gives advice the shape of a result, with no status.
func AdviceResult(advice checks.Advice) checks.Result {
	result := checks.Result{ID: advice.ID, Party: advice.Party, Message: advice.Message, Findings: advice.Findings}
	if len(result.Findings) == 0 {
		result.Findings = []checks.Finding{{Finding: contract.Finding{Message: advice.Message, Fix: advice.Fix}}}
	}
	return result
}

func withStatus(report *checks.Report, status checks.Status) []checks.Result {
	return slices.DeleteFunc(slices.Clone(report.Checks), func(r checks.Result) bool { return r.Status != status })
}

func statusWord(status checks.Status) string {
	switch status {
	case checks.Pass:
		return "✓ Pass"
	case checks.Warn:
		return "▲ Warning"
	case checks.Fail:
		return "✕ Fail"
	case "":
		return "◆ Advice"
	}
	return "– Not checked"
}

func where(f checks.Finding) string {
	if f.Line > 0 {
		return fmt.Sprintf("%s, line %d, column %d", picture.Plain(f.Source, 200), f.Line, f.Column)
	}
	return fmt.Sprintf("%s, byte %d", picture.Plain(f.Source, 200), f.Offset)
}

// Started is when the first request of a transcript was sent. It is zero if the evidence has no timing.
func Started(t *checks.Transcript) (first time.Time) {
	if len(t.Exchanges) > 0 {
		first = t.Exchanges[0].Started
	}
	if len(t.Sockets) > 0 && (first.IsZero() || t.Sockets[0].Started.Before(first)) {
		first = t.Sockets[0].Started
	}
	return first.UTC()
}

func reportFacts(t *checks.Transcript, report *checks.Report) []picture.Fact {
	s := report.Summary
	list := []picture.Fact{
		{Name: "Error", Value: picture.Plain(report.Error, picture.MaxText)},
		{Name: "Checks", Value: fmt.Sprintf("%d failed, %s, %d passed, %d not checked", s.Fail, checks.Plural(s.Warn, "warning"), s.Pass, s.Skipped)},
		{Name: "Contract", Value: report.Contract, Note: picture.Plain(report.Dialect, 100)},
		{Name: "Host", Value: picture.Plain(t.URL, 500)},
	}
	if started := Started(t); !started.IsZero() {
		list = append(list, picture.Fact{Name: "Run at", Value: started.Format("2006-01-02 15:04:05 UTC")})
	}
	for _, input := range report.Inputs[:min(len(report.Inputs), 10)] {
		list = append(list, picture.Fact{Name: "Input", Value: picture.Plain(input.Name, 200) + ", read as " + picture.Plain(input.ReadAs, 200)})
	}
	list = append(list, picture.Fact{Name: "Checked by", Value: report.Tool.Name + " " + report.Tool.Version})
	return slices.DeleteFunc(list, func(f picture.Fact) bool { return f.Value == "" })
}
