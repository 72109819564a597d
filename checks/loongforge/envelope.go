package loongforge

import (
	"slices"

	"hostcheck/checks"
	"hostcheck/contract"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
)

func envelopeChecks() []check {
	return []check{
		{Info: checks.Info{
			ID: "lf.reply.envelope", Party: checks.Server, Phase: phaseCalls,
			Rule: "In every reply ok is a boolean, status agrees with it, and type is the one for the request.",
			Why:  "The runners read only ok, but other clients and people go by the rest.",
		}, Run: checkEnvelope},
		{Info: checks.Info{
			ID: "lf.reply.request_id", Party: checks.Server, Phase: phaseCalls,
			Rule: "A reply's request_id equals its request's.",
			Why:  "The stock runners never compare it. A client that does could not match replies to requests.",
		}, Run: checkRequestID},
		{Info: checks.Info{
			ID: "lf.reply.error_shape", Party: checks.Server, Phase: phaseCalls,
			Rule: "A reply whose ok is false has a string as error.message, and no data.",
			Why:  "The message is all that a failed episode records of the cause.",
		}, Run: checkErrorShape},
		{Info: checks.Info{
			ID: "lf.ping.pong", Party: checks.Server, Phase: phaseCalls,
			Rule: "A ping gets ok: true and the type pong.",
			Why:  "The runners never ping, but PolicyClient.ping() is the published test of liveness.",
		}, Run: checkPing},
		{Info: checks.Info{
			ID: "lf.reset.answered", Party: checks.Server, Phase: phaseCalls,
			Rule: "A valid reset gets a binary reply, and the connection stays open.",
			Why:  "Every runner sends a reset before each episode, and waits for the reply.",
		}, Run: checkResetAnswered},
		{Info: checks.Info{
			ID: "lf.reset.ack", Party: checks.Server, Phase: phaseCalls,
			Rule: "That reply is ok and echoes data.episode_id. A reset with no id is refused.",
			Why:  "The runners ignore the reply's content, so a reset that did nothing would go unnoticed.",
		}, Run: checkResetAck},
	}
}

func errorChecks() []check {
	return []check{
		{Info: checks.Info{
			ID: "lf.error.unknown_type", Party: checks.Server, Phase: phaseCalls,
			Rule: "A request of an unknown type is refused with the type unknown, and the connection stays open.",
			Why:  "A newer client learns that way what the server lacks.",
		}, Run: refusal(kindUnknownType, "a request of an unknown type", "unknown")},
		{Info: checks.Info{
			ID: "lf.error.version", Party: checks.Server, Phase: phaseCalls,
			Rule: "A request of version 2.0 is refused with the type protocol_error, and the connection stays open.",
			Why:  "A server that ignores the version would misread a newer client in silence.",
		}, Run: refusal(kindVersion, "a request of another version", "protocol_error")},
		{Info: checks.Info{
			ID: "lf.error.bad_payload", Party: checks.Server, Phase: phaseCalls,
			Rule: "An inference with no images gets an error reply, and the connection stays open. The mock, which takes any map, is exempt.",
			Why:  "A mistake in a payload builder should come back as a message, not as a crash or as made-up actions.",
		}, Run: checkBadPayload},
		fatalCheck("lf"),
	}
}

func fatalCheck(prefix string) check {
	return check{Info: checks.Info{
		ID: prefix + ".error.fatal", Party: checks.Server, Phase: phaseCalls,
		Rule: "A malformed frame gets a text frame and then close code 1011, and a new connection works. It is sent after the run, and only with --deep.",
		Why:  "The text is how a user sees the server's exception, and one bad client must not stop the server for the others.",
	}, Run: checkFatal}
}

func checkEnvelope(e *evidence, o *checks.Outcome) {
	count := e.each(o, "a reply", func(c *call) bool {
		v := c.said()
		return v.Exists() && c.in(o, func(fs *contract.Findings) {
			spec.Schema.CheckKeys(fs, "Reply", v, "status", "ok")
			status := v.Get("status")
			if fs.Count() == 0 && (status.Text() == "ok") != c.ok() {
				fs.Warn(status, "is %s while ok is %s: the runners go by ok", status, v.Get("ok")).WithFix(`Send "ok" with true, and "error" with false.`)
			}
			// Where the type tells how a probe went, the probe's own check reads it.
			switch kind := v.Get("type"); {
			case c.kind == kindPing || c.kind == kindUnknownType || c.kind == kindVersion || c.kind == kindMalformed:
			case c.request == nil || !kind.Exists():
				spec.Schema.CheckKeys(fs, "Reply", v, "type")
			case kind.Text() != c.ReplyType() && (c.ok() || c.kind != kindAlias):
				fs.Warn(kind, "is %s, and the stock server answers %s with %q", kind, c.Type, c.ReplyType()).WithFix(`Send "` + c.ReplyType() + `".`)
			}
		})
	})
	o.Pass("ok, status and type agree in %s", o.Count(count, "envelope"))
}

func checkRequestID(e *evidence, o *checks.Outcome) {
	const fix = "Copy the request's request_id into the envelope of the reply."
	reported := false // ids differ from call to call, and so would the messages
	count := e.each(o, "a request and its reply", func(c *call) bool {
		asked, v := c.Value.Get("request_id"), c.said()
		return asked.Exists() && v.Exists() && c.in(o, func(fs *contract.Findings) {
			switch id := v.Get("request_id"); {
			case reported:
			case !id.Exists():
				fs.Missing(contract.Warn, v, "request_id", "a client cannot tell which request this answers", fix)
			case wire.Diff(id, asked) != nil:
				fs.Warn(id, "is %s, and the request's is %s", id, asked).WithFix(fix)
			}
			reported = reported || fs.Count() > 0
		})
	})
	o.Pass("the id of %s came back", o.Count(count, "request"))
}

func checkErrorShape(e *evidence, o *checks.Outcome) {
	count := e.each(o, "a reply whose ok is false", func(c *call) bool {
		v := c.said()
		return v.Get("ok").Exists() && !c.ok() && c.in(o, func(fs *contract.Findings) {
			spec.Schema.Check(fs, "Refusal", v)
			if key, _ := v.Entry(wire.String, "data"); key.Exists() {
				fs.Warn(key, "is there although ok is false: a reply has data or error, not both").WithFix("Leave data out of a refusal.")
			}
		})
	})
	o.Pass("%s, each with a message", o.Count(count, "refusal"))
}

// survived reports a connection that did not outlive the refusal of a probe.
func (c *call) survived(o *checks.Outcome, what string) {
	if c.socket == nil || c.next == nil || c.next.kind != kindStillOpen || c.next.said().Exists() {
		return
	}
	how := ending(c.socket)
	if c.next.crashed() {
		_, how = c.next.reply.lastLine()
	}
	if how != "" {
		o.Add(c.reply.name(), contract.Finding{Level: contract.Warn, Message: "the connection did not outlive the refusal of " + what + ": " + how,
			Fix: "Go on to the next request after an error reply."})
	}
}

// place is the value at a key of the reply, or the whole reply if it lacks the key.
func (c *call) place(key string) wire.Value {
	if v := c.said().Get(key); v.Exists() {
		return v
	}
	return c.said()
}

func checkPing(e *evidence, o *checks.Outcome) {
	e.each(o, "the reply to a ping", func(c *call) bool {
		return c.kind == kindPing && c.arrived(o, "a ping") && c.in(o, func(fs *contract.Findings) {
			const fix = `Answer {"status": "ok", "ok": True, "type": "pong", "request_id": …}.`
			if !c.ok() {
				fs.Warn(c.place("ok"), "says that a ping was refused%s", c.complaint()).WithFix(fix)
				c.survived(o, "a ping")
			} else if kind := c.said().Get("type"); kind.Text() != "pong" {
				fs.Warn(c.place("type"), `answers a ping with the type %s, not "pong"`, kind).WithFix(fix)
			}
		})
	})
	o.Pass("a ping got a pong")
}

func checkResetAnswered(e *evidence, o *checks.Outcome) {
	count := e.each(o, "the reply to a reset", func(c *call) bool { return c.kind == kindReset && c.arrived(o, "a valid reset") })
	o.Pass("%s answered", o.Count(count, "reset"))
}

func checkResetAck(e *evidence, o *checks.Outcome) {
	const fix = `Drop the episode's cached chunk, known or not, and answer ok with "data": {"episode_id": …}.`
	passed, reported := "a reset with no id was refused", false
	e.each(o, "the reply to a reset", func(c *call) bool {
		if c.kind == kindNoEpisode {
			return c.refused(o, "a reset with no episode_id", "")
		}
		if c.kind != kindReset || !c.said().Exists() {
			return false
		}
		passed = "each reset was acknowledged with an episode's id"
		return c.in(o, func(fs *contract.Findings) {
			switch asked, echo := c.Payload.Get("episode_id"), c.said().Get("data", "episode_id"); {
			case reported:
			case !c.ok():
				fs.Warn(c.place("ok"), "says that a valid reset was refused%s: the runners go on regardless", c.complaint()).WithFix(fix)
			case !echo.Exists():
				fs.Warn(c.place("data"), "has no episode_id, which the stock server echoes in data").WithFix(fix)
			case asked.Exists() && wire.Diff(echo, asked) != nil:
				fs.Warn(echo, "is %s, and the reset was for %s", echo, asked).WithFix(fix)
			}
			reported = reported || fs.Count() > 0
		})
	})
	o.Pass("%s", passed)
}

// refused judges the reply to a request that is wrong. replyType may be empty, for any.
func (c *call) refused(o *checks.Outcome, what, replyType string) bool {
	if !c.arrived(o, what) {
		return false
	}
	c.survived(o, what)
	return c.in(o, func(fs *contract.Findings) {
		if kind := c.said().Get("type"); c.ok() {
			fs.Warn(c.place("ok"), "says that %s was accepted: the stock server refuses it", what).WithFix(`Answer with "ok": False and an error.message.`)
		} else if replyType != "" && kind.Text() != replyType {
			fs.Warn(c.place("type"), "refuses %s with the type %s, not %q", what, kind, replyType).WithFix(`Send "type": "` + replyType + `".`)
		}
	})
}

func refusal(k kind, what, replyType string) func(*evidence, *checks.Outcome) {
	return func(e *evidence, o *checks.Outcome) {
		e.each(o, "the reply to "+what, func(c *call) bool { return c.kind == k && c.refused(o, what, replyType) })
		o.Pass("%s was refused", what)
	}
}

func checkBadPayload(e *evidence, o *checks.Outcome) {
	const what = "an inference with a wrong payload"
	if len(e.servers) > 0 && !slices.ContainsFunc(e.servers, func(s *server) bool { return !s.Mock }) {
		o.Skip(checks.SkipNotApplicable, "the mock takes any map as a payload")
		return
	}
	e.each(o, what+", and its reply", func(c *call) bool {
		// The stock server itself finds only a missing key. What else is wrong may suit the model, or never reach it.
		missing := !c.Payload.Get("images").Exists() || !c.Payload.Get("instructions").Exists()
		return c.kind == kindBadPayload && !c.server.Mock && (missing || !c.ok()) && c.refused(o, what, "")
	})
	o.Pass("%s got an error reply", what)
}

const fixFatal = "On an exception, send the traceback as one text frame, close with code 1011, and go on serving."

func checkFatal(e *evidence, o *checks.Outcome) {
	if e.live() && !e.Options.Deep {
		o.Skip(checks.SkipNotApplicable, "a malformed frame is sent only with --deep")
		return
	}
	e.each(o, "a malformed request and its reply", func(c *call) bool {
		if c.kind != kindMalformed || c.unanswered(o) || c.reply == nil {
			return false
		}
		warn := func(message string) {
			o.Add(c.reply.name(), contract.Finding{Level: contract.Warn, Message: message, Fix: fixFatal})
		}
		switch s := c.socket; {
		case !c.crashed() && c.Value.Exists() && e.dialect == spec.OpenPI:
			return false // only the policy knows whether it could use the request
		case !c.crashed():
			warn("a malformed frame got a binary reply, where the stock server sends its traceback as text and closes")
		case s != nil && s.Close != nil && s.Close.Code != 1011:
			warn("after the text frame " + ending(s) + ", not with code 1011")
		case s != nil && s.Close == nil && e.live() && !s.Failure.Ours():
			warn("no close frame followed the text frame")
		default:
			_, line := c.reply.lastLine()
			o.Pass("%s: the server reported that for a malformed request, as the stock server does", line)
		}
		return true
	})
	for _, c := range e.conversations {
		if how := ending(c.socket); c.socket != nil && c.socket.Role == socketAfterFatal && c.first == nil && how != "" {
			o.Add(c.socket.Label, contract.Finding{Level: contract.Warn,
				Message: "the server did not outlive a malformed frame, for the next connection got no metadata: " + how,
				Fix:     fixFatal})
		}
	}
}
