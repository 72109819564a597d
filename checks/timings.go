package checks

import (
	"fmt"
	"math"
	"slices"
	"strconv"
)

// Timings says how long the decisions of a whole run took. The first often loads or
// compiles the model, so it counts only in Count and FirstMs. Percentiles are rounded up to three digits.
type Timings struct {
	Count   int     `json:"count"`
	FirstMs float64 `json:"firstMs"`
	P50Ms   float64 `json:"p50Ms,omitempty"`
	P95Ms   float64 `json:"p95Ms,omitempty"`
	P99Ms   float64 `json:"p99Ms,omitempty"`
	MaxMs   float64 `json:"maxMs,omitempty"`
	// PerSecond is the decisions that all the clients together got in a second.
	PerSecond float64 `json:"perSecond,omitempty"`
	// ServerP50Ms is the median of the time that the server reports as its own, and OtherP50Ms
	// that of the rest of those decisions: packing, the network and any queue.
	ServerP50Ms float64 `json:"serverP50Ms,omitempty"`
	OtherP50Ms  float64 `json:"otherP50Ms,omitempty"`
	// Series is the run over time, in at most 128 periods.
	Series []Period `json:"-"`
}

// Period sums up the decisions that started in one stretch of a run, which begins AtS seconds into it.
type Period struct {
	AtS                  float64
	Count                int
	MinMs, MeanMs, MaxMs float64
}

func (t *Timings) String() string {
	text := fmt.Sprintf("%s: first %s", Plural(t.Count, "decision"), msText(t.FirstMs))
	if t.Count > 1 {
		text += fmt.Sprintf(", then p50 %s, p95 %s, p99 %s, max %s", msText(t.P50Ms), msText(t.P95Ms), msText(t.P99Ms), msText(t.MaxMs))
	}
	if t.PerSecond > 0 {
		text += fmt.Sprintf("; %s a second", threeDigits(t.PerSecond))
	}
	if t.ServerP50Ms > 0 {
		text += fmt.Sprintf("; at the median the server reports %s, and the rest takes %s", msText(t.ServerP50Ms), msText(t.OtherP50Ms))
	}
	return text
}

func msText(ms float64) string { return threeDigits(ms) + " ms" }

// threeDigits rounds away the decimals past the third digit.
func threeDigits(x float64) string {
	if x < 100 {
		return strconv.FormatFloat(x, 'g', 3, 64)
	}
	return strconv.FormatFloat(x, 'f', 0, 64)
}

func inMs(us int64) float64 { return float64(us) / 1000 }

// timedDecisions lists those that have a time, the earliest first.
func timedDecisions(decisions []Decision) (timed []*Decision) {
	for i := range decisions {
		if decisions[i].Elapsed > 0 {
			timed = append(timed, &decisions[i])
		}
	}
	slices.SortStableFunc(timed, func(a, b *Decision) int { return a.Started.Compare(b.Started) })
	return timed
}

// timings adds the transcript's decisions to those that it left out. It is nil if none has a time.
func (t *Transcript) timings(decisions []Decision) *Timings {
	timed := timedDecisions(decisions)
	if len(timed) == 0 {
		return nil
	}
	first, times := timed[0], t.LeftOut.clone().Times
	var slowest, aloneFor int64
	alone := 0
	for _, d := range timed[1:] {
		times.add(d, first.Started)
		slowest = max(slowest, d.Elapsed.Microseconds())
		if slices.Contains(t.Alone, d.Label) {
			alone, aloneFor = alone+1, aloneFor+d.Elapsed.Microseconds()
		}
	}
	percentile := func(percent int) float64 { return inMs(min(times.Whole.percentile(percent), slowest)) }
	timings := &Timings{
		Count: 1 + times.Whole.count(), FirstMs: inMs(first.Elapsed.Microseconds()),
		P50Ms: percentile(50), P95Ms: percentile(95), P99Ms: percentile(99), MaxMs: inMs(slowest),
		ServerP50Ms: inMs(times.Server.percentile(50)), OtherP50Ms: inMs(times.Rest.percentile(50)),
		Series: times.series(),
	}
	// A decision for which the other clients waited says nothing of the load that the host can bear.
	if busy := times.End - first.Elapsed.Microseconds() - times.Paused - aloneFor; busy > 0 {
		timings.PerSecond = math.Round(float64(timings.Count-1-alone)/float64(busy)*1e9) / 1000
	}
	return timings
}

func (t Times) series() (series []Period) {
	for i, p := range t.Periods {
		if p.Count > 0 {
			mean := inMs(p.Sum) / float64(p.Count)
			series = append(series, Period{float64(i) * float64(t.Period) / 1e6, p.Count, inMs(p.Min), mean, inMs(p.Max)})
		}
	}
	return series
}
