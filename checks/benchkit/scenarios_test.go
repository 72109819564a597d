package benchkit_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"hostcheck/checks"
)

var update = flag.Bool("update", false, "rewrite the expected lines in testdata/scenarios")

// scenarios plays each line of a file that is neither indented nor a comment,
// and wants the indented lines below it. A scenario is clauses with "; " between
// them. After " ? " it may name more to show than the findings: see [outline].
func scenarios(t *testing.T, name string, play func(t *testing.T, clauses, asked []string) []string) {
	path := "testdata/scenarios/" + name + ".txt"
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var rewritten strings.Builder
	for rest := slices.Collect(strings.Lines(string(data))); len(rest) > 0; {
		head, want, got := rest[0], "", ""
		for rest = rest[1:]; len(rest) > 0 && rest[0][0] == '\t'; rest = rest[1:] {
			want += rest[0]
		}
		if head[0] != '#' && head != "\n" {
			clauses, asked, _ := strings.Cut(strings.TrimSpace(head), " ? ")
			for _, text := range play(t, strings.Split(clauses, "; "), strings.Fields(asked)) {
				got += "\t" + text + "\n"
			}
		}
		if rewritten.WriteString(head + got); got != want && !*update {
			t.Errorf("%s: %sgot:\n%swant:\n%s", path, head, got, want)
		}
	}
	if *update {
		if err := os.WriteFile(path, []byte(rewritten.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// outline words a report's error, findings and advice. asked may add checks by
// their ids, "all" of them, the "fixes", the "evidence" of those checks, and the "notes".
func outline(report *checks.Report, asked []string) (lines []string) {
	wants := func(word string) bool { return slices.Contains(asked, word) }
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	if report.Error != "" {
		add("error: %s", report.Error)
	}
	for _, result := range report.Checks {
		for _, f := range result.Findings {
			if add("%s %s [%s]: %s", f.Level, result.ID, f.Source, f.Message); wants("fixes") {
				add("  %s", f.Fix)
			}
		}
		if len(result.Findings) == 0 && (wants(result.ID) || wants("all")) {
			add("%s", verdict(result))
		}
		if wants(result.ID) && wants("evidence") {
			add("  from %s", strings.Join(result.Evidence, ", "))
		}
	}
	for _, advice := range report.Advice {
		add("advice %s: %s", advice.ID, advice.Message)
	}
	for _, note := range report.Notes {
		if wants("notes") {
			add("note: %s", note)
		}
	}
	return lines
}

func verdict(result checks.Result) string {
	if result.Status == checks.Skipped {
		return fmt.Sprintf("skip %s (%s): %s", result.ID, result.SkipReason, result.Message)
	}
	return fmt.Sprintf("%s %s: %s", result.Status, result.ID, result.Message)
}
