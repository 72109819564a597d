package lean_test

import (
	"testing"

	"hostcheck/checks"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/protocols"
	"hostcheck/internal/sweep"
)

// FuzzGate splices the end of one message onto the start of another, so that a paste shows the signs of two contracts.
// Whatever the lean engine then answers, the whole one must answer too.
func FuzzGate(f *testing.F) {
	declaration := examples(own)[0].Data
	for _, contract := range protocols.All.Contracts {
		for i, example := range sweep.Sample(examples(contract)) {
			if len(example.Data) < 4096 {
				f.Add(example.Data, []byte{}, sweep.Seed(i), uint16(0))
				f.Add(declaration, example.Data, []byte{}, uint16(2))
			}
		}
	}
	f.Add(declaration, []byte(`, "hostcheckRobot": 1, "codebase_version": "v2.1", "type": "hello", "error": "x"}`), []byte{}, uint16(2))
	f.Fuzz(func(t *testing.T, start, end, edits []byte, cut uint16) {
		start = sweep.Edits(edits).Apply(start, 0, 1)
		paste := string(start[:max(0, len(start)-int(cut))]) + string(end)
		agree(t, "the paste", checking("", checks.DefaultOptions(), intake.Input{Name: "paste", Data: []byte(paste)}))
	})
}
