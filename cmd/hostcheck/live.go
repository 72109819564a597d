package main

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"hostcheck/checks"
	"hostcheck/internal/engine"
	"hostcheck/internal/export"
	"hostcheck/internal/network/native"
	"hostcheck/internal/protocols"
)

// target reads what a live run needs.
func (c console) target(a *arguments) (target engine.Target, err error) {
	if err := c.readOptionFiles(a); err != nil {
		return target, err
	}
	target = engine.Target{URL: a.url, Contract: a.contract, Options: a.options, HTTP: native.HTTP{}, Dialer: native.Dialer{}}
	if a.tokenSource == (tokenSource{}) {
		target.Getenv = c.getenv // which variable depends on what the server turns out to be
		return target, nil
	}
	if target.Token, err = c.token(a.tokenSource, engine.Contract{}); err == nil && target.Token == "" {
		fmt.Fprintln(c.err, "hostcheck: the variable or file that you named for the token is unset or empty")
	}
	return target, err
}

// live checks a running host, and tells the user what it is waiting for.
func (c console) live(ctx context.Context, a *arguments) (*engine.Result, error) {
	target, err := unlessCancelled(ctx, func() (engine.Target, error) { return c.target(a) })
	if err != nil {
		return nil, err
	}
	p := startProgress(ctx, c.err)
	defer p.stop()
	target.OnStep = func(label string) {
		if cost := deepCostFrom(label); cost > 0 {
			p.say(fmt.Sprintf("--deep sends up to %d more decisions", cost))
		}
		p.step(label)
	}
	ctx, stop := overseeCleanup(ctx, a.closeWait, p.say)
	defer stop()
	return protocols.All.Live(ctx, target)
}

// deepCostFrom is the most decisions that the deep probes add if they begin with this step, and else 0.
func deepCostFrom(step string) int {
	for _, contract := range protocols.All.Contracts {
		if contract.Deep.FirstStep == step {
			return contract.Deep.Decisions
		}
	}
	return 0
}

// overseeCleanup lets the run wait for a busy host to close its session. It
// says so, and gives up on the second interrupt or on one that answers the notice.
func overseeCleanup(ctx context.Context, limit time.Duration, say func(string)) (_ context.Context, stop func()) {
	var held *checks.Held
	var waiting atomic.Bool
	giveUp := make(chan struct{})
	closeOnce := sync.OnceFunc(func() { close(giveUp) })
	stop = onInterrupt(func(count int) {
		if count > 1 || waiting.Load() {
			closeOnce()
		}
	})
	return checks.WithCleanup(ctx, checks.Cleanup{
		GiveUp: giveUp, Limit: limit,
		OnHold: func(now *checks.Held) {
			held = now
			waiting.Store(false)
		},
		OnWait: func(limit time.Duration) {
			waiting.Store(true)
			say(fmt.Sprintf("the host is still busy; waiting up to %g s to close the session. Ctrl-C gives up.", limit.Seconds()))
			// The report has this too, but a supervisor may kill the process first.
			if held != nil && held.Command != "" {
				say("to close it later, run: " + export.Line(held.Command))
			}
		},
	}), stop
}
