package loongforge

import (
	"bytes"
	"fmt"
	"strings"

	"hostcheck/checks"
	"hostcheck/checks/robot"
	"hostcheck/contract"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/policy"
	"hostcheck/contract/wire"
)

// closedOnException reports whether a handler raised in place of this reply, and sent no traceback.
func (c *call) closedOnException() bool {
	s := c.socket
	return c.reply == nil && s != nil && s.Close != nil && s.Close.Code == 1011 && !strings.Contains(s.Close.Reason, "keepalive")
}

func (c *call) raised() bool {
	return c.crashed() && spec.IsTraceback(c.reply.Body.Data) || c.closedOnException()
}

// raisedOnOurGuess reports whether an openpi policy raised on the first observation of a
// live run, and the observation may be to blame. That is no failure of the server.
func (e *evidence) raisedOnOurGuess(c *call) bool {
	if e.dialect != spec.OpenPI || !e.ownRequests() || c.kind != kindInfer || c != c.calls[0] || !c.raised() {
		return false
	}
	if declared, _ := spec.Identify(c.server.Value); declared == spec.LoongForge {
		return false // it is no openpi server at all
	}
	if c.reply != nil && e.verdict.Explains(c.reply.Body) {
		return false
	}
	_, lacksInput := c.missingKey()
	switch {
	case e.observation != nil:
		return lacksInput
	case e.Options.Request != nil:
		return !c.outOfMemory()
	}
	return true
}

func (c *call) missingKey() (key string, input bool) {
	if !c.crashed() {
		return "", false
	}
	key, input = spec.MissingKey(c.reply.Body.Data, c.request.value)
	if policy.LookupOf(string(c.reply.Body.Data), key).Of == policy.Server {
		return "", false
	}
	return key, input
}

// outOfMemory knows the words of Python, PyTorch and JAX for the one exception that is plainly no fault of a request.
func (c *call) outOfMemory() bool {
	if !c.crashed() {
		return false
	}
	text := c.reply.Body.Data
	last := text[spec.LastLine(text).Offset:]
	return bytes.Contains(last, []byte("MemoryError")) || bytes.Contains(bytes.ToLower(last), []byte("out of memory"))
}

// wrongObservation is the error of a run whose observation did not suit, or "".
func (e *evidence) wrongObservation() string {
	const choose = "choose its --observation (libero, droid or aloha), or give a --request-file"
	for _, c := range e.calls {
		if !e.raisedOnOurGuess(c) {
			continue
		}
		sent, exception := "the captured request", "an exception that only the server's log shows"
		if observation := spec.ObservationOf(c.request.value); e.Options.Request == nil && observation != nil {
			sent = "the " + observation.Title + " observation"
		}
		if c.crashed() {
			_, exception = c.reply.lastLine()
		}
		if e.Options.Request == nil && e.observation == nil && e.Options.Has(robot.Option.Name) {
			sent = "the robot's observation"
		}
		switch key, input := c.missingKey(); {
		case e.learnt() != "":
			return fmt.Sprintf("%s; on that it raised %s, and hostcheck found no observation that it takes: "+
				"give its dataset or a profile with --robot, %s", e.learnt(), exception, choose)
		case input || key != "" && e.Options.Request == nil:
			return fmt.Sprintf("the policy wants the key %s, which %s lacks: %s", wire.Quote(key), sent, choose)
		case e.Options.Request != nil:
			return fmt.Sprintf("the policy raised %s on %s, and hostcheck cannot tell which of the two is at fault: "+
				"give a --request-file that the policy is known to take, or choose its --observation", exception, sent)
		}
		return fmt.Sprintf("the policy raised %s on %s, which hostcheck only guessed that it takes: %s", exception, sent, choose)
	}
	return ""
}

// inference says what a request was. Only hostcheck's own, made as the contract or the user said, is known to be valid.
func (e *evidence) inference() string {
	switch {
	case !e.ownRequests():
		return "an inference"
	case e.dialect == spec.OpenPI && e.Options.Request != nil:
		return "the captured request"
	case e.dialect == spec.OpenPI && e.observation == nil:
		return "an observation"
	}
	return "a valid inference"
}

const fixEither = "The cause may lie in the request or in the policy: compare the request with what the policy was trained on."

// reportOurGuess shows the traceback, which the report's error only sums up.
func (c *call) reportOurGuess(o *checks.Outcome) {
	span, line := c.reply.lastLine()
	o.Used(c.reply.name())
	o.In(c.reply.Body, func(fs *contract.Findings) {
		fs.Add(contract.Finding{Level: contract.Warn, Span: span, Found: line,
			Message: line + ": the policy raised that on an observation that may not suit it",
			Fix:     "Choose the policy's --observation, or give a --request-file that it takes."})
	})
}

// reportCrash reports a text frame in place of the reply to an inference.
func (c *call) reportCrash(o *checks.Outcome, e *evidence) {
	if e.verdict.Excuses(o, c.reply.Body) {
		return
	}
	f := c.reply.textFinding(contract.Fail, "the reply to "+e.inference())
	if !e.ownRequests() && e.dialect == spec.OpenPI && c.raised() && !c.outOfMemory() {
		f.Message, f.Fix = f.Found+": the policy raised that on the captured request, and the client raises on its traceback", fixEither
	}
	o.Used(c.reply.name())
	o.In(c.reply.Body, func(fs *contract.Findings) { fs.Add(f) })
}
