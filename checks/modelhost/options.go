package modelhost

import (
	"fmt"

	"hostcheck/checks"
)

var usage = checks.Usage{
	Address: "http://127.0.0.1:8765",
	Routes:  []string{"/healthz", "/v1/sessions"},
	Options: checks.WithLongRun(
		checks.ReplanEveryOption, checks.CameraIDsOption, checks.FrameSizeOption,
		checks.RigOption, checks.EgoSpeedOption, checks.DeepOption,
	),
	FileFlags: []checks.FileFlag{
		{Flag: "healthz-file", Role: RoleDeclaration, Help: "a saved /healthz document"},
		{Flag: "answer-file", Role: RoleAnswer, Help: "a captured invoke answer; repeatable", Repeatable: true},
	},
	Deep: checks.DeepCost{
		Summary:   fmt.Sprintf("send up to %d more decisions, for advice on how the host behaves", allDeepDecisions),
		Decisions: allDeepDecisions, FirstStep: FirstDeepStep,
	},
}
