package watch

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"sync"
	"time"

	"hostcheck/internal/network/native"
)

const (
	readSize = 256 << 10
	// drainLimit is how long a peer has to take the last bytes of one that has gone.
	drainLimit = time.Second
)

var buffers = sync.Pool{New: func() any { return new([readSize]byte) }}

// forward joins a client to the server until both have finished.
func (f *Forwarder) forward(client net.Conn, label string) {
	server, err := f.server.dial(f.cut)
	if err != nil {
		if f.cut.Err() == nil {
			f.turnAway(native.Classify(err))
			f.doubtServer()
		}
		reset(client)
		return
	}
	t := &tap{copies: f.copies, decoder: newDecoder(f.recorder, f.server.url, label, f.doubtServer)}
	hangUp := func() {
		t.close() // first, so that neither peer is seen to have hung up
		_ = client.Close()
		_ = server.Close()
	}
	defer hangUp()
	defer context.AfterFunc(f.cut, hangUp)()

	requests := copyBytes
	if needsReaddressing(f.server.url) {
		requests = readdresser{f.server.url}.copy
	}
	var both sync.WaitGroup
	both.Go(func() { pump(server, &tapped{Conn: client, tap: t, from: fromClient}, requests) })
	pump(client, &tapped{Conn: server, tap: t, from: fromServer}, copyBytes)
	both.Wait()
}

// pump copies one direction, and passes on the way it ended: a half-close as one, and a reset as one.
func pump(to net.Conn, from *tapped, copyAll func(io.Writer, io.Reader)) {
	copyAll(to, from)
	switch {
	case from.err == nil: // the write failed, and the other pump may still have that peer's last words
		_ = from.SetDeadline(time.Now().Add(drainLimit))
	case errors.Is(from.err, io.EOF):
		if half, canHalfClose := to.(interface{ CloseWrite() error }); canHalfClose {
			_ = half.CloseWrite()
		}
	default:
		reset(to)
	}
}

// copyBytes copies until either side fails.
func copyBytes(to io.Writer, from io.Reader) {
	buffer := buffers.Get().(*[readSize]byte)
	defer buffers.Put(buffer)
	_, _ = io.CopyBuffer(struct{ io.Writer }{to}, struct{ io.Reader }{from}, buffer[:]) // wrapped, so that the buffer is used
}

func reset(conn net.Conn) {
	if secured, isTLS := conn.(*tls.Conn); isTLS {
		conn = secured.NetConn()
	}
	if tcp, isTCP := conn.(*net.TCPConn); isTCP {
		_ = tcp.SetLinger(0)
	}
	_ = conn.Close()
}

// tapped is a connection whose reads are copied to a tap. The copy is queued before the
// bytes are passed on, so an answer is never ahead of what it answers.
type tapped struct {
	net.Conn
	tap  *tap
	from side
	err  error // of the last read
}

func (c *tapped) Read(buffer []byte) (int, error) {
	if c.err != nil {
		return 0, c.err
	}
	n, err := c.Conn.Read(buffer)
	c.err = err
	c.tap.add(chunk{from: c.from, at: now(), data: buffer[:n], err: err})
	return n, err
}

// now is the time in whole microseconds, which survive a saved run.
func now() time.Time { return time.Now().Truncate(time.Microsecond) }
