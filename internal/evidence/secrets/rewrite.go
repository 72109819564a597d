package secrets

import (
	"bytes"

	"hostcheck/checks"
)

// rewriter copies a transcript, and passes each kind of content through a function.
type rewriter struct {
	url func(string) string
	// quote is for a host's or a transport's words, remark for our own, which may quote them, and name for labels.
	quote, remark, name           func(string) string
	requestHeader, responseHeader func(checks.Header) checks.Header
	body                          func(*checks.Body) *checks.Body
}

func (r rewriter) transcript(t *checks.Transcript) *checks.Transcript {
	copied := *t
	copied.URL, copied.Error = r.url(t.URL), r.remark(t.Error)
	if t.Options.Request != nil {
		copied.Options.Request = r.body(checks.NewBody("", t.Options.Request)).Data
	}
	copied.Notes, copied.Alone = eachText(t.Notes, r.remark), eachText(t.Alone, r.name)
	copied.Documents = each(t.Documents, func(d *checks.Document) { d.Body = r.anyBody(d.Body) })
	copied.Exchanges = each(t.Exchanges, r.exchange)
	copied.Sockets = each(t.Sockets, r.socket)
	return &copied
}

// each copies the items of a list, and changes the copies.
func each[T any](items []*T, change func(*T)) (copies []*T) {
	for _, item := range items {
		copies = append(copies, changed(item, change))
	}
	return copies
}

func eachText(texts []string, change func(string) string) (changed []string) {
	for _, text := range texts {
		changed = append(changed, change(text))
	}
	return changed
}

// changed is a changed copy of an item, which may be nil.
func changed[T any](item *T, change func(*T)) *T {
	if item == nil {
		return nil
	}
	copied := *item
	change(&copied)
	return &copied
}

func (r rewriter) anyBody(body *checks.Body) *checks.Body {
	if body == nil {
		return nil
	}
	body = r.body(body)
	if body.Defect == nil {
		return body
	}
	return changed(body, func(b *checks.Body) {
		defect := *b.Defect
		defect.Message, defect.Found = r.remark(defect.Message), r.quote(defect.Found)
		b.Defect = &defect
	})
}

func (r rewriter) failure(f *checks.Failure) { f.Message = r.quote(f.Message) }

func (r rewriter) exchange(x *checks.Exchange) {
	x.Label, x.Failure = r.name(x.Label), changed(x.Failure, r.failure)
	x.Request.URL, x.Request.Header, x.Request.Body = r.url(x.Request.URL), r.requestHeader(x.Request.Header), r.anyBody(x.Request.Body)
	x.Response = changed(x.Response, func(response *checks.Response) {
		response.Header, response.Body = r.responseHeader(response.Header), r.anyBody(response.Body)
	})
}

func (r rewriter) socket(s *checks.Socket) {
	s.Label, s.URL, s.Failure = r.name(s.Label), r.url(s.URL), changed(s.Failure, r.failure)
	s.Close = changed(s.Close, func(c *checks.Close) { c.Reason = r.quote(c.Reason) })
	s.Frames = each(s.Frames, func(f *checks.Frame) { f.Body = r.anyBody(f.Body) })
}

// rebuilt is a body with other data and another source. It keeps what was parsed if the data is the same.
func rebuilt(body *checks.Body, data []byte, source *checks.Source) *checks.Body {
	if bytes.Equal(data, body.Data) {
		return changed(body, func(b *checks.Body) { b.Source = source })
	}
	return &checks.Body{Data: data, Source: source, Locate: body.Locate, Printed: body.Printed, Defect: body.Defect}
}
