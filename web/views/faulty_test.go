package views

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/picture"
	"hostcheck/contract/decision"
	"hostcheck/contract/wire"
	"hostcheck/internal/engine"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/protocols"
)

func longName(i int) string {
	return fmt.Sprintf("captures/2026-town05-left-turn-with-oncoming-traffic/answer-%d.msgpack", i)
}

func answerFiles(t *testing.T, trajectories ...any) *engine.Result {
	t.Helper()
	var inputs []intake.Input
	for i, plans := range trajectories {
		answer := wire.Obj("ok", true, "trajectories", plans, "reasoning", []any{"clear"})
		inputs = append(inputs, intake.Input{Name: longName(i), Data: wire.Encode(wire.Msgpack, answer)})
	}
	r, err := protocols.All.Check(inputs, "model-host", checks.DefaultOptions(), "")
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestThePictureShowsWhichFileIsAtFault(t *testing.T) {
	sound := func(dy float64) []any { return []any{line(64, 0.5, dy)} }
	r := answerFiles(t, sound(0), []any{sound(0.1)}, sound(0.2), []any{line(64, math.NaN(), math.NaN())}, sound(0.3))
	page := fragment(t, r, "panel/plans")
	legend := page.with("class", "hv-legend").text()
	for _, want := range []string{"1: " + longName(0) + "2: ", longName(1) + " ✕", "4: " + longName(4)} {
		if !strings.Contains(legend, want) {
			t.Errorf("the legend lacks %q: %s", want, legend)
		}
	}
	notes := page.with("class", "hv-note").text()
	for _, want := range []string{longName(1) + " is drawn as far as it can be read", longName(3) + " has no waypoint to draw"} {
		if !strings.Contains(notes, want) {
			t.Errorf("the notes lack %q: %s", want, notes)
		}
	}
	if strings.Contains(notes, longName(0)) {
		t.Errorf("a sound file is remarked on: %s", notes)
	}
}

func TestEveryFaultyFileHasAFindingListed(t *testing.T) {
	var files []any
	for i := range 20 {
		files = append(files, []any{line(64, math.NaN(), float64(i))})
	}
	listed := answerFiles(t, files...).Report.Check("invoke.trajectories").Findings
	for i := range files {
		if !slices.ContainsFunc(listed, func(f checks.Finding) bool { return f.Source == longName(i) }) {
			t.Errorf("%s is hidden", longName(i))
		}
	}
}

func TestAMarkWithNoValueStandsAboveTheAxes(t *testing.T) {
	flat := picture.Series{N: 5, At: func(i int) (x, y float64) { return float64(i), 7 }}
	plot := picture.Plot{Title: "t", Series: []picture.Series{flat}, Marks: []picture.Mark{{X: 2, Y: math.NaN()}}}
	page := render(t, show(plot.Figure()))
	_, crossY, _, _ := ends(page.with("class", "hv-cross")[0])
	_, _, _, top := ends(page.with("class", "hv-dashed")[0])
	if crossY >= top {
		t.Errorf("the cross is at %g, within axes that end at %g", crossY, top)
	}
}

func TestPaddingGetsOneLine(t *testing.T) {
	chunk := func(used int, value, padding float64) document {
		row := append(slices.Repeat([]float64{value}, used), slices.Repeat([]float64{padding}, 32-used)...)
		reply := wire.Obj("actions", pack("<f8", []int{4, 32}, decision.Float64(slices.Repeat(row, 4)).Data))
		input := intake.Input{Name: "reply", Data: wire.Encode(wire.Msgpack, reply)}
		r, err := protocols.All.Check([]intake.Input{input}, "openpi", checks.DefaultOptions(), "")
		if err != nil {
			t.Fatal(err)
		}
		return fragment(t, r, "panel/actions")
	}
	for _, c := range []struct {
		page  document
		plots int
		line  string
	}{
		{chunk(7, 0.5, 0), 2, "columns 7 to 31: 0 in every row"},
		{chunk(8, 0.5, -2e-5), 2, "columns 8 to 31: within 2e-05 of 0"},
		{chunk(0, 0, 0), 0, "columns 0 to 31: 0 in every row"},
		{chunk(32, 1e-4, 0), 8, ""},
		{chunk(7, 0.5, math.NaN()), 8, ""},
	} {
		notes := c.page.with("class", "hv-note").text()
		if got := len(c.page.named("svg")); got != c.plots || !strings.Contains(notes, c.line) {
			t.Errorf("%d plots, want %d; %q, want %q", got, c.plots, notes, c.line)
		}
	}
}
