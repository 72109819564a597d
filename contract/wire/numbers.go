package wire

import "github.com/vmihailenco/msgpack/v5/msgpcode"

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

// Matrix reports whether v is a nonempty array of equally long arrays of
// finite numbers, and its size. It is the fast path for bulk data: walk the
// value only when it says no.
func (v Value) Matrix() (rows, width int, ok bool) {
	if v.Kind() != Array {
		return 0, 0, false
	}
	if v.doc.format == Msgpack {
		return msgpackMatrix(v.doc.data, v.off)
	}
	for _, row := range v.Items() {
		n := 0
		for _, item := range row.Items() {
			if _, finite := item.Finite(); !finite {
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

func msgpackMatrix(data []byte, offset int) (rows, width int, ok bool) {
	// A float is NaN or infinite when all the bits of its exponent are set: the
	// 11 after the sign in a float64, and the 8 in a float32.
	at, count := header(data, offset)
	for row := range count {
		c := &codes[data[at]]
		if c.kind != Array {
			return 0, 0, false
		}
		n := int64(c.count)
		if c.width == 0 {
			at++
		} else {
			at, n = header(data, at)
		}
		if row > 0 && int(n) != width {
			return 0, 0, false
		}
		width = int(n)
		for range width {
			switch first := data[at]; {
			case first == msgpcode.Double && (data[at+1]&0x7f != 0x7f || data[at+2] < 0xf0):
				at += 9
			case first == msgpcode.Float && (data[at+1]&0x7f != 0x7f || data[at+2] < 0x80):
				at += 5
			case codes[first].kind == Int:
				at += int(codes[first].size)
			default:
				return 0, 0, false
			}
		}
	}
	return int(count), width, count > 0
}
