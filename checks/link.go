package checks

import (
	"context"
	"errors"
	"time"
)

// Link is a WebSocket of a live run. A driver talks through it, and it records.
type Link struct {
	*Socket
	run  *Run
	conn Conn // nil once it has ended
}

// now is the time in whole microseconds, which survive a saved run.
func now() time.Time { return time.Now().Truncate(time.Microsecond) }

// Dial opens a WebSocket to the run's URL. A failure is left in the socket's record.
func (r *Run) Dial(ctx context.Context, role, label string, limit time.Duration) *Link {
	l := &Link{run: r, Socket: &Socket{Role: role, Label: label, URL: r.Transcript.URL, Via: r.Via, Started: now()}}
	r.Step(label)
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if conn, err := r.Dialer.Dial(ctx, l.URL); err != nil {
		l.Failure = explain(ctx, err, limit)
	} else {
		l.conn, l.Opened = conn, true
	}
	r.Transcript.Sockets = append(r.Transcript.Sockets, l.Socket)
	return l
}

// Open reports whether the link can still be used.
func (l *Link) Open() bool { return l.conn != nil }

// Hangup closes the link, if it is open.
func (l *Link) Hangup() {
	if l.conn != nil {
		_ = l.conn.Close() // all the evidence is in
		l.conn = nil
	}
}

// Call sends a binary frame and waits for the next frame, both within the
// limit. It returns the two records. With no reply, the link has ended.
func (l *Link) Call(ctx context.Context, role, label string, data []byte, limit time.Duration) (request, reply *Frame) {
	l.run.Step(label)
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	request = l.record(role, label+" request", data)
	request.Sent = true
	// A server that has hung up may have said why, so only the context's end stops the read.
	if err := l.conn.Send(ctx, data, false); err != nil && ctx.Err() != nil {
		l.end(ctx, err, limit)
		return request, nil
	}
	return request, l.receive(ctx, role, label+" reply", limit)
}

// Receive waits for a frame that no request asked for. With none, the link has ended.
func (l *Link) Receive(ctx context.Context, role, label string, limit time.Duration) *Frame {
	l.run.Step(label)
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return l.receive(ctx, role, label, limit)
}

// Linger listens for one last frame or a close, and hangs up. Silence is no failure.
func (l *Link) Linger(ctx context.Context, role, label string, wait time.Duration) *Frame {
	if !l.Open() {
		return nil
	}
	defer l.Hangup()
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	frame := l.receive(ctx, role, label, wait)
	if l.Failure != nil && l.Failure.Kind == TimedOut {
		l.Failure = nil
	}
	return frame
}

func (l *Link) receive(ctx context.Context, role, name string, limit time.Duration) *Frame {
	data, text, err := l.conn.Receive(ctx)
	if err != nil {
		l.end(ctx, err, limit)
		return nil
	}
	frame := l.record(role, name, data)
	frame.Text = text
	return frame
}

func (l *Link) record(role, name string, data []byte) *Frame {
	frame := &Frame{Role: role, At: now(), Body: NewBody(name, data)}
	l.Frames = append(l.Frames, frame)
	l.run.record(len(data))
	return frame
}

func (l *Link) end(ctx context.Context, err error, limit time.Duration) {
	if !errors.As(err, &l.Close) {
		l.Failure = explain(ctx, err, limit)
	}
	l.Hangup()
}
