package checks

import (
	"context"
	"time"
)

// pingEvery is the pause before each ping of a wait, and so the most by which a silence is underrated.
const pingEvery = 500 * time.Millisecond

// arrival is what a wait for a frame came to.
type arrival struct {
	data []byte
	text bool
	at   time.Time
	err  error
}

// await waits for the next frame, and pings meanwhile if the connection can. label names the wait.
func (l *Link) await(ctx context.Context, label string) arrival {
	if pinger, canPing := l.conn.(Pinger); canPing {
		waiting, stop := context.WithCancel(ctx)
		stopped := make(chan struct{})
		go func() {
			defer close(stopped)
			l.keepPinging(waiting, pinger, label)
		}()
		defer func() {
			stop()
			<-stopped
		}()
	}
	data, text, err := l.conn.Receive(ctx)
	return arrival{data, text, now(), err}
}

// keepPinging records the longest wait for a pong. A ping that is still open when ctx ends counts until then.
func (l *Link) keepPinging(ctx context.Context, pinger Pinger, label string) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pingEvery):
		}
		sent := time.Now()
		err := pinger.Ping(ctx)
		if waited := time.Since(sent).Milliseconds(); l.Pings == nil || waited > l.Pings.LongestMs {
			l.Pings = &Pings{LongestMs: waited, During: label}
		}
		if err != nil {
			return
		}
	}
}
