package modelhost

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/checks/replay"
	"hostcheck/contract"
	spec "hostcheck/contract/modelhost"
	"hostcheck/contract/wire"
)

// ReplayWire is for [replay.Extend]. The whole engine calls that, so that the lean one links none of it.
func ReplayWire() replay.Wire {
	return replay.Wire{Start: startReplay, Recorded: recordedDecisions, Identity: modelOf, Columns: []string{"x", "y", "z"}}
}

func startReplay(ctx context.Context, run *checks.Run) (_ replay.Open, err error) {
	d := &driver{Run: run, ctx: ctx}
	d.Begin(phaseHealth, phaseAuth, phaseOpen, phaseDecisions, phaseClose, phaseProbes)
	declared := d.health()
	if declared == nil {
		return nil, nil
	}
	// Only its opening is used, for a recording that lacks one.
	d.episode, err = spec.NewEpisode(*declared, run.Transcript.Options.ReplanEvery, 1, 1)
	if err != nil {
		return nil, err
	}
	return func(e *replay.Episode) checks.Session { return d.openReplay(e, declared) }, nil
}

func (d *driver) openReplay(e *replay.Episode, declared *spec.Declaration) checks.Session {
	opening := recordedOpening(e)
	if opening == nil {
		opening, e.Decisions = wire.Encode(wire.JSON, d.episode.Opening()), withWholeWindows(e.Decisions, declared)
	}
	if len(e.Decisions) == 0 {
		return checks.Session{}
	}
	id := sessionID(d.Take(d.ctx, checks.Call{
		Role: RoleOpen, Label: "open of " + e.Label, Method: "POST", Path: "/v1/sessions", ContentType: "application/json", Body: opening,
	}))
	if id == "" {
		return checks.Session{}
	}
	d.Hold(d.ctx, checks.Call{Method: "DELETE", Path: sessionPath(id)}, tokenEnv)
	return checks.Session{
		Ask: func(label string) checks.Answer {
			return checks.Answer{Served: isAccepted(d.Do(d.ctx, checks.Call{
				Role: RoleDecision, Label: label, Method: "POST", Path: sessionPath(id) + "/invoke",
				ContentType: "application/msgpack", Body: e.Next().Data,
			}))}
		},
		Close: func() { d.close(id, roleClose, "close of "+e.Label) },
	}
}

// recordedOpening is the request that opened an episode's session, with its cameras and its seed, or nil.
func recordedOpening(e *replay.Episode) []byte {
	for _, x := range e.Recording.Exchanges {
		isOwn := opened(x) && strings.HasSuffix(e.Decisions[0].Episode, sessionPath(sessionID(x))+"/invoke")
		if isOwn && wholeRequest(x).Exists() {
			return x.Request.Body.Data
		}
	}
	return nil
}

// withWholeWindows ends a session whose start is unknown before a request that relies on frames which the recording lacks.
func withWholeWindows(list []checks.Decision, declared *spec.Declaration) []checks.Decision {
	alone := spec.Session{Declared: declared, Cameras: declared.Cameras}
	inTurn := alone
	inTurn.IsFirst = true
	for i, d := range list {
		var faults, faultsInTurn contract.Findings
		alone.CheckRequest(&faults, d.Request.Value())
		inTurn.CheckRequest(&faultsInTurn, d.Request.Value())
		if faultsInTurn.Failed() && !faults.Failed() {
			return list[:i]
		}
		inTurn.IsFirst, inTurn.LastS = false, d.Observation.TimeS
	}
	return list
}

// recordedDecisions adds the saved requests, with the saved answers if there is one for each. A clock that goes back starts a session.
func recordedDecisions(t *checks.Transcript) []checks.Decision {
	all := Protocol.Decisions(t)
	isSaved := func(d checks.Decision) bool { return d.Episode == "" && d.Request == nil }
	answers := slices.DeleteFunc(slices.Clone(all), func(d checks.Decision) bool { return !isSaved(d) })
	requests := t.BodiesWith([]string{RoleRequest})
	if len(requests) == 0 {
		return all
	}
	all = slices.DeleteFunc(all, isSaved)
	session, last := 0, 0.0
	for i, request := range requests {
		now, _ := request.Value().Get("t_s").Finite()
		if now <= last {
			session++
		}
		last = now
		d := checks.Decision{
			Label: request.Source.Name, Episode: fmt.Sprint("saved ", session),
			Request: request, Observation: spec.ReadObservation(request.Value()),
		}
		if len(answers) == len(requests) {
			d.Reply, d.Rows = answers[i].Reply, answers[i].Rows
		}
		all = append(all, d)
	}
	return all
}

func modelOf(t *checks.Transcript) wire.Value {
	for _, m := range messages(t, RoleOpen, RoleOpen) {
		if model := m.object().Get("model"); model.Exists() {
			return model
		}
	}
	return wire.Value{}
}
