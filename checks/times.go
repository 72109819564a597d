package checks

import (
	"maps"
	"slices"
	"time"
)

// Times sums up how long any number of decisions took, in a bounded size. Its times are whole microseconds.
type Times struct {
	// Whole has the times as a client sees them. Where the server reports its own, Server has that, and Rest the remainder.
	Whole  histogram `json:"whole,omitempty"`
	Server histogram `json:"server,omitempty"`
	Rest   histogram `json:"rest,omitempty"`
	// Periods cuts the run into at most maxPeriods of the length Period, from the start of the first decision.
	Periods []period `json:"periods,omitempty"`
	Period  int64    `json:"period,omitempty"`
	// End is when the last answer came, and Paused is for how long hostcheck sent nothing in order to judge.
	End    int64 `json:"end,omitempty"`
	Paused int64 `json:"paused,omitempty"`
}

const maxPeriods = 128

// period sums up the decisions that started in it.
type period struct {
	Count int   `json:"count"`
	Sum   int64 `json:"sum"`
	Min   int64 `json:"min"`
	Max   int64 `json:"max"`
}

func (p period) plus(other period) period {
	switch {
	case p.Count == 0:
		return other
	case other.Count == 0:
		return p
	}
	return period{p.Count + other.Count, p.Sum + other.Sum, min(p.Min, other.Min), max(p.Max, other.Max)}
}

func (t Times) clone() Times {
	t.Whole, t.Server, t.Rest = maps.Clone(t.Whole), maps.Clone(t.Server), maps.Clone(t.Rest)
	t.Periods = slices.Clone(t.Periods)
	return t
}

// add counts a timed decision of a run that began at origin.
func (t *Times) add(d *Decision, origin time.Time) {
	took := d.Elapsed.Microseconds()
	t.Whole.add(took)
	if own := d.ServerTime.Microseconds(); own > 0 && own <= took {
		t.Server.add(own)
		t.Rest.add(took - own)
	}
	if d.Started.IsZero() || origin.IsZero() {
		return
	}
	at := max(0, d.Started.UnixMicro()-origin.UnixMicro())
	t.End, t.Period = max(t.End, at+took), max(t.Period, 1)
	for at/t.Period >= maxPeriods {
		t.doublePeriod()
	}
	i := int(at / t.Period)
	t.Periods = append(t.Periods, make([]period, max(0, i+1-len(t.Periods)))...)
	t.Periods[i] = t.Periods[i].plus(period{1, took, took, took})
}

func (t *Times) doublePeriod() {
	merged := make([]period, (len(t.Periods)+1)/2)
	for i, p := range t.Periods {
		merged[i/2] = merged[i/2].plus(p)
	}
	t.Periods, t.Period = merged, 2*t.Period
}

func (t Times) isValid() bool {
	const century = 100 * 365 * 24 * 3600e6
	isTime := func(us int64) bool { return 0 <= us && us < century }
	for _, h := range []histogram{t.Whole, t.Server, t.Rest} {
		for us, count := range h {
			if !isTime(us) || count < 1 || count > 1e12 {
				return false
			}
		}
	}
	isBad := func(p period) bool {
		return p.Count < 0 || p.Count > 1e12 || p.Sum < 0 || !isTime(p.Min) || !isTime(p.Max)
	}
	return isTime(t.Period) && isTime(t.End) && isTime(t.Paused) &&
		len(t.Periods) <= maxPeriods && !slices.ContainsFunc(t.Periods, isBad)
}

// histogram counts times, each rounded up to three digits. That is at most 900 entries for each power of ten.
type histogram map[int64]int

func roundUp(us int64) int64 {
	unit := int64(1)
	for us > 1000*unit {
		unit *= 10
	}
	return (us + unit - 1) / unit * unit
}

func (h *histogram) add(us int64) {
	if *h == nil {
		*h = histogram{}
	}
	(*h)[roundUp(us)]++
}

func (h histogram) count() (total int) {
	for _, count := range h {
		total += count
	}
	return total
}

// percentile is the least time that this percentage of the counted ones do not pass, or 0 if there is none.
func (h histogram) percentile(percent int) int64 {
	rank := (h.count()*percent + 99) / 100
	for _, us := range slices.Sorted(maps.Keys(h)) {
		rank -= h[us]
		if rank <= 0 {
			return us
		}
	}
	return 0
}
