package modelhost

import (
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/contract"
	spec "hostcheck/contract/modelhost"
	"hostcheck/contract/wire"
)

var sessionOpen = check{
	Info: checks.Info{
		ID: "session.open", Party: checks.Server, Phase: phaseOpen,
		Rule: "POST /v1/sessions with the profile's cameras gets ok: true, a sessionId, " +
			"the four strings of model and a nonempty gpu. Echoes of the declaration agree with it.",
		Why: "Every later call names the session, and the run records model and gpu as what was evaluated.",
	},
	Run: func(e *evidence, o *checks.Outcome) {
		if len(e.openings) == 0 {
			o.Lack(wantLive)
			return
		}
		if declarationFailed(o.Earlier) {
			o.Skip(checks.SkipPrerequisite, mootDeclaration)
			return
		}
		var offsets []int
		if d := e.declared(); d != nil {
			offsets = d.health.Offsets
		}
		o.Once()
		for _, m := range e.openings {
			if !succeeded(o, m, 299) {
				continue
			}
			if object := decode(o, m, wire.JSON); object.Exists() {
				requireJSON(o, m, object)
				o.In(m.body, func(fs *contract.Findings) { spec.ReviewSession(fs, object, offsets) })
				o.Pass("a session opened for the model %s, revision %s", object.Get("model", "family"), object.Get("model", "revision"))
			}
		}
	},
}

var sessionClose = check{
	Info: checks.Info{
		ID: "session.close", Party: checks.Server, Phase: phaseClose,
		Rule: "DELETE /v1/sessions/{id} gets a 2xx status, and not ok: false.",
		Why:  "The loop closes each session, and a host that keeps them runs out of room.",
	},
	Run: func(e *evidence, o *checks.Outcome) {
		for _, x := range e.toJudge(o, roleClose) {
			if x.Response != nil && x.Unheeded() && e.AbandonedBefore(x) {
				o.Skip(checks.SkipPrerequisite, "the host was still busy with a request that the run had stopped waiting for")
				continue
			}
			succeeded(o, replyTo(x), 299)
		}
		o.Pass("DELETE /v1/sessions/{id} succeeded")
	},
}

// mayBeFull reports whether the host may have refused an opening only because
// it has no room: a plain one was refused too, or none has followed a failed close.
func (e *evidence) mayBeFull() bool {
	plain := e.ByRole(roleProbeOpen)
	if len(plain) == 0 {
		return slices.ContainsFunc(e.ByRole(roleClose), func(x *checks.Exchange) bool { return !replyTo(x).served() })
	}
	return slices.ContainsFunc(plain, func(x *checks.Exchange) bool { return !opened(x) })
}

// LeftOpen has a sentence for each session that a live run may have left open,
// with the command that closes it. A report has them among its notes.
func LeftOpen(t *checks.Transcript) (notes []string) {
	if t.URL == "" {
		return nil
	}
	for _, x := range t.Exchanges {
		isOpening := x.Request.Method == "POST" && strings.HasSuffix(x.Request.URL, "/v1/sessions")
		switch {
		case x.Request.Method == "DELETE" && x.Unheeded():
			notes = append(notes, "the session may still be open, and the host may refuse the next run until it is closed. "+
				"To close it, run: "+checks.FreeCommand(x.Request, x.Bearer, tokenEnv))
		case isOpening && x.Failure != nil && (x.Failure.Kind == checks.TimedOut || x.Failure.Kind == checks.Cancelled):
			notes = append(notes, "an opening was not answered, so a session may still be open under an id that hostcheck never saw. "+
				"If the host refuses the next run, restart it")
		}
	}
	return notes
}
