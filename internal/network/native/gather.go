package native

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"sync"
)

// gatherer is the transport of one handshake, and then the connection that it opened. The WebSocket library
// writes a message 4 KiB at a time, and for pictures those system calls would be most of a decision's cost.
type gatherer struct {
	io.ReadWriteCloser
	mutex sync.Mutex
	out   *bufio.Writer
	// holding is true while a message is being written. Otherwise, as for a pong, every write goes out at once.
	holding bool
}

const gatheredBytes = 128 << 10

func (g *gatherer) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if conn, isUpgraded := response.Body.(io.ReadWriteCloser); isUpgraded {
		g.ReadWriteCloser, g.out = conn, bufio.NewWriterSize(conn, gatheredBytes)
		response.Body = g
	}
	return response, nil
}

func (g *gatherer) Write(data []byte) (int, error) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	n, err := g.out.Write(data)
	if err == nil && !g.holding {
		err = g.out.Flush()
	}
	return n, err
}

// hold gathers writes until release is called.
func (g *gatherer) hold() {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.holding = true
}

// release sends what was gathered. As in the library, the end of ctx ends the connection.
func (g *gatherer) release(ctx context.Context) error {
	stop := context.AfterFunc(ctx, func() { _ = g.Close() })
	defer stop()
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.holding = false
	return g.out.Flush()
}
