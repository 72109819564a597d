package loongforge_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"hostcheck/checks"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
	"hostcheck/internal/engine"
	"hostcheck/internal/protocols"
)

func deep(o *checks.Options) { o.Deep = true }

// answering replaces what a sound server does about the requests that applies picks.
func answering(applies func(spec.Request) bool, frames ...any) *script {
	return altered(func(r spec.Request, sound []any) []any {
		if applies(r) {
			return frames
		}
		return sound
	})
}

func ofType(kind string) func(spec.Request) bool {
	return func(r spec.Request) bool { return r.Type == kind && !r.WrongVersion }
}

func TestWhatIsSentToEachKindOfServer(t *testing.T) {
	short := func(horizon int) *script {
		return stepping(metadata("pi05", 7).With("action_horizon", horizon), horizon, 7)
	}
	mock := stepping(wire.Obj("protocol_version", "1.0", "env", "vla_eval_mock_policy_server", "action_chunk_size", 2), 2, 7)
	refusing := func(applies func(spec.Request) bool) *script { return answering(applies, refusal("inference_result")) }
	unsure := func(frames ...any) *script {
		return &script{metadata: wire.Obj("action_chunk_size", 8), answer: func(wire.Value) []any { return frames }}
	}
	text := ""
	for _, test := range []struct {
		title  string
		server *script
		tune   func(*checks.Options)
	}{
		{"chunks of one row", short(1), nil},
		{"the mock, with chunks of two rows", mock, nil},
		{"lingbot_va", stepping(metadata("lingbot_va", 7), 4, 7), nil},
		{"lingbot_va with --evict", stepping(metadata("lingbot_va", 7), 4, 7), func(o *checks.Options) { o.Evict = true }},
		{"inference is refused", refusing(ofType(spec.Infer)), nil},
		{"inference brings actions, and is not ok", answering(ofType(spec.Infer), result(rows(1, 7), 1).With("ok", false)), nil},
		{"inference brings no actions", answering(ofType(spec.Infer), answer("inference_result")), nil},
		{"a reset crashes", answering(ofType(spec.Reset), traceback), deep},
		{"a ping is ignored", answering(ofType(spec.Ping)), nil},
		{"a ping is ignored for the whole deadline", answering(ofType(spec.Ping)), func(o *checks.Options) { o.DeadlineMs = 30_000 }},
		{"an inference is too large to read", answering(ofType(spec.Infer), checks.AnswerTooLarge()), nil},
		{"the metadata is text, though its bytes unpack", short(1).opening(string(pack(metadata("pi05", 7)))), nil},
		{"openpi with its own metadata, and --deep", policy(wire.Obj("robot", "mine"), "prompt", 7), deep},
		{"openpi with empty metadata, and --deep", policy(wire.Obj(), "prompt", 7), deep},
		{"the dialect probe is ignored", unsure(), nil},
	} {
		result := live(t, test.server, "", test.tune)
		text += fmt.Sprintf("# %s\nas %s\n%s\n", test.title, result.Transcript.Contract, requests(result.Transcript))
	}
	expectText(t, "requests", text)
}

func TestHowLongEachCallMayTake(t *testing.T) {
	const s = time.Second
	having := func(key string) func(spec.Request) bool {
		return func(r spec.Request) bool { return r.Infers() && spec.Truthy(r.Payload.Get(key)) }
	}
	for _, test := range []struct {
		id      string
		ignored func(spec.Request) bool
		limit   time.Duration
	}{
		{"lf.reset.answered", ofType(spec.Reset), 600 * s},
		{"lf.frame.one_reply", ofType(spec.Infer), 600 * s},
		{"lf.infer.extra_keys", having("cfg_scale"), 600 * s},
		{"lf.cache.disable", having("disable_action_cache"), 30*s + 3*2*s},
		{"lf.ping.pong", ofType(spec.Ping), 30 * s},
	} {
		server := altered(func(r spec.Request, frames []any) []any {
			if test.ignored(r) {
				return nil
			}
			return append([]any{2 * s}, frames...)
		})
		expectSaid(t, live(t, server, "", nil).Report, test.id, fmt.Sprintf("within %d ms", test.limit.Milliseconds()))
	}

	// A model may still be loading at the first connection, and not at a later one.
	server := policy(wire.Obj(), "prompt", 7)
	server.later = map[int]any{1: time.Hour}
	expectSaid(t, live(t, server, "", nil).Report, "lf.metadata.first", "within 600000 ms")
	server.later, server.dials = map[int]any{3: time.Hour}, 0
	expectSaid(t, live(t, server, "", deep).Report, "openpi.error.fatal", "within 30000 ms")
}

func TestImagesAreTestCards(t *testing.T) {
	const side, x, y = 224, 5, 9
	pixel := func(image wire.Value, start, stride int) string {
		_, shape := image.Entry(wire.Bytes, "shape")
		_, data := image.Entry(wire.Bytes, "data")
		return fmt.Sprint(shape, data.Bytes()[start], data.Bytes()[start+stride], data.Bytes()[start+2*stride])
	}
	lingbot := stepping(metadata("lingbot_va", 7).With("num_camera_views", 9), 4, 7)
	live(t, lingbot, "", func(o *checks.Options) { o.Evict = true })
	images := lingbot.inferences()[0].Get("images")
	if got := pixel(images.At(2), 3*(y*side+x), 1); got != "[224, 224, 3] 5 9 160" || images.Len() != 8 {
		t.Errorf("the third of %d views has %s", images.Len(), got)
	}
	aloha := policy(wire.Obj("reset_pose", nil), "state", 14)
	live(t, aloha, "", nil)
	if got := pixel(aloha.heard[0].Get("images", "cam_low"), y*side+x, side*side); got != "[3, 224, 224] 5 9 112" {
		t.Errorf("the second view has %s", got)
	}
}

func TestEpisodesAreNumberedFromOne(t *testing.T) {
	server := stepping(metadata("pi05", 7), 4, 7)
	live(t, server, "", nil)
	var got []string
	for _, payload := range server.inferences() {
		got = append(got, fmt.Sprint(randomID.ReplaceAllString(payload.Get("episode_id").Text(), ""), "/", payload.Get("episode_step")))
	}
	if want := strings.Fields("-2/0 -2/1 -2/2 -2/3 -2/4 -2/5 -1/0 -2/0 -2/1 -3/0 -4/0 -4/1 -4/2 -5/0"); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestACancelledRunSendsNoMore(t *testing.T) {
	for name, first := range map[string]wire.Object{"a known dialect": metadata("pi05", 7), "an unknown one": wire.Obj("action_chunk_size", 8)} {
		server := &script{metadata: first}
		result := unclocked(t, func(ctx context.Context) (*engine.Result, error) {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			server.answer = func(wire.Value) []any { cancel(); return nil }
			options := checks.DefaultOptions()
			options.Deep = true
			return protocols.All.Live(ctx, engine.Target{URL: "ws://script.invalid", Options: options, Dialer: server})
		})
		if r := result.Report; len(server.heard) != 1 || server.dials != 1 || r.ExitStatus() != 2 || r.Check("lf.ping.pong").SkipReason != checks.SkipBlocked {
			t.Errorf("%s: %d requests on %d connections: %+v", name, len(server.heard), server.dials, r)
		}
	}
}

func TestTheMetadataIsJudgedBeforeAnyCall(t *testing.T) {
	var early *checks.Report
	server := stepping(metadata("pi05", 7), 4, 7)
	unclocked(t, func(ctx context.Context) (*engine.Result, error) {
		return protocols.All.Live(ctx, engine.Target{URL: "ws://script.invalid", Options: checks.DefaultOptions(), Dialer: server, OnReport: func(r *engine.Result) {
			if len(server.heard) == 0 {
				early = r.Report
			}
		}})
	})
	if expectPasses(t, early, "lf.connect.upgrade", "lf.metadata.version"); early.Check("lf.infer.ok").Status != checks.Pending {
		t.Errorf("%+v", early.Check("lf.infer.ok"))
	}
}
