package intake

import (
	"errors"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/contract/wire"
)

// Formats is what [Read] knows besides the forms that any message may come in.
type Formats struct {
	// Contracts starts with the default one, which has a Fallback.
	Contracts []Contract
	// Named is the protocol that the user chose, or nil. The inputs of the others are then only told apart.
	Named *checks.Protocol
}

// Contract is a protocol with its reader.
type Contract struct {
	*checks.Protocol
	Reader
}

// Reader is what a protocol adds to the reading of saved input. Every field is optional.
type Reader struct {
	// Keys are those that only a message has, and no file that lies beside a model. A dot leads into a map.
	Keys []string
	// Words are those that a message still shows when it is too damaged to be recognised.
	Words []string
	// TravelsAsJSON reports whether a message of a role does, so that a printed dict is judged as JSON.
	TravelsAsJSON func(role string) bool
	// OtherFiles are the files that its users may give by mistake.
	OtherFiles []OtherFile
	Recordings []Recording
	Record     *Record
	Fallback   *Fallback
}

// Recording reads a file that holds many messages. Its transcript is nil for any other input.
type Recording func(*checks.Body) (t *checks.Transcript, readAs string, err error)

// Record is a kind of folder whose files are judged together.
type Record struct {
	Name string
	// Holds reports whether a file, named by its slash-separated path in a folder, may be part of one.
	Holds func(name string) bool
	// Read takes the files of the records among the inputs. Its transcript is nil if there is none.
	Read func([]Input) (t *checks.Transcript, rest []Input, err error)
}

// Fallback lets the default contract judge what no contract recognises, and lets the user fix a document's role.
type Fallback struct {
	// Carriers has, for each role of a document, that of the exchange that would carry it.
	Carriers map[string]string
	// Describe words the role of a document or an exchange.
	Describe func(role string) string
	// Guess gives the role of a message with no telling key. It is "" for the answer to a close.
	Guess func(*checks.Body, checks.Request) string
	// Name says what a sound message is if it cannot be judged, and is otherwise nil.
	// recognised is the role that its keys gave it, and fixed the one that the user did.
	Name func(v wire.Value, recognised, fixed string) *Wrong
	// Resembles reports whether a JSON object could be an attempt at one of its messages.
	Resembles func(wire.Value) bool
}

// candidates are the protocols that the inputs may turn out to have.
func (f Formats) candidates() (protocols []*checks.Protocol) {
	if f.Named != nil {
		return []*checks.Protocol{f.Named}
	}
	for _, contract := range f.Contracts {
		protocols = append(protocols, contract.Protocol)
	}
	return protocols
}

func (f Formats) readerOf(p *checks.Protocol) Reader {
	return f.Contracts[slices.IndexFunc(f.Contracts, func(c Contract) bool { return c.Protocol == p })].Reader
}

func (f Formats) recordings() []Recording {
	all := []Recording{readExchangeLines}
	for _, contract := range f.Contracts {
		all = append(all, contract.Recordings...)
	}
	return all
}

func (c Contract) hasKey(v wire.Value) bool {
	return slices.ContainsFunc(c.Keys, func(key string) bool { return v.Get(strings.Split(key, ".")...).Exists() })
}

// isBrokenMessage reports whether a piece is one message that does not parse, and shows the contract's words.
func (c Contract) isBrokenMessage(p piece) bool {
	if !p.startsAsMessage() || p.body.Value().Exists() || !holds(p.body.Data, c.Words...) {
		return false
	}
	var broken *wire.SyntaxError
	_, err := p.body.Parse(p.body.Format())
	return errors.As(err, &broken) && broken.Problem != wire.Trailing
}

// IsPlain reports whether an input is plainly the default contract's, whatever else it resembles. See [Reading.Plain].
func (f Formats) IsPlain(input Input) bool {
	first := f.Contracts[0]
	showsKey := func(key string) bool { return holds(input.Data, `"`+key[strings.LastIndexByte(key, '.')+1:]+`"`) }
	if !slices.ContainsFunc(first.Keys, showsKey) && !holds(input.Data, first.Words...) {
		return false // and a large file is not read twice
	}
	reading, _ := Read([]Input{input}, f, checks.DefaultOptions())
	return reading.Plain
}

// inDoubt reports whether a contract that is not among the formats could change how an input is read.
//
// The default contract is asked first about recorded calls and wins a tie of votes, and nothing that has one of its
// keys is named as another kind of file. So what it knows by those signs is read alike, whichever contracts follow it.
func (r *reader) inDoubt(c *contents) bool {
	if c.err != nil || c.InFolder || len(c.pieces) == 0 {
		return true
	}
	return slices.ContainsFunc(c.pieces, func(p piece) bool {
		switch {
		case p.recording != nil || p.isKnownCall():
			return c.owner != r.first.Protocol
		case p.body == nil:
			return true
		}
		isMessage := r.first.hasKey(p.body.Value()) && r.first.Recognise(p.body) != ""
		return !isMessage && !r.first.isBrokenMessage(p)
	})
}
