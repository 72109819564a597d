package bridge

import (
	"context"
	"errors"
	"strings"

	"hostcheck/checks"
	"hostcheck/internal/engine"
	"hostcheck/internal/network/diagnose"
	"hostcheck/web/help"
)

// Browser is what the engine can learn of the page that it runs in.
type Browser interface {
	diagnose.Prober
	// Origin is the page's origin. It is empty in Node, which has no CORS.
	Origin() string
	// Permission is the state of a permission, or "" if the browser does not know the name.
	Permission(ctx context.Context, name string) string
	// PolicyViolations counts the connections that the Content-Security-Policy has refused.
	PolicyViolations() int
}

// run makes a live run, or a demo.
func (s *Server) run(ctx context.Context, request *Request, notify func(Reply)) (Reply, error) {
	keep := s.claim(request.Slot)
	_, options, err := request.read()
	if err != nil {
		return Reply{}, err
	}
	if refusal := request.oversize(); refusal != "" {
		return Reply{}, errors.New(refusal)
	}
	if err := s.readFileSets(request, &options); err != nil {
		return Reply{}, err
	}
	target := engine.Target{
		URL: request.URL, Contract: request.Contract, Token: request.Token, Options: options,
		HTTP: s.HTTP, Dialer: s.Dialer, Via: checks.ViaBrowser,
	}
	var endpoint string
	if _, base, err := s.Engine.Resolve(request.URL, request.Contract); err == nil && request.Relay.Covers(base) {
		request.Relay.HTTP, request.Relay.Dialer = s.HTTP, s.Dialer
		target.HTTP, target.Dialer, target.Via = request.Relay, request.Relay, checks.ViaRelay
		endpoint = request.Relay.Endpoint
	}
	if request.Op == "live" {
		ctx = s.oversee(ctx, request.Slot, endpoint, notify)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if request.Cancelled {
		cancel()
	}
	if request.Slot != "" {
		target.OnStep = func(label string) { notify(Reply{Step: label}) }
	}
	// A demo ends too soon for its progress to be worth drawing.
	if request.Slot != "" && request.Op == "live" {
		target.OnReport = func(result *engine.Result) {
			view := viewOf(result)
			view.Running = true
			if reply, err := s.present(ctx, request, view); err == nil {
				reply.Report, reply.Progress, reply.Session = nil, true, session(result)
				notify(reply)
			}
		}
	}
	violations := s.Browser.PolicyViolations()
	var result *engine.Result
	if request.Op == "demo" {
		result, err = s.Engine.Demo(ctx, target, request.Name)
	} else {
		result, err = s.Engine.Live(ctx, target)
	}
	if err != nil {
		return Reply{}, err
	}
	keep(result)
	view := viewOf(result)
	if d := s.diagnose(ctx, request, result, violations); d != nil {
		result.Report.Error, result.Transcript.Error = d.Summary(), d.Summary()
		view.Brief, view.Help = d.Headline(), help.Blocked(d)
	} else if s.mayBeAnother(request, result) {
		view.Help = help.Chosen(result.Protocol.Title)
	}
	reply, err := s.present(ctx, request, view)
	reply.Session = session(result)
	if episodes := result.Protocol.Page.Episodes; episodes != nil {
		reply.Episodes = episodes(result.Transcript)
	}
	return reply, err
}

// mayBeAnother reports whether a failure may come only from the contract that the menu was left on.
func (s *Server) mayBeAnother(request *Request, result *engine.Result) bool {
	if request.Op != "live" || request.Contract == "" || !request.Loose || result.Report.Summary.Fail == 0 {
		return false
	}
	dialect := strings.ToLower(result.Report.Dialect)
	met, err := s.Engine.Find(dialect)
	return result.Report.Summary.Pass <= 1 || dialect != "" && err == nil && met.Protocol != result.Protocol
}

// diagnose finds out why the browser blocked a run, if it did. violations is their count before the run.
func (s *Server) diagnose(ctx context.Context, request *Request, result *engine.Result, violations int) *diagnose.Diagnosis {
	// No browser opens plain TCP, and the transport has said so.
	isPlainTCP := strings.HasPrefix(result.Transcript.URL, "tcp://")
	if result.Report.Error == "" || s.Browser.Origin() == "" || isPlainTCP {
		return nil
	}
	page := diagnose.Page{Origin: s.Browser.Origin(), Relay: request.Relay.Target}
	page.Permission = s.Browser.Permission(ctx, diagnose.PermissionName(result.Transcript.URL))
	page.Policy = s.Browser.PolicyViolations() > violations
	page.Detecting = request.Contract == ""
	return diagnose.Run(ctx, s.Engine, s.Browser, page, result.Transcript, request.token())
}
