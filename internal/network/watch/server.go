package watch

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/url"
	"os"
	"sync"
	"time"

	"hostcheck/checks"
	"hostcheck/internal/network/native"
)

// server opens connections to the real server.
type server struct {
	url *url.URL
	tls *tls.Config // nil for plain TCP

	mu sync.Mutex
	// spare is the last probe's connection. The next client gets it, since Python's
	// servers log a traceback for a connection that closes with nothing said.
	spare net.Conn
}

const (
	probeLimit = 3 * time.Second
	// spareLife is within the 10 s that websockets gives a client for its handshake.
	spareLife = 8 * time.Second
)

func newServer(config Config) *server {
	s := &server{url: config.Server}
	if isSecure(s.url) {
		s.tls = cmp.Or(config.TLS, &tls.Config{}).Clone()
		s.tls.ServerName, s.tls.NextProtos = s.url.Hostname(), []string{"http/1.1"}
	}
	return s
}

func isSecure(u *url.URL) bool { return u.Scheme == "https" || u.Scheme == "wss" }

func portOf(u *url.URL) string {
	if isSecure(u) {
		return cmp.Or(u.Port(), "443")
	}
	return cmp.Or(u.Port(), "80")
}

func (s *server) dialTCP(ctx context.Context) (net.Conn, error) {
	if conn := s.swapSpare(nil); conn != nil {
		if isQuiet(conn) {
			return conn, nil
		}
		_ = conn.Close()
	}
	return new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(s.url.Hostname(), portOf(s.url)))
}

// isQuiet reports whether the server has neither closed a connection nor spoken on it.
func isQuiet(conn net.Conn) bool {
	_ = conn.SetReadDeadline(time.Now().Add(time.Millisecond))
	_, err := conn.Read(make([]byte, 1))
	_ = conn.SetReadDeadline(time.Time{})
	return errors.Is(err, os.ErrDeadlineExceeded)
}

func (s *server) dial(ctx context.Context) (net.Conn, error) {
	conn, err := s.dialTCP(ctx)
	if err != nil || s.tls == nil {
		return conn, err
	}
	secured := tls.Client(conn, s.tls)
	if err := secured.HandshakeContext(ctx); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return secured, nil
}

// probe says why the server takes no connection, or is nil if it does.
func (s *server) probe(ctx context.Context) *checks.Failure {
	ctx, cancel := context.WithTimeout(ctx, probeLimit)
	defer cancel()
	conn, err := s.dialTCP(ctx)
	if err != nil {
		return native.Classify(err)
	}
	s.swapSpare(conn)
	time.AfterFunc(spareLife, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.spare == conn {
			s.spare = nil
			_ = conn.Close()
		}
	})
	return nil
}

func (s *server) swapSpare(next net.Conn) (last net.Conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	last, s.spare = s.spare, next
	return last
}

func (s *server) dropSpare() {
	if conn := s.swapSpare(nil); conn != nil {
		_ = conn.Close()
	}
}
