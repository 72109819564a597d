package modelhost

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"hostcheck/checks"
	"hostcheck/checks/picture"
)

func missed(x *checks.Exchange) bool { return x.Failure != nil && x.Failure.Kind == checks.TimedOut }

func latencyPanel(t *checks.Transcript) []picture.Panel {
	timed := slices.DeleteFunc(t.ByRole(RoleDecision), func(x *checks.Exchange) bool {
		return x.Elapsed <= 0 || x.Response == nil && !missed(x)
	})
	if len(timed) == 0 {
		return nil
	}
	content := func() picture.Part {
		return picture.Row{latencyChart(timed, t.Options.Deadline()), latencyFacts(timed, t)}
	}
	return []picture.Panel{{ID: "latency", Title: "How long decisions take", Draw: content}}
}

func timeTaken(x *checks.Exchange) string {
	return either(missed(x), "over ", "") + picture.Duration(x.Elapsed)
}

func latencyFacts(timed []*checks.Exchange, t *checks.Transcript) picture.Part {
	first, options := timed[0], t.Options
	list := []picture.Fact{{Name: "First decision", Value: timeTaken(first)}}
	usual, basis := first.Elapsed, "at the first decision's pace, which may include a warm-up"
	if rest := slices.Clone(timed[1:]); len(rest) > 0 {
		slices.SortFunc(rest, func(a, b *checks.Exchange) int { return cmp.Compare(a.Elapsed, b.Elapsed) })
		var sum time.Duration
		for _, x := range rest {
			sum += x.Elapsed
		}
		usual, basis = sum/time.Duration(len(rest)), "at the later decisions' mean"
		list = append(list, picture.Fact{Name: checks.Plural(len(rest), "later one"), Value: "mean " + picture.Duration(usual) + ", slowest " + timeTaken(rest[len(rest)-1])})
	}
	perMinute := 600 / float64(options.ReplanEvery)
	wall := time.Duration(min(perMinute*float64(usual), 1e18))
	list = append(list,
		picture.Fact{Name: "Deadline", Value: picture.Duration(options.Deadline())},
		picture.Fact{Name: "Simulated minute", Value: either(slices.ContainsFunc(timed, missed), "over ", "") + picture.Duration(wall)})
	method := fmt.Sprintf("That is the wall time of %s decisions %s.", picture.Number(perMinute), basis)
	if t.URL != "" {
		method += " Real frames are larger than the gray test frames, and may take longer."
	}
	if slices.ContainsFunc(timed, func(x *checks.Exchange) bool { return x.Response != nil && x.Response.Preflight }) {
		method += " These times may include the browser's preflight request."
	}
	return picture.Stack{picture.Facts(list), picture.Note(method)}
}

// latencyChart has a row for each decision, or one for all the later ones when
// they are many. Its axis is logarithmic, since the deadline may be a million
// times an answer's time.
func latencyChart(timed []*checks.Exchange, deadline time.Duration) picture.Part {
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
		d.Write("hv-middle", xs.At(tick), bottom+15, either(tick < 0, picture.Number(math.Pow(10, tick+3))+" ms", picture.Number(math.Pow(10, tick))+" s"))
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
		late := missed(x) || x.Elapsed > deadline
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
	d.Label = fmt.Sprintf("The time of %s against the deadline of %s. The list beside it gives the figures.", checks.Plural(len(timed), "decision"), picture.Duration(deadline))
	return picture.Figure{Drawing: d, Caption: "Wall time on a logarithmic scale."}
}
