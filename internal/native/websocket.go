package native

import (
	"context"
	"errors"
	"net/http"

	"hostcheck/checks"
)

// Dialer is the command's WebSocket transport.
type Dialer struct{}

// Dial opens a WebSocket.
func (Dialer) Dial(context.Context, string) (checks.Conn, error) { return nil, errors.ErrUnsupported }

func serveSocket(_ checks.Dialer, w http.ResponseWriter, _ *http.Request) {
	w.WriteHeader(http.StatusNotImplemented)
}
