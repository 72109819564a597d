package intake

import (
	"hash/maphash"
	"slices"
	"strings"

	"hostcheck/checks"
)

// repeats finds the evidence that a saved run holds already, so that a run
// given together with its own sources is judged once. It is nil with no saved run.
type repeats struct {
	run   string
	saved *checks.Transcript
	seed  maphash.Seed
	// exact has the hashes of the run's bodies. masked has those with a starred token, which no hash would find.
	exact  map[uint64]bool
	masked [][]byte
}

func newRepeats(all []*contents) *repeats {
	i := slices.IndexFunc(all, func(c *contents) bool {
		return len(c.pieces) > 0 && c.pieces[0].recording != nil && c.pieces[0].recording.Saved
	})
	if i < 0 || len(all) == 1 {
		return nil
	}
	r := &repeats{run: all[i].Name, saved: all[i].calls, seed: maphash.MakeSeed(), exact: map[uint64]bool{}}
	for _, body := range r.saved.Bodies() {
		r.exact[maphash.Bytes(r.seed, body.Data)] = true
		if holds(body.Data, "***") {
			r.masked = append(r.masked, body.Data)
		}
	}
	return r
}

// drop removes from an input's evidence what the run has, and notes that on its source.
func (r *repeats) drop(t *checks.Transcript, source *checks.Source) {
	if r == nil {
		return
	}
	count := func() int { return len(t.Documents) + len(t.Exchanges) + len(t.Sockets) }
	before := count()
	t.Documents = slices.DeleteFunc(t.Documents, func(d *checks.Document) bool { return r.hasBody(d.Body) })
	t.Exchanges = slices.DeleteFunc(t.Exchanges, r.hasExchange)
	t.Sockets = slices.DeleteFunc(t.Sockets, r.hasSocket)
	if count() == before {
		return
	}
	note := "a repeat of what " + r.run + " holds, judged once"
	if count() > 0 {
		note = "in part " + note
	}
	source.ReadAs = strings.TrimPrefix(source.ReadAs+"; "+note, "; ")
}

func (r *repeats) hasBody(body *checks.Body) bool {
	return body == nil || r.exact[maphash.Bytes(r.seed, body.Data)] ||
		slices.ContainsFunc(r.masked, func(masked []byte) bool { return equalButForStars(masked, body.Data) })
}

// hasExchange asks for the same status and media type too, since they are judged beside the body.
func (r *repeats) hasExchange(x *checks.Exchange) bool {
	return r.hasBody(x.Body()) && slices.ContainsFunc(r.saved.Exchanges, func(saved *checks.Exchange) bool {
		a, b := saved.Response, x.Response
		if a == nil || b == nil {
			return a == b && saved.Role == x.Role
		}
		return saved.Role == x.Role && a.Status == b.Status && a.Header.MediaType() == b.Header.MediaType()
	})
}

func (r *repeats) hasSocket(s *checks.Socket) bool {
	isNew := func(f *checks.Frame) bool { return !r.hasBody(f.Body) }
	return len(r.saved.Sockets) > 0 && !slices.ContainsFunc(s.Frames, isNew)
}

func equalButForStars(masked, data []byte) bool {
	return slices.EqualFunc(masked, data, func(m, b byte) bool { return m == b || m == '*' })
}
