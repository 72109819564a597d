// Package modelhost holds the 21 checks of simforge.model-host/v1, the advice
// that goes beyond them, and the driver that plays a closed-loop episode.
package modelhost

import (
	"slices"

	"hostcheck/checks"
	spec "hostcheck/contract/modelhost"
)

// The roles of documents. A lone answer to an opening is RoleOpen.
const (
	RoleDeclaration = "declaration"
	RoleAnswer      = "answer"
)

// The roles of exchanges. Saved runs hold them, so they never change.
const (
	RoleHealth       = "health"
	roleAuthProbe    = "auth-probe"
	RoleOpen         = "open"
	RoleDecision     = "decision"
	roleClose        = "close"
	roleProbeOpen    = "probe-open"
	roleProbeClose   = "probe-close"
	roleRefusalProbe = "refusal-probe"
	roleInvokeProbe  = "invoke-unknown-field-probe"
	roleOpenProbe    = "open-unknown-field-probe"
)

// The phases of a live run, in order.
const (
	phaseHealth    = "health"
	phaseAuth      = "auth"
	phaseOpen      = "open"
	phaseDecisions = "decisions"
	phaseClose     = "close"
	phaseProbes    = "probes"
)

const tokenEnv = "SIMFORGE_MODEL_HOST_TOKEN"

type check = checks.Check[*evidence]

// list has the checks in the order of the contract's table.
var list = slices.Concat(healthChecks, []check{sessionOpen, sessionUnknownFields}, invokeChecks, []check{invokeRefusal, invokeUnknownFields, sessionClose})

// Protocol is simforge.model-host/v1.
var Protocol = &checks.Protocol{
	Name:         "model-host",
	Title:        "SimForge model host v1",
	Contract:     spec.ID,
	ReportSchema: "simforge.model-host-conformance/v1",
	TokenEnv:     tokenEnv,
	Schemes:      []string{"http", "https"},
	Usage:        usage,
	Page:         page,
	SchemaFiles:  map[string][]byte{"model-host.v1.schema.json": spec.Schema.Source()},
	Checks:       checks.Infos(list),
	Conditional:  []checks.Info{requestCheck.Info},
	Advice:       adviceInfos,
	Recognise:    recognise,
	Adopt:        adopt,
	Detect:       detect,
	Judge:        judge,
	Decisions:    decisions,
	Write:        spec.WriteObservation,
	Pictures:     pictures,
	RepeatNote:   repeatNote,
	Drive:        drive,
}

func (e *evidence) verdict() *checks.Report { return checks.Judge(list, e.Transcript, e) }

func judge(t *checks.Transcript) *checks.Report {
	e := gather(t)
	requests := e.readRequests()
	e.answers = slices.DeleteFunc(e.answers, requests.rightlyRefused)
	report := e.verdict()
	requests.judge(report, e)
	report.Notes = LeftOpen(t)
	e.advise(report)
	return report
}
