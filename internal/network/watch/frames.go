package watch

import (
	"bufio"
	"bytes"
	"compress/flate"
	"crypto/subtle"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"
	"time"
)

// The opcodes of RFC 6455.
const (
	opContinuation = 0
	opText         = 1
	opBinary       = 2
	opClose        = 8
	opPing         = 9
	opPong         = 10
)

// message is a whole WebSocket message, or a control frame.
type message struct {
	opcode byte
	data   []byte
	// opaque is true when the message is past hostcheck's limit, and data is not kept.
	opaque bool
	began  time.Time
}

// violation is a breach of RFC 6455, as a clause.
type violation string

func (v violation) Error() string { return string(v) }

// frameReader reads one side of a WebSocket. The project's WebSocket library cannot
// listen in: it makes its own handshake, and answers pings and closes itself.
type frameReader struct {
	in    *bufio.Reader
	clock *time.Time
	// masks is true for a client, and deflates when permessage-deflate was agreed.
	masks, deflates bool

	// busy is true from a message's first byte to its last.
	busy bool
	// partial is a message whose last fragment is still to come, and compressed is true if it is.
	partial    *message
	compressed bool
	inflater   io.Reader
	// window is the end of the earlier messages, to which a compressed one may refer.
	window []byte
	// lost is true once a message was too large to inflate, and the window is unknown.
	lost bool
}

type frameHeader struct {
	final, compressed bool
	opcode            byte
	length            int64
	mask              []byte
}

func (r *frameReader) next() (*message, error) {
	for {
		r.busy = r.partial != nil
		if _, err := r.in.Peek(1); err != nil {
			return nil, err
		}
		r.busy = true
		began := *r.clock
		h, err := r.readHeader()
		if err != nil {
			return nil, err
		}
		m := r.partial
		if h.opcode != opContinuation {
			m = &message{opcode: h.opcode, began: began}
		}
		if err := r.readPayload(h, m); err != nil || h.opcode >= opClose {
			return m, err
		}
		if h.opcode != opContinuation {
			r.partial, r.compressed = m, h.compressed
		}
		if h.final {
			r.partial = nil
			return m, r.inflate(m)
		}
	}
}

func (r *frameReader) readHeader() (h frameHeader, err error) {
	take := func(n int) []byte {
		field := make([]byte, n)
		if err == nil {
			_, err = io.ReadFull(r.in, field)
		}
		return field
	}
	start := take(2)
	h = frameHeader{final: start[0]&0x80 != 0, compressed: start[0]&0x40 != 0, opcode: start[0] & 0x0f, length: int64(start[1] & 0x7f)}
	switch h.length {
	case 126:
		h.length = int64(binary.BigEndian.Uint16(take(2)))
	case 127:
		h.length = int64(binary.BigEndian.Uint64(take(8))) //nolint:gosec // a negative one is refused below
	}
	if start[1]&0x80 != 0 {
		h.mask = take(4)
	}
	isControl := h.opcode >= opClose
	switch {
	case err != nil:
	case h.opcode > opPong || h.opcode > opBinary && !isControl:
		err = violation("a frame has an unknown opcode")
	case start[0]&0x30 != 0 || h.compressed && (!r.deflates || isControl || h.opcode == opContinuation):
		err = violation("a frame has a reserved bit set")
	case (h.mask != nil) != r.masks:
		err = violation("only a client's frames are masked, and all of them")
	case h.length < 0 || isControl && (h.length > 125 || !h.final):
		err = violation("a frame has a length that is not allowed")
	case !isControl && (h.opcode == opContinuation) != (r.partial != nil):
		err = violation("a message's fragments are out of order")
	}
	return h, err
}

func (r *frameReader) readPayload(h frameHeader, m *message) (err error) {
	payload, start := &io.LimitedReader{R: r.in, N: h.length}, len(m.data)
	if !m.opaque {
		m.data, err = readAtMost(m.data, payload, h.length)
		m.opaque = errors.Is(err, errOpaque)
	}
	if m.opaque {
		_, err = io.Copy(io.Discard, payload)
	} else if h.mask != nil {
		unmask(m.data[start:], h.mask)
	}
	if err == nil && payload.N > 0 {
		return io.ErrUnexpectedEOF
	}
	return err
}

func unmask(data, mask []byte) {
	key := bytes.Repeat(mask, min(len(data)/len(mask)+1, 256))
	for block := range slices.Chunk(data, len(key)) {
		subtle.XORBytes(block, block, key)
	}
}

const (
	windowSize = 32 << 10
	// deflateTail is the end of a block, which the sender cuts off (RFC 7692), and then a final empty block.
	deflateTail = "\x00\x00\xff\xff\x01\x00\x00\xff\xff"
)

// inflate always offers the window. A sender that agreed to no context takeover never refers to it.
func (r *frameReader) inflate(m *message) (err error) {
	if !r.compressed {
		return nil
	}
	r.lost = r.lost || m.opaque
	if r.lost {
		m.data, m.opaque = nil, true
		return nil
	}
	packed := io.MultiReader(bytes.NewReader(m.data), strings.NewReader(deflateTail))
	if r.inflater == nil {
		r.inflater = flate.NewReader(nil)
	}
	_ = r.inflater.(flate.Resetter).Reset(packed, r.window) // it never fails
	m.data, err = readAtMost(nil, r.inflater, int64(len(m.data)))
	switch {
	case errors.Is(err, errOpaque):
		m.opaque, r.lost = true, true
	case err != nil:
		return violation("a compressed message does not inflate")
	}
	r.window = tail(append(r.window, tail(m.data)...))
	return nil
}

func tail(data []byte) []byte { return data[max(len(data)-windowSize, 0):] }
