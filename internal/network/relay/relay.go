// Package relay is the page's side of the dev server's relay, and the wire
// between the two. The browser's build links it, so it does without net/http.
//
// The page POSTs a request's body with the method and URL in two headers. The
// relay answers 200 with the host's bytes, and puts the host's status and
// headers in one header of its own. So the browser acts on nothing that the
// host sent, and a reply without that header is never the host's.
package relay

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"hostcheck/checks"
)

// The headers between the page and the relay.
const (
	MethodHeader = "Hostcheck-Method"
	URLHeader    = "Hostcheck-Url"
	ReplyHeader  = "Hostcheck-Reply"
)

// head is what came of a request, but for the body.
type head struct {
	Status  int             `json:"status,omitempty"`
	Proto   string          `json:"proto,omitempty"`
	Header  checks.Header   `json:"header,omitempty"`
	Elapsed time.Duration   `json:"elapsedNs,omitempty"`
	Failure *checks.Failure `json:"failure,omitempty"`
}

// Wrap turns a transport's result into the value of [ReplyHeader] and a body.
func Wrap(response *checks.Response, err error, elapsed time.Duration) (header string, body []byte) {
	var h head
	if err == nil {
		h, body = head{Status: response.Status, Proto: response.Proto, Header: response.Header, Elapsed: elapsed}, response.Body.Data
	} else if !errors.As(err, &h.Failure) {
		h.Failure = blocked("the relay could not send the request: %v", err)
	}
	encoded, _ := json.Marshal(h) // strings and numbers cannot fail
	return base64.StdEncoding.EncodeToString(encoded), body
}

// Client is a transport that goes through the relay. Its JSON form is the
// "relay" of devserver.json.
type Client struct {
	// Target is the base URL of the one host that the relay forwards to.
	Target string `json:"target"`
	// Endpoint is the URL of the relay itself. HTTP and Dialer are the ways to it.
	Endpoint string        `json:"endpoint"`
	HTTP     checks.HTTP   `json:"-"`
	Dialer   checks.Dialer `json:"-"`
}

// Covers reports whether a URL is the target or lies beneath it. A ws URL counts as its http twin.
func (c Client) Covers(address string) bool {
	target, errTarget := url.Parse(c.Target)
	asked, errAsked := url.Parse(address)
	if c.Target == "" || errTarget != nil || errAsked != nil || asked.User != nil || origin(asked) != origin(target) {
		return false
	}
	folder := func(u *url.URL) string { return strings.TrimSuffix(u.EscapedPath(), "/") + "/" }
	rest, beneath := strings.CutPrefix(folder(asked), folder(target))
	return beneath && (folder(target) == "/" || !mayClimb(rest))
}

// mayClimb reports whether some server could read a path as having a ".." segment.
// Servers and their proxies differ: they unescape once or more, take a backslash for a
// slash, and drop what follows ";" or a NUL, or white space. So no reading is trusted.
func mayClimb(escaped string) bool {
	const maxEscapes = 4
	for range maxEscapes {
		plain := escape.ReplaceAllStringFunc(escaped, func(code string) string {
			b, _ := hex.DecodeString(code[1:]) // the pattern has matched
			return string(b)
		})
		if plain == escaped {
			return dots.MatchString(plain)
		}
		escaped = plain
	}
	return true
}

var (
	escape = regexp.MustCompile(`%[[:xdigit:]]{2}`)
	// dots matches a segment that starts with two dots, and has no letter or digit next.
	dots = regexp.MustCompile(`(^|[/\\])[\x00- ]*\.[\x00- ]*\.[^[:alnum:]]`)
)

func origin(u *url.URL) [3]string {
	scheme, port := strings.Replace(u.Scheme, "ws", "http", 1), "80"
	if scheme == "https" {
		port = "443"
	}
	return [3]string{scheme, strings.ToLower(u.Hostname()), cmp.Or(u.Port(), port)}
}

// RoundTrip gives what the command's transport would. A fault of the relay
// itself is [checks.Blocked].
func (c Client) RoundTrip(ctx context.Context, request *checks.Request) (*checks.Response, error) {
	header := append(slices.Clone(request.Header),
		checks.HeaderField{Name: MethodHeader, Value: request.Method}, checks.HeaderField{Name: URLHeader, Value: ascii(request.URL)})
	reply, err := c.HTTP.RoundTrip(ctx, &checks.Request{Method: "POST", URL: c.Endpoint, Header: header, Body: request.Body})
	if err != nil {
		return nil, cmp.Or[error](ctx.Err(), errDown())
	}
	var h head
	encoded, err := base64.StdEncoding.DecodeString(reply.Header.Get(ReplyHeader))
	if err != nil || json.Unmarshal(encoded, &h) != nil || h.Status == 0 && h.Failure == nil {
		return nil, blocked("the relay refused the request with HTTP %d: %.200s", reply.Status, strings.TrimSpace(string(reply.Body.Data)))
	}
	if h.Failure != nil {
		return nil, h.Failure
	}
	return &checks.Response{Status: h.Status, Proto: h.Proto, Header: h.Header, Body: reply.Body, Elapsed: h.Elapsed}, nil
}

// ascii escapes what a browser refuses in a header, such as a host name in another script.
func ascii(address string) string {
	if parsed, err := url.Parse(address); err == nil {
		return parsed.String()
	}
	return address
}

func errDown() *checks.Failure {
	return blocked("the relay did not answer: is devserver still running?")
}

func blocked(format string, args ...any) *checks.Failure {
	return &checks.Failure{Kind: checks.Blocked, Message: fmt.Sprintf(format, args...)}
}
