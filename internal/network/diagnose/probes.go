package diagnose

import (
	"cmp"
	"context"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"hostcheck/checks"
	"hostcheck/internal/engine"
)

// The browser's build does without net/http, and so without its names for these.
const methodGet, methodPost, methodDelete = "GET", "POST", "DELETE"

// patience is how long one probe may take.
const patience = 5 * time.Second

// probing sends probes to one URL of the host. None has a body or names a
// session, so none can open, feed or close one.
type probing struct {
	*Diagnosis
	ctx    context.Context
	prober Prober
	run    *checks.Transcript
	token  string
	url    string
	slow   bool // a probe got no answer in time, so no more are sent
}

// ask sends a probe, unless it was sent before.
func (p *probing) ask(name string, probe Probe) bool {
	if i := slices.IndexFunc(p.Steps, func(s Step) bool { return s.Probe == name }); i >= 0 {
		return p.Steps[i].Passed
	}
	if p.slow || p.ctx.Err() != nil {
		return false
	}
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	probe.Method, probe.URL = cmp.Or(probe.Method, methodGet), p.url
	passed := p.prober.Probe(ctx, probe)
	p.Steps, p.slow = append(p.Steps, Step{name, passed}), !passed && ctx.Err() != nil
	return passed
}

func bearer(token string) checks.Header {
	return checks.Header{{Name: "Authorization", Value: "Bearer " + token}}
}

func (p *probing) ours() checks.Header {
	token, _ := engine.CleanToken(p.token) // the run has accepted it
	return bearer(cmp.Or(token, "hostcheck-placeholder"))
}

func (p *probing) listening() bool {
	return p.ask("GET without reading the answer", Probe{NoCORS: true})
}
func (p *probing) plain() bool { return p.ask("GET with no headers", Probe{}) }
func (p *probing) authorised() bool {
	return p.ask("GET with the bearer", Probe{Header: p.ours()})
}

func (p *probing) wrongBearer() bool {
	return p.ask("GET with a wrong bearer", Probe{Header: bearer(checks.WrongToken)})
}

// typed has the preflight of a POST with a body, and is only a GET.
func (p *probing) typed(header checks.Header) bool {
	header = append(header, checks.HeaderField{Name: "Content-Type", Value: "application/msgpack"})
	return p.ask("GET with a Content-Type", Probe{Header: header})
}

// allows tries a method on a route that has no such method. A host with CORS on every route refuses it readably.
func (p *probing) allows(method string) bool {
	return p.ask(method+" "+p.ProbeRoute()+" with no body", Probe{Method: method, Header: p.ours()})
}

// answered reports whether the run got an answer to a request with a method, or ("") with any.
func (p *probing) answered(method string) bool {
	return slices.ContainsFunc(p.run.Exchanges, func(x *checks.Exchange) bool {
		return x.Response != nil && (method == "" || x.Request.Method == method)
	})
}

func (p *probing) exchange(x *checks.Exchange) (Kind, []Cause) {
	noCORS := p.Contract.Page.NoCORS != ""
	p.url = p.URL + p.ProbeRoute()
	switch {
	case x.Via == checks.ViaRelay:
		return RelayDown, nil
	case p.Page.Policy:
		return Forbidden, []Cause{ContentPolicy}
	case !p.listening() && !p.plain() && !p.authorised():
		return p.silence(p.answered(""))
	case isAuthProbe(x):
		return Withheld, []Cause{BareRefusal}
	case noCORS && p.answered(""):
		return Withheld, []Cause{BareError, Dropped}
	case noCORS && !p.plain():
		return Withheld, []Cause{relayOnly(p.Contract.Protocol)}
	case !p.authorised():
		return Withheld, p.bearerCauses()
	case noCORS && !p.typed(p.ours()):
		return Withheld, []Cause{ContentTypeHeader}
	case noCORS || x.Request.Method == methodGet:
		return Withheld, []Cause{BareError, Dropped}
	}
	causes := p.sessionCauses(x.Request.Method)
	if slices.ContainsFunc(p.run.Exchanges, func(x *checks.Exchange) bool { return isAuthProbe(x) && isBlocked(x.Failure) }) {
		causes = append(causes, BareRefusal)
	}
	return Withheld, causes
}

// bearerCauses are the causes when a host is up and a GET with the bearer is blocked.
func (p *probing) bearerCauses() []Cause {
	switch {
	case !p.plain():
		return []Cause{NoCORS, AuthFirst, Redirect, BareError}
	case p.wrongBearer():
		return []Cause{BareError, Dropped}
	case p.typed(nil):
		return []Cause{AuthorizationHeader}
	}
	return []Cause{AuthFirst, AuthorizationHeader}
}

// sessionCauses are the causes when the probed route can be read and a POST or DELETE cannot.
func (p *probing) sessionCauses(method string) []Cause {
	posted := p.answered(methodPost)
	switch {
	case !posted && !p.typed(p.ours()):
		return []Cause{ContentTypeHeader}
	case p.allows(method):
		return []Cause{BareError, Dropped}
	case method == methodDelete && p.allows(methodPost):
		return []Cause{DeleteMethod}
	// From here on CORS may be set route by route, and then one route says nothing of another.
	case method == methodDelete:
		return []Cause{DeleteMethod, RouteLeftOut, BareError}
	case !posted:
		return []Cause{PostMethod, RouteLeftOut, BareError}
	}
	return []Cause{BareError, RouteLeftOut, Dropped}
}

func (p *probing) socket(s *checks.Socket) (Kind, []Cause) {
	p.url = p.URL
	if rest, isSocket := strings.CutPrefix(p.URL, "ws"); isSocket {
		p.url = "http" + rest
	}
	opened := slices.ContainsFunc(p.run.Sockets, func(s *checks.Socket) bool { return s.Opened })
	switch {
	case s.Via == checks.ViaRelay:
		return RelayDown, nil
	case p.Page.Policy:
		return Forbidden, []Cause{ContentPolicy}
	case !p.listening():
		return p.silence(opened)
	case opened:
		return Handshake, []Cause{OneClient}
	case p.Keyed:
		return Handshake, []Cause{NeedsKey, NoSocket, SocketRefused}
	}
	return Handshake, []Cause{NoSocket, SocketRefused}
}

// silence gives the causes when not even a probe that needs no CORS is answered.
func (p *probing) silence(answeredBefore bool) (Kind, []Cause) {
	if answeredBefore {
		return Stopped, []Cause{Crashed}
	}
	if hasBadPort(p.url) {
		return Forbidden, []Cause{BadPort}
	}
	secure := strings.HasPrefix(p.url, "https:")
	mixed := !secure && strings.HasPrefix(p.Page.Origin, "https:")
	// A page needs leave only to reach nearer than where it came from. A file is on this machine.
	guarded := p.Page.Origin != "null" && nearness(p.url) > nearness(p.Page.Origin)
	switch {
	case mixed && nearness(p.url) != loopback && p.Page.Permission != "granted":
		return Forbidden, []Cause{MixedContent}
	case guarded && p.Page.Permission == "denied" && nearness(p.Page.Origin) == public:
		return Forbidden, []Cause{LocalNetwork}
	}
	causes := []Cause{Down}
	// Browsers differ on whether a page on the local network needs the permission at all.
	if guarded && (p.Page.Permission == "prompt" || p.Page.Permission == "denied") {
		causes = append(causes, LocalNetwork)
	}
	if mixed && p.Page.Permission == "" { // WebKit, which has no such permission, blocks even loopback
		causes = append(causes, MixedContent)
	}
	if secure {
		causes = append(causes, Certificate)
	}
	return Silent, append(causes, ResourcePolicy)
}

// How near to the browser an address is.
const (
	public = iota
	local
	loopback
)

func nearness(address string) int {
	parsed, err := url.Parse(address)
	if err != nil {
		return public
	}
	name := strings.ToLower(parsed.Hostname())
	ip, _ := netip.ParseAddr(name) // a name gives the zero address, which is neither
	switch {
	case ip.IsLoopback() || ip.IsUnspecified() || strings.HasSuffix("."+name, ".localhost"):
		return loopback
	case ip.IsPrivate() || ip.IsLinkLocalUnicast() || strings.HasSuffix(name, ".local"):
		return local
	}
	return public
}

// PermissionName is the browser's permission that guards a URL, or "".
func PermissionName(address string) string {
	return [...]string{local: "local-network", loopback: "loopback-network"}[nearness(address)]
}
