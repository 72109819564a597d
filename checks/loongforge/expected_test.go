package loongforge_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"hostcheck/checks"
)

var update = flag.Bool("update", false, "rewrite testdata/expected; read the difference before you commit it")

var randomID = regexp.MustCompile(`hostcheck-[0-9a-f]{16}`)

// expectText compares text with a file of testdata/expected.
func expectText(t *testing.T, name, text string) {
	t.Helper()
	path := filepath.Join("testdata", "expected", name+".txt")
	text = randomID.ReplaceAllString(text, "hostcheck-ID")
	if *update {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	got, heading := strings.Split(text+"(the end)", "\n"), ""
	for i, line := range strings.Split(string(want)+"(the end)", "\n") {
		if got[i] != line {
			t.Fatalf("%s:%d, under %q (-update rewrites it)\n got: %s\nwant: %s", path, i+1, heading, got[i], line)
		}
		if strings.HasPrefix(line, "#") {
			heading = line
		}
	}
}

// verdict words a report's error, advice and findings, and the passes and skips that show picks.
func verdict(title string, report *checks.Report, show func(checks.Result) bool) string {
	var text strings.Builder
	fmt.Fprintf(&text, "# %s\n", title)
	if report.Error != "" {
		fmt.Fprintf(&text, "error: %s\n", report.Error)
	}
	for _, advice := range wireAdvice(report) {
		fmt.Fprintf(&text, "advice %s: %s\n", advice.ID, advice.Message)
	}
	var causes []string
	skipped := map[string][]string{}
	for _, r := range report.Checks {
		_, id, _ := strings.Cut(r.ID, ".")
		switch {
		case !show(r):
		case r.Status == checks.Skipped:
			cause := fmt.Sprintf("%s, %s", r.SkipReason, r.Message)
			if skipped[cause] = append(skipped[cause], id); !slices.Contains(causes, cause) {
				causes = append(causes, cause)
			}
		case r.Status == checks.Pass:
			fmt.Fprintf(&text, "pass %s: %s [%s]\n", id, r.Message, abridged(r.Evidence))
		}
		for _, f := range r.Findings {
			fmt.Fprintf(&text, "%s %s, %s %d+%d: %s\n    %s\n", f.Level, id, f.Source, f.Offset, f.Length, f.Message, f.Fix)
		}
		if r.Omitted > 0 {
			fmt.Fprintf(&text, "    and %d more\n", r.Omitted)
		}
	}
	for _, cause := range causes {
		fmt.Fprintf(&text, "skip (%s): %s\n", cause, abridged(skipped[cause]))
	}
	return text.String() + "\n"
}

// scene is a report, and the checks whose passes and skips matter in it, without their prefix.
type scene struct {
	title  string
	report *checks.Report
	shown  string
}

func expectScenes(t *testing.T, name string, scenes []scene) {
	t.Helper()
	text := ""
	for _, s := range scenes {
		text += verdict(s.title, s.report, func(r checks.Result) bool {
			_, id, _ := strings.Cut(r.ID, ".")
			return slices.Contains(strings.Fields(s.shown), id)
		})
	}
	expectText(t, name, text)
}

func abridged(names []string) string {
	if len(names) > 4 {
		return fmt.Sprintf("%s to %s, %d in all", names[0], names[len(names)-1], len(names))
	}
	return strings.Join(names, ", ")
}

// wireAdvice leaves out the advice on the actions' values, which in these tests are zeros or one row over and over.
func wireAdvice(report *checks.Report) []checks.Advice {
	return slices.DeleteFunc(slices.Clone(report.Advice), func(a checks.Advice) bool { return strings.HasPrefix(a.ID, "actions.") })
}
