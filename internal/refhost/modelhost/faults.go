package modelhost

import (
	"encoding/binary"
	"math"
	"slices"
	"time"

	"hostcheck/checks"
	spec "hostcheck/contract/modelhost"
	"hostcheck/contract/wire"
	"hostcheck/internal/refhost"
)

// fault is a named mistake, and the changes to the sound host that make it.
type fault struct {
	refhost.Fault
	declaration, opening, answer change
	// plan replaces the plan. It is given the session's number.
	plan func(ego motion, session int) []spec.Point
	// lax lists refusals that the host does not make, on one call or with step 0 on all.
	lax     []string
	laxStep step
	// reply may replace the reply to a call, given what the sound host would send.
	reply func(s step, body wire.Object, refused *refusal) *checks.Response
	// refuse may refuse a decision that the sound host would take.
	refuse func(h *host, s *session, decision wire.Value) *refusal
	delay  time.Duration // of each answer to a decision
}

type change func(wire.Object) wire.Object

func apply(c change, message wire.Object) wire.Object {
	if c == nil {
		return message
	}
	return c(message)
}

func (f fault) tolerates(s step, code string) bool {
	return (f.laxStep == 0 || f.laxStep == s) && slices.Contains(f.lax, code)
}

func set(key string, value any) change {
	return func(message wire.Object) wire.Object { return message.With(key, value) }
}

func drop(key string) change {
	return func(message wire.Object) wire.Object { return message.Without(key) }
}

func observe(key string, value any) change {
	return set("capabilities", wire.Obj("observation", observation().With(key, value)))
}

func capability(key string, value any) change {
	return set("capabilities", wire.Obj("observation", observation(), key, value))
}

// onSuccess replaces the reply to one call when it would have succeeded.
func onSuccess(wanted step, reply func(wire.Object) *checks.Response) func(step, wire.Object, *refusal) *checks.Response {
	return func(s step, body wire.Object, refused *refusal) *checks.Response {
		if s != wanted || refused != nil {
			return nil
		}
		return reply(body)
	}
}

// onRefusal replaces the refusals that have a code, on one call or with step 0 on all.
func onRefusal(wanted step, code string, reply func(wire.Object) *checks.Response) func(step, wire.Object, *refusal) *checks.Response {
	return func(s step, _ wire.Object, refused *refusal) *checks.Response {
		if wanted != 0 && s != wanted || refused == nil || refused.code != code {
			return nil
		}
		return reply(nil)
	}
}

func text(status int, body string) func(wire.Object) *checks.Response {
	return func(wire.Object) *checks.Response { return refhost.RawReply(status, "text/plain", []byte(body)) }
}

func detail(status int, message string) func(wire.Object) *checks.Response {
	return func(wire.Object) *checks.Response {
		return refhost.Reply(status, wire.JSON, wire.Obj("detail", message))
	}
}

func straight() []spec.Point { return motion{speed: spec.EgoSpeed}.plan(0.1) }

// plans sets trajectories to what build makes of the straight plan's waypoints.
func plans(build func(plan []any) any) change {
	return func(message wire.Object) wire.Object {
		return message.With("trajectories", build(waypointList(straight())))
	}
}

func packed([]any) any {
	var data []byte
	for _, point := range straight() {
		for _, c := range []float64{point.X, point.Y, 0} {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(c)))
		}
	}
	return wire.Obj([]byte("nd"), true, []byte("type"), "<f4", []byte("kind"), []byte{}, []byte("shape"), []int{1, waypoints, 3}, []byte("data"), data)
}

var crash = text(500, "Internal Server Error")

var faults = slices.Concat(checkFaults, adviceFaults, deepFaults)

// checkFaults has at least one fault for each check, in the order of the checks.
var checkFaults = []fault{
	{Fault: refhost.Fails("health-503", "health.reachable", "answers /healthz with 503"), reply: onSuccess(stepHealth, text(503, "The model is loading"))},
	{Fault: refhost.Warns("no-auth", "health.auth", "serves any bearer, or none"), lax: []string{"unauthorized"}},
	{Fault: refhost.Warns("auth-403", "health.auth", "refuses a bad bearer with 403"), reply: onRefusal(0, "unauthorized", detail(403, "Not authenticated"))},
	{Fault: refhost.Fails("misspelt-profile", "health.shape", "misspells its camera profile"), declaration: set("camera_profile", "alpamayo_4cam")},
	{
		Fault:       refhost.Fails("offsets-miss-zero", "health.observation", "ends its frame offsets before 0"),
		declaration: observe("frameHistoryOffsetsS", []float64{-0.4, -0.3, -0.2, -0.1}),
	},
	{
		Fault:       refhost.Fails("offsets-newest-first", "health.observation", "lists its frame offsets newest first"),
		declaration: observe("frameHistoryOffsetsS", []any{0, -0.1, -0.2, -0.3}),
	},
	{
		Fault:       refhost.Fails("late-adoption", "health.observation", "adopts a plan only when the next is due"),
		declaration: observe("planAdoptDelayS", wire.Obj("first", 0, "later", 0.5)),
	},
	{Fault: refhost.Fails("no-observation", "health.observation", "declares no observation"), declaration: drop("capabilities")},
	{Fault: refhost.Fails("horizon-as-text", "health.horizon", "declares its horizon as text"), declaration: set("horizon_s", "6.4")},
	{
		Fault:       refhost.Warns("other-cameras", "health.cameras", "requires three of its profile's four cameras"),
		declaration: capability("cameras", wire.Obj("required", []int{0, 1, 2})),
	},
	{Fault: refhost.Fails("samples-as-number", "health.samples", "declares samples as a number"), declaration: set("samples", 1)},
	{Fault: refhost.Fails("rig-by-name", "health.rig", "declares its rig by name"), declaration: capability("rig", wire.Obj("definition", "rig.json"))},
	{Fault: refhost.Fails("no-gpu", "session.open", "opens a session with an empty gpu"), opening: set("gpu", wire.Obj())},
	{Fault: refhost.Fails("session-disagrees", "session.open", "opens a session with another frame count"), opening: set("framesPerCamera", 16)},
	{
		Fault: refhost.Warns("open-ignores-unknown", "session.unknown_fields", "ignores unknown fields in an opening"),
		lax:   []string{"unknown_fields"}, laxStep: stepOpen,
	},
	{Fault: refhost.Fails("invoke-500", "invoke.accepted", "crashes on a valid decision"), reply: onSuccess(stepInvoke, crash)},
	{Fault: refhost.Fails("bytes-keys", "invoke.accepted", "answers with bytes keys"), answer: func(message wire.Object) (renamed wire.Object) {
		for _, field := range message {
			name, _ := field.Key.(string)
			renamed = append(renamed, wire.Field{Key: []byte(name), Value: field.Value})
		}
		return renamed
	}},
	{Fault: refhost.Fails("json-answer", "invoke.content_type", "answers in JSON"), reply: onSuccess(stepInvoke, func(body wire.Object) *checks.Response {
		return refhost.Reply(200, wire.JSON, body)
	})},
	{Fault: refhost.Fails("nan-waypoint", "invoke.trajectories", "has a NaN in its plan"), answer: plans(func(plan []any) any {
		plan[40] = []float64{20.5, math.NaN(), 0}
		return []any{plan}
	})},
	{
		Fault:  refhost.Fails("batch-axes", "invoke.trajectories", "leaves the batch axes in"),
		answer: plans(func(plan []any) any { return []any{[]any{[]any{plan}}} }),
	},
	{Fault: refhost.Fails("no-plan-axis", "invoke.trajectories", "returns its one plan unwrapped"), answer: plans(func(plan []any) any { return plan })},
	{Fault: refhost.Fails("packed-array", "invoke.trajectories", "packs its plans as a numpy array"), answer: plans(packed)},
	{Fault: refhost.Fails("half-second-steps", "invoke.cadence", "says that waypoints are 0.5 s apart"), answer: set("dt_s", 0.5)},
	{Fault: refhost.Warns("float32-dt", "invoke.cadence", "packs dt_s as a float32"), answer: set("dt_s", float32(0.1))},
	{Fault: refhost.Warns("short-plan", "invoke.horizon", "plans 5 s and declares 6.4"), answer: plans(func(plan []any) any { return []any{plan[:50]} })},
	{Fault: refhost.Fails("extra-plans", "invoke.samples", "returns three plans and declares one"), answer: plans(func(plan []any) any {
		return []any{plan, waypointList(motion{spec.EgoSpeed, 0.01}.plan(0.1)), waypointList(motion{spec.EgoSpeed, -0.015}.plan(0.1))}
	})},
	{Fault: refhost.Warns("bare-reasoning", "invoke.reasoning", "sends reasoning as a bare string"), answer: set("reasoning", "The road is clear.")},
	{Fault: refhost.Fails("slow", "invoke.deadline", "takes 3 s for each decision, past a deadline of 1 s").Tuned(refhost.Impatient), delay: 3 * time.Second},
	{Fault: refhost.Fails("refusal-500", "invoke.refusal", "crashes on a decision with no ego history"), reply: onRefusal(stepInvoke, "missing_fields", crash)},
	{
		Fault: refhost.Fails("refusal-detail", "invoke.refusal", "refuses with FastAPI's detail body"),
		reply: onRefusal(stepInvoke, "missing_fields", detail(422, "Field required")),
	},
	{Fault: refhost.Fails("never-refuses", "invoke.refusal", "answers a decision with no ego history"), lax: []string{"missing_fields"}, laxStep: stepInvoke},
	{
		Fault: refhost.Warns("invoke-ignores-unknown", "invoke.unknown_fields", "ignores unknown fields in a decision"),
		lax:   []string{"unknown_fields"}, laxStep: stepInvoke,
	},
	{Fault: refhost.Fails("close-500", "session.close", "crashes on DELETE"), reply: onSuccess(stepClose, crash)},
}
