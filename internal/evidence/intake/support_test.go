package intake_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/internal/engine"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/protocols"
)

const (
	token  = "example-token-123"
	cookie = "cookie-value-456"

	sound   = `{"ok": true, "family": "a", "camera_profile": "alpamayo-4cam", "capabilities": {"observation": {"frameHistoryOffsetsS": [-0.1, 0]}}}`
	printed = `{'ok': True, 'trajectories': [[[0.5, 0.0], [1.0, 0.0]]], 'reasoning': ['go']}`
)

func load(t testing.TB, path string) intake.Input {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return intake.Input{Name: "input", Data: data}
}

func glob(t testing.TB, pattern string) []string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join("testdata", pattern))
	if len(paths) == 0 {
		t.Fatalf("no file matches %s", pattern)
	}
	return paths
}

func check(t testing.TB, inputs ...intake.Input) *engine.Result {
	t.Helper()
	result, err := protocols.All.Check(inputs, "", checks.DefaultOptions(), "")
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func paste(t testing.TB, text string) *checks.Report {
	t.Helper()
	return check(t, intake.Input{Name: "paste", Data: []byte(text)}).Report
}

func findings(report *checks.Report) (all []checks.Finding) {
	for _, result := range report.Checks {
		all = append(all, result.Findings...)
	}
	return all
}

// faults lists the checks that failed or warned, or gives the error.
func faults(report *checks.Report) string {
	if report.Error != "" {
		return "error: " + report.Error
	}
	var all []string
	for _, result := range report.Checks {
		if result.Status == checks.Fail || result.Status == checks.Warn {
			all = append(all, result.ID+"="+string(result.Status))
		}
	}
	return strings.Join(all, " ")
}

func asJSON(t testing.TB, value any) string {
	t.Helper()
	data, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
