package loongforge

import (
	"slices"

	"hostcheck/checks"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
	"hostcheck/internal/refhost"
)

// fault is a named mistake, and the changes to the sound server that make it.
// One that has no change here is tested for by its name, where it happens.
type fault struct {
	refhost.Fault
	// metadata has fields to set, and width replaces D.
	metadata wire.Object
	width    int
	// ignores is a flag of the payload that the server does not read.
	ignores string
	// row changes each row of a chunk, and actions packs the rows of a reply.
	row     func([]float64)
	actions func(spec.Dialect, [][]float64) any
	// send may replace what the server does about a request. With nil it replies as usual.
	send func(exchange) []output
}

func (f fault) fails(name, check, summary string) fault {
	f.Name, f.Check, f.Status, f.Summary = name, check, checks.Fail, summary
	return f
}

func (f fault) warns(name, check, summary string) fault {
	f = f.fails(name, check, summary)
	f.Status = checks.Warn
	return f
}

// misused is a sound server, checked with an option of the other dialect.
func misused(advice, summary string, tune func(*checks.Options)) fault {
	return fault{Fault: refhost.Fault{Name: "other-dialect-option", Check: advice, Summary: summary, Tune: tune}}
}

func (f fault) tuned(tune func(*checks.Options)) fault {
	f.Tune = tune
	return f
}

func (f fault) on(benchmark string) fault {
	return f.tuned(func(o *checks.Options) { o.Benchmark = benchmark })
}

func impatient(o *checks.Options) { o.DeadlineMs = min(o.DeadlineMs, 1000) }

func declaring(keysAndValues ...any) fault { return fault{metadata: wire.Obj(keysAndValues...)} }

// when is a fault in what the server does about some requests.
func when(applies func(exchange) bool, send func(exchange) []output) fault {
	return fault{send: func(x exchange) []output {
		if !applies(x) {
			return nil
		}
		return send(x)
	}}
}

// replying is a fault in the content of some replies.
func replying(applies func(exchange) bool, change func(exchange) wire.Object) fault {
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
func repacked(change func(dtype string, shape []int, data []byte) any) fault {
	return fault{actions: func(dialect spec.Dialect, rows [][]float64) any {
		var data []byte
		for _, f := range float32s(dialect, rows) {
			if bytes, isData := f.Value.([]byte); isData {
				data = bytes
			}
		}
		return change("<f4", []int{len(rows), len(rows[0])}, data)
	}}
}

func lists(_ spec.Dialect, rows [][]float64) any {
	var list []any
	for _, row := range rows {
		list = append(list, row)
	}
	return list
}

func batched() fault {
	return repacked(func(dtype string, shape []int, data []byte) any {
		return spec.LoongForge.Pack(dtype, append([]int{1}, shape...), data)
	})
}
