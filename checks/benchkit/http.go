package benchkit

import (
	"fmt"
	"strconv"
	"strings"

	"hostcheck/checks"
	"hostcheck/contract"
	"hostcheck/contract/wire"
)

var httpChecks = []check{
	{Info: checks.Info{
		ID: "http.status", Party: checks.Server, Phase: phaseEnd,
		Rule: "Each POST /rpc with the right token gets HTTP 200, even when the answer is an error.",
		Why:  "The client takes any other status for a broken transport, and never reads the error's code.",
	}, Run: httpStatus},
	{Info: checks.Info{
		ID: "http.framing", Party: checks.Server, Phase: phaseEnd,
		Rule: "A reply has one Content-Length, all digits and equal to the size of its body, and no Transfer-Encoding.",
		Why:  "The client refuses a chunked reply, and reads exactly as many bytes as the header says.",
	}, Run: httpFraming},
	{Info: checks.Info{
		ID: "http.headers", Party: checks.Server, Phase: phaseEnd,
		Rule: "A reply has Content-Type: application/json and Cache-Control: no-store. Otherwise this warns.",
		Why:  "The client ignores both, but replies hold seeds and scores that nothing between the two should keep.",
	}, Run: httpHeaders},
	{Info: checks.Info{
		ID: "http.auth", Party: checks.Server, Phase: phaseProbes,
		Rule: "A request with no token or a wrong one gets no result. A status other than 401 warns.",
		Why:  "The token is an administrator's: whoever can call the server sees the seeds and can use up episodes.",
	}, Run: httpAuth},
	{Info: checks.Info{
		ID: "http.route", Party: checks.Server, Phase: phaseProbes,
		Rule: "A request to another path than /rpc gets HTTP 404. Otherwise this warns.",
		Why:  "The protocol has one route, and a server that answers on others hides a wrong URL.",
	}, Run: httpRoute},
}

func httpStatus(e *evidence, o *checks.Outcome) {
	o.Once()
	count, down := 0, false
	for _, c := range e.calls {
		x := c.exchange
		if x == nil || !c.isRPC() {
			continue
		}
		count++
		o.Used(x.Label)
		switch {
		case x.Failure.Ours():
			o.Lost(x.Label, x.Failure)
		case x.Failure != nil && !down:
			down = true // what follows a lost reply is the same fault
			c.report(o, contract.Fail, c.name()+" got no answer: "+x.Failure.Message, fixNoAnswer(c))
		case x.Failure == nil && c.status() != 200:
			message, fix := adviseOnStatus(c)
			c.report(o, contract.Fail, message, fix)
		}
	}
	if count == 0 {
		o.Lack(wantReply)
	}
	o.Pass("%s got HTTP 200", checks.Plural(count, "request"))
}

const fixRedirect = "Serve POST /rpc at this very URL: the client follows no redirect."

func fixNoAnswer(c *call) string {
	switch c.exchange.Failure.Kind {
	case checks.TimedOut:
		return "Answer within the deadline, or raise --deadline-ms. The server has one thread, so another caller's idle connection holds it up too."
	case checks.Unreachable:
		return "Start the server, and check the URL. It listens on 127.0.0.1 only, so reach a remote one through an SSH tunnel."
	case checks.Redirected:
		return fixRedirect
	}
	return "Look in the server's log for a crash, and answer every fault with HTTP 200 and an error code."
}

func adviseOnStatus(c *call) (message, fix string) {
	status := c.status()
	message, fix = fmt.Sprintf("%s got HTTP %d, not 200", c.name(), status), `Catch every fault, and answer it with HTTP 200, "ok": false and an error code.`
	switch {
	case (status == 401 || status == 403) && c.exchange.Bearer == checks.BearerPlaceholder:
		return message + ": no token was given, so hostcheck sent a placeholder",
			"Give the server's token: in the Token field, or in RSI_SIM_SERVER_TOKEN for the command."
	case status == 401 || status == 403:
		fix = "Give the token that the server was started with, from its RSI_SIM_SERVER_TOKEN."
	case c.code != "":
		return fmt.Sprintf("an error came with HTTP %d, not 200: the client would never read its code", status), "Send every RPC error with HTTP 200."
	case status/100 == 3:
		fix = fixRedirect
	case c.op == "describe" && c.wrong == nil && (status == 404 || status == 405 || status == 501):
		fix = "Check that the URL is the base of a SIM server, which serves POST /rpc."
	}
	return message, fix
}

// eachHead runs a rule on each reply whose headers are the server's own.
func (e *evidence) eachHead(o *checks.Outcome, hidden func(*checks.Exchange) string, rule func(*call, checks.Header)) {
	o.Once()
	count := 0
	for _, c := range e.calls {
		if x := c.exchange; x != nil && c.isRPC() && c.status() == 200 && (e.live() || len(x.Response.Header) > 0) {
			if reason := hidden(x); reason != "" {
				o.Skip(checks.SkipBlocked, "%s; the command can see it", reason)
				continue
			}
			count++
			o.Used(x.Label)
			rule(c, x.Response.Header)
		}
	}
	if count == 0 {
		o.Lack("a live server, or a saved exchange with its headers")
	}
}

func httpFraming(e *evidence, o *checks.Outcome) {
	hidden := func(x *checks.Exchange) string {
		if x.Via != checks.ViaDirect {
			return "the " + string(x.Via) + " hides how the server frames a reply"
		}
		return ""
	}
	e.eachHead(o, hidden, func(c *call, header checks.Header) {
		fail := func(format string, args ...any) {
			o.Add(c.label(), contract.Finding{Level: contract.Fail, Message: fmt.Sprintf(format, args...),
				Fix: "Encode the whole reply first, and send it with one Content-Length, its size in bytes."})
		}
		lengths := header.Values("Content-Length")
		length, err := strconv.ParseUint(strings.TrimSpace(header.Get("Content-Length")), 10, 63)
		switch {
		case header.Get("Content-Encoding") != "":
			o.Skip(checks.SkipNoEvidence, "the reply was compressed on request, and benchkit's client asks for no compression")
		case len(header.Values("Transfer-Encoding")) > 0:
			fail("a reply has Transfer-Encoding: %s, which the client refuses", wire.Quote(header.Get("Transfer-Encoding")))
		case len(lengths) != 1:
			fail("a reply has %d Content-Length headers, and the client needs exactly one", len(lengths))
		case err != nil:
			fail("a reply's Content-Length is %s, which is not all digits", wire.Quote(lengths[0]))
		// A pasted reply may have been indented, or have gained a line break.
		case c.got != nil && c.got.Locate == nil && !c.got.Printed && length != uint64(len(c.got.Data)):
			fail("a reply's Content-Length is %d, and its body has %s", length, checks.Plural(len(c.got.Data), "byte"))
		}
	})
	o.Pass("each reply has one Content-Length, and is not chunked")
}

func httpHeaders(e *evidence, o *checks.Outcome) {
	// A page may read these two on any reply, and the relay passes them on.
	e.eachHead(o, func(*checks.Exchange) string { return "" }, func(c *call, header checks.Header) {
		if header.MediaType() != "application/json" {
			o.Add(c.label(), contract.Finding{Level: contract.Warn, Fix: "Send Content-Type: application/json.",
				Message: "a reply's Content-Type is " + wire.Quote(header.Get("Content-Type")) + ", not application/json"})
		}
		if !strings.Contains(strings.ToLower(strings.Join(header.Values("Cache-Control"), ",")), "no-store") {
			o.Add(c.label(), contract.Finding{Level: contract.Warn, Fix: "Send Cache-Control: no-store.",
				Message: "a reply lacks Cache-Control: no-store, so a proxy may keep its seeds and scores"})
		}
	})
	o.Pass("each reply is application/json, with no-store")
}

// turnedAway judges the requests that should be turned away with a status. level is that of serving one.
func (e *evidence) turnedAway(o *checks.Outcome, id string, status int, level contract.Level, fix string) {
	o.Once()
	count := 0
	for _, c := range e.calls {
		// A 401 to a request with no token says nothing of its path.
		if !c.wrongFor(id) || id == "http.route" && c.status() == 401 && c.exchange.Bearer == checks.BearerNone {
			continue
		}
		count++
		o.Used(c.label())
		switch {
		case c.served:
			c.report(o, level, fmt.Sprintf("%s was served: it should get HTTP %d", c.wrong.request, status), fix)
		case c.exchange.Failure.Ours():
			o.Lost(c.label(), c.exchange.Failure)
		case c.status() == 0:
			c.report(o, contract.Warn, fmt.Sprintf("%s got no answer, not HTTP %d: %s", c.wrong.request, status, c.exchange.Failure.Message), fix)
		case c.status() != status:
			c.report(o, contract.Warn, fmt.Sprintf("%s got HTTP %d, not %d", c.wrong.request, c.status(), status), fix)
		}
	}
	if count == 0 {
		o.Lack(wantProbe)
	}
}

func httpAuth(e *evidence, o *checks.Outcome) {
	e.turnedAway(o, "http.auth", 401, contract.Fail,
		`Compare the Authorization header with "Bearer " and the token before all else, and answer 401 if they differ.`)
	o.Pass("a request without the right token got HTTP 401")
}

func httpRoute(e *evidence, o *checks.Outcome) {
	e.turnedAway(o, "http.route", 404, contract.Warn, "Answer 404 on every path but /rpc.")
	o.Pass("another path got HTTP 404")
}
