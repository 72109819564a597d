package zeromq

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/go-zeromq/zmq4"

	"hostcheck/checks"
	"hostcheck/internal/network/native"
)

// peer serves one connection, and gives its URL.
func peer(t *testing.T, serve func(net.Conn)) string {
	t.Helper()
	listener, err := native.Listen(t.Context(), "127.0.0.1:0", "")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		if tcp, err := listener.Accept(); err == nil {
			defer tcp.Close()
			serve(tcp)
			_, _ = io.Copy(io.Discard, tcp)
		}
	}()
	return "tcp://" + listener.Addr().String()
}

func dialPeer(t *testing.T, serve func(conn)) checks.Conn {
	t.Helper()
	client, err := Dialer{}.Dial(t.Context(), peer(t, func(tcp net.Conn) {
		if server, err := open(tcp, zmq4.Rep); err == nil {
			serve(server)
		}
	}))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = client.Close() })
	return client
}

func TestShortAndLongMessagesComeBack(t *testing.T) {
	sizes := []int{0, 255, 256, 1 << 20}
	client := dialPeer(t, func(server conn) {
		for range sizes {
			_ = pass(t.Context(), server, server)
		}
	})
	for _, size := range sizes {
		sent := bytes.Repeat([]byte{7}, size)
		errSend := client.Send(t.Context(), sent, false)
		got, _, err := client.Receive(t.Context())
		if errors.Join(errSend, err) != nil || !bytes.Equal(got, sent) {
			t.Errorf("%d bytes: got %d, %v, %v", size, len(got), errSend, err)
		}
	}
}

func TestAFrameOfAnySizeIsRefusedUnread(t *testing.T) {
	client := dialPeer(t, func(server conn) { _, _ = server.Write([]byte("\x01\x00\x02\x00\xff\x00\x00\x00\x00\x00\x00")) })
	if _, _, err := client.Receive(t.Context()); err == nil || err.Error() != checks.AnswerTooLarge().Error() {
		t.Errorf("got %v", err)
	}
}

func TestACancelEndsTheHandshakeAndTheWait(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := (Dialer{}).Dial(ctx, peer(t, func(net.Conn) { cancel() })); err == nil {
		t.Error("a silent port opened")
	}
	if _, _, err := dialPeer(t, func(conn) {}).Receive(ctx); err == nil {
		t.Error("a silent server answered")
	}
}

func TestAnotherTypeOfSocketIsRefused(t *testing.T) {
	for _, kind := range []zmq4.SocketType{zmq4.Pub, "RADIO"} {
		_, err := Dialer{}.Dial(t.Context(), peer(t, func(tcp net.Conn) { _, _ = open(tcp, kind) }))
		if err == nil || !strings.Contains(err.Error(), "no ZeroMQ REP socket") {
			t.Errorf("%s: %v", kind, err)
		}
	}
}

func TestAPortThatGreetsIsSentNoHTTP(t *testing.T) {
	heard := make(chan []byte, 1)
	address := peer(t, func(tcp net.Conn) {
		_, _ = tcp.Write([]byte(greeting[:10]))
		said, _ := io.ReadAll(tcp)
		heard <- said
	})
	first := Dialer{}.Listen(t.Context(), strings.TrimPrefix(address, "tcp://"), time.Minute)
	if said := <-heard; string(first) != greeting[:10] || len(said) > 0 {
		t.Errorf("it greeted with %q, and was sent %q", first, said)
	}
}
