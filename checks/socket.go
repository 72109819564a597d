package checks

import (
	"context"
	"time"
)

// Socket is one WebSocket connection, or saved frames that stand for one.
type Socket struct {
	// Role is the connection's part in its protocol. Label names it to a reader.
	Role, Label string
	URL         string
	Via         Via
	Started     time.Time
	Frames      []*Frame
	// Opened is true once the handshake has succeeded.
	Opened bool
	// Close is how the server closed it, and Failure is why the handshake or a
	// wait failed. Both are nil when hostcheck closed it in good order.
	Close   *Close
	Failure *Failure
}

// Frame is one WebSocket message. Its body's source name is its label.
type Frame struct {
	// Role is the frame's part in its protocol. A reply has its request's role.
	Role string
	Sent bool // by the client
	Text bool // a text frame, not a binary one
	At   time.Time
	Body *Body
}

// Close is the error with which a [Conn] reports that the server closed it.
type Close struct {
	Code   int    `json:"code"`
	Reason string `json:"reason"`
}

func (c *Close) Error() string { return "the server closed the connection" }

// Dialer opens WebSocket connections, offering no subprotocol.
type Dialer interface {
	Dial(ctx context.Context, url string) (Conn, error)
}

// Conn is an open WebSocket. Its errors are a [*Close], a [*Failure] or the
// context's own. Once a context has ended a call, only Close is called.
type Conn interface {
	Send(ctx context.Context, data []byte, text bool) error
	Receive(ctx context.Context) (data []byte, text bool, err error)
	Close() error
}
