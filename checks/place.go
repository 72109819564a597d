package checks

import (
	"bytes"
	"strconv"
	"strings"
	"unicode"

	"hostcheck/contract"
	"hostcheck/contract/wire"
)

// Place locates a finding on the body in the body's source. A nil body leaves it unplaced.
// Where the source is a printed Python dict, the fix and the edit are put into Python.
func (b *Body) Place(f contract.Finding) Finding {
	placed := Finding{Finding: f, Body: b, InBody: f.Span}
	if b == nil {
		return placed
	}
	placed.Source, placed.Span = b.Source.Name, b.InSource(f.Span)
	placed.Line, placed.Column = b.Source.position(placed.Offset)
	if b.isPython() {
		placed.Fix = inPython(f.Fix)
	}
	placed.Edit = b.placeEdit(f.Edit)
	return placed
}

// isPython tells a printed dict from the other printout, a body that a logger parsed and wrote as JSON.
func (b *Body) isPython() bool {
	return b.Printed && b.Locate != nil && b.Value().Kind() == wire.Map
}

// placeEdit is nil for an edit that would not hold in the source, such as hex or UTF-16.
func (b *Body) placeEdit(edit *contract.Edit) *contract.Edit {
	if edit == nil || b.Printed && !b.isPython() {
		return nil
	}
	span, source := b.InSource(edit.Span), b.Source.Data
	if span.End() > len(source) {
		return nil
	}
	replaced := source[span.Offset:span.End()]
	switch {
	case b.isPython() && bytes.IndexByte(replaced, 0) < 0:
		if edit.Text == "" {
			span = withLoneComma(source, span)
		}
		return &contract.Edit{Span: span, Text: inPython(edit.Text)}
	case !b.isPython() && bytes.Equal(replaced, b.Data[edit.Offset:edit.End()]):
		return &contract.Edit{Span: span, Text: edit.Text}
	}
	return nil
}

// withLoneComma adds to the removal of a dict's only entry the comma that Python allows after it.
func withLoneComma(text []byte, span wire.Span) wire.Span {
	isOnly := bytes.HasSuffix(bytes.TrimSpace(text[:span.Offset]), []byte("{"))
	if isOnly && bytes.HasPrefix(text[span.End():], []byte(",")) {
		span.Length++
	}
	return span
}

var pythonWords = map[string]string{"true": "True", "false": "False", "null": "None"}

// inPython rewrites the JSON in an edit or a sentence as Python prints it.
func inPython(text string) string {
	var out strings.Builder
	for text != "" {
		token := nextToken(text)
		text = text[len(token):]
		isAdjective := strings.HasSuffix(out.String(), "the ") // as in "the true width"
		switch {
		case pythonWords[token] != "" && !isAdjective:
			token = pythonWords[token]
		case len(token) > 1 && token[0] == '"' && !strings.Contains(token, "'"):
			token = "'" + strings.ReplaceAll(token[1:len(token)-1], `\"`, `"`) + "'"
		}
		out.WriteString(token)
	}
	return out.String()
}

// nextToken is the string in double quotes or the word that starts text, or else its first byte.
func nextToken(text string) string {
	if quoted, err := strconv.QuotedPrefix(text); text[0] == '"' && err == nil {
		return quoted
	}
	rest := strings.TrimLeftFunc(text, func(r rune) bool { return r == '_' || unicode.IsLetter(r) })
	return text[:max(len(text)-len(rest), 1)]
}
