package har

import (
	"bufio"
	"encoding/base64"
	"encoding/json"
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
	w := &writer{out: bufio.NewWriter(out), places: places, sources: map[*checks.Source]int{}}
	w.note = runNote{Version: versionOf(t), Contract: t.Contract, URL: t.URL, Error: t.Error, Options: t.Options, Rig: string(t.Options.Rig), Inputs: inputs}
	w.note.Guessed, w.note.Options.Rig = t.Guessed, nil
	w.note.Notes, w.note.LeftOut, w.note.Unjudged, w.note.Alone = t.Notes, t.LeftOut, t.Unjudged, t.Alone
	for _, d := range t.Documents {
		w.note.Documents = append(w.note.Documents, document{d.Role, pack(d.Body.Data), w.origin(d.Body)})
	}

	// One entry is encoded at a time, since a run may be 256 MiB.
	w.write(`{"log": {"version": "1.2", "creator": `, checks.Tool{Name: "hostcheck", Version: version.Number})
	w.text(`, "pages": [], "entries": [`)
	separator := "\n"
	for _, x := range t.Exchanges {
		w.write(separator, w.exchange(x))
		separator = ",\n"
	}
	for _, s := range t.Sockets {
		w.write(separator, w.socket(s))
		separator = ",\n"
	}
	w.write("\n], \"_hostcheck\": ", w.note)
	w.text(ending)
	if w.err != nil {
		return w.err
	}
	return w.out.Flush()
}

const ending = "}}\n"

type writer struct {
	out     *bufio.Writer
	size    int
	err     error
	note    runNote
	places  traced
	sources map[*checks.Source]int
}

func (w *writer) text(text string) {
	w.size += len(text)
	_, _ = w.out.WriteString(text) // Flush reports the error
}

func (w *writer) write(before string, value any) {
	if w.err != nil {
		return
	}
	w.text(before)
	var data []byte
	data, w.err = json.Marshal(value)
	if w.size+len(data)+len(ending) > checks.MaxRun {
		w.err = fmt.Errorf("the run is past hostcheck's limit of %d MiB for a saved run", checks.MaxRun>>20)
		return
	}
	w.size += len(data)
	_, _ = w.out.Write(data)
}

func (w *writer) origin(body *checks.Body) *origin {
	if body == nil {
		return nil
	}
	o := &origin{Name: body.Source.Name, ReadAs: body.Source.ReadAs, Printed: body.Printed, Defect: body.Defect}
	if body.Locate == nil {
		return o
	}
	index, written := w.sources[body.Source]
	if !written {
		index = len(w.note.Sources)
		w.sources[body.Source] = index
		w.note.Sources = append(w.note.Sources, source{body.Source.Name, pack(body.Source.Data), w.places.positions[body.Source]})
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
	e.Request.head, e.Response.head = newHead(nil, nil), newHead(nil, nil)
	e.Response.Content.Size = new(0)
	return e
}

func newHead(header checks.Header, body *checks.Body) head {
	h := head{Headers: []field{}, HeadersSize: -1, BodySize: -1}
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

func (w *writer) exchange(x *checks.Exchange) *entry {
	e := newEntry(x.Started, x.Elapsed)
	e.Note = &entryNote{Role: x.Role, Label: x.Label, Bearer: x.Bearer, Via: x.Via, Failure: x.Failure,
		Request: w.origin(x.Request.Body), Reply: w.origin(x.Body())}
	e.Note.AfterGap = x.AfterGap
	e.Request = request{Method: x.Request.Method, URL: x.Request.URL, head: newHead(x.Request.Header, x.Request.Body)}
	if body := x.Request.Body; body != nil {
		e.Request.PostData = &content{MimeType: x.Request.Header.Get("Content-Type"), payload: pack(body.Data)}
	}
	r := x.Response
	if r == nil {
		return e
	}
	e.Note.Preflight = r.Preflight
	e.Response.Status, e.Response.head, e.Response.RedirectURL = r.Status, newHead(r.Header, r.Body), r.Header.Get("Location")
	e.Request.HTTPVersion, e.Response.HTTPVersion = r.Proto, r.Proto
	e.Response.Content.MimeType = r.Header.Get("Content-Type")
	if r.Body != nil {
		e.Response.Content.Size, e.Response.Content.payload = new(len(r.Body.Data)), pack(r.Body.Data)
	}
	return e
}

const statusSwitching = 101

func (w *writer) socket(s *checks.Socket) *entry {
	e := newEntry(s.Started, 0)
	e.Note = &entryNote{Role: s.Role, Label: s.Label, Via: s.Via, Failure: s.Failure, Close: s.Close}
	e.Note.Keyed, e.Note.Proxy, e.Note.Pings = s.Keyed, s.Proxy, s.Pings
	e.Request.Method, e.Request.URL, e.ResourceType, e.Messages = "GET", s.URL, "websocket", []message{}
	e.Response.Status = s.Refused
	if s.Opened {
		e.Response.Status = statusSwitching
	}
	for _, f := range s.Frames {
		m := message{Type: "receive", Opcode: opBinary, Note: &frameNote{Role: f.Role, Origin: w.origin(f.Body), AfterGap: f.AfterGap}}
		if f.Sent {
			m.Type = "send"
		}
		if f.Text {
			packed := pack(f.Body.Data)
			m.Opcode, m.Data, m.Note.Encoding = opText, *packed.Text, packed.Encoding
		} else {
			m.Data = base64.StdEncoding.EncodeToString(f.Body.Data)
		}
		if !f.At.IsZero() {
			m.Time = float64(f.At.UnixMicro()) / 1e6
		}
		if !f.At.IsZero() && !s.Started.IsZero() {
			m.Note.AfterNs = new(int64(f.At.Sub(s.Started)))
		}
		e.Messages = append(e.Messages, m)
	}
	return e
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
