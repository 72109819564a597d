package modelhost

import (
	"slices"

	"hostcheck/checks"
)

func adviceInfo(id string) checks.Info {
	return adviceInfos[slices.IndexFunc(adviceInfos, func(info checks.Info) bool { return info.ID == id })]
}

var adviceInfos = []checks.Info{
	{
		ID: "key.near_miss", Party: checks.Server,
		Rule: "No unknown key is a slip for a known one, or a known one at the wrong level.",
		Why:  "Unknown keys are ignored, so the default silently stays in force.",
	}, {
		ID: "observation.milliseconds", Party: checks.Server,
		Rule: "Frames are less than 30 s apart, and the ego history is shorter than 100 s.",
		Why:  "Milliseconds lie on the grid too, and the loop would read them as minutes of history.",
	}, {
		ID: "refusal.not_json", Party: checks.Server,
		Rule: "A refusal is JSON, on the invoke call too.",
		Why:  "The contract has only the decision and its answer in msgpack.",
	}, {
		ID: "refusal.no_message", Party: checks.Server,
		Rule: "A refusal has text in error.message.",
		Why:  "The code alone seldom says what to mend.",
	}, {
		ID: "refusal.unauthorized", Party: checks.Server,
		Rule: "A malformed request with the right bearer does not get 401 or 403.",
		Why:  "The run would end with model_host_unauthorized, and not with the host's code.",
	}, {
		ID: "plan.zeros", Party: checks.Server,
		Rule: "A moving car's plan leaves the origin.",
		Why:  "Zeros are what a swallowed exception returns, and the vehicle would brake to a stop.",
	}, {
		ID: "plan.normalised", Party: checks.Server,
		Rule: "The plan does not stay within ±1 with a first step that is too short.",
		Why:  "Output that was never denormalised makes the vehicle crawl.",
	}, {
		ID: "plan.starts_at_origin", Party: checks.Server,
		Rule: "The first waypoint is where the car is after 0.1 s, not where it is now.",
		Why:  "A plan that starts at t = 0 is 0.1 s late throughout.",
	}, {
		ID: "plan.deltas", Party: checks.Server,
		Rule: "Waypoints are positions, not steps or velocities.",
		Why:  "The vehicle would try to stand still at the first of them.",
	}, {
		ID: "plan.shifted", Party: checks.Server,
		Rule: "Traced back to t = 0, the plan starts at the origin.",
		Why:  "The loop reads it in the ego frame, from the centre of the footprint.",
	}, {
		ID: "plan.rate", Party: checks.Server,
		Rule: "The first steps fit the ego's speed, at 10 Hz and in metres.",
		Why:  "Another rate or unit is read as another speed.",
	}, {
		ID: "plan.reversed", Party: checks.Server,
		Rule: "After 0.5 s the plan is not behind the car.",
		Why:  "x points forward.",
	}, {
		ID: "plan.sideways", Party: checks.Server,
		Rule: "After 0.5 s the plan is within 45° of straight ahead.",
		Why:  "x points forward and y left, unlike a camera's axes.",
	}, {
		ID: "plan.turns_back", Party: checks.Server,
		Rule: "The plan does not reverse at speed, without a stop or a turn.",
		Why:  "No car can follow it: such a plan was padded or joined wrongly.",
	}, {
		ID: "plan.jumps", Party: checks.Server,
		Rule: "No step of the plan is a metre or more out of line with the steps around it.",
		Why:  "The vehicle would be asked to be in two places: such a plan was joined from pieces in different frames.",
	}, {
		ID: "plan.impossible", Party: checks.Server,
		Rule: "Over 0.6 s, the plan asks for no more than 1.5 g of braking, acceleration or cornering.",
		Why:  "Tyres give about 1 g, so the vehicle would leave the plan.",
	},
}

// deepInfos is the advice that only the deep probes give.
var deepInfos = []checks.Info{
	{
		ID: "host.frame_memory", Party: checks.Server,
		Rule: "A decision that carries only its new frames is accepted.",
		Why:  "The host keeps each camera's window, which the default schedule may never test.",
	}, {
		ID: "host.float_times", Party: checks.Server,
		Rule: "Ten decisions, one on each tenth of a second, are accepted.",
		Why:  "A host that looks frames up by t_s + offset misses some of them.",
	}, {
		ID: "host.shared_state", Party: checks.Server,
		Rule: "A new session starts with its own clock and empty windows, and a closed or invented one is refused.",
		Why:  "An evaluation runs many episodes against one host.",
	}, {
		ID: "host.seed", Party: checks.Server,
		Rule: "Two sessions with the same seed and input give plans within 0.1 m.",
		Why:  "A run should be repeatable.",
	}, {
		ID: "host.canned", Party: checks.Server,
		Rule: "At twice the speed, an early step is about twice as long.",
		Why:  "A plan that ignores the ego history is not the model's.",
	}, {
		ID: "host.mirrored", Party: checks.Server,
		Rule: "In a left curve the plan does not bend to the right.",
		Why:  "A wrong sign of y passes every straight test, and steers off the road.",
	}, {
		ID: "host.body_cap", Party: checks.Server,
		Rule: "A decision with frames as large as rendered ones is accepted.",
		Why:  "Gray frames are small enough to slip under a 1 MiB limit on request bodies.",
	}, {
		ID: "host.lax", Party: checks.Server,
		Rule: "Wrong cameras, a repeated t_s and a missing bearer are refused, and the session survives a refusal.",
		Why:  "A host that takes anything hides a misconfigured run.",
	},
}
