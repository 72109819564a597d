// Package wire reads JSON and MessagePack as one kind of value with byte spans.
//
// A message is validated in one bounded pass. A [Value] is then a cursor into
// its bytes, not a node of a tree, so reading a large message allocates almost
// nothing and hides nothing: wire types, duplicate keys and the exact text of
// each number stay visible.
package wire

import "slices"

// Format is the encoding of a message.
type Format uint8

// The formats that this package reads.
const (
	JSON Format = iota + 1
	Msgpack
)

func (f Format) String() string {
	if f == JSON {
		return "JSON"
	}
	return "msgpack"
}

// Span is a range of bytes, counted from 0.
type Span struct {
	Offset int `json:"offset"`
	Length int `json:"length"`
}

// End is the offset of the first byte after the span.
func (s Span) End() int { return s.Offset + s.Length }

// Quirk is something that lenient decoders accept in silence and strict ones refuse.
type Quirk uint8

// The quirks that parsing records. Each contract decides what they mean.
const (
	DuplicateKey  Quirk = iota // a key that an earlier entry of its map has too
	NonFinite                  // JSON only: NaN, Infinity, or a float that overflows
	LoneSurrogate              // JSON only: a string that escapes half a surrogate pair
	BinKey                     // msgpack only: a bin map key
	OtherKey                   // msgpack only: a map key that is neither str nor bin
	quirkKinds
)

const (
	maxQuirks = 1000 // of each kind
	// indexedSize is the size from which a container's end is remembered, so
	// that stepping over any value reads at most this many bytes.
	indexedSize = 1024
)

type extent struct {
	start, end int32
	width      int32 // of a msgpack array that is known to be a matrix; otherwise 0
	// onlyNumbers marks an array with nothing but numbers and further arrays inside.
	onlyNumbers bool
}

// document is a validated message.
type document struct {
	data    []byte
	format  Format
	extents []extent // of the large containers, by start
	quirks  [quirkKinds][]int32
}

func (d *document) note(q Quirk, offset int) {
	if len(d.quirks[q]) < maxQuirks {
		d.quirks[q] = append(d.quirks[q], int32(offset))
	}
}

// open reserves an index entry for the container that starts at offset.
func (d *document) open(offset int) int {
	d.extents = append(d.extents, extent{start: int32(offset)})
	return len(d.extents) - 1
}

// shut completes the entry, or drops it when the container proved small.
func (d *document) shut(entry, end int) {
	if end-int(d.extents[entry].start) < indexedSize {
		d.extents = d.extents[:entry]
		return
	}
	d.extents[entry].end = int32(end)
}

// indexed is the entry of the large container that starts at offset, if there is one.
func (d *document) indexed(offset int) *extent {
	// slices.BinarySearchFunc would cost a call for each step, and every value that is stepped over comes here.
	for rest := d.extents; len(rest) > 0; {
		switch middle := len(rest) / 2; {
		case int(rest[middle].start) < offset:
			rest = rest[middle+1:]
		case int(rest[middle].start) == offset:
			return &rest[middle]
		default:
			rest = rest[:middle]
		}
	}
	return nil
}

// Quirks returns the values or keys of v's whole message that have the quirk,
// in the order of the bytes. At most 1,000 of each kind are kept.
func (v Value) Quirks(q Quirk) []Value {
	if v.doc == nil {
		return nil
	}
	var found []Value
	for _, offset := range slices.Sorted(slices.Values(v.doc.quirks[q])) {
		found = append(found, Value{v.doc, int(offset)})
	}
	return found
}

// Parse validates data as exactly one value and returns it. The error is a
// [*SyntaxError] or a [*LimitError]. The value keeps data, which must not change.
func Parse(format Format, data []byte) (Value, error) {
	if len(data) > MaxMessage {
		return Value{}, TooLarge("a message", len(data), MaxMessage)
	}
	doc := &document{data: data, format: format}
	if format == JSON {
		return parseJSON(doc)
	}
	return parseMsgpack(doc)
}
