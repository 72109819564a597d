package contract_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"hostcheck/contract"
	"hostcheck/contract/wire"
)

var schema = contract.NewSchema([]byte(`{"$defs": {
	"Name": {"type": "string", "minLength": 1, "x-want": "a name", "description": "it is shown", "examples": ["a"]},
	"Thing": {"type": "object", "required": ["fullName"], "additionalProperties": false, "properties": {
		"fullName": {"$ref": "#/$defs/Name"},
		"count": {"type": "integer", "minimum": 1, "x-want": "a count", "x-float": "fail", "x-null": "warn"},
		"colour": {"enum": ["yellow", "purple"], "x-level": "warn"},
		"a/b c": {"type": "array", "items": {"type": "number", "x-want": "a number"}},
		"bulk": {"type": "array", "x-rules": true}}}}}`))

func TestSchemaErrorsBecomeOneFindingEach(t *testing.T) {
	named := func(key string, value any) wire.Object { return wire.Obj("fullName", "x", key, value) }
	for _, c := range []struct {
		value any
		want  []string
	}{
		{named("bulk", "left to the rules"), nil},
		{named("count", 300), nil},
		{wire.Obj(), []string{`fail fullName is missing: it is shown | Add "fullName": a name, such as "a".`}},
		{wire.Obj("full_name", "x"), []string{`fail fullName is missing (there is "full_name", but the name must be exact): it is shown | Rename "full_name" to "fullName".`}},
		{wire.Obj("fullName", math.NaN()), []string{`fail fullName must be a name, not NaN: it is shown | Send a name, such as "a".`}},
		{named("count", -0.5), []string{"fail count must be a count, not -0.5 | Send a count."}},
		{named("count", math.Inf(1)), []string{"fail count must be a count, not Infinity | Send a count."}},
		{named("count", "3"), []string{`fail count must be a count, not the string "3" | Send a count.`}},
		{named("count", 2.0), []string{"fail count is the float 2.0, not an integer | Write 2."}},
		{named("colour", "Yelow"), []string{`warn colour must be one of yellow, purple, not "Yelow" | Write "yellow".`}},
		{named("a/b c", []any{1, nil, true}), []string{`fail ["a/b c"][1] must be a number, not null | Send a number.`, `fail ["a/b c"][2] must be a number, not true | Send a number.`}},
		{named("cuont", 1), []string{`fail cuont is not allowed: the keys here are fullName, count, colour, a/b c, bulk | Rename it to "count".`}},
		{wire.Obj("fullName", 1, "fullName", "the last counts"), nil},
	} {
		for _, format := range []wire.Format{wire.JSON, wire.Msgpack} {
			v, _ := wire.Parse(format, wire.Encode(format, c.value))
			var fs contract.Findings
			schema.Check(&fs, "Thing", v)
			var got []string
			for _, f := range fs.List {
				got = append(got, string(f.Level)+" "+f.Message+" | "+f.Fix)
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("%s in %v:\n got %q\nwant %q", v, format, got, c.want)
			}
		}
	}
}

func TestHugeNumbersDoNotStallTheSchema(t *testing.T) {
	for text, findings := range map[string]int{"1e9999999": 1, strings.Repeat("9", 100_000): 0, "-" + strings.Repeat("9", 400): 1, "1e-9999999": 1} {
		v, _ := wire.Parse(wire.JSON, []byte(`{"fullName": "x", "count": `+text+`}`))
		var fs contract.Findings
		if schema.Check(&fs, "Thing", v); fs.Count() != findings {
			t.Errorf("%.20s: %d findings", text, fs.Count())
		}
	}
}

func TestFindingsAreCappedForEachLevel(t *testing.T) {
	var fs contract.Findings
	for range 25 {
		fs.Warn(wire.Value{}, "a warning")
	}
	fs.Fail(wire.Value{}, "a failure")
	if len(fs.List) != contract.MaxFindings+1 || fs.Omitted != 15 || !fs.Failed() {
		t.Errorf("%d listed, %d omitted", len(fs.List), fs.Omitted)
	}
}

func TestRemovalKeepsTheRestOfTheText(t *testing.T) {
	for text, want := range map[string]string{
		"{\n \"x\": null,\n \"b\": 1\n}": "{\n \"b\": 1\n}",
		"{\n \"a\": 1,\n \"x\": null\n}": "{\n \"a\": 1\n}",
		`{ "x": null }`:                  `{}`,
	} {
		v, _ := wire.Parse(wire.JSON, []byte(text))
		var fs contract.Findings
		edit := fs.Warn(v.Get("x"), "is null").WithRemoval(v.Get("x")).Edit
		if got := text[:edit.Offset] + edit.Text + text[edit.End():]; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestNearest(t *testing.T) {
	names := []string{"requiresRoute", "dt_s", "ok", "trajectories", "alpamayo-4cam", "alpamayo-6cam"}
	for word, want := range map[string]string{
		"requires_route": "requiresRoute", "reqiuresRout": "requiresRoute", "dt": "dt_s", "trajectory": "trajectories", "OK": "ok",
		"alpamayo_4cam": "alpamayo-4cam", "alpamayo-5cam": "", "id": "", "t_s": "", "route": "", "": "",
	} {
		if got := contract.Nearest(word, names); got != want {
			t.Errorf("%q: got %q, want %q", word, got, want)
		}
	}
}

func TestEveryItemOfALongArrayIsJudged(t *testing.T) {
	items := append(slices.Repeat([]any{1}, 140_000), true)
	v, _ := wire.Parse(wire.Msgpack, wire.Encode(wire.Msgpack, wire.Obj("fullName", "x", "a/b c", items)))
	var fs contract.Findings
	if schema.Check(&fs, "Thing", v); len(fs.List) != 1 || fs.List[0].Path != `["a/b c"][140000]` {
		t.Errorf("got %+v", fs.List)
	}
}
