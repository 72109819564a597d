package diagnose

import (
	"slices"
	"strconv"
	"strings"

	"hostcheck/checks"
	"hostcheck/checks/shell"
)

// Command is the blocked run as a line for a POSIX shell. It never holds the token, or a consent that the run used up.
func (d *Diagnosis) Command() string {
	words := []string{"hostcheck", "--url", shell.Quote(d.URL)}
	if !d.Default && !d.Page.Detecting {
		words = append(words, "--contract", d.Contract.Name)
	}
	if d.TokenEnv() == keyEnv {
		words = append(words, "--token-env", keyEnv)
	}
	for _, option := range d.Flags() {
		words = append(words, "--"+option.Flag())
		if option.Type != checks.OptionSwitch {
			words = append(words, shell.Quote(d.Argument(option)))
		}
	}
	return strings.Join(words, " ")
}

// Flags lists the options that the command line has.
func (d *Diagnosis) Flags() []*checks.Option {
	return slices.DeleteFunc(d.Contract.AllOptions(), func(o *checks.Option) bool {
		return o.ForOneRun() || !d.Options.Has(o.Name)
	})
}

// Consented reports whether the run had a consent that was for it alone.
func (d *Diagnosis) Consented() bool {
	return slices.ContainsFunc(d.Contract.AllOptions(), func(o *checks.Option) bool {
		return o.ForOneRun() && d.Options.Has(o.Name)
	})
}

// Argument is what follows an option's flag. The page knows no file's path, so a name stands for it.
func (d *Diagnosis) Argument(o *checks.Option) string {
	switch o.Type {
	case checks.OptionInteger:
		return strconv.Itoa(checks.OptionValue[int](d.Options, o))
	case checks.OptionNumber:
		return strconv.FormatFloat(checks.OptionValue[float64](d.Options, o), 'f', -1, 64)
	case checks.OptionIntegers:
		var numbers []string
		for _, number := range checks.OptionValue[[]int](d.Options, o) {
			numbers = append(numbers, strconv.Itoa(number))
		}
		return strings.Join(numbers, ",")
	case checks.OptionText, checks.OptionChoice, checks.OptionDuration:
		return checks.OptionValue[string](d.Options, o)
	}
	if o.Type == checks.OptionJSON && o.Files == nil {
		return o.Flag() + ".json"
	}
	return strings.ToUpper(strings.ReplaceAll(o.Flag(), "-", "_"))
}

// keyEnv is the variable that the command line names for a contract that has none of its own.
const keyEnv = "API_KEY"

// TokenEnv is the variable from which the command reads the token, or "" if it needs none.
func (d *Diagnosis) TokenEnv() string {
	if d.Contract.TokenEnv == "" && d.Keyed {
		return keyEnv
	}
	return d.Contract.TokenEnv
}
