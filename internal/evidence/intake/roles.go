package intake

import (
	"cmp"
	"fmt"
	"slices"

	"hostcheck/checks"
	"hostcheck/checks/modelhost"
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
	if p.wrong == nil && recognised == "" && fixed == "" && p.call == nil {
		p.wrong = nameUnrelatedJSON(p.body.Value())
	}
	if p.wrong != nil {
		p.role = ""
		return !p.wrong.other
	}
	if p.role = cmp.Or(fixed, recognised, guessRole(*p)); p.role == "" {
		p.wrong = &wrong{what: "the answer to a close, which shows nothing without its status", fix: "Capture it with curl -i.", other: true}
	}
	isBroken := !p.body.Value().Exists() && (hasStatus || p.startsAsMessage())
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
