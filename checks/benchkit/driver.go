package benchkit

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"hostcheck/checks"
	"hostcheck/contract"
	spec "hostcheck/contract/benchkit"
	"hostcheck/contract/wire"
)

const tokenEnv = "RSI_SIM_SERVER_TOKEN"

// driver sends the probes that change nothing and, with consent, plays one
// episode. It replays each exchange as the checks will, and goes by that model.
type driver struct {
	*checks.Run
	ctx    context.Context
	model  *evidence
	server *server
	sent   int
	// down is true once a request has gone unanswered. Only finish is sent after that.
	down bool
}

func drive(ctx context.Context, run *checks.Run) error {
	d := &driver{Run: run, ctx: ctx, model: gather(run.Transcript)}
	d.Begin(phaseDescribe, phaseProbes, phaseOpen, phaseEpisode, phaseEnd)
	d.ask("describe", d.envelope("describe"))
	d.End(phaseDescribe)
	if len(d.model.described) == 0 {
		return nil
	}
	d.server = d.model.described[0].server
	d.probes()
	d.End(phaseProbes)
	id := run.Transcript.Options.SpendEpisode
	if id == "" || d.halted() || d.model.descriptionFailed(checks.Judge(list, run.Transcript, d.model).Check) {
		return nil
	}
	if !d.server.episodes[id].Exists() {
		return d.notScheduled(id)
	}
	if space := d.server.space; space == nil || space.Size > maxActionSize {
		return fmt.Errorf("action_spec.size is past hostcheck's limit of %d components, so no episode was spent", maxActionSize)
	}
	return d.episode(id)
}

func (d *driver) notScheduled(id string) error {
	var ids, shown []string
	for i, episode := range d.server.first.result.Get("episodes").Items() {
		ids = append(ids, episode.Get("id").Text())
		if i < 5 {
			shown = append(shown, episode.Get("id").String())
		}
	}
	hint := "its first are " + strings.Join(shown, ", ")
	if near := contract.Nearest(id, ids); near != "" {
		hint = "the nearest is " + wire.Quote(near)
	}
	return fmt.Errorf("the server schedules no episode %s, so none was spent: %s", wire.Quote(id), hint)
}

func (d *driver) halted() bool { return d.down || d.Stopped(d.ctx) }

// envelope makes a request from an operation and its parameters, as keys and
// values. An id only pairs a reply with its request, so the ids are derived,
// and two runs give the same report.
func (d *driver) envelope(op string, params ...any) wire.Object {
	d.sent++
	return d.numbered(d.sent, op, params...)
}

func (d *driver) numbered(n int, op string, params ...any) wire.Object {
	id := sha256.Sum256(fmt.Append(nil, "hostcheck", n, d.Transcript.Options.SpendEpisode))
	request := wire.Obj("protocol", spec.ID, "request_id", fmt.Sprintf("%x", id[:16]), "server_id", nil, "op", op, "params", wire.Obj(params...))
	if op != "describe" {
		return request.With("server_id", d.server.id)
	}
	return request
}

func rpc(label string, body []byte) checks.Call {
	return checks.Call{Role: roleCall, Label: label, Method: "POST", Path: "/rpc", ContentType: "application/json", Body: body}
}

// send sends a call, once. After a halt it sends nothing, and returns an empty call.
func (d *driver) send(request checks.Call) *call {
	if d.halted() {
		return &call{}
	}
	return d.note(d.Do(d.ctx, request))
}

// note adds an exchange to the model.
func (d *driver) note(x *checks.Exchange) *call {
	c := d.model.add(x)
	// After a probe that was dropped, or whose 401 or 404 the browser hides, the next can still be asked.
	if failure := c.exchange.Failure; failure != nil {
		dropped := c.wrong != nil && c.session == nil && failure.Kind == checks.Dropped
		hidden := !c.isRPC() && (failure.Kind == checks.Blocked || failure.Kind == checks.Redirected)
		d.down = d.down || !dropped && !hidden
	}
	return c
}

func (d *driver) ask(label string, request wire.Object) *call {
	return d.send(rpc(label, wire.Encode(wire.JSON, request)))
}

// probes sends wrong requests. Each would be harmless if it were served: the
// one open among them names an episode that the schedule does not have.
func (d *driver) probes() {
	describe := func() []byte { return wire.Encode(wire.JSON, d.envelope("describe")) }
	noToken, wrongToken, elsewhere := rpc("no-token probe", describe()), rpc("wrong-token probe", describe()), rpc("other-path probe", describe())
	noToken.Bearer, wrongToken.Bearer, elsewhere.Path = checks.BearerNone, checks.BearerWrong, "/hostcheck-no-such-route"
	for _, probe := range []checks.Call{noToken, wrongToken, elsewhere, rpc("broken-JSON probe", []byte(`{"protocol":`))} {
		d.send(probe)
	}
	d.ask("duplicate-key probe", append(d.envelope("describe"), wire.Field{Key: "op", Value: "describe"}))
	d.ask("extra-key probe", d.envelope("describe").With("hostcheck_probe", true))
	d.ask("other-protocol probe", d.envelope("describe").With("protocol", "starvla-rsi.sim-server/v0"))
	d.ask("request-id probe", d.envelope("describe").With("request_id", "00000000-0000-4000-8000-000000000000"))
	d.ask("extra-parameter probe", d.envelope("describe", "hostcheck_probe", true))
	if d.server.id != "" {
		const noSession = "hostcheck-no-such-session"
		d.ask("identity probe", d.envelope("describe").With("server_id", d.server.id))
		d.ask("other-server probe", d.envelope("metrics", "session_id", noSession).With("server_id", "hostcheck-no-such-server"))
		d.ask("unknown-operation probe", d.envelope("hostcheck_probe"))
		d.ask("unknown-session probe", d.envelope("metrics", "session_id", noSession))
	}
	if d.server.id != "" && d.server.episodes != nil {
		unscheduled := "hostcheck-no-such-episode"
		for n := 2; d.server.episodes[unscheduled].Exists(); n++ {
			unscheduled = fmt.Sprint("hostcheck-no-such-episode-", n)
		}
		d.openInVain("unknown-episode probe", unscheduled)
	}
	d.ask("second describe", d.envelope("describe"))
}

// openInVain sends an open that should be refused, and finishes the session if it is not.
func (d *driver) openInVain(label, episode string) {
	if s := d.open(label, episode).session; s != nil {
		d.finish("finish after the "+label, s)
	}
}

func (d *driver) open(label, episode string) *call {
	request := lasting(rpc(label, wire.Encode(wire.JSON, d.envelope("open", "episode_id", episode))))
	if label != "open" {
		request.Grace = 0 // a sound server refuses a probe at once
	}
	if d.halted() {
		return &call{}
	}
	c := d.note(d.Take(d.ctx, request))
	if s := c.session; s != nil {
		finish := d.numbered(0, "finish", "session_id", wire.Raw(s.id.Raw()))
		d.Hold(d.ctx, rpc("", wire.Encode(wire.JSON, finish)), tokenEnv)
	}
	return c
}

// finish is sent even after a failure or a cancel.
func (d *driver) finish(label string, s *session) *call {
	return d.note(d.Free(d.ctx, lasting(rpc(label, wire.Encode(wire.JSON, d.inSession(s, "finish"))))))
}

// lasting lets a call outlive a cancel. Starting or closing a simulator is
// slow, and the server may first have to end the step that was cancelled.
func lasting(request checks.Call) checks.Call {
	request.Lasting, request.Grace = true, 2*time.Minute
	return request
}

// inSession makes a request that names the session by the very id that open gave.
func (d *driver) inSession(s *session, op string, params ...any) wire.Object {
	return d.envelope(op, append([]any{"session_id", wire.Raw(s.id.Raw())}, params...)...)
}
