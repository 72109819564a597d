// Package zeromq is the command's transport for tcp:// URLs: ZeroMQ's REQ/REP, with no security mechanism.
package zeromq

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"

	"hostcheck/checks"
	"hostcheck/contract/wire"
	"hostcheck/internal/network/native"
)

// Scheme is that of a ZeroMQ address.
const Scheme = "tcp"

// Dialer opens a REQ socket to a tcp:// URL, and a WebSocket to any other.
type Dialer struct{ native.Dialer }

// Dial connects once. Unlike a ZeroMQ socket it never reconnects, so no request is sent twice.
func (d Dialer) Dial(ctx context.Context, address string) (checks.Conn, error) {
	return d.DialHeader(ctx, address, nil)
}

// DialHeader is Dial. ZeroMQ has no place for the header.
func (d Dialer) DialHeader(ctx context.Context, address string, header checks.Header) (checks.Conn, error) {
	if !strings.HasPrefix(address, Scheme+"://") {
		return d.Dialer.DialHeader(ctx, address, header)
	}
	parsed, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	tcp, err := new(net.Dialer).DialContext(ctx, "tcp", parsed.Host)
	if err != nil {
		return nil, native.Classify(err)
	}
	defer context.AfterFunc(ctx, func() { _ = tcp.Close() })()
	opened, err := open(tcp, zmq4.Req)
	if err != nil {
		_ = tcp.Close()
		return nil, &checks.Failure{Kind: checks.Unreachable, Message: "the port is no ZeroMQ REP socket, or wants CURVE or PLAIN security"}
	}
	return opened, nil
}

// conn is either end of a REQ/REP pair.
type conn struct {
	*zmq4.Conn
	tcp net.Conn
}

// open shakes hands. The library panics at a handshake that is cut short, or that names an unknown type of socket.
func open(tcp net.Conn, kind zmq4.SocketType) (c conn, err error) {
	defer func() {
		if problem := recover(); problem != nil {
			err = fmt.Errorf("the handshake is not valid: %v", problem)
		}
	}()
	c.tcp = tcp
	c.Conn, err = zmq4.Open(&boundedHandshake{Conn: tcp}, null.Security(), kind, nil, false, nil)
	return c, err
}

// boundedHandshake refuses a first command of 64 KiB or more, or of several frames.
// The library would allocate any size that a peer names.
type boundedHandshake struct {
	net.Conn
	seen []byte
}

func (h *boundedHandshake) Read(buffer []byte) (int, error) {
	const greeting, highDigits = 64, 6 // the command's flags follow the greeting, and then come 8 bytes of size
	n, err := h.Conn.Read(buffer)
	h.seen = append(h.seen, buffer[:n]...)
	if len(h.seen) <= greeting+highDigits {
		return n, err
	}
	flags, size := h.seen[greeting], h.seen[greeting+1:][:highDigits]
	hasMore, isLarge := flags&flagMore != 0, flags&flagLong != 0 && slices.Max(size) > 0
	if hasMore || isLarge {
		return 0, errors.New("the first command is too long")
	}
	return n, err
}

// Send puts the empty delimiter in front of the message.
func (c conn) Send(ctx context.Context, data []byte, _ bool) error {
	defer context.AfterFunc(ctx, func() { _ = c.Close() })()
	if err := c.SendMsg(zmq4.NewMsgFrom(nil, data)); err != nil {
		return native.Classify(err)
	}
	return nil
}

// Receive gives the part that follows the delimiter, as pyzmq's recv does.
func (c conn) Receive(ctx context.Context) (data []byte, text bool, err error) {
	defer context.AfterFunc(ctx, func() { _ = c.Close() })()
	parts, err := c.readParts()
	if err != nil {
		return nil, false, native.Classify(err)
	}
	if len(parts) != 2 || len(parts[0]) > 0 {
		return nil, false, &checks.Failure{Kind: checks.Dropped, Message: "the ZeroMQ message is not an empty delimiter and one part"}
	}
	return parts[1], false, nil
}

// The flags of a ZMTP frame.
const (
	flagMore = 1 << iota
	flagLong
	flagCommand
)

// readParts reads a message of up to three parts. The library's reader would allocate any size that a peer names.
func (c conn) readParts() (parts [][]byte, err error) {
	for more := true; more && len(parts) < 3; {
		var flags [1]byte
		var size [8]byte
		_, errFlags := io.ReadFull(c.tcp, flags[:])
		digits := size[7:]
		if flags[0]&flagLong != 0 {
			digits = size[:]
		}
		_, errSize := io.ReadFull(c.tcp, digits)
		length := binary.BigEndian.Uint64(size[:])
		if errors.Join(errFlags, errSize) != nil {
			return nil, io.ErrUnexpectedEOF
		}
		if length > wire.MaxMessage {
			return nil, checks.AnswerTooLarge()
		}
		part := make([]byte, length)
		if _, err := io.ReadFull(c.tcp, part); err != nil {
			return nil, err
		}
		if flags[0]&flagCommand == 0 {
			parts, more = append(parts, part), flags[0]&flagMore != 0
		}
	}
	return parts, nil
}

// Serve is a REP socket in front of a reference host, until ctx ends.
func Serve(ctx context.Context, listener net.Listener, host checks.Dialer) error {
	defer context.AfterFunc(ctx, func() { _ = listener.Close() })()
	for {
		tcp, err := listener.Accept()
		if ctx.Err() != nil {
			return nil
		}
		if err != nil {
			return err
		}
		go func() { _ = serveClient(ctx, tcp, host) }() // the client has gone, or a fault has dropped it
	}
}

func serveClient(ctx context.Context, tcp net.Conn, host checks.Dialer) error {
	defer tcp.Close()
	defer context.AfterFunc(ctx, func() { _ = tcp.Close() })()
	inner, err := host.Dial(ctx, Scheme+"://"+tcp.LocalAddr().String())
	if err != nil {
		return err
	}
	defer inner.Close()
	client, err := open(tcp, zmq4.Rep)
	for err == nil {
		err = pass(ctx, client, inner)
		if err == nil {
			err = pass(ctx, inner, client)
		}
	}
	return err
}

func pass(ctx context.Context, from, to checks.Conn) error {
	data, _, err := from.Receive(ctx)
	if err != nil {
		return err
	}
	return to.Send(ctx, data, false)
}
