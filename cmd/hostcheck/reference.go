package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"text/tabwriter"

	"hostcheck/checks"
	"hostcheck/internal/network/native"
	"hostcheck/internal/network/zeromq"
	"hostcheck/internal/protocols"
	"hostcheck/internal/refhost"
)

// referenceHost serves a reference host on loopback until ctx ends.
func (c console) referenceHost(ctx context.Context, args []string) error {
	flags := newFlagSet()
	port, name := flags.Int("port", 8765, ""), flags.String("contract", "", "")
	fault, list := flags.String("fault", "", ""), flags.Bool("faults", false, "")
	var source tokenSource
	source.register(flags)
	if err := flags.Parse(args); err != nil {
		return explainFlag(err)
	}
	if flags.NArg() > 0 {
		return errors.New("reference-host takes only flags; see hostcheck --help")
	}
	contract, err := protocols.All.Find(*name)
	if err != nil {
		return err
	}
	if *list {
		table := tabwriter.NewWriter(c.out, 0, 0, 2, ' ', 0)
		for _, f := range contract.Reference.Faults {
			fmt.Fprintf(table, "%s\t%s\t%s\n", f.Name, f.Check, f.Summary)
		}
		return table.Flush()
	}
	chosen, err := contract.Fault(*fault)
	if err != nil {
		return err
	}
	token, err := c.token(source, contract)
	if err != nil {
		return err
	}
	listener, err := native.Listen(ctx, net.JoinHostPort("127.0.0.1", strconv.Itoa(*port)), "choose another with --port")
	if err != nil {
		return err
	}
	fmt.Fprintf(c.out, "The %s reference host is at %s://%s\n", contract.Name, contract.Schemes[0], listener.Addr())
	if chosen.Name != "" {
		fmt.Fprintf(c.out, "Its fault, for %s: it %s\n", chosen.Check, chosen.Summary)
	}
	if chosen.Tune != nil {
		fmt.Fprintf(c.out, "A default run may not show that. The page's demo sets %s for it.\n", tunedFlags(contract.Protocol, chosen))
	}
	host := contract.Reference.New(refhost.Config{Fault: *fault, Token: token})
	if contract.Schemes[0] == zeromq.Scheme {
		return zeromq.Serve(ctx, listener, host.Dialer)
	}
	return native.Serve(ctx, listener, native.Handler(host))
}

// tunedFlags lists the flags that the demo sets to show a fault.
func tunedFlags(p *checks.Protocol, fault refhost.Fault) string {
	options := checks.DefaultOptions()
	fault.Tune(&options)
	var flags []string
	for _, option := range p.AllOptions() {
		if options.Has(option.Name) {
			flags = append(flags, "--"+option.Flag())
		}
	}
	return strings.Join(flags, ", ")
}
