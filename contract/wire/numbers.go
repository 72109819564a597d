package wire

import (
	"encoding/binary"

	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// Floats appends the items of an array of numbers to dst. It stops, and
// reports false, at anything that is not a number.
func (v Value) Floats(dst []float64) ([]float64, bool) {
	for _, item := range v.Items() {
		f, ok := item.Float()
		if !ok {
			return dst, false
		}
		dst = append(dst, f)
	}
	return dst, v.Kind() == Array
}

// OnlyNumbers reports whether v is an array with nothing but numbers and further arrays inside.
// It does not read a large one again, so a search for anything else can step over bulk data.
func (v Value) OnlyNumbers() bool {
	if v.Kind() != Array {
		return false
	}
	if known := v.doc.indexed(v.off); known != nil {
		return known.onlyNumbers
	}
	for _, item := range v.Items() {
		if kind := item.Kind(); kind != Int && kind != Float && !item.OnlyNumbers() {
			return false
		}
	}
	return true
}

// Matrix reports whether v is a nonempty array of equally long arrays of
// finite numbers, and its size. It is the fast path for bulk data: walk the
// value only when it says no.
func (v Value) Matrix() (rows, width int, ok bool) {
	if v.Kind() != Array {
		return 0, 0, false
	}
	if v.doc.format == Msgpack {
		return msgpackMatrix(v)
	}
	for _, row := range v.Items() {
		n := 0
		for _, item := range row.Items() {
			if !isFiniteText(item) {
				return 0, 0, false
			}
			n++
		}
		if row.Kind() != Array || rows > 0 && n != width {
			return 0, 0, false
		}
		rows, width = rows+1, n
	}
	return rows, width, rows > 0
}

// isFiniteText is [Value.Finite] for JSON. It converts a number only if the parser has left that in doubt.
func isFiniteText(v Value) bool {
	const safeDigits = 300
	isNumber := isDigit(v.doc.data[v.off]) || v.doc.data[v.off] == '-'
	if isNumber && len(v.doc.quirks[NonFinite]) == 0 && len(v.Raw()) < safeDigits {
		return true
	}
	_, finite := v.Finite()
	return finite
}

func msgpackMatrix(v Value) (rows, width int, ok bool) {
	at, count := header(v.doc.data, v.off)
	if known := v.doc.indexed(v.off); known != nil && known.width > 0 {
		return int(count), int(known.width), true
	}
	rows, width, _ = numberRows(v.doc.data, at, int(count), MaxMessage)
	if rows == 0 || rows < int(count) {
		return 0, 0, false
	}
	return rows, width, true
}

// numberRows steps over at most count values, for as long as they are equally
// long arrays of at most widest finite numbers. The data need not be valid.
func numberRows(data []byte, at, count, widest int) (rows, width, end int) {
	rows, at = points(data, at, count)
	if rows > 0 {
		width = 3
	}
	for end = at; rows < count && at < len(data); rows, end = rows+1, at {
		c := &codes[data[at]]
		if c.kind != Array || at+int(c.width) >= len(data) {
			break
		}
		n := int64(c.count)
		if c.width == 0 {
			at++
		} else {
			at, n = header(data, at)
		}
		if rows == 0 {
			width = int(n)
		}
		if n != int64(width) || width > widest {
			break
		}
		// A float is NaN or infinite when all the bits of its exponent are set: the
		// 11 after the sign in a float64, and the 8 in a float32.
		for ; n > 0 && at < len(data); n-- {
			switch first := data[at]; {
			case first == msgpcode.Double && at+9 <= len(data) && (data[at+1]&0x7f != 0x7f || data[at+2] < 0xf0):
				at += 9
			case first == msgpcode.Float && at+5 <= len(data) && (data[at+1]&0x7f != 0x7f || data[at+2] < 0x80):
				at += 5
			case codes[first].kind == Int:
				at += int(codes[first].size)
			default:
				return rows, width, end
			}
		}
		if n > 0 || at > len(data) {
			break
		}
	}
	return rows, width, end
}

// points is numberRows for the usual row, three float64s. It has one branch
// for each row, because a branch is dear in Go's WebAssembly.
func points(data []byte, at, count int) (rows, end int) {
	const size, first, double = 28, 0x93, 0xcb // a fixarray of 3, and float64
	for count = min(count, (len(data)-at)/size); rows < count; rows, at = rows+1, at+size {
		r := (*[size]byte)(data[at:])
		// Adding 1 to an exponent of all ones carries into the sign's place.
		carry := func(i int) uint16 { return (binary.BigEndian.Uint16(r[i:])&0x7ff0 + 0x10) & 0x8000 }
		otherCodes := (r[0] ^ first) | (r[1] ^ double) | (r[10] ^ double) | (r[19] ^ double)
		if uint16(otherCodes)|carry(2)|carry(11)|carry(20) != 0 {
			break
		}
	}
	return rows, at
}
