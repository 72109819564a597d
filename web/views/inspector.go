package views

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/a-h/templ"

	"hostcheck/checks"
	"hostcheck/checks/picture"
	"hostcheck/contract/wire"
)

const (
	inspectorID = "bytes"
	// The hex view has so many rows of so many bytes, which fits a phone.
	hexRows, hexWidth = 14, 8
)

// inspectorPanel opens at the first finding that has bytes to show, or else at the first binary message.
func inspectorPanel(t *checks.Transcript, report *checks.Report) []Panel {
	bodies := t.Bodies()
	index, selected := slices.IndexFunc(bodies, isBinary), wire.Span{}
	all := report.Findings()
	if i := slices.IndexFunc(all, func(f checks.Finding) bool { return inspectable(t, f) }); i >= 0 {
		index, selected = slices.Index(bodies, all[i].Body), all[i].InBody
	} else if index < 0 && len(t.Exchanges)+len(t.Sockets) > 0 {
		index = slices.IndexFunc(bodies, func(b *checks.Body) bool { return !b.Printed })
	}
	if index < 0 {
		return nil
	}
	content := templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		p := paperOf(ctx)
		if p == nil || len(p.findings) == 0 {
			return inspector(t, report, index, selected).Render(ctx, w)
		}
		var parts []templ.Component
		for i, f := range p.findings {
			tree := newTree(f.Body, slices.Index(bodies, f.Body), report).open(f.InBody)
			parts = append(parts, anchor(bytesAnchor(i)), subheading(picture.Plain(f.Source+": "+f.Message, 300)), tree.withHex())
		}
		return templ.Join(parts...).Render(ctx, w)
	})
	return []Panel{{ID: inspectorID, Title: "The bytes", Folded: true, Content: content}}
}

// choice is an entry of the inspector's menu of messages.
type choice struct {
	name, target string
	chosen       bool
}

// inspector shows the body at an index, open at a span if that has a length.
func inspector(t *checks.Transcript, report *checks.Report, index int, selected wire.Span) templ.Component {
	const around = 100
	bodies := t.Bodies()
	var menu []choice
	for i := max(0, index-around); i < min(len(bodies), index+around); i++ {
		if b := bodies[i]; i == index || !b.Printed && len(b.Data) > 0 {
			menu = append(menu, choice{picture.Plain(b.Source.Name, 60) + " (" + picture.Size(len(b.Data)) + ")", ref(refInspect, i), i == index})
		}
	}
	tree := newTree(bodies[index], index, report).open(selected)
	return templ.Join(chooser(menu, bodies[index], index), tree.withHex())
}

// hexByte is a byte in digits and as a character.
type hexByte struct{ class, hex, text string }

type hexRow struct {
	offset int
	bytes  []hexByte
}

// hexView is a window on a body's bytes.
type hexView struct {
	caption string
	rows    []hexRow
	// pick is the reference that selects a byte, less its offset and length.
	pick string
	// earlier and further are the references of the next windows, if there are any.
	earlier, further string
}

// hex shows the bytes around a span. row counts from 1, and 0 picks the window by the span.
func (tr *tree) hex(span wire.Span, row int) templ.Component {
	data := tr.body.Data
	lastWindow := max(0, (len(data)+hexWidth-1)/hexWidth-hexRows)
	row--
	if row < 0 {
		row = span.Offset/hexWidth - 2
	}
	row = max(0, min(row, lastWindow))
	view := hexView{caption: tr.describe(span), pick: ref(refInspect, tr.index)}
	if row > 0 {
		view.earlier = ref(refHex, tr.index, span.Offset, span.Length, 1+max(0, row-hexRows))
	}
	if row < lastWindow {
		view.further = ref(refHex, tr.index, span.Offset, span.Length, 1+row+hexRows)
	}
	for start := row * hexWidth; start < min(len(data), (row+hexRows)*hexWidth); start += hexWidth {
		line := hexRow{offset: start}
		for at := start; at < min(len(data), start+hexWidth); at++ {
			b := hexByte{hex: fmt.Sprintf("%02x", data[at]), text: "·"}
			if data[at] >= ' ' && data[at] <= '~' {
				b.text = string(rune(data[at]))
			}
			if span.Offset <= at && at < span.End() {
				b.class = "hv-selected"
			}
			line.bytes = append(line.bytes, b)
		}
		view.rows = append(view.rows, line)
	}
	return view.view()
}

// describe says in words what a span of the body is.
func (tr *tree) describe(span wire.Span) string {
	if span.Length == 0 {
		return "Select a value or a byte."
	}
	text := fmt.Sprintf("%s at byte %d", checks.Plural(span.Length, "byte"), span.Offset)
	if v := tr.valueAt(span.Offset); v.Exists() && v.Span() == span {
		text = typeName(v) + ", " + text
		if path := v.Path(); path != "" {
			text = picture.Plain(path, 200) + ": " + text
		}
	}
	return text
}
