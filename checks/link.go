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

// Dial opens a WebSocket to the run's URL, with the run's token as its key. A failure is left in the socket's record.
func (r *Run) Dial(ctx context.Context, role, label string, limit time.Duration) *Link {
	l := &Link{run: r, Socket: &Socket{Role: role, Label: label, URL: r.Transcript.URL, Via: r.Via, Started: now()}}
	r.Step(label)
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if finder, seesProxies := r.Dialer.(ProxyFinder); seesProxies {
		l.Proxy = finder.ProxyVariable(l.URL)
	}
	if conn, err := l.handshake(ctx); err != nil {
		l.refused(ctx, err, limit)
	} else {
		l.conn, l.Opened = conn, true
	}
	r.Transcript.Sockets = append(r.Transcript.Sockets, l.Socket)
	return l
}

// handshake sends a key as the stock client does, if there is one and the dialer can.
func (l *Link) handshake(ctx context.Context) (Conn, error) {
	dialer, sendsHeaders := l.run.Dialer.(HeaderDialer)
	if l.run.Token == "" || !sendsHeaders {
		return l.run.Dialer.Dial(ctx, l.URL)
	}
	l.Keyed = true
	return dialer.DialHeader(ctx, l.URL, Header{{"Authorization", "Api-Key " + l.run.Token}})
}

func (l *Link) refused(ctx context.Context, err error, limit time.Duration) {
	l.Failure = explain(ctx, err, limit)
	if refusal, hasStatus := errors.AsType[*Refusal](err); hasStatus {
		l.Refused = refusal.Status
	}
	if l.Failure.Kind == Blocked && l.run.Token != "" && !l.Keyed {
		l.Failure = &Failure{Blocked, l.Failure.Message +
			". The key was not sent, since a page cannot put one on a WebSocket: use the command, or devserver --relay"}
	}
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

// quietWait is how long a server may leave its greeting unsent before it may be one that waits for its client.
const quietWait = 2 * time.Second

// ReceiveUnless is Receive for a greeting, with something else to do if the server stays quiet. The context
// of giveUp ends when the wait does. If it reports true, the link is closed with no failure.
func (l *Link) ReceiveUnless(ctx context.Context, role, label string, limit time.Duration, giveUp func(context.Context) bool) *Frame {
	l.run.Step(label)
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	waiting, stop := context.WithCancel(ctx)
	arrived := make(chan arrival, 1)
	go func() {
		defer stop()
		arrived <- l.await(ctx, label)
	}()
	select {
	case <-waiting.Done():
	case <-time.After(min(quietWait, limit/2)):
		if giveUp(waiting) {
			cancel()
			<-arrived
			l.Hangup()
			return nil
		}
		l.run.Step(label)
	}
	return l.keep(ctx, <-arrived, role, label, limit)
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
	return l.keep(ctx, l.await(ctx, name), role, name, limit)
}

func (l *Link) keep(ctx context.Context, got arrival, role, name string, limit time.Duration) *Frame {
	if got.err != nil {
		l.end(ctx, got.err, limit)
		return nil
	}
	frame := l.record(role, name, got.data)
	frame.Text, frame.At = got.text, got.at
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
