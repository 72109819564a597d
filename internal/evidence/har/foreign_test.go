package har_test

import (
	"encoding/base64"
	"encoding/json"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/internal/protocols"
	"hostcheck/internal/refhost"
	"hostcheck/internal/sweep"
)

type object = map[string]any

// recorder is how another program writes a HAR.
type recorder struct {
	name string
	// posted is a binary request body as the program keeps it, or nil if it does not.
	posted func([]byte) object
	bearer bool // whether the Authorization header is kept
	whole  bool // whether requests survive
}

func latin1(data []byte) string {
	runes := make([]rune, len(data))
	for i, b := range data {
		runes[i] = rune(b)
	}
	return string(runes)
}

var recorders = []recorder{
	{"base64", func(data []byte) object { return object{"text": data, "encoding": "base64"} }, true, true},
	{"latin-1", func(data []byte) object { return object{"text": latin1(data)} }, true, true},
	{"utf-8", func(data []byte) object { return object{"text": string(data)} }, false, false},
	{"cut", func(data []byte) object { return object{"text": latin1(data[:100])} }, true, false},
	{"none", func([]byte) object { return nil }, false, false},
}

func headers(h checks.Header) []object {
	list := []object{{"name": "accept", "value": "*/*"}}
	for _, f := range h {
		list = append(list, object{"name": f.Name, "value": f.Value})
	}
	return list
}

func (r recorder) entry(x *checks.Exchange) object {
	header := slices.Clone(x.Request.Header)
	if token := map[checks.Bearer]string{checks.BearerNone: "", checks.BearerWrong: "some-wrong-one"}; r.bearer && x.Bearer != checks.BearerNone {
		header = append(header, checks.HeaderField{Name: "authorization", Value: "Bearer secret-token" + token[x.Bearer]})
	}
	request := object{"method": x.Request.Method, "url": x.Request.URL}
	if body := x.Request.Body; body != nil {
		header = append(header, checks.HeaderField{Name: "content-length", Value: strconv.Itoa(len(body.Data))})
		if request["postData"] = (object{"text": string(body.Data)}); body.Data[0] != '{' {
			request["postData"] = r.posted(body.Data)
		}
	}
	request["headers"] = headers(header)
	response := object{"status": 0, "_error": "net::ERR_FAILED"}
	if x.Response != nil {
		content := object{"size": len(x.Body().Data), "encoding": "base64", "text": base64.StdEncoding.EncodeToString(x.Body().Data)}
		response = object{"status": x.Response.Status, "headers": headers(x.Response.Header), "content": content}
	}
	return object{"time": x.Elapsed.Seconds() * 1000, "request": request, "response": response}
}

func plainEntry(method, url string, status int, text string) object {
	return object{"time": "n/a", "request": object{"method": method, "url": url}, "response": object{"status": status, "content": object{"text": text}}}
}

// entries records a run among the other requests of a page.
func (r recorder) entries(t *checks.Transcript) []object {
	entries := []object{plainEntry("GET", "https://app.invalid/healthz", 200, "ok"), plainEntry("POST", "https://stats.invalid/v1/sessions", 500, `{"sessionId": 1}`)}
	for _, x := range t.Exchanges {
		entries = append(entries, plainEntry("OPTIONS", x.Request.URL, 204, ""), r.entry(x))
	}
	return entries
}

func judge(t *testing.T, entries ...object) *checks.Report {
	t.Helper()
	data, err := json.Marshal(object{"log": object{"entries": entries}})
	if err != nil {
		t.Fatal(err)
	}
	return open(t, data).Report
}

func TestAForeignHARNeverFailsWhatTheLiveRunPassed(t *testing.T) {
	contract := protocols.All.Contracts[0]
	for _, fault := range sweep.Sample(slices.Concat([]refhost.Fault{{}}, contract.Reference.Faults)) {
		if strings.HasPrefix(fault.Check, "host.") {
			continue // the deep probes send valid decisions, whose refusal is rightly a failure here
		}
		t.Run(fault.Name, func(t *testing.T) {
			t.Parallel()
			live := demo(t, contract.Name, fault.Name, fault.Name == "")
			for _, r := range recorders {
				report := judge(t, r.entries(live.Transcript)...)
				for _, got := range report.Checks {
					// Without its request, a probe that crashes the host looks like a decision that does.
					crash := !r.whole && got.ID == "invoke.accepted" && !live.Report.OK
					// The deep one-frame probe leaves out frames on purpose, which in another's recording is its client's fault.
					probe := fault.Name == "" && got.ID == "invoke.request" && got.RunError == "frame_window_incomplete"
					if want := live.Report.Check(got.ID); got.Status == checks.Fail && want.Status != checks.Fail && !crash && !probe {
						t.Errorf("%s: %s fails, and live is %s: %s", r.name, got.ID, want.Status, got.Message)
					}
				}
				answered := !slices.ContainsFunc(live.Transcript.Exchanges, func(x *checks.Exchange) bool { return x.Failure != nil })
				if got := report.Check(fault.Check); r.whole && answered && fault.Tune == nil && got.Status != fault.Status {
					t.Errorf("%s: %s is %s (%s %s), and live is %s", r.name, fault.Check, got.Status, got.Message, report.Error, fault.Status)
				}
			}
		})
	}
}

func TestASoundRunPassesAllThatItsHARShows(t *testing.T) {
	live := demo(t, "model-host", "", false)
	for i, passes := range []int{22, 22, 20, 19, 18} { // whole requests add invoke.request
		if report := judge(t, recorders[i].entries(live.Transcript)...); !report.OK || report.Summary.Pass != passes || report.Summary.Warn > 0 {
			t.Errorf("%s: %+v %s", recorders[i].name, report.Summary, report.Error)
		}
	}
}

func TestWhatABrowserLostIsNotTheHostsFault(t *testing.T) {
	live := demo(t, "model-host", "", false).Transcript
	decision := live.ByRole("decision")[0]
	data := decision.Body().Data
	for name, c := range map[string]struct {
		content object
		want    checks.Status
	}{
		"no content":       {object{"size": len(data)}, checks.Skipped},
		"evicted":          {object{"size": len(data), "text": ""}, checks.Skipped},
		"decoded as UTF-8": {object{"size": len(data), "text": string(data)}, checks.Skipped},
		"cut at a limit":   {object{"size": len(data), "text": data[:99], "encoding": "base64"}, checks.Skipped},
		"Latin-1":          {object{"size": len(data), "text": latin1(data)}, checks.Pass},
		"cut by the host":  {object{"size": 99, "text": data[:99], "encoding": "base64"}, checks.Fail},
	} {
		entry := recorders[0].entry(decision)
		entry["response"] = object{"status": 200, "headers": headers(checks.Header{{Name: "Content-Type", Value: "application/msgpack"}}), "content": c.content}
		if got := judge(t, entry).Check("invoke.accepted"); got.Status != c.want {
			t.Errorf("%s: %s: %s", name, got.Status, got.Message)
		}
	}

	health, url := recorders[0].entry(live.Exchanges[0]), live.Exchanges[0].Request.URL
	if report := judge(t, plainEntry("GET", url, 503, "loading"), health, plainEntry("GET", url, 304, "")); !report.OK {
		t.Errorf("a host that was starting, and a cached reply: %+v", report.Check("health.reachable"))
	}
	if report := judge(t, health, plainEntry("GET", url, 503, "down")); report.Check("health.reachable").Status != checks.Fail {
		t.Error("a host that went down passed")
	}
	if report := judge(t, plainEntry("GET", url, 0, "")); report.Summary.Fail > 0 || !strings.Contains(report.Error, "no answer") {
		t.Errorf("a blocked request: %+v %s", report.Summary, report.Error)
	}
}

func TestARefusalCountsOnlyWhereTheRequestWasSurelyValid(t *testing.T) {
	live := demo(t, "model-host", "", false).Transcript
	live.ByRole("decision")[2].Response = live.ByRole("refusal-probe")[0].Response
	for i, want := range []checks.Status{checks.Fail, checks.Fail, checks.Pass, checks.Pass, checks.Pass} {
		if got := judge(t, recorders[i].entries(live)...).Check("invoke.accepted"); got.Status != want {
			t.Errorf("%s: %s: %s", recorders[i].name, got.Status, got.Message)
		}
	}
}

func TestAProbeWhoseRequestWasLostIsNoRefusedDecision(t *testing.T) {
	live := demo(t, "model-host", "", false).Transcript
	lossy := recorders[len(recorders)-1]
	report := judge(t, lossy.entry(live.Exchanges[0]), lossy.entry(live.ByRole("refusal-probe")[0]))
	if got := report.Check("invoke.accepted"); got.Status != checks.Skipped {
		t.Errorf("%s: %s", got.Status, got.Message)
	}
}

// The file is Firefox 153's own export, with only its white space removed. It shows no time for the decision.
func TestFirefoxsHAROfAWholeRun(t *testing.T) {
	data, err := os.ReadFile("testdata/firefox.har")
	if err != nil {
		t.Fatal(err)
	}
	result := open(t, data)
	if report := result.Report; report.Summary != (checks.Summary{Pass: 21, Skipped: 1}) || report.Check("invoke.deadline").Status != checks.Skipped {
		t.Errorf("%+v", report)
	}
	if strings.Contains(string(save(t, result)), "example-token-123") {
		t.Error("the bearer was saved")
	}
	expectSameReport(t, result)
}

func TestOtherContractsAreAdoptedFromAForeignHAR(t *testing.T) {
	for _, contract := range protocols.All.Contracts[1:] {
		live := demo(t, contract.Name, "", false)
		entries := recorders[0].entries(live.Transcript)
		for _, s := range live.Transcript.Sockets {
			var messages []object
			for _, f := range s.Frames {
				messages = append(messages, object{"type": map[bool]string{true: "send", false: "receive"}[f.Sent], "opcode": 2, "data": f.Body.Data, "time": float64(f.At.UnixMicro()) / 1e6})
				if f.Text {
					messages[len(messages)-1]["opcode"], messages[len(messages)-1]["data"] = 1, string(f.Body.Data)
				}
			}
			entries = append(entries, object{"request": object{"method": "GET", "url": s.URL}, "response": object{"status": 101}, "_webSocketMessages": messages})
		}
		if report := judge(t, entries...); report.Contract != live.Report.Contract || !report.OK || report.Summary.Pass < live.Report.Summary.Pass/2 {
			t.Errorf("%s was judged as %s: %+v %s", contract.Name, report.Contract, report.Summary, report.Error)
		}
	}
}
