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
		return picture.Row{latencyChart(timed, deadline), r.latencyFacts(timed)}
	}}}
}

func (r Run) latencyFacts(timed []checks.Decision) picture.Part {
	list := picture.Facts{{Name: "First decision", Value: timeTaken(timed[0])}}
	pace := Pace{Usual: timed[0].Elapsed, OnlyFirst: len(timed) == 1}
	pace.AtLeast = slices.ContainsFunc(timed, func(d checks.Decision) bool { return d.Missed })
	if later := timed[1:]; len(later) > 0 {
		var sum time.Duration
		for _, d := range later {
			sum += d.Elapsed
		}
		pace.Usual = sum / time.Duration(len(later))
		slowest := slices.MaxFunc(later, func(a, b checks.Decision) int { return cmp.Compare(a.Elapsed, b.Elapsed) })
		value := "mean " + picture.Duration(pace.Usual) + ", slowest " + timeTaken(slowest)
		list = append(list, picture.Fact{Name: checks.Plural(len(later), "later one"), Value: value})
	}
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
func latencyChart(timed []checks.Decision, deadline time.Duration) picture.Part {
	const mostRows, top, rowGap = 8, 22, 24
	rows := len(timed)
	if rows > mostRows {
		rows = 2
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
		if i == 0 || rows == len(timed) {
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
	if rows < len(timed) {
		d.Write("hv-strong", 0, top+1.5*rowGap+4, fmt.Sprint(len(timed)-1, " later"))
	}
	d.Label = fmt.Sprintf("The time of %s against the deadline of %s. The list beside it gives the figures.",
		checks.Plural(len(timed), "decision"), picture.Duration(deadline))
	return picture.Figure{Drawing: d, Caption: "Wall time on a logarithmic scale."}
}
