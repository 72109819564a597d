package loongforge

import (
	"hostcheck/checks"
	"hostcheck/checks/robot"
)

var (
	benchmarkOption = &checks.Option{
		Name: "benchmark", Label: "Benchmark", Type: checks.OptionChoice, In: checks.InSaved | checks.InLive,
		Arg: "NAME", Unset: "None",
		Choices: []checks.Choice{
			{Value: "libero", Label: "LIBERO"},
			{Value: "calvin", Label: "CALVIN"},
			{Value: "simplerenv", Label: "SimplerEnv"},
			{Value: "maniskill", Label: "ManiSkill"},
			{Value: "robotwin", Label: "RoboTwin"},
		},
	}
	evictOption = &checks.Option{
		Name: "evict", Label: "Run inference", Hint: "on lingbot_va, which drops the episode it is running",
		Type: checks.OptionSwitch, In: checks.InLive, Consent: true,
		Help: "consent to inference that evicts a running episode",
	}
	observationOption = &checks.Option{
		Name: "observation", Label: "Observation", Type: checks.OptionChoice, In: checks.InLive,
		Arg: "NAME", Help: "the observation to send", Unset: "By the metadata",
		Choices: []checks.Choice{
			{Value: "libero", Label: "LIBERO"},
			{Value: "droid", Label: "DROID"},
			{Value: "aloha", Label: "ALOHA"},
		},
	}
	requestOption = &checks.Option{
		Name: "requestFile", Label: "Captured request", Hint: "to send in place of ours",
		Type: checks.OptionFile, In: checks.InLive,
		Arg: "FILE", Help: "a captured request to send instead",
	}
)

var deepCost = checks.DeepCost{
	Summary:   robot.DeepCost.Summary + ", and a malformed frame, which makes the server log a traceback and close that connection",
	Decisions: robot.DeepCost.Decisions, FirstStep: robot.DeepCost.FirstStep,
}

var loongForgeUsage = checks.Usage{
	Address: "ws://127.0.0.1:10093",
	Options: checks.WithLongRun(benchmarkOption, evictOption, checks.HealthPortOption, checks.DeepOption),
	Deep:    deepCost,
}

var openPIUsage = checks.Usage{
	Address: "ws://127.0.0.1:8000",
	Options: checks.WithLongRun(observationOption, requestOption, checks.HealthPortOption, checks.DeepOption),
	Deep:    deepCost,
}
