package benchkit

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"hostcheck/checks"
	"hostcheck/checks/picture"
	spec "hostcheck/contract/benchkit"
	"hostcheck/contract/wire"
)

// blameByLabel maps the label of an exchange to the first check that failed on it, or else warned.
func blameByLabel(report *checks.Report) map[string]checks.Result {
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

func episodePicture(s Session, report *checks.Report) picture.Part {
	observed := slices.DeleteFunc(slices.Clone(s.Events), func(e Event) bool { return !e.Observation.Exists() })
	if s.ID == "" {
		return cameraStrips(observed)
	}
	blame := blameByLabel(report)
	return picture.Stack{
		picture.Facts(episodeFacts(s, observed)),
		picture.Row{callTimeline(s, blame), statePlot(s, observed)},
		cameraStrips(observed),
		picture.Fold{Summary: "Each call", Content: callTable(s, blame)},
	}
}

func episodeFacts(s Session, observed []Event) []picture.Fact {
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
	list := []picture.Fact{
		{Name: "session_id", Value: picture.Plain(s.ID, 130), Note: finished},
		{Name: "Steps", Value: played, Note: ending},
	}
	if len(observed) > 0 {
		list = append(list, picture.Fact{Name: "Instruction", Value: cellText(observed[0].Observation.Get("instruction"))})
	}
	if metrics.Exists() {
		list = append(list, picture.Fact{Name: "Metrics", Value: cellText(metrics)})
	}
	return list
}

// callTimeline draws the calls from left to right, in one lane for each operation.
func callTimeline(s Session, blame map[string]checks.Result) picture.Part {
	const left, top, lane = 102.0, 14.0, 22.0
	lanes := []string{"open", "reset", "step", "metrics", "finish", "read_artifact"}
	d := &picture.Drawing{Height: top + lane*float64(len(lanes)) + 10}
	var grid, route, served, refused picture.Outline
	for i, op := range lanes {
		y := top + lane*float64(i)
		grid = grid.Line(left-6, y, picture.Width-2, y)
		d.Write("hv-end", left-12, y+4, op)
	}
	marks, faults, probes, previous := map[checks.Status]picture.Outline{}, 0, 0, math.Inf(-1)
	var crosses []string
	for i, e := range s.Events {
		x := left + (picture.Width-10-left)*float64(i)/float64(max(len(s.Events)-1, 8))
		y := top + lane*float64(slices.Index(lanes, e.Op))
		switch blamed, found := blame[e.Label]; {
		case found || !e.Right:
			status := cmp.Or(blamed.Status, checks.Fail)
			faults++
			if faults <= picture.MaxMarks {
				marks[status] = marks[status].Cross(x, y)
			}
			if found && !slices.Contains(crosses, blamed.ID) {
				crosses = append(crosses, blamed.ID)
			}
		case !e.Served:
			probes++
			if probes <= picture.MaxRows {
				refused = refused.Do('M', x, y-4).Do('l', 4, 4, -4, 4, -4, -4).Do('z')
			}
		case x-previous >= 1 || e.Op != "step": // closer ones would only overlap
			served, previous = served.Dot(x, y), x
		}
		if e.Served && (x == previous || i == len(s.Events)-1) {
			route = route.Do("ML"[min(len(route), 1)], x, y)
		}
	}
	d.Add("hv-grid", grid)
	d.Add("hv-stroke hv-sample hv-c0", route)
	d.Add("hv-stroke hv-dots hv-c0", served)
	d.Add("hv-wash hv-faint", refused)
	d.Add("hv-stroke hv-cross hv-warn", marks[checks.Warn])
	d.Add("hv-stroke hv-cross hv-fail", marks[checks.Fail])
	d.Write("hv-middle", (left+picture.Width)/2, d.Height-4, "calls, in order")
	d.Label = fmt.Sprintf("%s: %d served (dots), %d rightly refused (diamonds), %d with a finding (crosses).",
		checks.Plural(len(s.Events), "call"), len(s.Events)-probes-faults, probes, faults)
	if len(crosses) > 0 {
		d.Label += " See " + strings.Join(crosses, ", ") + "."
	}
	return picture.Figure{Drawing: d, Caption: d.Label}
}

// statePlot plots the state and the reward of each observation.
func statePlot(s Session, observed []Event) picture.Part {
	if len(observed) < 2 {
		return nil
	}
	const most = 16
	states, rewards := make([][]float64, len(observed)), make([]float64, len(observed))
	for i, e := range observed {
		for _, item := range firstItems(e.Observation.Get("state"), most) {
			states[i] = append(states[i], numberOrNaN(item))
		}
		rewards[i] = numberOrNaN(e.Transition.Get("reward"))
	}
	step := func(i int) float64 {
		if sequence, known := observed[i].Params.Get("sequence").Finite(); known {
			return sequence
		}
		return float64(i)
	}
	p := picture.Plot{Title: "The state that the policy sees, and the reward that it does not.", XLabel: "step", Height: 170}
	names := firstItems(s.Description.Get("observation_spec", "state_names"), most)
	for channel := range states[0] {
		name := "state[" + strconv.Itoa(channel) + "]"
		if channel < len(names) {
			name = cellText(names[channel])
		}
		p.Series = append(p.Series, picture.Series{Name: name, N: len(observed), Dots: len(observed) < 20, At: func(i int) (x, y float64) {
			if channel >= len(states[i]) {
				return step(i), math.NaN()
			}
			return step(i), states[i][channel]
		}})
	}
	reward := func(i int) (x, y float64) { return step(i), rewards[i] }
	p.Series = append(p.Series, picture.Series{Name: "reward", Class: "hv-dashed hv-faint", N: len(observed), At: reward})
	return p.Figure()
}

func numberOrNaN(v wire.Value) float64 {
	if f, isNumber := v.Float(); isNumber {
		return f
	}
	return math.NaN()
}

// cameraStrips shows each camera at the first, the middle and the last observation.
func cameraStrips(observed []Event) picture.Part {
	const most = 6 // cameras
	if len(observed) == 0 {
		return nil
	}
	var cameras []string
	frames := map[string][]picture.Part{}
	for _, i := range slices.Compact([]int{0, len(observed) / 2, len(observed) - 1}) {
		for name, image := range observed[i].Observation.Get("images").Entries() {
			if frames[name.Text()] == nil && len(cameras) < most {
				cameras = append(cameras, name.Text())
			} else if frames[name.Text()] == nil || len(frames[name.Text()]) == 3 {
				continue
			}
			label := picture.Plain(name.Text(), 60) + ", step " + cellText(observed[i].Observation.Get("step"))
			var frame picture.Part = picture.Note(label + ": this cannot be drawn as raw RGB.")
			if rgb, width, height := spec.Pixels(image); rgb != nil {
				frame = picture.RawImage(rgb, width, height, 3, fmt.Sprintf("%s (%d×%d)", label, width, height))
			}
			frames[name.Text()] = append(frames[name.Text()], frame)
		}
	}
	var rows []picture.Part
	for _, camera := range cameras {
		rows = append(rows, picture.Strip(frames[camera]))
	}
	return picture.Stack(rows)
}

func callTable(s Session, blame map[string]checks.Result) picture.Part {
	calls := picture.Table{Caption: "The calls of the session", Head: []string{"Call", "Sent", "Answer", "Finding"}}
	calls.Omitted = max(0, len(s.Events)-picture.MaxRows)
	for _, e := range s.Events[:min(len(s.Events), picture.MaxRows)] {
		sent, answer := e.Op, "no answer that can be read"
		for _, name := range []string{"sequence", "action", "path"} {
			if v := e.Params.Get(name); v.Exists() {
				sent += " " + cellText(v)
			}
		}
		switch {
		case e.Transition.Exists():
			answer = "reward " + cellText(e.Transition.Get("reward"))
		case e.Served:
			answer = "served"
		case e.Code != "":
			answer = "refused: " + picture.Plain(e.Code, 60)
		}
		calls.Rows = append(calls.Rows, []string{picture.Plain(e.Label, 80), sent, answer, blame[e.Label].ID})
	}
	return calls
}
