package modelhost

import (
	"context"
	"net/url"
	"slices"

	"hostcheck/checks"
	spec "hostcheck/contract/modelhost"
	"hostcheck/contract/wire"
)

// driver plays one closed-loop episode, then the probes. One session is open
// at a time, since a host may have room for only one and a refusal may end it.
type driver struct {
	*checks.Run
	ctx context.Context
	// bearer is the one that openings and decisions carry. Only a probe changes it.
	bearer  checks.Bearer
	episode spec.Episode
}

func drive(ctx context.Context, run *checks.Run) (err error) {
	d := &driver{Run: run, ctx: ctx}
	d.Begin(phaseHealth, phaseAuth, phaseOpen, phaseDecisions, phaseClose, phaseProbes)
	declared := d.health()
	if declared == nil {
		return nil
	}
	options := run.Transcript.Options
	width, height := options.Frame()
	if d.episode, err = spec.NewEpisode(*declared, options.ReplanEvery, width, height); err != nil {
		return err
	}
	if d.mainSession() {
		d.probes()
		d.End(phaseProbes)
		if options.Deep && sendDeep != nil {
			sendDeep(d)
		}
	}
	return nil
}

// status asks a check how the run stands.
func (d *driver) status(id string) checks.Status {
	return gather(d.Transcript).verdict().Check(id).Status
}

// health reads the declaration and probes the bearer. It returns nil unless a session may open.
func (d *driver) health() *spec.Declaration {
	d.Do(d.ctx, checks.Call{Role: RoleHealth, Label: "healthz", Method: "GET", Path: "/healthz"})
	d.End(phaseHealth)
	if d.status("health.reachable") != checks.Pass {
		return nil
	}
	for _, bearer := range []checks.Bearer{checks.BearerNone, checks.BearerWrong} {
		label := map[checks.Bearer]string{checks.BearerNone: "no-bearer probe", checks.BearerWrong: "wrong-bearer probe"}[bearer]
		if !d.Stopped(d.ctx) {
			d.Do(d.ctx, checks.Call{Role: roleAuthProbe, Label: label, Method: "GET", Path: "/healthz", Bearer: bearer})
		}
	}
	d.End(phaseAuth)
	e := gather(d.Transcript)
	if declarationFailed(e.verdict().Check) {
		return nil
	}
	return &e.declared().health.Declaration
}

// mainSession sends the decisions, and reports whether the probes may follow.
func (d *driver) mainSession() bool {
	id := d.open(RoleOpen, "open", d.episode.Opening())
	d.End(phaseOpen)
	if id == "" {
		return false
	}
	first := &client{driver: d, id: id, episode: d.episode}
	d.Repeat(d.ctx, checks.Loop{First: checks.Session{Ask: first.ask}, Open: d.openClient})
	d.End(phaseDecisions)
	answered := !unanswered(first.leave("close"))
	d.End(phaseClose)
	return answered
}

// probes sends each probe in a session of its own. The opening's probe is
// last, so that the plain openings before it show whether the host has room.
func (d *driver) probes() {
	if d.takesDecisions() {
		first := d.episode.Decision(0)
		d.inSession(roleProbeOpen, roleProbeClose, "refusal probe",
			func(id, label string) { d.invoke(id, roleRefusalProbe, label, spec.WithoutEgoHistory(first)) })
		d.inSession(roleProbeOpen, roleProbeClose, "unknown-field decision",
			func(id, label string) { d.invoke(id, roleInvokeProbe, label, spec.WithUnknownField(first)) })
	}
	const label = "unknown-field opening"
	if id := d.open(roleOpenProbe, label, spec.WithUnknownField(d.episode.Opening())); id != "" {
		d.close(id, roleProbeClose, "close after the "+label)
	}
}

// takesDecisions reports whether the host accepted the main session's decisions, and still answers.
func (d *driver) takesDecisions() bool {
	status := d.status("invoke.accepted")
	return (status == checks.Pass || status == checks.Warn) && !slices.ContainsFunc(d.Transcript.Exchanges, unanswered)
}

// inSession runs a probe between an opening and a close.
func (d *driver) inSession(openRole, closeRole, label string, send func(id, label string)) {
	if id := d.open(openRole, "open for the "+label, d.episode.Opening()); id != "" {
		send(id, label)
		d.close(id, closeRole, "close after the "+label)
	}
}

// open returns the id of the new session, or "" if none opened.
func (d *driver) open(role, label string, request wire.Object) string {
	if d.Stopped(d.ctx) {
		return ""
	}
	id := sessionID(d.Take(d.ctx, checks.Call{
		Role: role, Label: label, Method: "POST", Path: "/v1/sessions",
		ContentType: "application/json", Body: wire.Encode(wire.JSON, request), Bearer: d.bearer,
	}))
	if id != "" {
		d.Hold(d.ctx, checks.Call{Method: "DELETE", Path: sessionPath(id)}, tokenEnv)
	}
	return id
}

func sessionPath(id string) string { return "/v1/sessions/" + url.PathEscape(id) }

// invoke sends a decision. It returns nil if the run has been stopped.
func (d *driver) invoke(id, role, label string, request wire.Object) *checks.Exchange {
	if d.Stopped(d.ctx) {
		return nil
	}
	return d.Do(d.ctx, checks.Call{
		Role: role, Label: label, Method: "POST", Path: sessionPath(id) + "/invoke",
		ContentType: "application/msgpack", Body: wire.Encode(wire.Msgpack, request), Bearer: d.bearer,
	})
}

// close is sent even after a failure or a cancel.
func (d *driver) close(id, role, label string) *checks.Exchange {
	return d.Free(d.ctx, checks.Call{Role: role, Label: label, Method: "DELETE", Path: sessionPath(id)})
}

// isAccepted reports whether a decision, which may not have been sent, got an ok answer.
func isAccepted(x *checks.Exchange) bool { return x != nil && replyTo(x).isOK() }
