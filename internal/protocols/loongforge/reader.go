package loongforge

import "hostcheck/internal/evidence/intake"

var reader = intake.Reader{
	Keys:  []string{"protocol_version", "request_id"},
	Words: []string{"actions", "action_horizon", ".recv()"},
}

var openPIReader = intake.Reader{
	Keys:  []string{"server_timing"},
	Words: []string{"actions", "observation/", "server_timing", ".recv()"},
	OtherFiles: []intake.OtherFile{
		{What: "an openpi model's configuration (config.json)", All: []string{"paligemma_variant"}},
	},
}
