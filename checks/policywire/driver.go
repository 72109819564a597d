package policywire

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"hostcheck/checks"
	"hostcheck/checks/robot"
	"hostcheck/contract/decision"
	"hostcheck/contract/wire"
)

const (
	// shortWait bounds what needs no model.
	shortWait = 30 * time.Second
	// lastWait is for what follows a reply that was no use, and surplusWait for a frame too many.
	lastWait    = 500 * time.Millisecond
	surplusWait = 50 * time.Millisecond
)

// driver plays one client.
type driver struct {
	Client
	wire *Wire
	run  *checks.Run
	ctx  context.Context
	// link is nil on HTTP, and connections counts those of the whole run.
	link        *checks.Link
	connections *int
	// isFurther marks a client that joined the first.
	isFurther bool
	// last has the roles of the last call's records.
	last []*string
}

func (w *Wire) mayReset(options checks.Options) bool {
	return w.Reset != nil && (!w.ResetIsShared || checks.OptionValue[bool](options, ResetOption))
}

func (w *Wire) drive(ctx context.Context, run *checks.Run) error {
	run.Begin(phaseCalls)
	d := &driver{wire: w, run: run, ctx: ctx, connections: new(0)}
	if !d.connect() {
		d.hangUp(0)
		return nil
	}
	observation, served := d.search()
	if !served {
		d.hangUp(lastWait)
		return nil
	}
	run.Repeat(ctx, checks.Loop{Noun: "infer", First: d.session(observation), Open: func(number int) (checks.Session, string) {
		return d.join(varied(observation, number))
	}})
	d.leave()
	d.probe(observation)
	return nil
}

// probe gives each of the deep probes a new episode. Without a reset, its answer would depend on those before it.
func (d *driver) probe(usual decision.Observation) {
	if t := d.run.Transcript; t.Options.Deep && d.wire.ResetIsShared && !d.wire.mayReset(t.Options) {
		t.Notes = append(t.Notes, "the probes of the policy were not sent, since each needs a reset: give --reset too")
		return
	}
	robot.Probe(d.ctx, d.run, usual, func(label string, o decision.Observation) {
		if d.connect() {
			d.infer(label, o)
		}
		d.leave()
	})
}

func (d *driver) deadline() time.Duration { return d.run.Transcript.Options.Deadline() }

func (d *driver) going() bool { return !d.run.Stopped(d.ctx) && (d.link == nil || d.link.Open()) }

// numbered tells the records of a later connection from those of the first.
func (d *driver) numbered(label string) string {
	if *d.connections == 1 {
		return label
	}
	return fmt.Sprint(label, " ", *d.connections)
}

// connect does what the stock client does before its first observation, and reports whether that went well.
func (d *driver) connect() bool { return d.greet() && d.reset() }

// wait bounds what a client does before its first observation. On the first connection, a model may still be loading.
func (d *driver) wait() time.Duration {
	if *d.connections > 1 {
		return min(d.deadline(), shortWait)
	}
	return d.deadline()
}

func (d *driver) greet() bool {
	*d.connections++
	d.Client = Client{Token: d.run.Token, Episode: fmt.Sprintf("hostcheck-%016x", rand.Uint64())}
	if d.wire.Transport != Post {
		d.link = d.run.Dial(d.ctx, roleSocket, d.numbered("connection"), min(d.deadline(), shortWait))
	}
	return d.going() && (!d.wire.Declares() || d.readDeclaration(d.wait()))
}

func (d *driver) reset() bool {
	// A further client must not clear the state of the others.
	if !d.wire.mayReset(d.run.Transcript.Options) || d.wire.ResetIsShared && d.isFurther {
		return d.going()
	}
	return d.send(d.numbered("reset"), d.wire.Reset(d.Client), d.wait()).raised == "" && d.going()
}

func (d *driver) readDeclaration(wait time.Duration) bool {
	c := &Call{Kind: Hello}
	if d.wire.Transport != ServerFirst {
		c = d.send(d.numbered("hello"), d.wire.Hello(d.Client), wait)
	} else if greeting := d.awaitGreeting(wait); greeting != nil {
		c.answer(greeting)
		d.wire.read(c)
	}
	d.Declaration = c.Reply.Value()
	return c.Reply != nil && c.raised == "" && !c.decoding.Failed()
}

// awaitGreeting gives up on a server that turns out to wait for its client.
func (d *driver) awaitGreeting(wait time.Duration) *checks.Frame {
	if *d.connections > 1 || d.run.Hail == nil {
		return d.link.Receive(d.ctx, RoleDeclaration, d.numbered("metadata"), wait)
	}
	return d.link.ReceiveUnless(d.ctx, RoleDeclaration, "metadata", wait, d.endIfWaiting)
}

// endIfWaiting hails a quiet server. If that waits for its client, the run ends with its name and no record.
func (d *driver) endIfWaiting(ctx context.Context) (ended bool) {
	var other string
	d.run.Aside(func() bool {
		other = d.run.Hail(ctx, d.run)
		return true
	})
	if other == "" {
		return false
	}
	t := d.run.Transcript
	t.Sockets = nil
	t.Error = fmt.Sprintf("this is a %s server, which is judged with --contract %[1]s: "+
		"its client speaks first, so a client of %s would wait for metadata forever", other, t.Contract)
	return true
}

// send makes one call. Once the run is over it sends nothing, and the call that it returns is empty.
func (d *driver) send(label string, request wire.Object, limit time.Duration) *Call {
	return d.sendBytes(label, wire.Encode(d.wire.Codec.Format, request), limit)
}

func (d *driver) sendBytes(label string, data []byte, limit time.Duration) *Call {
	if !d.going() {
		return &Call{}
	}
	d.Sent++
	c := d.wire.newCall(checks.NewBody(label, data))
	switch role := string(c.Kind); {
	case d.link == nil:
		x := d.run.Do(d.ctx, d.post(role, label, data))
		c, d.last = d.wire.exchangeCall(x), []*string{&x.Role}
	case c.silent:
		d.link.Send(d.ctx, role, label, data, limit)
	default:
		sent, reply := d.link.Call(d.ctx, role, label, data, limit)
		d.last = []*string{&sent.Role}
		if reply == nil {
			c.end(d.link.Socket)
		} else {
			c.answer(reply)
			d.last = append(d.last, &reply.Role)
		}
	}
	c.Declaration = d.Declaration
	return d.wire.read(c)
}

func (d *driver) post(role, label string, data []byte) checks.Call {
	call := checks.Call{
		Role: role, Label: label, Method: "POST", Path: d.wire.Protocol.Routes[0], ContentType: "application/json", Body: data,
	}
	if d.Token == "" {
		call.Bearer = checks.BearerNone
	}
	return call
}

func (d *driver) infer(label string, o decision.Observation) *Call {
	return d.send(label, d.wire.Request(d.Client, o), d.deadline())
}

// search sends the first observation, and another for as long as an error shows what to change.
func (d *driver) search() (_ decision.Observation, served bool) {
	o, next := d.guesses()
	for try := 1; ; try++ {
		c := d.infer("infer 1", o)
		if c.raised == "" || d.wire.refusesKey(c) || d.run.Stopped(d.ctx) || try > robot.MaxTries {
			return o, c.served()
		}
		changed, isChanged := next(c.raised, o)
		if !isChanged {
			return o, false
		}
		o = changed
		d.setAside(try)
		// A server that sends a traceback closes the connection after it.
		if d.link != nil && (c.Text || !d.link.Open()) {
			d.link.Hangup()
			if !d.connect() {
				return o, false
			}
		}
	}
}

// guesses gives the first observation, and the way from one that raised to the next.
func (d *driver) guesses() (decision.Observation, func(string, decision.Observation) (decision.Observation, bool)) {
	described, _ := robot.Of(d.run.Transcript.Options) // the engine has validated it
	stock, declared := d.wire.Observe(d.Declaration, described)
	if declared || d.wire.Adapt != nil {
		return stock, func(raised string, o decision.Observation) (decision.Observation, bool) {
			if d.wire.Adapt == nil {
				return o, false
			}
			return d.wire.Adapt(raised, o, described)
		}
	}
	search := robot.NewSearch(robot.Resized(described), stock)
	return search.Observation, func(raised string, _ decision.Observation) (decision.Observation, bool) {
		isChanged := search.Learn(raised)
		return search.Observation, isChanged
	}
}

// relabel gives the records of the last call another role.
func (d *driver) relabel(role string) {
	for _, own := range d.last {
		*own = role
	}
}

// setAside marks the last call as a try, which no check reads.
func (d *driver) setAside(try int) {
	d.relabel(roleSearch)
	suffix := fmt.Sprint(" of try ", try)
	if d.link != nil {
		for _, f := range d.link.Frames[len(d.link.Frames)-len(d.last):] {
			f.Body.Source.Name += suffix
		}
		return
	}
	exchanges := d.run.Transcript.Exchanges
	x := exchanges[len(exchanges)-1]
	x.Label += suffix
	x.Request.Body.Source.Name, x.Body().Source.Name = x.Label+" request", x.Label+" reply"
}

func (d *driver) leave() {
	if d.wire.Leave != nil {
		d.send("end of "+d.Episode, d.wire.Leave(d.Client), min(d.deadline(), shortWait))
	}
	d.hangUp(surplusWait)
}

// hangUp listens for a frame too many, where one can come, and closes the connection.
func (d *driver) hangUp(wait time.Duration) {
	if d.link == nil {
		return
	}
	if wait > 0 && d.going() && d.wire.Transport != RequestReply {
		d.link.Linger(d.ctx, RoleReply, "frame after the last reply", wait)
	}
	d.link.Hangup()
}
