package intake

import (
	"bytes"
	"errors"

	"hostcheck/checks"
	"hostcheck/contract/wire"
)

// label is what a notebook, a log or print(r.status_code, …) puts before a
// printout. Other text before JSON stays a mistake in that JSON.
var label = pattern(`^(?:(Out ?\[\d+\]:\s*)|([1-5]\d\d +)(?:\{|b['"])|(\w[\w .,:/|\[\]-]*[:= ] *)(?:\{b?'|b'))`)

func labelSize(text []byte) int {
	m := label().FindSubmatch(first(text, 200))
	if m == nil {
		return 0
	}
	return len(m[1]) + len(m[2]) + len(m[3])
}

// startsMessage reports whether a line is the first of a message that a program printed.
func startsMessage(line []byte) bool {
	return starts(line, "{", "b'", `b"`, "Out[", "00000000") || holds(first(line, 200), "{", "b'") && labelSize(line) > 0
}

// outputEnd finds the boundary after an output, or else the next line that starts a message.
func (t *terminal) outputEnd(start int, orMessage bool) int {
	for at := start; at < len(t.text); {
		line, next := lineAt(t.text, at)
		if t.isBoundary(t.text[at:]) || at > start && orMessage && startsMessage(line) {
			return at
		}
		// An output with no line end has the next prompt straight after it.
		if i := bytes.Index(line, t.prompt); len(t.prompt) > 2 && i > 0 {
			return at + i
		}
		if before, found := bytes.CutSuffix(bytes.TrimRight(line, " "), t.prompt); found && len(t.prompt) > 0 && len(before) > 0 && next == len(t.text) {
			return at + len(before)
		}
		at = next
	}
	return len(t.text)
}

// output takes the output that starts on this line.
func (t *terminal) output() {
	start := skipSpace(t.text, t.at)
	if size := labelSize(t.text[start:]); size > 0 && t.response == nil && !t.command.exact {
		start, t.known = start+size, true
	}
	text := t.text[start:]
	end := start + contentLength(t.response)
	switch {
	case len(t.found) >= maxOutputs:
		end = len(t.text)
	case t.lengthHolds(start):
	case starts(text, "{") || IsMsgpackMap(text):
		end = t.messageEnd(start)
	case starts(text, gzipMagic):
		end = len(t.text)
	case t.skipsTo(start):
		return
	default:
		end = t.outputEnd(start, t.known && t.response == nil && !starts(text, `"`, "[", "Traceback"))
	}
	if end <= start {
		_, end = lineAt(t.text, start)
	}
	t.emit(part(t.p.body, start, end))
	t.at = end
}

// lengthHolds reports whether Content-Length says where the output at start ends. It does not once
// the body has been edited, and a shorter body then leaves it reaching into the next prompt.
func (t *terminal) lengthHolds(start int) bool {
	end := start + contentLength(t.response)
	if end <= start || end > len(t.text) || !t.endsAt(end) {
		return false
	}
	meetsPrompt := len(t.prompt) > 0 && t.text[end-1] != '\n' && bytes.HasPrefix(t.text[end:], t.prompt)
	if !starts(t.text[start:], "{") || meetsPrompt {
		return true
	}
	var broken *wire.SyntaxError
	if _, err := wire.Parse(wire.JSON, t.text[start:end]); !errors.As(err, &broken) {
		return true
	}
	if broken.Problem == wire.Trailing {
		return !t.promptFollows(start + len(bytes.TrimRight(t.text[start:start+broken.Span.Offset], " \t\r\n")))
	}
	return t.outputEnd(start, false) >= end
}

// skipsTo steps over remarks that we do not know, between a head and the JSON that has the length it gives.
func (t *terminal) skipsTo(start int) bool {
	size := contentLength(t.response)
	if size <= 0 {
		return false
	}
	next := t.outputEnd(start, true)
	if !starts(t.text[next:], "{") || next+size > len(t.text) || !t.endsAt(next+size) {
		return false
	}
	t.at = next
	return true
}

// messageEnd finds the end of a JSON or msgpack value. What follows it is left
// to fail with it unless it is plainly the terminal's.
func (t *terminal) messageEnd(start int) int {
	body := checks.Body{Data: t.text[start:]}
	var broken *wire.SyntaxError
	if _, err := body.Parse(body.Format()); !errors.As(err, &broken) {
		return len(t.text)
	}
	if broken.Problem == wire.Trailing {
		end := start + broken.Span.Offset
		if body.Format() == wire.JSON {
			end = start + len(bytes.TrimRight(t.text[start:end], " \t\r\n"))
		}
		if t.endsAt(end) && (body.Format() == wire.JSON || skipSpace(t.text, end) < len(t.text) || contentLength(t.response) < 0) {
			return end
		}
		if t.isOtherOutput(start, end) {
			t.known = true
			return end
		}
	}
	if body.Format() == wire.Msgpack {
		return len(t.text)
	}
	return t.outputEnd(start, starts(body.Data, "{'"))
}

// isOtherOutput reports whether what follows the value between start and end is no part of the
// message, such as the first line of a prompt or what curl -w adds.
func (t *terminal) isOtherOutput(start, end int) bool {
	if starts(trimmed(t.text[end:]), ",", "}", "]", ":", `"`, "//", "/*") {
		return false
	}
	declared := start + contentLength(t.response)
	if declared == end || starts(t.text[start:], "{") && t.promptFollows(end) {
		return true
	}
	if declared > end+2 && declared <= len(t.text) {
		if rest, _ := lineAt(t.text, declared); len(trimmed(rest)) == 0 || IsMsgpackMap(t.text[start:]) {
			return false // the host counted it
		}
	}
	return t.prompt != nil || t.closing != nil && starts(bytes.TrimLeft(t.text[end:], " \r"), "\n")
}
