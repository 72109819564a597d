package intake

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"hostcheck/checks"
	"hostcheck/internal/evidence/har"
)

// readRecording reads an input that holds many messages.
func (r *reader) readRecording(p piece) ([]piece, error) {
	found := func(form string, file *har.File) []piece {
		p = p.inner(form, nil)
		p.recording = file
		return []piece{p}
	}
	if har.Is(p.body.Data) {
		file, err := har.Read(p.body.Data)
		var damage *har.Damage
		if errors.As(err, &damage) {
			return p.spoilt(Wrong{What: damage.What, Fix: damage.Fix}), nil
		}
		return found("a HAR", file), err
	}
	for _, read := range r.recordings() {
		if t, readAs, err := read(p.body); t != nil || err != nil {
			return found(readAs, &har.File{Transcript: t}), err
		}
	}
	return nil, nil
}

// ownerOf finds the protocol of recorded calls, which gives them their roles. It is nil if there is none.
func (r *reader) ownerOf(t *checks.Transcript) *checks.Protocol {
	noteBearers(t)
	unnamed := slices.ContainsFunc(t.Exchanges, func(x *checks.Exchange) bool { return x.Role == "" && x.Label == "" }) ||
		slices.ContainsFunc(t.Sockets, func(s *checks.Socket) bool { return s.Role == "" && s.Label == "" })
	for _, p := range r.protocols {
		if t.Contract != "" && t.Contract != p.Name {
			continue
		}
		found := false
		if (unnamed || t.Contract == "") && p.Adopt != nil {
			found = p.Adopt(t)
		}
		if found || t.Contract != "" {
			return p
		}
	}
	return nil
}

// tidy drops the calls that were given no part, and names the bodies of the rest.
func tidy(t *checks.Transcript) {
	t.Exchanges = slices.DeleteFunc(t.Exchanges, func(x *checks.Exchange) bool { return x.Role == "" && x.Label == "" })
	t.Sockets = slices.DeleteFunc(t.Sockets, func(s *checks.Socket) bool { return s.Role == "" && s.Label == "" })
	name := func(body *checks.Body, name string) {
		if body != nil {
			body.Source.Name = cmp.Or(body.Source.Name, name)
		}
	}
	for _, x := range t.Exchanges {
		if x.Request.Body != nil && x.Request.Body.Defect != nil {
			x.Request.Body = nil // it would be offered as the bytes that were sent
		}
		x.Label = cmp.Or(x.Label, x.Role)
		name(x.Request.Body, x.Label+" request")
		name(x.Body(), x.Label+" reply")
	}
	for _, s := range t.Sockets {
		for i, f := range s.Frames {
			name(f.Body, fmt.Sprintf("frame %d", i+1))
		}
	}
}

// merge adds the evidence of one input to the transcript. A label that another input has taken gets this one's name.
func (r *reader) merge(name string, t *checks.Transcript) {
	for _, x := range t.Exchanges {
		if r.labels[x.Label] {
			x.Label += " in " + name
			for _, body := range []*checks.Body{x.Request.Body, x.Body()} {
				if body != nil && body.Locate == nil {
					body.Source.Name += " in " + name
				}
			}
		}
	}
	for _, x := range t.Exchanges {
		r.labels[x.Label] = true
	}
	if r.savedRun == "" {
		r.t.Guessed = r.Named == nil
	}
	r.t.Documents = append(r.t.Documents, t.Documents...)
	r.t.Exchanges = append(r.t.Exchanges, t.Exchanges...)
	r.t.Sockets = append(r.t.Sockets, t.Sockets...)
}

// restore takes over what a saved run says of itself. An option that bears
// only on judging, and that the user has moved from its default, still counts.
func (r *reader) restore(saved *checks.Transcript) {
	given, options, defaults := r.t.Options, saved.Options, checks.DefaultOptions()
	options.Strict = options.Strict || given.Strict
	options.EgoSpeed, options.Benchmark = cmp.Or(given.EgoSpeed, options.EgoSpeed), cmp.Or(given.Benchmark, options.Benchmark)
	if given.DeadlineMs != defaults.DeadlineMs {
		options.DeadlineMs = given.DeadlineMs
	}
	if given.ReplanEvery != defaults.ReplanEvery && saved.URL == "" {
		options.ReplanEvery = given.ReplanEvery
	}
	if given.Has(checks.BudgetOption.Name) {
		options.Set(checks.BudgetOption, checks.OptionValue[float64](given, checks.BudgetOption))
	}
	if given.Rig != nil {
		options.Rig = given.Rig
	}
	if given.CameraIDs != nil {
		options.CameraIDs = given.CameraIDs
	}
	r.t.Options, r.t.URL, r.t.Error = options, saved.URL, saved.Error
	r.t.Notes, r.t.LeftOut, r.t.Unjudged, r.t.Alone = saved.Notes, saved.LeftOut, saved.Unjudged, saved.Alone
	r.t.Guessed = r.t.Guessed && saved.Guessed
}
