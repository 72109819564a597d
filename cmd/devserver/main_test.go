package main

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"hostcheck/checks"
	"hostcheck/internal/engine"
	"hostcheck/internal/network/native"
	"hostcheck/internal/network/relay"
	"hostcheck/internal/protocols"
)

func siteFolder(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "index.html"), []byte("<!doctype html>"), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

// start runs the dev server until the test ends, and returns the page's URL.
func start(t *testing.T, args ...string) string {
	t.Helper()
	args = append([]string{"--addr", "127.0.0.1:0", "--dir", siteFolder(t)}, args...)
	reader, writer := io.Pipe()
	go func() { writer.CloseWithError(run(t.Context(), args, writer)) }()
	line, err := bufio.NewReader(reader).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(strings.TrimPrefix(line, "hostcheck is at "))
}

type offer struct {
	Hosts map[string]string
	Relay *relay.Client
}

func discover(t *testing.T, page string, header ...checks.HeaderField) (o offer) {
	t.Helper()
	response, err := native.HTTP{}.RoundTrip(t.Context(), &checks.Request{Method: "GET", URL: page + "/devserver.json", Header: header})
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(response.Body.Data, &o); err != nil {
		t.Fatal(err)
	}
	return o
}

func TestEveryContractHasASoundHostOnAnotherPort(t *testing.T) {
	page := start(t)
	found := discover(t, page)
	if found.Relay != nil {
		t.Error("the relay is on by default")
	}
	for _, contract := range protocols.All.Contracts {
		url := found.Hosts[contract.Name]
		if url == "" && contract.Schemes[0] == "tcp" {
			continue // no page could reach it
		}
		if url == page || strings.HasSuffix(url, ":8765") {
			t.Errorf("%s is at %s", contract.Name, url)
		}
		result, err := protocols.All.Live(t.Context(), engine.Target{URL: url, Contract: contract.Name, Options: checks.DefaultOptions(), HTTP: native.HTTP{}, Dialer: native.Dialer{}})
		if err != nil || !result.Report.OK || result.Report.Summary.Pass == 0 {
			t.Errorf("%s: %v, %+v", contract.Name, err, result)
		}
	}
}

func TestMisuse(t *testing.T) {
	dir := siteFolder(t)
	taken := strings.TrimPrefix(start(t), "http://")
	for want, args := range map[string][]string{
		"in use by another program":  {"--addr", taken},
		"--addr must be":             {"--addr", "8080"},
		"has no index.html":          {"--dir", t.TempDir()},
		"needs a loopback --addr":    {"--addr", "0.0.0.0:0", "--relay", "http://" + taken},
		"on :0, anyone":              {"--addr", ":0", "--relay", "http://" + taken},
		"user name or password":      {"--relay", "http://me:secret@" + taken},
		"--relay: the URL is not va": {"--relay", "http://"},
		`"static" is no flag`:        {"static"},
		"see devserver --help":       {"--port", "1"},
	} {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if err := run(ctx, append([]string{"--dir", dir, "--addr", "127.0.0.1:0"}, args...), io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", args, err, want)
		}
	}
}

func TestVersionNeedsNoSite(t *testing.T) {
	var out bytes.Buffer
	if err := run(t.Context(), []string{"--version"}, &out); err != nil || !strings.HasPrefix(out.String(), "devserver 0.") {
		t.Errorf("got %q, %v", &out, err)
	}
}

func TestAddressToShare(t *testing.T) {
	for ip, want := range map[string]bool{"192.0.2.7": true, "127.0.0.1": false, "::1": false} {
		var out strings.Builder
		announce(&out, &net.TCPAddr{IP: net.ParseIP(ip), Port: 8080}, nil, "")
		if got := strings.Contains(out.String(), "Share with the room: http://"+ip+":8080"); got != want {
			t.Errorf("%s: %s", ip, &out)
		}
	}
	var addresses []net.Addr
	for _, ip := range []string{"127.0.0.1", "fe80::1", "192.168.1.20", "2001:db8::1"} {
		addresses = append(addresses, &net.IPNet{IP: net.ParseIP(ip)})
	}
	if got := shareable(addresses); !slices.Equal(got, []string{"192.168.1.20"}) {
		t.Errorf("shares %v", got)
	}
}

func TestVisitorsAreToldHostsByTheNameTheyUsed(t *testing.T) {
	w := httptest.NewRecorder()
	discovery{hosts: []host{{"model-host", "http", 4711}}}.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "http://presenter.local:8080/devserver.json", nil))
	if !strings.Contains(w.Body.String(), `"http://presenter.local:4711"`) {
		t.Error(w.Body)
	}
}

func get(handler http.Handler, path string, header ...string) *httptest.ResponseRecorder {
	request, w := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
	for pair := range slices.Chunk(header, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	handler.ServeHTTP(w, request)
	return w
}

func TestAnEngineGoesInBrotliOnlyToABrowserThatTakesIt(t *testing.T) {
	s := newSite(fstest.MapFS{"a.wasm.gz": {Data: []byte("gzip")}, "a.wasm.br": {Data: []byte("brotli")}})
	answer := func(headers ...string) (string, string) {
		w := get(s, "/a.wasm.gz", headers...)
		return w.Header().Get("Content-Type") + " " + w.Header().Get("Content-Encoding") + " " + w.Body.String(), w.Header().Get("ETag")
	}
	taken, takenTag := answer("Accept-Encoding", "gzip, br")
	refused, refusedTag := answer("Accept-Encoding", "gzip, br;q=0")
	if taken != "application/wasm br brotli" || refused != "application/gzip  gzip" || takenTag == refusedTag {
		t.Errorf("with brotli: %s, %s; without: %s, %s", taken, takenTag, refused, refusedTag)
	}
	if part, _ := answer("Accept-Encoding", "br", "Range", "bytes=2-"); part != "application/gzip  ip" {
		t.Errorf("a range: %s", part)
	}
}

func TestSite(t *testing.T) {
	script := bytes.Repeat([]byte("export {};\n"), 100)
	files := fstest.MapFS{}
	for _, name := range []string{"index.html", "a.js", "a.css", "a.wasm", "a.wasm.gz", "embed.go", ".env", "sub/a.json"} {
		files[name] = &fstest.MapFile{Data: script}
	}
	s := newSite(files)
	for path, want := range map[string]string{
		"/": "text/html; charset=utf-8 gzip", "/a.js": "text/javascript; charset=utf-8 gzip", "/a.css": "text/css; charset=utf-8 gzip",
		"/a.wasm": "application/wasm gzip", "/a.wasm.gz": "application/gzip ", "/sub/a.json": "application/json gzip",
	} {
		header := get(s, path, "Accept-Encoding", "br, gzip;q=0.5").Header()
		if got := header.Get("Content-Type") + " " + header.Get("Content-Encoding"); got != want {
			t.Errorf("%s: %q, want %q", path, got, want)
		}
	}
	for _, path := range []string{"/embed.go", "/.env", "/sub/", "/none.js", "/../index.html"} {
		if status := get(s, path).Code; status != http.StatusNotFound {
			t.Errorf("%s: %d", path, status)
		}
	}
	if w := get(s, "/a.js", "Accept-Encoding", "gzip;q=0"); !bytes.Equal(w.Body.Bytes(), script) {
		t.Error("gzip was refused, and sent")
	}

	first := get(s, "/a.js", "Accept-Encoding", "gzip")
	unpacked, err := gzip.NewReader(first.Body)
	if err != nil {
		t.Fatal(err)
	}
	if data, _ := io.ReadAll(unpacked); !bytes.Equal(data, script) {
		t.Error("the compressed file differs")
	}
	again := []string{"Accept-Encoding", "gzip", "If-None-Match", first.Header().Get("ETag")}
	if status := get(s, "/a.js", again...).Code; status != http.StatusNotModified {
		t.Errorf("an unchanged file: %d", status)
	}
	files["a.js"] = &fstest.MapFile{Data: []byte("rebuilt")}
	if status := get(s, "/a.js", again...).Code; status != http.StatusOK {
		t.Errorf("a rebuilt file: %d", status)
	}
}

func TestNoLinkLeadsOutOfTheFolder(t *testing.T) {
	dir, outside := siteFolder(t), siteFolder(t)
	relative, err := filepath.Rel(dir, outside)
	if err != nil {
		t.Fatal(err)
	}
	for name, to := range map[string]string{"file.html": filepath.Join(outside, "index.html"), "folder": relative, "inside.html": "index.html"} {
		if err := os.Symlink(to, filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	page := start(t, "--dir", dir)
	for path, want := range map[string]int{"/file.html": 404, "/folder": 404, "/folder/": 404, "/inside.html": 200} {
		response, err := native.HTTP{}.RoundTrip(t.Context(), &checks.Request{Method: "GET", URL: page + path})
		if err != nil || response.Status != want {
			t.Errorf("%s: %+v, %v", path, response, err)
		}
	}
}
