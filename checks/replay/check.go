package replay

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"hostcheck/checks"
	"hostcheck/checks/picture"
	"hostcheck/contract"
	"hostcheck/contract/wire"
)

// BaselineCheck describes the check that --baseline adds.
var BaselineCheck = checks.Info{
	ID: "baseline.answers", Party: checks.Server,
	Rule: "With --baseline, the recording's requests get the recorded answers again, within each column's tolerance.",
	Why:  "Quantising, porting or a new server can change the model and break no rule. So can BGR or swapped cameras inside a host.",
}

const fixChanged = "If the model was not meant to change, compare the two servers' weights, preprocessing " +
	"(RGB or BGR, the order of the cameras, resizing) and normalisation. If it was, record a new baseline."

// judge adds to a protocol's report what a replay shows.
func (r *replayer) judge(t *checks.Transcript, report *checks.Report) {
	option := optionIn(t.Options)
	if t.Options.Has(ToleranceOption.Name) && option != BaselineOption {
		report.Notes = append(report.Notes, "--tolerance had no effect without --baseline.")
	}
	if !t.IsReplay() {
		return
	}
	failure := report.FirstFailure()
	for i, result := range report.Checks {
		lacks := result.SkipReason == checks.SkipPrerequisite || result.SkipReason == checks.SkipNoEvidence
		if lacks && !slices.ContainsFunc(report.Checks, hasFailed) && report.Error == "" {
			report.Checks[i].SkipReason = checks.SkipNoEvidence
			report.Checks[i].Message = "a replay sends only the recording's requests, and they do not show it"
		}
	}
	report.Notes = append(report.Notes, r.identityNotes(t)...)
	if option != BaselineOption {
		return
	}
	check := checks.Check[*comparison]{Info: BaselineCheck, Run: func(c *comparison, o *checks.Outcome) {
		switch {
		case c.misses != nil && report.Error != "" && c.given == nil && c.mayBeChance():
			o.Skip(checks.SkipBlocked, "the answers differ, and the run ended before the host's own randomness was measured")
		case c.misses != nil || c.reshaped != nil:
			c.reportDifferences(o, r.columnNames(t, c))
		case c.unanswered == nil && c.pairs != nil:
			o.Pass("%s", c.agreement())
		case report.Error != "" || c.Answers == nil && failure == "":
			o.Skip(checks.SkipBlocked, "hostcheck could not go on with the replay")
		case failure != "":
			o.Skip(checks.SkipPrerequisite, "the replay did not get all its answers: %s", failure)
		default:
			o.Add(c.unanswered[0], contract.Finding{Level: contract.Fail, Fix: "See what the host replied. It served this request before.",
				Message: c.unanswered[0] + " was answered in the recording, and got no rows now"})
		}
	}}
	if len(t.Pending) > 0 {
		check.Phase = t.Pending[0]
	}
	report.Checks = append(report.Checks, checks.Judge([]checks.Check[*comparison]{check}, t, r.compare(t)).Checks...)
}

func hasFailed(result checks.Result) bool { return result.Status == checks.Fail }

func (r *replayer) compare(t *checks.Transcript) *comparison {
	var given *float64
	if t.Options.Has(ToleranceOption.Name) {
		given = new(checks.OptionValue[float64](t.Options, ToleranceOption))
	}
	return compare(recordOf(t.Options), answersOf(r.protocol.Decisions(t)), given)
}

func (r *replayer) identityNotes(t *checks.Transcript) []string {
	then, now := recordOf(t.Options).Identity, r.identity(t)
	if len(then) == 0 || len(now) == 0 {
		return nil
	}
	both := maps.Clone(then)
	maps.Copy(both, now)
	var changes []string
	for _, key := range slices.Sorted(maps.Keys(both)) {
		if then[key] != now[key] {
			changes = append(changes, fmt.Sprintf("%s was %q and is %q", wire.Quote(key), then[key], now[key]))
		}
	}
	if changes == nil {
		return nil
	}
	return []string{"The model's identity has changed since the recording: " + strings.Join(changes, "; ") + "."}
}

// columnNames takes the names from the wire, or from the robot that was given.
func (r *replayer) columnNames(t *checks.Transcript, c *comparison) func(int) string {
	names := slices.Clone(r.Columns)
	if r.protocol.Joints != nil && c.pairs != nil && names == nil {
		for _, joint := range r.protocol.Joints(t.Options, c.pairs[0].decision.Observation).Action {
			names = append(names, picture.Plain(joint.Name, 80))
		}
	}
	return func(i int) string {
		if i < len(names) && names[i] != "" {
			return fmt.Sprintf("column %d (%s)", i, names[i])
		}
		return fmt.Sprintf("column %d", i)
	}
}

func (c *comparison) agreement() string {
	words := fmt.Sprintf("%s got the recorded answers again. The largest difference is %.3g",
		checks.Plural(len(c.pairs), "decision"), c.largest())
	var loosest float64
	for _, col := range c.columns {
		if col.bySpread {
			loosest = max(loosest, col.tolerance)
		}
	}
	switch {
	case c.given != nil:
		return words + fmt.Sprintf(", within the tolerance of %g", *c.given)
	case loosest > 0:
		return words + fmt.Sprintf(". The host samples, and its own randomness explains up to %.3g: a smaller change would not show", loosest)
	case c.nothingMoves():
		return words + ", within 1% of each number's size"
	}
	return words + ", within 1% of each column's range or the rounding of half precision"
}

func (c *comparison) reportDifferences(o *checks.Outcome, names func(int) string) {
	add := func(p *pair, f contract.Finding) {
		f.Path, f.Span, f.Fix = p.decision.Rows.Value.Path(), p.decision.Rows.Value.Span(), fixChanged
		o.Used(p.now.Label)
		o.In(p.decision.Reply, func(fs *contract.Findings) { fs.Add(f) })
	}
	if c.reshaped != nil {
		p := c.reshaped[0]
		add(p, contract.Finding{Level: contract.Fail, Message: fmt.Sprintf(
			"%s has the shape [%d,%d], and had [%d,%d] in the recording. No tolerance would pass",
			p.now.Label, p.now.rows(), p.now.Width, p.then.rows(), p.then.Width)})
		return
	}
	first, worst := c.misses[0], c.worst()
	f := contract.Finding{Level: contract.Fail}
	sentences := []string{fmt.Sprintf("the answers differ from the baseline in %d of %s",
		len(c.misses), checks.Plural(len(c.pairs), "decision"))}
	if pattern := c.pattern(names); pattern != "" {
		sentences = append(sentences, "The pattern: "+pattern)
	}
	if first == worst {
		sentences = append(sentences, "The first and the worst is "+c.describe(first, names))
	} else {
		sentences = append(sentences, "The first is "+c.describe(first, names), "The worst is "+c.describe(worst, names))
	}
	sentences = append(sentences, c.passingTolerance())
	if c.isLoneMiss() {
		f.Level = contract.Warn
		sentences = append(sentences, "The host samples, so one such answer may be chance")
	}
	f.Message = strings.Join(sentences, ". ")
	add(worst.pair, f)
}

func (c *comparison) worst() miss {
	return slices.MaxFunc(c.misses, func(a, b miss) int { return cmp.Compare(a.by, b.by) })
}

func (c *comparison) describe(m miss, names func(int) string) string {
	return fmt.Sprintf("%s, where %s of row %d is %.6g and was %.6g (allowed: %.3g, %s)", m.now.Label, names(m.column), m.row,
		m.now.at(m.row, m.column), m.then.at(m.row, m.column), c.columns[m.column].tolerance, c.basis(m.column))
}

// basis says what set a column's tolerance.
func (c *comparison) basis(column int) string {
	switch col := c.columns[column]; {
	case c.given != nil:
		return "as given"
	case col.bySpread:
		return "the host's own randomness"
	case c.nothingMoves():
		return "1% of its size, since no column of the recording moves"
	case col.tolerance > rangeShare*(col.high-col.low):
		return "single precision's noise"
	}
	return "1% of its range"
}

// passingTolerance rounds up to three digits, so that the figure does pass.
func (c *comparison) passingTolerance() string {
	largest := c.largest()
	if !isFinite(largest) {
		return "No tolerance would pass"
	}
	exponent := int(math.Floor(math.Log10(largest))) - 2
	unit := math.Pow10(exponent)
	rounded := (math.Floor(largest/unit*(1+1e-12)) + 1) * unit
	return "It would pass with --tolerance " + strconv.FormatFloat(rounded, 'f', max(0, -exponent), 64)
}
