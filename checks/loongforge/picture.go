package loongforge

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"hostcheck/checks"
	"hostcheck/checks/picture"
	"hostcheck/contract"
	spec "hostcheck/contract/loongforge"
)

func init() {
	checks.Register(Protocol)
	checks.Register(OpenPI)
}

// maxDrawnServers bounds the servers that are drawn, when saved frames come from several.
const maxDrawnServers = 4

func pictures(t *checks.Transcript, _ *checks.Report) []picture.Panel {
	var chains picture.Stack
	var chunks []Drawing
	title := ""
	drawings := Drawings(t)
	for _, d := range drawings[:min(len(drawings), maxDrawnServers)] {
		if d.Chain != nil {
			title = "Will this model run on " + d.Chain.Benchmark.Title + "?"
			chains = append(chains, chainStages(d))
			if d.Chain.Setting != "" {
				chains = append(chains, picture.Note("The evaluation's YAML needs "+d.Chain.Setting+"."))
			}
		}
		if len(d.Rows) > 0 {
			chunks = append(chunks, d)
		}
	}
	var panels []picture.Panel
	if len(chains) > 0 {
		panels = append(panels, picture.Panel{ID: "chain", Title: title, Draw: func() picture.Part { return chains }})
	}
	if len(chunks) > 0 {
		panels = append(panels, picture.Panel{ID: "actions", Title: "The actions, by dimension", Draw: func() picture.Part {
			var parts picture.Stack
			for _, d := range chunks {
				parts = append(parts, chunkPicture(d))
			}
			return parts
		}})
	}
	return panels
}

func chainStages(d Drawing) picture.Chain {
	c, b := d.Chain, d.Chain.Benchmark
	adapter := picture.Stage{Kind: "Adapter", Name: b.Title, Lines: []string{"gives " + checks.Plural(len(b.Cameras), "view") + ": " + strings.Join(b.Cameras, ", ")}}
	if b.Space != "" {
		adapter.Lines = append(adapter.Lines, "takes "+b.Space)
	}

	builder := picture.Stage{Kind: "Payload builder", Name: c.Builder, Lines: []string{"sends no state"}}
	if c.State > 0 {
		builder.Lines[0] = fmt.Sprintf("sends a state of %d", c.State)
	}
	if c.Builder == spec.XVLA {
		builder.Lines = append(builder.Lines, fmt.Sprintf("domain_id %d", b.Domain))
	}
	if c.Assumed {
		builder.Lines = append(builder.Lines, "assumed, since the model has none upstream")
	}

	model := picture.Stage{Kind: "Model", Name: cmp.Or(picture.Plain(d.Metadata.Model, 40), "undeclared"), Lines: []string{"gives " + c.Encoding}}
	if d.Metadata.Mock {
		model.Name = "the mock"
	}
	if c.Width > 0 {
		model.Lines[0] += fmt.Sprintf(", %d wide", c.Width)
	}
	if c.Views > 0 {
		model.Lines = append(model.Lines, "needs "+checks.Plural(c.Views, "view"))
	}
	if c.Views > len(b.Cameras) {
		model.Fails, model.Trouble = true, "Too few views"
	}
	return picture.Chain{adapter, builder, model, decoderStage(c)}
}

func decoderStage(c *spec.Chain) picture.Stage {
	need := "at least"
	if c.Exact {
		need = "exactly"
	}
	s := picture.Stage{Kind: "Decoder", Name: cmp.Or(c.Key, "none needed"), Lines: []string{fmt.Sprintf("needs %s %s", need, checks.Plural(c.Need, "column")), fmt.Sprintf("gives %d", c.Output)}}
	switch {
	case c.Decoding == spec.NoBridge:
		return picture.Stage{Kind: s.Kind, Name: "none", Fails: true, Trouble: "RoboTwin has no bridge for this model"}
	case c.WidthLevel() != "":
		s.Fails, s.Trouble = c.WidthLevel() == contract.Fail, "It gets "+checks.Plural(c.Width, "column")
		if c.Decoding == spec.Fallback {
			s.Lines = append(s.Lines, "not registered: a silent fallback")
		}
	case c.Decoding == spec.Fallback:
		s.Fails, s.Trouble = c.FallbackLevel() == contract.Fail, "Not registered: a silent fallback to the first 7 columns"
	}
	return s
}

// columnGroup is columns that share a plot, since they share a unit.
type columnGroup struct {
	name  string
	start int
	parts []string
	// padding is true for the last columns, if they stay near 0.
	padding bool
}

// columnGroups names the columns where the model's layout is known, and otherwise only numbers them.
func columnGroups(d Drawing) []columnGroup {
	width := len(d.Rows[0])
	var groups []columnGroup
	add := func(name string, parts ...string) {
		start := 0
		if len(groups) > 0 {
			start = groups[len(groups)-1].start + len(groups[len(groups)-1].parts)
		}
		groups = append(groups, columnGroup{name: name, start: start, parts: parts})
	}
	switch model := d.Metadata.Model; {
	case model == spec.XVLA && (width == 10 || width == 20):
		for _, arm := range []string{"", " of the second arm"}[:width/10] {
			add("Position"+arm, "x", "y", "z")
			add("6D rotation"+arm, make([]string, 6)...)
			add("Gripper"+arm, "")
		}
	case width == 7 && (d.Metadata.Mock || slices.Contains([]string{spec.Pi05, spec.GR00T, spec.LingBot}, model)):
		add("Position", "x", "y", "z")
		add("Rotation", make([]string, 3)...)
		add("Gripper", "")
	default:
		used := width
		for used > 0 && reach(d.Rows, used-1, used) <= paddingNoise {
			used--
		}
		if used == 0 && reach(d.Rows, 0, width) > 0 {
			used = width // small throughout, so none of it is padding
		}
		plots := (used + 3) / 4
		for i := range plots {
			add("Actions", make([]string, (i+1)*used/plots-i*used/plots)...)
		}
		if used < width {
			groups = append(groups, columnGroup{name: "Actions", start: used, parts: make([]string, width-used), padding: true})
		}
	}
	return groups
}

// paddingNoise is how far from 0 a model strays in the columns that it was trained to pad.
const paddingNoise = 1e-3

// reach is the largest magnitude in the columns from start up to end. It is NaN if they hold one.
func reach(rows [][]float64, start, end int) (largest float64) {
	for _, numbers := range rows {
		for _, n := range numbers[start:end] {
			largest = max(largest, math.Abs(n))
		}
	}
	return largest
}

// title names the group and its columns.
func (g columnGroup) title() string {
	if len(g.parts) == 1 {
		return fmt.Sprintf("%s, column %d", g.name, g.start)
	}
	return fmt.Sprintf("%s, columns %d to %d", g.name, g.start, g.start+len(g.parts)-1)
}

// stillLine stands in for the plot of a group that stays at 0. It is "" for any other.
func stillLine(rows [][]float64, g columnGroup) string {
	largest := reach(rows, g.start, g.start+len(g.parts))
	switch {
	case largest == 0:
		return g.title() + ": 0 in every row."
	case g.padding:
		return g.title() + ": within " + picture.Number(largest) + " of 0 in every row, as padding is."
	}
	return ""
}

func chunkPicture(d Drawing) picture.Part {
	values := picture.Table{Caption: "The numbers of " + picture.Plain(d.Source, 200), Head: []string{"Row"}}
	for column := range d.Rows[0] {
		values.Head = append(values.Head, strconv.Itoa(column))
	}
	for i, numbers := range d.Rows {
		cells := []string{strconv.Itoa(i)}
		for _, n := range numbers {
			cells = append(cells, picture.Number(n))
		}
		values.Rows = append(values.Rows, cells)
	}
	if len(d.Rows) == 1 {
		return picture.Stack{picture.Note("One row, of shape " + d.Shape + ". A chunk, or the replies of one episode, would be plotted."), values}
	}
	var plots, still []picture.Part
	for _, group := range columnGroups(d) {
		if line := stillLine(d.Rows, group); line != "" {
			still = append(still, picture.Note(line))
		} else {
			plots = append(plots, groupPlot(d.Rows, group).Figure())
		}
	}
	about := fmt.Sprintf("Actions of shape %s, from %s.", d.Shape, picture.Plain(d.Source, 200))
	if drawn := fmt.Sprintf("[%d,%d]", len(d.Rows), len(d.Rows[0])); drawn != d.Shape {
		about += " The part drawn is " + drawn + "."
	}
	return picture.Stack{picture.Note(about), picture.Grid(plots), picture.Group(still), picture.Fold{Summary: "As a table", Content: values}}
}

func groupPlot(rows [][]float64, group columnGroup) picture.Plot {
	p := picture.Plot{Title: group.title() + ".", XLabel: "row", Height: 170}
	for i, part := range group.parts {
		column := group.start + i
		p.Series = append(p.Series, picture.Series{Name: strings.TrimSpace(strconv.Itoa(column) + " " + part), N: len(rows), Dots: len(rows) <= 16,
			At: func(row int) (x, y float64) { return float64(row), rows[row][column] }})
		for row, numbers := range rows {
			if !picture.Finite(numbers[column]) {
				p.Marks = append(p.Marks, picture.Mark{X: float64(row), Y: math.NaN()})
			}
		}
	}
	if len(p.Marks) > 0 {
		p.Title += " Crosses mark the rows of " + checks.Plural(len(p.Marks), "non-finite number") + "."
	}
	return p
}
