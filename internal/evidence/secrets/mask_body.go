package secrets

import (
	"bytes"
	"errors"
	"slices"
	"sync"
	"unicode/utf8"

	"hostcheck/checks"
	"hostcheck/contract/wire"
)

func (m *masker) body(body *checks.Body) *checks.Body {
	texts := sync.OnceValue(func() []wire.Span { return textSpans(body) })
	masks := m.find(body.Data, func(offset int) bool {
		spans := texts()
		i, _ := slices.BinarySearchFunc(spans, offset, func(s wire.Span, offset int) int { return s.End() - 1 - offset })
		return i < len(spans) && spans[i].Offset <= offset
	})
	data := filled(body.Data, masks)
	source := m.sources[body.Source]
	if source == nil {
		source = changed(body.Source, func(s *checks.Source) { s.Name, s.Data = m.name(s.Name), data })
	}
	if body.Locate != nil {
		if m.sources[body.Source] == nil {
			source.Data = slices.Clone(filled(body.Source.Data, m.find(body.Source.Data, nowhere)))
			m.sources[body.Source] = source
		}
		for _, mask := range masks {
			fillInSource(source.Data, body, mask)
		}
	}
	masked := rebuilt(body, data, source)
	if defectQuotes(body, masks) {
		masked.Defect = nil // the checks find the same mistake in the masked text
	}
	return masked
}

// fillInSource masks the part of a source, such as hex or base64, that a mask of its body came from.
func fillInSource(source []byte, body *checks.Body, mask mask) {
	span := body.InSource(mask.Span)
	end := span.End()
	isEncoded := !body.Printed && !bytes.Equal(body.Source.Data[span.Offset:end], body.Data[mask.Offset:mask.End()])
	if isEncoded {
		// A dump shows the bytes again as text at the end of the line.
		const longestLine = 160
		for end < min(len(source), span.End()+longestLine) && ' ' <= source[end] && source[end] <= '~' {
			end++
		}
	}
	for i := span.Offset; i < end; i++ {
		if !isLayout(source[i]) {
			source[i] = mask.fill
		}
	}
}

// defectQuotes reports whether a body's defect is a syntax error within a secret, of which it quotes a part.
func defectQuotes(body *checks.Body, masks []mask) bool {
	if body.Defect == nil || len(masks) == 0 {
		return false
	}
	var broken *wire.SyntaxError
	_, err := body.Parse(wire.JSON)
	return errors.As(err, &broken) && broken.Span == body.Defect.Span && slices.ContainsFunc(masks, mask{Span: broken.Span}.overlaps)
}

// textSpans lists the contents of a body's string values, or the whole of a body that is plain text.
func textSpans(body *checks.Body) (spans []wire.Span) {
	var visit func(wire.Value)
	visit = func(v wire.Value) {
		if span := v.Span(); v.Kind() == wire.String {
			if v.Format() == wire.Msgpack {
				span = wire.Span{Offset: span.End() - len(v.Bytes()), Length: len(v.Bytes())}
			}
			spans = append(spans, span)
		}
		for _, item := range v.Items() {
			visit(item)
		}
		for _, value := range v.Entries() {
			visit(value)
		}
	}
	if body.Value().Exists() {
		visit(body.Value())
	} else if utf8.Valid(body.Data) {
		spans = append(spans, wire.Span{Length: len(body.Data)})
	}
	return spans
}
