package loongforge_test

import (
	"math"
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/loongforge"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
)

func TestEnvelopes(t *testing.T) {
	infer, alias, served := sent{message: inference("a")}, sent{message: inference("a").With("type", spec.PredictAction)}, result(rows(1, 7), 1.5)
	const shown = "reply.envelope"
	expectScenes(t, "envelopes", []scene{
		{"status disagrees with ok", talk(infer, served.With("status", "error")), ""},
		{"ok is 1", talk(infer, served.With("ok", 1)), "infer.ok"},
		{"no ok", talk(infer, served.Without("ok")), "reply.error_shape"},
		{"no type", talk(infer, served.Without("type")), ""},
		{"another type", talk(infer, served.With("type", "reset")), ""},
		{"predict_action is served with another type", talk(alias, served.With("type", "unknown")), ""},
		{"predict_action is refused as unknown", talk(alias, refusal("unknown")), shown},
		{"infer is refused as unknown", talk(infer, refusal("unknown")), ""},
		{"a lone reply of a type that the stock server lacks", judge(t, "", file("reply", served.With("type", "result"))), "infer.ok"},
		{"a lone reply with no data", judge(t, "", file("reply", served.Without("data"))), ""},
		{"a lone reply", judge(t, "", file("reply", served)), shown + " reply.request_id infer.duration"},
		{"no request_id, twice", talk(infer, served.Without("request_id"), infer, served.With("request_id", 1)), ""},
		{"a refusal with data, and a number as its error", talk(infer, refusal("inference_result").With("data", nil).With("error", 5)), ""},
		{"a refusal with no error", talk(infer, refusal("inference_result").Without("error")), ""},
		{"no data", talk(infer, served.Without("data")), ""},
		{"data is a list", talk(infer, served.With("data", []int{1})), ""},
		{"data is the array itself", talk(infer, served.With("data", rows(1, 1))), ""},
		{"data has no actions", talk(infer, served.With("data", wire.Obj())), "infer.latency actions.finite"},
	})
}

func TestProbes(t *testing.T) {
	ping, reset, unknown := ask(spec.Ping), ask(spec.Reset, "episode_id", "a"), ask("bogus")
	version := sent{message: spec.Envelope(spec.Ping, "default", wire.Obj()).With("protocol_version", "2.0")}
	stillOpen, closed := sent{reset.message, "still-open-probe"}, &checks.Close{Code: 1000}
	echo := func(id any) wire.Object { return answer("reset").With("data", wire.Obj("episode_id", id)) }
	noImages, noWords := ask(spec.Infer, "instructions", []string{"go"}), ask(spec.Infer, "images", []any{array("uint8", []int{1, 1, 3}, []byte{1, 2, 3})})
	flatImage, served := ask(spec.Infer, "images", []int{1}, "instructions", []string{"go"}), result(rows(1, 7), 1.5)
	mock := wire.Obj("protocol_version", "1.0", "env", "vla_eval_mock_policy_server", "action_chunk_size", 4)
	const bad = "error.bad_payload"
	expectScenes(t, "probes", []scene{
		{"a ping is refused, and the next call crashes", talk(ping, refusal("unknown"), stillOpen, traceback+"EOFError"), ""},
		{"a pong has no type", talk(ping, answer("pong").Without("type")), ""},
		{"a reset is refused, twice", talk(reset, refusal("reset"), reset, echo("b")), "reset.answered"},
		{"the second reset echoes another id", talk(reset, echo("a"), reset, echo("b")), ""},
		{"a lone reply to a reset", judge(t, "", file("reply", echo("b"))), "reset.ack reset.answered"},
		{"a lone refusal of a reset", judge(t, "", file("reply", refusal("reset"))), "reset.ack reset.answered"},
		{"a reset with no id is refused", talk(ask(spec.Reset), refusal("reset")), "reset.ack reset.answered"},
		{"a reset with no id is accepted", talk(ask(spec.Reset), echo(nil)), ""},
		{"a reset crashes", talk(reset, traceback+"KeyError"), "reset.ack"},
		{"wrong requests are accepted", talk(unknown, answer("pong"), version, answer("pong")), "ping.pong"},
		{"wrong requests are refused with another type", talk(unknown, refusal("error"), version, refusal("error")), ""},
		{"lone refusals", judge(t, "", file("a", refusal("unknown")), file("b", refusal("protocol_error")), file("c", answer("pong"))), "error.unknown_type error.version ping.pong"},
		{"the close comes after a refusal and one more reply", talk(unknown, refusal("unknown"), stillOpen, echo("a"), closed), "error.unknown_type"},
		{"the close comes at a later request of its own", talk(unknown, refusal("unknown"), ping, closed), "error.unknown_type"},
		{"an inference with no images is served", talk(noImages, served), "actions.finite"},
		{"an inference with no instructions is served", talk(noWords, served), ""},
		{"an odd image is served", talk(flatImage, served), bad + " infer.ok"},
		{"an odd image is refused", talk(flatImage, refusal("inference_result")), bad + " infer.ok"},
		{"an image with str keys is refused", talk(ask(spec.Infer, "images", []any{wire.Obj("__ndarray__", true)}, "instructions", []string{"go"}), refusal("inference_result")), bad},
		{"the mock", recorded(loongforge.Protocol, socket("main", mock, noImages, served)), bad},
		{"the mock, and then a real server", judge(t, "", file("mock", mock), file("a", noImages.message), file("b", served), file("real", metadata("pi05", 7))), bad},
		{"no server", recorded(loongforge.Protocol), bad},
	})
}

func TestLatenciesAndExtraKeys(t *testing.T) {
	timed := func(latency any) *checks.Report {
		return talk(sent{message: inference("a")}, result(rows(1, 7), latency))
	}
	const latency, extra = "infer.latency", "infer.extra_keys"
	expectScenes(t, "inferences", []scene{
		{"a latency of 0", timed(0), latency + " " + extra},
		{"a negative latency", timed(-1), ""},
		{"an infinite latency", timed(math.Inf(1)), ""},
		{"a latency of true", timed(true), ""},
		{"a latency that is a list", timed([]int{1}), ""},
		{"extra keys reach the model", talk(step(0, "cfg_scale", 1.5), result(rows(1, 7), 1)), extra},
		{"extra keys meet a cache hit", talk(step(0, "cfg_scale", 1.5), result(rows(1, 7), nil)), extra},
		{"extra keys are refused, or the request is", talk(step(0, "cfg_scale", 1.5), refusal("inference_result")), extra},
		{"the probe of extra keys crashes", talk(step(0).as("extra-keys-probe"), traceback+"TypeError"), ""},
		{"the probes of the cache are refused", talk(step(0).as("isolation-probe"), refusal("inference_result"), step(0, "disable_action_cache", true).as("no-cache-probe"),
			refusal("inference_result"), step(0, "return_action_chunk", true), refusal("inference_result")), "infer.ok"},
		{"the probes of the cache crash", talk(step(0).as("isolation-probe"), "a", step(0, "disable_action_cache", true).as("no-cache-probe"), "b"), ""},
	})
}
