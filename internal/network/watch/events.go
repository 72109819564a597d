package watch

import (
	"cmp"
	"sync"
	"sync/atomic"
	"time"

	"hostcheck/checks"
	"hostcheck/internal/engine"
)

// Event is one record for the judge, which owns it from then on. It is an exchange, or a
// socket's opening, one of its frames or its end. Nothing in it has a role.
type Event struct {
	// Exchange has the headers as they were sent, credentials among them. Its failure
	// is [checks.Cancelled] if no answer came through no fault of the server.
	Exchange *checks.Exchange
	// Socket is the same for all events of a connection. Its frames and its end are left to the judge to add.
	Socket *checks.Socket
	// Handshake has the headers of both sides, in the event of a socket's opening.
	Handshake checks.Header
	Frame     *checks.Frame
	End       *End
	// Missed counts the messages that went unjudged since the event before.
	Missed int
}

// End is how a socket ended. Close and Failure are as in [checks.Socket].
type End struct {
	At      time.Time
	Close   *checks.Close
	Failure *checks.Failure
	Pings   *checks.Pings
}

// recordSize allows for all of a record but its bodies.
const recordSize = 1 << 10

func (e Event) size() int64 {
	var bodies []*checks.Body
	switch {
	case e.Exchange != nil:
		bodies = append(bodies, e.Exchange.Request.Body, e.Exchange.Body())
	case e.Frame != nil:
		bodies = append(bodies, e.Frame.Body)
	}
	size := recordSize
	for _, body := range bodies {
		if body != nil {
			size += len(body.Data)
		}
	}
	return int64(size)
}

// Counts is what a forwarder has seen so far.
type Counts struct {
	Connections int
	// Messages counts requests, replies and WebSocket messages, and Unjudged those of them that became no event.
	Messages, Unjudged int
	// Unread counts the connections that could not be read to their end, and WhyUnread is the first reason.
	Unread    int
	WhyUnread string
	// TurnedAway counts the connections that were reset since the server could not be reached, and WhyTurnedAway is the last reason.
	TurnedAway    int
	WhyTurnedAway *checks.Failure
	// Down is set while connections are refused, as the server refuses them.
	Down *checks.Failure
}

// recorder is where the decoders of all connections leave their events.
type recorder struct {
	events    *queue[Event]
	backlog   int64
	contracts []engine.Contract
	// waiting is the bytes of the events.
	waiting atomic.Int64

	mu     sync.Mutex
	counts Counts
	missed int
}

func newRecorder(backlog int) *recorder {
	return &recorder{events: newQueue[Event](), backlog: int64(cmp.Or(backlog, 32<<20))}
}

// Next waits for an event. It reports false after the last one of a closed forwarder.
func (r *recorder) Next() (Event, bool) {
	event, more := r.events.pop()
	if more {
		r.waiting.Add(-event.size())
	}
	return event, more
}

// Counts is what has been seen so far.
func (r *recorder) Counts() Counts {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.counts
}

// behind is true when new calls are to go unjudged.
func (r *recorder) behind() bool { return r.waiting.Load() >= r.backlog }

// full is true when even what gives other messages their meaning, such as a reply or a session's opening, has no room.
func (r *recorder) full() bool { return r.waiting.Load() >= 2*r.backlog+1<<20 }

func (r *recorder) emit(event Event, messages int) {
	r.update(func(c *Counts) {
		c.Messages += messages
		event.Missed, r.missed = r.missed, 0
		r.waiting.Add(event.size())
		r.events.push(event)
	})
}

func (r *recorder) skip(messages int) {
	r.update(func(c *Counts) {
		c.Messages += messages
		c.Unjudged += messages
		r.missed += messages
	})
}

func (r *recorder) countConnection() (count int) {
	r.update(func(c *Counts) {
		c.Connections++
		count = c.Connections
	})
	return count
}

func (r *recorder) countUnread(why string) {
	r.update(func(c *Counts) { c.Unread, c.WhyUnread = c.Unread+1, cmp.Or(c.WhyUnread, why) })
}

func (r *recorder) turnAway(why *checks.Failure) {
	r.update(func(c *Counts) { c.TurnedAway, c.WhyTurnedAway = c.TurnedAway+1, why })
}

func (r *recorder) setDown(why *checks.Failure) { r.update(func(c *Counts) { c.Down = why }) }

func (r *recorder) update(change func(*Counts)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.counts)
}
