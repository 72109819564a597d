package loongforge

import (
	"encoding/binary"
	"math"
	"slices"
	"time"

	"hostcheck/checks"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
)

// sharedFaults are those of frames and arrays, which are the same in both dialects.
func sharedFaults(prefix string) []fault {
	pack := spec.LoongForge.Pack
	return []fault{
		fault{}.fails("wants-credentials", prefix+".connect.upgrade", "refuses the handshake"),
		fault{}.tuned(impatient).fails("silent", prefix+".metadata.first", "waits for the client to speak first"),
		when(exchange.inferred, crashing("torch.OutOfMemoryError: CUDA out of memory")).tuned(observed(prefix)).
			fails("crash", prefix+".frame.binary", "crashes in the model, and sends the traceback"),
		when(exchange.inferred, func(x exchange) []output {
			return []output{{data: append(packed(x.reply).data, '\n')}}
		}).fails("trailing-newline", prefix+".frame.msgpack", "ends each reply with a newline"),
		when(exchange.inferred, func(x exchange) []output {
			return []output{packed(x.reply), packed(x.reply)}
		}).fails("replies-twice", prefix+".frame.one_reply", "sends each reply twice"),
		when(exchange.inferred, func(exchange) []output { return []output{closing(1009)} }).fails("small-max-size", prefix+".frame.one_reply", "closes on a request that holds images, as too big"),
		when(exchange.inferred, func(exchange) []output { return []output{} }).tuned(impatient).fails("hangs", prefix+".frame.one_reply", "never answers an inference"),
		repacked(func(dtype string, shape []int, data []byte) any {
			return wire.Obj("__ndarray__", true, "dtype", dtype, "shape", shape, "data", data)
		}).fails("str-keys", prefix+".array.keys", "packs arrays with str keys"),
		repacked(func(dtype string, shape []int, data []byte) any {
			return wire.Obj([]byte("nd"), true, []byte("type"), dtype, []byte("kind"), []byte{}, []byte("shape"), shape, []byte("data"), data)
		}).fails("msgpack-numpy", prefix+".array.keys", "packs arrays with the PyPI package msgpack-numpy"),
		repacked(func(_ string, shape []int, _ []byte) any {
			return wire.Obj([]byte("nd"), true, []byte("type"), "|O", []byte("kind"), []byte("O"), []byte("shape"), shape, []byte("data"), []byte("\x80\x04]\x94."))
		}).fails("pickled", prefix+".array.keys", "sends a pickled array"),
		repacked(func(_ string, shape []int, data []byte) any { return pack("<f8", shape, data) }).fails("short-bytes", prefix+".array.layout", "labels float32 bytes as float64"),
		repacked(func(_ string, shape []int, data []byte) any {
			return pack("bfloat16", shape, data[:len(data)/2])
		}).fails("bfloat16", prefix+".array.layout", "sends a dtype that numpy lacks"),
		repacked(func(dtype string, shape []int, _ []byte) any { return pack(dtype, []int{0, shape[1]}, nil) }).fails("no-rows", prefix+".actions.numeric", "sends an empty array"),
		fault{row: func(row []float64) { row[2] = math.NaN() }}.fails("nan", prefix+".actions.finite", "has NaN in one column"),
		fault{}.warns("closes-without-traceback", prefix+".error.fatal", "closes on a malformed frame, and does not say why"),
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
	return append(sharedFaults("openpi"),
		replying(exchange.inferred, func(x exchange) wire.Object {
			return x.reply.Without("actions").With("action", field(x.reply, "actions"))
		}).fails("singular-action", "openpi.infer.ok", "calls the actions action"),
		replying(exchange.inferred, func(x exchange) wire.Object { return x.reply.Without("server_timing") }).warns("no-timing", "openpi.infer.timing", "leaves out server_timing"),
		batched().fails("batch-axis", "openpi.actions.shape", "keeps the batch axis"),
		fault{actions: lists}.fails("plain-lists", "openpi.actions.shape", "sends actions.tolist()"),
		replying(exchange.inferred, func(x exchange) wire.Object {
			return x.reply.With("state", spec.OpenPI.Pack("<f4", []int{8}, make([]byte, 32)))
		}).warns("short-extra", "openpi.actions.broker", "sends its state back beside a longer chunk"),
		fault{actions: padded}.warns("padded", "openpi.actions.dim", "keeps the padding to 32 columns"),
		fault{}.warns("unhealthy", "openpi.health.status", "answers /healthz with 503"),
		misused("openpi.option.unused", "is sound, and is checked with --benchmark", func(o *checks.Options) { o.Benchmark = "libero" }),
	)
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
		declaring("protocol_version", 1.0).fails("float-version", "lf.metadata.version", "declares its version as the float 1.0"),
		declaring("action_mean", float32s(spec.LoongForge, [][]float64{{0, 0, 0}})).fails("array-in-metadata", "lf.metadata.json_safe", "has an ndarray in its metadata"),
		declaring("action_dim", "20").warns("dim-as-string", "lf.metadata.fields", "declares action_dim as a string"),
		declaring("random_init", true).warns("random-weights", "lf.metadata.weights", "was started with no checkpoint"),
		replying(always, func(x exchange) wire.Object { return x.reply.Without("status") }).warns("no-status", "lf.reply.envelope", "leaves status out of its replies"),
		replying(always, func(x exchange) wire.Object { return x.reply.With("request_id", "default") }).warns("fixed-request-id", "lf.reply.request_id", "always answers with the id default"),
		replying(exchange.refused, func(x exchange) wire.Object { return x.reply.With("error", "bad request") }).warns("error-as-string", "lf.reply.error_shape", "sends error as a bare string"),
		replying(answering("pong"), func(x exchange) wire.Object { return x.reply.With("type", "ping") }).warns("ping-for-pong", "lf.ping.pong", "answers a ping with the type ping"),
		when(exchange.wasReset, func(exchange) []output { return []output{} }).tuned(impatient).fails("reset-unanswered", "lf.reset.answered", "resets without a reply"),
		replying(exchange.wasReset, func(x exchange) wire.Object { return x.reply.Without("data") }).warns("reset-without-echo", "lf.reset.ack", "does not echo the episode of a reset"),
		when(answering("unknown"), crashing("KeyError: 'hostcheck_probe'")).warns("unknown-type-crashes", "lf.error.unknown_type", "crashes on an unknown type"),
		when(answering("protocol_error"), func(x exchange) []output {
			return []output{packed(x.reply), closing(1002)}
		}).warns("version-closes", "lf.error.version", "hangs up after it refuses a version"),
		when(func(x exchange) bool { return x.Infers() && x.refused() }, crashing("KeyError: 'images'")).warns("bad-payload-crashes", "lf.error.bad_payload", "crashes on a payload with no images"),
		fault{}.fails("unhealthy", "lf.health.status", "answers /healthz with 503"),
	}
}

func policyFaults() []fault {
	refusing := func(message string) func(exchange) wire.Object {
		return func(x exchange) wire.Object { return refuse(x.Request, message) }
	}
	extra := func(x exchange) bool { return x.inferred() && x.Payload.Get("cfg_scale").Exists() }
	pi05 := func(width int) fault { return fault{metadata: wire.Obj("model_type", spec.Pi05), width: width} }
	return []fault{
		replying(exchange.inferred, refusing("the checkpoint has no statistics for this dataset")).fails("model-raises", "lf.infer.ok", "refuses a valid inference"),
		declaring("model_type", spec.LingBot).tuned(func(o *checks.Options) { o.Benchmark, o.Evict = "libero", false }).
			warns("lingbot", "lf.infer.ok", "is lingbot_va, which gets no inference without --evict"),
		replying(extra, refusing("predict_action() got an unexpected keyword argument 'do_sample'")).fails("strict-keywords", "lf.infer.extra_keys", "refuses keys that it does not know"),
		replying(func(x exchange) bool { return x.Type == spec.PredictAction }, refusing("unsupported type")).warns("no-alias", "lf.infer.alias", "knows infer, and not predict_action"),
		replying(exchange.inferred, func(x exchange) wire.Object {
			return x.reply.With("data", x.data().With("inference_latency_ms", "0.25 ms"))
		}).fails("latency-as-string", "lf.infer.latency", "sends its latency as a string"),
		when(extra, func(x exchange) []output {
			return []output{{data: packed(x.reply).data, delay: 5100 * time.Millisecond}}
		}).tuned(func(o *checks.Options) { o.DeadlineMs = max(o.DeadlineMs, 60_000) }).warns("slow", "lf.infer.duration", "takes over 5 s for one inference"),
		fault{actions: float64s}.warns("float64", "lf.actions.dtype", "sends float64"),
		fault{actions: lists}.warns("plain-lists", "lf.actions.dtype", "sends actions.tolist()"),
		fault{}.warns("whole-chunk", "lf.actions.shape", "sends the whole chunk at every step"),
		batched().on("libero").fails("batch-axis", "lf.actions.shape", "keeps the batch axis"),
		fault{actions: padded}.warns("padded", "lf.actions.dim", "keeps the padding to 32 columns"),
		fault{row: func(row []float64) { clear(row[3:9]) }}.fails("zero-rotation", "lf.actions.rot6d", "sends zeros for no rotation"),
		fault{}.warns("no-cache", "lf.cache.cycle", "runs the model at every step"),
		fault{}.fails("reset-keeps-cache", "lf.cache.reset", "acknowledges a reset, and keeps the chunk"),
		fault{}.fails("one-cache-for-all", "lf.cache.isolation", "has one cache for all episodes"),
		fault{ignores: "disable_action_cache"}.warns("ignores-disable", "lf.cache.disable", "ignores disable_action_cache"),
		fault{ignores: "return_action_chunk"}.warns("ignores-chunk", "lf.cache.chunk", "ignores return_action_chunk"),
		pi05(7).on("robotwin").fails("one-arm", "lf.compat.width", "is a 7-wide pi05, on RoboTwin"),
		declaring("num_camera_views", 2).on("simplerenv").fails("two-views", "lf.compat.inputs", "needs two views, on SimplerEnv"),
		pi05(7).on("calvin").warns("fallback", "lf.compat.decoder", "is pi05, for which CALVIN has no decoder"),
		misused("lf.option.unused", "is sound, and is checked with --observation", func(o *checks.Options) { o.Observation, o.Request = "droid", nil }),
	}
}
