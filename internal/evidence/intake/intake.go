// Package intake turns what people paste and save into a transcript. It takes
// off the layers around each message (forms.go), lets the protocols say whose
// the messages are, and names what is no message at all (wrong.go). It repairs
// nothing, and bytes from a live host never come through here.
package intake

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/contract/wire"
)

// Input is one file or paste.
type Input struct {
	Name string
	Data []byte
	// Role fixes the role of the document, as --healthz-file does. It is empty
	// when the content decides.
	Role string
	// InFolder marks a file that came with its whole folder, so that a file missing beside it is really missing.
	InFolder bool
}

// Reading is what a set of inputs holds.
type Reading struct {
	// Transcript has its Contract set.
	Transcript *checks.Transcript
	// Sources say how the inputs were read, in order. For a saved run they are those that it was made from.
	Sources []*checks.Source
	// Texts are the inputs that were read as text, whole, with the commands and heads around their messages.
	Texts [][]byte
	// Plain is true when every input is so plainly the default contract's that no other could change the reading.
	Plain bool
}

type reader struct {
	Formats
	first     Contract           // the default
	protocols []*checks.Protocol // those that may be chosen
	plain     bool
	room      int // bytes that unpacking may still add
	t         *checks.Transcript
	sources   []*checks.Source
	texts     [][]byte
	labels    map[string]bool
	savedRun  string // the name of the input that is one
	repeats   *repeats
}

// Read reads inputs as evidence of one of the contracts.
// The error names an input that is no known document or is past
// a limit; the reading is usable even then.
func Read(inputs []Input, formats Formats, options checks.Options) (Reading, error) {
	r := &reader{Formats: formats, first: formats.Contracts[0], protocols: formats.candidates()}
	r.room, r.labels = checks.MaxRun, map[string]bool{}
	r.t = &checks.Transcript{Contract: r.protocols[0].Name, Options: options}
	err := r.read(inputs)
	return Reading{r.t, r.sources, r.texts, r.plain}, err
}

// TooMuch refuses the input with which a check would pass [checks.MaxRun].
func TooMuch(name string) error {
	return fmt.Errorf("%s is past hostcheck's limit of %d MiB for a saved run, or for all the inputs of one check", name, checks.MaxRun>>20)
}

func (r *reader) read(inputs []Input) error {
	if len(inputs) == 0 {
		return errors.New("there is nothing to check: give a file, or paste a reply of the host")
	}
	for _, input := range inputs {
		r.room -= len(input.Data)
		if r.room < 0 {
			return TooMuch(input.Name)
		}
		if input.Role != "" && !slices.Contains(r.protocols, r.first.Protocol) {
			return fmt.Errorf("--healthz-file and --answer-file are for the %s contract: give the file as a plain argument", r.first.Name)
		}
	}
	all, inputs, err := r.openRecords(inputs)
	if err != nil {
		return err
	}
	for _, input := range inputs {
		all = append(all, r.open(input))
	}
	r.joinHeaderFiles(all)
	for _, c := range all {
		r.claim(c)
	}
	r.plain = !slices.ContainsFunc(all, r.inDoubt)
	chosen := r.choose(all)
	r.t.Contract = chosen.Name
	r.repeats = newRepeats(all)
	var failed []error
	for _, c := range all {
		if c.err == nil {
			c.err = r.add(c, chosen, all)
		}
		if c.err != nil {
			failed = append(failed, c.err)
		}
	}
	return summarise(failed)
}

// summarise gives the first few errors, and counts the rest.
func summarise(errs []error) error {
	const shown = 3
	if len(errs) <= 1 {
		return errors.Join(errs...)
	}
	var sentences []string
	for _, err := range errs[:min(len(errs), shown)] {
		sentences = append(sentences, strings.TrimSuffix(err.Error(), ".")+".")
	}
	if len(errs) > shown {
		sentences = append(sentences, checks.Plural(len(errs)-shown, "more input")+" could not be read either.")
	}
	return errors.New(strings.Join(sentences, " "))
}

// noteTexts keeps the text that each piece of an input was found in. A bare message has none around it.
func (r *reader) noteTexts(c *contents) {
	seen := map[*checks.Source]bool{}
	for _, p := range c.pieces {
		source := c.source
		if p.body != nil {
			source = p.body.Source
		}
		isBare := p.body != nil && p.body.Locate == nil && p.body.Value().Kind() == wire.Map
		if p.recording == nil && !isBare && !seen[source] {
			r.texts, seen[source] = append(r.texts, source.Data), true
		}
	}
}
