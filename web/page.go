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
	// DeepCost, if set, says what --deep costs in place of the protocol's own words.
	DeepCost string
}

// Validator is the inside of a host-check element, as it is before any script runs.
type Validator struct {
	Contracts []Contract
	// Opening is the verdict on the first contract's opening text.
	Opening Result
	// SpendWarning, if set, is what a user confirms before a run uses up an episode, in place of the option's warning.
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
	lines := slices.Collect(slices.Chunk(base64.StdEncoding.AppendEncode(nil, data), width))
	return string(bytes.Join(lines, []byte("\n"))) + "\n"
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

type choice struct{ value, label string }

const favicon = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 24 24'%3E" +
	"%3Crect width='24' height='24' rx='6' fill='%233451d1'/%3E" +
	"%3Cpath d='M3.5 13h4l3 4 6-10h4' fill='none' stroke='%23fff' " +
	"stroke-width='2.2' stroke-linecap='round' stroke-linejoin='round'/%3E%3C/svg%3E"

func siteLinks() []choice {
	return []choice{
		{"index.html", "Validator"}, {"checks.html", "Checks"},
		{"workshop.html", "Guide"}, {"workshop.html#workshop-exercises", "Exercises"},
	}
}

func modes() []choice {
	return []choice{{"paste", "Paste"}, {"files", "Files"}, {"live", "Live host"}, {"demo", "Demo"}}
}

func exports() []choice {
	return []choice{{"json", "JSON"}, {"junit", "JUnit"}, {"html", "HTML"}, {"markdown", "Markdown"}, {"har", "Save run"}}
}
