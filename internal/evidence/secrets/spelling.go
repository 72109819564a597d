package secrets

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"strconv"
	"strings"
)

// A host may escape any characters of a secret in any way, and do so twice.
// Those spellings are too many to list, so a text is read with its escapes undone.

// fold makes alike what an echo may change: the case of a letter, and a space for a plus.
func fold(b byte) byte {
	switch {
	case 'A' <= b && b <= 'Z':
		return b + 'a' - 'A'
	case b == '+':
		return ' '
	}
	return b
}

// isIgnored is true for a byte that may come between the characters of a secret.
func isIgnored(b byte) bool { return b == '\\' || isLayout(b) }

func isWordByte(b byte) bool {
	return b == '_' || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}

// canonical is the one form that all the spellings of a text have.
func canonical(text string) string {
	data, read := []byte(text), make([]byte, 0, len(text))
	for at := 0; at < len(data); {
		var b byte
		b, at = unescaped(data, at)
		if !isIgnored(b) {
			read = append(read, fold(b))
		}
	}
	return string(read)
}

// unescaped is the byte that is spelt at an offset, and where the next one starts.
// An escape may stand for the start of another, as in %252F and &amp;#43;.
func unescaped(data []byte, at int) (b byte, next int) {
	b, next = data[at], at+1
	for {
		meant, size := b, 0
		switch rest := data[next:]; b {
		case '%':
			meant, size = hexByte(rest, "")
		case '\\':
			meant, size = afterBackslash(rest)
		case '&':
			meant, size = afterAmpersand(rest)
		}
		if size == 0 {
			return b, next
		}
		b, next = meant, next+size
	}
}

// hexByte reads two hex digits after a prefix. Its size is 0 if there is none.
func hexByte(text []byte, prefix string) (b byte, size int) {
	size = len(prefix) + 2
	if len(text) < size || string(text[:len(prefix)]) != prefix {
		return 0, 0
	}
	var decoded [1]byte
	if _, err := hex.Decode(decoded[:], text[len(prefix):size]); err != nil {
		return 0, 0
	}
	return decoded[0], size
}

func afterBackslash(text []byte) (b byte, size int) {
	switch {
	case len(text) == 0:
		return 0, 0
	case text[0] == 'u':
		return hexByte(text, "u00")
	case text[0] == 'x':
		return hexByte(text, "x")
	case isWordByte(text[0]):
		return 0, 0
	}
	return text[0], 1
}

var entities = map[string]byte{
	"amp": '&', "quot": '"', "apos": '\'', "lt": '<', "gt": '>', "plus": '+', "sol": '/', "bsol": '\\', "equals": '=',
	"lowbar": '_', "period": '.', "comma": ',', "colon": ':', "commat": '@', "num": '#', "percnt": '%', "dollar": '$', "excl": '!',
}

func afterAmpersand(text []byte) (b byte, size int) {
	const longest = len("#x00002B;")
	end := bytes.IndexByte(text[:min(len(text), longest)], ';')
	if end < 0 {
		return 0, 0
	}
	name := strings.ToLower(string(text[:end]))
	if b, known := entities[name]; known {
		return b, end + 1
	}
	digits, isNumber := strings.CutPrefix(name, "#")
	base := 10
	if strings.HasPrefix(digits, "x") {
		digits, base = digits[1:], 16
	}
	if n, err := strconv.ParseUint(digits, base, 8); err == nil && isNumber {
		return byte(n), end + 1
	}
	return 0, 0
}

// encodings lists a secret in hex, and in base64 at each of the three places where it may start in a longer text.
func encodings(secret string) []string {
	list := []string{hex.EncodeToString([]byte(secret))}
	for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		for before := range 3 {
			encoded := encoding.EncodeToString(append(make([]byte, before), secret...))
			// The first and last digits hold bits of the neighbours too.
			list = append(list, encoded[(before*8+5)/6:(before+len(secret))*8/6])
		}
	}
	return list
}
