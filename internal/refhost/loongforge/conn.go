package loongforge

import (
	"context"
	"sync"
	"time"

	"hostcheck/checks"
	"hostcheck/contract/wire"
	"hostcheck/internal/refhost"
)

// output is something that a server does on a connection. The zero value is an empty binary frame.
type output struct {
	data  []byte
	text  bool
	close *checks.Close
	delay time.Duration
}

func packed(value any) output { return output{data: wire.Encode(wire.Msgpack, value)} }

func closing(code int) output { return output{close: &checks.Close{Code: code}} }

// crash is how the stock servers report an exception.
func crash(exception string) []output {
	traceback := "Traceback (most recent call last):\n  File \"policy_server.py\", line 42, in handler\n    reply = serve(unpackb(frame))\n" + exception + "\n"
	return []output{
		{data: []byte(traceback), text: true},
		{close: &checks.Close{Code: 1011, Reason: "Internal server error. Traceback included in previous frame."}},
	}
}

// conn is the client's end of a connection. The server works inside Send, so a
// reply is ready before anyone waits for it, however busy the machine is.
type conn struct {
	serve   func(data []byte, text bool) []output
	mutex   sync.Mutex
	queue   []output
	closed  bool
	arrived chan struct{}
}

func newConn(greeting []output, serve func([]byte, bool) []output) *conn {
	c := &conn{serve: serve, arrived: make(chan struct{}, 1)}
	c.push(greeting)
	return c
}

func (c *conn) push(outputs []output) {
	for _, out := range outputs {
		c.queue, c.closed = append(c.queue, out), c.closed || out.close != nil
	}
	select {
	case c.arrived <- struct{}{}:
	default:
	}
}

func (c *conn) Send(_ context.Context, data []byte, text bool) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if !c.closed {
		c.push(c.serve(data, text))
	}
	return nil
}

func (c *conn) pop() (out output, found bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	found = len(c.queue) > 0
	if found {
		out = c.queue[0]
		if out.close == nil {
			c.queue = c.queue[1:]
		}
	}
	return out, found
}

func (c *conn) Receive(ctx context.Context) ([]byte, bool, error) {
	for {
		switch out, found := c.pop(); {
		case found && out.close != nil:
			return nil, false, out.close
		case found && out.delay > 0:
			return out.data, out.text, refhost.Sleep(ctx, out.delay)
		case found:
			return out.data, out.text, nil
		}
		select {
		case <-c.arrived:
		case <-ctx.Done():
			return nil, false, ctx.Err()
		}
	}
}

func (c *conn) Close() error { return nil }
