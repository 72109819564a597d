package modelhost_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/modelhost"
	"hostcheck/internal/engine"
)

func deep(t *testing.T, s script) *engine.Result {
	t.Helper()
	return liveWith(t.Context(), t, s, func(target *engine.Target) { target.Options.Deep = true })
}

func noted(report *checks.Report, words string) bool {
	return strings.Contains(strings.Join(report.Notes, "\n"), words)
}

func TestDeepProbes(t *testing.T) {
	result, decisions := deep(t, nil), 0
	for _, x := range result.Transcript.Exchanges {
		if strings.HasPrefix(x.Role, checks.AdviceRole) && strings.HasSuffix(x.Request.URL, "/invoke") {
			decisions++
		}
	}
	if expect(t, "a sound host", result.Report); decisions > modelhost.Protocol.Deep.Decisions || !noted(result.Report, "found nothing") {
		t.Errorf("%d decisions, notes %q", decisions, result.Report.Notes)
	}
	for label, c := range map[string]struct {
		answer any
		want   string
	}{
		"frame-memory probe 2":           {reply(500, ""), "host.frame_memory advice: HTTP 500"},
		"float-times probe 4":            {refusal(400, "a"), "host.float_times advice: decision 4 of 10"},
		"closed-session probe":           {accepted, "host.shared_state advice: had been closed"},
		"invented-session probe":         {accepted, "host.shared_state advice: never opened"},
		"noisy-frames probe":             {dropped, "host.body_cap advice: no answer"},
		"repeated decision":              {accepted, "host.lax advice: repeated decision"},
		"decision after the repeat":      {refusal(404, "session_not_found"), "host.lax advice: after a refused one"},
		"decision with no bearer":        {accepted, "host.lax advice: no bearer"},
		"opening with the wrong cameras": {opening(`"a": 1`), "host.lax advice: cameras that the profile does not have"},
		"opening with no bearer":         {opening(`"a": 1`), "host.lax advice: no bearer"},
	} {
		report := deep(t, script{label: c.answer}).Report
		if expect(t, label, report, c.want); !report.OK || !report.Complete {
			t.Errorf("%s changed the verdict", label)
		}
	}
	if report := deep(t, script{"noisy-frames probe": blocked}).Report; !report.OK || !noted(report, "shows nothing") {
		t.Errorf("a blocked probe: %+v", report)
	}
	if result := deep(t, script{"restart probe": timedOut}); strings.Contains(labels(result), "float-times") {
		t.Errorf("after a timeout, sent %s", labels(result))
	}
	if notes := deep(t, script{"decision 1": reply(500, "")}).Report.Notes; !strings.Contains(notes[0], "not sent") {
		t.Errorf("notes %q", notes)
	}
}

func TestTheDeepProbesFitTheDeclaration(t *testing.T) {
	sent := func(observation, frameSize string) *checks.Transcript {
		s := script{"healthz": reply(200, observe(observation)), "decision 1": accepted}
		return liveWith(t.Context(), t, s, func(target *engine.Target) {
			target.Options.Deep, target.Options.Decisions, target.Options.FrameSize = true, 1, frameSize
		}).Transcript
	}
	var manyOffsets []string
	for tick := -60; tick <= 0; tick++ {
		manyOffsets = append(manyOffsets, fmt.Sprint(float64(tick)/10))
	}
	for _, c := range []struct{ observation, frameSize, sent, unsent string }{
		{`"frameHistoryOffsetsS": [0]`, "16x16", "deep-faster", "deep-one-frame deep-frame-memory"},
		{`"egoHistoryS": 0`, "16x16", "deep-one-frame deep-frame-memory deep-noisy-frames", "deep-faster deep-curve"},
		{`"planAdoptDelayS": {"first": 0, "later": 0.2}`, "16x16", "deep-frame-memory", ""},
		{`"planAdoptDelayS": {"first": 0, "later": 0.3}`, "16x16", "", "deep-frame-memory"},
		{`"frameHistoryOffsetsS": [` + strings.Join(manyOffsets, ",") + `]`, "800x800", "deep-restart", "deep-noisy-frames"},
	} {
		transcript := sent(c.observation, c.frameSize)
		for role := range strings.FieldsSeq(c.sent + " " + c.unsent) {
			if got := len(transcript.ByRole(role)) > 0; got != strings.Contains(c.sent, role) {
				t.Errorf("%.60s: %s sent is %v", c.observation, role, got)
			}
		}
	}
}

func TestWhereTheDeepAdviceBegins(t *testing.T) {
	line := func(waypoints int, step, y float64) *checks.Response {
		return typed("application/msgpack", plans(traced(waypoints, func(n float64) []any { return []any{n * step, y} })))
	}
	shifted := func(step float64) *checks.Response {
		return typed("application/msgpack", plans(traced(64, func(n float64) []any { return []any{n*step - 1.44, 0.0} })))
	}
	const first, again, faster, curve = "decision 1", "restart probe", "double-speed probe", "left-curve probe"
	for name, c := range map[string]struct {
		script script
		want   string
	}{
		"0.1 m apart":             {script{again: line(64, 0.5, 0.1)}, ""},
		"further apart":           {script{again: line(64, 0.5, 0.11)}, "host.seed"},
		"1.4 times the step":      {script{faster: line(64, 0.7, 0)}, ""},
		"a shifted plan":          {script{first: shifted(0.5), again: shifted(0.5), faster: shifted(1)}, "plan.shifted"},
		"less than that":          {script{faster: line(64, 0.69, 0)}, "host.canned"},
		"a canned crawl":          {script{first: line(64, 0.1, 0), again: line(64, 0.1, 0), faster: line(64, 0.1, 0)}, "plan.rate host.canned"},
		"hardly a step":           {script{first: line(64, 0.09, 0), again: line(64, 0.09, 0), faster: line(64, 0.09, 0)}, "plan.rate"},
		"no plan to compare with": {script{first: line(64, math.NaN(), 0)}, ""},
		"0.2 m to the right":      {script{curve: line(10, 0.5, -0.2)}, ""},
		"further right":           {script{curve: line(10, 0.5, -0.21)}, "host.mirrored"},
		"under a second of plan":  {script{curve: line(9, 0.5, -1)}, ""},
		"no float time to blame":  {script{"float-times probe 1": refused}, ""},
	} {
		var ids []string
		for _, advice := range deep(t, c.script).Report.Advice {
			ids = append(ids, advice.ID)
		}
		if got := strings.Join(ids, " "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestTheFloatTimesProbeSendsWholeWindowsOnEveryTenth(t *testing.T) {
	for replan, want := range map[int]string{1: "2.2", 7: "2.2", 8: "2.4", 14: "3.2"} {
		result := liveWith(t.Context(), t, nil, func(target *engine.Target) { target.Options.Deep, target.Options.ReplanEvery = true, replan })
		sent, tenths := result.Transcript.ByRole("deep-float-times"), map[byte]bool{}
		for _, x := range sent {
			request := x.Request.Body.Value()
			now := request.Get("t_s").Number()
			if tenths[now[len(now)-1]] = true; request.Get("cameras").Len() != 16 {
				t.Errorf("every %d ticks: %d frames at %s", replan, request.Get("cameras").Len(), now)
			}
		}
		if second := sent[1].Request.Body.Value().Get("t_s").Number(); len(tenths) != 10 || second != want {
			t.Errorf("every %d ticks: %d tenths, and the second decision is at %s", replan, len(tenths), second)
		}
	}
}

func TestASessionThatShouldNotHaveOpenedIsClosed(t *testing.T) {
	sent := labels(deep(t, script{"opening with the wrong cameras": opening(`"a": 1`)}))
	if !strings.Contains(sent, "close after the opening with the wrong cameras") || strings.Contains(sent, "close after the opening with no bearer") {
		t.Errorf("sent %s", sent)
	}
}

func TestOnlyAFinishedDeepRunHasANoteOnTheProbes(t *testing.T) {
	options := checks.DefaultOptions()
	options.Deep = true
	for name, report := range map[string]*checks.Report{
		"a plain run":     live(t, nil).Report,
		"saved input":     judge(options, document(modelhost.RoleAnswer, pack(soundAnswer()))),
		"a run under way": modelhost.Protocol.Report(&checks.Transcript{URL: "http://host.invalid", Options: options, Pending: []string{"probes"}}),
	} {
		if len(report.Notes) > 0 {
			t.Errorf("%s: %q", name, report.Notes)
		}
	}
}
