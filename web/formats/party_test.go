package formats_test

import (
	"errors"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/contract"
	"hostcheck/internal/engine"
	"hostcheck/internal/export"
	"hostcheck/web/formats"
)

func TestOnlyAClientsMistakeIsMarked(t *testing.T) {
	for party, want := range map[checks.Party]int{checks.Server: 0, checks.Client: 2} {
		found := []checks.Finding{{Finding: contract.Finding{Level: contract.Fail, Message: "wrong"}}}
		r := &engine.Result{Transcript: &checks.Transcript{}, Report: &checks.Report{
			Checks: []checks.Result{
				{ID: "a", Party: party, Status: checks.Fail, Message: "wrong", Findings: found},
				{ID: "b", Party: party, Status: checks.Pass, Message: "right"},
			},
			Advice: []checks.Advice{{ID: "c", Party: party, Message: "odd"}},
		}}
		var text, markdown, junit strings.Builder
		err := errors.Join(export.Text(&text, r.Report, false), formats.Markdown(&markdown, r), formats.JUnit(&junit, r))
		if err != nil {
			t.Fatal(err)
		}
		for _, got := range []string{text.String(), markdown.String(), junit.String()} {
			if strings.Count(got, "for the client to change") != want {
				t.Errorf("for the %s, want %d marks in:\n%s", party, want, got)
			}
		}
		if !strings.HasPrefix(text.String(), "FAIL a: wrong\n") {
			t.Errorf("the check's own line changed:\n%s", &text)
		}
	}
}
