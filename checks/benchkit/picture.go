package benchkit

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"hostcheck/checks"
	"hostcheck/checks/picture"
	spec "hostcheck/contract/benchkit"
	"hostcheck/contract/wire"
)

func init() { checks.Register(Protocol) }

func repeatNote(*checks.Transcript, *checks.Exchange) string {
	return "The simulator acts on it: a valid open uses up an episode."
}

// maxPanels bounds the episodes, and the records, that get a panel each.
const maxPanels = 8

func pictures(t *checks.Transcript, report *checks.Report) (panels []picture.Panel) {
	totals := Recount(t)
	for i, run := range totals[:min(len(totals), maxPanels)] {
		panels = append(panels, picture.Panel{
			ID: "totals" + strconv.Itoa(i), Title: "Totals and rates, recomputed", Folded: i > 0, Draw: totalsPicture(run),
		})
	}
	sessions := Sessions(t)
	for i, s := range sessions[:min(len(sessions), maxPanels)] {
		panel := picture.Panel{ID: "episode" + strconv.Itoa(i), Title: "The episode " + picture.Plain(s.Episode, 60)}
		panel.Folded, panel.Heavy = i > 0, len(s.Events) > 100
		if s.ID == "" {
			panel.Title = "The observations"
		}
		panel.Draw = func() picture.Part { return episodePicture(s, report) }
		panels = append(panels, panel)
	}
	if description := Description(t); description.Exists() {
		draw := func() picture.Part { return descriptionPicture(description) }
		panels = append(panels, picture.Panel{ID: "description", Title: "What this server declares", Draw: draw})
	}
	return panels
}

// cellText shows a value as a cell: a string without its quotes, and nothing as a dash.
func cellText(v wire.Value) string {
	switch v.Kind() {
	case wire.Absent, wire.Null:
		return "–"
	case wire.String:
		return picture.Plain(v.Text(), 200)
	}
	return picture.Plain(v.String(), 200)
}

// firstItems lists the first items of an array.
func firstItems(list wire.Value, most int) (items []wire.Value) {
	for i, item := range list.Items() {
		if i == most {
			break
		}
		items = append(items, item)
	}
	return items
}

func nameList(list wire.Value) string {
	const most = 24
	var names []string
	for _, item := range firstItems(list, most) {
		names = append(names, cellText(item))
	}
	if more := list.Len() - most; more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}

func descriptionPicture(d wire.Value) picture.Part {
	channels, action, budget, episodes := d.Get("observation_spec"), d.Get("action_spec"), d.Get("budget"), d.Get("episodes")
	list := []picture.Fact{
		{Name: "Benchmark", Value: cellText(d.Get("descriptor", "name")) + " " + cellText(d.Get("descriptor", "version"))},
		{Name: "Track", Value: cellText(d.Get("descriptor", "protocol_version"))},
	}
	if dialect, _ := spec.Dialect(d); dialect != "" {
		list = append(list, picture.Fact{Name: "Dialect", Value: dialect})
	}
	list = append(list,
		picture.Fact{Name: "Cameras", Value: nameList(channels.Get("cameras"))},
		picture.Fact{Name: "State", Value: nameList(channels.Get("state_names"))})
	for _, f := range []struct {
		name, unit string
		value      wire.Value
	}{
		{"Feedback", "", channels.Get("control_feedback_schema")},
		{"Action mode", "", action.Get("mode")}, {"Control rate", " Hz", action.Get("control_hz")},
		{"Frame", "", action.Get("frame")}, {"Rotation", "", action.Get("rotation")}, {"Gripper", "", action.Get("gripper")},
		{"Step cap", "", budget.Get("environment_step_cap")}, {"Policy calls", " at most", budget.Get("max_policy_calls")},
		{"Replan interval", " steps", budget.Get("replan_interval")}, {"Required interval", " steps", budget.Get("required_replan_interval")},
	} {
		if f.value.Exists() && f.value.Kind() != wire.Null {
			list = append(list, picture.Fact{Name: f.name, Value: cellText(f.value) + f.unit})
		}
	}
	schedule := picture.Table{Caption: "The schedule", Head: []string{"Id", "Task", "Seed", "Instruction"}}
	for _, episode := range firstItems(episodes, picture.MaxRows) {
		schedule.Rows = append(schedule.Rows, []string{
			cellText(episode.Get("id")), cellText(episode.Get("task")), cellText(episode.Get("seed")), cellText(episode.Get("instruction")),
		})
	}
	count := len(schedule.Rows)
	if count == picture.MaxRows {
		count = episodes.Len()
	}
	schedule.Omitted = count - len(schedule.Rows)
	return picture.Stack{
		picture.Row{picture.Facts(list), actionTable(action)},
		picture.Fold{Summary: checks.Plural(count, "scheduled episode"), Content: schedule},
	}
}

// actionTable has a row for each component that the size or any list speaks of, so a list that is too short shows as gaps.
func actionTable(action wire.Value) picture.Part {
	declared, _ := action.Get("size").Float()
	var columns [][]wire.Value
	for _, name := range []string{"names", "low", "high"} {
		columns = append(columns, firstItems(action.Get(name), picture.MaxRows))
	}
	size := int(max(0, min(declared, 1e9)))
	if !picture.Finite(declared) {
		size = 0
	}
	space := picture.Table{Caption: "The action space, of size " + cellText(action.Get("size")), Head: []string{"Index", "Name", "Low", "High"}}
	for i := range max(min(size, picture.MaxRows), len(columns[0]), len(columns[1]), len(columns[2])) {
		cells := []string{strconv.Itoa(i), "–", "–", "–"}
		for j, column := range columns {
			if i < len(column) {
				cells[j+1] = cellText(column[i])
			}
		}
		space.Rows = append(space.Rows, cells)
	}
	space.Omitted = max(0, size-len(space.Rows))
	return space
}

func totalsPicture(run Totals) func() picture.Part {
	return func() picture.Part {
		figures := picture.Table{Caption: "Recomputed from the episodes, beside " + picture.Plain(run.Source, 200)}
		figures.Head = []string{"Figure", "Recomputed", "Claimed", "From"}
		// The rates come first, since they are what gets quoted.
		firstRate := slices.IndexFunc(run.Figures, func(f spec.Figure) bool { return strings.HasSuffix(f.Name, "_rate") })
		for _, f := range slices.Concat(run.Figures[firstRate:], run.Figures[:firstRate]) {
			claimed := "✕ " + picture.Plain(f.Claimed.String(), 60)
			switch {
			case f.Agrees && f.Claimed.Exists():
				claimed = "✓ " + rounded(f.Claimed.String())
			case !f.Claimed.Exists():
				claimed = "not given"
			}
			figures.Rows = append(figures.Rows, []string{f.Name, rounded(f.Value), claimed, f.Working})
		}
		return picture.Stack{outcomesBar(run.Tally), figures}
	}
}

// rounded shortens a rate, and leaves an integer exact.
func rounded(figure string) string {
	if f, err := strconv.ParseFloat(figure, 64); err == nil && strings.Contains(figure, ".") {
		return picture.Number(f)
	}
	return picture.Plain(figure, 60)
}

// outcomesBar draws the schedule as one bar, which shows each rate's denominator.
func outcomesBar(t *spec.Tally) picture.Part {
	whole := max(t.Planned, t.Attempted)
	d, x := &picture.Drawing{Height: 26}, 1.0
	var legend []picture.Key
	var words []string
	for _, part := range []struct {
		count       int
		class, name string
	}{
		{t.Successes, "hv-pass", "succeeded"}, {t.Completed - t.Successes, "hv-c0", "failed the task"},
		{t.Attempted - t.Completed, "hv-warn", "ended in an error"}, {whole - t.Attempted, "hv-faint", "not attempted"},
	} {
		if part.count > 0 {
			width, name := float64(part.count)/float64(whole)*(picture.Width-2), strconv.Itoa(part.count)+" "+part.name
			d.Add("hv-fill "+part.class, picture.Outline{}.Box(x, 4, max(1, width-1.5), 18, 0))
			x, legend, words = x+width, append(legend, picture.Key{Class: part.class, Name: name}), append(words, name)
		}
	}
	d.Label = "Of " + checks.Plural(whole, "episode") + ", " + strings.Join(words, ", ") + "."
	return picture.Figure{Drawing: d, Legend: legend, Caption: "The headline rate is the share of the whole bar that succeeded."}
}
