package modelhost_test

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/jpeg"
	"slices"
	"strings"
	"testing"
	"time"

	"hostcheck/checks"
	"hostcheck/checks/modelhost"
	"hostcheck/internal/engine"
)

func TestTheOrderOfALiveRun(t *testing.T) {
	var pending []int
	result := liveWith(t.Context(), t, script{"unknown-field opening": opening(`"sessionId": "a/b c?"`)}, func(target *engine.Target) {
		target.OnReport = func(r *engine.Result) {
			s := r.Report.Summary
			pending = append(pending, 21-s.Pass-s.Warn-s.Fail-s.Skipped)
		}
	})
	const want = "healthz, no-bearer probe, wrong-bearer probe, open, decision 1, decision 2, decision 3, close, " +
		"open for the refusal probe, refusal probe, close after the refusal probe, " +
		"open for the unknown-field decision, unknown-field decision, close after the unknown-field decision, " +
		"unknown-field opening, close after the unknown-field opening"
	if got := labels(result); got != want {
		t.Errorf("sent %s", got)
	}
	if got := result.Transcript.Exchanges[15].Request.URL; got != "http://host.invalid/v1/sessions/a%2Fb%20c%3F" {
		t.Errorf("closed %s", got)
	}
	if !slices.Equal(pending, []int{21, 14, 13, 12, 4, 3, 0}) {
		t.Errorf("pending after each phase: %v", pending)
	}
}

func TestACancelStillClosesTheSession(t *testing.T) {
	for during, last := range map[string]string{"open": "open, close", "decision 2": "decision 2, close", "refusal probe": "refusal probe, close after the refusal probe"} {
		ctx, cancel := context.WithCancel(t.Context())
		result := liveWith(ctx, t, script{during: func() any {
			if cancel(); during == "open" {
				return nil // an opening outlives the cancel
			}
			return context.Canceled
		}}, nil)
		exchanges := result.Transcript.Exchanges
		if !strings.HasSuffix(labels(result), last) || exchanges[len(exchanges)-1].Response.Status != 200 {
			t.Errorf("sent %s", labels(result))
		}
		expect(t, during, result.Report, "error: cancelled")
	}
}

func TestWhatDecisionsCarry(t *testing.T) {
	accept := typed("application/msgpack", pack(soundAnswer()))
	for _, c := range []struct {
		observation string
		replan      int
		frames      []string // the new instants of each decision
	}{
		{`"egoHistoryS": 1.5`, 5, []string{"1.2 1.3 1.4 1.5", "1.7 1.8 1.9 2.0", "2.2 2.3 2.4 2.5"}},
		{`"egoHistoryS": 0.1`, 2, []string{"0.0 0.1 0.2 0.3", "0.4 0.5", "0.6 0.7"}},
		{`"frameHistoryOffsetsS": [-1.5, -1, -0.5, 0], "requiresRoute": true`, 5, []string{"0.0 0.5 1.0 1.5", "2.0", "2.5"}},
		{`"frameHistoryOffsetsS": [-2, 0]`, 10, []string{"0.0 2.0", "1.0 3.0", "4.0"}},
	} {
		s := script{"healthz": reply(200, observe(c.observation)), "decision 1": accept, "decision 2": accept, "decision 3": accept}
		result := liveWith(t.Context(), t, s, func(target *engine.Target) { target.Options.ReplanEvery = c.replan })
		for n, x := range result.Transcript.ByRole(modelhost.RoleDecision) {
			request := x.Request.Body.Value()
			var instants []string
			for i, frame := range request.Get("cameras").Items() {
				if frame.Get("camera_id").Number() != []string{"0", "1", "2", "6"}[i%4] {
					t.Errorf("frame %d is of camera %s", i, frame.Get("camera_id"))
				}
				instants = append(instants, frame.Get("t_s").Number())
			}
			if got := strings.Join(slices.Compact(instants), " "); got != c.frames[n] || !strings.HasSuffix(got, request.Get("t_s").Number()) {
				t.Errorf("%s: decision %d at %s carries %s", c.observation, n+1, request.Get("t_s"), got)
			}
			if request.Get("route_xyz").Exists() != strings.Contains(c.observation, "requiresRoute") {
				t.Errorf("%s: route_xyz is %s", c.observation, request.Get("route_xyz"))
			}
		}
	}
}

func TestTheFirstDecision(t *testing.T) {
	request := live(t, nil).Transcript.ByRole(modelhost.RoleDecision)[0].Request.Body.Value()
	got := fmt.Sprint(request.Get("ego_history_xyz").Len(), request.Get("ego_history_xyz").At(0), request.Get("ego_history_xyz").At(15),
		request.Get("ego_history_rot").At(0), request.Get("ego_history_t_s").At(12), request.Get("seed"), request.Get("params"))
	if got != "16 [-7.5, 0.0, 0.0] [0.0, 0.0, 0.0] [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]] -0.3 0 {}" {
		t.Errorf("got %s", got)
	}
	picture, err := jpeg.Decode(bytes.NewReader(request.Get("cameras").At(0).Get("jpeg").Bytes()))
	if _, threeChannels := picture.(*image.YCbCr); err != nil || !threeChannels || picture.Bounds().Max != image.Pt(32, 16) {
		t.Errorf("got a %T, %v", picture, err)
	}
}

func TestARefusalOfInterleavedWindowsOnlyWarns(t *testing.T) {
	accept := typed("application/msgpack", pack(soundAnswer()))
	run := func(replan int, first, second *checks.Response) *checks.Report {
		s := script{"healthz": reply(200, offsets("[-1.5, -1, -0.5, 0]")), "decision 1": first, "decision 2": second}
		return liveWith(t.Context(), t, s, func(target *engine.Target) { target.Options.ReplanEvery = replan }).Report
	}
	expect(t, "400", run(3, accept, refusal(400, "a")), "invoke.accepted warn: interleave")
	expect(t, "200", run(3, accept, refusal(200, "a")), "invoke.accepted warn: interleave")
	expect(t, "a crash", run(3, accept, refusal(500, "a")), "invoke.accepted fail: HTTP 500")
	expect(t, "the first", run(3, refusal(400, "a"), accept), "invoke.accepted fail: decision 1")
	expect(t, "aligned", run(5, accept, refusal(400, "a")), "invoke.accepted fail: decision 2")
}

func TestDeepProbes(t *testing.T) {
	deep := func(s script) *engine.Result {
		return liveWith(t.Context(), t, s, func(target *engine.Target) { target.Options.Deep = true })
	}
	result, decisions := deep(nil), 0
	for _, x := range result.Transcript.Exchanges {
		if strings.HasPrefix(x.Role, checks.AdviceRole) && strings.HasSuffix(x.Request.URL, "/invoke") {
			decisions++
		}
	}
	if expect(t, "a sound host", result.Report); decisions != modelhost.DeepDecisions || !strings.Contains(result.Report.Notes[0], "found nothing") {
		t.Errorf("%d decisions, notes %q", decisions, result.Report.Notes)
	}
	accept := typed("application/msgpack", pack(soundAnswer()))
	for label, c := range map[string]struct {
		answer any
		want   string
	}{
		"frame-memory probe 2":      {reply(500, ""), "host.frame_memory advice: HTTP 500"},
		"float-times probe 4":       {refusal(400, "a"), "host.float_times advice: decision 4 of 10"},
		"closed-session probe":      {accept, "host.shared_state advice: had been closed"},
		"invented-session probe":    {accept, "host.shared_state advice: never opened"},
		"noisy-frames probe":        {dropped, "host.body_cap advice: no answer"},
		"repeated decision":         {accept, "host.lax advice: repeated decision"},
		"decision after the repeat": {refusal(404, "session_not_found"), "host.lax advice: after a refused one"},
		"opening with no bearer":    {opening(`"a": 1`), "host.lax advice: no bearer"},
	} {
		report := deep(script{label: c.answer}).Report
		if expect(t, label, report, c.want); !report.OK || !report.Complete {
			t.Errorf("%s changed the verdict", label)
		}
	}
	if report := deep(script{"noisy-frames probe": blocked}).Report; !report.OK || !strings.Contains(report.Notes[0], "shows nothing") {
		t.Errorf("a blocked probe: %+v", report)
	}
	if result := deep(script{"restart probe": timedOut}); strings.Contains(labels(result), "float-times") {
		t.Errorf("after a timeout, sent %s", labels(result))
	}
	if notes := deep(script{"decision 1": reply(500, "")}).Report.Notes; !strings.Contains(notes[0], "not sent") {
		t.Errorf("notes %q", notes)
	}
}

func TestASoundRunInWords(t *testing.T) {
	answer := typed("application/msgpack", pack(soundAnswer()))
	timed := func(elapsed time.Duration) *checks.Response {
		response := *answer
		response.Elapsed = elapsed
		return &response
	}
	report := liveWith(t.Context(), t, script{"decision 1": timed(time.Millisecond), "decision 2": timed(4 * time.Second), "decision 3": timed(3 * time.Second)},
		func(target *engine.Target) { target.Options.DeadlineMs = 4000 }).Report
	for id, want := range map[string]string{
		"health.observation": "4 frames per camera over 0.3 s, and 1.5 s of ego history",
		"health.horizon":     "a plan covers 6.4 s (horizon_s)",
		"health.samples":     "1 plan for each decision",
		"health.rig":         "no rig is declared",
		"invoke.accepted":    "3 decisions answered with ok: true",
		"invoke.samples":     "1 plan, as samples.session declares",
		"invoke.deadline":    "the slowest answer took 4000 ms, within the deadline of 4000 ms",
	} {
		if got := report.Check(id); got.Status != checks.Pass || got.Message != want {
			t.Errorf("%s: %s, %s", id, got.Status, got.Message)
		}
	}
	if got := judgeHealth(top("")).Check("health.samples").Message; !strings.Contains(got, "not declared") {
		t.Errorf("got %s", got)
	}
}

func TestAResendIsMentionedOnlyWhereABrowserMayHaveMadeOne(t *testing.T) {
	for _, c := range []struct {
		via      checks.Via
		label    string
		response *checks.Response
		want     bool
	}{
		{checks.ViaBrowser, "decision 2", refusal(400, "input_error"), true},
		{checks.ViaDirect, "decision 2", refusal(400, "input_error"), false},
		{checks.ViaBrowser, "open", refusal(400, "input_error"), false},
		{checks.ViaBrowser, "decision 2", reply(400, `{"ok": false, "error": {"code": "oom"}}`), false},
	} {
		findings, _ := allFindings(liveWith(t.Context(), t, script{c.label: c.response}, func(target *engine.Target) { target.Via = c.via }).Report)
		if strings.Contains(findings[0].Fix, "resent") != c.want {
			t.Errorf("%q, %s: %s", c.via, c.label, findings[0].Fix)
		}
	}
}

func TestARunGivesEachPieceOfAdviceOnce(t *testing.T) {
	moved := func(move func(x float64) []any) *checks.Response {
		var points []any
		for i := range 64 {
			points = append(points, move(0.5*float64(i+1)))
		}
		return typed("application/msgpack", plans(points))
	}
	expect(t, "three decisions", live(t, script{
		"decision 1": moved(func(x float64) []any { return []any{0, x} }),
		"decision 2": moved(func(x float64) []any { return []any{0, -x} }),
		"decision 3": moved(func(x float64) []any { return []any{-x, 0} }),
	}).Report, "plan.sideways advice: (0.00, 2.50), 90°", "plan.reversed advice: after 0.5 s")
}

func TestTheDeepProbesFitTheDeclaration(t *testing.T) {
	accept := typed("application/msgpack", pack(soundAnswer()))
	sent := func(observation, frameSize string) *checks.Transcript {
		s := script{"healthz": reply(200, observe(observation)), "decision 1": accept}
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
