package engine

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"hostcheck/checks"
	"hostcheck/checks/unjudged"
)

// identity is what a survey found: a contract, or else a server that is only named.
type identity struct {
	contract *checks.Protocol
	other    unjudged.Server
	sign     string
}

// detect drives the contract that the server turns out to have. presumed is the one that the URL's scheme suggests.
//
// The presumed run goes first, and its first answer is the survey's evidence, so a sound
// server sees nothing new. The exception is a token from the presumed contract's own
// variable: that is meant for such a server alone, so the survey goes first.
func (l *liveRun) detect(ctx context.Context, presumed *checks.Protocol, base string) error {
	run, err := l.prepare(presumed, base)
	if err != nil {
		return err
	}
	survey := checks.NewSurvey(run, withScheme(base, "http"), withScheme(base, "ws"), l.Token)
	hasGreeted := survey.Listen(ctx, l.engine.greetingWait(l.URL, base))
	surveyFirst := run.Token != l.Token || hasGreeted
	if !surveyFirst {
		l.drive(ctx, presumed, run)
		if run.Stopped(ctx) || pastFirstContact(run.Transcript) {
			return nil
		}
		survey.Learn(run.Transcript)
	}
	if l.engine.mayBeAnother(ctx, presumed, survey) {
		return ErrNeedsWhole
	}
	switch found := l.identify(ctx, presumed, survey); {
	case found.other.Name != "":
		l.name(found, run.Transcript)
	case found.contract != presumed:
		l.sign = found.sign
		return l.checkAs(ctx, found.contract, withScheme(base, found.contract.Schemes[0]))
	case surveyFirst:
		run.HTTP = survey.Replaying()
		l.drive(ctx, presumed, run)
	}
	return nil
}

// greetingWait is how long a server has to greet before it is sent HTTP. Where nothing
// suggests ZeroMQ, that is only long enough for a server on the same network.
func (e *Engine) greetingWait(typed, base string) time.Duration {
	scheme, _, hasScheme := strings.Cut(strings.TrimSpace(typed), "://")
	port := base[strings.LastIndexByte(base, ':'):]
	hasUsualPort := func(c Contract) bool { return c.Schemes[0] == "tcp" && strings.HasSuffix(c.Address, port) }
	switch {
	case scheme == "tcp", slices.ContainsFunc(e.Contracts, hasUsualPort):
		return 500 * time.Millisecond
	case !hasScheme:
		return 200 * time.Millisecond
	}
	return 10 * time.Millisecond
}

func hasOpenedSocket(t *checks.Transcript) bool {
	return slices.ContainsFunc(t.Sockets, func(s *checks.Socket) bool { return s.Opened })
}

// pastFirstContact reports whether a driver has taken the server for its own: a socket opened, or it did more than GET.
func pastFirstContact(t *checks.Transcript) bool {
	return hasOpenedSocket(t) || slices.ContainsFunc(t.Exchanges, func(x *checks.Exchange) bool { return x.Request.Method != "GET" })
}

// identify asks each contract whether the server is its own. One that nobody knows stays what it was presumed to be.
func (l *liveRun) identify(ctx context.Context, presumed *checks.Protocol, survey *checks.Survey) identity {
	candidates := []*checks.Protocol{presumed}
	for _, c := range l.engine.Contracts {
		if c.Protocol != presumed {
			candidates = append(candidates, c.Protocol)
		}
	}
	for _, c := range candidates {
		if c.Detect == nil {
			continue
		}
		if sign := c.Detect(ctx, survey); sign != "" {
			return identity{contract: c, sign: sign}
		}
	}
	for _, other := range l.engine.Named {
		if sign := other.Detect(ctx, survey); sign != "" {
			return identity{other: other, sign: sign}
		}
	}
	return identity{contract: presumed}
}

// name ends the run at a server that is not judged. What the presumed contract made of it is dropped.
func (l *liveRun) name(found identity, t *checks.Transcript) {
	message := fmt.Sprintf("this is %s (%s), which hostcheck does not judge", found.other.Name, found.sign)
	if found.other.Advice != "" {
		message += ". " + found.other.Advice
	}
	l.sign = found.sign
	l.transcript = &checks.Transcript{Contract: t.Contract, Options: t.Options, URL: t.URL, Error: message}
}

// tellDetection says in a report what the server was found to be, and how.
func tellDetection(result *Result, sign string) {
	report := result.Report
	report.Detected = &checks.Detection{Sign: sign}
	// After an error the driver may have met a relative that it does not judge.
	if report.Error != "" {
		return
	}
	scheme, _, _ := strings.Cut(result.Transcript.URL, "://")
	report.Detected.Contract, report.Detected.Scheme = result.Protocol.Name, scheme
	note := fmt.Sprintf("Detected: %s, so it was checked over %s:// as %s (--contract %s).",
		sign, scheme, result.Protocol.Title, result.Protocol.Name)
	report.Notes = slices.Insert(report.Notes, 0, note)
}

// withScheme gives the same address under http or ws, and keeps its TLS.
func withScheme(base, scheme string) string {
	address, err := url.Parse(base)
	if err != nil || strings.HasPrefix(address.Scheme, scheme) {
		return base
	}
	if address.Scheme == "https" || address.Scheme == "wss" {
		scheme += "s"
	}
	address.Scheme, address.RawQuery = scheme, ""
	return strings.TrimRight(address.String(), "/")
}
