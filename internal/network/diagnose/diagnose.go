// Package diagnose says why a browser could not ask a host. fetch gives the
// same error for every cause, so a series of harmless probes tells them apart.
package diagnose

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"hostcheck/checks"
	"hostcheck/internal/engine"
)

// Prober sends probes from the page's origin.
type Prober interface {
	// Probe reports whether fetch resolved, whatever the status.
	Probe(ctx context.Context, p Probe) bool
}

// Probe is a request with no body.
type Probe struct {
	Method, URL string
	Header      checks.Header
	// NoCORS asks for mode "no-cors", which shows only that something answered.
	NoCORS bool
}

// Page is what the page knows of its own situation.
type Page struct {
	// Origin is the page's origin, which is "null" for a file.
	Origin string
	// Permission is the state of the permission that [PermissionName] names, or "".
	Permission string
	// Policy is true if the page's Content-Security-Policy refused a connection.
	Policy bool
	// Relay is the URL that the dev server relays to, or "".
	Relay string
	// Detecting is true if no contract was chosen. That of a run that got no answer is then only a guess.
	Detecting bool
}

// Kind is how far a request got.
type Kind int

// The kinds of diagnosis.
const (
	Silent    Kind = iota // nothing answered
	Stopped               // the host answered, and now does not
	Forbidden             // the browser would not send the request
	Withheld              // the host answers, and the browser will not show it
	Handshake             // something answers HTTP, and no WebSocket opens
	RelayDown             // the relay failed
)

// Step is a probe that was sent, and whether it got through.
type Step struct {
	Probe  string
	Passed bool
}

// Diagnosis is why a run was blocked.
type Diagnosis struct {
	Kind Kind
	// Causes are those that fit the probes, the likeliest first.
	Causes []Cause
	Steps  []Step
	// Request is the label of the request that was blocked, and Failure is what its transport said.
	Request, Failure string
	// SessionLeft is true if the request that closes a session was blocked.
	SessionLeft bool

	Page     Page
	URL      string
	Options  checks.Options
	Contract engine.Contract
	// Default is true if the command takes that contract when none is named.
	Default bool
	// Keyed is true if the user gave a token or key.
	Keyed bool
}

// Run diagnoses a finished live run of the engine's. It returns nil if nothing was blocked, or if ctx ends.
func Run(ctx context.Context, e *engine.Engine, prober Prober, page Page, t *checks.Transcript, token string) *Diagnosis {
	contract, err := e.Find(t.Contract)
	if err != nil {
		return nil
	}
	d := &Diagnosis{
		Page: page, URL: t.URL, Options: t.Options, Keyed: token != "",
		Contract: contract, Default: contract.Protocol == e.Contracts[0].Protocol,
	}
	probes := &probing{Diagnosis: d, ctx: ctx, prober: prober, run: t, token: token}
	x, socket := blockedExchange(t), slices.IndexFunc(t.Sockets, func(s *checks.Socket) bool { return isBlocked(s.Failure) })
	switch {
	case ctx.Err() != nil:
		return nil
	case socket >= 0:
		d.Request, d.Failure = t.Sockets[socket].Label, t.Sockets[socket].Failure.Message
		d.Kind, d.Causes = probes.socket(t.Sockets[socket])
	case x == nil:
		return nil
	default:
		d.Request, d.Failure = x.Label, x.Failure.Message
		d.SessionLeft = slices.ContainsFunc(t.Exchanges, func(x *checks.Exchange) bool {
			return x.Request.Method == methodDelete && isBlocked(x.Failure)
		})
		d.Kind, d.Causes = probes.exchange(x)
	}
	if probes.slow {
		d.Kind, d.Causes = Silent, []Cause{Busy}
	}
	if ctx.Err() != nil {
		return nil
	}
	return d
}

func isBlocked(f *checks.Failure) bool { return f != nil && f.Kind == checks.Blocked }

// isAuthProbe reports whether a request was sent to be refused for its bearer.
func isAuthProbe(x *checks.Exchange) bool {
	return x.Bearer == checks.BearerNone || x.Bearer == checks.BearerWrong
}

// blockedExchange is the first blocked request. A probe of the bearer counts only if no other was blocked.
func blockedExchange(t *checks.Transcript) (found *checks.Exchange) {
	for _, x := range t.Exchanges {
		if isBlocked(x.Failure) && (found == nil || isAuthProbe(found) && !isAuthProbe(x)) {
			found = x
		}
	}
	return found
}

// ProbeRoute is the route that the probes of an HTTP host go to.
func (d *Diagnosis) ProbeRoute() string {
	if d.Contract.Page.ProbeRoute == "" && len(d.Contract.Routes) > 0 {
		return d.Contract.Routes[0]
	}
	return d.Contract.Page.ProbeRoute
}

// Headline says in a few words what happened.
func (d *Diagnosis) Headline() string {
	switch d.Kind {
	case Silent:
		return "nothing answered at " + d.URL
	case Stopped:
		return "the host stopped answering at " + d.Request
	case Forbidden:
		if slices.Contains(d.Causes, BadPort) {
			return "the browser would not let this page call port " + strconv.Itoa(port(d.URL))
		}
		return "the browser would not let this page call " + d.URL
	case Handshake:
		return "something answers at " + d.URL + ", but no WebSocket opened"
	case RelayDown:
		return d.Failure
	}
	return "the host is up, but the browser blocked a request (" + d.Request + ")"
}

// Summary is the whole diagnosis as one line, for a report's error.
func (d *Diagnosis) Summary() string {
	if len(d.Causes) == 0 {
		return d.Headline()
	}
	titles := make([]string, len(d.Causes))
	for i, cause := range d.Causes {
		titles[i] = cause.Title
	}
	return d.Headline() + ": " + strings.Join(titles, "; or ")
}
