package probe

import (
	"fmt"
	"math"

	"hostcheck/checks"
)

const (
	// memoryRounds is how often in a row the usual answer must move after another input. A model that
	// samples one of two answers passes a shorter test by chance. The rounds end at the first that shows nothing.
	memoryRounds = 7
	// standsOut is how many times the spread of a repeated request a difference must be, to be no chance.
	standsOut = 2.5
	// rounding is the share of an answer's size that arithmetic in another order may change.
	rounding = 1e-4
)

// distance is the root mean square of the differences between two answers, where both have a number.
func distance(a, b [][]float64) float64 {
	sum, count := 0.0, 0
	for row := range min(len(a), len(b)) {
		for column := range min(len(a[row]), len(b[row])) {
			difference := a[row][column] - b[row][column]
			sum, count = sum+difference*difference, count+1
		}
	}
	return math.Sqrt(sum / float64(max(count, 1)))
}

// answers are those to the usual input.
type answers [][][]float64

// usualAnswers are those of the last repeats. There are fewer if one of them failed.
func (all trials) usualAnswers() (usual answers) {
	sent := all.named(usualLabel)
	for _, t := range sent[max(0, len(sent)-repeats):] {
		if t.answer != nil {
			usual = append(usual, t.answer)
		}
	}
	return usual
}

// from is the typical distance between one of the answers and another answer.
func (usual answers) from(other [][]float64) float64 {
	sum := 0.0
	for _, answer := range usual {
		d := distance(answer, other)
		sum += d * d
	}
	return math.Sqrt(sum / float64(len(usual)))
}

// spread is the typical distance between two of the answers.
func (usual answers) spread() float64 {
	sum, n := 0.0, float64(len(usual))
	for _, answer := range usual {
		d := usual.from(answer)
		sum += d * d
	}
	return math.Sqrt(sum / (n - 1)) // each mean has counted an answer's distance from itself
}

// shownSpread is the spread, or 0 if it is only the last bits of a double.
func (usual answers) shownSpread() float64 {
	const lastBits = 1e-8
	if spread := usual.spread(); spread > lastBits*usual.roundingError() {
		return spread
	}
	return 0
}

// roundingError is the distance that means nothing, at the size of these answers.
func (usual answers) roundingError() float64 {
	zeros := make([][]float64, len(usual[0]))
	for i := range zeros {
		zeros[i] = make([]float64, len(usual[0][i]))
	}
	return rounding * usual.from(zeros)
}

// timesMoved counts the rounds in which the usual input got an unusual answer, after another input.
func (all trials) timesMoved() (count int) {
	usual := all.usualAnswers()
	chance := max(standsOut*usual.spread(), usual.roundingError())
	for _, t := range all.named(againLabel) {
		if t.answer != nil && usual.from(t.answer) > chance {
			count++
		}
	}
	return count
}

// drifts reports whether the answers to a repeated request move on in nearly equal steps, as they do while a
// host slowly forgets an earlier run. Among random answers, steps differ by 1.7 times their own length.
func (all trials) drifts() bool {
	const mostUneven = 0.3
	sent, usual := all.named(usualLabel), all.usualAnswers()
	if len(sent) < 2*repeats || usual.spread() <= usual.roundingError() {
		return false
	}
	var steps, bends float64
	for i := 2; i < len(sent); i++ {
		first, second := distance(sent[i-2].answer, sent[i-1].answer), distance(sent[i-1].answer, sent[i].answer)
		both := distance(sent[i-2].answer, sent[i].answer)
		// The squared difference of the two steps, by the parallelogram law.
		steps, bends = steps+second*second, bends+2*first*first+2*second*second-both*both
	}
	return bends < mostUneven*mostUneven*steps
}

func (all trials) remembers() bool { return all.drifts() || all.timesMoved() >= memoryRounds }

func (all trials) judgeMemory(report *checks.Report) {
	usual, again := all.usualAnswers(), all.named(againLabel)
	const leak = "state leaks between sessions: earlier requests change the answer, even in a new session and on a new connection. "
	const fix = "Keep queues, caches and filters in the session or the connection, and start each one empty."
	switch {
	case all.timesMoved() >= memoryRounds:
		report.Advise(MemoryAdvice, leak+fmt.Sprintf("After another input, the answer to the usual one moved in all %d tries, "+
			"at first by %.3g. Repeating it alone moved it by %.3g", memoryRounds, usual.from(again[0].answer), usual.shownSpread()), fix)
	case all.drifts():
		report.Advise(MemoryAdvice, leak+fmt.Sprintf("The answers to %d equal requests moved steadily in one direction", 2*repeats), fix)
	case len(again) == 0 || again[len(again)-1].answer == nil:
		report.Notes = append(report.Notes, "Whether the host remembers earlier sessions is not known: a request of that probe got no usable answer.")
	}
}
