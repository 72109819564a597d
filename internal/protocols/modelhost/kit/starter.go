package kit

import (
	_ "embed"
	"strconv"
	"strings"

	"hostcheck/checks"
	"hostcheck/contract/wire"
	"hostcheck/internal/engine"
)

// starter is a working host as it stands. Its declaration is the one statement that is replaced.
//
//go:embed host.py
var starter string

const (
	declarationStart = "DECLARATION: dict[str, Any] = "
	lineLimit        = 120
)

// Starter is a FastAPI host that serves the transcript's declaration.
func Starter(t *checks.Transcript) (engine.File, error) {
	doc, _, err := declared(t)
	if err != nil {
		return engine.File{}, err
	}
	before, rest, _ := strings.Cut(starter, declarationStart)
	_, after, _ := strings.Cut(rest, "\n}\n")
	var out strings.Builder
	out.WriteString(before)
	writePython(&out, "", declarationStart, doc, "")
	out.WriteString(after)
	return engine.File{Name: "host.py", Type: "text/x-python", Data: []byte(out.String())}, nil
}

// writePython writes a value as whole lines of a Python literal, between a prefix and a suffix.
func writePython(out *strings.Builder, indent, prefix string, v wire.Value, suffix string) {
	line := func(text string) {
		out.WriteString(indent + text)
		if len(indent)+len(text) > lineLimit {
			out.WriteString("  # noqa: E501")
		}
		out.WriteByte('\n')
	}
	switch text, flat := flatPython(v); {
	case flat && (v.Kind() != wire.Array || len(indent+prefix+text+suffix) <= lineLimit):
		line(prefix + text + suffix)
	case v.Kind() == wire.Array:
		line(prefix + "[")
		for _, item := range v.Items() {
			writePython(out, indent+"    ", "", item, ",")
		}
		line("]" + suffix)
	default:
		line(prefix + "{")
		last := map[string]int{} // of a repeated key, the last counts
		for key := range v.Entries() {
			last[key.Text()] = key.Span().Offset
		}
		for key, value := range v.Entries() {
			if last[key.Text()] == key.Span().Offset {
				writePython(out, indent+"    ", strconv.QuoteToASCII(key.Text())+": ", value, ",")
			}
		}
		line("}" + suffix)
	}
}

// flatPython writes a scalar, an empty map or a list of scalars.
func flatPython(v wire.Value) (text string, flat bool) {
	switch v.Kind() {
	case wire.Map:
		return "{}", v.Len() == 0
	case wire.Array:
		var items []string
		for _, item := range v.Items() {
			if item.Kind() == wire.Map || item.Kind() == wire.Array {
				return "", false
			}
			items = append(items, scalarPython(item))
		}
		return "[" + strings.Join(items, ", ") + "]", true
	}
	return scalarPython(v), true
}

// scalarPython copies nothing of the user's but the digits of a number. Go's ASCII string literals are Python's too.
func scalarPython(v wire.Value) string {
	if text, ok := v.Str(); ok {
		return strconv.QuoteToASCII(text)
	}
	if truth, ok := v.Bool(); ok {
		return map[bool]string{true: "True", false: "False"}[truth]
	}
	number, finite := v.Finite()
	integer, whole := v.Int()
	switch {
	case !finite:
		return "None" // also for NaN, which JSON cannot hold
	case v.Format() == wire.JSON:
		return string(v.Raw())
	case whole:
		return strconv.FormatInt(integer, 10)
	}
	return string(wire.Encode(wire.JSON, number))
}
