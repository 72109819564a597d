package wire_test

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"hostcheck/contract/wire"
)

func syntaxError(t *testing.T, format wire.Format, data []byte) *wire.SyntaxError {
	t.Helper()
	_, err := wire.Parse(format, data)
	var broken *wire.SyntaxError
	if !errors.As(err, &broken) {
		t.Fatalf("%q: got %v, want a syntax error", data, err)
	}
	return broken
}

func TestWhatAJSONErrorMarks(t *testing.T) {
	// The marked bytes are between « and ».
	for marked, want := range map[string]string{
		"1 «2 3» \n":     "trailing text follows the value",
		`[1, «01»]`:      "01 is not a JSON number",
		`[1, «-01.5e3»]`: "-01.5e3 is not a JSON number",
		`[1, «1.e3»]`:    "1.e3 is not a JSON number",
		`[1, «1E-»]`:     "1E- is not a JSON number",
		`[1, «-»]`:       `expected a value, found "-"`,
		`[1, «-a1»]`:     `expected a value, found "-a1"`,
		`[1, «+1»]`:      `expected a value, found "+1"`,
		`[«az_AZ.09»{]`:  `expected a value, found "az_AZ.09"`,
		"[«a»`]":         `expected a value, found "a"`,
		`[«é»]`:          `expected a value, found "é"`,
		`[«/» 1]`:        `expected a value, found "/"`,
		`[«*»/]`:         `expected a value, found "*"`,
		`[«/»* c */]`:    "JSON has no comments",
		`[«#» c]`:        "JSON has no comments",
		`[«None»]`:       "None is Python, not JSON",
		`{«None»: 1}`:    `expected a key in double quotes, found "None"`,
		`[«”»]`:          "” is not a JSON quotation mark",
		`[«‘»]`:          "‘ is not a JSON quotation mark",
		`[«’»]`:          "’ is not a JSON quotation mark",
		`["a«\q»"]`:      "this backslash starts no valid escape",
		`["«\u»12"]`:     "this backslash starts no valid escape",
		`["«\x»0041"]`:   "this backslash starts no valid escape",
		"[1, «\"a b»\t":  "this string runs into a line break or another control character",
		`[1, «"»a\`:      "the text is truncated: this string is never closed",
		`[1, «"»\u0041`:  "the text is truncated: this string is never closed",
		"[1«,» \n":       "the text is truncated: it ends where a value should follow",
		`[1«.»`:          "the text is truncated: it ends where a digit should follow",

		"[1, \"é\ufffd«\xff»\"]": "a string holds invalid UTF-8",
	} {
		text := strings.NewReplacer("«", "", "»", "").Replace(marked)
		broken := syntaxError(t, wire.JSON, []byte(text))
		span := broken.Span
		if got := text[:span.Offset] + "«" + text[span.Offset:span.End()] + "»" + text[span.End():]; got != marked || broken.Message != want {
			t.Errorf("got %s: %s\nwant %s: %s", got, broken.Message, marked, want)
		}
	}
}

func TestWhatAMsgpackErrorSays(t *testing.T) {
	const cut = "the data is truncated: "
	for _, c := range []struct {
		hex    string
		length int
		want   string
	}{
		{"", 0, "the body is empty (0 bytes)"},
		{"01 02 03", 2, "broken msgpack at byte 1: 2 trailing bytes follow the value"},
		{"91 d9", 1, "broken msgpack at byte 1: " + cut + "it ends inside the header of this str8"},
		{"91 c5 00", 2, "broken msgpack at byte 1: " + cut + "it ends inside the header of this bin16"},
		{"91 a3 61 62", 3, "broken msgpack at byte 1: " + cut + "this fixstr claims 3 bytes, and only 2 bytes follow"},
		{"dc 00 09 01 02 03", 5, "broken msgpack at byte 0: " + cut + "this array16 claims 9 entries, and only 3 bytes follow"},
		{"82 01", 2, "broken msgpack at byte 0: " + cut + "this fixmap claims 2 entries, and only 1 byte follows"},
		{"92 a1 61", 0, "broken msgpack at byte 3: " + cut + "it ends where a value should start"},
		{"91 92 cc 01", 0, "broken msgpack at byte 4: " + cut + "it ends where a value should start"},
	} {
		if broken := syntaxError(t, wire.Msgpack, unhex(t, c.hex)); broken.Error() != c.want || broken.Span.Length != c.length || broken.Line != 0 {
			t.Errorf("%s: got %v, on %+v", c.hex, broken, broken.Span)
		}
	}
}

func TestAMessageOfExactlyTheLimitIsRead(t *testing.T) {
	data := make([]byte, wire.MaxMessage)
	copy(data, unhex(t, "c6 03 ff ff fb"))
	if v, err := wire.Parse(wire.Msgpack, data); err != nil || len(v.Bytes()) != wire.MaxMessage-5 {
		t.Errorf("got %v", err)
	}
}

func TestMapsAndTheirKeysCountTowardTheDepth(t *testing.T) {
	nested := func(level string, depth int, end string) []byte {
		return slices.Concat(bytes.Repeat(unhex(t, level), depth), []byte{0}, bytes.Repeat(unhex(t, end), depth))
	}
	for _, c := range [][2]string{{"81 a0", ""}, {"81", "00"}} {
		parse(t, wire.Msgpack, nested(c[0], 64, c[1]))
		var limit *wire.LimitError
		if _, err := wire.Parse(wire.Msgpack, nested(c[0], 65, c[1])); !errors.As(err, &limit) || !limit.TooDeep {
			t.Errorf("%s: got %v", c[0], err)
		}
	}
}

func TestPositionsCountCharactersFromOne(t *testing.T) {
	for offset, want := range map[int][2]int{0: {1, 1}, 1: {1, 2}, 2: {2, 1}, 4: {2, 2}, 99: {2, 3}} {
		if line, column := wire.Position([]byte("a\néb"), offset); [2]int{line, column} != want {
			t.Errorf("byte %d: got %d:%d, want %v", offset, line, column, want)
		}
	}
}
