package benchkit

import (
	"hostcheck/checks"
)

var probeChecks = []check{
	{Info: checks.Info{
		ID: "probe.json", Party: checks.Server, Phase: phaseProbes,
		Rule: "Broken JSON, and a request with a duplicate key, get service_request_failed." + ruleProbe,
		Why:  "Two readers may take different values from one ambiguous request.",
	}, Run: probe("probe.json", "Parse strictly: refuse duplicate keys with object_pairs_hook, and NaN with parse_constant.")},
	{Info: checks.Info{
		ID: "probe.envelope", Party: checks.Server, Phase: phaseProbes,
		Rule: "An envelope with an extra key, another protocol or a malformed request_id gets invalid_envelope." + ruleProbe,
		Why:  "A server that serves any envelope would also serve a client of another version, and misread it.",
	}, Run: probe("probe.envelope", "Test for exactly the five keys, the protocol id and 32 lowercase hex digits before you dispatch.")},
	{Info: checks.Info{
		ID: "probe.identity", Party: checks.Server, Phase: phaseProbes,
		Rule: "A request with the wrong server_id gets server_identity_mismatch." + ruleProbe,
		Why:  "It keeps a driver from carrying on against a restarted server, or another one on the same port.",
	}, Run: probe("probe.identity", "Require null as the server_id of describe, and the described id for everything else.")},
	{Info: checks.Info{
		ID: "probe.unknown", Party: checks.Server, Phase: phaseProbes,
		Rule: "An unknown operation, episode or session, and an extra parameter, each get their own code." + ruleProbe,
		Why:  "A server that ignores an extra parameter or makes up an episode lets a driver leave the frozen schedule.",
	}, Run: probe("probe.unknown", "Test the operation, the exact keys of params and the episode or session before you act.")},
}

const ruleProbe = " Serving one fails, and another code warns."

func probe(id, fix string) checkFunc {
	return func(e *evidence, o *checks.Outcome) {
		if !e.judgeRefusals(o, id, fix) {
			o.Lack(wantProbe)
		}
	}
}
