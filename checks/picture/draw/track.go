package draw

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"hostcheck/checks"
	"hostcheck/checks/picture"
)

// Columns are neighbours that share a plot, since they share a unit. Parts names each, or has "" for it.
type Columns struct {
	Name  string
	Parts []string
}

// track is rows of one width, in the order of time.
type track struct {
	name, about string
	rows        [][]float64
	// at is each row's place on the horizontal axis, and breaks has the rows that do not follow on from the one before.
	axis   string
	at     []float64
	breaks []int
	// joints and layout may each be nil.
	joints []checks.Joint
	layout []Columns
}

// group is the columns of one plot.
type group struct {
	Columns
	start int
	// joint is set for a column that is one of the robot's.
	joint *checks.Joint
	// padding is true for the last columns, if they stay near 0.
	padding bool
}

// paddingNoise is how far from 0 a model strays in the columns that it was trained to pad.
const paddingNoise = 1e-3

func (t track) width() int { return len(t.rows[0]) }

// describe names the columns by the robot's joints, if there are any.
func (t *track) describe(joints []checks.Joint, caveat string) {
	if len(joints) > 0 {
		t.joints, t.about = joints, strings.TrimSpace(t.about+" "+caveat)
	}
}

func (t track) draw() picture.Part {
	var ranges picture.Part
	if t.joints != nil {
		ranges = t.jointTable()
	}
	if len(t.rows) == 1 {
		values := ranges
		if values == nil {
			values = t.table()
		}
		return picture.Stack{picture.Note(t.about + " One row is not plotted."), values}
	}
	var plots picture.Grid
	var still picture.Group
	for _, g := range t.groups() {
		if line := t.stillLine(g); line != "" {
			still = append(still, picture.Note(line))
		} else {
			plots = append(plots, t.plot(g).Figure())
		}
	}
	return picture.Stack{picture.Note(t.about), plots, still, picture.Fold{Summary: "As a table", Content: picture.Group{ranges, t.table()}}}
}

// groups gives each of the robot's joints a plot, or else follows the layout. Other columns are only numbered.
func (t track) groups() (groups []group) {
	next := 0
	add := func(g group) {
		g.start = next
		groups, next = append(groups, g), next+len(g.Parts)
	}
	for i := range t.joints[:min(len(t.joints), t.width())] {
		add(group{Columns: Columns{t.jointName(i), []string{""}}, joint: &t.joints[i]})
	}
	for _, columns := range t.layout {
		if t.joints == nil && next+len(columns.Parts) <= t.width() {
			add(group{Columns: columns})
		}
	}
	used := t.width()
	for used > next && t.reach(used-1, used) <= paddingNoise {
		used--
	}
	if used == 0 && t.reach(0, t.width()) > 0 {
		used = t.width() // small throughout, so none of it is padding
	}
	count := used - next
	plots := (count + 3) / 4
	for i := range plots {
		add(group{Columns: Columns{t.name, make([]string, (i+1)*count/plots-i*count/plots)}})
	}
	if used < t.width() {
		add(group{Columns: Columns{t.name, make([]string, t.width()-used)}, padding: true})
	}
	return groups
}

func (t track) jointName(column int) string {
	return cmp.Or(picture.Plain(t.joints[column].Name, 60), t.name)
}

// reach is the largest magnitude in the columns from start up to end. It is NaN if they hold one.
func (t track) reach(start, end int) (largest float64) {
	for _, numbers := range t.rows {
		for _, n := range numbers[start:end] {
			largest = max(largest, math.Abs(n))
		}
	}
	return largest
}

// title names the group and its columns.
func (g group) title() string {
	if len(g.Parts) == 1 {
		return fmt.Sprintf("%s, column %d", g.Name, g.start)
	}
	return fmt.Sprintf("%s, columns %d to %d", g.Name, g.start, g.start+len(g.Parts)-1)
}

// stillLine stands in for the plot of a group that stays at 0. It is "" for any other, and for a joint.
func (t track) stillLine(g group) string {
	largest := t.reach(g.start, g.start+len(g.Parts))
	switch {
	case g.joint != nil:
	case largest == 0:
		return g.title() + ": 0 in every row."
	case g.padding:
		return g.title() + ": within " + picture.Number(largest) + " of 0 in every row, as padding is."
	}
	return ""
}

func (t track) plot(g group) picture.Plot {
	p := picture.Plot{Title: g.title() + ".", XLabel: t.axis, Height: 170}
	for i, part := range g.Parts {
		column := g.start + i
		series := t.series(column)
		if g.joint == nil {
			series.Name = strings.TrimSpace(strconv.Itoa(column) + " " + part)
		}
		p.Series = append(p.Series, series)
		for row, numbers := range t.rows {
			if !picture.Finite(numbers[column]) {
				p.Marks = append(p.Marks, picture.Mark{X: t.at[row], Y: math.NaN()})
			}
		}
	}
	if g.joint != nil && g.joint.Trained != nil {
		p.Band = g.joint.Trained
		p.Title += " The band is the training range, " + p.Band.String() + "."
	}
	if len(p.Marks) > 0 {
		p.Title += " Crosses mark the rows of " + checks.Plural(len(p.Marks), "non-finite number") + "."
	}
	return p
}

// series is one column, with a gap at each break.
func (t track) series(column int) picture.Series {
	const mostBreaks = 100 // more would leave no room for the lines between them
	var points [][2]float64
	for row, numbers := range t.rows {
		if len(t.breaks) <= mostBreaks && slices.Contains(t.breaks, row) {
			points = append(points, [2]float64{t.at[row], math.NaN()})
		}
		points = append(points, [2]float64{t.at[row], numbers[column]})
	}
	return picture.Series{N: len(points), Dots: len(t.rows) <= 16, At: func(i int) (x, y float64) { return points[i][0], points[i][1] }}
}

func (t track) table() picture.Table {
	shown := t.rows[:min(len(t.rows), picture.MaxRows)]
	table := picture.Table{Caption: "The numbers: " + t.name, Head: []string{t.axis}, Omitted: len(t.rows) - len(shown)}
	for column := range t.width() {
		table.Head = append(table.Head, strconv.Itoa(column))
	}
	for i, numbers := range shown {
		cells := []string{strconv.FormatFloat(math.Round(t.at[i]*1000)/1000, 'f', -1, 64)}
		for _, n := range numbers {
			cells = append(cells, picture.Number(n))
		}
		table.Rows = append(table.Rows, cells)
	}
	return table
}

// jointTable sets what each column held beside its joint's training range.
func (t track) jointTable() picture.Table {
	table := picture.Table{Caption: "By joint: " + t.name, Head: []string{"Column", "Joint", "In this run", "In training"}}
	for column := range t.width() {
		held := picture.Band{Low: math.Inf(1), High: math.Inf(-1)}
		for _, numbers := range t.rows {
			held.Low, held.High = min(held.Low, numbers[column]), max(held.High, numbers[column])
		}
		cells := []string{strconv.Itoa(column), "–", held.String(), "–"}
		if column < len(t.joints) {
			joint := t.joints[column]
			cells[1] = cmp.Or(picture.Plain(joint.Name, 60), "–")
			if joint.Trained != nil {
				cells[3] = joint.Trained.String()
			}
		}
		table.Rows = append(table.Rows, cells)
	}
	return table
}
