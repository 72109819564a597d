package watch

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"hostcheck/checks"
	"hostcheck/contract/wire"
	"hostcheck/internal/network/native"
)

// call is an exchange that is under way.
type call struct {
	*checks.Exchange
	request *http.Request
	// sent is true once the request is whole.
	sent bool
	// opaque is true when a body is too large, or in an encoding that hostcheck does not read.
	opaque bool
	// idle is how long the connection had rested since its last answer, if it had one.
	idle time.Duration
}

func (c *call) answered() bool { return c.Response != nil || c.Failure != nil }

func (c *call) wantsSocket() bool {
	return strings.EqualFold(c.request.Header.Get("Upgrade"), "websocket")
}

const tlsHandshake = 0x16 // the first byte of one

func (d *decoder) readRequests(in *bufio.Reader) {
	for {
		first, err := in.Peek(1)
		switch {
		case err != nil:
			return
		case d.socket != nil:
			d.socket.read(in, fromClient)
			return
		case d.left == fromServer: // it closed a resting connection, as it may
			return
		case first[0] == tlsHandshake:
			d.giveUp("the client speaks TLS: give it watch's own http:// or ws:// address")
			return
		case first[0] == '\r' || first[0] == '\n':
			_, _ = in.Discard(1)
		case !d.readRequest(in):
			return
		}
	}
}

// maxPipelined bounds the requests of one connection that wait for their answers.
const maxPipelined = 256

func (d *decoder) readRequest(in *bufio.Reader) bool {
	c := &call{Exchange: &checks.Exchange{Started: d.at}}
	if !d.answeredAt.IsZero() {
		c.idle = d.at.Sub(d.answeredAt)
	}
	lift := d.requests.limitToHead()
	request, err := http.ReadRequest(in)
	lift()
	if err != nil || request.ProtoMajor != 1 {
		if !d.requests.ended() {
			d.giveUp("the client sent something that is not HTTP/1")
		}
		return false
	}
	if len(d.calls) == maxPipelined {
		d.giveUp("the client sent too many requests ahead of their answers")
		return false
	}
	c.request = request
	c.Request = checks.Request{Method: request.Method, URL: d.urlOf(request, "http"), Header: fields(request.Header, request.TransferEncoding)}
	d.calls = append(d.calls, c)

	data, err := readBody(request.Body, request.ContentLength)
	if err != nil && !errors.Is(err, errOpaque) {
		if !d.requests.ended() {
			d.giveUp("the client sent a body whose chunks are broken")
		}
		return false
	}
	if err == nil {
		data, err = decompress(data, request.Header)
	}
	if len(data) > 0 {
		c.Request.Body = checks.NewBody("", data)
	}
	c.sent, c.opaque = true, c.opaque || err != nil
	d.flushCalls()
	return true
}

// urlOf is a request's URL at the server. scheme is "http" or "ws".
func (d *decoder) urlOf(request *http.Request, scheme string) string {
	if isSecure(d.server) {
		scheme += "s"
	}
	return scheme + "://" + d.server.Host + targetAt(d.server, request.URL.RequestURI())
}

func (d *decoder) readResponses(in *bufio.Reader) {
	for d.socket == nil {
		_, err := in.Peek(1)
		waiting := slices.IndexFunc(d.calls, func(c *call) bool { return !c.answered() })
		if waiting < 0 { // the end, or a server's notice that it closes a resting connection
			if status, _ := in.Peek(len("HTTP/1.1 408")); len(status) > 0 && !bytes.HasSuffix(status, []byte(" 408")) {
				d.giveUp("the server sent something that no request asked for")
			}
			return
		}
		c := d.calls[waiting]
		if err != nil && d.crossed(c) {
			return
		}
		if err == nil {
			err = d.readResponse(in, c)
		}
		if err != nil {
			d.fail(c, err)
			return
		}
		d.flushCalls()
	}
	d.socket.read(in, fromServer)
}

// crossed reports whether the server's close may be that of a resting connection, sent before the request arrived.
func (d *decoder) crossed(c *call) bool {
	return c.idle >= time.Second && d.at.Sub(c.Started) < 100*time.Millisecond
}

// fail blames the server for an answer that is garbled or cut short, unless the client or the watch had ended.
func (d *decoder) fail(c *call, err error) {
	if d.serverLeft() || !d.responses.ended() {
		c.Failure, c.Elapsed = native.Classify(err), d.since(c.Started)
		d.flushCalls()
	}
}

// readResponse reads one response, which may be an interim one such as 100 Continue.
func (d *decoder) readResponse(in *bufio.Reader, c *call) error {
	lift := d.responses.limitToHead()
	response, err := http.ReadResponse(in, c.request) //nolint:bodyclose // it holds no connection
	lift()
	switch {
	case err != nil:
		return err
	case response.StatusCode == http.StatusSwitchingProtocols && c.wantsSocket():
		d.calls, d.socket = nil, openSocket(d, c, response)
		return nil
	case response.StatusCode == http.StatusSwitchingProtocols:
		d.giveUp("the peers switched to another protocol than WebSocket")
		return nil
	case response.StatusCode < http.StatusOK:
		return nil
	}
	data, err := readBody(response.Body, response.ContentLength)
	if err == nil {
		data, err = decompress(data, response.Header)
	}
	opaque := errors.Is(err, errOpaque)
	if err != nil && !opaque {
		return err
	}
	// A server may refuse a request that the client broke off. That says nothing of the server.
	c.opaque = c.opaque || opaque || !c.sent && d.left == fromClient
	c.Elapsed, d.answeredAt = d.since(c.Started), d.at
	c.Response = &checks.Response{
		Status: response.StatusCode, Proto: response.Proto,
		Header: fields(response.Header, response.TransferEncoding), Body: checks.NewBody("", data),
	}
	return nil
}

// since is never zero, which would mean "not timed".
func (d *decoder) since(start time.Time) time.Duration { return max(d.at.Sub(start), time.Microsecond) }

// flushCalls records the calls that are whole in both directions.
func (d *decoder) flushCalls() {
	for len(d.calls) > 0 && d.calls[0].sent && d.calls[0].answered() {
		d.record(d.calls[0])
		d.calls = slices.Delete(d.calls, 0, 1)
	}
}

func (d *decoder) abandonCalls() {
	for _, c := range d.calls {
		if !c.answered() {
			c.Failure = &checks.Failure{Kind: checks.Cancelled, Message: "the connection ended before the answer"}
			c.Elapsed = d.since(c.Started)
			c.opaque = c.opaque || d.unreadable
		}
		d.record(c)
	}
	d.calls = nil
}

// smallCall is the size under which a call is kept though the judge is behind: it may open or close a session.
const smallCall = 4 << 10

func (d *decoder) record(c *call) {
	event, messages := Event{Exchange: c.Exchange}, 1
	if c.Response != nil {
		messages++
	}
	switch {
	case c.opaque || d.full() || d.behind() && event.size() > smallCall:
		d.skip(messages)
	case c.wantsSocket():
		refuseSocket(d, c)
	default:
		d.emit(event, messages)
	}
}

var errOpaque = errors.New("the body cannot be judged")

// readBody reads to the end. Past hostcheck's limit it keeps nothing, and returns errOpaque.
func readBody(body io.Reader, claimed int64) ([]byte, error) {
	data, err := readAtMost(nil, body, claimed)
	if errors.Is(err, errOpaque) {
		if _, err := io.Copy(io.Discard, body); err != nil {
			return nil, err
		}
	}
	return data, err
}

// readAtMost appends to data, and stops with errOpaque past the limit on a message.
func readAtMost(data []byte, from io.Reader, claimed int64) ([]byte, error) {
	const trusted = 4 << 20 // of a length that may be a lie
	buffer := bytes.NewBuffer(data)
	buffer.Grow(int(min(max(claimed, 0), trusted)) + bytes.MinRead)
	_, err := buffer.ReadFrom(io.LimitReader(from, int64(wire.MaxMessage+1-len(data))))
	if err == nil && buffer.Len() > wire.MaxMessage {
		return nil, errOpaque
	}
	return buffer.Bytes(), err
}

func decompress(data []byte, header http.Header) ([]byte, error) {
	var plain io.Reader
	var err error
	switch encoding := strings.ToLower(header.Get("Content-Encoding")); {
	case len(data) == 0 || encoding == "" || encoding == "identity":
		return data, nil
	case encoding == "gzip":
		plain, err = gzip.NewReader(bytes.NewReader(data))
	case encoding == "deflate":
		plain, err = zlib.NewReader(bytes.NewReader(data))
		if err != nil {
			err = errOpaque // some servers leave zlib's header out, and clients allow it
		}
	default:
		err = errOpaque
	}
	if err != nil {
		return nil, err
	}
	return readAtMost(nil, plain, int64(len(data)))
}

// fields lists a head's fields, with the Transfer-Encoding that net/http takes out of them.
func fields(header http.Header, transferEncoding []string) checks.Header {
	var list checks.Header
	for _, name := range slices.Sorted(maps.Keys(header)) {
		for _, value := range header[name] {
			list = append(list, checks.HeaderField{Name: name, Value: value})
		}
	}
	for _, encoding := range transferEncoding {
		list = append(list, checks.HeaderField{Name: "Transfer-Encoding", Value: encoding})
	}
	return list
}
