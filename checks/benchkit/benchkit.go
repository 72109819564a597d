// Package benchkit holds the 54 checks of benchkit's SIM servers and run
// records, and the driver that plays the evaluator.
//
// No check trusts a label. The exchanges are replayed through a model of the
// server, which says of each request whether it should have been served, so a
// capture from another program is judged as a live run is.
package benchkit

import (
	"slices"

	"hostcheck/checks"
	spec "hostcheck/contract/benchkit"
)

// The roles of documents. A run record is the documents whose names share a
// folder. Saved runs hold the roles, so they never change.
const (
	RoleMessage  = "message" // a lone request or reply, or a part of one
	RoleManifest = "manifest"
	RoleStatus   = "status"
	RoleSummary  = "summary"
	RoleEpisodes = "episodes"
	RoleResult   = "result"
	RoleReport   = "report"
	// RoleFolder is an empty document, named as a record's folder with a slash
	// after it. It says that all of that folder was given.
	RoleFolder = "folder"
)

// roleCall is the role of every exchange, since its bytes say what it is.
const roleCall = "rpc"

// SpendWarning says what consent to an episode means.
const SpendWarning = "Opening an episode uses it up for good: this server can never run it again, so the real evaluation would lack it. Use a throwaway server."

// The phases of a live run, in order.
const (
	phaseDescribe = "describe"
	phaseProbes   = "probes"
	phaseOpen     = "open"
	phaseEpisode  = "episode"
	phaseEnd      = "end"
)

type (
	check     = checks.Check[*evidence]
	checkFunc = func(*evidence, *checks.Outcome)
)

var list = slices.Concat(httpChecks, envelopeChecks, probeChecks, describeChecks, openChecks, observationChecks, stepChecks, finishChecks, recordChecks)

// Protocol is starvla-rsi.sim-server/v1, with its run records.
var Protocol = &checks.Protocol{
	Name:        "benchkit",
	Title:       "benchkit SIM server",
	Contract:    spec.ID,
	TokenEnv:    "RSI_SIM_SERVER_TOKEN",
	Schemes:     []string{"http", "https"},
	Usage:       serverUsage,
	Page:        page,
	SchemaFiles: map[string][]byte{"sim-server.v1.schema.json": spec.Schema.Source()},
	Checks:      checks.Infos(list),
	Advice:      []checks.Info{hint},
	Recognise:   recognise,
	Adopt:       adopt,
	Detect:      detect,
	Judge:       judge,
	Pictures:    pictures,
	RepeatNote:  repeatNote,
	Drive:       drive,
}

func judge(t *checks.Transcript) *checks.Report {
	e := gather(t)
	e.records = gatherRecords(t)
	report := checks.Judge(list, t, e)
	if len(e.calls) == 0 && len(e.records)+len(e.reports) > 0 {
		report.Contract = spec.RecordID
	}
	if e.gateway {
		report.Error = "this is a benchkit gateway (" + spec.GatewayID + "), which hostcheck does not check: give it a SIM server that the gateway has launched"
	}
	if len(e.described) > 0 {
		report.Dialect, _ = spec.Dialect(e.described[0].result)
	}
	e.advise(report)
	report.Notes = e.notes()
	return report
}
