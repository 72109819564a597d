package intake

import (
	"strings"

	"hostcheck/checks"
)

// noteBearers says which bearer each recorded request had: one that the host served, a wrong one, or none.
func noteBearers(t *checks.Transcript) {
	sent := map[*checks.Exchange]string{}
	served := map[string]bool{}
	for _, x := range t.Exchanges {
		if value := x.Request.Header.Get("Authorization"); value != "" {
			sent[x] = strings.TrimSpace(value[strings.IndexByte(value, ' ')+1:])
			if x.Response != nil && x.Response.Status != 401 && x.Response.Status != 403 && sent[x] != checks.WrongToken {
				served[sent[x]] = true
			}
		}
	}
	for _, x := range t.Exchanges {
		switch token, hasOne := sent[x]; {
		case x.Bearer != checks.BearerUnknown || len(sent) == 0: // Chromium leaves the header out of a HAR by default
		case !hasOne && len(x.Request.Header) > 0:
			x.Bearer = checks.BearerNone
		case !hasOne:
		case token == checks.WrongToken || len(served) > 0 && !served[token] && x.Response != nil:
			x.Bearer = checks.BearerWrong
		default:
			x.Bearer = checks.BearerOurs
		}
	}
}
