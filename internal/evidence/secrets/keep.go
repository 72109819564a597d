package secrets

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"hostcheck/checks"
	"hostcheck/contract/wire"
)

// harmlessHeaders keep their values. A check can read no other.
var harmlessHeaders = []string{
	"accept", "accept-encoding", "allow", "cache-control", "connection", "content-encoding", "content-length",
	"content-type", "date", "grpc-status", "host", "location", "retry-after", "server", "transfer-encoding", "upgrade", "vary",
	"access-control-allow-credentials", "access-control-allow-headers", "access-control-allow-methods",
	"access-control-allow-origin", "access-control-allow-private-network", "access-control-expose-headers", "access-control-max-age",
}

func isHarmless(field checks.HeaderField) bool {
	return slices.Contains(harmlessHeaders, strings.ToLower(field.Name))
}

// blankValue stands for the value of a header that is not known to be harmless.
const blankValue = "***"

// keepSafe returns a copy of t with only what is known to be safe. Of the bodies in partial, only those spans are.
func keepSafe(t *checks.Transcript, partial map[*checks.Body][]wire.Span) *checks.Transcript {
	messages := map[*checks.Source][]wire.Span{}
	for _, body := range t.Bodies() {
		spans, isPartial := partial[body]
		if !isPartial && body.Locate != nil {
			spans = []wire.Span{{Length: len(body.Data)}}
		}
		for _, span := range spans {
			messages[body.Source] = append(messages[body.Source], body.InSource(span))
		}
	}
	sources := map[*checks.Source]*checks.Source{}
	keepBody := func(body *checks.Body) *checks.Body {
		spans, isPartial := partial[body]
		if body.Locate == nil && !isPartial {
			return body
		}
		if sources[body.Source] == nil {
			sources[body.Source] = changed(body.Source, func(s *checks.Source) { s.Data = only(s.Data, messages[body.Source]) })
		}
		data := body.Data
		if isPartial {
			data = only(data, spans)
		}
		return rebuilt(body, data, sources[body.Source])
	}
	return rewriter{
		url: URL, quote: withoutURLSecrets, remark: withoutURLSecrets, name: withoutURLSecrets,
		requestHeader: keepRequestHeader, responseHeader: keepResponseHeader, body: keepBody,
	}.transcript(t)
}

// keepRequestHeader leaves the other headers out, since a printed command would send their blanks.
func keepRequestHeader(header checks.Header) checks.Header {
	return keepResponseHeader(slices.DeleteFunc(slices.Clone(header), func(f checks.HeaderField) bool { return !isHarmless(f) }))
}

func keepResponseHeader(header checks.Header) checks.Header {
	kept := slices.Clone(header)
	for i, field := range kept {
		if !isHarmless(field) {
			kept[i].Value = blankValue
		} else if strings.EqualFold(field.Name, "Location") || strings.EqualFold(field.Name, "Host") {
			kept[i].Value = URL(field.Value)
		}
	}
	return kept
}

// framing matches what only holds a message: quotes, a code fence, base64's padding, a dump's first offset.
var framing = pattern("^(?:[\\s\"'`=\ufeff]|~~~|b[\"']|```(?:json|python)|0{4,16}:?)*$")

// pattern compiles a regular expression when it is first needed.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// only returns a copy of text in which all but the messages is blank.
func only(text []byte, messages []wire.Span) []byte {
	slices.SortFunc(messages, func(a, b wire.Span) int { return a.Offset - b.Offset })
	kept, at := slices.Clone(text), 0
	for _, message := range append(messages, wire.Span{Offset: len(text)}) {
		if around := kept[at:max(at, message.Offset)]; !framing().Match(around) {
			blank(around)
		}
		at = max(at, message.End())
	}
	return kept
}

// spaces has a space of each size in UTF-8.
var spaces = [...]string{1: " ", 2: "\u00a0", 3: "\u2003", 4: "\U000e0020"}

// blank turns text into spaces, so that what follows keeps its offset, line and column.
func blank(text []byte) {
	for at := 0; at < len(text); {
		_, size := utf8.DecodeRune(text[at:])
		if !isLayout(text[at]) {
			copy(text[at:], spaces[size])
		}
		at += size
	}
}

// isLayout is true for a line's end, and for the other half of a character in UTF-16.
func isLayout(b byte) bool { return b == '\n' || b == '\r' || b == 0 }
