package benchkit

import "hostcheck/checks"

var spendOption = &checks.Option{
	Name: "spendEpisode", Label: "Episode to spend", Type: checks.OptionText, In: checks.InLive,
	Arg: "ID", Help: "consent to use up that episode for good",
	Unset: "None: only probes with no side effect", Consent: true, Warning: SpendWarning,
}

var serverUsage = checks.Usage{
	Address: "http://127.0.0.1:8765",
	Routes:  []string{"/healthz", "/rpc"},
	Options: []*checks.Option{checks.DecisionsOption, spendOption},
}
