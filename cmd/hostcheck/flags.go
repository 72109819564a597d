package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"
	"time"

	"hostcheck/checks"
	"hostcheck/internal/protocols"
)

// file is an input to read. Its role is empty when the content decides.
type file struct{ path, role string }

type arguments struct {
	url, contract string
	files         []file
	optionFiles   map[*checks.Option]string // the paths
	fileSets      map[*checks.Option][]string
	options       checks.Options
	json, version bool
	closeWait     time.Duration // 0 for the default
	tokenSource
	outputs
}

func newFlagSet() *flag.FlagSet {
	flags := flag.NewFlagSet("hostcheck", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	return flags
}

// parseFlags reads the flags and files that every check takes. flags may have more.
func parseFlags(flags *flag.FlagSet, args []string) (*arguments, error) {
	a := &arguments{options: checks.DefaultOptions(), optionFiles: map[*checks.Option]string{}}
	a.fileSets = map[*checks.Option][]string{}
	flags.StringVar(&a.url, "url", "", "")
	flags.StringVar(&a.contract, "contract", "", "")
	flags.BoolVar(&a.json, "json", false, "")
	flags.BoolVar(&a.version, "version", false, "")
	for _, fileFlag := range protocols.All.FileFlags() {
		flags.Func(fileFlag.Flag, "", func(path string) error {
			a.files = append(a.files, file{path, fileFlag.Role})
			return nil
		})
	}
	flags.Func("close-wait", "", func(text string) (err error) {
		a.closeWait, err = time.ParseDuration(text)
		if err != nil || a.closeWait < time.Second {
			return errors.New("give a time of 1s or more with its unit, such as 90s or 10m")
		}
		return nil
	})
	a.tokenSource.register(flags)
	a.outputs.register(flags)
	for _, option := range protocols.All.Options() {
		a.registerOption(flags, option)
	}

	// Flags may follow files, as they may with most commands.
	for len(args) > 0 {
		if err := flags.Parse(args); err != nil {
			return nil, explainFlag(err)
		}
		rest := flags.Args()
		take := min(len(rest), 1)
		if used := len(args) - len(rest); used > 0 && args[used-1] == "--" {
			take = len(rest)
		}
		for _, path := range rest[:take] {
			a.files = append(a.files, file{path: path})
		}
		args = rest[take:]
	}
	a.moveToFileSets()
	return a, nil
}

func parseArguments(args []string) (*arguments, error) {
	a, err := parseFlags(newFlagSet(), args)
	switch {
	case err != nil:
		return nil, err
	case a.url != "" && len(a.files) > 0:
		return nil, errors.New("give either --url or files, not both")
	case a.url == "" && len(a.files)+len(a.fileSets) == 0 && !a.version:
		return nil, errors.New("give --url URL, or files to check; see hostcheck --help")
	}
	return a, nil
}

// explainFlag words the flag package's error with the two dashes that the manual uses.
func explainFlag(err error) error {
	if errors.Is(err, flag.ErrHelp) {
		return err
	}
	message := strings.NewReplacer(
		"flag provided but not defined: -", "there is no flag --",
		"flag -", "--",
		": -", ": --",
		"parse error", "it is not a whole number",
	).Replace(err.Error())
	return fmt.Errorf("%s; see hostcheck --help", message)
}

// registerOption makes an option's flag. A file is only named here, since reading it may block.
func (a *arguments) registerOption(flags *flag.FlagSet, option *checks.Option) {
	set := func(text string) error {
		value, err := option.Parse(text)
		if err == nil {
			a.options.Set(option, value)
		}
		return err
	}
	switch option.Type {
	case checks.OptionSwitch:
		flags.BoolFunc(option.Flag(), "", set)
	case checks.OptionJSON, checks.OptionFile:
		flags.Func(option.Flag(), "", func(path string) error {
			if option.Files != nil {
				a.fileSets[option] = append(a.fileSets[option], path)
			} else {
				a.optionFiles[option] = path
			}
			return nil
		})
	default:
		flags.Func(option.Flag(), "", set)
	}
}
