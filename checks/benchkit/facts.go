package benchkit

import (
	"hostcheck/checks"
	"hostcheck/contract"
	spec "hostcheck/contract/benchkit"
	"hostcheck/contract/wire"
)

// Description is the first result of describe in a transcript, or absent.
func Description(t *checks.Transcript) wire.Value {
	if described := gather(t).described; len(described) > 0 {
		return described[0].result
	}
	return wire.Value{}
}

// Episode is an episode that a run could spend.
type Episode struct {
	ID          string `json:"id"`
	Task        string `json:"task"`
	Instruction string `json:"instruction"`
}

// Schedule lists the episodes that a transcript's description schedules.
func Schedule(t *checks.Transcript) (episodes []Episode) {
	for i, episode := range Description(t).Get("episodes").Items() {
		if id := episode.Get("id").Text(); id != "" && i < spec.MaxEpisodes {
			episodes = append(episodes, Episode{id, episode.Get("task").Text(), episode.Get("instruction").Text()})
		}
	}
	return episodes
}

// Use is what a transcript shows of playing an episode.
type Use struct {
	// Steps is the cap on its steps, or 0 if there is none that a run could reach.
	Steps int64
	// Spent is true if it was opened, then or before.
	Spent bool
}

// Uses gives the use of each scheduled episode, by its id.
func Uses(t *checks.Transcript) map[string]Use {
	e := gather(t)
	if len(e.described) == 0 {
		return nil
	}
	refused := map[string]bool{}
	for _, c := range e.calls {
		if c.code == "episode_already_claimed" {
			refused[c.params.Get("episode_id").Text()] = true
		}
	}
	server, uses := e.described[0].server, map[string]Use{}
	for id := range server.episodes {
		use := Use{Spent: server.claimed[id] || refused[id]}
		if steps := server.stepLimit(id); steps <= maxDecisions {
			use.Steps = steps
		}
		uses[id] = use
	}
	return uses
}

// OpenSession gives the id of a transcript's last session, and reports whether it still waits for finish.
func OpenSession(t *checks.Transcript) (sessionID string, open bool) {
	sessions := gather(t).sessions
	if len(sessions) == 0 {
		return "", false
	}
	last := sessions[len(sessions)-1]
	return key(last.id), last.finish == nil
}

// Event is one call of a session.
type Event struct {
	// Code is the error's, if the call was refused.
	Label, Op, Code string
	// Served is true if a result came. Right is true if the answer, result or refusal, was a lawful one.
	Served, Right                           bool
	Params, Result, Transition, Observation wire.Value
}

// Session is the calls of one episode, in order. Lone observations make a session with no id.
type Session struct {
	ID, Episode string
	// Limit is the cap on its steps, or 0.
	Limit  int64
	Events []Event
	// Description is that of its server, or absent.
	Description wire.Value
}

// Sessions lists the sessions of a transcript.
func Sessions(t *checks.Transcript) (sessions []Session) {
	e := gather(t)
	add := func(s Session, calls []*call) {
		for _, c := range calls {
			event := Event{
				Label: c.label(), Op: c.op, Code: c.code, Served: c.served, Right: c.served || c.code != "" && c.fault == "",
				Params: c.params, Result: c.result, Transition: c.transition, Observation: c.observation,
			}
			if c.wrong != nil {
				event.Right = c.code != ""
			}
			s.Events = append(s.Events, event)
			if c.server.first != nil {
				s.Description = c.server.first.result
			}
		}
		if len(calls) > 0 {
			sessions = append(sessions, s)
		}
	}
	for _, s := range e.sessions {
		add(Session{ID: key(s.id), Episode: s.episode, Limit: s.limit}, s.calls)
	}
	var lone []*call
	for _, c := range e.calls {
		if c.session == nil && c.observation.Exists() {
			lone = append(lone, c)
		}
	}
	add(Session{}, lone)
	return sessions
}

// Totals is the figures of one record or report, recomputed.
type Totals struct {
	// Source names the file that makes the claims.
	Source string
	*spec.Tally
	Figures []spec.Figure
}

// Recount recomputes the figures of each record and report that can be counted.
func Recount(t *checks.Transcript) (all []Totals) {
	for _, r := range gatherRecords(t) {
		if r.tally != nil {
			all = append(all, Totals{r.name("summary.json"), r.tally, r.tally.Figures(parse(r.summary), false)})
		}
	}
	for _, d := range t.Documents {
		if d.Role != RoleReport {
			continue
		}
		if tally := spec.TallyReport(new(contract.Findings), parse(d.Body)); tally != nil {
			all = append(all, Totals{d.Body.Source.Name, tally, tally.Figures(parse(d.Body).Get("outcome"), true)})
		}
	}
	return all
}
