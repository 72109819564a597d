package modelhost

import (
	"fmt"
	"math"
	"slices"

	"hostcheck/checks"
	"hostcheck/checks/picture"
	spec "hostcheck/contract/modelhost"
)

// thinPlan keeps about so many evenly spread waypoints and the last, as (left, forward).
func thinPlan(plan spec.Plan, most int) [][2]float64 {
	var points [][2]float64
	step := plan.Length/most + 1
	for i := 0; i < plan.Length+step-1; i += step {
		p := plan.At(min(i, plan.Length-1))
		points = append(points, [2]float64{p.Y, p.X})
	}
	return points
}

// fit gives two scales the same number of pixels a metre, with a margin, and returns that number.
func fit(xs, ys *picture.Scale) float64 {
	density := 0.88 * min(math.Abs(xs.To-xs.From)/(xs.High-xs.Low), math.Abs(ys.To-ys.From)/(ys.High-ys.Low))
	for _, s := range []*picture.Scale{xs, ys} {
		middle, half := (s.Low+s.High)/2, math.Abs(s.To-s.From)/density/2
		s.Low, s.High = middle-half, middle+half
	}
	return density
}

// topView draws the plans from above, with the car at the origin and facing up.
func topView(answers []drawnAnswer) picture.Part {
	const height, top, carReach = 300, 22, 3
	d := &picture.Drawing{Height: height}
	// y is positive to the left, so its axis runs from right to left.
	xs, ys := picture.NewScale(picture.Width-14, 40), picture.NewScale(height-36, top)
	for _, s := range []*picture.Scale{&xs, &ys} {
		s.Cover(-carReach)
		s.Cover(carReach)
	}
	drawn, total := 0, 0
	for _, a := range answers {
		drawn, total = drawn+len(a.plans), total+a.total
		for _, w := range a.faults {
			xs.Cover(a.place(w).Y)
			ys.Cover(a.place(w).X)
		}
	}
	type line struct {
		class  string
		points [][2]float64
		plan   spec.Plan
		driven bool
	}
	var lines []line
	thinned := false
	eachPlan(answers, func(class string, plan spec.Plan, driven bool) {
		most := min(400, max(32, picture.PointBudget/drawn))
		if driven {
			most = max(most, 130)
		}
		points := thinPlan(plan, most)
		for _, point := range points {
			xs.Cover(point[0])
			ys.Cover(point[1])
		}
		lines, thinned = append(lines, line{class, points, plan, driven}), thinned || len(points) < plan.Length
	})
	xs.To = max(xs.To, ys.Margin(ys.Step(24))+4)
	density := fit(&xs, &ys)
	step := xs.StepAcross()
	d.Grid(xs, ys, step, step)
	d.Write("hv-middle hv-strong", max(80, min(xs.At(0), picture.Width-80)), 13, "↑ forward (x, m)")
	d.Write("hv-strong", xs.To, height-4, "← left (+y, m)")
	d.Write("hv-end hv-strong", xs.From, height-4, "right (−y, m) →")
	drawCar(d, xs.At(0), ys.At(0), max(density, 2))

	for _, l := range lines {
		d.Add("hv-stroke "+l.class, picture.Trace(l.points, xs, ys, true))
		if l.driven {
			d.Add("hv-stroke hv-dots "+l.class, picture.Trace(eachSecond(l.plan), xs, ys, false))
		}
	}
	legend, faults := markFaults(d, answers, xs, ys)

	caption := "From above, in the car's frame at each decision. The thick line is the plan that is driven, with a dot each second."
	if drawn > len(answers) {
		caption += " Thin lines are the other samples."
	}
	driven := lines[len(lines)-len(answers):]
	differs := func(l line) bool { return !sameCourse(l.points, driven[0].points) }
	if len(driven) > 1 && !slices.ContainsFunc(driven, differs) {
		caption += " The driven plans are all the same, so they overlap."
	}
	if faults > 0 {
		caption += " ✕ marks a faulty waypoint or, if it has no place, the last sound one before it."
	}
	if drawn < total {
		caption += fmt.Sprintf(" %d of %d plans are drawn.", drawn, total)
	}
	if thinned {
		caption += " Waypoints are thinned."
	}
	d.Label = "A top view of " + checks.Plural(drawn, "plan") + ". " + course(answers[0])
	return picture.Figure{Drawing: d, Legend: legend, Caption: caption}
}

// markFaults crosses the faulty waypoints, and labels each answer's first. Labels
// that would cover each other become one, which is that of the earliest answer.
func markFaults(d *picture.Drawing, answers []drawnAnswer, xs, ys picture.Scale) (legend []picture.Key, faults int) {
	const labelWidth, labelHeight = 110, 14
	type label struct {
		x, y    float64
		text    string
		covered int
	}
	var labels []label
	for i, a := range answers {
		// Among several answers, a number ties a mark to its name in the legend.
		tag := either(len(answers) > 1, fmt.Sprintf("%d: ", i+1), "")
		legend = append(legend, picture.Key{Class: picture.Colour(i), Name: tag + a.name + either(a.failure != "", " ✕", "")})
		faults += len(a.faults)
		for n, w := range a.faults {
			x, y := xs.At(a.place(w).Y), ys.At(a.place(w).X)
			near := slices.IndexFunc(labels, func(l label) bool { return math.Abs(l.x-x) < labelWidth && math.Abs(l.y-y) < labelHeight })
			switch {
			case n > 0:
				d.Flag(x, y, "")
			case near >= 0:
				d.Flag(x, y, "")
				labels[near].covered++
			default:
				labels = append(labels, label{x: x, y: y, text: fmt.Sprintf("%s[%d][%d]", tag, a.numbers[w.plan], w.index)})
			}
		}
	}
	for _, l := range labels {
		d.Flag(l.x, l.y, l.text+either(l.covered > 0, fmt.Sprintf(" (+%d)", l.covered), ""))
	}
	return legend, faults
}

// sameCourse compares points, taking NaN as equal to itself.
func sameCourse(a, b [][2]float64) bool {
	return slices.EqualFunc(a, b, func(p, q [2]float64) bool { return slices.Compare(p[:], q[:]) == 0 })
}

// eachSecond lists the first waypoint, and those at the first whole seconds.
func eachSecond(plan spec.Plan) (points [][2]float64) {
	for i := -1; i < min(plan.Length, 200) && plan.Length > 0; i += 10 {
		p := plan.At(max(i, 0))
		points = append(points, [2]float64{p.Y, p.X})
	}
	return points
}

// course says in words where an answer's driven plan goes.
func course(a drawnAnswer) string {
	plan := a.plans[0]
	if plan.Length == 0 {
		return "The first plan of " + a.name + " is empty."
	}
	end := a.place(waypoint{0, plan.Length - 1})
	text := fmt.Sprintf("The first plan of %s ends %s m %s and %s m to the %s, after %s s.", a.name,
		metres(math.Abs(end.X)), either(end.X < 0, "behind", "ahead"),
		metres(math.Abs(end.Y)), either(end.Y < 0, "right", "left"), picture.Number(float64(plan.Length)*planStep))
	if len(a.faults) > 0 {
		text += fmt.Sprintf(" Waypoint %d of plan %d is faulty.", a.faults[0].index, a.numbers[a.faults[0].plan])
	}
	return text
}
