package intake

import (
	"math"
	"slices"
	"sort"

	"hostcheck/checks"
	"hostcheck/contract/wire"
)

// derive makes a body of data that was read out of outer. locate maps a span of data to outer's bytes.
func derive(outer *checks.Body, data []byte, locate func(wire.Span) wire.Span) *checks.Body {
	return &checks.Body{Data: data, Source: outer.Source, Locate: func(span wire.Span) wire.Span {
		return outer.InSource(within(locate(span), len(outer.Data)))
	}}
}

// part is a range of outer, without a copy.
func part(outer *checks.Body, start, end int) *checks.Body {
	return derive(outer, outer.Data[start:end], func(span wire.Span) wire.Span {
		return wire.Span{Offset: start + span.Offset, Length: span.Length}
	})
}

func within(span wire.Span, size int) wire.Span {
	offset := min(max(span.Offset, 0), size)
	return wire.Span{Offset: offset, Length: min(max(span.Length, 0), size-offset)}
}

func between(start, end int) wire.Span { return wire.Span{Offset: start, Length: end - start} }

// run is a stretch of decoded bytes in which each unit of out bytes came from
// in bytes of the text, one step after the last: 1 from 2 every 3 in spaced hex.
type run struct {
	at, from      int32
	out, in, step uint8
}

// decoded gathers bytes, and where in the text each came from.
type decoded struct {
	data []byte
	runs []run
}

// mark says that the next bytes come from the text at an offset, out of them for every in.
func (d *decoded) mark(from, out, in int) {
	if n := len(d.runs); n > 0 && int(d.runs[n-1].out) == out && int(d.runs[n-1].in) == in {
		last := &d.runs[n-1]
		units, distance := (len(d.data)-int(last.at))/out, from-int(last.from)
		if units == 1 && in > 1 && 0 < distance && distance <= math.MaxUint8 {
			last.step = uint8(distance)
		}
		if units*int(last.step) == distance {
			return
		}
	}
	d.runs = append(d.runs, run{int32(len(d.data)), int32(from), uint8(out), uint8(in), uint8(in)})
}

// add appends the bytes that width bytes of the text stand for.
func (d *decoded) add(from, width int, data ...byte) {
	d.mark(from, len(data), width)
	d.data = append(d.data, data...)
}

// keep appends a range of the text as it is.
func (d *decoded) keep(text []byte, start, end int) {
	if start < end {
		d.mark(start, 1, 1)
		d.data = append(d.data, text[start:end]...)
	}
}

// unit is the text that the byte at an offset came from.
func (d *decoded) unit(offset int) wire.Span {
	r := d.runs[sort.Search(len(d.runs), func(i int) bool { return int(d.runs[i].at) > offset })-1]
	return wire.Span{Offset: int(r.from) + (offset-int(r.at))/int(r.out)*int(r.step), Length: int(r.in)}
}

func (d *decoded) locate(span wire.Span) wire.Span {
	switch span = within(span, len(d.data)); {
	case len(d.data) == 0:
		return wire.Span{}
	case span.Offset == len(d.data):
		return wire.Span{Offset: d.unit(span.Offset - 1).End()}
	case span.Length == 0:
		return wire.Span{Offset: d.unit(span.Offset).Offset}
	}
	return between(d.unit(span.Offset).Offset, d.unit(span.End()-1).End())
}

func (d *decoded) body(outer *checks.Body) *checks.Body {
	return derive(outer, slices.Clip(d.data), d.locate)
}

// without is p with its noise cut out, or nil if it has none. noise gives the length of that at an offset, or 0.
func without(p piece, form string, noise func(data []byte, at int) int) []piece {
	data, kept := p.body.Data, 0
	var text decoded
	for at := 0; at < len(data); at++ {
		if size := noise(data, at); size > 0 {
			text.keep(data, kept, at)
			kept, at = at+size, at+size-1
		}
	}
	if kept == 0 {
		return nil
	}
	text.keep(data, kept, len(data))
	return []piece{p.inner(form, text.body(p.body))}
}
