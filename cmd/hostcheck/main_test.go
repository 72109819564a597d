package main

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/internal/protocols"
)

type environment map[string]string

func (e environment) run(t *testing.T, stdin string, args ...string) (status int, stdout, stderr string) {
	t.Helper()
	var out, err strings.Builder
	status = console{strings.NewReader(stdin), &out, &err, func(name string) string { return e[name] }}.run(t.Context(), args)
	return status, out.String(), err.String()
}

// serve runs `hostcheck reference-host` for the length of a test, and returns its URL.
func (e environment) serve(t *testing.T, args ...string) string {
	t.Helper()
	ctx, stop := context.WithCancel(context.WithoutCancel(t.Context()))
	t.Cleanup(stop)
	reader, writer := io.Pipe()
	go func() {
		console{nil, writer, writer, func(name string) string { return e[name] }}.run(ctx, append([]string{"reference-host", "--port", "0"}, args...))
		writer.Close()
	}()
	line, _ := bufio.NewReader(reader).ReadString('\n')
	go func() { _, _ = io.Copy(io.Discard, reader) }()
	return regexp.MustCompile(`http://\S+`).FindString(line)
}

func write(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func example(file string) string {
	for _, e := range protocols.All.Contracts[0].Reference.Examples() {
		if e.File == file {
			return string(e.Data)
		}
	}
	panic(file)
}

func TestALiveRunPrintsALineForEachCheck(t *testing.T) {
	var none environment
	status, out, err := none.run(t, "", "--url", none.serve(t))
	lines := strings.Split(strings.TrimSpace(out), "\n")
	if status != 0 || err != "" || len(lines) != 23 || strings.Contains(out, "\x1b") {
		t.Fatalf("status %d\n%s%s", status, out, err)
	}
	if lines[0] != "PASS health.reachable: GET /healthz answered with a JSON object" ||
		!strings.HasPrefix(lines[21], "NOTE the times of 3 decisions: first ") ||
		lines[22] != "PASS: simforge.model-host/v1, 0 failed, 0 warnings, 21 passed" {
		t.Errorf("got\n%s", out)
	}
	status, out, _ = none.run(t, "", "--url", none.serve(t, "--fault", "offsets-miss-zero"))
	for _, want := range []string{
		"\nFAIL health.observation: capabilities.observation.frameHistoryOffsetsS must end at 0, not -0.1: the newest frame is the decision instant\n",
		"\n     The run would end with observation_contract_invalid.\n",
		"\nSKIP session.open: the declaration failed; the episode would refuse the run before opening a session\n",
		"\nFAIL: simforge.model-host/v1, 1 failed, 0 warnings, 7 passed\n",
	} {
		if status != 1 || !strings.Contains(out, want) {
			t.Errorf("status %d, and no %q in\n%s", status, want, out)
		}
	}
}

func TestAGivenCountOfDecisionsHoldsThoughItIsTheDefault(t *testing.T) {
	var none environment
	host, recording := none.serve(t), filepath.Join(t.TempDir(), "five.har")
	for _, test := range []struct{ flags, want string }{
		{"--decisions 5 --har " + recording, "5"},
		{"--replay " + recording, "5"},
		{"--replay " + recording + " --decisions 3", "3"},
		{"--clients 2", "50"},
		{"--clients 2 --decisions 3", "3"},
		{"--for 1h --decisions 3", "3"},
	} {
		status, out, err := none.run(t, "", append(strings.Fields(test.flags), "--url", host, "--frame-size", "16x9")...)
		if status != 0 || !strings.Contains(out, "the times of "+test.want+" decisions") {
			t.Errorf("%s: status %d\n%s%s", test.flags, status, out, err)
		}
	}
}

func TestWhereTheTokenComesFrom(t *testing.T) {
	const token = "the-right-token"
	url := environment{"SIMFORGE_MODEL_HOST_TOKEN": token}.serve(t)
	for name, c := range map[string]struct {
		env    environment
		args   []string
		status int
		want   string
	}{
		"default":     {environment{"SIMFORGE_MODEL_HOST_TOKEN": token}, nil, 0, "21 passed"},
		"--token-env": {environment{"OTHER": token}, []string{"--token-env", "OTHER"}, 0, "21 passed"},
		"a file":      {nil, []string{"--token-file", write(t, "token", "\ufeff"+token+"\r\n")}, 0, "21 passed"},
		"unset":       {nil, nil, 1, "placeholder"},
		"wrong":       {environment{"SIMFORGE_MODEL_HOST_TOKEN": "another"}, nil, 1, "model_host_unauthorized"},
		"as a path":   {nil, []string{"--token-file", token}, 2, "--token-file cannot be read"},
		"as a flag":   {nil, []string{"--token=" + token}, 2, "there is no flag --token"},
	} {
		status, out, err := c.env.run(t, "", append(c.args, "--url", url, "--frame-size", "16x16")...)
		if status != c.status || !strings.Contains(out+err, c.want) || strings.Contains(out+err, token) {
			t.Errorf("%s: status %d\n%s%s", name, status, out, err)
		}
	}
}

func TestExitStatus(t *testing.T) {
	sound, answer := write(t, "healthz.json", example("healthz.json")), write(t, "answer", example("answer.msgpack"))
	warning := write(t, "null.json", strings.Replace(example("healthz.json"), "6.4", "null", 1))
	rigged := write(t, "rigged.json", strings.Replace(example("healthz.json"), `"observation"`, `"rig": {"definition": {"a": 1}}, "observation"`, 1))
	for _, c := range []struct {
		args   []string
		status int
		want   string
	}{
		{[]string{"--healthz-file", sound}, 0, "partial verdict"},
		{[]string{"--answer-file", answer, "--answer-file", answer, "--healthz-file", sound}, 0, "PASS invoke.samples"},
		{[]string{answer, "-"}, 0, "PASS invoke.samples"},
		{[]string{warning}, 0, "WARN health.horizon"},
		{[]string{warning, "--strict"}, 1, "FAIL: simforge.model-host/v1, 0 failed, 1 warnings"},
		{[]string{"--replan-every=2", "--", sound}, 1, "healthz.json:11:48"},
		{[]string{sound, "--camera-ids", "0, 1,2"}, 0, "WARN health.cameras"},
		{[]string{answer, "--ego-speed", "20"}, 0, "ADVICE plan.rate"},
		{[]string{answer, "--ego-speed", "20,5"}, 0, "at 20.5 m/s"},
		{[]string{answer, "--ego-speed", "2,0,5"}, 2, "give a speed in m/s"},
		{[]string{answer, "--close-wait", "30"}, 2, "with its unit"},
		{[]string{rigged, "--rig", write(t, "rig", "\ufeff{\"a\": 1.0}")}, 0, "equals --rig"},
		{[]string{rigged, "--rig", write(t, "rig", `{"a": 2}`)}, 1, "model_rig_mismatch"},
		{[]string{"--healthz-file", write(t, "empty", "")}, 1, "FAIL health.shape"},
		{[]string{"--answer-file", write(t, "cut", example("answer.msgpack")[:99])}, 1, "FAIL invoke.accepted"},
		{[]string{"--help"}, 0, "Usage:"},
		{[]string{"--version"}, 0, "hostcheck 0."},
		{[]string{"reference-host", "--faults"}, 0, "nan-waypoint"},

		{nil, 2, "give --url"},
		{[]string{"--url", "h.invalid", sound}, 2, "not both"},
		{[]string{"http://h.invalid"}, 2, "put --url before it"},
		{[]string{"--url", "ftp://h.invalid"}, 2, "http or https"},
		{[]string{"--healthz-file", "no-such-file"}, 2, "no-such-file"},
		{[]string{sound, "--rig", answer}, 2, "--rig is not JSON"},
		{[]string{sound, "--rig", write(t, "empty", "")}, 2, "--rig is not JSON"},
		{[]string{sound, "--decisions", "0"}, 2, "--decisions must be from 1"},
		{[]string{sound, "--deadline-ms", "soon"}, 2, "--deadline-ms: it is not a whole number"},
		{[]string{sound, "--frame-size", "1080p"}, 2, "--frame-size must be WxH"},
		{[]string{sound, "--camera-ids", "front"}, 2, "camera indices"},
		{[]string{sound, "--ego-speed", "NaN"}, 2, "--ego-speed"},
		{[]string{sound, "--contract", "other"}, 2, "choose one of model-host"},
		{[]string{sound, "--write-profile", write(t, "robot.json", "")}, 2, "this run has no robot"},
		{[]string{write(t, "info.json", `{"codebase_version": "v1.6", "features": {}}`), "--write-profile", write(t, "robot.json", "")}, 2, "nothing was written"},
		{[]string{sound, "--url"}, 2, "--url"},
		{[]string{"reference-host", "--fault", "other"}, 2, "nan-waypoint"},
	} {
		status, out, err := environment{}.run(t, example("healthz.json"), c.args...)
		if status == exitMisuse {
			out = err
		}
		if status != c.status || !strings.Contains(out, c.want) {
			t.Errorf("%q: status %d\n%s%s", c.args, status, out, err)
		}
	}
}

func TestTheJSONReport(t *testing.T) {
	text := example("healthz-broken.json")
	_, out, _ := environment{}.run(t, text, "--json", "-")
	var report checks.Report
	if err := json.Unmarshal([]byte(out), &report); err != nil {
		t.Fatal(err)
	}
	if report.Schema != "simforge.model-host-conformance/v1" || report.OK || report.Complete || len(report.Checks) != 21 ||
		report.Summary != (checks.Summary{Pass: 4, Fail: 2, Skipped: 15}) || report.Advice[0].ID != "key.near_miss" || report.Tool.Name != "hostcheck" {
		t.Errorf("got %s", out)
	}
	f := report.Check("health.observation").Findings[0]
	if f.Source != "stdin" || f.Path != "capabilities.observation.frameHistoryOffsetsS[3]" || text[f.Offset:f.End()] != "-0.1" {
		t.Errorf("got %+v", f)
	}
	if strings.Contains(out, "null") {
		t.Error("lists must be empty, not null")
	}
}

func TestHostTextCannotDriveTheTerminal(t *testing.T) {
	hostile := `{"ok": false, "error": {"code": "\u001b[2J\nPASS: forged", "message": "\u009b31m\u202e\r"}}`
	_, out, err := environment{}.run(t, hostile, "--answer-file", "-", "--answer-file", write(t, "a\x1b[31m\nPASS", hostile))
	if strings.ContainsAny(out+err, "\x1b\u009b\u202e\r") || strings.Contains(out, "\nPASS") || !strings.Contains(out, `\x1b[2J\nPASS: forged`) {
		t.Errorf("got %q", out+err)
	}
}

func TestAPortInUseIsNamed(t *testing.T) {
	var none environment
	_, port, _ := net.SplitHostPort(strings.TrimPrefix(none.serve(t), "http://"))
	if status, _, err := none.run(t, "", "reference-host", "--port", port); status != 2 || !strings.Contains(err, port+" is in use") {
		t.Errorf("status %d: %s", status, err)
	}
}

func TestEveryFlagIsInTheUsageAndTheManual(t *testing.T) {
	manual, err := os.ReadFile("../../docs/command.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, flag := range regexp.MustCompile(`--[a-z][a-z-]+`).FindAllString(usage(), -1) {
		_, _, asCheck := environment{}.run(t, "", flag+"=", "--=")
		_, _, asHost := environment{}.run(t, "", "reference-host", flag+"=", "--=")
		_, _, asWatch := environment{}.run(t, "", "watch", flag+"=", "--=")
		unknown := strings.Contains(asCheck, "no flag") && strings.Contains(asHost, "no flag") && strings.Contains(asWatch, "no flag")
		if unknown || !strings.Contains(string(manual), "`"+flag) {
			t.Errorf("%s is in the usage, but not in the program or not in the manual", flag)
		}
	}
}
