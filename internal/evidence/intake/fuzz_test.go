package intake_test

import (
	"bytes"
	"testing"

	"hostcheck/checks/modelhost"
	"hostcheck/contract/wire"
	"hostcheck/internal/evidence/intake"
)

// fuzz grows inputs from the files that match, which lead into one reader or a few.
func fuzz(f *testing.F, patterns ...string) {
	for _, pattern := range patterns {
		for _, path := range glob(f, pattern) {
			data := load(f, path).Data
			f.Add(data[:min(len(data), 2000)], uint8(0))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte, role uint8) {
		original := bytes.Clone(data)
		result := check(t, intake.Input{Name: "input", Data: data, Role: []string{"", modelhost.RoleDeclaration, modelhost.RoleAnswer}[role%3]})
		if !bytes.Equal(data, original) {
			t.Fatal("the input was changed")
		}
		if report := result.Report; report.Error == "" && report.Summary.Skipped == len(report.Checks) &&
			len(result.Transcript.Exchanges)+len(result.Transcript.Sockets) == 0 && result.Protocol == modelhost.Protocol {
			t.Fatal("nothing was judged, and no error says why")
		}
		inside := func(span wire.Span, size int) {
			if span.Offset < 0 || span.Length < 0 || span.End() > size {
				t.Fatalf("%+v is outside a source of %d bytes", span, size)
			}
		}
		for _, finding := range findings(result.Report) {
			if finding.Body != nil {
				inside(finding.Span, len(finding.Body.Source.Data))
			}
		}
		for _, body := range result.Transcript.Bodies() {
			for offset := range min(len(body.Data), 300) + 1 {
				inside(body.InSource(wire.Span{Offset: offset, Length: min(len(body.Data)-offset, offset%5)}), len(body.Source.Data))
			}
			if body.Printed && body.Defect == nil && !body.Value().Exists() && result.Report.Error == "" {
				t.Fatal("a printout became broken msgpack")
			}
		}
	})
}

func FuzzTerminal(f *testing.F) {
	fuzz(f, "*/*curl*", "*/*wget*", "*/*httpie*", "*/*session*", "*/*repl*")
}
func FuzzPython(f *testing.F) { fuzz(f, "*/*print*", "*/*abridged*", "*/*float64*", "*/*--r-*") }
func FuzzDump(f *testing.F)   { fuzz(f, "*/*xxd*", "*/*hex*", "*/*--od*", "*/*base64*") }
func FuzzText(f *testing.F)   { fuzz(f, "*/*utf*", "*/*colo*", "*/*fence*", "*/*chat*", "*/wrong-*") }
