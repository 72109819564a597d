// Package modelhost is the reference host of simforge.model-host/v1: the
// smallest host that passes every check, strict about what it receives.
package modelhost

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strings"
	"sync"

	"hostcheck/checks"
	"hostcheck/contract"
	spec "hostcheck/contract/modelhost"
	"hostcheck/contract/wire"
	"hostcheck/internal/refhost"
)

// Reference is the reference host, with its faults and examples.
var Reference = refhost.Reference{Faults: refhost.Describe(faults), New: newHost, Examples: examples}.WithTimeFaults()

const (
	profile     = "alpamayo-4cam"
	waypoints   = 64
	maxSessions = 256 // the oldest is forgotten, since a closed tab never closes its own
)

var offsets = []int{-3, -2, -1, 0}

type host struct {
	config refhost.Config
	fault  fault

	mutex    sync.Mutex
	opened   int
	clock    int    // the tick of the last decision of any session
	ego      motion // that of the last decision of any session
	sessions map[string]*session
}

func newHost(config refhost.Config) refhost.Host {
	h := &host{config: config, sessions: map[string]*session{}}
	h.fault = refhost.Find(faults, config.Fault)
	return refhost.Host{HTTP: h}
}

// step is one of the contract's four calls.
type step int

const (
	stepHealth step = iota + 1
	stepOpen
	stepInvoke
	stepClose
)

// refusal is why a request is refused.
type refusal struct {
	status        int
	code, message string
}

func (r *refusal) reply() *checks.Response {
	return refhost.Reply(r.status, wire.JSON, wire.Obj("ok", false, "error", wire.Obj("code", r.code, "message", r.message)))
}

func route(request *checks.Request) (s step, id string) {
	path := refhost.Path(request)
	rest, inSession := strings.CutPrefix(path, "/v1/sessions/")
	escaped, action, _ := strings.Cut(rest, "/")
	id, _ = url.PathUnescape(escaped)
	switch {
	case request.Method == "GET" && path == "/healthz":
		return stepHealth, ""
	case request.Method == "POST" && path == "/v1/sessions":
		return stepOpen, ""
	case request.Method == "POST" && inSession && action == "invoke":
		return stepInvoke, id
	case request.Method == "DELETE" && inSession && action == "":
		return stepClose, id
	}
	return 0, ""
}

// RoundTrip answers one request.
func (h *host) RoundTrip(ctx context.Context, request *checks.Request) (*checks.Response, error) {
	s, id := route(request)
	body, refused := h.serve(s, id, request)
	if s == stepInvoke && refused == nil && h.fault.delay > 0 {
		if err := refhost.Sleep(ctx, h.fault.delay); err != nil {
			return nil, err
		}
	}
	if h.fault.reply != nil {
		if reply := h.fault.reply(s, body, refused); reply != nil {
			return reply, nil
		}
	}
	switch {
	case refused != nil:
		return refused.reply(), nil
	case s == stepInvoke:
		return refhost.Reply(200, wire.Msgpack, body), nil
	}
	return refhost.Reply(200, wire.JSON, body), nil
}

func (h *host) serve(s step, id string, request *checks.Request) (wire.Object, *refusal) {
	if !h.config.Authorised(request) && !h.fault.tolerates(s, "unauthorized") {
		return nil, &refusal{401, "unauthorized", "the bearer token is missing or wrong"}
	}
	h.mutex.Lock()
	defer h.mutex.Unlock()
	switch s {
	case stepHealth:
		return apply(h.fault.declaration, declaration()), nil
	case stepOpen:
		return h.open(request)
	case stepInvoke, stepClose:
		session := h.sessions[id]
		if session == nil {
			return nil, &refusal{404, "session_not_found", "no such session is open"}
		}
		if s == stepInvoke {
			return h.invoke(session, request)
		}
		delete(h.sessions, id)
		return wire.Obj("ok", true), nil
	}
	return nil, &refusal{404, "not_found", "no such route"}
}

func observation() wire.Object {
	return wire.Obj("frameHistoryOffsetsS", []any{-0.3, -0.2, -0.1, 0}, "egoHistoryS", 1.5)
}

func declaration() wire.Object {
	return wire.Obj("ok", true, "family", "hostcheck-reference", "camera_profile", profile, "horizon_s", 6.4,
		"samples", wire.Obj("session", 1), "capabilities", wire.Obj("observation", observation()))
}

var refusalCodes = map[contract.Kind]string{contract.MissingKey: "missing_fields", contract.UnknownKey: "unknown_fields"}

// read decodes a request and validates it against a definition of the schema.
func (h *host) read(s step, request *checks.Request, format wire.Format, definition string) (wire.Value, *refusal) {
	if mediaType := "application/" + strings.ToLower(format.String()); request.Header.MediaType() != mediaType || request.Body == nil {
		return wire.Value{}, &refusal{415, "input_error", "the body must be " + mediaType}
	}
	body, err := wire.Parse(format, request.Body.Data)
	if err != nil {
		return body, &refusal{400, "input_error", err.Error()}
	}
	var fs contract.Findings
	spec.Schema.Check(&fs, definition, body)
	for _, f := range fs.List {
		code := cmp.Or(refusalCodes[f.Kind], "input_error")
		if !h.fault.tolerates(s, code) {
			return body, &refusal{400, code, f.Message}
		}
	}
	return body, nil
}

func (h *host) open(request *checks.Request) (wire.Object, *refusal) {
	body, refused := h.read(stepOpen, request, wire.JSON, "OpenSessionRequest")
	if refused != nil {
		return nil, refused
	}
	if !spec.IsCameraSet(body.Get("camera_ids"), spec.ProfileCameras(profile)) && !h.fault.tolerates(stepOpen, "camera_set_invalid") {
		return nil, &refusal{400, "camera_set_invalid", "this host serves the cameras of " + profile}
	}
	h.opened++
	id := func(n int) string { return fmt.Sprintf("session-%d", n) }
	delete(h.sessions, id(h.opened-maxSessions))
	h.sessions[id(h.opened)] = &session{number: h.opened, last: -1, frames: map[frame]bool{}}
	model := wire.Obj("family", "hostcheck-reference", "revision", "1", "checkpointDigest", "sha256:0", "quant", "none")
	return apply(h.fault.opening, wire.Obj("ok", true, "sessionId", id(h.opened), "model", model, "gpu", wire.Obj("name", "cpu"))), nil
}
