package loongforge_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"hostcheck/checks"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
	"hostcheck/internal/engine"
	"hostcheck/internal/protocols"
)

const traceback = "Traceback (most recent call last):\n  ...\n"

// serving makes a LoongForge server whose envelopes are sound. data answers an inference.
func serving(declared wire.Object, data func(payload wire.Value) wire.Object) *script {
	return &script{metadata: declared, answer: func(v wire.Value) []any {
		if !v.Exists() {
			return []any{traceback + "FormatError"}
		}
		r := spec.ReadRequest(v)
		reply, id := wire.Obj("status", "ok", "ok", true, "type", r.ReplyType(), "request_id", v.Get("request_id").Text()), r.Payload.Get("episode_id")
		switch {
		case r.ReplyType() == "pong":
		case r.Type == spec.Reset && id.Exists():
			reply = reply.With("data", wire.Obj("episode_id", id.Text()))
		case r.Infers() && r.Payload.Get("images").Exists():
			reply = reply.With("data", data(r.Payload))
		default:
			reply = reply.With("status", "error").With("ok", false).With("error", wire.Obj("message", "refused"))
		}
		return []any{reply}
	}}
}

func rows(count, width int) wire.Object {
	return array("float32", []int{count, width}, floats(slices.Repeat([]float32{1, 2, 4, 3, 7, 5, 6}, count*width)[:count*width]...))
}

// stepping runs its model whenever episode_step is a multiple of the horizon. It needs no cache to look like one.
func stepping(declared wire.Object, horizon, width int) *script {
	return serving(declared, func(payload wire.Value) wire.Object {
		var latency any
		if step, _ := payload.Get("episode_step").Int(); int(step)%horizon == 0 || payload.Get("disable_action_cache").IsTrue() {
			latency = 1.5
		}
		count := 1
		if payload.Get("return_action_chunk").IsTrue() {
			count = horizon
		}
		return wire.Obj("actions", array("float32", []int{count, width}, slices.Repeat(rows(1, width)[3].Value.([]byte), count)), "inference_latency_ms", latency)
	})
}

func (s *script) inferences() (payloads []wire.Value) {
	for _, v := range s.heard {
		if r := spec.ReadRequest(v); v.Exists() && r.Infers() {
			payloads = append(payloads, r.Payload)
		}
	}
	return payloads
}

func TestAServerWrittenFromThePublishedPageDoesNotFail(t *testing.T) {
	declared := wire.Obj("protocol_version", "1.0", "action_chunk_size", 8, "available_unnorm_keys", []string{"bridge"})
	server := serving(declared, func(wire.Value) wire.Object { return wire.Obj("actions", rows(8, 7), "model", "mine") })
	report := live(t, server, "", func(o *checks.Options) { o.Benchmark = "libero" }).Report
	expect(t, report, statuses{"lf.infer.latency": warn, "lf.actions.shape": warn})
	if !slices.ContainsFunc(server.inferences(), func(p wire.Value) bool { return p.Get("unnorm_key").Text() == "bridge" }) {
		t.Error("the declared unnorm key was not used")
	}
	if count := len(server.inferences()); count > 10 {
		t.Errorf("a server with no cache ran its model %d times", count)
	}
}

func TestALatencyThatIsAlwaysNilIsNoCacheHit(t *testing.T) {
	server := serving(metadata("pi05", 14).With("action_horizon", 1), func(wire.Value) wire.Object {
		return wire.Obj("actions", rows(1, 14), "inference_latency_ms", nil)
	})
	expect(t, live(t, server, "", nil).Report, statuses{"lf.cache.cycle": warn, "lf.cache.disable": warn})
	expect(t, live(t, server, "", func(o *checks.Options) { o.Benchmark = "robotwin" }).Report, statuses{"lf.cache.cycle": fail, "lf.cache.disable": warn})
}

func TestEveryHorizon(t *testing.T) {
	for _, horizon := range []int{1, 2, 3, 50, 64, 65, 1000} {
		t.Run(fmt.Sprint(horizon), func(t *testing.T) {
			report := live(t, stepping(metadata("pi05", 7).With("action_horizon", horizon), horizon, 7), "", nil).Report
			if expect(t, report, statuses{}); !report.Complete {
				t.Errorf("%+v", report)
			}
		})
	}
	for _, actual := range []int{3, 5} {
		expect(t, live(t, stepping(metadata("pi05", 7), actual, 7), "", nil).Report, statuses{"lf.cache.cycle": warn, "lf.cache.chunk": warn})
	}
}

func TestRequestsSuitTheModelAndTheBenchmark(t *testing.T) {
	for _, test := range []struct{ model, benchmark, want string }{
		{"pi05", "", "1 views, state nothing, domain nothing"},
		{"pi05", "libero", "2 views, state nothing, domain nothing"},
		{"pi05", "robotwin", "3 views, state [14], domain nothing"},
		{"xvla", "", "1 views, state nothing, domain 3"},
		{"xvla", "calvin", "2 views, state [20], domain 2"},
		{"xvla", "maniskill", "1 views, state [8], domain 5"},
		{"gr00tn1d6", "simplerenv", "1 views, state [8], domain nothing"},
		{"lingbot_va", "", "2 views, state nothing, domain nothing"},
	} {
		server := stepping(metadata(test.model, 20), 4, 20)
		live(t, server, "", func(o *checks.Options) { o.Benchmark, o.Evict = test.benchmark, true })
		first := server.inferences()[0]
		_, shape := first.Get("state").Entry(wire.Bytes, "shape")
		if got := fmt.Sprintf("%d views, state %s, domain %s", first.Get("images").Len(), shape, first.Get("domain_id")); got != test.want {
			t.Errorf("%s on %q got %s, want %s", test.model, test.benchmark, got, test.want)
		}
		if first.Get("disable_action_cache").IsTrue() != (test.model == "lingbot_va") {
			t.Errorf("%s has the wrong disable_action_cache", test.model)
		}
	}
}

func TestHostcheckIsASafeGuest(t *testing.T) {
	lingbot := stepping(metadata("lingbot_va", 7), 4, 7)
	report := live(t, lingbot, "", func(o *checks.Options) { o.Deep = true }).Report
	if expect(t, report, statuses{"lf.infer.ok": warn}); len(lingbot.inferences()) > 0 || report.Complete {
		t.Error("lingbot_va got an inference without consent, or conforms without one")
	}
	if report = live(t, lingbot, "", func(o *checks.Options) { o.Evict = true }).Report; !report.OK || !report.Complete {
		t.Errorf("%+v", report)
	}

	seen := map[string]int{}
	for run := range 2 {
		server := stepping(metadata("pi05", 7), 4, 7)
		live(t, server, "", nil)
		cached := map[string]bool{}
		for _, v := range server.heard {
			if !v.Exists() {
				t.Fatal("a malformed frame was sent without --deep")
			}
			if id := v.Get("payload", "episode_id").Text(); id != "" {
				if earlier, found := seen[id]; found && earlier != run {
					t.Errorf("two runs used %s", id)
				}
				seen[id], cached[id] = run, spec.ReadRequest(v).Infers()
			}
		}
		for id, left := range cached {
			if left {
				t.Errorf("%s was left in the cache", id)
			}
		}
	}
}

func TestALingBotThatServesFromItsCacheFails(t *testing.T) {
	server := serving(metadata("lingbot_va", 7).With("action_horizon", 1), func(payload wire.Value) wire.Object {
		if step, _ := payload.Get("episode_step").Int(); step > 0 {
			return wire.Obj("actions", rows(1, 7), "inference_latency_ms", nil)
		}
		return wire.Obj("actions", rows(1, 7), "inference_latency_ms", 1)
	})
	expect(t, live(t, server, "", func(o *checks.Options) { o.Evict = true }).Report, statuses{"lf.cache.disable": fail})
}

// altered changes what a sound server does about some requests.
func altered(change func(r spec.Request, frames []any) []any) *script {
	server := stepping(metadata("pi05", 7), 4, 7)
	sound := server.answer
	server.answer = func(v wire.Value) []any { return change(spec.ReadRequest(v), sound(v)) }
	return server
}

func TestAFrameTooManyIsBlamedOnce(t *testing.T) {
	server := altered(func(r spec.Request, frames []any) []any {
		if r.Value.Get("request_id").Text() == "hostcheck-1" {
			return append([]any{wire.Obj("heartbeat", true)}, frames...)
		}
		return frames
	})
	expect(t, live(t, server, "", nil).Report, statuses{"lf.frame.one_reply": fail})
}

func TestWhatNoRunnerSendsOnlyWarns(t *testing.T) {
	server := altered(func(r spec.Request, frames []any) []any {
		if r.ReplyType() == "pong" || r.Type == spec.PredictAction || r.Payload.Get("return_action_chunk").IsTrue() {
			return []any{traceback + "NotImplementedError"}
		}
		return frames
	})
	report := live(t, server, "", nil).Report
	expect(t, report, statuses{"lf.ping.pong": warn, "lf.infer.alias": warn, "lf.cache.chunk": warn})
	expectPasses(t, report, "lf.error.version", "lf.infer.extra_keys")
}

func TestProbesGoOnAfterInferenceFails(t *testing.T) {
	report := live(t, altered(func(r spec.Request, frames []any) []any {
		if r.Infers() {
			return []any{traceback + "RuntimeError"}
		}
		return frames
	}), "", nil).Report
	expect(t, report, statuses{"lf.frame.binary": fail})
	expectPasses(t, report, "lf.ping.pong", "lf.error.version")
	if got := report.Check("lf.actions.finite"); got.SkipReason != checks.SkipPrerequisite || got.Message != "lf.frame.binary failed" {
		t.Errorf("%+v", got)
	}
}

// policy makes an openpi server whose policy reads a key.
func policy(declared wire.Object, key string, width int) *script {
	return &script{metadata: declared, answer: func(v wire.Value) []any {
		if !v.Get(key).Exists() {
			return []any{traceback + "KeyError: '" + key + "'"}
		}
		return []any{wire.Obj("actions", rows(10, width), "server_timing", wire.Obj("infer_ms", 1))}
	}}
}

func TestTheFirstFrameTellsTheDialect(t *testing.T) {
	typed := func(declared wire.Object, kind string) *script {
		return &script{metadata: declared, answer: func(wire.Value) []any { return []any{wire.Obj("ok", true, "type", kind)} }}
	}
	unsure := wire.Obj("action_chunk_size", 8)
	for _, test := range []struct {
		name, contract string
		server         *script
		dialect, id    string
		exit, requests int
	}{
		{"openpi", "", policy(wire.Obj(), "observation/state", 7), "openpi", "openpi.policy", 0, 3},
		{"ALOHA", "", policy(wire.Obj("reset_pose", []int{0}), "state", 14), "openpi", "openpi.policy", 0, 3},
		{"openpi with its own metadata", "", policy(wire.Obj("robot", "mine"), "prompt", 7), "openpi", "openpi.policy", 0, 3},
		{"openpi that declares a chunk", "", policy(unsure, "prompt", 7), "openpi", "openpi.policy", 0, 4},
		{"starVLA", "", typed(unsure.With("env", "starvla_policy_server"), "ping"), "starVLA", "starvla.policy", 1, 1},
		{"starVLA by its ping", "", typed(unsure, "ping"), "starVLA", "starvla.policy", 1, 2},
		{"LoongForge with no version", "", typed(unsure, "pong"), "LoongForge", "loongforge.policy/1.0", 1, 1},
		{"openpi as LoongForge", "loongforge", policy(wire.Obj(), "prompt", 7), "openpi", "loongforge.policy/1.0", 1, 0},
		{"LoongForge as openpi", "openpi", stepping(metadata("pi05", 7), 4, 7), "LoongForge", "openpi.policy", 1, 1},
	} {
		t.Run(test.name, func(t *testing.T) {
			r := live(t, test.server, test.contract, nil).Report
			if r.Dialect != test.dialect || r.Contract != test.id || r.ExitStatus() != test.exit || len(test.server.heard) != test.requests {
				t.Errorf("got %s as %s, exit status %d, %d requests: %+v", r.Dialect, r.Contract, r.ExitStatus(), len(test.server.heard), r)
			}
		})
	}
}

func TestAnObservationThatDoesNotSuitIsNoFailure(t *testing.T) {
	droid := policy(wire.Obj(), "observation/joint_position", 8)
	if r := live(t, droid, "", nil).Report; r.Summary.Fail > 0 || r.ExitStatus() != 2 || !strings.Contains(r.Error, "observation/joint_position") {
		t.Errorf("%+v", r)
	}
	expect(t, live(t, droid, "", func(o *checks.Options) { o.Observation = "DROID" }).Report, statuses{})

	own := pack(wire.Obj("mine", rows(1, 3)))
	expect(t, live(t, policy(wire.Obj(), "mine", 3), "", func(o *checks.Options) { o.Request = own }).Report, statuses{})
	// With the observation chosen, a KeyError on anything but an input is the policy's own bug.
	expect(t, live(t, policy(wire.Obj(), "norm_stats", 7), "", func(o *checks.Options) { o.Observation = "libero" }).Report, statuses{"openpi.frame.binary": fail})
}

func TestWrongOptionsSendNothing(t *testing.T) {
	for flag, tune := range map[string]func(*checks.Options){
		"--benchmark":   func(o *checks.Options) { o.Benchmark = "libro" },
		"--observation": func(o *checks.Options) { o.Observation = "ur5" },
		"msgpack bytes": func(o *checks.Options) { o.Request = []byte("{}") },
		"a reply":       func(o *checks.Options) { o.Request = captures(t, "openpi/01*reply*")[0].Data },
		"would crash":   func(o *checks.Options) { o.Request = pack(wire.Obj("image", array("uint8", []int{2}, []byte{1}))) },
		"not both":      func(o *checks.Options) { o.Observation, o.Request = "libero", pack(wire.Obj()) },
	} {
		server := &script{}
		if r := live(t, server, "", tune).Report; server.dials > 0 || r.ExitStatus() != 2 || !strings.Contains(r.Error, flag) {
			t.Errorf("%s: %d connections, and the error %q", flag, server.dials, r.Error)
		}
	}
}

func BenchmarkReferenceRun(b *testing.B) {
	for b.Loop() {
		if _, err := protocols.All.Demo(b.Context(), engine.Target{Contract: "loongforge", Options: checks.DefaultOptions()}, ""); err != nil {
			b.Fatal(err)
		}
	}
}
