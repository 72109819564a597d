package loongforge

import (
	"encoding/binary"
	"math"
	"slices"
	"time"

	"hostcheck/checks"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
	"hostcheck/internal/refhost"
)

// sharedFaults are those of frames and arrays, which are the same in both dialects.
func sharedFaults(prefix string) []fault {
	pack := spec.LoongForge.Pack
	return []fault{
		{Fault: refhost.Fails("wants-credentials", prefix+".connect.upgrade", "refuses the handshake"), locked: true},
		{
			Fault:  refhost.Fails("silent", prefix+".metadata.first", "waits for the client to speak first").Tuned(refhost.Impatient),
			silent: true,
		},
		{
			Fault: refhost.Fails("crash", prefix+".frame.binary", "crashes in the model, and sends the traceback").Tuned(observed(prefix)),
			send:  when(exchange.inferred, crashing("torch.OutOfMemoryError: CUDA out of memory")),
		},
		{
			Fault: refhost.Fails("trailing-newline", prefix+".frame.msgpack", "ends each reply with a newline"),
			send: when(exchange.inferred, func(x exchange) []output {
				return []output{{data: append(packed(x.reply).data, '\n')}}
			}),
		},
		{
			Fault: refhost.Fails("replies-twice", prefix+".frame.one_reply", "sends each reply twice"),
			send: when(exchange.inferred, func(x exchange) []output {
				return []output{packed(x.reply), packed(x.reply)}
			}),
		},
		{
			Fault: refhost.Fails("small-max-size", prefix+".frame.one_reply", "closes on a request that holds images, as too big"),
			send:  when(exchange.inferred, func(exchange) []output { return []output{closing(1009)} }),
		},
		{
			Fault: refhost.Fails("hangs", prefix+".frame.one_reply", "never answers an inference").Tuned(refhost.Impatient),
			send:  when(exchange.inferred, func(exchange) []output { return []output{} }),
		},
		{
			Fault: refhost.Fails("str-keys", prefix+".array.keys", "packs arrays with str keys"),
			actions: repacked(func(dtype string, shape []int, data []byte) any {
				return wire.Obj("__ndarray__", true, "dtype", dtype, "shape", shape, "data", data)
			}),
		},
		{
			Fault: refhost.Fails("msgpack-numpy", prefix+".array.keys", "packs arrays with the PyPI package msgpack-numpy"),
			actions: repacked(func(dtype string, shape []int, data []byte) any {
				return wire.Obj([]byte("nd"), true, []byte("type"), dtype, []byte("kind"), []byte{}, []byte("shape"), shape, []byte("data"), data)
			}),
		},
		{
			Fault: refhost.Fails("pickled", prefix+".array.keys", "sends a pickled array"),
			actions: repacked(func(_ string, shape []int, _ []byte) any {
				return wire.Obj([]byte("nd"), true, []byte("type"), "|O", []byte("kind"), []byte("O"), []byte("shape"),
					shape, []byte("data"), []byte("\x80\x04]\x94."))
			}),
		},
		{
			Fault:   refhost.Fails("short-bytes", prefix+".array.layout", "labels float32 bytes as float64"),
			actions: repacked(func(_ string, shape []int, data []byte) any { return pack("<f8", shape, data) }),
		},
		{
			Fault: refhost.Fails("bfloat16", prefix+".array.layout", "sends a dtype that numpy lacks"),
			actions: repacked(func(_ string, shape []int, data []byte) any {
				return pack("bfloat16", shape, data[:len(data)/2])
			}),
		},
		{
			Fault:   refhost.Fails("no-rows", prefix+".actions.numeric", "sends an empty array"),
			actions: repacked(func(dtype string, shape []int, _ []byte) any { return pack(dtype, []int{0, shape[1]}, nil) }),
		},
		{
			Fault: refhost.Fails("nan", prefix+".actions.finite", "has NaN in one column"),
			row:   func(row []float64) { row[2] = math.NaN() },
		},
		{
			Fault:       refhost.Warns("closes-without-traceback", prefix+".error.fatal", "closes on a malformed frame, and does not say why"),
			noTraceback: true,
		},
	}
}

// observed chooses an openpi observation, since a crash on one that hostcheck guessed is not held against the server.
func observed(prefix string) func(*checks.Options) {
	return func(o *checks.Options) {
		if prefix == "openpi" && o.Observation == "" && o.Request == nil {
			o.Observation = "libero"
		}
	}
}

func openpiFaults() []fault {
	return slices.Concat(sharedFaults("openpi"), []fault{
		{
			Fault: refhost.Fails("singular-action", "openpi.infer.ok", "calls the actions action"),
			send: replying(exchange.inferred, func(x exchange) wire.Object {
				return x.reply.Without("actions").With("action", field(x.reply, "actions"))
			}),
		},
		{
			Fault: refhost.Warns("no-timing", "openpi.infer.timing", "leaves out server_timing"),
			send:  replying(exchange.inferred, func(x exchange) wire.Object { return x.reply.Without("server_timing") }),
		},
		{Fault: refhost.Fails("batch-axis", "openpi.actions.shape", "keeps the batch axis"), actions: batched()},
		{Fault: refhost.Fails("plain-lists", "openpi.actions.shape", "sends actions.tolist()"), actions: lists},
		{
			Fault: refhost.Warns("short-extra", "openpi.actions.broker", "sends its state back beside a longer chunk"),
			send: replying(exchange.inferred, func(x exchange) wire.Object {
				return x.reply.With("state", spec.OpenPI.Pack("<f4", []int{8}, make([]byte, 32)))
			}),
		},
		{Fault: refhost.Warns("padded", "openpi.actions.dim", "keeps the padding to 32 columns"), actions: padded},
		{Fault: refhost.Warns("unhealthy", "openpi.health.status", "answers /healthz with 503"), unhealthy: true},
		{
			Fault: refhost.Advises("other-dialect-option", "openpi.option.unused",
				"is sound, and is checked with --benchmark").Tuned(func(o *checks.Options) { o.Benchmark = "libero" }),
		},
	}, clientFaults(), actionFaults())
}

func padded(dialect spec.Dialect, rows [][]float64) any {
	var wide [][]float64
	for _, row := range rows {
		wide = append(wide, slices.Concat(row, make([]float64, 32-len(row))))
	}
	return float32s(dialect, wide)
}

func float64s(dialect spec.Dialect, rows [][]float64) any {
	var data []byte
	for _, number := range slices.Concat(rows...) {
		data = binary.LittleEndian.AppendUint64(data, math.Float64bits(number))
	}
	return dialect.Pack("float64", []int{len(rows), len(rows[0])}, data)
}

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
