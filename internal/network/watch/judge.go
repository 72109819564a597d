package watch

import (
	"cmp"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"time"

	"hostcheck/checks"
	"hostcheck/internal/engine"
)

// Source is where a [Judge] gets its events. A [Forwarder] is one.
type Source interface {
	Next() (Event, bool)
	Counts() Counts
}

// Judge turns the events of a watch into a verdict, in bounded memory.
type Judge struct {
	Engine *engine.Engine
	// Contract is a contract's name. If it is only Guessed, the traffic decides.
	Contract string
	Guessed  bool
	Options  checks.Options
	// Token is a secret to mask, besides those that the traffic shows.
	Token string
	// OnVerdict gets the verdict so far, a few times a second while there is traffic. It may be nil.
	OnVerdict func(*checks.Report)

	trimmer *checks.Trimmer
	roles   *roles
	sockets map[*checks.Socket]*socketState
	// missed counts the messages that went unjudged. sinceGap has the URLs that were called since the
	// last of them, since any session may have lost a call. It is nil while there has been no gap.
	missed   int
	sinceGap map[string]bool
	// served is the last Authorization header that the server accepted.
	served string
	// heads are header lines from which secrets are learnt. No record holds them.
	heads map[string]bool
	remarks
	// crash is set once a check has panicked. From then on, events are dropped.
	crash string
}

// socketState is what the judge keeps of a socket that is open.
type socketState struct {
	// askedAt is the time of the last frame, if that was the client's.
	askedAt time.Time
	// missed is the judge's count of that name at the socket's last request.
	missed int
}

const (
	// verdictEvery is the least time between two verdicts so far.
	verdictEvery = 250 * time.Millisecond
	maxHeads     = 1000
	maxURLs      = 1000
)

// Run judges until the source has no more events.
func (j *Judge) Run(source Source) {
	t := &checks.Transcript{Contract: j.Contract, Guessed: j.Guessed, Options: j.Options}
	j.trimmer, j.roles = &checks.Trimmer{Transcript: t}, newRoles(j.Engine, t)
	j.sockets, j.heads = map[*checks.Socket]*socketState{}, map[string]bool{}
	events := make(chan Event)
	go func() {
		defer close(events)
		for event, more := source.Next(); more; event, more = source.Next() {
			events <- event
		}
	}()
	var due <-chan time.Time
	pause := verdictEvery
	for {
		select {
		case event, more := <-events:
			if !more {
				if due != nil {
					j.guard(j.tellVerdict)
				}
				return
			}
			j.guard(func() { j.add(event) })
			if due == nil && j.OnVerdict != nil {
				due = time.After(pause)
			}
		case <-due:
			began := time.Now()
			j.guard(j.tellVerdict)
			// The robot's own programs may need the processor.
			due, pause = nil, max(verdictEvery, 10*time.Since(began))
		}
	}
}

// guard does work unless a check has panicked.
func (j *Judge) guard(work func()) {
	defer func() {
		if cause := recover(); cause != nil {
			// Only a runtime error is quoted, since it holds nothing of the traffic.
			j.crash = "hostcheck's judge crashed, which is a bug of hostcheck's; the traffic was forwarded all the same"
			if err, isRuntime := cause.(runtime.Error); isRuntime {
				j.crash += " (" + err.Error() + ")"
			}
		}
	}()
	if j.crash == "" {
		work()
	}
}

func (j *Judge) add(event Event) {
	j.missed += event.Missed
	if event.Missed > 0 || len(j.sinceGap) > maxURLs {
		j.sinceGap = map[string]bool{}
	}
	switch {
	case event.Exchange != nil:
		j.addExchange(event.Exchange)
	case event.Frame != nil:
		j.addFrame(event.Socket, event.Frame)
	case event.End != nil:
		j.endSocket(event.Socket, event.End)
	default:
		j.learn(event.Handshake)
		j.sockets[event.Socket] = &socketState{missed: j.missed}
		j.roles.addSocket(event.Socket)
	}
	j.trimmer.Add(int(event.size()))
	if j.trimmer.Due() || j.roles.crowded() {
		j.trim()
	}
}

func (j *Judge) trim() {
	j.trimmer.Protocol = j.roles.fix()
	if j.trimmer.Protocol == nil {
		*j.trimmer = checks.Trimmer{Transcript: j.trimmer.Transcript}
		return
	}
	j.trimmer.Trim()
}

func (j *Judge) addExchange(x *checks.Exchange) {
	if x.Failure.Ours() {
		x.Failure = j.overdue(x.Elapsed)
		if x.Failure == nil {
			j.sinceGap = map[string]bool{}
			return
		}
	}
	if x.Status() >= 400 && x.Request.Body != nil {
		j.refused, j.firstRefused = j.refused+1, cmp.Or(j.firstRefused, describeExchange(x))
	}
	x.Bearer = j.bearerOf(x)
	if j.sinceGap != nil && !j.sinceGap[x.Request.URL] {
		x.AfterGap, j.sinceGap[x.Request.URL] = true, true
	}
	j.roles.addExchange(x)
}

// overdue is the failure of a request that was given up after the deadline. One that was given up sooner is only remarked on.
func (j *Judge) overdue(waited time.Duration) *checks.Failure {
	if waited < j.Options.Deadline() {
		j.unanswered, j.longestWait = j.unanswered+1, max(j.longestWait, waited)
		return nil
	}
	return &checks.Failure{Kind: checks.TimedOut, Message: fmt.Sprintf("no whole answer came within %d ms", j.Options.DeadlineMs)}
}

// bearerOf takes a token for wrong if it is refused where another was served.
func (j *Judge) bearerOf(x *checks.Exchange) checks.Bearer {
	sent := x.Request.Header.Get("Authorization")
	refused := x.Status() == 401 || x.Status() == 403
	switch {
	case sent == "":
		return checks.BearerNone
	case strings.HasSuffix(sent, checks.WrongToken) || refused && j.served != "" && sent != j.served:
		return checks.BearerWrong
	case !refused:
		j.served = sent
	}
	j.learn(checks.Header{{Name: "Authorization", Value: sent}})
	return checks.BearerOurs
}

func (j *Judge) learn(header checks.Header) {
	for _, field := range header {
		isUnique := strings.HasPrefix(field.Name, "Sec-Websocket-") || field.Name == "Date"
		if !isUnique && len(j.heads) < maxHeads {
			j.heads[field.Name+": "+field.Value+"\n"] = true
		}
	}
}

func (j *Judge) addFrame(s *checks.Socket, frame *checks.Frame) {
	state := j.sockets[s]
	state.askedAt = time.Time{}
	if frame.Sent {
		frame.AfterGap = state.missed < j.missed
		state.askedAt, state.missed = frame.At, j.missed
	}
	j.roles.addFrame(s, frame)
}

func (j *Judge) endSocket(s *checks.Socket, end *End) {
	askedAt := j.sockets[s].askedAt
	delete(j.sockets, s)
	s.Pings = end.Pings
	if !end.Failure.Ours() {
		s.Failure = end.Failure
	}
	if end.Close != nil {
		j.lastClose = end.Close
		// A server that is being stopped owes no reply.
		if !IsShutdown(end.Close) {
			s.Close = end.Close
		}
	}
	if !askedAt.IsZero() && !end.At.IsZero() && s.Close == nil && s.Failure == nil {
		s.Failure = j.overdue(end.At.Sub(askedAt))
	}
	if j.roles.endSocket(s) {
		j.trimmer.Ended(s)
	}
}

func (j *Judge) tellVerdict() {
	if j.roles.assign() != nil && j.roles.sure() {
		j.OnVerdict(j.verdict().Report)
	}
}

func (j *Judge) verdict() *engine.Result {
	heads := strings.Join(slices.Sorted(maps.Keys(j.heads)), "")
	return j.Engine.Judge(j.trimmer.Transcript, j.Token, []byte(heads))
}

// Result is the verdict, once Run has returned. trouble, if not empty, is what went wrong with the client's
// own program. It makes the run inconclusive, unless a failed check explains it.
func (j *Judge) Result(counts Counts, trouble string, notes ...string) (result *engine.Result) {
	t := j.trimmer.Transcript
	describe := func() {
		t.Unjudged = counts.Unjudged
		t.Notes = slices.Concat(notes, j.notes(counts), j.roles.notes())
	}
	j.guard(func() {
		j.trimmer.Protocol = j.roles.fix()
		describe()
		if j.trimmer.Protocol == nil {
			t.Error = strings.TrimPrefix(trouble+", and ", ", and ") + j.whyNothing(counts)
		} else {
			j.trimmer.Finish()
		}
		result = j.verdict()
		if problem := cmp.Or(trouble, unseen(counts), j.neverServed()); problem != "" && t.Error == "" {
			if result.Report.Summary.Fail > 0 {
				t.Notes = append(t.Notes, sentence(problem))
			} else {
				t.Error = problem
			}
			result = j.verdict()
		}
	})
	if j.crash != "" { // what it crashed on may still be in the transcript
		*t = checks.Transcript{Contract: t.Contract, Options: t.Options, Error: j.crash}
		describe()
		t.Unjudged = counts.Messages
		result = j.verdict()
	}
	return result
}
