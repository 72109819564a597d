package web

import (
	"bytes"
	"encoding/base64"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/a-h/templ"

	"hostcheck/checks"
	"hostcheck/internal/refhost"
)

// Page is one page of the site.
type Page struct {
	File, Title string
	// Body goes inside the main element, and starts with an h1.
	Body templ.Component
	// Styles and Scripts are files of web/.
	Styles, Scripts []string
}

// Contract is what the validator's menus show of a contract.
type Contract struct {
	*checks.Protocol
	Faults   []refhost.Fault
	Examples []refhost.Example
	// DeepCost says what --deep costs, and is empty if the contract has no deep probe.
	DeepCost string
}

// Validator is the inside of a host-check element, as it is before any script runs.
type Validator struct {
	Contracts []Contract
	// Opening is the verdict on the first contract's opening text.
	Opening Result
	// SpendWarning is what a user confirms before a run uses up an episode.
	SpendWarning string
}

// EditorName is the name that findings give to the editor's text.
const EditorName = "the Paste tab"

func isText(data []byte) bool { return utf8.Valid(data) && !bytes.ContainsRune(data, 0) }

// OpeningText is what the editor first holds: the first example, as base64 if it is not text.
func (c Contract) OpeningText() string {
	const width = 64
	data := c.Examples[0].Data
	if isText(data) {
		return string(data)
	}
	return string(bytes.Join(slices.Collect(slices.Chunk([]byte(base64.StdEncoding.EncodeToString(data)), width)), []byte("\n"))) + "\n"
}

// samples are the few examples that the Files tab offers as buttons.
func (c Contract) samples() []refhost.Example {
	const most = 4
	files := slices.DeleteFunc(slices.Clone(c.Examples), func(e refhost.Example) bool { return isText(e.Data) })
	if len(files) == 0 {
		files = c.Examples
	}
	return files[:min(len(files), most)]
}

// faultGroups sorts the faults by the first word of their check's id, keeping their order.
func (c Contract) faultGroups() [][]refhost.Fault {
	var groups [][]refhost.Fault
	for _, fault := range c.Faults {
		i := slices.IndexFunc(groups, func(group []refhost.Fault) bool { return area(group[0]) == area(fault) })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], fault)
	}
	return groups
}

func area(fault refhost.Fault) string {
	if i := strings.LastIndexByte(fault.Check, '.'); i >= 0 {
		return fault.Check[:i]
	}
	return fault.Check
}

func (c Contract) usualURL() string {
	switch c.Name {
	case "loongforge":
		return "ws://127.0.0.1:10093"
	case "openpi":
		return "ws://127.0.0.1:8000"
	}
	return c.Schemes[0] + "://127.0.0.1:8765"
}

// shownFor marks a control that only some contracts have, and hides it unless the first is one of them.
func (v Validator) shownFor(names string) templ.Attributes {
	return templ.Attributes{"data-for": names, "hidden": !slices.Contains(strings.Fields(names), v.Contracts[0].Name)}
}

type choice struct{ value, label string }

func modes() []choice {
	return []choice{{"paste", "Paste"}, {"files", "Files"}, {"live", "Live host"}, {"demo", "Demo"}}
}

func exports() []choice {
	return []choice{{"json", "JSON"}, {"junit", "JUnit"}, {"html", "HTML"}, {"markdown", "Markdown"}, {"har", "Save run"}}
}

func benchmarks() []choice {
	return []choice{{"", "None"}, {"libero", "LIBERO"}, {"calvin", "CALVIN"}, {"simplerenv", "SimplerEnv"}, {"maniskill", "ManiSkill"}, {"robotwin", "RoboTwin"}}
}

func observations() []choice {
	return []choice{{"", "By the metadata"}, {"libero", "LIBERO"}, {"droid", "DROID"}, {"aloha", "ALOHA"}}
}
