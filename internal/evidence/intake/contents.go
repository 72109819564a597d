package intake

import (
	"fmt"
	"slices"
	"strings"

	"hostcheck/checks"
)

// contents is an input with its layers taken off.
type contents struct {
	Input
	source *checks.Source
	pieces []piece
	// calls has the exchanges that the pieces show, or the whole recording.
	calls *checks.Transcript
	// owner is the protocol of those calls, or nil.
	owner *checks.Protocol
	// claims lists, for each thing in the input that some protocol knows, all those that do.
	claims [][]*checks.Protocol
	placed int // syntax errors
	err    error
}

// maxPlaced is more syntax errors than a report lists. Finding the line of each costs a pass over the paste.
const maxPlaced = 50

// open takes the layers off an input.
func (r *reader) open(input Input) *contents {
	body := checks.NewBody(input.Name, input.Data)
	c := &contents{Input: input, source: body.Source, calls: &checks.Transcript{}}
	c.pieces, c.err = r.peel(piece{body: body})
	if c.err != nil {
		c.err = fmt.Errorf("%s: %w", input.Name, c.err)
		return c
	}
	if i := slices.IndexFunc(c.pieces, func(p piece) bool { return p.recording != nil }); i >= 0 {
		c.pieces, c.calls = c.pieces[i:i+1], c.pieces[i].recording.Transcript
	}
	r.noteTexts(c)
	return c
}

// openRecords takes out the files that make a record together, and returns the rest.
func (r *reader) openRecords(inputs []Input) (records []*contents, rest []Input, err error) {
	for _, contract := range r.Contracts {
		if contract.Record == nil {
			continue
		}
		var t *checks.Transcript
		t, inputs, err = contract.Record.Read(inputs)
		if err != nil {
			return nil, nil, err
		}
		if t != nil {
			records = append(records, openRecord(t))
		}
	}
	return records, inputs, nil
}

func openRecord(t *checks.Transcript) *contents {
	name := "the run record"
	if len(t.Documents) > 0 {
		name, _, _ = strings.Cut(t.Documents[0].Body.Source.Name, "/")
	}
	c := &contents{Input: Input{Name: name}, source: &checks.Source{Name: name}, calls: t}
	c.pieces = []piece{recorded("a run record of "+checks.Plural(len(t.Documents), "file"), t)}
	return c
}
