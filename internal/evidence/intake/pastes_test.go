package intake_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/contract/ndarray"
	"hostcheck/contract/wire"
	"hostcheck/internal/engine"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/protocols"
)

func reply(status int, mediaType, body string) string {
	return fmt.Sprintf("HTTP/1.1 %d X\r\nContent-Type: %s\r\nContent-Length: %d\r\n\r\n%s", status, mediaType, len(body), body)
}

func packed(value any) string { return string(wire.Encode(wire.Msgpack, value)) }

func zipped(data []byte) []byte {
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	_, _ = w.Write(data)
	_ = w.Close()
	return out.Bytes()
}

func TestPastes(t *testing.T) {
	const (
		json     = "application/json"
		short    = "invoke.horizon=warn"
		noPlans  = "invoke.trajectories=fail"
		broken   = "health.shape=fail"
		untold   = "health.shape=fail health.observation=fail"
		getLine  = "$ curl -i http://h:1/healthz\n"
		postLine = "$ curl -i --data-binary @d http://h:1/v1/sessions/s/invoke\n"
		verbose  = "> GET /healthz HTTP/1.1\n> Host: h\n>\n< HTTP/1.1 %d X\n<\n%s"
		opening  = `{"ok": true, "sessionId": "s", "gpu": {"n": 1}, "model": {"family": "a", "revision": "r", "checkpointDigest": "d", "quant": "q"}}`
	)
	answer := packed(wire.Obj("ok", true, "trajectories", []any{[]any{[]float64{0.5, 0}, []float64{1, 0}}}, "reasoning", []string{"go"}))
	edit := func(text, old, replacement string) string { return strings.Replace(text, old, replacement, 1) }
	for _, c := range []struct{ name, text, want string }{
		{"empty object", `{}`, untold},
		{"only ok", `{"ok": true}`, untold},
		{"a list", `[1, 2]`, broken},
		{"trailing comma", edit(sound, "0]", "0,]"), broken},
		{"comment before", "// mine\n" + sound, broken},
		{"hash comment before", "# mine\n" + sound, broken},
		{"block comment before", "/*\n * mine\n */\n" + sound, broken},
		{"comment after", sound + "\n// mine", broken},
		{"bare key", edit(sound, `"ok"`, "ok"), broken},
		{"one True", edit(sound, "true", "True"), broken},
		{"single quotes with true", strings.ReplaceAll(sound, `"`, "'"), broken},
		{"one single-quoted key", edit(sound, `"ok"`, "'ok'"), broken},
		{"surplus bracket", sound + "}", broken},
		{"surplus bracket in a session", "$ cat a.json\n" + sound + "}\n$ ", broken},
		{"no opening bracket", sound[1:], broken},
		{"twice", sound + sound, broken},
		{"text after", sound + " oops", broken},
		{"encoded twice", fmt.Sprintf("%q", sound), broken},
		{"broken answer", `{"ok": true, "trajectories": [[[1, 2],]]}`, "invoke.accepted=fail"},
		{"msgpack with a line end", answer + "\n", "invoke.accepted=fail"},
		{"msgpack with no telling key", packed(wire.Obj("ok", true)), noPlans + " invoke.reasoning=warn"},

		{"prompt after", sound + "ana@box:~$ ", ""},
		{"zsh's mark after", sound + "%\nana@box ~ % ", ""},
		{"cmd.exe", "C:\\m>curl -s ^\n http://h:1/healthz\r\n" + sound + "\r\nC:\\m>", ""},
		{"two-line prompt", "ana@pc MINGW64 ~\n$ curl h:1/healthz\n" + sound + "\nana@pc MINGW64 ~\n$", ""},
		{"sentences around", "Here is what I get:\n" + sound + "\nThanks", ""},
		{"sentences around a mistake", "Here is what I get:\n" + sound + "}\nThanks", broken},
		{"a word before", "oops " + sound, broken},
		{"status printed before", "200 " + sound, ""},
		{"log line", "2026-01-02 10:00:01,123 INFO client: answer " + printed, short},
		{"assignment", "answer = " + printed, short},
		{"inline code", "`" + sound + "`", ""},
		{"unclosed fence", "```json\n" + sound, ""},
		{"two fences", "```\n" + sound + "\n```\nand\n```python\n" + printed + "\n```", short},
		{"data URL", "data:application/msgpack;base64," + base64.StdEncoding.EncodeToString([]byte(answer)), short},

		{"503 with a declaration", reply(503, json, sound), "health.reachable=fail"},
		{"HTTP/2", "HTTP/2 200 \ncontent-type: application/json\n\n" + sound, ""},
		{"a remark before the body", edit(reply(200, json, sound), "{", "some tool's remark\n{"), ""},
		{"through a proxy", "HTTP/1.1 200 Connection established\r\n\r\n" + reply(200, json, sound), ""},
		{"followed redirect", "HTTP/1.1 307 X\r\nLocation: /healthz/\r\n\r\n" + reply(200, json, sound), "health.reachable=fail"},
		{"the host sends a Python repr", getLine + reply(200, "text/html", "{'ok': True, 'family': 'a'}"), "health.reachable=fail"},
		{"the same with no headers", "$ curl http://h:1/healthz\n" + edit(strings.ReplaceAll(sound, `"`, "'"), "true", "True"), broken},
		{"the host sends a BOM", reply(200, json, "\ufeff"+sound), "health.reachable=fail"},
		{"the host sends text after", reply(200, json, sound+" oops"), "health.reachable=fail"},
		{"the host sends base64", postLine + reply(200, "text/plain", base64.StdEncoding.EncodeToString([]byte(answer))), "invoke.accepted=fail"},
		{"the host sends a pickle", postLine + reply(200, "application/msgpack", "\x80\x04\x95..."), "invoke.accepted=fail"},
		{"the host sends a line end", reply(200, "application/msgpack", answer+"\n"), "invoke.accepted=fail"},
		{"wrong media type", reply(200, "text/html", answer), "invoke.content_type=fail " + short},
		{"500 on a decision", postLine + reply(500, "text/html", "<h1>x</h1>"), "invoke.accepted=fail"},
		{"served with no bearer", fmt.Sprintf(verbose, 200, sound), "health.auth=warn"},
		{"refused, then served", getLine + reply(401, json, `{"detail": "x"}`) + "\n" + getLine + reply(200, json, sound), ""},
		{"a whole session", "$ curl h:1/healthz\n" + sound + "\n$ curl --json '{\n\"seed\": 0}' h:1/v1/sessions\n" +
			opening + "$ curl -X DELETE h:1/v1/sessions/s\n{\"ok\": true}$ ", ""},

		{"bytes keys", strings.ReplaceAll(printed, "'t", "b't"), noPlans},
		{"nan", edit(printed, "0.5", "nan"), noPlans + " " + short},
		{"float32 scalars", edit(printed, "0.5", "np.float32(0.5)"), noPlans + " " + short},
		{"tensor", `{'ok': True, 'trajectories': tensor([[[0.5000, 0.], [1.0000, 0.]]], device='cuda:0', grad_fn=<AddBackward0>), 'reasoning': ['a']}`,
			noPlans},
		{"OrderedDict", "OrderedDict(" + printed + ")", short},
		{"unknown object", edit(printed, "'go'", "<Foo at 0x1>"), "invoke.accepted=fail"},

		{"401 with no bearer", fmt.Sprintf(verbose, 401, `{"detail": "x"}`), "^error: .*HTTP 401.*Authorization"},
		{"500 to an unknown request", reply(500, "text/html", "<title>Oops</title>"), "^error: .*HTTP 500.*HTML.*Oops.*--answer-file"},
		{"headers alone", "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n", "^error: .*no body"},
		{"binary in a terminal", postLine + "HTTP/1.1 200 OK\nContent-Length: 90\n\nWarning: Binary output can mess up", "^error: .*--output"},
		{"brotli", "HTTP/1.1 200 OK\r\nContent-Encoding: br\r\n\r\n\x1b\xfe\x02", "^error: .*--compressed"},
		{"no connection", "$ curl h:1/healthz\ncurl: (7) Failed to connect\n$ ", "^error: .*Failed to connect"},
		{"a command alone", "curl http://h:1/healthz", "^error: .*no reply"},
		{"only the observation", `{"frameHistoryOffsetsS": [0]}`, "^error: .*only the observation"},
		{"only the plans", `[[[0.5, 0], [1, 0]]]`, "^error: .*only a list"},
		{"abridged by pprint", `{'ok': True, 'trajectories': [[...]]}`, "^error: .*abridged"},
		{"abridged bytes", `b'\x82\xa2ok\xc3...'`, "^error: .*abridged"},
		{"dump with a gap", "00000000: 82a2 6f6b  ..ok\n00000020: 0000  ..", "^error: .*lacks some lines"},
		{"PowerShell's >", "\xff\xfe\xe0\x00\xf3\x00o\x00k\x00\x1c\x25", "^error: .*PowerShell"},
		{"Latin-1", "\u0085\u00a2ok\u00c3\u00actrajectories", "^error: .*as text"},
		{"line ends changed", strings.ReplaceAll(packed(wire.Obj("ok", true, "reasoning", "a\nb")), "\n", "\r\n"), "^error: .*line ends"},
		{"flattened answer", `{"ok": true, "trajectories": [["0.5 0", "1 0"]]}`, "^error: .*ConvertTo-Json"},
		{"UTF-16 with no mark", "{\x00}\x00", "^error: .*UTF-16"},
		{"rich text", `{\rtf1\ansi \{"ok"`, "^error: .*RTF"},
		{"cut gzip", string(zipped([]byte(sound))[:40]), "^error: .*gzip.*cut short"},
		{"binary with a prompt by chance", "\x01\xfe\x00\n$ a\n{\x03", "^error: .*binary data"},
		{"white space", " \n", "^error: .*empty"},
		{"error text", "$ curl h:1/healthz\nInternal Server Error$ ", `^error: .*server's error text.*"Internal Server Error"`},
		{"a client's crash after the reply", "$ python a.py\n" + sound + "\nTraceback (most recent call last):\n  File \"a.py\"\nKeyError: 1\n$ ", ""},
		{"a word", "hello", `^error: .*no document that hostcheck knows\. `},
	} {
		got := faults(paste(t, c.text))
		if isPattern := strings.HasPrefix(c.want, "^"); isPattern && !regexp.MustCompile(c.want).MatchString(got) || !isPattern && got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestHalfTypedTextIsOneLocatedFailure(t *testing.T) {
	for _, c := range []struct{ before, text string }{{"", sound}, {"```json\n", sound}, {"", edit(sound)}} {
		for end := 1; end < len(c.text); end++ {
			text := c.before + c.text[:end]
			report := paste(t, text)
			if all := findings(report); faults(report) != "health.shape=fail" || len(all) != 1 || all[0].Line == 0 || all[0].End() > len(text) {
				t.Errorf("%q: %s", text, faults(report))
			}
		}
	}
}

func edit(json string) string { return strings.NewReplacer(`"`, "'", "true", "True").Replace(json) }

func TestASyntaxErrorGivesItsLineInThePaste(t *testing.T) {
	f := findings(paste(t, "See:\n\n```\n{\n \"ok\": True}\n```"))[0]
	if f.Line != 5 || !strings.Contains(f.Message, "line 5, column 8") {
		t.Errorf("line %d: %s", f.Line, f.Message)
	}
}

func TestPrintedArraysKeepTypeShapeAndValues(t *testing.T) {
	for _, c := range []struct{ text, want, data string }{
		{"array([[1., -2.5]], dtype=float16)", "float16 [1,2]", "003c00c1"},
		{"array([6.e-08, 0., inf], dtype=float16)", "float16 [3]", "01000000007c"},
		{"array([1, -1], dtype=int8)", "int8 [2]", "01ff"},
		{"array([1.])", "float64 [1]", "000000000000f03f"},
		{"array([ True, False])", "bool [2]", "0100"},
		{"tensor([1.], device='cuda:0', dtype=torch.bfloat16)", "float32 [1]", "0000803f"},
		{"Array([1.], dtype=float32)", "float32 [1]", "0000803f"},
		{"array(['go'], dtype='<U2')", `"<U2" [1]`, ""},
	} {
		body := check(t, intake.Input{Data: []byte("{'trajectories': " + c.text + "}")}).Transcript.Bodies()[0]
		if a, _ := ndarray.Read(body.Value().Get("trajectories")); a.String() != c.want || fmt.Sprintf("%x", a.Data) != c.data {
			t.Errorf("%s: %s %x", c.text, a, a.Data)
		}
	}
}

func TestSeveralInputsAreJudgedTogether(t *testing.T) {
	report := check(t, load(t, "testdata/inputs/healthz-curl-v.txt"), load(t, "testdata/inputs/answer-curl-i.bin"),
		load(t, "testdata/tools/long--curl-v-interleaved.bin")).Report
	if got := faults(report); got != "invoke.cadence=fail invoke.samples=fail" {
		t.Error(got)
	}
	if labels := report.Check("invoke.accepted").Evidence; len(labels) != 2 {
		t.Errorf("the two answers need a label each: %q", labels)
	}
	report = check(t, intake.Input{Name: "a", Data: []byte(sound)}, intake.Input{Name: "b"}, intake.Input{Name: "c", Data: []byte("<p>")}).Report
	if !strings.Contains(report.Error, "b is empty") || !strings.Contains(report.Error, "c is an HTML") ||
		report.Check("health.shape").Status != checks.Pass {
		t.Errorf("a bad input must be named, and cost no other its verdict: %s", report.Error)
	}
}

func TestExamplesOfDifferentContractsAreRefusedTogether(t *testing.T) {
	other := &checks.Protocol{Name: "other", Recognise: func(body *checks.Body) string { return body.Value().Get("role").Text() }}
	inputs := []intake.Input{{Name: "a", Data: []byte(sound)}, {Name: "b", Data: []byte(`{"role": "x"}`)}}
	two := &engine.Engine{Contracts: []engine.Contract{protocols.All.Contracts[0], {Protocol: other}}}
	result, err := two.Check(inputs, "", checks.DefaultOptions(), "")
	if err != nil || !strings.Contains(result.Report.Error, "b belongs to the other contract, and a to model-host") {
		t.Error(err, result)
	}
}

func TestEveryExampleIsRecognisedAsItsContractInAnyForm(t *testing.T) {
	for _, contract := range protocols.All.Contracts {
		for _, example := range contract.Reference.Examples() {
			want := check(t, intake.Input{Name: example.File, Data: example.Data})
			wrapped := "```\n" + base64.StdEncoding.EncodeToString(zipped(example.Data)) + "\n```"
			if got := paste(t, wrapped); faults(got) != faults(want.Report) || got.Contract != want.Report.Contract || want.Report.Error != "" {
				t.Errorf("%s: %s %s, want %s %s", example.File, got.Contract, faults(got), want.Report.Contract, faults(want.Report))
			}
		}
	}
}
