package engine_test

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"hostcheck/checks"
	"hostcheck/internal/engine"
	"hostcheck/internal/protocols"
	"hostcheck/internal/refhost"
)

var greetFirst = []string{"loongforge", "openpi", "starvla", "roboarena", "behavior"} //nolint:misspell // a contract's name

// slowToGreet is a host whose first connection is quiet for a minute.
type slowToGreet struct {
	checks.Dialer
	connections int
}

func (s *slowToGreet) Dial(ctx context.Context, url string) (checks.Conn, error) {
	conn, err := s.Dialer.Dial(ctx, url)
	if s.connections++; s.connections == 1 {
		conn = quietUntil{conn, time.Now().Add(time.Minute)}
	}
	return conn, err
}

type quietUntil struct {
	checks.Conn
	end time.Time
}

func (q quietUntil) Receive(ctx context.Context) ([]byte, bool, error) {
	time.Sleep(time.Until(q.end))
	return q.Conn.Receive(ctx)
}

func referenceDialer(contract string) checks.Dialer {
	c, _ := protocols.All.Find(contract)
	return c.Reference.New(refhost.Config{}).Dialer
}

func dialAs(t *testing.T, contract string, dialer checks.Dialer) *checks.Report {
	t.Helper()
	target := engine.Target{URL: "ws://host.invalid", Contract: contract, Options: checks.DefaultOptions(), Dialer: dialer}
	result, err := protocols.All.Live(t.Context(), target)
	if err != nil {
		t.Fatal(err)
	}
	return result.Report
}

func TestAServerThatWaitsForItsClientIsNamedUnderAnyContract(t *testing.T) {
	for _, contract := range greetFirst {
		synctest.Test(t, func(t *testing.T) {
			report := dialAs(t, contract, referenceDialer("vla-eval"))
			if report.Summary.Fail > 0 || !strings.Contains(report.Error, "--contract vla-eval") {
				t.Errorf("%s: got %+v, %q", contract, report.Summary, report.Error)
			}
		})
	}
}

func TestAServerThatIsOnlySlowToGreetPasses(t *testing.T) {
	for _, contract := range greetFirst {
		synctest.Test(t, func(t *testing.T) {
			report := dialAs(t, contract, &slowToGreet{Dialer: referenceDialer(contract)})
			if !report.OK || report.Summary.Warn > 0 {
				t.Errorf("%s: got %+v, %q", contract, report.Summary, report.Error)
			}
		})
	}
}
