package modelhost

import (
	"slices"

	"hostcheck/checks"
	"hostcheck/contract"
	spec "hostcheck/contract/modelhost"
	"hostcheck/contract/wire"
)

var sessionOpen = check{
	Info: checks.Info{
		ID: "session.open", Phase: phaseOpen,
		Rule: "POST /v1/sessions with the profile's cameras gets ok: true, a sessionId, the four strings of model and a nonempty gpu. Echoes of the declaration agree with it.",
		Why:  "Every later call names the session, and the run records model and gpu as what was evaluated.",
	},
	Run: func(e *evidence, o *checks.Outcome) {
		if len(e.openings) == 0 {
			e.lack(o, wantLive)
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
		ID: "session.close", Phase: phaseClose,
		Rule: "DELETE /v1/sessions/{id} gets a 2xx status, and not ok: false.",
		Why:  "The loop closes each session, and a host that keeps them runs out of room.",
	},
	Run: func(e *evidence, o *checks.Outcome) {
		for _, x := range e.toJudge(o, roleClose) {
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
