package benchkit

import (
	"fmt"
	"slices"

	"hostcheck/checks"
	"hostcheck/contract"
	spec "hostcheck/contract/benchkit"
	"hostcheck/contract/wire"
)

// misuse is why a request must be refused.
type misuse struct {
	// check answers for the refusal, and request describes what was sent.
	check, request string
	// codes are the right refusals. The first is the reference server's; others
	// are right too when a request is wrong in several ways.
	codes []string
	// malformed is true if the request is wrong whatever the server's state.
	malformed bool
}

func wrongly(check, request string, codes ...string) *misuse {
	return &misuse{check: check, request: request, codes: codes}
}

func malformed(check, request string, codes ...string) *misuse {
	return &misuse{check, request, codes, true}
}

// wrongFor reports whether the request is wrong in a way that one of these checks answers for.
func (c *call) wrongFor(ids ...string) bool {
	return c.wrong != nil && slices.Contains(ids, c.wrong.check)
}

// classify tests a request in the order in which the reference server does.
func (e *evidence) classify(c *call, onRoute bool) *misuse {
	x := c.exchange
	framing := []string{"invalid_framing", "invalid_length", "incomplete_request"}
	switch {
	case !onRoute:
		return wrongly("http.route", "a request to another path than /rpc")
	case x.Bearer == checks.BearerNone:
		return wrongly("http.auth", "a request with no token")
	case x.Bearer == checks.BearerWrong, !e.live() && e.admitted && c.status() == 401:
		return wrongly("http.auth", "a request with a wrong token")
	case !e.live() && slices.Contains(framing, c.code) && c.reply.Get("request_id").Kind() == wire.Null && c.sent != nil && len(c.sent.Data) > 0:
		// A capture does not show how a request was framed, so the server is believed.
		return wrongly("probe.json", "a request with broken framing", c.code)
	case c.sent == nil:
		return nil
	case len(c.sent.Data) == 0 || len(c.sent.Data) > spec.MaxMessage:
		return malformed("probe.json", "a body that is empty or over 16 MiB", "invalid_length")
	case !c.request.Exists():
		return malformed("probe.json", "a body that is no JSON object", "service_request_failed")
	case len(c.request.Quirks(wire.DuplicateKey)) > 0:
		return malformed("probe.json", "a request with a duplicate key", "service_request_failed")
	case spec.Breaks(spec.ReviewJSON, c.request):
		return malformed("probe.json", "a request with a number or a string that JSON forbids", "service_request_failed")
	}
	var fs contract.Findings
	spec.ReviewEnvelope(&fs, c.request)
	if fs.Failed() {
		return malformed("probe.envelope", "an envelope that is wrong at "+fs.List[0].Path, "invalid_envelope")
	}
	switch {
	case spec.Breaks(spec.ReviewIdentity, c.request):
		return malformed("probe.identity", "a request with the server_id "+c.request.Get("server_id").String(), "server_identity_mismatch")
	case c.op != "describe" && c.server.id != "" && c.request.Get("server_id").Text() != c.server.id:
		return wrongly("probe.identity", "a request for another server_id", "server_identity_mismatch")
	case owner(c.op) == "" && c.params.Kind() == wire.Map:
		return malformed("probe.unknown", "an unknown operation", "unknown_operation")
	case owner(c.op) == "" || spec.Breaks(spec.ReviewParams, c.request):
		return malformed("probe.unknown", "a request with the wrong parameters", "invalid_fields")
	case c.op == "describe":
		return nil
	case c.op == "open":
		return c.server.classifyOpen(c.params.Get("episode_id").Text())
	}
	id := c.params.Get("session_id")
	c.session = c.server.sessions[key(id)]
	if c.session == nil {
		if e.live() || c.code == "unknown_session" {
			return wrongly("probe.unknown", "a request for an unknown session", "unknown_session")
		}
		c.session = e.begin(c.server, id) // it was opened before the capture began
	}
	if c.op == "read_artifact" {
		return c.session.classifyRead(c.params)
	}
	return e.classifyInSession(c)
}

func (s *server) classifyOpen(episode string) (wrong *misuse) {
	switch {
	case s.episodes != nil && !s.episodes[episode].Exists():
		wrong = wrongly("probe.unknown", "an open of an episode that is not scheduled", "unknown_episode")
	case s.claimed[episode]:
		wrong = wrongly("open.once", "a second open of the episode "+wire.Quote(episode), "episode_already_claimed")
	case s.active != nil:
		// The episode may have been claimed before the capture began.
		return wrongly("open.busy", "an open during another session", "server_busy", "episode_already_claimed", "unknown_episode")
	default:
		return nil
	}
	if s.active != nil {
		wrong.codes = append(wrong.codes, "server_busy")
	}
	return wrong
}

func (s *session) classifyRead(params wire.Value) *misuse {
	path, offset := params.Get("path").Text(), params.Get("offset")
	file, listed := s.files[path]
	switch at, fits := offset.Int(); {
	case s.state != closed && s.state != unsure:
		return wrongly("lifecycle.state", "read_artifact before finish", "artifacts_not_finalized")
	case !spec.SafePath(path):
		return wrongly("artifact.read", "a read of the unsafe path "+params.Get("path").String(), "invalid_artifact_path", "artifacts_not_finalized")
	case s.files != nil && !listed:
		return wrongly("artifact.read", "a read of a path that the inventory does not list", "invalid_artifact_request")
	case !fits || at < 0 || listed && at > file.Size:
		return wrongly("artifact.read", "a read at the offset "+offset.String()+", outside the file,", "invalid_artifact_request", "artifacts_not_finalized")
	}
	return nil
}

// allows reports whether a session in a state may serve an operation.
func (s state) allows(op string) bool {
	return s == unsure || op == "finish" || op == "reset" && s == opened || op != "reset" && s == running || op == "metrics" && s == terminal
}

func (e *evidence) classifyInSession(c *call) (wrong *misuse) {
	s := c.session
	also := func(m *misuse) {
		if wrong == nil {
			wrong = m
		} else {
			wrong.codes = append(wrong.codes, m.codes...)
		}
	}
	if c.op == "reset" || c.op == "step" {
		sent := c.params.Get("sequence")
		sequence, fits := sent.Int()
		// A capture may leave steps out. The observation's own count tells that from a server that lets one skip.
		if !e.live() && sequence > s.next && (s.state == opened || s.state == running) && wire.Diff(sent, c.observation.Get("step")) == nil {
			s.state, s.next = running, sequence
		}
		if s.next >= 0 && (!fits || sequence != s.next) {
			also(wrongly("sequence.strict", fmt.Sprintf("a %s with the sequence %s, where %d is due,", c.op, sent, s.next), "invalid_sequence"))
		}
	}
	if !s.state.allows(c.op) {
		// Dialects C and D repeat the code of the fault, and a failed open shows no sooner than this.
		also(wrongly("lifecycle.state", fmt.Sprintf("%s in a session that is %s", c.op, s.state), "invalid_session_state", "native_open_failed"))
		if s.state == faulted {
			wrong.codes = append(wrong.codes, "native_or_observation_failed", "native_metrics_failed", "service_request_failed")
		}
	}
	if c.op != "step" || c.server.space == nil {
		return wrong
	}
	if misfit := c.server.space.Misfit(c.params.Get("action")); misfit != nil {
		refusal := wrongly("action.refused", misfit.Words, "invalid_action")
		if misfit.Code == "out_of_bounds" {
			refusal.check = "action.vector"
		}
		if s.state == unsure || s.next < 0 {
			refusal.codes = append(refusal.codes, "invalid_sequence", "invalid_session_state")
		}
		if wrong == nil {
			c.misfit = misfit
		}
		also(refusal)
	}
	return wrong
}

// refusals judges the replies to the wrong requests that a check answers for,
// and to the sound ones that were refused. It returns how many there were.
func (e *evidence) refusals(o *checks.Outcome, id, fix string) (count int) {
	for _, c := range e.calls {
		if c.fault == id {
			count++
			c.reportRefusal(o)
		}
		if !c.wrongFor(id) {
			continue
		}
		count++
		o.Used(c.label())
		switch wanted := c.wrong.codes[0]; {
		case c.served:
			c.report(o, contract.Fail, fmt.Sprintf("%s was served: it must be refused with %s", c.wrong.request, wanted), fix)
		case c.code == "":
			e.skipUnclear(o, c)
		case !slices.Contains(c.wrong.codes, c.code):
			c.report(o, contract.Warn, fmt.Sprintf("%s was refused with %s, and the reference server says %s", c.wrong.request, wire.Quote(c.code), wanted),
				fmt.Sprintf("Refuse it with the code %s.", wanted))
		}
	}
	return count
}

// judgeRefusals is all of a check that judges only refusals. It reports whether there were any.
func (e *evidence) judgeRefusals(o *checks.Outcome, id, fix string) bool {
	o.Once()
	count := e.refusals(o, id, fix)
	o.Pass("%s rightly refused", checks.Plural(count, "wrong request"))
	return count > 0
}

// skipUnclear skips a check over a reply that is neither a result nor a coded refusal.
func (e *evidence) skipUnclear(o *checks.Outcome, c *call) {
	switch x := c.exchange; {
	case x.Failure.Ours():
		o.Lost(x.Label, x.Failure)
	case x.Failure == nil && c.got == nil:
		o.Skip(checks.SkipNoEvidence, "the capture of %s lacks its body", c.label())
	default:
		o.Skip(checks.SkipPrerequisite, "%s got neither a result nor an error code", c.label())
	}
}

func (c *call) reportRefusal(o *checks.Outcome) {
	message, fix := fmt.Sprintf("a sound %s request was refused with %s", c.op, wire.Quote(c.code)), "Serve it, or look in the server's log for the cause."
	level := contract.Fail
	const traceback = " The traceback is in sim_server_errors.jsonl, in the episode's folder on the server."
	switch {
	case c.fault == "finish.repeat":
		level, message, fix = contract.Warn, "a second finish was refused with "+wire.Quote(c.code), fixSecondFinish
	case c.fault == "action.receipt" || c.fault == "sequence.strict":
		message, fix = message+", just after a refusal that should have changed nothing",
			"Leave the sequence and the state as they are when you refuse a request."
	case c.op == "reset" && (c.code == "native_open_failed" || c.code == "invalid_session_state"):
		message, fix = message+": the simulator did not start, which open never reports", "Mend the adapter's open_episode."+traceback
	case c.code == "native_or_observation_failed":
		message, fix = message+": the adapter raised, or its observation does not fit observation_spec", "Mend the adapter's "+c.op+"."+traceback
	case c.code == "native_metrics_failed":
		message, fix = message+": the adapter raised, or gave no boolean success", `Return {"success": bool(…)} from the adapter's metrics.`+traceback
	}
	c.report(o, level, message, fix)
}
