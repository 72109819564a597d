package main

import (
	"context"
	"errors"
	"io"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"hostcheck/checks"
	"hostcheck/internal/network/native"
)

func asSocket(url string) string { return strings.Replace(url, "http", "ws", 1) }

var key = checks.Header{{Name: "Authorization", Value: "Api-Key example-key"}}

// echoWithKey echoes two frames to a client that has the key, and closes.
func echoWithKey(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Authorization") != key[0].Value {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	for range 2 {
		kind, data, _ := conn.Read(r.Context())
		_ = conn.Write(r.Context(), kind, data)
	}
	_ = conn.Close(websocket.StatusInternalError, "enough")
}

// converse lists all that a dialer sees of that server.
func converse(t *testing.T, dialer checks.HeaderDialer, url string) []any {
	t.Helper()
	_, refusal := dialer.DialHeader(t.Context(), url, nil)
	conn, err := dialer.DialHeader(t.Context(), url, key)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	seen := []any{refusal}
	go func() {
		if err := conn.(checks.Pinger).Ping(t.Context()); err != nil {
			t.Error(err)
		}
		_ = conn.Send(t.Context(), []byte{0x80, 0xff}, false)
		_ = conn.Send(t.Context(), []byte("é"), true)
	}()
	for range 3 {
		data, text, err := conn.Receive(t.Context())
		seen = append(seen, data, text, err)
	}
	return seen
}

func TestARelayedSocketIsWhatTheCommandSees(t *testing.T) {
	host, _ := serve(t, echoWithKey)
	url := asSocket(host.URL)
	want := converse(t, native.Dialer{}, url)
	for _, target := range []string{host.URL, url + "?key=a"} {
		client := relayTo(t, target)
		if got := converse(t, client, url); !reflect.DeepEqual(got, want) || strings.Contains(client.Target, "key") {
			t.Errorf("through %s: got %v, want %v", client.Target, got, want)
		}
	}
}

func TestTunnelGuards(t *testing.T) {
	host, count := serve(t, echoWithKey)
	other, strayed := serve(t, echoWithKey)
	base := asSocket(host.URL) + "/base"
	client := relayTo(t, base)
	for _, url := range []string{asSocket(other.URL) + "/base", asSocket(host.URL), base + "/..;/x", ""} {
		var failure *checks.Failure
		if _, err := client.DialHeader(t.Context(), url, key); !errors.As(err, &failure) || failure.Kind != checks.Blocked {
			t.Errorf("%q: %v", url, err)
		}
	}
	for endpoint, origin := range map[string]string{client.Endpoint: other.URL, start(t) + relayPath: ""} {
		if _, err := (native.Dialer{}).DialHeader(t.Context(), asSocket(endpoint), checks.Header{{Name: "Origin", Value: origin}}); err == nil {
			t.Errorf("%s opened to the origin %q", endpoint, origin)
		}
	}
	if sent := count.Load() + strayed.Load(); sent > 0 {
		t.Errorf("%d handshakes were forwarded", sent)
	}
}

func TestTheRelayLetsGoOfASilentHost(t *testing.T) {
	for name, head := range map[string]string{
		"no answer":  "",
		"a bare 101": "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n",
	} {
		for _, socket := range []bool{false, true} {
			ctx, cancel := context.WithCancel(t.Context())
			released := make(chan struct{})
			host, _ := serve(t, func(w http.ResponseWriter, _ *http.Request) {
				defer close(released)
				conn, _, err := http.NewResponseController(w).Hijack()
				if err != nil {
					return
				}
				defer conn.Close()
				_, _ = io.WriteString(conn, head)
				if head == "" || socket {
					cancel()
				}
				_, _ = io.Copy(io.Discard, conn)
			})
			client := relayTo(t, host.URL)
			if socket {
				if _, err := client.Dial(ctx, asSocket(host.URL)); err == nil {
					t.Errorf("%s: a socket opened", name)
				}
			} else {
				response, err := client.RoundTrip(ctx, &checks.Request{Method: "GET", URL: host.URL})
				if head != "" && (err != nil || response.Status != 101) {
					t.Errorf("%s: %+v, %v", name, response, err)
				}
			}
			<-released
			cancel()
		}
	}
}
