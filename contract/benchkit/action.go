package benchkit

import (
	"fmt"
	"slices"
	"strings"

	"hostcheck/contract"
	"hostcheck/contract/wire"
)

// ReviewActionSpec judges the declared action space.
func ReviewActionSpec(fs *contract.Findings, declared wire.Value) {
	Schema.Check(fs, "ActionSpec", declared)
	uniqueNames(fs, declared.Get("names"))
	checkDimensions(fs, declared)
}

// checkDimensions relates an action space's names and bounds to its size.
func checkDimensions(fs *contract.Findings, declared wire.Value) {
	size, low, high := declared.Get("size"), declared.Get("low"), declared.Get("high")
	sized := func(list wire.Value, noun string) {
		if n, fits := size.Int(); aLimit.holds(size) && (!fits || int64(list.Len()) != n) {
			fs.Fail(list, "has a length of %d, and size is %s: there is one %s for each component", list.Len(), size, noun).
				WithFix("Give one for each component, or correct size.")
		}
	}
	if list := declared.Get("names"); anArray.holds(list) && list.Len() > 0 {
		sized(list, "name")
	}
	for _, bounds := range []wire.Value{low, high} {
		if given(bounds) && (want{"an array of numbers, or null", anArray.holds}).check(fs, bounds) {
			sized(bounds, "bound")
			eachItem(fs, bounds, aNumber)
		}
	}
	for _, pair := range [][2]wire.Value{{low, high}, {high, low}} {
		if pair[0].Kind() == wire.Null && anArray.holds(pair[1]) {
			fs.Fail(pair[0], "is null, and the other bound is given: low and high come together").WithFix("Give both, or make both null.")
		}
	}
	tops, _ := high.Floats(nil)
	for i, bound := range low.Items() {
		if bottom, isNumber := bound.Float(); isNumber && i < len(tops) && bottom > tops[i] {
			fs.Fail(bound, "is %s, above its upper bound of %v", bound, tops[i]).WithFix("Put the smaller bound in low.")
		}
	}
}

// Space is what a sound action_spec declares. Names, Low and High are empty or have Size items.
type Space struct {
	Size      int64
	Names     []string
	Low, High []float64
}

// ReadSpace reads an action_spec. It is nil if the spec is absent or breaks a rule.
func ReadSpace(declared wire.Value) *Space {
	size, fits := declared.Get("size").Int()
	if !fits || Breaks(ReviewActionSpec, declared) {
		return nil
	}
	s := &Space{Size: size}
	s.Low, _ = declared.Get("low").Floats(nil)
	s.High, _ = declared.Get("high").Floats(nil)
	for _, name := range declared.Get("names").Items() {
		s.Names = append(s.Names, name.Text())
	}
	return s
}

// Misfit is the first problem of an action, as the reference server finds it.
type Misfit struct {
	// Code is the rejection's code, and Words says the same to a reader.
	Code, Words string
	// Index is the component, or -1. Actual and Limit are nil, or a number.
	Index         int
	Actual, Limit any
}

// Misfit says why an action must be refused, or is nil if it fits.
func (s *Space) Misfit(action wire.Value) *Misfit {
	if !anArray.holds(action) {
		return &Misfit{"invalid_type", "an action that is no array", -1, nil, nil}
	}
	if n := action.Len(); int64(n) != s.Size {
		return &Misfit{"invalid_length", fmt.Sprintf("an action of length %d, where size is %d,", n, s.Size), -1, n, s.Size}
	}
	for i, item := range action.Items() {
		_, isNumber := item.Float()
		switch f, finite := item.Finite(); {
		case !isNumber:
			return &Misfit{"invalid_type", fmt.Sprintf("an action with %s as component %d", item, i), i, nil, nil}
		case !finite:
			return &Misfit{"non_finite", fmt.Sprintf("an action whose component %d overflows a float", i), i, nil, nil}
		case s.Low != nil && (f < s.Low[i] || f > s.High[i]):
			words := fmt.Sprintf("an action with %s as component %d, outside its bounds of %v to %v,", item, i, s.Low[i], s.High[i])
			return &Misfit{"out_of_bounds", words, i, f, max(s.Low[i], min(f, s.High[i]))}
		}
	}
	return nil
}

// MildActions lists one or more actions that fit the space, to try in order. A
// benchmark may refuse one that fits: zeros are no unit quaternion. state is the robot's.
func (s *Space) MildActions(state wire.Value) [][]float64 {
	rest := make([]float64, s.Size)
	for i := range s.Low {
		if s.Low[i] > 0 || s.High[i] < 0 {
			// Halves cannot overflow, but those of the least floats round to zero.
			rest[i] = max(s.Low[i], min(s.Low[i]/2+s.High[i]/2, s.High[i]))
		}
	}
	upright := slices.Clone(rest)
	for i, name := range s.Names {
		name = strings.ToLower(name)
		if strings.HasSuffix(name, "qw") || strings.Contains(name, "quat") && strings.HasSuffix(name, "w") {
			upright[i] = 1
		}
	}
	held, _ := state.Floats(nil)
	var actions [][]float64
	for _, action := range [][]float64{upright, rest, held} {
		parsed, _ := wire.Parse(wire.JSON, wire.Encode(wire.JSON, action))
		if s.Misfit(parsed) == nil && !slices.ContainsFunc(actions, func(a []float64) bool { return slices.Equal(a, action) }) {
			actions = append(actions, action)
		}
	}
	return actions
}
