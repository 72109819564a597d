package modelhost

import (
	"fmt"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/contract"
	spec "hostcheck/contract/modelhost"
	"hostcheck/contract/wire"
)

// adviseRefusals reads the refusals that have a code, which is all that the checks
// ask of them. One handler makes them all, so each mistake is told once.
func (e *evidence) adviseRefusals(report *checks.Report) {
	add := func(id string, m message, at wire.Value, problem, fix string) {
		if report.Advised(id) {
			return
		}
		f := contract.Finding{Level: contract.Warn, Path: at.Path(), Span: at.Span(), Found: at.String(), Fix: fix}
		f.Message = fmt.Sprintf("the refusal of %s %s", callName(m.exchange), problem)
		report.Advise(adviceInfo(id), f.Message, fix, m.body.Place(f))
	}
	for _, x := range e.Exchanges {
		m := replyTo(x)
		body := m.object()
		if x.Role == "" || !spec.IsRefusal(body) || spec.RefusalCode(body) == "" {
			continue
		}
		if body.Format() == wire.Msgpack && !m.body.Printed {
			add("refusal.not_json", m, body, "is msgpack: the contract has refusals in JSON, on the invoke call too",
				"Send every refusal as application/json. Only an answer with ok: true is msgpack.")
		}
		if strings.TrimSpace(body.Get("error", "message").Text()) == "" {
			add("refusal.no_message", m, body.Get("error"), "has no text in error.message, so a failed run would show only its code",
				`Say what was wrong, as in {"code": "missing_fields", "message": "ego_history_xyz is missing"}.`)
		}
		if status := x.Response.Status; (status == 401 || status == 403) && e.isMalformedOnly(x) {
			add("refusal.unauthorized", m, body.Get("error"),
				fmt.Sprintf("has HTTP %d, though its bearer was the accepted one: a run would end with %s, and blame the token", status, spec.ErrUnauthorized),
				"Refuse a malformed request with 400. Keep 401 for a missing or wrong bearer.")
		}
	}
}

// isMalformedOnly reports whether x is a probe whose only fault is in its body.
func (e *evidence) isMalformedOnly(x *checks.Exchange) bool {
	isProbe := x.Role == roleRefusalProbe || x.Role == roleInvokeProbe || x.Role == roleOpenProbe
	return isProbe && slices.ContainsFunc(e.ByRole(RoleOpen), func(open *checks.Exchange) bool { return opened(open) && open.Bearer == x.Bearer })
}
