package modelhost

import (
	"bytes"
	"slices"
	"strings"

	"hostcheck/checks"
	spec "hostcheck/contract/modelhost"
	"hostcheck/contract/wire"
)

// adopter gives roles to the calls that another program made. That program may
// have sent bad requests on purpose, so a refusal counts against the host only
// where the request was surely valid, or where the host served none of its kind.
type adopter struct {
	// watched is for a client at work, and sentSound has the roles in which some request may be valid.
	watched   bool
	sentSound map[string]bool

	served   map[string]bool // by role, anywhere in the recording
	healthy  bool            // /healthz has been served so far
	cameras  []int           // of the profile that it last declared, or nil
	opened   bool            // a session has opened so far
	sessions map[string]*recordedSession
}

type recordedSession struct {
	closed bool
	ended  bool       // a decision failed, which may end a session
	last   wire.Value // the previous request, if it was accepted and is whole
}

func (a *adopter) role(c recordedCall) string {
	if c.role == RoleHealth {
		return a.health(c)
	}
	if c.unauthorized() && (c.lacksBearer() || a.served[c.role]) {
		return ""
	}
	if c.role == RoleOpen {
		return a.open(c)
	}
	session := a.sessions[c.session]
	if session == nil && c.session != "" && a.opened && c.refused() || session != nil && session.closed && !c.served() {
		return "" // a call on a session that is not open
	}
	if session == nil {
		session = &recordedSession{} // it opened before the recording began
		a.sessions[c.session] = session
	}
	if c.role == RoleDecision {
		return a.invoke(c, session)
	}
	if c.refused() && !a.opened && !c.reply().hasStatus(405, 405) || c.refused() && session.ended {
		return ""
	}
	session.closed = c.served()
	return roleClose
}

// mayProbe reports whether a malformed request may be so on purpose. A checker sends valid ones too.
func (a *adopter) mayProbe(c recordedCall) bool {
	return !a.watched && a.sentSound[c.role] || wholeRequest(c.Exchange).Get("hostcheck_unknown_field").Exists()
}

func (a *adopter) health(c recordedCall) string {
	switch {
	case c.served():
		a.healthy, a.cameras = true, spec.ProfileCameras(c.reply().object().Get("camera_profile").Text())
	case c.lacksBearer() && (c.unauthorized() || a.served[RoleHealth] && c.refused()):
		return roleAuthProbe
	case c.reply().hasStatus(300, 399):
	case a.served[RoleHealth] && (!a.healthy || c.refused() || c.Failure.Ours()):
		return "" // the host was still starting, or this was a probe of the bearer
	}
	return RoleHealth
}

func (a *adopter) open(c recordedCall) string {
	if id := sessionID(c.Exchange); id != "" {
		a.sessions[id], a.opened = &recordedSession{}, true
	}
	request := c.Request.Body.Value()
	complete := request.Get("camera_ids").Len() > 0 && request.Get("seed").Kind() == wire.Int
	hasWrongCameras := spec.RefusalCode(c.reply().object()) == "camera_set_invalid" && !a.mustServe(request.Get("camera_ids"))
	switch {
	case !a.mayProbe(c) && !c.served() && c.isMalformed() || a.watched && hasWrongCameras && a.cameras != nil:
		return roleRefusedOpen
	case complete && a.mayProbe(c) && hasUnknownKey(request, "camera_ids", "seed"):
		return roleOpenProbe
	case !c.refused():
		return RoleOpen
	case request.Exists() && !complete || hasWrongCameras:
		return ""
	case a.served[RoleOpen]:
		return roleProbeOpen // the host may have had no room
	}
	return RoleOpen
}

// mustServe reports whether cameras are those of the declared profile, or with none in sight, of any.
func (a *adopter) mustServe(cameras wire.Value) bool {
	if a.cameras != nil {
		return cameras.String() == spec.CamerasText(a.cameras)
	}
	return slices.Contains([]string{"[0, 1, 2, 6]", "[0, 1, 2, 3, 5, 6]", "[0, 1, 2]"}, cameras.String())
}

var decisionKeys = []string{"cameras", "t_s", "seed", "params", "ego_history_xyz", "ego_history_rot", "ego_history_t_s", "route_xyz"}

func hasUnknownKey(request wire.Value, known ...string) bool {
	for key := range request.Entries() {
		if !slices.Contains(known, key.Text()) {
			return true
		}
	}
	return false
}

func (a *adopter) invoke(c recordedCall, session *recordedSession) string {
	body, previous := c.Request.Body, session.last
	var request wire.Value
	if body != nil && body.Defect == nil && body.Format() == wire.Msgpack {
		request = body.Value()
	}
	hadEnded := session.ended
	session.last, session.ended = (wire.Value{}), session.ended || !c.served()
	if c.served() {
		session.last = request
	}
	has := func(key string) bool { return request.Get(key).Exists() }
	// A browser's HAR garbles msgpack, but the keys survive as text.
	shows := func(key string) bool {
		return body != nil && body.Defect != nil && bytes.Contains(body.Data, []byte(key))
	}
	switch framed := has("cameras") && has("t_s"); {
	case !a.mayProbe(c) && c.isMalformed():
		return RoleDecision // which requestCheck fails, and the host may refuse
	case a.watched && !c.served() && isUnreadable(c.Exchange):
		return roleRefusedDecision
	case a.watched && c.refused() && hadEnded && framed:
		return roleRefusedDecision // the host may have kept nothing of the request that failed before it
	case framed && !has("ego_history_xyz") || !c.served() && shows("cameras") && shows("params") && !shows("ego_history_xyz"):
		return roleRefusalProbe
	case framed && hasUnknownKey(request, decisionKeys...) || shows("hostcheck_unknown_field"):
		return roleInvokeProbe
	case !c.refused():
		return RoleDecision
	case body != nil && body.Defect == nil && !framed:
		return ""
	case c.Via == checks.ViaBrowser && !framed && !shows("ego_history_xyz") && blamesFields(c):
		return ""
	case !a.served[RoleDecision] || follows(request, previous):
		return RoleDecision
	case framed:
		return roleRefusedDecision
	}
	return ""
}

// blamesFields reports whether a refusal reads like the answer to a probe.
func blamesFields(c recordedCall) bool {
	return strings.Contains(spec.RefusalCode(c.reply().object()), "field")
}

// follows reports whether a request is plainly the next decision after an accepted one: later, whole, and with frames of every camera.
func follows(request, previous wire.Value) bool {
	now, _ := request.Get("t_s").Finite()
	before, known := previous.Get("t_s").Finite()
	return known && now > before && request.Len() == previous.Len() && slices.Equal(newestCameras(request), newestCameras(previous))
}

// newestCameras lists the cameras that have a frame at the decision's instant.
func newestCameras(request wire.Value) (ids []string) {
	now := request.Get("t_s").Number()
	for _, frame := range request.Get("cameras").Items() {
		if frame.Get("t_s").Number() == now {
			ids = append(ids, frame.Get("camera_id").Number())
		}
	}
	return ids
}
