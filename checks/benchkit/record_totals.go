package benchkit

import (
	"fmt"

	"hostcheck/checks"
	"hostcheck/contract"
	spec "hostcheck/contract/benchkit"
	"hostcheck/contract/wire"
)

func recordSchedule(r *record, o *checks.Outcome) {
	if r.has(o, r.status, "status.json") {
		o.In(r.status, func(fs *contract.Findings) { spec.ReviewStatus(fs, parse(r.status), r.tally) })
	}
	r.counted(o)
	if r.index == nil || !r.scheduled(o) {
		return
	}
	schedule := r.schedule()
	planned := schedule.Len()
	const fix = "Write one line for each scheduled episode, in the schedule's order, errors included."
	for i, wanted := range schedule.Items() {
		if i == len(r.lines) {
			break
		}
		// Only the first is reported, since one missing line puts all the later ones out of place.
		if id := parse(r.lines[i]).Get("episode", "id"); id.Exists() && wire.Diff(id, wanted) != nil {
			o.In(r.lines[i], func(fs *contract.Findings) {
				fs.Fail(id, "is %s, and the schedule has %s in this place, episode_ids[%d]", id, wanted, i).WithFix(fix)
			})
			return
		}
	}
	failFast := parse(r.manifest).Get("protocol", "fail_fast").IsTrue()
	switch written := len(r.lines); {
	case written > planned:
		o.In(r.lines[planned], func(fs *contract.Findings) {
			fs.Add(contract.Finding{Level: contract.Fail, Span: wire.Span{Length: 1}, Fix: fix,
				Message: fmt.Sprintf("this line is one more than the %s scheduled", checks.Plural(planned, "episode"))})
		})
	case written < planned && (written == 0 || !failFast || parse(r.lines[written-1]).Get("status").Text() == "completed"):
		o.In(r.manifest, func(fs *contract.Findings) {
			fs.Fail(schedule.At(written), "is %s, which has no result: %d of %d episodes are missing, "+
				"and only fail_fast after an error may leave any out", schedule.At(written), planned-written, planned).
				WithFix(fix)
		})
	}
	o.Pass("%d of %s, in the schedule's order", len(r.lines), checks.Plural(planned, "scheduled episode"))
}

func recordUsage(r *record, o *checks.Outcome) {
	models, known := spec.ModelIDs(parse(r.manifest))
	var total spec.Ledger
	byModel, sound, incomplete := make([]spec.Ledger, len(models)), true, 0
	r.eachEpisode(o, func(fs *contract.Findings, line wire.Value) {
		spec.ReviewUsage(fs, line, models, known)
		sound = sound && !fs.Failed()
		total.Add(line.Get("usage"))
		components := line.Get("component_usage")
		for i, id := range models {
			byModel[i].Add(components.Get(id))
		}
		if complete, isBool := line.Get("usage_reported_complete").Bool(); isBool && !complete || line.Get("usage_inconsistent_fields").At(0).Exists() {
			incomplete++
		}
	})
	if !r.has(o, r.summary, "summary.json") {
		return
	}
	summary := parse(r.summary)
	o.In(r.summary, func(fs *contract.Findings) {
		spec.ReviewUsage(fs, summary, models, known)
		if fs.Failed() || !sound || !r.counted(o) {
			return
		}
		total.Review(fs, summary, "usage")
		for i, id := range models {
			if summary.Get("component_usage").Exists() {
				byModel[i].Review(fs, summary, "component_usage", id)
			}
		}
		if claimed := summary.Get("usage_incomplete_episodes"); claimed.Exists() && claimed.Number() != fmt.Sprint(incomplete) {
			fs.Fail(claimed, "is %s, and the lines mark the usage of %d as incomplete or inconsistent", claimed,
				incomplete).WithFix(fmt.Sprintf("Write %d.", incomplete))
		}
	})
	o.Pass("the summary's usage is the sum of the episodes'")
}

func recordSummary(r *record, o *checks.Outcome) {
	if !r.has(o, r.summary, "summary.json") {
		return
	}
	summary := parse(r.summary)
	o.In(r.summary, func(fs *contract.Findings) {
		spec.ReviewIdentities(fs, summary, parse(r.manifest))
		if r.counted(o) {
			spec.ReviewFigures(fs, contract.Fail, summary, r.tally.Figures(summary, false))
			o.Pass("the totals and rates are those of the lines: %d of %d scheduled episodes succeeded", r.tally.Successes, r.tally.Planned)
		}
	})
	r.scheduled(o)
}

func reportOutcome(e *evidence, o *checks.Outcome) {
	if len(e.reports) == 0 {
		o.Skip(checks.SkipNotApplicable, "this is for an exported report: give its result.json")
	}
	for _, body := range e.reports {
		report := parse(body)
		if !report.Exists() {
			strictFile(o, body)
			continue
		}
		o.In(body, func(fs *contract.Findings) {
			if tally := spec.TallyReport(fs, report); tally != nil {
				spec.ReviewFigures(fs, contract.Warn, report.Get("outcome"), tally.Figures(report.Get("outcome"), true))
				o.Pass("the totals and rates are those of the episodes: %d of %d planned succeeded", tally.Successes, tally.Planned)
			}
		})
	}
}
