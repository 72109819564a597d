package robot_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/robot"
	"hostcheck/contract/decision"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
	"hostcheck/internal/engine"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/protocols"
)

func check(t *testing.T, inputs ...intake.Input) *engine.Result {
	t.Helper()
	result, err := protocols.All.Check(inputs, "", checks.DefaultOptions(), "")
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func text(name, content string) intake.Input { return intake.Input{Name: name, Data: []byte(content)} }

func request(t *testing.T, name string) intake.Input {
	t.Helper()
	data, err := os.ReadFile("../../contract/policy/testdata/request-" + name + ".msgpack")
	if err != nil {
		t.Fatal(err)
	}
	return intake.Input{Name: "request.msgpack", Data: data}
}

// failures lists the failed checks as "party id".
func failures(report *checks.Report) string {
	var all []string
	for _, result := range report.Checks {
		if result.Status == checks.Fail {
			all = append(all, fmt.Sprint(result.Party, " ", result.ID))
		}
	}
	return strings.Join(all, ", ") + report.Error
}

const (
	info = `{"codebase_version": "v2.1", "robot_type": "arm", "fps": 30, "features": {
	"action": {"dtype": "float32", "shape": [3], "names": ["pan", "lift", "gripper"]},
	"observation.state": {"dtype": "float32", "shape": [3], "names": ["pan", "lift", "gripper"]},
	"observation.images.front": {"dtype": "video", "shape": [48, 64, 3]}}}`
	traceback = "Traceback (most recent call last):\n  File \"/srv/openpi/serving/server.py\", line 6, in infer\n    x\n"
)

func TestSavedRequestsAreTheClientsFault(t *testing.T) {
	for name, want := range map[string]string{
		"float-255": "client picture.range", "image-as-list": "client picture.list", "nan-state": "client state.finite",
	} {
		if report := check(t, request(t, name)).Report; failures(report) != want || report.ExitStatus() != 1 {
			t.Errorf("%s: got %s", name, failures(report))
		}
	}
}

func TestAnExplainedExceptionFailsOneParty(t *testing.T) {
	for exception, want := range map[string]string{
		"KeyError: 'observation/top_image'":               "client state.finite, client request.raised",
		"KeyError: 'joints'":                              "client state.finite, client request.raised",
		"ValueError: assignment destination is read-only": "client state.finite, server server.raised",
		"RuntimeError: CUDA out of memory":                "server openpi.frame.binary, client state.finite",
	} {
		if got := failures(check(t, request(t, "nan-state"), text("reply.txt", traceback+exception+"\n")).Report); got != want {
			t.Errorf("%s: got %s", exception, got)
		}
	}
}

func TestACheckThatAnExceptionEndsIsSkippedForIt(t *testing.T) {
	report := check(t, request(t, "float-255"), text("reply.txt", traceback+"KeyError: 'joints'\n")).Report
	if got := report.Check("openpi.frame.binary"); got.SkipReason != checks.SkipPrerequisite || got.Message != "request.raised failed" {
		t.Errorf("got %+v", got)
	}
}

func TestAKeyOfTheServersOwnIsNotAskedOfTheClient(t *testing.T) {
	reply := strings.Replace(traceback, "    x", `    x = self.config["image_size"]`, 1) + "KeyError: 'image_size'\n"
	report := check(t, request(t, "nan-state"), text("reply.txt", reply)).Report
	if got := failures(report); got != "server openpi.frame.binary, client state.finite" || report.Summary.Warn > 0 {
		t.Errorf("got %s, %+v", got, report.Summary)
	}
}

func TestADescriptionAsUsersSaveIt(t *testing.T) {
	utf16 := "\xff\xfe"
	for _, letter := range info {
		utf16 += string(letter) + "\x00"
	}
	for _, variant := range []string{info, "\ufeff" + info, "\n" + strings.ReplaceAll(info, "\n", "\r\n") + "\r\n", utf16,
		"(lerobot) me@box:~/cubes$ cat meta/info.json\n" + info + "(lerobot) me@box:~/cubes$ ",
		"PS C:\\cubes> type meta\\info.json\r\n" + info + "\r\nPS C:\\cubes>",
		info + "\n$ ", "Our dataset:\n\n```json\n" + info + "\n```\nThanks!", "```" + info + "```",
	} {
		report := check(t, text("paste", variant)).Report
		if !report.OK || len(report.Checks) != 1 || !strings.Contains(report.Checks[0].Message, "arm: 1 camera, a state of 3") {
			t.Errorf("%.20q: %+v", variant, report)
		}
	}
	cut := check(t, text("info.json", info[:90])).Report
	if !strings.HasPrefix(cut.Error, "info.json: cut short") || cut.Summary.Fail > 0 {
		t.Errorf("got %s", failures(cut))
	}
}

func TestOnePasteMayHoldSeveralDescriptions(t *testing.T) {
	const episode = `{"episode_index": %d, "stats": {"action": {"min": [%d, 0, 0], "max": [9, 9, 9]}}}` + "\n"
	paste := "$ cat info.json\n" + info + "\n$ cat episodes_stats.jsonl\n" + fmt.Sprintf(episode, 0, -1) + fmt.Sprintf(episode, 1, -5) + "$ "
	if report := check(t, text("paste", paste)).Report; !strings.Contains(strings.Join(report.Notes, " "), "pan (-5 to 9)") {
		t.Errorf("got %s, %v", failures(report), report.Notes)
	}
}

func TestShapesThatDoNotBroadcastWithNoRobot(t *testing.T) {
	sent := intake.Input{Name: "request.msgpack", Data: wire.Encode(wire.Msgpack, spec.OpenPI.WriteObservation(decision.Observation{
		Vectors: []decision.Vector{{Key: decision.Key{"observation/state"}, Numbers: decision.Float32(make([]float64, 6), 6)}},
		Texts:   []decision.Text{{Key: decision.Key{"prompt"}, Text: "lift"}},
	}))}
	for shapes, want := range map[string]string{
		"(6,) (8,)":    "client request.raised",
		"(6,) (32,)":   "hostcheck cannot tell",
		"(7,) (8,)":    "hostcheck cannot tell",
		"(10,7) (32,)": "server openpi.frame.binary",
	} {
		reply := text("reply.txt", traceback+"ValueError: operands could not be broadcast together with shapes "+shapes+"\n")
		if got, _, _ := strings.Cut(failures(check(t, sent, reply).Report), " whose"); got != want {
			t.Errorf("%s: got %s", shapes, got)
		}
	}
}

func TestASavedRunKeepsItsRobot(t *testing.T) {
	first := check(t, text("info.json", info), request(t, "float-255"))
	const want = "client picture.range, client state.width"
	if got := failures(first.Report); got != want || !strings.Contains(strings.Join(first.Report.Notes, " "), "by its name") {
		t.Fatalf("got %s, %v", got, first.Report.Notes)
	}
	var saved bytes.Buffer
	if err := first.WriteHAR(&saved); err != nil {
		t.Fatal(err)
	}
	if got := failures(check(t, text("run.har", saved.String())).Report); got != want {
		t.Errorf("opened again: %s", got)
	}
}

func TestALiveRunFindsTheKeysOfItsPolicy(t *testing.T) {
	options := checks.DefaultOptions()
	joints := func(n int) string { return `{"joints": [{}` + strings.Repeat(",{}", n-1) + `]}` }
	state := strings.Replace(joints(8), "{", `{"key": "observation.state", `, 1)
	options.Set(robot.Option, json.RawMessage(`{"hostcheckRobot": 1, "cameras": [{"key": "top"}], "state": [`+state+`], "action": `+joints(7)+`}`))
	result, err := protocols.All.Demo(t.Context(), engine.Target{Contract: "openpi", Options: options}, "")
	if err != nil {
		t.Fatal(err)
	}
	report := result.Report
	if !report.OK || report.Summary.Warn > 0 || report.Check("actions.width").Status != checks.Pass {
		t.Errorf("got %s, %+v", failures(report), report.Summary)
	}
	if notes := strings.Join(report.Notes, " "); !strings.Contains(notes, "the policy asked for") {
		t.Errorf("got the notes %s", notes)
	}
}
