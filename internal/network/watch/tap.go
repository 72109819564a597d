package watch

import (
	"bytes"
	"sync"
	"sync/atomic"
)

// maxUndecoded bounds the bytes that wait to be decoded.
const maxUndecoded = 128 << 20

// copies is the decoding that is still to do. All connections share it, and one goroutine
// works it off, so that calls keep their order though each has a connection of its own.
type copies struct {
	*queue[func()]
	size atomic.Int64
}

// decode works until the queue is closed and empty.
func (c *copies) decode() {
	for work, more := c.pop(); more; work, more = c.pop() {
		work()
	}
}

// tap carries the copy of one connection to its decoder.
type tap struct {
	copies  *copies
	decoder *decoder

	mu     sync.Mutex
	closed bool
}

func (t *tap) add(c chunk) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.closed:
	case t.copies.size.Load() > maxUndecoded: // nothing after a hole can be read
		t.copies.push(func() { t.decoder.giveUp("it came faster than hostcheck could read it") })
		t.finish()
	default:
		c.data = bytes.Clone(c.data)
		t.copies.size.Add(c.size())
		t.copies.push(func() {
			t.decoder.feed(c)
			t.copies.size.Add(-c.size())
		})
	}
}

func (t *tap) close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.closed {
		t.finish()
	}
}

func (t *tap) finish() {
	at := now()
	t.closed = true
	t.copies.push(func() { t.decoder.finish(at) })
}
