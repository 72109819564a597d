// Package replay sends the requests of a recording to a live host, and compares
// the answers with the recorded ones. A protocol gets it from [Extend].
// docs/baseline.md has the rules.
package replay

import (
	"cmp"
	"context"
	"slices"

	"hostcheck/checks"
	"hostcheck/checks/picture"
	"hostcheck/checks/picture/draw"
	"hostcheck/contract/wire"
)

// Wire is what a replay needs to know of a protocol.
type Wire struct {
	// Start runs in place of the protocol's driver, and does what a client does before its first session.
	// It gives a nil Open if the transcript shows why the run cannot go on.
	Start func(context.Context, *checks.Run) (Open, error)
	// Recorded stands in for the protocol's Decisions on a recording, where the wire knows better where
	// a session starts (Episode) and what is missing from one (AfterGap). It may be nil.
	Recorded func(*checks.Transcript) []checks.Decision
	// Unsent is a note on the requests of a recording that are inferences and yet no decisions, or "". It may be nil.
	Unsent func(*checks.Transcript) string
	// Identity is the map in which a server says what model it runs. By default it is a socket's greeting.
	Identity func(*checks.Transcript) wire.Value
	// Columns names the columns of an answer, where the wire fixes them.
	Columns []string
}

// Open starts a session as a client would. Its Ask sends [Episode.Next], so that the protocol's
// Decisions has it under the label. It is the zero Session if none opened.
type Open func(*Episode) checks.Session

// Episode is the decisions of one recorded session, with no gap between them.
type Episode struct {
	// Label names the session, and no other of the run.
	Label     string
	Recording *checks.Transcript
	// Decisions may be cut short by Open, if the rest would need a request that the recording lacks.
	Decisions []checks.Decision

	sent int
}

// Next gives the next request.
func (e *Episode) Next() *checks.Body {
	e.sent++
	return e.Decisions[e.sent-1].Request
}

// Extend gives a protocol that has Drive, Judge and Decisions the options
// --replay, --baseline and --tolerance, with their check and their picture.
func Extend(p *checks.Protocol, w Wire) {
	r := &replayer{Wire: w, protocol: p}
	p.Options = append(slices.Clip(p.Options), ReplayOption, BaselineOption, ToleranceOption)
	p.Conditional = append(slices.Clip(p.Conditional), BaselineCheck)

	drive, judge, decisions, pictures := p.Drive, p.Judge, p.Decisions, p.Pictures
	p.Drive = func(ctx context.Context, run *checks.Run) error {
		if recording := loadedIn(run.Transcript.Options); recording != nil {
			return r.drive(ctx, run, recording)
		}
		return drive(ctx, run)
	}
	p.Judge = func(t *checks.Transcript) *checks.Report {
		report := judge(t)
		r.judge(t, report)
		return report
	}
	p.Decisions = func(t *checks.Transcript) []checks.Decision {
		list := decisions(t)
		if t.IsReplay() {
			ours := recordOf(t.Options).Ours
			for i := range list {
				list[i].Ours = ours
			}
		}
		return list
	}
	p.Pictures = func(t *checks.Transcript, report *checks.Report) []picture.Panel {
		if pictures == nil {
			return append(r.panels(t), draw.Run{Transcript: t, Report: report, Decisions: p.Decisions(t)}.Panels()...)
		}
		return append(r.panels(t), pictures(t, report)...)
	}
}

// replayer is a protocol with its wire.
type replayer struct {
	Wire
	protocol *checks.Protocol
}

// identity is what a server says of its model, key by key.
func (r *replayer) identity(t *checks.Transcript) map[string]string {
	const mostKeys, longest = 64, 200
	read := r.Identity
	if read == nil {
		read = greeting
	}
	said := map[string]string{}
	for key, value := range read(t).Entries() {
		if len(said) < mostKeys {
			said[picture.Plain(key.Text(), longest)] = picture.Plain(cmp.Or(value.Text(), value.String()), longest)
		}
	}
	return said
}

func greeting(t *checks.Transcript) wire.Value {
	for _, s := range t.Sockets {
		if len(s.Frames) > 0 && !s.Frames[0].Sent {
			return s.Frames[0].Body.Value()
		}
	}
	return wire.Value{}
}
