package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"hostcheck/checks"
	"hostcheck/contract/wire"
	"hostcheck/internal/evidence/secrets"
	"hostcheck/internal/refhost"
)

// Target is a host to check, and the way to reach it.
type Target struct {
	URL string
	// Contract is a contract's name. Without one, the server's answers decide.
	Contract string
	// Token is one that the user gave for this server, whatever it is. Without
	// one, Getenv (if set) reads the variable of the contract that is driven.
	Token   string
	Getenv  func(string) string
	Options checks.Options
	HTTP    checks.HTTP
	Dialer  checks.Dialer
	Via     checks.Via
	// OnStep is told what the run now waits for, such as "decision 2". OnReport
	// gets the verdict so far, with pending checks, after each phase. Either may be nil.
	OnStep   func(label string)
	OnReport func(*Result)
}

// Resolve gives the contract and the base URL that a user means by a URL as typed.
func (e *Engine) Resolve(typed, contract string) (Contract, string, error) {
	chosen, err := e.Find(contract)
	if err != nil {
		return chosen, "", err
	}
	// tcp:// says no more than a bare address does.
	typed = strings.TrimPrefix(strings.TrimSpace(typed), "tcp://")
	if !strings.Contains(typed, "://") {
		typed = chosen.Schemes[0] + "://" + typed
	}
	address, err := url.Parse(typed)
	switch {
	case err != nil || address.Hostname() == "":
		return chosen, "", fmt.Errorf("the URL is not valid: give the host's base URL, such as %s", chosen.Address)
	case address.User != nil:
		return chosen, "", errors.New("the URL holds a user name or password: give only the address, and the token apart")
	}
	if port, _ := strconv.Atoi(cmp.Or(address.Port(), "80")); port < 1 || port > math.MaxUint16 {
		return chosen, "", fmt.Errorf("the URL has the port %.20s, and a port is from 1 to 65535", address.Port())
	}
	takes := func(c Contract) bool { return slices.Contains(c.Schemes, address.Scheme) }
	if i := slices.IndexFunc(e.Contracts, takes); contract == "" && i >= 0 {
		chosen = e.Contracts[i]
	}
	if !takes(chosen) && e.Lean {
		return chosen, "", ErrNeedsWhole
	}
	if !takes(chosen) {
		return chosen, "", fmt.Errorf("the %s contract takes a URL with %s, not %s",
			chosen.Name, strings.Join(chosen.Schemes, " or "), wire.Quote(address.Scheme))
	}
	address.Fragment = ""
	if !strings.HasPrefix(address.Scheme, "http") {
		return chosen, address.String(), nil
	}
	if address.RawQuery != "" {
		return chosen, "", errors.New("the URL has a query: give the host's base URL, to which the contract's paths are added")
	}
	return chosen, e.trimRoute(address), nil
}

// trimRoute drops any contract's route from the end of a URL, since people paste the one that they last gave to curl.
func (e *Engine) trimRoute(address *url.URL) string {
	base := strings.TrimRight(address.String(), "/?")
	for _, c := range e.Contracts {
		for _, route := range c.Routes {
			if strings.HasSuffix(strings.TrimRight(address.Path, "/"), route) {
				return strings.TrimSuffix(base, route)
			}
		}
	}
	return base
}

// CleanToken takes a token as people paste it: with white space around it, or after its header's scheme.
func CleanToken(token string) (string, error) {
	for _, scheme := range []string{"Bearer ", "Api-Key "} {
		token = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(token), scheme))
	}
	if strings.ContainsFunc(token, func(r rune) bool { return r < ' ' || r > '~' }) {
		return "", errors.New("the token has a line break or another character that an HTTP header cannot carry")
	}
	return token, nil
}

// Live checks a running host. Cancelling ctx stops the run once it has cleaned
// up. The error is misuse.
func (e *Engine) Live(ctx context.Context, target Target) (*Result, error) {
	isReplay, err := e.loadRecording(&target)
	if err != nil {
		return nil, err
	}
	contract, base, errURL := e.Resolve(target.URL, target.Contract)
	token, errToken := CleanToken(target.Token)
	if err := cmp.Or(errURL, errToken, e.Validate(target.Options)); err != nil {
		return nil, err
	}
	target.Token = token
	l := &liveRun{Target: target, engine: e}
	check := l.checkAs
	if target.Contract == "" {
		check = l.detectAny
	}
	if isReplay {
		check = l.replay
	}
	if err := l.whenUp(ctx, func() error { return check(ctx, contract.Protocol, base) }); err != nil {
		return nil, err
	}
	if ctx.Err() != nil {
		l.transcript.Error = cmp.Or(l.transcript.Error, checks.RunCancelled)
	}
	return l.result(), nil
}

// liveRun is a call of [Engine.Live], which may try one contract and then drive another.
type liveRun struct {
	Target
	engine *Engine
	// transcript is that of the contract that was driven last, and tokens are all that were read.
	transcript *checks.Transcript
	tokens     []string
	// sign is how the server was told, if it is not what its address suggested.
	sign string
}

func (l *liveRun) checkAs(ctx context.Context, contract *checks.Protocol, base string) error {
	run, err := l.prepare(contract, base)
	if err == nil {
		l.drive(ctx, contract, run)
	}
	return err
}

// prepare makes a run with the user's token, or else the one in the contract's own variable.
func (l *liveRun) prepare(contract *checks.Protocol, base string) (*checks.Run, error) {
	token := l.Token
	if token == "" && l.Getenv != nil && contract.TokenEnv != "" {
		var err error
		if token, err = CleanToken(l.Getenv(contract.TokenEnv)); err != nil {
			return nil, err
		}
	}
	l.tokens = append(l.tokens, token)
	return &checks.Run{
		Transcript: &checks.Transcript{Contract: contract.Name, Options: l.Options, URL: base},
		Token:      token, Guessed: l.Contract == "",
		HTTP: l.HTTP, Dialer: l.Dialer, Via: l.Via, OnStep: l.OnStep, Hail: l.engine.hail,
		Showable: func(text string) bool { return string(secrets.Starred([]byte(text), token)) == text },
	}, nil
}

func (l *liveRun) drive(ctx context.Context, contract *checks.Protocol, run *checks.Run) {
	t := run.Transcript
	l.transcript = t
	if l.OnReport != nil {
		run.OnPhase = l.progress
	}
	if err := contract.Drive(ctx, run); err != nil {
		t.Error = cmp.Or(t.Error, err.Error())
	}
	t.Pending = nil
}

// progress reports the verdict so far. A failure is held back while the server may be of another kind.
func (l *liveRun) progress() {
	result := l.result()
	inDoubt := l.Contract == "" && l.sign == "" && !pastFirstContact(l.transcript)
	if result.Report.OK || !inDoubt {
		l.OnReport(result)
	}
}

func (l *liveRun) result() *Result {
	result := l.engine.judge(l.transcript, l.tokens)
	if l.sign != "" {
		tellDetection(result, l.sign)
	}
	return result
}

// Demo is [Engine.Live] against the contract's reference host, in this process, with
// a fault or ("") without. It ignores the target's URL, token and transports, and
// the options that the contract does not take, so that one target serves for every contract.
func (e *Engine) Demo(ctx context.Context, target Target, fault string) (*Result, error) {
	contract, err := e.Find(target.Contract)
	if err != nil {
		return nil, err
	}
	chosen, err := contract.Fault(fault)
	if err != nil && e.Lean {
		return nil, ErrNeedsWhole
	}
	if err != nil {
		return nil, err
	}
	for _, name := range contract.Unused(target.Options) {
		target.Options.Copy(name, checks.DefaultOptions())
	}
	for _, tune := range []func(*checks.Options){contract.Reference.Tune, chosen.Tune} {
		if tune != nil {
			tune(&target.Options)
		}
	}
	host := contract.Reference.New(refhost.Config{Fault: fault})
	target.Contract, target.URL, target.Token = contract.Name, contract.Schemes[0]+"://reference-host.invalid", ""
	target.HTTP, target.Dialer, target.Via = host.HTTP, host.Dialer, checks.ViaDirect
	return e.Live(ctx, target)
}
