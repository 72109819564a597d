package modelhost

import (
	"fmt"
	"math"
	"strconv"

	"hostcheck/checks/picture"
	spec "hostcheck/contract/modelhost"
)

// timeline draws what the first decisions are sent, and when their plans
// steer. Offsets that are invalid are drawn as they were declared.
func (d declared) timeline() picture.Part {
	const (
		decisions, mostFrames           = 3, 400
		top, framesY, historyY, plansY  = 22, 36, 66, 96
		rowGap, bottom, observationPath = 28, 172, "capabilities.observation."
	)
	var frames []float64
	for i, item := range d.observed("frameHistoryOffsetsS").Items() {
		if offset, isFinite := item.Finite(); isFinite {
			frames = append(frames, offset)
		}
		if i == mostFrames {
			break
		}
	}
	interval, history := spec.Seconds(d.replan), spec.Seconds(d.EgoHistory)
	lateAdoption := d.faulty(observationPath + "planAdoptDelayS")
	delay := spec.Seconds(d.AdoptLater)
	if sent, isFinite := d.observed("planAdoptDelayS").Get("later").Finite(); lateAdoption && isFinite {
		delay = max(0, min(sent, decisions*interval))
	}
	end := decisions*interval + delay

	xs := picture.NewScale(84, picture.Width-12)
	for _, at := range append([]float64{-history, end}, frames...) {
		xs.Cover(at)
	}
	canvas := &picture.Drawing{Height: bottom + 36}
	var lines picture.Outline
	for _, at := range xs.Ticks(xs.Step(36)) {
		lines = lines.Line(xs.At(at), top, xs.At(at), bottom)
		canvas.Write("hv-middle", xs.At(at), bottom+15, picture.Number(at))
	}
	canvas.Add("hv-grid", lines)
	canvas.Write("hv-middle", (xs.From+xs.To)/2, bottom+32, "seconds from the first decision")
	canvas.Add("hv-stroke hv-dashed hv-faint", picture.Outline{}.Line(xs.At(0), top-4, xs.At(0), bottom))
	canvas.Write("hv-middle", xs.At(0), 12, "decision 1")

	for n := decisions - 1; n >= 0; n-- {
		now, class := float64(n)*interval, picture.Colour(n)
		var dots picture.Outline
		for _, offset := range frames {
			dots = dots.Dot(xs.At(now+offset), framesY)
		}
		if d.Offsets != nil {
			canvas.Add("hv-stroke hv-dots "+class, dots)
		} else if n == 0 {
			canvas.Add("hv-stroke hv-dots hv-fail", dots)
		}
		y, steers := float64(plansY+n*rowGap), now+delay
		if n == 0 {
			steers = 0
		} else if lateAdoption {
			class = "hv-fail"
		}
		canvas.Add("hv-stroke hv-dashed "+class, picture.Outline{}.Line(xs.At(now), y, xs.At(steers), y))
		canvas.Add("hv-wash "+class, picture.Outline{}.Box(xs.At(steers), y-7, xs.At(now+interval+delay)-xs.At(steers), 14, 0))
		canvas.Add("hv-fill "+class, picture.Outline{}.Diamond(xs.At(now), y))
		canvas.Write("hv-strong", 0, y+4, "Plan "+strconv.Itoa(n+1))
	}

	canvas.Write("hv-strong", 0, framesY+4, "Frames")
	if d.Offsets == nil {
		canvas.Write("hv-halo hv-end hv-fail", xs.To, framesY+4, "✕ invalid")
	}
	canvas.Write("hv-strong", 0, historyY+4, "Ego poses")
	if d.faulty(observationPath+"egoHistoryS") || !d.observed("egoHistoryS").Exists() && d.EgoHistory == 0 {
		canvas.Write("hv-halo hv-end hv-fail", xs.To, historyY+4, "✕ invalid")
	} else {
		poses := picture.Outline{}.Line(xs.At(-history), historyY, xs.At(0), historyY)
		for tick, step := 0, int(math.Ceil(float64(d.EgoHistory+1)/60)); tick <= d.EgoHistory; tick += step {
			poses = poses.Line(xs.At(spec.Seconds(-tick)), historyY-4, xs.At(spec.Seconds(-tick)), historyY+4)
		}
		canvas.Add("hv-stroke "+picture.Colour(0), poses)
		canvas.Write("hv-halo", xs.At(0)+8, historyY+4, seconds(d.EgoHistory)+either(d.observed("egoHistoryS").Exists(), "", " (default)"))
	}

	caption := fmt.Sprintf("A decision (◆) every %s. Its frames have its colour, and its plan steers during its bar.", seconds(d.replan))
	canvas.Label = fmt.Sprintf("A timeline of the first %d decisions, %s apart, "+
		"with the frames, ego history and plan adoption that the list below gives.", decisions, seconds(d.replan))
	return picture.Figure{Drawing: canvas, Caption: caption}
}
