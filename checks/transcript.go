// Package checks is the frame that every protocol's checks share. Every input
// becomes a [Transcript], a check is a pure function of one, and [Judge] turns
// an ordered list of checks into a [Report]. A live [Run] only records.
package checks

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"hostcheck/contract/wire"
)

// Transcript is all the evidence of one verdict.
type Transcript struct {
	// Contract is the name of the protocol, as --contract takes it.
	Contract string
	// Guessed is true when the contract was worked out, and not named by the user.
	Guessed bool
	// Watched tells Adopt that the calls are those of a client at work, which sends no wrong request on purpose.
	Watched bool
	Options Options
	// URL is the base URL of the live run that recorded this. It is empty when
	// the evidence was gathered some other way.
	URL       string
	Documents []*Document
	Exchanges []*Exchange
	Sockets   []*Socket
	// Error is why hostcheck itself stopped early, such as a cancel.
	Error string
	// Pending lists the phases that a live run has yet to end.
	Pending []string
	// Notes are the recorder's own, for the report.
	Notes []string
	// LeftOut is nil unless a [Trimmer] has dropped calls that it judged.
	// Unjudged counts the messages that passed without being recorded at all.
	LeftOut  *LeftOut
	Unjudged int
	// Alone labels the decisions for which the other clients of the run waited.
	Alone []string

	// counted is where a [Trimmer] learns what the checks count. It is nil otherwise.
	counted map[string]int
}

// Document is a message or file with no transport around it.
type Document struct {
	// Role is what the document is to its protocol, such as "declaration".
	Role string
	Body *Body
}

// Bearer says which token a request carried. The token itself is never recorded.
type Bearer string

// The bearers. BearerUnknown is for evidence that does not show the request.
const (
	BearerUnknown     Bearer = ""
	BearerOurs        Bearer = "ours"
	BearerPlaceholder Bearer = "placeholder" // ours, but the user gave none
	BearerWrong       Bearer = "wrong"
	BearerNone        Bearer = "none"
)

// Via is the way that an exchange travelled, which bounds what it shows.
type Via string

// The ways. Through a browser or the relay, headers and framing may not be the host's own.
const (
	ViaDirect  Via = ""
	ViaBrowser Via = "browser"
	ViaRelay   Via = "relay"
)

// Header is the headers of a request or response, in their order.
type Header []HeaderField

// HeaderField is one header line.
type HeaderField struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Values lists the values of a header, whatever its case.
func (h Header) Values(name string) []string {
	var values []string
	for _, field := range h {
		if strings.EqualFold(field.Name, name) {
			values = append(values, field.Value)
		}
	}
	return values
}

// Get is the first value of a header, or "".
func (h Header) Get(name string) string {
	if values := h.Values(name); len(values) > 0 {
		return values[0]
	}
	return ""
}

// Without returns a copy of h that lacks a header.
func (h Header) Without(name string) Header {
	return slices.DeleteFunc(slices.Clone(h), func(f HeaderField) bool { return strings.EqualFold(f.Name, name) })
}

// MediaType is the Content-Type in lower case, without its parameters.
func (h Header) MediaType() string {
	mediaType, _, _ := strings.Cut(h.Get("Content-Type"), ";")
	return strings.ToLower(strings.TrimSpace(mediaType))
}

// Request is an HTTP request. In a transcript it has no Authorization header,
// and any part of it is empty when the evidence does not show it.
type Request struct {
	Method, URL string
	Header      Header
	Body        *Body // nil if there was none, or it was lost
}

// Response is an HTTP response.
type Response struct {
	Status int
	Proto  string // "HTTP/1.1", or empty if unseen
	Header Header
	Body   *Body // nil if the evidence lacks it; an empty body has no bytes
	// Elapsed is set by a transport that can time the request itself, without
	// the browser's preflight. Preflight is set when the time may include one.
	Elapsed   time.Duration
	Preflight bool
}

// Exchange is one HTTP request and what came of it. Exactly one of Response
// and Failure is set.
type Exchange struct {
	// Role is the exchange's part in its protocol, such as "decision". Label
	// names this one to a reader, as in "decision 2".
	Role, Label string
	Bearer      Bearer
	Via         Via
	Request     Request
	Response    *Response
	Failure     *Failure
	// Started and Elapsed are zero when the evidence has no timing.
	Started time.Time
	Elapsed time.Duration
	// AfterGap marks a request that follows calls which the transcript leaves out.
	AfterGap bool
}

// Body is the body of the response, or nil.
func (x *Exchange) Body() *Body {
	if x == nil || x.Response == nil {
		return nil
	}
	return x.Response.Body
}

// FailureKind says why no answer came.
type FailureKind string

// The first kinds are the host's doing. Blocked, Cancelled and TooLarge are not.
const (
	Unreachable FailureKind = "unreachable" // no connection, or an untrusted certificate
	Dropped     FailureKind = "dropped"     // closed, reset or garbled before the answer was whole
	TimedOut    FailureKind = "timeout"
	Redirected  FailureKind = "redirect" // a redirect whose status and target a browser hides
	Blocked     FailureKind = "blocked"  // the browser or the relay could not ask, or would not tell
	Cancelled   FailureKind = "cancelled"
	TooLarge    FailureKind = "too-large" // past hostcheck's limit on a message
)

// Failure is the error that transports return.
type Failure struct {
	Kind    FailureKind `json:"kind"`
	Message string      `json:"message"`
}

func (f *Failure) Error() string { return f.Message }

// AnswerTooLarge is the failure of a transport that stopped reading at [wire.MaxMessage].
func AnswerTooLarge() *Failure {
	return &Failure{TooLarge, fmt.Sprintf("the answer is past hostcheck's limit of %d MiB for a message", wire.MaxMessage>>20)}
}

// Ours reports whether the failure says nothing about the host.
func (f *Failure) Ours() bool {
	return f != nil && (f.Kind == Blocked || f.Kind == Cancelled || f.Kind == TooLarge)
}

// ByRole lists the exchanges that have a role, in order.
func (t *Transcript) ByRole(role string) []*Exchange {
	var found []*Exchange
	for _, x := range t.Exchanges {
		if x.Role == role {
			found = append(found, x)
		}
	}
	return found
}

// Bodies lists every body of the transcript: documents, requests, responses and frames.
func (t *Transcript) Bodies() []*Body {
	var bodies []*Body
	for _, d := range t.Documents {
		bodies = append(bodies, d.Body)
	}
	for _, x := range t.Exchanges {
		bodies = append(bodies, x.Request.Body, x.Body())
	}
	for _, s := range t.Sockets {
		for _, f := range s.Frames {
			bodies = append(bodies, f.Body)
		}
	}
	return slices.DeleteFunc(bodies, func(b *Body) bool { return b == nil })
}

// nameBodies gives the exchange's bodies the source names that a live run gives them.
func (x *Exchange) nameBodies() {
	if x.Request.Body != nil {
		x.Request.Body.Source.Name = x.Label + " request"
	}
	if body := x.Body(); body != nil {
		body.Source.Name = x.Label + " reply"
	}
}
