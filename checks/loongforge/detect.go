package loongforge

import (
	"context"

	"hostcheck/checks"
)

// detect knows a WebSocket server. The driver tells its dialect, once it has the first frame.
func detect(ctx context.Context, survey *checks.Survey) string {
	switch health := survey.Health(ctx); {
	case health.Status() == 426 && health.HeaderHas("Upgrade", "websocket"):
		return "the server asks for a WebSocket (HTTP 426)"
	case health.HeaderHas("Server", "websockets/"):
		return "the server is built on Python's websockets"
	case (health.Status() == 401 || health.Status() == 403) && !survey.HasKey():
		return "" // a handshake would be refused as well
	case survey.Opens(ctx):
		return "a WebSocket opens at this address"
	}
	return ""
}
