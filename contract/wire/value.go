package wire

import (
	"bytes"
	"iter"
	"math"
	"strconv"

	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// Kind is the type of a value.
type Kind uint8

// The kinds of value. Bytes and Ext occur in msgpack only.
const (
	Absent Kind = iota
	Null
	Bool
	Int // in JSON, a number with no fraction or exponent, of any size
	Float
	String
	Bytes
	Array
	Map
	Ext
)

// Value is a place in a parsed message. The zero Value is absent, and every
// method accepts it, so look-ups chain without checks.
type Value struct {
	doc *document
	off int
}

// Exists reports whether v is present. Null is present.
func (v Value) Exists() bool { return v.doc != nil }

// Format is that of v's message, or 0 if v is absent.
func (v Value) Format() Format {
	if v.doc == nil {
		return 0
	}
	return v.doc.format
}

// Kind is the type of v.
func (v Value) Kind() Kind {
	if v.doc == nil {
		return Absent
	}
	first := v.doc.data[v.off]
	if v.doc.format == Msgpack {
		return codes[first].kind
	}
	switch first {
	case '{':
		return Map
	case '[':
		return Array
	case '"':
		return String
	case 't', 'f':
		return Bool
	case 'n':
		return Null
	}
	if bytes.ContainsAny(v.doc.data[v.off:wordEnd(v.doc.data, v.off)], ".eENI") {
		return Float
	}
	return Int
}

// WireType names the encoding of a msgpack value, such as "float32" or
// "bin8". It is empty for JSON.
func (v Value) WireType() string {
	if v.Format() != Msgpack {
		return ""
	}
	return codes[v.doc.data[v.off]].name
}

func (v Value) end() int {
	data := v.doc.data
	if v.doc.format == Msgpack {
		if size := codes[data[v.off]].size; size > 0 {
			return v.off + int(size)
		}
	} else if first := data[v.off]; first != '[' && first != '{' {
		return jsonEnd(data, v.off)
	}
	if known := v.doc.indexed(v.off); known != nil {
		return int(known.end)
	}
	if v.doc.format == Msgpack {
		return msgpackEnd(data, v.off)
	}
	return jsonEnd(data, v.off)
}

// Span is where v lies in its message.
func (v Value) Span() Span {
	if v.doc == nil {
		return Span{}
	}
	return Span{v.off, v.end() - v.off}
}

// Raw is the encoding of v, without a copy.
func (v Value) Raw() []byte {
	if v.doc == nil {
		return nil
	}
	return v.doc.data[v.off:v.end()]
}

// content is the decoded payload of a string, bin or ext.
func (v Value) content() []byte {
	if v.doc.format == JSON {
		return unquote(v.doc.data[v.off:textEnd(v.doc.data, v.off)])
	}
	payload, length := header(v.doc.data, v.off)
	return v.doc.data[payload : payload+int(length)]
}

// Bool reads a boolean.
func (v Value) Bool() (value, ok bool) {
	if v.Kind() != Bool {
		return false, false
	}
	first := v.doc.data[v.off]
	return first == 't' || first == msgpcode.True, true
}

// IsTrue reports whether v is the boolean true.
func (v Value) IsTrue() bool {
	value, _ := v.Bool()
	return value
}

// Int reads an integer that fits in 64 signed bits. 1.0 is not one.
func (v Value) Int() (int64, bool) {
	if v.Kind() != Int {
		return 0, false
	}
	if v.doc.format == Msgpack {
		n, large := msgpackInt(v.doc.data, v.off)
		return n, !large
	}
	n, err := strconv.ParseInt(string(v.Raw()), 10, 64)
	return n, err == nil
}

// Float reads any number, NaN and the infinities included.
func (v Value) Float() (float64, bool) {
	if kind := v.Kind(); kind != Int && kind != Float {
		return 0, false
	}
	if v.doc.format == Msgpack {
		return msgpackFloat(v.doc.data, v.off), true
	}
	return parseFloat(v.Raw()), true
}

// Finite reads a number that is neither NaN nor infinite as a float64.
func (v Value) Finite() (float64, bool) {
	f, ok := v.Float()
	return f, ok && !math.IsNaN(f) && !math.IsInf(f, 0)
}

// Str reads a string.
func (v Value) Str() (string, bool) {
	if v.Kind() != String {
		return "", false
	}
	return string(v.content()), true
}

// Text is the string v, or "" if v is anything else.
func (v Value) Text() string {
	text, _ := v.Str()
	return text
}

// Bytes is the payload of a string, bin or ext (type byte first), or nil for
// anything else. It must not be changed.
func (v Value) Bytes() []byte {
	if kind := v.Kind(); kind != String && kind != Bytes && kind != Ext {
		return nil
	}
	return v.content()
}

// Len counts the items of an array or the entries of a map, duplicates
// included. It is 0 for anything else. In JSON it steps over them all.
func (v Value) Len() int {
	kind := v.Kind()
	if kind != Array && kind != Map {
		return 0
	}
	if v.doc.format == Msgpack {
		_, length := header(v.doc.data, v.off)
		return int(length)
	}
	n := 0
	for c := v.children(); c.more(); c.next() {
		n++
	}
	if kind == Map {
		return n / 2
	}
	return n
}

// cursor steps through the items of an array, or the keys and values of a map.
type cursor struct {
	Value
	left int // msgpack only
}

func (v Value) children() cursor {
	if v.doc.format == JSON {
		return cursor{Value: Value{v.doc, skipSpace(v.doc.data, v.off+1)}}
	}
	payload, length := header(v.doc.data, v.off)
	if v.Kind() == Map {
		length *= 2
	}
	return cursor{Value{v.doc, payload}, int(length)}
}

func (c *cursor) more() bool {
	if c.doc.format == Msgpack {
		return c.left > 0
	}
	b := c.doc.data[c.off]
	return b != ']' && b != '}'
}

func (c *cursor) next() {
	c.off = c.end()
	c.left--
	if c.doc.format == JSON {
		c.off = jsonNext(c.doc.data, c.off)
	}
}

// Items yields the index and value of each item of an array.
func (v Value) Items() iter.Seq2[int, Value] {
	return func(yield func(int, Value) bool) {
		if v.Kind() != Array {
			return
		}
		for c, i := v.children(), 0; c.more() && yield(i, c.Value); i++ {
			c.next()
		}
	}
}

// Entries yields the key and value of each entry of a map, duplicates included.
func (v Value) Entries() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		if v.Kind() != Map {
			return
		}
		for c := v.children(); c.more(); c.next() {
			key := c.Value
			c.next()
			if !yield(key, c.Value) {
				return
			}
		}
	}
}

// At is item i of an array. It steps over the earlier ones: loop with Items.
func (v Value) At(i int) Value {
	for index, item := range v.Items() {
		if index == i {
			return item
		}
	}
	return Value{}
}

// Entry finds a key of a kind (String or Bytes) in a map. Of duplicates, the last counts.
func (v Value) Entry(kind Kind, name string) (key, value Value) {
	for k, item := range v.Entries() {
		if k.Kind() == kind && string(k.content()) == name {
			key, value = k, item
		}
	}
	return key, value
}

// Get follows string keys down through maps. A bin key is not the key it spells.
func (v Value) Get(names ...string) Value {
	for _, name := range names {
		_, v = v.Entry(String, name)
	}
	return v
}
