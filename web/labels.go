package web

import (
	"regexp"
	"slices"
	"strings"

	"hostcheck/checks"
)

// fixedControls names the page's control for each flag that is no protocol's option.
var fixedControls = map[string]string{
	"contract": "Contract", "url": "Host URL", "har": "Save run",
	"token-env": "Token or API key", "token-file": "Token or API key",
}

// flagUse matches a quoted text or a command line, which are left as they are, or else a flag with its value.
var flagUse = regexp.MustCompile(`"[^"]*"|\b(?:hostcheck|devserver|curl) -.*|--([a-z-]+)( ID\b| [0-9](?:[0-9x,.]*[0-9])?)?`)

// control gives the label of a flag's control, or else reports whether the flag is one that only the command has.
func (r Result) control(flag string) (label string, commandOnly bool) {
	if r.Protocol == nil || fixedControls[flag] != "" {
		return fixedControls[flag], false
	}
	for _, option := range r.Protocol.AllOptions() {
		if option.Flag() == flag {
			return choose(option.CommandOnly, "", option.Label), option.CommandOnly
		}
	}
	return "", slices.ContainsFunc(r.Protocol.FileFlags, func(f checks.FileFlag) bool { return f.Flag == flag })
}

// labelled rewords a message for the page, where an option has a label and no flag.
func (r Result) labelled(message string) string {
	if !strings.Contains(message, "--") {
		return message
	}
	return flagUse.ReplaceAllStringFunc(message, func(use string) string {
		match := flagUse.FindStringSubmatch(use)
		label, commandOnly := r.control(match[1])
		value := match[2]
		switch {
		case commandOnly && !strings.Contains(message, "the command does"):
			return "the command's " + use
		case label == "":
			return use
		case value == "" || value == " ID":
			return "“" + label + "”"
		}
		return "“" + label + "” set to" + value
	})
}
