package benchkit

import (
	"math/big"
	"slices"

	"hostcheck/checks"
	"hostcheck/contract"
	spec "hostcheck/contract/benchkit"
	"hostcheck/contract/wire"
)

// call is a request with its reply. Saved input may show only one of them.
type call struct {
	exchange  *checks.Exchange // nil for a lone message
	sent, got *checks.Body
	// request and reply are the envelopes. They are absent if they are not objects.
	request, reply, params wire.Value
	op                     string
	// served is true if the server took the request. result is then its result, if that is an object.
	served                          bool
	result, transition, observation wire.Value
	code                            string

	server  *server
	session *session
	// wrong is why the request must be refused, or nil if it is sound.
	wrong  *misuse
	misfit *spec.Misfit
	// fault is the check that answers for a sound request that was refused.
	fault string
	// earlier is the first describe or finish, which this one repeats.
	earlier *call
}

// evidence is a transcript, replayed once for all the checks.
type evidence struct {
	*checks.Transcript
	calls     []*call
	described []*call // the first description of each server
	sessions  []*session
	gateway   bool
	records   []*record
	reports   []*checks.Body

	servers map[string]*server // by id
	latest  map[string]*server // by host
	// admitted is true if saved input has a request that the server let in.
	admitted bool
	// rerouted is true if no saved request went to /rpc, as in a capture of a relay. Paths then show nothing.
	rerouted bool
}

func (e *evidence) live() bool { return e.URL != "" }

// parse reads a body as JSON, or a printout in whichever format it was rebuilt in.
func parse(body *checks.Body) wire.Value {
	if body == nil || body.Defect != nil {
		return wire.Value{}
	}
	if body.Printed {
		return body.Value()
	}
	v, _ := body.Parse(wire.JSON)
	return v
}

func gather(t *checks.Transcript) *evidence {
	e := &evidence{Transcript: t, servers: map[string]*server{}, latest: map[string]*server{}}
	e.admitted = slices.ContainsFunc(t.Exchanges, func(x *checks.Exchange) bool { return x.Response != nil && x.Response.Status == 200 })
	e.rerouted = !e.live() && !slices.ContainsFunc(t.Exchanges, func(x *checks.Exchange) bool { _, onRoute := address(x); return onRoute })
	var lone []*call
	for _, d := range t.Documents {
		switch d.Role {
		case RoleReport:
			e.reports = append(e.reports, d.Body)
		case RoleMessage:
			c := loneCall(d.Body)
			lone = append(lone, c)
			if c.op == "describe" && c.result.Exists() {
				e.describe(c, "")
			}
		}
	}
	for _, x := range t.Exchanges {
		// A preflight is the browser's, and the protocol says nothing of it.
		if x.Role != "" && slices.Contains([]string{"", "POST"}, x.Request.Method) {
			e.add(x)
		}
	}
	for _, c := range lone {
		// A lone message is held against a description only if there is no doubt which.
		if c.server == nil {
			c.server = newServer()
			if len(e.described) == 1 {
				c.server = e.described[0].server
			}
		}
		e.keep(c)
	}
	return e
}

func (c *call) withGateway() bool {
	return c.request.Get("protocol").Text() == spec.GatewayID || c.reply.Get("protocol").Text() == spec.GatewayID
}

func (e *evidence) keep(c *call) {
	if c.withGateway() {
		e.gateway = true
		return
	}
	e.calls = append(e.calls, c)
}

func loneCall(body *checks.Body) *call {
	c, v := &call{got: body}, spec.Object(parse(body))
	switch {
	case v.Get("op").Exists() || v.Get("params").Exists():
		c.sent, c.got = body, nil
		c.readRequest()
	case isEnvelope(v) || v.Get("ok").Exists():
		c.readReply()
	case isObservation(v):
		c.served, c.observation, c.op = true, v, "step"
		if v.Get("step").Number() == "0" {
			c.op = "reset"
		}
	case isTransition(v):
		c.served, c.transition, c.observation, c.op = true, v, spec.Object(v.Get("observation")), "step"
	case v.Exists():
		c.served, c.op = true, guessOp(v)
		c.readResult(v)
	}
	return c
}

func (c *call) readRequest() {
	c.request = spec.Object(parse(c.sent))
	c.op, c.params = c.request.Get("op").Text(), c.request.Get("params")
}

func (c *call) readReply() {
	c.reply = spec.Object(parse(c.got))
	if !c.reply.Exists() {
		return
	}
	if spec.Refused(c.reply) {
		c.code = c.reply.Get("error", "code").Text()
		return
	}
	// A framework's own error, such as {"detail": …}, is no result.
	c.served = c.reply.Get("ok").IsTrue() || c.reply.Get("result").Exists()
	if c.sent == nil {
		c.op = guessOp(c.reply.Get("result"))
	}
	c.readResult(spec.Object(c.reply.Get("result")))
}

func (c *call) readResult(result wire.Value) {
	c.result = result
	switch c.op {
	case "reset":
		c.observation = spec.Object(result.Get("observation"))
	case "step":
		c.transition = spec.Object(result.Get("transition"))
		c.observation = spec.Object(c.transition.Get("observation"))
	}
}

// add replays one exchange.
func (e *evidence) add(x *checks.Exchange) *call {
	c := &call{exchange: x, sent: x.Request.Body, got: x.Body()}
	c.readRequest()
	c.readReply()
	host, onRoute := address(x)
	c.server = e.serverFor(c, host)
	c.wrong = e.classify(c, onRoute || e.rerouted)
	if c.op == "describe" && c.result.Exists() && c.wrong == nil {
		e.describe(c, host)
	}
	e.assignFault(c)
	e.advance(c)
	e.keep(c)
	return c
}

func (c *call) label() string {
	if c.exchange == nil {
		return ""
	}
	return c.exchange.Label
}

// name is how a message names the call.
func (c *call) name() string {
	if _, known := spec.Params(c.op); known && c.wrong == nil {
		return c.op
	}
	if c.wrong != nil {
		return c.wrong.request
	}
	return "the request"
}

// status is that of the reply. A lone message has 200, and a lost reply 0.
func (c *call) status() int {
	switch {
	case c.exchange == nil:
		return 200
	case c.exchange.Response == nil:
		return 0
	}
	return c.exchange.Response.Status
}

// isRPC reports whether the request should have got past the route and the token.
func (c *call) isRPC() bool {
	return !c.wrongFor("http.route", "http.auth")
}

// sequence is the one that a sound reset or step carries, or nil.
func (c *call) sequence() *big.Int {
	if c.op == "reset" {
		return new(big.Int)
	}
	if c.wrong != nil && c.misfit == nil {
		return nil
	}
	return spec.Whole(c.params.Get("sequence"))
}

// inspect runs rules on the reply, and reports whether they found no failure.
// A NaN is left to json.strict, whichever field it stands in.
func (c *call) inspect(o *checks.Outcome, rules func(*contract.Findings)) bool {
	o.Used(c.label())
	var fs contract.Findings
	rules(&fs)
	found := len(fs.List)
	for _, number := range parse(c.got).Quirks(wire.NonFinite) {
		fs.List = slices.DeleteFunc(fs.List, func(f *contract.Finding) bool { return f.Offset == number.Span().Offset })
	}
	if len(fs.List) < found {
		o.Skip(checks.SkipPrerequisite, "json.strict failed on a number here")
	}
	o.Take(c.got, &fs)
	return !fs.Failed()
}

// report keeps a finding on the reply as a whole, pointing at its code or its ok.
func (c *call) report(o *checks.Outcome, level contract.Level, message, fix string) {
	o.Used(c.label())
	f := contract.Finding{Level: level, Message: message, Fix: fix}
	for _, v := range []wire.Value{c.reply.Get("error", "code"), c.reply.Get("ok")} {
		if v.Exists() {
			f.Path, f.Span, f.Found = v.Path(), v.Span(), v.String()
			o.In(c.got, func(fs *contract.Findings) { fs.Add(f) })
			return
		}
	}
	o.Add(c.label(), f)
}
