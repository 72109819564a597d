// Package modelhost is what SimForge's published simforge.model-host/v1 says:
// its messages, our JSON Schema for them, and its rules. Where the text is
// silent, the rules follow docs/rulings.md.
package modelhost

import (
	_ "embed"
	"math"
	"strconv"

	"hostcheck/contract"
)

// ID is the name and version of the contract.
const ID = "simforge.model-host/v1"

//go:embed model-host.v1.schema.json
var schemaFile []byte

// Schema has one definition for each of the six messages.
var Schema = contract.NewSchema(schemaFile)

// The errors that a real run ends with.
const (
	ErrUnreachable  = "model_host_unreachable"
	ErrUnauthorized = "model_host_unauthorized"
	ErrProtocol     = "model_host_protocol_error"
	ErrHost         = "model_host_error"

	errDeclaration = "observation_contract_invalid"
	errUndeclared  = "host_observation_undeclared"
	errRig         = "model_rig_mismatch"
	errOutput      = "model_output_invalid"
)

// ProfileCameras lists the cameras of a profile, or nil if there is no such profile.
func ProfileCameras(profile string) []int {
	switch profile {
	case "alpamayo-4cam":
		return []int{0, 1, 2, 6}
	case "alpamayo-6cam":
		return []int{0, 1, 2, 3, 5, 6}
	case "qwen-drive-3cam":
		return []int{0, 1, 2}
	}
	return nil
}

// gridTolerance lets float arithmetic pass: -3 * 0.1 is -0.30000000000000004.
const gridTolerance = 1e-6

// Ticks rounds a finite time to whole steps of 0.1 s, in which all times are
// compared, and reports whether it was on that grid.
func Ticks(seconds float64) (ticks float64, onGrid bool) {
	if math.Abs(seconds) > 1e300 {
		return seconds, true // ten times it may overflow, and it is whole anyway
	}
	ticks = math.Round(seconds * 10)
	return ticks, math.Abs(seconds-ticks/10) <= gridTolerance || seconds == math.Trunc(seconds)
}

// Seconds is the double nearest to a number of ticks.
func Seconds(ticks int) float64 { return float64(ticks) / 10 }

// secondsText writes ticks as a person would: -0.3, 0, 1.5.
func secondsText(ticks float64) string {
	if ticks == 0 {
		return "0" // not -0
	}
	return strconv.FormatFloat(ticks/10, 'g', 15, 64)
}

// endAllWith names the run's error on every failure that names none yet.
func endAllWith(fs *contract.Findings, code string) {
	for _, f := range fs.List {
		if f.Level == contract.Fail && f.RunError == "" {
			f.RunError = code
		}
	}
}

// more is the tail of a message that stands for several like mistakes.
func more(count int) string {
	if count < 2 {
		return ""
	}
	return " (and " + strconv.Itoa(count-1) + " more like it)"
}
