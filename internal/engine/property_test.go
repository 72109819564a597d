package engine_test

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/contract/wire"
	"hostcheck/internal/engine"
	"hostcheck/internal/refhost"
)

// respell writes a value again with its keys shuffled, and with other white
// space in JSON or every integer in nine bytes in msgpack.
func respell(r *rand.Rand, v wire.Value) any {
	pad := func(value any) any {
		if v.Format() == wire.Msgpack {
			return value
		}
		space := func() string { return []string{"", " ", "\r\n", "\t"}[r.IntN(4)] }
		return wire.Raw(space() + string(wire.Encode(wire.JSON, value)) + space())
	}
	switch v.Kind() {
	case wire.Array:
		items := []any{}
		for _, item := range v.Items() {
			items = append(items, pad(respell(r, item)))
		}
		return items
	case wire.Map:
		var object wire.Object
		for key, value := range v.Entries() {
			object = append(object, wire.Field{Key: pad(wire.Raw(key.Raw())), Value: pad(respell(r, value))})
		}
		r.Shuffle(len(object), func(i, j int) { object[i], object[j] = object[j], object[i] })
		return object
	}
	if n, isInt := v.Int(); isInt && v.Format() == wire.Msgpack {
		return wire.Raw(binary.BigEndian.AppendUint64([]byte{0xd3}, uint64(n)))
	}
	return wire.Raw(v.Raw())
}

func verdict(report *checks.Report) []string {
	var lines []string
	for _, result := range report.Checks {
		lines = append(lines, result.ID+" "+string(result.Status)+" "+string(result.SkipReason))
	}
	for _, advice := range report.Advice {
		lines = append(lines, advice.ID)
	}
	return lines
}

func expectSpansInside(t *testing.T, report *checks.Report) {
	t.Helper()
	var findings []checks.Finding
	for _, result := range report.Checks {
		findings = append(findings, result.Findings...)
	}
	for _, advice := range report.Advice {
		findings = append(findings, advice.Findings...)
	}
	inside := func(span wire.Span, data []byte) bool {
		return span.Offset >= 0 && span.Length >= 0 && span.End() <= len(data)
	}
	for _, f := range findings {
		if f.Body == nil && f.Length > 0 || f.Body != nil && (!inside(f.Span, f.Body.Source.Data) || !inside(f.InBody, f.Body.Data)) {
			t.Errorf("%+v lies outside its source", f)
		}
		if strings.Contains(f.Fix, "%!") || strings.Contains(f.Message, "(MISSING)") {
			t.Errorf("badly worded: %+v", f)
		}
	}
}

func TestSpellingNeverChangesAVerdict(t *testing.T) {
	eachFault(t, func(t *testing.T, _ refhost.Fault, result *engine.Result) {
		expectSpansInside(t, result.Report)
		r, transcript := rand.New(rand.NewPCG(11, 12)), result.Transcript
		for _, body := range transcript.Bodies() {
			v := body.Value()
			if v.Kind() != wire.Map || len(v.Quirks(wire.DuplicateKey)) > 0 { // the order of duplicates does count
				continue
			}
			data := wire.Encode(v.Format(), respell(r, v))
			for _, x := range transcript.Exchanges {
				if x.Body() == body {
					x.Response.Header = withLength(x.Response.Header, len(body.Data), len(data))
				}
			}
			*body = *checks.NewBody(body.Source.Name, data)
		}
		again := result.Protocol.Report(transcript)
		expectSpansInside(t, again)
		if !slices.Equal(verdict(again), verdict(result.Report)) {
			t.Errorf("got %q\nwant %q", verdict(again), verdict(result.Report))
		}
	})
}

// withLength keeps a Content-Length as right, or as wrong, as it was.
func withLength(header checks.Header, before, after int) checks.Header {
	for i, field := range header {
		if length, _ := wire.Parse(wire.JSON, []byte(field.Value)); field.Name == "Content-Length" && length.Exists() {
			n, _ := length.Int()
			header[i].Value = string(wire.Encode(wire.JSON, int(n)+after-before))
		}
	}
	return header
}
