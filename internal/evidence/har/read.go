package har

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"time"

	"hostcheck/checks"
	"hostcheck/contract/wire"
)

// maxEntries bounds the entries of a HAR, since each costs far more memory than its shortest text.
const maxEntries = 200_000

// File is a HAR that was read.
type File struct {
	// Transcript has roles only in a saved run. Its exchanges have all the
	// headers that the file had.
	Transcript *checks.Transcript
	// Saved is true for a file with _hostcheck. Inputs is then from the run's report.
	Saved  bool
	Inputs []checks.Input
}

// Damage is the error for a file that is not whole.
type Damage struct{ What, Fix string }

func (d *Damage) Error() string { return d.What + ". " + d.Fix }

// Read reads a HAR. The error is a [*Damage], a limit, or a version that is too new.
func Read(data []byte) (*File, error) {
	r := &reader{}
	if err := r.decode(data); err != nil {
		return nil, err
	}
	t := &checks.Transcript{}
	file := &File{Transcript: t, Saved: r.note != nil}
	if file.Saved {
		r.restore(file)
	}
	for i, e := range r.entries {
		if e.Note == nil {
			e.Note = &entryNote{}
			if !file.Saved {
				e.Note.Via = checks.ViaBrowser
			}
		}
		if e.Messages != nil || strings.HasPrefix(e.Request.URL, "ws") {
			t.Sockets = append(t.Sockets, r.socket(e))
		} else {
			t.Exchanges = append(t.Exchanges, r.exchange(e))
		}
		r.entries[i] = nil // its text is garbage now
	}
	if r.err != nil {
		return nil, &Damage{"a damaged saved run: " + r.err.Error(), "Save it again."}
	}
	return file, nil
}

type reader struct {
	entries []*entry
	note    *runNote // nil in another program's file
	sources []*checks.Source
	err     error // the first damage to a saved run
}

var errTooMany = fmt.Errorf("the file is past hostcheck's limit of %d entries for a HAR", maxEntries)

// decode fills in entries and note. Other programs bend the types of fields
// that do not matter here, so a wrong type is damage only in a saved run.
func (r *reader) decode(data []byte) error {
	d := json.NewDecoder(bytes.NewReader(data))
	err := eachKey(d, func(key string) error {
		if key != "log" {
			return skip(d)
		}
		return eachKey(d, func(key string) error {
			switch key {
			case "entries":
				return r.decodeEntries(d)
			case "_hostcheck":
				return d.Decode(&noteReader{r})
			}
			return skip(d)
		})
	})
	switch {
	case errors.Is(err, errTooMany):
		return err
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return &Damage{"a HAR that is cut short", "Export or copy the whole file."}
	case err != nil:
		return &Damage{fmt.Sprintf("a HAR that is broken after byte %d: %v", d.InputOffset(), err), "Export it again."}
	case len(bytes.TrimSpace(data[d.InputOffset():])) > 0:
		return &Damage{fmt.Sprintf("a HAR with more text after its end, at byte %d", d.InputOffset()), "Give each HAR as a file of its own."}
	case r.note == nil:
		r.err = nil
		return nil
	}
	if r.note.Version > formatVersion {
		return fmt.Errorf("this run was saved in version %d of the format, and this hostcheck reads only up to "+
			"version %d. Open it with a newer hostcheck", r.note.Version, formatVersion)
	}
	if r.note.Version < 1 {
		r.err = errors.New("_hostcheck has no version")
	}
	return nil
}

// noteReader reads _hostcheck where it lies, since it may hold all the files of a check. What is wrong in it
// is kept for later: the version may explain that.
type noteReader struct{ r *reader }

func (n *noteReader) UnmarshalJSON(text []byte) error {
	n.r.note = &runNote{Options: checks.DefaultOptions()}
	n.r.err = cmp.Or(n.r.err, json.Unmarshal(text, n.r.note))
	return nil
}

func expect(d *json.Decoder, wanted json.Delim) error {
	token, err := d.Token()
	if err == nil && token != wanted {
		return fmt.Errorf("expected %v", wanted)
	}
	return err
}

func eachKey(d *json.Decoder, value func(key string) error) error {
	err := expect(d, '{')
	for err == nil && d.More() {
		var key json.Token
		if key, err = d.Token(); err == nil {
			err = value(fmt.Sprint(key))
		}
	}
	if err != nil {
		return err
	}
	return expect(d, '}')
}

func (r *reader) decodeEntries(d *json.Decoder) error {
	if err := expect(d, '['); err != nil {
		return err
	}
	for d.More() {
		if len(r.entries) == maxEntries {
			return errTooMany
		}
		e := &entry{}
		var wrongType *json.UnmarshalTypeError
		if err := d.Decode(e); errors.As(err, &wrongType) {
			r.err = cmp.Or(r.err, fmt.Errorf("%s of entry %d has the wrong type", wrongType.Field, len(r.entries)+1))
		} else if err != nil {
			return err
		}
		r.entries = append(r.entries, e)
	}
	return expect(d, ']')
}

// restore reads what a saved run has besides its entries.
func (r *reader) restore(file *File) {
	t, note := file.Transcript, r.note
	t.Contract, t.URL, t.Error, t.Options, file.Inputs = note.Contract, note.URL, note.Error, note.Options, note.Inputs
	t.Guessed = note.Guessed
	t.Notes, t.LeftOut, t.Unjudged, t.Alone = note.Notes, note.LeftOut, note.Unjudged, note.Alone
	if note.Rig != "" {
		t.Options.Rig = []byte(note.Rig)
	}
	r.err = cmp.Or(r.err, t.Options.Validate(), t.LeftOut.Validate())
	for _, s := range note.Sources {
		data, err := s.unpack()
		r.err = cmp.Or(r.err, err)
		r.sources = append(r.sources, &checks.Source{Name: s.Name, Data: data, Position: positionFrom(s.Positions)})
	}
	for _, d := range note.Documents {
		if body := r.body(d.payload, d.Origin); body != nil {
			t.Documents = append(t.Documents, &checks.Document{Role: d.Role, Body: body})
		}
	}
}

// body is nil if the file does not hold the bytes.
func (r *reader) body(p payload, o *origin) *checks.Body {
	data, err := p.unpack()
	if err != nil && r.note != nil {
		r.err = cmp.Or(r.err, err)
	}
	if p.Text == nil || err != nil {
		return nil
	}
	body := checks.NewBody("", data)
	if o == nil || r.note == nil {
		return body
	}
	body.Source.Name, body.Printed, body.Defect = o.Name, o.Printed, o.Defect
	if body.Defect != nil {
		body.Defect.Span, body.Defect.Edit = within(body.Defect.Span, len(data)), nil
	}
	if o.Source != nil && (*o.Source < 0 || *o.Source >= len(r.sources)) {
		r.err = cmp.Or(r.err, errors.New("a body names a source that is not there"))
	} else if o.Source != nil {
		body.Source = r.sources[*o.Source]
		body.Locate = locateFrom(o.Places, len(body.Source.Data))
	}
	body.Source.ReadAs = o.ReadAs
	return body
}

func (e *entry) started() time.Time {
	started, err := time.Parse(time.RFC3339Nano, e.Started)
	if err != nil || started.Unix() == 0 {
		return time.Time{}
	}
	return started
}

// header leaves out the pseudo-headers of HTTP/2.
func (h head) header() (header checks.Header) {
	for _, f := range h.Headers {
		if !strings.HasPrefix(f.Name, ":") {
			header = append(header, checks.HeaderField{Name: f.Name, Value: cmp.Or(string(f.Bytes), f.Value)})
		}
	}
	return header
}

func (r *reader) exchange(e *entry) *checks.Exchange {
	const yearMs = 3e10
	note := e.Note
	x := &checks.Exchange{Role: note.Role, Label: note.Label, Bearer: note.Bearer, Via: note.Via, Failure: note.Failure, Started: e.started()}
	x.AfterGap = note.AfterGap
	x.Elapsed = time.Duration(math.Round(min(max(e.Time, 0), yearMs) * float64(time.Millisecond)))
	x.Request = checks.Request{Method: e.Request.Method, URL: e.Request.URL, Header: e.Request.header()}
	if posted := e.Request.PostData; posted != nil {
		x.Request.Body = r.body(posted.payload, note.Request)
	}
	switch {
	case x.Failure != nil:
	case e.Response.Status <= 0:
		x.Failure = e.Response.failure()
	default:
		x.Response = &checks.Response{Status: e.Response.Status, Proto: e.Response.HTTPVersion, Header: e.Response.header(), Preflight: note.Preflight}
		x.Response.Body = r.body(e.Response.Content.payload, note.Reply)
	}
	if r.note == nil {
		distrust(x, e)
	}
	return x
}

func (r *reader) socket(e *entry) *checks.Socket {
	note := e.Note
	s := &checks.Socket{Role: note.Role, Label: note.Label, URL: e.Request.URL, Via: note.Via, Started: e.started(), Close: note.Close, Failure: note.Failure}
	s.Keyed, s.Proxy, s.Pings = note.Keyed, note.Proxy, note.Pings
	s.Opened = e.Response.Status == statusSwitching || len(e.Messages) > 0
	if !s.Opened {
		s.Refused = max(e.Response.Status, 0)
	}
	if !s.Opened && r.note == nil {
		s.Failure = e.Response.failure()
	}
	for _, m := range e.Messages {
		if m.Type != "send" && m.Type != "receive" || m.Opcode != opText && m.Opcode != opBinary {
			continue
		}
		frameNote := cmp.Or(m.Note, &frameNote{})
		f := &checks.Frame{Role: frameNote.Role, Sent: m.Type == "send", Text: m.Opcode == opText, AfterGap: frameNote.AfterGap}
		data := payload{&m.Data, "base64"}
		if f.Text {
			data.Encoding = frameNote.Encoding
		}
		if frameNote.AfterNs != nil {
			f.At = s.Started.Add(time.Duration(*frameNote.AfterNs))
		} else if m.Time > 0 && m.Time < 1e11 {
			f.At = time.UnixMicro(int64(math.Round(m.Time * 1e6)))
		}
		f.Body = r.body(data, frameNote.Origin)
		if f.Body == nil {
			break // later replies would be paired with the wrong requests
		}
		s.Frames = append(s.Frames, f)
	}
	return s
}

func within(span wire.Span, size int) wire.Span {
	offset := min(max(span.Offset, 0), size)
	return wire.Span{Offset: offset, Length: min(max(span.Length, 0), size-offset)}
}
