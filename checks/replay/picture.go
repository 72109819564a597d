package replay

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"hostcheck/checks"
	"hostcheck/checks/picture"
)

const maxPlots = 4

// panels draws both answers together.
func (r *replayer) panels(t *checks.Transcript) []picture.Panel {
	if !t.IsReplay() || optionIn(t.Options) != BaselineOption {
		return nil
	}
	c := r.compare(t)
	if c.pairs == nil {
		return nil
	}
	return []picture.Panel{{ID: "baseline", Title: "The baseline and the new answers", Draw: func() picture.Part {
		names := r.columnNames(t, c)
		return picture.Stack{c.plots(names), c.table(names)}
	}}}
}

// plots has the columns that differ most.
func (c *comparison) plots(names func(int) string) (plots picture.Grid) {
	order := make([]int, len(c.columns))
	for i := range order {
		order[i] = i
	}
	excess := func(i int) float64 { return c.columns[i].largest / max(c.columns[i].tolerance, 1e-30) }
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(excess(b), excess(a)) })
	for _, column := range order[:min(len(order), maxPlots)] {
		plots = append(plots, c.plot(column, names(column)).Figure())
	}
	return plots
}

// plot follows a column through the worst decision's rows or, if that has one row, through the decisions.
func (c *comparison) plot(column int, name string) picture.Plot {
	shown := c.pairs[0]
	if c.misses != nil {
		shown = c.worst().pair
	}
	plot := picture.Plot{Title: fmt.Sprintf("%s of %s, then and now.", name, picture.Plain(shown.now.Label, 200)), XLabel: "row", YLabel: name}
	count, place := shown.now.rows(), func(i int) (*pair, int) { return shown, i }
	if count == 1 {
		plot.Title, plot.XLabel = name+" of each decision, then and now.", "decision, from 0"
		count, place = len(c.pairs), func(i int) (*pair, int) { return c.pairs[i], 0 }
	}
	series := func(name, class string, side func(*pair) answer) picture.Series {
		return picture.Series{Name: name, Class: class, N: count, Dots: count < 16, At: func(i int) (x, y float64) {
			p, row := place(i)
			if column >= p.now.Width {
				return float64(i), math.NaN()
			}
			return float64(i), side(p).at(row, column)
		}}
	}
	plot.Series = []picture.Series{
		series("baseline", "", func(p *pair) answer { return p.then }),
		series("now", "hv-dashed "+picture.Colour(1), func(p *pair) answer { return p.now }),
	}
	return plot
}

func (c *comparison) table(names func(int) string) picture.Table {
	table := picture.Table{
		Caption: "Each column over " + checks.Plural(len(c.pairs), "decision"),
		Head:    []string{"Column", "Verdict", "Largest difference", "Tolerance", "Set by"},
		Omitted: max(0, len(c.columns)-picture.MaxRows),
	}
	for i, col := range c.columns[:len(c.columns)-table.Omitted] {
		verdict := "same"
		if col.differs {
			verdict = "differs"
		}
		table.Rows = append(table.Rows, []string{names(i), verdict, picture.Number(col.largest), picture.Number(col.tolerance), c.basis(i)})
	}
	return table
}
