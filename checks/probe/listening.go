package probe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/checks/picture"
)

// quiet is how many times the spread an effect must be expected to be, before its absence means anything.
const quiet = 50

// The conclusions on an input, besides the reasons for having none.
const (
	heard     = "changes the answer"
	unheard   = "changes nothing"
	tooNoisy  = "too noisy to tell"
	remembers = "cannot tell, since the host remembers earlier requests"
)

// effect is what changing one input did.
type effect struct {
	kind Kind
	name string
	// size is how far the answer moved, or -1 if no answer came.
	size       float64
	conclusion string
}

func (e effect) String() string {
	return fmt.Sprintf("the %s (%s)", e.kind, picture.Plain(e.name, 100))
}

// listening is the effects of all the inputs, beside the spread of a repeated request.
type listening struct {
	Rules
	effects []effect
	spread  float64
}

func (all trials) listening(rules Rules) listening {
	l, usual := listening{Rules: rules}, all.usualAnswers()
	if len(usual) < repeats {
		return l
	}
	l.spread = usual.shownSpread()
	largest := map[Kind]float64{}
	for _, t := range all.named(changeLabel) {
		kind, name, _ := strings.Cut(strings.TrimPrefix(t.label, changeLabel), ": ")
		e := effect{kind: Kind(kind), name: name, size: -1, conclusion: "cannot tell, since it " + t.outcome()}
		if t.answer != nil {
			e.size, e.conclusion = usual.from(t.answer), ""
		}
		l.effects, largest[e.kind] = append(l.effects, e), max(largest[e.kind], e.size)
	}
	indifferent, leaks := "", all.remembers()
	if rules.Indifferent != nil {
		indifferent = rules.Indifferent(usual[0])
	}
	// Later repeats guard against a model that samples, and gave one answer four times by chance.
	spread := usual.spread()
	for _, t := range all.named(againLabel) {
		spread = max(spread, usual.from(t.answer))
	}
	for i, e := range l.effects {
		isQuiet := spread <= max(usual.roundingError(), max(largest[e.kind], rules.Expected[e.kind])/quiet)
		switch conclusion := &l.effects[i].conclusion; {
		case e.size < 0:
		case leaks:
			*conclusion = remembers
		case e.size > standsOut*spread:
			*conclusion = heard
		case !isQuiet:
			*conclusion = tooNoisy
		case indifferent != "":
			*conclusion = "cannot tell, since " + indifferent
		default:
			*conclusion = unheard
		}
	}
	return l
}

var fixes = map[Kind]string{
	Camera: "Check that this picture's key reaches the model, and that no mask or default hides it. If the model was trained without it, all is well.",
	State:  "Check that the state reaches the model, and is not replaced by zeros. If the model was trained without it, all is well.",
	Prompt: "Check that the prompt reaches the model, and that no default replaces it. If the model knows only one task, all is well.",
	Route:  "Pass the route to the model, or do not declare that it is required.",
}

// hears reports whether an input of one of these kinds changes the answer.
func (l listening) hears(kinds ...Kind) bool {
	return slices.ContainsFunc(l.effects, func(e effect) bool { return e.conclusion == heard && slices.Contains(kinds, e.kind) })
}

// mayIgnore reports whether a sound model might do without an input of a kind, given those that it hears.
func (l listening) mayIgnore(kind Kind) bool {
	isOptional := slices.Contains(l.Optional, kind) && !l.hears(l.Optional...)
	isOtherForm := kind == State && l.StateInForms && l.hears(State)
	return isOptional || isOtherForm || kind == History
}

func (l listening) judge(report *checks.Report) {
	if len(l.effects) == 0 {
		return
	}
	how := "was the same"
	if l.spread > 0 {
		how = fmt.Sprintf("moved no more than it does when a request is repeated (%.3g)", l.spread)
	}
	var lines []string
	for _, e := range l.effects {
		lines = append(lines, fmt.Sprintf("%s %s", e, e.summary()))
		if e.conclusion == unheard && !l.mayIgnore(e.kind) {
			report.Advise(IgnoredAdvice, fmt.Sprintf("%s changes nothing: with that input alone changed, the answer %s", e, how),
				cmp.Or(fixes[e.kind], fixes[State]))
		}
	}
	report.Notes = append(report.Notes,
		fmt.Sprintf("What the model listens to, where a repeated request moves the answer by %.3g: %s.", l.spread, strings.Join(lines, "; ")))
}

func (e effect) summary() string {
	switch e.conclusion {
	case heard:
		return fmt.Sprintf("moves it by %.3g", e.size)
	case unheard:
		return "does not move it"
	}
	return "shows nothing (" + e.conclusion + ")"
}

func (l listening) panel() []picture.Panel {
	if len(l.effects) == 0 {
		return nil
	}
	table := picture.Table{
		Caption: "How far the answer moves when one input is changed, as a root mean square in the answer's own units",
		Head:    []string{"Input", "Moves the answer by", "Conclusion"},
		Rows:    [][]string{{"None: the same request again", fmt.Sprintf("%.3g", l.spread), "the host's own randomness"}},
	}
	for _, e := range l.effects {
		size := fmt.Sprintf("%.3g", e.size)
		if e.size < 0 {
			size = "no answer"
		}
		table.Rows = append(table.Rows, []string{picture.Plain(string(e.kind)+": "+e.name, 120), size, e.conclusion})
	}
	return []picture.Panel{{ID: "listening", Title: "What the model listens to", Draw: func() picture.Part { return table }}}
}
