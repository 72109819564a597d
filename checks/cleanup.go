package checks

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"hostcheck/checks/shell"
)

// Cleanup is how a user oversees the freeing of what a run holds on a host,
// such as a session. A host that is still busy with a request that the run gave
// up on may take minutes to get to the close. A run with no Cleanup waits only
// for the call's grace, since nobody could then stop it.
type Cleanup struct {
	// GiveUp ends the wait when it is closed. Cancel the run too.
	GiveUp <-chan struct{}
	// Limit is the longest wait. The default is the deadline, and at least 30 s.
	Limit time.Duration
	// OnHold is told what the run now holds, and nil when that is freed. It may be nil.
	OnHold func(*Held)
	// OnWait is called, from another goroutine, when a wait has lasted a second. It may be nil.
	OnWait func(limit time.Duration)
}

// Held is something that a run has taken on a host, and the way to free it.
type Held struct {
	// Method, URL, ContentType and Body make the request that frees it, which also needs the bearer.
	Method      string `json:"method"`
	URL         string `json:"url"`
	ContentType string `json:"contentType,omitempty"`
	Body        string `json:"body,omitempty"`
	// Placeholder is the bearer to send if the user gave none.
	Placeholder string `json:"placeholder,omitempty"`
	// Command is the request as a [FreeCommand], or "" unless the run's Showable allows it.
	Command string `json:"command,omitempty"`
}

const (
	leastCleanup = 30 * time.Second
	// patience is the silence before OnWait, and the pause before a busy host is asked again.
	patience = time.Second
)

type cleanupKey struct{}

// WithCleanup gives the context of a live run a second stage: its cancel stops the run, and c governs what follows.
func WithCleanup(ctx context.Context, c Cleanup) context.Context {
	return context.WithValue(ctx, cleanupKey{}, c)
}

// Take sends a call that takes something on the host. After a cancel its answer
// is still awaited, since only that says what there is to free.
func (r *Run) Take(ctx context.Context, call Call) *Exchange {
	return r.doPatiently(ctx, call, false)
}

// Hold announces that the run has taken something, which the call would free.
// tokenEnv names the variable that the command takes the bearer from.
func (r *Run) Hold(ctx context.Context, free Call, tokenEnv string) {
	cleanup, _ := ctx.Value(cleanupKey{}).(Cleanup)
	if cleanup.OnHold == nil {
		return
	}
	held := &Held{Method: free.Method, URL: strings.TrimRight(r.Transcript.URL, "/") + free.Path}
	held.ContentType, held.Body = free.ContentType, string(free.Body)
	bearer, token := r.bearer(BearerOurs)
	if bearer == BearerPlaceholder {
		held.Placeholder = token
	}
	// This passes no mask, and a host may make the token its session's id.
	if r.Showable != nil && r.Showable(held.URL+" "+held.Body) {
		held.Command = FreeCommand(Request{Method: held.Method, URL: held.URL, Body: NewBody("", free.Body)}, bearer, tokenEnv)
	}
	cleanup.OnHold(held)
}

// Free sends the call that frees what the run holds, even after a cancel. If
// the host may still be busy with an abandoned request, it waits for as long as
// the run's [Cleanup] allows, and asks again while the host says that it is busy.
func (r *Run) Free(ctx context.Context, call Call) *Exchange {
	x := r.doPatiently(ctx, call, r.Transcript.AbandonedBefore(nil))
	if cleanup, _ := ctx.Value(cleanupKey{}).(Cleanup); cleanup.OnHold != nil && !x.Unheeded() {
		cleanup.OnHold(nil)
	}
	return x
}

// AbandonedBefore reports whether the run stopped waiting for a request before x, or with nil for any.
func (t *Transcript) AbandonedBefore(x *Exchange) bool {
	for _, earlier := range t.Exchanges {
		if earlier == x {
			break
		}
		if f := earlier.Failure; f != nil && (f.Kind == TimedOut || f.Kind == Cancelled) {
			return true
		}
	}
	return false
}

// Unheeded reports whether the host gave no answer, or only said that it is busy.
func (x *Exchange) Unheeded() bool { return x.Response == nil || isBusy(x.Response) }

func isBusy(response *Response) bool {
	return slices.Contains([]int{409, 423, 429, 503}, response.Status)
}

// FreeCommand is one line of POSIX shell that sends a request with no body, or
// a JSON one. It names the variable that holds the token, and never the token.
func FreeCommand(request Request, bearer Bearer, tokenEnv string) string {
	token := "$" + tokenEnv
	if bearer == BearerPlaceholder {
		token = placeholderToken
	}
	command := "curl -g --path-as-is -X " + shell.Quote(request.Method) + ` -H "Authorization: Bearer ` + token + `"`
	if request.Body != nil && len(request.Body.Data) > 0 {
		command += " -H 'Content-Type: application/json' --data-raw " + shell.InQuotes(string(request.Body.Data))
	}
	return command + " " + shell.InQuotes(request.URL)
}

// doPatiently sends a lasting call. overdue starts the cleanup's wait at once, and otherwise a cancel does.
func (r *Run) doPatiently(ctx context.Context, call Call, overdue bool) *Exchange {
	call.Lasting = true
	cleanup, overseen := ctx.Value(cleanupKey{}).(Cleanup)
	if !overseen {
		return r.Do(ctx, call)
	}
	cleanup.Limit = cmp.Or(cleanup.Limit, max(r.Transcript.Options.Deadline(), call.Grace, leastCleanup))
	if overdue {
		call.Grace = cleanup.Limit
	}
	return r.doThrough(context.WithoutCancel(ctx), patientHTTP{r.HTTP, cleanup, ctx.Done(), overdue}, call)
}

// patientHTTP is a transport that a cancel does not stop. The cleanup's end does.
type patientHTTP struct {
	HTTP
	Cleanup
	cancelled <-chan struct{}
	overdue   bool
}

func (p patientHTTP) RoundTrip(ctx context.Context, request *Request) (*Response, error) {
	ctx, stop := context.WithCancelCause(ctx)
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		stop(p.watch(ctx))
	}()
	defer func() { stop(nil); <-watched }()

	response, err := p.HTTP.RoundTrip(ctx, request)
	for p.overdue && err == nil && isBusy(response) {
		select {
		case <-time.After(patience):
			response, err = p.HTTP.RoundTrip(ctx, request)
		case <-ctx.Done():
			return response, nil
		}
	}
	if err != nil && ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return response, err
}

// watch returns when the call should end, with the reason.
func (p patientHTTP) watch(ctx context.Context) error {
	if !p.overdue {
		select {
		case <-p.cancelled:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	announce, limit := time.After(patience), time.After(p.Limit)
	for {
		select {
		case <-announce:
			if p.OnWait != nil {
				p.OnWait(p.Limit)
			}
		case <-p.GiveUp:
			return &Failure{Cancelled, RunCancelled}
		case <-limit:
			if p.overdue {
				return &Failure{TimedOut, "no whole answer came within " + p.Limit.String()}
			}
			return &Failure{Cancelled, RunCancelled}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
