package bridge

import (
	"bytes"
	"errors"

	"hostcheck/checks"
	"hostcheck/internal/engine"
	"hostcheck/internal/intake"
)

// shareable refuses files that hold a token, which may lie where it cannot be
// starred, as in a gzip stream.
func shareable(request *Request) error {
	inputs, options, err := request.read()
	if err != nil {
		return err
	}
	var protocols []*checks.Protocol
	for _, c := range engine.Contracts {
		protocols = append(protocols, c.Protocol)
	}
	for _, input := range inputs {
		reading, _ := intake.Read([]intake.Input{input}, protocols, options) // an unknown document is shared all the same
		if len(reading.Bearers) > 0 || !bytes.Equal(input.Data, intake.Redact(input.Data, request.tokens()...)) {
			return errors.New(input.Name + " holds a token, which a link must not")
		}
	}
	return nil
}
