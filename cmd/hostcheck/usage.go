package main

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/internal/protocols"
)

//go:embed usage.txt
var usageText string

// usage is --help: usage.txt, with its gaps filled from the protocols' descriptions.
func usage() string {
	var names, tokens []string
	var deep int
	var files, anyInput, live, own string
	for _, flag := range protocols.All.FileFlags() {
		files += helpLine(flag.Flag+" FILE", flag.Help)
	}
	for _, c := range protocols.All.Contracts {
		names = append(names, c.Name)
		if c.TokenEnv != "" {
			tokens = append(tokens, c.TokenEnv+" for "+c.Name)
		}
		deep = max(deep, c.Deep.Decisions)
		own += ownOptions(c.Protocol)
	}
	for _, option := range protocols.All.Options() {
		takers := protocols.All.Taking(option)
		isBesideOutputs := option == checks.StrictOption || option == checks.FailOnAdviceOption // in usage.txt
		if len(takers) == 1 || isBesideOutputs {
			continue
		}
		remarks := scope(takers, names)
		if option == checks.DeepOption {
			remarks = slices.Insert(remarks, 0, fmt.Sprintf("up to %d more decisions", deep))
		}
		if option.In&checks.InSaved != 0 {
			anyInput += optionLine(option, remarks...)
		} else {
			live += optionLine(option, remarks...)
		}
	}
	contract := strings.Join(names, ", ") + " (default: found out from the server, or from the content)"
	token := "the variable that holds the bearer token or a robot server's key (default " +
		strings.Join(tokens, ", ") + ", and otherwise none)"
	return strings.NewReplacer(
		"{files}\n", files,
		"{contract}\n", helpLine("contract NAME", contract)+anyInput,
		"{token}\n", helpLine("token-env NAME", token),
		"{shared}\n", live,
		"{own}\n", own+"\n",
	).Replace(usageText)
}

// ownOptions is the section for the options that only this protocol takes, or "".
func ownOptions(p *checks.Protocol) string {
	var lines string
	for _, option := range p.Options {
		if len(protocols.All.Taking(option)) == 1 {
			lines += optionLine(option)
		}
	}
	if lines == "" {
		return ""
	}
	return "\n" + p.Name + ":\n" + lines
}

// scope says which contracts take an option, by the shorter list. It says nothing if all do.
func scope(takers, all []string) []string {
	others := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return slices.Contains(takers, name) })
	switch {
	case len(others) == 0:
		return nil
	case len(others) < len(takers):
		return []string{"not for " + strings.Join(others, ", ")}
	}
	return []string{"for " + strings.Join(takers, ", ")}
}

func optionLine(option *checks.Option, remarks ...string) string {
	help := option.Help
	if len(option.Choices) > 0 {
		help = strings.TrimPrefix(help+": "+option.ChoiceList(), ": ")
	}
	if option.Default != nil {
		remarks = slices.Insert(remarks, 0, "default "+option.DefaultText())
	}
	if len(remarks) > 0 {
		help += " (" + strings.Join(remarks, "; ") + ")"
	}
	return helpLine(option.Flag()+" "+option.Arg, help)
}

// helpLine sets a flag's help in the second column, and wraps it.
func helpLine(flag, help string) string {
	const column, width = 23, 80
	var done string
	line := fmt.Sprintf("%-*s", column, "  --"+flag)
	for word := range strings.FieldsSeq(help) {
		if len(line)+1+len(word) > width {
			done, line = done+line+"\n", strings.Repeat(" ", column)
		}
		line += " " + word
	}
	return done + line + "\n"
}
