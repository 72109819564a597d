package secrets_test

import (
	"bytes"
	"context"
	"encoding/hex"
	"net/url"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/contract/wire"
	"hostcheck/internal/engine"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/export"
	"hostcheck/internal/protocols"
	"hostcheck/internal/refhost"
)

// echoingHost is the reference host, but for one call that gives the bearer back.
type echoingHost struct {
	checks.HTTP
	suffix string
	echo   func(token string) (*checks.Response, error)
}

func (h echoingHost) RoundTrip(ctx context.Context, request *checks.Request) (*checks.Response, error) {
	if h.echo != nil && strings.HasSuffix(request.URL, h.suffix) {
		return h.echo(strings.TrimPrefix(request.Header.Get("Authorization"), "Bearer "))
	}
	return h.HTTP.RoundTrip(ctx, request)
}

// everything is all the text that a result and its progress could put on a page or in a file.
func everything(t *testing.T, token string, host echoingHost) (*checks.Report, string) {
	t.Helper()
	var out bytes.Buffer
	write := func(result *engine.Result) {
		if err := export.JSON(&out, result.Report); err != nil {
			t.Fatal(err)
		}
		for _, body := range result.Transcript.Bodies() {
			out.Write(body.Data)
			out.Write(body.Source.Data)
		}
		for _, x := range result.Transcript.Exchanges {
			out.WriteString(x.Request.URL + x.Request.Header.Get("Authorization"))
			if x.Response != nil {
				out.WriteString(x.Response.Header.Get("Location"))
			}
		}
	}
	host.HTTP = protocols.All.Contracts[0].Reference.New(refhost.Config{Token: token}).HTTP
	target := engine.Target{URL: "host.invalid", Token: token, Options: checks.DefaultOptions(), HTTP: host, OnReport: write}
	target.Options.FrameSize = "16x16"
	result, err := protocols.All.Live(t.Context(), target)
	if err != nil {
		t.Fatal(err)
	}
	write(result)
	return result.Report, out.String()
}

func TestAnEchoedTokenIsMasked(t *testing.T) {
	body := func(status int, format wire.Format, build func(token string) any) func(string) (*checks.Response, error) {
		return func(token string) (*checks.Response, error) { return refhost.Reply(status, format, build(token)), nil }
	}
	hosts := map[string]echoingHost{
		"in an error": {suffix: "/invoke", echo: body(400, wire.JSON, func(token string) any {
			return wire.Obj("ok", false, "error", wire.Obj("code", token, "message", "bad token "+token))
		})},
		"where a preview cuts it": {suffix: "/invoke", echo: body(200, wire.Msgpack, func(token string) any {
			return wire.Obj("ok", true, "reasoning", strings.Repeat("- ", 27)+token)
		})},
		"as the session id": {suffix: "/v1/sessions", echo: body(200, wire.JSON, func(token string) any { return wire.Obj("ok", true, "sessionId", token) })},
		"with escaped slashes": {suffix: "/healthz", echo: func(token string) (*checks.Response, error) {
			escaped := strings.ReplaceAll(string(wire.Encode(wire.JSON, token)), "/", `\/`)
			return refhost.RawReply(200, "application/json", []byte(`{"family": `+escaped+`}`)), nil
		}},
		"with escapes of its own": {suffix: "/healthz", echo: func(token string) (*checks.Response, error) {
			escaped := strings.NewReplacer("c", `\u0063`, "+", `\u002B`).Replace(string(wire.Encode(wire.JSON, token)))
			return refhost.RawReply(200, "application/json", []byte(`{"ok": `+escaped+`, "family": "m"}`)), nil
		}},
		"in a text page": {suffix: "/invoke", echo: func(token string) (*checks.Response, error) {
			return refhost.RawReply(500, "text/plain", []byte("KeyError: "+token)), nil
		}},
		"in a redirect": {suffix: "/healthz", echo: func(token string) (*checks.Response, error) {
			response := refhost.RawReply(302, "text/plain", nil)
			response.Header = append(response.Header, checks.HeaderField{Name: "Location", Value: "/login?t=" + url.QueryEscape(token)})
			return response, nil
		}},
		"in a transport's error": {suffix: "/invoke", echo: func(token string) (*checks.Response, error) {
			return nil, &checks.Failure{Kind: checks.Dropped, Message: "malformed response " + token}
		}},
	}
	for name, host := range hosts {
		for _, token := range []string{"s3cr3t-0123456789", `s3cr3t/+"=&0123456789`, "s3cr3t"} {
			if report, text := everything(t, token, host); strings.Contains(text, "3t") || report.OK {
				at := max(0, strings.Index(text, "3t")-60)
				t.Errorf("%s, %q: ok is %v, near %q", name, token, report.OK, text[at:at+80])
			}
		}
	}
}

func TestATokenThatIsAWordOfTheProtocolChangesNoVerdict(t *testing.T) {
	for _, token := range []string{"ok", "true", "0", "1", "x", "jpeg", "cpu", "session-1", "alpamayo-4cam", "trajectories", "msgpack", "healthz"} {
		if report, _ := everything(t, token, echoingHost{}); report.Summary.Pass != 21 || len(report.Advice) > 0 {
			t.Errorf("%q: %+v", token, report)
		}
	}
}

func TestATokenIsMaskedInAnEncodedSource(t *testing.T) {
	const token = "s3cr3t-0123456789"
	text := hex.EncodeToString(wire.Encode(wire.Msgpack, wire.Obj("ok", true, "trajectories", token)))
	result, err := protocols.All.Check([]intake.Input{{Name: "hex", Data: []byte(text)}}, "", checks.DefaultOptions(), token)
	if err != nil {
		t.Fatal(err)
	}
	source := string(result.Transcript.Bodies()[0].Source.Data)
	if want := strings.Replace(text, hex.EncodeToString([]byte(token)), strings.Repeat("*", 2*len(token)), 1); source != want {
		t.Errorf("got %s, want %s", source, want)
	}
}
