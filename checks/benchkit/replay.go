package benchkit

import (
	"cmp"
	"slices"
	"strings"

	spec "hostcheck/contract/benchkit"
	"hostcheck/contract/wire"
)

// server is what the evidence shows of one server. Each part is zero until a sound description gives it.
type server struct {
	first    *call // its first description
	id       string
	channels *spec.Channels
	space    *spec.Space
	episodes map[string]wire.Value
	receipts bool

	claimed  map[string]bool
	sessions map[string]*session
	active   *session
}

func newServer() *server {
	return &server{claimed: map[string]bool{}, sessions: map[string]*session{}}
}

// state is a session's place in its lifecycle.
type state string

// A session is unsure when a capture starts after its opening, or once a reply leaves its state open to doubt.
const (
	unsure   state = ""
	opened   state = "opened"
	running  state = "running"
	terminal state = "terminal"
	faulted  state = "faulted"
	closed   state = "closed"
)

type session struct {
	id      wire.Value
	episode string
	calls   []*call
	state   state
	next    int64 // the sequence that is due, or -1 if that is not known
	limit   int64 // of steps, or 0 if there is none
	// finish is the first finish that was answered. files is its inventory, if it gave one.
	finish *call
	files  map[string]spec.File
}

// key tells sessions apart, even if an id is no string.
func key(id wire.Value) string {
	if text, isString := id.Str(); isString {
		return text
	}
	return string(id.Raw())
}

// describe learns a description. In saved input another id is another server,
// since a capture may span a restart.
func (e *evidence) describe(c *call, host string) {
	if c.withGateway() {
		return
	}
	id := c.result.Get("server_id").Text()
	known := e.servers[id]
	if e.live() && len(e.described) > 0 {
		known = e.described[0].server
	}
	if known != nil && c.exchange != nil {
		c.server, c.earlier, e.latest[host] = known, known.first, known
		return
	}
	s := newServer()
	s.first, s.id = c, id
	s.channels, s.space = spec.ReadChannels(c.result.Get("observation_spec")), spec.ReadSpace(c.result.Get("action_spec"))
	s.receipts = c.result.Get("action_rejection").Exists()
	s.episodes = map[string]wire.Value{}
	for i, episode := range c.result.Get("episodes").Items() {
		id, isString := episode.Get("id").Str()
		if !isString || i == spec.MaxEpisodes {
			s.episodes = nil
			break
		}
		s.episodes[id] = episode
	}
	if len(s.episodes) == 0 {
		s.episodes = nil
	}
	c.server, e.servers[id], e.latest[host] = s, s, s
	e.described = append(e.described, c)
}

func (e *evidence) serverFor(c *call, host string) *server {
	if s := e.servers[c.request.Get("server_id").Text()]; s != nil && c.code != "server_identity_mismatch" {
		return s
	}
	if e.latest[host] == nil {
		e.latest[host] = newServer()
	}
	return e.latest[host]
}

// stepLimit is how many steps an episode may take, or 0 if no limit is declared.
func (s *server) stepLimit(episode string) int64 {
	if s.first == nil {
		return 0
	}
	positive := func(v wire.Value) int64 {
		if n, fits := v.Int(); fits {
			return max(n, 0)
		}
		return 0
	}
	limit := positive(s.first.result.Get("budget", "environment_step_cap"))
	own := positive(s.episodes[episode].Get("metadata", "environment_step_cap"))
	if dialect, _ := spec.Dialect(s.first.result); dialect == "D" && own > 0 {
		return min(own, cmp.Or(limit, own))
	}
	return limit
}

func (e *evidence) begin(s *server, id wire.Value) *session {
	begun := &session{id: id, next: -1}
	s.sessions[key(id)] = begun
	e.sessions = append(e.sessions, begun)
	return begun
}

// owner is the check that judges the result of an operation.
func owner(op string) string {
	for _, pair := range [][2]string{
		{"describe", "describe.fields"}, {"open", "open.result"}, {"reset", "obs.fields"}, {"step", "transition.fields"},
		{"metrics", "metrics.success"}, {"finish", "finish.inventory"}, {"read_artifact", "artifact.read"},
	} {
		if pair[0] == op {
			return pair[1]
		}
	}
	return ""
}

// assignFault finds the check that answers for the refusal of a sound request.
// There is none if the refusal is lawful, or may be for all that the evidence shows.
func (e *evidence) assignFault(c *call) {
	if c.wrong != nil || c.code == "" || !c.request.Exists() || c.status() == 401 || c.status() == 403 {
		return
	}
	is := func(codes ...string) bool { return slices.Contains(codes, c.code) }
	s := c.session
	switch {
	case c.op == "open" && is("episode_already_claimed", "server_busy"): // by another caller
	case c.op == "step" && (is("invalid_action") || spec.IsReceipt(c.reply.Get("error"))): // a benchmark may ask more than its spec does
	case c.server.first == nil && c.op != "describe" && is("server_identity_mismatch"), c.server.episodes == nil && is("unknown_episode"):
	case s == nil:
		c.fault = owner(c.op)
	case s.state == unsure && is("invalid_session_state", "artifacts_not_finalized", "unknown_session", "artifact_finalization_failed"):
	case s.next < 0 && is("invalid_sequence"), s.files == nil && is("invalid_artifact_request"):
	case c.op == "step" && s.limit > 0 && s.next > s.limit: // any refusal enforces the cap
	case c.op == "finish" && s.finish != nil:
		if s.finish.served {
			c.fault = "finish.repeat"
		}
	default:
		c.fault = owner(c.op)
		if len(s.calls) == 0 || !is("invalid_sequence", "invalid_session_state") {
			return
		}
		// A refusal just before it has changed the session, which none may do.
		if last := s.calls[len(s.calls)-1]; spec.IsReceipt(last.reply.Get("error")) {
			c.fault = "action.receipt"
		} else if last.wrongFor("sequence.strict") && c.op == "step" {
			c.fault = "sequence.strict"
		}
	}
}

// advance moves the model as the reply says that the server has moved.
func (e *evidence) advance(c *call) {
	if id := c.result.Get("session_id"); c.op == "open" && (id.Kind() == wire.String || id.Kind() == wire.Int) && c.request.Exists() {
		c.session = e.begin(c.server, id)
		c.session.state, c.session.next, c.session.episode = opened, 0, c.params.Get("episode_id").Text()
		c.session.limit = c.server.stepLimit(c.session.episode)
		c.server.claimed[c.session.episode], c.server.active = true, c.session
	}
	s := c.session
	if s == nil {
		return
	}
	s.calls = append(s.calls, c)
	crashed := strings.HasPrefix(c.code, "native_") || c.code == "service_request_failed"
	switch {
	case c.op == "finish":
		s.finished(c)
	case c.op == "reset" || c.op == "step":
		s.stepped(c, crashed)
	case c.op == "metrics" && crashed && s.state != closed:
		s.state = unsure
		if c.code == "native_metrics_failed" && c.wrong == nil {
			s.state = faulted
		}
	}
}

func (s *session) stepped(c *call, crashed bool) {
	sequence, _ := c.params.Get("sequence").Int()
	inOrder := c.wrong == nil || c.misfit != nil
	switch {
	case c.served && inOrder:
		s.state, s.next = running, sequence+1
		terminated, truncated := c.transition.Get("terminated"), c.transition.Get("truncated")
		if terminated.IsTrue() || truncated.IsTrue() {
			s.state = terminal
		} else if c.op == "step" && (terminated.Kind() != wire.Bool || truncated.Kind() != wire.Bool) {
			s.state = unsure
		}
	case c.code == "native_or_observation_failed" && c.wrong == nil:
		s.state, s.next = faulted, sequence+1
	case c.op == "reset" && c.fault != "" && (c.code == "invalid_session_state" || c.code == "native_open_failed"):
		s.state = faulted
	case spec.IsReceipt(c.reply.Get("error")):
	case !inOrder && c.code != "" && (!crashed || s.state == faulted):
	default:
		s.state, s.next = unsure, -1
	}
}

func (s *session) finished(c *call) {
	if c.server.active == s {
		c.server.active = nil
	}
	if s.finish != nil && s.finish.served {
		c.earlier = s.finish
		return
	}
	s.state = unsure
	if c.status() != 0 {
		s.finish = c
	}
	if !c.served {
		return
	}
	s.state = closed
	if files := spec.ReadFiles(c.result); c.result.Get("files").Kind() == wire.Array && len(files) == c.result.Get("files").Len() {
		s.files = map[string]spec.File{}
		for _, f := range files {
			s.files[f.Path] = f
		}
	}
}
