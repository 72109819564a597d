package har_test

import (
	"bytes"
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"hostcheck/checks"
	"hostcheck/internal/engine"
	"hostcheck/internal/evidence/har"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/protocols"
	"hostcheck/internal/sweep"
)

func demo(t testing.TB, contract, fault string, deep bool) *engine.Result {
	t.Helper()
	options := checks.DefaultOptions()
	options.FrameSize, options.Deep = "16x16", deep
	result, err := protocols.All.Demo(t.Context(), engine.Target{Contract: contract, Options: options}, fault)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func save(t testing.TB, result *engine.Result) []byte {
	t.Helper()
	var saved bytes.Buffer
	if err := result.WriteHAR(&saved); err != nil {
		t.Fatal(err)
	}
	return saved.Bytes()
}

func openWith(t testing.TB, data []byte, options checks.Options) *engine.Result {
	t.Helper()
	result, err := protocols.All.Check([]intake.Input{{Name: "run.har", Data: data}}, "", options, "")
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func open(t testing.TB, data []byte) *engine.Result {
	t.Helper()
	return openWith(t, data, checks.DefaultOptions())
}

func expectSameReport(t *testing.T, first *engine.Result) {
	t.Helper()
	again := open(t, save(t, first))
	want, _ := json.Marshal(first.Report)
	for _, result := range []*engine.Result{again, open(t, save(t, again))} {
		if got, _ := json.Marshal(result.Report); !bytes.Equal(got, want) {
			t.Fatalf("\n got %s\nwant %s", got, want)
		}
	}
}

func TestEveryRunReopensWithTheSameReport(t *testing.T) {
	for _, contract := range sweep.Sample(protocols.All.Contracts) {
		t.Run(contract.Name+"/deep", func(t *testing.T) { expectSameReport(t, demo(t, contract.Name, "", true)) })
		// On the real clock, so that times with fractions are saved too.
		t.Run(contract.Name+"/sound", func(t *testing.T) { expectSameReport(t, demo(t, contract.Name, "", false)) })
		for _, fault := range sweep.Sample(contract.Reference.Faults) {
			sweep.Run(t, contract.Name+"/"+fault.Name, func(t *testing.T) {
				expectSameReport(t, demo(t, contract.Name, fault.Name, false))
			})
		}
		for _, example := range sweep.Sample(contract.Reference.Examples()) {
			t.Run(contract.Name+"/"+example.File, func(t *testing.T) { expectSameReport(t, open(t, example.Data)) })
		}
	}
}

func TestEveryFieldOfATranscriptSurvives(t *testing.T) {
	start := time.Date(2026, 1, 2, 3, 4, 5, 6000, time.UTC)
	options := checks.DefaultOptions()
	options.Rig, options.Request, options.EgoSpeed, options.Strict = []byte(`{"a": NaN}`), []byte{0x80}, new(2.5), true
	reply := &checks.Response{Status: 200, Proto: "HTTP/1.1", Header: checks.Header{{Name: "X", Value: "\xff"}}, Body: checks.NewBody("b", []byte{}), Preflight: true}
	want := &checks.Transcript{
		Contract: "model-host", Guessed: true, Options: options, URL: "http://h", Error: "the run was cancelled",
		Documents: []*checks.Document{{Role: "d", Body: checks.NewBody("a", []byte("\x00\xff"))}},
		Exchanges: []*checks.Exchange{
			{Role: "r", Label: "l", Bearer: checks.BearerWrong, Via: checks.ViaRelay, Started: start, Elapsed: 1234567 * time.Microsecond, Response: reply,
				Request: checks.Request{Method: "POST", URL: "http://h/a", Body: checks.NewBody("q", []byte("é"))}},
			{Role: "r", Label: "no body", Response: &checks.Response{Status: 500}},
			{Role: "r", Label: "no answer", Failure: &checks.Failure{Kind: checks.TimedOut, Message: "late"}},
		},
		Sockets: []*checks.Socket{
			{Role: "s", Label: "t", URL: "ws://h", Via: checks.ViaBrowser, Started: start, Opened: true, Close: &checks.Close{Code: 1011, Reason: "x"}, Frames: []*checks.Frame{
				{Role: "f", Sent: true, At: start.Add(7), Body: checks.NewBody("one", []byte{0x80})},
				{Text: true, Body: checks.NewBody("two", []byte("\xff"))},
			}},
			{Role: "s", Failure: &checks.Failure{Kind: checks.Unreachable, Message: "down"}},
			{Role: "s", Refused: 401, Keyed: true, Proxy: "https_proxy", Failure: checks.RefuseHandshake(401).Failure},
			{Role: "s", Opened: true, Pings: &checks.Pings{LongestMs: 45_000, During: "inference 1"}},
			{Role: "s", Opened: true, Pings: &checks.Pings{}},
		},
	}
	file, err := har.Read(save(t, &engine.Result{Transcript: want, Report: &checks.Report{}}))
	if err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(file.Transcript, want) {
		t.Errorf("the transcript changed in %s", save(t, &engine.Result{Transcript: file.Transcript, Report: &checks.Report{}}))
	}
}

func version1(t testing.TB) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/version-1.har")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestARunSavedInVersion1StillOpens(t *testing.T) {
	report := open(t, version1(t)).Report
	if report.Summary != (checks.Summary{Pass: 20, Fail: 1}) || report.Check("invoke.trajectories").Status != checks.Fail || !report.Complete {
		t.Errorf("%+v", report)
	}
}

func TestOptionsThatBearOnJudgingApplyToASavedRun(t *testing.T) {
	result := demo(t, "model-host", "", false)
	result.Transcript.ByRole("decision")[0].Elapsed = time.Second
	options := checks.DefaultOptions()
	options.DeadlineMs = 999
	if got := openWith(t, save(t, result), options).Report.Check("invoke.deadline"); got.Status != checks.Fail {
		t.Errorf("%+v", got)
	}
}

func TestAFileThatCannotBeReadSaysWhy(t *testing.T) {
	saved := string(version1(t))
	for words, text := range map[string]string{
		"version 3 of the format": strings.Replace(saved, `"version":1,`, `"version": 3,"options":7,`, 1),
		"no version":              strings.Replace(saved, `"version":1,`, "", 1),
		"cut short":               saved[:len(saved)/2],
		"broken after byte":       strings.Replace(saved, `"time":`, `"time"`, 1),
		"more text after":         saved + saved,
		"has the wrong type":      strings.Replace(saved, `"status":200`, `"status":"200"`, 1),
		"--decisions":             strings.Replace(saved, `"decisions":1`, `"decisions":0`, 1),
		`contract "future"`:       strings.Replace(saved, `"contract":"model-host"`, `"contract":"future"`, 1),
		"no call":                 `{"log": {"entries": []}}`,
	} {
		if report := open(t, []byte(text)).Report; !strings.Contains(report.Error, words) || report.Summary.Fail > 0 {
			t.Errorf("%q does not say %q", report.Error, words)
		}
	}
	twice := []intake.Input{{Name: "a", Data: []byte(saved)}, {Name: "b", Data: []byte(saved)}}
	if result, _ := protocols.All.Check(twice, "", checks.DefaultOptions(), ""); !strings.Contains(result.Report.Error, "both saved runs") {
		t.Error(result.Report.Error)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(version1(f))
	f.Add(save(f, open(f, []byte("\ufeff```\n{'family': 1}\n```"))))
	f.Add([]byte(`{"log":{"entries":[{"request":{"method":"POST","url":"http://h/v1/sessions/a/invoke"},"response":{"status":200,"content":{"text":"gA==","encoding":"base64"}}},` +
		`{"request":{"url":"ws://h"},"_webSocketMessages":[{"type":"receive","opcode":2,"time":1,"data":"gA=="}]}]}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		result := open(t, data)
		for _, check := range result.Report.Checks {
			for _, f := range check.Findings {
				if f.Body != nil && (f.Offset < 0 || f.Length < 0 || f.End() > len(f.Body.Source.Data)) {
					t.Fatalf("%+v is outside its source", f)
				}
			}
		}
		save(t, result)
	})
}
