package watch

import (
	"bufio"
	"errors"
	"fmt"
	"iter"
	"math"
	"net/url"
	"time"
)

// side is the peer that sent something.
type side int

const (
	nobody side = iota
	fromClient
	fromServer
)

// chunk is what one read of a connection gave. An error ends that direction.
type chunk struct {
	from side
	at   time.Time
	data []byte
	err  error
}

func (c chunk) size() int64 { return int64(len(c.data)) + 128 }

// maxHead is the limit on the head of a request or a response.
const maxHead = 1 << 20

var (
	errStopped     = errors.New("the watch ended")
	errHeadTooLong = errors.New("a head is over 1 MiB")
)

// decoder reads the copy of one connection. Each direction has a parser that reads as from a
// network, as net/http needs. They are coroutines, and one runs only when its own chunk is
// next, so they share state without locks and see things in the order in which they happened.
type decoder struct {
	*recorder
	server *url.URL
	label  string
	// onServerGone is called when the server ends a socket as one does that shuts down.
	onServerGone func()

	requests, responses *direction
	// at is the time of the chunk in hand, and left is the side that ended first.
	at   time.Time
	left side
	// unreadable is set once the rest of the connection cannot be read.
	unreadable bool

	calls []*call
	// answeredAt is when the last response was whole.
	answeredAt time.Time
	socket     *socket
}

func newDecoder(r *recorder, server *url.URL, label string, onServerGone func()) *decoder {
	d := &decoder{recorder: r, server: server, label: label, onServerGone: onServerGone}
	d.requests, d.responses = newDirection(d.readRequests), newDirection(d.readResponses)
	return d
}

func (d *decoder) feed(c chunk) {
	defer d.survive()
	if d.unreadable {
		return
	}
	in := d.requests
	if c.from == fromServer {
		in = d.responses
	}
	d.at, in.data = c.at, c.data
	in.resume()
	if c.err != nil {
		if d.left == nobody {
			d.left = c.from
		}
		in.err = c.err
		in.resume()
	}
}

// finish records what was under way when the connection or the watch ended.
func (d *decoder) finish(at time.Time) {
	defer d.survive()
	d.at = at
	d.requests.stop()
	d.responses.stop()
	d.abandonCalls()
	if d.socket != nil {
		d.socket.end(nil, nil)
	}
}

// survive keeps a bug in a parser from ending the process, and the forwarding with it.
func (d *decoder) survive() {
	if cause := recover(); cause != nil {
		d.giveUp(fmt.Sprintf("hostcheck has a bug (%v)", cause))
	}
}

func (d *decoder) giveUp(why string) {
	if !d.unreadable {
		d.unreadable = true
		d.countUnread(why)
	}
}

// serverLeft reports whether the server ended the connection while the client was still there.
func (d *decoder) serverLeft() bool { return d.left == fromServer && !d.unreadable }

// direction is the bytes of one side, as a reader that yields when it has none.
type direction struct {
	data []byte
	err  error
	// allowed is how many more bytes may be read.
	allowed int
	yield   func(struct{}) bool
	next    func() (struct{}, bool)
	stop    func()
}

func newDirection(parse func(*bufio.Reader)) *direction {
	in := &direction{allowed: math.MaxInt}
	in.next, in.stop = iter.Pull(func(yield func(struct{}) bool) {
		in.yield = yield
		parse(bufio.NewReader(in))
	})
	return in
}

// resume runs the parser until it wants more, or returns.
func (in *direction) resume() { in.next() }

func (in *direction) Read(buffer []byte) (int, error) {
	for len(in.data) == 0 {
		if in.err != nil {
			return 0, in.err
		}
		if !in.yield(struct{}{}) {
			in.err = errStopped
		}
	}
	if in.allowed <= 0 {
		return 0, errHeadTooLong
	}
	n := copy(buffer, in.data)
	in.data, in.allowed = in.data[n:], in.allowed-n
	return n, nil
}

// limitToHead bounds what is read until the function that it returns is called.
func (in *direction) limitToHead() (lift func()) {
	in.allowed = maxHead
	return func() { in.allowed = math.MaxInt }
}

// ended reports whether the parser has met the end, so that its error is no matter of syntax.
func (in *direction) ended() bool { return in.err != nil }
