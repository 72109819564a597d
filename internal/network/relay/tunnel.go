package relay

import (
	"context"
	"encoding/json"
	"errors"

	"hostcheck/checks"
)

// A tunnel is a WebSocket between the page and the relay that stands for one to
// the host. It does what a browser cannot: send a key, ping, and see why a
// handshake failed. Each message is binary, and its first byte is its kind.
const (
	kindDial   = 'd' // from the page, first: a [dial]. The key is so in no URL
	kindOpen   = 'o' // from the relay: the handshake succeeded
	kindBinary = 'b'
	kindText   = 't'
	kindPing   = 'p' // from the page, and back unchanged once the host has answered
	kindEnd    = 'e' // from the relay, last: an [end]
)

type dial struct {
	URL           string `json:"url"`
	Authorization string `json:"authorization,omitempty"`
}

// end is a transport's error.
type end struct {
	Close   *checks.Close   `json:"close,omitempty"`
	Refused int             `json:"refused,omitempty"`
	Failure *checks.Failure `json:"failure,omitempty"`
}

func endOf(err error) (e end) {
	var refusal *checks.Refusal
	if errors.As(err, &refusal) {
		e.Refused = refusal.Status
	}
	if !errors.As(err, &e.Close) && !errors.As(err, &e.Failure) {
		e.Failure = blocked("the relay could not carry the WebSocket: %v", err)
	}
	return e
}

func (e end) err() error {
	switch {
	case e.Close != nil:
		return e.Close
	case e.Failure == nil:
		return errDown()
	case e.Refused != 0:
		return &checks.Refusal{Status: e.Refused, Failure: e.Failure}
	}
	return e.Failure
}

// message is one message of a tunnel.
type message struct {
	kind byte
	data []byte
}

func jsonMessage(kind byte, value any) message {
	data, _ := json.Marshal(value) // strings and numbers cannot fail
	return message{kind, data}
}

func frameMessage(data []byte, text bool) message {
	if text {
		return message{kindText, data}
	}
	return message{kindBinary, data}
}

func (m message) send(ctx context.Context, tunnel checks.Conn) error {
	return tunnel.Send(ctx, append([]byte{m.kind}, m.data...), false)
}

func receive(ctx context.Context, tunnel checks.Conn) (message, error) {
	data, _, err := tunnel.Receive(ctx)
	if err != nil || len(data) == 0 {
		return message{}, err
	}
	return message{data[0], data[1:]}, nil
}
