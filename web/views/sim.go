package views

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"hostcheck/checks"
	"hostcheck/checks/benchkit"
	spec "hostcheck/contract/benchkit"
	"hostcheck/contract/wire"
)

// simMaxPanels bounds the episodes, and the records, that get a panel each.
const simMaxPanels = 8

func simPanels(t *checks.Transcript, report *checks.Report) (panels []Panel) {
	totals := benchkit.Recount(t)
	for i, run := range totals[:min(len(totals), simMaxPanels)] {
		panels = append(panels, Panel{ID: "totals" + strconv.Itoa(i), Title: "Totals and rates, recomputed", Folded: i > 0, Content: simTotals(run)})
	}
	sessions := benchkit.Sessions(t)
	for i, s := range sessions[:min(len(sessions), simMaxPanels)] {
		panel := Panel{ID: "episode" + strconv.Itoa(i), Title: "The episode " + plain(s.Episode, 60), Folded: i > 0, heavy: len(s.Events) > 100}
		if s.ID == "" {
			panel.Title = "The observations"
		}
		panel.Content = later(func() templ.Component { return simEpisode(s, report) })
		panels = append(panels, panel)
	}
	if description := benchkit.Description(t); description.Exists() {
		panels = append(panels, Panel{ID: "description", Title: "What this server declares", Content: later(func() templ.Component { return simDescription(description) })})
	}
	return panels
}

// simText shows a value as a cell: a string without its quotes, and nothing as a dash.
func simText(v wire.Value) string {
	switch v.Kind() {
	case wire.Absent, wire.Null:
		return "–"
	case wire.String:
		return plain(v.Text(), 200)
	}
	return plain(v.String(), 200)
}

// simItems lists the first items of an array.
func simItems(list wire.Value, most int) (items []wire.Value) {
	for i, item := range list.Items() {
		if i == most {
			break
		}
		items = append(items, item)
	}
	return items
}

func simNames(list wire.Value) string {
	const most = 24
	var names []string
	for _, item := range simItems(list, most) {
		names = append(names, simText(item))
	}
	if more := list.Len() - most; more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}

func simDescription(d wire.Value) templ.Component {
	channels, action, budget, episodes := d.Get("observation_spec"), d.Get("action_spec"), d.Get("budget"), d.Get("episodes")
	list := []fact{
		{Name: "Benchmark", Value: simText(d.Get("descriptor", "name")) + " " + simText(d.Get("descriptor", "version"))},
		{Name: "Track", Value: simText(d.Get("descriptor", "protocol_version"))},
	}
	if dialect, _ := spec.Dialect(d); dialect != "" {
		list = append(list, fact{Name: "Dialect", Value: dialect})
	}
	list = append(list, fact{Name: "Cameras", Value: simNames(channels.Get("cameras"))}, fact{Name: "State", Value: simNames(channels.Get("state_names"))})
	for _, f := range []struct {
		name, unit string
		value      wire.Value
	}{
		{"Feedback", "", channels.Get("control_feedback_schema")}, {"Action mode", "", action.Get("mode")}, {"Control rate", " Hz", action.Get("control_hz")},
		{"Frame", "", action.Get("frame")}, {"Rotation", "", action.Get("rotation")}, {"Gripper", "", action.Get("gripper")},
		{"Step cap", "", budget.Get("environment_step_cap")}, {"Policy calls", " at most", budget.Get("max_policy_calls")},
		{"Replan interval", " steps", budget.Get("replan_interval")}, {"Required interval", " steps", budget.Get("required_replan_interval")},
	} {
		if f.value.Exists() && f.value.Kind() != wire.Null {
			list = append(list, fact{Name: f.name, Value: simText(f.value) + f.unit})
		}
	}
	schedule := table{Caption: "The schedule", Head: []string{"Id", "Task", "Seed", "Instruction"}}
	for _, episode := range simItems(episodes, maxRows) {
		schedule.Rows = append(schedule.Rows, []string{simText(episode.Get("id")), simText(episode.Get("task")), simText(episode.Get("seed")), simText(episode.Get("instruction"))})
	}
	count := len(schedule.Rows)
	if count == maxRows {
		count = episodes.Len()
	}
	schedule.Omitted = count - len(schedule.Rows)
	return stack(row(facts(list...), simActionTable(action)), folded(checks.Plural(count, "scheduled episode"), schedule.view()))
}

// simActionTable has a row for each component that the size or any list speaks of, so a list that is too short shows as gaps.
func simActionTable(action wire.Value) templ.Component {
	declared, _ := action.Get("size").Float()
	columns := [][]wire.Value{simItems(action.Get("names"), maxRows), simItems(action.Get("low"), maxRows), simItems(action.Get("high"), maxRows)}
	size := int(max(0, min(declared, 1e9)))
	if !finite(declared) {
		size = 0
	}
	space := table{Caption: "The action space, of size " + simText(action.Get("size")), Head: []string{"Index", "Name", "Low", "High"}}
	for i := range max(min(size, maxRows), len(columns[0]), len(columns[1]), len(columns[2])) {
		cells := []string{strconv.Itoa(i), "–", "–", "–"}
		for j, column := range columns {
			if i < len(column) {
				cells[j+1] = simText(column[i])
			}
		}
		space.Rows = append(space.Rows, cells)
	}
	space.Omitted = max(0, size-len(space.Rows))
	return space.view()
}

func simTotals(run benchkit.Totals) templ.Component {
	return later(func() templ.Component {
		figures := table{Caption: "Recomputed from the episodes, beside " + plain(run.Source, 200), Head: []string{"Figure", "Recomputed", "Claimed", "From"}}
		// The rates come first, since they are what gets quoted.
		firstRate := slices.IndexFunc(run.Figures, func(f spec.Figure) bool { return strings.HasSuffix(f.Name, "_rate") })
		for _, f := range slices.Concat(run.Figures[firstRate:], run.Figures[:firstRate]) {
			claimed := "✕ " + plain(f.Claimed.String(), 60)
			switch {
			case f.Agrees && f.Claimed.Exists():
				claimed = "✓ " + simRounded(f.Claimed.String())
			case !f.Claimed.Exists():
				claimed = "not given"
			}
			figures.Rows = append(figures.Rows, []string{f.Name, simRounded(f.Value), claimed, f.Working})
		}
		return stack(simOutcomes(run.Tally), figures.view())
	})
}

// simRounded shortens a rate, and leaves an integer exact.
func simRounded(figure string) string {
	if f, err := strconv.ParseFloat(figure, 64); err == nil && strings.Contains(figure, ".") {
		return number(f)
	}
	return plain(figure, 60)
}

// simOutcomes draws the schedule as one bar, which shows each rate's denominator.
func simOutcomes(t *spec.Tally) templ.Component {
	whole := max(t.Planned, t.Attempted)
	d, x := &drawing{height: 26}, 1.0
	var legend []key
	var words []string
	for _, part := range []struct {
		count       int
		class, name string
	}{
		{t.Successes, "hv-pass", "succeeded"}, {t.Completed - t.Successes, "hv-c0", "failed the task"},
		{t.Attempted - t.Completed, "hv-warn", "ended in an error"}, {whole - t.Attempted, "hv-faint", "not attempted"},
	} {
		if part.count > 0 {
			width, name := float64(part.count)/float64(whole)*(pictureWidth-2), strconv.Itoa(part.count)+" "+part.name
			d.add("hv-fill "+part.class, outline{}.box(x, 4, max(1, width-1.5), 18, 0))
			x, legend, words = x+width, append(legend, key{part.class, name}), append(words, name)
		}
	}
	d.label = "Of " + checks.Plural(whole, "episode") + ", " + strings.Join(words, ", ") + "."
	return figure(d, legend, "The headline rate is the share of the whole bar that succeeded.")
}
