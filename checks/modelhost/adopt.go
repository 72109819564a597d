package modelhost

import (
	"fmt"
	"net/url"
	"strings"

	"hostcheck/checks"
	"hostcheck/contract/wire"
)

// recognise gives the role of a lone message by its keys.
func recognise(body *checks.Body) string {
	v := body.Value()
	has := func(name string) bool {
		_, binValue := v.Entry(wire.Bytes, name)
		return v.Get(name).Exists() || binValue.Exists()
	}
	switch {
	case has("trajectories") || has("dt_s") || has("reasoning") || v.Get("result", "trajectories").Exists():
		return RoleAnswer
	case has("sessionId"):
		return RoleOpen
	case has("camera_profile") || has("capabilities") || has("family") || has("checkpoint_digest"):
		return RoleDeclaration
	}
	return ""
}

// adopt gives roles to exchanges that another program recorded, by their method and path.
func adopt(t *checks.Transcript) (found bool) {
	decisions := 0
	for _, x := range t.Exchanges {
		address, err := url.Parse(x.Request.URL)
		if err != nil || x.Role != "" {
			continue
		}
		switch path := address.Path; {
		case x.Request.Method == "GET" && strings.HasSuffix(path, "/healthz"):
			x.Role, x.Label = RoleHealth, "healthz"
		case x.Request.Method == "POST" && strings.HasSuffix(path, "/v1/sessions"):
			x.Role, x.Label = RoleOpen, "open"
		case x.Request.Method == "POST" && strings.HasSuffix(path, "/invoke"):
			decisions++
			x.Role, x.Label = RoleDecision, fmt.Sprintf("decision %d", decisions)
		case x.Request.Method == "DELETE" && strings.Contains(path, "/v1/sessions/"):
			x.Role, x.Label = RoleClose, "close"
		}
		found = found || x.Role != ""
	}
	return found
}
