package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	"hostcheck/checks"
	"hostcheck/internal/network/native"
	"hostcheck/internal/network/relay"
)

// serve starts a host, and counts its requests.
func serve(t *testing.T, handler http.HandlerFunc) (*httptest.Server, *atomic.Int32) {
	t.Helper()
	count := new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		count.Add(1)
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	return server, count
}

func relayTo(t *testing.T, target string) relay.Client {
	t.Helper()
	client := *discover(t, start(t, "--relay", target)).Relay
	client.HTTP, client.Dialer = native.HTTP{}, native.Dialer{}
	return client
}

func TestRelayGivesWhatTheCommandSees(t *testing.T) {
	elsewhere, strayed := serve(t, func(http.ResponseWriter, *http.Request) {})
	host, count := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header()["Date"] = nil
		w.Header()["X-Twice"] = []string{"a", "b"}
		w.Header().Set("X-Saw", r.Method+" "+r.RequestURI+" "+r.Header.Get("Authorization")+" "+r.Header.Get("Content-Type"))
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, elsewhere.URL, http.StatusTemporaryRedirect)
		case "/old": // as a benchkit server answers
			_, _ = io.Copy(io.Discard, r.Body)
			if connection, _, err := http.NewResponseController(w).Hijack(); err == nil {
				_, _ = io.WriteString(connection, "HTTP/1.0 200 OK\r\nCache-Control: no-store\r\nContent-Length: 2\r\n\r\n{}")
				_ = connection.Close()
			}
		case "/dropped":
			panic(http.ErrAbortHandler)
		default:
			w.WriteHeader(http.StatusRequestTimeout)
			_, _ = io.Copy(w, r.Body)
		}
	})
	client := relayTo(t, host.URL+"/healthz")
	for _, path := range []string{"/v1/sessions/a%2Fb%20%C3%A9/invoke", "/moved", "/old", "/dropped"} {
		request := &checks.Request{Method: "POST", URL: host.URL + path, Body: checks.NewBody("", []byte{0x81, 0, 0xff}),
			Header: checks.Header{{Name: "Authorization", Value: "Bearer t"}, {Name: "Content-Type", Value: "application/msgpack"}}}
		want, wantErr := native.HTTP{}.RoundTrip(t.Context(), request)
		before := count.Load()
		got, err := client.RoundTrip(t.Context(), request)
		if got != nil {
			got.Elapsed = 0
		}
		if !reflect.DeepEqual(got, want) || !reflect.DeepEqual(err, wantErr) || count.Load() != before+1 {
			t.Errorf("%s: got %+v, %v in %d requests; want %+v, %v", path, got, err, count.Load()-before, want, wantErr)
		}
	}
	if strayed.Load() > 0 {
		t.Error("a redirect was followed")
	}

	host.Close()
	var failure *checks.Failure
	if _, err := client.RoundTrip(t.Context(), &checks.Request{Method: "GET", URL: host.URL}); !errors.As(err, &failure) || failure.Kind != checks.Unreachable {
		t.Errorf("a host that is down: %v", err)
	}
}

func pageRequest(target string) *http.Request {
	r := httptest.NewRequest(http.MethodPost, "http://127.0.0.1:8080/relay", nil)
	r.Header.Set("Origin", "http://127.0.0.1:8080")
	r.Header.Set(relay.MethodHeader, "GET")
	r.Header.Set(relay.URLHeader, target+"/healthz")
	return r
}

func TestRelayGuards(t *testing.T) {
	host, count := serve(t, func(http.ResponseWriter, *http.Request) {})
	other, strayed := serve(t, func(http.ResponseWriter, *http.Request) {})
	target := host.URL + "/models/a"
	set := func(name, value string) func(*http.Request) {
		return func(r *http.Request) { r.Header.Set(name, value) }
	}
	for name, change := range map[string]func(*http.Request){
		"another origin":    set("Origin", "https://docs.example"),
		"another port":      set("Origin", other.URL),
		"a file":            set("Origin", "null"),
		"another site":      set("Sec-Fetch-Site", "cross-site"),
		"a rebound name":    func(r *http.Request) { r.Host = "docs.example:8080"; r.Header.Set("Origin", "http://"+r.Host) },
		"a navigation":      func(r *http.Request) { r.Method = http.MethodGet },
		"a preflight":       func(r *http.Request) { r.Method = http.MethodOptions },
		"another method":    set(relay.MethodHeader, "PUT"),
		"no URL":            set(relay.URLHeader, ""),
		"another host":      set(relay.URLHeader, other.URL+"/models/a/healthz"),
		"a user name":       set(relay.URLHeader, host.URL+"@"+strings.TrimPrefix(other.URL, "http://")+"/models/a"),
		"another scheme":    set(relay.URLHeader, strings.Replace(target, "http", "https", 1)),
		"a longer name":     set(relay.URLHeader, target+"b/healthz"),
		"dots":              set(relay.URLHeader, target+"/../b/healthz"),
		"escaped dots":      set(relay.URLHeader, target+"/%2e%2e%2fb/healthz"),
		"backslashed dots":  set(relay.URLHeader, target+"/..%5Cb/healthz"),
		"dots that lead in": set(relay.URLHeader, host.URL+"/b/../models/a/healthz"),
	} {
		r, w := pageRequest(target), httptest.NewRecorder()
		change(r)
		relayHandler{target}.ServeHTTP(w, r)
		if w.Code < 400 || w.Header().Get(relay.ReplyHeader) != "" || w.Header().Get("Access-Control-Allow-Origin") != "" {
			t.Errorf("%s: %d %v", name, w.Code, w.Header())
		}
	}
	relayHandler{}.ServeHTTP(httptest.NewRecorder(), pageRequest(target))
	if sent := count.Load() + strayed.Load(); sent > 0 {
		t.Errorf("%d requests were forwarded", sent)
	}
	if (relayHandler{target}).ServeHTTP(httptest.NewRecorder(), pageRequest(target)); count.Load() != 1 {
		t.Error("the page's own request was not forwarded")
	}
	if discover(t, start(t, "--relay", target), checks.HeaderField{Name: "Origin", Value: other.URL}).Relay != nil {
		t.Error("another origin is told of the relay")
	}
}

func TestAReplyCannotActAsThePage(t *testing.T) {
	page := []byte("<script>alert(1)</script>")
	host, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if leaked := r.Header.Get("Cookie") + r.Header.Get("Origin"); leaked != "" {
			t.Errorf("the host was sent %q", leaked)
		}
		for _, name := range []string{"Set-Cookie", "Refresh", "Clear-Site-Data", relay.ReplyHeader} {
			w.Header().Set(name, "theirs")
		}
		_, _ = w.Write(page)
	})
	r, w := pageRequest(host.URL), httptest.NewRecorder()
	r.Header.Set("Cookie", "a=b")
	relayHandler{host.URL}.ServeHTTP(w, r)
	for name, values := range w.Header() {
		if strings.Contains(strings.Join(values, ""), "theirs") {
			t.Errorf("the browser gets the host's %s", name)
		}
	}
	if w.Header().Get("Content-Type") != "application/octet-stream" || w.Header().Get("X-Content-Type-Options") != "nosniff" ||
		!bytes.Equal(w.Body.Bytes(), page) {
		t.Errorf("%v %q", w.Header(), w.Body)
	}
}

func TestTheRelaysFailureIsNotTheHosts(t *testing.T) {
	host, _ := serve(t, func(http.ResponseWriter, *http.Request) {})
	stranger, _ := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(`{"ok": true}`)) })
	gone, _ := serve(t, nil)
	endpoints := []string{start(t) + relayPath, relayTo(t, stranger.URL).Endpoint, stranger.URL, gone.URL}
	gone.Close()
	for _, endpoint := range endpoints {
		_, err := relay.Client{Target: host.URL, Endpoint: endpoint, HTTP: native.HTTP{}}.RoundTrip(t.Context(), &checks.Request{Method: "GET", URL: host.URL})
		var failure *checks.Failure
		if !errors.As(err, &failure) || failure.Kind != checks.Blocked || !strings.Contains(failure.Message, "the relay") {
			t.Errorf("%s: %v", endpoint, err)
		}
	}
}

func TestACancelReachesTheHost(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	released := make(chan struct{})
	host, _ := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
		close(released)
	})
	if _, err := relayTo(t, host.URL).RoundTrip(ctx, &checks.Request{Method: "GET", URL: host.URL}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	<-released
}
