package export

import (
	"bytes"
	"fmt"
	"io"
	"unicode"
	"unicode/utf8"
)

// Inert lets write fill w with no character that a terminal would obey, or
// that turns the text around it back to front. Each becomes an escape such as
// \u202e, which in JSON is the same string.
func Inert(w io.Writer, write func(io.Writer) error) error {
	filter := &escaper{w: w}
	if err := write(filter); err != nil {
		return err
	}
	_, err := w.Write(filter.partial)
	return err
}

type escaper struct {
	w io.Writer
	// partial is the start of a character that the last write cut in two.
	partial []byte
}

func isActive(r rune) bool {
	if r < 0x7f {
		return r < ' ' && r != '\n' && r != '\r' && r != '\t'
	}
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

func (e *escaper) Write(data []byte) (int, error) {
	rest := data
	if len(e.partial) > 0 {
		rest = append(e.partial, data...) //nolint:gocritic // partial is replaced below
	}
	whole := len(rest)
	for i := max(0, whole-utf8.UTFMax); i < whole; i++ {
		if !utf8.FullRune(rest[i:]) {
			whole = i
		}
	}
	rest, e.partial = rest[:whole], bytes.Clone(rest[whole:])
	for {
		i := bytes.IndexFunc(rest, isActive)
		if i < 0 {
			_, err := e.w.Write(rest)
			return len(data), err
		}
		r, size := utf8.DecodeRune(rest[i:])
		if _, err := fmt.Fprintf(e.w, `%s\u%04x`, rest[:i], r); err != nil {
			return 0, err
		}
		rest = rest[i+size:]
	}
}
