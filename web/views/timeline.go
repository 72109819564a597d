package views

import (
	"fmt"
	"math"
	"strconv"

	"github.com/a-h/templ"

	spec "hostcheck/contract/modelhost"
)

// timeline draws what the first decisions are sent, and when their plans
// steer. Offsets that are invalid are drawn as they were declared.
func (d declared) timeline() templ.Component {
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

	xs := newScale(84, pictureWidth-12)
	for _, at := range append([]float64{-history, end}, frames...) {
		xs.cover(at)
	}
	picture := &drawing{height: bottom + 36}
	var lines outline
	for _, at := range xs.ticks(xs.step(36)) {
		lines = lines.line(xs.at(at), top, xs.at(at), bottom)
		picture.write("hv-middle", xs.at(at), bottom+15, number(at))
	}
	picture.add("hv-grid", lines)
	picture.write("hv-middle", (xs.from+xs.to)/2, bottom+32, "seconds from the first decision")
	picture.add("hv-stroke hv-dashed hv-faint", outline{}.line(xs.at(0), top-4, xs.at(0), bottom))
	picture.write("hv-middle", xs.at(0), 12, "decision 1")

	for n := decisions - 1; n >= 0; n-- {
		now, class := float64(n)*interval, colour(n)
		var dots outline
		for _, offset := range frames {
			dots = dots.dot(xs.at(now+offset), framesY)
		}
		if d.Offsets != nil {
			picture.add("hv-stroke hv-dots "+class, dots)
		} else if n == 0 {
			picture.add("hv-stroke hv-dots hv-fail", dots)
		}
		y, steers := float64(plansY+n*rowGap), now+delay
		if n == 0 {
			steers = 0
		} else if lateAdoption {
			class = "hv-fail"
		}
		picture.add("hv-stroke hv-dashed "+class, outline{}.line(xs.at(now), y, xs.at(steers), y))
		picture.add("hv-wash "+class, outline{}.box(xs.at(steers), y-7, xs.at(now+interval+delay)-xs.at(steers), 14, 0))
		picture.add("hv-fill "+class, outline{}.diamond(xs.at(now), y))
		picture.write("hv-strong", 0, y+4, "Plan "+strconv.Itoa(n+1))
	}

	picture.write("hv-strong", 0, framesY+4, "Frames")
	if d.Offsets == nil {
		picture.write("hv-halo hv-end hv-fail", xs.to, framesY+4, "✕ invalid")
	}
	picture.write("hv-strong", 0, historyY+4, "Ego poses")
	if d.faulty(observationPath+"egoHistoryS") || !d.observed("egoHistoryS").Exists() && d.EgoHistory == 0 {
		picture.write("hv-halo hv-end hv-fail", xs.to, historyY+4, "✕ invalid")
	} else {
		poses := outline{}.line(xs.at(-history), historyY, xs.at(0), historyY)
		for tick, step := 0, int(math.Ceil(float64(d.EgoHistory+1)/60)); tick <= d.EgoHistory; tick += step {
			poses = poses.line(xs.at(spec.Seconds(-tick)), historyY-4, xs.at(spec.Seconds(-tick)), historyY+4)
		}
		picture.add("hv-stroke "+colour(0), poses)
		picture.write("hv-halo", xs.at(0)+8, historyY+4, seconds(d.EgoHistory)+either(d.observed("egoHistoryS").Exists(), "", " (default)"))
	}

	caption := fmt.Sprintf("A decision (◆) every %s. Its frames have its colour, and its plan steers during its bar.", seconds(d.replan))
	picture.label = fmt.Sprintf("A timeline of the first %d decisions, %s apart, with the frames, ego history and plan adoption that the list below gives.", decisions, seconds(d.replan))
	return figure(picture, nil, caption)
}
