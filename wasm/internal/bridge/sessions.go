package bridge

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"hostcheck/checks"
	"hostcheck/checks/benchkit"
	"hostcheck/internal/engine"
)

// Held is a session that a run has open, with the request that closes it.
type Held struct {
	*checks.Held
	// Relay is the relay's endpoint, if the request must go through it.
	Relay string `json:"relay,omitempty"`
}

// Episode is one choice of the menu of episodes.
type Episode struct {
	ID    string `json:"id"`
	Label string `json:"label"`
	// Key tells it from an episode of the same id on a later server at the same address.
	Key string `json:"key"`
	// Steps is the number of decisions that reaches its cap, or 0.
	Steps int64 `json:"steps,omitempty"`
	Spent bool  `json:"spent,omitempty"`
}

// scriptCleanup is how long a script's run waits to close its session, since a script has no way to stop that wait.
const scriptCleanup = 30 * time.Second

// oversee makes a run tell the page what it holds, and wait for a busy host
// until the page gives up. relay is the endpoint that the run goes through, or "".
func (s *Server) oversee(ctx context.Context, slot, relay string, notify func(Reply)) context.Context {
	if slot == "" {
		return checks.WithCleanup(ctx, checks.Cleanup{Limit: scriptCleanup})
	}
	stop := make(chan struct{})
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.waits == nil {
		s.waits = map[string]func(){}
	}
	s.waits[slot] = sync.OnceFunc(func() { close(stop) })
	return checks.WithCleanup(ctx, checks.Cleanup{
		GiveUp: stop,
		OnWait: func(time.Duration) { notify(Reply{Waiting: true}) },
		OnHold: func(held *checks.Held) {
			note := Reply{Holding: true}
			if held != nil {
				note.Held = &Held{held, relay}
			}
			notify(note)
		},
	})
}

// giveUp ends the wait of the slot's run.
func (s *Server) giveUp(slot string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if stop := s.waits[slot]; stop != nil {
		stop()
	}
}

// session describes a benchkit run's session, whose id is what frees the server if the page is lost.
func session(result *engine.Result) string {
	if result.Protocol != benchkit.Protocol {
		return ""
	}
	switch id, open := benchkit.OpenSession(result.Transcript); {
	case id == "":
		return ""
	case open:
		return "The server holds session_id " + id + " until it gets a finish."
	default:
		return "The server has finished session_id " + id + "."
	}
}

func episodes(result *engine.Result) (menu []Episode) {
	if result.Protocol != benchkit.Protocol {
		return nil
	}
	server := benchkit.Description(result.Transcript).Get("server_id").Text()
	uses := benchkit.Uses(result.Transcript)
	for _, e := range benchkit.Schedule(result.Transcript) {
		menu = append(menu, Episode{
			ID: e.ID, Label: fmt.Sprintf("%.80s: %.80s", e.ID, cmp.Or(e.Instruction, e.Task)),
			Key: fmt.Sprintf("%.80s %s", server, e.ID), Steps: uses[e.ID].Steps, Spent: uses[e.ID].Spent,
		})
	}
	return menu
}
