package loongforge

import (
	"fmt"
	"slices"

	"hostcheck/checks"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
)

// Drawing is what there is to draw of one server.
type Drawing struct {
	Metadata spec.Metadata
	// Chain is nil unless a benchmark was chosen.
	Chain *spec.Chain
	// Rows are the first actions of Source, which names the longest chunk, or the
	// episode whose replies were put together. Shape is that of the whole.
	Rows          [][]float64
	Source, Shape string
}

// Drawings lists what there is to draw of each server in a transcript of either dialect.
func Drawings(t *checks.Transcript) []Drawing {
	dialect := spec.LoongForge
	if t.Contract == nameOpenPI {
		dialect = spec.OpenPI
	}
	e := gather(dialect, t)
	if e.foreign != nil || e.misuse != nil {
		return nil
	}
	calls := map[*server][]*call{}
	for _, c := range e.calls {
		if c.actions != nil {
			calls[c.server] = append(calls[c.server], c)
		}
	}
	var drawings []Drawing
	for _, s := range e.servers {
		d := Drawing{Metadata: s.Metadata, Chain: s.chain}
		if len(calls[s]) > 0 {
			d.plot(calls[s])
		}
		drawings = append(drawings, d)
	}
	return drawings
}

func (d *Drawing) plot(calls []*call) {
	const maxRows, maxColumns = 1000, 32
	longest := slices.MaxFunc(calls, func(a, b *call) int { return a.actions.Rows() - b.actions.Rows() })
	d.Rows, d.Source, d.Shape = longest.actions.Table(maxRows, maxColumns), longest.reply.name(), longest.actions.String()
	if len(d.Rows) > 1 {
		return
	}
	for _, c := range calls[1:min(len(calls), maxRows)] {
		if wire.Diff(c.Payload.Get("episode_id"), longest.Payload.Get("episode_id")) != nil || c.actions.Width() != longest.actions.Width() {
			break
		}
		d.Rows = append(d.Rows, c.actions.Table(1, maxColumns)...)
		d.Source, d.Shape = longest.reply.name()+" to "+c.reply.name(), fmt.Sprintf("[%d,%d]", len(d.Rows), c.actions.Width())
	}
}
