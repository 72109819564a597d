package intake_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"hostcheck/checks"
	"hostcheck/checks/modelhost"
	"hostcheck/internal/evidence/intake"
)

func TestEveryExpectedRowHolds(t *testing.T) {
	rows := strings.Split(strings.TrimSpace(string(load(t, "testdata/inputs/expected.tsv").Data)), "\n")[1:]
	for _, row := range rows {
		cells := strings.Split(row, "\t")
		file, exit, pairs, words := cells[0], cells[2], strings.Fields(strings.Trim(cells[3], "-")), cells[4]
		t.Run(file, func(t *testing.T) {
			report := check(t, load(t, "testdata/inputs/"+file)).Report
			if !strings.Contains(exit, fmt.Sprint(report.ExitStatus())) {
				t.Errorf("exit %d, want %s: %s", report.ExitStatus(), exit, faults(report))
			}
			for _, pair := range pairs {
				if id, status, _ := strings.Cut(pair, "="); string(report.Check(id).Status) != status {
					t.Errorf("%s is %s, want %s", id, report.Check(id).Status, status)
				}
			}
			said := report.Error
			for _, result := range report.Checks {
				if result.Status == checks.Fail && words == "-" && !slices.Contains(pairs, result.ID+"=fail") {
					t.Errorf("%s failed: %s", result.ID, result.Message)
				}
			}
			for _, f := range findings(report) {
				said += f.Message + f.Fix
			}
			if words != "-" && !regexp.MustCompile("(?i)"+words).MatchString(said) {
				t.Errorf("the cause is not named in %q", said)
			}
		})
	}
}

func TestEveryToolsOutputGetsTheFindingsOfTheCleanBytes(t *testing.T) {
	messages := func(report *checks.Report) (all []string) {
		for _, f := range findings(report) {
			all = append(all, f.Message)
		}
		return all
	}
	for _, path := range glob(t, "tools/*--*") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			name, _, _ := strings.Cut(filepath.Base(path), "--")
			clean := load(t, glob(t, "tools/"+name+".*")[0])
			result, want := check(t, load(t, path)), messages(check(t, clean).Report)
			if got := messages(result.Report); result.Report.Error != "" || len(want) == 0 || !slices.Equal(got, want) {
				t.Errorf("got %q %s\nwant %q", got, result.Report.Error, want)
			}
			if len(result.Report.Inputs) != 1 {
				t.Errorf("the report does not say how it read the input: %v", result.Report.Inputs)
			}
			if body := result.Transcript.Bodies()[0]; name != "declaration" && !body.Printed && !bytes.Equal(body.Data, clean.Data) {
				t.Errorf("the bytes differ:\n%x\n%x", body.Data, clean.Data)
			}
		})
	}
}

func TestHowAnEditorOrATerminalRespacesTextChangesNoVerdict(t *testing.T) {
	for _, path := range slices.Concat(glob(t, "inputs/[ah]*"), glob(t, "tools/[ad]*")) {
		input := load(t, path)
		text := regexp.MustCompile("\r+\n").ReplaceAllString(string(input.Data), "\n")
		if !utf8.ValidString(text) || strings.HasPrefix(text, "\ufeff") || strings.Contains(path, "chunks") {
			continue
		}
		want := faults(check(t, input).Report)
		for name, changed := range map[string]string{
			"LF":          text,
			"CRLF":        strings.ReplaceAll(text, "\n", "\r\n"),
			"CR":          strings.ReplaceAll(text, "\n", "\r"),
			"padded":      strings.ReplaceAll(text, "\n", "   \n"),
			"indented":    "    " + strings.ReplaceAll(text, "\n", "\n    "),
			"blank lines": "\n\n" + text + "\n\n",
			"no last end": strings.TrimSpace(text),
			"BOM":         "\ufeff" + text,
			"fenced":      "Here:\n````\n" + text + "\n````\n",
		} {
			if got := faults(paste(t, changed)); got != want {
				t.Errorf("%s, %s: %s", path, name, got)
			}
		}
	}
}

func TestFindingsPointIntoTheTextAsPasted(t *testing.T) {
	for _, c := range []struct {
		file, check, text string
		line, column      int
	}{
		{"inputs/healthz-curl-i.txt", "health.horizon", `"6.4"`, 8, 199},
		{"inputs/healthz-jq-color.txt", "health.shape", `"alpamayo_4cam"`, 2, 54},
		{"inputs/healthz-utf16le-crlf.json", "health.samples", "3\x00", 6, 14},
		{"inputs/healthz-httpie-v.txt", "health.observation", "0.1", 36, 26},
		{"inputs/answer-print-unpackb.txt", "invoke.trajectories", "nan", 1, 0},
		{"inputs/answer-print-content.txt", "invoke.cadence", `\xca=\xcc\xcc\xcd`, 1, 0},
		{"tools/answer--hex-spaced.txt", "invoke.cadence", "cb 3f d0 00 00 00 00 00 00", 1, 0},
		{"tools/answer--float64.txt", "invoke.cadence", "np.float64(0.25)", 1, 0},
		{"tools/declaration--curl-sv-utf16be.txt", "health.samples", "\x000", 0, 0},
		{"tools/declaration--fences-colour-curl.md", "health.samples", "0", 0, 0},
	} {
		input := load(t, "testdata/"+c.file)
		f := check(t, input).Report.Check(c.check).Findings[0]
		if got := string(input.Data[f.Offset:f.End()]); got != c.text || c.line > 0 && f.Line != c.line || c.column > 0 && f.Column != c.column {
			t.Errorf("%s: %q at %d:%d, want %q at %d:%d", c.file, got, f.Line, f.Column, c.text, c.line, c.column)
		}
	}
}

func TestAFixedRoleReadsTheSameForms(t *testing.T) {
	for role, patterns := range map[string][]string{
		modelhost.RoleDeclaration: {"inputs/healthz-*", "tools/declaration*", "inputs/run-*"},
		modelhost.RoleAnswer:      {"inputs/answer-*", "tools/answer*", "inputs/run-*"},
	} {
		for _, path := range slices.Concat(glob(t, patterns[0]), glob(t, patterns[1]), glob(t, patterns[2])) {
			input := load(t, path)
			want := asJSON(t, check(t, input).Report)
			input.Role = role
			if asJSON(t, check(t, input).Report) != want {
				t.Errorf("%s as %s: %s", path, role, faults(check(t, input).Report))
			}
		}
	}
}

func TestAFixedRoleFailsOtherContentWithOneFinding(t *testing.T) {
	for _, c := range []struct{ role, others, checks string }{
		{modelhost.RoleDeclaration, "answer*", "health.shape=fail"},
		{modelhost.RoleAnswer, "[hd]e*", "invoke.accepted=fail"},
	} {
		for _, path := range slices.Concat(glob(t, "*/wrong-*"), glob(t, "*/"+c.others)) {
			input := load(t, path)
			input.Role = c.role
			if strings.HasSuffix(path, "wrong-gzip.bin") && c.role == modelhost.RoleAnswer {
				continue // it is an answer
			}
			if report := check(t, input).Report; faults(report) != c.checks || len(findings(report)) != 1 || findings(report)[0].Fix == "" {
				t.Errorf("%s as %s: %s, with %d findings", path, c.role, faults(report), len(findings(report)))
			}
		}
	}
}

func TestASavedInputReopensWithTheSameReportAndNoSecret(t *testing.T) {
	for _, path := range glob(t, "*/*") {
		for _, role := range []string{"", modelhost.RoleDeclaration, modelhost.RoleAnswer} {
			input := load(t, path)
			input.Role = role
			if strings.HasSuffix(path, "README.md") {
				continue
			}
			first := check(t, input)
			var saved bytes.Buffer
			if err := first.WriteHAR(&saved); err != nil {
				t.Fatal(err)
			}
			want := asJSON(t, first.Report)
			if got := asJSON(t, check(t, intake.Input{Name: "run.har", Data: saved.Bytes()}).Report); got != want {
				t.Errorf("%s as %q:\n got %s\nwant %s", path, role, got, want)
			}
			outputs := []string{want, saved.String()}
			for _, body := range first.Transcript.Bodies() {
				outputs = append(outputs, string(body.Data), string(body.Source.Data))
			}
			for i, output := range outputs {
				if text := strings.ReplaceAll(output, "\x00", ""); strings.Contains(text, token) || strings.Contains(text, cookie) {
					t.Errorf("%s as %q: output %d holds a secret", path, role, i)
				}
			}
		}
	}
}
