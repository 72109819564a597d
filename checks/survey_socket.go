package checks

import (
	"context"
	"net/url"
	"time"
)

// Listener is a [Dialer] that can hear what a server says unasked. A browser's cannot.
type Listener interface {
	// Listen connects to a host and port, sends nothing, and waits for the server's first bytes.
	Listen(ctx context.Context, address string, wait time.Duration) []byte
}

// Listen reports whether the server greets as ZeroMQ does. It is then sent no HTTP,
// which libzmq takes for a malformed message, and may then drop its next reply to any client.
func (s *Survey) Listen(ctx context.Context, wait time.Duration) bool {
	listener, canListen := s.socket.Dialer.(Listener)
	address, err := url.Parse(s.URL())
	if !canListen || err != nil {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, min(s.plain.Transcript.Options.Deadline(), surveyWait))
	defer cancel()
	first := listener.Listen(ctx, address.Host, wait)
	if isZeroMQ(first) {
		s.health = s.heed(&Exchange{Failure: NotHTTP(first)})
	}
	return isZeroMQ(first)
}

func isZeroMQ(first []byte) bool { return len(first) >= 10 && first[0] == 0xff && first[9] == 0x7f }

// GreetsAsZeroMQ reads the signature that every ZMTP peer sends unasked: 0xff, eight bytes of padding, and 0x7f.
func (s *Survey) GreetsAsZeroMQ(ctx context.Context) bool {
	return isZeroMQ(s.Health(ctx).Failure.Greeting())
}

// Call sends one message, with no key, on a socket of another scheme at the same address. It gives the reply, or nil.
func (s *Survey) Call(ctx context.Context, scheme string, message []byte) *Body {
	address, err := url.Parse(s.URL())
	if err != nil || s.socket.Dialer == nil {
		return nil
	}
	run := &Run{Transcript: &Transcript{URL: scheme + "://" + address.Host}, Dialer: s.socket.Dialer, OnStep: s.socket.OnStep}
	wait := min(s.socket.Transcript.Options.Deadline(), surveyWait)
	link := run.Dial(ctx, "", surveyLabel, wait)
	defer link.Hangup()
	if !link.Open() {
		return nil
	}
	if _, reply := link.Call(ctx, "", surveyLabel, message, wait); reply != nil {
		return reply.Body
	}
	return nil
}
