package main

import (
	"fmt"

	"hostcheck/checks"
	"hostcheck/checks/benchkit"
	"hostcheck/checks/modelhost"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/protocols"
	"hostcheck/web"
	"hostcheck/web/help"
)

// newValidator describes the controls, and has the engine judge the opening example.
func newValidator() (web.Validator, error) {
	v := web.Validator{SpendWarning: benchkit.SpendWarning}
	for _, c := range protocols.All.Contracts {
		v.Contracts = append(v.Contracts, web.Contract{
			Protocol: c.Protocol, Faults: c.Reference.Faults, Examples: c.Reference.Examples(), DeepCost: deepCost(c.Name),
		})
	}
	opening := []intake.Input{{Name: web.EditorName, Data: []byte(v.Contracts[0].OpeningText())}}
	result, err := protocols.All.Check(opening, "", checks.DefaultOptions(), "")
	if err != nil {
		return v, err
	}
	v.Opening = web.Result{Protocol: result.Protocol, Report: result.Report, Transcript: result.Transcript, Editor: web.EditorName, Downloads: help.Downloads()}
	return v, nil
}

func deepCost(contract string) string {
	switch contract {
	case "model-host":
		return fmt.Sprintf("send up to %d more decisions, for advice on how the host behaves", modelhost.DeepDecisions)
	case "loongforge", "openpi":
		return "also send a malformed frame, which makes the server log a traceback and close that connection"
	}
	return ""
}
