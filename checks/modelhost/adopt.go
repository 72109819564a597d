package modelhost

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/contract"
	spec "hostcheck/contract/modelhost"
	"hostcheck/contract/wire"
)

// recognise gives the role of a lone message by its keys.
func recognise(body *checks.Body) string {
	v := body.Value()
	keys := map[string]bool{}
	for key := range v.Entries() {
		if name := key.Bytes(); len(name) <= len("checkpoint_digest") && len(keys) < 1000 {
			keys[string(name)] = true
		}
	}
	switch {
	case keys["trajectories"] || keys["result"] && v.Get("result", "trajectories").Exists():
		return RoleAnswer
	case keys["cameras"] && (keys["t_s"] || keys["ego_history_xyz"]) && v.Format() == wire.Msgpack:
		return RoleRequest
	case keys["sessionId"]:
		return RoleOpen
	case keys["camera_profile"] || keys["checkpoint_digest"]:
		return RoleDeclaration
	case keys["protocol"] || keys["protocol_version"] || keys["server_id"] || keys["actions"]: // another contract's, whatever else it has
		return ""
	case keys["capabilities"] || keys["family"]:
		return RoleDeclaration
	case keys["dt_s"] || keys["reasoning"]:
		return RoleAnswer
	}
	return ""
}

// recordedCall is an exchange that has the method and path of one of the four calls.
type recordedCall struct {
	*checks.Exchange
	role          string // RoleHealth, RoleOpen, RoleDecision or roleClose
	base, session string // empty when the request is not shown
}

func (c recordedCall) reply() message { return replyTo(c.Exchange) }

// refused reports whether the host declined the request, as it should decline a probe.
func (c recordedCall) refused() bool {
	m := c.reply()
	return m.hasStatus(400, 499) || m.hasStatus(200, 299) && spec.IsRefusal(m.object())
}

func (c recordedCall) served() bool { return c.reply().served() }

func (c recordedCall) unauthorized() bool {
	return c.reply().hasStatus(401, 401) || c.reply().hasStatus(403, 403)
}

func (c recordedCall) lacksBearer() bool {
	return c.Bearer == checks.BearerNone || c.Bearer == checks.BearerWrong
}

func (c recordedCall) isHostchecks() bool {
	return strings.HasPrefix(c.Request.Header.Get("User-Agent"), "hostcheck/")
}

// isMalformed reports whether a request is whole in the recording, and breaks the contract's schema.
func (c recordedCall) isMalformed() bool {
	request := wholeRequest(c.Exchange)
	var faults contract.Findings
	switch {
	case !request.Exists():
	case c.role == RoleOpen:
		spec.Schema.Check(&faults, "OpenSessionRequest", request)
	case c.role == RoleDecision && request.Format() != wire.Msgpack:
		return true
	case c.role == RoleDecision:
		spec.Schema.Check(&faults, "InvokeRequest", request)
	}
	return faults.Failed()
}

// route reads a call from its request, or from its reply if the request is not shown.
func route(x *checks.Exchange) recordedCall {
	c := recordedCall{Exchange: x}
	if x.Request.URL == "" && x.Body() != nil {
		c.role = map[string]string{RoleDeclaration: RoleHealth, RoleOpen: RoleOpen, RoleAnswer: RoleDecision}[recognise(x.Body())]
		return c
	}
	address, _, _ := strings.Cut(x.Request.URL, "?")
	address = strings.TrimSuffix(address, "/")
	base, rest, inSessions := strings.Cut(address, "/v1/sessions")
	session, isInvoke := strings.CutSuffix(strings.TrimPrefix(rest, "/"), "/invoke")
	c.base = base
	c.session, _ = url.PathUnescape(session)
	switch method := x.Request.Method; {
	case method == "GET" && strings.HasSuffix(address, "/healthz"):
		c.role, c.base = RoleHealth, strings.TrimSuffix(address, "/healthz")
	case !inSessions || rest != "" && rest[0] != '/' || strings.Contains(session, "/"):
	case method == "POST" && rest == "":
		c.role = RoleOpen
	case method == "POST" && isInvoke:
		c.role = RoleDecision
	case method == "DELETE" && session != "" && !isInvoke:
		c.role = roleClose
	}
	return c
}

// isTelling reports whether a call can only be this contract's. Many other servers have /healthz or /v1/sessions.
func (c recordedCall) isTelling() bool {
	reply := c.reply().object()
	switch {
	case c.role == RoleDecision || c.Request.Body.Value().Get("camera_ids").Exists() || spec.IsRefusal(reply) && spec.RefusalCode(reply) != "":
		return true
	case c.role == RoleOpen && !reply.Get("ok").Exists():
		return false
	}
	return reply.Exists() && recognise(c.Body()) != ""
}

// hostCalls lists the calls of one host: of those that surely speak this contract, the one with the most.
func hostCalls(t *checks.Transcript) []recordedCall {
	var calls []recordedCall
	count, telling := map[string]int{}, map[string]bool{}
	alone := len(t.Sockets) == 0 // no sign of another contract
	for i, x := range t.Exchanges {
		c := route(x)
		if x.Request.URL == "" && c.reply().hasStatus(300, 399) && i+1 < len(t.Exchanges) {
			c.role = route(t.Exchanges[i+1]).role // curl -iL
		}
		alone = alone && !strings.HasSuffix(x.Request.URL, "/rpc")
		if c.role != "" && x.Role == "" && !c.reply().hasStatus(304, 304) {
			calls = append(calls, c)
			count[c.base]++
			if c.isTelling() {
				telling[c.base] = true
			}
		}
	}
	best := ""
	for _, c := range calls {
		// A host that only ever failed shows nothing telling, and is still the one in question.
		candidate := telling[c.base] || alone && len(telling) == 0 && (c.role == RoleHealth && !c.served() || count[c.base] == len(t.Exchanges))
		if c.base != "" && candidate && (best == "" || count[c.base] >= count[best]) {
			best = c.base
		}
	}
	return slices.DeleteFunc(calls, func(c recordedCall) bool { return c.base != "" && c.base != best })
}

// adopt gives roles to exchanges that another program recorded.
func adopt(t *checks.Transcript) bool {
	calls := hostCalls(t)
	a := &adopter{served: map[string]bool{}, sessions: map[string]*recordedSession{}}
	a.watched = t.Watched && !slices.ContainsFunc(calls, recordedCall.isHostchecks)
	a.sentSound = map[string]bool{}
	for _, c := range calls {
		a.served[c.role] = a.served[c.role] || c.served()
		a.sentSound[c.role] = a.sentSound[c.role] || !c.isMalformed()
	}
	roles := make([]string, len(calls))
	for i, c := range calls {
		roles[i] = a.role(c)
	}
	if !slices.ContainsFunc(roles, func(role string) bool { return role != "" && role != roleAuthProbe }) {
		return false
	}
	seen := map[string]int{}
	for i, c := range calls {
		c.Role = roles[i]
		if c.Role == "" {
			continue
		}
		c.Label = strings.ReplaceAll(strings.Replace(c.Role, RoleHealth, "healthz", 1), "-", " ")
		seen[c.Role]++
		if seen[c.Role] > 1 || c.Role == RoleDecision {
			c.Label += fmt.Sprintf(" %d", seen[c.Role])
		}
	}
	return true
}
