package benchkit_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/benchkit"
	"hostcheck/internal/engine"
)

// endingAt makes a host whose reply to a step has a flag set, such as terminated.
func endingAt(step int, flag string) *spy {
	s := newSpy("")
	s.after = func(_, reply string) string {
		if !strings.Contains(reply, fmt.Sprintf(`"step":%d,`, step)) {
			return reply
		}
		return strings.Replace(reply, `"`+flag+`":false`, `"`+flag+`":true`, 1)
	}
	return s
}

func spend(t *testing.T, s *spy, decisions int) *engine.Result {
	t.Helper()
	target := s.target("reach-0")
	target.Options.Decisions = decisions
	return live(t.Context(), t, target)
}

func TestTheLastProbesFitTheSessionsState(t *testing.T) {
	crashing := newSpy("")
	crashing.after = func(_, reply string) string {
		if head, _, _ := strings.Cut(reply, `"ok"`); strings.Contains(reply, `"step":2,`) {
			return head + `"ok":false,"error":{"code":"native_or_observation_failed"}}`
		}
		return reply
	}
	for name, c := range map[string]struct {
		host      *spy
		decisions int
		want      string
	}{
		"running":                  {newSpy(""), 3, "step 3|metrics|early-read probe|second-reset probe"},
		"running, one below a cap": {newSpy("endless"), 5, "step 5|metrics|early-read probe|second-reset probe"},
		"running at its cap":       {newSpy("endless"), 9, "step 6|metrics|step-after-the-end probe|early-read probe|second-reset probe"},
		"ended":                    {newSpy(""), 6, "step 6|metrics|step-after-the-end probe|early-read probe|second-reset probe"},
		"faulted":                  {crashing, 6, "out-of-bounds probe|step 2"},
	} {
		var labels []string
		for _, x := range spend(t, c.host, c.decisions).Transcript.Exchanges {
			labels = append(labels, x.Label)
		}
		if got := strings.Join(labels, "|"); !strings.Contains(got, "|"+c.want+"|finish|") {
			t.Errorf("%s: sent %s", name, got)
		}
	}
}

func TestTheCapIsKeptByAnEndOrByARefusal(t *testing.T) {
	for name, s := range map[string]*spy{
		"2 steps": endingAt(2, "terminated"), "3 steps": endingAt(3, "truncated"), "6 steps": newSpy("own-code"),
	} {
		if result := spend(t, s, 6).Report.Check("budget.cap"); result.Status != checks.Pass || result.Message != name+", within the cap of 6" {
			t.Errorf("%s: %+v", name, result)
		}
	}
	expectSkip(t, spend(t, newSpy(""), 5).Report, "budget.cap", checks.SkipNotApplicable, "played 5 of up to 6 steps")
}

func TestAnEpisodesOwnCapOnlyLowersTheBudgetOfDialectD(t *testing.T) {
	for _, c := range []struct {
		budget, shared, own string
		limit               int64
	}{
		{shortBudget, "3", "2", 2}, {shortBudget, "3", "1", 1}, {shortBudget, "3", "3", 3}, {shortBudget, "3", "4", 3},
		{shortBudget, "3", "0", 3}, {shortBudget, "3", "-1", 3}, {shortBudget, "3", "2.0", 3}, {shortBudget, "3", "null", 3},
		{shortBudget, "null", "2", 2}, {shortBudget, "null", "null", 0}, {longBudget, "3", "2", 3}, {longBudget, "null", "2", 0},
	} {
		exchanges := load(t, "episode-ok")
		described := &exchanges[0].Response
		described.change(t, rejection, rejection+feedback)
		described.change(t, longBudget, replace(t, c.budget, ":3", ":"+c.shared))
		described.change(t, `"layout":0`, `"environment_step_cap":`+c.own)
		result := judged(t, "", exchanges.input())
		if got := benchkit.Sessions(result.Transcript)[0].Limit; got != c.limit {
			t.Errorf("%+v: the limit is %d", c, got)
		}
		if c.limit == 1 || c.limit == 2 { // the capture has three steps
			expect(t, result.Report, "warn budget.cap ok")
			expectSaid(t, result.Report, "budget.cap", fmt.Sprintf("step %d was executed", c.limit+1))
		} else {
			expect(t, result.Report)
		}
	}
}

func TestACleanupErrorIsReportedOnceWithItsFix(t *testing.T) {
	finishing := func(value string) *checks.Report {
		exchanges := load(t, "episode-ok")
		finish := exchanges.named("finish")
		finish.Response.change(t, `"cleanup_error":null`, `"cleanup_error":`+value)
		return check(t, slices.Concat(exchanges, capture{*finish}).input())
	}
	expectStatus(t, finishing("null"), checks.Pass, "finish.cleanup", "finish.repeat")
	for code, fix := range map[string]string{
		"native_close_failed": "restart the server", "native_artifacts_failed": "return a dict", "named_artifact_missing": "Write each file",
	} {
		report := finishing(`"` + code + `"`)
		expect(t, report, "fail finish.cleanup result.cleanup_error")
		expectSaid(t, report, "finish.cleanup", code, fix)
	}
	// A value of another type says nothing of how the simulator closed.
	report := finishing("false")
	expect(t, report, "fail finish.inventory result.cleanup_error")
	expectStatus(t, report, checks.Skipped, "finish.cleanup")
	// Nor does a key of that name in another result.
	exchanges := load(t, "episode-ok")
	exchanges.named("metrics").Response.change(t, `"result":{`, `"result":{"cleanup_error":"native_close_failed",`)
	expect(t, check(t, exchanges.input()), "fail metrics.success result.cleanup_error")
}

func TestAnImagesLayoutGetsTheCodeThatMendsIt(t *testing.T) {
	const transpose, dropAlpha = "rgb = rgb.transpose(1, 2, 0)", "rgb = rgba[..., :3]"
	for shape, want := range map[string]string{
		"[3,3,2]": transpose, "[3,2,1]": transpose, "[2,3,4]": dropAlpha, "[2,3,1]": "", "[2,3]": "", "[3,0,3]": "", "[3,2,3,1]": "",
	} {
		exchanges := load(t, "episode-ok")
		exchanges.named("reset").Response.change(t, "[2,3,3]", shape)
		report := check(t, exchanges.input())
		expect(t, report, "fail obs.images result.observation.images.top.shape")
		for _, f := range report.Check("obs.images").Findings {
			if f.Code != want {
				t.Errorf("%s gets %q, want %q", shape, f.Code, want)
			}
		}
	}
}
