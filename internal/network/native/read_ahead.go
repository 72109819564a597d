package native

import (
	"context"
	"net"
)

// listeningSocket always has a read open, since only then does the library answer the
// pings of a server's keepalive. A client may be idle for long, while another has its turn.
type listeningSocket struct {
	socket
	// arrived hands over each message, and once the connection has ended its error, until stop is called.
	arrived chan message
	stopped <-chan struct{}
	stop    func()
}

type message struct {
	data []byte
	text bool
	err  error
}

func keepListening(s socket) listeningSocket {
	ctx, stop := context.WithCancel(context.Background())
	listening := listeningSocket{s, make(chan message), ctx.Done(), stop}
	go listening.readAhead()
	return listening
}

func (s listeningSocket) readAhead() {
	var m message
	for {
		if m.err == nil {
			m.data, m.text, m.err = s.read(context.Background()) // Close ends the read
		}
		select {
		case s.arrived <- m:
		case <-s.stopped:
			return
		}
	}
}

func (s listeningSocket) Receive(ctx context.Context) ([]byte, bool, error) {
	select {
	case m := <-s.arrived:
		return m.data, m.text, m.err
	case <-s.stopped:
		return nil, false, classifySocket(net.ErrClosed)
	case <-ctx.Done():
		return nil, false, ctx.Err()
	}
}

func (s listeningSocket) Close() error {
	s.stop()
	return s.socket.Close()
}
