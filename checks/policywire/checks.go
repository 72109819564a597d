package policywire

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"hostcheck/checks"
	"hostcheck/contract"
	"hostcheck/contract/wire"
)

// The common checks. An id is the wire's name and one of these.
const (
	CheckConnect     = ".connect"
	CheckDeclaration = ".declaration"
	CheckOneReply    = ".reply.one"
	CheckErrors      = ".reply.no_error"
	CheckDecodes     = ".reply.decodes"
	CheckActions     = ".actions.shape"
	CheckFinite      = ".actions.finite"
	CheckReset       = ".reset"
	CheckKeepalive   = ".keepalive"
	CheckRequest     = ".request"
)

const (
	phaseCalls  = "calls"
	wantReply   = "a reply to an observation"
	wantActions = "a reply that holds actions"
)

func (w *Wire) checks() (list []checks.Check[*evidence]) {
	add := func(applies bool, id string, party checks.Party, rule Rule, run func(*evidence, *checks.Outcome)) {
		if applies {
			info := checks.Info{ID: w.Protocol.Name + id, Party: party, Phase: phaseCalls, Rule: rule.Rule, Why: rule.Why}
			list = append(list, checks.Check[*evidence]{Info: info, Run: run})
		}
	}
	add(true, CheckConnect, checks.Server, Rule{
		Rule: "The server takes a connection, with no key unless you give one. A missing or refused key is inconclusive.",
		Why:  "The client can do nothing before that.",
	}, checkConnect)
	add(w.Declares(), CheckDeclaration, checks.Server, w.Rules.Declaration, checkDeclaration)
	add(true, CheckOneReply, checks.Server, Rule{
		Rule: "Each observation gets exactly one reply, and nothing else arrives.",
		Why:  "The client waits for the next message, and takes it for its reply.",
	}, checkOneReply)
	add(true, CheckErrors, checks.Server, w.Rules.Errors, checkErrors)
	add(true, CheckDecodes, checks.Server, Rule{
		Rule: fmt.Sprintf("A reply is one %s value, whose arrays are packed as the stock client reads them.", w.Codec.Format),
		Why:  "The client decodes the whole reply before it looks at any part.",
	}, checkDecodes)
	add(true, CheckActions, checks.Server, w.Rules.Actions, checkActions)
	add(true, CheckFinite, checks.Server, Rule{
		Rule: "No action is NaN or infinite.",
		Why:  "Nothing between the model and the robot looks for them.",
	}, checkFinite)
	add(w.Reset != nil, CheckReset, checks.Server, w.Rules.Reset, checkReset)
	add(w.Pings, CheckKeepalive, checks.Server, Rule{
		Rule: "While the server thinks, it answers WebSocket pings. Over 20 s without a pong warns, and over 40 s fails. " +
			"A page cannot ping, so it warns of any inference over 20 s.",
		Why: "The client pings every 20 s, and ends the connection when a pong is 20 s late.",
	}, checkKeepalive)
	add(true, CheckRequest, checks.Client, w.Rules.Request, checkRequests)
	return list
}

func fail(message, fix string) contract.Finding {
	return contract.Finding{Level: contract.Fail, Message: message, Fix: fix}
}

// each runs a rule on the calls, and counts those that it could read.
func each(o *checks.Outcome, calls []*Call, want string, reads func(*Call) bool) (count int) {
	o.Once()
	for _, c := range calls {
		if reads(c) {
			o.Used(c.timing.Label)
			count++
		}
	}
	if count == 0 {
		o.Lack(want)
	}
	return count
}

func (r Rule) apply(o *checks.Outcome, c *Call, body *checks.Body) {
	if r.Review != nil {
		o.In(body, func(fs *contract.Findings) { r.Review(c, fs) })
	}
}

func checkConnect(e *evidence, o *checks.Outcome) {
	var label string
	var failure *checks.Failure
	switch {
	case len(e.Sockets) > 0 && !e.Sockets[0].Opened:
		label, failure = e.Sockets[0].Label, e.Sockets[0].Failure
	case len(e.Exchanges) > 0 && isUnconnected(e.Exchanges[0].Failure):
		label, failure = e.Exchanges[0].Label, e.Exchanges[0].Failure
	case len(e.Sockets)+len(e.Exchanges) == 0:
		o.Lack(checks.LiveServer)
	}
	switch {
	case e.isLockedOut():
		o.Skip(checks.SkipBlocked, "%s", e.ownError())
	case failure.Ours():
		o.Lost(label, failure)
	case failure != nil:
		o.Add(label, fail("no connection could be opened: "+failure.Message,
			"Give the server's own address, such as "+e.wire.Protocol.Address+". The port opens once the model has loaded."))
	}
	o.Pass("the server took the connection")
}

func isUnconnected(f *checks.Failure) bool {
	return f != nil && (f.Kind == checks.Unreachable || f.Kind == checks.Blocked)
}

// reportRaised shows an error in the server's own words.
func reportRaised(o *checks.Outcome, c *Call, what, fix string) {
	f := fail(what+" got an error: "+lastLine(c.raised), fix)
	if c.Reply == nil {
		o.Add(c.timing.Label, f)
		return
	}
	f.Span = wire.Span{Length: len(c.Reply.Data)}
	o.In(c.Reply, func(fs *contract.Findings) { fs.Add(f) })
}

const fixRaised = "Mend the exception. The server's log has its traceback."

func checkDeclaration(e *evidence, o *checks.Outcome) {
	each(o, e.of(Hello), "what the server declares", func(c *Call) bool {
		switch {
		case e.refusesKey(c) || c.Reply == nil && c.ending() == "":
			return false
		case c.Reply == nil:
			o.Add(c.timing.Label, fail("the server declared nothing: "+c.ending(), "Send it as the stock server does: the client waits for it."))
		case c.raised != "":
			reportRaised(o, c, "the wait for the declaration", fixRaised)
		case c.decoding.Failed():
			o.Take(c.Reply, &c.decoding)
		default:
			e.wire.Rules.Declaration.apply(o, c, c.Reply)
		}
		return true
	})
	o.Pass("the client can use what the server declares")
}

func checkOneReply(e *evidence, o *checks.Outcome) {
	count := each(o, e.of(Infer), checks.LiveServer, func(c *Call) bool {
		if c.ending() == "" || c.raised != "" {
			return (c.Reply != nil || c.raised != "") && len(e.Sockets)+len(e.Exchanges) > 0
		}
		if isUnconnected(c.Failure) && c == e.calls[0] {
			return false
		}
		fix := "Answer every observation, and keep the connection open. The server's log should show what stopped it."
		if c.Close != nil && c.Close.Code == 1009 {
			fix = "Lift the limit on the size of a frame, as the stock server does with max_size=None."
		}
		o.Add(c.timing.Label, fail(c.timing.Label+" got no reply: "+c.ending(), fix))
		return true
	})
	for _, f := range e.surplus {
		o.Add(f.Body.Source.Name, fail("a frame came that no request asked for: the client would take it for its next reply, "+
			"and be one behind from then on", "Send exactly one frame for each observation. Use WebSocket pings for heartbeats."))
	}
	o.Pass("%s got one reply each", o.Count(count, "observation"))
}

func checkErrors(e *evidence, o *checks.Outcome) {
	unsuited := e.unsuited()
	count := each(o, e.of(Infer), wantReply, func(c *Call) bool {
		switch {
		case c == unsuited || e.refusesKey(c) || c.raised != "" && e.verdict.Excuses(o, cmp.Or(c.Reply, c.Request)):
			return false
		case c.raised != "" && e.ownRequests():
			reportRaised(o, c, "a valid observation", fixRaised)
		case c.raised != "":
			reportRaised(o, c, "an observation", "The cause may lie in the request or in the policy: the server's log has the traceback.")
		}
		return c.Reply != nil || c.raised != ""
	})
	o.Pass("%s, and no error", o.Count(count, "reply"))
}

func checkDecodes(e *evidence, o *checks.Outcome) {
	count := each(o, e.of(Infer), "the bytes of "+wantReply, func(c *Call) bool {
		o.Take(c.Reply, &c.decoding)
		return c.Reply != nil && c.raised == "" && !c.Reply.Printed
	})
	o.Pass("the client can decode %s", o.Count(count, "reply"))
}

func checkActions(e *evidence, o *checks.Outcome) {
	var first *Call
	each(o, e.of(Infer), wantReply, func(c *Call) bool {
		o.Take(c.Reply, &c.action)
		if c.served() && first == nil {
			first = c
			o.Pass("the actions have the shape %s", c.rows)
		}
		if c.served() && e.live() && c.rows.Width() != first.rows.Width() {
			o.In(c.Reply, func(fs *contract.Findings) {
				fs.Fail(c.rows.Value, "is %d wide, and was %d wide before: the client reads columns by position", c.rows.Width(), first.rows.Width()).
					WithFix("Send the same columns in every reply.")
			})
		}
		return c.served() || c.action.Failed()
	})
}

func checkFinite(e *evidence, o *checks.Outcome) {
	each(o, e.of(Infer), wantActions, func(c *Call) bool {
		if c.rows != nil {
			o.In(c.Reply, func(fs *contract.Findings) { c.rows.ReviewFinite(fs, math.MaxFloat32) })
		}
		return c.rows != nil
	})
	o.Pass("every action is finite")
}

func checkReset(e *evidence, o *checks.Outcome) {
	if e.live() && !e.wire.mayReset(e.Options) {
		o.Skip(checks.SkipNotApplicable, "a reset clears the policy's state for every client, so it is sent only with --reset")
		return
	}
	each(o, e.of(Reset), "a reset and what followed it", func(c *Call) bool {
		switch {
		case e.refusesKey(c):
			return false
		case c.raised != "":
			reportRaised(o, c, "the reset", fixRaised)
		case c.silent && c.Reply != nil:
			o.Add(c.Reply.Source.Name, fail("the reset was answered: the client reads no reply to it, and would take this one for its actions",
				"Send nothing after a reset."))
		case c.silent:
			return e.isFollowedByReply(c)
		case c.ending() != "":
			o.Add(c.timing.Label, fail("the reset got no reply: "+c.ending(), "Answer a reset as the stock server does: the client waits for that."))
		case c.Reply == nil:
			return false
		default:
			o.Take(c.Reply, &c.decoding)
			e.wire.Rules.Reset.apply(o, c, c.Reply)
		}
		return true
	})
	o.Pass("the server took a reset as the client expects")
}

// isFollowedByReply reports whether the server went on to serve the connection of a call.
func (e *evidence) isFollowedByReply(c *Call) bool {
	return c.timing.Episode != "" && slices.ContainsFunc(e.calls[slices.Index(e.calls, c):], func(later *Call) bool {
		return later.timing.Episode == c.timing.Episode && later.served()
	})
}

func checkKeepalive(e *evidence, o *checks.Outcome) {
	const mayDrop, willDrop = 20 * time.Second, 40 * time.Second
	const fix = "Warm the model up before the port opens, or infer off the event loop, with asyncio.to_thread."
	var longest time.Duration
	each(o, e.of(Infer), checks.LiveServer, func(c *Call) bool {
		longest = max(longest, c.timing.Elapsed)
		return c.timing.Elapsed > 0
	})
	o.Pass("the slowest inference took %d ms", longest.Milliseconds())
	pinged := false
	for _, s := range e.Sockets {
		if s.Pings == nil {
			continue
		}
		pinged = true
		silence := time.Duration(s.Pings.LongestMs) * time.Millisecond
		f := fail(fmt.Sprintf("the server answered no ping for %.1f s, while %s was awaited: "+
			"the stock client may end the connection after 20 s, and after 40 s it will", silence.Seconds(), s.Pings.During), fix)
		if silence <= willDrop {
			f.Level = contract.Warn
		}
		if silence > mayDrop {
			o.Add(s.Label, f)
		}
	}
	if !pinged && longest > mayDrop {
		o.Add("", contract.Finding{Level: contract.Warn, Fix: fix, Message: fmt.Sprintf("an inference took %.1f s, and this run could not ping: "+
			"a server that answers no ping meanwhile may lose the client after 20 s", longest.Seconds())})
	}
}

func checkRequests(e *evidence, o *checks.Outcome) {
	if e.ownRequests() {
		o.Skip(checks.SkipNotApplicable, "the requests were hostcheck's own")
		return
	}
	count := each(o, e.calls, "a client's request", func(c *Call) bool {
		if c.Request == nil {
			return false
		}
		if o.In(c.Request, func(fs *contract.Findings) { e.wire.decode(c.Request, fs) }) {
			e.wire.Rules.Request.apply(o, c, c.Request)
		}
		return true
	})
	o.Pass("the server can read %s", o.Count(count, "request"))
}
