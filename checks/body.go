package checks

import (
	"bytes"
	"unicode/utf8"

	"hostcheck/contract"
	"hostcheck/contract/wire"
)

// Source is bytes as the user gave them or as they arrived. Findings point into it.
type Source struct {
	Name string
	Data []byte
	// ReadAs names the form that the bytes were found in, such as "curl -i
	// output". It is empty for a bare message.
	ReadAs string
	// Position gives the line and column of an offset, where Data is text in
	// another encoding than UTF-8. It is nil otherwise.
	Position func(offset int) (line, column int)
}

// position is the line and column of an offset, or zeros if the source is not text.
func (s *Source) position(offset int) (line, column int) {
	if s.Position != nil {
		return s.Position(offset)
	}
	if !utf8.Valid(s.Data) {
		return 0, 0
	}
	return wire.Position(s.Data, offset)
}

// Body is the bytes of one message, and where they came from.
type Body struct {
	Data   []byte
	Source *Source
	// Locate maps a span of Data to the source. It is nil when they are the same bytes.
	Locate func(wire.Span) wire.Span
	// Printed marks data rebuilt from a printout, such as a Python dict. Its
	// values are evidence; its format and wire types are not.
	Printed bool
	// Defect says what the bytes are, when they were given as a message and are
	// something else that has a name, such as a pickle.
	Defect *contract.Finding

	parsed [wire.Msgpack + 1]*parsed
}

type parsed struct {
	value wire.Value
	err   error
}

// NewBody makes a body that is its own source.
func NewBody(name string, data []byte) *Body {
	return &Body{Data: data, Source: &Source{Name: name, Data: data}}
}

// Parse is [wire.Parse], done once for each format.
func (b *Body) Parse(format wire.Format) (wire.Value, error) {
	if b.parsed[format] == nil {
		value, err := wire.Parse(format, b.Data)
		b.parsed[format] = &parsed{value, err}
	}
	return b.parsed[format].value, b.parsed[format].err
}

// Format tells JSON from msgpack by the first byte. Every message of every
// contract is a map, and no msgpack map starts with an ASCII byte.
func (b *Body) Format() wire.Format {
	if len(b.Data) > 0 && b.Data[0] >= utf8.RuneSelf && !bytes.HasPrefix(b.Data, []byte("\ufeff")) {
		return wire.Msgpack
	}
	return wire.JSON
}

// Value is the message in the body's format. It is absent if the body is nil or does not parse.
func (b *Body) Value() wire.Value {
	if b == nil {
		return wire.Value{}
	}
	value, _ := b.Parse(b.Format())
	return value
}

// InSource maps a span of Data to the source.
func (b *Body) InSource(span wire.Span) wire.Span {
	if b.Locate == nil {
		return span
	}
	return b.Locate(span)
}
