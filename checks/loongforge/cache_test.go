package loongforge_test

import (
	"slices"
	"strings"
	"testing"

	"hostcheck/checks"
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
