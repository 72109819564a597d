package main

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"hostcheck"
	"hostcheck/checks"
	"hostcheck/internal/engine"
	"hostcheck/internal/export"
)

// config reads the files and variables that the arguments name.
func (c console) config(a *arguments) (config hostcheck.Config, err error) {
	if err := c.readOptionFiles(a); err != nil {
		return config, err
	}
	config = hostcheck.Config{Contract: a.contract, Options: &a.options}
	if a.tokenSource == (tokenSource{}) {
		config.Getenv = c.getenv // which variable depends on what the server turns out to be
		return config, nil
	}
	config.Token, err = c.token(a.tokenSource, engine.Contract{})
	if err == nil && config.Token == "" && a.url != "" {
		fmt.Fprintln(c.err, "hostcheck: the variable or file that you named for the token is unset or empty")
	}
	return config, err
}

// live checks a running host, and tells the user what it is waiting for.
func (c console) live(ctx context.Context, a *arguments) (*hostcheck.Result, error) {
	config, err := unlessCancelled(ctx, func() (hostcheck.Config, error) { return c.config(a) })
	if err != nil {
		return nil, err
	}
	p := startProgress(ctx, c.err)
	defer p.stop()
	config.OnStep = func(label string) {
		if cost := deepCostFrom(label); cost > 0 {
			p.say(fmt.Sprintf("--deep sends up to %d more decisions", cost))
		}
		p.step(label)
	}
	ctx, stop := overseeCleanup(ctx, a.closeWait, p.say)
	defer stop()
	return hostcheck.CheckURL(ctx, a.url, config)
}

// deepCostFrom is the most decisions that the deep probes add if they begin with this step, and else 0.
func deepCostFrom(step string) int {
	for _, contract := range hostcheck.Protocols() {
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
