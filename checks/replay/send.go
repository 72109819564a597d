package replay

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/checks/probe"
	"hostcheck/contract/wire"
)

// A host's randomness is measured on about repeatDecisions further answers, within these bounds on the replays.
const (
	repeatDecisions        = 96
	minRepeats, maxRepeats = 8, 32
)

// sender is one live replay.
type sender struct {
	*replayer
	ctx       context.Context
	run       *checks.Run
	recording *recording
	plan      *plan
	open      Open
}

func (r *replayer) drive(ctx context.Context, run *checks.Run, recording *recording) (err error) {
	t, limit := run.Transcript, maxDecisions
	option := optionIn(t.Options)
	if t.Options.Has(checks.DecisionsOption.Name) {
		limit = min(limit, t.Options.Decisions)
	}
	s := &sender{replayer: r, ctx: ctx, run: run, recording: recording}
	decisions := r.recorded(recording.transcript)
	if option == ReplayOption {
		decisions = append(decisions, probe.Failed(recording.transcript)...)
	}
	if r.Unsent != nil {
		if note := r.Unsent(recording.transcript); note != "" {
			t.Notes = append(t.Notes, note)
		}
	}
	s.plan = newPlan(decisions, recording.transcript, limit)
	if err := s.plan.problem(recording.Name, option == BaselineOption); err != nil {
		return err
	}
	s.open, err = r.Start(ctx, run)
	if s.open == nil {
		return err
	}
	sent, whole := s.sendAll("")
	if err := s.doubtContract(); err != nil {
		return err
	}
	t.Notes = append(t.Notes, s.plan.note(recording.Name, sent, recording.transcript))
	s.noteIdleOptions()

	kept := record{Name: recording.Name, Identity: r.identity(recording.transcript)}
	kept.Ours = !slices.ContainsFunc(s.plan.decisions(), func(d checks.Decision) bool { return !d.Ours })
	if option == BaselineOption {
		kept.Answers = s.plan.answers(recording.scale)
		if kept.Ours {
			t.Notes = append(t.Notes, syntheticNote)
		}
		if whole && !t.Options.Has(ToleranceOption.Name) {
			s.measureRandomness(&kept)
		}
	}
	t.Options.Set(option, kept)
	// The wire may have found that it can send less than was planned.
	return s.plan.problem(recording.Name, option == BaselineOption)
}

const syntheticNote = "The recording's requests are hostcheck's own, and synthetic pictures may not show a change in colour order, " +
	"camera order or resizing. For those, record your own client with hostcheck watch."

// doubtContract looks at a server that has served none of the requests. If it also starts otherwise
// than the recorded one, it is of another contract, and what it did is taken off the record.
func (s *sender) doubtContract() error {
	t := s.run.Transcript
	if s.run.Stopped(s.ctx) || len(answersOf(s.protocol.Decisions(t))) > 0 {
		return nil
	}
	then, now := firstReply(s.recording.transcript), firstReply(t)
	if then != nil && now.Value().Kind() == wire.Map && s.protocol.Recognise(then) != "" && s.protocol.Recognise(now) == "" {
		t.Sockets = nil
		return fmt.Errorf("the recording is of the contract %s, and this server seems to be of another: "+
			"its first message is not that contract's, and it served no request. Check it with no recording to see what it is", t.Contract)
	}
	if now != nil {
		t.Notes = append(t.Notes, fmt.Sprintf("No request was served, and the recording is of the contract %s. "+
			"To see whether the server is too, check it with no recording.", t.Contract))
	}
	return nil
}

// firstReply is the first message that a server sent on a socket, or nil.
func firstReply(t *checks.Transcript) *checks.Body {
	for _, socket := range t.Sockets {
		if i := slices.IndexFunc(socket.Frames, func(f *checks.Frame) bool { return !f.Sent }); i >= 0 {
			return socket.Frames[i].Body
		}
	}
	return nil
}

// sendAll plays each session in turn, so that a host with room for one is enough. whole is false if the host or a cancel ended that.
func (s *sender) sendAll(suffix string) (sent int, whole bool) {
	defer func() {
		s.plan.episodes = slices.DeleteFunc(s.plan.episodes, func(list []checks.Decision) bool { return len(list) == 0 })
	}()
	for i, decisions := range s.plan.episodes {
		if s.run.Stopped(s.ctx) {
			return sent, false
		}
		e := &Episode{Label: fmt.Sprintf("session %d%s", i+1, suffix), Recording: s.recording.transcript, Decisions: decisions}
		session := s.open(e)
		s.plan.episodes[i], s.plan.afterGap = e.Decisions, s.plan.afterGap+len(decisions)-len(e.Decisions)
		goesOn := len(e.Decisions) == 0
		if session.Ask != nil {
			goesOn = s.sendEpisode(session, e, suffix)
			session.Close()
		}
		sent += e.sent
		if !goesOn {
			return sent, false
		}
	}
	return sent, true
}

// sendEpisode reports whether the replay goes on, which it does past a request that the recorded host did not serve either.
func (s *sender) sendEpisode(session checks.Session, e *Episode, suffix string) bool {
	for _, d := range e.Decisions {
		if s.run.Stopped(s.ctx) {
			return false
		}
		answer := session.Ask(d.Label + suffix)
		wasRefused := d.Reply != nil && d.Rows == nil
		if !answer.Served && !wasRefused {
			return d.Rows == nil
		}
	}
	return true
}

// measureRandomness replays again for as long as the answers differ by more than the host's own spread so far explains.
func (s *sender) measureRandomness(kept *record) {
	first := answersOf(s.protocol.Decisions(s.run.Transcript))
	c := compare(*kept, first, nil)
	var low, high []floats
	for _, p := range c.pairs {
		low, high = append(low, slices.Clone(p.now.Cells)), append(high, slices.Clone(p.now.Cells))
	}
	kept.Spread = make(floats, len(c.columns))
	most := min(max(repeatDecisions/max(1, len(c.pairs)), minRepeats), maxRepeats)
	for kept.Repeats < most && c.mayBeChance() {
		again := s.repeat(kept.Repeats + 1)
		if again == nil {
			return
		}
		kept.Repeats++
		for i, p := range c.pairs {
			if a := again[p.now.Label]; a.hasShapeOf(p.now) {
				widen(low[i], high[i], a, kept.Spread)
			}
		}
		c = compare(*kept, first, nil)
	}
}

// widen takes one more answer into the bounds of each of its numbers, and those into the spread of the columns.
func widen(low, high floats, a answer, spread floats) {
	for i, number := range a.Cells {
		if isFinite(number) && isFinite(high[i]-low[i]) {
			low[i], high[i] = min(low[i], number), max(high[i], number)
			spread[i%a.Width] = min(max(spread[i%a.Width], high[i]-low[i]), math.MaxFloat32)
		}
	}
}

// repeat replays once more, and gives the answers by their first labels. If the host does not
// serve it, or a check would fail on it, it stays in the transcript and there are no answers.
func (s *sender) repeat(number int) (answers map[string]answer) {
	suffix := fmt.Sprintf(", repeat %d", number)
	t := s.run.Transcript
	failures := s.protocol.Report(t).Summary.Fail
	s.run.Aside(func() bool {
		_, whole := s.sendAll(suffix)
		if !whole || s.protocol.Report(t).Summary.Fail > failures {
			return false
		}
		answers = map[string]answer{}
		for label, d := range answersOf(s.protocol.Decisions(t)) {
			if plain, isRepeat := strings.CutSuffix(label, suffix); isRepeat {
				answers[plain] = answerOf(plain, d.Rows)
			}
		}
		return true
	})
	return answers
}

// noteIdleOptions names the options that only shape hostcheck's own requests.
func (s *sender) noteIdleOptions() {
	t := s.run.Transcript
	idle := []string{"clients", "deep", "for", "frameSize", "observation", "requestFile"}
	for _, option := range s.protocol.Options {
		if slices.Contains(idle, option.Name) && t.Options.Has(option.Name) {
			t.Notes = append(t.Notes, "--"+option.Flag()+" had no effect: a replay sends only the recording's requests.")
			t.Options.Copy(option.Name, checks.DefaultOptions())
		}
	}
}
