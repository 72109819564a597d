package loongforge

import (
	"fmt"
	"time"

	"hostcheck/checks"
	"hostcheck/contract"
	spec "hostcheck/contract/loongforge"
)

const (
	// callCap is the default limit of the LIBERO and CALVIN runners on a call.
	callCap = 5 * time.Second
	// The stock clients ping every 20 s, and wait 20 s for the pong.
	mayDrop, willDrop = 20 * time.Second, 40 * time.Second

	ruleKeepalive = "While the server thinks, it answers WebSocket pings. Over 20 s without a pong warns, and over 40 s fails. " +
		"A page cannot ping, so it warns of any inference over 20 s."
	whyKeepalive = "The client pings every 20 s, and ends the connection when a pong is 20 s late. A model's first compile is often that long."

	fixKeepalive  = "Warm the model up before serving, with one inference before the port opens, or infer off the event loop, in a thread."
	codeKeepalive = "reply = await asyncio.to_thread(policy.infer, observation)"
)

func checkDuration(e *evidence, o *checks.Outcome) {
	var slowest *call
	var longest time.Duration
	late := 0
	count := e.each(o, wantLive, func(c *call) bool {
		if !c.result.Exists() || c.request == nil || c.request.At.IsZero() || c.reply.At.IsZero() {
			return false
		}
		took := c.reply.At.Sub(c.request.At)
		if took > callCap {
			late++
		}
		if slowest == nil || took > longest {
			slowest, longest = c, took
		}
		return true
	})
	for _, s := range e.Sockets {
		reportSilence(o, s)
	}
	if count == 0 {
		return
	}
	pinged, pongs := slowest.socket != nil && slowest.socket.Pings != nil, ""
	if pinged && longest > mayDrop {
		pongs = ", and the server answered pings meanwhile"
	}
	o.Pass("the slowest of %s took %d ms%s", o.Count(count, "inference"), longest.Milliseconds(), pongs)
	if !pinged && longest > mayDrop {
		o.Add(slowest.reply.name(), contract.Finding{Level: contract.Warn, Fix: fixKeepalive, Code: codeKeepalive,
			Message: fmt.Sprintf("%s took %.1f s, and this run could not ping, which the command can: a server that answers no ping meanwhile "+
				"may lose the client to its keepalive after 20 s, and after 40 s it will", slowest.label(), longest.Seconds())})
	}
	late, count = o.Total(late, "late inference"), o.Total(count, "inference")
	if late > 0 && e.dialect == spec.LoongForge {
		o.Add(slowest.reply.name(), contract.Finding{Level: contract.Warn,
			Message: fmt.Sprintf("%s took %.1f s, and %d of %d took over 5 s: LIBERO and CALVIN give up on such a call by default",
				slowest.label(), longest.Seconds(), late, count),
			Fix: "Warm the model up before the port opens, or raise timeouts.policy_call_ms in the YAML."})
	}
}

// reportSilence reports the longest time for which a connection answered no ping, if a client might not outlive it.
func reportSilence(o *checks.Outcome, s *checks.Socket) {
	if s.Pings == nil {
		return
	}
	silence := time.Duration(s.Pings.LongestMs) * time.Millisecond
	level, fate := contract.Warn, "may end the connection after 20 s, and after 40 s it will"
	switch {
	case silence <= mayDrop:
		return
	case silence > willDrop:
		level, fate = contract.Fail, `ends the connection after 20 to 40 s, with "keepalive ping timeout"`
	}
	o.Add(s.Label, contract.Finding{Level: level, Fix: fixKeepalive, Code: codeKeepalive,
		Message: fmt.Sprintf("the server answered no ping for %.1f s, while %s was awaited: its event loop is blocked, and the stock client %s",
			silence.Seconds(), s.Pings.During, fate)})
}
