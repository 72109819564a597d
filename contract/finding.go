// Package contract holds what the protocol packages beneath it share: findings,
// JSON Schema validation that ends in findings, and near-miss keys. Nothing
// here or beneath does I/O.
package contract

import (
	"fmt"

	"hostcheck/contract/wire"
)

// Level is the weight of a finding.
type Level string

// Fail is something the evaluator refuses or cannot use. Warn is something it
// tolerates, or may refuse where its contract is silent.
const (
	Fail Level = "fail"
	Warn Level = "warn"
)

// Kind marks the mistakes that a program has to tell apart. Most findings have none.
type Kind int

// The kinds, which a schema gives.
const (
	MissingKey Kind = iota + 1
	UnknownKey
)

// Finding is one mistake.
type Finding struct {
	Level Level `json:"level"`
	Kind  Kind  `json:"-"`
	// Path is empty when the finding is about a whole message, or about none.
	Path string `json:"path"`
	// Span counts bytes of the message, and in a report bytes of the source.
	wire.Span
	// Found shows the offending value, cut short.
	Found string `json:"found,omitempty"`
	// Message gives the place, the rule, the value found and the reason.
	Message string `json:"message"`
	Fix     string `json:"fix"`
	// Code is the fix as source code, where the fix is code.
	Code string `json:"code,omitempty"`
	// Edit is the fix as a change of JSON text, where one repair is evident.
	Edit *Edit `json:"edit,omitempty"`
	// RunError is the error that the real run would end with, if it has a name.
	RunError string `json:"runError,omitempty"`
}

// Edit replaces a span of bytes with Text.
type Edit struct {
	wire.Span
	Text string `json:"text"`
}

// WithFix sets the fix, a sentence in the imperative.
func (f *Finding) WithFix(fix string) *Finding {
	f.Fix = fix
	return f
}

// WithCode sets the source code that carries out the fix.
func (f *Finding) WithCode(code string) *Finding {
	f.Code = code
	return f
}

// WithEdit offers to replace the JSON value or key v with text.
func (f *Finding) WithEdit(v wire.Value, text string) *Finding {
	if v.Format() == wire.JSON {
		f.Edit = &Edit{v.Span(), text}
	}
	return f
}

// WithRemoval offers to delete the JSON object entry or array item that v is
// the key or value of, along with one comma.
func (f *Finding) WithRemoval(v wire.Value) *Finding {
	if v.Format() != wire.JSON || f.Level == "" {
		return f
	}
	trail := v.Root().Trail(v.Span().Offset)
	if len(trail) == 0 {
		return f
	}
	parent := v.Root()
	if len(trail) > 1 {
		parent = trail[len(trail)-2].Value
	}
	var spans []wire.Span
	for _, item := range parent.Items() {
		spans = append(spans, item.Span())
	}
	for key, value := range parent.Entries() {
		spans = append(spans, between(key.Span().Offset, value.Span().End()))
	}
	switch i := trail[len(trail)-1].Index; {
	case i+1 < len(spans):
		f.Edit = &Edit{Span: between(spans[i].Offset, spans[i+1].Offset)}
	case i > 0:
		f.Edit = &Edit{Span: between(spans[i-1].End(), spans[i].End())}
	default:
		f.Edit = &Edit{Span: between(parent.Span().Offset+1, parent.Span().End()-1)}
	}
	return f
}

func between(start, end int) wire.Span { return wire.Span{Offset: start, Length: end - start} }

// EndsRunWith names the error that the real run would end with.
func (f *Finding) EndsRunWith(code string) *Finding {
	f.RunError = code
	return f
}

// MaxFindings is how many findings of each level a check lists. It counts the rest.
const MaxFindings = 10

// Findings collects the findings of one message. The zero value is ready. A
// finding past the cap costs almost nothing, so rules need not stop early.
type Findings struct {
	List    []*Finding
	Omitted int
	fails   int
	warns   int
}

// Failed reports whether any finding is a failure.
func (fs *Findings) Failed() bool { return fs.fails > 0 }

// Count is how many findings there are, listed or not.
func (fs *Findings) Count() int { return fs.fails + fs.warns }

// admit counts a finding, and reports whether there is room to list it.
func (fs *Findings) admit(level Level) bool {
	count := &fs.warns
	if level == Fail {
		count = &fs.fails
	}
	*count++
	if *count > MaxFindings {
		fs.Omitted++
		return false
	}
	return true
}

// Add records a finding that is already worded.
func (fs *Findings) Add(f Finding) *Finding {
	if !fs.admit(f.Level) {
		return &Finding{}
	}
	fs.List = append(fs.List, &f)
	return &f
}

// At records a finding on v. The message is v's path, a space and the
// formatted text, as in At(Fail, v, "must be true, not %s", v). With an
// absent v it is the text alone.
func (fs *Findings) At(level Level, v wire.Value, format string, args ...any) *Finding {
	if !fs.admit(level) {
		return &Finding{}
	}
	f := &Finding{Level: level, Message: fmt.Sprintf(format, args...)}
	if v.Exists() {
		f.Path, f.Span, f.Found = v.Path(), v.Span(), v.String()
		subject := f.Path
		if subject == "" {
			subject = "the message"
		}
		f.Message = subject + " " + f.Message
	}
	fs.List = append(fs.List, f)
	return f
}

// Fail is At with the level Fail.
func (fs *Findings) Fail(v wire.Value, format string, args ...any) *Finding {
	return fs.At(Fail, v, format, args...)
}

// Warn is At with the level Warn.
func (fs *Findings) Warn(v wire.Value, format string, args ...any) *Finding {
	return fs.At(Warn, v, format, args...)
}

// Missing records that the map parent lacks a key, and why that matters. It
// points at a key that was probably meant if there is one, and otherwise at
// the start of the map. Keys in known are never taken for a misspelling.
func (fs *Findings) Missing(level Level, parent wire.Value, name, reason, fix string, known ...string) *Finding {
	if !fs.admit(level) {
		return &Finding{}
	}
	f := &Finding{Level: level, Path: wire.Join(parent.Path(), name), Fix: fix}
	f.Span = wire.Span{Offset: parent.Span().Offset, Length: 1}
	f.Kind, f.Message = MissingKey, f.Path+" is missing"
	if key, _ := parent.Entry(wire.Bytes, name); key.Exists() {
		f.Span, f.Found = key.Span(), key.String()
		f.Message += fmt.Sprintf(" (the key is %s, a bin key, which is not the string %q)", key, name)
		f.WithFix("Use str keys, not bytes keys.").WithCode("answer = {key.decode(): value for key, value in answer.items()}")
	} else if key := Misspelling(parent, name, known); key.Exists() {
		f.Span, f.Found = key.Span(), key.String()
		f.Message += fmt.Sprintf(" (there is %s, but the name must be exact)", key)
		f.WithFix(fmt.Sprintf("Rename %s to %q.", key, name))
	}
	if reason != "" {
		f.Message += ": " + reason
	}
	fs.List = append(fs.List, f)
	return f
}

// Syntax records that a message could not be parsed.
func (fs *Findings) Syntax(err *wire.SyntaxError) *Finding {
	return fs.Add(Finding{Level: Fail, Span: err.Span, Message: err.Error(), Fix: err.Fix})
}
