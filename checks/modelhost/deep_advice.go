package modelhost

import (
	"fmt"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/checks/probe"
	spec "hostcheck/contract/modelhost"
)

// deepAdvice reads the answers to the deep probes.
type deepAdvice struct {
	*checks.Transcript
	report *checks.Report
}

func adviseDeep(t *checks.Transcript, report *checks.Report) {
	sent := 0
	for _, x := range t.Exchanges {
		if !isDeep(x) {
			continue
		}
		sent++
		if x.Failure.Ours() && x.Failure.Kind != checks.Cancelled {
			report.Notes = append(report.Notes, fmt.Sprintf("the %s shows nothing: %s", x.Label, x.Failure.Message))
		}
	}
	if sent == 0 {
		report.Notes = append(report.Notes, "the deep probes were not sent, since they need a host that takes valid decisions")
		return
	}
	a := deepAdvice{t, report}
	a.frames()
	a.sharedState()
	if !report.Advised(probe.MemoryAdvice.ID) { // a leak moves every plan
		a.plans()
	}
	a.lax()
	isDeepAdvice := func(advice checks.Advice) bool { return strings.HasPrefix(advice.ID, "host.") }
	if !slices.ContainsFunc(report.Advice, isDeepAdvice) && report.Check(probe.ScenarioCheck.ID).Status != checks.Fail {
		report.Notes = append(report.Notes, fmt.Sprintf("the deep probes made %s and found nothing", checks.Plural(sent, "request")))
	}
}

func (a deepAdvice) add(id, fix, format string, args ...any) {
	info := deepInfos[slices.IndexFunc(deepInfos, func(info checks.Info) bool { return info.ID == id })]
	a.report.Advise(info, fmt.Sprintf(format, args...), fix)
}

// nth is the exchange of a role at an index, or nil.
func (a deepAdvice) nth(role string, i int) *checks.Exchange {
	if all := a.ByRole(role); i < len(all) {
		return all[i]
	}
	return nil
}

// rejection says how the host turned a request down. It is "" if the request
// was accepted, was not sent, or says nothing about the host.
func rejection(x *checks.Exchange) string {
	switch {
	case x == nil || isAccepted(x) || x.Failure.Ours():
		return ""
	case x.Failure != nil:
		return "got no answer (" + x.Failure.Message + ")"
	}
	return fmt.Sprintf("got HTTP %d%s", x.Response.Status, said(replyTo(x)))
}

func (a deepAdvice) frames() {
	times := a.ByRole(deepTimes)
	timesFailed := len(times) > 1 && rejection(times[len(times)-1]) != ""
	if timesFailed {
		a.add("host.float_times", "Key the frames by whole ticks, round(t_s * 10), and not by the float t_s + offset.",
			"decision %d of 10 %s, though it carried its whole window like those before it: "+
				"the host probably looks frames up by float time, and 2.2 - 0.3 is not 1.9",
			len(times), rejection(times[len(times)-1]))
	}
	if how := rejection(a.nth(deepMemory, 1)); how != "" && !timesFailed {
		a.add("host.frame_memory", "Keep each camera's window between the decisions of a session: only new frames are sent.",
			"a decision that carried only the frames that were new %s: the host probably keeps no frames between decisions", how)
	}
	if x := a.nth(deepNoisy, 0); rejection(x) != "" && isAccepted(a.nth(deepRestart, 0)) {
		a.add("host.body_cap", "Raise the limit on request bodies, in the framework and in any proxy. aiohttp and nginx stop at 1 MiB by default.",
			"a decision with frames as large as rendered ones %s: gray frames are small enough to slip under a limit that real ones will hit", rejection(x))
	}
}

func (a deepAdvice) sharedState() {
	const id = "host.shared_state"
	if how := rejection(a.nth(deepRestart, 0)); how != "" {
		a.add(id, "Keep the last t_s and the frames in each session, not in a global.",
			"the first decision of a new session %s: the host probably keeps one clock for all sessions, so a second episode would fail", how)
	}
	if isAccepted(a.nth(deepOneFrame, 0)) {
		a.add(id, "Start each session with empty windows, and refuse an incomplete one with frame_window_incomplete.",
			"a first decision with one frame for each camera was accepted: the host pads the window, or uses another session's frames")
	}
	for _, session := range []struct{ role, kind string }{{deepClosed, "that had been closed"}, {deepInvented, "that was never opened"}} {
		if isAccepted(a.nth(session.role, 0)) {
			a.add(id, "Look the session up, and refuse an unknown one with session_not_found.", "a decision for a session %s was accepted", session.kind)
		}
	}
}

// planOf is the driven plan of the first exchange with a role. It is empty if there is none.
func (a deepAdvice) planOf(role string) spec.Plan {
	x := a.nth(role, 0)
	if !isAccepted(x) {
		return spec.Plan{}
	}
	return drivenPlan(newAnswer(replyTo(x)))
}

func (a deepAdvice) plans() {
	first, again := a.planOf(RoleDecision), a.planOf(deepRestart)
	apart := 0.0
	for i := range min(first.Length, again.Length) {
		apart = max(apart, first.At(i).Distance(again.At(i)))
	}
	if apart > 0.1 {
		a.add("host.seed", "Seed the sampler from the request's seed before each decision.",
			"two sessions with the same seed and input gave plans up to %.2f m apart, so a run cannot be repeated", apart)
	}
	if faster := a.planOf(deepFaster); faster.Length > 1 && first.Length > 1 {
		// A step between two waypoints is the same wherever the plan has its origin.
		slow, fast := first.At(0).Distance(first.At(1)), faster.At(0).Distance(faster.At(1))
		if slow >= 0.1 && fast < 1.4*slow { // a step of nothing has plan advice of its own
			a.add("host.canned", "Pass ego_history_xyz to the model, and return the model's own output.",
				"an early step is %.2f m at 5 m/s and %.2f m at 10 m/s, where it should about double: "+
					"the plan seems not to depend on the ego history", slow, fast)
		}
	}
	const oneSecond = 9
	if curve := a.planOf(deepCurve); curve.Length > oneSecond && curve.At(oneSecond).Y < -0.2 {
		a.add("host.mirrored", "Send y positive to the left.",
			"in a left curve of %d m radius the plan is at y = %.2f m after 1 s, where it should be near +0.5: "+
				"y probably has the wrong sign", curveRadius, curve.At(oneSecond).Y)
	}
}

func (a deepAdvice) lax() {
	const id = "host.lax"
	if x := a.nth(deepWrongCameras, 0); x != nil && opened(x) {
		a.add(id, "Compare camera_ids with your profile's, and refuse others with camera_set_invalid.",
			"a session opened with cameras that the profile does not have")
	}
	if repeated := a.nth(deepRepeat, 1); isAccepted(repeated) {
		a.add(id, "Refuse a t_s that does not increase, with input_error.", "a repeated decision was accepted, so a resent request would count twice")
	} else if how := rejection(a.nth(deepRepeat, 2)); how != "" && rejection(a.nth(deepTimes, 1)) == "" {
		a.add(id, "Validate a decision before you change the session.", "a valid decision after a refused one %s", how)
	}
	if slices.ContainsFunc(a.ByRole(deepNoBearer), func(x *checks.Exchange) bool { return isAccepted(x) || opened(x) }) {
		a.add(id, "Verify the bearer on every route, not only on /healthz.", "a session call with no bearer was served")
	}
}
