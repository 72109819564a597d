package native

import (
	"context"
	"net"

	"hostcheck/checks"
)

func dial(ctx context.Context, network, address string) (net.Conn, error) {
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
