package loongforge

import (
	"strings"

	"hostcheck/checks"
	"hostcheck/contract"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
)

// kind is what a call is for. One check answers for each kind, so a fault is reported once.
type kind uint8

const (
	// What the runners send. A fault here fails.
	kindUnseen kind = iota // a saved reply that does not show what was asked
	kindInfer
	kindReset
	kindExtraKeys
	// What they never send. A fault here warns.
	kindPing
	kindAlias
	kindChunk
	kindDisable
	kindIsolation
	kindStillOpen
	// What is wrong, and is to be refused.
	kindNoEpisode
	kindUnknownType
	kindVersion
	kindBadPayload
	kindMalformed
)

func (k kind) level() contract.Level {
	if k <= kindExtraKeys {
		return contract.Fail
	}
	return contract.Warn
}

func (k kind) wrong() bool { return k >= kindNoEpisode }

// call is a request and its reply. Saved frames may lack either, and a live run the reply.
type call struct {
	*conversation
	request, reply *frame
	kind           kind
	// next follows it on its connection.
	next *call
	// Request is the zero value when the request is missing or does not unpack.
	spec.Request
	// faults are those of the request itself.
	faults contract.Findings

	// result is the map that holds the actions, if the reply says that inference went well.
	result     wire.Value
	actions    *spec.Actions
	notNumeric contract.Findings
}

func (c *call) flag(name string) bool { return spec.Truthy(c.Payload.Get(name)) }

// said is the reply's content. It is absent if there is no reply that unpacks.
func (c *call) said() wire.Value {
	if c.reply == nil {
		return wire.Value{}
	}
	return c.reply.value
}

func (c *call) ok() bool { return spec.Truthy(c.said().Get("ok")) }

func (c *call) crashed() bool { return c.reply != nil && c.reply.Text }

func (c *call) latency() wire.Value { return c.result.Get("inference_latency_ms") }

// ran reports whether the reply says that the model ran, and hit whether it says that it did not.
func (c *call) ran() bool { _, isNumber := c.latency().Float(); return isNumber }
func (c *call) hit() bool { return c.latency().Kind() == wire.Null }

// read works out all that the checks ask of a call.
func (e *evidence) read(c *call) {
	if c.request != nil {
		e.frames = append(e.frames, c.request)
		c.readRequest(e.dialect)
	} else {
		c.kind = kindOfReply(e.dialect, c.said())
	}
	if c.reply != nil {
		e.frames = append(e.frames, c.reply)
		c.readReply(e.dialect)
	}
	if c.actions != nil && c.server.width == 0 {
		c.server.width = c.actions.Width()
	}
	c.server.timed = c.server.timed || c.ran()
	unusable := c.reply != nil && !c.said().Exists() || c.reply == nil && c.socket != nil || len(c.surplus) > 0
	if c.kind.level() == contract.Fail && unusable || c.kind == kindInfer && c.reply != nil && c.actions == nil {
		e.unusable = true
	}
}

func (c *call) readRequest(dialect spec.Dialect) {
	f, v := c.request, c.request.value
	if !v.Exists() {
		c.kind = kindMalformed
		return
	}
	c.Request = spec.ReadRequest(v)
	needed := []wire.Value{c.Payload.Get("images"), c.Payload.Get("state")}
	if dialect == spec.OpenPI {
		c.Request, needed = spec.Request{Value: v, Type: spec.Infer}, []wire.Value{v}
	}
	if !f.printed {
		f.arrays = dialect.ReviewArrays(v, needed...)
	}
	if dialect == spec.OpenPI {
		c.reviewObservation()
	} else {
		c.Review(&c.faults, f.printed)
	}
	c.kind = c.classify(dialect)
}

func (c *call) classify(dialect spec.Dialect) kind {
	arrays := c.request.arrays
	switch {
	case dialect == spec.OpenPI && c.said().Get("actions").Exists():
		return kindInfer // its policy could use the request, whatever that lacks
	case arrays.Layout.Failed() || dialect == spec.OpenPI && (c.faults.Count() > 0 || arrays.Keys.Failed()):
		return kindMalformed
	case dialect == spec.OpenPI:
		return kindInfer
	case c.WrongVersion:
		return kindVersion
	case c.Type == spec.Ping:
		return kindPing
	case c.Type == spec.Reset:
		return c.classifyReset()
	case !c.Infers():
		return kindUnknownType
	case c.faults.Failed() || arrays.Keys.Failed():
		return kindBadPayload
	case c.Type == spec.PredictAction:
		return kindAlias
	case c.flag("return_action_chunk"):
		return kindChunk
	}
	switch c.request.Role {
	case roleIsolation:
		return kindIsolation
	case roleDisable:
		return kindDisable
	case roleExtraKeys:
		return kindExtraKeys
	}
	return kindInfer
}

func (c *call) classifyReset() kind {
	switch id := c.Payload.Get("episode_id"); {
	case c.Payload.Kind() != wire.Map || id.Len() > 0:
		return kindMalformed
	case !spec.Truthy(id):
		return kindNoEpisode
	case c.request.Role == roleStillOpen:
		return kindStillOpen
	}
	return kindReset
}

// kindOfReply says what a lone reply answers. A refused inference may have deserved it, so it stays unseen.
func kindOfReply(dialect spec.Dialect, v wire.Value) kind {
	ok := spec.Truthy(v.Get("ok"))
	switch reply := replyKind(v); {
	case !v.Exists():
	case dialect == spec.OpenPI || v.Get("data", "actions").Exists() || ok && reply == "inference_result":
		return kindInfer
	case reply == "pong":
		return kindPing
	case reply == spec.Reset && ok:
		return kindReset
	case reply == "unknown":
		return kindUnknownType
	case reply == "protocol_error":
		return kindVersion
	}
	return kindUnseen
}

func (c *call) readReply(dialect spec.Dialect) {
	v := c.said()
	inferred := c.Infers() && (!c.kind.wrong() || c.kind == kindBadPayload) || c.kind == kindInfer
	switch {
	case inferred && dialect == spec.OpenPI:
		c.result = v
	case inferred && c.ok():
		c.result = v.Get("data")
	}
	actions := c.result.Get("actions")
	if !c.reply.printed {
		c.reply.arrays = dialect.ReviewArrays(v, actions)
	}
	if actions.Exists() {
		c.actions = dialect.ReadActions(&c.notNumeric, actions)
	}
}

// label names the call to a reader.
func (c *call) label() string {
	if c.request == nil {
		return c.reply.name()
	}
	return strings.TrimSuffix(c.request.name(), " request")
}

// use records that a check read the call.
func (c *call) use(o *checks.Outcome) {
	for _, f := range []*frame{c.request, c.reply} {
		if f != nil {
			o.Used(f.name())
		}
	}
}

// each runs a rule on the calls that it applies to, and skips the check if there
// are none. The rule reports whether it applied. It returns how many did.
func (e *evidence) each(o *checks.Outcome, want string, rule func(*call) bool) (count int) {
	o.Once()
	for _, c := range e.calls {
		if rule(c) {
			c.use(o)
			count++
		}
	}
	if count == 0 {
		o.Lack(want)
	}
	return count
}

// in runs rules on the reply.
func (c *call) in(o *checks.Outcome, rules func(*contract.Findings)) bool {
	o.In(c.reply.Body, rules)
	return true
}

// complaint quotes the error of a reply, for the end of a sentence.
func (c *call) complaint() string {
	said := c.said().Get("error")
	if message := said.Get("message"); message.Exists() {
		said = message
	}
	if text, isString := said.Str(); isString {
		return " with " + wire.Quote(text)
	} else if said.Exists() {
		return " with " + said.String()
	}
	return ""
}
