package intake

import (
	"bytes"
	"compress/gzip"
	"io"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hostcheck/checks"
	"hostcheck/contract/wire"
)

const gzipMagic = "\x1f\x8b"

// gunzip unpacks gzip. No offset in it means anything, so the unpacked bytes are a source of their own.
func (r *reader) gunzip(p piece) ([]piece, error) {
	if !starts(p.body.Data, gzipMagic) {
		return nil, nil
	}
	// The first pass only counts, so that refusing a huge one takes no memory.
	size, damage := unzipTo(io.Discard, p.body.Data, r.room+1)
	if size > r.room {
		return nil, TooMuch("what it unpacks to")
	}
	data := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if damage == nil {
		_, damage = unzipTo(data, p.body.Data, size)
	}
	if damage != nil {
		return p.spoilt(Wrong{What: "gzip data that is damaged or cut short", Fix: fixGzip}), nil //nolint:nilerr // damage is named, not an error
	}
	r.room -= size
	return []piece{p.inner("gzip", checks.NewBody(p.body.Source.Name+" (unpacked)", data.Bytes()))}, nil
}

func unzipTo(w io.Writer, packed []byte, limit int) (int, error) {
	unpacked, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return 0, err
	}
	size, err := io.Copy(w, io.LimitReader(unpacked, int64(limit)))
	return int(size), err
}

const utf8Mark, littleEndianMark, bigEndianMark = "\ufeff", "\xff\xfe", "\xfe\xff"

// readByteOrderMark reads UTF-8 with a BOM, and UTF-16.
func readByteOrderMark(p piece) []piece {
	data := p.body.Data
	if !starts(data, utf8Mark, littleEndianMark, bigEndianMark) || starts(data, littleEndianMark+"\x00\x00") {
		return nil
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil
	}
	name, inFile := "UTF-8 text with a byte order mark", func(offset int) int { return len(utf8Mark) + offset }
	inText := func(offset int) int { return max(offset-len(utf8Mark), 0) }
	if !starts(data, utf8Mark) {
		var cursor utf16Cursor
		name = "UTF-16 text"
		inFile = func(offset int) int { return cursor.seek(text, offset, len(data)).inFile }
		inText = func(offset int) int { return cursor.seek(text, len(text), offset).inText }
	}
	if p.body.Locate == nil {
		p.body.Source.Position = func(offset int) (line, column int) { return wire.Position(text, inText(offset)) }
	}
	return []piece{p.inner(name, derive(p.body, text, func(span wire.Span) wire.Span {
		return between(inFile(span.Offset), inFile(span.End()))
	}))}
}

// utf16Cursor is one place in a UTF-16 file and in its text. It stays where it
// was left, so that places asked for in order cost one pass in all.
type utf16Cursor struct{ inText, inFile int }

// seek moves to whichever of the two offsets comes first.
func (c *utf16Cursor) seek(text []byte, inText, inFile int) utf16Cursor {
	if c.inFile == 0 || c.inText > inText || c.inFile > inFile {
		*c = utf16Cursor{0, len(littleEndianMark)}
	}
	for c.inText < min(inText, len(text)) && c.inFile < inFile {
		r, size := utf8.DecodeRune(text[c.inText:])
		c.inText, c.inFile = c.inText+size, c.inFile+2*utf16.RuneLen(r)
	}
	return *c
}

// readCarriageReturns reads text whose lines end in CR alone.
func readCarriageReturns(p piece) []piece {
	data := p.body.Data
	if p.exact || holds(data, "\n") || !holds(data, "\r") || !utf8.Valid(data) {
		return nil
	}
	text := bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	return []piece{p.inner("text with CR line ends", derive(p.body, text, func(span wire.Span) wire.Span { return span }))}
}

const escape = 0x1b

// endOfInput is what bash writes before a command's output. Its CR would indent the first line.
const endOfInput = "\x1b[?2004l\r"

// readColours drops the escape sequences with which programs colour a terminal and set its title.
func readColours(p piece) []piece {
	data := p.body.Data
	if bytes.IndexByte(data, escape) < 0 || !utf8.Valid(data) {
		return nil
	}
	return without(p, "coloured text", func(data []byte, at int) int { return escapeSize(data[at:]) })
}

// escapeSize is the length of the escape sequence that starts text, or 0.
func escapeSize(text []byte) int {
	if len(text) < 3 || text[0] != escape {
		return 0
	}
	if starts(text, endOfInput) {
		return len(endOfInput)
	}
	switch rest := text[2:]; text[1] {
	case '[': // parameters, then a letter
		if i := bytes.IndexFunc(rest, func(r rune) bool { return r < ' ' || r > '?' }); i >= 0 && '@' <= rest[i] && rest[i] <= '~' {
			return i + 3
		}
	case ']': // a title or a link, up to BEL or ESC \
		if i := bytes.IndexAny(rest, "\a\x1b\n"); i >= 0 && rest[i] == '\a' {
			return i + 3
		} else if i >= 0 && starts(rest[i:], "\x1b\\") {
			return i + 4
		}
	case '(': // a character set
		return 3
	}
	return 0
}
