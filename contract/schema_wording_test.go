package contract_test

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"hostcheck/contract"
	"hostcheck/contract/wire"
)

var plain = contract.NewSchema([]byte(`{"$defs": {
	"Closed": {"type": "object", "required": ["bare", "empty", "fixed"], "additionalProperties": false, "properties": {
		"empty": {}, "fixed": {"const": 1, "x-fix": "Use one."}}},
	"Open": {"type": "object", "required": ["text"], "additionalProperties": true, "properties": {
		"text": {"type": ["string", "null"], "maxLength": 1, "x-fix": "Send a letter."},
		"one": {"const": 1},
		"size": {"type": "integer", "x-float": "warn"},
		"anything": {}}},
	"Keys": {"additionalProperties": false, "properties": {"colour": {}}},
	"Counts": {"type": "object", "additionalProperties": {"type": "integer", "x-fix": "Count."}},
	"Long": {"minItems": 131072, "minProperties": 3}}}`))

func worded(fs contract.Findings) (got []string) {
	for _, f := range fs.List {
		got = append(got, string(f.Level)+" "+f.Message+" | "+f.Fix)
	}
	return got
}

func TestASchemaWithFewAnnotationsStillWordsItsFindings(t *testing.T) {
	open := func(key string, value any) wire.Object { return wire.Obj("text", nil).With(key, value) }
	for _, c := range []struct {
		definition string
		value      any
		want       []string
	}{
		{"Closed", wire.Obj(), []string{`fail bare is missing | Add "bare".`, `fail empty is missing | Add "empty".`, "fail fixed is missing | Use one."}},
		{"Open", open("other", 1), nil},
		{"Open", open("anything", math.NaN()), nil},
		{"Open", open("text", "ab"), []string{`fail text must be a value of type string or null, not "ab" | Send a letter.`}},
		{"Open", open("text", []byte("a")), []string{`fail text must be a value of type string or null, not b'a' | Send a letter.`}},
		{"Open", open("text", wire.Raw{0xd4, 1, 0}), []string{`fail text must be a value of type string or null, not ext(type 1, 1 byte) | Send a letter.`}},
		{"Open", open("one", "1"), []string{`fail one must be 1, not the string "1" | Send 1.`}},
		{"Open", open("size", 2.0), []string{"warn size is the float 2.0, not an integer: the real run may refuse it | Write 2."}},
		{"Keys", wire.Obj("color", 1, "colour", 1), []string{"fail color is not allowed: the keys here are colour | Remove it."}},
		{"Keys", wire.Obj("shade", 1), []string{"fail shade is not allowed: the keys here are colour | Remove it."}},
		{"Counts", wire.Obj("a", 1, "b", true, 7, true), []string{"fail b must be a value of type integer, not true | Count."}},
		{"Counts", wire.Obj("", 1, 7, true), nil},
		{"Long", make([]int, 131072), nil},
		{"Long", wire.Obj("a", 1, "b", 1, "c", 1), nil},
	} {
		var fs contract.Findings
		if plain.Check(&fs, c.definition, parse(t, wire.Msgpack, c.value)); !slices.Equal(worded(fs), c.want) {
			t.Errorf("%s:\n got %q\nwant %q", c.definition, worded(fs), c.want)
		}
	}
}

func TestADescribedKeyIsJudgedHoweverLateItComes(t *testing.T) {
	fields := make(wire.Object, wire.MaxOpenKeys-1)
	for i := range fields {
		fields[i].Key = strconv.Itoa(i)
	}
	var fs contract.Findings
	if plain.Check(&fs, "Open", parse(t, wire.Msgpack, fields.With("text", true))); fs.Count() != 1 {
		t.Errorf("got %q", worded(fs))
	}
}

func TestCheckKeysLeavesTheOtherKeysAlone(t *testing.T) {
	var fs contract.Findings
	schema.CheckKeys(&fs, "Thing", js(t, `{"count": 0, "colour": 1, "unknown": 1}`), "count")
	if got := worded(fs); !slices.Equal(got, []string{"fail count must be a count, not 0 | Send a count."}) {
		t.Errorf("got %q", got)
	}
}
