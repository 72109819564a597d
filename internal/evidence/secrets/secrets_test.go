package secrets_test

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/contract/wire"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/evidence/secrets"
	"hostcheck/internal/protocols"
)

func paste(text string) intake.Input { return intake.Input{Name: "paste", Data: []byte(text)} }

func firstFinding(t *testing.T, report *checks.Report) checks.Finding {
	t.Helper()
	for _, result := range report.Checks {
		if len(result.Findings) > 0 {
			return result.Findings[0]
		}
	}
	t.Fatalf("no finding: %s", report.Error)
	return checks.Finding{}
}

func TestAURLLosesItsUserAndItsValues(t *testing.T) {
	for address, want := range map[string]string{
		"ws://h:1/a?token=abc&v=2#end": "ws://h:1/a?token=***&v=*#***",
		"http://ana:p@ss@h/a@b":        "http://********@h/a@b",
		"key@h:1":                      "***@h:1",
		"/login?YWJj==":                "/login?******",
		"/login?a/b=c&next=http://h/":  "/login?*****&next=*********",
		"http://h/v1/sessions/a@b?":    "http://h/v1/sessions/a@b?",
		"":                             "",
	} {
		if got := secrets.URL(address); got != want {
			t.Errorf("%s became %s", address, got)
		}
	}
}

func TestWhatIsNoSecretIsLeftAlone(t *testing.T) {
	for _, text := range []string{
		sound, `{"tokens": 12, "eos_token": "end", "cache-key": "libero"}`, `-H "Authorization: Bearer $TOKEN"`,
		`{"Authorization": f"Bearer {token}"}`, `Authorization: Bearer <token>`, `{"detail": "Bearer token required"}`,
		`WWW-Authenticate: Bearer realm="x"`, `Access-Control-Allow-Headers: authorization, content-type`, `ls -a models`,
		`{"message": "invalid token: expired, or is it?"}`, "ana@box:~/a$ python -u serve.py", "next_token=0123456789",
	} {
		if got := string(secrets.Starred([]byte(text), "")); got != text {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestAFindingKeepsItsPlaceAmongBlanksAndMasks(t *testing.T) {
	text := "é ❯ curl -H 'X-Api-Key: long-secret' http://h/healthz\n" +
		strings.NewReplacer(`"a"`, `"long-secret"`, "-0.1", `"-0.1"`).Replace(sound)
	f := firstFinding(t, check(t, paste(text)).Report)
	if text[f.Offset:f.End()] != `"-0.1"` || f.Line != 2 || f.Column != f.Offset-strings.Index(text, "\n") || f.Edit == nil {
		t.Errorf("%+v", f)
	}
}

func TestASyntaxErrorQuotesNoPartOfASecret(t *testing.T) {
	result := check(t, paste("$ curl -H 'Authorization: Bearer Qwords-0123' h:1/healthz\n{\"family\": Qwords-0123}"))
	expectNone(t, "the error", outputs(t, result), "Qwords")
	if f := firstFinding(t, result.Report); f.Line != 2 {
		t.Errorf("%+v", f)
	}
}

func TestAWordOfTheProtocolSparesNoOtherSecret(t *testing.T) {
	address := "http://h/healthz?rig=alpamayo-4cam&format=json&key=Qsecret-0123"
	result := check(t, paste("$ curl -i '"+address+"'\n"+head+"\n"+strings.Replace(sound, `"a"`, `"Qsecret-0123"`, 1)))
	expectNone(t, address, outputs(t, result), "Qsecret")
	if !result.Report.OK {
		t.Errorf("%+v", result.Report)
	}
}

func TestAShortTokenIsMaskedAtTheEdgesOfAMsgpackString(t *testing.T) {
	const token = "Qz3kw"
	text := token + strings.Repeat(" ", 'K'-2*len(token)) + token // its length is written as a letter, and so is the number
	message := wire.Encode(wire.Msgpack, wire.Obj("ok", true, "trajectories", []any{text, int('A')}))
	result, err := protocols.All.Check([]intake.Input{{Name: "answer", Data: message}}, "", checks.DefaultOptions(), token)
	if err != nil {
		t.Fatal(err)
	}
	expectNone(t, "msgpack", outputs(t, result), token)
}

func TestARedirectDoesNotMakeASecretOfThePath(t *testing.T) {
	result := check(t, paste("$ curl -i http://h/healthz\nHTTP/1.1 302 Found\nLocation: /login?next=%2Fhealthz\nContent-Length: 0\n\n"))
	if x := result.Transcript.Exchanges[0]; x.Request.URL != "http://h/healthz" || x.Response.Header.Get("Location") != "/login?next=**********" {
		t.Errorf("%+v, %+v", x.Request, x.Response)
	}
}

func TestADumpShowsASecretInNeitherColumn(t *testing.T) {
	const token = "Qsecret-Qwords"
	message := wire.Encode(wire.Msgpack, wire.Obj("ok", true, "trajectories", token, "reasoning", []any{"long enough for another line"}))
	inputs := []intake.Input{paste(hex.Dump(message))}
	result, err := protocols.All.Check(inputs, "", checks.DefaultOptions(), token)
	if err != nil {
		t.Fatal(err)
	}
	expectNone(t, "a dump", outputs(t, result, inputs...), "Qsecret", "Qwords", " 73 65 63 72")
}

func TestACleanedPasteIsAsLikeThePasteAsItCanBe(t *testing.T) {
	const printed = `{'ok': True, 'trajectories': [[[0.5, 0.0], [1.0, 0.0]]]}`
	for text, want := range map[string]string{
		" " + sound + "\n":                      " " + sound + "\n",
		`{"ok": tru`:                            `{"ok": tru`,
		"```json\n" + sound + "\n```\n":         "```json\n" + sound + "\n```\n",
		"$ curl h:1/healthz\n" + sound + "\n$ ": sound,
		">>> r\n" + printed:                     printed,
		head + "X-Trace: abc\n\n" + sound:       "HTTP/1.1 200\nContent-Type: application/json\nX-Trace: ***\n\n" + sound + "\n",
		"$ curl -i h:1/healthz?a=b\n" + head + "\n" + sound: "$ curl -i -X GET 'http://h:1/healthz?a=*'\n" +
			"HTTP/1.1 200\nContent-Type: application/json\n\n" + sound + "\n",
	} {
		inputs := []intake.Input{paste(text)}
		if cleaned, err := check(t, inputs...).Cleaned(inputs, checkInputs); err != nil || string(cleaned[0].Data) != want {
			t.Errorf("%q became %q, %v", text, cleaned[0].Data, err)
		}
	}
}

func TestEveryFormOfInputIsCleanedToTheSameVerdictWithoutItsCredentials(t *testing.T) {
	paths, _ := filepath.Glob("../intake/testdata/*/*")
	if len(paths) == 0 {
		t.Fatal("no samples")
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		inputs := []intake.Input{{Name: "input", Data: data}}
		result := check(t, inputs...)
		cleaned, err := result.Cleaned(inputs, checkInputs)
		if err != nil || !secrets.SameVerdict(check(t, cleaned...).Report, result.Report) {
			t.Fatalf("%s became %.500s, %v", path, cleaned[0].Data, err)
		}
		expectNone(t, path, string(cleaned[0].Data), "example-token-123", "cookie-value-456")
	}
}

func TestTheExamplesOfOneMessageNeedNoCleaning(t *testing.T) {
	for _, contract := range protocols.All.Contracts {
		for _, example := range contract.Reference.Examples() {
			inputs := []intake.Input{{Name: example.File, Data: example.Data}}
			result := check(t, inputs...)
			cleaned, err := result.Cleaned(inputs, checkInputs)
			if err != nil || len(result.Transcript.Bodies()) == 1 && !bytes.Equal(cleaned[0].Data, example.Data) {
				t.Errorf("%s became %.200s, %v", example.File, cleaned[0].Data, err)
			}
		}
	}
}

// BenchmarkSearch shows the time to be linear: MB/s stays level as the log grows.
func BenchmarkSearch(b *testing.B) {
	for _, kind := range []struct{ name, line string }{
		{"log", "page fetched, next_token=%012x\n"},
		{"urls", "GET /items?next_token=%015x\n"},
		{"headers", "Authorization: Bearer %015x\n"},
	} {
		for _, lines := range []int{25_000, 100_000, 400_000} {
			var text strings.Builder
			for i := range lines {
				fmt.Fprintf(&text, kind.line, uint64(i)*0x9e3779b97f4a7c15>>16)
			}
			input := paste("$ cat log\n" + text.String() + "$ curl http://h/healthz\n" + sound)
			b.Run(fmt.Sprintf("%s/%d", kind.name, lines), func(b *testing.B) {
				b.SetBytes(int64(len(input.Data)))
				for b.Loop() {
					check(b, input)
				}
			})
		}
	}
}
