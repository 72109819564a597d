package views

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/a-h/templ"

	"hostcheck/checks"
	"hostcheck/checks/modelhost"
)

func missed(x *checks.Exchange) bool { return x.Failure != nil && x.Failure.Kind == checks.TimedOut }

func latencyPanel(t *checks.Transcript) []Panel {
	timed := slices.DeleteFunc(t.ByRole(modelhost.RoleDecision), func(x *checks.Exchange) bool {
		return x.Elapsed <= 0 || x.Response == nil && !missed(x)
	})
	if len(timed) == 0 {
		return nil
	}
	content := later(func() templ.Component {
		return row(latencyChart(timed, t.Options.Deadline()), latencyFacts(timed, t))
	})
	return []Panel{{ID: "latency", Title: "How long decisions take", Content: content}}
}

func took(x *checks.Exchange) string { return either(missed(x), "over ", "") + duration(x.Elapsed) }

func latencyFacts(timed []*checks.Exchange, t *checks.Transcript) templ.Component {
	first, options := timed[0], t.Options
	list := []fact{{Name: "First decision", Value: took(first)}}
	usual, basis := first.Elapsed, "at the first decision's pace, which may include a warm-up"
	if rest := slices.Clone(timed[1:]); len(rest) > 0 {
		slices.SortFunc(rest, func(a, b *checks.Exchange) int { return cmp.Compare(a.Elapsed, b.Elapsed) })
		var sum time.Duration
		for _, x := range rest {
			sum += x.Elapsed
		}
		usual, basis = sum/time.Duration(len(rest)), "at the later decisions' mean"
		list = append(list, fact{Name: checks.Plural(len(rest), "later one"), Value: "mean " + duration(usual) + ", slowest " + took(rest[len(rest)-1])})
	}
	perMinute := 600 / float64(options.ReplanEvery)
	wall := time.Duration(min(perMinute*float64(usual), 1e18))
	list = append(list,
		fact{Name: "Deadline", Value: duration(options.Deadline())},
		fact{Name: "Simulated minute", Value: either(slices.ContainsFunc(timed, missed), "over ", "") + duration(wall)})
	method := fmt.Sprintf("That is the wall time of %s decisions %s.", number(perMinute), basis)
	if t.URL != "" {
		method += " Real frames are larger than the gray test frames, and may take longer."
	}
	if slices.ContainsFunc(timed, func(x *checks.Exchange) bool { return x.Response != nil && x.Response.Preflight }) {
		method += " These times may include the browser's preflight request."
	}
	return stack(facts(list...), note(method))
}

// latencyChart has a row for each decision, or one for all the later ones when
// they are many. Its axis is logarithmic, since the deadline may be a million
// times an answer's time.
func latencyChart(timed []*checks.Exchange, deadline time.Duration) templ.Component {
	const mostRows, top, rowGap = 8, 22, 24
	rows := len(timed)
	if rows > mostRows {
		rows = 2
	}
	power := func(d time.Duration) float64 { return math.Log10(d.Seconds()) }
	xs := newScale(88, pictureWidth-24)
	xs.cover(power(deadline))
	for _, x := range timed {
		xs.cover(power(x.Elapsed))
	}
	xs.low, xs.high = math.Floor(xs.low-0.1), xs.high+0.15
	bottom := float64(top + rows*rowGap)
	d := &drawing{height: bottom + 22}
	var lines outline
	for _, tick := range xs.ticks(math.Ceil((xs.high - xs.low) / 5)) {
		lines = lines.line(xs.at(tick), top, xs.at(tick), bottom)
		d.write("hv-middle", xs.at(tick), bottom+15, either(tick < 0, number(math.Pow(10, tick+3))+" ms", number(math.Pow(10, tick))+" s"))
	}
	d.add("hv-grid", lines)
	limit := xs.at(power(deadline))
	d.add("hv-stroke hv-dashed hv-warn", outline{}.line(limit, top-4, limit, bottom))
	d.write("hv-end hv-warn", max(limit+20, 180), 12, "deadline, "+duration(deadline))

	taken := map[[2]int]bool{}
	for i, x := range timed {
		at, y, class := xs.at(power(x.Elapsed)), float64(top+min(i, rows-1)*rowGap+rowGap/2), colour(min(i, 1))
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
			d.write("hv-strong", 0, y+4, plain(x.Label, 12))
			d.add("hv-stroke "+class, outline{}.line(xs.from, y, at, y))
			if at < pictureWidth*0.7 {
				d.write("hv-halo", at+9, y+4, took(x))
			} else {
				d.write("hv-halo hv-end", at-8, y-5, took(x))
			}
		}
		if late {
			d.flag(at, y, "")
		} else {
			d.add("hv-stroke hv-dots "+class, outline{}.dot(at, y))
		}
	}
	if rows < len(timed) {
		d.write("hv-strong", 0, top+1.5*rowGap+4, fmt.Sprint(len(timed)-1, " later"))
	}
	d.label = fmt.Sprintf("The time of %s against the deadline of %s. The list beside it gives the figures.", checks.Plural(len(timed), "decision"), duration(deadline))
	return figure(d, nil, "Wall time on a logarithmic scale.")
}
