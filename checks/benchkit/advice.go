package benchkit

import (
	"fmt"
	"slices"

	"hostcheck/checks"
	"hostcheck/contract"
	spec "hostcheck/contract/benchkit"
	"hostcheck/contract/wire"
)

var hint = checks.Info{
	ID: "obs.hint", Party: checks.Server,
	Rule: "An observation's metadata has a key such as target or goal, or a declared state channel has a name such as object_pos.",
	Why:  "Either may tell the policy what it should work out from its sensors. Some tracks allow it, so this is no verdict.",
}

// advise points at names that may be leaks, but that no rule forbids.
func (e *evidence) advise(report *checks.Report) {
	seen := map[string]bool{}
	add := func(c *call, observation, stateNames wire.Value) {
		var fs contract.Findings
		spec.Hints(&fs, observation, stateNames)
		for _, f := range fs.List {
			if !seen[f.Found] && len(seen) < contract.MaxFindings {
				seen[f.Found] = true
				report.Advise(hint, f.Message, f.Fix, c.got.Place(*f))
			}
		}
	}
	for _, c := range e.described {
		add(c, wire.Value{}, c.result.Get("observation_spec", "state_names"))
	}
	for _, c := range e.calls {
		add(c, c.observation, wire.Value{})
	}
}

// notes says what a live run did to the server, and what it left alone.
func (e *evidence) notes() (notes []string) {
	if !e.live() || len(e.described) == 0 {
		return nil
	}
	for _, s := range e.sessions {
		note := fmt.Sprintf("The episode %s is used up on this server. Its session_id is %s", wire.Quote(s.episode), wire.Quote(key(s.id)))
		switch lost := s.unheededFinish(); {
		case lost != nil:
			command := checks.FreeCommand(lost.Request, lost.Bearer, tokenEnv)
			notes = append(notes, note+", and the server stays busy while that session is still open. To finish it, run: "+command)
		case s.finish == nil:
			notes = append(notes, note+", and the server stays busy until that session gets finish.")
		case !s.finish.served:
			notes = append(notes, note+", and its finish failed, so the server may stay busy until it is restarted.")
		default:
			notes = append(notes, note+", and the session is finished.")
		}
	}
	if slices.ContainsFunc(e.calls, func(c *call) bool { return c.op == "open" && c.wrong == nil && c.session == nil && c.code == "" }) {
		notes = append(notes, "The reply to open was lost or gave no session_id. The episode may be used up, "+
			"and the server may stay busy until it is restarted.")
	}
	if e.Options.SpendEpisode == "" && len(e.sessions) == 0 {
		notes = append(notes, e.safeRunNote())
	}
	return notes
}

// safeRunNote says all that spending an episode takes, while the user still has the episode.
func (e *evidence) safeRunNote() string {
	note := "This was a safe run: no episode was opened, so observations, actions and artifacts are unchecked."
	described := e.described[0]
	first := described.result.Get("episodes").At(0).Get("id")
	if first.Kind() != wire.String {
		return note
	}
	note += " To check them, spend an episode of a throwaway server, such as " + first.String() + "."
	limit := described.server.stepLimit(first.Text())
	if limit > int64(e.Options.Decisions) && limit <= maxDecisions {
		note += fmt.Sprintf(" With --decisions %d, that run also checks the cap on its steps.", limit)
	}
	return note
}

// unheededFinish is the session's finish if the server did not get to it, or nil.
func (s *session) unheededFinish() *checks.Exchange {
	i := slices.IndexFunc(s.calls, func(c *call) bool { return c.op == "finish" })
	if i < 0 || !s.calls[i].exchange.Unheeded() {
		return nil
	}
	return s.calls[i].exchange
}
