package robot

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/checks/probe"
	"hostcheck/contract/decision"
	spec "hostcheck/contract/robot"
)

// DeepCost is what [Probe] adds to a run.
var DeepCost = checks.DeepCost{
	Summary:   fmt.Sprintf("send up to %d more decisions, to see how the policy behaves", probe.MaxDecisions),
	Decisions: probe.MaxDecisions, FirstStep: "probes of the policy",
}

// Probe sends the deep probes, if the options ask for them. usual is an observation that the policy
// has answered. The protocol must have called [probe.Extend].
func Probe(ctx context.Context, run *checks.Run, usual decision.Observation, ask probe.Ask) {
	t := run.Transcript
	if !t.Options.Deep || run.Stopped(ctx) {
		return
	}
	sofar := *t
	sofar.Pending, sofar.Options.Deep = nil, false
	isFailure := func(r checks.Result) bool { return r.Status == checks.Fail }
	if report := checks.ProtocolOf(t).Judge(&sofar); report.Error != "" || slices.ContainsFunc(report.Checks, isFailure) {
		t.Notes = append(t.Notes, "the probes of the policy were not sent, since they need a run in which no check fails")
		return
	}
	run.Step(DeepCost.FirstStep)
	probe.Send(ctx, run, probeInputs(usual, jointsOf(t.Options, usual)), ask)
}

const otherPrompt = "open the top drawer and put the bowl inside"

// edit changes the inputs for which it has a function.
type edit struct {
	// only is the key of the one input to change, or nil for all.
	only    decision.Key
	picture func(decision.Numbers) decision.Numbers
	joint   func(value float64, joint checks.Joint) float64
	prompt  func(string) string
}

func (e edit) of(o decision.Observation, known checks.Joints) decision.Observation {
	applies := func(key decision.Key) bool { return e.only == nil || slices.Equal(e.only, key) }
	o.Images, o.Vectors, o.Texts = slices.Clone(o.Images), slices.Clone(o.Vectors), slices.Clone(o.Texts)
	for i, image := range o.Images {
		if e.picture != nil && applies(image.Key) && isPixels(image) {
			o.Images[i].Pixels = new(e.picture(*image.Pixels))
		}
	}
	for i, vector := range o.Vectors {
		if e.joint != nil && applies(vector.Key) && isState(vector) {
			o.Vectors[i].Numbers = changeJoints(vector.Numbers, known.State[vector.Key.String()], e.joint)
		}
	}
	for i, text := range o.Texts {
		if e.prompt != nil && applies(text.Key) && isPrompt(text) {
			o.Texts[i].Text = e.prompt(text.Text)
		}
	}
	return o
}

func isPixels(image decision.Image) bool {
	return image.Pixels != nil && image.Pixels.DType == "uint8" && len(image.Pixels.Shape) >= 3 && len(image.Pixels.Data) > 0
}

// isState leaves out counters and flags, and what describes a camera.
func isState(v decision.Vector) bool {
	isFloat := v.DType == "float32" || v.DType == "float64"
	return isFloat && len(v.Shape) > 0 && len(v.Data) > 0 && !strings.Contains(strings.ToLower(v.Key.String()), "trinsic")
}

func isPrompt(text decision.Text) bool { return slices.ContainsFunc(text.Key, spec.NamesPrompt) }

func probeInputs(usual decision.Observation, known checks.Joints) probe.Inputs {
	change := edit{picture: otherPicture, joint: otherPosition, prompt: func(string) string { return otherPrompt }}
	inputs := probe.Inputs{Usual: usual, Other: change.of(usual, known)}
	count := map[probe.Kind]int{}
	addChange := func(kind probe.Kind, key decision.Key, applies bool) {
		if applies {
			change.only = key
			inputs.Changes = append(inputs.Changes, probe.Change{Kind: kind, Name: key.String(), Observation: change.of(usual, known)})
			count[kind]++
		}
	}
	for _, image := range usual.Images {
		addChange(probe.Camera, image.Key, isPixels(image))
	}
	for _, text := range usual.Texts {
		addChange(probe.Prompt, text.Key, isPrompt(text))
	}
	for _, vector := range usual.Vectors {
		addChange(probe.State, vector.Key, isState(vector))
	}

	addScenario := func(needs probe.Kind, name string, e edit) {
		if count[needs] > 0 {
			inputs.Scenarios = append(inputs.Scenarios, probe.Scenario{Name: name, Observation: e.of(usual, known)})
		}
	}
	addScenario(probe.Camera, "black pictures", edit{picture: filled(0)})
	addScenario(probe.Camera, "white pictures", edit{picture: filled(255)})
	low, high := "the joints at their low ends", "the joints at their high ends"
	if !knowsRanges(usual, known) {
		low, high = "each joint of unknown range at -1"+probe.Guess, "each joint of unknown range at 1"+probe.Guess
	}
	addScenario(probe.State, low, edit{joint: atShare(0)})
	addScenario(probe.State, high, edit{joint: atShare(1)})
	addScenario(probe.Prompt, probe.LongPrompt, edit{prompt: func(usual string) string { return usual + strings.Repeat(", then "+otherPrompt, 20) }})
	var height, width int64 = 480, 640
	if count[probe.Camera] == 1 {
		height, width = 720, 1280 // one smaller view would fit in 1 MiB
	}
	name := fmt.Sprintf("%s (%s of %dx%d)", probe.LargePictures, checks.Plural(count[probe.Camera], "view"), height, width)
	addScenario(probe.Camera, name, edit{picture: resized(height, width)})
	return inputs
}

// otherPicture is the negative at half the contrast, made bright if the picture is dark and dark if it is bright.
func otherPicture(n decision.Numbers) decision.Numbers {
	sum := 0
	for _, value := range n.Data {
		sum += int(value)
	}
	var lift byte
	if sum < 128*len(n.Data) {
		lift = 128
	}
	data := make([]byte, len(n.Data))
	for i, value := range n.Data {
		data[i] = lift + (255-value)/2
	}
	return decision.Uint8(data, n.Shape...)
}

func filled(value byte) func(decision.Numbers) decision.Numbers {
	return func(n decision.Numbers) decision.Numbers {
		return decision.Uint8(bytes.Repeat([]byte{value}, len(n.Data)), n.Shape...)
	}
}

// resized is a pattern of another size, with the picture's other axes.
func resized(height, width int64) func(decision.Numbers) decision.Numbers {
	return func(n decision.Numbers) decision.Numbers {
		shape, rows := slices.Clone(n.Shape), len(n.Shape)-2
		if n.Width() <= 4 {
			rows-- // the channels are last
		}
		data := make([]byte, int64(len(n.Data))/shape[rows]/shape[rows+1]*height*width)
		for i := range data {
			data[i] = byte(i / 8)
		}
		shape[rows], shape[rows+1] = height, width
		return decision.Uint8(data, shape...)
	}
}

// knowsRanges reports whether each joint of an observation has a range from training.
func knowsRanges(o decision.Observation, known checks.Joints) bool {
	isUnknown := func(joint checks.Joint) bool { return joint.Trained == nil }
	return !slices.ContainsFunc(o.Vectors, func(v decision.Vector) bool {
		joints := known.State[v.Key.String()]
		return isState(v) && (len(joints) < v.Width() || slices.ContainsFunc(joints, isUnknown))
	})
}

// atShare puts a joint at a share of its range in training, which is -1 to 1 if that is unknown.
func atShare(share float64) func(float64, checks.Joint) float64 {
	return func(_ float64, joint checks.Joint) float64 {
		if joint.Trained == nil {
			return 2*share - 1
		}
		return joint.Trained.Low + share*(joint.Trained.High-joint.Trained.Low)
	}
}

func otherPosition(value float64, joint checks.Joint) float64 {
	if value > atShare(0.6)(value, joint) {
		return atShare(0.25)(value, joint)
	}
	return atShare(0.75)(value, joint)
}

func changeJoints(n decision.Numbers, known []checks.Joint, change func(float64, checks.Joint) float64) decision.Numbers {
	var values []float64
	for cell := range n.Cells {
		var joint checks.Joint
		if column := len(values) % n.Width(); column < len(known) {
			joint = known[column]
		}
		values = append(values, change(cell.Number, joint))
	}
	if n.DType == "float32" {
		return decision.Float32(values, n.Shape...)
	}
	return decision.Float64(values, n.Shape...)
}
