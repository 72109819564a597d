package checks

import (
	"fmt"
	"math"
	"slices"

	"hostcheck/contract"
)

// CrosstalkAdvice describes the advice on a run with several clients.
var CrosstalkAdvice = Info{
	ID: "clients.crosstalk", Party: Server,
	Rule: "With --clients, each client's answers stay those that it gets when it asks alone, and do not move toward another client's.",
	Why:  "State that sessions share gives one vehicle or robot the plan for another, and only when evaluations run side by side.",
}

const (
	// Answers are told apart when they differ by this many times the spread of one client's own, and by this share of their size.
	distinctSpreads, distinctShare = 8, 1e-3
	// An answer has strayed when it has gone this many spreads, and this share of the way to another client's.
	straySpreads, strayShare = 6, 0.25
	// maxDetour is how much longer than the straight way between two clients' answers the way through a stray one may be.
	maxDetour = 1.1
	// The part of an answer that is compared.
	comparedRows, comparedColumns = 64, 32
)

// point is the numbers of an answer.
type point []float64

func pointOf(d *Decision) point {
	if d.Rows == nil || d.Cached {
		return nil
	}
	return slices.Concat(d.Rows.Table(comparedRows, comparedColumns)...)
}

// distance is NaN, which passes no test, for answers that cannot be compared.
func distance(a, b point) float64 {
	if len(a) != len(b) || len(a) == 0 {
		return math.NaN()
	}
	sum := 0.0
	for i := range a {
		sum += (a[i] - b[i]) * (a[i] - b[i])
	}
	return math.Sqrt(sum)
}

// witness is a client that also asked alone, before the others joined in and after they had stopped.
type witness struct {
	first  *Decision
	points []point
	// distinct are the others whose answers differ from its own by much more than chance makes them.
	distinct []*witness
}

// crosstalk is what the witnesses' own answers show.
type crosstalk struct {
	witnesses []*witness
	// spread is the most that one's answers differ.
	spread float64
}

// stray is an answer that has gone a share of the way from its own client's to another's.
type stray struct {
	*Decision
	own, other *witness
	share      float64
}

func (t *Transcript) readCrosstalk(decisions []Decision) *crosstalk {
	c := &crosstalk{}
	for i := range decisions {
		d := &decisions[i]
		if !slices.Contains(t.Alone, d.Label) {
			continue
		}
		if c.witness(d) == nil {
			c.witnesses = append(c.witnesses, &witness{first: d})
		}
		w, p := c.witness(d), pointOf(d)
		for _, earlier := range w.points {
			c.spread = max(c.spread, distance(p, earlier))
		}
		w.points = append(w.points, p)
	}
	for _, w := range c.witnesses {
		own := w.points[0]
		least := max(distinctSpreads*c.spread, distinctShare*distance(own, make(point, len(own))))
		for _, other := range c.witnesses {
			if distance(own, other.points[0]) > least {
				w.distinct = append(w.distinct, other)
			}
		}
	}
	return c
}

func (c *crosstalk) witness(d *Decision) *witness {
	for _, w := range c.witnesses {
		if w.first.Episode == d.Episode {
			return w
		}
	}
	return nil
}

// canTell reports whether any two clients' answers can be told apart.
func (c *crosstalk) canTell() bool {
	return slices.ContainsFunc(c.witnesses, func(w *witness) bool { return w.distinct != nil })
}

// clearestStray is the answer that lies nearest to another client's, or nil.
func (c *crosstalk) clearestStray(decisions []Decision) (clearest *stray) {
	for i := range decisions {
		d := &decisions[i]
		own := c.witness(d)
		if own == nil {
			continue
		}
		p := pointOf(d)
		gone := distance(p, own.points[0])
		for _, other := range own.distinct {
			way, left := distance(own.points[0], other.points[0]), distance(p, other.points[0])
			hasStrayed := gone > max(straySpreads*c.spread, strayShare*way) && gone+left <= maxDetour*way+2*c.spread
			if share := 1 - left/way; hasStrayed && (clearest == nil || share > clearest.share) {
				clearest = &stray{d, own, other, share}
			}
		}
	}
	return clearest
}

// crosstalkEvidence labels the decisions that the advice will need once the run has ended.
func (t *Transcript) crosstalkEvidence(decisions []Decision) []string {
	if found := t.readCrosstalk(decisions).clearestStray(decisions); found != nil {
		return append(slices.Clone(t.Alone), found.Label)
	}
	return t.Alone
}

func (t *Transcript) adviseCrosstalk(r *Report, decisions []Decision) {
	if len(t.Alone) == 0 {
		return
	}
	const unknown = "whether one client's input reaches another's answer could not be told: "
	c := t.readCrosstalk(decisions)
	// Without the closing answers, one that changed with time would look like one that another client changed.
	isCutShort := func(w *witness) bool { return len(w.points) < aloneBefore+aloneAfter }
	switch {
	case len(c.witnesses) < 2 || slices.ContainsFunc(c.witnesses, isCutShort):
		r.Notes = append(r.Notes, unknown+"not every client could ask alone again at the end")
		return
	case !c.canTell():
		r.Notes = append(r.Notes, unknown+"the clients' answers differ by little more than one client's own do")
		return
	}
	found := c.clearestStray(decisions)
	if found == nil {
		r.Notes = append(r.Notes, fmt.Sprintf("of %s that were compared, none got an answer like another's", Plural(len(c.witnesses), "client")))
		return
	}
	f := contract.Finding{
		Level: contract.Warn, Path: found.Rows.Value.Path(), Span: found.Rows.Value.Span(),
		Message: fmt.Sprintf("the answer to %s lies %.0f%% of the way from what that client gets alone (%s) to what another gets (%s): "+
			"one client's input probably reaches another's answer", found.Label, 100*found.share, found.own.first.Label, found.other.first.Label),
		Fix: "Keep each session's inputs and history apart from the others', or hold a lock from the request to its answer.",
	}
	r.Advise(CrosstalkAdvice, f.Message, f.Fix, found.Reply.Place(f))
}
