package policyhost

import (
	"context"
	"sync"

	"hostcheck/checks"
)

// Output is something that a server does: it sends a message or a text, or it closes.
type Output struct {
	// Message is as [wire.Encode] takes it. Status is its HTTP status, if that is not 200.
	Message any
	Status  int
	Text    string
	Close   *checks.Close

	data []byte
}

// Send is the output of one message.
func Send(message any) []Output { return []Output{{Message: message}} }

// Crash is how most WebSocket servers report an exception: a traceback, and a close.
func Crash(exception string) []Output {
	return []Output{
		{Text: "Traceback (most recent call last):\n  File \"server.py\", line 42, in handler\n" + exception + "\n"},
		{Close: &checks.Close{Code: 1011, Reason: "Internal server error. Traceback included in previous frame."}},
	}
}

// conn is the client's end of a connection. The server works inside Send, so a reply is ready before anyone waits for it.
type conn struct {
	host    *host
	mutex   sync.Mutex
	queue   []Output
	arrived chan struct{}
}

func (c *conn) push(outputs []Output) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.queue = append(c.queue, outputs...)
	select {
	case c.arrived <- struct{}{}:
	default:
	}
}

func (c *conn) pop() (out Output, found bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if len(c.queue) == 0 {
		return out, false
	}
	out = c.queue[0]
	if out.Close == nil {
		c.queue = c.queue[1:]
	}
	return out, true
}

func (c *conn) Send(_ context.Context, data []byte, _ bool) error {
	c.push(c.host.serve(data))
	return nil
}

func (c *conn) Receive(ctx context.Context) ([]byte, bool, error) {
	for {
		switch out, found := c.pop(); {
		case found && out.Close != nil:
			return nil, false, out.Close
		case found:
			return c.host.encode(out), out.Text != "", nil
		}
		select {
		case <-c.arrived:
		case <-ctx.Done():
			return nil, false, ctx.Err()
		}
	}
}

func (c *conn) Close() error { return nil }
