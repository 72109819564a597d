package wire

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// previewSize is about how many bytes of a value a message shows.
const previewSize = 60

func clipTo(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size] + "…"
}

func clip(text string) string { return clipTo(text, previewSize) }

// counted is a count with the words that agree with it.
func counted[N int | int64](n N, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// Quote shows outside text in a message: quoted, cut to a few lines' worth,
// and with control characters escaped.
func Quote(text string) string { return strconv.Quote(clipTo(text, 5*previewSize)) }

// Number is the exact text of a number: as written in JSON, and the shortest
// text that reads back as the same float64 or integer in msgpack. It is empty
// for anything else.
func (v Value) Number() string {
	kind := v.Kind()
	switch {
	case kind != Int && kind != Float:
		return ""
	case v.doc.format == JSON:
		return string(v.Raw())
	case kind == Int:
		n, large := msgpackInt(v.doc.data, v.off)
		if large {
			return strconv.FormatUint(uint64(n), 10)
		}
		return strconv.FormatInt(n, 10)
	}
	return floatText(msgpackFloat(v.doc.data, v.off))
}

// floatText writes a float as Python's json module does: never like an integer.
func floatText(f float64) string {
	switch size := math.Abs(f); {
	case math.IsInf(f, 0):
		return strings.TrimPrefix(strconv.FormatFloat(f, 'g', -1, 64), "+") + "inity"
	case math.IsNaN(f) || size >= 1e16 || size < 1e-4 && size > 0:
		return strconv.FormatFloat(f, 'g', -1, 64)
	case f == math.Trunc(f):
		return strconv.FormatFloat(f, 'f', 1, 64)
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

// String shows v in a message: one short line in JSON's notation, with bin as
// b'…'. Its cost does not depend on the size of v.
func (v Value) String() string {
	var b strings.Builder
	v.preview(&b)
	return b.String()
}

func (v Value) preview(b *strings.Builder) {
	switch kind := v.Kind(); kind {
	case Absent:
		b.WriteString("nothing")
	case Null:
		b.WriteString("null")
	case Bool:
		b.WriteString(strconv.FormatBool(v.IsTrue()))
	case Int, Float:
		b.WriteString(clip(v.Number()))
	case String:
		b.WriteString(strconv.Quote(v.head()))
	case Bytes:
		quoted := strconv.Quote(v.head())
		b.WriteString("b'" + quoted[1:len(quoted)-1] + "'")
	case Ext:
		fmt.Fprintf(b, "ext(type %d, %s)", int8(v.content()[0]), counted(len(v.content())-1, "byte", "bytes"))
	case Array:
		v.previewItems(b, "[", "]")
	case Map:
		v.previewItems(b, "{", "}")
	}
}

func (v Value) head() string {
	content := v.content()
	return clip(string(content[:min(len(content), previewSize+1)]))
}

func (v Value) previewItems(b *strings.Builder, opener, closer string) {
	b.WriteString(opener)
	for c, i := v.children(), 0; c.more(); i++ {
		isValue := opener == "{" && i%2 == 1
		if isValue {
			b.WriteString(": ")
		} else if i > 0 {
			b.WriteString(", ")
		}
		if b.Len() > previewSize {
			b.WriteString("…")
			break
		}
		c.preview(b)
		c.next()
	}
	b.WriteString(closer)
}
