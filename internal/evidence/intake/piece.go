package intake

import (
	"cmp"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/internal/evidence/har"
)

// piece is an input, or what was found inside one.
type piece struct {
	body *checks.Body // nil only with a call or a recording
	// forms names what the piece was found in, from the outside in.
	forms []string
	// call is the request and the response's head, where the text around the piece shows them.
	call *checks.Exchange
	// recording is set for an input that holds many messages.
	recording *har.File
	// role is that of the piece as a document, once a protocol has been chosen.
	role string
	// wrong names a piece that is no message, or a damaged one.
	wrong *Wrong
	// exact marks the very bytes of a message: if they look like a printout, the host sent one.
	exact bool
	// loose marks a program's output, in which other lines may follow a printout.
	loose bool
	// last marks a piece that no form is to read further.
	last bool
	// python is the reading of a printed dict, which body holds as msgpack.
	python *python
}

// inner is the piece that a form found in p.
func (p piece) inner(form string, body *checks.Body) piece {
	p.body, p.forms = body, append(slices.Clip(p.forms), form)
	return p
}

// spoilt is p as something that cannot be read further.
func (p piece) spoilt(w Wrong) []piece {
	p.wrong, p.last = &w, true
	return []piece{p}
}

func recorded(form string, t *checks.Transcript) piece {
	return piece{forms: []string{form}, recording: &har.File{Transcript: t}}
}

// name notes what a piece is, if that is plain without asking a protocol.
func (r *reader) name(p *piece) {
	switch {
	case p.recording != nil || p.wrong != nil:
	case p.body == nil:
		p.wrong = &Wrong{
			What: "the status and headers of a reply, with no body",
			Fix:  "Give the file that has its body too, or capture both in one with curl -i -o FILE.",
		}
	case p.call != nil: // whatever JSON a host sends is its reply
		p.wrong = nameFile(p.body)
	default:
		p.wrong = cmp.Or(nameFile(p.body), r.nameOtherJSON(p.body))
	}
}

// exchange is the piece's call if the paste shows its status, or nil. A body
// that was damaged on its way here is left out, so that the host is not blamed.
func (p *piece) exchange() *checks.Exchange {
	if p.call == nil || p.call.Response == nil {
		return nil
	}
	if p.wrong == nil || p.wrong.Other {
		p.call.Response.Body = p.body
	}
	return p.call
}

// isKnownCall reports whether a protocol has taken the piece's call for one of its own.
func (p *piece) isKnownCall() bool { return p.call != nil && (p.call.Role != "" || p.call.Label != "") }

// startsAsMessage reports whether the piece is JSON's or msgpack's map, or an attempt at one.
func (p *piece) startsAsMessage() bool {
	return p.body != nil && (IsMsgpackMap(p.body.Data) || starts(trimmed(p.body.Data), "{"))
}

func (p *piece) isTraceback() bool { return p.body != nil && starts(trimmed(p.body.Data), "Traceback") }

// readAs words the forms from the inside out, as in "hex in a Markdown code block".
func (p *piece) readAs() string {
	var names []string
	for _, name := range slices.Backward(p.forms) {
		said := name == terminalName && slices.ContainsFunc(names, isTerminalForm)
		if name != "" && !said {
			names = append(names, name)
		}
	}
	return strings.Join(names, " in ")
}
