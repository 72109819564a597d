package har

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"time"
	"unicode/utf8"

	"hostcheck/checks"
	"hostcheck/contract/wire"
	"hostcheck/internal/version"
)

// Write saves a transcript of the protocol p, which holds no secret any more.
// inputs is how the report says that the user's inputs were read. Of a run
// that is too large to be opened again, nothing is written.
func Write(out io.Writer, p *checks.Protocol, t *checks.Transcript, inputs []checks.Input) error {
	places := trace(p, t)
	if err := write(io.Discard, t, inputs, places); err != nil {
		return err
	}
	return write(out, t, inputs, places)
}

func write(out io.Writer, t *checks.Transcript, inputs []checks.Input, places traced) error {
	w := &writer{stream: stream{out: bufio.NewWriter(out)}, places: places, indexes: map[*checks.Source]int{}}
	w.text(`{"log": {"version": "1.2", "creator": `)
	w.object(checks.Tool{Name: "hostcheck", Version: version.Number}, nil)
	w.text(`, "pages": [], "entries": `)
	w.list(len(t.Exchanges)+len(t.Sockets), func(i int) {
		if i < len(t.Exchanges) {
			w.exchange(t.Exchanges[i])
		} else {
			w.socket(t.Sockets[i-len(t.Exchanges)])
		}
	})
	w.text(`, "_hostcheck": `)
	w.runNote(t, inputs)
	w.text("}}\n")
	if w.size > checks.MaxRun {
		return fmt.Errorf("the run is past hostcheck's limit of %d MiB for a saved run", checks.MaxRun>>20)
	}
	return errors.Join(w.err, w.out.Flush())
}

type writer struct {
	stream
	places traced
	// sources are the pastes that the bodies so far came from, and indexes is the place of each among them.
	sources []*checks.Source
	indexes map[*checks.Source]int
}

func (w *writer) runNote(t *checks.Transcript, inputs []checks.Input) {
	note := runNote{
		Version: versionOf(t), Contract: t.Contract, Guessed: t.Guessed, URL: t.URL, Error: t.Error,
		Options: t.Options, Rig: string(t.Options.Rig), Inputs: inputs,
		Notes: t.Notes, LeftOut: t.LeftOut, Unjudged: t.Unjudged, Alone: t.Alone,
	}
	note.Options.Rig = nil
	w.object(note, func() {
		if len(t.Documents) > 0 {
			w.key("documents")
			w.list(len(t.Documents), func(i int) {
				d := t.Documents[i]
				w.withBytes(document{Role: d.Role, Origin: w.origin(d.Body)}, d.Body.Data)
			})
		}
		if len(w.sources) > 0 {
			w.key("sources")
			w.list(len(w.sources), func(i int) {
				s := w.sources[i]
				w.withBytes(source{Name: s.Name, Positions: w.places.positions[s]}, s.Data)
			})
		}
	})
}

// withBytes writes a struct that has a payload, with data as that.
func (w *writer) withBytes(value any, data []byte) {
	w.object(value, func() {
		w.key("text")
		if isText(data) {
			w.quoted(data)
			return
		}
		w.base64(data)
		w.key("encoding")
		w.text(`"base64"`)
	})
}

// isText is true of what is kept readable: text, unless JSON's escapes would make much more of it than base64 does.
func isText(data []byte) bool {
	const slack = 512
	return utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 && escapeBytes(data) <= len(data)/3+slack
}

func (w *writer) origin(body *checks.Body) *origin {
	if body == nil {
		return nil
	}
	o := &origin{Name: body.Source.Name, ReadAs: body.Source.ReadAs, Printed: body.Printed, Defect: body.Defect}
	if body.Locate == nil {
		return o
	}
	index, known := w.indexes[body.Source]
	if !known {
		index = len(w.sources)
		w.indexes[body.Source] = index
		w.sources = append(w.sources, body.Source)
	}
	o.Source, o.Places = &index, w.places.spans[body]
	return o
}

// newEntry starts an entry. HAR needs a date, so 1970 stands for none.
func newEntry(started time.Time, elapsed time.Duration) *entry {
	if started.IsZero() {
		started = time.Unix(0, 0)
	}
	e := &entry{Started: started.UTC().Format("2006-01-02T15:04:05.000000Z"), Time: float64(elapsed) / float64(time.Millisecond)}
	e.Timings.Wait = e.Time
	return e
}

func newHead(proto string, header checks.Header, body *checks.Body) head {
	h := head{HTTPVersion: proto, Headers: []field{}, HeadersSize: -1, BodySize: -1}
	for _, f := range header {
		written := field{Name: f.Name, Value: f.Value}
		if !utf8.ValidString(f.Value) {
			written.Bytes = []byte(f.Value)
		}
		h.Headers = append(h.Headers, written)
	}
	if body != nil {
		h.BodySize = len(body.Data)
	}
	return h
}

func (w *writer) exchange(x *checks.Exchange) {
	e := newEntry(x.Started, x.Elapsed)
	e.Note = &entryNote{
		Role: x.Role, Label: x.Label, Bearer: x.Bearer, Via: x.Via, Failure: x.Failure, AfterGap: x.AfterGap,
		Request: w.origin(x.Request.Body), Reply: w.origin(x.Body()),
	}
	answer := cmp.Or(x.Response, &checks.Response{})
	e.Note.Preflight = answer.Preflight
	w.object(e, func() {
		w.request(x.Request, answer.Proto)
		w.response(answer)
	})
}

func (w *writer) request(r checks.Request, proto string) {
	w.key("request")
	w.object(request{Method: r.Method, URL: r.URL, head: newHead(proto, r.Header, r.Body)}, func() {
		if r.Body != nil {
			w.key("postData")
			w.withBytes(content{MimeType: r.Header.Get("Content-Type")}, r.Body.Data)
		}
	})
}

func (w *writer) response(r *checks.Response) {
	w.key("response")
	value := response{Status: r.Status, head: newHead(r.Proto, r.Header, r.Body), RedirectURL: r.Header.Get("Location")}
	w.object(value, func() {
		w.key("content")
		kept := content{Size: new(0), MimeType: r.Header.Get("Content-Type")}
		if r.Body == nil {
			w.object(kept, nil)
			return
		}
		kept.Size = new(len(r.Body.Data))
		w.withBytes(kept, r.Body.Data)
	})
}

const statusSwitching = 101

func (w *writer) socket(s *checks.Socket) {
	e := newEntry(s.Started, 0)
	e.ResourceType = "websocket"
	e.Note = &entryNote{
		Role: s.Role, Label: s.Label, Via: s.Via, Failure: s.Failure, Close: s.Close,
		Keyed: s.Keyed, Proxy: s.Proxy, Pings: s.Pings,
	}
	status := s.Refused
	if s.Opened {
		status = statusSwitching
	}
	w.object(e, func() {
		w.request(checks.Request{Method: "GET", URL: s.URL}, "")
		w.response(&checks.Response{Status: status})
		w.key("_webSocketMessages")
		w.list(len(s.Frames), func(i int) { w.frame(s.Frames[i], s.Started) })
	})
}

func (w *writer) frame(f *checks.Frame, opened time.Time) {
	note := &frameNote{Role: f.Role, Origin: w.origin(f.Body), AfterGap: f.AfterGap}
	m := message{Type: "receive", Opcode: opBinary, Note: note}
	if f.Sent {
		m.Type = "send"
	}
	readable := f.Text && isText(f.Body.Data)
	if f.Text {
		m.Opcode = opText
	}
	if f.Text && !readable {
		note.Encoding = "base64"
	}
	if !f.At.IsZero() {
		m.Time = float64(f.At.UnixMicro()) / 1e6
	}
	if !f.At.IsZero() && !opened.IsZero() {
		note.AfterNs = new(int64(f.At.Sub(opened)))
	}
	w.object(m, func() {
		w.key("data")
		if readable {
			w.quoted(f.Body.Data)
		} else {
			w.base64(f.Body.Data)
		}
	})
}

// traced is where a report's findings lie in the pastes that its bodies came from.
type traced struct {
	spans     map[*checks.Body][][4]int
	positions map[*checks.Source][][3]int
}

// trace judges t once more and notes each place that is asked for. That saves
// the mapping of any form of input, whatever reader made it.
func trace(p *checks.Protocol, t *checks.Transcript) traced {
	seen := traced{map[*checks.Body][][4]int{}, map[*checks.Source][][3]int{}}
	for _, body := range t.Bodies() {
		locate, source := body.Locate, body.Source
		if locate == nil {
			continue
		}
		body.Locate = func(span wire.Span) wire.Span {
			found := locate(span)
			seen.spans[body] = append(seen.spans[body], [4]int{span.Offset, span.Length, found.Offset, found.Length})
			if source.Position != nil {
				line, column := source.Position(found.Offset)
				seen.positions[source] = append(seen.positions[source], [3]int{found.Offset, line, column})
			}
			return found
		}
		defer func() { body.Locate = locate }()
		body.Locate(wire.Span{Length: len(body.Data)})
	}
	if len(seen.spans) > 0 {
		p.Report(t)
	}
	return seen
}
