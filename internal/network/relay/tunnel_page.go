package relay

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"sync/atomic"

	"hostcheck/checks"
)

// Dial opens a WebSocket to the host through the relay.
func (c Client) Dial(ctx context.Context, url string) (checks.Conn, error) {
	return c.DialHeader(ctx, url, nil)
}

// DialHeader is Dial with a key. Of the headers, the relay sends only Authorization.
func (c Client) DialHeader(ctx context.Context, url string, header checks.Header) (checks.Conn, error) {
	tunnel, err := c.Dialer.Dial(ctx, strings.Replace(c.Endpoint, "http", "ws", 1))
	if err != nil {
		return nil, cmp.Or[error](ctx.Err(), errDown())
	}
	conn := &relayed{tunnel: tunnel, pong: make(chan string, 1)}
	err = conn.send(ctx, jsonMessage(kindDial, dial{url, header.Get("Authorization")}))
	if err == nil {
		_, err = conn.next(ctx)
	}
	if err != nil {
		_ = tunnel.Close() // err says more
		return nil, err
	}
	return conn, nil
}

// relayed is the page's end of a tunnel. A fault of the tunnel itself is [checks.Blocked].
type relayed struct {
	tunnel checks.Conn
	pings  atomic.Int64
	// pong has the number of the ping that was answered last.
	pong chan string
}

func (r *relayed) send(ctx context.Context, m message) error {
	if m.send(ctx, r.tunnel) != nil {
		return cmp.Or[error](ctx.Err(), errDown())
	}
	return nil
}

// next gives the next message that is no pong.
func (r *relayed) next(ctx context.Context) (message, error) {
	for {
		m, err := receive(ctx, r.tunnel)
		var failure *checks.Failure
		switch {
		case errors.As(err, &failure) && failure.Kind == checks.TooLarge:
			return m, failure
		case err != nil:
			return m, cmp.Or[error](ctx.Err(), errDown())
		case m.kind == kindEnd:
			var e end
			_ = json.Unmarshal(m.data, &e) // an empty end is the relay's fault
			return m, e.err()
		case m.kind != kindPing:
			return m, nil
		}
		select {
		case <-r.pong: // of a ping that was given up
		default:
		}
		r.pong <- string(m.data)
	}
}

func (r *relayed) Send(ctx context.Context, data []byte, text bool) error {
	return r.send(ctx, frameMessage(data, text))
}

func (r *relayed) Receive(ctx context.Context) ([]byte, bool, error) {
	m, err := r.next(ctx)
	if err != nil {
		return nil, false, err
	}
	return m.data, m.kind == kindText, nil
}

// Ping has the relay ping the host. The Receive that is waiting meets the answer.
func (r *relayed) Ping(ctx context.Context) error {
	number := strconv.FormatInt(r.pings.Add(1), 10)
	if err := r.send(context.WithoutCancel(ctx), message{kindPing, []byte(number)}); err != nil {
		return err
	}
	for {
		select {
		case answered := <-r.pong:
			if answered == number {
				return nil
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (r *relayed) Close() error { return r.tunnel.Close() }
