package modelhost_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/contract/wire"
	"hostcheck/internal/engine"
	"hostcheck/internal/protocols"
	"hostcheck/internal/refhost"
	reference "hostcheck/internal/refhost/modelhost"
)

// script answers requests by their label, and leaves the rest to the reference
// host. A value is a *checks.Response, an error, or a function that gives either.
type script map[string]any

type scripted struct {
	script
	host  checks.HTTP
	label string
}

func (s *scripted) RoundTrip(ctx context.Context, request *checks.Request) (*checks.Response, error) {
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	response, err := s.host.RoundTrip(ctx, request)
	step := s.script[s.label]
	if f, isFunc := step.(func() any); isFunc {
		step = f()
	}
	switch step := step.(type) {
	case *checks.Response:
		copied := *step
		copied.Body = checks.NewBody("", step.Body.Data)
		return &copied, nil
	case error:
		return nil, step
	}
	return response, err
}

func liveWith(ctx context.Context, t *testing.T, s script, tune func(*engine.Target)) *engine.Result {
	t.Helper()
	host := &scripted{script: s, host: reference.Reference.New(refhost.Config{}).HTTP}
	target := engine.Target{URL: "http://host.invalid", Options: checks.DefaultOptions(), HTTP: host, OnStep: func(label string) { host.label = label }}
	if target.Options.FrameSize = "32x16"; tune != nil {
		tune(&target)
	}
	result, err := protocols.All.Live(ctx, target)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func live(t *testing.T, s script) *engine.Result { t.Helper(); return liveWith(t.Context(), t, s, nil) }

func labels(result *engine.Result) string {
	var all []string
	for _, x := range result.Transcript.Exchanges {
		all = append(all, x.Label)
	}
	return strings.Join(all, ", ")
}

func reply(status int, body string) *checks.Response {
	return refhost.RawReply(status, "application/json", []byte(body))
}

func refusal(status int, code string) *checks.Response {
	return reply(status, `{"ok": false, "error": {"code": "`+code+`", "message": "t_s"}}`)
}

func opening(entries string) *checks.Response {
	sound := wire.Obj("ok", true, "sessionId", "session-1", "gpu", wire.Obj("name", "cpu"),
		"model", wire.Obj("family", "m", "revision", "r", "checkpointDigest", "d", "quant", "q"))
	var replaced []string
	for _, field := range sound {
		if key := field.Key.(string); strings.Contains(entries, `"`+key+`":`) {
			replaced = append(replaced, key)
		}
	}
	text := string(wire.Encode(wire.JSON, sound.Without(replaced...)))
	return reply(200, text[:len(text)-1]+", "+entries+"}")
}

func typed(contentType string, body []byte) *checks.Response {
	return refhost.RawReply(200, contentType, body)
}

var (
	down     = &checks.Failure{Kind: checks.Unreachable, Message: "refused"}
	dropped  = &checks.Failure{Kind: checks.Dropped, Message: "reset"}
	timedOut = &checks.Failure{Kind: checks.TimedOut, Message: "too late"}
	blocked  = &checks.Failure{Kind: checks.Blocked, Message: "the browser said no"}
)

func TestLiveRulings(t *testing.T) {
	const first, opener, probe, extra = "decision 1", "unknown-field opening", "refusal probe", "unknown-field decision"
	const acceptFail, openFail = "invoke.accepted fail: ", "session.open fail: "
	redirect := reply(307, "")
	redirect.Header = append(redirect.Header, checks.HeaderField{Name: "Location", Value: "/elsewhere/"})
	sound := pack(soundAnswer())
	for i, c := range []struct {
		script script
		want   []string
	}{
		{script{"healthz": down}, []string{"health.reachable fail: refused … Start the host … model_host_unreachable"}},
		{script{"healthz": timedOut}, []string{"health.reachable fail: --deadline-ms"}},
		{script{"healthz": reply(401, "")}, []string{"health.reachable fail: placeholder … model_host_unauthorized"}},
		{script{"healthz": reply(403, "no")}, []string{`health.reachable fail: the text "no" … model_host_unauthorized`}},
		{script{"healthz": reply(404, "<p>")}, []string{"health.reachable fail: HTML error page … Add this route"}},
		{script{"healthz": reply(201, top(""))}, []string{"health.reachable fail: HTTP 201 … status 200"}},
		{script{"healthz": reply(503, top(`"horizon_s": 0`))}, []string{"health.reachable fail: HTTP 503"}},
		{script{"healthz": refusal(503, "loading")}, []string{"health.reachable fail: | loading"}},
		{script{"healthz": reply(200, "OK")}, []string{"health.reachable fail: broken JSON … model_host_protocol_error"}},
		{script{"healthz": reply(200, "\ufeff"+top(""))}, []string{"health.reachable fail: byte order mark"}},
		{script{"healthz": reply(200, top(`"ok": false`))}, []string{"health.shape fail: ok must be true"}},
		{script{"healthz": redirect}, []string{`health.reachable fail: (HTTP 307) to "/elsewhere/"`}},
		{script{"healthz": &checks.Failure{Kind: checks.Redirected}}, []string{"health.reachable fail: the browser hides"}},
		{script{"healthz": blocked}, []string{"error: healthz: the browser said no"}},
		{script{"healthz": reply(200, observe(`"egoHistoryS": 1e9`))}, []string{"error: limit of 600 s"}},
		{script{"healthz": reply(200, offsets(`[-1e300, 0]`))}, []string{"error: limit of 600 s"}},

		{script{"wrong-bearer probe": reply(200, "{}")}, []string{"health.auth warn: served with a wrong bearer … HTTPBearer"}},
		{script{"no-bearer probe": reply(200, "{}"), "wrong-bearer probe": reply(200, "{}")}, []string{"health.auth warn: served with no bearer"}},
		{script{"no-bearer probe": reply(422, "{}")}, []string{"health.auth warn: HTTP 422"}},
		{script{"no-bearer probe": reply(403, "{}"), "wrong-bearer probe": reply(403, "{}")}, []string{"health.auth warn: HTTP 403"}},
		{script{"no-bearer probe": dropped}, []string{"health.auth warn: no answer"}},
		{script{"no-bearer probe": redirect}, []string{"health.auth fail: redirected"}},

		{script{"open": opening(`"framesPerCamera": 4, "frameHistoryOffsetsS": [-0.30000000000000004, -0.2, -0.1, 0], "other": 1`)}, nil},
		{script{"open": refusal(200, "camera_set_invalid")}, []string{openFail + "was refused … | camera_set_invalid"}},
		{script{"open": reply(500, "")}, []string{openFail + "HTTP 500 … log … model_host_error"}},
		{script{"open": reply(200, "[]")}, []string{openFail + "must be an object"}},
		{script{"open": opening(`"sessionId": ""`)}, []string{openFail + "<sessionId>"}},
		{script{"open": opening(`"ok": 1`)}, []string{openFail + "<ok>"}},
		{script{"open": opening(`"gpu": "cpu"`)}, []string{openFail + "<gpu>"}},
		{script{"open": refhost.Reply(200, wire.Msgpack, wire.Obj("ok", true, "sessionId", "session-1", "model", nil, "gpu", wire.Obj(1, "cpu")))},
			[]string{openFail + "is msgpack, not JSON", openFail + "<model>", openFail + "<gpu>"}},
		{script{"open": opening(`"model": null`)}, []string{openFail + "<model>"}},
		{script{"open": opening(`"model": {"family": "m", "revision": 1, "checkpoint_digest": "d", "quant": ""}`)},
			[]string{openFail + `Rename "checkpoint_digest"`, openFail + "<model.revision> … model_revision_mismatch", openFail + "<model.quant>"}},
		{script{"open": opening(`"frameHistoryOffsetsS": [-0.3, -0.2, 0]`)}, []string{openFail + "agree with /healthz"}},
		{script{"open": opening(`"frameHistoryOffsetsS": [-0.4, -0.2, -0.1, 0]`)}, []string{openFail + "agree with /healthz"}},
		{script{"open": opening(`"frameHistoryOffsetsS": [-0.31, -0.2, -0.1, 0]`)}, []string{openFail + "agree with /healthz"}},
		{script{"open": opening(`"frameHistoryOffsetsS": [-0.3, -0.2]`)}, []string{openFail + "agree with /healthz"}},
		{script{"open": opening(`"frameHistoryOffsetsS": [-0.3, -0.2, -0.1, 0, null]`)}, []string{openFail + "agree with /healthz"}},
		{script{"open": opening(`"framesPerCamera": "4"`)}, []string{openFail + "must be 4"}},
		{script{"open": opening(`"framesPerCamera": null, "a": 1, "a": 2`)}, []string{"session.open warn: is null", "session.open warn: more than once"}},

		{script{first: typed("Application/MsgPack; v=5", sound)}, nil},
		{script{first: refhost.Reply(201, wire.Msgpack, soundAnswer())}, nil},
		{script{first: typed("application/x-msgpack", sound)}, []string{`invoke.content_type fail: not "application/x-msgpack"`}},
		{script{first: typed("text/html", sound), "decision 2": typed("text/html", sound)}, []string{"invoke.content_type fail: Flask … media_type="}},
		{script{first: typed("application/msgpack", wire.Encode(wire.JSON, soundAnswer().With("dt_s", 1)))}, []string{"invoke.content_type fail: is JSON", "invoke.cadence fail: not 1"}},
		{script{"decision 3": typed("application/msgpack", with("dt_s", 1))}, []string{"invoke.cadence fail: not 1"}},
		{script{"decision 2": refusal(400, "frame_window_incomplete")}, []string{acceptFail + "decision 2 got HTTP 400 … | frame_window_incomplete"}},
		{script{first: reply(500, "")}, []string{acceptFail + "numpy value"}},
		{script{first: reply(413, "")}, []string{acceptFail + "in front of the model … client_max_size"}},
		{script{first: reply(504, "")}, []string{acceptFail + "timeout of the proxy"}},
		{script{first: reply(524, "")}, []string{acceptFail + "timeout of the proxy"}},
		{script{first: reply(422, `{"detail": []}`)}, []string{acceptFail + "detail [] … msgpack.unpackb"}},
		{script{first: dropped, "close": down}, []string{acceptFail + "crash … model_host_unreachable"}},
		{script{first: timedOut}, []string{"invoke.deadline fail: decision 1 missed the deadline … model_host_unreachable"}},
		{script{"decision 2": timedOut, "close": timedOut}, []string{"invoke.deadline fail: decision 2"}},
		{script{first: &checks.Response{Status: 200, Header: typed("application/msgpack", nil).Header, Body: checks.NewBody("", sound), Elapsed: 601e9, Preflight: true}},
			[]string{"invoke.deadline fail: took 601000 ms (which may include the browser's preflight)"}},
		{script{first: blocked}, []string{"error: decision 1"}},
		{script{first: checks.AnswerTooLarge()}, []string{"error: 64 MiB"}},

		{script{probe: refusal(200, "a"), extra: refusal(422, "b"), opener: refusal(200, "c")}, nil},
		{script{probe: refhost.Reply(400, wire.Msgpack, wire.Obj("ok", false, "error", wire.Obj("code", "a")))}, []string{"refusal.not_json advice: msgpack", "refusal.no_message advice: error.message"}},
		{script{probe: refusal(500, "a")}, []string{"invoke.refusal fail: a 5xx"}},
		{script{probe: refusal(202, "a")}, []string{"invoke.refusal fail: 200 or 4xx"}},
		{script{probe: refusal(400, "")}, []string{"invoke.refusal fail: <error.code> … nonempty"}},
		{script{probe: reply(200, `{"ok": false, "error": "bad"}`)}, []string{"invoke.refusal fail: an object with a code"}},
		{script{probe: reply(200, `{"error": {"code": "a"}}`)}, []string{"invoke.refusal fail: ok is missing"}},
		{script{probe: reply(400, "Bad Request")}, []string{"invoke.refusal fail: no error.code"}},
		{script{probe: reply(422, `{"detail": []}`)}, []string{"invoke.refusal fail: FastAPI … exception_handler"}},
		{script{probe: typed("application/msgpack", sound)}, []string{"invoke.refusal fail: was accepted"}},
		{script{probe: dropped, "open for the " + extra: down, opener: down}, []string{"invoke.refusal fail: no answer"}},
		{script{extra: reply(422, `{"detail": []}`), opener: reply(400, "")}, []string{"session.unknown_fields warn: no error.code", "invoke.unknown_fields warn: FastAPI"}},
		{script{extra: reply(500, ""), opener: dropped}, []string{"session.unknown_fields fail: no answer", "invoke.unknown_fields fail: HTTP 500"}},
		{script{opener: opening(`"a": 1`)}, []string{`session.unknown_fields warn: was accepted … extra="forbid"`}},
		{script{"open for the " + probe: reply(503, ""), "open for the " + extra: reply(503, ""), opener: reply(503, "")}, nil},

		{script{"close": reply(204, "")}, nil},
		{script{"close": reply(200, "null")}, nil},
		{script{"close": refusal(200, "busy")}, []string{"session.close fail: was refused"}},
		{script{"close": reply(405, "")}, []string{"session.close fail: Add this route"}},
		{script{"close": reply(500, "")}, []string{"session.close fail: returns None"}},
		{script{"close": down}, []string{"session.close fail: no answer"}},
		{script{first: timedOut, "close": dropped}, []string{"invoke.deadline fail: decision 1", "session.close fail: no answer"}},
		{script{"close": dropped}, []string{"session.close fail: no answer"}},
		{script{first: reply(500, ""), "close": reply(500, ""), opener: reply(503, "")}, []string{acceptFail, "session.close fail: "}},
	} {
		expect(t, fmt.Sprintf("case %d", i), live(t, c.script).Report, c.want...)
	}
}
