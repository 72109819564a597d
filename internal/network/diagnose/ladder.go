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

// ladder sends probes to one URL of the host. None has a body or names a
// session, so none can open, feed or close one.
type ladder struct {
	*Diagnosis
	ctx    context.Context
	prober Prober
	run    *checks.Transcript
	token  string
	url    string
	slow   bool // a probe got no answer in time, so no more are sent
}

// ask sends a probe, unless it was sent before.
func (l *ladder) ask(name string, p Probe) bool {
	if i := slices.IndexFunc(l.Steps, func(s Step) bool { return s.Probe == name }); i >= 0 {
		return l.Steps[i].Passed
	}
	if l.slow || l.ctx.Err() != nil {
		return false
	}
	ctx, cancel := context.WithTimeout(l.ctx, patience)
	defer cancel()
	p.Method, p.URL = cmp.Or(p.Method, methodGet), l.url
	passed := l.prober.Probe(ctx, p)
	l.Steps, l.slow = append(l.Steps, Step{name, passed}), !passed && ctx.Err() != nil
	return passed
}

func bearer(token string) checks.Header {
	return checks.Header{{Name: "Authorization", Value: "Bearer " + token}}
}

func (l *ladder) ours() checks.Header {
	token, _ := engine.CleanToken(l.token) // the run has accepted it
	return bearer(cmp.Or(token, "hostcheck-placeholder"))
}

func (l *ladder) listening() bool {
	return l.ask("GET without reading the answer", Probe{NoCORS: true})
}
func (l *ladder) plain() bool { return l.ask("GET with no headers", Probe{}) }
func (l *ladder) authorised() bool {
	return l.ask("GET with the bearer", Probe{Header: l.ours()})
}

func (l *ladder) wrongBearer() bool {
	return l.ask("GET with a wrong bearer", Probe{Header: bearer(checks.WrongToken)})
}

// typed has the preflight of a POST with a body, and is only a GET.
func (l *ladder) typed(header checks.Header) bool {
	return l.ask("GET with a Content-Type", Probe{Header: append(header, checks.HeaderField{Name: "Content-Type", Value: "application/msgpack"})})
}

// allows tries a method on a route that has no such method. A host with CORS on every route refuses it readably.
func (l *ladder) allows(method string) bool {
	return l.ask(method+" /healthz with no body", Probe{Method: method, Header: l.ours()})
}

// answered reports whether the run got an answer to a request with a method, or ("") with any.
func (l *ladder) answered(method string) bool {
	return slices.ContainsFunc(l.run.Exchanges, func(x *checks.Exchange) bool {
		return x.Response != nil && (method == "" || x.Request.Method == method)
	})
}

func (l *ladder) exchange(x *checks.Exchange) (Kind, []Cause) {
	benchkit := l.Contract == "benchkit"
	l.url = l.URL + "/healthz"
	if benchkit {
		l.url = l.URL + "/rpc"
	}
	switch {
	case x.Via == checks.ViaRelay:
		return RelayDown, nil
	case l.Page.Policy:
		return Forbidden, []Cause{ContentPolicy}
	case !l.listening() && !l.plain() && !l.authorised():
		return l.silence(l.answered(""))
	case isAuthProbe(x):
		return Withheld, []Cause{BareRefusal}
	case benchkit && l.answered(""):
		return Withheld, []Cause{BareError, Dropped}
	case benchkit && !l.plain():
		return Withheld, []Cause{Benchkit}
	case !l.authorised():
		return Withheld, l.bearerCauses()
	case benchkit && !l.typed(l.ours()):
		return Withheld, []Cause{ContentTypeHeader}
	case benchkit || x.Request.Method == methodGet:
		return Withheld, []Cause{BareError, Dropped}
	}
	causes := l.sessionCauses(x.Request.Method)
	if slices.ContainsFunc(l.run.Exchanges, func(x *checks.Exchange) bool { return isAuthProbe(x) && isBlocked(x.Failure) }) {
		causes = append(causes, BareRefusal)
	}
	return Withheld, causes
}

// bearerCauses are the causes when a host is up and a GET with the bearer is blocked.
func (l *ladder) bearerCauses() []Cause {
	switch {
	case !l.plain():
		return []Cause{NoCORS, AuthFirst, Redirect, BareError}
	case l.wrongBearer():
		return []Cause{BareError, Dropped}
	case l.typed(nil):
		return []Cause{AuthorizationHeader}
	}
	return []Cause{AuthFirst, AuthorizationHeader}
}

// sessionCauses are the causes when /healthz can be read and a POST or DELETE cannot.
func (l *ladder) sessionCauses(method string) []Cause {
	posted := l.answered(methodPost)
	switch {
	case !posted && !l.typed(l.ours()):
		return []Cause{ContentTypeHeader}
	case l.allows(method):
		return []Cause{BareError, Dropped}
	case method == methodDelete && l.allows(methodPost):
		return []Cause{DeleteMethod}
	// From here on CORS may be set route by route, and then /healthz says nothing of another route.
	case method == methodDelete:
		return []Cause{DeleteMethod, RouteLeftOut, BareError}
	case !posted:
		return []Cause{PostMethod, RouteLeftOut, BareError}
	}
	return []Cause{BareError, RouteLeftOut, Dropped}
}

func (l *ladder) socket(s *checks.Socket) (Kind, []Cause) {
	l.url = l.URL
	if rest, isSocket := strings.CutPrefix(l.URL, "ws"); isSocket {
		l.url = "http" + rest
	}
	opened := slices.ContainsFunc(l.run.Sockets, func(s *checks.Socket) bool { return s.Opened })
	switch {
	case s.Via == checks.ViaRelay:
		return RelayDown, nil
	case l.Page.Policy:
		return Forbidden, []Cause{ContentPolicy}
	case !l.listening():
		return l.silence(opened)
	case opened:
		return Handshake, []Cause{OneClient}
	case l.Keyed:
		return Handshake, []Cause{NeedsKey, NoSocket, SocketRefused}
	}
	return Handshake, []Cause{NoSocket, SocketRefused}
}

// silence gives the causes when not even a probe that needs no CORS is answered.
func (l *ladder) silence(answeredBefore bool) (Kind, []Cause) {
	if answeredBefore {
		return Stopped, []Cause{Crashed}
	}
	if hasBadPort(l.url) {
		return Forbidden, []Cause{BadPort}
	}
	secure := strings.HasPrefix(l.url, "https:")
	mixed := !secure && strings.HasPrefix(l.Page.Origin, "https:")
	// A page needs leave only to reach nearer than where it came from. A file is on this machine.
	guarded := l.Page.Origin != "null" && nearness(l.url) > nearness(l.Page.Origin)
	switch {
	case mixed && nearness(l.url) != loopback && l.Page.Permission != "granted":
		return Forbidden, []Cause{MixedContent}
	case guarded && l.Page.Permission == "denied" && nearness(l.Page.Origin) == public:
		return Forbidden, []Cause{LocalNetwork}
	}
	causes := []Cause{Down}
	// Browsers differ on whether a page on the local network needs the permission at all.
	if guarded && (l.Page.Permission == "prompt" || l.Page.Permission == "denied") {
		causes = append(causes, LocalNetwork)
	}
	if mixed && l.Page.Permission == "" { // WebKit, which has no such permission, blocks even loopback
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
