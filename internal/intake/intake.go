// Package intake turns what people paste and save into a transcript.
package intake

import (
	"fmt"

	"hostcheck/checks"
)

// Input is one file or paste.
type Input struct {
	Name string
	Data []byte
	// Role fixes the role of the document, as --healthz-file does. It is empty
	// when the content decides.
	Role string
}

// Reading is what a set of inputs holds.
type Reading struct {
	// Transcript has its Contract set.
	Transcript *checks.Transcript
	// Sources are the inputs as they were read, in order.
	Sources []*checks.Source
	// Bearers are the tokens that the inputs hold, which the engine masks.
	Bearers []string
}

// Read reads inputs as evidence of one of the protocols. The first of them is
// the default. The error names an input that is no known document or is past
// a limit; the reading is usable even then.
func Read(inputs []Input, protocols []*checks.Protocol, options checks.Options) (Reading, error) {
	t := &checks.Transcript{Contract: protocols[0].Name, Options: options}
	reading := Reading{Transcript: t}
	for _, input := range inputs {
		body, role := checks.NewBody(input.Name, input.Data), input.Role
		reading.Sources = append(reading.Sources, body.Source)
		for _, protocol := range protocols {
			if role == "" {
				role, t.Contract = protocol.Recognise(body), protocol.Name
			}
		}
		if role == "" {
			return reading, fmt.Errorf("%s is no document that hostcheck knows", input.Name)
		}
		t.Documents = append(t.Documents, &checks.Document{Role: role, Body: body})
	}
	return reading, nil
}
