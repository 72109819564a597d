package replay

import (
	"math"
	"math/bits"
	"slices"

	"hostcheck/checks"
)

const (
	// rangeShare is the part of a column's range in the recording that its numbers may differ by.
	rangeShare = 0.01
	// spreadFactor allows for a spread that was measured on few samples.
	spreadFactor = 1.5
	// singleShare is single precision's noise, as a part of the recording's largest number. A column of zeros has no range.
	singleShare = 1e-6
)

// pair is the recorded and the new answer of one decision.
type pair struct {
	then, now answer
	decision  checks.Decision
}

// column is what one column may differ by, and did.
type column struct {
	low, high float64 // in the recording
	tolerance float64
	// bySpread is true when the host's own randomness set the tolerance.
	bySpread bool
	largest  float64
	differs  bool
}

// miss is a number that is beyond its tolerance.
type miss struct {
	*pair
	row, column int
	by          float64
}

// comparison is a replay's answers beside the recorded ones.
type comparison struct {
	record
	// given is the user's tolerance, or nil.
	given *float64
	// pairs have the same shape then and now, and reshaped do not.
	pairs, reshaped []*pair
	unanswered      []string
	columns         []column
	// misses has the worst number of each decision that differs, in order.
	misses []miss
}

func compare(kept record, now map[string]checks.Decision, given *float64) *comparison {
	c := &comparison{record: kept, given: given}
	for _, then := range kept.Answers {
		d, answered := now[then.Label]
		if !answered || !then.isValid() {
			c.unanswered = append(c.unanswered, then.Label)
			continue
		}
		p := &pair{then, answerOf(then.Label, d.Rows), d}
		if p.now.hasShapeOf(then) {
			c.pairs = append(c.pairs, p)
		} else {
			c.reshaped = append(c.reshaped, p)
		}
	}
	c.setTolerances()
	for _, p := range c.pairs {
		c.findMiss(p)
	}
	return c
}

func (c *comparison) setTolerances() {
	size := 0.0
	for _, p := range c.pairs {
		for len(c.columns) < p.then.Width {
			c.columns = append(c.columns, column{low: math.Inf(1), high: math.Inf(-1)})
		}
		for i, number := range p.then.Cells {
			if col := &c.columns[i%p.then.Width]; isFinite(number) {
				col.low, col.high, size = min(col.low, number), max(col.high, number), max(size, math.Abs(number))
			}
		}
	}
	nothingMoves, typical := c.nothingMoves(), c.typicalSize()
	for i := range c.columns {
		col := &c.columns[i]
		col.tolerance = max(rangeShare*(col.high-col.low), singleShare*size)
		if nothingMoves {
			col.tolerance = max(col.tolerance, rangeShare*max(math.Abs(col.high), typical))
		}
		switch {
		case c.given != nil:
			col.tolerance = *c.given
		case i < len(c.Spread) && spreadFactor*c.Spread[i] > col.tolerance:
			col.tolerance, col.bySpread = spreadFactor*c.Spread[i], true
		}
	}
}

// nothingMoves reports whether no column moves, as in a short recording of a policy that answers with one step.
// With no range to go by, the size of the numbers stands in for it.
func (c *comparison) nothingMoves() bool {
	return !slices.ContainsFunc(c.columns, func(col column) bool { return col.high != col.low })
}

// typicalSize is the median size of the columns. A number near zero is often a sum of larger ones, and has their rounding.
func (c *comparison) typicalSize() float64 {
	sizes := []float64{0}
	for _, col := range c.columns {
		sizes = append(sizes, math.Abs(col.high))
	}
	slices.Sort(sizes)
	return sizes[len(c.columns)/2]
}

func (c *comparison) findMiss(p *pair) {
	var worst miss
	for i, then := range p.then.Cells {
		now, col := p.now.Cells[i], &c.columns[i%p.then.Width]
		by := distance(then, now)
		col.largest = max(col.largest, by)
		if by <= col.tolerance || c.given == nil && isHalfRounding(then, now) {
			continue
		}
		col.differs = true
		if by > worst.by {
			worst = miss{p, i / p.then.Width, i % p.then.Width, by}
		}
	}
	if worst.pair != nil {
		c.misses = append(c.misses, worst)
	}
}

func isFinite(number float64) bool { return !math.IsNaN(number) && !math.IsInf(number, 0) }

// distance is infinite between a number and NaN.
func distance(a, b float64) float64 {
	switch {
	case a == b || math.IsNaN(a) && math.IsNaN(b):
		return 0
	case isFinite(a) && isFinite(b):
		return math.Abs(a - b)
	}
	return math.Inf(1)
}

// isHalfRounding reports whether one number is the other in float16 or bfloat16. A column
// that barely moves has a range of which 1% is less than that rounding.
func isHalfRounding(a, b float64) bool {
	for _, precision := range []int{11, 8} {
		hasIt := func(x float64) bool { return 53-bits.TrailingZeros64(math.Float64bits(x)|1<<52) <= precision }
		if (hasIt(a) || hasIt(b)) && math.Abs(a-b) <= math.Ldexp(min(math.Abs(a), math.Abs(b)), -precision) {
			return true
		}
	}
	return false
}

// largest is the least tolerance that passes every number.
func (c *comparison) largest() (by float64) {
	for _, col := range c.columns {
		by = max(by, col.largest)
	}
	return by
}

// samples reports whether the host was seen to answer one request in different ways.
func (c *comparison) samples() bool {
	return slices.ContainsFunc(c.Spread, func(spread float64) bool { return spread > 0 })
}

// mayBeChance reports whether one more replay could explain the differences.
func (c *comparison) mayBeChance() bool {
	return c.misses != nil && c.reshaped == nil && isFinite(c.largest()) && (c.Repeats == 0 || c.samples())
}

// isLoneMiss reports whether one decision among several differs, on a host that samples. Any sampler has rare answers.
func (c *comparison) isLoneMiss() bool {
	isRandom := slices.ContainsFunc(c.columns, func(col column) bool { return col.bySpread })
	return isRandom && len(c.misses) == 1 && len(c.pairs) > 2 && isFinite(c.largest())
}
