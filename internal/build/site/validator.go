package main

import (
	"hostcheck/checks"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/protocols"
	"hostcheck/web"
	"hostcheck/web/help"
)

// newValidator describes the controls, and has the engine judge the opening example.
func newValidator() (web.Validator, error) {
	var v web.Validator
	for _, c := range protocols.All.Contracts {
		v.Contracts = append(v.Contracts, web.Contract{
			Protocol: c.Protocol, Faults: c.Reference.Faults, Examples: c.Reference.Examples(),
		})
	}
	opening := []intake.Input{{Name: web.EditorName, Data: []byte(v.Contracts[0].OpeningText())}}
	result, err := protocols.All.Check(opening, "", checks.DefaultOptions(), "")
	if err != nil {
		return v, err
	}
	v.Opening = web.Result{
		Protocol: result.Protocol, Report: result.Report, Transcript: result.Transcript,
		Editor: web.EditorName, Downloads: help.Downloads(),
	}
	return v, nil
}
