package modelhost_test

import (
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/modelhost"
)

func TestWhatALiveFailureSkips(t *testing.T) {
	rest := []string{"session.", "invoke."}
	report := live(t, script{"healthz": down}).Report
	expectSkips(t, "down", report, checks.SkipPrerequisite, append(rest, "health.auth", "health.shape", "health.rig")...)
	expectSkips(t, "blocked", live(t, script{"healthz": blocked}).Report, checks.SkipBlocked, "")
	expectSkips(t, "no session", live(t, script{"open": reply(500, "")}).Report, checks.SkipPrerequisite, "session.unknown_fields", "invoke.", "session.close")
	expectSkips(t, "no answer", live(t, script{"decision 1": timedOut}).Report, checks.SkipPrerequisite, "invoke.accepted", "invoke.cadence", "invoke.refusal")
	expectSkips(t, "refused", live(t, script{"decision 1": reply(500, "")}).Report, checks.SkipPrerequisite, "invoke.trajectories", "invoke.refusal", "invoke.unknown_fields")
	expectSkips(t, "no room", live(t, script{"open for the refusal probe": reply(503, "")}).Report, checks.SkipPrerequisite, "invoke.refusal", "session.unknown_fields")

	invalid := live(t, script{"healthz": reply(200, offsets("[]"))})
	expectSkips(t, "invalid", invalid.Report, checks.SkipPrerequisite, rest...)
	if got := labels(invalid); got != "healthz, no-bearer probe, wrong-bearer probe" {
		t.Errorf("sent %s", got)
	}
	// A 401 that lacks CORS headers hides only health.auth.
	report = live(t, script{"no-bearer probe": blocked, "wrong-bearer probe": blocked}).Report
	if expectSkips(t, "401 without CORS", report, checks.SkipBlocked, "health.auth"); report.Summary.Pass != 20 || report.ExitStatus() != 2 {
		t.Errorf("got %+v", report.Summary)
	}
}

func TestASkipNamesItsCause(t *testing.T) {
	for _, c := range []struct {
		script   script
		id, want string
	}{
		{script{"healthz": down}, "session.open", "health.reachable failed; the episode would end there"},
		{script{"healthz": reply(200, offsets("[]"))}, "session.open", "the declaration failed; the episode would refuse the run before opening a session"},
		{script{"open": refused}, "invoke.accepted", "no session opened"},
		{script{"decision 1": refused}, "invoke.refusal", "a valid decision was not accepted"},
		{script{"decision 1": dropped}, "invoke.deadline", "a valid decision was not accepted"},
		{script{"decision 1": timedOut}, "invoke.accepted", "the host left an earlier request unanswered"},
		{script{"decision 1": timedOut, "close": down}, "session.close", "the host left an earlier request unanswered"},
		{script{"open for the refusal probe": refused}, "invoke.refusal", "the host would not open another session for the probe"},
		{script{"open": blocked}, "invoke.accepted", "hostcheck could not complete POST /v1/sessions: the browser said no"},
		{script{"healthz": reply(200, observe(`"egoHistoryS": 1e9`))}, "session.open", "the run stopped before this check"},
	} {
		if got := live(t, c.script).Report.Check(c.id); got.Status != checks.Skipped || got.Message != c.want {
			t.Errorf("%s is %s: %s\nwant: %s", c.id, got.Status, got.Message, c.want)
		}
	}
}

func TestARecordingWithNoTimingSaysNothingOfTheDeadline(t *testing.T) {
	transcript := &checks.Transcript{Options: checks.DefaultOptions(), Exchanges: calls{invoke(nil, accepted)}}
	modelhost.Protocol.Adopt(transcript)
	expectSkips(t, "curl -i", modelhost.Protocol.Report(transcript), checks.SkipNoEvidence, "invoke.deadline")
}
