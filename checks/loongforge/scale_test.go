package loongforge_test

import (
	"slices"
	"testing"

	"hostcheck/checks"
	"hostcheck/contract/wire"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/protocols"
)

func BenchmarkManyTinyArrays(b *testing.B) {
	many := slices.Repeat([]any{wire.Raw(pack(array("float32", []int{1}, floats(1))))}, 400_000)
	for name, message := range map[string]wire.Object{
		"as actions":  result(many, 1.5),
		"beside them": result(rows(1, 7), 1.5).With("extra", many),
		"as images":   inference("a").With("payload", wire.Obj("images", many, "instructions", []string{"go"})),
		"in metadata": metadata("pi05", 7).With("extra", many),
	} {
		inputs := []intake.Input{file("frame", message)}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := protocols.All.Check(inputs, "", checks.DefaultOptions(), ""); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
