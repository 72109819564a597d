package diagnose

import "hostcheck/checks"

// Cause is one reason for which a browser cannot ask a host.
type Cause struct {
	// Title names it, as a clause, and Advice says what to do.
	Title, Advice string
}

// relayOnly is the cause for a protocol whose server cannot be given CORS.
func relayOnly(p *checks.Protocol) Cause {
	return Cause{"a " + p.Name + " server has no CORS", p.Page.NoCORS + " A page reaches it only through the relay."}
}

// The causes that any protocol can have.
var (
	Down = Cause{"the host is not running at this address and port",
		"Start it, and check the URL's scheme and port. " +
			"A host in a container or on another machine needs its port published or forwarded."}
	Busy = Cause{"the host is busy, or the network drops what is sent to it",
		"A probe got no answer in 5 s. Look at what the host is doing, and try again."}
	Crashed = Cause{"the host crashed or was stopped",
		"Earlier requests were answered, and now nothing is. Look at the end of its log."}
	Certificate = Cause{"the browser does not trust the host's certificate",
		"Open the URL in a tab of its own to see why. A host that has no TLS needs a URL without the s."}
	ResourcePolicy = Cause{"the host hides itself with Cross-Origin-Resource-Policy",
		"This is rare. If curl gets an answer, the relay and the command will too."}
	MixedContent = Cause{"this https page may not call a plain http or ws address",
		"Browsers call that mixed content, and Safari counts even 127.0.0.1. " +
			"Open hostcheck from the dev server or as the offline file."}
	LocalNetwork = Cause{"this site has no permission to reach your machine or local network",
		`Allow local network access in the site's settings, at the left of the address bar. ` +
			`A plain http site cannot get it, and a page in a frame also needs allow="loopback-network; local-network".`}
	ContentPolicy = Cause{"this site's Content-Security-Policy forbids the connection",
		"Its connect-src must list the host. " +
			"Ask the site's owner, or open hostcheck from the dev server or as the offline file."}
	NoCORS = Cause{"the host sends no CORS headers for this page's origin",
		"That is usual: the contract does not ask for them, and only a browser needs them."}
	AuthFirst = Cause{"the token is checked ahead of CORS",
		"The browser first asks with OPTIONS, which never carries the token. " +
			"That request must be answered before any check."}
	Redirect = Cause{"the URL redirects",
		"A run follows no redirect. The usual causes are http to https, a trailing slash and a sign-in page."}
	AuthorizationHeader = Cause{"CORS does not allow the Authorization header",
		"List it by name in Access-Control-Allow-Headers."}
	ContentTypeHeader = Cause{"CORS does not allow the Content-Type header",
		"List it in Access-Control-Allow-Headers: JSON and msgpack bodies both need it."}
	PostMethod = Cause{"CORS does not allow POST",
		"List it among the methods. FastAPI's CORSMiddleware allows only GET by default."}
	DeleteMethod = Cause{"CORS does not allow DELETE",
		"List it in Access-Control-Allow-Methods: it closes the session."}
	RouteLeftOut = Cause{"this route was left out of the CORS set-up",
		"aiohttp-cors, for one, must be added to every route."}
	BareError = Cause{"the host answered with an error that has no CORS headers",
		"Look in its log for a crash. FastAPI's add_middleware leaves a 500 bare, and so does a proxy's 413 or 504."}
	BareRefusal = Cause{"the host's 401 has no CORS headers",
		"Add them outside the token check, so that the page can see a missing or wrong token refused."}
	Dropped = Cause{"the host dropped the connection, or garbled its answer",
		"Look in its log. The browser may have sent the request again by itself."}
	NoSocket = Cause{"this port or path serves something other than the policy's WebSocket",
		"Check the port: a server may have a second one for its health, which is plain HTTP."}
	SocketRefused = Cause{"the server or a proxy refused the handshake",
		"It may check the Origin, or want a header such as an API key, which a browser cannot add. " +
			"A proxy must pass Upgrade on."}
	OneClient = Cause{"the server took one connection and refused the next",
		"Look in its log. It may serve one client at a time."}
	BadPort = Cause{"browsers refuse this port, so nothing was sent",
		"They keep it for another protocol, whatever listens there. " +
			"Serve on another port, such as 8000, or take one of the ways below."}
	NeedsKey = Cause{"a page cannot send the key",
		"A browser lets no page add a header to a WebSocket's handshake. The relay and the command both send it."}
)
