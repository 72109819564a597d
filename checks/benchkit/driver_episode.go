package benchkit

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"hostcheck/contract"
	spec "hostcheck/contract/benchkit"
	"hostcheck/contract/wire"
)

// Bounds on a spent episode.
const (
	maxActionSize = 1 << 16
	maxDecisions  = 1000     // the most steps that an episode is played for
	maxPlayed     = 48 << 20 // bytes of transitions, all of which stay in memory
	maxDownload   = 16 << 20 // bytes of the files that finish lists
	maxReads      = 200      // requests for them
)

func (d *driver) episode(id string) error {
	c := d.open("open", id)
	s := c.session
	switch {
	case c.code == "episode_already_claimed":
		return fmt.Errorf("the episode %s was used up before this run: choose another, or start a server with a new output folder", wire.Quote(id))
	case c.code == "server_busy":
		return fmt.Errorf("the server is busy with another session, so %s was not spent: finish that session, or restart the server", wire.Quote(id))
	case s == nil:
		return nil
	}
	if announce := d.OnStep; announce != nil {
		d.OnStep = func(label string) { announce(fmt.Sprintf("%s (session %s)", label, wire.Quote(key(s.id)))) }
		defer func() { d.OnStep = announce }()
	}
	d.End(phaseOpen)
	d.play(s)
	finished := d.finish("finish", s)
	d.End(phaseEpisode)
	if !finished.served {
		return nil
	}
	d.ask("second finish", d.inSession(s, "finish"))
	d.ask("late-metrics probe", d.inSession(s, "metrics"))
	d.download(s)
	d.openInVain("second-open probe", id)
	return nil
}

// play takes the evidence of a sound episode first, since a probe that a faulty server serves may spoil the session.
func (d *driver) play(s *session) {
	reset := d.ask("reset", d.inSession(s, "reset", "sequence", 0))
	if !reset.served {
		return
	}
	actions := d.server.space.MildActions(reset.observation.Get("state"))
	action, moving := actions[0], false
	for i, candidate := range actions {
		label := "step 1"
		if i > 0 {
			label = fmt.Sprintf("step 1, action %d", i+1)
		}
		// Of the refusals only a receipt leaves the session running. It proves that nothing ran, so this is no retry.
		moving = d.step(s, label, s.next, candidate).served
		if moving {
			action = candidate
			break
		}
	}
	if s.next > 1 {
		d.step(s, "replayed-sequence probe", s.next-1, action)
	}
	d.step(s, "skipped-sequence probe", s.next+1, action)
	if d.server.receipts {
		d.wrongActions(s, action)
	}
	steps, played := int64(min(max(d.Transcript.Options.Decisions, 2), maxDecisions)), 0
	if s.limit > 0 {
		steps = min(steps, s.limit)
	}
	for moving && s.state == running && s.next <= steps && played < maxPlayed {
		c := d.step(s, fmt.Sprint("step ", s.next), s.next, action)
		moving = c.served
		if moving {
			played += len(c.got.Data)
		}
	}
	if s.state == running || s.state == terminal {
		d.ask("metrics", d.inSession(s, "metrics"))
	}
	d.afterTheEnd(s, action)
}

// afterTheEnd sends the probes after which a session may be good for nothing more.
func (d *driver) afterTheEnd(s *session, action []float64) {
	if s.state == terminal || s.state == running && s.limit > 0 && s.next > s.limit {
		d.step(s, "step-after-the-end probe", s.next, action)
	}
	if s.state == running || s.state == terminal {
		d.ask("early-read probe", d.inSession(s, "read_artifact", "path", "claim.json", "offset", 0))
		d.ask("second-reset probe", d.inSession(s, "reset", "sequence", s.next))
	}
	if !d.server.receipts {
		d.wrongActions(s, action) // with no receipt, the first refusal ends the episode
	}
}

// step sends nothing once the session's sequence is in doubt, or its simulator has failed.
func (d *driver) step(s *session, label string, sequence int64, action any) *call {
	if s.state != running && s.state != terminal {
		return &call{}
	}
	return d.ask(label, d.inSession(s, "step", "sequence", sequence, "action", action))
}

func (d *driver) wrongActions(s *session, action []float64) {
	probe := func(label string, wrong any) {
		if s.state == running {
			d.step(s, label, s.next, wrong)
		}
	}
	probe("wrong-length probe", append(slices.Clone(action), 0))
	quoted := []any{"0"}
	for _, component := range action[1:] {
		quoted = append(quoted, component)
	}
	probe("wrong-type probe", quoted)
	// A tenth past the bound is beyond any rounding, and mild if a faulty server runs it.
	if high := d.server.space.High; high != nil {
		if beyond := high[0] + max(1, math.Abs(high[0]))/10; !math.IsInf(beyond, 0) {
			probe("out-of-bounds probe", append([]float64{beyond}, action[1:]...))
		}
	}
}

// download reads the smallest files, within the caps. The bytes stay in the
// transcript, where the check hashes them: no path is ever opened here.
func (d *driver) download(s *session) {
	if s.files == nil {
		return
	}
	unlisted := "hostcheck-no-such-file"
	for n := 2; s.files[unlisted].Path != ""; n++ {
		unlisted = fmt.Sprint("hostcheck-no-such-file-", n)
	}
	files := slices.SortedFunc(maps.Values(s.files), func(a, b spec.File) int { return cmp.Or(cmp.Compare(a.Size, b.Size), cmp.Compare(a.Path, b.Path)) })
	room, reads := int64(maxDownload), 0
	for _, f := range files {
		room -= f.Size
		if room < 0 {
			break
		}
		for offset := int64(0); offset < f.Size && reads < maxReads; {
			reads++
			c := d.ask(fmt.Sprint("read ", reads), d.inSession(s, "read_artifact", "path", f.Path, "offset", offset))
			chunk, sound := spec.ReviewChunk(new(contract.Findings), c.result, f.Size-offset)
			offset += int64(len(chunk))
			if !sound {
				reads = maxReads // the client would stop here too
			}
		}
	}
	d.ask("unlisted-file probe", d.inSession(s, "read_artifact", "path", unlisted, "offset", 0))
}
