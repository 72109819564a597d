package formats_test

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"strings"
	"testing"
	"time"

	"hostcheck/checks"
	"hostcheck/contract"
	"hostcheck/internal/engine"
	"hostcheck/internal/protocols"
	"hostcheck/web/formats"
)

type junitSuite struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
	Cases    []struct {
		Name    string `xml:"name,attr"`
		Failure *struct {
			Message string `xml:"message,attr"`
			Text    string `xml:",chardata"`
		} `xml:"failure"`
		Output string `xml:"system-out"`
	} `xml:"testcase"`
	Output string `xml:"system-out"`
}

func file(t *testing.T, format string, r *engine.Result) []byte {
	t.Helper()
	part, err := formats.File(format, r)
	if err != nil {
		t.Fatal(err)
	}
	return part.Data
}

func junit(t *testing.T, r *engine.Result) junitSuite {
	t.Helper()
	var parsed struct {
		Suite junitSuite `xml:"testsuite"`
	}
	if err := xml.Unmarshal(file(t, "junit", r), &parsed); err != nil {
		t.Fatal(err)
	}
	return parsed.Suite
}

func demoRun(t *testing.T, fault string, strict bool) *engine.Result {
	t.Helper()
	options := checks.DefaultOptions()
	options.FrameSize, options.Strict = "64x48", strict
	r, err := protocols.All.Demo(t.Context(), engine.Target{Options: options}, fault)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestJUnitFailsExactlyWhenTheCommandDoes(t *testing.T) {
	stopped := demoRun(t, "", false)
	stopped.Report.Error = "the run was cancelled"
	for name, r := range map[string]*engine.Result{
		"sound": demoRun(t, "", true), "warning": demoRun(t, "no-auth", false), "strict warning": demoRun(t, "no-auth", true),
		"failure": demoRun(t, "offsets-miss-zero", false), "advice": demoRun(t, "plan-sideways", true), "error": stopped,
	} {
		suite := junit(t, r)
		if status := min(suite.Failures, 1) + 2*suite.Errors; status != r.Report.ExitStatus() {
			t.Errorf("%s: %d failures and %d errors for the exit status %d", name, suite.Failures, suite.Errors, r.Report.ExitStatus())
		}
		if suite.Tests != len(suite.Cases) || suite.Tests != 21+suite.Errors || suite.Skipped != r.Report.Summary.Skipped {
			t.Errorf("%s: the counts are %+v", name, suite)
		}
		if (name == "advice") != strings.Contains(suite.Output, "ADVICE plan.sideways") ||
			(name == "warning") != strings.HasPrefix(suite.Cases[1].Output, "WARN") {
			t.Errorf("%s: the output is %q and %q", name, suite.Output, suite.Cases[1].Output)
		}
	}
}

// awkwardResult has the same text in every field that may come from outside.
func awkwardResult(text string) *engine.Result {
	finding := checks.Finding{Source: text, Finding: contract.Finding{Level: contract.Fail, Message: text, Fix: text, Code: text}}
	finding.Length = 1
	return &engine.Result{Transcript: &checks.Transcript{URL: text}, Report: &checks.Report{
		Error: text, Dialect: text, Notes: []string{text}, Inputs: []checks.Input{{Name: text, ReadAs: text}},
		Advice: []checks.Advice{{ID: "advice", Message: text, Fix: text}},
		Checks: []checks.Result{
			{ID: "a", Status: checks.Fail, Message: text, RunError: text, Findings: []checks.Finding{finding, finding}},
			{ID: "b", Status: checks.Pass, Message: text}, {ID: "c", Status: checks.Skipped, Message: text},
		},
	}}
}

func TestOutsideTextStaysTextInEveryFile(t *testing.T) {
	const markup = `]]></failure><marquee a="'">&amp;`
	r := awkwardResult(markup + "\x00\x1b[2J\ufffe\xff\r\n````\n# @someone ![x](y)")
	if message := junit(t, r).Cases[0].Failure.Message; !strings.HasPrefix(message, markup+`\x00\x1b[2J\ufffe`) {
		t.Error(message)
	}
	for _, format := range []string{"junit", "html", "markdown"} {
		data := file(t, format, r)
		if bytes.ContainsAny(data, "\x00\x1b\r\ufffe") || format != "markdown" && bytes.Contains(data, []byte("<marquee")) {
			t.Errorf("%s: %s", format, data)
		}
	}
	// A fence ends at a line of at least as many backticks.
	fence := ""
	for line := range strings.Lines(string(file(t, "markdown", r))) {
		line = strings.TrimSpace(line)
		switch {
		case fence == "" && strings.HasPrefix(line, "```"):
			fence = strings.Repeat("`", strings.Count(line, "`"))
		case fence != "" && strings.HasPrefix(line, fence) && strings.Trim(line, "`") == "":
			fence = ""
		case fence == "" && (strings.Contains(line, "marquee") || strings.Contains(line, "someone")):
			t.Errorf("outside a code block: %s", line)
		}
	}
}

func TestMarkdownHasTheFindingAndTheRequest(t *testing.T) {
	text := string(file(t, "markdown", demoRun(t, "nan-waypoint", false)))
	for _, want := range []string{
		"### hostcheck: 1 check failed\n", "**Fail** `invoke.trajectories`", "trajectories[0][40][1] must be a finite number",
		"At decision 1 reply, byte", "--data-binary @decision-1-request.msgpack", "PASS session.close: ",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func TestAnUnknownFormatIsRefused(t *testing.T) {
	if _, err := formats.File("pdf", awkwardResult("")); err == nil {
		t.Error("no error")
	}
}

func TestNoFormatCarriesAHostsControlCharacters(t *testing.T) {
	const active = "\x7f\u0085\u009b\u202e\u2066\u2028"
	r := demoRun(t, "", false)
	r.Report.Notes = []string{"é" + active + "ü"}
	r.Transcript.Exchanges[0].Response.Body.Data = []byte(`{"family": "` + active + `"}`)
	for _, format := range formats.All {
		if data := file(t, format.Name, r); bytes.ContainsAny(data, active) || !bytes.Contains(data, []byte(`\u202e`)) {
			t.Errorf("%s must escape them", format.Name)
		}
	}
	var report checks.Report
	if err := json.Unmarshal(file(t, "json", r), &report); err != nil || report.Notes[0] != r.Report.Notes[0] {
		t.Errorf("read back %q, %v", report.Notes, err)
	}
}

func TestJUnitTimesAWebSocket(t *testing.T) {
	r, start := demoRun(t, "", false), time.Unix(1e9, 0)
	frames := []*checks.Frame{{At: start.Add(time.Second)}, {At: start.Add(2500 * time.Millisecond)}}
	r.Transcript = &checks.Transcript{Sockets: []*checks.Socket{{Started: start, Frames: frames}, {Frames: frames}, {Frames: []*checks.Frame{{}}}}}
	if data := file(t, "junit", r); !bytes.Contains(data, []byte(`time="4.000"`)) {
		t.Errorf("got %.200s", data)
	}
}
