package benchkit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/contract"
	spec "hostcheck/contract/benchkit"
	"hostcheck/contract/wire"
)

var recordChecks = []check{
	{Info: checks.Info{
		ID: "record.files", Party: checks.Client,
		Rule: "A record has manifest.json, status.json, summary.json and episodes.jsonl, all strict JSON, and each line has an equal episodes/*/result.json.",
		Why:  "The exporter reads the lines and the files as two witnesses of one run.",
	}, Run: ofRecord(recordFiles)},
	{Info: checks.Info{
		ID: "record.manifest", Party: checks.Client,
		Rule: "The manifest names the run, the policy and the benchmark, and has sound specifications, a schedule, " +
			"budgets and, if any, a method with no credential or absolute path.",
		Why: "A report publishes it, so that runs on different tracks and budgets are told apart.",
	}, Run: ofRecord(recordManifest)},
	{Info: checks.Info{
		ID: "record.episode", Party: checks.Client,
		Rule: "Each episode has its fields. A completed one has a boolean success equal to metrics.success, " +
			"and one that ended in an error has a null success and the error's category.",
		Why: "An error must count neither as a failure nor as a success, and a partial score is no success.",
	}, Run: ofRecord(recordEpisode)},
	{Info: checks.Info{
		ID: "record.counters", Party: checks.Client,
		Rule: "Decisions exceed neither calls nor steps, rejections do not exceed calls, and steps and calls stay within the budget.",
		Why:  "Results can be compared only if they were won within the same budget.",
	}, Run: ofRecord(recordCounters)},
	{Info: checks.Info{
		ID: "record.schedule", Party: checks.Client,
		Rule: "The lines follow the schedule, and status.json counts them and sums them up. Episodes are missing only with fail_fast, after an error.",
		Why:  "Leaving episodes out would raise the success rate.",
	}, Run: ofRecord(recordSchedule)},
	{Info: checks.Info{
		ID: "record.usage", Party: checks.Client,
		Rule: "Usage has only the six known amounts, for declared models, and the summary has their sums. One unknown amount makes its sum null.",
		Why:  "An unknown cost must never be read as no cost.",
	}, Run: ofRecord(recordUsage)},
	{Info: checks.Info{
		ID: "record.summary", Party: checks.Client,
		Rule: "The summary names the manifest's run, and its totals and rates are those of the lines.",
		Why:  "These are the figures that get quoted, each with its own denominator.",
	}, Run: ofRecord(recordSummary)},
	{Info: checks.Info{
		ID: "report.outcome", Party: checks.Client,
		Rule: "An exported report's totals and rates agree with its episodes and with planned. Otherwise this warns.",
		Why:  "Nothing upstream reads a report again, so a figure edited by hand would stand.",
	}, Run: reportOutcome},
}

func ofRecord(run func(*record, *checks.Outcome)) checkFunc {
	return func(e *evidence, o *checks.Outcome) {
		if len(e.records) == 0 {
			o.Skip(checks.SkipNotApplicable, "this is for a run's record: give its folder, or a zip of it")
		}
		for _, r := range e.records {
			run(r, o)
		}
		if len(e.records) > 1 {
			o.Pass("all %d records pass", len(e.records))
		}
	}
}

// has reports whether a file was given and is an object. If not, it skips the check.
func (r *record) has(o *checks.Outcome, body *checks.Body, file string) bool {
	switch {
	case body == nil && !r.whole:
		o.Skip(checks.SkipNoEvidence, "needs the run's %s as well", file)
	case body == nil || body != r.index && parse(body).Kind() != wire.Map:
		o.Skip(checks.SkipPrerequisite, "%s is missing or cannot be read", r.name(file))
	default:
		return true
	}
	return false
}

// counted reports whether there are totals. If not, it skips the check.
func (r *record) counted(o *checks.Outcome) bool {
	if r.has(o, r.index, "episodes.jsonl") && r.tally == nil {
		o.Skip(checks.SkipPrerequisite, "the lines of %s cannot be counted", r.name("episodes.jsonl"))
	}
	return r.tally != nil
}

// scheduled reports whether there is a schedule. If not, it skips the check.
func (r *record) scheduled(o *checks.Outcome) bool {
	known := r.schedule().Exists()
	if r.has(o, r.manifest, "manifest.json") && !known {
		o.Skip(checks.SkipPrerequisite, "the manifest has no schedule")
	}
	return known
}

// eachEpisode runs a rule on each episode that is an object.
func (r *record) eachEpisode(o *checks.Outcome, rule func(*contract.Findings, wire.Value)) (count int) {
	for _, body := range r.episodes() {
		if v := spec.Object(parse(body)); v.Exists() {
			count++
			o.In(body, func(fs *contract.Findings) { rule(fs, v) })
		}
	}
	if count == 0 && r.has(o, r.index, "episodes.jsonl") {
		o.Skip(checks.SkipPrerequisite, "%s has no line that can be read", r.name("episodes.jsonl"))
	}
	return count
}

func strictFile(o *checks.Outcome, body *checks.Body) {
	var fs contract.Findings
	defer o.Take(body, &fs)
	if v := parse(body); v.Kind() == wire.Map {
		spec.ReviewQuirks(&fs, v)
	} else if v.Exists() {
		fs.Fail(v, "must be an object, not %s", v).WithFix("Write one JSON object, and in episodes.jsonl one on each line.")
	} else if f, err := unparsed(body); err != nil {
		o.Refuse(body.Source.Name, err)
	} else {
		// The message counts lines within one line of the index. The finding's own place is right.
		f.Message = strings.Replace(f.Message, "at line 1, column", "at column", 1)
		fs.Add(f)
	}
}

func recordFiles(r *record, o *checks.Outcome) {
	fail := func(source, message, fix string) {
		o.Add(source, contract.Finding{Level: contract.Fail, Message: message, Fix: fix})
	}
	const fixSize = "Keep bulky data out of the results, in artifacts beside them."
	bodies, total := slices.Concat([]*checks.Body{r.manifest, r.status, r.summary, r.index}, r.results), 0
	for i, body := range bodies {
		switch {
		case body == nil:
			file := []string{"manifest.json", "status.json", "summary.json", "episodes.jsonl"}[i]
			r.has(o, nil, file)
			if r.whole {
				fail(r.name(file), r.name(file)+" is missing", "Let the run close, which writes it, and give the whole folder.")
			}
			continue
		case len(body.Data) > spec.MaxRecordFile:
			fail(body.Source.Name, fmt.Sprintf("%s has %d bytes, and the exporter reads at most 64 MiB of a file", body.Source.Name, len(body.Data)), fixSize)
		case body != r.index:
			strictFile(o, body)
		}
		total += len(body.Data)
	}
	if total > spec.MaxRecord {
		fail(r.folder, fmt.Sprintf("the record has %d bytes, and the exporter reads at most 128 MiB", total), fixSize)
	}
	for _, line := range r.lines {
		strictFile(o, line)
	}
	if len(r.results) == 0 && !r.whole {
		o.Skip(checks.SkipNoEvidence, "needs the run's whole folder, with episodes/*/result.json")
	} else if r.index != nil && len(r.lines) <= spec.MaxEpisodes {
		r.matchResults(o)
	}
	o.Pass("all files are there, and %s equal to their result.json", checks.Plural(len(r.lines), "line"))
}

// matchResults pairs each line with its result.json, by the episode's id.
func (r *record) matchResults(o *checks.Outcome) {
	const fix = "Write the same result to the episode's result.json and to its line."
	ids := map[*checks.Body]wire.Value{}
	for _, body := range slices.Concat(r.lines, r.results) {
		ids[body] = parse(body).Get("episode", "id")
	}
	unnamed := func(body *checks.Body) bool { return !ids[body].Exists() }
	// A file that cannot be read may be the missing partner, and has its own finding.
	broken := func(body *checks.Body) bool { return parse(body).Kind() != wire.Map }
	linesNamed := !slices.ContainsFunc(r.lines, unnamed)
	results, matched := map[string]*checks.Body{}, map[string]bool{}
	for _, result := range r.results {
		id := ids[result]
		o.In(result, func(fs *contract.Findings) {
			if results[key(id)] != nil && id.Exists() {
				fs.Fail(id, "is %s, as in %s: an episode has one result", id, results[key(id)].Source.Name).
					WithFix("Remove the folder of the attempt that does not belong to this run.")
			} else if unnamed(result) && !broken(result) && linesNamed {
				fs.Fail(parse(result), "has no episode.id to match with a line").WithFix(fix)
			} else if id.Exists() {
				results[key(id)] = result
			}
		})
	}
	complete := r.whole && !slices.ContainsFunc(r.results, unnamed)
	for _, line := range r.lines {
		id := ids[line]
		if matched[key(id)] || !id.Exists() {
			continue // record.schedule or record.episode has the finding
		}
		matched[key(id)] = true
		o.In(line, func(fs *contract.Findings) {
			result := results[key(id)]
			if result != nil && sameText(line.Data, result.Data) {
				return
			}
			switch d := wire.Diff(parse(line), parse(result)); {
			case result == nil && complete:
				fs.Fail(id, "is %s, and no episodes/*/result.json has that id", id).WithFix(fix)
			case result == nil:
				o.Skip(checks.SkipNoEvidence, "needs the run's whole folder, with episodes/*/result.json")
			case len(parse(line).Quirks(wire.NonFinite)) > 0: // a NaN equals nothing, and has its own finding
			case d != nil && d.A.Exists():
				fs.Fail(d.A, "is %s, and %s has %s", d.A, result.Source.Name, d.B).WithFix(fix)
			case d != nil:
				fs.Fail(id, "is %s, whose line lacks the %s that %s has", id, d.B.Path(), result.Source.Name).WithFix(fix)
			}
		})
	}
	if !linesNamed {
		return
	}
	for _, result := range r.results {
		if id := ids[result]; results[key(id)] == result && !matched[key(id)] {
			o.In(result, func(fs *contract.Findings) {
				fs.Fail(id, "is %s, and no line of episodes.jsonl has that id", id).WithFix(fix)
			})
		}
	}
}

// sameText reports whether two JSON texts differ only in white space, as a
// line and its result.json do. It is much quicker than comparing their values.
func sameText(a, b []byte) bool {
	var x, y bytes.Buffer
	return json.Compact(&x, a) == nil && json.Compact(&y, b) == nil && bytes.Equal(x.Bytes(), y.Bytes())
}

func recordManifest(r *record, o *checks.Outcome) {
	if manifest := parse(r.manifest); r.has(o, r.manifest, "manifest.json") {
		o.In(r.manifest, func(fs *contract.Findings) { spec.ReviewManifest(fs, manifest) })
		o.Pass("the run %s: %s on %s", manifest.Get("run_id"), manifest.Get("policy", "name"), manifest.Get("benchmark", "name"))
	}
}

func recordEpisode(r *record, o *checks.Outcome) {
	o.Pass("%s whose status, success and error agree", checks.Plural(r.eachEpisode(o, spec.ReviewLine), "episode"))
}

func recordCounters(r *record, o *checks.Outcome) {
	protocol := parse(r.manifest).Get("protocol")
	maxSteps, maxCalls := protocol.Get("max_steps"), protocol.Get("max_policy_calls")
	count := r.eachEpisode(o, func(fs *contract.Findings, line wire.Value) { spec.ReviewCounters(fs, line, maxSteps, maxCalls) })
	r.has(o, r.manifest, "manifest.json")
	o.Pass("%s with consistent counters, within the budget", checks.Plural(count, "episode"))
}
