package robot

import (
	"strings"

	"hostcheck/contract/decision"
	"hostcheck/contract/wire"
)

// Profile writes the robot as JSON that [Read] turns into the same robot. Each
// camera and joint has one line, and what only the user can say is there as null.
func (r *Robot) Profile() []byte {
	var rate any
	if r.RateHz > 0 {
		rate = r.RateHz
	}
	profile := wire.Obj(versionKey, 1, "name", r.Name, "rateHz", rate, "prompt", r.Prompt, "promptKey", keyValue(r.PromptKey))
	if r.Dataset != "" {
		profile = profile.With("dataset", r.Dataset)
	}
	if r.Notes != nil {
		profile = profile.With("notes", r.Notes)
	}
	cameras, state := lines{}, lines{}
	for _, camera := range r.Cameras {
		cameras = append(cameras, camera.entry())
	}
	for _, v := range r.State {
		state = append(state, block(v.entry(false)))
	}
	profile = profile.With("cameras", cameras).With("state", state)
	if r.Action != nil {
		profile = profile.With("action", block(r.Action.entry(true)))
	}
	return []byte(layOut(block(profile), "") + "\n")
}

func (c Camera) entry() wire.Object {
	entry := wire.Obj("key", c.Key, "wireKey", keyValue(c.WireKey))
	if c.Alias != "" {
		entry = entry.With("alias", c.Alias)
	}
	if c.Height > 0 {
		entry = entry.With("height", c.Height)
	}
	if c.Width > 0 {
		entry = entry.With("width", c.Width)
	}
	return entry.With("channelsFirst", c.ChannelsFirst)
}

func (v Vector) entry(isAction bool) wire.Object {
	entry := wire.Obj("key", v.Key)
	if !isAction || v.WireKey != nil {
		entry = entry.With("wireKey", keyValue(v.WireKey))
	}
	if v.PaddedTo > 0 {
		entry = entry.With("paddedTo", v.PaddedTo)
	}
	if v.Transformed {
		entry = entry.With("transformed", true)
	}
	var joints, parts lines
	for _, joint := range v.Joints {
		joints = append(joints, joint.entry(isAction))
	}
	for _, part := range v.Parts {
		parts = append(parts, wire.Obj("name", part.Name, "start", part.Start, "end", part.End))
	}
	if parts != nil {
		entry = entry.With("parts", parts)
	}
	return entry.With("joints", joints)
}

func (j Joint) entry(ofAction bool) wire.Object {
	entry := wire.Obj("name", j.Name)
	if ofAction {
		entry = entry.With("limits", nil)
	}
	for i, interval := range []*Interval{j.Limits, j.Range, j.Quantiles} {
		if interval != nil {
			entry = entry.With([]string{"limits", "range", "quantiles"}[i], []float64{interval.Low, interval.High})
		}
	}
	if j.Mean != nil {
		entry = entry.With("mean", *j.Mean)
	}
	if j.Std != nil {
		entry = entry.With("std", *j.Std)
	}
	return entry
}

func keyValue(key decision.Key) any {
	switch {
	case len(key) == 0:
		return nil
	case len(key) == 1 && key[0] != "":
		return key[0]
	}
	return []string(key)
}

// A block is an object with a line for each field, and lines a list with a line for each item.
type (
	block wire.Object
	lines []any
)

func layOut(value any, indent string) string {
	var items []string
	inner := indent + "  "
	enclose := func(open, shut string) string {
		if len(items) == 0 {
			return open + shut
		}
		return open + "\n" + inner + strings.Join(items, ",\n"+inner) + "\n" + indent + shut
	}
	switch v := value.(type) {
	case block:
		for _, field := range v {
			items = append(items, layOut(field.Key, "")+": "+layOut(field.Value, inner))
		}
		return enclose("{", "}")
	case lines:
		for _, item := range v {
			items = append(items, layOut(item, inner))
		}
		return enclose("[", "]")
	}
	return string(wire.Encode(wire.JSON, value))
}
