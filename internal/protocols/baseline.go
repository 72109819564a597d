package protocols

import (
	"context"
	"slices"

	"hostcheck/checks"
	"hostcheck/checks/replay"
	"hostcheck/internal/engine"
	"hostcheck/internal/refhost"
)

func init() {
	for i, c := range All.Contracts {
		if c.Takes(checks.BaselineName) {
			All.Contracts[i].Reference = withChangedModel(c)
		}
	}
}

// withChangedModel adds the fault of a host that is no longer what its baseline recorded.
// A change lies between two hosts, so it is planted in the recording, which is the same on every wire.
func withChangedModel(c engine.Contract) refhost.Reference {
	const scale = 10
	sound, reference := c.Reference.New, c.Reference
	fault := refhost.Fails("changed-model", replay.BaselineCheck.ID, "answers with ten times the numbers of its --baseline")
	fault.Tune = func(options *checks.Options) {
		host := sound(refhost.Config{})
		t := &checks.Transcript{Contract: c.Name, Options: *options, URL: c.Schemes[0] + "://reference-host.invalid"}
		t.Options.Set(replay.ReplayOption, nil)
		t.Options.Set(replay.BaselineOption, nil)
		// Whatever stops this run leaves a recording that the replay reports as empty.
		_ = c.Drive(context.Background(), &checks.Run{Transcript: t, HTTP: host.HTTP, Dialer: host.Dialer})
		options.Set(replay.ReplayOption, nil)
		options.Set(replay.BaselineOption, replay.Scaled("the baseline", t, 1.0/scale))
	}
	reference.Faults = append(slices.Clip(reference.Faults), fault)
	reference.New = func(config refhost.Config) refhost.Host {
		if config.Fault == fault.Name {
			config.Fault = ""
		}
		return sound(config)
	}
	return reference
}
