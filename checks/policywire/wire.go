// Package policywire makes a whole protocol of a thin description of a policy server's wire: how to
// recognise it, its envelope, its reset, its errors and what a server declares.
package policywire

import (
	"slices"

	"hostcheck/checks"
	"hostcheck/checks/probe"
	"hostcheck/checks/replay"
	"hostcheck/checks/robot"
	"hostcheck/contract"
	"hostcheck/contract/decision"
	spec "hostcheck/contract/robot"
	"hostcheck/contract/wire"
)

// Transport is the way that a wire's messages travel.
type Transport int

// The transports. All but Post go through a [checks.Dialer].
const (
	ServerFirst  Transport = iota // a WebSocket on which the server greets with its declaration
	ClientFirst                   // a WebSocket on which the client speaks first
	RequestReply                  // a socket that has no frame but one reply to each request, such as ZeroMQ's REQ/REP
	Post                          // HTTP POST to the first of the protocol's routes
)

// The roles of lone messages. Saved runs hold all roles, so they never change.
const (
	RoleDeclaration = "metadata"
	RoleRequest     = "request"
	RoleReply       = "reply"
)

// Kind is what a request is for. It is also the role of the frames of a live run.
type Kind string

// The kinds. The reply to a Hello is the server's declaration.
const (
	Infer Kind = "infer"
	Hello Kind = "hello"
	Reset Kind = "reset"
	Other Kind = "other"
)

// Wire describes a protocol. A function may be nil where its comment says what that means.
type Wire struct {
	// Protocol has the name, title, contract, schemes, usage and Detect. [New] fills in the rest.
	Protocol checks.Protocol
	// Dialect is what a report calls such a server, once it has shown a message. It may be empty.
	Dialect   string
	Transport Transport
	Codec     Codec
	Robot     robot.Wire
	// Pings is set if the stock client ends a WebSocket whose pong is 20 s late.
	Pings bool

	// Recognise gives the role of a lone message that the wire could carry, and "" for any other.
	Recognise func(*checks.Body) string
	// Kind sorts a request. With nil, each is an inference.
	Kind func(request wire.Value) Kind
	// Unanswered reports whether a request gets no reply. With nil, each gets one.
	Unanswered func(request wire.Value) bool

	// Hello asks for the declaration, Reset starts an episode, and Leave ends it. Each is nil if the wire has none.
	Hello, Reset, Leave func(Client) wire.Object
	// ResetIsShared is set if a reset clears the policy for all its clients. It is then sent only with [ResetOption].
	ResetIsShared bool
	// Observe gives the observation to send. The robot may be nil. If the server has not declared the observation,
	// the robot's own takes its place, and what the policy raises leads a search for its keys.
	Observe func(declaration wire.Value, robot *spec.Robot) (o decision.Observation, declared bool)
	// Adapt gives another observation to try after an error, if it knows one. If it is set, there is no other search.
	Adapt func(raised string, o decision.Observation, robot *spec.Robot) (decision.Observation, bool)
	// StateInForms is set if the observation has the state in several forms, of which a policy may read only one.
	StateInForms bool
	// Write packs an observation. With nil, each input goes under its key.
	Write func(decision.Observation) wire.Object
	// Envelope makes a request of a packed observation. With nil, that is the request.
	Envelope func(Client, wire.Object) wire.Object
	// Rekey gives a recorded request the user's key, on a wire that carries it in the body. It may be nil.
	Rekey func(Client, []byte) []byte
	// Read is the inverse of those two.
	Read func(request wire.Value) decision.Observation

	// Raised gives the server's words if a call shows an error in the wire's own way, and otherwise "".
	// A traceback in a text frame and an HTTP status of error are known already. It may be nil.
	Raised func(*Call) string
	// Locked reports whether a reply refuses the key. HTTP 401 and 403 are known already. It may be nil.
	Locked func(*Call) bool
	// Actions reads the rows of a reply that decodes and is no error, and reports what the client could not use.
	Actions func(*Call, *contract.Findings) *decision.Numbers
	// Normalised reports whether it is for the client to unnormalise the actions, so that no robot's ranges apply. It may be nil.
	Normalised func(*Call) bool
	// Identity is the part of a declaration that tells the model. With nil, it is the whole.
	Identity func(declaration wire.Value) wire.Value
	// ServerMs finds in a reply the milliseconds that the server reports as its own. It may be nil.
	ServerMs func(reply wire.Value) wire.Value

	// Rules word the checks that differ between wires, and add to them.
	Rules Rules
}

// Rules are a wire's own part of the common checks.
type Rules struct {
	// Declaration is given a call that has only a reply. Errors and Actions have no Review.
	Declaration, Errors, Actions, Reset Rule
	// Request is given each request of a client, whose reply may be missing.
	Request Rule
}

// Rule is the text of a check, and what it looks for besides the common mistakes. Review may be nil.
type Rule struct {
	Rule, Why string
	Review    func(*Call, *contract.Findings)
}

// Codec is how a wire packs its messages and their arrays.
type Codec struct {
	Format wire.Format
	// Review finds what the stock decoder refuses in a message that parses. It may be nil.
	Review func(*contract.Findings, wire.Value)
	// Pack writes numbers.
	Pack func(decision.Numbers) any
}

// Client is what hostcheck knows when it writes a request.
type Client struct {
	// Declaration is absent until the server has given one.
	Declaration wire.Value
	// Episode has never been used before, and Sent counts the connection's earlier requests.
	Episode string
	Sent    int
	// Token is the user's key, for a wire that carries it in the body.
	Token string
}

// ResetOption is the consent to a reset that reaches other clients.
var ResetOption = &checks.Option{
	Name: "reset", Label: "Send a reset", Hint: "which clears the policy's state for every client",
	Type: checks.OptionSwitch, In: checks.InLive, Consent: true,
	Help: "consent to a reset, which clears the policy's state for every client",
}

// New completes the wire's protocol, and registers it.
func New(w *Wire) *checks.Protocol {
	p, list := &w.Protocol, w.checks()
	if p.Schemes == nil {
		p.Schemes = []string{"ws", "wss"}
	}
	if w.Write == nil {
		w.Write = func(o decision.Observation) wire.Object { return o.Object(w.Codec.Pack) }
	}
	if w.ResetIsShared {
		p.Options = append(slices.Clip(p.Options), ResetOption)
	}
	p.Options, p.Deep = append(checks.WithLongRun(p.Options...), checks.DeepOption), robot.DeepCost
	p.Checks = checks.Infos(list)
	p.Recognise, p.Adopt, p.Write, p.Drive = w.recognise, w.adopt, w.Write, w.drive
	p.Unanswered = func(body *checks.Body) bool { return w.isUnanswered(body.Value()) && w.recognise(body) == RoleRequest }
	p.Decisions = func(t *checks.Transcript) []checks.Decision { return w.gather(t).decisions() }
	robot.Extend(p, w.Robot, func(t *checks.Transcript, v *robot.Verdict) *checks.Report { return w.gather(t).judge(list, v) })
	probe.Extend(p, probe.Rules{StateInForms: w.StateInForms})
	replay.Extend(p, replay.Wire{Start: w.startReplay, Identity: w.identity})
	checks.Register(p)
	return p
}

// KindOf sorts a request.
func (w *Wire) KindOf(request wire.Value) Kind {
	if w.Kind == nil {
		return Infer
	}
	return w.Kind(request)
}

func (w *Wire) isUnanswered(request wire.Value) bool {
	return w.Unanswered != nil && w.Unanswered(request)
}

// Declares reports whether a server of this wire has a declaration.
func (w *Wire) Declares() bool { return w.Transport == ServerFirst || w.Hello != nil }

// Request is the whole request for an observation.
func (w *Wire) Request(client Client, o decision.Observation) wire.Object {
	if w.Envelope == nil {
		return w.Write(o)
	}
	return w.Envelope(client, w.Write(o))
}
