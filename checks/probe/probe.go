// Package probe sends and judges the deep probes that suit any model: awkward input,
// which inputs it listens to, and whether it remembers earlier requests.
//
// A protocol calls [Extend] once, and [Send] at the end of a live run. Each probe is one decision in
// a session of its own, which the protocol records, reads and checks as it does any other.
package probe

import (
	"slices"

	"hostcheck/checks"
	"hostcheck/checks/picture"
	"hostcheck/checks/picture/draw"
)

// The checks and the advice.
var (
	ScenarioCheck = checks.Info{
		ID: "host.awkward_input", Party: checks.Server,
		Rule: "Input that is legal and awkward, such as a standstill or a black picture, gets a usable answer.",
		Why:  "A real run meets it sooner or later, and ends there.",
	}
	SizeCheck = checks.Info{
		ID: "host.message_size", Party: checks.Server,
		Rule: "A request with pictures as large as a camera's is not cut off. One that is only warns, since a client may resize.",
		Why:  "Small test pictures slip under the 1 MiB that websockets and many proxies allow by default.",
	}
	IgnoredAdvice = checks.Info{
		ID: "host.ignores_input", Party: checks.Server,
		Rule: "Changing one input changes the answer.",
		Why:  "An input that never reaches the model raises no error, and only lowers the score.",
	}
	MemoryAdvice = checks.Info{
		ID: "host.remembers", Party: checks.Server,
		Rule: "The answer in a new session does not depend on what earlier sessions sent.",
		Why:  "Each episode would start with what the one before it left.",
	}
)

// Kind is what an input is to the model. Saved runs hold it.
type Kind string

// The kinds of input.
const (
	Camera  Kind = "camera"
	State   Kind = "state"
	Prompt  Kind = "prompt"
	Route   Kind = "route"
	History Kind = "history"
)

// Rules is what the judging needs to know of a protocol. The zero value suits a robot's policy.
type Rules struct {
	// Optional are kinds of input that a sound model may do without. One draws advice only if another of
	// them changes the answer. If it is nil, they are State and Prompt. History has advice of its own.
	Optional []Kind
	// StateInForms is for a client that sends the state in several forms, of which a sound model may read only one.
	StateInForms bool
	// Indifferent says why, given its usual answer, a sound model might heed no input, or is "". It may be nil.
	Indifferent func(usual [][]float64) string
	// Expected is how far a kind of input should move the answer, where that is known.
	Expected map[Kind]float64
	// NoSizeCheck is for a protocol that has its own probe of a request's size.
	NoSizeCheck bool
}

// Extend adds the judging of probes to a protocol that has Judge and Decisions, and
// hides their traffic from its own checks, pictures and timings.
func Extend(p *checks.Protocol, rules Rules) {
	if rules.Optional == nil {
		rules.Optional = []Kind{State, Prompt}
	}
	p.Conditional = append(slices.Clip(p.Conditional), ScenarioCheck)
	if !rules.NoSizeCheck {
		p.Conditional = append(p.Conditional, SizeCheck)
	}
	p.Advice = append(slices.Clip(p.Advice), IgnoredAdvice, MemoryAdvice)
	judge, decisions, pictures := p.Judge, p.Decisions, p.Pictures
	p.Decisions = func(t *checks.Transcript) []checks.Decision { return decisions(withoutProbes(t)) }
	p.Judge = func(t *checks.Transcript) *checks.Report {
		report := judge(withoutProbes(t))
		if all := readTrials(p, t); len(all) > 0 {
			all.judge(report, rules)
		}
		return report
	}
	p.Pictures = func(t *checks.Transcript, report *checks.Report) []picture.Panel {
		rest, table := withoutProbes(t), readTrials(p, t).listening(rules).panel()
		if pictures == nil {
			return append(draw.Run{Transcript: rest, Report: report, Decisions: decisions(rest)}.Panels(), table...)
		}
		return append(pictures(rest, report), table...)
	}
}

const blindSpots = "No probe can see from outside the order of colour channels or cameras inside the host, its resizing, " +
	"a wrong checkpoint, or how good the model is. " +
	"--baseline with a recording of your own client on a good host shows all but the last."

func (all trials) judge(report *checks.Report, rules Rules) {
	if len(all.usualAnswers()) < repeats {
		last := all[len(all)-1]
		report.Notes = append(report.Notes, "The probes of the model show nothing: in a new session, the usual input "+last.outcome()+".")
		return
	}
	all.judgeScenarios(report)
	all.judgeMemory(report)
	all.listening(rules).judge(report)
	report.Notes = append(report.Notes, blindSpots)
}
