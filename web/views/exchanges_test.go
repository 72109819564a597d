package views

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"hostcheck/checks"
	"hostcheck/contract/wire"
	"hostcheck/internal/engine"
	"hostcheck/internal/protocols"
	"hostcheck/internal/refhost"
)

const (
	// awkward has markup, quotes, shell syntax and terminal escapes.
	awkward = "<marquee>'\"$(touch made)`touch made`;{a,b}[1-2]\x1b[31m\u009b\u202e\a"
	secret  = "s3cret-token-of-the-user"
)

// echoingHost is the reference host, with awkward text and the bearer in every string that it may choose.
type echoingHost struct{ checks.HTTP }

func (h echoingHost) RoundTrip(ctx context.Context, request *checks.Request) (*checks.Response, error) {
	text := awkward + request.Header.Get("Authorization")
	var response *checks.Response
	switch path := refhost.Path(request); {
	case strings.HasSuffix(path, "/invoke"):
		response = refhost.Reply(200, wire.Msgpack, wire.Obj("ok", true, "trajectories", []any{line(64, 0.5, 0)}, "reasoning", text+text, text, []byte(text)))
	case request.Method == http.MethodDelete:
		response = refhost.Reply(500, wire.JSON, wire.Obj("ok", false, "error", wire.Obj("code", text, "message", text)))
	case request.Method == http.MethodPost:
		model := wire.Obj("family", text, "revision", text, "checkpointDigest", text, "quant", text)
		response = refhost.Reply(200, wire.JSON, wire.Obj("ok", true, "sessionId", awkward, "model", model, "gpu", wire.Obj("name", text)))
	default:
		response, _ = h.HTTP.RoundTrip(ctx, request)
		quoted := wire.Encode(wire.JSON, text)
		response.Body = checks.NewBody("", bytes.Replace(response.Body.Data, []byte(`"hostcheck-reference"`), quoted, 1))
	}
	response.Header = append(response.Header, checks.HeaderField{Name: "X-Echo", Value: text})
	return response, nil
}

func echoingRun(t *testing.T, url string) *engine.Result {
	t.Helper()
	host := echoingHost{protocols.All.Contracts[0].Reference.New(refhost.Config{Token: secret}).HTTP}
	r, err := protocols.All.Live(t.Context(), engine.Target{URL: url, Token: secret, HTTP: host, Options: smallOptions()})
	if err != nil || len(r.Transcript.ByRole("decision")) != 3 {
		t.Fatal(err, r.Report)
	}
	return r
}

func TestAHostsTextStaysTextAndItsEchoOfTheBearerIsMasked(t *testing.T) {
	r, shown := echoingRun(t, "http://host.invalid"), 0
	inspect := func(part Part) {
		if bytes.Contains(part.Data, []byte(secret)) {
			t.Errorf("the token is in %.300q", part.Data)
		}
		if part.Name != "" {
			return
		}
		page := parse(t, part.Data)
		if page.named("marquee") != nil || bytes.ContainsAny(part.Data, "\x1b\u009b\u202e\a") {
			t.Errorf("markup or a control character got through in %.300q", part.Data)
		}
		for _, a := range page.with("download", "") {
			_, encoded, _ := strings.Cut(a.attributes["href"], ",")
			if data, err := base64.StdEncoding.DecodeString(encoded); err != nil || bytes.Contains(data, []byte(secret)) {
				t.Errorf("%s has the token, or is damaged: %v", a.attributes["download"], err)
			}
		}
		shown += bytes.Count(part.Data, []byte("&lt;marquee&gt;"))
	}
	crawl(t, r, 600, inspect)
	inspect(Part{Data: html(t, Report(r.Transcript, r.Report, ""))})
	if shown < 50 {
		t.Errorf("the host's text is shown only %d times", shown)
	}
}

// TestCurlRepeatsEachRequest runs each line through a shell, with the files that the page offers.
func TestCurlRepeatsEachRequest(t *testing.T) {
	type received struct{ method, path, bearer, contentType, body string }
	requests := make(chan received, 10)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests <- received{r.Method, r.RequestURI, r.Header.Get("Authorization"), r.Header.Get("Content-Type"), string(body)}
	}))
	defer server.Close()
	r, folder := echoingRun(t, server.URL), t.TempDir()
	// A recording from elsewhere may hold anything.
	foreign := &checks.Exchange{Label: awkward, Response: &checks.Response{Status: 200}, Request: checks.Request{
		Method: "POST", URL: server.URL + "/../" + awkward, Body: checks.NewBody("", []byte("@made '$(touch made)' \\")),
		Header: checks.Header{{Name: "Content-Type", Value: "a'$(touch made)'"}, {Name: "@made", Value: "x"}, {Name: "X", Value: awkward}},
	}}
	named := *foreign
	named.Request.Body = checks.NewBody("../"+awkward, []byte(awkward))
	r.Transcript.Exchanges = append(r.Transcript.Exchanges, foreign, &named)

	for i, x := range r.Transcript.Exchanges {
		page := fragment(t, r, ref(refEntry, i))
		for _, button := range page.with("data-hv-save", "") {
			file, _ := Fragment(r.Transcript, r.Report, button.attributes["data-hv-save"])
			if err := os.WriteFile(filepath.Join(folder, file.Name), file.Data, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		line := page.with("aria-label", "curl")[0].text
		shell := exec.CommandContext(t.Context(), "sh", "-c", line)
		shell.Dir, shell.Env = folder, []string{"PATH=" + os.Getenv("PATH"), "SIMFORGE_MODEL_HOST_TOKEN=" + secret}
		if output, err := shell.CombinedOutput(); err != nil || len(requests) != 1 || !isPrintable(strings.ReplaceAll(line, "\n", "")) {
			t.Fatalf("%s\n%v, %d requests: %s", line, err, len(requests), output)
		}
		want := received{x.Request.Method, printableURL(strings.TrimPrefix(x.Request.URL, server.URL)), "Bearer " + secret, x.Request.Header.Get("Content-Type"), ""}
		if x.Request.Body != nil {
			want.body = string(x.Request.Body.Data)
		}
		if other, isProbe := map[checks.Bearer]string{checks.BearerNone: "", checks.BearerWrong: "Bearer " + checks.WrongToken}[x.Bearer]; isProbe {
			want.bearer = other
		}
		if got := <-requests; got != want {
			t.Errorf("%s\nsent %.200q\nwant %.200q", line, got, want)
		}
	}
	if _, err := os.Stat(filepath.Join(folder, "made")); err == nil {
		t.Error("the shell ran the host's text")
	}
}

func TestCurlIsOfferedForHTTPOnly(t *testing.T) {
	for _, request := range []checks.Request{{}, {Method: "GET", URL: "file:///notes"}, {Method: "GET", URL: "-o"}, {Method: "GET x", URL: "http://host.invalid"}} {
		if line := Curl(&checks.Transcript{}, &checks.Exchange{Request: request}); line != "" {
			t.Error(line)
		}
	}
}

func TestThousandsOfFramesArePagedAndLinked(t *testing.T) {
	start := time.Unix(1e9, 0)
	socket := &checks.Socket{Label: "main", URL: "ws://host.invalid", Opened: true, Close: &checks.Close{Code: 1011, Reason: awkward}}
	for i := range 5000 {
		body := checks.NewBody(fmt.Sprint("frame ", i), wire.Encode(wire.Msgpack, wire.Obj("n", i)))
		socket.Frames = append(socket.Frames, &checks.Frame{Sent: i%2 == 0, At: start.Add(time.Duration(i) * 7 * time.Millisecond), Body: body})
	}
	finding := checks.Finding{Source: "frame 4001"}
	r := &engine.Result{
		Transcript: &checks.Transcript{Sockets: []*checks.Socket{socket}},
		Report:     &checks.Report{Checks: []checks.Result{{Status: checks.Fail, Findings: []checks.Finding{finding}, Evidence: []string{"frame 4001"}}}},
	}
	if rows := render(t, Evidence(r.Transcript, r.Report)).with("class", "hv-entry"); rows != nil {
		t.Error("a closed panel is rendered")
	}
	link := render(t, Used(r.Transcript, []string{"frame 4001"})).named("button")[0]
	page := fragment(t, r, link.attributes["data-hv-show"])
	if got := page.with("data-hv-target", "").text(); got != "frame 4001 ← received binary frame 6 B · 7 ms" || len(page.with("class", "hv-entry")) != pageSize {
		t.Error(got)
	}
	if !slices.Contains(page.with("class", "hv-node").texts(), "n 4001 uint16") {
		t.Error("the linked frame is not open")
	}
	if got := fragment(t, r, "entry/0").facts()["The server closed it"]; !strings.HasPrefix(got, "code 1011 <marquee>") {
		t.Error(got)
	}
	report := render(t, Report(r.Transcript, r.Report, ""))
	if len(report.with("class", "hv-entry")) != paperEntries || len(report.with("id", entryAnchor(4002))) != 1 {
		t.Error("the report does not keep the faulty frame among a bounded list")
	}
}

func TestABodyIsShownAsWhatItIs(t *testing.T) {
	for data, want := range map[string]string{
		"Échec\r\nat line 2":  "Échec at line 2",
		"\x81\xa2ok\xc3":      "ok true bool",
		"\x1f\x8b\x08\x00":    "The body is neither text nor one msgpack value.",
		`{"short": [1, 2.0]}`: `{"short": [1, 2.0]}`,
		`{"long": 18446744073709551617, "text": "` + strings.Repeat("a", maxInline) + `"}`: "long 18446744073709551617 integer",
	} {
		x := &checks.Exchange{Response: &checks.Response{Status: 500, Body: checks.NewBody("reply", []byte(data))}}
		r := &engine.Result{Transcript: &checks.Transcript{Exchanges: []*checks.Exchange{x}}, Report: &checks.Report{}}
		if texts := fragment(t, r, "entry/0").texts(); !slices.Contains(texts, want) {
			t.Errorf("%.40q: %.80q", data, texts)
		}
	}
}
