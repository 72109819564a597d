package benchkit

import (
	"bytes"
	"errors"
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

// unparsed says why a body is not JSON. The error is a limit of ours.
func unparsed(body *checks.Body) (contract.Finding, error) {
	f := contract.Finding{Level: contract.Fail, Span: wire.Span{Length: min(1, len(body.Data))}, Fix: "Write one JSON object."}
	_, err := body.Parse(wire.JSON)
	var broken *wire.SyntaxError
	switch {
	case body.Defect != nil:
		f = *body.Defect
		f.Level = contract.Fail
	case bytes.HasPrefix(bytes.TrimSpace(body.Data), []byte("<")):
		f.Message = "this is an HTML page, not JSON"
	case errors.As(err, &broken):
		f.Span, f.Message, f.Fix = broken.Span, broken.Error(), broken.Fix
	default:
		return f, err
	}
	return f, nil
}

// strictJSON applies the JSON rules to a message.
func strictJSON(o *checks.Outcome, body *checks.Body) {
	var fs contract.Findings
	defer o.Take(body, &fs)
	// A pasted message may have been indented, so its size on the wire is not known.
	if len(body.Data) > spec.MaxMessage && !body.Printed && !bytes.Contains(body.Data[:200], []byte("\n ")) {
		fs.Add(contract.Finding{Level: contract.Fail, Span: wire.Span{Length: 1},
			Message: fmt.Sprintf("the message has %d bytes, and the protocol allows 16 MiB (%d)", len(body.Data), spec.MaxMessage),
			Fix:     "Send smaller images: a message holds just under 4,194,304 pixels across all cameras."})
	}
	if v := parse(body); v.Exists() {
		spec.ReviewJSON(&fs, v)
		return
	}
	f, err := unparsed(body)
	var limit *wire.LimitError
	switch {
	case err == nil:
		fs.Add(f)
	case errors.As(err, &limit) && limit.TooDeep:
		f.Offset, f.Message, f.Fix = min(limit.Offset, len(body.Data)-1),
			"a value is nested more than 64 levels deep, which the protocol forbids", "Flatten it."
		fs.Add(f)
	case !fs.Failed():
		o.Refuse(body.Source.Name, err)
	}
}

func jsonStrict(e *evidence, o *checks.Outcome) {
	o.Once()
	count := 0
	for _, c := range e.calls {
		body, party := c.got, checks.Server
		if c.exchange == nil && body == nil {
			body, party = c.sent, checks.Client
		}
		if body != nil && c.isRPC() && c.status() == 200 {
			count++
			o.Used(c.label())
			o.Blame(party)
			strictJSON(o, body)
			if body.Printed {
				o.Skip(checks.SkipNoEvidence, "a printout does not show the JSON that was sent")
			}
		}
	}
	if count == 0 {
		o.Lack(wantReply)
	}
	o.Pass("%s in strict JSON", checks.Plural(count, "message"))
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

var probeChecks = []check{
	{Info: checks.Info{
		ID: "probe.json", Party: checks.Server, Phase: phaseProbes,
		Rule: "Broken JSON, and a request with a duplicate key, get service_request_failed." + ruleProbe,
		Why:  "Two readers may take different values from one ambiguous request.",
	}, Run: probe("probe.json", "Parse strictly: refuse duplicate keys with object_pairs_hook, and NaN with parse_constant.")},
	{Info: checks.Info{
		ID: "probe.envelope", Party: checks.Server, Phase: phaseProbes,
		Rule: "An envelope with an extra key, another protocol or a malformed request_id gets invalid_envelope." + ruleProbe,
		Why:  "A server that serves any envelope would also serve a client of another version, and misread it.",
	}, Run: probe("probe.envelope", "Test for exactly the five keys, the protocol id and 32 lowercase hex digits before you dispatch.")},
	{Info: checks.Info{
		ID: "probe.identity", Party: checks.Server, Phase: phaseProbes,
		Rule: "A request with the wrong server_id gets server_identity_mismatch." + ruleProbe,
		Why:  "It keeps a driver from carrying on against a restarted server, or another one on the same port.",
	}, Run: probe("probe.identity", "Require null as the server_id of describe, and the described id for everything else.")},
	{Info: checks.Info{
		ID: "probe.unknown", Party: checks.Server, Phase: phaseProbes,
		Rule: "An unknown operation, episode or session, and an extra parameter, each get their own code." + ruleProbe,
		Why:  "A server that ignores an extra parameter or makes up an episode lets a driver leave the frozen schedule.",
	}, Run: probe("probe.unknown", "Test the operation, the exact keys of params and the episode or session before you act.")},
}

const ruleProbe = " Serving one fails, and another code warns."

func probe(id, fix string) checkFunc {
	return func(e *evidence, o *checks.Outcome) {
		if !e.judgeRefusals(o, id, fix) {
			o.Lack(wantProbe)
		}
	}
}
