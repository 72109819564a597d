package loongforge

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"

	"hostcheck/checks"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
)

const (
	// shortWait is the stock client's limit on a handshake. It also bounds the probes that need no model.
	shortWait = 30 * time.Second
	// closeWait is for the close that follows a text frame, and surplusWait for a frame too many.
	closeWait   = 5 * time.Second
	surplusWait = 50 * time.Millisecond
)

// driver plays a client of either dialect.
type driver struct {
	*checks.Run
	choices
	ctx  context.Context
	link *checks.Link
	// talk follows the link as the checks will, to see when replies fall out of step.
	talk *conversation
	// over is true once going on would show nothing more.
	over        bool
	connections int
	requests    int
	slowest     time.Duration
	// policy is nil until the policy has answered.
	policy *policyProbes
}

func drive(ctx context.Context, run *checks.Run) error {
	chosen, err := choose(run.Transcript.Options)
	if err != nil {
		return err
	}
	d := &driver{Run: run, choices: chosen, ctx: ctx}
	run.Transcript.Guessed = run.Guessed
	run.Begin(phaseConnect, phaseCalls)
	defer func() { d.link.Hangup() }()
	d.connect(socketMain)
	if run.Guessed && !d.over {
		d.tellDialect()
	}
	run.End(phaseConnect)
	d.readHealth()
	switch {
	case d.over:
	case run.Transcript.Contract == nameOpenPI:
		d.playOpenPI()
	default:
		d.playLoongForge()
	}
	if d.going() && run.Transcript.Options.Deep {
		d.provoke()
		d.probePolicy()
	}
	return nil
}

func (d *driver) going() bool { return !d.over && !d.Stopped(d.ctx) }

func (d *driver) deadline() time.Duration { return d.Transcript.Options.Deadline() }

func (d *driver) brief() time.Duration { return min(d.deadline(), shortWait) }

// patient is the limit on a probe that may run the model, and that a server may ignore.
func (d *driver) patient() time.Duration { return min(d.deadline(), shortWait+3*d.slowest) }

// connect opens a connection, and reads its metadata.
func (d *driver) connect(role string) {
	d.connections++
	suffix, wait := "", d.deadline()
	if d.connections > 1 {
		suffix, wait = " "+strconv.Itoa(d.connections), d.brief()
	}
	d.link, d.talk = d.Dial(d.ctx, role, "connection"+suffix, d.brief()), &conversation{}
	switch {
	case !d.link.Open():
	case d.connections == 1:
		isOther := func(ctx context.Context) bool { return Hail(ctx, d.Run) != "" }
		d.hear(d.link.ReceiveUnless(d.ctx, roleMetadata, "metadata", wait, isOther))
	default:
		d.hear(d.link.Receive(d.ctx, roleMetadata, "metadata"+suffix, wait))
	}
	if first := d.talk.first; first == nil || first.Text {
		d.over = true
	} else if _, err := first.parse(); err != nil {
		d.over = true
	}
}

func (d *driver) hear(recorded *checks.Frame) {
	if recorded != nil {
		d.talk.take(newFrame(recorded, false))
	}
}

// tellDialect settles the contract of a URL that came with none. A ping is
// fatal to an openpi connection, so where openpi is likely it waits for --deep.
func (d *driver) tellDialect() {
	dialect, sure := spec.Identify(d.talk.first.value)
	if !sure && (dialect != spec.OpenPI || d.Transcript.Options.Deep) {
		c := d.ask(spec.Ping, "dialect probe", spec.Ping, wire.Obj(), d.brief())
		switch kind := c.said().Get("type").Text(); {
		case kind == spec.Ping || isStarVLAReply(c.said()):
			dialect = spec.StarVLA
		case isReply(c.said()):
			dialect = spec.LoongForge
		case c.crashed():
			dialect = spec.OpenPI
		}
		if dialect != spec.StarVLA && !d.Stopped(d.ctx) {
			d.link.Hangup()
			d.link.Role, d.over = socketDialect, false
			d.connect(socketMain)
		}
	}
	switch dialect {
	case spec.OpenPI:
		d.Transcript.Contract = nameOpenPI
	case spec.StarVLA:
		d.link.Role, d.over = socketStarVLA, true
	case spec.RoboArena:
		d.Transcript.Contract, d.over = nameOpenPI, true
	}
}

func (d *driver) readHealth() {
	port := d.Transcript.Options.HealthPort
	address, err := url.Parse(d.Transcript.URL)
	if port == 0 || err != nil || d.Via != checks.ViaDirect || d.Stopped(d.ctx) {
		return
	}
	scheme := strings.Replace(address.Scheme, "ws", "http", 1)
	health := url.URL{Scheme: scheme, Host: net.JoinHostPort(address.Hostname(), strconv.Itoa(port)), Path: "/healthz"}
	d.Do(d.ctx, checks.Call{Role: roleHealth, Label: "healthz", Method: "GET", URL: health.String(), Bearer: checks.BearerNone})
}

// send makes one call, on a new connection if a probe cost the last one. Once
// the run is over it sends nothing, and the call that it returns is empty.
func (d *driver) send(role, label string, data []byte, limit time.Duration) *call {
	if d.going() && !d.link.Open() {
		d.connect(socketSpare)
	}
	if !d.going() {
		return &call{}
	}
	request, reply := d.link.Call(d.ctx, role, label, data, limit)
	d.hear(request)
	d.hear(reply)
	c := d.talk.calls[len(d.talk.calls)-1]
	if c.crashed() {
		d.hear(d.link.Linger(d.ctx, role, "frame after "+label, min(d.deadline(), closeWait)))
	}
	if reply != nil {
		d.slowest = max(d.slowest, reply.At.Sub(request.At))
	}
	// A server that has let the whole deadline run out could do so again at every call.
	timedOut := d.link.Failure != nil && d.link.Failure.Kind == checks.TimedOut
	d.over = len(d.talk.surplus) > 0 || d.link.Failure.Ours() || timedOut && limit == d.deadline()
	return c
}

// ask sends an envelope with an id of its own.
func (d *driver) ask(role, label, kind string, payload wire.Object, limit time.Duration) *call {
	return d.send(role, label, wire.Encode(wire.Msgpack, d.envelope(kind, payload)), limit)
}

func (d *driver) envelope(kind string, payload wire.Object) wire.Object {
	d.requests++
	return spec.Envelope(kind, fmt.Sprintf("hostcheck-%d", d.requests), payload)
}

// finish listens for a frame too many, and hangs up.
func (d *driver) finish() {
	if d.going() {
		d.hear(d.link.Linger(d.ctx, roleReply, "frame after the last reply", surplusWait))
	}
}

// provoke sends the one byte that msgpack never uses, and then sees whether the server lives.
func (d *driver) provoke() {
	d.send("fatal-probe", "malformed frame", []byte{0xc1}, d.brief())
	d.link.Hangup()
	if d.going() {
		d.connect(socketAfterFatal)
	}
}

func (d *driver) playOpenPI() {
	c, request := d.firstInference()
	d.over = d.over || !c.said().Get("actions").Exists()
	if d.going() {
		// The third call of a default run shows a server that answers twice, however slow its model is.
		d.repeatOpenPI(request)
		d.policy = openPIProbes(request)
	}
	d.finish()
}
