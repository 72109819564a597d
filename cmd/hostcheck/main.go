// Command hostcheck checks a model server, or files saved from one, against an
// evaluator's wire contract. See docs/command.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"syscall"

	"golang.org/x/term"

	"hostcheck"
	"hostcheck/internal/engine"
	"hostcheck/internal/export"
	"hostcheck/internal/version"
)

const exitMisuse = 2

// console is the process's surroundings.
type console struct {
	in       io.Reader
	out, err io.Writer
	getenv   func(string) string
}

func main() {
	exit(console{os.Stdin, os.Stdout, os.Stderr, os.Getenv}.run(stopSignals(), os.Args[1:]))
}

func (c console) run(ctx context.Context, args []string) int {
	var status int
	var err error
	switch {
	case len(args) > 0 && args[0] == "reference-host":
		err = c.referenceHost(ctx, args[1:])
	case len(args) > 0 && args[0] == "watch":
		status, err = c.watch(ctx, args[1:])
	default:
		status, err = c.check(ctx, args)
	}
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprint(c.out, usage())
	case err != nil:
		fmt.Fprintln(c.err, "hostcheck: "+export.Line(err.Error()))
		return exitMisuse
	}
	return status
}

// check returns the exit status of a verdict, or an error for misuse.
func (c console) check(ctx context.Context, args []string) (int, error) {
	a, err := parseArguments(args)
	if err != nil {
		return 0, err
	}
	if a.version {
		fmt.Fprintln(c.out, "hostcheck "+version.String())
		return 0, nil
	}
	if err := c.prepareOutputs(a); err != nil {
		return 0, err
	}
	if a.url == "" {
		return unlessCancelled(ctx, func() (int, error) { return c.checkFiles(a) })
	}
	result, err := c.live(ctx, a)
	if err != nil {
		return 0, err
	}
	return c.report(a, result)
}

func (c console) checkFiles(a *arguments) (int, error) {
	config, err := c.config(a)
	if err != nil {
		return 0, err
	}
	read, err := c.readInputs(a.files)
	if err != nil {
		return 0, err
	}
	var inputs []hostcheck.Input
	for _, input := range read {
		inputs = append(inputs, hostcheck.Input(input))
	}
	result, err := hostcheck.Check(inputs, config)
	if err != nil {
		return 0, err
	}
	return c.report(a, result)
}

// report prints the verdict and writes the files. It returns the verdict's exit status.
func (c console) report(a *arguments, result *hostcheck.Result) (status int, err error) {
	report := result.Report
	switch {
	case a.json:
		err = export.JSON(c.out, report)
	case report.Error == "" || report.Summary.Skipped < len(report.Checks):
		err = export.Text(c.out, report, isTerminal(c.out) && c.getenv("NO_COLOR") == "" && c.getenv("TERM") != "dumb")
	}
	if errors.Is(err, syscall.EPIPE) { // the reader has all that it wants, as head does
		err = nil
	}
	if report.Error != "" {
		fmt.Fprintln(c.err, "hostcheck: "+export.Line(report.Error))
	}
	return report.ExitStatus(), errors.Join(err, c.writeOutputs(a.wanted, (*engine.Result)(result)))
}

func isTerminal(w io.Writer) bool {
	file, isFile := w.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}
