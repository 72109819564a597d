package native

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"time"

	"hostcheck/checks"
)

// listened has, by address, a connection on which the server has stayed silent. The next
// request takes it, so that a server never sees one that closes with nothing sent.
var listened sync.Map

// Listen gives up to ten bytes that a server sends unasked.
func (Dialer) Listen(ctx context.Context, address string, wait time.Duration) []byte {
	began := time.Now()
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil
	}
	// A greeting takes a round trip, as connecting did. Setting a deadline fails only on a connection that has closed.
	_ = conn.SetReadDeadline(time.Now().Add(wait + time.Since(began)))
	first, err := io.ReadAll(io.LimitReader(conn, 10))
	_ = conn.SetReadDeadline(time.Time{})
	if len(first) == 0 && errors.Is(err, os.ErrDeadlineExceeded) {
		keep(address, conn)
	} else {
		_ = conn.Close()
	}
	return first
}

// keep offers a connection to the next request, and closes it if none comes.
func keep(address string, conn net.Conn) {
	if older, had := listened.Swap(address, conn); had {
		_ = older.(net.Conn).Close()
	}
	time.AfterFunc(time.Second, func() {
		if listened.CompareAndDelete(address, conn) {
			_ = conn.Close()
		}
	})
}

func dial(ctx context.Context, network, address string) (net.Conn, error) {
	if kept, has := listened.LoadAndDelete(address); has {
		return &greeted{Conn: kept.(net.Conn)}, nil
	}
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return &greeted{Conn: conn}, nil
}

// greeted is a connection that fails as soon as the server's first byte can start
// neither HTTP nor TLS. net/http would wait for the end of a line that never comes.
type greeted struct {
	net.Conn
	heard bool
}

func (g *greeted) Read(buffer []byte) (int, error) {
	n, err := g.Conn.Read(buffer)
	if n == 0 || g.heard {
		return n, err
	}
	g.heard = true
	if first := buffer[0]; first == 0 || first > '~' {
		return 0, checks.NotHTTP(buffer[:n])
	}
	return n, err
}
