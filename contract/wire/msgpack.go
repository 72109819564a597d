package wire

import (
	"encoding/binary"
	"fmt"
	"math"
	"unicode/utf8"

	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// code describes one first byte of a msgpack value. Headers are read through
// this table and not through the library's decoder, which costs several calls
// for each of the million numbers of a large answer.
type code struct {
	name  string
	kind  Kind
	width uint8 // bytes of length that follow the first byte
	count uint8 // the length, when width is 0: payload bytes, items or entries
	size  uint8 // of the whole value for nil, booleans and numbers; otherwise 0
}

var codes = func() (table [256]code) {
	scalar := func(first byte, name string, kind Kind, payload uint8) {
		table[first] = code{name: name, kind: kind, count: payload, size: 1 + payload}
	}
	for i := range 256 {
		switch first := byte(i); {
		case msgpcode.IsFixedNum(first):
			scalar(first, "fixint", Int, 0)
		case msgpcode.IsFixedMap(first):
			table[i] = code{name: "fixmap", kind: Map, count: first & msgpcode.FixedMapMask}
		case msgpcode.IsFixedArray(first):
			table[i] = code{name: "fixarray", kind: Array, count: first & msgpcode.FixedArrayMask}
		case msgpcode.IsFixedString(first):
			table[i] = code{name: "fixstr", kind: String, count: first & msgpcode.FixedStrMask}
		}
	}
	scalar(msgpcode.Nil, "nil", Null, 0)
	scalar(msgpcode.False, "bool", Bool, 0)
	scalar(msgpcode.True, "bool", Bool, 0)
	scalar(msgpcode.Float, "float32", Float, 4)
	scalar(msgpcode.Double, "float64", Float, 8)
	for i, bits := range []string{"8", "16", "32", "64"} {
		step, width := byte(i), uint8(1)<<i
		scalar(msgpcode.Uint8+step, "uint"+bits, Int, width)
		scalar(msgpcode.Int8+step, "int"+bits, Int, width)
		if width <= 4 {
			table[msgpcode.Str8+step] = code{name: "str" + bits, kind: String, width: width}
			table[msgpcode.Bin8+step] = code{name: "bin" + bits, kind: Bytes, width: width}
			table[msgpcode.Ext8+step] = code{name: "ext" + bits, kind: Ext, width: width}
		}
		if width == 2 || width == 4 {
			table[msgpcode.Array16+step-1] = code{name: "array" + bits, kind: Array, width: width}
			table[msgpcode.Map16+step-1] = code{name: "map" + bits, kind: Map, width: width}
		}
	}
	for i := range byte(5) {
		table[msgpcode.FixExt1+i] = code{name: "fixext", kind: Ext, count: 1 << i}
	}
	return table
}()

// header reads the value at offset: where its payload starts, and its length
// in bytes, items or entries. An ext's type byte counts as payload.
func header(data []byte, offset int) (payload int, length int64) {
	c := &codes[data[offset]]
	payload, length = offset+1+int(c.width), int64(c.count)
	for _, b := range data[offset+1 : payload] {
		length = length<<8 | int64(b)
	}
	if c.kind == Ext {
		length++
	}
	return payload, length
}

type msgpackParser struct {
	*document
	keys keyStack
	tally
}

const fixWhole = "Send and save the whole body, exactly as the packer returned it."

func parseMsgpack(doc *document) (Value, error) {
	if len(doc.data) == 0 {
		return Value{}, doc.syntaxError(Empty, 0, 0, "the body is empty (0 bytes)", fixWhole)
	}
	p := msgpackParser{document: doc}
	end, err := p.value(0, 0)
	if err != nil {
		return Value{}, err
	}
	if extra := len(doc.data) - end; extra > 0 {
		return Value{}, doc.syntaxError(Trailing, end, extra,
			counted(extra, "trailing byte follows", "trailing bytes follow")+" the value", "Send exactly one packed value, with nothing after it.")
	}
	return Value{doc, 0}, nil
}

func (p *msgpackParser) truncated(offset int, detail string) error {
	return p.syntaxError(Truncated, offset, 5, "the data is truncated: "+detail, fixWhole)
}

// value validates the value at offset and returns its end.
func (p *msgpackParser) value(offset, depth int) (int, error) {
	data := p.data
	if offset >= len(data) {
		return 0, p.truncated(offset, "it ends where a value should start")
	}
	if depth > MaxDepth {
		return 0, tooDeep(offset)
	}
	c := &codes[data[offset]]
	if c.kind == Absent {
		return 0, p.syntaxError(Malformed, offset, 1, "0xc1 starts no value", fixWhole)
	}
	if offset+int(c.width) >= len(data) {
		return 0, p.truncated(offset, "it ends inside the header of this "+c.name)
	}
	payload, length := header(data, offset)
	if left := len(data) - payload; length > int64(left) {
		claimed := counted(length, "byte", "bytes")
		if c.kind == Array || c.kind == Map {
			claimed = counted(length, "entry", "entries")
		}
		return 0, p.truncated(offset, fmt.Sprintf("this %s claims %s, and only %s", c.name, claimed, counted(left, "byte follows", "bytes follow")))
	}
	switch c.kind {
	case Array:
		return p.array(offset, payload, int(length), depth)
	case Map:
		return p.entries(offset, payload, int(length), depth)
	case String:
		if text := data[payload : payload+int(length)]; !utf8.Valid(text) {
			return 0, p.syntaxError(InvalidUTF8, payload+firstInvalid(text), 1,
				"a str holds invalid UTF-8", "Pack text as UTF-8, and raw bytes as bin (use_bin_type=True).")
		}
	}
	return payload + int(length), nil
}

func (p *msgpackParser) array(start, at, count, depth int) (end int, err error) {
	data, entry, others := p.data, p.open(start), p.others
	p.values, p.lists = p.values+count, p.lists+1
	// Bulk data is rows of numbers, or scalars, and is stepped over without a call for each.
	if depth+1 < MaxDepth {
		var rows, width int
		rows, width, at = numberRows(data, at, count, indexedSize/9-1) // a longer row may need an index entry
		count, p.values, p.lists = count-rows, p.values+rows*width, p.lists+rows
		if count == 0 {
			p.extents[entry].width = int32(width)
		}
	}
	for left := count; left > 0 && !p.isOver(); left-- {
		if at < len(data) && depth < MaxDepth {
			c := &codes[data[at]]
			if c.kind != Float && c.kind != Int && c.kind != Array {
				p.others++
			}
			if next := at + int(c.size); at < next && next <= len(data) {
				at = next
				continue
			}
		}
		if at, err = p.value(at, depth+1); err != nil {
			return 0, err
		}
	}
	if p.isOver() {
		return 0, p.tooMany(at)
	}
	p.extents[entry].onlyNumbers = p.others == others
	p.shut(entry, at)
	return at, nil
}

func (p *msgpackParser) entries(start, at, count, depth int) (end int, err error) {
	entry, base := p.open(start), len(p.keys)
	p.values, p.others = p.values+2*count, p.others+2*count
	if p.isOver() {
		return 0, p.tooMany(start)
	}
	for range count {
		key := Value{p.document, at}
		if at, err = p.value(at, depth+1); err != nil {
			return 0, err
		}
		switch key.Kind() {
		case Bytes:
			p.note(BinKey, key.off)
			err = p.keys.push(key)
		case String:
			err = p.keys.push(key)
		default:
			p.note(OtherKey, key.off)
		}
		if err != nil {
			return 0, err
		}
		if at, err = p.value(at, depth+1); err != nil {
			return 0, err
		}
	}
	p.keys.pop(p.document, base)
	p.shut(entry, at)
	return at, nil
}

// msgpackEnd steps over the validated value at offset.
func msgpackEnd(data []byte, offset int) int {
	for pending := 1; pending > 0; pending-- {
		c := &codes[data[offset]]
		if c.size > 0 {
			offset += int(c.size)
			continue
		}
		payload, length := header(data, offset)
		offset = payload
		switch c.kind {
		case Array:
			pending += int(length)
		case Map:
			pending += 2 * int(length)
		default:
			offset += int(length)
		}
	}
	return offset
}

// msgpackInt reads the integer at offset. One above MaxInt64 comes back as
// its bits, with large set.
func msgpackInt(data []byte, offset int) (n int64, large bool) {
	first := data[offset]
	if msgpcode.IsFixedNum(first) {
		return int64(int8(first)), false
	}
	width := int(codes[first].count)
	for _, b := range data[offset+1 : offset+1+width] {
		n = n<<8 | int64(b)
	}
	if first >= msgpcode.Int8 {
		shift := 64 - 8*width
		return n << shift >> shift, false
	}
	return n, n < 0
}

// msgpackFloat reads the number at offset, of any wire type.
func msgpackFloat(data []byte, offset int) float64 {
	switch data[offset] {
	case msgpcode.Double:
		return math.Float64frombits(binary.BigEndian.Uint64(data[offset+1:]))
	case msgpcode.Float:
		return float64(math.Float32frombits(binary.BigEndian.Uint32(data[offset+1:])))
	}
	n, large := msgpackInt(data, offset)
	if large {
		return float64(uint64(n))
	}
	return float64(n)
}
