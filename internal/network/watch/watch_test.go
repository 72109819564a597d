package watch

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/coder/websocket"

	"hostcheck/checks"
	"hostcheck/internal/network/native"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func start(t testing.TB, server string, config Config) *Forwarder {
	config.Address, config.Server = "127.0.0.1:0", must(url.Parse(server))
	f := must(Start(t.Context(), config))
	t.Cleanup(f.Close)
	return f
}

func listen(t *testing.T, address string) net.Listener {
	listener := must(new(net.ListenConfig).Listen(t.Context(), "tcp", address))
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

func dial(t *testing.T, address string) (net.Conn, error) {
	return new(net.Dialer).DialContext(t.Context(), "tcp", address)
}

// pair is the two ends of a connection through a forwarder.
func pair(t *testing.T) (near, far *net.TCPConn) {
	listener := listen(t, "127.0.0.1:0")
	f := start(t, "http://"+listener.Addr().String(), Config{})
	near, far = must(dial(t, f.Address())).(*net.TCPConn), must(listener.Accept()).(*net.TCPConn)
	t.Cleanup(func() { _, _ = near.Close(), far.Close() })
	return near, far
}

func TestAnyBytesAndHalfClosesPass(t *testing.T) {
	near, far := pair(t)
	noise := make([]byte, 3<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for _, way := range [][2]*net.TCPConn{{near, far}, {far, near}} {
		sent := append([]byte(get), noise...)
		go func() {
			_, _ = way[0].Write(sent)
			_ = way[0].CloseWrite()
		}()
		if got := must(io.ReadAll(way[1])); !bytes.Equal(got, sent) {
			t.Fatalf("%d bytes came of %d", len(got), len(sent))
		}
	}
}

func TestAResetPassesAsOne(t *testing.T) {
	near, far := pair(t)
	must(near.Write([]byte("x")))
	must(far.Read(make([]byte, 1)))
	reset(far)
	if _, err := io.ReadAll(near); !errors.Is(err, syscall.ECONNRESET) {
		t.Errorf("got %v", err)
	}
}

func TestCallsKeepTheirOrderAcrossConnections(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	f := start(t, server.URL, Config{})
	const calls = 300
	for i := range calls {
		must(native.HTTP{}.RoundTrip(t.Context(), &checks.Request{Method: "GET", URL: fmt.Sprintf("http://%s/%d", f.Address(), i)}))
	}
	for i := range calls {
		if event, _ := f.Next(); event.Exchange.Request.URL != fmt.Sprintf("%s/%d", server.URL, i) {
			t.Fatalf("call %d is %s", i, event.Exchange.Request.URL)
		}
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never " + what)
		}
	}
}

func TestAServerThatIsDownLooksDown(t *testing.T) {
	listener := listen(t, "127.0.0.1:0")
	address := listener.Addr().String()
	_ = listener.Close()
	f := start(t, "ws://"+address, Config{})
	refuses := func() bool {
		conn, err := dial(t, f.Address())
		if err == nil {
			_ = conn.Close()
		}
		return errors.Is(err, syscall.ECONNREFUSED)
	}
	if !refuses() || f.Counts().Down == nil {
		t.Fatalf("it took a connection, with %+v", f.Counts())
	}
	listener = listen(t, address)
	eventually(t, "up", func() bool { return !refuses() })
	_ = listener.Close()
	eventually(t, "down again", refuses)
}

func TestItDoesNotForwardToItself(t *testing.T) {
	address := listen(t, "127.0.0.1:0").Addr().String()
	server := must(url.Parse("http://" + strings.Replace(address, "127.0.0.1", "localhost", 1)))
	if _, err := Start(t.Context(), Config{Address: address, Server: server}); err == nil || !strings.Contains(err.Error(), "would listen on") {
		t.Errorf("got %v", err)
	}
}

func echo(w http.ResponseWriter, r *http.Request) {
	conn := must(websocket.Accept(w, r, &websocket.AcceptOptions{CompressionMode: websocket.CompressionContextTakeover}))
	defer func() { _ = conn.CloseNow() }()
	conn.SetReadLimit(-1)
	for {
		kind, data, err := conn.Read(r.Context())
		if err != nil || conn.Write(r.Context(), kind, data) != nil {
			return
		}
	}
}

func TestACompressedSocketOverTLS(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(echo))
	defer server.Close()
	f := start(t, server.URL, Config{TLS: server.Client().Transport.(*http.Transport).TLSClientConfig})
	options := &websocket.DialOptions{CompressionMode: websocket.CompressionContextTakeover}
	conn, _, err := websocket.Dial(t.Context(), "ws://"+f.Address(), options) //nolint:bodyclose // the library does
	must(conn, err).SetReadLimit(-1)
	long := bytes.Repeat([]byte("0123456789"), 10000)
	for range 2 {
		must(0, conn.Write(t.Context(), websocket.MessageBinary, long))
		if _, got, err := conn.Read(t.Context()); err != nil || !bytes.Equal(got, long) {
			t.Fatal(err)
		}
	}
	must(0, conn.Close(websocket.StatusNormalClosure, ""))
	f.Close()
	const call = ">01234567890123456789 | <01234567890123456789 | "
	if got := story(f.recorder); got != "open | "+call+call+"end" {
		t.Error(got)
	}
}

func TestAnUntrustedServerTurnsTheClientAway(t *testing.T) {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	f := start(t, server.URL, Config{})
	if conn, err := dial(t, f.Address()); err == nil {
		_, _ = io.ReadAll(conn)
		_ = conn.Close()
	}
	if why := f.Counts().WhyTurnedAway; why == nil || !strings.Contains(why.Message, "not trusted") {
		t.Errorf("got %v", why)
	}
}

func TestOnlyTheTargetAndHostAreReaddressed(t *testing.T) {
	const decoy = "GET /x HTTP/1.1\r\nHost: w\r\n\r\n"
	requests := func(base, host string) string {
		return "POST " + base + "/a?b=c HTTP/1.1\r\nx-odd:  1\r\nhost: " + host + "\r\nContent-Length: 28\r\n\r\n" + decoy +
			"POST " + base + "/b HTTP/1.1\r\n" + chunked +
			"GET /base/c HTTP/1.1\r\nHost: " + host + "\r\nUpgrade: WebSocket\r\n\r\n" + decoy
	}
	for server, want := range map[string]string{
		"https://model.invalid/base/": requests("/base", "model.invalid"),
		"http://127.0.0.1:1/base":     requests("/base", "w"),
		"ws://model.invalid:8000":     requests("", "model.invalid:8000"),
	} {
		var got strings.Builder
		if (readdresser{must(url.Parse(server))}).copy(&got, strings.NewReader(requests("", "w"))); got.String() != want {
			t.Errorf("%s: got %q", server, got.String())
		}
	}
	if got := targetAt(must(url.Parse("ws://h/ws/?key=k")), "/"); got != "/ws/?key=k" {
		t.Error(got)
	}
}
