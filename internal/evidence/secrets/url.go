package secrets

import (
	"bytes"
	"strings"

	"hostcheck/contract/wire"
)

// URL stars the user, the query's values and the fragment of a URL, which may be relative or lack its scheme.
func URL(address string) string {
	user, values := privateParts(address)
	return string(starred([]byte(address), append(values, user)))
}

// privateParts finds a URL's user with its password, and the values of its query and its fragment.
func privateParts(address string) (user wire.Span, values []wire.Span) {
	query := indexAny(address, "?#")
	start := 0
	if before, _, found := strings.Cut(address[:query], "//"); found && (before == "" || strings.HasSuffix(before, ":")) {
		start = len(before) + len("//")
	}
	if at := strings.LastIndexByte(address[start:start+indexAny(address[start:query], "/")], '@'); at > 0 {
		user = wire.Span{Offset: start, Length: at}
	}
	for at := query + 1; at < len(address); {
		pair := address[at : at+indexAny(address[at:], "&#")]
		name, value, _ := strings.Cut(pair, "=")
		if strings.Trim(value, "=") == "" || !isPlainName(name) {
			value = pair // a bare value, which may end as base64 does
		}
		values = append(values, wire.Span{Offset: at + len(pair) - len(value), Length: len(value)})
		at += len(pair) + 1
	}
	return user, values
}

func isPlainName(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool { return r > '~' || !isWordByte(byte(r)) && !strings.ContainsRune("-.[];", r) })
}

// indexAny is where the first of some characters is in text, or else its end.
func indexAny(text, characters string) int {
	if i := strings.IndexAny(text, characters); i >= 0 {
		return i
	}
	return len(text)
}

func starred(text []byte, spans []wire.Span) []byte {
	for _, span := range spans {
		copy(text[span.Offset:], bytes.Repeat([]byte("*"), span.Length))
	}
	return text
}

func endsURL(b byte) bool { return b <= ' ' || b > '~' || strings.IndexByte("\"'`<>", b) >= 0 }

// urlsIn finds the URLs in a text that have a user or a query.
func urlsIn(text []byte) (urls []wire.Span) {
	for at := 0; ; {
		i := bytes.IndexAny(text[at:], "?@")
		if i < 0 {
			return urls
		}
		start, end := at+i, at+i
		for start > at && !endsURL(text[start-1]) {
			start--
		}
		for end < len(text) && !endsURL(text[end]) {
			end++
		}
		word := bytes.TrimRight(text[start:end], `.,:;)\`)
		path, query, _ := bytes.Cut(word, []byte("?"))
		if bytes.Contains(path, []byte("://")) || bytes.Contains(path, []byte("/")) && bytes.Contains(query, []byte("=")) {
			urls = append(urls, wire.Span{Offset: start, Length: len(word)})
		}
		at = end
	}
}

// withoutURLSecrets applies [URL] to each URL in a sentence.
func withoutURLSecrets(sentence string) string {
	text := []byte(sentence)
	for _, span := range urlsIn(text) {
		copy(text[span.Offset:], URL(sentence[span.Offset:span.End()]))
	}
	return string(text)
}
