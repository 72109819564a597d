package robot

import (
	"cmp"
	_ "embed" // the schema
	"strings"

	"hostcheck/contract"
	"hostcheck/contract/decision"
	"hostcheck/contract/wire"
)

//go:embed robot-profile.v1.schema.json
var schemaSource []byte

// Schema is that of the profile.
var Schema = contract.NewSchema(schemaSource)

const versionKey = "hostcheckRobot"

func (r *reader) readProfile(profile wire.Value) {
	if size := len(profile.Raw()); size > maxProfile {
		r.failAt("", "%s", wire.TooLarge("a robot's profile", size, maxProfile))
		return
	}
	var fs contract.Findings
	Schema.CheckKeys(&fs, "Profile/properties/"+versionKey, profile.Get(versionKey))
	if !fs.Failed() {
		Schema.Check(&fs, "Profile", profile)
	}
	if fs.Failed() {
		first := fs.List[0]
		r.failAt(first.Path, "%s. %s", strings.TrimPrefix(first.Message, first.Path+" "), first.Fix)
		return
	}
	r.Name = cmp.Or(r.text(profile.Get("name")), r.Name)
	r.Dataset = r.text(profile.Get("dataset"))
	r.Prompt = cmp.Or(r.text(profile.Get("prompt")), r.Prompt)
	r.PromptKey = r.wireKey(profile.Get("promptKey"))
	r.RateHz = cmp.Or(number(profile.Get("rateHz")), r.RateHz)
	for _, note := range profile.Get("notes").Items() {
		r.keepNote(r.text(note))
	}
	for _, entry := range profile.Get("cameras").Items() {
		key := r.text(entry.Get("key"))
		if r.info != "" && r.camera(key) == nil {
			r.fail(entry.Get("key"), "is %s, a camera that %s does not have", wire.Quote(key), r.info)
		}
		camera := r.addCamera(entry, key)
		camera.Alias = cmp.Or(r.text(entry.Get("alias")), camera.Alias)
		camera.WireKey = r.wireKey(entry.Get("wireKey"))
		camera.Height = cmp.Or(int(number(entry.Get("height"))), camera.Height)
		camera.Width = cmp.Or(int(number(entry.Get("width"))), camera.Width)
		camera.ChannelsFirst = entry.Get("channelsFirst").IsTrue()
	}
	for _, entry := range profile.Get("state").Items() {
		r.readProfileVector(entry, false)
	}
	if entry := profile.Get("action"); entry.Exists() {
		r.readProfileVector(entry, true)
	}
}

func number(v wire.Value) float64 {
	n, _ := v.Finite()
	return n
}

func (r *reader) wireKey(v wire.Value) (key decision.Key) {
	if text := r.text(v); text != "" {
		return decision.Key{text}
	}
	for _, part := range v.Items() {
		key = append(key, r.text(part))
	}
	return key
}

// profileTarget finds the vector that a profile's entry adds to, or declares it.
func (r *reader) profileTarget(entry wire.Value, ofAction bool) *Vector {
	key, width := r.text(entry.Get("key")), entry.Get("joints").Len()
	fromDataset := len(r.State) > 0 && r.origin[r.State[0].Key] != r.file
	switch known := r.vector(key); {
	case ofAction && r.Action != nil:
		return r.Action
	case ofAction:
		return r.addVector(entry, cmp.Or(key, "action"), width, true)
	case known != nil && known != r.Action:
		return known
	case fromDataset && (key == "" || isMainState(key) && isMainState(r.State[0].Key)):
		return &r.State[0]
	}
	return r.addVector(entry, cmp.Or(key, "state"), width, false)
}

func (r *reader) readProfileVector(entry wire.Value, ofAction bool) {
	v, joints := r.profileTarget(entry, ofAction), entry.Get("joints")
	width := joints.Len()
	if width >= v.Width() && width <= v.PaddedTo { // the profile settles what the padding left open
		v.Joints, v.PaddedTo = append(v.Joints, make([]Joint, width-v.Width())...), 0
	}
	if width > 0 && width != v.Width() {
		r.atOdds(joints, width, v)
	}
	if r.err != nil {
		return
	}
	v.WireKey = r.wireKey(entry.Get("wireKey"))
	v.PaddedTo = cmp.Or(int(number(entry.Get("paddedTo"))), v.PaddedTo)
	if transformed, said := entry.Get("transformed").Bool(); said {
		v.Transformed = transformed
	}
	for i, item := range joints.Items() {
		j := &v.Joints[i]
		j.Name, j.Limits = cmp.Or(r.text(item.Get("name")), j.Name), r.pair(item.Get("limits"))
		j.Range, j.Quantiles = cmp.Or(r.pair(item.Get("range")), j.Range), cmp.Or(r.pair(item.Get("quantiles")), j.Quantiles)
		if mean, given := item.Get("mean").Finite(); given {
			j.Mean = &mean
		}
		if std, given := item.Get("std").Finite(); given {
			j.Std = &std
		}
	}
	if entry.Get("parts").Exists() {
		v.Parts = nil
	}
	for _, part := range entry.Get("parts").Items() {
		start := r.whole(part.Get("start"), 0, v.Width()-1)
		v.Parts = append(v.Parts, Part{r.text(part.Get("name")), start, r.whole(part.Get("end"), start+1, v.Width())})
	}
}

func (r *reader) pair(v wire.Value) *Interval {
	if v.Kind() != wire.Array {
		return nil
	}
	return r.interval(v, number(v.At(0)), number(v.At(1)))
}
