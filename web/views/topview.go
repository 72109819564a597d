package views

import (
	"fmt"
	"math"
	"slices"

	"github.com/a-h/templ"

	"hostcheck/checks"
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
func fit(xs, ys *scale) float64 {
	density := 0.88 * min(math.Abs(xs.to-xs.from)/(xs.high-xs.low), math.Abs(ys.to-ys.from)/(ys.high-ys.low))
	for _, s := range []*scale{xs, ys} {
		middle, half := (s.low+s.high)/2, math.Abs(s.to-s.from)/density/2
		s.low, s.high = middle-half, middle+half
	}
	return density
}

// topView draws the plans from above, with the car at the origin and facing up.
func topView(answers []drawnAnswer) templ.Component {
	const height, top, carReach = 300, 22, 3
	d := &drawing{height: height}
	// y is positive to the left, so its axis runs from right to left.
	xs, ys := newScale(pictureWidth-14, 40), newScale(height-36, top)
	for _, s := range []*scale{&xs, &ys} {
		s.cover(-carReach)
		s.cover(carReach)
	}
	drawn, total := 0, 0
	for _, a := range answers {
		drawn, total = drawn+len(a.plans), total+a.total
		for _, w := range a.faults {
			xs.cover(a.place(w).Y)
			ys.cover(a.place(w).X)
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
		most := min(400, max(32, pointBudget/drawn))
		if driven {
			most = max(most, 130)
		}
		points := thinPlan(plan, most)
		for _, point := range points {
			xs.cover(point[0])
			ys.cover(point[1])
		}
		lines, thinned = append(lines, line{class, points, plan, driven}), thinned || len(points) < plan.Length
	})
	xs.to = max(xs.to, ys.margin(ys.step(24))+4)
	density := fit(&xs, &ys)
	step := xs.stepAcross()
	d.grid(xs, ys, step, step)
	d.write("hv-middle hv-strong", max(80, min(xs.at(0), pictureWidth-80)), 13, "↑ forward (x, m)")
	d.write("hv-strong", xs.to, height-4, "← left (+y, m)")
	d.write("hv-end hv-strong", xs.from, height-4, "right (−y, m) →")
	d.car(xs.at(0), ys.at(0), max(density, 2))

	for _, l := range lines {
		d.add("hv-stroke "+l.class, trace(l.points, xs, ys, true))
		if l.driven {
			d.add("hv-stroke hv-dots "+l.class, trace(eachSecond(l.plan), xs, ys, false))
		}
	}
	legend, faults := []key{}, 0
	for i, a := range answers {
		// Among several answers, a number ties a mark to its name in the legend.
		tag := either(len(answers) > 1, fmt.Sprintf("%d: ", i+1), "")
		legend = append(legend, key{colour(i), tag + a.name + either(a.failure != "", " ✕", "")})
		for n, w := range a.faults {
			label := ""
			if n == 0 && faults < maxMarks {
				label = fmt.Sprintf("%s[%d][%d]", tag, a.numbers[w.plan], w.index)
			}
			faults++
			d.flag(xs.at(a.place(w).Y), ys.at(a.place(w).X), label)
		}
	}

	caption := "From above, in the car's frame at each decision. The thick line is the plan that is driven, with a dot each second."
	if drawn > len(answers) {
		caption += " Thin lines are the other samples."
	}
	if len(answers) > 1 && !slices.ContainsFunc(lines[len(lines)-len(answers):], func(l line) bool { return !sameCourse(l.points, lines[len(lines)-1].points) }) {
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
	d.label = "A top view of " + checks.Plural(drawn, "plan") + ". " + course(answers[0])
	return figure(d, legend, caption)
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
		metres(math.Abs(end.X)), either(end.X < 0, "behind", "ahead"), metres(math.Abs(end.Y)), either(end.Y < 0, "right", "left"), number(float64(plan.Length)*planStep))
	if len(a.faults) > 0 {
		text += fmt.Sprintf(" Waypoint %d of plan %d is faulty.", a.faults[0].index, a.numbers[a.faults[0].plan])
	}
	return text
}
