package modelhost

import (
	"fmt"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/contract"
	spec "hostcheck/contract/modelhost"
	"hostcheck/contract/wire"
)

// RoleRequest is that of a saved request for a decision, with no reply.
const RoleRequest = "invoke-request"

// roleRefusedDecision is a recorded request that the host refused, and that is not plainly valid. Only requestCheck reads it.
const roleRefusedDecision = "refused-decision"

// roleRefusedOpen is an opening that was the client's mistake, and not served. Only requestCheck reads it.
const roleRefusedOpen = "refused-open"

// requestCheck is in a report only if the evidence has a client's own requests.
var requestCheck = checks.Check[clientRequests]{
	Info: checks.Info{
		ID: "invoke.request", Party: checks.Client,
		Rule: "A client's decision has the contract's fields, the ego history in the ego frame, and every new frame of the declared window.",
		Why:  "A host is right to refuse any other, and one that does not would plan from the wrong past.",
	},
	Run: func(all clientRequests, o *checks.Outcome) {
		o.Once()
		for _, r := range all.list {
			if r.exchange != nil {
				o.Used(r.exchange.Label)
			}
			o.Take(r.body, &r.faults)
		}
		window := "keep to the contract, frame window included"
		if !all.declared {
			window = "keep to the contract. The frame window was not checked, for want of the declaration"
		}
		if all.declared && all.list[0].exchange == nil {
			window = "keep to the contract. Of the frame window only the newest frames were checked, since a file does not show what came before"
		}
		if all.probes > 0 {
			window += fmt.Sprintf(". Others (%d) break it, and were taken for a checker's probes: hostcheck watch would fail them", all.probes)
		}
		o.Pass("the client's requests (%d) %s", len(all.list), window)
	},
}

// clientRequest is a decision that another program asked for.
type clientRequest struct {
	body     *checks.Body
	exchange *checks.Exchange // nil for a saved request
	faults   contract.Findings
}

type clientRequests struct {
	list []*clientRequest
	// declared is true if a sound declaration gave the frame window.
	declared bool
	// probes counts the requests that are taken to be wrong on purpose.
	probes int
}

// readRequests follows each session of a recording.
func (e *evidence) readRequests() (all clientRequests) {
	if e.live() && !e.IsReplay() {
		return all
	}
	var unopened spec.Session
	if d := e.declared(); d != nil && !d.health.Shape.Failed() && !d.health.Observation.Failed() {
		unopened.Declared, all.declared = &d.health.Declaration, true
	}
	for _, d := range e.Documents {
		if d.Role != RoleRequest {
			continue
		}
		r, session := &clientRequest{body: d.Body}, unopened
		if session.Declared != nil {
			session.Cameras = session.Declared.Cameras
		}
		session.CheckRequest(&r.faults, d.Body.Value())
		all.list = append(all.list, r)
	}
	sessions := map[string]spec.Session{}
	for _, x := range e.Exchanges {
		request := wholeRequest(x)
		if id := sessionID(x); id != "" && x.Role == RoleOpen {
			sessions[id] = spec.Session{Declared: unopened.Declared, Cameras: cameraIDs(request), IsFirst: true}
		}
		switch x.Role {
		case roleRefusalProbe, roleInvokeProbe, roleOpenProbe:
			all.probes++
		case RoleOpen, roleRefusedOpen:
			all.addOpening(x, unopened.Declared)
		}
		if !strings.HasSuffix(x.Request.URL, "/invoke") {
			continue
		}
		id := route(x).session
		session, isKnown := sessions[id]
		if !isKnown {
			session = unopened
		}
		if x.AfterGap {
			session.IsFirst, session.LastS = false, nil
		}
		if x.Role == RoleDecision || x.Role == roleRefusedDecision {
			all.addDecision(x, session)
		}
		// What a host keeps of a request that it refused is its own affair.
		session.IsFirst, session.LastS = false, nil
		if now, known := request.Get("t_s").Finite(); known && replyTo(x).served() {
			session.LastS = &now
		}
		sessions[id] = session
	}
	return all
}

func (all *clientRequests) addDecision(x *checks.Exchange, session spec.Session) {
	r, request := &clientRequest{body: x.Request.Body, exchange: x}, wholeRequest(x)
	switch {
	case request.Exists() && request.Format() == wire.Msgpack:
		session.CheckRequest(&r.faults, request)
	case request.Exists() && !replyTo(x).served(), x.Role == roleRefusedDecision && isUnreadable(x):
		r.faults.Add(contract.Finding{
			Level: contract.Fail, Message: "the request is not one msgpack map",
			Fix: "Send a decision as msgpack, with each JPEG as bin.", Code: "msgpack.packb(decision)",
		})
	default:
		return
	}
	all.list = append(all.list, r)
}

// addOpening lists an opening only if it is faulty. declared may be nil.
func (all *clientRequests) addOpening(x *checks.Exchange, declared *spec.Declaration) {
	r, request := &clientRequest{body: x.Request.Body, exchange: x}, wholeRequest(x)
	if !request.Exists() {
		return
	}
	spec.Schema.Check(&r.faults, "OpenSessionRequest", request)
	if cameras := request.Get("camera_ids"); x.Role == roleRefusedOpen && declared != nil && !r.faults.Failed() {
		r.faults.Fail(cameras, "is %s, and the host declares the cameras %s", cameras, spec.CamerasText(declared.Cameras)).
			WithFix("Open the session with the cameras of the declared profile.")
	}
	if r.faults.Failed() {
		all.list = append(all.list, r)
	}
}

// isUnreadable reports whether a request has bytes that no recorder is known to have damaged, and that do not parse.
func isUnreadable(x *checks.Exchange) bool {
	body := x.Request.Body
	return body != nil && body.Defect == nil && !body.Value().Exists()
}

// wholeRequest is absent if the recording lacks the request or has garbled it.
func wholeRequest(x *checks.Exchange) wire.Value {
	if body := x.Request.Body; body != nil && body.Defect == nil && !body.Printed {
		return body.Value()
	}
	return wire.Value{}
}

func cameraIDs(opening wire.Value) (ids []int) {
	for _, item := range opening.Get("camera_ids").Items() {
		id, _ := item.Int()
		ids = append(ids, int(id))
	}
	return ids
}

// rightlyRefused reports whether a reply declines a request that was at fault, and so is no failure of the host.
func (all clientRequests) rightlyRefused(m *answer) bool {
	isFaulty := func(r *clientRequest) bool { return r.exchange == m.exchange && r.faults.Failed() }
	return m.exchange != nil && !m.served() && slices.ContainsFunc(all.list, isFaulty)
}

// judge adds the check of the client to a report. Sound requests alone show nothing of a host, and were probably given by mistake.
func (all clientRequests) judge(report *checks.Report, e *evidence) {
	if all.list == nil {
		return
	}
	result := checks.Judge([]checks.Check[clientRequests]{requestCheck}, e.Transcript, all).Checks[0]
	report.Checks = append(report.Checks, result)
	if result.Status == checks.Pass && len(e.Exchanges) == 0 && len(e.Documents) == len(all.list) && report.Error == "" {
		report.Error = all.list[0].body.Source.Name + " is an invoke request, not its answer. Nothing is wrong with it. " +
			"Send it to the host, and give the reply: curl --data-binary @FILE -o answer.msgpack."
	}
}
