package wire_test

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/vmihailenco/msgpack/v5"

	"hostcheck/contract/wire"
)

func randomValue(r *rand.Rand, depth int) any {
	size := []int{0, 1, 3, 17, 40}[r.IntN(5)]
	switch kind := r.IntN(8); {
	case kind == 0:
		return []any{nil, true, false}[r.IntN(3)]
	case kind == 1:
		return r.Int64() >> r.IntN(64) * int64(1-2*r.IntN(2))
	case kind == 2:
		return r.NormFloat64() * math.Pow(10, float64(r.IntN(60)-30))
	case kind < 5 || depth == 0:
		return strings.Repeat([]string{"a", `\`, `"`, "é😀", "\n\x00", "]}<"}[r.IntN(6)], size*r.IntN(9))
	case kind < 7:
		items := make([]any, size)
		for i := range items {
			items[i] = randomValue(r, depth-1)
		}
		return items
	}
	fields := map[string]any{}
	for i := range size {
		fields[`k"`+strconv.Itoa(i)] = randomValue(r, depth-1)
	}
	return fields
}

// plain reads v into Go values, with every number as a float64. It checks on
// the way that each value lies inside its parent and can be found by its offset.
func plain(t *testing.T, v wire.Value) any {
	child := func(c wire.Value) any {
		if span := c.Span(); span.Offset <= v.Span().Offset || span.End() > v.Span().End() || span.Length == 0 {
			t.Fatalf("%v lies outside its parent %v", span, v.Span())
		}
		return plain(t, c)
	}
	switch v.Kind() {
	case wire.Bool:
		return v.IsTrue()
	case wire.Int, wire.Float:
		f, _ := v.Float()
		return f
	case wire.String:
		return v.Text()
	case wire.Array:
		items := []any{}
		for _, item := range v.Items() {
			items = append(items, child(item))
		}
		if n := len(items); n != v.Len() || n > 0 && v.Trail(v.At(n - 1).Span().Offset)[0].Index != n-1 {
			t.Fatalf("%s: its length or its trail is wrong", v)
		}
		return items
	case wire.Map:
		fields := map[string]any{}
		for key, value := range v.Entries() {
			child(key)
			fields[key.Text()] = child(value)
		}
		return fields
	}
	return nil
}

func TestReadersAgreeWithTheLibraries(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	for range 200 {
		value := randomValue(r, 3)
		text, err := json.MarshalIndent(value, "", []string{"", " ", "\t"}[r.IntN(3)])
		if err != nil {
			t.Fatal(err)
		}
		var want any
		if err := json.Unmarshal(text, &want); err != nil {
			t.Fatal(err)
		}
		var packed bytes.Buffer
		encoder := msgpack.NewEncoder(&packed)
		encoder.UseCompactInts(r.IntN(2) == 0)
		if err := encoder.Encode(value); err != nil {
			t.Fatal(err)
		}
		fromJSON, fromMsgpack := parse(t, wire.JSON, text), parse(t, wire.Msgpack, packed.Bytes())
		if !reflect.DeepEqual(plain(t, fromJSON), want) || !reflect.DeepEqual(plain(t, fromMsgpack), want) {
			t.Fatalf("misread %s", text)
		}
	}
}

func TestEncodeIsReadByTheLibraries(t *testing.T) {
	value := wire.Obj("a", []any{nil, true, 1, -300, 2.0, "<é\n"}, "b", []string{"x"}, "c", []float64{0.1}, "gone", 0).
		With("c", []int{7}).With("d", wire.Obj()).Without("gone")
	const want = `{"a":[null,true,1,-300,2.0,"<é\n"],"b":["x"],"c":[7],"d":{}}`
	if got := string(wire.Encode(wire.JSON, value)); got != want {
		t.Errorf("got %s", got)
	}
	var unpacked map[string]any
	if err := msgpack.Unmarshal(wire.Encode(wire.Msgpack, value), &unpacked); err != nil {
		t.Fatal(err)
	}
	if text, _ := json.Marshal(unpacked); wire.Diff(js(t, string(text)), js(t, want)) != nil {
		t.Errorf("got %s", text)
	}
}

func FuzzJSON(f *testing.F) {
	for _, seed := range []string{`{"a":[1,-2.5e3,"\u00e9\ud83d\ude00\\"],"a":null}`, `[NaN, {"b": [[0.1, 2]]}]`, `"`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		v, err := wire.Parse(wire.JSON, data)
		var want any
		strictErr := json.Unmarshal(data, &want)
		if exercise(t, v, err, data); err != nil {
			if _, isLimit := err.(*wire.LimitError); strictErr == nil && utf8.Valid(data) && !isLimit { //nolint:errorlint // it is never wrapped
				t.Fatalf("refused valid JSON: %v", err)
			}
			return
		}
		if strictErr == nil && !reflect.DeepEqual(plain(t, v), want) {
			t.Fatalf("read %v, want %v", plain(t, v), want)
		}
		if !json.Valid(data) && len(v.Quirks(wire.NonFinite)) == 0 {
			t.Fatal("accepted invalid JSON")
		}
	})
}

func FuzzMsgpack(f *testing.F) {
	f.Add(wire.Encode(wire.Msgpack, wire.Obj("a", []any{[]any{1, 2.5, float32(1)}}, []byte("b"), wire.Raw{0xd4, 1, 2}, 3, nil)))
	f.Add([]byte{0xdd, 0xff, 0xff, 0xff, 0xff})
	f.Fuzz(func(t *testing.T, data []byte) {
		v, err := wire.Parse(wire.Msgpack, data)
		if exercise(t, v, err, data); err != nil {
			return
		}
		rest := bytes.NewReader(data)
		if err := msgpack.NewDecoder(rest).Skip(); err != nil || rest.Len() > 0 || v.Span().Length != len(data) {
			t.Fatalf("the library reads another length: %v", err)
		}
	})
}

// exercise calls everything that must not panic, and checks the span of an error.
func exercise(t *testing.T, v wire.Value, err error, data []byte) {
	if broken, isSyntax := err.(*wire.SyntaxError); isSyntax { //nolint:errorlint // it is never wrapped
		if broken.Span.Offset < 0 || broken.Span.Length < 0 || broken.Span.End() > len(data) {
			t.Fatalf("%v lies outside the data", broken.Span)
		}
	}
	plain(t, v)
	expectMatrixAsWalked(t, v)
	wire.Diff(v, v)
	for _, step := range v.Trail(len(data) / 2) {
		if !utf8.ValidString(step.Value.Path() + step.Value.String()) {
			t.Fatal("a path or a preview is not text")
		}
	}
}
