package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"hostcheck"
	"hostcheck/checks"
	"hostcheck/checks/replay"
	"hostcheck/checks/robot"
	"hostcheck/internal/engine"
	"hostcheck/internal/evidence/secrets"
	"hostcheck/internal/network/native"
	"hostcheck/internal/network/watch"
	"hostcheck/internal/protocols"
)

// watchPort is where watch listens for a client that it does not start itself.
const watchPort = 8766

type watchArguments struct {
	*arguments
	host    string
	port    int
	command []string
}

func parseWatchArguments(args []string) (w watchArguments, err error) {
	port := watchPort
	if dashes := slices.Index(args, "--"); dashes >= 0 {
		args, w.command, port = args[:dashes], args[dashes+1:], 0
		if len(w.command) == 0 {
			return w, errors.New("give the client's command after --")
		}
	}
	flags := newFlagSet()
	flags.IntVar(&w.port, "port", port, "")
	flags.StringVar(&w.host, "host", "127.0.0.1", "")
	w.arguments, err = parseFlags(flags, args)
	switch {
	case err != nil:
	case len(w.files) > 0:
		err = errors.New("watch takes no files: put --url before the server's address, and -- before the client's command")
	case w.fileSets[replay.ReplayOption] != nil || w.fileSets[replay.BaselineOption] != nil:
		err = errors.New("watch passes on a client's requests, and replays none: leave watch out for --replay and --baseline")
	case w.port < 0 || w.port > math.MaxUint16:
		err = errors.New("--port must be from 1 to 65535, or 0 for the system to pick one")
	case w.host == "":
		err = errors.New("--host must be an address of this machine, or 0.0.0.0 for all of them")
	}
	return w, err
}

// watch stands between a client and a server until ctx or the client's command ends.
func (c console) watch(ctx context.Context, args []string) (int, error) {
	w, err := parseWatchArguments(args)
	if err != nil {
		return 0, err
	}
	judge, err := unlessCancelled(ctx, func() (*watch.Judge, error) { return c.newJudge(w.arguments) })
	if err != nil {
		return 0, err
	}
	// The reference host outlives a Ctrl-C, so that it is not seen to hang up.
	serving, stopServing := context.WithCancel(context.WithoutCancel(ctx))
	defer stopServing()
	server, err := watchedServer(serving, w.arguments)
	if err != nil {
		return 0, err
	}
	address := net.JoinHostPort(strings.Trim(w.host, "[]"), strconv.Itoa(w.port))
	forwarder, err := watch.Start(ctx, watch.Config{Address: address, Server: server, TLS: native.TLS(), Contracts: protocols.All.Contracts})
	if err != nil {
		return 0, err
	}
	own := ownURL(forwarder.Address(), server)
	screen := newWatchScreen(c.err, forwarder.Counts)
	if w.url == "" {
		screen.say("watching at " + own.String() + ", where the reference host answers. Its actions mean nothing: let no robot follow them")
	} else {
		screen.say("watching at " + own.String() + ", in front of " + secrets.URL(server.String()))
	}
	if w.command == nil {
		screen.say("point the client there. Ctrl-C ends the watch, and gives the report")
	}

	judge.OnVerdict = screen.showNew
	judged := make(chan struct{})
	go func() {
		defer close(judged)
		judge.Run(forwarder)
	}()
	stopDrawing := screen.keepDrawing()
	if limit, err := time.ParseDuration(checks.OptionValue[string](w.options, checks.ForOption)); err == nil {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	var trouble string
	if w.command == nil {
		<-ctx.Done()
	} else {
		trouble = c.runClient(ctx, w, own, screen)
	}
	forwarder.Close()
	<-judged
	stopDrawing()
	result := judge.Result(forwarder.Counts(), trouble, watchNotes(w.arguments)...)
	return c.report(w.arguments, (*hostcheck.Result)(result))
}

// newJudge refuses all misuse now, and not after a long watch.
func (c console) newJudge(a *arguments) (*watch.Judge, error) {
	contract, errContract := protocols.All.Find(a.contract)
	if a.url != "" {
		contract, _, errContract = protocols.All.Resolve(a.url, a.contract)
	}
	if err := cmp.Or(errContract, c.prepareOutputs(a), c.readOptionFiles(a)); err != nil {
		return nil, err
	}
	token, err := c.token(a.tokenSource, contract)
	judge := &watch.Judge{Engine: protocols.All, Contract: contract.Name, Guessed: a.contract == "", Options: a.options, Token: token}
	return judge, cmp.Or(err, protocols.All.Validate(a.options))
}

// watchedServer is the URL of the user's server, or else of reference hosts that serve until ctx ends.
func watchedServer(ctx context.Context, a *arguments) (*url.URL, error) {
	if a.url != "" {
		_, base, err := protocols.All.Resolve(a.url, a.contract)
		if err != nil {
			return nil, err
		}
		return forwardable(base)
	}
	contracts := protocols.All.Contracts
	if a.contract != "" {
		contracts = slices.DeleteFunc(slices.Clone(contracts), func(c engine.Contract) bool { return c.Name != a.contract })
	}
	described, err := robot.Of(a.options)
	if err != nil {
		return nil, err
	}
	listener, err := native.Listen(ctx, "127.0.0.1:0", "try again")
	if err != nil {
		return nil, err
	}
	handler := watch.ReferenceHosts(contracts, described)
	go func() { _ = native.Serve(ctx, listener, handler) }() // if it fails, the server is seen to be down
	return forwardable(contracts[0].Schemes[0] + "://" + listener.Addr().String())
}

func forwardable(address string) (*url.URL, error) {
	server, err := url.Parse(address)
	if err == nil && !slices.Contains([]string{"http", "https", "ws", "wss"}, server.Scheme) {
		err = fmt.Errorf("watch reads HTTP and WebSocket, and not %s://", server.Scheme)
	}
	return server, err
}

// ownURL is what a client on this machine uses in place of the server's URL. It never has TLS, or the server's query.
func ownURL(address string, server *url.URL) *url.URL {
	host, port, _ := net.SplitHostPort(address)
	if net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	scheme := "http"
	if strings.HasPrefix(server.Scheme, "ws") {
		scheme = "ws"
	}
	return &url.URL{Scheme: scheme, Host: net.JoinHostPort(host, port), Path: server.Path, RawPath: server.RawPath}
}

// watchNotes say what the report cannot show of how the watch was set up.
func watchNotes(a *arguments) (notes []string) {
	if a.url == "" {
		notes = append(notes, "The server was hostcheck's reference host, so this says nothing of yours.")
	}
	for _, option := range protocols.All.Options() {
		shapesRequests := option.In&checks.InSaved == 0 && option != checks.DeadlineOption && option != checks.ForOption
		if shapesRequests && slices.Contains(a.options.Given(), option.Name) {
			notes = append(notes, "--"+option.Flag()+" has no effect on watch, which sends no request of its own.")
		}
	}
	return notes
}
