package intake

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf8"
)

func isQuote(text []byte) bool { return starts(text, "'", `"`, "b'", `b"`) }

// unquote reads a Python string or bytes literal into out, along with the
// parts that follow it on further lines, as pprint wraps them.
func unquote(text []byte, at int, out *decoded) (end int, isBytes, closed bool) {
	isBytes = text[at] == 'b'
	for {
		if isBytes {
			at++
		}
		end, closed = unquotePart(text, at, isBytes, out)
		if !closed {
			return end, isBytes, false
		}
		at = skipSpace(text, end)
		if !isQuote(text[at:]) || (text[at] == 'b') != isBytes || !holds(text[end:at], "\n") {
			return end, isBytes, true
		}
	}
}

func unquotePart(text []byte, at int, isBytes bool, out *decoded) (end int, closed bool) {
	quote := text[at]
	for at++; at < len(text); {
		switch b := text[at]; {
		case b == quote:
			return at + 1, true
		case b == '\n' || b == '\r':
			return at, false
		case b != '\\':
			out.add(at, 1, b)
			at++
		default:
			r, size := unescape(text[at:], isBytes)
			if size == 0 {
				return at, false
			}
			if isBytes {
				out.add(at, size, byte(r))
			} else {
				out.add(at, size, utf8.AppendRune(nil, r)...)
			}
			at += size
		}
	}
	return at, false
}

// unescape reads one of the escapes that repr writes. The size is 0 for anything else.
func unescape(text []byte, isBytes bool) (r rune, size int) {
	if len(text) < 2 {
		return 0, 0
	}
	if i := strings.IndexByte(`\'"nrt`, text[1]); i >= 0 {
		return rune("\\'\"\n\r\t"[i]), 2
	}
	i := strings.IndexByte("xuU", text[1])
	if i < 0 || isBytes && i > 0 || len(text) < 2+2<<i {
		return 0, 0
	}
	n, err := strconv.ParseUint(string(text[2:2+2<<i]), 16, 31)
	if err != nil {
		return 0, 0
	}
	return rune(n), 2 + 2<<i
}

// readQuoted reads printed bytes, or a string as Python's prompt shows it. A
// string in double quotes is left as JSON: a host that encodes twice sends one.
func readQuoted(p piece) []piece {
	text := p.body.Data
	at := skipSpace(text, 0)
	if starts(text[at:], "bytearray(") {
		at += len("bytearray")
	}
	if starts(text[at:], "(") {
		at++
	}
	if !isQuote(text[at:]) || text[at] == '"' {
		return nil
	}
	var content decoded
	end, isBytes, closed := unquote(text, at, &content)
	rest := bytes.TrimPrefix(text[end:], []byte(")"))
	if p.loose {
		rest, _ = lineAt(rest, 0)
	}
	name := "a printed Python string"
	if isBytes {
		name = "printed Python bytes"
	}
	inner := p.inner(name, content.body(p.body))
	inner.exact = true
	switch {
	case !isBytes && (!closed || len(trimmed(rest)) > 0):
		return nil
	case holds(text[max(at, end-4):min(end+4, len(text))], "...", "…") && !inner.body.Value().Exists():
		return p.spoilt(Wrong{What: "printed bytes that are abridged with ...", Fix: fixSaveBytes, At: between(end-1, end)})
	case !closed || len(trimmed(rest)) > 0:
		return p.spoilt(Wrong{
			What: "printed bytes that are cut short, or broken across lines",
			Fix:  fixSaveBytes, At: between(end-1, end),
		})
	}
	return []piece{inner}
}
