package checks

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
)

// The options of a long run, besides [DecisionsOption].
var (
	ForOption = &Option{
		Name: "for", Label: "Run for", Hint: "(such as 90s or 10m)", Type: OptionDuration, In: InLive,
		Arg: "DURATION", Help: "send decisions for this long, such as 90s or 10m", Unset: "until the decisions are sent",
	}
	ClientsOption = &Option{
		Name: "clients", Label: "Clients", Hint: "(at once)", Type: OptionInteger, In: InLive,
		Arg: "N", Help: "clients that share the decisions, at once and each with its own inputs",
		Default: 1, Min: 1, Max: 64,
	}
	KeepOption = &Option{
		Name: "keep", Label: "Keep whole", Hint: "(the first decisions, for a replay)", Type: OptionInteger, In: InLive,
		Arg: "N", Help: "keep the first N decisions of a long run or a watch whole, for --replay",
		Default: keptEnds, Min: keptEnds, Max: 10_000,
	}
	BudgetOption = &Option{
		Name: "budgetMs", Label: "Budget", Hint: "(ms, at p99)", Type: OptionNumber, In: InSaved | InLive,
		Arg: "N", Help: "fail if the 99th percentile of the decisions, the first apart, is over this",
		Unset: "none", Min: 0.001, Max: 86_400_000, Unit: "ms",
	}
)

// WithLongRun lists the options of a protocol whose driver calls [Run.Repeat]: those of a long run, and then its own.
func WithLongRun(own ...*Option) []*Option {
	return append([]*Option{DecisionsOption, ForOption, ClientsOption, BudgetOption, KeepOption}, own...)
}

// Loop is what a driver gives [Run.Repeat].
type Loop struct {
	// Noun labels the decisions, if it is not "decision". Their numbers go on from those that the transcript has.
	Noun string
	// First is the driver's own session, which the driver closes.
	First Session
	// Open opens the session of a further client, counted from 1, whose input stays the same and differs
	// from every other's. If the host has no room, it says how the host showed that, and leaves no fault on record.
	Open func(client int) (session Session, declined string)
}

// Session is one client of a host. Sessions ask side by side, and nothing else happens at once.
type Session struct {
	// Ask sends the next decision under a label, and waits for the answer.
	Ask func(label string) Answer
	// Restart makes the model run for the next decision. It is nil on a wire where it always does.
	Restart func()
	Close   func()
}

// Answer is how a decision went. The run ends at one that is neither served nor excused.
type Answer struct {
	Served bool
	// Excuse is set if the host said that it is busy with another client. It is called only if there is one.
	// It takes the fault off the record, and returns the host's words.
	Excuse func() string
}

// DeclinedRole is that of a call that a host with no room may refuse. No check reads it.
const DeclinedRole = AdviceRole + "further-client"

// SaysBusy reports whether a server's words, or its close (which may be nil), say that it serves another client.
func SaysBusy(words string, closed *Close) bool {
	const tryAgainLater = 1013
	if closed != nil {
		if closed.Code == tryAgainLater {
			return true
		}
		words += " " + closed.Reason
	}
	says := func(phrase string) bool { return strings.Contains(strings.ToLower(words), phrase) }
	// CUDA's own errors speak of a device that is busy.
	return !says("cuda") && slices.ContainsFunc([]string{"busy", "at a time", "only one client", "another client", "another session"}, says)
}

const (
	// decisionsEach is the length of a run for which only the clients were given.
	decisionsEach = 25
	// The first clients also ask alone, before the others join in and after they stop. See [CrosstalkAdvice].
	maxWitnesses, aloneBefore, aloneAfter = 4, 3, 2
	// aloneWarmUp is the decisions before each such turn, in which the client before it may still show.
	aloneWarmUp = 1
	aloneEach   = aloneBefore + aloneAfter + 2*aloneWarmUp

	progressEvery = 200 * time.Millisecond
)

// IsLong reports whether the options ask for another run than the protocol's default one.
func (o Options) IsLong() bool {
	return o.Decisions != defaultDecisions || o.Has(ForOption.Name) || OptionValue[int](o, ClientsOption) > 1
}

// Repeat sends the decisions that the options ask for, from as many clients, and keeps the transcript small.
// It judges between rounds, while no request is open, so that judging is part of no decision's time.
func (r *Run) Repeat(ctx context.Context, loop Loop) {
	l := &looper{Loop: loop, run: r, ctx: ctx, clients: []*client{{Session: loop.First, number: 1}}}
	r.trimmer = &Trimmer{Transcript: r.Transcript}
	if p := ProtocolOf(r.Transcript); p.Decisions != nil {
		r.trimmer.Protocol, l.made = p, len(p.Decisions(r.Transcript))
	}
	l.plan(r.Transcript.Options)
	// The first decision may load the model, which no other client should have to wait for.
	if l.made == 0 {
		l.ask(l.clients[0], l.limit)
	}
	l.openClients()
	opened := slices.Clone(l.clients[1:])
	l.askAll()
	l.trim(r.trimmer.Finish)
	r.trimmer = nil
	for _, c := range opened {
		c.Close()
	}
}

type client struct {
	Session
	number int
}

// looper is a call of [Run.Repeat].
type looper struct {
	Loop
	run *Run
	ctx context.Context
	// The run has up to limit decisions from up to wanted clients. It lasts for length, unless that is 0.
	limit, wanted int
	length        time.Duration
	started       time.Time
	onStep        func(label string)

	mu      sync.Mutex // guards what follows
	made    int
	clients []*client // those that the host still serves
	ended   bool
	toldAt  time.Time
}

func (l *looper) plan(o Options) {
	l.limit, l.wanted, l.started = o.Decisions, max(1, OptionValue[int](o, ClientsOption)), time.Now()
	l.length, _ = time.ParseDuration(OptionValue[string](o, ForOption)) // the options were validated
	switch {
	case o.Has(DecisionsOption.Name):
	case l.length > 0:
		l.limit = math.MaxInt
	case l.wanted > 1:
		l.limit = l.made + decisionsEach*l.wanted
	}
}

func (l *looper) going() bool { return !l.ended && !l.run.Stopped(l.ctx) }

func (l *looper) hasTime() bool { return l.length == 0 || time.Since(l.started) < l.length }

func (l *looper) note(format string, args ...any) {
	l.run.Transcript.Notes = append(l.run.Transcript.Notes, fmt.Sprintf(format, args...))
}

func (l *looper) openClients() {
	for len(l.clients) < l.wanted && l.going() {
		session, declined := l.Open(len(l.clients))
		if declined != "" {
			if l.going() {
				l.note("the host took %d of the %d clients, and the run went on without the others: %s", len(l.clients), l.wanted, declined)
			}
			return
		}
		l.clients = append(l.clients, &client{session, len(l.clients) + 1})
	}
}

func (l *looper) askAll() {
	if l.run.Transcript.Options.IsLong() {
		l.onStep, l.run.OnStep = l.run.OnStep, nil
		defer func() { l.run.OnStep = l.onStep }()
	}
	witnesses := slices.Clone(l.clients[:min(len(l.clients), maxWitnesses)])
	if least := l.made + (aloneEach+2)*len(witnesses); len(witnesses) == 1 {
		witnesses = nil
	} else if l.limit < least {
		l.note("whether one client's input reaches another's answer was not tried: that takes %d decisions or more", least)
		witnesses = nil
	}
	l.askAlone(witnesses, aloneBefore)
	if witnesses != nil {
		l.started = time.Now()
	}
	for limit := l.limit - (aloneWarmUp+aloneAfter)*len(witnesses); l.made < limit && l.going() && l.hasTime(); {
		l.askTogether(limit)
	}
	l.askAlone(witnesses, aloneAfter)
	// What was held back for a client that the host has since turned away.
	for l.length == 0 && l.made < l.limit && l.going() {
		l.askTogether(l.limit)
	}
}

// askAlone lets each witness ask while the others wait.
func (l *looper) askAlone(witnesses []*client, times int) {
	for _, c := range witnesses {
		for i := 0; i < aloneWarmUp+times && l.going() && slices.Contains(l.clients, c); i++ {
			if c.Restart != nil {
				c.Restart()
			}
			if label := l.ask(c, l.limit); label != "" && i >= aloneWarmUp {
				l.run.Transcript.Alone = append(l.run.Transcript.Alone, label)
			}
		}
	}
}

// askTogether is one round: every client asks at least once, and then until it is time to trim.
func (l *looper) askTogether(limit int) {
	keepAsking := func(c *client) {
		for l.ask(c, limit) != "" && l.hasTime() && !l.run.isTrimDue() {
			if l.wanted > 1 {
				runtime.Gosched() // a host in this process may answer without ever letting another client run
			}
		}
	}
	var others sync.WaitGroup
	clients := slices.Clone(l.clients)
	for _, c := range clients[1:] {
		others.Go(func() { keepAsking(c) })
	}
	keepAsking(clients[0])
	others.Wait()
	if !l.run.isTrimDue() {
		return
	}
	began := time.Now()
	l.trim(l.run.trimmer.Trim)
	if leftOut := l.run.Transcript.LeftOut; leftOut != nil && l.made < limit && l.going() && l.hasTime() {
		leftOut.Times.Paused += time.Since(began).Microseconds()
	}
}

func (l *looper) trim(trim func()) {
	trim()
	l.run.recount()
}

// ask sends a decision unless the run has reached a limit. It returns the label of one that was served, or "".
func (l *looper) ask(c *client, limit int) string {
	label := l.next(c, limit)
	if label == "" {
		return ""
	}
	answer := c.Ask(label)
	if answer.Served {
		return label
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if answer.Excuse == nil || len(l.clients) == 1 {
		l.ended = true
		return ""
	}
	l.clients = slices.DeleteFunc(l.clients, func(other *client) bool { return other == c })
	l.note("the host turned client %d away while it served another, and the run went on without it: %s", c.number, answer.Excuse())
	return ""
}

// next counts and labels a decision, or returns "" if there is to be none.
func (l *looper) next(c *client, limit int) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.made >= limit || !l.going() {
		return ""
	}
	l.made++
	label := fmt.Sprintf("%s %d", cmp.Or(l.Noun, "decision"), l.made)
	l.tellProgress(label)
	if l.wanted > 1 {
		label += fmt.Sprintf(" of client %d", c.number)
	}
	return label
}

func (l *looper) tellProgress(label string) {
	if l.onStep == nil || time.Since(l.toldAt) < progressEvery {
		return
	}
	l.toldAt = time.Now()
	if l.limit < math.MaxInt {
		label += fmt.Sprintf(" of %d", l.limit)
	}
	if l.length > 0 {
		label += fmt.Sprintf(", %s left", max(0, l.length-time.Since(l.started)).Round(time.Second))
	}
	l.onStep(label)
}
