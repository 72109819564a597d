package loongforge

import (
	"encoding/binary"
	"math"
	"slices"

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
