package engine_test

import (
	"context"
	"testing"

	"hostcheck/checks"
	"hostcheck/internal/engine"
	"hostcheck/internal/protocols"
	"hostcheck/internal/sweep"
)

// cancelledAt runs a sound host's demo, cancels it at a step, and gives that step's label, or "" if the run had fewer.
func cancelledAt(t *testing.T, contract string, step int) (report *checks.Report, label string) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	target := engine.Target{Contract: contract, Options: checks.DefaultOptions()}
	target.Options.FrameSize = "64x48"
	steps := 0
	target.OnStep = func(next string) {
		steps++
		if steps == step {
			label = next
			cancel()
		}
	}
	result, err := protocols.All.Demo(ctx, target, "")
	if err != nil {
		t.Fatal(err)
	}
	return result.Report, label
}

func TestACancelAtAnyStepBlocksWhatIsLeft(t *testing.T) {
	for _, contract := range sweep.Sample(protocols.All.Contracts) {
		sweep.Run(t, contract.Name, func(t *testing.T) {
			whole, blocked := demo(t, contract, "").Report, 0
			for step := 1; ; step++ {
				report, label := cancelledAt(t, contract.Name, step)
				if label == "" {
					break
				}
				if report.Error != checks.RunCancelled {
					t.Errorf("at %s the error is %q", label, report.Error)
				}
				for _, got := range report.Checks {
					neverMade := whole.Check(got.ID).Status == checks.Skipped && got.SkipReason == checks.SkipNotApplicable
					if got.SkipReason == checks.SkipBlocked {
						blocked++
					} else if got.Status != checks.Pass && !neverMade {
						t.Errorf("at %s, %s is %s %s: %s", label, got.ID, got.Status, got.SkipReason, got.Message)
					}
				}
			}
			if blocked == 0 {
				t.Error("no cancel blocked a check")
			}
		})
	}
}
