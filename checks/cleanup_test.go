package checks

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// busyHost refuses with 409 until a time.
type busyHost time.Time

func (until busyHost) RoundTrip(context.Context, *Request) (*Response, error) {
	if time.Now().Before(time.Time(until)) {
		return &Response{Status: 409, Body: NewBody("", nil)}, nil
	}
	return &Response{Status: 200, Body: NewBody("", nil)}, nil
}

// The clock is synctest's, so nothing here waits.
func TestFreeingWaitsAsLongAsTheUserAllows(t *testing.T) {
	const s = time.Second
	for name, c := range map[string]struct {
		abandoned, refuses                          bool
		answer, deadline, limit, cancelAt, giveUpAt time.Duration
		ended                                       time.Duration
		freed, announced                            bool
	}{
		"a quick close":               {answer: s / 2, deadline: s, abandoned: true, ended: s / 2, freed: true},
		"a close that is itself late": {answer: 20 * s, deadline: 5 * s, ended: 5 * s},
		"after a missed deadline":     {answer: 20 * s, deadline: s, abandoned: true, ended: 20 * s, freed: true, announced: true},
		"but not for ever":            {answer: time.Hour, deadline: s, abandoned: true, ended: 30 * s, announced: true},
		"up to a long deadline":       {answer: time.Hour, deadline: 600 * s, abandoned: true, ended: 600 * s, announced: true},
		"a longer limit":              {answer: 90 * s, deadline: s, limit: 100 * s, abandoned: true, ended: 90 * s, freed: true, announced: true},
		"a shorter limit":             {answer: 90 * s, deadline: 600 * s, limit: 2 * s, abandoned: true, ended: 2 * s, announced: true},
		"a cancel during the close":   {answer: 90 * s, deadline: 600 * s, cancelAt: s, ended: 90 * s, freed: true, announced: true},
		"giving up":                   {answer: 90 * s, deadline: 600 * s, cancelAt: s, giveUpAt: 7 * s, ended: 7 * s, announced: true},
		"a host that says it's busy":  {answer: 9 * s / 2, refuses: true, deadline: s, abandoned: true, ended: 5 * s, freed: true, announced: true},
		"busy for no cause of ours":   {answer: 5 * s, refuses: true, deadline: s},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			giveUp, freed, announced := make(chan struct{}), false, false
			if c.cancelAt > 0 {
				defer time.AfterFunc(c.cancelAt, cancel).Stop()
			}
			if c.giveUpAt > 0 {
				defer time.AfterFunc(c.giveUpAt, func() { close(giveUp) }).Stop()
			}
			run := &Run{Transcript: &Transcript{Options: Options{DeadlineMs: int(c.deadline.Milliseconds())}}, HTTP: slowHost(c.answer)}
			if c.refuses {
				run.HTTP = busyHost(time.Now().Add(c.answer))
			}
			if c.abandoned {
				run.Transcript.Exchanges = []*Exchange{{Failure: &Failure{Kind: TimedOut}}}
			}
			x := run.Free(WithCleanup(ctx, Cleanup{
				GiveUp: giveUp, Limit: c.limit,
				OnHold: func(held *Held) { freed = held == nil }, OnWait: func(time.Duration) { announced = true },
			}), Call{})
			if x.Elapsed.Truncate(time.Millisecond) != c.ended || freed != c.freed || x.Unheeded() == c.freed || announced != c.announced {
				t.Errorf("%s: ended after %v with %v; freed %t, announced %t", name, x.Elapsed, x.Failure, freed, announced)
			}
		})
	}
}

func TestTheCommandThatFreesNamesTheTokensVariable(t *testing.T) {
	for _, c := range []struct{ token, path, want string }{
		{"s3cret/9", "/s/it's", `curl -g --path-as-is -X DELETE -H "Authorization: Bearer $TOKEN" 'http://h/s/it'\''s'`},
		{"", "/s/1", `curl -g --path-as-is -X DELETE -H "Authorization: Bearer ` + placeholderToken + `" 'http://h/s/1'`},
	} {
		var held *Held
		run := &Run{Transcript: &Transcript{URL: "http://h/"}, Token: c.token, Showable: func(string) bool { return true }}
		run.Hold(WithCleanup(t.Context(), Cleanup{OnHold: func(h *Held) { held = h }}), Call{Method: "DELETE", Path: c.path}, "TOKEN")
		if held.Command != c.want || !strings.HasSuffix(held.URL, "h"+c.path) {
			t.Errorf("got %+v", held)
		}
	}
}
