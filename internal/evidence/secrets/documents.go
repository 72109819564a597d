package secrets

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/contract/wire"
	"hostcheck/internal/evidence/har"
)

// judgeSafe applies [keepSafe], and judges what is left. A document may itself be more than a message: of a file that
// is none, nothing is kept, and of a log only its tracebacks, unless the report would then say something else.
func judgeSafe(p *checks.Protocol, t *checks.Transcript) (*checks.Transcript, *checks.Report) {
	strays, logs := map[*checks.Body][]wire.Span{}, map[*checks.Body][]wire.Span{}
	for _, d := range t.Documents {
		if d.Body.Defect != nil && !looksLikeMessage(d.Body.Data) {
			strays[d.Body] = nil
		} else if spans := tracebacks(d.Body); spans != nil {
			logs[d.Body] = spans
		}
	}
	kept := keepSafe(t, strays)
	report := p.Report(kept)
	if len(logs) == 0 {
		return kept, report
	}
	maps.Copy(logs, strays)
	shorter := keepSafe(t, logs)
	again := p.Report(shorter)
	sameWords := slices.EqualFunc(again.Checks, report.Checks, func(a, b checks.Result) bool { return a.Message == b.Message })
	if SameVerdict(again, report) && sameWords && again.Error == report.Error {
		return shorter, again
	}
	return kept, report
}

// looksLikeMessage tells a damaged reply from another file that was given in its place, such as the token's.
func looksLikeMessage(data []byte) bool {
	text := bytes.TrimSpace(data)
	if len(text) == 0 || har.Is(text) {
		return false
	}
	isMsgpackMap := data[0]&0xf0 == 0x80 || data[0] == 0xde || data[0] == 0xdf
	return isMsgpackMap || strings.IndexByte("{[<", text[0]) >= 0 || bytes.HasPrefix(text, []byte("Traceback"))
}

// tracebacks lists the lines of a log that belong to Python's tracebacks, each of which ends in a line with no indent.
func tracebacks(body *checks.Body) (spans []wire.Span) {
	heading := []byte("Traceback (most recent call last):")
	if body.Format() == wire.Msgpack || body.Value().Exists() {
		return nil
	}
	at, inside := 0, false
	for line := range bytes.Lines(body.Data) {
		start := bytes.Index(line, heading)
		isLink := bytes.HasPrefix(line, []byte("During handling of")) || bytes.HasPrefix(line, []byte("The above exception"))
		if inside || isLink {
			spans = append(spans, wire.Span{Offset: at, Length: len(line)})
		} else if start >= 0 {
			spans = append(spans, wire.Span{Offset: at + start, Length: len(line) - start})
		}
		inside = start >= 0 || inside && line[0] <= ' '
		at += len(line)
	}
	return spans
}
