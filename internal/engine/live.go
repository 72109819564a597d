package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/contract/wire"
	"hostcheck/internal/refhost"
)

// Target is a host to check, and the way to reach it.
type Target struct {
	URL string
	// Contract is a contract's name. Without one, the URL's scheme decides.
	Contract string
	Token    string
	Options  checks.Options
	HTTP     checks.HTTP
	Dialer   checks.Dialer
	Via      checks.Via
	// OnStep is told what the run now waits for, such as "decision 2". OnReport
	// gets the verdict so far, with pending checks, after each phase. Either may be nil.
	OnStep   func(label string)
	OnReport func(*Result)
}

// Resolve gives the contract and the base URL that a user means by a URL as typed.
func Resolve(typed, contract string) (Contract, string, error) {
	chosen, err := Find(contract)
	if err != nil {
		return chosen, "", err
	}
	if typed = strings.TrimSpace(typed); !strings.Contains(typed, "://") {
		typed = chosen.Schemes[0] + "://" + typed
	}
	address, err := url.Parse(typed)
	switch {
	case err != nil || address.Hostname() == "":
		return chosen, "", fmt.Errorf("the URL is not valid: give the host's base URL, such as %s://127.0.0.1:8765", chosen.Schemes[0])
	case address.User != nil:
		return chosen, "", errors.New("the URL holds a user name or password: give only the address, and the token apart")
	}
	takes := func(c Contract) bool { return slices.Contains(c.Schemes, address.Scheme) }
	if i := slices.IndexFunc(Contracts, takes); contract == "" && i >= 0 {
		chosen = Contracts[i]
	}
	if !takes(chosen) {
		return chosen, "", fmt.Errorf("the %s contract takes a URL with %s, not %s", chosen.Name, strings.Join(chosen.Schemes, " or "), wire.Quote(address.Scheme))
	}
	address.Fragment = ""
	if !strings.HasPrefix(address.Scheme, "http") {
		return chosen, address.String(), nil
	}
	if address.RawQuery != "" {
		return chosen, "", errors.New("the URL has a query: give the host's base URL, to which the contract's paths are added")
	}
	// People paste the URL that they last gave to curl.
	base := strings.TrimRight(address.String(), "/?")
	for _, route := range []string{"/healthz", "/v1/sessions", "/rpc"} {
		if strings.HasSuffix(strings.TrimRight(address.Path, "/"), route) {
			return chosen, strings.TrimSuffix(base, route), nil
		}
	}
	return chosen, base, nil
}

// CleanToken takes a token as people paste it: with white space around it, or after "Bearer ".
func CleanToken(token string) (string, error) {
	token = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(token), "Bearer "))
	if strings.ContainsFunc(token, func(r rune) bool { return r < ' ' || r > '~' }) {
		return "", errors.New("the token has a line break or another character that an HTTP header cannot carry")
	}
	return token, nil
}

// Live checks a running host. Cancelling ctx stops the run once it has cleaned
// up. The error is misuse, and then nothing was sent.
func Live(ctx context.Context, target Target) (*Result, error) {
	contract, base, errURL := Resolve(target.URL, target.Contract)
	token, errToken := CleanToken(target.Token)
	if err := cmp.Or(errURL, errToken, target.Options.Validate()); err != nil {
		return nil, err
	}
	t := &checks.Transcript{Contract: contract.Name, Options: target.Options, URL: base}
	run := &checks.Run{
		Transcript: t, Token: token, Guessed: target.Contract == "",
		HTTP: target.HTTP, Dialer: target.Dialer, Via: target.Via, OnStep: target.OnStep,
	}
	if target.OnReport != nil {
		run.OnPhase = func() { target.OnReport(judge(t, []string{token})) }
	}
	if err := contract.Drive(ctx, run); err != nil {
		t.Error = cmp.Or(t.Error, err.Error())
	}
	if ctx.Err() != nil {
		t.Error = cmp.Or(t.Error, "the run was cancelled")
	}
	t.Pending = nil
	return judge(t, []string{token}), nil
}

// Demo is [Live] against the contract's reference host, in this process, with
// a fault or ("") without. It ignores the target's URL, token and transports.
func Demo(ctx context.Context, target Target, fault string) (*Result, error) {
	contract, err := Find(target.Contract)
	if err != nil {
		return nil, err
	}
	chosen, err := contract.Fault(fault)
	if err != nil {
		return nil, err
	}
	for _, tune := range []func(*checks.Options){contract.Reference.Tune, chosen.Tune} {
		if tune != nil {
			tune(&target.Options)
		}
	}
	host := contract.Reference.New(refhost.Config{Fault: fault})
	target.Contract, target.URL, target.Token = contract.Name, contract.Schemes[0]+"://reference-host.invalid", ""
	target.HTTP, target.Dialer, target.Via = host.HTTP, host.Dialer, checks.ViaDirect
	return Live(ctx, target)
}
