package native

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/coder/websocket"

	"hostcheck/checks"
	"hostcheck/contract/wire"
	"hostcheck/internal/version"
)

// Dialer is the command's WebSocket transport.
type Dialer struct{}

// Dial opens a WebSocket, with no subprotocol and no compression.
func (d Dialer) Dial(ctx context.Context, url string) (checks.Conn, error) {
	return d.DialHeader(ctx, url, nil)
}

// DialHeader is Dial, with more headers in the handshake.
func (Dialer) DialHeader(ctx context.Context, url string, header checks.Header) (checks.Conn, error) {
	// After a 101 that is not valid, the library waits some seconds for a body, whatever ctx says.
	type dialed struct {
		conn checks.Conn
		err  error
	}
	done := make(chan dialed)
	go func() {
		conn, err := handshake(ctx, url, header)
		select {
		case done <- dialed{conn, err}:
		case <-ctx.Done():
			if err == nil {
				_ = conn.Close() // nobody waits for it any more
			}
		}
	}()
	select {
	case d := <-done:
		return d.conn, d.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func handshake(ctx context.Context, url string, header checks.Header) (checks.Conn, error) {
	sent := http.Header{"User-Agent": {"hostcheck/" + version.Number}}
	for _, field := range header {
		sent.Add(field.Name, field.Value)
	}
	writes := &gatherer{}
	// It follows no redirect: a run contacts one host.
	handshaker := &http.Client{
		Transport:     writes,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	//nolint:bodyclose // the library closes the response's body
	conn, response, err := websocket.Dial(ctx, url, &websocket.DialOptions{HTTPClient: handshaker, HTTPHeader: sent})
	switch {
	case err == nil:
		return newClientSocket(newSocket(conn), writes), nil
	case response == nil:
		return nil, classifySocket(err)
	case response.StatusCode/100 == 3:
		target := wire.Quote(response.Header.Get("Location"))
		message := fmt.Sprintf("the handshake was redirected (HTTP %d) to %s", response.StatusCode, target)
		return nil, &checks.Refusal{Status: response.StatusCode, Failure: &checks.Failure{Kind: checks.Redirected, Message: message}}
	case response.StatusCode != http.StatusSwitchingProtocols:
		return nil, checks.RefuseHandshake(response.StatusCode)
	}
	message := "the handshake's answer is not valid (" + wire.Quote(innermost(err).Error()) + ")"
	return nil, &checks.Failure{Kind: checks.Unreachable, Message: message}
}

func innermost(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}

// classifySocket is [Classify], without the library's trail of "failed to".
func classifySocket(err error) error {
	var closed websocket.CloseError
	if errors.As(err, &closed) {
		return &checks.Close{Code: int(closed.Code), Reason: closed.Reason}
	}
	if failure := Classify(err); failure.Kind != checks.Dropped {
		return failure
	}
	return Classify(innermost(err))
}

type socket struct{ conn *websocket.Conn }

func newSocket(conn *websocket.Conn) socket {
	conn.SetReadLimit(-1) // Receive has the limit
	return socket{conn}
}

func (s socket) Send(ctx context.Context, data []byte, text bool) error {
	kind := websocket.MessageBinary
	if text {
		kind = websocket.MessageText
	}
	if err := s.conn.Write(ctx, kind, data); err != nil {
		return classifySocket(err)
	}
	return nil
}

// Receive reads apart from ctx, because the library drops the connection when
// a read's context ends, and the server would log that as an error. Close ends the read.
func (s socket) Receive(ctx context.Context) ([]byte, bool, error) {
	arrived := make(chan message, 1)
	go func() {
		data, text, err := s.read(context.WithoutCancel(ctx))
		arrived <- message{data, text, err}
	}()
	select {
	case m := <-arrived:
		return m.data, m.text, m.err
	case <-ctx.Done():
		return nil, false, ctx.Err()
	}
}

// Ping works apart from ctx too: the library drops the connection when a ping's context ends while it writes.
func (s socket) Ping(ctx context.Context) error {
	answered := make(chan error, 1)
	go func() { answered <- s.conn.Ping(context.WithoutCancel(ctx)) }()
	select {
	case err := <-answered:
		if err != nil {
			return classifySocket(err)
		}
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s socket) read(ctx context.Context) ([]byte, bool, error) {
	kind, reader, err := s.conn.Reader(ctx)
	if err != nil {
		return nil, false, classifySocket(err)
	}
	data, err := io.ReadAll(io.LimitReader(reader, wire.MaxMessage+1))
	if err != nil {
		return nil, false, classifySocket(err)
	}
	if len(data) > wire.MaxMessage {
		return nil, false, checks.AnswerTooLarge()
	}
	return data, kind == websocket.MessageText, nil
}

// Close says goodbye, and waits only briefly for a server that does not. The
// library gives up on such a server by itself, a few seconds later.
func (s socket) Close() error {
	closed := make(chan error, 1)
	go func() { closed <- s.conn.Close(websocket.StatusNormalClosure, "") }()
	select {
	case err := <-closed:
		return err
	case <-time.After(250 * time.Millisecond):
		return nil
	}
}

// serveSocket joins a client on the network to a reference host. Like the real
// servers, it takes any Origin.
func serveSocket(host checks.Dialer, w http.ResponseWriter, r *http.Request) {
	inner, err := host.Dial(r.Context(), "ws://"+r.Host+r.URL.RequestURI())
	if err != nil {
		status := http.StatusForbidden
		if refusal, hasStatus := errors.AsType[*checks.Refusal](err); hasStatus {
			status = refusal.Status
		}
		http.Error(w, err.Error(), status) // a fault that refuses the handshake
		return
	}
	defer inner.Close()
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return // Accept has answered
	}
	defer func() { _ = conn.CloseNow() }()
	client := newSocket(conn)
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	go func() {
		defer cancel()
		for {
			data, text, err := client.read(ctx)
			if err != nil {
				return
			}
			_ = inner.Send(ctx, data, text) // a close reaches the client through Receive, after what precedes it
		}
	}()
	for {
		data, text, err := inner.Receive(ctx)
		var closed *checks.Close
		if errors.As(err, &closed) {
			_ = conn.Close(websocket.StatusCode(closed.Code), closed.Reason)
		}
		if err != nil || client.Send(ctx, data, text) != nil {
			return
		}
	}
}
