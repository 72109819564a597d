package intake

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/contract/wire"
)

// add adds an input to the transcript of the chosen protocol.
func (r *reader) add(c *contents, chosen *checks.Protocol, all []*contents) error {
	if err := mixed(c, chosen, all); err != nil {
		return err
	}
	if len(c.pieces) == 0 { // its headers have joined their body
		r.sources = append(r.sources, c.source)
		return nil
	}
	if c.pieces[0].recording != nil {
		return r.addRecording(c)
	}
	var sure, unsure []piece
	for _, p := range c.pieces {
		if r.assign(&p, chosen, c.Role) {
			sure = append(sure, p)
		} else {
			unsure = append(unsure, p)
		}
	}
	// A terminal shows much besides messages. Its other outputs count only if it shows no message.
	passedOver := slices.DeleteFunc(slices.Clone(unsure), func(p piece) bool { return p.call == nil })
	if len(sure) == 0 {
		sure, passedOver = []piece{slices.MaxFunc(unsure, func(a, b piece) int { return a.interest() - b.interest() })}, nil
	}
	t := &checks.Transcript{Contract: chosen.Name}
	var readAs []string
	var err error
	for _, p := range sure {
		if len(sure) > 1 && p.isKnownCall() && p.call.Response.Body == nil {
			p.wrong = nil // its status is still evidence
		}
		if p.wrong != nil && r.concernsFrames(c, chosen) {
			p.wrong.adviseOnFrames()
		}
		r.preferJSON(&p, chosen)
		err = cmp.Or(err, r.addPiece(&p, t, c))
		if form := p.readAs(); !slices.Contains(readAs, form) {
			readAs = append(readAs, form)
		}
	}
	if len(passedOver) > 0 {
		readAs = append(readAs, "the output of "+checks.Plural(len(passedOver), "other request")+" was not judged")
	}
	r.sources = append(r.sources, c.source)
	c.source.ReadAs = strings.Join(readAs, "; ")
	tidy(t)
	r.repeats.drop(t, c.source)
	r.merge(c.Name, t)
	return err
}

// addPiece adds a piece that has been assigned. What is wrong with it becomes a
// finding if it has a role, and otherwise the error.
func (r *reader) addPiece(p *piece, t *checks.Transcript, c *contents) error {
	role := cmp.Or(p.role, c.Role)
	shown := p.exchange()
	if shown != nil && p.isKnownCall() && (p.wrong == nil || p.wrong.Other) {
		role = shown.Role
	} else if p.wrong != nil {
		if role == "" {
			return p.wrong.err(c.Name)
		}
		shown = nil
	}
	if p.wrong != nil {
		p.body = cmp.Or(p.body, &checks.Body{Source: c.source, Locate: func(wire.Span) wire.Span { return wire.Span{} }})
		p.body.Defect = p.wrong.defect(p.body)
	}
	if p.body != nil && c.placed < maxPlaced && placeSyntaxError(p.body) {
		c.placed++
	}
	if shown != nil && !p.isKnownCall() && t.Contract == r.first.Name {
		shown.Role = r.first.Fallback.Carriers[role]
		shown.Label = shown.Role
	}
	if shown != nil && p.isKnownCall() {
		t.Exchanges = append(t.Exchanges, shown)
	} else {
		t.Documents = append(t.Documents, &checks.Document{Role: role, Body: p.body})
	}
	return nil
}

func (r *reader) addRecording(c *contents) error {
	p, t := c.pieces[0], c.calls
	total := len(t.Exchanges) + len(t.Sockets)
	isOffered := slices.ContainsFunc(r.protocols, func(p *checks.Protocol) bool { return p.Name == t.Contract })
	var w *Wrong
	switch {
	case t.Contract != "" && !isOffered:
		w = &Wrong{
			What: "a run of the contract " + wire.Quote(t.Contract) + ", not of " + r.t.Contract,
			Fix:  "Leave the choice of the contract to the content.",
		}
	case len(c.claims) == 0 || c.Role != "" && !r.holdsRole(t, c.Role):
		w = r.nameUnjudged(p, t, c.Role)
	case p.recording.Saved && r.savedRun != "":
		return fmt.Errorf("%s and %s are both saved runs, each with a verdict of its own. Open one at a time", r.savedRun, c.Name)
	}
	if w != nil {
		return r.addPiece(&piece{wrong: w}, r.t, c)
	}
	tidy(t)
	if p.recording.Saved {
		r.merge(c.Name, t)
		r.savedRun = c.Name
		r.restore(t)
		for _, input := range p.recording.Inputs {
			r.sources = append(r.sources, &checks.Source{Name: input.Name, ReadAs: input.ReadAs})
		}
		return nil
	}
	c.source.ReadAs = p.readAs()
	if judged := len(t.Exchanges) + len(t.Sockets); judged < total {
		c.source.ReadAs += fmt.Sprintf(", with %d of its %d requests judged: the others are unrelated, or may be probes", judged, total)
	}
	r.repeats.drop(t, c.source)
	r.merge(c.Name, t)
	r.sources = append(r.sources, c.source)
	return nil
}

// holdsRole reports whether a transcript has a document of a role, or an exchange that carries one.
func (r *reader) holdsRole(t *checks.Transcript, role string) bool {
	return len(t.ByRole(r.first.Fallback.Carriers[role])) > 0 ||
		slices.ContainsFunc(t.Documents, func(d *checks.Document) bool { return d.Role == role })
}

// nameUnjudged names a recording that has nothing to judge, or nothing of the fixed role.
func (r *reader) nameUnjudged(p piece, t *checks.Transcript, fixed string) *Wrong {
	w := &Wrong{
		What: p.readAs() + " with no call that hostcheck can judge",
		Fix:  "Start recording before the first call to the host, and export the HAR with its content.",
	}
	if fixed != "" {
		w.What = p.readAs() + " that does not hold " + r.first.Fallback.Describe(fixed)
	}
	if slices.ContainsFunc(t.Exchanges, func(x *checks.Exchange) bool { return x.Response != nil && x.Response.Status == 401 }) {
		w.Fix = "It shows HTTP 401: record the calls again, with the bearer token that the host expects."
	}
	return w
}
