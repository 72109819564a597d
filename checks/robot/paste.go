package robot

import (
	"bytes"
	"errors"
	"regexp"
	"slices"

	spec "hostcheck/contract/robot"
	"hostcheck/contract/wire"
)

// objectStart matches up to the brace of an object that starts a line, or that follows a fence on its line.
var objectStart = regexp.MustCompile("(?m)(?:^|```(?:json)?|^`)[ \\t]*\\{")

// maxPaste is the longest text that is searched. Nobody prints a larger description.
const maxPaste = 1 << 20

// unwrap takes the descriptions out of a terminal session or a message with code
// blocks. A file that has none, or has other messages too, comes back as it is.
func unwrap(file spec.File) []spec.File {
	rest := bytes.TrimSpace(file.Data)
	if len(rest) > maxPaste || bytes.HasPrefix(rest, []byte("{")) && bytes.HasSuffix(rest, []byte("}")) {
		return []spec.File{file}
	}
	var found []spec.File
	var last spec.Format
	for at := objectStart.FindIndex(rest); at != nil; at = objectStart.FindIndex(rest) {
		object, after := cutObject(rest[at[1]-1:])
		format, isDescription := spec.Recognise(file.Name, object)
		switch {
		case !isDescription:
			return []spec.File{file}
		case format == last && (format == spec.EpisodeStats || format == spec.Tasks): // JSON Lines
			lines := &found[len(found)-1]
			lines.Data = append(append(lines.Data, '\n'), object...)
		default:
			found = append(found, spec.File{Name: file.Name, Data: slices.Clip(object)})
		}
		rest, last = after, format
	}
	if found == nil {
		return []spec.File{file}
	}
	return found
}

// cutObject splits text after the JSON value that it starts with. A broken value runs to the end.
func cutObject(text []byte) (object, after []byte) {
	var syntax *wire.SyntaxError
	if _, err := wire.Parse(wire.JSON, text); errors.As(err, &syntax) && syntax.Problem == wire.Trailing {
		return bytes.TrimSpace(text[:syntax.Span.Offset]), text[syntax.Span.Offset:]
	}
	return text, nil
}
