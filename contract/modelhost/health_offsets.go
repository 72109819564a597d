package modelhost

import (
	"math"
	"slices"
	"strings"

	"hostcheck/contract"
	"hostcheck/contract/wire"
)

const fixOffsets = "List the seconds before the decision, oldest first, such as [-0.3, -0.2, -0.1, 0]."

// frameOffsets judges frameHistoryOffsetsS, and returns its ticks if it is valid.
func frameOffsets(fs *contract.Findings, list wire.Value) []int {
	if !list.Exists() {
		return nil
	}
	if !list.At(0).Exists() {
		fs.Fail(list, "must be a nonempty list of seconds, not %s: it picks the frames that each camera sends", describe(list)).WithFix(fixOffsets)
		return nil
	}
	w := window{fs: fs, list: list}
	before := fs.Count()
	if w.read() && w.past() {
		w.sequence()
	}
	if fs.Count() > before {
		return nil
	}
	offsets := make([]int, len(w.ticks))
	for i, ticks := range w.ticks {
		offsets[i] = whole(ticks)
	}
	return offsets
}

// window is a list of frame offsets under review.
type window struct {
	fs             *contract.Findings
	list           wire.Value
	seconds, ticks []float64
}

// tally stands for all the places that make one kind of mistake.
type tally struct {
	first wire.Value
	count int
}

func (t *tally) add(v wire.Value) { t.addMany(v, 1) }

func (t *tally) addMany(first wire.Value, count int) {
	if t.count == 0 && count > 0 {
		t.first = first
	}
	t.count += count
}

func (w *window) where(wrong func(i int) bool) (found tally) {
	for i, item := range w.list.Items() {
		if wrong(i) {
			found.add(item)
		}
	}
	return found
}

func (w *window) read() bool {
	var wrong tally
	for _, item := range w.list.Items() {
		seconds, finite := item.Finite()
		if !finite {
			wrong.add(item)
		}
		ticks, _ := Ticks(seconds)
		w.seconds, w.ticks = append(w.seconds, seconds), append(w.ticks, ticks)
	}
	if wrong.count > 0 {
		w.fs.Fail(wrong.first, "must be a finite number of seconds, not %s%s", describe(wrong.first), more(wrong.count)).WithFix(fixOffsets)
	}
	return wrong.count == 0
}

// past reports whether no offset lies after the decision.
func (w *window) past() bool {
	future := w.where(func(i int) bool { return w.seconds[i] > gridTolerance })
	if future.count == 0 {
		return true
	}
	f := w.fs.Fail(future.first, "must be 0 or less, not %s%s: an offset counts seconds before the decision", future.first, more(future.count)).
		WithFix(fixOffsets)
	if slices.Min(w.ticks) >= 0 {
		negated := make([]float64, len(w.ticks))
		for i, ticks := range w.ticks {
			negated[i] = -ticks
		}
		slices.Sort(negated)
		w.offer(f, negated)
	}
	return false
}

// sequence tests the grid, the order and the last offset. Each of them stays
// silent on what another one already explains.
func (w *window) sequence() {
	last := len(w.ticks) - 1
	onGrid := func(i int) bool { _, on := Ticks(w.seconds[i]); return on }
	disorder := w.where(func(i int) bool { return i > 0 && onGrid(i) && onGrid(i-1) && w.ticks[i] <= w.ticks[i-1] })
	endsWrong := w.seconds[last] != 0 && (disorder.count == 0 || !slices.Contains(w.seconds, 0))
	offGrid := w.where(func(i int) bool { return !onGrid(i) && (i < last || !endsWrong) })

	if offGrid.count > 0 {
		w.fs.Fail(offGrid.first, "must be on the 0.1 s grid, not %s%s: frames are rendered at 10 Hz", offGrid.first, more(offGrid.count)).
			WithFix("Use multiples of 0.1.")
	}
	if disorder.count > 0 {
		f := w.fs.Fail(disorder.first, "must be later than the offset before it, and is %s: "+
			"the list is strictly increasing, oldest frame first", disorder.first).
			WithFix("Sort the list, and give each offset once.")
		w.offer(f, slices.Compact(slices.Sorted(slices.Values(w.ticks))))
	}
	if endsWrong {
		w.wrongEnd(w.list.At(last))
	}
}

func (w *window) wrongEnd(end wire.Value) {
	f := w.fs.Fail(end, "").WithFix("End the list with 0.")
	f.Message = w.list.Path() + " must end at 0, not " + end.String() + ": the newest frame is the decision instant"
	newest := w.ticks[len(w.ticks)-1]
	noisy := w.where(func(i int) bool { return w.seconds[i] != w.ticks[i]/10 })
	const code = "[i / 10 for i in range(-3, 1)]  # -0.3, -0.2, -0.1, 0.0"
	switch {
	case newest == 0:
		f.WithFix("Make it exactly 0, and build the offsets from integers.").WithCode(code).WithEdit(end, "0")
	case noisy.count > 0:
		w.offer(f, append(slices.Clone(w.ticks), 0))
		f.WithCode(code).Fix += " np.arange(-0.3, 0, 0.1) leaves out its end, the 0."
	default:
		shifted := make([]float64, len(w.ticks))
		for i, ticks := range w.ticks {
			shifted[i] = ticks - newest
		}
		w.offer(f, shifted)
		f.Fix += " For one more frame, add the 0 instead: np.arange and range leave out their end."
	}
}

// offer makes a repaired list the finding's fix and edit, if every offset was
// on the grid. The edit keeps the list's own spacing and unchanged numbers.
func (w *window) offer(f *contract.Finding, repaired []float64) {
	const maxShown = 32
	if len(repaired) > maxShown || slices.ContainsFunc(w.seconds, func(s float64) bool { _, on := Ticks(s); return !on || math.Abs(s) > 1e9 }) {
		return
	}
	texts := make([]string, len(repaired))
	for i, ticks := range repaired {
		texts[i] = secondsText(ticks)
	}
	f.Fix = "Write [" + strings.Join(texts, ", ") + "]."
	if w.list.Format() != wire.JSON {
		return
	}
	raw, start := string(w.list.Raw()), w.list.Span().Offset
	separator, previousEnd := ", ", 0
	for i, item := range w.list.Items() {
		if i == 1 {
			separator = raw[previousEnd : item.Span().Offset-start]
		}
		previousEnd = item.Span().End() - start
		if i < len(repaired) && w.ticks[i] == repaired[i] {
			texts[i] = item.Number()
		}
	}
	f.WithEdit(w.list, raw[:w.list.At(0).Span().Offset-start]+strings.Join(texts, separator)+raw[previousEnd:])
}
