package loongforge

import (
	"slices"

	"hostcheck/checks"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
	"hostcheck/internal/refhost"
)

// fault is a named mistake, and the changes to the sound server that make it.
type fault struct {
	refhost.Fault
	// metadata has fields to set, and width replaces D.
	metadata wire.Object
	width    int
	// ignores is a flag of the payload that the server does not read.
	ignores string
	// row changes each row of a chunk, and actions packs the rows of a reply.
	row     func([]float64)
	actions packer
	// send may replace what the server does about a request. With nil it replies as usual.
	send sender
	// unhealthy answers /healthz with 503, and locked refuses the handshake.
	unhealthy, locked bool
	// silent sends no metadata, and noTraceback closes on a malformed frame without saying why.
	silent, noTraceback bool
	// The cache is never used, outlives a reset, is shared by all episodes, or is handed out whole.
	noCache, keepsCache, sharesCache, wholeChunk bool
}

type (
	sender = func(exchange) []output
	packer = func(spec.Dialect, [][]float64) any
)

func on(benchmark string) func(*checks.Options) {
	return func(o *checks.Options) { o.Benchmark = benchmark }
}

// when changes what the server does about some requests.
func when(applies func(exchange) bool, send sender) sender {
	return func(x exchange) []output {
		if !applies(x) {
			return nil
		}
		return send(x)
	}
}

// replying changes the content of some replies.
func replying(applies func(exchange) bool, change func(exchange) wire.Object) sender {
	return when(applies, func(x exchange) []output { return []output{packed(change(x))} })
}

func field(o wire.Object, key string) any {
	if i := slices.IndexFunc(o, func(f wire.Field) bool { return f.Key == key }); i >= 0 {
		return o[i].Value
	}
	return nil
}

func (x exchange) refused() bool  { return field(x.reply, "ok") == false }
func (x exchange) inferred() bool { return x.Infers() && !x.refused() }
func (x exchange) wasReset() bool { return x.Type == spec.Reset && !x.refused() }

func (x exchange) data() wire.Object { return field(x.reply, "data").(wire.Object) }

func answering(replyType string) func(exchange) bool {
	return func(x exchange) bool { return x.ReplyType() == replyType }
}

func crashing(exception string) func(exchange) []output {
	return func(exchange) []output { return crash(exception) }
}

// repacked changes the parts of a sound float32 array.
func repacked(change func(dtype string, shape []int, data []byte) any) packer {
	return func(dialect spec.Dialect, rows [][]float64) any {
		var data []byte
		for _, f := range float32s(dialect, rows) {
			if bytes, isData := f.Value.([]byte); isData {
				data = bytes
			}
		}
		return change("<f4", []int{len(rows), len(rows[0])}, data)
	}
}

func lists(_ spec.Dialect, rows [][]float64) any {
	var list []any
	for _, row := range rows {
		list = append(list, row)
	}
	return list
}

func batched() packer {
	return repacked(func(dtype string, shape []int, data []byte) any {
		return spec.LoongForge.Pack(dtype, append([]int{1}, shape...), data)
	})
}
