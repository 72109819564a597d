package loongforge

import (
	"fmt"
	"slices"

	"hostcheck/checks"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
)

// repeatOpenPI sends one observation for as long as the options ask.
func (d *driver) repeatOpenPI(request []byte) {
	session := func(client *driver, request []byte) checks.Session {
		return checks.Session{Close: client.leave, Ask: func(label string) checks.Answer {
			c := client.send(spec.Infer, label, request, d.deadline())
			return client.answerOf(c, c.said().Get("actions").Exists())
		}}
	}
	d.Repeat(d.ctx, checks.Loop{Noun: "infer", First: session(d, request), Open: func(number int) (checks.Session, string) {
		client, declined := d.join(number)
		return session(client, varied(spec.OpenPI, slices.Clone(request), number)), declined
	}})
}

// repeat plays one long episode for each client.
func (r *runner) repeat() {
	if r.noActions || !r.going() || !r.Transcript.Options.IsLong() {
		return
	}
	r.Repeat(r.ctx, checks.Loop{First: r.session(0), Open: r.openClient})
}

func (r *runner) openClient(number int) (_ checks.Session, declined string) {
	if r.Model == spec.LingBot {
		return checks.Session{}, "its model is lingbot_va, which holds one episode at a time"
	}
	client, declined := r.join(number)
	if declined != "" {
		return checks.Session{}, declined
	}
	other := &runner{driver: client, Metadata: r.Metadata, observation: r.observation, prefix: fmt.Sprint(r.prefix, "client-", number+1, "-")}
	return other.session(number), ""
}

// session is the episode of a client, counted from 0. Its resets are part of a decision, since a busy server may refuse them too.
func (r *runner) session(number int) checks.Session {
	name := fmt.Sprintf("the episode of client %d", number+1)
	e, isNew := &episode{id: fmt.Sprint(r.prefix, len(r.episodes)+1)}, true
	r.episodes = append(r.episodes, e)
	return checks.Session{
		Ask: func(label string) checks.Answer {
			if isNew {
				e.step, isNew = 0, false
				c := r.ask(spec.Reset, "reset before "+label, spec.Reset, wire.Obj("episode_id", e.id), r.deadline())
				if !c.said().Exists() || r.saysBusy(c) {
					return r.answerOf(c, false)
				}
			}
			request := wire.Encode(wire.Msgpack, r.envelope(spec.Infer, r.payload(e)))
			c := r.send(spec.Infer, label, varied(spec.LoongForge, request, number), r.deadline())
			return r.answerOf(c, c.ok() && c.said().Get("data", "actions").Exists())
		},
		Restart: func() { isNew = true },
		Close: func() {
			if r.link.Open() {
				r.reset(roleCleanup, "cleanup of "+name, e)
			}
			r.leave()
		},
	}
}

// varied makes a request that of a client, counted from 0, in place.
func varied(dialect spec.Dialect, request []byte, client int) []byte {
	if client > 0 {
		v, _ := wire.Parse(wire.Msgpack, request) // hostcheck made it, or has validated it
		dialect.ReadObservation(v).Vary(client)
	}
	return request
}

// join connects a further client. No server owes it a place, so a connection that fails is taken off the record.
func (d *driver) join(number int) (client *driver, declined string) {
	client = &driver{Run: d.Run, choices: d.choices, ctx: d.ctx, connections: d.connections}
	client.connect(socketMain)
	d.connections++
	if !client.over {
		return client, ""
	}
	client.link.Hangup()
	d.Transcript.Sockets = slices.DeleteFunc(d.Transcript.Sockets, func(s *checks.Socket) bool { return s == client.link.Socket })
	name := fmt.Sprintf("the connection of client %d", number+1)
	switch s := client.link.Socket; {
	case s.Refused != 0:
		return client, fmt.Sprintf("%s was refused, with HTTP %d", name, s.Refused)
	case s.Close != nil:
		return client, fmt.Sprintf("%s was closed, with code %d", name, s.Close.Code)
	}
	return client, name + " got no metadata"
}

func (d *driver) leave() {
	d.finish()
	d.link.Hangup()
}

// answerOf says how a decision went, and forgets the calls before it.
func (d *driver) answerOf(c *call, served bool) checks.Answer {
	if served && !d.over {
		d.talk.forgetEarlier()
		return checks.Answer{Served: true}
	}
	wasOver := d.over
	d.over = true
	if c.request == nil || wasOver || !d.saysBusy(c) {
		return checks.Answer{}
	}
	return checks.Answer{Excuse: func() string {
		d.link.Hangup()
		d.link.Frames = slices.Clip(d.link.Frames[:slices.Index(d.link.Frames, c.request.Frame)])
		d.link.Close, d.link.Failure, d.over = nil, nil, false
		return c.label() + " was refused as one too many"
	}}
}

// saysBusy reports whether the server refused a call because it serves another client.
func (d *driver) saysBusy(c *call) bool {
	words := c.complaint()
	if c.crashed() {
		_, words = c.reply.lastLine()
	}
	return checks.SaysBusy(words, d.link.Close)
}

// forgetEarlier keeps only the last call, which is enough to see a reply come twice.
func (c *conversation) forgetEarlier() {
	last := c.calls[len(c.calls)-1]
	c.calls, c.answered = []*call{last}, 1
	for id, asked := range c.byID {
		if asked != last {
			delete(c.byID, id)
		}
	}
}
