package main

import (
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"hostcheck/checks"
	"hostcheck/contract/wire"
	"hostcheck/internal/network/native"
	"hostcheck/internal/network/relay"
)

const relayPath = "/relay"

// relayHandler sends the page's requests to one host, with the command's own transport.
type relayHandler struct {
	target string // "" when the relay is off
}

func (h relayHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// Whatever the host sends, no browser may take it for a page or a script of this origin.
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Content-Security-Policy", "sandbox; default-src 'none'")
	w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
	w.Header().Set("Cache-Control", "no-store")
	if status, reason := h.refusal(r); reason != "" {
		http.Error(w, reason, status)
		return
	}
	if isHandshake(r) {
		h.tunnel(w, r)
		return
	}
	data, err := io.ReadAll(http.MaxBytesReader(w, r.Body, wire.MaxMessage))
	if err != nil {
		http.Error(w, "the request was cut short, or is past hostcheck's limit for a message", http.StatusRequestEntityTooLarge)
		return
	}
	request := &checks.Request{Method: r.Header.Get(relay.MethodHeader), URL: r.Header.Get(relay.URLHeader)}
	// Only what a run sends goes on: never the browser's cookies or origin.
	for _, name := range []string{"Content-Type", "Authorization"} {
		if value := r.Header.Get(name); value != "" {
			request.Header = append(request.Header, checks.HeaderField{Name: name, Value: value})
		}
	}
	if len(data) > 0 {
		request.Body = checks.NewBody("", data)
	}
	// The page keeps the deadline: when it gives up, this context ends.
	started := time.Now()
	response, err := native.HTTP{}.RoundTrip(r.Context(), request)
	head, body := relay.Wrap(response, err, time.Since(started))
	w.Header().Set(relay.ReplyHeader, head)
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", "attachment")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	_, _ = w.Write(body) // the page has gone
}

func isHandshake(r *http.Request) bool {
	return strings.EqualFold(r.Header.Get("Upgrade"), "websocket")
}

// tunnel carries one WebSocket between the page and the host.
func (h relayHandler) tunnel(w http.ResponseWriter, r *http.Request) {
	page, err := native.Accept(w, r)
	if err != nil {
		return // Accept has answered
	}
	defer page.Close()
	relay.Serve(r.Context(), page, h.target, native.Dialer{})
}

// refusal says why a request is not forwarded, or "" if it is.
func (h relayHandler) refusal(r *http.Request) (status int, reason string) {
	switch method := r.Header.Get(relay.MethodHeader); {
	case h.target == "":
		return http.StatusNotFound, "it is off: start devserver with --relay URL"
	case foreign(r) != "":
		return http.StatusForbidden, foreign(r)
	case isHandshake(r):
		return 0, "" // its URL comes in the first message
	case r.Method != http.MethodPost:
		return http.StatusMethodNotAllowed, "it takes only the page's POST"
	case method != http.MethodGet && method != http.MethodPost && method != http.MethodDelete:
		return http.StatusBadRequest, "it forwards only GET, POST and DELETE"
	case !relay.Client{Target: h.target}.Covers(r.Header.Get(relay.URLHeader)):
		return http.StatusForbidden, "it forwards only to " + h.target
	}
	return 0, ""
}

// foreign says what marks a request as not from this server's own page, or "".
// The Host test stops a site whose name has been pointed at 127.0.0.1.
func foreign(r *http.Request) string {
	hostname := (&url.URL{Host: r.Host}).Hostname()
	if hostname != "localhost" && !net.ParseIP(hostname).IsLoopback() {
		return "it serves only a page opened at 127.0.0.1 or localhost"
	}
	origin, site := r.Header.Get("Origin"), r.Header.Get("Sec-Fetch-Site")
	if origin != "" && origin != "http://"+r.Host || site == "cross-site" || site == "same-site" {
		return "it serves only the dev server's own page, not another origin"
	}
	return ""
}
