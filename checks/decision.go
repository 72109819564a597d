package checks

import (
	"time"

	"hostcheck/contract/decision"
	"hostcheck/contract/wire"
)

// Decision is one observation, the rows that came back, and how long that
// took. Whatever is true of any policy is checked and drawn over decisions.
type Decision struct {
	// Label names it to a reader, as in "decision 2".
	Label string
	// Episode is the same for the decisions of one session, episode or connection.
	Episode string
	// Request and Reply are its messages. Saved input may lack either.
	Request, Reply *Body
	// Observation is empty if the request is missing or cannot be read.
	Observation decision.Observation
	// Rows are the actions or the waypoints. They are nil unless the reply holds a block of numbers.
	Rows *decision.Numbers
	// Normalised is set if it is for the client to unnormalise the rows, so that no robot's ranges apply.
	Normalised bool
	// Raised is the server's own words, if it refused the request or its policy raised.
	Raised string
	// Ours is true when hostcheck made the observation, and false when a client or a user did.
	Ours bool
	// Cached is true when the server says that the rows were left from an earlier decision, and its model did not run.
	Cached bool
	// AfterGap is true when the evidence leaves out the decision before it in its episode.
	AfterGap bool

	// Started and Elapsed are zero when the evidence has no timing.
	Started time.Time
	Elapsed time.Duration
	// ServerTime is the part of Elapsed that the server reports as its own, or 0.
	ServerTime time.Duration
	// Missed is true when the deadline ended the wait, and Preflight when the time may include a browser's preflight.
	Missed, Preflight bool
}

// Time takes the decision's timing from its exchange. One that was neither answered nor waited out has none.
func (d *Decision) Time(x *Exchange) {
	d.AfterGap = x.AfterGap
	d.Missed = x.Failure != nil && x.Failure.Kind == TimedOut
	if x.Response != nil || d.Missed {
		d.Started, d.Elapsed = x.Started, x.Elapsed
		d.Preflight = x.Response != nil && x.Response.Preflight
	}
}

// Milliseconds reads a time that a server reports. It is 0 for anything but a plausible one.
func Milliseconds(v wire.Value) time.Duration {
	const dayMs = 86_400_000
	if ms, isNumber := v.Finite(); isNumber && 0 < ms && ms < dayMs {
		return time.Duration(ms * float64(time.Millisecond))
	}
	return 0
}
