package bridge

import (
	"context"
	"sync"
	"time"

	"hostcheck/checks"
	"hostcheck/internal/engine"
)

// Held is a session that a run has open, with the request that closes it.
type Held struct {
	*checks.Held
	// Relay is the relay's endpoint, if the request must go through it.
	Relay string `json:"relay,omitempty"`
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

// session describes a run's session, whose id is what frees the server if the page is lost.
func session(result *engine.Result) string {
	if result.Protocol.Page.Session == nil {
		return ""
	}
	switch id, open := result.Protocol.Page.Session(result.Transcript); {
	case id == "":
		return ""
	case open:
		return "The server holds session_id " + id + " until it gets a finish."
	default:
		return "The server has finished session_id " + id + "."
	}
}
