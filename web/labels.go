package web

import (
	"regexp"
	"strings"
)

// controls names the page's control for each flag that a message may ask for.
var controls = map[string]string{
	"benchmark": "Benchmark", "camera-ids": "Camera ids", "contract": "Contract", "deadline-ms": "Deadline",
	"decisions": "Decisions", "deep": "Deep probes", "ego-speed": "Ego speed", "evict": "Run inference",
	"frame-size": "Frame size", "observation": "Observation", "replan-every": "Replan every",
	"request-file": "Captured request", "rig": "Fitted rig", "spend-episode": "Episode to spend", "strict": "Strict",
	"token-env": "Token or API key", "token-file": "Token or API key",
}

// flagUse matches a quoted text or a command line, which are left as they are, or else a flag with its value.
var flagUse = regexp.MustCompile(`"[^"]*"|\b(?:hostcheck|devserver|curl) -.*|--([a-z-]+)( ID\b| [0-9](?:[0-9x,.]*[0-9])?)?`)

// labelled rewords a message for the page, where an option has a label and no flag.
func labelled(message string) string {
	if !strings.Contains(message, "--") {
		return message
	}
	return flagUse.ReplaceAllStringFunc(message, func(use string) string {
		match := flagUse.FindStringSubmatch(use)
		label, value := controls[match[1]], match[2]
		switch {
		case label == "":
			return use
		case value == "" || value == " ID":
			return "“" + label + "”"
		}
		return "“" + label + "” set to" + value
	})
}
