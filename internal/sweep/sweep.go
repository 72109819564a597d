// Package sweep keeps the tests that go through every fault, seed or contract quick and steady.
package sweep

import (
	"testing"
	"testing/synctest"
)

// stride is how far apart the items of a sample are.
const stride = 8

// Sample is all of the items or, under -short, a fixed and evenly spread few that begin with the first.
func Sample[T any](all []T) []T {
	if !testing.Short() {
		return all
	}
	var sample []T
	for i := 0; i < len(all); i += stride {
		sample = append(sample, all[i])
	}
	return sample
}

// Run runs a parallel subtest on a simulated clock, so that a slow host takes no
// time and a busy machine changes no timing. The subtest must not use the network.
func Run(t *testing.T, name string, test func(*testing.T)) {
	t.Helper()
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		synctest.Test(t, test)
	})
}

// SkipIfShort leaves a costly test, of which a sample would prove nothing, to the full run.
func SkipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("too slow for -short")
	}
}
