package draw

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"hostcheck/checks"
	"hostcheck/checks/picture"
)

// mostRows is how many decisions get a row each. A run of more is a long one.
const mostRows = 8

// Pace is the time that a decision usually takes.
type Pace struct {
	// Usual is the mean of the later decisions or, if OnlyFirst, the time of the one that there was.
	Usual     time.Duration
	OnlyFirst bool
	// AtLeast is true if the deadline cut a wait short.
	AtLeast bool
}

// Over is a duration in words, as a lower bound if the deadline cut a wait short.
func Over(atLeast bool, d time.Duration) string {
	if atLeast {
		return "over " + picture.Duration(d)
	}
	return picture.Duration(d)
}

func timeTaken(d checks.Decision) string { return Over(d.Missed, d.Elapsed) }

// Latency shows how long the decisions took, the first apart from the rest.
func (r Run) Latency() []picture.Panel {
	deadline := r.Transcript.Options.Deadline()
	timed := r.those(func(d checks.Decision) bool { return d.Elapsed > 0 || d.Missed })
	if len(timed) == 0 {
		return nil
	}
	for i := range timed {
		timed[i].Elapsed = cmp.Or(timed[i].Elapsed, deadline)
	}
	return []picture.Panel{{ID: "latency", Title: "How long decisions take", Draw: func() picture.Part {
		later, _ := r.later(timed)
		return picture.Group{picture.Row{latencyChart(timed, later, deadline), r.latencyFacts(timed)}, r.overTime()}
	}}}
}

func fromMs(ms float64) time.Duration { return time.Duration(ms * float64(time.Millisecond)) }

// later counts the decisions after the first, with those that a long run left out, and sums their time.
func (r Run) later(timed []checks.Decision) (count int, sum time.Duration) {
	if timings := r.Report.Timings; r.Transcript.LeftOut != nil && timings != nil && len(timings.Series) > 0 {
		for _, period := range timings.Series {
			count, sum = count+period.Count, sum+fromMs(period.MeanMs*float64(period.Count))
		}
		return count, sum
	}
	for _, d := range timed[1:] {
		sum += d.Elapsed
	}
	return len(timed) - 1, sum
}

// timingFacts are the report's own figures. t may be nil.
func timingFacts(t *checks.Timings) (list picture.Facts) {
	if t == nil {
		return nil
	}
	ms := func(ms float64) string { return picture.Duration(fromMs(ms)) }
	if t.Count > mostRows {
		list = append(list, picture.Fact{Name: "Percentiles", Value: "p50 " + ms(t.P50Ms) + ", p95 " + ms(t.P95Ms) + ", p99 " + ms(t.P99Ms)})
	}
	if t.Count > mostRows && t.PerSecond > 0 {
		list = append(list, picture.Fact{Name: "Rate", Value: picture.Number(t.PerSecond) + " a second"})
	}
	if t.ServerP50Ms > 0 {
		value := "the server reports " + ms(t.ServerP50Ms) + ", and the rest takes " + ms(t.OtherP50Ms)
		list = append(list, picture.Fact{Name: "At the median", Value: value})
	}
	return list
}

// overTime plots the whole of a long run from the report's timings, or is nil for a short one.
func (r Run) overTime() picture.Part {
	timings := r.Report.Timings
	if timings == nil || timings.Count <= mostRows || len(timings.Series) < 2 {
		return nil
	}
	periods := timings.Series
	line := func(name, class string, ms func(checks.Period) float64) picture.Series {
		at := func(i int) (x, y float64) { return periods[i].AtS, ms(periods[i]) }
		return picture.Series{Name: name, Class: class, N: len(periods), At: at}
	}
	p := picture.Plot{XLabel: "seconds into the run", YLabel: "ms", FromZero: true, Series: []picture.Series{
		line("slowest", "hv-sample hv-c2", func(p checks.Period) float64 { return p.MaxMs }),
		line("fastest", "hv-sample hv-c1", func(p checks.Period) float64 { return p.MinMs }),
		line("mean", "hv-c0", func(p checks.Period) float64 { return p.MeanMs }),
	}}
	p.Title = fmt.Sprintf("The time of all %d later decisions, in %d periods.", timings.Count-1, len(periods))
	if options := r.Transcript.Options; options.Has(checks.BudgetOption.Name) {
		budget := checks.OptionValue[float64](options, checks.BudgetOption)
		p.Rules = []picture.Rule{{Y: budget, Label: "budget, " + picture.Duration(fromMs(budget))}}
	}
	return p.Figure()
}

func (r Run) latencyFacts(timed []checks.Decision) picture.Part {
	list := picture.Facts{{Name: "First decision", Value: timeTaken(timed[0])}}
	pace := Pace{Usual: timed[0].Elapsed, OnlyFirst: len(timed) == 1}
	pace.AtLeast = slices.ContainsFunc(timed, func(d checks.Decision) bool { return d.Missed })
	if len(timed) > 1 {
		count, sum := r.later(timed)
		pace.Usual = sum / time.Duration(count)
		slowest := slices.MaxFunc(timed[1:], func(a, b checks.Decision) int { return cmp.Compare(a.Elapsed, b.Elapsed) })
		value := "mean " + picture.Duration(pace.Usual) + ", slowest " + timeTaken(slowest)
		list = append(list, picture.Fact{Name: checks.Plural(count, "later one"), Value: value})
	}
	list = append(list, timingFacts(r.Report.Timings)...)
	list = append(list, picture.Fact{Name: "Deadline", Value: picture.Duration(r.Transcript.Options.Deadline())})
	var notes []string
	if r.Pace != nil {
		fact, note := r.Pace(pace)
		list, notes = append(list, fact), append(notes, note)
	}
	if slices.ContainsFunc(timed, func(d checks.Decision) bool { return d.Preflight }) {
		notes = append(notes, "These times may include the browser's preflight request.")
	}
	if notes == nil {
		return list
	}
	return picture.Stack{list, picture.Note(strings.Join(notes, " "))}
}

// powerOfTen names a tick of a logarithmic axis of seconds.
func powerOfTen(tick float64) string {
	if tick < 0 {
		return picture.Number(math.Pow(10, tick+3)) + " ms"
	}
	return picture.Number(math.Pow(10, tick)) + " s"
}

// latencyChart has a row for each decision, or one for all the later ones when
// they are many. Its axis is logarithmic, since the deadline may be a million
// times an answer's time.
func latencyChart(timed []checks.Decision, later int, deadline time.Duration) picture.Part {
	const top, rowGap = 22, 24
	rows := len(timed)
	if later >= mostRows {
		rows = min(rows, 2)
	}
	power := func(d time.Duration) float64 { return math.Log10(d.Seconds()) }
	xs := picture.NewScale(88, picture.Width-24)
	xs.Cover(power(deadline))
	for _, x := range timed {
		xs.Cover(power(x.Elapsed))
	}
	xs.Low, xs.High = math.Floor(xs.Low-0.1), xs.High+0.15
	bottom := float64(top + rows*rowGap)
	d := &picture.Drawing{Height: bottom + 22}
	var lines picture.Outline
	for _, tick := range xs.Ticks(math.Ceil((xs.High - xs.Low) / 5)) {
		lines = lines.Line(xs.At(tick), top, xs.At(tick), bottom)
		d.Write("hv-middle", xs.At(tick), bottom+15, powerOfTen(tick))
	}
	d.Add("hv-grid", lines)
	limit := xs.At(power(deadline))
	d.Add("hv-stroke hv-dashed hv-warn", picture.Outline{}.Line(limit, top-4, limit, bottom))
	d.Write("hv-end hv-warn", max(limit+20, 180), 12, "deadline, "+picture.Duration(deadline))

	taken := map[[2]int]bool{}
	for i, x := range timed {
		at, y, class := xs.At(power(x.Elapsed)), float64(top+min(i, rows-1)*rowGap+rowGap/2), picture.Colour(min(i, 1))
		place := [2]int{int(at), int(y)}
		if taken[place] {
			continue
		}
		taken[place] = true
		late := x.Missed || x.Elapsed > deadline
		if late {
			class = "hv-fail"
		}
		if i == 0 || later < mostRows {
			d.Write("hv-strong", 0, y+4, picture.Plain(x.Label, 12))
			d.Add("hv-stroke "+class, picture.Outline{}.Line(xs.From, y, at, y))
			if at < picture.Width*0.7 {
				d.Write("hv-halo", at+9, y+4, timeTaken(x))
			} else {
				d.Write("hv-halo hv-end", at-8, y-5, timeTaken(x))
			}
		}
		if late {
			d.Flag(at, y, "")
		} else {
			d.Add("hv-stroke hv-dots "+class, picture.Outline{}.Dot(at, y))
		}
	}
	if later >= mostRows {
		d.Write("hv-strong", 0, top+1.5*rowGap+4, fmt.Sprint(later, " later"))
	}
	d.Label = fmt.Sprintf("The time of %s against the deadline of %s. The list beside it gives the figures.",
		checks.Plural(1+later, "decision"), picture.Duration(deadline))
	caption := "Wall time on a logarithmic scale."
	if kept := len(timed) - 1; kept < later {
		caption += fmt.Sprintf(" The dots are the %d later ones that were kept, the slowest among them. The figures are of all.", kept)
	}
	return picture.Figure{Drawing: d, Caption: caption}
}
