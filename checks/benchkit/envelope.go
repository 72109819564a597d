package benchkit

import (
	"fmt"

	"hostcheck/checks"
	"hostcheck/contract"
	spec "hostcheck/contract/benchkit"
	"hostcheck/contract/wire"
)

var envelopeChecks = []check{
	{Info: checks.Info{
		ID: "json.strict", Party: checks.Server, Phase: phaseEnd,
		Rule: "A reply is one JSON object in UTF-8, of at most 16 MiB and 64 levels, with no duplicate key, NaN, Infinity or lone surrogate.",
		Why:  "The client's reader refuses anything else, though Python's json module writes some of it without complaint.",
	}, Run: jsonStrict},
	{Info: checks.Info{
		ID: "envelope.request", Party: checks.Client, Phase: phaseEnd,
		Rule: "A request has exactly protocol, request_id, server_id, op and params, " +
			"with the parameters of its operation. A wrong one that the server rightly refused is no failure.",
		Why: "The reference server refuses any other request, so a driver that sends one works only with a lax server.",
	}, Run: envelopeRequest},
	{Info: checks.Info{
		ID: "envelope.response", Party: checks.Server, Phase: phaseEnd,
		Rule: "A reply has exactly protocol, request_id and a boolean ok, and then an object as result, or an error.",
		Why:  "The client refuses a reply with a key missing or added.",
	}, Run: envelopeResponse},
	{Info: checks.Info{
		ID: "envelope.echo", Party: checks.Server, Phase: phaseEnd,
		Rule: "A reply echoes the request_id. It is null only when the request's framing, JSON or envelope was broken.",
		Why:  "The client drops a reply that it cannot match with its request.",
	}, Run: envelopeEcho},
	{Info: checks.Info{
		ID: "error.shape", Party: checks.Server, Phase: phaseEnd,
		Rule: "An error is exactly {code}, or the receipt of a refused action.",
		Why:  "The client refuses a message or any other key, so that no text from the simulator reaches a log or a policy.",
	}, Run: errorShape},
	{Info: checks.Info{
		ID: "error.code", Party: checks.Server, Phase: phaseEnd,
		Rule: "An error's code is one of the protocol's. Otherwise this warns.",
		Why:  "The client turns any other code into remote_failure, and the cause is lost.",
	}, Run: errorCode},
}

func envelopeRequest(e *evidence, o *checks.Outcome) {
	o.Once()
	sound, refused := 0, 0
	for _, c := range e.calls {
		switch {
		case c.sent == nil || !c.isRPC():
			continue
		case e.live() && len(e.described) == 0:
			continue // our own request is no credit to a server that never answered it
		case c.exchange != nil && (c.wrong == nil || !c.wrong.malformed):
			sound++
			continue
		case c.exchange != nil && (e.live() || !c.served && c.status() != 0):
			refused++ // a live run's wrong requests are its probes
			continue
		case c.exchange != nil:
			strictJSON(o, c.sent)
		}
		sound++
		o.Used(c.label())
		o.In(c.sent, func(fs *contract.Findings) {
			spec.ReviewEnvelope(fs, c.request)
			spec.ReviewIdentity(fs, c.request)
			spec.ReviewParams(fs, c.request)
		})
	}
	switch {
	case sound+refused == 0:
		o.Lack("a request, or a saved exchange")
	case refused > 0 && !e.live():
		o.Pass("%s in due form, and %d malformed that the server refused", checks.Plural(sound, "request"), refused)
	default:
		o.Pass("%s in due form", checks.Plural(sound, "request"))
	}
}

// eachReply runs a rule on each envelope that the client would read. The rule reports whether it applied.
func (e *evidence) eachReply(o *checks.Outcome, rule func(*contract.Findings, *call) bool) (count int) {
	o.Once()
	for _, c := range e.calls {
		var fs contract.Findings
		if c.reply.Exists() && c.isRPC() && (c.status() == 200 || c.code != "") && rule(&fs, c) {
			count++
			o.Used(c.label())
			o.Take(c.got, &fs)
		}
	}
	return count
}

func envelopeResponse(e *evidence, o *checks.Outcome) {
	count := e.eachReply(o, func(fs *contract.Findings, c *call) bool {
		spec.ReviewReply(fs, c.reply)
		return true
	})
	if count == 0 {
		o.Lack("a whole reply, with its envelope")
	}
	o.Pass("%s with exactly the envelope's keys", checks.Plural(count, "answer"))
}

func envelopeEcho(e *evidence, o *checks.Outcome) {
	const fix = "Copy the request's request_id into the reply as soon as its envelope is accepted."
	count := e.eachReply(o, func(fs *contract.Findings, c *call) bool {
		echo, sent := c.reply.Get("request_id"), c.request.Get("request_id")
		null := echo.Kind() == wire.Null
		switch {
		case !echo.Exists():
			return false
		case c.sent == nil:
			if !spec.IsHex(echo.Text(), 32) && (!null || c.served) {
				fs.Fail(echo, "must be the request's id, 32 lowercase hex digits, not %s", echo).WithFix(fix)
				return true
			}
			return false
		case c.wrongFor("probe.json", "probe.envelope") && (null || !sent.Exists()):
		case null:
			fs.Fail(echo, "is null, and the request's envelope was sound: the client cannot match the reply").WithFix(fix)
		case wire.Diff(echo, sent) != nil:
			fs.Fail(echo, "is not the id that the request had: the client cannot match the reply").WithFix(fix)
		}
		return true
	})
	if count == 0 {
		o.Lack("a request with its reply")
	}
	o.Pass("%s matched by request_id", checks.Plural(count, "answer"))
}

// failure is the error of a refusal, or absent.
func (c *call) failure() wire.Value {
	if !spec.Refused(c.reply) {
		return wire.Value{}
	}
	return c.reply.Get("error")
}

// mayHaveReceipt reports whether the call is a step, or may be one.
func (c *call) mayHaveReceipt() bool { return c.op == "step" || c.sent == nil }

// hasReceipt reports whether action.receipt judges the call's error.
func (c *call) hasReceipt() bool {
	return spec.IsReceipt(c.failure()) && c.mayHaveReceipt()
}

func errorShape(e *evidence, o *checks.Outcome) {
	count := e.eachReply(o, func(fs *contract.Findings, c *call) bool {
		if !c.hasReceipt() {
			spec.Schema.Check(fs, "Error", c.failure())
		}
		return c.failure().Exists()
	})
	if count == 0 {
		o.Lack("a reply that is an error")
	}
	o.Pass("%s in due form", checks.Plural(count, "error"))
}

func errorCode(e *evidence, o *checks.Outcome) {
	count := e.eachReply(o, func(fs *contract.Findings, c *call) bool {
		code := c.failure().Get("code")
		if known, near := spec.KnownCode(c.code); code.Kind() == wire.String && !known {
			f := fs.Warn(code, "is %s, which the client does not know and reports as remote_failure", code).WithFix("Use one of the protocol's codes.")
			if near != "" {
				f.WithFix(fmt.Sprintf("Write %q.", near))
			}
		}
		return code.Kind() == wire.String
	})
	if count == 0 {
		o.Lack("a reply that is an error")
	}
	o.Pass("%s with a known code", checks.Plural(count, "error"))
}
