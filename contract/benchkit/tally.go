package benchkit

import (
	"fmt"
	"math/big"
	"strconv"

	"hostcheck/contract"
	"hostcheck/contract/wire"
)

var counterNames = [...]string{"policy_calls", "rejected_actions", "action_decisions", "environment_steps"}

// Tally recomputes a run's totals from its episodes.
type Tally struct {
	// Planned is the size of the schedule, or 0 if that is not known.
	Planned                         int
	Attempted, Completed, Successes int
	counters                        [len(counterNames)]big.Int
}

// Add counts an episode, and reports whether it could. counters is the object
// that holds its counts: the line itself in a record.
func (t *Tally) Add(episode, counters wire.Value) bool {
	status, success := episode.Get("status").Text(), episode.Get("success")
	if status != "error" && (status != "completed" || !aBoolean.holds(success)) {
		return false
	}
	for i, name := range counterNames {
		v := counters.Get(name)
		if n := count(v); n != nil {
			t.counters[i].Add(&t.counters[i], n)
		} else if v.Exists() || name != "rejected_actions" {
			return false
		}
	}
	t.Attempted++
	if status == "completed" {
		t.Completed++
		if success.IsTrue() {
			t.Successes++
		}
	}
	return true
}

// Figure is a total or a rate, recomputed, beside what was claimed.
type Figure struct {
	Name string
	// Value is the recomputed figure as JSON, and Working is how it comes about.
	Value, Working string
	// Claimed is absent if the figure was not given.
	Claimed wire.Value
	Agrees  bool
}

// Figures sets the totals and the four rates beside those of a summary or, with
// isReport, of a report's outcome, which has four more totals.
func (t *Tally) Figures(claims wire.Value, isReport bool) []Figure {
	var figures []Figure
	total := func(name string, n *big.Int, working string) {
		claimed := claims.Get(name)
		agrees := Whole(claimed) != nil && Whole(claimed).Cmp(n) == 0
		figures = append(figures, Figure{name, n.String(), working, claimed, agrees || !claimed.Exists() && name == "rejected_actions" && n.Sign() == 0})
	}
	small := func(n int) *big.Int { return big.NewInt(int64(n)) }
	rate := func(name string, part, whole int, working string) {
		f := Figure{Name: name, Value: "null", Working: fmt.Sprintf("%s = %d / %d", working, part, whole), Claimed: claims.Get(name)}
		f.Agrees = !given(f.Claimed)
		if whole > 0 {
			claimed, finite := f.Claimed.Finite()
			share := float64(part) / float64(whole)
			f.Value, f.Agrees = strconv.FormatFloat(share, 'g', -1, 64), finite && nearly(claimed, share) || !f.Claimed.Exists() && !isReport
		}
		figures = append(figures, f)
	}
	total("attempted", small(t.Attempted), "episodes with a result")
	total("completed", small(t.Completed), "episodes that ran to their end, failed tasks included")
	total("errors", small(t.Attempted-t.Completed), "episodes that ended in an error")
	total("successes", small(t.Successes), "completed episodes whose success is true")
	for i, name := range counterNames {
		if isReport || i < 2 {
			total(name, &t.counters[i], "the sum of the episodes")
		}
	}
	if isReport && t.Planned > 0 {
		total("unattempted", small(t.Planned-t.Attempted), "planned − attempted")
	}
	if t.Planned > 0 {
		rate("selected_success_rate", t.Successes, t.Planned, "successes / scheduled")
	}
	rate("attempt_success_rate", t.Successes, t.Attempted, "successes / attempted")
	rate("success_rate", t.Successes, t.Completed, "successes / completed")
	rate("completion_rate", t.Completed, t.Attempted, "completed / attempted")
	return figures
}

// ReviewFigures makes a finding of each figure that does not agree.
func ReviewFigures(fs *contract.Findings, level contract.Level, claims wire.Value, figures []Figure) {
	var known []string
	for _, f := range figures {
		known = append(known, f.Name)
	}
	for _, f := range figures {
		switch fix := "Write " + f.Value + "."; {
		case f.Agrees:
		case f.Claimed.Exists():
			fs.At(level, f.Claimed, "is %s, and the episodes give %s (%s)", f.Claimed, f.Value, f.Working).WithFix(fix).WithEdit(f.Claimed, f.Value)
		default:
			fs.Missing(level, claims, f.Name, "the episodes give "+f.Value, fix, known...)
		}
	}
}

// TallyReport counts a report's episodes. It is nil, with a warning, if they cannot be counted.
func TallyReport(fs *contract.Findings, report wire.Value) *Tally {
	const fix = "Export the report again from the run's record."
	episodes, outcome := report.Get("episodes"), report.Get("outcome")
	if !episodes.At(0).Exists() || !anObject.holds(outcome) {
		fs.Warn(report, "needs an outcome and at least one episode to count").WithFix(fix)
		return nil
	}
	t := &Tally{}
	for _, episode := range episodes.Items() {
		if !t.Add(episode, episode.Get("counters")) {
			fs.Warn(episode, "cannot be counted: it needs a status, a boolean success if completed, and integers under counters").WithFix(fix)
			return nil
		}
	}
	switch planned, fits := outcome.Get("planned").Int(); {
	case !outcome.Get("planned").Exists():
		fs.Missing(contract.Warn, outcome, "planned", "it is the headline rate's denominator", fix)
	case !fits || planned < int64(t.Attempted) || planned > MaxEpisodes:
		fs.Warn(outcome.Get("planned"), "must be an integer from %d, the episodes listed, to %d, not %s", t.Attempted,
			MaxEpisodes, outcome.Get("planned")).WithFix(fix)
	default:
		t.Planned = int(planned)
	}
	return t
}
