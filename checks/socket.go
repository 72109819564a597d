package checks

import (
	"context"
	"fmt"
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
	// Refused is the HTTP status with which the server refused the handshake, if the dialer could see one.
	Refused int
	// Keyed is true when the handshake carried the user's key, which is never recorded.
	Keyed bool
	// Proxy names the environment variable that would send Python's client through a proxy, which hostcheck ignores.
	Proxy string
	// Pings is nil when no ping was sent: the waits were short, or the connection could not ping.
	Pings *Pings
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
	// AfterGap marks a request that follows calls which the transcript leaves out.
	AfterGap bool
}

// Close is the error with which a [Conn] reports that the server closed it.
type Close struct {
	Code   int    `json:"code"`
	Reason string `json:"reason"`
}

func (c *Close) Error() string { return "the server closed the connection" }

// Pings is how a server answered the WebSocket pings that were sent while it was awaited.
type Pings struct {
	// LongestMs is the longest that a ping went without its pong, and During labels that wait.
	LongestMs int64  `json:"longestMs"`
	During    string `json:"during"`
}

// Refusal is the error of a handshake that got another HTTP status than 101. It unwraps to its [*Failure].
type Refusal struct {
	Status  int
	Failure *Failure
}

// RefuseHandshake is the [Refusal] with a status.
func RefuseHandshake(status int) *Refusal {
	return &Refusal{status, &Failure{Unreachable, fmt.Sprintf("the handshake got HTTP %d, not 101", status)}}
}

func (r *Refusal) Error() string { return r.Failure.Message }
func (r *Refusal) Unwrap() error { return r.Failure }

// Dialer opens WebSocket connections, offering no subprotocol.
type Dialer interface {
	Dial(ctx context.Context, url string) (Conn, error)
}

// HeaderDialer is a [Dialer] that can add headers to the handshake. A browser's cannot.
type HeaderDialer interface {
	DialHeader(ctx context.Context, url string, header Header) (Conn, error)
}

// ProxyFinder is a [Dialer] that can see the environment. A browser's cannot.
type ProxyFinder interface {
	// ProxyVariable names the variable whose proxy Python's websockets would use for a URL, or is "".
	ProxyVariable(url string) string
}

// Conn is an open WebSocket. Its errors are a [*Close], a [*Failure] or the
// context's own. Once a context has ended a call, only Close is called.
type Conn interface {
	Send(ctx context.Context, data []byte, text bool) error
	Receive(ctx context.Context) (data []byte, text bool, err error)
	Close() error
}

// Pinger is a [Conn] that can send WebSocket pings. A browser's cannot.
type Pinger interface {
	// Ping sends a ping and waits for the server's own pong. It is called while a
	// Receive is waiting, one at a time. The end of its context leaves the connection usable.
	Ping(ctx context.Context) error
}
