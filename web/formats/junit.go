package formats

import (
	"fmt"
	"html"
	"io"
	"strconv"
	"strings"
	"time"

	"hostcheck/checks"
	"hostcheck/internal/engine"
	"hostcheck/internal/export"
	"hostcheck/web/views"
)

// xmlLine makes text one line that is safe in an attribute or an element.
// Line has already spelt out every character that XML forbids.
func xmlLine(text string) string { return html.EscapeString(export.Line(text)) }

// JUnit writes one test case for each check. JUnit has no warnings, so a
// warning passes with its text as output, and fails when the run was strict.
// The file has a failure or an error exactly when the exit status is not 0.
func JUnit(w io.Writer, r *engine.Result) error {
	report, class := r.Report, xmlLine(r.Report.Contract)
	var cases strings.Builder
	tests, failures, errors, skipped := len(report.Checks), 0, 0, 0
	add := func(name, content string) {
		fmt.Fprintf(&cases, "    <testcase classname=\"%s\" name=\"%s\">%s</testcase>\n", class, xmlLine(name), content)
	}
	for _, result := range report.Checks {
		message, text := xmlLine(result.Message), html.EscapeString(export.Details(result))
		switch {
		case result.Status == checks.Fail || result.Status == checks.Warn && r.Transcript.Options.Strict:
			failures++
			add(result.ID, fmt.Sprintf(`<failure type="%s" message="%s">%s</failure>`, result.Status, message, text))
		case result.Status == checks.Warn:
			add(result.ID, "<system-out>WARN "+text+"</system-out>")
		case result.Status == checks.Pass:
			add(result.ID, "<system-out>"+message+"</system-out>")
		default:
			skipped++
			add(result.ID, `<skipped message="`+message+`"/>`)
		}
	}
	if report.Error != "" {
		tests, errors = tests+1, 1
		add("hostcheck", `<error message="`+xmlLine(report.Error)+`"/>`)
	}

	var output strings.Builder
	for _, advice := range report.Advice {
		details := export.Details(views.AdviceResult(advice))
		output.WriteString("ADVICE " + advice.ID + ": " + details)
		if r.Transcript.Options.FailsOnAdvice() {
			tests, failures = tests+1, failures+1
			add(advice.ID, fmt.Sprintf(`<failure type="advice" message="%s">%s</failure>`, xmlLine(advice.Message), html.EscapeString(details)))
		}
	}
	for _, note := range report.Notes {
		output.WriteString("NOTE " + export.Line(note) + "\n")
	}
	counts := fmt.Sprintf(`tests="%d" failures="%d" errors="%d" skipped="%d" time="%.3f"`,
		tests, failures, errors, skipped, elapsed(r.Transcript).Seconds())
	timestamp := ""
	if started := views.Started(r.Transcript); !started.IsZero() {
		timestamp = started.Format(` timestamp="2006-01-02T15:04:05"`)
	}
	_, err := fmt.Fprintf(w, `<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="hostcheck" %s>
  <testsuite name="%s" %[1]s%[3]s>
    <properties>
      <property name="hostcheck.version" value="%s"/>
      <property name="hostcheck.complete" value="%t"/>
%s    </properties>
%s    <system-out>%s</system-out>
  </testsuite>
</testsuites>
`, counts, class, timestamp, xmlLine(report.Tool.Version), report.Complete, timingProperties(report.Timings),
		cases.String(), html.EscapeString(output.String()))
	return err
}

// timingProperties has a line for each figure of the timings, which may be nil.
func timingProperties(t *checks.Timings) (lines string) {
	if t == nil {
		return ""
	}
	for _, figure := range []struct {
		name  string
		value float64
	}{
		{"count", float64(t.Count)}, {"firstMs", t.FirstMs}, {"p50Ms", t.P50Ms}, {"p95Ms", t.P95Ms}, {"p99Ms", t.P99Ms}, {"maxMs", t.MaxMs},
		{"perSecond", t.PerSecond}, {"serverP50Ms", t.ServerP50Ms}, {"otherP50Ms", t.OtherP50Ms},
	} {
		if figure.value > 0 {
			value := strconv.FormatFloat(figure.value, 'f', -1, 64)
			lines += fmt.Sprintf("      <property name=\"hostcheck.timings.%s\" value=\"%s\"/>\n", figure.name, value)
		}
	}
	return lines
}

// elapsed is the time spent on requests, and on each WebSocket up to its last frame.
func elapsed(t *checks.Transcript) (total time.Duration) {
	for _, x := range t.Exchanges {
		total += x.Elapsed
	}
	for _, s := range t.Sockets {
		first, last := s.Started, s.Started
		for _, f := range s.Frames {
			if first.IsZero() {
				first = f.At
			}
			if f.At.After(last) {
				last = f.At
			}
		}
		total += last.Sub(first)
	}
	if t.LeftOut != nil {
		total = max(total, time.Duration(t.LeftOut.Times.End)*time.Microsecond)
	}
	if total > 0 {
		return max(total, time.Millisecond) // the least that JUnit's three decimals show
	}
	return 0
}
