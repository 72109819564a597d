package benchkit_test

import (
	"fmt"
	"strings"
	"testing"

	"hostcheck/contract"
	"hostcheck/contract/benchkit"
	"hostcheck/contract/wire"
)

// tally counts the sound line once for each list of edits.
func tally(t *testing.T, planned int, edits ...string) *benchkit.Tally {
	counted := &benchkit.Tally{Planned: planned}
	for _, e := range edits {
		if v := parse(t, edited(t, line, e)); !counted.Add(v, v) {
			t.Fatalf("%s cannot be counted", v)
		}
	}
	return counted
}

func TestWhichLinesCanBeCounted(t *testing.T) {
	for edits, want := range map[string]bool{
		failed: true, errored: true, `rejected_actions=`: true,
		`status="running"`: false, `success=null`: false, `rejected_actions=null`: false, `policy_calls=`: false, `environment_steps=-1`: false,
	} {
		if v := parse(t, edited(t, line, edits)); new(benchkit.Tally).Add(v, v) != want {
			t.Errorf("with %s it is counted: %v", edits, !want)
		}
	}
}

func TestEachFigureHasItsOwnDenominator(t *testing.T) {
	const totals, rates = "attempted=5 completed=4 errors=1 successes=1 policy_calls=20 rejected_actions=20 ", "attempt_success_rate=0.2 success_rate=0.25 completion_rate=0.8"
	const more = "action_decisions=20 environment_steps=20 "
	for _, c := range []struct {
		planned  int
		isReport bool
		want     string
	}{
		{8, false, totals + "selected_success_rate=0.125 " + rates},
		{0, false, totals + rates},
		{8, true, totals + more + "unattempted=3 selected_success_rate=0.125 " + rates},
		{0, true, totals + more + rates},
	} {
		var got []string
		for _, f := range tally(t, c.planned, "", failed, failed, failed, errored).Figures(wire.Value{}, c.isReport) {
			got = append(got, f.Name+"="+f.Value)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestClaimedFigures(t *testing.T) {
	claiming := func(counted *benchkit.Tally, isReport bool) rules {
		return func(fs *contract.Findings, v wire.Value) {
			benchkit.ReviewFigures(fs, contract.Fail, v, counted.Figures(v, isReport))
		}
	}
	const summary = `{"attempted":1,"completed":0,"errors":1,"successes":0,"policy_calls":4}`
	nothingCompleted := tally(t, 0, errored+"; rejected_actions=0")
	expectEach(t, claiming(nothingCompleted, false), summary, cases{
		`rejected_actions=0; success_rate=null; completion_rate=0`: "",
		`rejected_actions=1`:    "rejected_actions is 1, and the episodes give 0 (the sum of the episodes) => Write 0. => 0",
		`successes=`:            "successes is missing: the episodes give 0",
		`successes=0.0`:         "successes is 0.0",
		`success_rate=0`:        "success_rate is 0, and the episodes give null (successes / completed = 0 / 0)",
		`completion_rate=0.5`:   "completion_rate is 0.5, and the episodes give 0",
		`completion_rate=false`: "completion_rate is false",
	})
	expect(t, claiming(tally(t, 0, errored), false), summary, "rejected_actions is missing: the episodes give 4")
	expect(t, claiming(nothingCompleted, true), edited(t, summary, "action_decisions=4; environment_steps=4; completion_rate=0"), "attempt_success_rate is missing")
}

func TestAReportPlansAtLeastItsEpisodes(t *testing.T) {
	episodes := array(2, `{"status":"error","counters":{"policy_calls":1,"action_decisions":1,"environment_steps":1}}`)
	for planned, want := range map[string]int{"1": 0, "2": 2, "10000": 10_000, "10001": 0, "2.0": 0} {
		var fs contract.Findings
		got := benchkit.TallyReport(&fs, parse(t, fmt.Sprintf(`{"episodes":%s,"outcome":{"planned":%s}}`, episodes, planned)))
		if got.Planned != want || (fs.Count() == 1) != (want == 0) {
			t.Errorf("%s is read as %d, with %d findings", planned, got.Planned, fs.Count())
		}
	}
}
