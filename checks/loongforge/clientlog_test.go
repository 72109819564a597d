package loongforge_test

import (
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/internal/evidence/intake"
)

func TestAClientsTracebackIsReadForWhatItIs(t *testing.T) {
	const (
		start  = "Traceback (most recent call last):\n"
		openpi = start + `  File "/env/openpi_client/websocket_client_policy.py", line 47, in infer` + "\n    call()\n"
		lf     = start + `  File "/lf/loongforge/embodied/eval/transport/client.py", line 70, in request` + "\n    call()\n"
		own    = start + `  File "eval.py", line 3` + "\n" + `  File "/env/websockets/sync/connection.py", line 9, in recv` + "\n"
		server = start + `  File "/srv/policy_server.py", line 9, in _handler` + "\n"
		script = start + `  File "main.py", line 3, in <module>` + "\n    main()\n"
		quote  = openpi + "RuntimeError: Error in inference server:\n" + server
		closed = "websockets.exceptions.ConnectionClosedError: "
		silent = closed + "sent 1011 (internal error) keepalive ping timeout; no close frame received\n"
		chain  = "\n\nThe above exception was the direct cause of the following exception:\n\n"
	)
	log := func(title, text string) scene {
		return scene{title, judge(t, "", intake.Input{Name: "log", Data: []byte(text)}), ""}
	}
	saved := func(name string) *checks.Report { return judge(t, "", captures(t, "clients/client-"+name+".txt")...) }
	expectScenes(t, "client-logs", []scene{
		{"a missing key", saved("missing-key"), ""},
		{"the server's keepalive", saved("keepalive"), ""},
		{"no HTTP", saved("handshake"), ""},
		log("the client's keepalive", openpi+silent),
		log("after log lines, and chained", "INFO:root:Waiting for server at ws://gpu:8000...\n"+own+"TimeoutError: timed out"+chain+openpi+silent),
		log("in a terminal", "$ python eval.py\nINFO:root:Waiting\n"+openpi+silent+"$ "),
		log("on Windows", strings.NewReplacer("/", `\`, "\n", "\r\n").Replace(lf+silent)),
		log("a client of one's own", own+silent),
		log("the policy's own error", quote+"ValueError: shapes (8,) and (32,)\nhave a second line\n"),
		log("a KeyError that is no input's", quote+"KeyError: 'norm_stats'\n"),
		log("RoboArena", quote+"KeyError: 'endpoint'\n"),
		log("LoongForge's quote", lf+"RuntimeError: "+server+"TypeError: unhashable type: 'list'\n"),
		log("the request is too big", openpi+closed+"received 1009 (message too big) frame exceeds limit; then sent 1009 (message too big)"),
		log("the reply is too big", own+closed+"sent 1009 (message too big) frame exceeds limit; no close frame received"),
		log("the handler raised", openpi+closed+"received 1011 (internal error); then sent 1011 (internal error)"),
		log("the server died", openpi+closed+"no close frame received or sent"),
		log("refused", openpi+"ConnectionRefusedError: [Errno 111] Connection refused"),
		log("LoongForge gives up", lf+"TimeoutError: Failed to connect to server within 300 seconds"),
		log("a key", openpi+"websockets.exceptions.InvalidStatus: server rejected WebSocket connection: HTTP 401"),
		log("an HTTP server", openpi+"websockets.exceptions.InvalidStatus: server rejected WebSocket connection: HTTP 404"),
		log("a proxy", openpi+"websockets.exceptions.InvalidProxyStatus: proxy rejected connection: HTTP 403"),
		log("something else", openpi+"TypeError: can not serialize 'Tensor' object"),
		log("a script's own mistake", script+"ValueError: operands could not be broadcast together with shapes (3,) (4,)"),
		log("a script that uses no WebSocket", script+"ConnectionRefusedError: [Errno 111] Connection refused"),
		log("python -m, on Windows", start+`  File "<frozen runpy>", line 198, in _run_module_as_main`+"\r\nKeyError: 'x'\r\n"),
		log("a server whose import failed", script+"ImportError: no flash_attn"+chain+server+"RuntimeError: no model"),
		log("a server that is another's client", server+openpi[len(start):]+"ConnectionRefusedError: [Errno 111] Connection refused"),
	})
}
