package watch

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/internal/engine"
	"hostcheck/internal/evidence/secrets"
)

// roles puts records into a transcript, with the roles that their protocol's Adopt gives them. Adopt
// judges with hindsight: a 503 is no fault once the host has finished loading. So the roles of recent
// records are worked out again for each verdict, until they are fixed.
type roles struct {
	engine     *engine.Engine
	transcript *checks.Transcript
	// candidates are the protocols that the traffic may be of, and protocol is the one that it seems to be.
	candidates []*checks.Protocol
	protocol   *checks.Protocol

	// exchanges and sockets are the recent records, with a role or not. The transcript has those that have one.
	exchanges []*checks.Exchange
	sockets   []*checks.Socket
	recent    map[any]bool
	// open are the sockets whose frames are still wanted.
	open map[*checks.Socket]bool
	// labelled counts the fixed exchanges, by the word of their label.
	labelled map[string]int

	// strays counts the records that were left with no role, and stray describes the first, or the first that failed.
	strays      int
	stray       string
	strayFailed bool
}

func newRoles(e *engine.Engine, t *checks.Transcript) *roles {
	r := &roles{engine: e, transcript: t, recent: map[any]bool{}, open: map[*checks.Socket]bool{}, labelled: map[string]int{}}
	for _, c := range e.Contracts {
		if c.Adopt != nil && (t.Guessed || t.Contract == c.Name) {
			r.candidates = append(r.candidates, c.Protocol)
		}
	}
	return r
}

func (r *roles) addExchange(x *checks.Exchange) {
	r.exchanges, r.recent[x] = append(r.exchanges, x), true
}

func (r *roles) addSocket(s *checks.Socket) {
	r.sockets, r.recent[s], r.open[s] = append(r.sockets, s), true, true
}

func (r *roles) addFrame(s *checks.Socket, frame *checks.Frame) {
	if r.open[s] {
		s.Frames = append(s.Frames, frame)
	}
}

// endSocket reports whether the socket may still be in the transcript.
func (r *roles) endSocket(s *checks.Socket) bool {
	defer delete(r.open, s)
	return r.open[s]
}

// crowded is true when there are too many recent records, however small.
func (r *roles) crowded() bool { return len(r.recent) > 2000 }

// assign gives the recent records their roles. It returns the protocol, or nil if none takes any record.
func (r *roles) assign() *checks.Protocol {
	t := r.transcript
	t.Exchanges = slices.DeleteFunc(t.Exchanges, func(x *checks.Exchange) bool { return r.recent[x] })
	t.Sockets = slices.DeleteFunc(t.Sockets, func(s *checks.Socket) bool { return r.recent[s] })
	r.protocol = nil
	for _, p := range r.candidates {
		if r.adopt(p) {
			r.protocol, t.Contract = p, p.Name
			break
		}
	}
	r.label(maps.Clone(r.labelled))
	t.Exchanges = append(t.Exchanges, slices.DeleteFunc(slices.Clone(r.exchanges), func(x *checks.Exchange) bool { return x.Role == "" })...)
	t.Sockets = append(t.Sockets, slices.DeleteFunc(slices.Clone(r.sockets), func(s *checks.Socket) bool { return s.Role == "" })...)
	if relative, _ := r.engine.RelativeOf(t); relative != nil && !slices.Equal(r.candidates, []*checks.Protocol{relative}) {
		r.candidates = []*checks.Protocol{relative}
		return r.assign()
	}
	return r.protocol
}

// adopt shows a protocol the recent records, after copies of the fixed ones, which are their context.
func (r *roles) adopt(p *checks.Protocol) bool {
	t := r.transcript
	shown := &checks.Transcript{Options: t.Options, Watched: true}
	if !t.Guessed {
		shown.Contract = p.Name
	}
	for _, x := range t.Exchanges {
		shown.Exchanges = append(shown.Exchanges, new(*x))
	}
	for _, s := range t.Sockets {
		shown.Sockets = append(shown.Sockets, new(*s)) // with the same frames, of which the new ones need roles
	}
	shown.Exchanges, shown.Sockets = append(shown.Exchanges, r.exchanges...), append(shown.Sockets, r.sockets...)
	for _, x := range shown.Exchanges {
		x.Role, x.Label = "", ""
	}
	for _, s := range shown.Sockets {
		s.Role = ""
	}
	return p.Adopt(shown) || len(t.Exchanges)+len(t.Sockets) > 0
}

// label numbers the recent exchanges on from those that are fixed, many of which Adopt no longer sees.
func (r *roles) label(counts map[string]int) {
	for _, x := range r.exchanges {
		if x.Role == "" {
			continue
		}
		word := strings.TrimRight(x.Label, "0123456789# ")
		counts[word]++
		if word != x.Label || counts[word] > 1 {
			x.Label = fmt.Sprintf("%s %d", word, counts[word])
		}
		if body := x.Request.Body; body != nil {
			body.Source.Name = x.Label + " request"
		}
		if body := x.Body(); body != nil {
			body.Source.Name = x.Label + " reply"
		}
	}
}

// sure reports whether the protocol was told by a message, and not only by a path that many servers have.
func (r *roles) sure() bool {
	t := r.transcript
	return len(t.Sockets) > 0 || slices.ContainsFunc(t.Exchanges, func(x *checks.Exchange) bool {
		return x.Request.Body != nil || x.Body() != nil && r.protocol.Recognise(x.Body()) != ""
	})
}

// fix is assign for the last time. It lets go of the records with no role, but for a socket that has yet to say much.
func (r *roles) fix() *checks.Protocol {
	if r.assign() != nil {
		r.candidates = []*checks.Protocol{r.protocol}
	}
	r.label(r.labelled)
	for _, x := range r.exchanges {
		if x.Role == "" {
			r.countStray(describeExchange(x), x.Status() == 0 || x.Status() >= 400)
		}
	}
	sockets := r.sockets
	r.exchanges, r.sockets, r.recent = nil, nil, map[any]bool{}
	for _, s := range sockets {
		switch {
		case s.Role != "":
		case r.open[s] && len(s.Frames) <= 2:
			r.sockets, r.recent[s] = append(r.sockets, s), true
		default:
			r.countStray(describeSocket(s), s.Failure != nil)
			s.Frames = nil
			delete(r.open, s)
		}
	}
	return r.protocol
}

func (r *roles) countStray(description string, failed bool) {
	if r.strays == 0 || failed && !r.strayFailed {
		r.stray, r.strayFailed = description, failed
	}
	r.strays++
}

func describeExchange(x *checks.Exchange) string {
	request := fmt.Sprintf("%.10s %.200s", x.Request.Method, secrets.URL(x.Request.URL))
	if x.Failure != nil {
		return request + ", which got no answer"
	}
	return fmt.Sprintf("%s, which got HTTP %d", request, x.Status())
}

func describeSocket(s *checks.Socket) string {
	if s.Failure != nil {
		return "a WebSocket on which " + s.Failure.Message
	}
	return "a WebSocket with " + checks.Plural(len(s.Frames), "message")
}

func (r *roles) notes() []string {
	if r.strays == 0 || r.protocol == nil {
		return nil
	}
	return []string{fmt.Sprintf("%s had no part in the contract and went unjudged, such as %s.", checks.Plural(r.strays, "call"), r.stray)}
}
