package wire

import (
	"bytes"
	"math"
	"strconv"
	"unicode/utf8"
)

type jsonParser struct {
	*document
	keys keyStack
	tally
}

func parseJSON(doc *document) (Value, error) {
	start := skipSpace(doc.data, 0)
	if start == len(doc.data) {
		return Value{}, doc.syntaxError(Empty, 0, 0, "the body is empty", "Send one JSON object.")
	}
	p := jsonParser{document: doc}
	end, err := p.value(start, 0)
	if err != nil {
		return Value{}, err
	}
	end = skipSpace(doc.data, end)
	if end < len(doc.data) {
		return Value{}, doc.syntaxError(Trailing, end, len(bytes.TrimSpace(doc.data[end:])),
			"trailing text follows the value", "Remove everything after the first value, or check for a bracket that closes too early.")
	}
	return Value{doc, start}, nil
}

func skipSpace(data []byte, at int) int {
	for at < len(data) && (data[at] == ' ' || data[at] == '\n' || data[at] == '\t' || data[at] == '\r') {
		at++
	}
	return at
}

// peek is the byte at an offset, or 0 past the end.
func (p *jsonParser) peek(at int) byte {
	if at < len(p.data) {
		return p.data[at]
	}
	return 0
}

// value validates the value at offset and returns its end.
func (p *jsonParser) value(at, depth int) (int, error) {
	if depth > MaxDepth {
		return 0, tooDeep(at)
	}
	switch first := p.peek(at); {
	case first == '{' || first == '[':
		return p.container(at, depth)
	case first == '"':
		return p.text(at)
	case isDigit(first) || first == '-' && isDigit(p.peek(at+1)):
		return p.number(at)
	}
	end := wordEnd(p.data, at)
	switch string(p.data[at:end]) {
	case "true", "false", "null":
		return end, nil
	case "NaN", "Infinity", "-Infinity": // Python writes and reads these
		p.note(NonFinite, at)
		return end, nil
	}
	return 0, p.unexpected(at, "a value")
}

func (p *jsonParser) container(start, depth int) (at int, err error) {
	isMap, closer := p.data[start] == '{', p.data[start]+2
	entry, base, others := p.open(start), len(p.keys), p.others
	if !isMap {
		p.lists++
	}
	at = skipSpace(p.data, start+1)
	for more := p.peek(at) != closer; more; {
		if isMap {
			if at, err = p.key(at); err != nil {
				return 0, err
			}
		}
		p.count(p.peek(at), isMap)
		if at, err = p.value(at, depth+1); err != nil {
			return 0, err
		}
		if p.isOver() {
			return 0, p.tooMany(at)
		}
		at = skipSpace(p.data, at)
		switch p.peek(at) {
		case closer:
			more = false
		case ',':
			comma := at
			at = skipSpace(p.data, at+1)
			if p.peek(at) == closer {
				return 0, p.syntaxError(Malformed, comma, 1, "a trailing comma is not allowed", "Remove the comma.")
			}
		default:
			return 0, p.unexpected(at, "a comma or "+string(closer))
		}
	}
	if isMap {
		p.keys.pop(p.document, base)
	}
	p.extents[entry].onlyNumbers = p.others == others
	p.shut(entry, at+1)
	return at + 1, nil
}

// count tallies the entry or item whose value starts with a byte.
func (p *jsonParser) count(first byte, isEntry bool) {
	p.values++
	switch {
	case isEntry:
		p.values, p.others = p.values+1, p.others+2
	case first != '[' && first != '-' && !isDigit(first) && first != 'N' && first != 'I':
		p.others++
	}
}

// key validates a key and its colon, and returns where the value starts.
func (p *jsonParser) key(start int) (int, error) {
	if p.peek(start) != '"' {
		return 0, p.unexpected(start, "a key in double quotes")
	}
	at, err := p.text(start)
	if err != nil {
		return 0, err
	}
	at = skipSpace(p.data, at)
	if p.peek(at) != ':' {
		return 0, p.unexpected(at, "a colon")
	}
	return skipSpace(p.data, at+1), p.keys.push(Value{p.document, start})
}

func (p *jsonParser) text(start int) (int, error) {
	data, lone := p.data, false
	for at := start + 1; at < len(data); {
		switch b := data[at]; {
		case b == '"':
			if text := data[start:at]; !utf8.Valid(text) {
				return 0, p.syntaxError(InvalidUTF8, start+firstInvalid(text), 1, "a string holds invalid UTF-8", "Encode the text as UTF-8.")
			}
			if lone {
				p.note(LoneSurrogate, start)
			}
			return at + 1, nil
		case b == '\\':
			r, size := unescape(data[at:])
			if size == 0 && bytes.IndexByte(data[at:], '"') < 0 {
				at = len(data) // cut inside the escape
			} else if size == 0 {
				return 0, p.syntaxError(Malformed, at, 2, "this backslash starts no valid escape", `Write a backslash as \\.`)
			}
			lone = lone || !utf8.ValidRune(r)
			at += size
		case b < ' ':
			return 0, p.syntaxError(Malformed, start, at-start, "this string runs into a line break or another control character",
				`Close the string with ", or write the break as \n.`)
		default:
			at++
		}
	}
	return 0, p.syntaxError(Truncated, start, 1, "the text is truncated: this string is never closed", fixCopyAll)
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func (p *jsonParser) digits(at int) int {
	for at < len(p.data) && isDigit(p.data[at]) {
		at++
	}
	return at
}

func (p *jsonParser) number(start int) (int, error) {
	first := start
	if p.data[first] == '-' {
		first++
	}
	at := p.digits(first)
	valid := p.data[first] != '0' || at == first+1
	mayOverflow := false
	if p.peek(at) == '.' {
		mayOverflow = at-first > 300
		valid = valid && isDigit(p.peek(at+1))
		at = p.digits(at + 1)
	}
	if p.peek(at)|0x20 == 'e' {
		at++
		if p.peek(at) == '+' || p.peek(at) == '-' {
			at++
		}
		valid, mayOverflow = valid && isDigit(p.peek(at)), true
		at = p.digits(at)
	}
	if !valid {
		if at == len(p.data) {
			return 0, p.unexpected(at, "a digit")
		}
		return 0, p.syntaxError(Malformed, start, at-start, clip(string(p.data[start:at]))+" is not a JSON number",
			"Write digits on both sides of the point and no leading zero, as in 0.5.")
	}
	if mayOverflow && math.IsInf(parseFloat(p.data[start:at]), 0) {
		p.note(NonFinite, start)
	}
	return at, nil
}

// parseFloat reads a validated number. One that overflows is infinite.
func parseFloat(text []byte) float64 {
	f, _ := strconv.ParseFloat(string(text), 64)
	return f
}

// wordEnd steps over a number or a literal.
func wordEnd(data []byte, at int) int {
	for ; at < len(data); at++ {
		b := data[at]
		if lower := b | 0x20; !isDigit(b) && (lower < 'a' || lower > 'z') && b != '-' && b != '+' && b != '.' && b != '_' {
			break
		}
	}
	return at
}

// jsonEnd steps over the validated value at offset.
func jsonEnd(data []byte, at int) int {
	switch data[at] {
	case '"':
		return textEnd(data, at)
	case '{', '[':
	default:
		return wordEnd(data, at)
	}
	for depth := 0; ; at++ {
		switch data[at] {
		case '"':
			at = textEnd(data, at) - 1
		case '{', '[':
			depth++
		case '}', ']':
			depth--
			if depth == 0 {
				return at + 1
			}
		}
	}
}

func textEnd(data []byte, at int) int {
	for {
		at += 1 + bytes.IndexByte(data[at+1:], '"')
		slashes := 0
		for data[at-1-slashes] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			return at + 1
		}
	}
}

// jsonNext steps from the end of a key or value to the start of the next one,
// or to the closing bracket.
func jsonNext(data []byte, at int) int {
	at = skipSpace(data, at)
	if data[at] == ',' || data[at] == ':' {
		return skipSpace(data, at+1)
	}
	return at
}
