package views

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"hostcheck/checks"
	"hostcheck/checks/benchkit"
	spec "hostcheck/contract/benchkit"
	"hostcheck/contract/wire"
)

// simBlame maps the label of an exchange to the first check that failed on it, or else warned.
func simBlame(report *checks.Report) map[string]checks.Result {
	blame := map[string]checks.Result{}
	for _, result := range report.Checks {
		for _, f := range result.Findings {
			label := strings.TrimSuffix(strings.TrimSuffix(f.Source, " reply"), " request")
			if earlier, seen := blame[label]; !seen || earlier.Status == checks.Warn && result.Status == checks.Fail {
				blame[label] = result
			}
		}
	}
	return blame
}

func simEpisode(s benchkit.Session, report *checks.Report) templ.Component {
	observed := slices.DeleteFunc(slices.Clone(s.Events), func(e benchkit.Event) bool { return !e.Observation.Exists() })
	if s.ID == "" {
		return simCameras(observed)
	}
	blame := simBlame(report)
	return stack(facts(simSummary(s, observed)...), row(simTimeline(s, blame), simState(s, observed)), simCameras(observed), folded("Each call", simCalls(s, blame)))
}

func simSummary(s benchkit.Session, observed []benchkit.Event) []fact {
	steps, ending, finished := 0, "not ended", "never finished"
	var metrics wire.Value
	for _, e := range s.Events {
		switch {
		case e.Transition.Exists():
			steps++
			for _, flag := range []string{"truncated", "terminated"} {
				if e.Transition.Get(flag).IsTrue() {
					ending = flag
				}
			}
		case e.Op == "metrics" && e.Served:
			metrics = e.Result.Get("metrics")
		case e.Op == "finish" && e.Served:
			finished = "finished"
		}
	}
	played := strconv.Itoa(steps)
	if s.Limit > 0 {
		played += fmt.Sprintf(" of at most %d", s.Limit)
	}
	list := []fact{{"session_id", plain(s.ID, 130), finished}, {"Steps", played, ending}}
	if len(observed) > 0 {
		list = append(list, fact{Name: "Instruction", Value: simText(observed[0].Observation.Get("instruction"))})
	}
	if metrics.Exists() {
		list = append(list, fact{Name: "Metrics", Value: simText(metrics)})
	}
	return list
}

// simTimeline draws the calls from left to right, in one lane for each operation.
func simTimeline(s benchkit.Session, blame map[string]checks.Result) templ.Component {
	const left, top, lane = 102.0, 14.0, 22.0
	lanes := []string{"open", "reset", "step", "metrics", "finish", "read_artifact"}
	d := &drawing{height: top + lane*float64(len(lanes)) + 10}
	var grid, route, served, refused outline
	for i, op := range lanes {
		y := top + lane*float64(i)
		grid = grid.line(left-6, y, pictureWidth-2, y)
		d.write("hv-end", left-12, y+4, op)
	}
	marks, faults, probes, previous := map[checks.Status]outline{}, 0, 0, math.Inf(-1)
	var crosses []string
	for i, e := range s.Events {
		x := left + (pictureWidth-10-left)*float64(i)/float64(max(len(s.Events)-1, 8))
		y := top + lane*float64(slices.Index(lanes, e.Op))
		switch blamed, found := blame[e.Label]; {
		case found || !e.Right:
			status := cmp.Or(blamed.Status, checks.Fail)
			if faults++; faults <= maxMarks {
				marks[status] = marks[status].cross(x, y)
			}
			if found && !slices.Contains(crosses, blamed.ID) {
				crosses = append(crosses, blamed.ID)
			}
		case !e.Served:
			if probes++; probes <= maxRows {
				refused = refused.do('M', x, y-4).do('l', 4, 4, -4, 4, -4, -4).do('z')
			}
		case x-previous >= 1 || e.Op != "step": // closer ones would only overlap
			served, previous = served.dot(x, y), x
		}
		if e.Served && (x == previous || i == len(s.Events)-1) {
			route = route.do("ML"[min(len(route), 1)], x, y)
		}
	}
	d.add("hv-grid", grid)
	d.add("hv-stroke hv-sample hv-c0", route)
	d.add("hv-stroke hv-dots hv-c0", served)
	d.add("hv-wash hv-faint", refused)
	d.add("hv-stroke hv-cross hv-warn", marks[checks.Warn])
	d.add("hv-stroke hv-cross hv-fail", marks[checks.Fail])
	d.write("hv-middle", (left+pictureWidth)/2, d.height-4, "calls, in order")
	d.label = fmt.Sprintf("%s: %d served (dots), %d rightly refused (diamonds), %d with a finding (crosses).",
		checks.Plural(len(s.Events), "call"), len(s.Events)-probes-faults, probes, faults)
	if len(crosses) > 0 {
		d.label += " See " + strings.Join(crosses, ", ") + "."
	}
	return figure(d, nil, d.label)
}

// simState plots the state and the reward of each observation.
func simState(s benchkit.Session, observed []benchkit.Event) templ.Component {
	if len(observed) < 2 {
		return templ.NopComponent
	}
	const most = 16
	states, rewards := make([][]float64, len(observed)), make([]float64, len(observed))
	for i, e := range observed {
		for _, item := range simItems(e.Observation.Get("state"), most) {
			states[i] = append(states[i], simNumber(item))
		}
		rewards[i] = simNumber(e.Transition.Get("reward"))
	}
	step := func(i int) float64 {
		if sequence, known := observed[i].Params.Get("sequence").Finite(); known {
			return sequence
		}
		return float64(i)
	}
	p := plot{Title: "The state that the policy sees, and the reward that it does not.", XLabel: "step", Height: 170}
	names := simItems(s.Description.Get("observation_spec", "state_names"), most)
	for channel := range states[0] {
		name := "state[" + strconv.Itoa(channel) + "]"
		if channel < len(names) {
			name = simText(names[channel])
		}
		p.Series = append(p.Series, series{Name: name, N: len(observed), Dots: len(observed) < 20, At: func(i int) (x, y float64) {
			if channel >= len(states[i]) {
				return step(i), math.NaN()
			}
			return step(i), states[i][channel]
		}})
	}
	p.Series = append(p.Series, series{Name: "reward", Class: "hv-dashed hv-faint", N: len(observed), At: func(i int) (x, y float64) { return step(i), rewards[i] }})
	return p.view()
}

func simNumber(v wire.Value) float64 {
	if f, isNumber := v.Float(); isNumber {
		return f
	}
	return math.NaN()
}

// simCameras shows each camera at the first, the middle and the last observation.
func simCameras(observed []benchkit.Event) templ.Component {
	const most = 6 // cameras
	if len(observed) == 0 {
		return templ.NopComponent
	}
	var cameras []string
	frames := map[string][]templ.Component{}
	for _, i := range slices.Compact([]int{0, len(observed) / 2, len(observed) - 1}) {
		for name, image := range observed[i].Observation.Get("images").Entries() {
			if frames[name.Text()] == nil && len(cameras) < most {
				cameras = append(cameras, name.Text())
			} else if frames[name.Text()] == nil || len(frames[name.Text()]) == 3 {
				continue
			}
			label := plain(name.Text(), 60) + ", step " + simText(observed[i].Observation.Get("step"))
			frame := note(label + ": this cannot be drawn as raw RGB.")
			if rgb, width, height := spec.Pixels(image); rgb != nil {
				frame = rawImage(rgb, width, height, 3, fmt.Sprintf("%s (%d×%d)", label, width, height))
			}
			frames[name.Text()] = append(frames[name.Text()], frame)
		}
	}
	var rows []templ.Component
	for _, camera := range cameras {
		rows = append(rows, simStrip(frames[camera]))
	}
	return stack(rows...)
}

func simCalls(s benchkit.Session, blame map[string]checks.Result) templ.Component {
	calls := table{Caption: "The calls of the session", Head: []string{"Call", "Sent", "Answer", "Finding"}, Omitted: max(0, len(s.Events)-maxRows)}
	for _, e := range s.Events[:min(len(s.Events), maxRows)] {
		sent, answer := e.Op, "no answer that can be read"
		for _, name := range []string{"sequence", "action", "path"} {
			if v := e.Params.Get(name); v.Exists() {
				sent += " " + simText(v)
			}
		}
		switch {
		case e.Transition.Exists():
			answer = "reward " + simText(e.Transition.Get("reward"))
		case e.Served:
			answer = "served"
		case e.Code != "":
			answer = "refused: " + plain(e.Code, 60)
		}
		calls.Rows = append(calls.Rows, []string{plain(e.Label, 80), sent, answer, blame[e.Label].ID})
	}
	return calls.view()
}
