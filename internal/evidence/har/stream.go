package har

import (
	"bufio"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"unicode/utf8"
)

// stream writes JSON in pieces. encoding/json builds a whole value in memory, which for a run
// is several copies of up to 256 MiB. So it gets the small fields, and the bodies go straight out.
type stream struct {
	out  *bufio.Writer
	size int
	err  error
}

// Write never fails, since Flush reports the error.
func (s *stream) Write(data []byte) (int, error) {
	s.size += len(data)
	_, _ = s.out.Write(data)
	return len(data), nil
}

func (s *stream) text(text string) {
	s.size += len(text)
	_, _ = s.out.WriteString(text)
}

// inside writes a value without its outer braces or quotes.
func (s *stream) inside(value any) {
	data, err := json.Marshal(value)
	s.err = cmp.Or(s.err, err)
	if err == nil {
		_, _ = s.Write(data[1 : len(data)-1])
	}
}

// object writes a struct that has at least one field. more, which may be nil, adds further ones with key.
func (s *stream) object(value any, more func()) {
	s.text("{")
	s.inside(value)
	if more != nil {
		more()
	}
	s.text("}")
}

func (s *stream) key(name string) { s.text(`,"` + name + `":`) }

// list writes an array, with a line for each item.
func (s *stream) list(count int, item func(i int)) {
	s.text("[")
	for i := range count {
		if i > 0 {
			s.text(",")
		}
		s.text("\n")
		item(i)
	}
	s.text("\n]")
}

// quoted writes valid UTF-8 as a string.
func (s *stream) quoted(text []byte) {
	const piece = 64 << 10
	s.text(`"`)
	for len(text) > 0 {
		end := min(piece, len(text))
		for end < len(text) && !utf8.RuneStart(text[end]) {
			end++
		}
		s.inside(string(text[:end]))
		text = text[end:]
	}
	s.text(`"`)
}

func (s *stream) base64(data []byte) {
	s.text(`"`)
	encoder := base64.NewEncoder(base64.StdEncoding, s)
	_, _ = encoder.Write(data)
	_ = encoder.Close()
	s.text(`"`)
}

// escapeBytes is at least as many bytes as JSON's escapes add to text.
func escapeBytes(text []byte) (added int) {
	for _, r := range string(text) {
		switch {
		case r == '"' || r == '\\' || r == '\n' || r == '\r' || r == '\t':
			added++
		case r < ' ' || r == '<' || r == '>' || r == '&' || r == '\u2028' || r == '\u2029':
			added += len(`\u003c`) - 1
		}
	}
	return added
}
