package loongforge

import (
	"fmt"

	"hostcheck/checks"
	"hostcheck/contract"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
)

// ending says how a connection ended while a frame was due. It is empty when
// that was not the server's doing.
func ending(s *checks.Socket) string {
	switch {
	case s == nil || s.Failure.Ours():
		return ""
	case s.Failure != nil:
		return s.Failure.Message
	case s.Close == nil:
		return ""
	case s.Close.Code == 1006:
		return "the connection broke, with no close frame"
	case s.Close.Reason == "":
		return fmt.Sprintf("the server closed the connection with code %d", s.Close.Code)
	}
	return fmt.Sprintf("the server closed the connection with code %d, %s", s.Close.Code, wire.Quote(s.Close.Reason))
}

// unanswered reports a call that the server left with no reply, and whether it did.
func (c *call) unanswered(o *checks.Outcome) bool {
	how := ending(c.socket)
	if c.reply != nil || how == "" || len(c.surplus) > 0 || c != c.calls[c.answered] {
		return false
	}
	f := contract.Finding{Level: c.kind.level(), Message: c.label() + " got no reply: " + how,
		Fix: "Answer every request with one binary frame, and keep the connection open. The server's log should show what stopped it."}
	if c.kind == kindMalformed {
		f.Fix = fixFatal
	} else if c.socket.Close != nil && c.socket.Close.Code == 1009 {
		f.Fix, f.Code = "Lift the limit on the size of a frame, as the stock server does.", "websockets.serve(handler, max_size=None)"
	}
	c.use(o)
	o.Add(c.request.name(), f)
	return true
}

// lastLine is the line of a text frame to show first.
func (f *frame) lastLine() (wire.Span, string) {
	span := spec.LastLine(f.Body.Data)
	return span, wire.Quote(string(f.Body.Data[span.Offset:min(span.End(), span.Offset+1024)]))
}

// textFinding words a text frame where a binary one was due. what says which one.
func (f *frame) textFinding(level contract.Level, what string) contract.Finding {
	span, line := f.lastLine()
	if spec.IsTraceback(f.Body.Data) {
		return contract.Finding{Level: level, Span: span, Found: line,
			Message: fmt.Sprintf("%s: the server crashed, and sent that traceback in place of %s", line, what),
			Fix:     "Mend the exception. The frame holds the whole traceback."}
	}
	return contract.Finding{Level: level, Span: span, Found: line,
		Message: fmt.Sprintf("%s is a text frame, ending in %s: the client raises on any text frame", what, line),
		Fix:     "Send bytes, not str: one binary frame of msgpack.", Code: "await websocket.send(msgpack.packb(message))"}
}

// arrived reports a missing or text reply at the call's level. It is true when there is a reply to read.
func (c *call) arrived(o *checks.Outcome, what string) bool {
	if c.reply == nil {
		c.unanswered(o)
		return false
	}
	c.use(o)
	if c.crashed() {
		o.In(c.reply.Body, func(fs *contract.Findings) { fs.Add(c.reply.textFinding(c.kind.level(), "the reply to "+what)) })
	}
	return c.said().Exists()
}
