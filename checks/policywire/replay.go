package policywire

import (
	"context"
	"errors"

	"hostcheck/checks"
	"hostcheck/checks/replay"
)

// ownRequests reports whether the requests are hostcheck's, and so known to be well formed.
func (e *evidence) ownRequests() bool { return e.live() && !e.IsReplay() }

// startReplay gives each recorded session a connection, with the stock client's greeting and reset.
func (w *Wire) startReplay(ctx context.Context, run *checks.Run) (replay.Open, error) {
	if w.ResetIsShared && !w.mayReset(run.Transcript.Options) {
		return nil, errors.New("a replay starts each session with a reset, which clears every client's state on this server: give --reset")
	}
	run.Begin(phaseCalls)
	connections := new(0)
	return func(e *replay.Episode) checks.Session {
		d := &driver{wire: w, run: run, ctx: ctx, connections: connections}
		if !d.connect() {
			d.hangUp(0)
			return checks.Session{}
		}
		return checks.Session{Close: d.leave, Ask: func(label string) checks.Answer {
			request := e.Next()
			if w.Rekey != nil {
				request = w.Rekey(d.Client, request)
			}
			return checks.Answer{Served: d.sendBytes(label, request, d.deadline()).served()}
		}}
	}, nil
}
