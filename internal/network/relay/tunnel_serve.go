package relay

import (
	"context"
	"encoding/json"

	"hostcheck/checks"
)

// Serve is the relay's end of a tunnel. It dials only what the target covers, and returns
// when either side has gone. The page keeps the deadline: it hangs up when it gives up.
func Serve(ctx context.Context, page checks.Conn, target string, dialer checks.HeaderDialer) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// The page is read apart from the host, so that its leaving also ends a dial or a send that hangs.
	fromPage := make(chan message, 8)
	go func() {
		defer cancel()
		defer close(fromPage)
		for ctx.Err() == nil {
			m, err := receive(ctx, page)
			if err != nil {
				return
			}
			select {
			case fromPage <- m:
			case <-ctx.Done():
			}
		}
	}()
	host, err := open(ctx, <-fromPage, target, dialer)
	if err == nil {
		defer host.Close()
		go toHost(ctx, fromPage, host, page)
		err = toPage(ctx, host, page)
	}
	_ = jsonMessage(kindEnd, endOf(err)).send(ctx, page) // the page has gone
}

func open(ctx context.Context, first message, target string, dialer checks.HeaderDialer) (checks.Conn, error) {
	var asked dial
	if first.kind != kindDial || json.Unmarshal(first.data, &asked) != nil || !(Client{Target: target}).Covers(asked.URL) {
		return nil, blocked("the relay refused the WebSocket: it forwards only to %s", target)
	}
	var header checks.Header
	if asked.Authorization != "" {
		header = checks.Header{{Name: "Authorization", Value: asked.Authorization}}
	}
	return dialer.DialHeader(ctx, asked.URL, header)
}

func toHost(ctx context.Context, fromPage <-chan message, host, page checks.Conn) {
	for m := range fromPage {
		if m.kind != kindPing {
			_ = host.Send(ctx, m.data, m.kind == kindText) // toPage learns why, after what the host said first
			continue
		}
		go func() {
			if pinger, can := host.(checks.Pinger); can && pinger.Ping(ctx) == nil {
				_ = m.send(ctx, page) // the page has gone
			}
		}()
	}
}

// toPage forwards the host's frames, and returns what ended them.
func toPage(ctx context.Context, host, page checks.Conn) error {
	for m := (message{kind: kindOpen}); ; {
		if err := m.send(ctx, page); err != nil {
			return err
		}
		data, text, err := host.Receive(ctx)
		if err != nil {
			return err
		}
		m = frameMessage(data, text)
	}
}
