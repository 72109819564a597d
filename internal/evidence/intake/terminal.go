package intake

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"hostcheck/checks"
	"hostcheck/contract"
	"hostcheck/contract/wire"
)

// The names of what a terminal showed.
const (
	terminalName    = "terminal output"
	curlName        = "curl -i output"
	curlVerboseName = "curl -v output"
	wgetName        = "wget -S output"
	httpieName      = "HTTPie output"
)

func isTerminalForm(name string) bool {
	return slices.Contains([]string{terminalName, curlName, curlVerboseName, wgetName, httpieName}, name)
}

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
	// closing is the prompt that waits on the paste's last line, if one does.
	closing []byte
	name    string
	found   []piece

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
	if IsMsgpackMap(text) || !holds(first(text, 4096), "HTTP/", "curl", "http") && bytes.ContainsAny(first(text, 4096), "\x00\x01\x02\x03\x04") {
		return nil
	}
	t := &terminal{p: p, text: text, name: terminalName, closing: closingPrompt(text)}
	t.curl = holds(text, "< HTTP/", "* Connected to ", "*   Trying ")
	t.wget = holds(text, "HTTP request sent", "\nConnecting to ") || starts(text, "  HTTP/")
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
		case t.isBodyBeforePrompt(line):
			t.output()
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
		return p.spoilt(Wrong{
			What: "terminal output that holds no reply, only a command or its remarks",
			Fix:  fixNoOutput, Other: true,
		})
	}
	return t.found
}

// isBodyBeforePrompt reports whether the last line, which looks like one prompt, is a short body and then the prompt.
func (t *terminal) isBodyBeforePrompt(line []byte) bool {
	return bytes.Equal(bytes.TrimSpace(line), t.closing) && contentLength(t.response) < len(t.closing) &&
		promptSize(t.closing) < 0 && t.lengthHolds(t.at)
}

func (t *terminal) commandLine(line []byte) bool {
	indent := skipSpace(line, 0)
	size := t.promptSize(line[indent:])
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

var wgetRemark = pattern(`^(?:--\d{4}-\d\d-\d\d |\d{4}-\d\d-\d\d \d\d:\d\d:\d\d |` +
	`Resolving |Connecting to |Reusing existing |HTTP request sent|` +
	`Length: |Location: |Saving to: | +\d+K[ .]+|Username/Password )`)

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
	return starts(start, "HTTP/1", "HTTP/2", "HTTP/3", "< HTTP/") || t.isRemark(line) || t.promptSize(start) >= 0
}

// endsAt reports whether nothing but white space lies between an offset and a boundary.
func (t *terminal) endsAt(at int) bool {
	next := skipSpace(t.text, at)
	if newline := bytes.LastIndexByte(t.text[at:next], '\n'); newline >= 0 && next < len(t.text) {
		next = at + newline + 1
	}
	return t.isBoundary(t.text[next:])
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
		if p.exact && p.wrong == nil {
			p.wrong = nameCutOff(p.body, contentLength(t.response))
		}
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
		p.wrong = &Wrong{What: "a reply that is still compressed", Fix: "Capture it again, with curl --compressed."}
	}
	return body
}

// nameCutOff names a body that ends inside its value, short of its Content-Length. Only
// curl's own error shows that the host broke off, and not the copy.
func nameCutOff(body *checks.Body, length int) *Wrong {
	if body == nil || len(body.Data) >= length || holds(body.Data, "curl: (") {
		return nil
	}
	var broken *wire.SyntaxError
	text := checks.Body{Data: bytes.TrimRight(body.Data, "\r\n")}
	if _, err := text.Parse(text.Format()); !errors.As(err, &broken) || broken.Problem != wire.Truncated {
		return nil
	}
	return &Wrong{
		What: fmt.Sprintf("a truncated reply: its body is cut off after %s, and Content-Length is %d", contract.Plural(len(text.Data), "byte"), length),
		Fix:  "Copy the whole output, or capture it again with curl -i -o FILE. If curl then reports missing bytes, the host broke off.",
		At:   wire.Span{Offset: len(text.Data) - 1, Length: 1},
	}
}
