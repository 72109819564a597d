package secrets_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"
	"unicode/utf16"

	"hostcheck/checks"
	"hostcheck/contract/wire"
	"hostcheck/internal/engine"
	"hostcheck/internal/evidence/har"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/evidence/secrets"
	"hostcheck/internal/export"
	"hostcheck/internal/protocols"
	"hostcheck/internal/refhost"
	"hostcheck/web/formats"
	"hostcheck/web/views"
)

const sound = `{"ok": true, "family": "a", "camera_profile": "alpamayo-4cam", "capabilities": {"observation": {"frameHistoryOffsetsS": [-0.1, 0]}}}`

// echoing is a declaration with a failure that quotes ECHO.
var echoing = strings.Replace(sound, "true", `"ECHO"`, 1)

// randomSecret has three words, each of which would give it away, between the characters that get escaped.
func randomSecret(r *rand.Rand) (secret string, words []string) {
	const letters = "ghjkmnpqrstvwyzGHJKMNPQRSTVWYZ0123456789"
	for range 3 {
		word := []byte("Q")
		for range 6 + r.IntN(6) {
			word = append(word, letters[r.IntN(len(letters))])
		}
		words = append(words, string(word))
	}
	return words[0] + "+" + words[1] + "/" + words[2] + "=", words
}

func replacing(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }

var spellings = map[string]func(string) string{
	"as it is":           replacing(),
	"quote":              replacing("+", "%2B", "=", "%3D"),
	"quote_plus":         url.QueryEscape,
	"lower-case percent": replacing("+", "%2b", "/", "%2f", "=", "%3d"),
	"percent twice":      func(s string) string { return url.QueryEscape(url.QueryEscape(s)) },
	"unquote_plus":       replacing("+", " "),
	"escaped slash":      replacing("/", `\/`),
	"JSON in JSON":       replacing("/", `\\\/`, "+", `\\u002B`),
	"unicode escapes":    replacing("+", `\u002b`, "=", `\u003D`, "Q", `\u0051`),
	"decimal entities":   replacing("+", "&#43;"),
	"other entities":     replacing("+", "&plus;", "/", "&#x2F;", "=", "&amp;#61;"),
	"entities in JSON":   replacing("+", `\u0026#43;`),
	"upper case":         strings.ToUpper,
	"hex":                func(s string) string { return hex.EncodeToString([]byte(s)) },
	"base64":             func(s string) string { return base64.StdEncoding.EncodeToString([]byte("Bearer " + s)) },
}

func harWith(address, requestHeader, responseHeader string) string {
	header := func(line string) []any {
		name, value, _ := strings.Cut(line, ": ")
		return []any{wire.Obj("name", "Content-Type", "value", "application/json"), wire.Obj("name", name, "value", value)}
	}
	return string(wire.Encode(wire.JSON, wire.Obj("log", wire.Obj("entries", []any{wire.Obj(
		"request", wire.Obj("method", "GET", "url", address, "headers", header(requestHeader)),
		"response", wire.Obj("status", 200, "headers", header(responseHeader), "content", wire.Obj("encoding", "base64", "text", "BASE64")),
	)}))))
}

const head = "HTTP/1.1 200 OK\nContent-Type: application/json\n"

// shown are inputs in which a credential header or a URL shows SECRET, so that the host may echo it in BODY.
var shown = []string{
	"$ curl -H 'Authorization: Bearer SECRET' http://h/healthz\nBODY",
	"$ curl -H 'Authorization: Bearer\nSECRET' http://h/healthz\nBODY",
	"$ curl -i -H \"X-Api-Key: SECRET\" http://h/healthz\n" + head + "\nBODY",
	"$ curl --oauth2-bearer SECRET http://h/healthz\nBODY\n$ ",
	"$ curl --user ana:SECRET http://h/healthz\nBODY",
	"$ curl -i 'http://h/healthz?key=SECRET&v=1'\n" + head + "\nBODY",
	"$ curl -i http://ESCAPED@h/healthz\n" + head + "\nBODY",
	"$ curl http://ana:ESCAPED@h/healthz\nBODY",
	"$ PW='SECRET'\n$ curl -H \"Authorization: Bearer $PW\" http://h/healthz\nBODY",
	"$ export SIMFORGE_MODEL_HOST_TOKEN=SECRET\n$ ./ask\nBODY",
	"> GET /healthz HTTP/1.1\n> Host: h\n> Authorization: Api-Key SECRET\n>\n< HTTP/1.1 200 OK\n<\nBODY",
	"> GET /healthz HTTP/1.1\n> Host: h\n> Cookie: a=1; sid=SECRET\n>\n< HTTP/1.1 200 OK\n<\nBODY",
	"$ http -v h:1/healthz\nGET /healthz HTTP/1.1\n\x1b[36mX-Auth-Token\x1b[39m: \x1b[33mSECRET\x1b[0m\n\n" + head + "\nBODY",
	head + "Set-Cookie: sid=SECRET; Path=/\n\nBODY",
	harWith("http://h/healthz", "Referer: http://page/?token=ESCAPED", "Vary: Origin"),
	harWith("http://h/healthz", "X-Api-Key: SECRET", "Vary: Origin"),
	harWith("http://h/healthz?ESCAPED", "Accept: */*", "Vary: Origin"),
}

// around are inputs in which nothing says that SECRET is one.
var around = []string{
	"$ echo $TOKEN\nSECRET\n$ curl http://h/healthz\nBODY",
	"$ curl http://h/healthz\nBODY\n$ cat ~/.pw\nSECRET\n$ ",
	"$ login SECRET && curl -i http://h/healthz\n" + head + "\nBODY",
	"I used SECRET here:\n```json\nBODY\n```\nand SECRET again",
	">>> c = Client('SECRET')\n>>> c.health()\n{'ok': 'no', 'family': 'a', 'camera_profile': 'alpamayo-4cam'}",
	head + "X-Trace: SECRET\n\nBODY",
	"HTTP/1.1 200 SECRET\n\nBODY",
	"$ curl -i http://h/healthz\nHTTP/1.1 302 Found\nLocation: /login?s=ESCAPED\nContent-Length: 0\n\n",
	"HTTP/1.1 302 Found\nLocation: /login?s=ESCAPED\nContent-Length: 0\n\n",
	"$ curl --user SECRET http://h/healthz",
	"SECRET",
	"INFO key SECRET\nERROR SECRET Traceback (most recent call last):\n  File \"openpi_client/websocket_client_policy.py\", line 1\n" +
		"ConnectionRefusedError: [Errno 111] Connection refused\nINFO bye SECRET\n",
	harWith("http://h/healthz", "X-Tenant: SECRET", "X-Trace: SECRET"),
	harWith("http://h/healthz", "Referer: http://page/SECRET", "Link: <SECRET>"),
}

// savings are the ways in which a text is saved.
var savings = []func(string) []byte{
	func(text string) []byte { return []byte(text) },
	func(text string) []byte { return []byte(strings.ReplaceAll(text, "\n", "\r\n")) },
	func(text string) (data []byte) {
		for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
			data = append(data, byte(unit), byte(unit>>8))
		}
		return data
	},
	func(text string) []byte {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, _ = w.Write([]byte(text))
		_ = w.Close()
		return packed.Bytes()
	},
}

func plant(place, secret, echo string) string {
	body := strings.Replace(echoing, "ECHO", echo, 1)
	return replacing("SECRET", secret, "ESCAPED", url.QueryEscape(secret), "BODY", body, "BASE64", base64.StdEncoding.EncodeToString([]byte(body)))(place)
}

func checkInputs(inputs []intake.Input) (*engine.Result, error) {
	return protocols.All.Check(inputs, "", checks.DefaultOptions(), "")
}

func check(t testing.TB, inputs ...intake.Input) *engine.Result {
	t.Helper()
	result, err := checkInputs(inputs)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// outputs is all that leaves of a result and of its inputs, with what a saved run holds in base64.
func outputs(t *testing.T, result *engine.Result, inputs ...intake.Input) string {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	var out, saved bytes.Buffer
	for _, format := range []string{"json", "junit", "markdown", "html", "har"} {
		file, err := formats.File(format, result)
		must(err)
		fmt.Fprintf(&out, "%s", file)
	}
	must(export.Text(&out, result.Report, false))
	must(views.Evidence(result.Transcript, result.Report).Render(t.Context(), &out))
	for _, x := range result.Transcript.Exchanges {
		out.WriteString(views.Curl(result.Transcript, x))
	}
	must(result.WriteHAR(&saved))
	file, err := har.Read(saved.Bytes())
	must(err)
	for _, body := range file.Transcript.Bodies() {
		fmt.Fprintf(&out, "%s %s", body.Data, body.Source.Data)
	}
	if again := check(t, intake.Input{Name: "run.har", Data: saved.Bytes()}); !secrets.SameVerdict(again.Report, result.Report) {
		t.Errorf("the saved run has another verdict: %s", &saved)
	}
	if len(inputs) > 0 {
		cleaned, err := result.Cleaned(inputs, checkInputs)
		must(err)
		out.Write(cleaned[0].Data)
		if !secrets.SameVerdict(check(t, cleaned...).Report, result.Report) {
			t.Errorf("the cleaned input has another verdict: %s", cleaned[0].Data)
		}
	}
	return strings.ReplaceAll(out.String(), "\x00", "")
}

func expectNone(t *testing.T, where, output string, words ...string) {
	t.Helper()
	output = strings.ToLower(output)
	for _, word := range words {
		if at := strings.Index(output, strings.ToLower(word[1:])); at >= 0 {
			t.Errorf("%s\nleaks near %q", where, output[max(0, at-80):min(len(output), at+40)])
			return
		}
	}
}

func middle(text string) string { return text[len(text)/2-4 : len(text)/2+6] }

func TestASecretThatAnInputShowsIsInNoOutputHoweverItIsEchoed(t *testing.T) {
	if testing.Short() {
		t.Skip("too slow for -short")
	}
	for i, place := range shown {
		want := check(t, intake.Input{Name: "input", Data: []byte(plant(place, "another-secret", "no"))}).Report
		if want.Summary.Fail != 1 {
			t.Fatalf("%s\nis not judged: %+v, %s", place, want.Summary, want.Error)
		}
		for name, spell := range spellings {
			r := rand.New(rand.NewPCG(uint64(i), uint64(len(name))))
			secret, words := randomSecret(r)
			echo := spell(secret)
			if isEscaped := strings.Contains(place, "ESCAPED"); isEscaped && (name == "hex" || name == "base64") {
				echo = spell(url.QueryEscape(secret))
			}
			text := plant(place, secret, echo)
			input := intake.Input{Name: "input", Data: savings[r.IntN(len(savings))](text)}
			result := check(t, input)
			expectNone(t, text, outputs(t, result, input), append(words, middle(echo))...)
			if !secrets.SameVerdict(result.Report, want) {
				t.Errorf("%s\nhas another verdict: %+v", text, result.Report.Summary)
			}
		}
	}
}

func TestASecretAroundAMessageIsInNoOutput(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, place := range around {
		for _, save := range savings {
			for _, role := range []string{"", "declaration"} {
				secret, words := randomSecret(r)
				text := plant(place, secret, "no")
				input := intake.Input{Name: "input", Data: save(text), Role: role}
				var shared []intake.Input
				if role == "" { // the page gives no role
					shared = append(shared, input)
				}
				expectNone(t, text+" as "+role, outputs(t, check(t, input), shared...), words...)
			}
		}
	}
}

func TestAGivenTokenIsInNoOutputOfALiveRun(t *testing.T) {
	for name, spell := range spellings {
		secret, words := randomSecret(rand.New(rand.NewPCG(3, uint64(len(name)))))
		host := echoingHost{suffix: "/invoke", echo: func(token string) (*checks.Response, error) {
			response := refhost.RawReply(500, "text/html", []byte("<title>no "+spell(token)+"</title>"))
			response.Header = append(response.Header, checks.HeaderField{Name: "Server", Value: spell(token)})
			return response, nil
		}}
		host.HTTP = protocols.All.Contracts[0].Reference.New(refhost.Config{Token: secret}).HTTP
		target := engine.Target{URL: "host.invalid", Contract: "model-host", Token: secret, Options: checks.DefaultOptions(), HTTP: host}
		target.Options.FrameSize = "16x16"
		result, err := protocols.All.Live(t.Context(), target)
		if err != nil || result.Report.Check("invoke.accepted").Status != checks.Fail {
			t.Fatal(name, err)
		}
		expectNone(t, name, outputs(t, result), append(words, middle(spell(secret)))...)
	}
}

// refusingDialer quotes the URL, as a library's error does.
type refusingDialer struct{}

func (refusingDialer) Dial(_ context.Context, address string) (checks.Conn, error) {
	return nil, &checks.Failure{Kind: checks.Unreachable, Message: fmt.Sprintf("Get %q: refused", address)}
}

func TestAWebSocketsQueryIsInNoOutput(t *testing.T) {
	contract, err := protocols.All.Find("openpi")
	if err != nil {
		t.Fatal(err)
	}
	r := rand.New(rand.NewPCG(5, 6))
	for _, dialer := range []checks.Dialer{contract.Reference.New(refhost.Config{}).Dialer, refusingDialer{}} {
		for _, query := range []string{"?token=", "/?a=1&key=", "?"} {
			secret, words := randomSecret(r)
			address := "ws://host.invalid" + query + url.QueryEscape(secret)
			result, err := protocols.All.Live(t.Context(), engine.Target{URL: address, Contract: "openpi", Options: checks.DefaultOptions(), Dialer: dialer})
			if err != nil {
				t.Fatal(err)
			}
			expectNone(t, address, outputs(t, result), words...)
		}
	}
}
