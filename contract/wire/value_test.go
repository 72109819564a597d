package wire_test

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"testing"

	"hostcheck/contract/wire"
)

func TestEveryWireTypeIsNamedAndSteppedOver(t *testing.T) {
	for packed, want := range map[string]string{
		"c0": "nil null", "c2": "bool false", "c3": "bool true", "7f": "fixint 127", "e0": "fixint -32",
		"cc ff": "uint8 255", "d0 ff": "int8 -1", "ce 00 00 00 01": "uint32 1", "cf 00 00 00 00 00 00 00 00": "uint64 0",
		"ca 3f c0 00 00": "float32 1.5", "cb 3f f8 00 00 00 00 00 00": "float64 1.5",
		"a1 61": `fixstr "a"`, "d9 01 61": `str8 "a"`, "da 00 01 61": `str16 "a"`, "db 00 00 00 01 61": `str32 "a"`,
		"c4 01 61": "bin8 b'a'", "c5 00 01 61": "bin16 b'a'", "c6 00 00 00 01 61": "bin32 b'a'",
		"d5 ff 01 02": "fixext ext(type -1, 2 bytes)", "c7 01 05 00": "ext8 ext(type 5, 1 byte)", "c9 00 00 00 00 05": "ext32 ext(type 5, 0 bytes)",
		"91 01": "fixarray [1]", "dc 00 01 01": "array16 [1]", "dd 00 00 00 01 01": "array32 [1]",
		"81 01 02": "fixmap {1: 2}", "de 00 01 01 02": "map16 {1: 2}", "df 00 00 00 01 01 02": "map32 {1: 2}",
	} {
		list := parse(t, wire.Msgpack, unhex(t, "92"+packed+"2a"))
		v := list.At(0)
		if got := v.WireType() + " " + v.String(); got != want || !bytes.Equal(v.Raw(), unhex(t, packed)) || list.At(1).Number() != "42" {
			t.Errorf("%s: got %s, followed by %s", packed, got, list.At(1))
		}
	}
	if got := js(t, "1").WireType(); got != "" {
		t.Errorf("JSON has the wire type %q", got)
	}
}

func TestEachReaderTakesOnlyItsOwnKinds(t *testing.T) {
	read := func(v wire.Value) string {
		var got []string
		if n, ok := v.Int(); ok {
			got = append(got, fmt.Sprint("int ", n))
		}
		if f, ok := v.Finite(); ok {
			got = append(got, fmt.Sprint("finite ", f))
		}
		if data := v.Bytes(); data != nil {
			got = append(got, fmt.Sprintf("bytes %q", data))
		}
		if numbers, ok := v.Floats(nil); ok {
			got = append(got, fmt.Sprint("floats ", numbers))
		}
		if v.Len() > 0 {
			got = append(got, fmt.Sprint("length ", v.Len()))
		}
		return strings.Join(got, ", ")
	}
	for _, c := range []struct {
		value any
		want  string
	}{
		{nil, ""}, {true, ""}, {math.NaN(), ""}, {math.Inf(-1), ""},
		{-7, "int -7, finite -7"}, {1.0, "finite 1"}, {"a", `bytes "a"`},
		{[]any{}, "floats []"}, {[]any{1, 2.5}, "floats [1 2.5], length 2"}, {[]any{1, "2"}, "length 2"},
		{wire.Obj("a", 1, "a", 2, "b", 3), "length 3"},
	} {
		for _, format := range []wire.Format{wire.JSON, wire.Msgpack} {
			if got := read(parse(t, format, wire.Encode(format, c.value))); got != c.want {
				t.Errorf("%v in %v: got %q, want %q", c.value, format, got, c.want)
			}
		}
	}
	for packed, want := range map[string]string{
		"c4 01 61": `bytes "a"`, "d4 05 61": `bytes "\x05a"`, "cc 00": "int 0, finite 0", "cf 80 00 00 00 00 00 00 00": "finite 9.223372036854776e+18",
	} {
		if got := read(parse(t, wire.Msgpack, unhex(t, packed))); got != want {
			t.Errorf("%s: got %q, want %q", packed, got, want)
		}
	}
	if absent := (wire.Value{}); read(absent) != "" || absent.Raw() != nil || absent.Span() != (wire.Span{}) || absent.Format() != 0 || absent.Quirks(wire.BinKey) != nil {
		t.Error("an absent value must read as nothing")
	}
}

func TestFormatsHaveNames(t *testing.T) {
	if got := fmt.Sprint(wire.JSON, wire.Msgpack); got != "JSON msgpack" {
		t.Errorf("got %s", got)
	}
}

func TestJSONThatIsEasilyMisread(t *testing.T) {
	for text, want := range map[string]string{
		"\r\n\t [ \r1 ] ":      "[1]",
		`[0, -0, -0.5, 1E+2]`:  "[0, -0, -0.5, 1E+2]",
		`["\"", "\\", "\/ "]`:  `["\"", "\\", "/ "]`,
		`["\\\"", "\\\\", ""]`: `["\\\"", "\\\\", ""]`,
		`"\ud83d\u0041"`:       "\"\ufffdA\"",
		`"\u0041xu0042"`:       `"Axu0042"`,
		`"\ud83dxude00"`:       "\"\ufffdxude00\"",
		`"\ud83d\nde00"`:       "\"\ufffd\\nde00\"",
	} {
		if got := js(t, text).String(); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestOnlyAFloatThatOverflowsIsNotFinite(t *testing.T) {
	padding := strings.Repeat(" ", 400)
	for text, want := range map[string]int{
		strings.Repeat("9", 308) + ".0": 0, strings.Repeat("9", 309) + ".0": 1, strings.Repeat("9", 309): 0, padding + "-1e309": 1,
	} {
		if got := len(js(t, text).Quirks(wire.NonFinite)); got != want {
			t.Errorf("%d bytes: got %d, want %d", len(text), got, want)
		}
	}
}

func TestEveryRepeatOfAKeyIsNotedUpToAThousand(t *testing.T) {
	for keys, want := range map[int]int{1: 0, 2: 1, 3: 2, 1001: 1000, 1002: 1000} {
		v := js(t, `{"b": 0`+strings.Repeat(`, "a": 0`, keys)+"}")
		if repeats := v.Quirks(wire.DuplicateKey); len(repeats) != want || want > 0 && repeats[0].Span().Offset != 17 {
			t.Errorf("%d keys: got %d repeats, want %d", keys, len(repeats), want)
		}
	}
}

// The container is overwritten after parsing, so a step that reads it goes astray.
func TestALargeContainerIsSteppedOverUnread(t *testing.T) {
	for _, format := range []wire.Format{wire.JSON, wire.Msgpack} {
		data := wire.Encode(format, []any{"before", []any{strings.Repeat("x", 1020)}, 42})
		list := parse(t, format, data)
		span := list.At(1).Span()
		copy(data[span.Offset+1:span.End()], bytes.Repeat([]byte("]"), span.Length))
		if got := list.At(2).Number(); span.Length != 1024 || got != "42" {
			t.Errorf("%v: %s follows %d bytes", format, got, span.Length)
		}
	}
}

func TestDiffAcrossWireTypes(t *testing.T) {
	for _, c := range []struct {
		a, b any
		same bool
	}{
		{0, math.Copysign(0, -1), true},
		{float32(0.5), 0.5, true},
		{1 << 60, float64(1 << 60), true},
		{1<<60 + 1, float64(1 << 60), false},
		{0, nil, false},
		{false, nil, false},
		{true, true, true},
		{"a", "b", false},
		{[]int{1}, []int{1, 2}, false},
		{[]int{1, 2}, []int{1}, false},
		{"a", []byte("a"), false},
		{wire.Obj("a", 1), wire.Obj([]byte("a"), 1), false},
		{wire.Obj(1, 1, 2, 2), wire.Obj(2, 2, 1, 1), true},
		{wire.Obj(strings.Repeat("k", 99)+"a", 1), wire.Obj(strings.Repeat("k", 99)+"b", 1), false},
		{wire.Obj([]byte(strings.Repeat("k", 99)+"a"), 1), wire.Obj([]byte(strings.Repeat("k", 99)+"b"), 1), false},
	} {
		a, b := parse(t, wire.Msgpack, wire.Encode(wire.Msgpack, c.a)), parse(t, wire.Msgpack, wire.Encode(wire.Msgpack, c.b))
		if (wire.Diff(a, b) == nil) != c.same {
			t.Errorf("%s and %s: want the same to be %v", a, b, c.same)
		}
	}
}

func TestAMatrixTakesEveryFiniteFloat(t *testing.T) {
	for packed, finite := range map[string]bool{
		"cb 3f f0 00 00 00 00 00 00": true, "cb 7f ef ff ff ff ff ff ff": true, "cb 7f f0 00 00 00 00 00 00": false,
		"ca 3f 80 00 00": true, "ca 7f 7f ff ff": true, "ca 7f 80 00 00": false,
	} {
		if _, _, ok := parse(t, wire.Msgpack, unhex(t, "92 91 01 91"+packed)).Matrix(); ok != finite {
			t.Errorf("%s: got %v", packed, ok)
		}
	}
}
