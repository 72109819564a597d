package views

import (
	"slices"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/protocols"
	"hostcheck/internal/refhost"
	simref "hostcheck/internal/refhost/benchkit"
)

// simExample draws an example of the reference simulator, with some of its text replaced.
func simExample(t *testing.T, file string, replacements ...string) document {
	t.Helper()
	examples := simref.Reference.Examples()
	data := examples[slices.IndexFunc(examples, func(e refhost.Example) bool { return e.File == file })].Data
	input := intake.Input{Name: file, Data: []byte(strings.NewReplacer(replacements...).Replace(string(data)))}
	r, err := protocols.All.Check([]intake.Input{input}, "", checks.DefaultOptions(), "")
	if err != nil {
		t.Fatal(err)
	}
	return render(t, Panels(r.Transcript, r.Report)[0].Content)
}

func simRows(d document) (rows []string) {
	for _, row := range d.named("tr") {
		rows = append(rows, row.text)
	}
	return rows
}

func TestSimEpisodeIsDrawn(t *testing.T) {
	r := demo(t, "benchkit", "clips")
	d := render(t, Panels(r.Transcript, r.Report)[0].Content)
	const timeline = "22 calls: 12 served (dots), 9 rightly refused (diamonds), 1 with a finding (crosses). See action.vector."
	if got := d.named("svg")[0].attributes["aria-label"]; got != timeline {
		t.Errorf("the timeline says %q", got)
	}
	if images := d.named("img"); len(images) != 6 || !strings.Contains(images[5].attributes["alt"], "wrist, step 6 (40×30)") {
		t.Errorf("%d images", len(images))
	}
	if got := d.facts()["Steps"]; !strings.HasPrefix(got, "6 of at most 6") {
		t.Errorf("the steps are %q", got)
	}
}

func TestSimBrokenImagesAreNamed(t *testing.T) {
	r := demo(t, "benchkit", "png-image")
	d := render(t, Panels(r.Transcript, r.Report)[0].Content)
	if len(d.named("img")) != 3 || !strings.Contains(d.text(), "top, step 0: this cannot be drawn") {
		t.Error(d.text())
	}
}

func TestSimActionTable(t *testing.T) {
	rows := simRows(simExample(t, "describe.json", `"size": 3`, `"size": 4`, `"grip"`, `"<script>x</script>"`))
	if want := []string{"IndexNameLowHigh", "0x-1.01.0", "1y-1.01.0", "2<script>x</script>0.01.0", "3–––"}; !slices.Equal(rows[:5], want) {
		t.Errorf("%q", rows)
	}
	if text := simExample(t, "describe.json", `"size": 3`, `"size": 1000000`).text(); !strings.Contains(text, "And 999800 more.") {
		t.Error("a huge action space is not cut short")
	}
}

func TestSimTotalsStandBesideTheClaims(t *testing.T) {
	for _, file := range []string{"record.summary.zip", "report.outcome.json"} {
		d := simExample(t, file)
		if rows := simRows(d); rows[1] != "selected_success_rate0.4✕ 0.5successes / scheduled = 2 / 5" || !strings.HasPrefix(rows[3], "success_rate0.5✓ 0.5") {
			t.Errorf("%s: %q", file, rows)
		}
		if got := d.named("svg")[0].attributes["aria-label"]; got != "Of 5 episodes, 2 succeeded, 2 failed the task, 1 ended in an error." {
			t.Errorf("%s: %q", file, got)
		}
	}
}
