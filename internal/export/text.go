// Package export writes a result as text and as JSON. Package web/formats has the other files.
package export

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"hostcheck/checks"
)

// JSON writes the report as --json prints it.
func JSON(w io.Writer, report *checks.Report) error {
	return Inert(w, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		return encoder.Encode(report)
	})
}

// Line makes text safe to print as part of one line: control characters, which
// a terminal would obey, become escapes.
func Line(text string) string {
	var line strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			line.WriteRune(r)
		} else {
			line.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return line.String()
}

var labels = map[checks.Status]struct{ word, colour string }{
	checks.Pass: {"PASS", "32"}, checks.Warn: {"WARN", "33"}, checks.Fail: {"FAIL", "1;31"}, checks.Skipped: {"SKIP", "2"},
}

// Word is what a line of the text report starts with, such as PASS.
func Word(status checks.Status) string { return labels[status].word }

// Text writes one line for each check, with the details of its findings
// indented below it, then the advice, then the verdict.
func Text(w io.Writer, report *checks.Report, colour bool) error {
	var out strings.Builder
	paint := func(code, word string) string {
		if !colour {
			return word
		}
		return "\x1b[" + code + "m" + word + "\x1b[0m"
	}
	for _, result := range report.Checks {
		label := labels[result.Status]
		fmt.Fprintf(&out, "%s %s: %s\n", paint(label.colour, label.word), result.ID, Line(result.Message))
		writeDetails(&out, result)
	}
	for _, advice := range report.Advice {
		fmt.Fprintf(&out, "%s %s: %s\n", paint("36", "ADVICE"), advice.ID, Line(advice.Message))
		writeFindings(&out, advice.Message, advice.Findings)
		if len(advice.Findings) == 0 && advice.Fix != "" {
			fmt.Fprintf(&out, "     Fix: %s\n", Line(advice.Fix))
		}
		if advice.Party == checks.Client {
			out.WriteString(clientLine)
		}
	}
	if report.Timings != nil {
		fmt.Fprintf(&out, "NOTE the times of %s\n", report.Timings)
	}
	for _, input := range report.Inputs {
		fmt.Fprintf(&out, "NOTE %s was read as %s\n", Line(input.Name), Line(input.ReadAs))
	}
	for _, note := range report.Notes {
		fmt.Fprintf(&out, "NOTE %s\n", Line(note))
	}
	if report.Dialect != "" {
		fmt.Fprintf(&out, "NOTE the dialect is %s\n", Line(report.Dialect))
	}
	if report.OK && !report.Complete && report.Summary.Skipped > 0 {
		fmt.Fprintf(&out, "NOTE this is a partial verdict: %s could not be made\n", checks.Plural(report.Summary.Skipped, "check"))
	}
	verdict := []struct{ word, colour string }{labels[checks.Pass], labels[checks.Fail], {"ERROR", "1;31"}}[report.ExitStatus()]
	fmt.Fprintf(&out, "%s: %s, %d failed, %d warnings, %d passed\n",
		paint(verdict.colour, verdict.word), report.Contract, report.Summary.Fail, report.Summary.Warn, report.Summary.Pass)
	_, err := io.WriteString(w, out.String())
	return err
}

// Details is a result as the text report gives it, less its status and id.
func Details(r checks.Result) string {
	var out strings.Builder
	writeDetails(&out, r)
	return Line(r.Message) + "\n" + strings.ReplaceAll("\n"+out.String(), "\n   ", "\n")[1:]
}

// clientLine marks what the server need not change. It is indented as the other details are, which scripts pass over.
const clientLine = "     This is for the client to change, not the server.\n"

// writeDetails writes the indented lines under a check's own.
func writeDetails(out *strings.Builder, r checks.Result) {
	writeFindings(out, r.Message, r.Findings)
	if r.Party == checks.Client && len(r.Findings) > 0 {
		out.WriteString(clientLine)
	}
	if r.Omitted > 0 {
		fmt.Fprintf(out, "     and %d more\n", r.Omitted)
	}
	if r.RunError != "" {
		fmt.Fprintf(out, "     The run would end with %s.\n", Line(r.RunError))
	}
}

func writeFindings(out *strings.Builder, headline string, findings []checks.Finding) {
	for i, f := range findings {
		if i > 0 || f.Message != headline {
			fmt.Fprintf(out, "   - %s\n", Line(f.Message))
		}
		if place := Place(f); place != "" {
			fmt.Fprintf(out, "     At %s\n", Line(place))
		}
		if f.Fix != "" {
			fmt.Fprintf(out, "     Fix: %s\n", Line(f.Fix))
		}
		for line := range strings.Lines(f.Code) {
			fmt.Fprintf(out, "         %s\n", Line(strings.TrimRight(line, "\n")))
		}
	}
}

// Place says where a finding lies, as in "healthz.json:7:31" or "decision 1
// reply, byte 18". It is empty for a finding with no span.
func Place(f checks.Finding) string {
	switch {
	case f.Length == 0:
		return ""
	case f.Line > 0:
		return fmt.Sprintf("%s:%d:%d", f.Source, f.Line, f.Column)
	}
	return fmt.Sprintf("%s, byte %d", f.Source, f.Offset)
}
