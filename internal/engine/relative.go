package engine

import (
	"context"
	"slices"

	"hostcheck/checks"
	"hostcheck/internal/evidence/intake"
)

// RelativeOf is the contract that a transcript turns out to show, if its own was a guess, and the sign of that. It may be nil.
func (e *Engine) RelativeOf(t *checks.Transcript) (relative *checks.Protocol, sign string) {
	guessed, err := e.Find(t.Contract)
	if err != nil || guessed.Relative == nil || !t.Guessed {
		return nil, ""
	}
	name, sign := guessed.Relative(t)
	i := slices.IndexFunc(e.Contracts, func(c Contract) bool { return c.Name == name })
	if i < 0 {
		return nil, ""
	}
	return e.Contracts[i].Protocol, sign
}

// hail lets each contract ask a run's quiet server what it is.
func (e *Engine) hail(ctx context.Context, run *checks.Run) (contract string) {
	for _, c := range e.Contracts {
		if c.Hail == nil {
			continue
		}
		if found := c.Hail(ctx, run); found != "" {
			return found
		}
	}
	return ""
}

// detectAny is detect, and then starts again if the driver met a relative of its protocol.
func (l *liveRun) detectAny(ctx context.Context, presumed *checks.Protocol, base string) error {
	if err := l.detect(ctx, presumed, base); err != nil || ctx.Err() != nil {
		return err
	}
	relative, sign := l.engine.RelativeOf(l.transcript)
	if relative == nil {
		return nil
	}
	l.sign = sign
	return l.checkAs(ctx, relative, l.transcript.URL)
}

// read is [intake.Read], which reads the inputs again if they show a relative of the protocol that it chose.
// A saved run keeps the contract that it was made with.
func (e *Engine) read(inputs []intake.Input, formats intake.Formats, options checks.Options) (intake.Reading, error) {
	reading, err := intake.Read(inputs, formats, options)
	if err != nil || reading.Transcript.URL != "" {
		return reading, err
	}
	formats.Named, _ = e.RelativeOf(reading.Transcript)
	if formats.Named == nil {
		return reading, nil
	}
	if again, err := intake.Read(inputs, formats, options); err == nil {
		return again, nil
	}
	return reading, nil
}
