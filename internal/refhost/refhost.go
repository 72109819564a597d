// Package refhost holds what the reference hosts beneath it share. A reference
// host is a plain Go value that implements a transport of package checks, so
// the same one serves the page's demo, the dev server and the tests.
package refhost

import (
	"context"
	"net/url"
	"strings"
	"time"

	"hostcheck/checks"
	"hostcheck/contract/wire"
)

// Config chooses a reference host.
type Config struct {
	// Fault is the name of a fault, or empty for a sound host.
	Fault string
	// Token is the bearer to want. Without one, any bearer is served but the
	// one that hostcheck's own probe sends to be refused.
	Token string
	// AnyClient makes a host that stands in for the user's own policy, and so takes keys that it does not know.
	AnyClient bool
	// Actions gives the rows with which such a host answers, for the user's robot. It may be nil.
	Actions func(rows int) [][]float64
}

// Host is a reference host. It has the transport that its protocol uses, and
// is safe for concurrent use.
type Host struct {
	HTTP   checks.HTTP
	Dialer checks.Dialer
}

// Reference describes the reference host of a protocol.
type Reference struct {
	Faults []Fault
	// NoFault says, by id, why no fault can trip a check. An example does instead.
	NoFault map[string]string
	// New makes a host. The config's fault is one of Faults, or empty.
	New func(Config) Host
	// Tune sets the options with which a demo makes every check. It may be nil.
	Tune func(*checks.Options)
	// Examples are saved inputs to try. The first is sound, and opens the page.
	Examples func() []Example
	// UsualSocket marks the host that answers a WebSocket of no named contract. The server speaks first, so the client cannot show which.
	UsualSocket bool
}

// Example is a sample input.
type Example struct {
	// Title is what a menu shows, and File is the name that it is saved under.
	Title, File string
	Data        []byte
}

// Authorised reports whether a request carries the bearer that the host wants.
func (c Config) Authorised(request *checks.Request) bool {
	token, found := strings.CutPrefix(request.Header.Get("Authorization"), "Bearer ")
	if c.Token != "" {
		return found && token == c.Token
	}
	return found && token != "" && token != checks.WrongToken
}

// Path is the escaped path of a request, with its query.
func Path(request *checks.Request) string {
	address, err := url.Parse(request.URL)
	if err != nil {
		return ""
	}
	return address.RequestURI()
}

// Reply makes a response that holds a value, as [wire.Encode] takes it.
func Reply(status int, format wire.Format, value any) *checks.Response {
	contentType := "application/json"
	if format == wire.Msgpack {
		contentType = "application/msgpack"
	}
	return RawReply(status, contentType, wire.Encode(format, value))
}

// RawReply makes a response that holds bytes.
func RawReply(status int, contentType string, body []byte) *checks.Response {
	return &checks.Response{
		Status: status,
		Header: checks.Header{{Name: "Content-Type", Value: contentType}},
		Body:   checks.NewBody("", body),
	}
}

// Sleep waits, as a slow host does, unless the caller gives up first.
func Sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
