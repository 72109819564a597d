// Package intake turns what people paste and save into a transcript. It takes
// off the layers around each message (forms.go), lets the protocols say whose
// the messages are, and names what is no message at all (wrong.go). It repairs
// nothing, and bytes from a live host never come through here.
package intake

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/checks/modelhost"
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
	// Bearers are the tokens that the inputs hold, which the engine masks.
	Bearers []string
}

type reader struct {
	protocols []*checks.Protocol
	room      int // bytes that unpacking may still add
	t         *checks.Transcript
	sources   []*checks.Source
	bearers   []string
	labels    map[string]bool
	savedRun  string // the name of the input that is one
}

// Read reads inputs as evidence of one of the protocols. The first of them is
// the default. The error names an input that is no known document or is past
// a limit; the reading is usable even then.
func Read(inputs []Input, protocols []*checks.Protocol, options checks.Options) (Reading, error) {
	r := &reader{protocols: protocols, room: checks.MaxRun, labels: map[string]bool{}}
	r.t = &checks.Transcript{Contract: protocols[0].Name, Options: options}
	err := r.read(inputs)
	slices.Sort(r.bearers)
	return Reading{r.t, r.sources, slices.Compact(r.bearers)}, err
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
		if r.room -= len(input.Data); r.room < 0 {
			return TooMuch(input.Name)
		}
		if input.Role != "" && !slices.Contains(r.protocols, modelhost.Protocol) {
			return errors.New("--healthz-file and --answer-file are for the model-host contract: give the file as a plain argument")
		}
	}
	record, inputs, err := readRecord(inputs)
	if err != nil {
		return err
	}
	var all []*contents
	if record != nil {
		all = append(all, r.openRecord(record))
	}
	for _, input := range inputs {
		all = append(all, r.open(input))
	}
	chosen := r.choose(all)
	r.t.Contract = chosen.Name
	var failed []error
	for _, c := range all {
		if c.err == nil {
			c.err = r.settle(c, chosen, all)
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

// contents is an input with its layers taken off.
type contents struct {
	Input
	source *checks.Source
	pieces []piece
	// calls has the exchanges that the pieces show, or the whole recording.
	calls *checks.Transcript
	// claims lists, for each thing in the input that some protocol knows, all those that do.
	claims [][]*checks.Protocol
	placed int // syntax errors
	err    error
}

// maxPlaced is more syntax errors than a report lists. Finding the line of each costs a pass over the paste.
const maxPlaced = 50

// maxScanned is the size up to which a bare message is searched for tokens too. A larger one has only a host's data.
const maxScanned = 64 << 10

func (r *reader) open(input Input) *contents {
	body := checks.NewBody(input.Name, input.Data)
	c := &contents{Input: input, source: body.Source, calls: &checks.Transcript{}}
	if c.pieces, c.err = r.peel(piece{body: body}); c.err != nil {
		if !strings.Contains(c.err.Error(), input.Name) {
			c.err = fmt.Errorf("%s: %w", input.Name, c.err)
		}
		return c
	}
	if i := slices.IndexFunc(c.pieces, func(p piece) bool { return p.recording != nil }); i >= 0 {
		c.pieces, c.calls = c.pieces[i:i+1], c.pieces[i].recording.Transcript
	}
	r.hideSecrets(c)
	for i := range c.pieces {
		c.pieces[i].name()
		if x := c.pieces[i].exchange(); x != nil {
			c.calls.Exchanges = append(c.calls.Exchanges, x)
		}
	}
	if adopter := r.adopt(c.calls); adopter != nil {
		c.claims = append(c.claims, []*checks.Protocol{adopter})
	}
	for _, p := range c.pieces {
		// A traceback is a frame of a policy server only on its own, not in a session at a terminal.
		if p.body != nil && (p.call != nil || len(c.pieces) > 1) && starts(trimmed(p.body.Data), "Traceback") {
			continue
		}
		if input.Role != "" {
			c.claims = append(c.claims, []*checks.Protocol{modelhost.Protocol})
		} else if p.body != nil && p.wrong == nil && !p.adopted() {
			knowing := slices.DeleteFunc(slices.Clone(r.protocols), func(protocol *checks.Protocol) bool { return protocol.Recognise(p.body) == "" })
			if len(knowing) > 0 {
				c.claims = append(c.claims, knowing)
			}
		}
	}
	return c
}

func (r *reader) openRecord(t *checks.Transcript) *contents {
	name := "the run record"
	if len(t.Documents) > 0 {
		name, _, _ = strings.Cut(t.Documents[0].Body.Source.Name, "/")
	}
	c := &contents{Input: Input{Name: name}, source: &checks.Source{Name: name}, calls: t}
	c.pieces = []piece{recorded("a run record of "+checks.Plural(len(t.Documents), "file"), t)}
	if adopter := r.adopt(t); adopter != nil {
		c.claims = append(c.claims, []*checks.Protocol{adopter})
	}
	return c
}

// hideSecrets notes the tokens in the text of an input, and stars them in the copy that findings point into.
func (r *reader) hideSecrets(c *contents) {
	seen := map[*checks.Source]bool{}
	for _, p := range c.pieces {
		body := p.body
		if body == nil && p.call != nil {
			body = &checks.Body{Source: c.source}
		}
		if body == nil || seen[body.Source] || body.Locate == nil && len(body.Data) > maxScanned && body.Value().Kind() == wire.Map {
			continue
		}
		seen[body.Source] = true
		found := findSecrets(body.Source.Data)
		r.bearers = append(r.bearers, found.tokens...)
		if len(found.spans) > 0 && body.Locate != nil {
			body.Source.Data = found.redact(body.Source.Data)
		}
	}
}

// choose picks the protocol that knows the most, and of equals the first.
func (r *reader) choose(all []*contents) *checks.Protocol {
	votes := map[*checks.Protocol]int{}
	for _, c := range all {
		for _, protocol := range slices.Concat(c.claims...) {
			votes[protocol]++
		}
	}
	return slices.MaxFunc(r.protocols, func(a, b *checks.Protocol) int { return cmp.Compare(votes[a], votes[b]) })
}

// akin reports whether two protocols are dialects that judge each other's frames.
func akin(a, b *checks.Protocol) bool {
	return a == b || slices.Contains(a.Schemes, "ws") && slices.Contains(b.Schemes, "ws")
}

// mixed is the error for an input that belongs to another protocol than the chosen one, or nil.
func mixed(c *contents, chosen *checks.Protocol, all []*contents) error {
	for _, knowing := range c.claims {
		if slices.ContainsFunc(knowing, func(p *checks.Protocol) bool { return akin(p, chosen) }) {
			continue
		}
		i := slices.IndexFunc(all, func(other *contents) bool { return slices.Contains(slices.Concat(other.claims...), chosen) })
		return fmt.Errorf("%s belongs to the %s contract, and %s to %s. Check the files of one contract at a time", c.Name, knowing[0].Name, all[i].Name, chosen.Name)
	}
	return nil
}
