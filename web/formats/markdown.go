package formats

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/internal/engine"
	"hostcheck/internal/export"
	"hostcheck/web/views"
)

// fenced puts lines in a code block that none of them can end. All outside
// text goes in one, since trackers turn even escaped text into links and mentions.
func fenced(language, lines string) string {
	longest, run := 2, 0
	for _, r := range lines {
		run++
		if r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + language + "\n" + strings.TrimRight(lines, "\n") + "\n" + fence + "\n\n"
}

// Markdown writes the report to paste into a bug report.
func Markdown(w io.Writer, r *engine.Result) error {
	const mostFindings = 3
	t, report, s := r.Transcript, r.Report, r.Report.Summary
	var out, rest strings.Builder
	fmt.Fprintf(&out, "### hostcheck: %s\n\n`%s`: %d failed, %s, %d passed, %d not checked (hostcheck %s)\n\n",
		views.Verdict(t, report), report.Contract, s.Fail, checks.Plural(s.Warn, "warning"), s.Pass, s.Skipped, report.Tool.Version)
	if lines := circumstances(r); lines != "" {
		out.WriteString(fenced("text", lines))
	}

	section := func(word string, result checks.Result) {
		if extra := len(result.Findings) - mostFindings; extra > 0 {
			result.Findings, result.Omitted = result.Findings[:mostFindings], result.Omitted+extra
		}
		fmt.Fprintf(&out, "**%s** `%s`\n\n%s", word, result.ID, fenced("text", export.Details(result)))
	}
	for _, result := range report.Checks {
		if result.Status == checks.Fail {
			section("Fail", result)
			if line := repeat(t, result); line != "" {
				out.WriteString("The request:\n\n" + fenced("sh", line))
			}
		}
	}
	for _, result := range report.Checks {
		if result.Status == checks.Warn {
			section("Warning", result)
		} else if result.Status != checks.Fail {
			fmt.Fprintf(&rest, "%s %s: %s\n", export.Word(result.Status), result.ID, export.Line(result.Message))
		}
	}
	for _, advice := range report.Advice {
		section("Advice", views.AdviceResult(advice))
	}
	if rest.Len() > 0 {
		out.WriteString("<details><summary>The other checks</summary>\n\n" + fenced("text", rest.String()) + "</details>\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// circumstances lists what a reader needs to know of the run, a line each.
func circumstances(r *engine.Result) (lines string) {
	const mostInputs = 10
	add := func(name, text string) {
		if text != "" {
			lines += name + ": " + export.Line(text) + "\n"
		}
	}
	add("Error", r.Report.Error)
	add("Host", r.Transcript.URL)
	add("Dialect", r.Report.Dialect)
	if timings := r.Report.Timings; timings != nil {
		add("Times", timings.String())
	}
	for _, input := range r.Report.Inputs[:min(len(r.Report.Inputs), mostInputs)] {
		add("Input", input.Name+", read as "+input.ReadAs)
	}
	for _, note := range r.Report.Notes {
		add("Note", note)
	}
	return lines
}

// repeat is the curl line of the exchange that a result's first finding lies in, or "".
func repeat(t *checks.Transcript, result checks.Result) string {
	i := slices.IndexFunc(t.Exchanges, func(x *checks.Exchange) bool {
		f := result.Findings[0]
		return f.Source == x.Label || f.Body != nil && f.Body == x.Body()
	})
	if i < 0 {
		return ""
	}
	return views.Curl(t, t.Exchanges[i])
}
