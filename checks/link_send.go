package checks

import (
	"context"
	"time"
)

// Send sends a binary frame that no reply follows, and returns its record.
func (l *Link) Send(ctx context.Context, role, label string, data []byte, limit time.Duration) *Frame {
	l.run.Step(label)
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	request := l.record(role, label+" request", data)
	request.Sent = true
	// A server that has hung up may have said why, which the next wait reads.
	if err := l.conn.Send(ctx, data, false); err != nil && ctx.Err() != nil {
		l.end(ctx, err, limit)
	}
	return request
}
