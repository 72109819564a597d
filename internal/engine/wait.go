package engine

import (
	"context"
	"time"

	"hostcheck/checks"
)

// retryEvery is the pause between tries at a server that is not up yet.
const retryEvery = 500 * time.Millisecond

// whenUp repeats a check for as long as the server is not up, and the option wait allows. The last try is the verdict.
func (l *liveRun) whenUp(ctx context.Context, check func() error) error {
	wait, _ := time.ParseDuration(checks.OptionValue[string](l.Options, checks.WaitOption)) // without one, it is 0
	end := time.Now().Add(wait)
	for {
		err := check()
		if err != nil || !l.transcript.NotUpYet() || !time.Now().Before(end) {
			return err
		}
		if l.OnStep != nil {
			l.OnStep("the host to come up")
		}
		select {
		case <-time.After(min(retryEvery, time.Until(end))):
			l.sign = ""
		case <-ctx.Done():
			return nil
		}
	}
}
