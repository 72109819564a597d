package replay

import (
	"fmt"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/checks/picture"
)

// Limits on one replay, which is kept whole. A repeat must fit beside it in a run.
const (
	maxDecisions = 10_000
	maxBytes     = 80 << 20
	maxCells     = 1 << 20
)

// plan is what will be sent of a recording.
type plan struct {
	episodes [][]checks.Decision
	// total counts the recording's decisions, those that it left out too.
	total int
	// afterGap and pastLimit count those that it holds and that are not sent.
	afterGap, pastLimit int
}

func (r *replayer) recorded(t *checks.Transcript) []checks.Decision {
	if r.Recorded != nil {
		return r.Recorded(t)
	}
	return r.protocol.Decisions(t)
}

// canSend is false for a request that is missing, garbled, or only a printout of the bytes.
func canSend(d checks.Decision) bool {
	return d.Request != nil && !d.Request.Printed && d.Request.Defect == nil && len(d.Request.Data) > 0
}

// newPlan follows each session up to its first gap, since a host may need all that came before.
func newPlan(decisions []checks.Decision, t *checks.Transcript, limit int) *plan {
	p := &plan{total: len(decisions)}
	if t.LeftOut != nil {
		p.total += t.LeftOut.Decisions
	}
	index, broken, labels := map[string]int{}, map[string]bool{}, map[string]bool{}
	var count, bytes, cells int
	for n, d := range decisions {
		_, started := index[d.Episode]
		broken[d.Episode] = broken[d.Episode] || d.AfterGap || started && !canSend(d)
		// Rows from a cache were worked out for a request that the recording lacks.
		if broken[d.Episode] || !canSend(d) || !started && d.Cached {
			p.afterGap++
			continue
		}
		count, bytes, cells = count+1, bytes+sizeOf(d), cells+cellsOf(d)
		if count > 1 && (count > limit || bytes > maxBytes || cells > maxCells) {
			p.pastLimit++
			continue
		}
		d.Label = picture.Plain(d.Label, 200)
		if labels[d.Label] || d.Label == "" {
			d.Label = fmt.Sprintf("%s (request %d)", d.Label, n+1)
		}
		if !started {
			index[d.Episode], p.episodes = len(p.episodes), append(p.episodes, nil)
		}
		labels[d.Label], p.episodes[index[d.Episode]] = true, append(p.episodes[index[d.Episode]], d)
	}
	return p
}

func sizeOf(d checks.Decision) int {
	if d.Reply == nil {
		return len(d.Request.Data)
	}
	return len(d.Request.Data) + len(d.Reply.Data)
}

func cellsOf(d checks.Decision) int {
	if d.Rows == nil {
		return 0
	}
	return d.Rows.Rows() * d.Rows.Width()
}

func (p *plan) decisions() []checks.Decision { return slices.Concat(p.episodes...) }

// answers lists the recorded ones.
func (p *plan) answers(scale float64) (list []answer) {
	for session, episode := range p.episodes {
		for _, d := range episode {
			if 0 < cellsOf(d) && cellsOf(d) <= maxCells {
				a := answerOf(d.Label, d.Rows)
				for i := range a.Cells {
					a.Cells[i] *= scale
				}
				a.Session, list = session, append(list, a)
			}
		}
	}
	return list
}

// problem says why the recording is of no use, or is nil.
func (p *plan) problem(name string, compares bool) error {
	switch {
	case len(p.episodes) == 0 && p.afterGap > 0:
		return fmt.Errorf("%s has no requests to replay: its decisions lack the bytes that were sent, or the start of their session. "+
			"Record a run with hostcheck watch --har FILE", name)
	case len(p.episodes) == 0:
		return fmt.Errorf("%s has no requests to replay: none of its messages asks for a decision. "+
			"Record a run with hostcheck watch --har FILE", name)
	case compares && p.answers(1) == nil:
		return fmt.Errorf("%s has requests and no answers to compare with: give their replies too, or use --replay", name)
	}
	return nil
}

// note says what was replayed, and why not the rest.
func (p *plan) note(name string, sent int, t *checks.Transcript) string {
	parts := []string{fmt.Sprintf("Replayed %d of the %s of %s, in %s.",
		sent, checks.Plural(p.total, "decision"), name, checks.Plural(len(p.episodes), "session"))}
	if p.afterGap > 0 {
		parts = append(parts, fmt.Sprintf("Not sent: %d that follow a gap in their session, "+
			"since the host would lack what came before.", p.afterGap))
	}
	if t.LeftOut != nil && t.LeftOut.Decisions > 0 {
		parts = append(parts, fmt.Sprintf("The recording itself leaves out %d: record with --keep N to keep the first N whole.",
			t.LeftOut.Decisions))
	}
	if p.pastLimit > 0 {
		parts = append(parts, fmt.Sprintf("Not sent: %d past --decisions, or past a replay's limits of %d decisions, %d MiB and %d numbers.",
			p.pastLimit, maxDecisions, maxBytes>>20, maxCells))
	}
	return strings.Join(parts, " ")
}
