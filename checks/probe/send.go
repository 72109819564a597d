package probe

import (
	"context"
	"fmt"
	"strings"

	"hostcheck/checks"
	"hostcheck/contract/decision"
)

// MaxDecisions is the most decisions that [Send] asks for.
const MaxDecisions = 40

const (
	// repeats is how often the usual input is sent, to learn the host's own randomness.
	repeats    = 4
	maxChanges = 10
)

// The starts of the probes' labels. Saved runs hold them, so they never change.
const (
	usualLabel    = "usual input "
	changeLabel   = "changed "
	otherLabel    = "other input "
	againLabel    = "after other input "
	scenarioLabel = "scenario: "
	recoveryLabel = "recovery from "
)

// Inputs is what a protocol's probes send.
type Inputs struct {
	// Usual is an observation that the host has answered, and Other differs from it in every input.
	Usual, Other decision.Observation
	Changes      []Change
	Scenarios    []Scenario
}

// Change is the usual observation with one input changed.
type Change struct {
	Kind        Kind
	Name        string
	Observation decision.Observation
}

// Scenario is an observation that is legal and awkward.
type Scenario struct {
	// Name is a noun phrase, such as "a standstill".
	Name        string
	Observation decision.Observation
}

// Ask opens a new session on a new connection, asks for one decision under a label, and closes it.
// It records with the protocol's ordinary roles. A call whose role starts with [checks.AdviceRole] stays the protocol's own.
type Ask func(label string, o decision.Observation)

type sender struct {
	ctx  context.Context
	run  *checks.Run
	ask  Ask
	sent trials
	// over is true once the host is out of reach, or has let a deadline pass.
	over bool
}

// Send sends the probes. What may harm the host comes last.
func Send(ctx context.Context, run *checks.Run, inputs Inputs, ask Ask) {
	s := &sender{ctx: ctx, run: run, ask: ask}
	if !s.repeat(inputs.Usual) {
		return
	}
	// Answers that differ may still be losing the trace of earlier input, so they get as long again to come to rest.
	if usual := s.sent.usualAnswers(); usual.spread() > usual.roundingError() && !s.repeat(inputs.Usual) {
		return
	}
	for _, change := range inputs.Changes[:min(len(inputs.Changes), maxChanges)] {
		s.served(fmt.Sprintf("%s%s: %s", changeLabel, change.Kind, change.Name), change.Observation)
	}
	for round := 1; round <= memoryRounds && s.sent.timesMoved() == round-1; round++ {
		if s.served(fmt.Sprint(otherLabel, round), inputs.Other) {
			s.served(fmt.Sprint(againLabel, round), inputs.Usual)
		}
	}
	// A scenario is blamed only if the host was well just before it.
	well := s.sent[len(s.sent)-1].answer != nil
	for _, scenario := range inputs.Scenarios {
		if !well && !s.served(recoveryLabel+s.sent[len(s.sent)-1].label, inputs.Usual) {
			return
		}
		well = s.served(scenarioLabel+scenario.Name, scenario.Observation)
	}
}

func (s *sender) repeat(usual decision.Observation) bool {
	for range repeats {
		if !s.served(fmt.Sprint(usualLabel, len(s.sent)+1), usual) {
			return false
		}
	}
	return true
}

// served sends one probe, marks its traffic, and reports whether a usable answer came.
func (s *sender) served(label string, o decision.Observation) bool {
	if s.over || len(s.sent) == MaxDecisions || s.run.Stopped(s.ctx) {
		return false
	}
	t := s.run.Transcript
	exchanges, sockets := len(t.Exchanges), len(t.Sockets)
	s.ask(label, o)
	fresh := &checks.Transcript{Contract: t.Contract, Options: t.Options, URL: t.URL, Exchanges: t.Exchanges[exchanges:], Sockets: t.Sockets[sockets:]}
	for _, x := range fresh.Exchanges {
		if !strings.HasPrefix(x.Role, checks.AdviceRole) {
			x.Role = probeRole(label, x.Role)
		}
	}
	for _, socket := range fresh.Sockets {
		socket.Role = probeRole(label, socket.Role)
	}
	recorded := readTrials(checks.ProtocolOf(t), fresh)
	if len(recorded) == 0 {
		s.over = true
		return false
	}
	last := recorded[0]
	s.sent = append(s.sent, last)
	s.over = last.decision.Request == nil || last.failure() != nil && last.failure().Kind == checks.TimedOut
	return last.answer != nil
}
