package contract_test

import (
	"testing"

	"hostcheck/contract"
	"hostcheck/contract/wire"
)

func parse(t *testing.T, format wire.Format, value any) wire.Value {
	t.Helper()
	v, err := wire.Parse(format, wire.Encode(format, value))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func js(t *testing.T, text string) wire.Value { t.Helper(); return parse(t, wire.JSON, wire.Raw(text)) }

func TestAFindingStartsWithItsPlace(t *testing.T) {
	v := js(t, `{"a": [1]}`)
	var fs contract.Findings
	for want, f := range map[string]*contract.Finding{
		"a[0] is odd":              fs.Warn(v.Get("a").At(0), "is odd"),
		"the message is odd":       fs.Warn(v, "is odd"),
		"is odd":                   fs.Warn(wire.Value{}, "is odd"),
		"b is missing":             fs.Missing(contract.Warn, v, "b", "", ""),
		"b is missing: it is used": fs.Missing(contract.Warn, v, "b", "it is used", ""),
	} {
		if f.Message != want {
			t.Errorf("got %q, want %q", f.Message, want)
		}
	}
	if fs.Failed() || fs.Count() != 5 {
		t.Errorf("five warnings count as %d, and failed is %v", fs.Count(), fs.Failed())
	}
}

func TestRemovalOfNestedEntriesAndItems(t *testing.T) {
	const text = `{"a": {"b": 1, "c": [2, 3, 4], "d": [ 5 ]}}`
	a := js(t, text).Get("a")
	for want, v := range map[string]wire.Value{
		`{"a": {"c": [2, 3, 4], "d": [ 5 ]}}`:      a.Get("b"),
		`{"a": {"b": 1, "c": [2, 4], "d": [ 5 ]}}`: a.Get("c").At(1),
		`{"a": {"b": 1, "c": [2, 3], "d": [ 5 ]}}`: a.Get("c").At(2),
		`{"a": {"b": 1, "c": [2, 3, 4], "d": []}}`: a.Get("d").At(0),
	} {
		var fs contract.Findings
		edit := fs.Warn(v, "is odd").WithRemoval(v).Edit
		if got := text[:edit.Offset] + edit.Text + text[edit.End():]; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestEditsAreOnlyForPartsOfJSON(t *testing.T) {
	text, packed := js(t, `{"a": 1}`), parse(t, wire.Msgpack, wire.Obj("a", 1)).Get("a")
	var fs contract.Findings
	if edit := fs.Warn(text, "").WithEdit(text.Get("a"), "2").Edit; edit == nil || *edit != (contract.Edit{Span: wire.Span{Offset: 6, Length: 1}, Text: "2"}) {
		t.Errorf("got %+v", edit)
	}
	for name, f := range map[string]*contract.Finding{
		"a change of msgpack":  fs.Warn(packed, "").WithEdit(packed, "2"),
		"a removal in msgpack": fs.Warn(packed, "").WithRemoval(packed),
		"a removal of it all":  fs.Warn(text, "").WithRemoval(text),
	} {
		if f.Edit != nil {
			t.Errorf("%s: got %+v", name, f.Edit)
		}
	}
}
