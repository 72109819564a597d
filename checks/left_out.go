package checks

import (
	"errors"
	"fmt"
	"maps"
)

// LeftOut stands for the calls that a [Trimmer] judged and then dropped. It holds only numbers, and its size is bounded.
type LeftOut struct {
	// Decisions counts the decisions, and Others the other calls and connections.
	Decisions int `json:"decisions"`
	Others    int `json:"others,omitempty"`
	// Counts is what they add to each count of a check, by the check's id and the thing counted.
	Counts map[string]int `json:"counts,omitempty"`
	Times  Times          `json:"times"`
}

// clone copies l, which may be nil.
func (l *LeftOut) clone() *LeftOut {
	copied := &LeftOut{Counts: map[string]int{}}
	if l != nil {
		copied.Decisions, copied.Others, copied.Times = l.Decisions, l.Others, l.Times.clone()
		maps.Copy(copied.Counts, l.Counts)
	}
	return copied
}

// Validate refuses what no run could have written. l may be nil.
func (l *LeftOut) Validate() error {
	if l != nil && (l.Decisions < 0 || l.Others < 0 || !l.Times.isValid()) {
		return errors.New("its summary of the decisions that were left out is not valid")
	}
	return nil
}

// Total turns the number of things that a check counted in the transcript into that of the whole run.
// A check counts each thing once.
func (o *Outcome) Total(count int, thing string) int {
	t, key := o.transcript, countKey(o.result.ID, thing)
	if t.counted != nil {
		t.counted[key] = count
	}
	if t.LeftOut != nil {
		count += t.LeftOut.Counts[key]
	}
	return count
}

// Count is [Outcome.Total] with its noun, as in "3000 decisions".
func (o *Outcome) Count(count int, noun string) string { return Plural(o.Total(count, noun), noun) }

func countKey(id, thing string) string { return id + " " + thing }

// findingsKey is the thing under which the findings of dropped calls are counted.
const findingsKey = "finding"

// tellLeftOut adds to a report what the transcript lacks, and its notes.
func (t *Transcript) tellLeftOut(r *Report) {
	r.Notes = append(r.Notes, t.Notes...)
	if t.Unjudged > 0 {
		r.Unjudged = t.Unjudged
		r.Notes = append(r.Notes, Plural(t.Unjudged, "message")+" passed without being judged")
	}
	if t.LeftOut == nil {
		return
	}
	r.LeftOut = t.LeftOut.Decisions
	for i, result := range r.Checks {
		if len(result.Findings) > 0 {
			r.Checks[i].Omitted += max(0, t.LeftOut.Counts[countKey(result.ID, findingsKey)])
		}
	}
	what := Plural(t.LeftOut.Decisions, "decision")
	if t.LeftOut.Others > 0 {
		what += " and " + Plural(t.LeftOut.Others, "other call")
	}
	r.Notes = append(r.Notes, fmt.Sprintf("the evidence leaves out %s, which were judged and timed as they came. "+
		"It keeps the first, the last, the slowest and those that a finding points at", what))
}
