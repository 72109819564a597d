package engine

import (
	"bytes"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"hostcheck/checks"
	"hostcheck/contract/wire"
)

// judgeMasked masks the tokens in the evidence and judges that, so that no
// message can quote one, whole or cut short. Masks have the token's length, so
// spans hold. If a mask would change a status, the "token" is a word of the
// protocol, such as jpeg, and is masked only where it follows "Bearer ".
func judgeMasked(p *checks.Protocol, t *checks.Transcript, tokens []string) (*checks.Transcript, *checks.Report) {
	plain := p.Report(t)
	// An x fits every id's alphabet, where a star would change a verdict.
	for _, m := range []*masker{{fill: '*'}, {fill: 'x'}, {fill: '*', afterBearer: true}} {
		m.learn(tokens)
		masked := m.transcript(t)
		if !m.found {
			break
		}
		report := p.Report(masked)
		if m.afterBearer || slices.EqualFunc(plain.Checks, report.Checks, func(a, b checks.Result) bool { return a.Status == b.Status }) {
			return masked, report
		}
	}
	return t, plain
}

// shortToken is the length under which a token may occur by chance. Such a
// token is masked only as a whole word of text.
const shortToken = 8

type masker struct {
	fill        byte
	afterBearer bool
	spellings   [][]byte
	sources     map[*checks.Source]*checks.Source
	found       bool
}

// learn lists each token as it may be written in a body or a URL.
func (m *masker) learn(tokens []string) {
	m.sources = map[*checks.Source]*checks.Source{}
	var spellings []string
	for _, token := range tokens {
		quoted := string(wire.Encode(wire.JSON, token))
		quoted = quoted[1 : len(quoted)-1]
		spellings = append(spellings, token, quoted, strings.ReplaceAll(quoted, "/", `\/`), url.PathEscape(token), url.QueryEscape(token))
	}
	slices.SortFunc(spellings, func(a, b string) int { return len(b) - len(a) })
	for _, spelling := range slices.Compact(spellings) {
		if spelling != "" {
			m.spellings = append(m.spellings, []byte(spelling))
		}
	}
}

func isWord(data []byte, i int) bool {
	if i < 0 || i >= len(data) {
		return false
	}
	b := data[i]
	return b == '_' || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}

// bytes masks data, which it copies first. inText says whether a short token
// at an offset lies in text, and not in a key, a number or an image.
func (m *masker) bytes(data []byte, inText func(offset int) bool) []byte {
	masked, copied := data, false
	for _, token := range m.spellings {
		for end := 0; ; {
			i := bytes.Index(masked[end:], token)
			if i < 0 {
				break
			}
			start := end + i
			end = start + len(token)
			afterBearer := bytes.EqualFold(masked[max(0, start-7):start], []byte("Bearer "))
			if !afterBearer && (m.afterBearer || len(token) < shortToken && (isWord(masked, start-1) || isWord(masked, end) || !inText(start))) {
				continue
			}
			if !copied {
				masked, copied, m.found = slices.Clone(data), true, true
			}
			copy(masked[start:], bytes.Repeat([]byte{m.fill}, len(token)))
		}
	}
	return masked
}

func (m *masker) text(text string) string {
	return string(m.bytes([]byte(text), func(int) bool { return true }))
}

// name masks our own words and the user's, where a short token is there by chance.
func (m *masker) name(text string) string {
	return string(m.bytes([]byte(text), func(int) bool { return false }))
}

// address masks a URL, whose path may hold a session id that the host chose.
func (m *masker) address(text string) string {
	origin := len(strings.Join(append(strings.SplitN(text, "/", 4), "", "")[:3], "/"))
	return string(m.bytes([]byte(text), func(offset int) bool { return offset > origin }))
}

func (m *masker) body(body *checks.Body) *checks.Body {
	if body == nil {
		return nil
	}
	var texts []wire.Span // found when first needed
	data := m.bytes(body.Data, func(offset int) bool {
		if texts == nil {
			texts = textSpans(body)
		}
		i, _ := slices.BinarySearchFunc(texts, offset, func(s wire.Span, offset int) int { return s.End() - 1 - offset })
		return i < len(texts) && texts[i].Offset <= offset
	})
	data = m.escaped(data)
	source := m.sources[body.Source]
	if source == nil {
		masked := *body.Source
		if masked.Data = data; body.Locate != nil {
			masked.Data = m.bytes(body.Source.Data, func(int) bool { return false })
		}
		source, m.sources[body.Source] = &masked, &masked
	}
	defect := body.Defect
	if defect != nil {
		masked := *defect
		masked.Message, masked.Found, defect = m.text(defect.Message), m.text(defect.Found), &masked
	}
	if len(data) == 0 || &data[0] == &body.Data[0] {
		same := *body // keeps what was parsed
		same.Source, same.Defect = source, defect
		return &same
	}
	if body.Locate != nil {
		source.Data = m.encoded(source.Data, body, data)
	}
	return &checks.Body{Data: data, Source: source, Locate: body.Locate, Printed: body.Printed, Defect: defect}
}

// encoded masks the parts of a source, such as a hex dump, that hold what was masked in its body.
func (m *masker) encoded(source []byte, body *checks.Body, masked []byte) []byte {
	source = slices.Clone(source)
	for start := 0; start < len(masked); start++ {
		if masked[start] == body.Data[start] {
			continue
		}
		end := start
		for end < len(masked) && masked[end] == m.fill {
			end++
		}
		span := body.InSource(wire.Span{Offset: start, Length: end - start})
		for i := span.Offset; i < span.End(); i++ {
			if source[i] > ' ' { // keeps the lines, and the zeros of UTF-16
				source[i] = m.fill
			}
		}
		start = end
	}
	return source
}

// eachString visits the string values under v, and with keys set its keys too.
func eachString(v wire.Value, keys bool, visit func(wire.Value)) {
	if v.Kind() == wire.String {
		visit(v)
	}
	for _, item := range v.Items() {
		eachString(item, keys, visit)
	}
	for key, value := range v.Entries() {
		if keys {
			eachString(key, keys, visit)
		}
		eachString(value, keys, visit)
	}
}

// textSpans lists the contents of a body's string values, or the whole of a body that is plain text.
func textSpans(body *checks.Body) []wire.Span {
	spans := []wire.Span{}
	eachString(body.Value(), false, func(v wire.Value) {
		span := v.Span()
		if v.Format() == wire.Msgpack {
			span = wire.Span{Offset: span.End() - len(v.Bytes()), Length: len(v.Bytes())}
		}
		spans = append(spans, span)
	})
	if !body.Value().Exists() && utf8.Valid(body.Data) {
		spans = append(spans, wire.Span{Length: len(body.Data)})
	}
	return spans
}

// escaped masks, whole, each JSON string that spells a token with \u escapes.
func (m *masker) escaped(data []byte) []byte {
	if m.afterBearer || !bytes.Contains(data, []byte(`\u`)) {
		return data
	}
	document, _ := wire.Parse(wire.JSON, data)
	var masked []byte
	eachString(document, true, func(v wire.Value) {
		if span := v.Span(); bytes.Contains(v.Raw(), []byte(`\u`)) && m.text(v.Text()) != v.Text() {
			if masked == nil {
				masked = slices.Clone(data)
			}
			copy(masked[span.Offset+1:], bytes.Repeat([]byte{m.fill}, span.Length-2))
		}
	})
	if masked == nil {
		return data
	}
	return masked
}
