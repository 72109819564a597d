package loongforge

import (
	"encoding/json"
	"math"
	"slices"
	"time"

	"hostcheck/checks"
	"hostcheck/checks/robot"
	"hostcheck/contract/decision"
	spec "hostcheck/contract/loongforge"
	description "hostcheck/contract/robot"
	"hostcheck/contract/wire"
	"hostcheck/internal/refhost"
)

var armJoints = []string{"shoulder_pan", "shoulder_lift", "elbow", "forearm_roll", "wrist_flex", "wrist_roll", "gripper"}

// arm is a robot in degrees, with LIBERO's keys and widths so that the reference policy takes it.
func arm() *description.Robot {
	joints := func(names ...string) (all []description.Joint) {
		for _, name := range names {
			trained := &description.Interval{Low: 20, High: 100}
			all = append(all, description.Joint{Name: name, Range: trained, Mean: new(60.0), Std: new(20.0)})
		}
		return all
	}
	return &description.Robot{
		Name: "example arm", RateHz: 30, Prompt: "stack the cups",
		Cameras: []description.Camera{
			{Key: "observation.images.front", WireKey: decision.Key{"observation/image"}, Height: 64, Width: 64},
			{Key: "observation.images.wrist", WireKey: decision.Key{"observation/wrist_image"}, Height: 64, Width: 64},
		},
		State: []description.Vector{{
			Key: "observation.state", WireKey: decision.Key{"observation/state"},
			Joints: joints(append(slices.Clone(armJoints), "gripper_2")...),
		}},
		Action: &description.Vector{Key: "action", Joints: joints(armJoints...)},
	}
}

// withArm checks a host as the policy of the example arm, which change may alter first.
func withArm(change func(*description.Robot)) func(*checks.Options) {
	return func(o *checks.Options) {
		r := arm()
		change(r)
		o.Set(robot.Option, json.RawMessage(r.Profile()))
	}
}

func asItIs(*description.Robot) {}

// client is a sound host, to which the example arm's client sends a changed observation.
func client(change func(*decision.Observation)) fault {
	return fault{}.tuned(func(o *checks.Options) {
		withArm(func(r *description.Robot) { r.Action = nil })(o)
		observation := arm().Observation()
		change(&observation)
		o.Observation, o.Request = "", wire.Encode(wire.Msgpack, spec.OpenPI.WriteObservation(observation))
	})
}

func sendingState(values ...float64) fault {
	return client(func(o *decision.Observation) { o.Vectors[0].Numbers = decision.Float32(values, int64(len(values))) })
}

func sendingPicture(change func(*decision.Numbers)) fault {
	return client(func(o *decision.Observation) { change(o.Images[0].Pixels) })
}

func (f fault) tuned(tune func(*checks.Options)) fault {
	f.Tune = tune
	return f
}

func (f fault) fails(name, check, summary string) fault {
	f.Fault = refhost.Fails(name, check, summary).Tuned(f.Tune)
	return f
}

func (f fault) advises(name, advice, summary string) fault {
	f.Fault = refhost.Advises(name, advice, summary).Tuned(f.Tune)
	return f
}

// alsoWithArm is a client's fault that shows only beside a changed profile.
func (f fault) alsoWithArm(change func(*description.Robot)) fault {
	tune := f.Tune
	return f.tuned(func(o *checks.Options) {
		tune(o)
		withArm(func(r *description.Robot) { r.Action = nil; change(r) })(o)
	})
}

func clientFaults() []fault {
	const whose = "is sound, and its client "
	return []fault{
		sendingPicture(func(n *decision.Numbers) {
			var values []float64
			for cell := range n.Cells {
				values = append(values, cell.Number)
			}
			*n = decision.Float32(values, n.Shape...)
		}).fails("client-float-pixels", "picture.range", whose+"sends floats from 0 to 255"),
		sendingPicture(func(n *decision.Numbers) { n.DType, n.Data = "", nil }).
			fails("client-pixel-lists", "picture.list", whose+"sends image.tolist()"),
		sendingPicture(func(n *decision.Numbers) { n.Shape = append([]int64{1}, n.Shape...) }).
			advises("client-batch-axis", "picture.axes", whose+"keeps a batch axis on a picture"),
		sendingPicture(func(n *decision.Numbers) { clear(n.Data) }).
			advises("client-black-camera", "picture.dark", whose+"gets no frame from a camera"),
		client(func(o *decision.Observation) { o.Images[1].Pixels = o.Images[0].Pixels }).
			advises("client-camera-twice", "picture.twice", whose+"sends one camera twice"),
		sendingState(60, 60, math.NaN(), 60, 60, 60, 60, 60).fails("client-nan-state", "state.finite", whose+"failed to read a joint"),
		sendingState(1, 0.9, 1.2, 0.8, 1.1, 1.3, 60, 60).advises("client-radians", "state.units", whose+"sends radians for degrees"),
		sendingState(0.2, -0.9, 1.2, -0.4, 0.1, 0.6, 0, 0).advises("client-normalises", "state.normalised", whose+"normalises the state"),
		sendingState(60, -95, 60, 60, 60, 60, 60, 60).advises("client-wrong-sign", "state.range", whose+"has a joint's sign wrong"),
		sendingState(60, 60, 60, 60, 60, 60, 60, 60).
			alsoWithArm(func(r *description.Robot) { r.State[0].Joints = r.State[0].Joints[:7] }).
			fails("client-wide-state", "state.width", whose+"sends a joint too many"),
		client(func(o *decision.Observation) { o.Images = o.Images[:1] }).
			fails("client-lacks-camera", "request.keys", whose+"leaves out the wrist camera"),
		client(func(o *decision.Observation) { o.Texts[0].Text = "" }).
			advises("client-empty-prompt", "request.prompt", whose+"sends an empty prompt"),
		client(func(o *decision.Observation) { o.Images[0].Key = decision.Key{"observation.image"} }).
			fails("client-wrong-key", "request.raised", whose+"sends the dataset's spelling of a key"),
	}
}

// acting is the example arm's policy, whose sound actions in degrees are changed.
func acting(change func(degrees float64) float64) fault {
	return fault{actions: func(dialect spec.Dialect, rows [][]float64) any {
		changed := make([][]float64, len(rows))
		for i, row := range rows {
			for j := range row {
				changed[i] = append(changed[i], change(60+25*math.Sin(float64(j)+float64(i)/10)))
			}
		}
		return float32s(dialect, changed)
	}}.tuned(withArm(asItIs))
}

func actionFaults() []fault {
	sound := acting(func(x float64) float64 { return x })
	slow := sound
	slow.send = when(exchange.inferred, func(x exchange) []output {
		late := packed(x.reply)
		late.delay = 40 * time.Millisecond
		return []output{late}
	})
	return []fault{
		fault{send: when(exchange.inferred, crashing("ValueError: assignment destination is read-only"))}.
			fails("writes-to-request", "server.raised", "writes to an array of the request"),
		sound.tuned(withArm(func(r *description.Robot) { r.Action.Joints = r.Action.Joints[1:] })).
			fails("another-robot", "actions.width", "sends 7 columns for 6 joints"),
		sound.tuned(withArm(func(r *description.Robot) { r.Action.Joints[2].Limits = &description.Interval{Low: 0, High: 75} })).
			fails("past-a-limit", "actions.limits", "drives the elbow past its hard limit"),
		acting(func(x float64) float64 { return (x - 60) / 20 }).advises("still-normalised", "actions.normalised", "never unnormalises"),
		acting(func(x float64) float64 { return x*20 + 60 }).advises("unnormalised-twice", "actions.unnormalised_twice", "unnormalises twice"),
		acting(func(x float64) float64 { return x * math.Pi / 180 }).advises("radians", "actions.units", "sends radians for degrees"),
		acting(func(x float64) float64 { return -x }).advises("mirrored", "actions.range", "has every joint's sign wrong"),
		acting(func(x float64) float64 { return x * 1e6 }).advises("huge-actions", "actions.huge", "divides by a deviation of nearly zero"),
		acting(func(float64) float64 { return 0 }).advises("zero-chunk", "actions.zeros", "swallows an exception and sends zeros"),
		acting(func(float64) float64 { return 80 }).advises("same-rows", "actions.identical", "repeats one row"),
		slow.tuned(withArm(func(r *description.Robot) { r.RateHz = 500 })).
			advises("slower-than-its-chunk", "actions.late", "takes 40 ms for 10 rows at 500 Hz"),
	}
}
