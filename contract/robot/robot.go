// Package robot describes the robot that a policy was trained for: its cameras,
// joints, training ranges and control rate.
//
// [Read] takes them from a dataset's own files and from hostcheck's profile,
// which [Robot.Profile] writes. [Match] finds them in a request, and
// [Robot.Observation] and [Suggest] make a request from them.
package robot

import (
	"fmt"
	"slices"
	"strings"

	"hostcheck/contract"
	"hostcheck/contract/decision"
)

// Robot is what the files say. Any part may be missing.
type Robot struct {
	Name string
	// Dataset picks one of several in OpenVLA's statistics.
	Dataset string
	// RateHz is how many rows of actions the robot takes in a second, or 0.
	RateHz    float64
	Prompt    string
	PromptKey decision.Key
	Cameras   []Camera
	// State has the main state first, and then such others as efforts.
	State  []Vector
	Action *Vector
	// Notes tell the user what was assumed or left unread.
	Notes []string
}

// Camera is one of the dataset's views. Its size is 0 if unknown.
type Camera struct {
	// Key is the dataset's name for it, and Alias GR00T's.
	Key, Alias string
	// WireKey is where a request holds it. Only a profile can say.
	WireKey       decision.Key
	Height, Width int
	// ChannelsFirst is how hostcheck's own requests lay it out.
	ChannelsFirst bool
}

// Vector is the state or the action.
type Vector struct {
	Key     string
	WireKey decision.Key
	Joints  []Joint
	Parts   []Part
	// PaddedTo is the width of statistics that end in zeros. Some of those columns may be joints that never moved.
	PaddedTo int
	// Transformed marks statistics taken after the server's transforms, which may turn targets into deltas.
	Transformed bool
}

// Part names the columns from Start up to End, as GR00T sends them.
type Part struct {
	Name       string
	Start, End int
}

// Joint is one column.
type Joint struct {
	Name string
	// Range is the least and greatest value in training, and Quantiles the 1st and 99th percentile.
	Range, Quantiles *Interval
	Mean, Std        *float64
	// Limits are what no action may pass. Only a profile can say.
	Limits *Interval
}

// Interval includes both its ends.
type Interval struct{ Low, High float64 }

// Span is the length.
func (i Interval) Span() float64 { return i.High - i.Low }

// Hull is the shortest interval that holds both.
func (i Interval) Hull(other Interval) Interval {
	return Interval{min(i.Low, other.Low), max(i.High, other.High)}
}

func (i Interval) String() string { return fmt.Sprintf("%.4g to %.4g", i.Low, i.High) }

// Band is the training range, from the best statistics that there are.
func (j Joint) Band() (Interval, bool) {
	switch {
	case j.Range != nil:
		return *j.Range, true
	case j.Quantiles != nil:
		return *j.Quantiles, true
	case j.Mean != nil && j.Std != nil:
		return Interval{*j.Mean - 3**j.Std, *j.Mean + 3**j.Std}, true
	}
	return Interval{}, false
}

// Width is the number of joints.
func (v Vector) Width() int { return len(v.Joints) }

// Summary is one line, as in "so101: 2 cameras, a state of 6, actions of 6, 30 Hz".
func (r *Robot) Summary() string {
	var parts []string
	if len(r.Cameras) > 0 {
		parts = append(parts, contract.Plural(len(r.Cameras), "camera"))
	}
	if len(r.State) > 0 {
		parts = append(parts, fmt.Sprintf("a state of %d", r.State[0].Width()))
	}
	if r.Action != nil {
		parts = append(parts, fmt.Sprintf("actions of %d", r.Action.Width()))
	}
	if r.RateHz > 0 {
		parts = append(parts, fmt.Sprintf("%g Hz", r.RateHz))
	}
	if len(parts) == 0 {
		parts = []string{"no cameras or joints"}
	}
	return strings.TrimPrefix(r.Name+": "+strings.Join(parts, ", "), ": ")
}

func (r *Robot) camera(key string) *Camera {
	if i := slices.IndexFunc(r.Cameras, func(c Camera) bool { return c.Key == key }); i >= 0 {
		return &r.Cameras[i]
	}
	return nil
}

func (r *Robot) vector(key string) *Vector {
	if r.Action != nil && r.Action.Key == key {
		return r.Action
	}
	if i := slices.IndexFunc(r.State, func(v Vector) bool { return v.Key == key }); i >= 0 {
		return &r.State[i]
	}
	return nil
}
