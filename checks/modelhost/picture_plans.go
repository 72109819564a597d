package modelhost

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"hostcheck/checks"
	"hostcheck/checks/picture"
	"hostcheck/contract"
	spec "hostcheck/contract/modelhost"
)

// Past these, answers and plans are thinned.
const maxAnswers, maxPlans = 16, 128

// planStep is the time between waypoints, in seconds. The loop takes no other.
const planStep = 0.1

// drawnAnswer is the plans of one answer that are drawn. The first is the one driven.
type drawnAnswer struct {
	name  string
	plans []spec.Plan
	// numbers are the plans' indices in the answer, which has total plans.
	numbers []int
	total   int
	faults  []waypoint
	// failure is the message of the answer's first failure, or "" if it has none.
	failure string
}

// waypoint is a place in a list of plans.
type waypoint struct{ plan, index int }

// plansPanel draws the answers. leftOut says what a long run did not keep, and may be nil.
func plansPanel(t *checks.Transcript, report *checks.Report, leftOut picture.Part) []picture.Panel {
	bodies := replies(t, RoleAnswer, RoleDecision)
	if !slices.ContainsFunc(bodies, hasPlans) {
		return nil
	}
	chosen, bytes := thinAnswers(bodies, report), 0
	for _, body := range chosen {
		bytes += len(body.Data)
	}
	content := func() picture.Part {
		var answers []drawnAnswer
		var remarks []picture.Part
		for _, body := range chosen {
			a := readAnswer(body, maxPlans/len(chosen), report)
			if len(a.plans) > 0 {
				answers = append(answers, a)
			}
			if remark := a.remark(); remark != "" && len(bodies) > 1 {
				remarks = append(remarks, picture.Note(remark))
			}
		}
		if answers == nil {
			return picture.Note("There is no waypoint to draw.")
		}
		parts := append([]picture.Part{picture.Row{topView(answers), speedPlot(answers, egoSpeed(t))}}, remarks...)
		if len(chosen) < len(bodies) {
			const thinned = "%d of %d answers are drawn: those with a finding, and others evenly spread."
			parts = append(parts, picture.Note(fmt.Sprintf(thinned, len(chosen), len(bodies))))
		}
		return picture.Group(append(parts, leftOut, picture.Fold{Summary: "The driven plans as a table", Content: planTable(answers)}))
	}
	return []picture.Panel{{ID: "plans", Title: "The plans", Draw: content, Heavy: bytes > picture.HeavyInput}}
}

func hasPlans(b *checks.Body) bool {
	return b.Value().Get("trajectories").Exists() || b.Value().Get("result", "trajectories").Exists()
}

// remark says what the picture cannot: why an answer is missing from it, or what its line hides.
func (a drawnAnswer) remark() string {
	switch {
	case len(a.plans) == 0 && a.failure != "":
		return "✕ " + a.name + " has no waypoint to draw: " + a.failure
	case len(a.plans) == 0:
		return a.name + " has no waypoint to draw."
	case a.failure != "":
		return "✕ " + a.name + " is drawn as far as it can be read: " + a.failure
	}
	return ""
}

// thinAnswers keeps the answers that have a finding, and an even spread of the others.
func thinAnswers(bodies []*checks.Body, report *checks.Report) []*checks.Body {
	if len(bodies) <= maxAnswers {
		return bodies
	}
	kept := map[*checks.Body]bool{}
	for _, f := range report.Findings() {
		if len(kept) < maxAnswers/2 && slices.Contains(bodies, f.Body) {
			kept[f.Body] = true
		}
	}
	spread := maxAnswers - len(kept)
	for i := range spread {
		kept[bodies[i*(len(bodies)-1)/(spread-1)]] = true
	}
	return slices.DeleteFunc(slices.Clone(bodies), func(b *checks.Body) bool { return !kept[b] })
}

func isSound(p spec.Point) bool { return picture.Finite(p.X) && picture.Finite(p.Y) }

func readAnswer(body *checks.Body, limit int, report *checks.Report) drawnAnswer {
	a := drawnAnswer{name: picture.Plain(strings.TrimSuffix(body.Source.Name, " reply"), picture.MaxText)}
	for _, f := range report.Findings() {
		if f.Body == body && f.Level == contract.Fail && a.failure == "" {
			a.failure = picture.Plain(f.Message, picture.MaxText)
		}
	}
	// A finding knows of faults that x and y do not show, such as a NaN in z, and
	// of those in plans past the limit, which are then drawn too.
	var found []waypoint
	reach := limit
	for _, f := range report.Check("invoke.trajectories").Findings {
		indices := strings.FieldsFunc(f.Path, func(r rune) bool { return r == '[' || r == ']' })
		if f.Body == body && f.Level == contract.Fail && len(indices) >= 3 {
			plan, _ := strconv.Atoi(indices[1])
			index, _ := strconv.Atoi(indices[2])
			found, reach = append(found, waypoint{plan, index}), max(reach, plan+1)
		}
	}
	plans, total := spec.Plans(body.Value(), reach)
	for n, plan := range plans {
		faults := len(a.faults)
		for _, w := range found {
			if w.plan == n && w.index < plan.Length {
				a.mark(waypoint{len(a.plans), w.index})
			}
		}
		if n < limit || len(a.faults) > faults {
			a.plans, a.numbers = append(a.plans, plan), append(a.numbers, n)
		}
	}
	a.total = total
	drawable := false
	for p, plan := range a.plans {
		for i := range plan.Length {
			if isSound(plan.At(i)) {
				drawable = true
			} else {
				a.mark(waypoint{p, i})
			}
		}
	}
	if !drawable {
		a.plans = nil
	}
	return a
}

func (a *drawnAnswer) mark(w waypoint) {
	if len(a.faults) < picture.MaxMarks && !slices.Contains(a.faults, w) {
		a.faults = append(a.faults, w)
	}
}

// place is where a faulty waypoint is marked: at what it has, and for the rest at the last sound one.
func (a drawnAnswer) place(w waypoint) spec.Point {
	plan, last := a.plans[w.plan], spec.Point{}
	for i := w.index; i >= 0; i-- {
		if isSound(plan.At(i)) {
			last = plan.At(i)
			break
		}
	}
	if p := plan.At(w.index); picture.Finite(p.X) {
		last.X = p.X
	} else if picture.Finite(p.Y) {
		last.Y = p.Y
	}
	return last
}

// egoSpeed is the ego's speed at the first decision, or NaN if nothing shows it.
func egoSpeed(t *checks.Transcript) float64 {
	for _, x := range t.ByRole(RoleDecision) {
		history := x.Request.Body.Value().Get("ego_history_xyz")
		before, _ := history.At(history.Len() - 2).Floats(nil)
		if len(before) >= 2 {
			return math.Hypot(before[0], before[1]) / planStep
		}
	}
	if t.Options.EgoSpeed != nil {
		return *t.Options.EgoSpeed
	}
	return math.NaN()
}

// stepSpeed is the speed that it takes to reach a waypoint from the one before, or from the origin.
func stepSpeed(plan spec.Plan, i int) float64 {
	var from spec.Point
	if i > 0 {
		from = plan.At(i - 1)
	}
	to := plan.At(i)
	return math.Hypot(to.X-from.X, to.Y-from.Y) / planStep
}

func planClass(answer, plan int) string {
	return either(plan == 0, "hv-lead ", "hv-sample ") + picture.Colour(answer)
}

// eachPlan visits the other samples first, so that the driven plans lie on top, the first uppermost.
func eachPlan(answers []drawnAnswer, visit func(class string, plan spec.Plan, driven bool)) {
	for i, a := range answers {
		for p, plan := range a.plans[1:] {
			visit(planClass(i, p+1), plan, false)
		}
	}
	for i, a := range slices.Backward(answers) {
		visit(planClass(i, 0), a.plans[0], true)
	}
}

func speedPlot(answers []drawnAnswer, ego float64) picture.Part {
	p := picture.Plot{XLabel: "seconds after the decision", YLabel: "speed (m/s)", Height: 240, FromZero: true}
	eachPlan(answers, func(class string, plan spec.Plan, _ bool) {
		p.Series = append(p.Series, picture.Series{Class: class, N: plan.Length, At: func(i int) (x, y float64) {
			return float64(i+1) * planStep, stepSpeed(plan, i)
		}})
	})
	p.Series = p.Series[max(0, len(p.Series)-picture.MaxSeries):]
	for _, a := range answers {
		for _, w := range a.faults {
			p.Marks = append(p.Marks, picture.Mark{X: float64(w.index+1) * planStep, Y: stepSpeed(a.plans[w.plan], w.index)})
		}
	}
	p.Title = "The speed that each 0.1 s step asks for. The first step starts at the car."
	if slices.ContainsFunc(p.Marks, func(m picture.Mark) bool { return !picture.Finite(m.Y) }) {
		p.Title += " A ✕ above the axes marks a step that has no speed, since a waypoint cannot be read."
	}
	if picture.Finite(ego) {
		p.Rules = append(p.Rules, picture.Rule{Y: ego, Label: "the car's speed, " + picture.Number(ego) + " m/s"})
	}
	return p.Figure()
}

func metres(f float64) string {
	if !picture.Finite(f) {
		return "not a number"
	}
	return picture.Number(math.Round(f*100) / 100)
}

// planTable is the text equivalent of both pictures.
func planTable(answers []drawnAnswer) picture.Table {
	const rowsEach = 8
	t := picture.Table{Caption: "The first plan of each answer", Head: []string{"Answer", "Time (s)", "Forward (m)", "Left (m)", "Speed (m/s)"}}
	for _, a := range answers {
		plan := a.plans[0]
		step := 10 * max(1, (plan.Length+10*rowsEach-1)/(10*rowsEach))
		indices := []int{0, plan.Length - 1}
		for i := step - 1; i < plan.Length; i += step {
			indices = append(indices, i)
		}
		for _, w := range a.faults {
			if w.plan == 0 && len(indices) < rowsEach+4 {
				indices = append(indices, w.index)
			}
		}
		slices.Sort(indices)
		for _, i := range slices.Compact(indices) {
			if i >= 0 && i < plan.Length {
				p := plan.At(i)
				t.Rows = append(t.Rows, []string{a.name, picture.Number(float64(i+1) * planStep), metres(p.X), metres(p.Y), metres(stepSpeed(plan, i))})
			}
		}
	}
	return t
}
