package secrets

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/contract/wire"
)

// shortSecret is the length under which a secret may occur by chance. Such a one is masked only as a whole word of text.
const shortSecret = 8

// spared is the fill of a secret that is masked only after "Bearer ".
const spared = 0

// masker overwrites the secrets in a transcript, at equal length.
type masker struct {
	search  *search
	secrets []string
	fills   []byte
	// found has the indexes of the secrets that were masked somewhere.
	found map[int]bool
	// sources has the masked copy of each source that several bodies may share.
	sources map[*checks.Source]*checks.Source
}

func newMasker(secrets []string) *masker {
	return &masker{search: newSearch(secrets), secrets: secrets, fills: bytes.Repeat([]byte("*"), len(secrets)), found: map[int]bool{}}
}

func (m *masker) setFill(secrets []int, fill byte) {
	for _, secret := range secrets {
		m.fills[secret] = fill
	}
}

func (m *masker) transcript(t *checks.Transcript) *checks.Transcript {
	m.sources = map[*checks.Source]*checks.Source{}
	return rewriter{
		url: m.url, quote: m.quote, remark: m.remark, name: m.name,
		requestHeader: m.header, responseHeader: m.header, body: m.body,
	}.transcript(t)
}

// mask is a span to overwrite.
type mask struct {
	wire.Span
	fill byte
}

// inText says whether an offset lies in a host's text, and not in a key, a number, an image or our own words.
type inText func(offset int) bool

func everywhere(int) bool { return true }
func nowhere(int) bool    { return false }

// find lists the masks of data.
func (m *masker) find(data []byte, isText inText) (masks []mask) {
	found := func(secret int, span wire.Span) {
		fill := m.fills[secret]
		byChance := len(m.secrets[secret]) < shortSecret && !isWordOfText(data, span, isText)
		if (fill == spared || byChance) && !followsBearer(data, span) {
			return
		}
		m.found[secret] = true
		next := mask{span, cmp.Or(fill, '*')}
		// Masks that overlap become one, so that filling them takes linear time too.
		for len(masks) > 0 && masks[len(masks)-1].overlaps(next) {
			last := masks[len(masks)-1]
			start, end := min(last.Offset, next.Offset), max(last.End(), next.End())
			masks, next.Span = masks[:len(masks)-1], wire.Span{Offset: start, Length: end - start}
		}
		masks = append(masks, next)
	}
	m.search.scan(data, false, found)
	m.search.scan(data, true, found)
	return masks
}

func (a mask) overlaps(b mask) bool { return a.Offset < b.End() && b.Offset < a.End() }

// isWordOfText reports whether a span is a whole word. A letter beside it may be no text, as a msgpack string's length is.
func isWordOfText(data []byte, span wire.Span, isText inText) bool {
	isLetter := func(at int) bool { return 0 <= at && at < len(data) && isWordByte(data[at]) && isText(at) }
	start := span.Offset
	afterEscape := start >= 2 && data[start-2] == '\\' || start >= 3 && data[start-3] == '%' // as in \n and %20
	return isText(start) && (!isLetter(start-1) || afterEscape) && !isLetter(span.End())
}

func followsBearer(data []byte, span wire.Span) bool {
	const scheme = "Bearer "
	return bytes.EqualFold(data[max(0, span.Offset-len(scheme)):span.Offset], []byte(scheme)) && isWordOfText(data, span, everywhere)
}

// filled is data with its masks, and a copy if there are any. A quote that no
// backslash escapes stays, since it is part of the syntax.
func filled(data []byte, masks []mask) []byte {
	if len(masks) == 0 {
		return data
	}
	masked := slices.Clone(data)
	for _, mask := range masks {
		for i := mask.Offset; i < mask.End(); i++ {
			isQuote := data[i] == '"' && (i == 0 || data[i-1] != '\\')
			if !isQuote && !isLayout(data[i]) {
				masked[i] = mask.fill
			}
		}
	}
	return masked
}

func (m *masker) text(text string, isText inText) string {
	data := []byte(text)
	return string(filled(data, m.find(data, isText)))
}

func (m *masker) quote(text string) string { return m.text(text, everywhere) }
func (m *masker) name(text string) string  { return m.text(text, nowhere) }

// remark masks a sentence of ours, in which a host's text stands between quotes.
func (m *masker) remark(text string) string {
	first, last := strings.IndexByte(text, '"'), strings.LastIndexByte(text, '"')
	return m.text(text, func(offset int) bool { return first < offset && offset < last })
}

// url masks a URL, whose path may hold a session id that the host chose.
func (m *masker) url(address string) string {
	_, rest, _ := strings.Cut(address, "//")
	path := len(address) - len(rest) + indexAny(rest, "/")
	return m.text(address, func(offset int) bool { return offset > path })
}

func (m *masker) header(header checks.Header) checks.Header {
	masked := slices.Clone(header)
	for i, field := range masked {
		masked[i] = checks.HeaderField{Name: m.name(field.Name), Value: m.quote(field.Value)}
	}
	return masked
}
