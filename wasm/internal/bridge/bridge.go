// Package bridge answers the requests that a page or a script puts to the
// engine. It is all the logic of the browser's build, and so runs in native tests.
package bridge

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"hostcheck/checks"
	"hostcheck/internal/engine"
	"hostcheck/internal/network/relay"
	"hostcheck/web"
	"hostcheck/web/help"
)

// Request is one call from JavaScript. web/src/protocol.d.ts has its other side.
type Request struct {
	Op string `json:"op"`
	// Slot is the name under which a result is kept for later requests. A
	// request without one gets the bare report.
	Slot     string `json:"slot"`
	Contract string `json:"contract"`
	// Loose lets the content overrule Contract, which is then only a menu's choice.
	Loose   bool            `json:"loose"`
	Options json.RawMessage `json:"options"`
	Token   string          `json:"token"`
	Inputs  []Input         `json:"inputs"`
	URL     string          `json:"url"`
	// Relay is the dev server's, if it has one.
	Relay relay.Client `json:"relay"`
	// Cancelled is set if the caller gave up before the request could be sent.
	Cancelled bool `json:"cancelled"`
	// Name is the fault, example, export format or fragment that is asked for.
	Name string `json:"name"`
}

// Input is a file or a paste. Its bytes travel beside the JSON, and are left
// unread when the sizes are past the limit.
type Input struct {
	Name string `json:"name"`
	Role string `json:"role"`
	Size int64  `json:"size"`
	Data []byte `json:"-"`
}

// Reply is the answer to a request, or with Step, Progress, Holding or Waiting a note on the way to it.
type Reply struct {
	// Error is misuse, or a fault of the engine. It is never a verdict.
	Error  string         `json:"error,omitempty"`
	Report *checks.Report `json:"report,omitempty"`
	// NeedsWhole is a lean engine's answer to a request that it leaves to the other.
	NeedsWhole bool `json:"needsWhole,omitempty"`
	// HTML is the rendered result, and Spoken its gist for a screen reader.
	HTML   string `json:"html,omitempty"`
	Spoken string `json:"spoken,omitempty"`
	// Contract is the name of the contract that judged.
	Contract string `json:"contract,omitempty"`
	Step     string `json:"step,omitempty"`
	Progress bool   `json:"progress,omitempty"`
	// Episodes are those that a run may spend, and Session says what became of its session.
	Episodes []checks.Episode `json:"episodes,omitempty"`
	Session  string           `json:"session,omitempty"`
	// Holding marks a note on the session that a run has open: Held, or none if that is nil.
	Holding bool  `json:"holding,omitempty"`
	Held    *Held `json:"held,omitempty"`
	// Waiting marks a note that the run only waits for a busy host, which "give-up" ends.
	Waiting bool `json:"waiting,omitempty"`
	// UsedEditor is true when the editor held the declaration that judged the files.
	UsedEditor bool `json:"usedEditor,omitempty"`
	// Name and Type describe Data, which travels beside the JSON.
	Name string `json:"name,omitempty"`
	Type string `json:"type,omitempty"`
	Data []byte `json:"-"`
}

// Server holds the engine, the browser's transports, and the results that are on screen.
type Server struct {
	Engine  *engine.Engine
	HTTP    checks.HTTP
	Dialer  checks.Dialer
	Browser Browser

	mu   sync.Mutex
	kept map[string]kept
	// waits has, for the slot of each live run, the function that ends its wait for a busy host.
	waits map[string]func()
}

// kept is a result, and the number of the request that made it.
type kept struct {
	*engine.Result
	turn int
}

// Handle answers a request, and passes notes on its progress to notify.
func (s *Server) Handle(ctx context.Context, request *Request, notify func(Reply)) (reply Reply) {
	defer func() {
		if cause := recover(); cause != nil {
			reply = Reply{Error: fmt.Sprintf("hostcheck met a fault of its own, which says nothing about your host: %v", cause)}
		}
	}()
	reply, err := s.dispatch(ctx, request, notify)
	if errors.Is(err, engine.ErrNeedsWhole) {
		return Reply{NeedsWhole: true}
	}
	if err != nil {
		return Reply{Error: err.Error()}
	}
	return reply
}

func (s *Server) dispatch(ctx context.Context, request *Request, notify func(Reply)) (Reply, error) {
	switch request.Op {
	case "check":
		return s.check(ctx, request)
	case "live", "demo":
		return s.run(ctx, request, notify)
	case "give-up":
		s.giveUp(request.Slot)
		return Reply{}, nil
	case "mark":
		return mark(request)
	case "example":
		return s.example(request)
	case "redact":
		return s.redact(request)
	case "shareable":
		return s.shareable(request)
	case "fragment", "export", "download":
		return s.part(ctx, request)
	case "release":
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.kept, request.Slot)
		return Reply{}, nil
	}
	return Reply{}, fmt.Errorf("the engine has no operation %q", request.Op)
}

// claim empties a slot, and returns a function that fills it unless a later request has claimed it since.
func (s *Server) claim(slot string) func(*engine.Result) {
	if slot == "" {
		return func(*engine.Result) {}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.kept == nil {
		s.kept = map[string]kept{}
	}
	turn := s.kept[slot].turn + 1
	s.kept[slot] = kept{turn: turn}
	return func(result *engine.Result) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.kept[slot].turn == turn {
			s.kept[slot] = kept{result, turn}
		}
	}
}

func (s *Server) result(slot string) (*engine.Result, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if result := s.kept[slot].Result; result != nil {
		return result, nil
	}
	return nil, errors.New("the engine no longer has this result: check again")
}

// present makes the reply to a request that ended in a result.
func (s *Server) present(ctx context.Context, request *Request, view web.Result) (Reply, error) {
	reply := Reply{Report: view.Report, Contract: view.Protocol.Name}
	if request.Slot == "" {
		return reply, nil
	}
	kit := s.kit(view.Protocol)
	if kit != nil && view.Help == nil && !view.Running && request.Op != "demo" && kit.Available(view.Transcript) {
		view.Downloads = help.Downloads()
	}
	var html bytes.Buffer
	// A cancelled run is still shown.
	err := view.View().Render(context.WithoutCancel(ctx), &html)
	reply.HTML, reply.Spoken = html.String(), view.Spoken()
	return reply, err
}

func viewOf(result *engine.Result) web.Result {
	return web.Result{Protocol: result.Protocol, Report: result.Report, Transcript: result.Transcript}
}

func (s *Server) example(request *Request) (Reply, error) {
	contract, err := s.Engine.Find(request.Contract)
	if err != nil {
		return Reply{}, err
	}
	for _, e := range contract.Reference.Examples() {
		if e.File == request.Name {
			return Reply{Name: e.File, Data: e.Data}, nil
		}
	}
	return Reply{}, fmt.Errorf("the %s contract has no example %q", contract.Name, request.Name)
}
