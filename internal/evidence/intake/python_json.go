package intake

import (
	"hostcheck/checks"
	"hostcheck/contract/wire"
)

// maxAsJSON is the size up to which a printout is rewritten as JSON. Nobody mends a larger one by hand.
const maxAsJSON = 64 << 10

// preferJSON rewrites a printed dict as JSON, if that is how it travels and JSON can hold it.
// Rules offer edits on JSON alone, and [checks.Body.Place] turns those back into Python.
func (r *reader) preferJSON(p *piece, chosen *checks.Protocol) {
	travelsAsJSON := r.readerOf(chosen).TravelsAsJSON
	if p.python == nil || p.wrong != nil || travelsAsJSON == nil || !travelsAsJSON(p.role) || len(p.body.Data) > maxAsJSON {
		return
	}
	w := &jsonWriter{python: p.python, inText: map[int]int{}}
	if w.value(p.body.Value()) {
		p.body = derive(p.python.printout, w.out, w.locate)
		p.body.Printed = true
	}
}

// jsonWriter writes a printed dict as JSON.
type jsonWriter struct {
	python *python
	out    []byte
	// inText maps each offset at which a value of out starts or ends to the printout's.
	inText map[int]int
}

// value reports whether JSON can hold v.
func (w *jsonWriter) value(v wire.Value) bool {
	text := w.python.locate(v.Span())
	w.inText[len(w.out)] = text.Offset
	ok := true
	switch v.Kind() {
	case wire.Map:
		ok = w.object(v)
	case wire.Array:
		ok = w.array(v)
	case wire.String:
		w.out = append(w.out, wire.Encode(wire.JSON, v.Text())...)
	case wire.Float:
		_, ok = v.Finite()
		w.out = append(w.out, v.Number()...)
	case wire.Null, wire.Bool, wire.Int:
		w.out = append(w.out, v.String()...)
	default:
		ok = false
	}
	w.inText[len(w.out)] = text.End()
	return ok
}

func (w *jsonWriter) object(v wire.Value) bool {
	w.out = append(w.out, '{')
	separator := ""
	for key, value := range v.Entries() {
		w.out, separator = append(w.out, separator...), ", "
		if key.Kind() != wire.String || !w.value(key) {
			return false
		}
		w.out = append(w.out, ": "...)
		if !w.value(value) {
			return false
		}
	}
	w.out = append(w.out, '}')
	return true
}

func (w *jsonWriter) array(v wire.Value) bool {
	w.out = append(w.out, '[')
	for i, item := range v.Items() {
		if i > 0 {
			w.out = append(w.out, ", "...)
		}
		if !w.value(item) {
			return false
		}
	}
	w.out = append(w.out, ']')
	return true
}

// locate widens a span to whole values, and gives their place in the printout.
func (w *jsonWriter) locate(span wire.Span) wire.Span {
	span = within(span, len(w.out))
	start, end := w.nearest(span.Offset, -1), w.nearest(span.End(), +1)
	if span.Length == 1 && starts(w.out[span.Offset:], "{", "[") {
		end = start + 1
	}
	return between(start, end)
}

func (w *jsonWriter) nearest(offset, step int) int {
	for ; ; offset += step {
		if at, found := w.inText[offset]; found {
			return at
		}
	}
}
