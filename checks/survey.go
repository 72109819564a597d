package checks

import (
	"context"
	"slices"
	"strings"
	"time"
)

// Survey finds out what the server at an address is. A [Protocol]'s Detect asks
// through it, and may ask only what runs no model and changes nothing. Its
// requests carry no bearer, and none of them joins the run's transcript.
type Survey struct {
	// plain asks at the address as an http URL, and socket at the same address as a ws URL.
	plain, socket *Run
	health        *Exchange
	handshake     *Socket
	// silent is the failure after which the server is asked nothing more.
	silent *Failure
}

// surveyWait bounds a question that a server answers without its model.
const surveyWait = 5 * time.Second

// NewSurvey starts a survey with a run's transports. key is a token that the user gave for this very server.
func NewSurvey(like *Run, httpURL, socketURL, key string) *Survey {
	at := func(url string) *Run {
		return &Run{
			Transcript: &Transcript{URL: url, Options: like.Transcript.Options},
			Token:      key, HTTP: like.HTTP, Dialer: like.Dialer, Via: like.Via, OnStep: like.OnStep,
		}
	}
	return &Survey{plain: at(httpURL), socket: at(socketURL)}
}

// Learn takes the answers that a run has had already, so that they are not asked for again.
func (s *Survey) Learn(t *Transcript) {
	isHealth := func(x *Exchange) bool { return x.Request.URL == s.URL()+"/healthz" }
	if i := slices.IndexFunc(t.Exchanges, isHealth); i >= 0 {
		s.health = s.heed(t.Exchanges[i])
	}
	// A socket of another kind, such as ZeroMQ's, says nothing of HTTP or of WebSockets.
	if len(t.Sockets) > 0 && strings.HasPrefix(t.Sockets[0].URL, "ws") {
		s.handshake = t.Sockets[0]
		if failure := s.handshake.Failure; failure != nil && failure.Kind == TimedOut {
			s.silent = failure
		}
	}
	// The server has had the whole deadline for its first answer.
	s.hurry()
}

func (s *Survey) hurry() {
	options := &s.plain.Transcript.Options
	options.DeadlineMs = min(options.DeadlineMs, int(surveyWait.Milliseconds()))
}

// heed ends the survey at a server that is down, or that has left HTTP unasked.
func (s *Survey) heed(x *Exchange) *Exchange {
	switch {
	case x.Failure != nil && (x.Failure.Kind == Unreachable || x.Failure.Kind == TimedOut):
		s.silent = x.Failure
	case x.Failure.Greeting() != nil:
		s.silent = x.Failure
	case x.Status() == 101:
		s.silent = &Failure{Dropped, "the server switched protocols unasked"}
	}
	return x
}

// URL is the base URL of the survey's requests.
func (s *Survey) URL() string { return s.plain.Transcript.URL }

// HasKey reports whether the user gave a token for this server.
func (s *Survey) HasKey() bool { return s.socket.Token != "" }

// Health is the answer to GET /healthz, which is asked once. Most servers show what they are in it.
func (s *Survey) Health(ctx context.Context) *Exchange {
	if s.health == nil {
		s.health = s.Ask(ctx, Call{Method: "GET", Path: "/healthz"})
		s.hurry()
	}
	return s.health
}

// Ask sends a call with no bearer.
func (s *Survey) Ask(ctx context.Context, call Call) *Exchange {
	if s.silent != nil || s.plain.HTTP == nil {
		return &Exchange{Failure: s.silent}
	}
	call.Label, call.Bearer = surveyLabel, BearerNone
	return s.heed(s.plain.Do(ctx, call))
}

const surveyLabel = "finding out what the server is"

// Opens reports whether a WebSocket opens at the address. It is tried once, and nothing is sent on it.
func (s *Survey) Opens(ctx context.Context) bool {
	if s.handshake == nil && s.silent == nil && s.socket.Dialer != nil {
		link := s.socket.Dial(ctx, "", surveyLabel, min(s.socket.Transcript.Options.Deadline(), surveyWait))
		link.Hangup()
		s.handshake = link.Socket
	}
	return s.handshake != nil && s.handshake.Opened
}

// Replaying gives the transport for a run that follows the survey. If that run
// asks for /healthz with no bearer too, it gets the answer that the survey got,
// so the server sees no request that the run would not have sent.
func (s *Survey) Replaying() HTTP {
	if s.health.Status() == 0 {
		return s.plain.HTTP
	}
	return &replay{s.plain.HTTP, s.health}
}

type replay struct {
	HTTP
	kept *Exchange // nil once it is used
}

func (r *replay) RoundTrip(ctx context.Context, request *Request) (*Response, error) {
	x := r.kept
	if x == nil || request.Method != x.Request.Method || request.URL != x.Request.URL || request.Header.Get("Authorization") != "" {
		return r.HTTP.RoundTrip(ctx, request)
	}
	r.kept, x.Response.Elapsed = nil, x.Elapsed
	return x.Response, nil
}

// Status is the status of the response, or 0 if none came.
func (x *Exchange) Status() int {
	if x == nil || x.Response == nil {
		return 0
	}
	return x.Response.Status
}

// HeaderHas reports whether a header of the response contains a text, which is given in lower case.
func (x *Exchange) HeaderHas(name, text string) bool {
	return x.Status() != 0 && strings.Contains(strings.ToLower(x.Response.Header.Get(name)), text)
}
