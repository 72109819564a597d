package benchkit_test

import (
	"strconv"
	"strings"
	"testing"

	"hostcheck/contract"
	"hostcheck/contract/wire"
)

type rules = func(*contract.Findings, wire.Value)

// parse reads JSON text. No text is the absent value.
func parse(t *testing.T, text string) wire.Value {
	t.Helper()
	if text == "" {
		return wire.Value{}
	}
	v, err := wire.Parse(wire.JSON, []byte(text))
	if err != nil {
		t.Fatalf("%v in %.200s", err, text)
	}
	return v
}

// edited applies edits such as `a.b=[1]; c=` to an object. An empty value removes the key.
func edited(t *testing.T, text, edits string) string {
	t.Helper()
	for edit := range strings.SplitSeq(edits, "; ") {
		if path, value, found := strings.Cut(edit, "="); found {
			text = set(t, text, path, value)
		}
	}
	return text
}

func set(t *testing.T, text, path, value string) string {
	t.Helper()
	v := parse(t, text)
	var object wire.Object
	for key, old := range v.Entries() {
		object = object.With(key.Text(), wire.Raw(old.Raw()))
	}
	name, rest, deeper := strings.Cut(path, ".")
	if deeper {
		value = set(t, string(v.Get(name).Raw()), rest, value)
	}
	if value == "" {
		return string(wire.Encode(wire.JSON, object.Without(name)))
	}
	return string(wire.Encode(wire.JSON, object.With(name, wire.Raw(value))))
}

// expect wants a finding for each part of want, with "|" between them. A part
// is the start of "message => fix => edit", after "warn: " for a warning.
func expect(t *testing.T, review rules, text, want string) {
	t.Helper()
	var fs contract.Findings
	review(&fs, parse(t, text))
	wanted := strings.FieldsFunc(want, func(r rune) bool { return r == '|' })
	right := len(wanted) == len(fs.List)
	var got []string
	for i, f := range fs.List {
		said := f.Message + " => " + f.Fix
		if f.Level == contract.Warn {
			said = "warn: " + said
		}
		if f.Edit != nil {
			said += " => " + f.Edit.Text
		}
		got, right = append(got, said), right && f.Fix != "" && strings.HasPrefix(said, wanted[i])
	}
	if !right {
		t.Errorf("in %.500s\n got %q\nwant %q", text, got, wanted)
	}
}

// cases has, for each list of edits, the findings that it should bring.
type cases map[string]string

// expectEach wants no finding in a sound text, and those of each case once it is edited.
func expectEach(t *testing.T, review rules, sound string, all cases) {
	t.Helper()
	expect(t, review, sound, "")
	for edits, want := range all {
		expect(t, review, edited(t, sound, edits), want)
	}
}

// letters is a JSON string of n letters.
func letters(n int) string { return `"` + strings.Repeat("a", n) + `"` }

// array has n items. Each "#" in the item becomes its index.
func array(n int, item string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = strings.ReplaceAll(item, "#", strconv.Itoa(i))
	}
	return "[" + strings.Join(items, ",") + "]"
}
