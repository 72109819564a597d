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
	"os/signal"
	"syscall"

	"golang.org/x/term"

	"hostcheck/checks/modelhost"
	"hostcheck/internal/engine"
	"hostcheck/internal/export"
	"hostcheck/internal/native"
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
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	os.Exit(console{os.Stdin, os.Stdout, os.Stderr, os.Getenv}.run(ctx, os.Args[1:]))
}

func (c console) run(ctx context.Context, args []string) int {
	var status int
	var err error
	if len(args) > 0 && args[0] == "reference-host" {
		err = c.referenceHost(ctx, args[1:])
	} else {
		status, err = c.check(ctx, args)
	}
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprint(c.out, usage)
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
	result, err := c.result(ctx, a)
	if err != nil {
		return 0, err
	}
	report := result.Report
	switch {
	case a.json:
		err = export.JSON(c.out, report)
	case report.Error == "" || report.Summary.Skipped < len(report.Checks):
		err = export.Text(c.out, report, isTerminal(c.out) && c.getenv("NO_COLOR") == "" && c.getenv("TERM") != "dumb")
	}
	if report.Error != "" {
		fmt.Fprintln(c.err, "hostcheck: "+export.Line(report.Error))
	}
	return report.ExitStatus(), errors.Join(err, a.write(result))
}

func (c console) result(ctx context.Context, a *arguments) (*engine.Result, error) {
	if err := c.readOptionFiles(a); err != nil {
		return nil, err
	}
	if a.url == "" {
		inputs, err := c.readInputs(a.files)
		if err != nil {
			return nil, err
		}
		contract, _ := engine.Find(a.contract) // Check reports a wrong name
		token, err := c.token(a.tokenSource, contract)
		if err != nil {
			return nil, err
		}
		return engine.Check(inputs, a.contract, a.options, token)
	}
	contract, _, err := engine.Resolve(a.url, a.contract)
	if err != nil {
		return nil, err
	}
	target := engine.Target{URL: a.url, Contract: a.contract, Options: a.options, HTTP: native.HTTP{}, Dialer: native.Dialer{}}
	if target.Token, err = c.token(a.tokenSource, contract); err != nil {
		return nil, err
	}
	if a.options.Deep && contract.Protocol == modelhost.Protocol {
		fmt.Fprintf(c.err, "hostcheck: --deep sends up to %d more decisions\n", modelhost.DeepDecisions)
	}
	if isTerminal(c.err) {
		p := startProgress(ctx, c.err)
		defer p.stop()
		target.OnStep = p.step
	}
	return engine.Live(ctx, target)
}

func isTerminal(w io.Writer) bool {
	file, isFile := w.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}
