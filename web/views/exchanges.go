package views

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/a-h/templ"

	"hostcheck/checks"
	"hostcheck/checks/picture"
	"hostcheck/contract/wire"
)

const (
	exchangesID = "exchanges"
	// pageSize is how many exchanges or frames the page lists at once.
	pageSize = 50
)

// entry is an exchange, a socket, or one frame of a socket.
type entry struct {
	exchange *checks.Exchange
	socket   *checks.Socket
	frame    *checks.Frame
	// waited is the time from the last frame sent to a frame received.
	waited time.Duration
}

// journal is what a transcript's transports carried, in order.
type journal struct {
	t       *checks.Transcript
	entries []entry
	bodies  []*checks.Body
}

func newJournal(t *checks.Transcript) *journal {
	j := &journal{t: t, bodies: t.Bodies()}
	for _, x := range t.Exchanges {
		j.entries = append(j.entries, entry{exchange: x})
	}
	for _, s := range t.Sockets {
		j.entries = append(j.entries, entry{socket: s})
		var sent time.Time
		for _, f := range s.Frames {
			e := entry{socket: s, frame: f}
			if f.Sent {
				sent = f.At
			} else if !sent.IsZero() {
				e.waited = f.At.Sub(sent)
			}
			j.entries = append(j.entries, e)
		}
	}
	return j
}

func exchangesPanel(t *checks.Transcript) []Panel {
	var counts []string
	if len(t.Exchanges) > 0 {
		counts = append(counts, checks.Plural(len(t.Exchanges), "request"))
	}
	if len(t.Sockets) > 0 {
		frames := 0
		for _, s := range t.Sockets {
			frames += len(s.Frames)
		}
		counts = append(counts, checks.Plural(frames, "frame"))
	}
	if counts == nil {
		return nil
	}
	content := templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		j := newJournal(t)
		p := paperOf(ctx)
		if p == nil {
			return j.page(0, -1).Render(ctx, w)
		}
		var left templ.Component = templ.NopComponent
		if len(p.entries) < len(j.entries) {
			left = note(fmt.Sprintf("This report lists %d of %d: those with a finding, and the earliest. The saved run (HAR) has them all.",
				len(p.entries), len(j.entries)))
		}
		return templ.Join(j.list(p.entries, -1), left).Render(ctx, w)
	})
	title := "The exchanges"
	if t.LeftOut != nil {
		title = "The exchanges that this long run kept"
	}
	return []Panel{{ID: exchangesID, Title: title + " (" + strings.Join(counts, ", ") + ")", Folded: true, Content: content}}
}

// part resolves a reference by a label or by an entry's index. It is nil if there is no such entry.
func (j *journal) part(kind, label string, index int) templ.Component {
	switch {
	case kind == refLabel:
		index = slices.IndexFunc(j.entries, func(e entry) bool { return e.label() == label })
		return j.page(max(index, 0), index)
	case index >= len(j.entries):
		return nil
	case kind == refList:
		return j.page(index, -1)
	}
	return j.detail(j.entries[index])
}

// page lists the entries around one, with links to the other pages.
func (j *journal) page(around, open int) templ.Component {
	first, total := around/pageSize*pageSize, len(j.entries)
	var indices []int
	for i := first; i < min(first+pageSize, total); i++ {
		indices = append(indices, i)
	}
	if total <= pageSize {
		return j.list(indices, open)
	}
	var turns []link
	turn := func(text string, to int) {
		if to >= 0 && to < total && to/pageSize != first/pageSize {
			turns = append(turns, link{text, ref(refList, to), exchangesID})
		}
	}
	turn("First", 0)
	turn("Earlier", first-1)
	turn("Later", first+pageSize)
	turn("Last", total-1)
	return templ.Join(links(fmt.Sprintf("%d to %d of %d", first+1, first+len(indices), total), turns, 0), j.list(indices, open))
}

func (e entry) label() string {
	switch {
	case e.exchange != nil:
		return cmp.Or(e.exchange.Label, "request")
	case e.frame != nil && e.frame.Body != nil:
		return e.frame.Body.Source.Name
	case e.frame != nil:
		return "frame"
	}
	return cmp.Or(e.socket.Label, "connection")
}

// headline is an entry's line in the list.
type headline struct{ call, outcome, class, cost string }

func (e entry) headline() (h headline) {
	var body *checks.Body
	var failure *checks.Failure
	elapsed := e.waited
	switch x, s := e.exchange, e.socket; {
	case x != nil:
		h.call = x.Request.URL
		if address, err := url.Parse(h.call); err == nil {
			h.call = address.EscapedPath()
		}
		h.call = x.Request.Method + " " + h.call
		body, failure, elapsed = x.Body(), x.Failure, x.Elapsed
		if x.Response != nil {
			h.outcome = fmt.Sprint(x.Response.Status)
		}
	case e.frame != nil:
		body, h.call, h.outcome = e.frame.Body, "binary frame", "← received"
		if e.frame.Text {
			h.call = "text frame"
		}
		if e.frame.Sent {
			h.outcome = "→ sent"
		}
	default:
		h.call, h.outcome, h.class, failure = "WebSocket "+s.URL, "opened", "hv-strong", s.Failure
		if s.Close != nil {
			h.outcome = fmt.Sprint("closed ", s.Close.Code)
		}
	}
	// A status has no colour, since a probe is rightly refused.
	if failure != nil {
		h.outcome, h.class = "✕ "+string(failure.Kind), "hv-fail"
		if failure.Ours() {
			h.outcome, h.class = string(failure.Kind), "hv-warn"
		}
	}
	var costs []string
	if x := e.exchange; x != nil && x.Request.Body != nil {
		costs = append(costs, picture.Size(len(x.Request.Body.Data))+" sent")
	}
	if body != nil {
		costs = append(costs, picture.Size(len(body.Data)))
	}
	if elapsed > 0 {
		costs = append(costs, picture.Duration(elapsed))
	}
	h.call, h.outcome, h.cost = picture.Plain(h.call, 120), picture.Plain(h.outcome, 40), strings.Join(costs, " · ")
	return h
}

func (j *journal) detail(e entry) templ.Component {
	return later(func() templ.Component {
		switch {
		case e.exchange != nil:
			return j.exchangeDetail(e.exchange)
		case e.frame != nil:
			return j.body(e.frame.Body)
		}
		s := e.socket
		list := []picture.Fact{{Name: "Frames", Value: fmt.Sprint(len(s.Frames))}}
		if s.URL != "" {
			list = append(list, picture.Fact{Name: "URL", Value: picture.Plain(s.URL, 2000)})
		}
		if s.Close != nil {
			list = append(list, picture.Fact{Name: "The server closed it", Value: fmt.Sprintf("code %d %s", s.Close.Code, picture.Plain(s.Close.Reason, 500))})
		}
		if s.Failure != nil {
			list = append(list, picture.Fact{Name: "It ended", Value: picture.Plain(s.Failure.Message, 2000)})
		}
		return facts(list...)
	})
}

func (j *journal) exchangeDetail(x *checks.Exchange) templ.Component {
	var parts []templ.Component
	if x.Request.URL != "" || x.Request.Body != nil {
		head := picture.Plain(x.Request.Method+" "+x.Request.URL, 2000) + bearerLine(x.Bearer) + headerLines(x.Request.Header)
		parts = append(parts, subheading("Request"), codeBlock("Request headers", head), j.body(x.Request.Body))
	}
	parts = append(parts, subheading("Reply"))
	if x.Failure != nil {
		parts = append(parts, note("None: "+picture.Plain(x.Failure.Message, 2000)))
	} else if r := x.Response; r != nil {
		head := fmt.Sprint(picture.Plain(cmp.Or(r.Proto, "HTTP"), 20), " ", r.Status) + headerLines(r.Header)
		parts = append(parts, codeBlock("Reply headers", head))
		if x.Via != checks.ViaDirect {
			parts = append(parts, note("Seen through the "+picture.Plain(string(x.Via), 20)+", which may hide or change headers."))
		}
		parts = append(parts, j.body(r.Body))
	}
	if line := Curl(j.t, x); line != "" {
		parts = append(parts, subheading("Repeat it"), command(line), note(curlNote(j.t, x)))
	}
	return templ.Join(parts...)
}

func bearerLine(bearer checks.Bearer) string {
	switch bearer {
	case checks.BearerOurs:
		return "\nAuthorization: (the token, which is never recorded)"
	case checks.BearerPlaceholder:
		return "\nAuthorization: (a placeholder, since no token was given)"
	case checks.BearerWrong:
		return "\nAuthorization: (a wrong token, on purpose)"
	}
	return ""
}

func headerLines(header checks.Header) (lines string) {
	const most = 100
	for _, field := range header[:min(len(header), most)] {
		lines += "\n" + picture.Plain(field.Name, 200) + ": " + picture.Plain(field.Value, 1000)
	}
	if len(header) > most {
		lines += fmt.Sprintf("\n… and %d more", len(header)-most)
	}
	return lines
}

func (j *journal) body(body *checks.Body) templ.Component {
	if body == nil || len(body.Data) == 0 {
		return templ.NopComponent
	}
	index := slices.Index(j.bodies, body)
	var shown templ.Component
	switch v := body.Value(); {
	case v.Format() == wire.Msgpack || v.Exists() && len(body.Data) > maxInline:
		shown = newTree(body, index, &checks.Report{}).view()
	case utf8.Valid(body.Data):
		shown = codeBlock("Body", picture.PlainLines(body.Data, picture.MaxText))
	case picture.ImageType(body.Data) != "":
		shown = show(picture.FileImage(body.Data, "the body"))
	default:
		shown = note("The body is neither text nor one msgpack value.")
	}
	return templ.Join(shown, bodyLinks(body, index))
}
