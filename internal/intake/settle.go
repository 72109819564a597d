package intake

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/checks/modelhost"
	"hostcheck/contract/wire"
	"hostcheck/internal/har"
)

func recorded(form string, t *checks.Transcript) piece {
	return piece{forms: []string{form}, recording: &har.File{Transcript: t}}
}

// name notes what a piece is, if that is plain without asking a protocol.
func (p *piece) name() {
	switch {
	case p.recording != nil || p.wrong != nil:
	case p.body == nil:
		p.wrong = &wrong{what: "the status and headers of a reply, with no body", fix: "Capture both in one file, with curl -i -o FILE."}
	default:
		p.wrong = nameFile(p.body)
	}
}

// exchange is the piece's call if the paste shows its status, or nil. A body
// that was damaged on its way here is left out, so that the host is not blamed.
func (p *piece) exchange() *checks.Exchange {
	if p.call == nil || p.call.Response == nil {
		return nil
	}
	if p.wrong == nil || p.wrong.other {
		p.call.Response.Body = p.body
	}
	return p.call
}

func (p *piece) adopted() bool { return p.call != nil && (p.call.Role != "" || p.call.Label != "") }

// readAs words the forms from the inside out, as in "hex in a Markdown code block".
func (p *piece) readAs() string {
	var names []string
	for _, name := range slices.Backward(p.forms) {
		said := name == terminalName && slices.ContainsFunc(names, func(inner string) bool { return strings.HasSuffix(inner, " output") })
		if name != "" && !said {
			names = append(names, name)
		}
	}
	return strings.Join(names, " in ")
}

// settle adds an input to the transcript of the chosen protocol.
func (r *reader) settle(c *contents, chosen *checks.Protocol, all []*contents) error {
	if err := mixed(c, chosen, all); err != nil {
		return err
	}
	if c.pieces[0].recording != nil {
		return r.settleRecording(c)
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
		if len(sure) > 1 && p.adopted() && p.call.Response.Body == nil {
			p.wrong = nil // its status is still evidence
		}
		err = cmp.Or(err, p.addTo(t, c))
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
	r.merge(c.Name, t)
	return err
}

// interest ranks the outputs of a paste that shows no message, to pick the one to speak of.
func (p *piece) interest() int {
	switch {
	case p.wrong == nil:
		return 3
	case p.call != nil:
		return 2
	case strings.HasPrefix(p.wrong.what, "text "), p.wrong.what == "empty":
		return 0
	}
	return 1
}

// assign gives a piece its role, or says what is wrong with it. It reports
// whether the piece is surely meant as a message, sound or not.
func (r *reader) assign(p *piece, chosen *checks.Protocol, fixed string) bool {
	if p.adopted() {
		if p.wrong != nil && p.call.Response.Status/100 != 2 && p.call.Response.Body == nil {
			p.wrong = nil // the status is the finding
		}
		if fixed != "" && p.call.Role != exchangeRoles[fixed] {
			p.wrong, p.call = otherRole(p.call.Role, fixed), nil
			return false
		}
		return true
	}
	if p.call != nil && p.call.Response != nil && p.call.Response.Status/100 != 2 {
		if p.wrong = nil; fixed == "" || p.call.Bearer == checks.BearerNone && p.call.Response.Status == 401 {
			p.wrong = nameStatus(p.call)
		}
		p.role = fixed
		return false
	}
	if p.wrong != nil {
		if p.wrong.mistyped && chosen == modelhost.Protocol {
			p.role = cmp.Or(fixed, guessRole(*p))
		}
		return !p.wrong.other && p.body != nil
	}
	for _, protocol := range slices.Concat([]*checks.Protocol{chosen}, r.protocols) {
		if p.role == "" && akin(protocol, chosen) {
			p.role = protocol.Recognise(p.body)
		}
	}
	if chosen == modelhost.Protocol {
		return p.assignToModelHost(fixed)
	}
	if p.role == "" {
		p.wrong = cmp.Or(nameText(p.body), nameUnknown(p.body, chosen))
	}
	return p.role != ""
}

func (p *piece) assignToModelHost(fixed string) bool {
	recognised, hasStatus := p.role, p.call != nil && p.call.Response != nil
	if recognised == "" {
		p.wrong = nameText(p.body)
	}
	if p.wrong == nil {
		p.wrong = nameMessage(p.body.Value(), recognised, fixed)
	}
	if p.wrong != nil {
		p.role = ""
		return !p.wrong.other
	}
	if p.role = cmp.Or(fixed, recognised, guessRole(*p)); p.role == "" {
		p.wrong = &wrong{what: "the answer to a close, which shows nothing without its status", fix: "Capture it with curl -i.", other: true}
	}
	isBroken := !p.body.Value().Exists() && (hasStatus || isMap(p.body.Data) || starts(trimmed(p.body.Data), "{"))
	return recognised != "" || isBroken || p.role != "" && p.call != nil && p.call.Request.URL != ""
}

// nameStatus names an error reply that cannot be judged, since it may have been the right answer to its request.
func nameStatus(x *checks.Exchange) *wrong {
	w := &wrong{what: fmt.Sprintf("an HTTP %d reply", x.Response.Status), other: true}
	if body := x.Body(); body != nil {
		w.quote = cmp.Or(body.Value().Get("error", "code").Text(), body.Value().Get("detail").Text(), title(body.Data))
		if starts(trimmed(body.Data), "<") {
			w.what += " with an HTML error page"
		}
	}
	switch status := x.Response.Status; {
	case status == 401 || status == 403:
		w.what, w.fix = w.what+", which refuses the bearer or its absence", `Capture it again, with -H "Authorization: Bearer $TOKEN".`
	case status/100 == 3:
		w.what, w.fix, w.quote = w.what+", a redirect", "Ask at the URL that it leads to. A run follows no redirect.", x.Response.Header.Get("Location")
	case x.Request.URL == "":
		w.what += " to a request that the paste does not show"
		w.fix = "Paste the command too, or give the file with --healthz-file or --answer-file."
	default:
		w.what += " to a request that may not have been a valid call"
		w.fix = "Remove the cause that the host names, and capture the reply again."
	}
	return w
}

func nameUnknown(body *checks.Body, chosen *checks.Protocol) *wrong {
	w := &wrong{what: "no message of the " + chosen.Name + " contract", fix: "Check the files of one contract at a time, or leave the choice to their content.", other: true}
	if _, err := body.Parse(body.Format()); err != nil {
		w.what, w.fix = w.what+": it is "+err.Error(), fixSaveBytes
	}
	return w
}

// addTo adds a piece that has been assigned. What is wrong with it becomes a
// finding if it has a role, and otherwise the error.
func (p *piece) addTo(t *checks.Transcript, c *contents) error {
	role := cmp.Or(p.role, c.Role)
	shown := p.exchange()
	if shown != nil && (shown.Role != "" || shown.Label != "") && (p.wrong == nil || p.wrong.other) {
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
	if shown != nil && !p.adopted() && t.Contract == modelhost.Protocol.Name {
		shown.Role, shown.Label = exchangeRoles[role], exchangeRoles[role]
	}
	if shown != nil && p.adopted() {
		t.Exchanges = append(t.Exchanges, shown)
	} else {
		t.Documents = append(t.Documents, &checks.Document{Role: role, Body: p.body})
	}
	return nil
}

func (r *reader) settleRecording(c *contents) error {
	p, t := c.pieces[0], c.calls
	total := len(t.Exchanges) + len(t.Sockets)
	var w *wrong
	switch {
	case t.Contract != "" && t.Contract != r.t.Contract && !slices.ContainsFunc(r.protocols, func(p *checks.Protocol) bool { return p.Name == t.Contract }):
		w = &wrong{what: "a run of the contract " + wire.Quote(t.Contract) + ", not of " + r.t.Contract, fix: "Leave the choice of the contract to the content."}
	case len(c.claims) == 0 || c.Role != "" && len(t.ByRole(exchangeRoles[c.Role])) == 0 && !slices.ContainsFunc(t.Documents, func(d *checks.Document) bool { return d.Role == c.Role }):
		w = nameUnjudged(p, t, c.Role)
	case p.recording.Saved && r.savedRun != "":
		return fmt.Errorf("%s and %s are both saved runs, each with a verdict of its own. Open one at a time", r.savedRun, c.Name)
	}
	if w != nil {
		return (&piece{wrong: w}).addTo(r.t, c)
	}
	tidy(t)
	r.merge(c.Name, t)
	if p.recording.Saved {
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
	r.sources = append(r.sources, c.source)
	return nil
}

// nameUnjudged names a recording that has nothing to judge, or nothing of the fixed role.
func nameUnjudged(p piece, t *checks.Transcript, fixed string) *wrong {
	w := &wrong{what: p.readAs() + " with no call that hostcheck can judge", fix: "Start recording before the first call to the host, and export the HAR with its content."}
	if fixed != "" {
		w.what = p.readAs() + " that does not hold " + describeRole(fixed)
	}
	if slices.ContainsFunc(t.Exchanges, func(x *checks.Exchange) bool { return x.Response != nil && x.Response.Status == 401 }) {
		w.fix = "It shows HTTP 401: record the calls again, with the bearer token that the host expects."
	}
	return w
}
