package loongforge

import (
	"fmt"
	"strings"

	"hostcheck/checks"
	"hostcheck/contract"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
)

func metadataChecks() []check {
	return []check{
		{Info: checks.Info{
			ID: "lf.metadata.version", Party: checks.Server, Phase: phaseConnect,
			Rule: `The metadata's str key protocol_version holds the string "1.0".`,
			Why:  "It is the one field that the stock client reads, and it gives up on any other value.",
		}, Run: onMetadata(spec.Metadata.ReviewVersion, func(*server) string { return `protocol_version is "1.0"` })},
		{Info: checks.Info{
			ID: "lf.metadata.json_safe", Party: checks.Server, Phase: phaseConnect,
			Rule: "The metadata holds no bin, ext or ndarray.",
			Why:  "LIBERO and CALVIN write it into their results as JSON, and crash after the episode has been played.",
		}, Run: onMetadata(spec.Metadata.ReviewJSONSafe, func(*server) string { return "the metadata can be written as JSON" })},
		{Info: checks.Info{
			ID: "lf.metadata.fields", Party: checks.Server, Phase: phaseConnect,
			Rule: "Known fields have the stock server's types, sizes are positive, and the length of a chunk is declared.",
			Why:  "The runners read none of them, but they are the only record of what was evaluated.",
		}, Run: onMetadata(spec.Metadata.ReviewFields, (*server).describe)},
		{Info: checks.Info{
			ID: "lf.metadata.weights", Party: checks.Server, Phase: phaseConnect,
			Rule: "The server is not the mock, and its model was not initialised at random.",
			Why:  "Both run a whole benchmark without complaint, and give scores that mean nothing.",
		}, Run: onMetadata(spec.Metadata.ReviewWeights, func(*server) string { return "nothing says that the weights are random" })},
	}
}

func onMetadata(inspect func(spec.Metadata, *contract.Findings), passed func(*server) string) func(*evidence, *checks.Outcome) {
	return func(e *evidence, o *checks.Outcome) {
		seen := false
		for _, s := range e.servers {
			if s.Value.Exists() {
				seen = true
				o.Used(s.first.name())
				o.In(s.first.Body, func(fs *contract.Findings) { inspect(s.Metadata, fs) })
				o.Pass("%s", passed(s))
			}
		}
		if !seen {
			o.Lack(wantMetadata)
		}
	}
}

func (s *server) describe() string {
	parts := []string{"chunks of an undeclared length"}
	if s.Horizon > 0 {
		parts[0] = "chunks of " + checks.Plural(s.Horizon, "row")
	}
	if s.Width > 0 {
		parts = append(parts, fmt.Sprintf("%d wide", s.Width))
	}
	if s.Model != "" {
		parts = append(parts, "from the model "+wire.Quote(s.Model))
	}
	return strings.Join(parts, ", ")
}

func healthCheck() check {
	return check{Info: checks.Info{
		ID: "lf.health.status", Party: checks.Server, Phase: phaseCalls,
		Rule: "GET /healthz on the health port gives 200. A body other than ready and ckpt_path warns. Only the command can ask, with --health-port.",
		Why:  "The orchestrator polls it, and starts no episode until it gets a 200.",
	}, Run: checkHealth}
}

func checkHealth(e *evidence, o *checks.Outcome) {
	level := contract.Fail
	if e.dialect == spec.OpenPI {
		level = contract.Warn
	}
	const fix = "Answer GET /healthz with 200 once the model has loaded. LoongForge does so on a second port, 10094 by default, and openpi on its own."
	bodies, asked := e.health, e.ByRole(roleHealth)
	for _, x := range asked {
		o.Used(x.Label)
		switch {
		case x.Failure.Ours():
			o.Skip(checks.SkipBlocked, "%s", x.Failure.Message)
		case x.Failure != nil:
			o.Add(x.Label, contract.Finding{Level: level, Message: "/healthz gave no answer: " + x.Failure.Message, Fix: fix})
		case x.Response.Status != 200:
			o.Add(x.Label, contract.Finding{Level: level,
				Message: fmt.Sprintf("/healthz gave HTTP %d, not 200: whatever waits for the server never starts",
					x.Response.Status), Fix: fix})
		case x.Body() != nil && e.dialect == spec.LoongForge:
			bodies = append(bodies[:len(bodies):len(bodies)], x.Body())
		}
	}
	for _, body := range bodies {
		o.In(body, func(fs *contract.Findings) {
			if v := body.Value(); v.Exists() {
				spec.Schema.Check(fs, "Health", v)
			} else {
				fs.Warn(v, "the body of /healthz is not JSON, though only its status is read").WithFix(`Answer {"ready": true, "ckpt_path": …}.`)
			}
		})
	}
	switch {
	case len(asked) > 0:
		o.Pass("/healthz gave 200")
	case len(bodies) > 0:
		o.Skip(checks.SkipNoEvidence, "the body is as expected, but only the status counts: save it with curl -i")
	case e.Error == checks.RunCancelled && e.Options.HealthPort != 0:
		o.Lack(wantLive)
	default:
		o.Skip(checks.SkipNotApplicable, "a page cannot read /healthz, and the command does with --health-port")
	}
}
