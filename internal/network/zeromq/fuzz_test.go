package zeromq

import (
	"bytes"
	"io"
	"net"
	"strings"
	"testing"

	"github.com/go-zeromq/zmq4"
)

// scripted is a peer that says its bytes whatever it hears.
type scripted struct {
	net.Conn
	says io.Reader
}

func (s scripted) Read(buffer []byte) (int, error) { return s.says.Read(buffer) }
func (scripted) Write(data []byte) (int, error)    { return len(data), nil }
func (scripted) Close() error                      { return nil }

var greeting = "\xff\x00\x00\x00\x00\x00\x00\x00\x00\x7f\x03\x00NULL" + strings.Repeat("\x00", 48)

const ready = "\x05READY\x0bSocket-Type\x00\x00\x00\x03REP"

func TestOnlyAHandshakeOfABoundedSizeOpens(t *testing.T) {
	for header, opens := range map[string]bool{
		"\x04\x19":                                     true,
		"\x06\x00\x00\x00\x00\x00\x00\x00\x19":         true,
		"\x06\x00\x00\x10\x00\x00\x00\x00\x19":         false, // 16 TiB
		"\x01\x00\x02\x00\x00\x10\x00\x00\x00\x00\x19": false, // the same, in a second frame
	} {
		if _, err := open(scripted{says: strings.NewReader(greeting + header + ready)}, zmq4.Req); (err == nil) != opens {
			t.Errorf("%q: %v", header, err)
		}
	}
}

// FuzzPeer is all that a server says after its greeting.
func FuzzPeer(f *testing.F) {
	f.Add([]byte("\x04\x19" + ready + "\x01\x00\x00\x02hi\x04\x05\x04PING\x01\x00\x02\x00\x00\x00\x00\x00\x00\x00\x01x"))
	f.Fuzz(func(t *testing.T, said []byte) {
		client, err := open(scripted{says: strings.NewReader(greeting + string(said))}, zmq4.Req)
		for err == nil {
			var message []byte
			message, _, err = client.Receive(t.Context())
			if !bytes.Contains(said, message) {
				t.Errorf("%q was never said", message)
			}
		}
	})
}
