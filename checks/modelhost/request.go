package modelhost

import (
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/contract"
	spec "hostcheck/contract/modelhost"
	"hostcheck/contract/wire"
)

// roleRefusedDecision is a recorded request that the host refused, and that is not plainly valid. Only requestCheck reads it.
const roleRefusedDecision = "refused-decision"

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
			o.Used(r.Label)
			o.Take(r.Request.Body, &r.faults)
		}
		window := "keep to the contract, frame window included"
		if !all.declared {
			window = "keep to the contract. The frame window was not checked, for want of the declaration"
		}
		o.Pass("the client's requests (%d) %s", len(all.list), window)
	},
}

// clientRequest is a decision that another program asked for.
type clientRequest struct {
	*checks.Exchange
	faults contract.Findings
}

type clientRequests struct {
	list []*clientRequest
	// declared is true if a sound declaration gave the frame window.
	declared bool
}

// readRequests follows each session of a recording.
func (e *evidence) readRequests() (all clientRequests) {
	if e.live() {
		return all
	}
	var unopened spec.Session
	if d := e.declared(); d != nil && !d.health.Shape.Failed() && !d.health.Observation.Failed() {
		unopened.Declared, all.declared = &d.health.Declaration, true
	}
	sessions := map[string]spec.Session{}
	for _, x := range e.Exchanges {
		request := wholeRequest(x)
		if id := sessionID(x); id != "" && x.Role == RoleOpen {
			sessions[id] = spec.Session{Declared: unopened.Declared, Cameras: cameraIDs(request), IsFirst: true}
		}
		if !strings.HasSuffix(x.Request.URL, "/invoke") {
			continue
		}
		id := route(x).session
		session, isKnown := sessions[id]
		if !isKnown {
			session = unopened
		}
		isJudged := request.Exists() && request.Format() == wire.Msgpack && (x.Role == RoleDecision || x.Role == roleRefusedDecision)
		if isJudged {
			r := &clientRequest{Exchange: x}
			session.CheckRequest(&r.faults, request)
			all.list = append(all.list, r)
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
	isFaulty := func(r *clientRequest) bool { return r.Exchange == m.exchange && r.faults.Failed() }
	return m.exchange != nil && !m.served() && slices.ContainsFunc(all.list, isFaulty)
}
