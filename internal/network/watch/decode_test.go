package watch

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"hostcheck/contract/wire"
	"hostcheck/internal/protocols"
)

func client(data string) chunk { return chunk{from: fromClient, data: []byte(data)} }
func host(data string) chunk   { return chunk{from: fromServer, data: []byte(data)} }

var (
	clientEOF, hostEOF = chunk{from: fromClient, err: io.EOF}, chunk{from: fromServer, err: io.EOF}
	hostReset          = chunk{from: fromServer, err: syscall.ECONNRESET}
	epoch              = time.Unix(1e9, 0)
)

func after(wait time.Duration, c chunk) chunk {
	c.at = epoch.Add(wait)
	return c
}

// decode feeds chunks to a decoder, in pieces of at most a size.
func decode(r *recorder, size int, chunks ...chunk) {
	d := newDecoder(r, &url.URL{Scheme: "http", Host: "h"}, "c", func() {})
	at := epoch
	for _, c := range chunks {
		if !c.at.IsZero() {
			at = c.at
		}
		for piece := range slices.Chunk(c.data, size) {
			d.feed(chunk{from: c.from, at: at, data: piece})
		}
		d.feed(chunk{from: c.from, at: at, err: c.err})
	}
	d.finish(at)
	r.events.close()
}

// story words the events of a closed recorder, and what it left out.
func story(r *recorder) string {
	var lines []string
	for e, more := r.Next(); more; e, more = r.Next() {
		lines = append(lines, describe(e))
	}
	counts := r.Counts()
	if counts.Unjudged > 0 {
		lines = append(lines, fmt.Sprint("unjudged ", counts.Unjudged))
	}
	if counts.Unread > 0 {
		lines = append(lines, "unread")
	}
	return strings.Join(lines, " | ")
}

func describe(e Event) string {
	switch x := e.Exchange; {
	case x != nil:
		line := x.Request.Method + " " + x.Request.URL
		if x.Request.Body != nil {
			line += " " + string(x.Request.Body.Data)
		}
		if x.Failure != nil {
			return line + " " + string(x.Failure.Kind)
		}
		return strings.TrimSpace(fmt.Sprintf("%s %d %s", line, x.Status(), x.Body().Data))
	case e.Frame != nil:
		arrow := map[bool]string{true: ">", false: "<"}[e.Frame.Sent]
		return fmt.Sprintf("%s%s%.20s", arrow, map[bool]string{true: "text "}[e.Frame.Text], e.Frame.Body.Data)
	case e.End == nil && e.Socket.Refused != 0:
		return fmt.Sprint("refused ", e.Socket.Refused)
	case e.End == nil:
		return "open"
	case e.End.Close != nil:
		return strings.TrimSpace(fmt.Sprintf("closed %d %s", e.End.Close.Code, e.End.Close.Reason))
	case e.End.Failure != nil:
		return string(e.End.Failure.Kind)
	}
	return "end"
}

type traffic map[string]struct {
	chunks []chunk
	want   string
}

func (all traffic) expect(t *testing.T) {
	t.Helper()
	for name, c := range all {
		for _, size := range []int{1, 7, 1 << 20} {
			r := newRecorder(0)
			decode(r, size, c.chunks...)
			if got := story(r); got != c.want {
				t.Errorf("%s, in pieces of %d:\n got %s\nwant %s", name, size, got, c.want)
			}
		}
	}
}

func zipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

func encoded(start, encoding, body string) string {
	return fmt.Sprintf("%s\r\nContent-Encoding: %s\r\nContent-Length: %d\r\n\r\n%s", start, encoding, len(body), body)
}

const (
	get      = "GET /a HTTP/1.1\r\nHost: w\r\n\r\n"
	postHead = "POST /b HTTP/1.1\r\nContent-Length: 2\r\n\r\n"
	ok       = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"
	chunked  = "Transfer-Encoding: chunked\r\n\r\n1;x=y\r\nh\r\n1\r\ni\r\n0\r\nSum: 1\r\n\r\n"
	gotA     = "GET http://h/a 200 ok"
)

var httpTraffic = traffic{
	"keep-alive": {[]chunk{client(get), host(ok), client(postHead + "hi"), host(ok)}, gotA + " | POST http://h/b hi 200 ok"},
	"pipelined":  {[]chunk{client(get + "\r\n" + get), host(ok + ok)}, gotA + " | " + gotA},
	"chunked":    {[]chunk{client("POST /b HTTP/1.1\r\n" + chunked), host("HTTP/1.1 200 OK\r\n" + chunked)}, "POST http://h/b hi 200 hi"},
	"gzip": {[]chunk{client(encoded("POST /b HTTP/1.1", "gzip", zipped("hi"))), host(encoded("HTTP/1.1 200 OK", "gzip", zipped("ok")))},
		"POST http://h/b hi 200 ok"},
	"100 Continue":    {[]chunk{client(postHead), host("HTTP/1.1 100 Continue\r\n\r\n"), client("hi"), host(ok)}, "POST http://h/b hi 200 ok"},
	"an early answer": {[]chunk{client(postHead), host(ok), client("hi")}, "POST http://h/b hi 200 ok"},
	"HEAD": {[]chunk{client("HEAD /a HTTP/1.1\r\n\r\n"), host(strings.TrimSuffix(ok, "ok")), client(get), host(ok)},
		"HEAD http://h/a 200 | " + gotA},
	"ended by a close": {[]chunk{client(get), host("HTTP/1.0 200 OK\r\n\r\nok"), hostEOF}, gotA},
	"a half-close":     {[]chunk{client(get), clientEOF, host(ok), hostEOF}, gotA},

	"no answer":       {[]chunk{client(get), hostEOF}, "GET http://h/a dropped"},
	"a reset":         {[]chunk{client(get), host(ok), client(get), hostReset}, gotA + " | GET http://h/a dropped"},
	"half an answer":  {[]chunk{client(get), host(ok[:len(ok)-1]), hostEOF}, "GET http://h/a dropped"},
	"no HTTP answer":  {[]chunk{client(get), host("SSH-2.0\r\n")}, "GET http://h/a dropped"},
	"broken gzip":     {[]chunk{client(get), host(encoded("HTTP/1.1 200 OK", "gzip", "no gzip at all"))}, "GET http://h/a dropped"},
	"brotli":          {[]chunk{client(get), host(encoded("HTTP/1.1 200 OK", "br", "x")), client(get), host(ok)}, gotA + " | unjudged 2"},
	"an extra answer": {[]chunk{client(get), host(ok + ok)}, gotA + " | unread"},

	"the client leaves":     {[]chunk{client(get), clientEOF, hostEOF}, "GET http://h/a cancelled"},
	"the watch ends":        {[]chunk{client(get), host(ok[:20])}, "GET http://h/a cancelled"},
	"half a request":        {[]chunk{client(postHead + "h"), clientEOF, host("HTTP/1.1 400 No\r\n\r\n"), hostEOF}, "unjudged 2"},
	"a rest ends":           {[]chunk{client(get), host(ok), hostEOF, client(get)}, gotA},
	"a rest ends with 408":  {[]chunk{client(get), host(ok), host("HTTP/1.1 408 Timeout\r\n\r\n"), hostEOF}, gotA},
	"a close crosses":       {[]chunk{client(get), host(ok), after(5*time.Second, client(get)), hostEOF}, gotA + " | GET http://h/a cancelled"},
	"no HTTP request":       {[]chunk{client("hello\r\n"), host("HTTP/1.1 400 No\r\n\r\n"), hostEOF}, "unread"},
	"TLS":                   {[]chunk{client("\x16\x03\x01")}, "unread"},
	"a request's bad chunk": {[]chunk{client("POST /b HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nz\r\n"), hostEOF}, "unjudged 1 | unread"},
}

func TestHTTP(t *testing.T) { httpTraffic.expect(t) }

// frame makes a frame of its first byte and its payload.
func frame(from side, first byte, payload string) chunk {
	data := []byte{first, byte(len(payload))}
	if len(payload) > 0xffff {
		data = binary.BigEndian.AppendUint64([]byte{first, 127}, uint64(len(payload)))
	} else if len(payload) > 125 {
		data = binary.BigEndian.AppendUint16([]byte{first, 126}, uint16(len(payload)))
	}
	mask := make([]byte, 4)
	if from == fromClient {
		mask = []byte{1, 2, 3, 4}
		data[1] |= 0x80
		data = append(data, mask...)
	}
	for i := range len(payload) {
		data = append(data, payload[i]^mask[i%4])
	}
	return chunk{from: from, data: data}
}

func ask(text string) chunk   { return frame(fromClient, 0x82, text) }
func reply(text string) chunk { return frame(fromServer, 0x82, text) }

const upgrade = "GET / HTTP/1.1\r\nUpgrade: websocket\r\n\r\n"

func opened(chunks ...chunk) []chunk {
	accepted := host("HTTP/1.1 101 OK\r\nSec-WebSocket-Extensions: permessage-deflate\r\n\r\n")
	return append([]chunk{client(upgrade), accepted}, chunks...)
}

// deflated compresses messages with context takeover.
func deflated(texts ...string) (chunks []chunk) {
	var out bytes.Buffer
	w, _ := flate.NewWriter(&out, flate.BestCompression)
	for _, text := range texts {
		_, _ = io.WriteString(w, text)
		_ = w.Flush()
		chunks = append(chunks, frame(fromClient, 0xc2, strings.TrimSuffix(out.String(), "\x00\x00\xff\xff")))
		out.Reset()
	}
	return chunks
}

func cut(c chunk, from, to int) chunk { return chunk{from: c.from, data: c.data[from:to]} }

var socketTraffic = traffic{
	"a call": {opened(reply("m"), ask("a"), frame(fromServer, 0x81, "b")), "open | <m | >a | <text b | end"},
	"fragments around a ping": {opened(frame(fromClient, 0x02, "abc"), frame(fromClient, 0x89, "p"), frame(fromClient, 0x80, "de")),
		"open | >abcde | end"},
	"long lengths": {opened(ask(strings.Repeat("abc", 100)), reply(strings.Repeat("b", 70000))),
		"open | >abcabcabcabcabcabcab | <bbbbbbbbbbbbbbbbbbbb | end"},
	"context takeover": {opened(deflated("the same words again", "", "the same words again")...),
		"open | >the same words again | > | >the same words again | end"},
	"refused": {[]chunk{client(upgrade), host("HTTP/1.1 403 No\r\nContent-Length: 0\r\n\r\n")}, "refused 403 | unreachable"},

	"the client closes":   {opened(ask("a"), frame(fromClient, 0x88, "\x03\xe8"), frame(fromServer, 0x88, "\x03\xe8"), hostEOF), "open | >a | end"},
	"the client vanishes": {opened(ask("a"), clientEOF, hostEOF), "open | >a | end"},
	"a half-close":        {opened(ask("a"), clientEOF, reply("b"), hostEOF), "open | >a | <b | end"},
	"the server closes":   {opened(ask("a"), frame(fromServer, 0x88, "\x03\xf3oh"), ask("late")), "open | >a | closed 1011 oh"},
	"the server vanishes": {opened(ask("a"), cut(reply("bb"), 0, 3), hostReset), "open | >a | closed 1006"},
	"too big for the server": {opened(cut(ask("abc"), 0, 7), frame(fromServer, 0x88, "\x03\xf1"), hostEOF, cut(ask("abc"), 7, 9)),
		"open | >abc | closed 1009"},

	"a bad opcode":       {opened(frame(fromServer, 0x83, "")), "open | dropped"},
	"a stray fragment":   {opened(frame(fromServer, 0x80, "a")), "open | dropped"},
	"bad deflate":        {opened(frame(fromServer, 0xc2, "\xff\xff")), "open | dropped"},
	"a negative length":  {opened(host("\x82\x7f\xff\xff\xff\xff\xff\xff\xff\xff")), "open | dropped"},
	"a length that lies": {opened(host("\x82\x7f\x7f\xff\xff\xff\xff\xff\xff\xffa")), "open | end"},
	"a client with no mask": {opened(client("\x82\x01a"), frame(fromServer, 0x88, "\x03\xea")),
		"open | end | unread"},
}

func TestWebSocket(t *testing.T) { socketTraffic.expect(t) }

func TestTimesAndPings(t *testing.T) {
	r := newRecorder(0)
	request := ask("abc")
	decode(r, 100, opened(
		after(time.Second, cut(request, 0, 3)), after(2*time.Second, cut(request, 3, 9)),
		frame(fromClient, 0x89, ""), after(5*time.Second, frame(fromServer, 0x8a, "")), reply("b"))...)
	events := r.events.items
	if waited := events[2].Frame.At.Sub(events[1].Frame.At); waited != 4*time.Second {
		t.Errorf("the call took %v", waited)
	}
	if pings := events[3].End.Pings; pings == nil || pings.LongestMs != 3000 {
		t.Errorf("got %+v", pings)
	}
}

func TestASlowJudgeMissesWholeCalls(t *testing.T) {
	r := newRecorder(4 * recordSize)
	d := newDecoder(r, &url.URL{Host: "h"}, "c", func() {})
	feed := func(chunks ...chunk) {
		for _, c := range chunks {
			d.feed(c)
		}
	}
	feed(opened(reply("m"), ask("1"), ask("2"), reply("1"), ask("3"), reply("2"), reply("3"), ask("4"), ask("5"), reply("4"))...)
	var seen []string
	for range 8 {
		e, _ := r.Next()
		seen = append(seen, describe(e))
	}
	feed(reply("5"), ask("6"), reply("6"))
	d.finish(epoch)
	r.events.close()
	if missed := r.events.items[0].Missed; missed != 4 {
		t.Errorf("missed %d", missed)
	}
	if got := strings.Join(seen, " ") + " " + story(r); got != "open <m >1 >2 <1 >3 <2 <3 >6 | <6 | end | unjudged 4" {
		t.Error(got)
	}
}

func TestAGapEndsAfterARequestThatGetsNoReply(t *testing.T) {
	for _, notice := range []wire.Object{
		wire.Obj("reset", true), wire.Obj("type", "episode_start", "payload", wire.Obj(), "seq", 1, "timestamp", 1.5),
	} {
		r := newRecorder(3 * recordSize)
		r.contracts = protocols.All.Contracts
		d := newDecoder(r, &url.URL{Host: "h"}, "c", func() {})
		for _, c := range opened(reply("m"), ask("1"), reply("1"), ask(string(wire.Encode(wire.Msgpack, notice))), ask("2"), reply("2")) {
			d.feed(c)
		}
		for range 4 {
			r.Next()
		}
		d.feed(ask("3"))
		d.feed(reply("3"))
		d.finish(epoch)
		r.events.close()
		if got := story(r); got != ">3 | <3 | end | unjudged 3" {
			t.Errorf("%v: %s", notice, got)
		}
	}
}

func TestAJudgeThatNeverReadsCostsBoundedMemory(t *testing.T) {
	large := strings.Repeat("x", 8<<10)
	post := client(fmt.Sprintf("POST / HTTP/1.1\r\nContent-Length: %d\r\n\r\n%s", len(large), large))
	for name, chunks := range map[string][]chunk{
		"exchanges":         slices.Repeat([]chunk{post, host(ok)}, 1000),
		"small exchanges":   slices.Repeat([]chunk{client(get), host(ok)}, 2000),
		"frames in one way": opened(slices.Repeat([]chunk{ask(large)}, 1000)...),
	} {
		r := newRecorder(64 << 10)
		decode(r, 1<<20, chunks...)
		if waiting := r.waiting.Load(); waiting > 1200<<10 || r.Counts().Unjudged == 0 {
			t.Errorf("%s: %d bytes wait, with %+v", name, waiting, r.Counts())
		}
	}
}

// FuzzDecoder cuts its input into chunks at each \xfe. A chunk's first byte says whose it is, and whether it is the last.
func FuzzDecoder(f *testing.F) {
	for _, all := range []traffic{httpTraffic, socketTraffic} {
		for _, c := range all {
			var seed []byte
			for _, c := range c.chunks {
				kind := byte(c.from - fromClient)
				if c.err != nil {
					kind |= 2
				}
				seed = append(append(seed, 0xfe, kind), c.data...)
			}
			f.Add(seed)
		}
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		var chunks []chunk
		for piece := range bytes.SplitSeq(input, []byte{0xfe}) {
			if len(piece) > 0 {
				chunks = append(chunks, chunk{from: fromClient + side(piece[0]&1), data: piece[1:], err: []error{nil, io.EOF}[piece[0]>>1&1]})
			}
		}
		r := newRecorder(0)
		decode(r, 1<<20, chunks...)
		if story(r); strings.Contains(r.Counts().WhyUnread, "bug") {
			t.Fatal(r.Counts().WhyUnread)
		}
		// At a server with nothing to change, even the readdresser passes every byte.
		var copied bytes.Buffer
		readdresser{&url.URL{Host: "localhost"}}.copy(&copied, bytes.NewReader(input))
		if !bytes.Equal(copied.Bytes(), input) {
			t.Fatalf("copied %q", copied.Bytes())
		}
	})
}
