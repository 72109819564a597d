//go:build js && wasm

package main

import (
	"context"
	"strings"
	"syscall/js"

	"hostcheck/checks"
	"hostcheck/contract/wire"
)

// dialer is [checks.Dialer] on the browser's WebSocket.
type dialer struct{}

type conn struct{ socket js.Value }

func (dialer) Dial(ctx context.Context, url string) (checks.Conn, error) {
	if strings.HasPrefix(url, "tcp://") {
		return nil, &checks.Failure{Kind: checks.Blocked, Message: "a browser cannot open the plain TCP connection that ZeroMQ needs: " +
			"check this server with the hostcheck command, or give the page its saved messages"}
	}
	c := conn{network().Call("connect", url, wire.MaxMessage)}
	event, err := c.next(ctx)
	if err != nil {
		return nil, err
	}
	if event.Get("kind").String() != "open" {
		return nil, &checks.Failure{Kind: checks.Blocked, Message: "the WebSocket did not open, and a browser does not say why: " +
			"the server may be down, or the browser may refuse this address to this page"}
	}
	return c, nil
}

func (c conn) next(ctx context.Context) (js.Value, error) {
	return await(ctx, c.socket.Call("next"), func() { c.socket.Call("close") })
}

// Send only queues the message. If the server has closed, Receive says so.
func (c conn) Send(ctx context.Context, data []byte, text bool) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	c.socket.Call("send", jsBytes(data), text)
	return nil
}

func (c conn) Receive(ctx context.Context) ([]byte, bool, error) {
	event, err := c.next(ctx)
	if err != nil {
		return nil, false, err
	}
	switch kind := event.Get("kind").String(); kind {
	case "close":
		return nil, false, &checks.Close{Code: event.Get("code").Int(), Reason: event.Get("reason").String()}
	case "too-large":
		return nil, false, checks.AnswerTooLarge()
	default:
		defer event.Delete("data")
		return goBytes(event.Get("data")), kind == "text", nil
	}
}

func (c conn) Close() error {
	c.socket.Call("close")
	return nil
}
