// Package benchkit is a reference SIM server in dialect A, with named faults.
// Its benchmark is a toy in which a gripper reaches for a mark on a table.
package benchkit

import (
	"context"
	"strconv"
	"sync"

	"hostcheck/checks"
	spec "hostcheck/contract/benchkit"
	"hostcheck/contract/wire"
	"hostcheck/internal/refhost"
)

// Reference is the reference simulator. Each host has a schedule of its own to spend.
var Reference = refhost.Reference{
	Faults: refhost.Describe(faults), NoFault: noFault,
	New: func(config refhost.Config) refhost.Host { return refhost.Host{HTTP: newHost(config)} },
	Tune: func(o *checks.Options) {
		o.SpendEpisode, o.Decisions = episodeID(0), max(o.Decisions, stepCap)
	},
	Examples: examples,
}

const (
	serverID  = "5eed0000000000000000000000000001"
	scheduled = 20
	post      = "POST" // net/http's constant would link that package into the page
)

type host struct {
	config refhost.Config
	fault  fault

	mutex    sync.Mutex
	calls    map[string]int // served, by operation
	claimed  map[string]bool
	sessions map[string]*session
	active   *session
}

func newHost(config refhost.Config) *host {
	h := &host{config: config, calls: map[string]int{}, claimed: map[string]bool{}, sessions: map[string]*session{}}
	h.fault = refhost.Find(faults, config.Fault)
	return h
}

// refusal is the error of a reply.
type refusal = wire.Object

// unless refuses with a code if a rule does not hold, unless the host's fault is to let that pass.
func (h *host) unless(holds bool, code string) refusal {
	if holds || h.fault.lax == code {
		return nil
	}
	return wire.Obj("code", code)
}

// firstOf is the first refusal, in the order in which upstream's server tests.
func firstOf(refusals ...refusal) refusal {
	for _, r := range refusals {
		if r != nil {
			return r
		}
	}
	return nil
}

func page(status int, text string) *checks.Response {
	return refhost.RawReply(status, "text/html;charset=utf-8", []byte("<!DOCTYPE html><title>"+text+"</title>\n"))
}

// RoundTrip serves one request at a time, as upstream's server does.
func (h *host) RoundTrip(ctx context.Context, request *checks.Request) (*checks.Response, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	h.mutex.Lock()
	defer h.mutex.Unlock()
	switch {
	case request.Method != post:
		return page(501, "Unsupported method"), nil
	case h.unless(refhost.Path(request) == "/rpc", "404") != nil:
		return page(404, "Not Found"), nil
	case h.unless(h.config.Authorised(request), "401") != nil:
		return page(401, "Unauthorized"), nil
	}
	id, op, result, refused := h.serve(request.Body)
	envelope := wire.Obj("protocol", spec.ID, "request_id", id, "ok", refused == nil)
	if refused != nil {
		op, envelope = "error", envelope.With("error", refused)
		if len(refused) > 1 {
			op = "receipt"
		}
	} else {
		h.calls[op]++
		envelope = envelope.With("result", result)
	}
	response := refhost.Reply(200, wire.JSON, h.fault.alter(op, h.calls[op], envelope))
	response.Header = append(response.Header,
		checks.HeaderField{Name: "Content-Length", Value: strconv.Itoa(len(response.Body.Data))},
		checks.HeaderField{Name: "Cache-Control", Value: "no-store"})
	if h.fault.head != nil {
		h.fault.head(response, refused != nil)
	}
	return response, nil
}

func (h *host) serve(body *checks.Body) (id any, op string, result wire.Object, refused refusal) {
	if body == nil || len(body.Data) == 0 || len(body.Data) > spec.MaxMessage {
		return nil, "", nil, wire.Obj("code", "invalid_length")
	}
	request, err := wire.Parse(wire.JSON, body.Data)
	if err != nil {
		return nil, "", nil, wire.Obj("code", "service_request_failed")
	}
	refused = firstOf(h.unless(!spec.Breaks(spec.ReviewJSON, request), "service_request_failed"),
		h.unless(!spec.Breaks(spec.ReviewEnvelope, request), "invalid_envelope"))
	if refused != nil {
		return nil, "", nil, refused
	}
	id, op = request.Get("request_id").Text(), request.Get("op").Text()
	params, named := request.Get("params"), request.Get("server_id")
	_, known := spec.Params(op)
	refused = firstOf(
		h.unless(op == "describe" && named.Kind() == wire.Null || op != "describe" && named.Text() == serverID, "server_identity_mismatch"),
		h.unless(known || params.Kind() != wire.Map, "unknown_operation"),
		h.unless(!spec.Breaks(spec.ReviewParams, request), "invalid_fields"))
	if refused == nil {
		result, refused = h.dispatch(op, params)
	}
	return id, op, result, refused
}

func (h *host) dispatch(op string, params wire.Value) (wire.Object, refusal) {
	switch op {
	case "describe":
		return description(scheduled), nil
	case "open":
		return h.open(params.Get("episode_id").Text())
	}
	s := h.sessions[params.Get("session_id").Text()]
	switch {
	case s == nil:
		return nil, wire.Obj("code", "unknown_session")
	case op == "reset" || op == "step":
		return h.advance(s, op, params)
	case op == "metrics":
		return wire.Obj("metrics", s.metrics()), h.unless(s.state == "running" || s.state == "terminal", "invalid_session_state")
	case op == "finish":
		return h.finish(s), nil
	}
	return s.read(params.Get("path").Text(), params.Get("offset"))
}
