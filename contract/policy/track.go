package policy

import (
	"fmt"
	"math"
	"slices"

	"hostcheck/contract/decision"
	"hostcheck/contract/robot"
)

// track is where each joint of the state or the actions has been, over all the steps.
type track struct {
	columns []column
	// whole is true while every number is an integer, but for the grippers'.
	whole bool
}

type column struct {
	robot.Joint
	// band is where a sound value lies, or nil, and margin the distance beyond it that counts as 1.
	band      *robot.Interval
	margin    float64
	isGripper bool

	seen            robot.Interval
	lowest, highest place
	count           int
	last, travelled float64
}

// alohaWidth is that of the one robot whose stock transform flips the signs of joints before statistics are taken.
const alohaWidth = 14

func bandsOf(v *robot.Vector) []*robot.Interval {
	bands := make([]*robot.Interval, v.Width())
	for i, joint := range v.Joints {
		band, known := joint.Band()
		if v.Transformed && v.Width() == alohaWidth {
			band = band.Hull(robot.Interval{Low: -band.High, High: -band.Low})
		}
		if known {
			bands[i] = &band
		}
	}
	return bands
}

func newTrack(joints []robot.Joint, bands []*robot.Interval) *track {
	t := &track{columns: make([]column, len(joints)), whole: true}
	var spans []float64
	for _, band := range bands {
		if band != nil {
			spans = append(spans, band.Span())
		}
	}
	isGripper, usualSpan := grippers(joints), median(spans)
	for i, joint := range joints {
		c := column{Joint: joint, band: bands[i], isGripper: isGripper[i]}
		if c.band != nil {
			// A joint that hardly moved in training is allowed some of what the others did.
			c.margin = max(c.band.Span(), usualSpan/4, reach(*c.band)/10, 1e-3)
		}
		t.columns[i] = c
	}
	return t
}

// grippers marks the joints that are named so, or with no such name those where arms have one.
func grippers(joints []robot.Joint) []bool {
	marks, n := make([]bool, len(joints)), len(joints)
	for i, joint := range joints {
		marks[i] = robot.NamesGripper(joint.Name)
	}
	if n > 4 && !slices.Contains(marks, true) {
		marks[n-1], marks[n/2-1] = true, n >= 12
	}
	return marks
}

func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

// reach is the greatest distance from zero.
func reach(i robot.Interval) float64 { return max(-i.Low, i.High) }

func (t *track) see(at place, n decision.Numbers) {
	i, width := -1, n.Width()
	for cell := range n.Cells {
		i++
		x := cell.Number
		if i%width >= len(t.columns) || math.IsNaN(x) || math.IsInf(x, 0) {
			continue
		}
		c := &t.columns[i%width]
		if c.count == 0 || x < c.seen.Low {
			c.seen.Low, c.lowest = x, at.at(n, i/width, i%width, cell)
		}
		if c.count == 0 || x > c.seen.High {
			c.seen.High, c.highest = x, at.at(n, i/width, i%width, cell)
		}
		if c.count > 0 {
			c.travelled += math.Abs(x - c.last)
		}
		c.count, c.last = c.count+1, x
		t.whole = t.whole && (c.isGripper || x == math.Trunc(x))
	}
}

// judged are the columns that have both a band and a value.
func (t *track) judged() []column {
	return slices.DeleteFunc(slices.Clone(t.columns), func(c column) bool { return c.band == nil || c.count == 0 })
}

func (t *track) arm() []column {
	return slices.DeleteFunc(t.judged(), func(c column) bool { return c.isGripper })
}

// reachOf is the greatest distance from zero that was seen in any column.
func reachOf(columns []column) (furthest float64) {
	for _, c := range columns {
		furthest = max(furthest, reach(c.seen))
	}
	return furthest
}

// excess is how far an interval leaves the band, in margins.
func (c column) excess(i robot.Interval) float64 {
	return max(0, c.band.Low-i.Low, i.High-c.band.High) / c.margin
}

// worst words the value that is furthest out.
func worst(columns []column) (place, string) {
	c := columns[0]
	for _, other := range columns {
		if other.excess(other.seen) > c.excess(c.seen) {
			c = other
		}
	}
	at := c.highest
	if c.band.Low-c.seen.Low > c.seen.High-c.band.High {
		at = c.lowest
	}
	trained, _ := c.Band()
	return at, fmt.Sprintf("%sis %.4g, and training had %s", jointName([]robot.Joint{c.Joint}, 0), at.cell.Number, trained)
}
