package loongforge

import (
	"context"
	"errors"
	"fmt"

	"hostcheck/checks"
	"hostcheck/checks/replay"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
)

func replayWire(dialect spec.Dialect) replay.Wire {
	w := replay.Wire{Start: func(ctx context.Context, run *checks.Run) (replay.Open, error) {
		return startReplay(ctx, run, dialect)
	}}
	if dialect == spec.LoongForge {
		w.Recorded, w.Unsent = recordedSteps, unsentNote
	}
	return w
}

// ownRequests reports whether the requests are hostcheck's, and so known to be well formed.
func (e *evidence) ownRequests() bool { return e.live() && !e.IsReplay() }

// startReplay reads the metadata on a connection of its own, to see that the recording's requests may be sent.
func startReplay(ctx context.Context, run *checks.Run, dialect spec.Dialect) (replay.Open, error) {
	d := &driver{Run: run, ctx: ctx}
	run.Begin(phaseConnect, phaseCalls)
	d.connect(socketMain)
	d.link.Hangup()
	if d.over {
		return nil, nil
	}
	metadata := d.talk.first.value
	met, sure := spec.Identify(metadata)
	switch {
	case met != "" && met != dialect && (sure || dialect == spec.LoongForge):
		run.Transcript.Sockets = nil
		return nil, fmt.Errorf("the recording is of the contract %s, and this server's metadata is that of %s", run.Transcript.Contract, met)
	case spec.ReadMetadata(metadata).Model == spec.LingBot && !run.Transcript.Options.Evict:
		return nil, errors.New("a replay on lingbot_va drops the episode that it is running: give --evict to allow that")
	}
	run.End(phaseConnect)
	d.readHealth()
	return func(e *replay.Episode) checks.Session { return d.openReplay(e, dialect) }, nil
}

// openReplay gives an episode a connection. LoongForge's cache outlives that, so the episode is reset before and after.
func (d *driver) openReplay(e *replay.Episode, dialect spec.Dialect) checks.Session {
	d.connect(socketMain)
	reset := func(role, label string) {
		if dialect == spec.LoongForge {
			d.ask(role, label+e.Label, spec.Reset, wire.Obj("episode_id", episodeID(e.Decisions[0])), d.deadline())
		}
	}
	reset(spec.Reset, "reset of ")
	if !d.going() {
		d.link.Hangup()
		return checks.Session{}
	}
	return checks.Session{
		Ask: func(label string) checks.Answer {
			said := d.send(roleRequest, label, e.Next().Data, d.deadline()).said()
			return checks.Answer{Served: said.Get("actions").Exists() || said.Get("data", "actions").Exists()}
		},
		Close: func() {
			reset(roleCleanup, "cleanup of ")
			d.link.Hangup()
		},
	}
}

func episodeID(d checks.Decision) any {
	if id := spec.ReadRequest(d.Request.Value()).Payload.Get("episode_id"); spec.Truthy(id) {
		return wire.Raw(id.Raw())
	}
	return "default"
}

// recordedSteps follows each episode by its steps, across connections. Runners reuse an id, so a
// step of 0 starts another session. After any other jump, the cache would not be where it was.
func recordedSteps(t *checks.Transcript) []checks.Decision {
	list := decisions(spec.LoongForge, t)
	type place struct {
		session int
		step    int64
	}
	places := map[string]place{}
	for i := range list {
		d := &list[i]
		payload := spec.ReadRequest(d.Request.Value()).Payload
		id := string(payload.Get("episode_id").Raw())
		step, numbered := payload.Get("episode_step").Int()
		at, known := places[id]
		switch {
		case !known && !d.AfterGap, numbered && step == 0:
			at.session, d.AfterGap = i+1, false
		case numbered && step != at.step+1:
			d.AfterGap = true
		}
		places[id], d.Episode = place{at.session, step}, fmt.Sprint(at.session, id)
	}
	return list
}

// unsentNote counts a client's inferences that are no decisions. Those of hostcheck's own runs are probes.
func unsentNote(t *checks.Transcript) string {
	e, count := gather(spec.LoongForge, t), 0
	for _, c := range e.calls {
		if c.kind == kindAlias || c.kind == kindChunk {
			count++
		}
	}
	if count == 0 || e.ownRequests() {
		return ""
	}
	return fmt.Sprintf("Not replayed: %s with return_action_chunk or of the type predict_action. Only a plain infer is sent again.",
		checks.Plural(count, "request"))
}
