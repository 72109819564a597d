package modelhost

import (
	"hostcheck/checks"
	spec "hostcheck/contract/modelhost"
)

// decisions reads the saved answers, and the decisions of the episode. Probes are none.
func decisions(t *checks.Transcript) (list []checks.Decision) {
	for _, m := range messages(t, RoleAnswer, RoleDecision) {
		d := checks.Decision{Reply: m.body, Ours: t.URL != ""}
		if x := m.exchange; x == nil {
			d.Label = m.body.Source.Name
		} else {
			d.Time(x)
			d.Label, d.Episode, d.Request = x.Label, x.Request.URL, x.Request.Body
			d.Observation = spec.ReadObservation(d.Request.Value())
		}
		if m.isOK() {
			d.Rows = spec.DrivenRows(m.object())
			d.ServerTime = checks.Milliseconds(m.object().Get("timings", "inference_ms"))
		} else {
			d.Raised = m.object().Get("error", "message").Text()
		}
		list = append(list, d)
	}
	return list
}
