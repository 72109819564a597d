package loongforge_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/loongforge"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
)

func TestASkippedCheckOfTheCacheNamesItsCause(t *testing.T) {
	untimed := wire.Obj("actions", rows(1, 7))
	crashing := altered(func(r spec.Request, frames []any) []any {
		if r.Infers() {
			return []any{traceback + "RuntimeError"}
		}
		return frames
	})
	crashingLater := altered(func(r spec.Request, frames []any) []any {
		if step, _ := r.Payload.Get("episode_step").Int(); step > 0 {
			return []any{traceback + "RuntimeError"}
		}
		return frames
	})
	for _, test := range []struct {
		report *checks.Report
		reason checks.SkipReason
		says   string
	}{
		{live(t, serving(metadata("pi05", 7), func(wire.Value) wire.Object { return untimed }), "", nil).Report, checks.SkipNoEvidence, "the server gives no number"},
		{live(t, crashing, "", nil).Report, checks.SkipPrerequisite, "lf.frame.binary failed"},
		{live(t, crashingLater, "", nil).Report, checks.SkipPrerequisite, "lf.frame.binary failed"},
		{judge(t, "", file("reply", result(nil, nil).With("data", untimed))), checks.SkipNoEvidence, "needs "},
		{judge(t, "", file("metadata", metadata("lingbot_va", 7))), checks.SkipNotApplicable, "lingbot_va runs with the cache disabled"},
	} {
		for _, id := range []string{"lf.cache.cycle", "lf.cache.reset", "lf.cache.isolation", "lf.cache.disable"} {
			if got := test.report.Check(id); got.SkipReason != test.reason || !strings.HasPrefix(got.Message, test.says) {
				t.Errorf("got %+v, want %s: %s", got, test.reason, test.says)
			}
		}
	}
}

func TestAChunkIsFollowedNoFurtherThanShowsItsCycle(t *testing.T) {
	declared := metadata("pi05", 7).With("action_horizon", 8)
	untimed := serving(declared, func(wire.Value) wire.Object { return wire.Obj("actions", rows(1, 7), "inference_latency_ms", nil) })
	for _, test := range []struct {
		name   string
		server *script
		calls  int
	}{
		{"a sound cache", stepping(declared, 8, 7), 9},
		{"no cache", stepping(declared, 1, 7), 2},
		{"a latency that is always nil", untimed, 2},
		{"a shorter chunk", stepping(declared, 3, 7), 4},
		{"a longer chunk", stepping(declared, 20, 7), 9},
		{"a very long chunk", stepping(declared.With("action_horizon", 100), 100, 7), 65},
		{"an undeclared chunk", stepping(declared.Without("action_horizon"), 10, 7), 11},
	} {
		live(t, test.server, "", nil)
		// The probe that disables the cache comes next.
		if got := slices.IndexFunc(test.server.inferences(), func(p wire.Value) bool { return p.Get("disable_action_cache").IsTrue() }); got != test.calls {
			t.Errorf("%s took %d calls, want %d", test.name, got, test.calls)
		}
	}
}

func TestTheCacheIsReplayed(t *testing.T) {
	reply := func(latency any, numbers ...float32) wire.Object {
		return result(array("float32", []int{len(numbers), 1}, floats(numbers...)), latency)
	}
	ran, hit, nan := reply(1.5, 0), reply(nil, 0), float32(math.NaN())
	reset, done := ask(spec.Reset, "episode_id", "a"), answer("reset").With("data", wire.Obj("episode_id", "a"))
	whole := func(n int) sent { return step(n, "return_action_chunk", true) }
	uncached := func(n int) sent { return step(n, "disable_action_cache", true) }
	unnamed := func(n int) sent {
		return ask(spec.Infer, "images", []any{array("uint8", []int{1, 1, 3}, []byte{1, 2, 3})}, "instructions", []string{"go"}, "episode_step", n)
	}
	declared := metadata("pi05", 1).With("action_horizon", 3)
	on := func(first wire.Object, benchmark string, events ...any) *checks.Report {
		transcript := recording("loongforge")
		transcript.Options.Benchmark, transcript.Sockets[0] = benchmark, socket("main", append([]any{first}, events...)...)
		return loongforge.Protocol.Report(transcript)
	}
	three := func(events ...any) *checks.Report { return on(declared, "", events...) }
	untimed := func(width int) wire.Object { return result(nil, nil).With("data", wire.Obj("actions", rows(1, width))) }
	const cycle, chunk = "cache.cycle", "cache.chunk"
	expectScenes(t, "cache", []scene{
		{"part of a chunk", three(step(0), ran, step(1), hit, step(2), hit), cycle},
		{"a whole chunk", three(step(0), ran, step(1), hit, step(2), hit, step(3), ran), cycle},
		{"one row too few", three(step(0), ran, step(1), hit, step(2), ran), ""},
		{"two rows too many", three(step(0), ran, step(1), hit, step(2), hit, step(3), hit, step(4), hit), ""},
		{"frames that start in mid-chunk", three(step(1), hit, step(2), hit, step(3), ran), cycle},
		{"a gap", three(step(0), ran, step(2), ran), cycle},
		{"a ping and a wrong request touch nothing", three(step(0), ran, ask(spec.Ping, "episode_id", "a"), answer("pong"), ask("bogus", "episode_id", "a"), refusal("unknown"), step(1), hit), cycle},
		{"a call with no cache keeps the place", three(step(0), ran, uncached(1), ran, step(2), hit), cycle + " cache.disable"},
		{"a call with no cache that hits loses the place", three(step(0), ran, uncached(1), hit, step(2), ran), cycle},
		{"a reply with no latency loses the place", three(step(0), ran, step(1), untimed(1), step(2), ran), cycle},
		{"a hit after the first reset of a recording", three(reset, done, step(0), hit, step(1), ran), "cache.isolation"},
		{"a run after a reset", three(reset, done, step(0), ran), "cache.reset cache.isolation"},
		{"a request with no id is of the episode default", three(ask(spec.Reset, "episode_id", "default"), done.With("data", wire.Obj("episode_id", "default")), unnamed(0), hit, unnamed(1), ran), ""},
		{"a reset with no id clears nothing", three(unnamed(0), ran, ask(spec.Reset), refusal("reset"), unnamed(1), hit), cycle},
		{"a gap after a reset", three(reset, done, step(1), hit, step(2), ran), "cache.reset"},
		{"hits follow the chunk", three(whole(0), reply(1.5, 1, 2, nan), step(1), reply(nil, 2), step(2), reply(nil, nan), step(3), reply(1.5, 9)), chunk},
		{"hits stray from the chunk", three(whole(0), reply(1.5, 1, 2, 3), step(1), reply(nil, 3), step(2), reply(nil, 2), step(3), hit), ""},
		{"NaN in place of a number, and the reverse", three(whole(0), reply(1.5, 1, 2, nan), step(1), reply(nil, nan), step(2), reply(nil, 3)), ""},
		{"a hit gives the whole chunk", three(step(0), ran, whole(1), reply(nil, 1, 2, 3), step(2), reply(nil, 4)), ""},
		{"a chunk twice", three(whole(0), reply(1.5, 1, 2, 3), whole(1), reply(nil, 1, 2, 3)), chunk},
		{"one row does not replace the chunk", three(whole(0), reply(1.5, 1, 2, 3), whole(1), reply(nil, 2), step(2), reply(nil, 4)), ""},
		{"a chunk that was not asked for is not compared", three(step(0), reply(1.5, 1, 2, 3), step(1), reply(nil, 4)), chunk},
		{"a run is not compared with the old chunk", three(whole(0), reply(1.5, 1, 2, 3), step(1), reply(1.5, 4)), chunk},
		{"a chunk and a hit with no numbers", three(whole(0), result(nil, 1.5), step(1), result(nil, nil)), chunk},
		{"a chunk of an undeclared length", on(declared.Without("action_horizon"), "", whole(0), reply(1.5, 1, 2)), chunk},
		{"pi05 on RoboTwin runs again too soon", on(metadata("pi05", 14), "robotwin", step(0), result(rows(1, 14), 1), step(1), result(rows(1, 14), 1)), ""},
		{"pi05 on RoboTwin gives no latency", on(metadata("pi05", 14), "robotwin", ask(spec.Ping), answer("pong"), step(0), untimed(14), step(1), untimed(14)), ""},
		{"pi05 on RoboTwin gives one at times", on(metadata("pi05", 14), "robotwin", step(0), result(rows(1, 14), 1), step(1), untimed(14)), cycle},
		{"pi05 on LIBERO gives no latency", on(metadata("pi05", 7), "libero", step(0), untimed(7)), cycle},
		{"xvla on RoboTwin gives no latency", on(metadata("xvla", 20), "robotwin", step(0), untimed(20)), cycle},
		{"lingbot_va's latency is always nil", on(metadata("lingbot_va", 1), "", uncached(0), hit), ""},
	})
}
