package views

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"hostcheck/checks"
	"hostcheck/checks/picture"
	"hostcheck/contract/ndarray"
	"hostcheck/contract/wire"
)

const (
	// fanOut is the most children that a node has. More are split into ranges.
	fanOut = 100
	// shortText is the longest string that its preview shows in full.
	shortText = 60
)

// tree shows one message as nested values. Only what is open is rendered.
type tree struct {
	body  *checks.Body
	index int // of the body in the transcript
	root  wire.Value
	// problem is why the body is not exactly one value.
	problem string
	faults  []wire.Span
	// selected is the span to show, and trail the way down to it.
	selected wire.Span
	trail    []wire.Step
	// rendered counts the nodes so far.
	rendered int
}

func newTree(body *checks.Body, index int, report *checks.Report) *tree {
	tr := &tree{body: body, index: index}
	var err error
	tr.root, err = body.Parse(body.Format())
	if err != nil {
		tr.problem = picture.Plain(err.Error(), 500)
		var broken *wire.SyntaxError
		if errors.As(err, &broken) && broken.Problem == wire.Trailing {
			tr.root, _ = wire.Parse(body.Format(), body.Data[:broken.Span.Offset])
		}
	}
	for _, result := range report.Checks {
		for _, f := range result.Findings {
			if f.Body == body && f.InBody.Length > 0 {
				tr.faults = append(tr.faults, f.InBody)
			}
		}
	}
	return tr
}

// valueAt is the innermost value that holds a byte. A byte of a key gives that key's value.
func (tr *tree) valueAt(offset int) wire.Value {
	trail := tr.trail
	if trail == nil || offset != tr.selected.Offset {
		trail = tr.root.Trail(offset)
	}
	if len(trail) > 0 {
		return trail[len(trail)-1].Value
	}
	return tr.root
}

// open selects a span. One byte of a scalar stands for all of it.
func (tr *tree) open(span wire.Span) *tree {
	if span.Length == 0 {
		return tr
	}
	tr.selected, tr.trail = span, tr.root.Trail(span.Offset)
	if n := len(tr.trail); n > 0 && span.Length == 1 {
		for _, v := range []wire.Value{tr.trail[n-1].Key, tr.trail[n-1].Value} {
			if whole := v.Span(); whole.Offset <= span.Offset && span.Offset < whole.End() && whole.Length <= hexRows*hexWidth/2 {
				tr.selected = whole
			}
		}
	}
	return tr
}

// node is one row of the tree.
type node struct {
	name, value, kind string
	// hex is the reference of its bytes, and children that of its content, which is nil for a leaf.
	hex, children          string
	content                templ.Component
	open, selected, faulty bool
}

func (n node) attributes(ctx context.Context) templ.OrderedAttributes {
	attributes := templ.OrderedAttributes{{Key: "data-hv-target", Value: n.selected}}
	if n.hex != "" && paperOf(ctx) == nil {
		attributes = append(attributes, templ.KeyValue[string, any]{Key: "data-hv-hex", Value: n.hex})
	}
	return attributes
}

// whole is the node of a message that has no children.
func (tr *tree) whole() node { return tr.node("", wire.Value{}, tr.root) }

func typeName(v wire.Value) string {
	if name := v.WireType(); name != "" {
		return name
	}
	return [...]string{"", "null", "boolean", "integer", "float", "string", "", "array", "object", ""}[v.Kind()]
}

func (tr *tree) node(name string, key, v wire.Value) node {
	span := v.Span()
	n := node{name: name, value: v.String(), kind: typeName(v), hex: ref(refHex, tr.index, span.Offset, span.Length)}
	count := v.Len()
	expands := count > 0
	switch kind := v.Kind(); kind {
	case wire.Array, wire.Map:
		n.kind += "(" + strconv.Itoa(count) + ")"
		if packed, isPacked := ndarray.Read(v); isPacked {
			n.value = "packed " + packed.String()
		}
	case wire.String, wire.Bytes, wire.Ext:
		data := v.Bytes()
		expands = len(data) > shortText && kind == wire.String
		if len(data) > shortText {
			n.kind += ", " + picture.Size(len(data))
		}
		if mediaType := picture.ImageType(data); mediaType != "" {
			n.value, expands = strings.ToUpper(strings.TrimPrefix(mediaType, "image/"))+" image", true
		}
	}
	if key.Exists() && key.Kind() != wire.String {
		n.kind += ", " + key.WireType() + " key"
	}
	start := span.Offset
	if key.Exists() {
		start = key.Span().Offset
	}
	n.faulty = slices.ContainsFunc(tr.faults, func(f wire.Span) bool { return f.Offset == start || f.Offset == span.Offset })
	at := slices.IndexFunc(tr.trail, func(s wire.Step) bool { return s.Value == v })
	n.selected = at >= 0 && at == len(tr.trail)-1
	if expands {
		n.children, n.content = ref(refChildren, tr.index, span.Offset, 0, count), tr.inside(v, 0, count)
		n.open = at >= 0 && (!n.selected || v.Kind() != wire.Array)
	}
	return n
}

// inside is the content of a value's node, or of a range of its children.
func (tr *tree) inside(v wire.Value, from, to int) templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		var content templ.Component
		switch data := v.Bytes(); {
		case picture.ImageType(data) != "":
			content = show(picture.FileImage(data, picture.Plain(v.Path(), 200)))
		case data != nil && !paperOf(ctx).admit(min(len(data), 4*picture.MaxText)):
			content = note(leftOut)
		case data != nil:
			content = codeBlock("Text", picture.PlainLines(data, 4*picture.MaxText))
		case paperOf(ctx) != nil:
			content = templ.Join(unpacked(v, paperOf(ctx)), tr.excerpt(v))
		case to-from > fanOut:
			content = nodes(tr.ranges(v, from, min(to, v.Len())))
		default:
			content = templ.Join(unpacked(v, paperOf(ctx)), nodes(tr.children(v, to, func(i int) bool { return i >= from })))
		}
		return content.Render(ctx, w)
	})
}

// children lists those before an index that are wanted.
func (tr *tree) children(v wire.Value, to int, wanted func(int) bool) (list []node) {
	for i, item := range v.Items() {
		if i >= to {
			break
		}
		if wanted(i) {
			list = append(list, tr.node(strconv.Itoa(i), wire.Value{}, item))
		}
	}
	i := 0
	for key, value := range v.Entries() {
		if i >= to {
			break
		}
		if name := key.String(); wanted(i) {
			if bare := strings.Trim(name, `"`); isToken(bare) && key.Kind() == wire.String {
				name = bare
			}
			list = append(list, tr.node(name, key, value))
		}
		i++
	}
	return list
}

// next is the index of the child of v that the trail goes through, or -1.
func (tr *tree) next(v wire.Value) int {
	parent := tr.root
	for _, step := range tr.trail {
		if parent == v {
			return step.Index
		}
		parent = step.Value
	}
	return -1
}

func (tr *tree) ranges(v wire.Value, from, to int) (list []node) {
	step, next := fanOut, tr.next(v)
	for (to-from+step-1)/step > fanOut {
		step *= fanOut
	}
	for start := from; start < to; start += step {
		end := min(start+step, to)
		list = append(list, node{
			name: fmt.Sprintf("%d … %d", start, end-1), open: start <= next && next < end,
			children: ref(refChildren, tr.index, v.Span().Offset, start, end), content: tr.inside(v, start, end),
		})
	}
	return list
}

// excerpt is what the HTML report shows of a container: its start, and the way to the selection.
func (tr *tree) excerpt(v wire.Value) templ.Component {
	head, next := max(0, paperNodes-tr.rendered), tr.next(v)
	if v.Kind() == wire.Array {
		head = min(head, paperItems)
	} else if v != tr.root {
		head = min(head, paperNodes/6)
	}
	list := tr.children(v, max(head, next+2), func(i int) bool { return i < head || next >= 0 && i >= next-1 && i <= next+1 })
	tr.rendered += len(list)
	if len(list) < v.Len() {
		list = append(list, node{kind: fmt.Sprintf("%d more, not in this report", v.Len()-len(list))})
	}
	return nodes(list)
}
