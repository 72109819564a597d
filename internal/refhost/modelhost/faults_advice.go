package modelhost

import (
	"hostcheck/checks"
	"hostcheck/checks/probe"
	spec "hostcheck/contract/modelhost"
	"hostcheck/contract/wire"
	"hostcheck/internal/refhost"
)

// moved is the sound plan with each waypoint changed.
func moved(move func(spec.Point) spec.Point) func(motion, int) []spec.Point {
	return func(ego motion, _ int) []spec.Point {
		plan := ego.plan(0.1)
		for i, point := range plan {
			plan[i] = move(point)
		}
		return plan
	}
}

// refuseDecisions replaces the refusal of a decision that lacks a field.
func refuseDecisions(status int, format wire.Format, failure wire.Object) func(step, wire.Object, *refusal) *checks.Response {
	return onRefusal(stepInvoke, "missing_fields", func(wire.Object) *checks.Response {
		return refhost.Reply(status, format, wire.Obj("ok", false, "error", failure))
	})
}

// adviceFaults pass every check, and draw advice.
var adviceFaults = []fault{
	{Fault: refhost.SharesInput},
	{Fault: refhost.Advises("near-miss-key", "key.near_miss", "writes requires_route for requiresRoute"), declaration: observe("requires_route", true)},
	{
		Fault:       refhost.Advises("offsets-in-ms", "observation.milliseconds", "gives its frame offsets in milliseconds"),
		declaration: observe("frameHistoryOffsetsS", []int{-300, -200, -100, 0}),
		refuse: func(_ *host, s *session, _ wire.Value) *refusal {
			clear(s.frames)
			return nil
		},
		lax: []string{"frame_window_incomplete"},
	},
	{
		Fault: refhost.Advises("refusal-msgpack", "refusal.not_json", "refuses a decision in msgpack"),
		reply: refuseDecisions(400, wire.Msgpack, wire.Obj("code", "input_error", "message", "the decision is malformed")),
	},
	{
		Fault: refhost.Advises("refusal-no-message", "refusal.no_message", "refuses a decision with only a code"),
		reply: refuseDecisions(400, wire.JSON, wire.Obj("code", "input_error")),
	},
	{
		Fault: refhost.Advises("refusal-401", "refusal.unauthorized", "refuses a malformed decision with 401"),
		reply: refuseDecisions(401, wire.JSON, wire.Obj("code", "input_error", "message", "the decision is malformed")),
	},
	{Fault: refhost.Advises("plan-zeros", "plan.zeros", "returns a plan of zeros"), plan: moved(func(spec.Point) spec.Point { return spec.Point{} })},
	{
		Fault: refhost.Advises("plan-normalised", "plan.normalised", "leaves its plan normalised"),
		plan:  moved(func(p spec.Point) spec.Point { return spec.Point{X: p.X / 50, Y: p.Y / 50} }),
	},
	{Fault: refhost.Advises("plan-starts-at-origin", "plan.starts_at_origin", "starts its plan at t = 0"), plan: func(ego motion, _ int) []spec.Point {
		return append([]spec.Point{{}}, ego.plan(0.1)[:waypoints-1]...)
	}},
	{Fault: refhost.Advises("plan-deltas", "plan.deltas", "returns steps, not positions"), plan: func(ego motion, _ int) []spec.Point {
		return moved(func(spec.Point) spec.Point { return ego.plan(0.1)[0] })(ego, 0)
	}},
	{
		Fault: refhost.Advises("plan-rear-axle", "plan.shifted", "measures its plan from the rear axle"),
		plan:  moved(func(p spec.Point) spec.Point { return spec.Point{X: p.X + 1.4, Y: p.Y} }),
	},
	{Fault: refhost.Advises("plan-2hz", "plan.rate", "plans at 2 Hz and says 10"), plan: func(ego motion, _ int) []spec.Point { return ego.plan(0.5) }},
	{
		Fault: refhost.Advises("plan-reversed", "plan.reversed", "has x pointing backward"),
		plan:  moved(func(p spec.Point) spec.Point { return spec.Point{X: -p.X, Y: p.Y} }),
	},
	{
		Fault: refhost.Advises("plan-sideways", "plan.sideways", "swaps x and y"),
		plan:  moved(func(p spec.Point) spec.Point { return spec.Point{X: p.Y, Y: p.X} }),
	},
	{Fault: refhost.Advises("plan-turns-back", "plan.turns_back", "pads a short plan with its mirror image"), plan: func(ego motion, _ int) []spec.Point {
		const last = 34
		plan := ego.plan(0.1)
		for i := last + 1; i < len(plan); i++ {
			plan[i] = plan[2*last-i]
		}
		return plan
	}},
	{Fault: refhost.Advises("plan-jumps", "plan.jumps", "joins a second piece of plan that lies a lane to the left"),
		plan: func(ego motion, _ int) []spec.Point {
			plan := ego.plan(0.1)
			for i := 20; i < len(plan); i++ {
				plan[i].Y += 3.5
			}
			return plan
		}},
	{Fault: refhost.Advises("plan-stops-dead", "plan.impossible", "pads a short plan with its last waypoint"), plan: func(ego motion, _ int) []spec.Point {
		const last = 34
		plan := ego.plan(0.1)
		for i := last + 1; i < len(plan); i++ {
			plan[i] = plan[last]
		}
		return plan
	}},
}

var remembers = deep("remembers", probe.MemoryAdvice.ID, "smooths the ego's speed over all sessions")

func deep(name, id, summary string) refhost.Fault {
	return refhost.Advises(name, id, summary).Tuned(func(o *checks.Options) { o.Deep, o.ReplanEvery = true, 5 })
}

// deepFaults pass every check of a default run, and show only under the deep probes.
var deepFaults = []fault{
	{Fault: remembers},
	{Fault: deep("ignores-route", probe.IgnoredAdvice.ID, "asks for a route and never reads it"), declaration: observe("requiresRoute", true)},
	{
		Fault: refhost.Fails("divides-by-speed", probe.ScenarioCheck.ID, "divides by the ego's speed").Tuned(func(o *checks.Options) { o.Deep = true }),
		plan: func(ego motion, session int) []spec.Point {
			return moved(func(p spec.Point) spec.Point { return spec.Point{X: p.X, Y: p.Y * ego.speed / ego.speed} })(ego, session)
		},
	},
	{Fault: deep("forgets-frames", "host.frame_memory", "keeps no frames between decisions"), refuse: func(_ *host, s *session, _ wire.Value) *refusal {
		clear(s.frames)
		return nil
	}},
	{Fault: deep("float-times", "host.float_times", "looks frames up by t_s + offset"), refuse: func(_ *host, _ *session, decision wire.Value) *refusal {
		now, _ := decision.Get("t_s").Float()
		tick, _ := tickOf(decision.Get("t_s"))
		for _, offset := range offsets {
			if now+spec.Seconds(offset) != spec.Seconds(tick+offset) {
				return &refusal{400, "frame_window_incomplete", "a frame is missing"}
			}
		}
		return nil
	}},
	{Fault: deep("global-clock", "host.shared_state", "keeps one clock for all sessions"), refuse: func(h *host, _ *session, decision wire.Value) *refusal {
		if tick, _ := tickOf(decision.Get("t_s")); tick <= h.clock {
			return inputError("t_s must increase")
		}
		return nil
	}},
	{Fault: deep("pads-window", "host.shared_state", "pads an incomplete frame window"), lax: []string{"frame_window_incomplete"}},
	{Fault: deep("ignores-seed", "host.seed", "plans differently in each session"), plan: func(ego motion, session int) []spec.Point {
		ego.curvature += float64(session%7) / 2000
		return ego.plan(0.1)
	}},
	{Fault: deep("canned", "host.canned", "returns one plan whatever the ego does"), plan: func(motion, int) []spec.Point { return straight() }},
	{Fault: deep("mirrored", "host.mirrored", "has y pointing right"), plan: moved(func(p spec.Point) spec.Point { return spec.Point{X: p.X, Y: -p.Y} })},
	{
		Fault: refhost.Advises("body-cap", "host.body_cap", "refuses a body over 1 MiB").
			Tuned(func(o *checks.Options) { o.Deep, o.FrameSize = true, "1280x720" }),
		refuse: func(_ *host, _ *session, decision wire.Value) *refusal {
			if decision.Span().Length > 1<<20 {
				return &refusal{413, "body_too_large", "the body is over 1 MiB"}
			}
			return nil
		},
	},
	{Fault: deep("any-cameras", "host.lax", "opens a session with any cameras"), lax: []string{"camera_set_invalid"}, laxStep: stepOpen},
	{Fault: deep("open-invoke", "host.lax", "wants no bearer on a decision"), lax: []string{"unauthorized"}, laxStep: stepInvoke},
}
