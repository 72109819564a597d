package modelhost

import (
	"slices"
	"strconv"
	"strings"

	"hostcheck/contract"
	"hostcheck/contract/wire"
)

// maxEdited is the size up to which a declaration gets edits, each of which costs one more review.
const maxEdited = 64 << 10

// offerEdits adds the repairs that hold for any field, and then keeps only
// the edits that remove their finding and bring no other.
func (h *Health) offerEdits(doc wire.Value, setting Setting) {
	editable := !setting.NoEdits && doc.Format() == wire.JSON && doc.Span().Length <= maxEdited
	for _, fs := range h.parts() {
		for _, f := range fs.List {
			if editable && f.Edit == nil {
				proposeEdit(f, doc)
			}
			if f.Edit != nil && (!editable || !h.mends(f, doc, setting)) {
				f.Edit = nil
			}
		}
	}
}

func proposeEdit(f *contract.Finding, doc wire.Value) {
	trail := doc.Trail(f.Offset)
	if len(trail) == 0 {
		return
	}
	key, v := trail[len(trail)-1].Key, trail[len(trail)-1].Value
	switch {
	case key.Span() == f.Span && key.Path() != f.Path: // a misspelling of the missing key
		f.WithEdit(key, strconv.Quote(f.Path[strings.LastIndexByte(f.Path, '.')+1:]))
	case v.Span() != f.Span:
	case v.Text() == "jpg":
		f.WithEdit(v, `"jpeg"`)
	case v.Kind() == wire.String: // a setting left as text
		if _, err := wire.Parse(wire.JSON, []byte(v.Text())); err == nil {
			f.WithEdit(v, v.Text())
		} else if v.Text() == "True" || v.Text() == "False" {
			f.WithEdit(v, strings.ToLower(v.Text()))
		}
	case f.Path == "samples" && v.Kind() == wire.Int:
		f.WithEdit(v, `{"session": `+v.Number()+"}")
	case v.Number() == "1" || v.Number() == "0":
		f.WithEdit(v, strconv.FormatBool(v.Number() == "1"))
	}
}

func (h *Health) mends(f *contract.Finding, doc wire.Value, setting Setting) bool {
	raw, at := doc.Raw(), f.Edit.Offset-doc.Span().Offset
	edited, err := wire.Parse(wire.JSON, slices.Concat(raw[:at], []byte(f.Edit.Text), raw[at+f.Edit.Length:]))
	if err != nil {
		return false
	}
	before := h.parts()
	for i, fs := range checkHealth(edited, setting).parts() {
		for _, after := range fs.List {
			known := slices.ContainsFunc(before[i].List, func(old *contract.Finding) bool { return old.Message == after.Message })
			if !known || after.Message == f.Message {
				return false
			}
		}
	}
	return true
}
