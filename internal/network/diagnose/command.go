package diagnose

import (
	"strconv"
	"strings"

	"hostcheck/checks"
	"hostcheck/internal/protocols"
	"hostcheck/internal/shell"
)

// Command is the blocked run as lines for a POSIX shell. It never holds the token.
func (d *Diagnosis) Command() string {
	o, usual := d.Options, checks.DefaultOptions()
	line := "hostcheck --url " + shell.Quote(d.URL)
	add := func(set bool, flag string, values ...string) {
		if set {
			line += " --" + flag
			for _, value := range values {
				line += " " + shell.Quote(value)
			}
		}
	}
	var cameras []string
	for _, id := range o.CameraIDs {
		cameras = append(cameras, strconv.Itoa(id))
	}
	add(d.Contract != protocols.All.Contracts[0].Name && !d.Page.Detecting, "contract", d.Contract)
	add(d.TokenEnv() == keyEnv, "token-env", keyEnv)
	add(o.DeadlineMs != usual.DeadlineMs, "deadline-ms", strconv.Itoa(o.DeadlineMs))
	add(o.Decisions != usual.Decisions, "decisions", strconv.Itoa(o.Decisions))
	add(o.ReplanEvery != usual.ReplanEvery, "replan-every", strconv.Itoa(o.ReplanEvery))
	add(o.FrameSize != usual.FrameSize, "frame-size", o.FrameSize)
	add(cameras != nil, "camera-ids", strings.Join(cameras, ","))
	add(o.Rig != nil, "rig", "rig.json")
	add(o.Benchmark != "", "benchmark", o.Benchmark)
	add(o.HealthPort != 0, "health-port", strconv.Itoa(o.HealthPort))
	add(o.Observation != "", "observation", o.Observation)
	add(o.Request != nil, "request-file", "request.msgpack")
	add(o.SpendEpisode != "", "spend-episode", o.SpendEpisode)
	add(o.Evict, "evict")
	add(o.Deep, "deep")
	add(o.Strict, "strict")
	return line
}

// keyEnv is the variable that the command line names for a contract that has none of its own.
const keyEnv = "API_KEY"

// TokenEnv is the variable from which the command reads the token, or "" if it needs none.
func (d *Diagnosis) TokenEnv() string {
	contract, err := protocols.All.Find(d.Contract)
	if err != nil {
		return ""
	}
	if contract.TokenEnv == "" && d.Keyed {
		return keyEnv
	}
	return contract.TokenEnv
}
