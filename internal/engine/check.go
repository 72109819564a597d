package engine

import (
	"cmp"

	"hostcheck/checks"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/evidence/secrets"
	"hostcheck/internal/version"
)

// Result is a verdict with its evidence. All of it has passed [secrets.Judge].
type Result struct {
	Protocol   *checks.Protocol
	Report     *checks.Report
	Transcript *checks.Transcript
}

// Check judges saved inputs. With no contract named, their content decides.
// token is a bearer to mask besides those that the inputs show. The error is
// misuse; an input that cannot be judged is the report's error.
func (e *Engine) Check(inputs []intake.Input, contract string, options checks.Options, token string) (*Result, error) {
	chosen, err := e.Find(contract)
	if err := cmp.Or(err, e.Validate(options)); err != nil {
		return nil, err
	}
	formats := intake.Formats{}
	for _, c := range e.Contracts {
		formats.Contracts = append(formats.Contracts, intake.Contract{Protocol: c.Protocol, Reader: c.Reader})
	}
	if contract != "" {
		formats.Named = chosen.Protocol
	}
	own, err := takeOptionInputs(inputs, formats, &options)
	var reading intake.Reading
	if own.taker != nil && (err != nil || len(own.rest) == 0) {
		reading.Transcript = &checks.Transcript{Contract: own.taker.Name, Options: options}
	} else {
		reading, err = e.read(own.rest, formats, options)
	}
	if e.Lean && !reading.Plain || e.lacksOption(reading.Transcript.Options) {
		return nil, ErrNeedsWhole
	}
	if err != nil {
		reading.Transcript.Error = err.Error()
	}
	e.keepGiven(reading.Transcript, options)
	result := e.judge(reading.Transcript, []string{token}, reading.Texts...)
	result.Report.Inputs = append(result.Report.Inputs, own.taken...)
	for _, source := range reading.Sources {
		if source.ReadAs != "" {
			result.Report.Inputs = append(result.Report.Inputs, checks.Input{Name: source.Name, ReadAs: source.ReadAs})
		}
	}
	return result, nil
}

// judge is the one way from a transcript to a result, and so the one place where secrets are kept out.
// texts are those that the evidence was read from.
func (e *Engine) judge(t *checks.Transcript, tokens []string, texts ...[]byte) *Result {
	contract, err := e.Find(t.Contract)
	if err != nil {
		contract, t.Error = e.Contracts[0], err.Error()
	}
	result := &Result{Protocol: contract.Protocol}
	result.Transcript, result.Report = secrets.Judge(contract.Protocol, t, secrets.Known{Given: tokens, Texts: texts})
	result.Report.Tool = checks.Tool{Name: "hostcheck", Version: version.Number}
	return result
}
