package checks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
)

// HTTP sends one request, once, and follows no redirect. Its errors are a
// [*Failure] or the context's own. It reads at most 64 MiB.
type HTTP interface {
	RoundTrip(ctx context.Context, request *Request) (*Response, error)
}

// Run is a live run. A driver sends through it, and it records.
type Run struct {
	// Transcript has the run's URL and options.
	Transcript *Transcript
	Token      string
	HTTP       HTTP
	Dialer     Dialer
	Via        Via
	// Guessed is true when the contract was picked by the URL's scheme alone.
	// The driver may then set the transcript's contract to the one that it meets.
	Guessed bool
	// OnStep is called with a label before each request, and OnPhase after a
	// phase has ended. Either may be nil.
	OnStep  func(label string)
	OnPhase func()
	// Hail asks a quiet WebSocket server whether it waits for its client, and if so names its contract. It may be nil.
	Hail func(context.Context, *Run) (contract string)
	// Showable reports whether a text has no spelling of the token in it. If it is nil, no text is shown unmasked.
	Showable func(text string) bool

	// mu guards the transcript's exchanges and error, and what follows, while several clients ask at once.
	mu                sync.Mutex
	recorded, largest int      // bytes in all, and of one exchange or frame
	trimmer           *Trimmer // nil outside of Repeat
}

const (
	// MaxRun is the limit on the bytes of a saved run, or of all the inputs of one verdict.
	MaxRun = 256 << 20
	// maxRecorded is the limit on a live run's bodies, which base64 grows by a third when it is saved.
	// It leaves room for the options, and for the calls that clean up.
	maxRecorded = (MaxRun - 8<<20) / 4 * 3
	// entrySize allows for what a saved run says of an exchange or a frame besides its bodies.
	entrySize    = 2 << 10
	defaultGrace = 3 * time.Second

	placeholderToken = "hostcheck-placeholder-token-00000000"
	// WrongToken is the bearer that probes send for a host to refuse.
	WrongToken = "hostcheck-deliberately-wrong-token-0"
)

// Call is a request that a driver wants sent.
type Call struct {
	Role, Label string // Label defaults to Role
	Method      string
	// Path follows the run's base URL. URL, if set, replaces both.
	Path, URL   string
	ContentType string
	Body        []byte
	// Bearer is BearerWrong or BearerNone for a probe. The default is ours.
	Bearer Bearer
	// Lasting marks a call that takes or frees something on the host. A cancel
	// does not stop it at once, since what it took could then never be freed.
	Lasting bool
	// Grace is how long a lasting call may still take after a cancel, and the
	// least time that it gets under a short deadline. The default is 3 s.
	Grace time.Duration
}

// Begin declares the phases of the run. Checks of a phase are pending until it ends.
func (r *Run) Begin(phases ...string) {
	r.Transcript.Pending = phases
	r.End("")
}

// End ends a phase.
func (r *Run) End(phase string) {
	r.Transcript.Pending = slices.DeleteFunc(slices.Clone(r.Transcript.Pending), func(p string) bool { return p == phase })
	if r.OnPhase != nil {
		r.OnPhase()
	}
}

// Step announces what the run is about to wait for.
func (r *Run) Step(label string) {
	if r.OnStep != nil {
		r.OnStep(label)
	}
}

// record counts the messages of an exchange, or a frame, that join the transcript, and stops the run while it can still be saved:
// as soon as one more record like its largest would not fit.
func (r *Run) record(sizes ...int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	size := 0
	for _, message := range sizes {
		size += message
		if r.trimmer != nil {
			r.trimmer.Add(message)
		}
	}
	r.recorded, r.largest = r.recorded+size+entrySize, max(r.largest, size)
	if r.recorded+r.largest > maxRecorded && r.Transcript.Error == "" {
		r.Transcript.Error = fmt.Sprintf("the run stopped at hostcheck's limit of %d MiB for a saved run: send fewer or smaller requests", MaxRun>>20)
	}
}

// recount forgets the bytes that a trim has dropped.
func (r *Run) recount() {
	r.recorded = 0
	for _, body := range r.Transcript.Bodies() {
		r.recorded += len(body.Data) + entrySize
	}
}

func (r *Run) isTrimDue() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.trimmer.Due()
}

// Stopped reports whether the driver should only clean up from here on.
func (r *Run) Stopped(ctx context.Context) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return ctx.Err() != nil || r.Transcript.Error != ""
}

// Do sends a call within the deadline, records it and returns the record.
func (r *Run) Do(ctx context.Context, call Call) *Exchange {
	return r.doThrough(ctx, r.HTTP, call)
}

func (r *Run) doThrough(ctx context.Context, transport HTTP, call Call) *Exchange {
	x := &Exchange{Role: call.Role, Label: cmp.Or(call.Label, call.Role), Via: r.Via}
	x.Request = Request{Method: call.Method, URL: cmp.Or(call.URL, strings.TrimRight(r.Transcript.URL, "/")+call.Path)}
	if call.Body != nil {
		x.Request.Header, x.Request.Body = Header{{"Content-Type", call.ContentType}}, NewBody("", call.Body)
	}
	sent := x.Request
	var token string
	x.Bearer, token = r.bearer(call.Bearer)
	if token != "" {
		sent.Header = append(slices.Clone(sent.Header), HeaderField{"Authorization", "Bearer " + token})
	}

	r.Step(x.Label)
	limit := r.Transcript.Options.Deadline()
	if call.Lasting {
		var release func()
		grace := cmp.Or(call.Grace, defaultGrace)
		ctx, release = outlive(ctx, grace)
		defer release()
		limit = max(limit, grace)
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	x.Started = time.Now()
	response, err := transport.RoundTrip(ctx, &sent)
	x.Elapsed = time.Since(x.Started)
	if err != nil {
		x.Failure = explain(ctx, err, limit)
	} else {
		x.Response, x.Elapsed = response, cmp.Or(response.Elapsed, x.Elapsed)
		r.record(len(call.Body), len(response.Body.Data))
	}
	// Whole microseconds survive a saved run, and zero would mean "not timed".
	x.Elapsed = max(x.Elapsed.Truncate(time.Microsecond), time.Microsecond)
	x.Started = x.Started.Truncate(time.Microsecond)
	x.nameBodies()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Transcript.Exchanges = append(r.Transcript.Exchanges, x)
	return x
}

func (r *Run) bearer(wanted Bearer) (Bearer, string) {
	switch {
	case wanted == BearerNone:
		return wanted, ""
	case wanted == BearerWrong:
		return wanted, WrongToken
	case r.Token == "":
		return BearerPlaceholder, placeholderToken
	}
	return BearerOurs, r.Token
}

// outlive returns a context that ends one grace period after ctx does.
func outlive(ctx context.Context, grace time.Duration) (context.Context, func()) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		select {
		case <-time.After(grace):
			cancel()
		case <-longer.Done():
		}
	})
	return longer, func() { stop(); cancel() }
}

// explain turns a transport's error into a failure. ctx is the context of the
// call, and limit is its deadline.
func explain(ctx context.Context, err error, limit time.Duration) *Failure {
	var failure *Failure
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return &Failure{TimedOut, fmt.Sprintf("no whole answer came within %d ms", limit.Milliseconds())}
	case ctx.Err() != nil:
		return &Failure{Cancelled, RunCancelled}
	case errors.As(err, &failure):
		return failure
	}
	return &Failure{Blocked, err.Error()}
}
