package web

import (
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/protocols"
)

func TestOnlyACompleteLiveRunSaysThatTheHostConforms(t *testing.T) {
	unasked := []checks.Result{{Status: checks.Skipped, SkipReason: checks.SkipNoEvidence}, {Status: checks.Skipped, SkipReason: checks.SkipNotApplicable}}
	const live = "http://host"
	for _, c := range []struct {
		url    string
		report checks.Report
		want   string
	}{
		{live, checks.Report{OK: true, Complete: true, Summary: checks.Summary{Pass: 2}}, "The host conforms. "},
		{live, checks.Report{OK: true, Complete: true, Summary: checks.Summary{Warn: 2}}, "The host conforms, with 2 warnings. "},
		{live, checks.Report{OK: true, Checks: unasked, Summary: checks.Summary{Pass: 2}}, "No fault was found. This is a partial verdict: 1 check could"},
		{live, checks.Report{Complete: true, Summary: checks.Summary{Warn: 1}}, "A strict check fails on 1 warning. "},
		{live, checks.Report{Complete: true, Summary: checks.Summary{Fail: 2}}, "2 checks fail. "},
		{live, checks.Report{Error: "it was cancelled", Summary: checks.Summary{Pass: 1}}, "The check was not finished. it was cancelled."},
		{"", checks.Report{OK: true, Complete: true, Summary: checks.Summary{Pass: 2}}, "Every check that applies passes. "},
		{"", checks.Report{OK: true, Checks: unasked, Summary: checks.Summary{Pass: 2}}, "This input passes. 1 check needs"},
		{"", checks.Report{OK: true, Checks: unasked}, "There was nothing to check"},
		{"", checks.Report{Error: "too large"}, "This could not be checked. too large."},
	} {
		if got := (Result{Report: &c.report, Transcript: &checks.Transcript{URL: c.url}}).Spoken(); !strings.HasPrefix(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestAFindingInAFileIsQuotedAsText(t *testing.T) {
	text := `{"ok": true, "family": "` + strings.Repeat("é", 60) + `<b>", "horizon_s": "<script>` + "\u202e" + `", "x": 1}`
	result, err := protocols.All.Check([]intake.Input{{Name: "<i>.json", Data: []byte(text)}}, "", checks.DefaultOptions(), "")
	if err != nil {
		t.Fatal(err)
	}
	view := Result{Protocol: result.Protocol, Report: result.Report, Transcript: result.Transcript}
	e, found := view.excerpt(result.Report.Check("health.horizon").Findings[0])
	if !found || !strings.HasPrefix(e.before, "é") || e.marked != `"<script>"` || e.after != `, "x": 1}` {
		t.Errorf("the excerpt is %+v", e)
	}
	var html strings.Builder
	if err := view.View().Render(t.Context(), &html); err != nil {
		t.Fatal(err)
	}
	for _, markup := range []string{"<script>", "<i>.json", `<b>"`, "<b>&"} {
		if strings.Contains(html.String(), markup) {
			t.Errorf("%s is in the page as markup", markup)
		}
	}
}

func TestAdviceIsNotPlainGreenAndTheResultNamesItsHost(t *testing.T) {
	report := &checks.Report{OK: true, Complete: true, Summary: checks.Summary{Pass: 1}}
	view := Result{Report: report, Transcript: &checks.Transcript{URL: "http://gpu7:8000"}}
	if got := view.verdict().tone; got != "pass" {
		t.Errorf("a clean pass has the tone %s", got)
	}
	report.Advice = []checks.Advice{{ID: "plan.axes", Message: "turned"}}
	var html strings.Builder
	if err := view.View().Render(t.Context(), &html); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{`class="verdict is-advice"`, "The host conforms, with advice", "http://gpu7:8000"} {
		if !strings.Contains(html.String(), want) {
			t.Errorf("the result lacks %s", want)
		}
	}
}
