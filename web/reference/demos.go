package reference

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"hostcheck/checks"
	"hostcheck/internal/engine"
	"hostcheck/internal/protocols"
	"hostcheck/internal/refhost"
)

// demosAtOnce is more than a machine's cores, since most of a demo's time is spent waiting.
const demosAtOnce = 10

// demo is a run of a reference host with one fault.
type demo struct {
	contract string
	fault    refhost.Fault
	// result is that of the check or advice that catches the fault.
	result checks.Result
	err    error
}

// runDemos runs every fault of every contract, and lists the demos in the order of the faults.
func runDemos(ctx context.Context) ([]*demo, error) {
	var all, timed, untimed []*demo
	for _, contract := range protocols.All.Contracts {
		for _, fault := range contract.Reference.Faults {
			d := &demo{contract: contract.Name, fault: fault}
			all = append(all, d)
			if fault.Check == checks.GrowthAdvice.ID || fault.Check == checks.BudgetCheck.ID {
				timed = append(timed, d)
			} else {
				untimed = append(untimed, d)
			}
		}
	}
	runTogether(ctx, untimed)
	runTogether(ctx, timed) // apart, so that the others' work is not in their timings
	for _, d := range all {
		if d.err != nil { // a busy machine can hide a fault of time, so it gets a run by itself
			d.result, d.err = d.run(ctx)
		}
		if d.err != nil {
			return nil, d.err
		}
	}
	return all, nil
}

func runTogether(ctx context.Context, demos []*demo) {
	var running sync.WaitGroup
	slots := make(chan struct{}, demosAtOnce)
	for _, d := range demos {
		slots <- struct{}{}
		running.Go(func() {
			d.result, d.err = d.run(ctx)
			<-slots
		})
	}
	running.Wait()
}

func (d *demo) run(ctx context.Context) (checks.Result, error) {
	options := checks.DefaultOptions()
	options.FrameSize = "64x48" // encoding full frames would be most of the build's time
	run, err := protocols.All.Demo(ctx, engine.Target{Contract: d.contract, Options: options}, d.fault.Name)
	if err != nil {
		return checks.Result{}, fmt.Errorf("the %s fault %s: %w", d.contract, d.fault.Name, err)
	}
	results := found(run.Report)
	i := slices.IndexFunc(results, func(r checks.Result) bool { return r.ID == d.fault.Check })
	if i < 0 {
		return checks.Result{}, fmt.Errorf("the %s fault %s draws no finding from %s", d.contract, d.fault.Name, d.fault.Check)
	}
	return results[i], nil
}
