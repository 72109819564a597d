package loongforge

import (
	"slices"
	"strings"

	"hostcheck/checks"
)

const fixProxy = "Python's client obeys ws_proxy, socks_proxy, https_proxy and http_proxy, even for 127.0.0.1: " +
	"if one is set, add the server's host to no_proxy."

// causes are the exceptions of Python's websockets and of the stock clients, by a text in their line. The first that fits counts.
// The library words a close from the client's side, and starts with the close frame that came first.
var causes = []struct {
	signs []string
	cause
}{
	{[]string{": sent 1011 (internal error) keepalive", ": sent 1011 (unexpected error) keepalive"}, cause{checks.Server, "infer.duration",
		"its keepalive ended the connection, since the server did not answer a ping for 20 s: inference blocks the server's event loop",
		fixKeepalive, codeKeepalive}},
	{[]string{": received 1011 (internal error) keepalive", ": received 1011 (unexpected error) keepalive"}, cause{checks.Client, "infer.duration",
		"the server's keepalive ended the connection, since the client did not answer a ping for 20 s",
		"Find what stalls the client's whole process, such as a simulator that holds the GIL while it loads or resets, " +
			"and connect after it. Or turn the server's pings off.",
		"websockets.serve(handler, ping_interval=None)"}},
	{[]string{": received 1009"}, cause{checks.Server, "frame.one_reply",
		"the server closed with 1009, since the request is over its limit on a frame, which in websockets is 1 MiB by default",
		"Lift the limit, as the stock server does, or resize the images before you send them.",
		"websockets.serve(handler, max_size=None)"}},
	{[]string{": sent 1009"}, cause{checks.Client, "frame.one_reply",
		"the client closed with 1009, since the reply is over its own limit on a frame, which in websockets is 1 MiB by default",
		"Lift the limit, as the stock client does.",
		"connect(uri, max_size=None)"}},
	{[]string{": received 1011"}, cause{checks.Server, "frame.one_reply",
		"the server closed with 1011, since its handler raised",
		"Read the exception in the server's log. " + fixEither, ""}},
	{[]string{"no close frame received or sent"}, cause{checks.Server, "frame.one_reply",
		"the connection broke with no close frame, so the server's process died, or something between the two cut it",
		"Look in the server's log for a crash or a kill for memory, and at the idle limit of any proxy or tunnel.", ""}},
	{[]string{"proxy rejected connection", "ProxyError", "InvalidProxy", "SOCKS proxy"}, cause{checks.Client, "connect.upgrade",
		"it went to a proxy, which did not connect it to the server", fixProxy, ""}},
	{[]string{"connection: HTTP 401", "connection: HTTP 403"}, cause{checks.Client, "",
		"the server refused its handshake, so a key is needed or was refused",
		"Give the client the key that the server expects, as api_key, and look at the URL's path.", ""}},
	{[]string{"server rejected WebSocket connection"}, cause{checks.Server, "connect.upgrade",
		"an HTTP server answered its handshake, and has no WebSocket at that address", fixAddress + " " + fixProxy, ""}},
	{[]string{"did not receive a valid HTTP response"}, cause{checks.Client, "connect.upgrade",
		"its handshake got no HTTP, so something that is no WebSocket server answered: the wrong port, or a proxy",
		"Look at the port, at ws:// against wss://, and at any tunnel whose far end is down. " + fixProxy, ""}},
	{[]string{"ConnectionRefusedError", "Connect call failed", "Failed to connect to server within"}, cause{checks.Server, "connect.upgrade",
		"its connection was refused, so nothing listens at that host and port", fixAddress + " " + fixProxy, ""}},
	{[]string{"timed out while waiting for handshake", "timed out during opening handshake",
		"timed out during handshake"}, cause{checks.Server, "connect.upgrade",
		"its handshake got no answer in time: the server's event loop is blocked, as by another client's inference, or the port is another program's",
		fixKeepalive + " " + fixProxy, ""}},
	{[]string{"CERTIFICATE_VERIFY_FAILED"}, cause{checks.Client, "connect.upgrade",
		"it does not trust the server's certificate", "Point SSL_CERT_FILE at the certificate of the authority that signed it.", ""}},
}

// causeOf looks up the line of an exception.
func causeOf(line string) (found cause, known bool) {
	for _, c := range causes {
		if slices.ContainsFunc(c.signs, func(sign string) bool { return strings.Contains(line, sign) }) {
			return c.cause, true
		}
	}
	return cause{}, false
}
