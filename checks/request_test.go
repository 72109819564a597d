package checks

import (
	"context"
	"slices"
	"testing"
)

// spy keeps the last request.
type spy struct{ last *Request }

func (s *spy) RoundTrip(_ context.Context, request *Request) (*Response, error) {
	s.last = request
	return &Response{Status: 200, Body: NewBody("", nil)}, nil
}

func TestTheTokenIsSentAndNotRecorded(t *testing.T) {
	for _, c := range []struct {
		token            string
		wanted, recorded Bearer
		sent             string
	}{
		{"t", "", BearerOurs, "Bearer t"},
		{"", "", BearerPlaceholder, "Bearer " + placeholderToken},
		{"t", BearerWrong, BearerWrong, "Bearer " + WrongToken},
		{"t", BearerNone, BearerNone, ""},
	} {
		host := &spy{}
		run := &Run{Transcript: &Transcript{Options: DefaultOptions()}, HTTP: host, Token: c.token}
		x := run.Do(t.Context(), Call{Bearer: c.wanted})
		if got := host.last.Header.Get("Authorization"); got != c.sent || x.Bearer != c.recorded || x.Request.Header != nil {
			t.Errorf("%+v: sent %q, recorded %+v", c, got, x)
		}
	}
}

func TestARunNamesItsStepsAndBodies(t *testing.T) {
	var heard []string
	run := &Run{Transcript: &Transcript{URL: "http://host.invalid/", Options: DefaultOptions()}, HTTP: &spy{}}
	run.OnStep = func(label string) { heard = append(heard, label) }
	run.OnPhase = func() { heard = append(heard, run.Transcript.Pending...) }
	run.Begin("one", "two")
	x := run.Do(t.Context(), Call{Role: "call", Path: "/p", ContentType: "a/b", Body: []byte("q")})
	run.End("one")
	heard = append(heard, x.Request.URL, x.Request.Header.MediaType(), x.Request.Body.Source.Name, x.Body().Source.Name)
	if want := []string{"one", "two", "call", "two", "http://host.invalid/p", "a/b", "call request", "call reply"}; !slices.Equal(heard, want) {
		t.Errorf("got %q", heard)
	}
}
