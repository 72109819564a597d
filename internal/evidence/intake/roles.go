package intake

import (
	"cmp"
	"fmt"
	"slices"

	"hostcheck/checks"
)

// interest ranks the outputs of a paste that shows no message, to pick the one to speak of.
func (p *piece) interest() int {
	switch {
	case p.wrong == nil:
		return 3
	case p.call != nil:
		return 2
	case p.wrong.vague:
		return 0
	}
	return 1
}

// assign gives a piece its role, or says what is wrong with it. It reports
// whether the piece is surely meant as a message, sound or not.
func (r *reader) assign(p *piece, chosen *checks.Protocol, fixed string) bool {
	if p.isKnownCall() {
		if p.wrong != nil && p.call.Response.Status/100 != 2 && p.call.Response.Body == nil {
			p.wrong = nil // the status is the finding
		}
		if fixed != "" && p.call.Role != r.first.Fallback.Carriers[fixed] {
			p.wrong, p.call = r.otherRole(p.call.Role, fixed), nil
			return false
		}
		return true
	}
	if p.call != nil && p.call.Response != nil && p.call.Response.Status/100 != 2 {
		p.wrong = nil
		if fixed == "" || p.call.Bearer == checks.BearerNone && p.call.Response.Status == 401 {
			p.wrong = nameStatus(p.call)
		}
		p.role = fixed
		return false
	}
	if p.wrong != nil {
		if p.wrong.mistyped && chosen == r.first.Protocol {
			p.role = cmp.Or(fixed, r.guessRole(p))
		}
		return !p.wrong.Other && p.body != nil
	}
	for _, protocol := range slices.Concat([]*checks.Protocol{chosen}, r.protocols) {
		if p.role == "" && akin(protocol, chosen) {
			p.role = protocol.Recognise(p.body)
		}
	}
	if chosen == r.first.Protocol {
		return r.assignToDefault(p, fixed)
	}
	if p.role == "" {
		p.wrong = cmp.Or(nameText(p.body), nameUnknown(p.body, chosen))
	}
	return p.role != ""
}

// assignToDefault is assign for the contract that also judges what none recognises.
func (r *reader) assignToDefault(p *piece, fixed string) bool {
	recognised, hasStatus := p.role, p.call != nil && p.call.Response != nil
	if recognised == "" {
		p.wrong = nameText(p.body)
	}
	if recognised != "" && fixed != "" && recognised != fixed {
		p.wrong = r.otherRole(recognised, fixed)
	}
	if p.wrong == nil {
		p.wrong = r.first.Fallback.Name(p.body.Value(), recognised, fixed)
	}
	if p.wrong == nil && recognised == "" && fixed == "" && p.call == nil {
		p.wrong = r.nameUnrelatedJSON(p.body.Value())
	}
	if p.wrong != nil {
		p.role = ""
		return !p.wrong.Other
	}
	p.role = cmp.Or(fixed, recognised, r.guessRole(p))
	if p.role == "" {
		p.wrong = &Wrong{
			What: "the answer to a close, which shows nothing without its status",
			Fix:  "Capture it with curl -i.", Other: true,
		}
	}
	isBroken := !p.body.Value().Exists() && (hasStatus || p.startsAsMessage())
	return recognised != "" || isBroken || p.role != "" && p.call != nil && p.call.Request.URL != ""
}

func (r *reader) guessRole(p *piece) string {
	var request checks.Request
	if p.call != nil {
		request = p.call.Request
	}
	return r.first.Fallback.Guess(p.body, request)
}

func (r *reader) otherRole(found, wanted string) *Wrong {
	describe := r.first.Fallback.Describe
	return &Wrong{
		What: describe(found) + ", not " + describe(wanted),
		Fix:  "Give it as a plain file argument, and its content decides what it is.", Other: true,
	}
}

// nameStatus names an error reply that cannot be judged, since it may have been the right answer to its request.
func nameStatus(x *checks.Exchange) *Wrong {
	w := &Wrong{What: fmt.Sprintf("an HTTP %d reply", x.Response.Status), Other: true}
	if body := x.Body(); body != nil {
		w.Quote = cmp.Or(body.Value().Get("error", "code").Text(), body.Value().Get("detail").Text(), title(body.Data))
		if starts(trimmed(body.Data), "<") {
			w.What += " with an HTML error page"
		}
	}
	switch status := x.Response.Status; {
	case status == 401 || status == 403:
		w.What, w.Fix = w.What+", which refuses the bearer or its absence", `Capture it again, with -H "Authorization: Bearer $TOKEN".`
	case status/100 == 3:
		w.What, w.Fix, w.Quote = w.What+", a redirect", "Ask at the URL that it leads to. A run follows no redirect.", x.Response.Header.Get("Location")
	case x.Request.URL == "":
		w.What += " to a request that the paste does not show"
		w.Fix = "Paste the command too, or give the file with --healthz-file or --answer-file."
	default:
		w.What += " to a request that may not have been a valid call"
		w.Fix = "Remove the cause that the host names, and capture the reply again."
	}
	return w
}

func nameUnknown(body *checks.Body, chosen *checks.Protocol) *Wrong {
	w := &Wrong{
		What: "no message of the " + chosen.Name + " contract",
		Fix:  "Check the files of one contract at a time, or leave the choice to their content.", Other: true,
	}
	if _, err := body.Parse(body.Format()); err != nil {
		w.What, w.Fix = w.What+": it is "+err.Error(), fixSaveBytes
	}
	return w
}
