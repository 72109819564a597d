package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/internal/engine"
)

// fileFlag is what the scripts need of a [checks.FileFlag].
type fileFlag struct {
	Role       string `json:"role"`
	Repeatable bool   `json:"repeatable"`
}

// describedModule is what the scripts know of the protocols. web/src/described.d.ts has its types.
func describedModule(e *engine.Engine) string {
	optionTypes, fileFlags, folderFiles := map[string]checks.OptionType{}, map[string]fileFlag{}, []string{}
	fileSets := map[string][]string{}
	for _, c := range e.Contracts {
		for _, option := range c.AllOptions() {
			optionTypes[option.Name] = option.Type
			if option.Files != nil {
				fileSets[option.Name] = option.Files.Patterns
			}
		}
		for _, flag := range c.FileFlags {
			fileFlags[camelCase(flag.Flag)] = fileFlag{flag.Role, flag.Repeatable}
		}
		folderFiles = append(folderFiles, c.Page.FolderFiles...)
	}
	return export("optionTypes", optionTypes) + export("fileFlags", fileFlags) +
		export("fileSets", fileSets) + export("folderFiles", folderFiles)
}

func export(name string, value any) string {
	encoded, _ := json.Marshal(value) // it holds only text and booleans
	return fmt.Sprintf("export const %s = %s;\n", name, encoded)
}

func camelCase(flag string) string {
	words := strings.Split(flag, "-")
	for i, word := range words[1:] {
		words[i+1] = strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.Join(words, "")
}

// The lines of web/npm/hostcheck.d.ts that take any contract and any option.
const (
	anyContract = "export type ContractName = string;\n"
	anyOption   = "  [option: string]: unknown;\n"
)

// describedTypes narrows the JS API's types to the engine's contracts and options.
func describedTypes(e *engine.Engine, source string) (string, error) {
	for _, line := range []string{anyContract, anyOption} {
		if !strings.Contains(source, line) {
			return "", fmt.Errorf("hostcheck.d.ts lacks the line %q", line)
		}
	}
	var names, fields []string
	add := func(name, help, jsType string) {
		field := fmt.Sprintf("  /** %s */\n  %s?: %s;\n", help, name, jsType)
		if !slices.Contains(fields, field) {
			fields = append(fields, field)
		}
	}
	for _, c := range e.Contracts {
		names = append(names, quote(c.Name))
		for _, flag := range c.FileFlags {
			jsType := "Input"
			if flag.Repeatable {
				jsType = "Input | Input[]"
			}
			add(camelCase(flag.Flag), "`--"+flag.Flag+"`: "+flag.Help+".", jsType)
		}
	}
	for _, option := range e.Options() {
		jsType := jsTypes[option.Type]
		if option.Files != nil {
			jsType += " | Input[]"
		}
		add(option.Name, optionComment(option, e.Taking(option)), jsType)
	}
	return strings.NewReplacer(
		anyContract, "export type ContractName = "+strings.Join(names, " | ")+";\n",
		anyOption, strings.Join(fields, ""),
	).Replace(source), nil
}

var jsTypes = map[checks.OptionType]string{
	checks.OptionSwitch:   "boolean",
	checks.OptionInteger:  "number",
	checks.OptionNumber:   "number",
	checks.OptionIntegers: "number[] | string",
	checks.OptionText:     "string",
	checks.OptionChoice:   "string",
	checks.OptionDuration: "string",
	checks.OptionJSON:     "Input | object",
	checks.OptionFile:     "Input",
}

func optionComment(option *checks.Option, contracts []string) string {
	comment := "`--" + option.Flag() + "`: " + cmp.Or(option.Help, option.Label) + "."
	if option.Choices != nil {
		comment += " It is " + option.ChoiceList() + "."
	}
	if option.Default != nil {
		comment += " By default " + option.DefaultText() + "."
	}
	if !slices.Contains(checks.CommonOptions, option) {
		comment += " For " + strings.Join(contracts, ", ") + "."
	}
	return comment
}
