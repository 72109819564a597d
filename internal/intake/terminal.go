package intake

import (
	"bytes"
	"errors"
	"slices"

	"hostcheck/checks"
	"hostcheck/contract/wire"
)

// terminal reads what a terminal showed: prompts and commands, the heads that
// curl, HTTPie and wget print, their remarks, and the outputs between them.
type terminal struct {
	p    piece
	text []byte
	at   int
	// curl and wget say which program's remarks to expect.
	curl, wget bool
	// known is set by the first line that only a terminal has.
	known  bool
	prompt []byte // the last one seen; empty but not nil after a sentence
	name   string
	found  []piece

	// What is known of the next output.
	command    command
	sawRequest bool
	response   *checks.Response
	apart      bool // the head went to standard error
}

// maxOutputs bounds the outputs of one paste. The rest of it is then one output.
const maxOutputs = 10_000

// sentence is a line that a script or a person wrote above a message. It has none of JSON's marks, and is no comment.
var sentence = pattern(`^\pL[^{}"]* [^{}"]*$`)

func readTerminal(p piece) []piece {
	text := p.body.Data
	line, _ := lineAt(first(text, 1024), skipSpace(first(text, 1024), 0))
	if isMap(text) || !holds(first(text, 4096), "HTTP/", "curl", "http") && bytes.ContainsAny(first(text, 4096), "\x00\x01\x02\x03\x04") {
		return nil
	}
	t := &terminal{p: p, text: text, name: terminalName}
	t.curl, t.wget = holds(text, "< HTTP/", "* Connected to ", "*   Trying "), holds(text, "HTTP request sent", "\nConnecting to ") || starts(text, "  HTTP/")
	if !p.exact && !p.loose && sentence().Match(line) && holds(text, "\n{", "\nb'") && !starts(line, "Traceback") {
		t.known, t.prompt = true, []byte{}
	}
	if p.call != nil {
		t.command.request = p.call.Request
	}
	for t.at < len(text) {
		line, next := lineAt(text, t.at)
		switch {
		case len(trimmed(line)) == 0:
			t.at = next
		case t.head(line) || t.commandLine(line):
			t.known = true
		case t.isRemark(line):
			t.at, t.known = next, true
		default:
			t.output()
		}
	}
	if t.response != nil {
		t.emit(nil)
	}
	switch {
	case !t.known:
		return nil
	case len(t.found) == 0:
		return p.spoilt(wrong{what: "terminal output that holds no reply, only a command or its remarks", fix: "Copy what the command printed as well, or save it with curl -o FILE.", other: true})
	}
	return t.found
}

func (t *terminal) commandLine(line []byte) bool {
	indent := skipSpace(line, 0)
	size := promptSize(line[indent:])
	if size < 0 {
		return false
	}
	if t.response != nil {
		t.emit(nil)
	}
	t.prompt, t.command, t.sawRequest = bytes.TrimSpace(line[indent:indent+size]), command{}, false
	if holds(t.prompt, ">>>", "In [", "(Pdb)") {
		for _, t.at = lineAt(t.text, t.at); starts(bytes.TrimLeft(t.text[t.at:], " "), "..."); {
			_, t.at = lineAt(t.text, t.at)
		}
		return true
	}
	var words []string
	words, t.at = splitCommand(t.text, t.at+indent+size)
	t.command = parseCommand(words)
	return true
}

var wgetRemark = pattern(`^(?:--\d{4}-\d\d-\d\d |\d{4}-\d\d-\d\d \d\d:\d\d:\d\d |Resolving |Connecting to |Reusing existing |HTTP request sent|Length: |Location: |Saving to: | +\d+K[ .]+|Username/Password )`)

func (t *terminal) isRemark(line []byte) bool {
	return t.curl && (starts(line, "* ", "Note: ") || len(bytes.TrimRight(line, "*<> ")) == 0) || t.wget && wgetRemark().Match(first(line, 100))
}

// isBoundary reports whether text starts with a line that is no part of an output, or is empty.
func (t *terminal) isBoundary(text []byte) bool {
	line, _ := lineAt(first(text, 300), 0)
	start := trimmed(line)
	if len(start) == 0 {
		return len(text) == 0
	}
	return starts(start, "HTTP/1", "HTTP/2", "HTTP/3", "< HTTP/") || t.isRemark(line) || promptSize(start) >= 0
}

// endsAt reports whether nothing but white space lies between an offset and a boundary.
func (t *terminal) endsAt(at int) bool {
	next := skipSpace(t.text, at)
	if newline := bytes.LastIndexByte(t.text[at:next], '\n'); newline >= 0 && next < len(t.text) {
		next = at + newline + 1
	}
	return t.isBoundary(t.text[next:])
}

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
	case end > start && end <= len(t.text) && t.endsAt(end):
	case starts(text, "{") || isMap(text):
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
		inSession := t.prompt != nil && contentLength(t.response) <= end-start+2
		if (inSession || contentLength(t.response) == end-start) && !starts(trimmed(t.text[end:]), ",", "}", "]", ":", `"`, "//", "/*") {
			return end
		}
	}
	if body.Format() == wire.Msgpack {
		return len(t.text)
	}
	return t.outputEnd(start, starts(body.Data, "{'"))
}

// emit ends an output. body is nil if the terminal did not show one.
func (t *terminal) emit(body *checks.Body) {
	p := t.p.inner(t.name, body)
	p.exact, p.loose = t.p.exact || t.command.exact, true
	if t.response != nil || t.command.request.URL != "" {
		p.call = &checks.Exchange{Request: t.command.request, Response: t.response}
	}
	if t.sawRequest && p.call.Request.Header.Get("Authorization") == "" {
		p.call.Bearer = checks.BearerNone
	}
	if t.response != nil {
		piped := t.command.program != "" && !t.command.exact && t.apart
		p.exact, p.last = !piped, t.command.exact || !t.apart
		p.body = t.decode(&p)
	}
	t.found = append(t.found, p)
	t.command, t.response, t.sawRequest = command{program: t.command.program, exact: t.command.exact}, nil, false
}

// decode undoes what HTTP did to the body of the response.
func (t *terminal) decode(p *piece) *checks.Body {
	header, body := t.response.Header, p.body
	if body == nil {
		if status := t.response.Status; contentLength(t.response) == 0 || status == 204 {
			return part(t.p.body, t.at, t.at)
		}
		return nil
	}
	if slices.Contains(header.Values("Transfer-Encoding"), "chunked") {
		if joined := unchunk(body); joined != nil {
			body = joined
		}
	}
	switch encoding := header.Get("Content-Encoding"); {
	case encoding == "" || encoding == "identity" || body.Value().Kind() == wire.Map:
	case starts(body.Data, gzipMagic):
		p.last = false
	case encoding != "gzip" && !starts(trimmed(body.Data), "{", "<"):
		p.wrong = &wrong{what: "a reply that is still compressed", fix: "Capture it again, with curl --compressed."}
	}
	return body
}
