package benchkit

import (
	"crypto/sha256"
	"fmt"
	"slices"

	spec "hostcheck/contract/benchkit"
	"hostcheck/contract/wire"
)

type file struct {
	path string
	data []byte
}

type session struct {
	world
	id, episode, state string
	next               int64
	log                []byte
	files              []file // once it is closed
}

func (h *host) open(episode string) (wire.Object, refusal) {
	number := 0
	for number < scheduled && episodeID(number) != episode {
		number++
	}
	refused := firstOf(h.unless(number < scheduled, "unknown_episode"),
		h.unless(!h.claimed[episode], "episode_already_claimed"), h.unless(h.active == nil, "server_busy"))
	if refused != nil {
		return nil, refused
	}
	digest := sha256.Sum256(fmt.Append(nil, "session", len(h.sessions)))
	s := &session{world: newWorld(number), id: fmt.Sprintf("%x", digest[:16]), episode: episode, state: "opened"}
	h.claimed[episode], h.sessions[s.id], h.active = true, s, s
	return wire.Obj("session_id", s.id), nil
}

func (h *host) advance(s *session, op string, params wire.Value) (wire.Object, refusal) {
	sequence, isInt := params.Get("sequence").Int()
	inTurn := op == "reset" && s.state == "opened" || op == "step" && s.state == "running"
	if refused := firstOf(h.unless(isInt && sequence == s.next, "invalid_sequence"), h.unless(inTurn, "invalid_session_state")); refused != nil {
		return nil, refused
	}
	if op == "reset" {
		s.state, s.next = "running", s.next+1
		return wire.Obj("observation", s.observation()), nil
	}
	if m := space.Misfit(params.Get("action")); m != nil && h.fault.lax != m.Code {
		rejection := wire.Obj("code", m.Code, "field", "action", "actual", m.Actual, "limit", m.Limit, "action_index", nil)
		if m.Index >= 0 {
			rejection = rejection.With("action_index", m.Index)
		}
		return nil, wire.Obj("code", "invalid_action", "executed", false, "next_sequence", s.next, "rejection", rejection)
	}
	if s.steps >= stepCap && h.fault.pastCap != "" {
		return nil, wire.Obj("code", h.fault.pastCap)
	}
	s.next++
	s.move(params.Get("action"))
	s.log = fmt.Appendf(s.log, "%s\n", wire.Encode(wire.JSON, wire.Obj("step", s.steps, "gripper", s.gripper[:])))
	truncated := s.steps >= stepCap && !h.fault.endless
	if s.reached() || truncated {
		s.state = "terminal"
	}
	return wire.Obj("transition", wire.Obj("observation", s.observation(), "reward", s.score(),
		"terminated", s.reached(), "truncated", truncated, "info", wire.Obj("physics_ticks", 25*s.steps))), nil
}

func (h *host) finish(s *session) wire.Object {
	if s.state != "closed" {
		s.state, h.active = "closed", nil
		s.files = []file{{"claim.json", wire.Encode(wire.JSON, wire.Obj("episode_id", s.episode, "session_id", s.id))}, {"logs/controls.jsonl", s.log}}
	}
	var files []any
	for _, f := range s.files {
		files = append(files, wire.Obj("path", f.path, "size_bytes", len(f.data), "sha256", fmt.Sprintf("%x", sha256.Sum256(f.data))))
	}
	return wire.Obj("session_id", s.id, "files", files, "artifacts", wire.Obj("controls", "logs/controls.jsonl"), "cleanup_error", nil)
}

func (s *session) read(path string, offset wire.Value) (wire.Object, refusal) {
	i := slices.IndexFunc(s.files, func(f file) bool { return f.path == path })
	switch at, isInt := offset.Int(); {
	case s.files == nil:
		return nil, wire.Obj("code", "artifacts_not_finalized")
	case !spec.SafePath(path):
		return nil, wire.Obj("code", "invalid_artifact_path")
	case i < 0 || !isInt || at < 0 || at > int64(len(s.files[i].data)):
		return nil, wire.Obj("code", "invalid_artifact_request")
	default:
		rest := s.files[i].data[at:]
		return wire.Obj("data", rest[:min(len(rest), spec.MaxChunk)]), nil
	}
}
