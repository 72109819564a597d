package main

import (
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"hostcheck/checks"
	"hostcheck/checks/modelhost"
)

//go:embed usage.txt
var usage string

// file is an input to read. Its role is empty when the content decides.
type file struct{ path, role string }

type arguments struct {
	url, contract        string
	files                []file
	rigFile, requestFile string
	options              checks.Options
	json, version        bool
	closeWait            time.Duration // 0 for the default
	tokenSource
	outputs
}

func newFlagSet() *flag.FlagSet {
	flags := flag.NewFlagSet("hostcheck", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	return flags
}

func parseArguments(args []string) (*arguments, error) {
	a := &arguments{options: checks.DefaultOptions()}
	flags := newFlagSet()
	flags.StringVar(&a.url, "url", "", "")
	flags.StringVar(&a.contract, "contract", "", "")
	flags.BoolVar(&a.json, "json", false, "")
	flags.BoolVar(&a.version, "version", false, "")
	flags.StringVar(&a.rigFile, "rig", "", "")
	flags.StringVar(&a.requestFile, "request-file", "", "")
	for name, role := range map[string]string{"healthz-file": modelhost.RoleDeclaration, "answer-file": modelhost.RoleAnswer} {
		flags.Func(name, "", func(path string) error {
			a.files = append(a.files, file{path, role})
			return nil
		})
	}
	flags.Func("close-wait", "", func(text string) (err error) {
		if a.closeWait, err = time.ParseDuration(text); err != nil || a.closeWait < time.Second {
			return errors.New("give a time of 1s or more with its unit, such as 90s or 10m")
		}
		return nil
	})
	a.tokenSource.register(flags)
	a.outputs.register(flags)
	registerOptions(flags, &a.options)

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
	switch {
	case a.url != "" && len(a.files) > 0:
		return nil, errors.New("give either --url or files, not both")
	case a.url == "" && len(a.files) == 0 && !a.version:
		return nil, errors.New("give --url URL, or files to check; see hostcheck --help")
	}
	return a, nil
}

// explainFlag words the flag package's error with the two dashes that the manual uses.
func explainFlag(err error) error {
	if errors.Is(err, flag.ErrHelp) {
		return err
	}
	message := strings.NewReplacer("flag provided but not defined: -", "there is no flag --", "flag -", "--", ": -", ": --", "parse error", "it is not a whole number").Replace(err.Error())
	return fmt.Errorf("%s; see hostcheck --help", message)
}

func registerOptions(flags *flag.FlagSet, o *checks.Options) {
	flags.IntVar(&o.DeadlineMs, "deadline-ms", o.DeadlineMs, "")
	flags.IntVar(&o.Decisions, "decisions", o.Decisions, "")
	flags.IntVar(&o.ReplanEvery, "replan-every", o.ReplanEvery, "")
	flags.StringVar(&o.FrameSize, "frame-size", o.FrameSize, "")
	flags.BoolVar(&o.Strict, "strict", false, "")
	flags.BoolVar(&o.Deep, "deep", false, "")
	flags.StringVar(&o.Benchmark, "benchmark", "", "")
	flags.IntVar(&o.HealthPort, "health-port", 0, "")
	flags.BoolVar(&o.Evict, "evict", false, "")
	flags.StringVar(&o.Observation, "observation", "", "")
	flags.StringVar(&o.SpendEpisode, "spend-episode", "", "")
	flags.Func("camera-ids", "", func(list string) error {
		o.CameraIDs = nil
		for text := range strings.SplitSeq(strings.Trim(list, "[], "), ",") {
			id, err := strconv.Atoi(strings.TrimSpace(text))
			if err != nil {
				return errors.New("give camera indices, such as 0,1,2")
			}
			o.CameraIDs = append(o.CameraIDs, id)
		}
		return nil
	})
	flags.Func("ego-speed", "", func(text string) error {
		speed, err := checks.ParseSpeed(text)
		o.EgoSpeed = &speed
		return err
	})
}
