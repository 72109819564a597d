package engine

import (
	"bytes"
	"errors"
	"slices"

	"hostcheck/checks"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/evidence/secrets"
)

// Cleaned gives inputs that hold only what a result holds, and that check judges
// as it did the original ones. They are as like those as can be: the same with
// all but their messages blanked, or else retold, or else the saved run.
func (r *Result) Cleaned(inputs []intake.Input, check func([]intake.Input) (*Result, error)) ([]intake.Input, error) {
	for _, retold := range []bool{false, true} {
		cleaned := slices.Clone(inputs)
		for i, input := range inputs {
			cleaned[i].Data = r.cleaned(input, retold)
		}
		if slices.EqualFunc(cleaned, inputs, func(a, b intake.Input) bool { return bytes.Equal(a.Data, b.Data) }) {
			return inputs, nil
		}
		cleaned = slices.DeleteFunc(cleaned, func(input intake.Input) bool { return len(input.Data) == 0 })
		again, err := check(cleaned)
		if errors.Is(err, ErrNeedsWhole) {
			return nil, err
		}
		if err == nil && r.isLike(again) {
			return cleaned, nil
		}
	}
	var run bytes.Buffer
	err := r.WriteHAR(&run)
	name := "hostcheck-run.har"
	if len(inputs) == 1 && r.Judged() {
		name = inputs[0].Name
	}
	return []intake.Input{{Name: name, Data: run.Bytes()}}, err
}

// cleaned leaves an input that is only its messages as it is.
func (r *Result) cleaned(input intake.Input, retold bool) []byte {
	switch messages := secrets.Messages(r.Transcript, input.Name); {
	case bytes.Equal(messages, input.Data):
		return messages
	case retold:
		return secrets.Retell(r.Transcript, input.Name)
	default:
		return bytes.TrimSpace(messages)
	}
}

// isLike reports whether two results have the same verdict, on as much evidence.
func (r *Result) isLike(other *Result) bool {
	a, b := r.Transcript, other.Transcript
	sameMessage := func(a, b *checks.Body) bool { return bytes.Equal(bytes.TrimSpace(a.Data), bytes.TrimSpace(b.Data)) }
	return secrets.SameVerdict(r.Report, other.Report) && r.Report.Error == other.Report.Error &&
		len(a.Exchanges) == len(b.Exchanges) && slices.EqualFunc(a.Bodies(), b.Bodies(), sameMessage)
}

// Judged reports whether the result has any evidence, and not only an error.
func (r *Result) Judged() bool {
	t := r.Transcript
	return len(t.Documents)+len(t.Exchanges)+len(t.Sockets) > 0
}
