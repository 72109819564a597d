package benchkit_test

import (
	"fmt"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/benchkit"
	"hostcheck/internal/evidence/intake"
)

func TestTheEventsOfASessionSayWhichAnswersWereLawful(t *testing.T) {
	for scenario, want := range map[string]string{
		"describe":                             "",
		"start; step 1 > receipt":              "push-0, described: true true true",
		"start; step 1 > invalid_fields":       "push-0, described: true true false",
		"start; step 1 > !dropped":             "push-0, described: true true false",
		"start; step 0 > invalid_sequence":     "push-0, described: true true true",
		"start; step 0":                        "push-0, described: true true false",
		"metrics; reset < unseen; open push-1": "push-0: true|push-1: true|: true",
	} {
		var sessions []string
		for _, s := range benchkit.Sessions(exchanged(t, strings.Split(scenario, "; "), description(t))) {
			text := s.ID + ":"
			if s.Description.Exists() {
				text = s.ID + ", described:"
			}
			for _, event := range s.Events {
				text += fmt.Sprint(" ", event.Right)
			}
			sessions = append(sessions, text)
		}
		if got := strings.Join(sessions, "|"); got != want {
			t.Errorf("%s: got %q, want %q", scenario, got, want)
		}
	}
}

func TestATranscriptMayHaveNoDescription(t *testing.T) {
	if v := benchkit.Description(new(checks.Transcript)); v.Exists() {
		t.Error(v)
	}
}

func TestOnlyWhatCanBeCountedIsRecounted(t *testing.T) {
	const report = `{"schema_version":"starvla-rsi.basic-result/v1","outcome":{"planned":4},
"episodes":[{"status":"error","counters":{"policy_calls":1,"action_decisions":1,"environment_steps":1}}]}`
	inputs := append(recordFiles(), pasted(report), pasted(replace(t, report, `"error"`, "0")), intake.Input{Name: "other/status.json", Data: []byte(status)})
	var got []string
	for _, totals := range benchkit.Recount(judged(t, "", inputs...).Transcript) {
		got = append(got, fmt.Sprintf("%s: %d of %d", totals.Source, totals.Attempted, totals.Planned))
	}
	if want := "run/summary.json: 2 of 3|paste: 1 of 4"; strings.Join(got, "|") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
