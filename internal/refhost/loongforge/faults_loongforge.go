package loongforge

import (
	"slices"
	"time"

	"hostcheck/checks"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
	"hostcheck/internal/refhost"
)

func faults() []fault { return slices.Concat(sharedFaults("lf"), envelopeFaults(), policyFaults()) }

func envelopeFaults() []fault {
	always := func(exchange) bool { return true }
	return []fault{
		{
			Fault:    refhost.Fails("float-version", "lf.metadata.version", "declares its version as the float 1.0"),
			metadata: wire.Obj("protocol_version", 1.0),
		},
		{
			Fault:    refhost.Fails("array-in-metadata", "lf.metadata.json_safe", "has an ndarray in its metadata"),
			metadata: wire.Obj("action_mean", float32s(spec.LoongForge, [][]float64{{0, 0, 0}})),
		},
		{
			Fault:    refhost.Warns("dim-as-string", "lf.metadata.fields", "declares action_dim as a string"),
			metadata: wire.Obj("action_dim", "20"),
		},
		{
			Fault:    refhost.Warns("random-weights", "lf.metadata.weights", "was started with no checkpoint"),
			metadata: wire.Obj("random_init", true),
		},
		{
			Fault: refhost.Warns("no-status", "lf.reply.envelope", "leaves status out of its replies"),
			send:  replying(always, func(x exchange) wire.Object { return x.reply.Without("status") }),
		},
		{
			Fault: refhost.Warns("fixed-request-id", "lf.reply.request_id", "always answers with the id default"),
			send:  replying(always, func(x exchange) wire.Object { return x.reply.With("request_id", "default") }),
		},
		{
			Fault: refhost.Warns("error-as-string", "lf.reply.error_shape", "sends error as a bare string"),
			send:  replying(exchange.refused, func(x exchange) wire.Object { return x.reply.With("error", "bad request") }),
		},
		{
			Fault: refhost.Warns("ping-for-pong", "lf.ping.pong", "answers a ping with the type ping"),
			send:  replying(answering("pong"), func(x exchange) wire.Object { return x.reply.With("type", "ping") }),
		},
		{
			Fault: refhost.Fails("reset-unanswered", "lf.reset.answered", "resets without a reply").Tuned(refhost.Impatient),
			send:  when(exchange.wasReset, func(exchange) []output { return []output{} }),
		},
		{
			Fault: refhost.Warns("reset-without-echo", "lf.reset.ack", "does not echo the episode of a reset"),
			send:  replying(exchange.wasReset, func(x exchange) wire.Object { return x.reply.Without("data") }),
		},
		{
			Fault: refhost.Warns("unknown-type-crashes", "lf.error.unknown_type", "crashes on an unknown type"),
			send:  when(answering("unknown"), crashing("KeyError: 'hostcheck_probe'")),
		},
		{
			Fault: refhost.Warns("version-closes", "lf.error.version", "hangs up after it refuses a version"),
			send: when(answering("protocol_error"), func(x exchange) []output {
				return []output{packed(x.reply), closing(1002)}
			}),
		},
		{
			Fault: refhost.Warns("bad-payload-crashes", "lf.error.bad_payload", "crashes on a payload with no images"),
			send:  when(func(x exchange) bool { return x.Infers() && x.refused() }, crashing("KeyError: 'images'")),
		},
		{Fault: refhost.Fails("unhealthy", "lf.health.status", "answers /healthz with 503"), unhealthy: true},
	}
}

func policyFaults() []fault {
	refusing := func(message string) func(exchange) wire.Object {
		return func(x exchange) wire.Object { return refuse(x.Request, message) }
	}
	extra := func(x exchange) bool { return x.inferred() && x.Payload.Get("cfg_scale").Exists() }
	pi05 := wire.Obj("model_type", spec.Pi05)
	return []fault{
		{
			Fault: refhost.Fails("model-raises", "lf.infer.ok", "refuses a valid inference"),
			send:  replying(exchange.inferred, refusing("the checkpoint has no statistics for this dataset")),
		},
		{
			Fault: refhost.Warns("lingbot", "lf.infer.ok", "is lingbot_va, which gets no inference without --evict").
				Tuned(func(o *checks.Options) { o.Benchmark, o.Evict = "libero", false }),
			metadata: wire.Obj("model_type", spec.LingBot),
		},
		{
			Fault: refhost.Fails("strict-keywords", "lf.infer.extra_keys", "refuses keys that it does not know"),
			send:  replying(extra, refusing("predict_action() got an unexpected keyword argument 'do_sample'")),
		},
		{
			Fault: refhost.Warns("no-alias", "lf.infer.alias", "knows infer, and not predict_action"),
			send:  replying(func(x exchange) bool { return x.Type == spec.PredictAction }, refusing("unsupported type")),
		},
		{
			Fault: refhost.Fails("latency-as-string", "lf.infer.latency", "sends its latency as a string"),
			send: replying(exchange.inferred, func(x exchange) wire.Object {
				return x.reply.With("data", x.data().With("inference_latency_ms", "0.25 ms"))
			}),
		},
		{
			Fault: refhost.Warns("slow", "lf.infer.duration", "takes over 5 s for one inference").
				Tuned(func(o *checks.Options) { o.DeadlineMs = max(o.DeadlineMs, 60_000) }),
			send: when(extra, func(x exchange) []output {
				return []output{{data: packed(x.reply).data, delay: 5100 * time.Millisecond}}
			}),
		},
		{Fault: refhost.Warns("float64", "lf.actions.dtype", "sends float64"), actions: float64s},
		{Fault: refhost.Warns("plain-lists", "lf.actions.dtype", "sends actions.tolist()"), actions: lists},
		{Fault: refhost.Warns("whole-chunk", "lf.actions.shape", "sends the whole chunk at every step"), wholeChunk: true},
		{
			Fault:   refhost.Fails("batch-axis", "lf.actions.shape", "keeps the batch axis").Tuned(on("libero")),
			actions: batched(),
		},
		{Fault: refhost.Warns("padded", "lf.actions.dim", "keeps the padding to 32 columns"), actions: padded},
		{
			Fault: refhost.Fails("zero-rotation", "lf.actions.rot6d", "sends zeros for no rotation"),
			row:   func(row []float64) { clear(row[3:9]) },
		},
		{Fault: refhost.Warns("no-cache", "lf.cache.cycle", "runs the model at every step"), noCache: true},
		{
			Fault:      refhost.Fails("reset-keeps-cache", "lf.cache.reset", "acknowledges a reset, and keeps the chunk"),
			keepsCache: true,
		},
		{Fault: refhost.Fails("one-cache-for-all", "lf.cache.isolation", "has one cache for all episodes"), sharesCache: true},
		{
			Fault:   refhost.Warns("ignores-disable", "lf.cache.disable", "ignores disable_action_cache"),
			ignores: "disable_action_cache",
		},
		{
			Fault:   refhost.Warns("ignores-chunk", "lf.cache.chunk", "ignores return_action_chunk"),
			ignores: "return_action_chunk",
		},
		{
			Fault:    refhost.Fails("one-arm", "lf.compat.width", "is a 7-wide pi05, on RoboTwin").Tuned(on("robotwin")),
			metadata: pi05, width: 7,
		},
		{
			Fault:    refhost.Fails("two-views", "lf.compat.inputs", "needs two views, on SimplerEnv").Tuned(on("simplerenv")),
			metadata: wire.Obj("num_camera_views", 2),
		},
		{
			Fault:    refhost.Warns("fallback", "lf.compat.decoder", "is pi05, for which CALVIN has no decoder").Tuned(on("calvin")),
			metadata: pi05, width: 7,
		},
		{
			Fault: refhost.Advises("other-dialect-option", "lf.option.unused",
				"is sound, and is checked with --observation").
				Tuned(func(o *checks.Options) { o.Observation, o.Request = "droid", nil }),
		},
	}
}
