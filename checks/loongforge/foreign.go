package loongforge

import (
	"bytes"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/contract"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
)

// foreign is a protocol on the same kind of wire, which has a contract of its own.
type foreign struct {
	dialect spec.Dialect
	// why finishes the sentence that names it.
	why string
}

const asOpenPI = ". If it is meant for openpi's client, check it with --contract openpi"

var (
	starVLA = &foreign{spec.StarVLA,
		"it has LoongForge's envelope with other requests and replies, so neither LoongForge's client nor openpi's can use it"}
	roboArena = &foreign{spec.RoboArena,
		"it has openpi's frames, declares the cameras that it wants, and takes an endpoint in each request" + asOpenPI}
	behavior = &foreign{spec.Behavior,
		`it has openpi's frames, and answers with one step under "action" where openpi has a chunk under "actions"` + asOpenPI}
	vlaEval = &foreign{spec.VLAEval,
		"its client speaks first, with a hello, so LoongForge's client and openpi's would wait for metadata forever"}
	gr00t = &foreign{spec.IsaacGR00T, "its client speaks first, and calls endpoints such as get_action"}
)

// contracts has the name that --contract takes for each.
var contracts = map[spec.Dialect]string{
	spec.StarVLA: "starvla", spec.RoboArena: "roboarena", spec.Behavior: "behavior", spec.VLAEval: "vla-eval", spec.IsaacGR00T: "gr00t",
}

func (f *foreign) String() string {
	return "this is a " + string(f.dialect) + " server, which is judged with --contract " + contracts[f.dialect] + ": " + f.why
}

// Relative names the contract of the other protocol that a transcript shows, and says how it shows. Both may be "".
func Relative(t *checks.Transcript) (contract, sign string) {
	dialect := spec.LoongForge
	if t.Contract == nameOpenPI {
		dialect = spec.OpenPI
	}
	found := gather(dialect, t).foreign
	if found == nil {
		return "", ""
	}
	return contracts[found.dialect], "the server's frames are those of " + string(found.dialect)
}

// findForeign gives the other protocol that the evidence shows, or nil. A live server that
// the user named a contract for is judged by it, unless it cannot even be asked.
func (e *evidence) findForeign() *foreign {
	for _, s := range e.Sockets {
		if s.Role == socketStarVLA {
			return starVLA
		}
		if s.Role == socketDialect && greetedBack(s) {
			return vlaEval
		}
	}
	for _, s := range e.servers {
		switch dialect, sure := spec.Identify(s.Value); {
		case dialect == spec.LoongForge && sure:
			return nil // whatever else it does is its mistake
		case e.live() && !e.Guessed:
		case dialect == spec.StarVLA:
			return starVLA
		case dialect == spec.RoboArena:
			return roboArena
		}
	}
	for _, f := range e.frames {
		if f.Sent && e.live() {
			continue // hostcheck sent it, so it shows nothing of the server
		}
		if isVLAEval(f.value) {
			return vlaEval
		}
		if found := foreignFrame(f); found != nil && e.Guessed {
			return found
		}
	}
	if e.Guessed && slices.ContainsFunc(e.calls, (*call).closedLikeBehavior) {
		return &foreign{spec.Behavior, "its policy raised on the observation that hostcheck sent, and it closed with " +
			"the promise of a traceback that never came, as BEHAVIOR-1K's does" + asOpenPI}
	}
	return nil
}

// foreignFrame knows a request or a reply that only another protocol has.
func foreignFrame(f *frame) *foreign {
	v := f.value
	switch {
	case f.Text:
		return foreignText(f.Body.Data)
	case isStarVLAReply(v) || isStarVLARequest(v):
		return starVLA
	case isGR00TRequest(v):
		return gr00t
	case isRoboArenaRequest(v):
		return roboArena
	case isBehaviorReset(v) || isBehaviorObservation(v) || !f.Sent && isOneStep(v, f.printed):
		return behavior
	}
	return nil
}

const roboArenaReset = "reset successful"

// foreignText goes by RoboArena's answer to a reset, or by the handler in which a traceback starts.
func foreignText(text []byte) *foreign {
	key, _ := spec.MissingKey(text, wire.Value{})
	switch handler := firstFile(text); {
	case string(bytes.TrimSpace(text)) == roboArenaReset || key == "endpoint" || strings.HasSuffix(handler, "roboarena/policy_server.py"):
		return roboArena
	case strings.Contains(handler, "omnigibson/"):
		return behavior
	}
	return nil
}

func isVLAEval(v wire.Value) bool {
	return spec.Has(v, "type") && spec.Has(v, "payload") && spec.Has(v, "seq") && spec.Has(v, "timestamp") && !spec.Has(v, "request_id")
}

func isStarVLAReply(v wire.Value) bool {
	return spec.Has(v.Get("data"), "normalized_actions") && !spec.Has(v.Get("data"), "actions")
}

func isStarVLARequest(v wire.Value) bool {
	return slices.ContainsFunc([]wire.Value{v, v.Get("payload")}, func(payload wire.Value) bool {
		return spec.Has(payload.Get("examples").At(0), "lang") || spec.Has(payload, "batch_images")
	})
}

// isRoboArenaRequest tells it from GR00T's, which has an endpoint too, and its observation under data.
func isRoboArenaRequest(v wire.Value) bool {
	endpoint := v.Get("endpoint").Text()
	return (endpoint == spec.Infer || endpoint == spec.Reset) && !spec.Has(v, "data")
}

func isGR00TRequest(v wire.Value) bool {
	endpoint := v.Get("endpoint").Text()
	return endpoint == "get_action" || endpoint == "get_modality_config"
}

func isBehaviorReset(v wire.Value) bool { return v.Len() == 1 && v.Get("reset").IsTrue() }

// isBehaviorObservation goes by the state, which OmniGibson names after the robot.
func isBehaviorObservation(v wire.Value) bool {
	for key := range v.Entries() {
		if bytes.HasSuffix(key.Bytes(), []byte("::proprio")) {
			return true
		}
	}
	return false
}

// isOneStep knows a single action under "action". A whole chunk under that key is openpi's, misspelt.
func isOneStep(reply wire.Value, printed bool) bool {
	if !reply.Get("action").Exists() || spec.Has(reply, "actions") {
		return false
	}
	action := spec.OpenPI.ReadActions(&contract.Findings{}, reply.Get("action"))
	return action != nil && action.Rows() == 1 && (action.DType != "" || printed)
}

// closedLikeBehavior knows how that server reports an exception: openpi's close, without openpi's text frame.
func (c *call) closedLikeBehavior() bool {
	return c.first != nil && c.first.value.Len() == 0 && c.closedOnException() && c == c.calls[0] &&
		strings.Contains(c.socket.Close.Reason, "Traceback included in previous frame")
}
