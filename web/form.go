package web

import (
	"cmp"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"hostcheck/checks"
	"hostcheck/checks/replay"
)

// control is an option as the form shows it.
type control struct {
	*checks.Option
	// contracts are the names of those that take it.
	contracts []string
	caption   string
	// episodes is true if it is a menu of the episodes that a run finds.
	episodes bool
}

// controls has one control for each option that a browser can honour. Protocols
// share one unless they word it differently. The wide ones come last.
func (v Validator) controls() []control {
	var list []control
	for _, c := range v.Contracts {
		for _, option := range slices.Concat(c.Options, checks.CommonOptions) {
			if option.CommandOnly {
				continue
			}
			next := c.control(option)
			i := slices.IndexFunc(list, func(have control) bool { return have.Option == option && have.caption == next.caption })
			if i < 0 {
				i, list = len(list), append(list, next)
			}
			list[i].contracts = append(list[i].contracts, c.Name)
		}
	}
	slices.SortStableFunc(list, func(a, b control) int { return cmp.Compare(a.rank(), b.rank()) })
	return list
}

// group is a part of the options. The first has no title, and holds those that a first check may need.
type group struct {
	title    string
	options  []*checks.Option
	controls []control
}

// groups sorts the controls that outlast a run by their purpose.
func (v Validator) groups() []group {
	groups := []group{
		{},
		{title: "Long runs and speed", options: []*checks.Option{checks.ForOption, checks.ClientsOption, checks.BudgetOption}},
		{title: "Replay and baseline", options: []*checks.Option{
			checks.KeepOption, replay.ToleranceOption, replay.ReplayOption, replay.BaselineOption,
		}},
	}
	for _, c := range slices.DeleteFunc(v.controls(), control.ForOneRun) {
		i := max(0, slices.IndexFunc(groups, func(g group) bool { return slices.Contains(g.options, c.Option) }))
		groups[i].controls = append(groups[i].controls, c)
	}
	return groups
}

func (c Contract) control(option *checks.Option) control {
	caption := strings.TrimSpace(option.Label + " " + option.Hint)
	if cost := cmp.Or(c.DeepCost, c.Deep.Summary); option == checks.DeepOption && cost != "" {
		caption += ": " + cost
	}
	episodes := option.ForOneRun() && option.Type == checks.OptionText && c.Page.Episodes != nil
	return control{Option: option, caption: caption, episodes: episodes}
}

// rank puts the narrow fields first, then the wide ones, then the switches.
func (c control) rank() int {
	switch {
	case c.Type == checks.OptionSwitch && c.Consent:
		return 2
	case c.Type == checks.OptionSwitch:
		return 3
	case c.Type == checks.OptionJSON || c.Type == checks.OptionFile:
		return 1
	}
	return 0
}

// modes are the tabs in which the control has a say.
func (c control) modes() []string {
	var modes []string
	if c.In&checks.InSaved != 0 {
		modes = append(modes, "paste", "files")
	}
	if c.In&checks.InLive != 0 {
		modes = append(modes, "live")
	}
	// What is recorded of one host, or granted by its owner, has no bearing on the demo's.
	if c.In&checks.InLive != 0 && c.Type != checks.OptionFile && !c.ForOneRun() {
		modes = append(modes, "demo")
	}
	return modes
}

// labelAttributes say when a control shows, and hide it unless the page opens on it.
func (v Validator) labelAttributes(c control) templ.Attributes {
	attributes := v.shownFor(c.contracts...)
	attributes["data-in"] = strings.Join(c.modes(), " ")
	if !slices.Contains(c.modes(), "paste") {
		attributes["hidden"] = true
	}
	return attributes
}

// attributes are those of the field itself. Its name is the option's name in the JS API.
func (c control) attributes() templ.Attributes {
	attributes := templ.Attributes{"name": c.Name, "data-consent": c.Consent, "autocomplete": "off"}
	switch {
	case c.episodes:
		attributes["id"], attributes["data-episodes"] = "episode", true
	case c.ForOneRun():
		attributes["id"] = c.Name
	}
	return attributes
}

// placeholder says what holds while the field is empty.
func (c control) placeholder() string { return cmp.Or(c.Unset, c.DefaultText()) }

// spendWarning is what a user confirms before a run uses up an episode.
func (v Validator) spendWarning() string {
	warning := v.SpendWarning
	for _, c := range v.controls() {
		if c.episodes {
			warning = cmp.Or(warning, c.Warning)
		}
	}
	return warning
}

// shownFor marks a part of the page that only some contracts have, and hides it unless the first is one of them.
func (v Validator) shownFor(names ...string) templ.Attributes {
	return templ.Attributes{"data-for": strings.Join(names, " "), "hidden": !slices.Contains(names, v.Contracts[0].Name)}
}

// withScheme names the contracts that take a URL scheme.
func (v Validator) withScheme(scheme string) []string {
	var names []string
	for _, c := range v.Contracts {
		if slices.Contains(c.Schemes, scheme) {
			names = append(names, c.Name)
		}
	}
	return names
}

// browserCanCall reports whether a browser speaks one of the contract's URL schemes.
func (c Contract) browserCanCall() bool {
	return slices.Contains(c.Schemes, "http") || slices.Contains(c.Schemes, "ws")
}
