package engine_test

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"testing"

	"hostcheck/checks"
	"hostcheck/contract/wire"
	"hostcheck/internal/engine"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/protocols"
	"hostcheck/web/views"
)

func answerOf(plans, waypoints int) []byte {
	plan := make([]any, waypoints)
	for i := range plan {
		plan[i] = []float64{0.5 * float64(i+1), 0, 0}
	}
	packed := wire.Raw(wire.Encode(wire.Msgpack, plan))
	return wire.Encode(wire.Msgpack, wire.Obj("ok", true, "trajectories", slices.Repeat([]any{packed}, plans), "reasoning", []any{"clear"}))
}

func files(count int, data []byte) (inputs []intake.Input) {
	for i := range count {
		inputs = append(inputs, intake.Input{Name: fmt.Sprint("file", i), Data: data})
	}
	return inputs
}

func savedRun(b *testing.B, decisions int) []intake.Input {
	options := checks.DefaultOptions()
	options.FrameSize, options.Decisions = "16x16", decisions
	options.Set(checks.KeepOption, decisions)
	result, err := protocols.All.Demo(b.Context(), engine.Target{Options: options}, "")
	var saved bytes.Buffer
	if err != nil || result.WriteHAR(&saved) != nil {
		b.Fatal(err)
	}
	return files(1, saved.Bytes())
}

// benchmark judges inputs, and draws their evidence as the page does.
func benchmark(b *testing.B, inputs []intake.Input) {
	b.ReportAllocs()
	for b.Loop() {
		result, err := protocols.All.Check(inputs, "", checks.DefaultOptions(), "")
		if err != nil || result.Report.Error != "" {
			b.Fatal(err, result.Report.Error)
		}
		if err := views.Evidence(result.Transcript, result.Report).Render(b.Context(), io.Discard); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkScale runs each kind of work at one size and at ten times that.
func BenchmarkScale(b *testing.B) {
	for _, times := range []int{1, 10} {
		b.Run(fmt.Sprint("plans/x", times), func(b *testing.B) { benchmark(b, files(1, answerOf(500*times, 64))) })
		b.Run(fmt.Sprint("waypoints/x", times), func(b *testing.B) { benchmark(b, files(1, answerOf(1, 32_000*times))) })
		b.Run(fmt.Sprint("files/x", times), func(b *testing.B) { benchmark(b, files(100*times, answerOf(6, 64))) })
		b.Run(fmt.Sprint("exchanges/x", times), func(b *testing.B) { benchmark(b, savedRun(b, 100*times)) })
	}
}
