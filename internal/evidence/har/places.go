package har

import "hostcheck/contract/wire"

// locateFrom rebuilds a body's mapping from the places that were saved. They
// cover the findings of the saved report. Another finding, under other options
// or a later hostcheck, is placed by the smallest saved span that holds it.
func locateFrom(places [][4]int, sourceSize int) func(wire.Span) wire.Span {
	return func(span wire.Span) wire.Span {
		var best *[4]int
		for i, p := range places {
			if p[0] == span.Offset && p[1] == span.Length {
				return within(wire.Span{Offset: p[2], Length: p[3]}, sourceSize)
			}
			if p[0] <= span.Offset && span.End() <= p[0]+p[1] && (best == nil || p[1] < best[1]) {
				best = &places[i]
			}
		}
		switch {
		case best == nil:
			return wire.Span{}
		case best[1] == best[3]: // the same bytes, further on
			return within(wire.Span{Offset: span.Offset - best[0] + best[2], Length: span.Length}, sourceSize)
		}
		return within(wire.Span{Offset: best[2], Length: best[3]}, sourceSize)
	}
}

func positionFrom(positions [][3]int) func(int) (line, column int) {
	if positions == nil {
		return nil
	}
	return func(offset int) (line, column int) {
		for _, p := range positions {
			if p[0] == offset {
				return p[1], p[2]
			}
		}
		return 0, 0
	}
}
