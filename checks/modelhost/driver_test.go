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
	spec "hostcheck/contract/modelhost"
	"hostcheck/contract/wire"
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
		s := script{"healthz": reply(200, observe(c.observation)), "decision 1": accepted, "decision 2": accepted, "decision 3": accepted}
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
	run := func(replan int, first, second *checks.Response) *checks.Report {
		s := script{"healthz": reply(200, offsets("[-1.5, -1, -0.5, 0]")), "decision 1": first, "decision 2": second}
		return liveWith(t.Context(), t, s, func(target *engine.Target) { target.Options.ReplanEvery = replan }).Report
	}
	expect(t, "400", run(3, accepted, refusal(400, "a")), "invoke.accepted warn: interleave")
	expect(t, "200", run(3, accepted, refusal(200, "a")), "invoke.accepted warn: interleave")
	expect(t, "a crash", run(3, accepted, refusal(500, "a")), "invoke.accepted fail: HTTP 500")
	expect(t, "the first", run(3, refusal(400, "a"), accepted), "invoke.accepted fail: decision 1")

	episode, err := spec.NewEpisode(spec.Declaration{Cameras: []int{0}, Offsets: []int{-7, 0}, EgoHistory: 15}, 10, 16, 16)
	if err != nil {
		t.Fatal(err)
	}
	recorded := func(second wire.Object) *checks.Report {
		transcript := &checks.Transcript{Options: checks.DefaultOptions(), Exchanges: calls{
			call("GET a/healthz", nil, reply(200, offsets("[-0.7, 0]"))),
			invoke(pack(episode.Decision(0)), accepted), invoke(pack(second), refused),
		}}
		modelhost.Protocol.Adopt(transcript)
		return modelhost.Protocol.Report(transcript)
	}
	expect(t, "another program's schedule", recorded(episode.Decision(1)), "invoke.accepted fail: decision 2")
	expect(t, "its own mistake", recorded(episode.Decision(1).With("ego_history_t_s", []float64{1})), "invoke.request fail: end at 0")
	expect(t, "aligned", run(5, accepted, refusal(400, "a")), "invoke.accepted fail: decision 2")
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
		"health.cameras":     "the session's cameras are [0, 1, 2, 6], those of alpamayo-4cam",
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
	if got := judgeAnswer(pack(soundAnswer()), top("")).Check("invoke.samples"); got.Status != checks.Pass || got.Message != "1 plan; samples.session is not declared" {
		t.Errorf("got %+v", got)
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

func TestASessionLeftOpenIsNamedWithItsCommand(t *testing.T) {
	late := &checks.Failure{Kind: checks.TimedOut, Message: "late"}
	const command = `run: curl -g --path-as-is -X DELETE -H "Authorization: Bearer $SIMFORGE_MODEL_HOST_TOKEN" 'http://host.invalid/v1/sessions/session-1'`
	for name, c := range map[string]struct {
		script
		note   string
		status checks.Status
	}{
		"closed":      {script{"decision 1": late}, "", checks.Pass},
		"unanswered":  {script{"decision 1": late, "close": late}, command, checks.Skipped},
		"still busy":  {script{"decision 1": late, "close": refusal(409, "busy")}, command, checks.Skipped},
		"always busy": {script{"close": refusal(409, "busy")}, command, checks.Fail},
		"no id":       {script{"open": late}, "an id that hostcheck never saw", checks.Skipped},
	} {
		report := liveWith(t.Context(), t, c.script, func(target *engine.Target) { target.Token = "the-token-of-this-test" }).Report
		notes := strings.Join(report.Notes, "\n")
		if !strings.Contains(notes, c.note) || (notes == "") != (c.note == "") || report.Check("session.close").Status != c.status {
			t.Errorf("%s: %s, with the notes %q", name, report.Check("session.close").Status, notes)
		}
	}
}
