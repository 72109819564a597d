package engine

import (
	"context"
	"errors"
	"slices"

	"hostcheck/checks"
)

// ErrNeedsWhole is a lean engine's answer when the whole one might answer
// otherwise. It has then sent a server nothing that may not be sent again.
var ErrNeedsWhole = errors.New("this needs the whole engine")

// lacksOption reports whether a lean engine was given an option that only the whole one can act on.
func (e *Engine) lacksOption(options checks.Options) bool {
	isUnknown := func(name string) bool { return !e.Contracts[0].Takes(name) }
	return e.Lean && (options.Deep || options.Has("robot") || slices.ContainsFunc(options.Given(), isUnknown))
}

// mayBeAnother reports whether a lean engine has met a server that the whole one might know as another kind.
func (e *Engine) mayBeAnother(ctx context.Context, presumed *checks.Protocol, survey *checks.Survey) bool {
	if !e.Lean || presumed.Detect(ctx, survey) != "" {
		return false
	}
	// A server that is down or silent is asked nothing more, and its deadline is not to be waited out twice.
	failure := survey.Health(ctx).Failure
	if failure != nil && failure.Kind == checks.Blocked && survey.Health(ctx).Via == checks.ViaRelay {
		return false // a relay that is down can tell the whole engine nothing more
	}
	return failure == nil || failure.Kind != checks.Unreachable && failure.Kind != checks.TimedOut
}
