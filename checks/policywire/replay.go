package policywire

import (
	"context"
	"errors"

	"hostcheck/checks"
	"hostcheck/checks/replay"
	"hostcheck/contract/wire"
)

// ownRequests reports whether the requests are hostcheck's, and so known to be well formed.
func (e *evidence) ownRequests() bool { return e.live() && !e.IsReplay() }

// identity is the part of a server's declaration that tells its model.
func (w *Wire) identity(t *checks.Transcript) wire.Value {
	hellos := w.gather(t).of(Hello)
	switch {
	case len(hellos) == 0:
		return wire.Value{}
	case w.Identity != nil:
		return w.Identity(hellos[0].Reply.Value())
	}
	return hellos[0].Reply.Value()
}

// resets has a recording's resets by the requests of its decisions: those just before one, and the next one after it.
type resets struct {
	before map[*checks.Body][]*checks.Body
	after  map[*checks.Body]*checks.Body
}

func (w *Wire) resetsOf(recording *checks.Transcript) *resets {
	r := &resets{map[*checks.Body][]*checks.Body{}, map[*checks.Body]*checks.Body{}}
	// By connection, these have the resets since its last decision, and the decisions since its last reset.
	sent, asked := map[string][]*checks.Body{}, map[string][]*checks.Body{}
	for _, c := range w.gather(recording).calls {
		switch connection := c.timing.Episode; {
		case c.Request == nil || c.Request.Printed:
		case c.Kind == Infer:
			r.before[c.Request], sent[connection] = sent[connection], nil
			asked[connection] = append(asked[connection], c.Request)
		case c.Kind == Reset:
			for _, request := range asked[connection] {
				r.after[request] = c.Request
			}
			sent[connection], asked[connection] = append(sent[connection], c.Request), nil
		}
	}
	return r
}

func (w *Wire) startReplay(ctx context.Context, run *checks.Run) (replay.Open, error) {
	if w.ResetIsShared && !w.mayReset(run.Transcript.Options) {
		return nil, errors.New("a replay starts each session with a reset, which clears every client's state on this server: give --reset")
	}
	run.Begin(phaseCalls)
	connections := new(0)
	var recorded *resets
	return func(e *replay.Episode) checks.Session {
		if recorded == nil {
			recorded = w.resetsOf(e.Recording)
		}
		d := &driver{wire: w, run: run, ctx: ctx, connections: connections}
		return d.openReplay(e, recorded)
	}, nil
}

// openReplay gives a recorded connection a new one. Its resets are sent where they stood, since they
// part its episodes and may name a task or a session. One that starts with none gets hostcheck's own.
func (d *driver) openReplay(e *replay.Episode, recorded *resets) checks.Session {
	startsWithReset := recorded.before[e.Decisions[0].Request] != nil
	isReady := d.greet()
	if isReady && !startsWithReset {
		isReady = d.reset()
	}
	if !isReady {
		d.hangUp(0)
		return checks.Session{}
	}
	var last *checks.Body
	return checks.Session{
		Ask: func(label string) checks.Answer {
			last = e.Next()
			for _, reset := range recorded.before[last] {
				d.resend("reset before "+label, reset)
			}
			return checks.Answer{Served: d.resend(label, last).served()}
		},
		Close: func() {
			// State that outlives the connection would meet the next replay of the same session.
			if reset := recorded.after[last]; reset != nil && d.wire.ResetIsShared {
				d.resend("reset after "+e.Label, reset)
			}
			d.leave()
		},
	}
}

func (d *driver) resend(label string, request *checks.Body) *Call {
	data := request.Data
	if d.wire.Rekey != nil {
		data = d.wire.Rekey(d.Client, data)
	}
	return d.sendBytes(label, data, d.deadline())
}
