package checks

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"
)

// peer is a WebSocket server that gives its replies in order, and is then silent.
type peer struct {
	dialErr, sendErr error
	stuck            bool  // a send never ends
	replies          []any // each a string or an error
	reads, closes    int
}

func (p *peer) Dial(context.Context, string) (Conn, error) { return p, p.dialErr }

func (p *peer) Send(ctx context.Context, _ []byte, _ bool) error {
	if p.stuck {
		<-ctx.Done()
		return ctx.Err()
	}
	return p.sendErr
}

func (p *peer) Receive(ctx context.Context) ([]byte, bool, error) {
	if p.reads++; p.reads > len(p.replies) {
		<-ctx.Done()
		return nil, false, ctx.Err()
	}
	if err, failed := p.replies[p.reads-1].(error); failed {
		return nil, false, err
	}
	return fmt.Append(nil, p.replies[p.reads-1]), true, nil
}

func (p *peer) Close() error { p.closes++; return nil }

func TestWhatALinkRecords(t *testing.T) {
	call := func(ctx context.Context, l *Link) { l.Call(ctx, "role", "call", []byte("q"), time.Second) }
	receive := func(ctx context.Context, l *Link) { l.Receive(ctx, "role", "greeting", time.Second) }
	linger := func(ctx context.Context, l *Link) { l.Linger(ctx, "role", "last", time.Second) }
	reset := &Failure{Dropped, "reset"}
	for name, c := range map[string]struct {
		peer peer
		use  func(context.Context, *Link)
		want string
	}{
		"a reply":            {peer{replies: []any{"a"}}, call, "call request: q; call reply: a; 1 read, 0 closes"},
		"no reply":           {peer{}, call, "call request: q; timeout; 1 read, 1 close"},
		"a stuck send":       {peer{stuck: true}, call, "call request: q; timeout; 0 reads, 1 close"},
		"a parting word":     {peer{sendErr: reset, replies: []any{"bye"}}, call, "call request: q; call reply: bye; 1 read, 0 closes"},
		"a close":            {peer{replies: []any{&Close{Code: 1011}}}, receive, "close 1011; 1 read, 1 close"},
		"a greeting":         {peer{replies: []any{"hi"}}, receive, "greeting: hi; 1 read, 0 closes"},
		"silence at the end": {peer{}, linger, "1 read, 1 close"},
		"a last frame":       {peer{replies: []any{"z"}}, linger, "last: z; 1 read, 1 close"},
		"a reset at the end": {peer{replies: []any{reset}}, linger, "dropped; 1 read, 1 close"},
		"no handshake":       {peer{dialErr: errors.New("no")}, linger, "blocked; 0 reads, 0 closes"},
	} {
		synctest.Test(t, func(t *testing.T) {
			run := &Run{Transcript: &Transcript{}, Dialer: &c.peer}
			link := run.Dial(t.Context(), "role", "socket", time.Second)
			c.use(t.Context(), link)
			socket, got := run.Transcript.Sockets[0], ""
			for _, frame := range socket.Frames {
				got += fmt.Sprintf("%s: %s; ", frame.Body.Source.Name, frame.Body.Data)
			}
			if socket.Close != nil {
				got += fmt.Sprintf("close %d; ", socket.Close.Code)
			}
			if socket.Failure != nil {
				got += string(socket.Failure.Kind) + "; "
			}
			got += Plural(c.peer.reads, "read") + ", " + Plural(c.peer.closes, "close")
			if got != c.want || socket.Opened != (c.peer.dialErr == nil) || link.Open() != (socket.Opened && c.peer.closes == 0) {
				t.Errorf("%s: got %s; open is %v", name, got, link.Open())
			}
		})
	}
}
