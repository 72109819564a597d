package policywire

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"hostcheck/checks"
	"hostcheck/contract"
	"hostcheck/contract/decision"
	"hostcheck/contract/wire"
)

// Call is a request and what came of it. Saved input may lack either message.
type Call struct {
	Kind           Kind
	Request, Reply *checks.Body
	// Text is true if the reply is a text frame.
	Text bool
	// Status is that of an HTTP reply, or 0.
	Status int
	// Close is how the server closed the connection in place of a reply, and Failure why else none came.
	Close   *checks.Close
	Failure *checks.Failure
	// Declaration is the one that holds for the call. It may be absent.
	Declaration wire.Value

	// timing has the decision's label, episode and times.
	timing checks.Decision
	// silent is true if no reply is due.
	silent bool
	// busy is true if the HTTP status says that the server has no room.
	busy bool
	// These are set by [Wire.read].
	raised           string
	rows             *decision.Numbers
	decoding, action contract.Findings
}

// read decodes the reply, and finds its error or its actions.
func (w *Wire) read(c *Call) *Call {
	c.raised = w.raised(c)
	if c.Reply == nil || c.raised != "" || c.Text && c.Kind != Infer && c.Kind != Hello {
		return c
	}
	if c.Text {
		c.decoding.Add(contract.Finding{
			Level: contract.Fail, Span: wire.Span{Length: len(c.Reply.Data)},
			Message: "a text frame came, ending in " + lastLine(string(c.Reply.Data)) + ": the client unpacks only binary frames",
			Fix:     "Send bytes, not str: one binary frame of msgpack.",
		})
		return c
	}
	w.decode(c.Reply, &c.decoding)
	if c.Kind == Infer && !c.decoding.Failed() {
		c.rows = w.Actions(c, &c.action)
	}
	return c
}

func (w *Wire) raised(c *Call) string {
	if w.Raised != nil {
		if words := w.Raised(c); words != "" {
			return words
		}
	}
	switch {
	case c.Reply != nil && isTraceback(c.Reply):
		return string(c.Reply.Data)
	case c.Reply != nil && c.Status >= 300:
		return fmt.Sprintf("HTTP %d: %.500s", c.Status, bytes.TrimSpace(c.Reply.Data))
	}
	return ""
}

// decode finds what keeps a message from being unpacked.
func (w *Wire) decode(body *checks.Body, fs *contract.Findings) {
	if body.Defect != nil {
		fs.Add(*body.Defect)
		return
	}
	if body.Printed {
		return // a printout shows values, and not how they travelled
	}
	v, err := body.Parse(w.Codec.Format)
	syntax, isSyntax := errors.AsType[*wire.SyntaxError](err)
	switch {
	case err == nil && w.Codec.Review != nil:
		w.Codec.Review(fs, v)
	case isSyntax && body.Value().Kind() == wire.Map:
		fs.Add(contract.Finding{
			Level: contract.Fail, Span: wire.Span{Length: len(body.Data)},
			Message: fmt.Sprintf("the message is %s, and the other end reads %s", body.Format(), w.Codec.Format),
			Fix:     fmt.Sprintf("Send %s.", w.Codec.Format),
		})
	case isSyntax:
		fs.Syntax(syntax)
	}
}

func isTraceback(body *checks.Body) bool {
	return bytes.HasPrefix(bytes.TrimSpace(body.Data), []byte("Traceback (most recent call last):"))
}

// lastLine quotes the line of a text that says most, which in a traceback names the exception.
func lastLine(text string) string {
	text = strings.TrimSpace(text)
	line := text[strings.LastIndexByte(text, '\n')+1:]
	return fmt.Sprintf("%.300q", line)
}

// served reports whether the call brought actions that a client could use.
func (c *Call) served() bool { return c.rows != nil && !c.action.Failed() }

// ending says why no reply came. It is empty if one did, or if that was not the server's doing.
func (c *Call) ending() string {
	switch {
	case c.Reply != nil || c.Failure.Ours():
		return ""
	case c.Failure != nil:
		return c.Failure.Message
	case c.Close != nil:
		return strings.TrimSpace(fmt.Sprintf("the server closed the connection with code %d %.200s", c.Close.Code, c.Close.Reason))
	}
	return ""
}

// newCall is a call that has only its request, which may be nil.
func (w *Wire) newCall(request *checks.Body) *Call {
	c := &Call{Kind: Infer, Request: request}
	if request != nil {
		c.Kind, c.silent = w.KindOf(request.Value()), w.isUnanswered(request.Value())
		c.timing.Label = strings.TrimSuffix(request.Source.Name, " request")
	}
	return c
}

func (w *Wire) frameCall(request *checks.Frame) *Call {
	c := w.newCall(request.Body)
	c.timing.Started, c.timing.AfterGap = request.At, request.AfterGap
	return c
}

func (c *Call) answer(reply *checks.Frame) {
	c.Reply, c.Text = reply.Body, reply.Text
	c.timing.Label = cmp.Or(c.timing.Label, reply.Body.Source.Name)
	if started := c.timing.Started; !started.IsZero() && !reply.At.Before(started) {
		// A browser's clock is coarse, and zero would mean "not timed".
		c.timing.Elapsed = max(reply.At.Sub(started), time.Microsecond)
	}
}

// end gives a call that has no reply the end of its socket.
func (c *Call) end(s *checks.Socket) {
	c.Close, c.Failure = s.Close, s.Failure
	c.timing.Missed = s.Failure != nil && s.Failure.Kind == checks.TimedOut
}

func (w *Wire) exchangeCall(x *checks.Exchange) *Call {
	c := w.newCall(x.Request.Body)
	c.Reply, c.Status, c.Failure = x.Body(), x.Status(), x.Failure
	c.busy = x.Response != nil && x.Unheeded()
	// HTTP has no connection to tell clients by. The first decision of a run names none, and is the first client's.
	_, client, _ := strings.Cut(x.Label, " of client ")
	c.timing.Label, c.timing.Episode = x.Label, "client "+cmp.Or(client, "1")
	c.timing.Time(x)
	return c
}
