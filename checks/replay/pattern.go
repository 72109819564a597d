package replay

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"hostcheck/checks"
)

// guess is a way in which the new numbers may follow from the recorded ones.
type guess struct {
	words string
	// predict gives a number of the pair with that index, or NaN where it has no say.
	predict func(index, row, column int) float64
}

const (
	maxShift = 3
	// maxNamed bounds the columns that are explained one by one, and maxSources those that one may have come from.
	maxNamed, maxSources = 6, 64
	// A guess is evident if it leaves no number beyond the tolerance, and at most this share of the squared differences.
	unexplainedShare = 0.25
	// minNumbers is the fewest that a guess must explain.
	minNumbers = 3
)

// pattern names what all the columns that differ have in common, or else what is evident of each. It may be "".
func (c *comparison) pattern(names func(column int) string) string {
	var differing []int
	for i, col := range c.columns {
		if col.differs {
			differing = append(differing, i)
		}
	}
	if words := c.explain(differing, c.guesses(differing)); words != "" {
		return listed(differing, len(c.columns), names) + ": " + words
	}
	if len(differing) > maxNamed {
		return ""
	}
	var found []string
	for _, i := range differing {
		source := c.sourceOf(i)
		words := c.explain([]int{i}, c.guesses([]int{i}))
		switch {
		case source >= 0 && c.sourceOf(source) == i:
			if i < source {
				found = append(found, names(i)+" and "+names(source)+" are swapped")
			}
		case source >= 0:
			found = append(found, names(i)+" holds what "+names(source)+" held")
		case words != "":
			found = append(found, names(i)+": "+words)
		}
	}
	return strings.Join(found, "; ")
}

func listed(columns []int, all int, names func(int) string) string {
	switch {
	case len(columns) == all && all > 1:
		return "every column"
	case len(columns) > maxNamed:
		return checks.Plural(len(columns), "column")
	}
	var words []string
	for _, i := range columns {
		words = append(words, names(i))
	}
	return strings.Join(words, ", ")
}

// sourceOf is the other recorded column that a column now holds, or -1.
func (c *comparison) sourceOf(column int) int {
	for source := range min(len(c.columns), maxSources) {
		moved := guess{"moved", func(index, row, _ int) float64 { return c.recorded(index, row, source) }}
		if source != column && c.columns[source].differs && c.explain([]int{column}, []guess{moved}) != "" {
			return source
		}
	}
	return -1
}

func (c *comparison) recorded(index, row, column int) float64 {
	if then := c.pairs[index].then; 0 <= row && row < then.rows() && column < then.Width {
		return then.at(row, column)
	}
	return math.NaN()
}

// guesses lists the simplest first: a straight plan that is one row late is also off by a constant.
func (c *comparison) guesses(columns []int) []guess {
	list := []guess{{"the sign is flipped", func(index, row, column int) float64 { return -c.recorded(index, row, column) }}}
	for steps := 1; steps <= maxShift; steps++ {
		list = append(list, c.shifts(steps, "early")...)
		list = append(list, c.shifts(-steps, "late")...)
	}
	if !slices.ContainsFunc(columns, func(i int) bool { return c.columns[i].high > c.columns[i].low }) {
		return list // any two constants differ by a scale
	}
	var product, square, sum, count float64
	c.eachNumber(columns, func(index, row, column int) {
		then, now := c.pairs[index].then.at(row, column), c.pairs[index].now.at(row, column)
		product, square, sum, count = product+then*now, square+then*then, sum+now-then, count+1
	})
	scale, offset := product/square, sum/count
	return append(list,
		guess{fmt.Sprintf("the recorded numbers at a scale of %.3g", scale),
			func(index, row, column int) float64 { return scale * c.recorded(index, row, column) }},
		guess{fmt.Sprintf("the recorded numbers with an offset of %.3g", offset),
			func(index, row, column int) float64 { return offset + c.recorded(index, row, column) }},
	)
}

// shifts are the guesses that the answers run some rows, or some decisions, ahead of the recorded ones.
func (c *comparison) shifts(steps int, direction string) []guess {
	words := func(unit string) string {
		return fmt.Sprintf("a shift in time, %s %s", checks.Plural(max(steps, -steps), unit), direction)
	}
	return []guess{
		{words("row"), func(index, row, column int) float64 { return c.recorded(index, row+steps, column) }},
		{words("decision"), func(index, row, column int) float64 {
			other := index + steps
			if other < 0 || other >= len(c.pairs) || c.pairs[other].then.Session != c.pairs[index].then.Session {
				return math.NaN()
			}
			return c.recorded(other, row, column)
		}},
	}
}

// explain gives the words of the guess that fits best, or "" if none is evident. A later guess must be clearly better.
func (c *comparison) explain(columns []int, guesses []guess) (words string) {
	const clearly, exact = 0.5, 1e-9
	best := math.Inf(1)
	for _, g := range guesses {
		var left, whole float64
		fits, said, all := true, 0, 0
		c.eachNumber(columns, func(index, row, column int) {
			p, predicted := c.pairs[index], g.predict(index, row, column)
			all++
			if math.IsNaN(predicted) {
				return
			}
			then, now := p.then.at(row, column), p.now.at(row, column)
			allowed := max(c.columns[column].tolerance, rangeShare*math.Abs(now))
			fits, said = fits && math.Abs(now-predicted) <= allowed, said+1
			left, whole = left+(now-predicted)*(now-predicted), whole+(now-then)*(now-then)
		})
		share := max(left/whole, exact)
		if fits && said >= minNumbers && 2*said >= all && share <= unexplainedShare && share < clearly*best {
			words, best = g.words, share
		}
	}
	return words
}

func (c *comparison) eachNumber(columns []int, visit func(index, row, column int)) {
	for index, p := range c.pairs {
		for _, column := range columns {
			for row := 0; row < p.then.rows() && column < p.then.Width; row++ {
				visit(index, row, column)
			}
		}
	}
}
