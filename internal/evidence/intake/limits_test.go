package intake_test

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"runtime"
	"slices"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/contract/wire"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/protocols/modelhost"
	"hostcheck/internal/sweep"
)

func TestInputPastALimitIsOurErrorAndNoFailure(t *testing.T) {
	sweep.SkipIfShort(t)
	layered := []byte(sound)
	for range 10 {
		layered = zipped(layered)
	}
	padded := func(size int) []byte { return append([]byte(sound), bytes.Repeat([]byte(" "), size)...) }
	for limit, data := range map[string][]byte{
		"8 MiB for a declaration":    padded(8 << 20),
		"64 MiB for a message":       padded(64 << 20),
		"256 MiB for a saved run":    make([]byte, checks.MaxRun+1),
		"what it unpacks to is past": bytes.Repeat(zipped(make([]byte, 1<<20)), 257),
		"limit of 64 MiB":            []byte("00000000  81 a1 61 00\n00000004  00 00 00 00\n*\n7fff0000\n"),
		"4 MiB for a printed dict":   []byte("{'a': '" + strings.Repeat("a", 4<<20) + "'}"),
		"500000 lines":               []byte(strings.Repeat("INFO step\n", 500_001)),
		"8 layers":                   layered,
		"limit of 64 levels":         []byte(`{"a": ` + strings.Repeat("[", 100_000)),
		"64 levels of nesting":       []byte(`{'a': ` + strings.Repeat("array([", 100_000)),
		"200000 entries for a HAR":   []byte(`{"log": {"entries": [` + strings.Repeat("{},", 200_000) + `{}]}}`),
	} {
		for _, role := range []string{"", "declaration"} {
			report := check(t, intake.Input{Name: "big", Data: data, Role: role}).Report
			if !strings.Contains(report.Error, limit) || report.Summary.Fail > 0 {
				t.Errorf("%s as %q: %q, with %d failures", limit, role, report.Error, report.Summary.Fail)
			}
		}
	}
}

func bigAnswer(format wire.Format) []byte {
	waypoint := wire.Raw(wire.Encode(format, []float64{1.25, 2.5, 3.125}))
	plan := wire.Raw(wire.Encode(format, slices.Repeat([]any{waypoint}, 64)))
	return wire.Encode(format, wire.Obj("ok", true, "trajectories", slices.Repeat([]any{plan}, 10_000_000/len(plan))))
}

func read(t testing.TB, data []byte) intake.Reading {
	formats := intake.Formats{Contracts: []intake.Contract{{Protocol: modelhost.Contract.Protocol, Reader: modelhost.Contract.Reader}}}
	reading, err := intake.Read([]intake.Input{{Data: data}}, formats, checks.DefaultOptions())
	if err != nil {
		t.Fatal(err)
	}
	return reading
}

func TestABareMessageIsNotCopied(t *testing.T) {
	for _, format := range []wire.Format{wire.Msgpack, wire.JSON} {
		data := bigAnswer(format)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		body := read(t, data).Transcript.Documents[0].Body
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; &body.Data[0] != &data[0] || allocated > uint64(len(data)/10) {
			t.Errorf("%s: %d bytes were allocated for %d", format, allocated, len(data))
		}
	}
}

// BenchmarkRead reads a 10 MB answer in each form. "parse" is the one pass that any check needs.
func BenchmarkRead(b *testing.B) {
	data, text := bigAnswer(wire.Msgpack), string(bigAnswer(wire.JSON))
	b.Run("parse", func(b *testing.B) {
		for b.Loop() {
			_, _ = wire.Parse(wire.Msgpack, data)
		}
	})
	for _, form := range []struct{ name, text string }{
		{"msgpack", string(data)},
		{"json", text},
		{"curl-i", reply(200, "application/msgpack", string(data))},
		{"curl-v", "* Connected to h\n< HTTP/1.1 200 OK\n<\n" + text + "* Connection #0 to host h left intact\n"},
		{"gzip", string(zipped(data))},
		{"base64", base64.StdEncoding.EncodeToString(data)},
		{"hexdump", hex.Dump(data)},
	} {
		input := []byte(form.text)
		b.Run(form.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				read(b, input)
			}
		})
	}
}
