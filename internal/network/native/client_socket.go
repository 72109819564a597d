package native

import (
	"context"
	"net"
)

// clientSocket always has a read open, since only then does the library answer the
// pings of a server's keepalive. A client may be idle for long, while another has its turn.
type clientSocket struct {
	socket
	writes *gatherer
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

func newClientSocket(s socket, writes *gatherer) clientSocket {
	ctx, stop := context.WithCancel(context.Background())
	client := clientSocket{s, writes, make(chan message), ctx.Done(), stop}
	go client.readAhead()
	return client
}

func (s clientSocket) readAhead() {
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

func (s clientSocket) Send(ctx context.Context, data []byte, text bool) error {
	s.writes.hold()
	err := s.socket.Send(ctx, data, text)
	if unsent := s.writes.release(ctx); err == nil && unsent != nil {
		return classifySocket(unsent)
	}
	return err
}

func (s clientSocket) Receive(ctx context.Context) ([]byte, bool, error) {
	select {
	case m := <-s.arrived:
		return m.data, m.text, m.err
	case <-s.stopped:
		return nil, false, classifySocket(net.ErrClosed)
	case <-ctx.Done():
		return nil, false, ctx.Err()
	}
}

func (s clientSocket) Close() error {
	s.stop()
	return s.socket.Close()
}
