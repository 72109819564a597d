package intake

import (
	"bytes"
	"unicode/utf8"
)

const fenceName = "a Markdown code block"

// readFences takes the code blocks out of a message to a colleague or an issue.
func readFences(p piece) []piece {
	data := p.body.Data
	start, end := skipSpace(data, 0), len(bytes.TrimRight(data, " \t\r\n"))
	if p.exact || starts(data[start:], "{", "HTTP/") || !holds(data, "`", "~~~") || !utf8.Valid(data) {
		return nil
	}
	if end-start > 2 && data[start] == '`' && data[start+1] != '`' && bytes.IndexByte(data[start+1:], '`') == end-start-2 {
		return []piece{p.inner(fenceName, part(p.body, start+1, end-1))}
	}
	var blocks []piece
	for at := 0; at < len(data); {
		line, next := lineAt(data, at)
		fence, content := openingFence(line)
		if fence == nil {
			at = next
			continue
		}
		start = min(at+content, next)
		if content >= len(line) {
			start = next
		}
		end, at = closingFence(data, start, fence)
		blocks = append(blocks, p.inner(fenceName, part(p.body, start, end)))
	}
	return blocks
}

// readIndented takes off a margin that every line has, as in Markdown's other kind of code block. It needs no name.
func readIndented(p piece) []piece {
	data := p.body.Data
	start := skipSpace(data, 0)
	margin := data[bytes.LastIndexByte(data[:start], '\n')+1 : start]
	if p.exact || len(margin) == 0 || start == len(data) || data[start] == '{' {
		return nil
	}
	for line := range bytes.Lines(data) {
		if indent := skipSpace(line, 0); indent < len(line) {
			margin = first(margin, indent)
		}
		if len(margin) == 0 {
			return nil
		}
	}
	var text decoded
	for at := 0; at < len(data); {
		line, next := lineAt(data, at)
		text.keep(data, at+min(len(margin), len(line)), next)
		at = next
	}
	return []piece{p.inner("", text.body(p.body))}
}

var (
	// A fence on a line of its own may name a language.
	fenceLine = pattern("^(?:\\s*(`{3,})| {0,3}(~{3,})) *[\\w+-]*(?: +\\w+=[^`]*)?\\s*$")
	// Chat programs let a block start within a line, and on the fence's own line.
	fenceInLine = pattern("^(?:[^{\"|`]*\\s)?(```)(?:(?:json|python) )?")
)

// openingFence finds a fence in a line, and where in the line its content starts.
func openingFence(line []byte) (fence []byte, content int) {
	start := first(line, 1024)
	if !holds(start, "```", "~~~") {
		return nil, 0
	}
	if m := fenceLine().FindSubmatch(start); m != nil && len(start) == len(line) {
		return append(m[1], m[2]...), len(line)
	}
	if m := fenceInLine().FindSubmatch(start); m != nil {
		return m[1], len(m[0])
	}
	return nil, 0
}

// closingFence finds where a block ends, and where the text goes on. A block that is never closed runs to the end.
func closingFence(data []byte, at int, fence []byte) (end, next int) {
	for ; at < len(data); at = next {
		var line []byte
		line, next = lineAt(data, at)
		line = bytes.TrimRight(line, " \t")
		if before := bytes.TrimRight(line, string(fence[:1])); len(line)-len(before) >= len(fence) && (fence[0] == '`' || len(trimmed(before)) == 0) {
			return at + len(before), next
		}
		if i := bytes.LastIndex(line, []byte("}``` ")); i >= 0 && !holds(line[i:], `"`) {
			return at + i + 1, next
		}
	}
	return len(data), len(data)
}
