package checks

import (
	"slices"
	"time"
)

// Trimmer keeps the transcript of a long run small. Whoever records tells it of each message, and trims when
// that is due. A trim judges all that is there, and then drops the calls that the verdict does not
// need into [Transcript.LeftOut]. A run for which no trim was ever due stays whole.
//
// Nothing else may use the transcript during a trim.
type Trimmer struct {
	Protocol   *Protocol
	Transcript *Transcript

	messages, bytes int // since the last trim
	// needed has the calls that no finding points at, and without which the verdict was seen to change.
	needed map[any]bool
	ended  map[*Socket]bool
}

// A trim is due after this many messages, or this many bytes.
const (
	windowMessages = 1024
	windowBytes    = 12 << 20
)

// Add counts a request or an answer that has joined the transcript.
func (tr *Trimmer) Add(size int) { tr.messages, tr.bytes = tr.messages+1, tr.bytes+size }

// Due reports whether it is time to trim.
func (tr *Trimmer) Due() bool { return tr.messages >= windowMessages || tr.bytes >= windowBytes }

// Ended says that a socket will get no more frames, so that it may be dropped whole.
func (tr *Trimmer) Ended(s *Socket) {
	if tr.ended == nil {
		tr.ended = map[*Socket]bool{}
	}
	tr.ended[s] = true
}

// Trim drops what neither the verdict so far nor the judging of the next decisions needs.
func (tr *Trimmer) Trim() { tr.trim(true) }

// Finish is the last trim. It leaves alone a run that is still whole.
func (tr *Trimmer) Finish() {
	if tr.Transcript.LeftOut != nil {
		tr.trim(false)
	}
}

// Bounds on the search for the calls that a verdict needs.
const (
	maxTrials = 64
	maxNeeded = 64
)

func (tr *Trimmer) trim(goesOn bool) {
	tr.messages, tr.bytes = 0, 0
	if tr.Protocol == nil {
		return
	}
	if tr.needed == nil || len(tr.needed) > maxNeeded {
		tr.needed = map[any]bool{}
	}
	whole := tr.judge(tr.Transcript)
	c := &cut{Trimmer: tr, whole: whole, rest: whole, calls: tr.listCalls(whole.decisions)}
	if timed := timedDecisions(whole.decisions); len(timed) > 0 {
		c.origin = timed[0].Started
	}
	c.drop(c.spareCalls(goesOn))
	if c.rest == whole {
		return
	}
	// What the checks no longer count is what the dropped calls added.
	for key, count := range whole.counted {
		if lost := count - c.rest.counted[key]; lost != 0 {
			tr.Transcript.LeftOut.Counts[key] += lost
		}
	}
}

// verdict is a report, with what its checks counted and the decisions that they saw.
type verdict struct {
	*Report
	counted   map[string]int
	decisions []Decision
}

// judge runs every check, those of a phase that is under way too.
func (tr *Trimmer) judge(t *Transcript) *verdict {
	copied := *t
	copied.Pending, copied.counted = nil, map[string]int{}
	v := &verdict{counted: copied.counted}
	v.Report, v.decisions = tr.Protocol.report(&copied)
	for _, result := range v.Checks {
		v.counted[countKey(result.ID, findingsKey)] = len(result.Findings) + result.Omitted
	}
	return v
}

// stands reports whether the verdict on a part of the evidence is that on the whole, with no finding of its own.
func (v *verdict) stands(whole *verdict) bool {
	same := func(part, all Result) bool {
		return part.ID == all.ID && part.Status == all.Status && part.SkipReason == all.SkipReason &&
			len(part.Findings)+part.Omitted <= len(all.Findings)+all.Omitted
	}
	return v.Error == whole.Error && slices.EqualFunc(v.Checks, whole.Checks, same) &&
		slices.Equal(v.adviceIDs(), whole.adviceIDs())
}

func (v *verdict) adviceIDs() (ids []string) {
	for _, advice := range v.Advice {
		ids = append(ids, advice.ID)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// cut is one trim.
type cut struct {
	*Trimmer
	// whole is the verdict before the trim, and rest is that on what is left so far.
	whole, rest *verdict
	calls       []*call
	origin      time.Time // the start of the first decision
	trials      int
}

// drop drops the calls together if the verdict stands without them, and else tries each half apart.
// So a rule across calls keeps its evidence without having to say what that is.
func (c *cut) drop(calls []*call) {
	if len(calls) == 0 || c.trials == maxTrials {
		return
	}
	c.trials++
	undo := c.remove(calls)
	if rest := c.judge(c.Transcript); rest.stands(c.whole) {
		c.rest = rest
		for _, dropped := range calls {
			if socket, isSocket := dropped.records[0].(*Socket); isSocket {
				delete(c.ended, socket)
			}
		}
		return
	}
	undo()
	if len(calls) == 1 {
		c.needed[calls[0].records[0]] = true
		return
	}
	c.drop(calls[:len(calls)/2])
	c.drop(calls[len(calls)/2:])
}

// remove takes calls out of the transcript and into its summary, and marks the gaps.
func (c *cut) remove(calls []*call) (undo func()) {
	t, before := c.Transcript, *c.Transcript
	t.LeftOut = t.LeftOut.clone()
	gone := map[any]bool{}
	for _, call := range calls {
		call.dropped = true
		for _, record := range call.records {
			gone[record] = true
		}
		c.summarise(call.decision)
	}
	frames := map[*Socket][]*Frame{}
	for _, s := range t.Sockets {
		frames[s], s.Frames = s.Frames, without(s.Frames, gone)
	}
	t.Exchanges, t.Sockets = without(t.Exchanges, gone), without(t.Sockets, gone)
	marks := c.markGaps()

	return func() {
		*t = before
		for s, all := range frames {
			s.Frames = all
		}
		for _, call := range calls {
			call.dropped = false
		}
		for _, mark := range marks {
			*mark = false
		}
	}
}

// summarise counts a dropped call, whose decision may be nil.
func (c *cut) summarise(d *Decision) {
	leftOut := c.Transcript.LeftOut
	if d == nil {
		leftOut.Others++
		return
	}
	leftOut.Decisions++
	if d.Elapsed > 0 {
		leftOut.Times.add(d, c.origin)
	}
}

// markGaps marks each decision that follows a dropped one of its episode, and returns the new marks.
func (c *cut) markGaps() (marks []*bool) {
	inGap := map[string]bool{}
	for _, call := range c.calls {
		if call.decision == nil {
			continue
		}
		episode := call.decision.Episode
		if inGap[episode] && !call.dropped && !*call.afterGap {
			*call.afterGap = true
			marks = append(marks, call.afterGap)
		}
		inGap[episode] = call.dropped
	}
	return marks
}

// without is a new list, so that the old one holds on to nothing.
func without[T any](records []*T, gone map[any]bool) (rest []*T) {
	for _, record := range records {
		if !gone[record] {
			rest = append(rest, record)
		}
	}
	return rest
}
