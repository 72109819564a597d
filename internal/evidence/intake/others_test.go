package intake_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/protocols"
)

func TestJSONOfAnotherKindIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		`{"architectures": ["A"], "model_type": "a", "action_horizon": 16, "action_dim": 32}`: "config.json",
		`{"action_dim": 32, "action_horizon": 50, "paligemma_variant": "a"}`:                  "config.json",
		`{"name": "a", "version": "1.0.0"}`:                                                   "none of the keys",
		`{"type": "act", "input_features": {}, "output_features": {}}`:                        "config.json",
		"$ cat package.json\n" + `{"name": "a", "scripts": {}}`:                               "package.json",
		`{"name": "a", "version": "1.0.0", "license": "MIT"}`:                                 "none of the keys",
		`[{"id": 1}, {"id": 2}, {"id": 3}]`:                                                   "none of the keys",
		asJSON(t, paste(t, sound)):                                                            "a report",
	} {
		report := paste(t, text)
		if !strings.Contains(report.Error, want) || report.Summary.Fail > 0 || report.ExitStatus() != 2 {
			t.Errorf("%.80s: %s", text, faults(report))
		}
	}
}

func TestADescriptionPastedWithItsPromptIsRead(t *testing.T) {
	const stats = `{"mean": [0.5], "std": [1.5]}`
	for _, text := range []string{
		`{"codebase_version": "v3.0", "fps": 10, "features": {"action": {"dtype": "float32", "shape": [2]}}}`,
		`{"action": ` + stats + `}`,
		`{"norm_stats": {"actions": ` + stats + `}}`,
		`{"kitchen": {"action": ` + stats + `}}`,
		`{"state": {"arm": {"start": 0, "end": 2}}}`,
	} {
		report := paste(t, "$ cat a.json\n"+text)
		if !report.OK || !strings.Contains(report.Check("robot.description").Message, "description of a robot") {
			t.Errorf("%.80s: %s", text, faults(report))
		}
	}
}

func TestABrokenDeclarationIsNotTakenForOtherJSON(t *testing.T) {
	for _, text := range []string{
		`{"status": "healthy", "model": "a", "device": "cuda"}`,
		`{"family": "a", "name": "b", "version": 1}`,
		`{"cameraProfile": "alpamayo-4cam", "name": "b", "version": 1}`,
		`{"ok": true, "architectures": ["A"], "model_type": "a"}`,
		`{"data": ` + sound + `, "code": 0, "message": ""}`,
		`{"model": "a"}`,
		"$ curl h:1/healthz\n" + `{"architectures": ["A"], "a": 1, "b": 2}`,
	} {
		if got := faults(paste(t, text)); !strings.HasPrefix(got, "health.shape=fail") {
			t.Errorf("%s: %s", text, got)
		}
	}
}

func TestAReplyThatCarriesStatisticsIsStillJudged(t *testing.T) {
	report := paste(t, `{'actions': array([[0.5]]), 'policy_timing': {'infer_ms': 1.0}, 'spread': {'mean': [0.5], 'std': [0.1]}}`)
	if report.Error != "" || report.Summary.Pass == 0 {
		t.Error(faults(report))
	}
}

func TestNobodyIsToldToCaptureAFrameWithCurl(t *testing.T) {
	for _, c := range []struct{ contract, text, want string }{
		{"", `{'actions': array([[0.1, ..., 0.2]])}`, "ws.recv()"},
		{"", `b'\x81\xa7actions\x84...'`, "ws.recv()"},
		{"", "$ websocat ws://h:1\n$ ", "ws.recv()"},
		{"openpi", "", "ws.recv()"},
		{"loongforge", "\x93NUMPY", "ws.recv()"},
		{"openpi", "\xc1\xff\x00", "ws.recv()"},
		{"", `{'ok': True, 'trajectories': [[...]]}`, "curl -o"},
	} {
		result, err := protocols.All.Check([]intake.Input{{Name: "a", Data: []byte(c.text)}}, c.contract, checks.DefaultOptions(), "")
		if err != nil {
			t.Fatal(err)
		}
		if said := result.Report.Error; !strings.Contains(said, c.want) || strings.Contains(said, "curl") != (c.want == "curl -o") {
			t.Errorf("%q: %s", c.text, said)
		}
	}
}

func TestASavedRunWithItsOwnSourcesGivesEachFindingOnce(t *testing.T) {
	for _, path := range slices.Concat(glob(t, "inputs/[ahr]*"), glob(t, "tools/*session*")) {
		source := load(t, path)
		alone := check(t, source)
		var saved bytes.Buffer
		if err := alone.WriteHAR(&saved); err != nil {
			t.Fatal(err)
		}
		run := intake.Input{Name: "run.har", Data: saved.Bytes()}
		for _, inputs := range [][]intake.Input{{source, run}, {run, source}} {
			if got := check(t, inputs...).Report; asJSON(t, got.Checks) != asJSON(t, alone.Report.Checks) {
				t.Errorf("%s: %d findings, want %d", path, len(findings(got)), len(findings(alone.Report)))
			}
		}
		other := intake.Input{Name: "other", Data: []byte(strings.Replace(sound, `"a"`, `""`, 1))}
		if got := check(t, run, other).Report; got.Check("health.shape").Status != checks.Fail {
			t.Errorf("%s: a file that the run does not hold was dropped", path)
		}
	}
}
