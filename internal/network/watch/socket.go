package watch

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/coder/websocket"

	"hostcheck/checks"
	"hostcheck/internal/engine"
)

// socket follows one WebSocket, from its handshake to the first close of either side.
type socket struct {
	*decoder
	record   *checks.Socket
	deflates bool
	ended    bool
	// fromClient reads the client's frames, once it has sent any.
	fromClient *frameReader
	// refusal is a close that came in the midst of a client's message, and waits for that message's end.
	refusal *checks.Close

	// sent and received count the messages of the client and the server.
	sent, received int
	// open counts the client's messages that are owed a reply.
	open int
	// skipping is true while calls go unjudged, and blind once all the rest does.
	skipping, blind bool

	// pingedAt is the time of the client's oldest ping that has had no pong.
	pingedAt time.Time
	pings    *checks.Pings
}

func newSocketRecord(d *decoder, c *call) *checks.Socket {
	return &checks.Socket{Label: d.label, URL: d.urlOf(c.request, "ws"), Started: c.Started, Keyed: c.Request.Header.Get("Authorization") != ""}
}

func openSocket(d *decoder, c *call, response *http.Response) *socket {
	extensions := strings.Join(response.Header.Values("Sec-WebSocket-Extensions"), ",")
	s := &socket{decoder: d, record: newSocketRecord(d, c), deflates: strings.Contains(extensions, "permessage-deflate")}
	s.record.Opened = true
	if d.full() {
		s.record, s.blind = nil, true
		return s
	}
	d.emit(Event{Socket: s.record, Handshake: slices.Concat(c.Request.Header, fields(response.Header, nil))}, 0)
	return s
}

// refuseSocket records a handshake that did not succeed.
func refuseSocket(d *decoder, c *call) {
	record, end := newSocketRecord(d, c), &End{At: d.at, Failure: c.Failure}
	if c.Response != nil {
		record.Refused, end.Failure = c.Response.Status, checks.RefuseHandshake(c.Response.Status).Failure
	}
	d.emit(Event{Socket: record, Handshake: c.Request.Header}, 0)
	d.emit(Event{Socket: record, End: end}, 0)
}

func (s *socket) read(in *bufio.Reader, from side) {
	frames := &frameReader{in: in, clock: &s.at, masks: from == fromClient, deflates: s.deflates}
	if from == fromClient {
		s.fromClient = frames
	}
	for !s.ended {
		m, err := frames.next()
		switch {
		case s.ended: // by the other side, while this one was awaited
		case err != nil:
			s.broke(from, err)
			return
		case m.opcode == opClose && from == fromServer:
			s.serverClosed(closeOf(m.data))
			return
		case m.opcode == opClose:
			s.end(nil, nil)
		case m.opcode == opPing && from == fromClient && s.pingedAt.IsZero():
			s.pingedAt = s.at
		case m.opcode == opPong && from == fromServer:
			s.timePing()
		case m.opcode == opText || m.opcode == opBinary:
			s.take(m, from)
			if s.refusal != nil {
				s.end(nil, nil)
			}
		}
	}
}

// serverClosed lets a message that the server refused as too big come to its end, since that is the evidence.
func (s *socket) serverClosed(closed *checks.Close) {
	if closed.Code == int(websocket.StatusMessageTooBig) && s.fromClient != nil && s.fromClient.busy {
		s.refusal = closed
		return
	}
	s.end(closed, nil)
}

func (s *socket) broke(from side, err error) {
	breach, isBreach := errors.AsType[violation](err)
	switch {
	case isBreach && from == fromClient:
		s.giveUp("the client broke the WebSocket protocol: " + string(breach))
		s.end(nil, nil)
	case isBreach:
		s.end(nil, &checks.Failure{Kind: checks.Dropped, Message: "the server broke the WebSocket protocol: " + string(breach)})
	case from == fromServer && s.serverLeft():
		s.end(&checks.Close{Code: int(websocket.StatusAbnormalClosure)}, nil)
	case from == fromServer: // a client that only stopped sending may still get replies
		s.end(nil, nil)
	}
}

func closeOf(payload []byte) *checks.Close {
	if len(payload) < 2 {
		return &checks.Close{Code: int(websocket.StatusNoStatusRcvd)}
	}
	return &checks.Close{Code: int(binary.BigEndian.Uint16(payload)), Reason: strings.ToValidUTF8(string(payload[2:]), "?")}
}

// take records a message, or counts it as unjudged. Judging stops and starts only where every request has
// had its reply, since a request without its reply, or the reverse, would look like the server's fault.
func (s *socket) take(m *message, from side) {
	if from == fromClient && s.open == 0 && s.sent+s.received > 0 {
		s.skipping = s.behind()
	}
	s.blind = s.blind || m.opaque || !s.skipping && s.full()

	frame := &checks.Frame{Sent: from == fromClient, Text: m.opcode == opText, At: s.at}
	var name string
	if frame.Sent {
		s.sent, frame.At = s.sent+1, m.began
		if s.isOwedAReply(m.data) {
			s.open++
		}
		name = fmt.Sprintf("%s, client's message %d", s.label, s.sent)
	} else {
		s.received, s.open = s.received+1, max(s.open-1, 0)
		name = fmt.Sprintf("%s, server's message %d", s.label, s.received)
	}
	if s.skipping || s.blind {
		s.skip(1)
		return
	}
	frame.Body = checks.NewBody(name, m.data)
	s.emit(Event{Socket: s.record, Frame: frame}, 1)
}

// isOwedAReply is false for such messages as the start of an episode, on some wires.
func (s *socket) isOwedAReply(request []byte) bool {
	const longestNotice = 16 << 10 // so that no observation with a picture is parsed here
	if len(request) > longestNotice {
		return true
	}
	body := checks.NewBody("", request)
	return !slices.ContainsFunc(s.contracts, func(c engine.Contract) bool { return c.Unanswered != nil && c.Unanswered(body) })
}

func (s *socket) timePing() {
	if s.pingedAt.IsZero() {
		return
	}
	if waited := s.at.Sub(s.pingedAt).Milliseconds(); s.pings == nil || waited > s.pings.LongestMs {
		s.pings = &checks.Pings{LongestMs: waited, During: fmt.Sprintf("%s, client's message %d", s.label, s.sent)}
	}
	s.pingedAt = time.Time{}
}

func (s *socket) end(closed *checks.Close, failure *checks.Failure) {
	if s.ended {
		return
	}
	s.ended, closed = true, cmp.Or(s.refusal, closed)
	s.timePing()
	if closed != nil && (IsShutdown(closed) || closed.Code == int(websocket.StatusAbnormalClosure)) {
		s.onServerGone()
	}
	end := &End{At: s.at, Close: closed, Failure: failure, Pings: s.pings}
	if s.blind { // the judge has not seen what led to it
		end = &End{}
	}
	if s.record != nil {
		s.emit(Event{Socket: s.record, End: end}, 0)
	}
}

// IsShutdown reports whether a close says that the server is being stopped or restarted.
func IsShutdown(closed *checks.Close) bool {
	code := websocket.StatusCode(closed.Code)
	return code == websocket.StatusGoingAway || code == websocket.StatusServiceRestart
}
