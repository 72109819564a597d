package loongforge

import (
	"context"
	"slices"
	"time"

	"hostcheck/checks"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
)

// Hail asks a quiet server whether it is vla-eval, which waits for its client's hello. It gives that contract's name, or "".
// It asks on a connection of its own, so that a server that is only slow still gets its time on the first.
func Hail(ctx context.Context, run *checks.Run) (contract string) {
	limit := min(run.Transcript.Options.Deadline(), shortWait)
	link := run.Dial(ctx, socketDialect, "dialect probe", limit)
	if link.Open() {
		hello := wire.Obj("type", "hello", "payload", wire.Obj("harness_version", "hostcheck", "protocol_version", 1),
			"seq", 0, "timestamp", float64(time.Now().Unix()))
		link.Call(ctx, "hello-probe", "hello", wire.Encode(wire.Msgpack, hello), limit)
	}
	link.Hangup()
	link.Failure = nil // no other server owes this an answer
	if !greetedBack(link.Socket) {
		return ""
	}
	return contracts[spec.VLAEval]
}

// greetedBack reports whether a server answered in vla-eval's envelope.
func greetedBack(s *checks.Socket) bool {
	return slices.ContainsFunc(s.Frames, func(f *checks.Frame) bool { return !f.Sent && isVLAEval(f.Body.Value()) })
}
