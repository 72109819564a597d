package modelhost

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"math"
	"slices"

	"hostcheck/checks"
	"hostcheck/checks/probe"
	"hostcheck/contract/decision"
	spec "hostcheck/contract/modelhost"
)

// sendDeep is nil until [AddDeepProbes] is called.
var sendDeep func(*driver)

// AddDeepProbes gives [Protocol] what --deep sends and judges. An engine that never calls it does not link them.
func AddDeepProbes() {
	if sendDeep != nil {
		return
	}
	sendDeep = (*driver).deepProbes
	Protocol.Advice = slices.Concat(Protocol.Advice, deepInfos)
	probe.Extend(Protocol, probe.Rules{
		// Synthetic frames show no road, so a sound model may make the same of them all.
		Optional: []probe.Kind{probe.Camera}, Indifferent: brakes,
		Expected: map[probe.Kind]float64{probe.Route: 5}, NoSizeCheck: true,
	})
	judge := Protocol.Judge
	Protocol.Judge = func(t *checks.Transcript) *checks.Report {
		report := judge(t)
		if t.URL != "" && t.Options.Deep && len(t.Pending) == 0 {
			adviseDeep(t, report)
		}
		return report
	}
}

// brakes tells a plan that covers less than half of what the ego's speed would.
func brakes(plan [][]float64) string {
	last := plan[len(plan)-1]
	if math.Hypot(last[0], last[1]) < spec.EgoSpeed*spec.Seconds(len(plan))/2 {
		return "the model brakes for gray frames"
	}
	return ""
}

// modelProbes sends the probes that suit any model.
func (d *driver) modelProbes() {
	probe.Send(d.ctx, d.Run, d.probeInputs(), func(label string, o decision.Observation) {
		d.inSession(deepOpen, deepClose, label, func(id, _ string) { d.invoke(id, RoleDecision, label, spec.WriteObservation(o)) })
	})
}

const (
	routeKey   = "route_xyz"
	turnRadius = 10 // metres
)

// moving is the first decision of an ego at a speed, on a curve.
func (d *driver) moving(speed, curvature float64) decision.Observation {
	e := d.episode
	e.Speed, e.Curvature = speed, curvature
	return e.Observation(0)
}

func (d *driver) probeInputs() probe.Inputs {
	usual, turning := d.episode.Observation(0), d.moving(spec.EgoSpeed, 1.0/turnRadius)
	frame := colourFrame(d.Transcript.Options.Frame())
	inputs := probe.Inputs{Usual: usual, Other: withFrame(d.moving(3*spec.EgoSpeed, 1.0/(2*curveRadius)), frame, nil)}
	change := func(kind probe.Kind, name string, o decision.Observation) {
		inputs.Changes = append(inputs.Changes, probe.Change{Kind: kind, Name: name, Observation: o})
	}
	scenario := func(name string, o decision.Observation) {
		inputs.Scenarios = append(inputs.Scenarios, probe.Scenario{Name: name, Observation: o})
	}
	for _, image := range usual.Images[:len(d.episode.Cameras)] {
		change(probe.Camera, image.Key.String(), withFrame(usual, frame, image.Key))
	}
	if d.episode.EgoHistory > 0 {
		change(probe.History, "ego_history_xyz", d.moving(2*spec.EgoSpeed, 0))
		scenario("a standstill", d.moving(0, 0))
		scenario("a crawl at 0.3 m/s", d.moving(0.3, 0))
		scenario("motorway speed, 36 m/s", d.moving(36, 0))
		scenario("hard braking", braking(usual))
		scenario("a left turn", turning)
		scenario("a right turn", d.moving(spec.EgoSpeed, -1.0/turnRadius))
	}
	if d.episode.RequiresRoute {
		change(probe.Route, routeKey, withVector(usual, routeKey, vectorOf(turning, routeKey)))
		scenario("a route of two points", withVector(usual, routeKey, decision.Float64([]float64{0, 0, 0, 20, 0, 0}, 2, 3)))
	}
	// A host that has failed on an early t_s has advice of its own.
	if !slices.ContainsFunc(d.Transcript.ByRole(deepTimes), func(x *checks.Exchange) bool { return !isAccepted(x) }) {
		scenario("a late t_s, an hour into the run", later(usual, 36_001))
	}
	return inputs
}

// withFrame replaces the frames of one camera or, with no key, of all.
func withFrame(o decision.Observation, frame []byte, camera decision.Key) decision.Observation {
	o.Images = slices.Clone(o.Images)
	for i, image := range o.Images {
		if camera == nil || slices.Equal(image.Key, camera) {
			o.Images[i].File = frame
		}
	}
	return o
}

func indexOf(o decision.Observation, key string) int {
	return slices.IndexFunc(o.Vectors, func(v decision.Vector) bool { return v.Key.String() == key })
}

func vectorOf(o decision.Observation, key string) decision.Numbers {
	return o.Vectors[indexOf(o, key)].Numbers
}

func withVector(o decision.Observation, key string, numbers decision.Numbers) decision.Observation {
	o.Vectors = slices.Clone(o.Vectors)
	o.Vectors[indexOf(o, key)].Numbers = numbers
	return o
}

// braking gives the ego a past in which it has slowed to its speed at 8 m/s², for up to 3 s.
func braking(o decision.Observation) decision.Observation {
	const deceleration, longest = 8, 3
	var positions []float64
	for cell := range vectorOf(o, "ego_history_t_s").Cells {
		ago := -cell.Number
		slowing := min(ago, longest)
		behind := spec.EgoSpeed*ago + deceleration*slowing*(ago-slowing/2)
		positions = append(positions, 0-behind, 0, 0)
	}
	return withVector(o, "ego_history_xyz", decision.Float64(positions, int64(len(positions)/3), 3))
}

// later moves a decision and its frames on by a number of ticks.
func later(o decision.Observation, ticks int) decision.Observation {
	moved := func(seconds *float64) *float64 { return new(spec.Seconds(int(math.Round(*seconds*10)) + ticks)) }
	o.TimeS, o.Images = moved(o.TimeS), slices.Clone(o.Images)
	for i, image := range o.Images {
		o.Images[i].TimeS = moved(image.TimeS)
	}
	return o
}

// colourFrame is a blue sky over dark ground: unlike gray in brightness, colour and contrast, and about as small a file.
func colourFrame(width, height int) []byte {
	picture := image.NewYCbCr(image.Rect(0, 0, width, height), image.YCbCrSubsampleRatio420)
	paint := func(plane []byte, sky, ground byte) {
		for i := range plane {
			plane[i] = ground
			if i < len(plane)/3 {
				plane[i] = sky
			}
		}
	}
	skyY, skyCb, skyCr := color.RGBToYCbCr(110, 170, 240)
	paint(picture.Y, skyY, 45)
	paint(picture.Cb, skyCb, 120)
	paint(picture.Cr, skyCr, 132)
	var file bytes.Buffer
	_ = jpeg.Encode(&file, picture, nil) // it fails only on a side of 65,536 or more
	return file.Bytes()
}
