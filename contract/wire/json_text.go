package wire

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// unescape reads the escape that starts text. The size is 0 if it is invalid,
// and the rune is a surrogate if the escape is half a pair.
func unescape(text []byte) (r rune, size int) {
	if len(text) > 1 {
		if i := strings.IndexByte(`"\/bfnrt`, text[1]); i >= 0 {
			return rune("\"\\/\b\f\n\r\t"[i]), 2
		}
	}
	r, ok := codeUnit(text)
	if !ok {
		return 0, 0
	}
	if low, ok := codeUnit(text[6:]); ok {
		if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
			return pair, 12
		}
	}
	return r, 6
}

func codeUnit(text []byte) (rune, bool) {
	if len(text) < 6 || text[0] != '\\' || text[1] != 'u' {
		return 0, false
	}
	unit, err := strconv.ParseUint(string(text[2:6]), 16, 16)
	return rune(unit), err == nil
}

// unquote decodes a validated string, without a copy if it has no escape.
func unquote(quoted []byte) []byte {
	text := quoted[1 : len(quoted)-1]
	var decoded []byte
	for {
		slash := bytes.IndexByte(text, '\\')
		if slash < 0 && decoded == nil {
			return text
		}
		if slash < 0 {
			return append(decoded, text...)
		}
		r, size := unescape(text[slash:])
		decoded = utf8.AppendRune(append(decoded, text[:slash]...), r)
		text = text[slash+size:]
	}
}

const fixCopyAll = "Copy or send the whole document, up to its last closing bracket."

var pythonWords = map[string]string{"True": "true", "False": "false", "None": "null"}

// unexpected explains why the text at an offset is not the wanted token.
func (p *jsonParser) unexpected(at int, wanted string) error {
	if at >= len(p.data) {
		end := len(bytes.TrimRight(p.data, " \t\r\n"))
		return p.syntaxError(Truncated, end-1, 1, "the text is truncated: it ends where "+wanted+" should follow", fixCopyAll)
	}
	r, size := utf8.DecodeRune(p.data[at:])
	word := string(p.data[at:max(wordEnd(p.data, at), at+size)])
	message, fix := fmt.Sprintf("expected %s, found %s", wanted, Quote(word)), "Write "+wanted+" here."
	switch {
	case pythonWords[word] != "" && wanted == "a value":
		message, fix = word+" is Python, not JSON", "Write "+pythonWords[word]+"."
	case r == '\'' || r == '“' || r == '”' || r == '‘' || r == '’':
		message, fix = fmt.Sprintf("%c is not a JSON quotation mark", r), `Use straight double quotes (").`
	case r == '#' || r == '/' && (p.peek(at+1) == '/' || p.peek(at+1) == '*'):
		message, fix = "JSON has no comments", "Remove the comment."
	case r == '\ufeff':
		message, fix = "a byte order mark is not JSON", "Encode the text as UTF-8 with no BOM."
	case r == '\u00a0':
		message, fix = "a no-break space (U+00A0) is not JSON white space", "Replace it with a plain space."
	}
	return p.syntaxError(Malformed, at, len(word), message, fix)
}
