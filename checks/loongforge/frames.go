package loongforge

import (
	"errors"
	"fmt"

	"hostcheck/checks"
	"hostcheck/contract"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
)

// frameChecks are the first checks of both dialects.
func frameChecks(prefix string) []check {
	return []check{
		{Info: checks.Info{
			ID: prefix + ".connect.upgrade", Party: checks.Server, Phase: phaseConnect,
			Rule: "The WebSocket handshake succeeds with no subprotocol, and with no key unless you give one. " +
				"A missing or refused key is inconclusive, and so is a page that cannot connect.",
			Why: "The stock clients offer no subprotocol. openpi's can send a key, and LoongForge's cannot.",
		}, Run: checkUpgrade},
		{Info: checks.Info{
			ID: prefix + ".frame.binary", Party: checks.Server, Phase: phaseCalls,
			Rule: "The metadata, and the reply to every valid request, is a binary frame. A traceback in a text frame is the server's crash.",
			Why:  "The client raises on any text frame, which ends the episode.",
		}, Run: checkBinary},
		{Info: checks.Info{
			ID: prefix + ".frame.msgpack", Party: checks.Server, Phase: phaseCalls,
			Rule: "Each frame holds exactly one msgpack value: a map whose keys are str or bin, whose strings are UTF-8, and whose ext values Python accepts.",
			Why:  "The client calls msgpack.unpackb on the whole frame, which raises on anything else.",
		}, Run: checkMsgpack},
		{Info: checks.Info{
			ID: prefix + ".frame.one_reply", Party: checks.Server, Phase: phaseCalls,
			Rule: "Each request gets exactly one reply. Nothing else arrives, and the connection stays open.",
			Why:  "The client takes the next frame as its reply. One frame too many, and the robot acts on the previous observation from then on.",
		}, Run: checkOneReply},
		{Info: checks.Info{
			ID: prefix + ".metadata.first", Party: checks.Server, Phase: phaseConnect,
			Rule: "A frame arrives before the client has sent anything.",
			Why:  "The client waits for the metadata before its first request, with no time limit.",
		}, Run: checkFirst},
	}
}

func checkBinary(e *evidence, o *checks.Outcome) {
	o.Once()
	count, apart := 0, ""
	look := func(f *frame, level contract.Level, what string) {
		if f == nil || f.printed {
			return
		}
		count++
		o.Used(f.name())
		if f.Text {
			o.In(f.Body, func(fs *contract.Findings) { fs.Add(f.textFinding(level, what)) })
		}
	}
	for _, c := range e.conversations {
		if c.primary() {
			look(c.first, contract.Fail, "the metadata")
		}
		for _, call := range c.calls {
			switch {
			case call.crashed() && e.raisedOnOurGuess(call):
				call.reportOurGuess(o)
			case call.crashed() && call.kind == kindInfer:
				call.reportCrash(o, e)
			case call.kind == kindUnseen || !call.crashed():
				look(call.reply, contract.Fail, "a reply")
			default: // the other kinds have their own checks
				apart = ", apart from the tracebacks that probes or wrong requests drew"
			}
		}
	}
	o.Pass("%s from the server, all binary%s", o.Count(count, "frame"), apart)
	if count == 0 {
		o.Lack("the bytes of a frame from the server")
	}
}

func checkMsgpack(e *evidence, o *checks.Outcome) {
	o.Once()
	count := 0
	look := func(f *frame, level contract.Level) {
		if f == nil || f.Text || f.printed && f.value.Exists() {
			return
		}
		count++
		o.Used(f.name())
		var fs contract.Findings
		f.inspect(o, &fs)
		o.Take(f.Body, atMost(level, &fs))
	}
	for _, c := range e.conversations {
		level := contract.Fail
		if c.first != nil && e.dialect == spec.OpenPI {
			if v, _ := c.first.parse(); v.Exists() && v.Kind() != wire.Map {
				level = contract.Warn // its client only stores the metadata
			}
		}
		look(c.first, level)
		if s := c.socket; s != nil && s.Failure != nil && s.Failure.Kind == checks.TooLarge {
			o.Add(s.Label, contract.Finding{Level: contract.Warn,
				Message: fmt.Sprintf("a frame went past %d MiB, where hostcheck stops reading: "+
					"the stock client has no limit, but no chunk of actions is near that size", wire.MaxMessage>>20),
				Fix: "Send the actions alone, with no images or activations beside them, and end the frame."})
		}
	}
	for _, c := range e.calls {
		look(c.reply, c.kind.level())
	}
	o.Pass("%s, each one msgpack map", o.Count(count, "frame"))
	if count == 0 {
		o.Lack("the bytes of a binary frame from the server")
	}
}

// inspect says why a binary frame does not unpack to a map, if it does not.
func (f *frame) inspect(o *checks.Outcome, fs *contract.Findings) {
	v, err := f.parse()
	var syntax *wire.SyntaxError
	switch {
	case f.Body.Defect != nil:
		fs.Add(*f.Body.Defect)
	case errors.As(err, &syntax):
		spec.ReviewSyntax(fs, f.Body.Data, syntax)
	case err != nil:
		o.Refuse(f.name(), err)
	case v.Kind() != wire.Map:
		fs.Fail(v, "must be a map, not %s: it is read by key", v).WithFix("Pack one dict, and pack it once.")
	default:
		spec.ReviewKeys(fs, v)
		spec.ReviewExts(fs, v)
	}
}

// atMost copies findings, and lowers them to a level.
func atMost(level contract.Level, fs *contract.Findings) *contract.Findings {
	lowered := &contract.Findings{Omitted: fs.Omitted}
	for _, f := range fs.List {
		if copied := lowered.Add(*f); level == contract.Warn {
			copied.Level = level
		}
	}
	return lowered
}

func checkOneReply(e *evidence, o *checks.Outcome) {
	count := 0
	for _, c := range e.conversations {
		if c.socket == nil {
			continue
		}
		count += c.answered
		if len(c.surplus) > 0 {
			c.reportSurplus(o)
		}
		for _, call := range c.calls {
			if call.kind == kindInfer && !e.raisedOnOurGuess(call) {
				call.unanswered(o)
			}
		}
	}
	o.Pass("%s got one reply each, and nothing else came", o.Count(count, "request"))
	if count == 0 {
		o.Lack(wantLive)
	}
}

func (c *conversation) reportSurplus(o *checks.Outcome) {
	extra, level := c.surplus[0], contract.Fail
	// A runner never meets what only a probe provokes.
	if c.answered > 0 && c.calls[c.answered-1].kind.level() == contract.Warn {
		level = contract.Warn
	}
	what := extra.value.String()
	if !extra.value.Exists() {
		what = checks.Plural(len(extra.Body.Data), "byte")
	}
	o.Used(extra.name())
	o.Add(extra.name(), contract.Finding{Level: level,
		Message: "a frame came that no request asked for (" + what + "): the client would take it for its next reply, and be one behind from then on",
		Fix:     "Send the metadata once, and then exactly one frame for each request. Use WebSocket pings for heartbeats."})
}

func checkFirst(e *evidence, o *checks.Outcome) {
	seen := false
	for _, c := range e.conversations {
		if c.socket == nil || !c.primary() || !c.socket.Opened {
			continue
		}
		how := ending(c.socket)
		if c.answered > 0 {
			how = "the first frame is a reply"
		}
		switch {
		case c.first != nil:
			seen = true
			o.Used(c.first.name())
			o.Pass("the server spoke first")
		case how != "":
			o.Add(c.socket.Label, contract.Finding{Level: contract.Fail, Message: "no metadata came after the handshake: " + how,
				Fix: "Send the metadata as soon as a client connects, before you read anything.", Code: "await websocket.send(msgpack.packb(metadata))"})
		}
	}
	if !seen {
		o.Lack(wantLive)
	}
}
