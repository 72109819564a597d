package modelhost

import (
	"slices"

	"hostcheck/checks"
	"hostcheck/contract"
	spec "hostcheck/contract/modelhost"
	"hostcheck/contract/wire"
)

// message is a reply of the host: a saved body, or an exchange.
type message struct {
	body     *checks.Body     // nil if the exchange has none
	exchange *checks.Exchange // nil for a saved body
}

func replyTo(x *checks.Exchange) message { return message{x.Body(), x} }

func (m message) label() string {
	if m.exchange == nil {
		return ""
	}
	return m.exchange.Label
}

type declaration struct {
	message
	health *spec.Health // nil unless the message is a declaration's JSON object
}

type answer struct {
	message
	accepted bool
	plans    contract.Findings
	size     spec.PlanSize
}

// evidence is a transcript, sorted by role and reviewed once for all the checks.
type evidence struct {
	*checks.Transcript
	declarations []*declaration
	openings     []message
	answers      []*answer
}

func messages(t *checks.Transcript, documentRole, exchangeRole string) []message {
	var found []message
	for _, d := range t.Documents {
		if d.Role == documentRole {
			found = append(found, message{body: d.Body})
		}
	}
	for _, x := range t.ByRole(exchangeRole) {
		found = append(found, replyTo(x))
	}
	return found
}

func gather(t *checks.Transcript) *evidence {
	e := &evidence{Transcript: t, openings: messages(t, RoleOpen, RoleOpen)}
	setting := spec.Setting{ReplanEvery: t.Options.ReplanEvery, CameraIDs: t.Options.CameraIDs}
	setting.Rig, _ = wire.Parse(wire.JSON, t.Options.Rig)
	for _, m := range messages(t, RoleDeclaration, RoleHealth) {
		d := &declaration{message: m}
		if m.hasStatus(200, 200) && m.body != nil && len(m.body.Data) <= spec.MaxDeclaration {
			if doc := m.object(); doc.Exists() && (doc.Format() == wire.JSON || m.body.Printed) {
				if other, _ := spec.NotADeclaration(doc); other == "" {
					d.health = spec.ReviewHealth(doc, setting)
				}
			}
		}
		e.declarations = append(e.declarations, d)
	}
	for _, m := range messages(t, RoleAnswer, RoleDecision) {
		e.answers = append(e.answers, newAnswer(m))
	}
	return e
}

func newAnswer(m message) *answer {
	a := &answer{message: m, accepted: m.isOK()}
	if a.accepted {
		a.size = spec.ReviewPlans(&a.plans, m.object())
	}
	return a
}

// hasStatus reports whether the status is in a range. A saved body has any.
func (m message) hasStatus(low, high int) bool {
	return m.exchange == nil || m.exchange.Response != nil && low <= m.exchange.Response.Status && m.exchange.Response.Status <= high
}

func (m message) isOK() bool { return m.hasStatus(200, 299) && m.object().Get("ok").IsTrue() }

// served reports whether the host carried out the request.
func (m message) served() bool { return m.hasStatus(200, 299) && !spec.IsRefusal(m.object()) }

// object is the body's map. It is absent if the body is anything else.
func (m message) object() wire.Value {
	if v := m.body.Value(); v.Kind() == wire.Map && m.body.Defect == nil {
		return v
	}
	return wire.Value{}
}

func (e *evidence) live() bool { return e.URL != "" }

// declared is the declaration that answers are judged against. It is nil if
// there is none, or if there are several that differ.
func (e *evidence) declared() *declaration {
	var chosen *declaration
	for _, d := range e.declarations {
		switch {
		case d.health == nil:
		case chosen == nil:
			chosen = d
		case wire.Diff(chosen.object(), d.object()) != nil:
			return nil
		}
	}
	return chosen
}

// sessionID is the id of the session that an exchange opened, or "".
func sessionID(x *checks.Exchange) string {
	if m := replyTo(x); m.hasStatus(200, 299) {
		return spec.SessionID(m.object())
	}
	return ""
}

func opened(x *checks.Exchange) bool { return sessionID(x) != "" }

// The causes that several checks are skipped for.
const (
	mootUnreachable = "health.reachable failed; the episode would end there"
	mootDeclaration = "the declaration failed; the episode would refuse the run before opening a session"
	mootUnanswered  = "the host left an earlier request unanswered"
)

// Gap says why checks of a live run lack their evidence.
func (e *evidence) Gap(report *checks.Report) checks.Gap {
	if !e.live() {
		return checks.Gap{}
	}
	for _, x := range e.Exchanges {
		if x.Failure.Ours() && x.Role != roleAuthProbe && !isDeep(x) {
			return checks.Gap{Blocked: x.Failure.Lost(callName(x))}
		}
	}
	return checks.Gap{Fault: e.endingFault(report)}
}

// endingFault is the mistake of the host's that ended a live run early, or "".
func (e *evidence) endingFault(report *checks.Report) string {
	switch {
	case report.Check("health.reachable").Status == checks.Fail:
		return mootUnreachable
	case declarationFailed(report.Check):
		return mootDeclaration
	case len(e.openings) > 0 && !slices.ContainsFunc(e.ByRole(RoleOpen), opened):
		return "no session opened"
	case report.Check("invoke.accepted").Status == checks.Fail:
		return "a valid decision was not accepted"
	case slices.ContainsFunc(e.Exchanges, unanswered):
		return mootUnanswered
	case slices.ContainsFunc(e.ByRole(roleProbeOpen), func(x *checks.Exchange) bool { return !opened(x) }):
		return "the host would not open another session for the probe"
	}
	return ""
}

// declarationFailed reports whether a health check failed, given their results by id.
func declarationFailed(result func(id string) checks.Result) bool {
	return slices.ContainsFunc(healthChecks, func(c check) bool { return result(c.ID).Status == checks.Fail })
}

// unanswered reports whether the host gave no answer at all to a request with our bearer.
func unanswered(x *checks.Exchange) bool {
	return x.Failure != nil && !x.Failure.Ours() && x.Failure.Kind != checks.Redirected && x.Role != roleAuthProbe
}

// toJudge lists the exchanges of a role, and skips the check if there is none.
// It leaves out one that went unanswered after an earlier request did, which is
// then the one fault.
func (e *evidence) toJudge(o *checks.Outcome, role string) []*checks.Exchange {
	sent := e.ByRole(role)
	if len(sent) == 0 {
		o.Lack(wantLive)
	}
	return slices.DeleteFunc(sent, func(x *checks.Exchange) bool {
		earlier := e.Exchanges[:slices.Index(e.Exchanges, x)]
		stillDown := unanswered(x) && x.Failure.Kind != checks.Dropped && slices.ContainsFunc(earlier, unanswered)
		if stillDown {
			o.Skip(checks.SkipPrerequisite, mootUnanswered)
		}
		return stillDown
	})
}
