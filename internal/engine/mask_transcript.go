package engine

import (
	"slices"

	"hostcheck/checks"
)

func (m *masker) header(header checks.Header) checks.Header {
	masked := slices.Clone(header)
	for i, field := range masked {
		masked[i] = checks.HeaderField{Name: m.name(field.Name), Value: m.text(field.Value)}
	}
	return masked
}

func (m *masker) failure(f *checks.Failure) *checks.Failure {
	if f == nil {
		return nil
	}
	return &checks.Failure{Kind: f.Kind, Message: m.text(f.Message)}
}

// transcript returns a masked copy of t.
func (m *masker) transcript(t *checks.Transcript) *checks.Transcript {
	if len(m.spellings) == 0 {
		return t
	}
	masked := *t
	masked.URL, masked.Error = m.address(t.URL), m.name(t.Error)
	masked.Documents, masked.Exchanges, masked.Sockets = nil, nil, nil
	for _, d := range t.Documents {
		masked.Documents = append(masked.Documents, &checks.Document{Role: d.Role, Body: m.body(d.Body)})
	}
	for _, x := range t.Exchanges {
		masked.Exchanges = append(masked.Exchanges, m.exchange(*x))
	}
	for _, s := range t.Sockets {
		masked.Sockets = append(masked.Sockets, m.socket(*s))
	}
	return &masked
}

func (m *masker) exchange(x checks.Exchange) *checks.Exchange {
	x.Request.URL, x.Request.Header, x.Request.Body = m.address(x.Request.URL), m.header(x.Request.Header), m.body(x.Request.Body)
	x.Failure = m.failure(x.Failure)
	if x.Response != nil {
		response := *x.Response
		response.Header, response.Body = m.header(response.Header), m.body(response.Body)
		x.Response = &response
	}
	return &x
}

func (m *masker) socket(s checks.Socket) *checks.Socket {
	s.URL, s.Failure, s.Frames = m.address(s.URL), m.failure(s.Failure), slices.Clone(s.Frames)
	if s.Close != nil {
		s.Close = &checks.Close{Code: s.Close.Code, Reason: m.text(s.Close.Reason)}
	}
	for i, frame := range s.Frames {
		masked := *frame
		masked.Body, s.Frames[i] = m.body(frame.Body), &masked
	}
	return &s
}
