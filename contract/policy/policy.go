// Package policy judges both ends of a robot policy's wire, whatever the
// protocol: what the client sent, and the actions that came back.
//
// [Review] takes a sequence of decisions. It keeps no state, and reads only a
// sample of each picture, so it can be run again as a window slides.
package policy

import (
	"fmt"
	"slices"
	"time"

	"hostcheck/contract"
	"hostcheck/contract/decision"
	"hostcheck/contract/robot"
	"hostcheck/contract/wire"
)

// Step is one decision. Any part may be missing.
type Step struct {
	Observation decision.Observation
	// Rows are the actions.
	Rows *decision.Numbers
	// Normalised is set if it is for the client to unnormalise the rows, so that no range or limit applies.
	Normalised bool
	// Raised is the server's own words, if it refused the request or its policy raised.
	Raised  string
	Elapsed time.Duration
	// Episode is the same for the steps of one client, whose shapes should not change.
	Episode string
	// Ours is true when hostcheck made the observation. No client is then blamed for it.
	Ours bool
}

// Options say what is known beside the traffic.
type Options struct {
	// Robot may be nil.
	Robot *robot.Robot
	// Batched is for a wire whose pictures have batch or time axes in front.
	Batched bool
	// Alpha is for a wire whose stock client sends RGBA, so that its policies expect that.
	Alpha bool
	// Lists is for a wire or a printout on which a list may stand for an array.
	Lists bool
	// Decoded is for a wire whose client may turn wider actions into the robot's.
	Decoded bool
}

// Party is who has to change.
type Party string

// The two ends of the wire.
const (
	Server Party = "server"
	Client Party = "client"
)

// Finding is one mistake, at one of the steps that show it.
type Finding struct {
	// Finding has the level Fail if Certain, and otherwise Warn.
	contract.Finding
	// ID is that of one of [Rules].
	ID    string
	Party Party
	// Certain findings fail a check. The others are advice.
	Certain bool
	// Step indexes the steps that were reviewed. The span is in that step's request, or in its reply if InReply.
	Step    int
	InReply bool
	// Subject is the input's key, or empty. ID and Subject stay the same for one mistake as a window slides.
	Subject string
}

// Result is what a review comes to.
type Result struct {
	Findings []Finding
	// Judged has the ids of the rules that had something to judge. The others have not passed.
	Judged map[string]bool
	// Matching is that of the first observation. It is empty without a robot.
	Matching robot.Matching
	// Explained has, by step, the id of the rule that fails for its exception.
	Explained map[int]string
	// Undecided has the exceptions for which nobody may be blamed.
	Undecided []Undecided
}

// Review runs every rule. The steps are in order, and there may be gaps between them.
func Review(steps []Step, options Options) Result {
	r := newAnalysis(steps, options)
	for i := range r.steps {
		if s := &r.steps[i]; s.isClients() {
			r.checkPictures(s)
			r.checkState(s)
			r.checkKeys(s)
		}
	}
	r.checkFreezes()
	r.checkShapes()
	r.checkStateRanges()
	r.checkActions()
	r.checkTiming()
	for i := range r.steps {
		r.explain(&r.steps[i])
	}
	return r.Result
}

type analysis struct {
	Options
	Result
	steps []step
	// stateIsOff is set when the client's state is so wrong that the actions' values say nothing of the server.
	stateIsOff bool
}

// step adds what several rules need.
type step struct {
	Step
	index    int
	matching robot.Matching
	pictures []picture
}

func (s *step) hasInputs() bool {
	return len(s.Observation.Images)+len(s.Observation.Vectors)+len(s.Observation.Texts) > 0
}

func (s *step) isClients() bool { return !s.Ours && s.hasInputs() }

func (s *step) vector(key decision.Key) decision.Vector {
	i := slices.IndexFunc(s.Observation.Vectors, func(v decision.Vector) bool { return slices.Equal(v.Key, key) })
	if i < 0 {
		return decision.Vector{}
	}
	return s.Observation.Vectors[i]
}

func newAnalysis(steps []Step, options Options) *analysis {
	r := &analysis{Options: options, steps: make([]step, len(steps))}
	r.Judged, r.Explained = map[string]bool{}, map[int]string{}
	var matched *step
	for i := range steps {
		s := &r.steps[i]
		s.Step, s.index = steps[i], i
		if !s.hasInputs() {
			continue
		}
		if matched != nil && sameLayout(matched.Observation, s.Observation) {
			s.matching = matched.matching
		} else {
			s.matching = robot.Match(r.Robot, s.Observation)
		}
		if matched == nil {
			r.Matching = s.matching
		}
		matched = s
		if !s.Ours {
			s.pictures = samplePictures(s.Observation)
		}
	}
	return r
}

func sameLayout(a, b decision.Observation) bool {
	return slices.EqualFunc(a.Images, b.Images, func(x, y decision.Image) bool { return slices.Equal(x.Key, y.Key) }) &&
		slices.EqualFunc(a.Vectors, b.Vectors, func(x, y decision.Vector) bool {
			return slices.Equal(x.Key, y.Key) && x.Width() == y.Width()
		})
}

func (r *analysis) judge(rules ...*Rule) {
	for _, rule := range rules {
		r.Judged[rule.ID] = true
	}
}

// place is what a finding is about: an input, the actions or, with no value, the whole request.
type place struct {
	step    *step
	subject string
	value   wire.Value
	inReply bool
	// cell, if set, narrows it to the number with that index in a block of that shape.
	cell  *decision.Cell
	index int
	shape []int64
}

func (s *step) input(key decision.Key, v wire.Value) place {
	return place{step: s, subject: key.String(), value: v}
}

func (s *step) actions() place { return place{step: s, value: s.Rows.Value, inReply: true} }

func (p place) at(n decision.Numbers, row, column int, cell decision.Cell) place {
	p.cell, p.index, p.shape = &cell, row*n.Width()+column, n.Shape
	return p
}

func (p place) indices() (text string) {
	rest := int64(p.index)
	for _, size := range slices.Backward(p.shape) {
		text = fmt.Sprintf("[%d]", rest%size) + text
		rest /= size
	}
	return text
}

// name is how a message starts, as in observation/state[2].
func (p place) name() string {
	name := p.subject
	if p.inReply {
		name = "actions"
		if path := p.value.Path(); p.value.Exists() && path != "" {
			name = path
		}
	}
	return shown(name) + p.indices()
}

// shown quotes a key or a name unless it is short and plain.
func shown(name string) string {
	if quoted := wire.Quote(name); quoted != `"`+name+`"` {
		return quoted
	}
	return name
}

const (
	certain  = true
	probable = false
)

// add records a finding, unless the rule has one for that subject, or has its fill. The message follows the place's name.
func (r *analysis) add(rule *Rule, sure bool, p place, format string, args ...any) *contract.Finding {
	r.judge(rule)
	if sure && (rule == requestRaised || rule == serverRaised) {
		r.Explained[p.step.index] = rule.ID
	}
	count := 0
	for _, f := range r.Findings {
		if f.ID != rule.ID {
			continue
		}
		count++
		if f.Subject == p.subject && (f.Certain || !sure) || count == contract.MaxFindings {
			return &contract.Finding{}
		}
	}
	f := Finding{ID: rule.ID, Party: rule.Party, Certain: sure, Step: p.step.index, InReply: p.inReply, Subject: p.subject}
	f.Level = contract.Warn
	if sure {
		f.Level = contract.Fail
	}
	f.Message = fmt.Sprintf(format, args...)
	if p.subject != "" || p.inReply {
		f.Message = p.name() + " " + f.Message
	}
	switch {
	case p.value.Exists() && p.cell != nil:
		f.Path, f.Span, f.Found = p.value.Path()+p.indices(), p.cell.Span, fmt.Sprintf("%.6g", p.cell.Number)
	case p.value.Exists():
		f.Path, f.Span, f.Found = p.value.Path(), p.value.Span(), p.value.String()
	case !p.inReply && p.step.Observation.Value.Exists():
		whole := p.step.Observation.Value
		f.Span = wire.Span{Offset: whole.Span().Offset, Length: 1}
		f.Path = whole.Path()
		if p.subject != "" {
			f.Path = wire.Join(f.Path, p.subject)
		}
	}
	// What is now certain replaces the advice on the same thing.
	r.Findings = slices.DeleteFunc(r.Findings, func(old Finding) bool { return old.ID == f.ID && old.Subject == f.Subject })
	r.Findings = append(r.Findings, f)
	return &r.Findings[len(r.Findings)-1].Finding
}
