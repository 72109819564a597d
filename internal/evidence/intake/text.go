package intake

import (
	"bytes"
	"regexp"
	"sync"
)

// pattern compiles a regular expression when it is first needed, which a bare message never does.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

func starts(data []byte, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if len(data) >= len(prefix) && string(data[:len(prefix)]) == prefix {
			return true
		}
	}
	return false
}

func holds(data []byte, texts ...string) bool {
	for _, text := range texts {
		if bytes.Contains(data, []byte(text)) {
			return true
		}
	}
	return false
}

// first is at most the first n bytes.
func first(data []byte, n int) []byte { return data[:min(len(data), n)] }

func isSpace(b byte) bool { return b == ' ' || b == '\n' || b == '\r' || b == '\t' }

func skipSpace(data []byte, at int) int {
	for at < len(data) && isSpace(data[at]) {
		at++
	}
	return at
}

// trimmed is data without white space at its start.
func trimmed(data []byte) []byte { return data[skipSpace(data, 0):] }

// lineAt is the line from an offset on, without its line end, and where the next one starts.
func lineAt(data []byte, at int) (line []byte, next int) {
	line, _, _ = bytes.Cut(data[at:], []byte("\n"))
	return bytes.TrimRight(line, "\r"), min(at+len(line)+1, len(data))
}

// hexDigit is a digit's value, or -1.
func hexDigit(b byte) int {
	switch lower := b | 0x20; {
	case '0' <= b && b <= '9':
		return int(b - '0')
	case 'a' <= lower && lower <= 'f':
		return int(lower-'a') + 10
	}
	return -1
}

// IsMsgpackMap reports whether data starts as a msgpack map does.
func IsMsgpackMap(data []byte) bool {
	return len(data) > 0 && (data[0]&0xf0 == 0x80 || data[0] == 0xde || data[0] == 0xdf)
}
