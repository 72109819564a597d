package policy

import (
	"fmt"
	"math"
	"slices"

	"hostcheck/contract/robot"
)

// Distances beyond the training range, in margins. A small dataset's range is narrow, and a sound policy leaves it a little.
const (
	slightly = 0.15
	clearly  = 0.5 // enough in two joints at once, if one cause explains both
	far      = 1.0 // enough in one
)

const (
	// normalisedReach is the most that a normalised value comes to: so many standard deviations.
	normalisedReach = 4.5
	// radianReach is the most that an angle in radians comes to, and degreeReach the least that a range in degrees does.
	radianReach, degreeReach = 2*math.Pi + 0.1, 15
	degreesPerRadian         = 180 / math.Pi
)

type cause int

const (
	unknown cause = iota
	otherUnits
	normalised
	unnormalisedTwice
)

type units struct{ what, fix, call string }

func (u units) code(variable string) string {
	if u.call == "" {
		return ""
	}
	return u.call + "(" + variable + ")"
}

var (
	radians = units{
		"radians, where training had degrees or a scale like them",
		"Convert the joints to the dataset's units. The gripper may have its own.", "np.rad2deg",
	}
	degrees = units{
		"degrees, where training had radians",
		"Convert the joints to radians. The gripper may have its own unit.", "np.deg2rad",
	}
	ticks       = units{"raw encoder ticks", "Apply the calibration that the dataset was recorded with.", ""}
	millimetres = units{"millimetres, where training had metres", "Divide the positions by 1000.", ""}
)

type diagnosis struct {
	cause    cause
	units    units
	place    place
	evidence string
}

// diagnose reports whether the values are not those of training, and the likeliest reason.
func (t *track) diagnose() (d diagnosis, isOff bool) {
	// A gripper often has a unit of its own, so the arm alone decides the cause.
	all, arm := t.judged(), t.arm()
	sent := reachOf(arm)
	var trained []float64
	for _, c := range arm {
		trained = append(trained, reach(*c.band))
	}
	if median(trained) >= degreeReach && sent <= radianReach && isShrunk(arm, sent) {
		return diagnoseShrunk(arm, sent), true
	}
	stray := beyond(arm, clearly)
	if len(stray) >= 2 || len(beyond(arm, far)) > 0 && sent > 2*radianReach {
		d.cause, d.units = t.causeOf(arm, stray, sent, median(trained))
	}
	if d.cause != unknown {
		d.place, d.evidence = worst(arm)
		return d, true
	}
	// A gripper's range may be 0 to 1 in training and -1 to 1 on the wire, which is one margin out.
	out := slices.DeleteFunc(beyond(all, far), func(c column) bool { return c.isGripper && c.excess(c.seen) < 1.5*far })
	if len(out) == 0 {
		return d, false
	}
	d.place, d.evidence = worst(out)
	return d, true
}

func beyond(columns []column, distance float64) []column {
	return slices.DeleteFunc(slices.Clone(columns), func(c column) bool { return c.excess(c.seen) <= distance })
}

// fit reports whether a conversion brings every column back to its range.
func fit(columns []column, convert func(c column, x float64) float64) bool {
	return !slices.ContainsFunc(columns, func(c column) bool {
		return !(c.excess(robot.Interval{Low: convert(c, c.seen.Low), High: convert(c, c.seen.High)}) <= 2*slightly)
	})
}

func times(factor float64) func(column, float64) float64 {
	return func(_ column, x float64) float64 { return x * factor }
}

// isShrunk tells small numbers in the wrong unit from an arm that is at its zero
// pose: training never had a joint there, or the arm keeps moving and gets nowhere.
func isShrunk(arm []column, sent float64) bool {
	const noise, longRun = 0.3, 12
	if len(arm) < 3 || sent < noise {
		return false
	}
	sweeping := slices.DeleteFunc(slices.Clone(arm), func(c column) bool {
		// Noise covers its whole span in three or four steps.
		return c.count < longRun || c.seen.Span() < 2*noise || c.seen.Span() < 5*c.travelled/float64(c.count)
	})
	outside := slices.ContainsFunc(arm, func(c column) bool {
		return c.excess(c.seen) > slightly && (c.band.Low > 0 || c.band.High < 0)
	})
	return outside || 2*len(sweeping) > len(arm)
}

func diagnoseShrunk(arm []column, sent float64) diagnosis {
	d := diagnosis{cause: otherUnits, units: radians}
	d.place, d.evidence = worst(arm)
	d.evidence += fmt.Sprintf(", and no joint of the arm passes ±%.2g", sent)
	if !fit(arm, times(degreesPerRadian)) && sent <= normalisedReach {
		d.cause = normalised
	} else if sent <= 1.05 {
		d.units.what += ", or else normalised values"
	}
	return d
}

// causeOf tries the causes from the most particular. stray are the columns of the arm that are out.
func (t *track) causeOf(arm, stray []column, sent, trained float64) (cause, units) {
	const leastTicks = 400
	// On a scale like degrees, unnormalising again makes values many times larger. Normalising any others only brings them near zero.
	mayBeTwice := len(stray) >= 2 && (trained < degreeReach || sent > 2*trained)
	switch {
	case t.whole && sent > leastTicks && len(stray) >= 2:
		return otherUnits, ticks
	case mayBeTwice && (fit(arm, byMoments) || fit(arm, byQuantiles)):
		return unnormalisedTwice, units{}
	case sent <= normalisedReach && len(stray) >= 2:
		return normalised, units{}
	case trained > radianReach:
	case sent <= radianReach*degreesPerRadian && fit(stray, times(1/degreesPerRadian)) && len(stray) >= 2:
		return otherUnits, degrees
	case fit(stray, times(0.001)) && len(stray) >= 2:
		return otherUnits, millimetres
	}
	return unknown, units{}
}

// byMoments and byQuantiles normalise a value, in the two ways that policies do.
func byMoments(c column, x float64) float64 {
	if c.Mean == nil || c.Std == nil {
		return math.NaN()
	}
	return (x - *c.Mean) / (*c.Std + 1e-6)
}

func byQuantiles(c column, x float64) float64 {
	bounds, _ := c.Band()
	if c.Quantiles != nil {
		bounds = *c.Quantiles
	}
	return (x-bounds.Low)/(bounds.Span()+1e-6)*2 - 1
}
