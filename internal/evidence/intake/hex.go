package intake

import (
	"bytes"
	"encoding/base64"
)

// minEncoded is the fewest characters that are taken for hex or base64, and not for a word.
const minEncoded = 16

// plausible reports whether decoded bytes start as something that a form or a name exists for.
func plausible(data []byte) bool {
	isPairOfMaps := starts(data, "\x92") && IsMsgpackMap(data[1:]) // a tuple, as some servers reply
	return IsMsgpackMap(data) || isPairOfMaps ||
		starts(trimmed(data), "{", "HTTP/", "<!", gzipMagic, utf8Mark, littleEndianMark, "\x93NUMPY", "PK\x03\x04", "Traceback")
}

// unquotedRange leaves out white space and one pair of double quotes, which a browser's console adds.
func unquotedRange(data []byte) (start, end int) {
	start = skipSpace(data, 0)
	end = start + len(bytes.TrimRight(data[start:], " \t\r\n"))
	if end-start > 1 && data[start] == '"' && data[end-1] == '"' {
		return start + 1, end - 1
	}
	return start, end
}

// readHex reads hex digits with no offsets: bytes.hex(), xxd -p, xxd -i, od -An -tx1.
func readHex(p piece) []piece {
	data := p.body.Data
	start, end := unquotedRange(data)
	var out decoded
	for at := start; at < end; at++ {
		switch b := data[at]; {
		case isSpace(b) || b == ',' || b == ':' || b == '-':
		case starts(data[at:end], "0x", `\x`):
			at++
		case hexDigit(b) < 0:
			return nil
		case at+1 == end: // cut inside a byte
		case hexDigit(data[at+1]) < 0:
			return nil
		default:
			out.add(at, 2, byte(hexDigit(b)<<4|hexDigit(data[at+1])))
			at++
		}
	}
	if 2*len(out.data) < minEncoded || !plausible(out.data) {
		return nil
	}
	p.exact = true
	return []piece{p.inner("hex", out.body(p.body))}
}

// readBase64 reads either alphabet, wrapped or not, padded or not.
func readBase64(p piece) []piece {
	data := p.body.Data
	start, end := unquotedRange(data)
	if _, after, found := bytes.Cut(first(data[start:end], 100), []byte(";base64,")); found && starts(data[start:], "data:") {
		start += len(first(data[start:end], 100)) - len(after)
	}
	end = start + len(bytes.TrimRight(data[start:end], "=\r\n"))
	var digits decoded
	for at := start; at < end; {
		line, next := lineAt(data[:end], at)
		word := bytes.TrimSpace(line)
		if bytes.ContainsFunc(word, func(r rune) bool { return r <= ' ' || r == '"' || r == '{' }) {
			return nil
		}
		at += skipSpace(line, 0)
		digits.keep(data, at, at+len(word))
		at = next
	}
	encoding := base64.RawStdEncoding
	if bytes.ContainsAny(digits.data, "-_") {
		encoding = base64.RawURLEncoding
	}
	whole := len(digits.data)
	if whole%4 == 1 { // cut inside a byte
		whole--
	}
	message, err := encoding.AppendDecode(nil, digits.data[:whole])
	if err != nil || whole < minEncoded || !plausible(message) {
		return nil
	}
	out := decoded{data: message, runs: []run{{out: 3, in: 4, step: 4}}}
	p.exact = true
	return []piece{p.inner("base64", out.body(digits.body(p.body)))}
}
