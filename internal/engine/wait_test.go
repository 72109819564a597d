package engine_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"hostcheck/checks"
	"hostcheck/internal/engine"
	"hostcheck/internal/protocols"
	"hostcheck/internal/refhost"
)

// lateHost gives one answer until its time, and is sound from then on.
type lateHost struct {
	checks.HTTP
	up     time.Time
	status int
	body   string
}

func (h lateHost) RoundTrip(ctx context.Context, request *checks.Request) (*checks.Response, error) {
	switch {
	case time.Now().After(h.up):
		return h.HTTP.RoundTrip(ctx, request)
	case h.status == 0:
		return nil, &checks.Failure{Kind: checks.Unreachable, Message: "refused"}
	}
	return refhost.RawReply(h.status, "application/json", []byte(h.body)), nil
}

func TestARunWaitsOnlyForAHostThatIsNotUpYet(t *testing.T) {
	for _, c := range []struct {
		host lateHost
		wait string
		ok   bool
	}{
		{lateHost{}, "1m", true},
		{lateHost{status: 503, body: "loading"}, "1m", true},
		{lateHost{status: 200, body: `{"ok": false}`}, "1m", true},
		{lateHost{}, "5s", false},
		{lateHost{status: 500, body: "crashed"}, "1m", false},
		{lateHost{status: 401, body: `{"ok": false}`}, "1m", false},
	} {
		synctest.Test(t, func(t *testing.T) {
			contract := protocols.All.Contracts[0]
			c.host.HTTP, c.host.up = contract.Reference.New(refhost.Config{}).HTTP, time.Now().Add(10*time.Second)
			target := engine.Target{URL: "http://host", Contract: contract.Name, HTTP: c.host, Options: checks.DefaultOptions()}
			target.Options.FrameSize = "64x48"
			target.Options.Set(checks.WaitOption, c.wait)
			result, err := protocols.All.Live(t.Context(), target)
			if err != nil || result.Report.OK != c.ok {
				t.Errorf("status %d, with a wait of %s: %+v, %v", c.host.status, c.wait, result.Report.Summary, err)
			}
		})
	}
}
