package wire_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"hostcheck/contract/wire"
)

func unhex(t testing.TB, text string) []byte {
	t.Helper()
	data, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func parse(t testing.TB, format wire.Format, data []byte) wire.Value {
	t.Helper()
	v, err := wire.Parse(format, data)
	if err != nil {
		t.Fatalf("%q: %v", data, err)
	}
	return v
}

func js(t testing.TB, text string) wire.Value { t.Helper(); return parse(t, wire.JSON, []byte(text)) }

func TestBrokenJSON(t *testing.T) {
	for _, c := range []struct {
		text    string
		problem wire.Problem
		want    string
	}{
		{"", wire.Empty, "the body is empty"},
		{" \n", wire.Empty, "the body is empty"},
		{"{\n  \"a\": 1,\n}", wire.Malformed, "line 2, column 9: a trailing comma"},
		{"[1,]", wire.Malformed, "column 3: a trailing comma"},
		{`{"é": True}`, wire.Malformed, "column 7: True is Python"},
		{`{a: 1}`, wire.Malformed, `column 2: expected a key in double quotes, found "a"`},
		{`{'a': 1}`, wire.Malformed, "' is not a JSON quotation mark"},
		{`{“a”: 1}`, wire.Malformed, "“ is not a JSON quotation mark"},
		{"{// c\n}", wire.Malformed, "no comments"},
		{"{\u00a0}", wire.Malformed, "no-break space"},
		{"\ufeff{}", wire.Malformed, "byte order mark"},
		{`{"a" 1}`, wire.Malformed, "expected a colon"},
		{`[1 2]`, wire.Malformed, "column 4: expected a comma or ]"},
		{`[1}`, wire.Malformed, "expected a comma or ]"},
		{`[01]`, wire.Malformed, "01 is not a JSON number"},
		{`[1.]`, wire.Malformed, "1. is not a JSON number"},
		{`[1e+]`, wire.Malformed, "1e+ is not a JSON number"},
		{`[.5]`, wire.Malformed, `found ".5"`},
		{`[nan]`, wire.Malformed, `found "nan"`},
		{`["\q"]`, wire.Malformed, "no valid escape"},
		{`["\u+123"]`, wire.Malformed, "no valid escape"},
		{"[\"a\nb\"]", wire.Malformed, "line break"},
		{"[\"a\xff\"]", wire.InvalidUTF8, "column 4: a string holds invalid UTF-8"},
		{`{"a": [1,`, wire.Truncated, "truncated"},
		{`{"a": 1.`, wire.Truncated, "truncated"},
		{`{"a": "b`, wire.Truncated, "column 7: the text is truncated"},
		{`{"a": "\u00`, wire.Truncated, "never closed"},
		{`{} {}`, wire.Trailing, "column 4: trailing text"},
	} {
		_, err := wire.Parse(wire.JSON, []byte(c.text))
		var broken *wire.SyntaxError
		if !errors.As(err, &broken) || broken.Problem != c.problem || !strings.Contains(err.Error(), c.want) || broken.Fix == "" {
			t.Errorf("%q: got %v, want %q", c.text, err, c.want)
		}
	}
}

func TestBrokenMsgpack(t *testing.T) {
	for _, c := range []struct {
		hex     string
		problem wire.Problem
		offset  int
	}{
		{"", wire.Empty, 0},
		{"dd ff ff ff ff", wire.Truncated, 0},
		{"dd 0f ff ff ff", wire.Truncated, 0},
		{"df ff ff ff ff", wire.Truncated, 0},
		{"91 c6 ff ff ff ff", wire.Truncated, 1},
		{"db ff ff ff ff", wire.Truncated, 0},
		{"c9 ff ff ff ff 01", wire.Truncated, 0},
		{"92 01 da 00", wire.Truncated, 2},
		{"91 dc 00", wire.Truncated, 1},
		{"91 cb 00 00", wire.Truncated, 1},
		{"91 92 01 cb 00", wire.Truncated, 3},
		{"92 92 01 01", wire.Truncated, 4},
		{"81 a1 61", wire.Truncated, 3},
		{"91 c1", wire.Malformed, 1},
		{"91 a2 61 ff", wire.InvalidUTF8, 3},
		{"80 0a", wire.Trailing, 1},
	} {
		_, err := wire.Parse(wire.Msgpack, slices.Clip(unhex(t, c.hex)))
		var broken *wire.SyntaxError
		if !errors.As(err, &broken) || broken.Problem != c.problem || broken.Span.Offset != c.offset {
			t.Errorf("%s: got %+v", c.hex, err)
		}
	}
}

func TestLimits(t *testing.T) {
	nested := map[wire.Format]func(depth int) []byte{
		wire.JSON:    func(n int) []byte { return []byte(strings.Repeat("[", n) + "0" + strings.Repeat("]", n)) },
		wire.Msgpack: func(n int) []byte { return append(bytes.Repeat([]byte{0x91}, n), 0) },
	}
	var limit *wire.LimitError
	for format, build := range nested {
		parse(t, format, build(64))
		for _, depth := range []int{65, 100_000} {
			if _, err := wire.Parse(format, build(depth)); !errors.As(err, &limit) || !limit.TooDeep || limit.Offset != 65 {
				t.Errorf("%v, %d deep: %v", format, depth, err)
			}
		}
	}
	if _, err := wire.Parse(wire.Msgpack, make([]byte, wire.MaxMessage+1)); !errors.As(err, &limit) || !strings.Contains(err.Error(), "64 MiB") {
		t.Errorf("too large: %v", err)
	}
}

func TestLimitsOnCounts(t *testing.T) {
	for _, format := range []wire.Format{wire.JSON, wire.Msgpack} {
		list := func(item any) func(int) any {
			return func(count int) any { return slices.Repeat([]any{wire.Raw(wire.Encode(format, item))}, count) }
		}
		for _, c := range []struct {
			build func(count int) any
			most  int
			limit string
		}{
			{func(count int) any { return slices.Repeat(wire.Obj("", 0), count) }, 16_384, "16384 keys"},
			{list(make([]int, 99)), 120_000, "12000000 values"},
			{list([]any{}), 2_999_999, "3000000 lists"},
			{list(make([]any, 100)), 15_000, "1500000 values besides"},
			{list(wire.Obj("a", 0, "b", 0)), 300_000, "1500000 values besides"},
		} {
			parse(t, format, wire.Encode(format, c.build(c.most)))
			var limit *wire.LimitError
			_, err := wire.Parse(format, wire.Encode(format, c.build(c.most+1)))
			if !errors.As(err, &limit) || !strings.Contains(err.Error(), c.limit) {
				t.Errorf("%v, past %s: %v", format, c.limit, err)
			}
		}
	}
}

func TestOnlyNumbersIsTheSameForSmallAndLargeLists(t *testing.T) {
	for _, format := range []wire.Format{wire.JSON, wire.Msgpack} {
		for _, size := range []int{1, 2000} {
			for _, c := range []struct {
				last any
				want bool
			}{
				{-1.5, true}, {math.NaN(), true}, {math.Inf(1), true}, {[]any{[]any{}, 1}, true},
				{nil, false}, {true, false}, {"1", false}, {wire.Obj(), false}, {[]any{1, []any{nil}}, false},
			} {
				list := parse(t, format, wire.Encode(format, wire.Obj("a", []any{make([]int, size), c.last}))).Get("a")
				if list.OnlyNumbers() != c.want || !list.At(0).OnlyNumbers() || list.Root().OnlyNumbers() {
					t.Errorf("%v, %d numbers and then %v", format, size, c.last)
				}
			}
		}
	}
}

func TestQuirks(t *testing.T) {
	text := js(t, `{"a": 1, "b": {"a": NaN, "\u0061": -Infinity}, "a": [1e999, 1e308], "c": "\ud800", "d": "\ud83d\ude00"}`)
	packed := parse(t, wire.Msgpack, wire.Encode(wire.Msgpack, wire.Obj("a", 1, []byte("a"), 2, 7, 3, "a", 4)))
	for _, c := range []struct {
		root  wire.Value
		quirk wire.Quirk
		paths []string
	}{
		{text, wire.DuplicateKey, []string{"b.a", "a"}},
		{text, wire.NonFinite, []string{"b.a", "b.a", "a[0]"}},
		{text, wire.LoneSurrogate, []string{"c"}},
		{packed, wire.DuplicateKey, []string{"a"}},
		{packed, wire.BinKey, []string{"[b'a']"}},
		{packed, wire.OtherKey, []string{"[7]"}},
	} {
		var paths []string
		for _, v := range c.root.Quirks(c.quirk) {
			paths = append(paths, v.Path())
		}
		if !slices.Equal(paths, c.paths) {
			t.Errorf("quirk %d: got %q, want %q", c.quirk, paths, c.paths)
		}
	}
	if packed.Get("a").Number() != "4" || text.Get("d").Text() != "😀" {
		t.Error("the last str key must count, and a surrogate pair is one character")
	}
}

func TestNumbersStayExact(t *testing.T) {
	for packed, want := range map[string]string{
		"ff": "-1", "d0 80": "-128", "d1 ff 38": "-200", "cd 01 2c": "300", "d2 80 00 00 00": "-2147483648",
		"cf ff ff ff ff ff ff ff ff": "18446744073709551615", "d3 80 00 00 00 00 00 00 00": "-9223372036854775808",
		"ca 3d cc cc cd": "0.10000000149011612", "cb 3f f0 00 00 00 00 00 00": "1.0", "ca ff 80 00 00": "-Infinity", "ca 7f c0 00 00": "NaN",
	} {
		if got := parse(t, wire.Msgpack, unhex(t, packed)).Number(); got != want {
			t.Errorf("%s: got %s, want %s", packed, got, want)
		}
	}
	v := js(t, `[1, 1.0, 1e0, 123456789012345678901234567890]`)
	if v.At(0).Kind() != wire.Int || v.At(1).Kind() != wire.Float || v.At(2).Kind() != wire.Float || v.At(3).Kind() != wire.Int {
		t.Error("an int has no fraction or exponent")
	}
	if _, fits := v.At(3).Int(); fits || v.At(3).Number() != "123456789012345678901234567890" {
		t.Error("a big int must keep its digits")
	}
}

func TestPathsAndSpans(t *testing.T) {
	const text = ` {"a": {"b c": [10, {"d_1": "x"}], "é": 0}}`
	v := js(t, text).Get("a", "b c").At(1).Get("d_1")
	if span := v.Span(); v.Path() != `a["b c"][1].d_1` || text[span.Offset:span.End()] != `"x"` {
		t.Errorf("got %s at %v", v.Path(), span)
	}
	if got := v.Root().Get("a", "é").Path(); got != `a["é"]` {
		t.Errorf("got %s", got)
	}
	if absent := v.Get("no").At(3).Get("such"); absent.Exists() || absent.Path() != "" || absent.Len() != 0 || absent.String() != "nothing" {
		t.Error("an absent value must answer every method")
	}
}

func TestPreviewIsShortAndInert(t *testing.T) {
	for want, value := range map[string]any{
		`{"a": [1, 2.0, null], b'k\xff': true}`: wire.Obj("a", []any{1, 2.0, nil}, []byte("k\xff"), true),
		`"\x1b[31m\n\u202e"`:                    "\x1b[31m\n\u202e",
		`"` + strings.Repeat("é", 30) + `…"`:    strings.Repeat("é", 1000),
		"[" + strings.Repeat("0, ", 20) + "…]":  make([]int, 100_000),
	} {
		if got := parse(t, wire.Msgpack, wire.Encode(wire.Msgpack, value)).String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestDiff(t *testing.T) {
	for _, c := range []struct{ a, b, want string }{
		{`{"a": 1, "b": [2, "x"]}`, `{"b": [2.0, "\u0078"], "a": 1e0}`, ""},
		{`{"a": 0, "a": 1}`, `{"a": 1}`, ""},
		{`[9007199254740992]`, `[9007199254740992.0]`, ""},
		{`[9007199254740993]`, `[9007199254740992]`, "[0] [0]"},
		{`{"a": 1}`, `{"a": true}`, "a a"},
		{`{"a": false}`, `{"a": true}`, "a a"},
		{`{"a": null}`, `{}`, "a "},
		{`{}`, `{"a": {}}`, " a"},
		{`[1]`, `[1, 2]`, " [1]"},
		{`[1, 2]`, `[1]`, "[1] "},
		{`[[]]`, `[{}]`, "[0] [0]"},
	} {
		got := ""
		if d := wire.Diff(js(t, c.a), js(t, c.b)); d != nil {
			got = d.A.Path() + " " + d.B.Path()
		}
		if got != c.want {
			t.Errorf("%s and %s: got %q, want %q", c.a, c.b, got, c.want)
		}
	}
}

func TestMatrix(t *testing.T) {
	wide := make([]float64, 20)
	for _, c := range []struct {
		value       any
		rows, width int
	}{
		{[]any{[]any{1, 2.5, float32(3)}, []any{-200, 70000, 0}}, 2, 3},
		{[]any{wide, wide}, 2, 20},
		{[]any{[]any{-math.MaxFloat64, float32(math.MaxFloat32)}}, 1, 2},
		{[]any{[]any{math.Inf(-1)}}, 0, 0},
		{[]any{[]any{1, 2}, []any{1}}, 0, 0},
		{[]any{[]any{1, math.NaN()}}, 0, 0},
		{[]any{[]any{1, float32(math.Inf(-1))}}, 0, 0},
		{[]any{[]any{1, true}}, 0, 0},
		{[]any{1, 2}, 0, 0},
		{[]any{}, 0, 0},
		{"text", 0, 0},
	} {
		for _, format := range []wire.Format{wire.JSON, wire.Msgpack} {
			rows, width, ok := parse(t, format, wire.Encode(format, c.value)).Matrix()
			if rows != c.rows || width != c.width || ok != (c.rows > 0) {
				t.Errorf("%v in %v: got %d x %d, %v", c.value, format, rows, width, ok)
			}
		}
	}
}
