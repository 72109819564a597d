package probe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/contract"
)

// The scenarios that a sound server may turn down. Saved runs hold their names.
const (
	// LongPrompt only warns.
	LongPrompt = "a long prompt"
	// Guess ends the name of a scenario that may not be legal, which only warns too.
	Guess = " (a guess)"
	// LargePictures starts the name of the scenario that [SizeCheck] judges.
	LargePictures = "camera-sized pictures"
)

const howToRepeat = "The request is in the saved run: with --har run.har, hostcheck --url URL --replay run.har sends it again."

func (t *trial) scenario() string { return strings.TrimPrefix(t.label, scenarioLabel) }

// fault is what is wrong with the answer to a scenario, or nil. That is the first check of
// the protocol's own that fails on it, and does not on the usual input.
func (t *trial) fault(usual *checks.Report) *checks.Finding {
	if !t.reached() {
		return nil
	}
	for _, result := range t.protocol.Judge(t.traffic).Checks {
		isNew := result.Status == checks.Fail && usual.Check(result.ID).Status != checks.Fail
		i := slices.IndexFunc(result.Findings, func(f checks.Finding) bool { return f.Level == contract.Fail })
		if isNew && result.Party == checks.Server && i >= 0 {
			f := result.Findings[i]
			f.Message = strings.Replace(strings.TrimPrefix(f.Message, "the "+t.label+" "), t.label, "the request", 1)
			return &f
		}
	}
	if t.answer != nil {
		return nil
	}
	return &checks.Finding{Source: t.label, Finding: contract.Finding{Level: contract.Fail, Message: "the request " + t.outcome()}}
}

// usualVerdict is that of the protocol's own checks on the first probe.
func (all trials) usualVerdict() *checks.Report { return all[0].protocol.Judge(all[0].traffic) }

func (all trials) judgeScenarios(report *checks.Report) {
	usual := all.usualVerdict()
	var findings []checks.Finding
	var tried, labels []string
	for _, t := range all.named(scenarioLabel) {
		switch {
		case !t.reached():
			report.Notes = append(report.Notes, fmt.Sprintf("The probe with %s shows nothing: it %s.", t.scenario(), t.outcome()))
		case strings.HasPrefix(t.scenario(), LargePictures):
			t.judgeSize(report)
		default:
			tried, labels = append(tried, t.scenario()), append(labels, t.label)
			if f := t.fault(usual); f != nil {
				findings = append(findings, t.reword(*f))
			}
		}
	}
	if len(tried) > 0 {
		report.Checks = append(report.Checks, resultOf(ScenarioCheck, "a usable answer came with "+strings.Join(tried, ", "), labels, findings))
	}
	if last := all[len(all)-1]; last.answer == nil && !strings.HasPrefix(last.label, scenarioLabel) {
		report.Notes = append(report.Notes, fmt.Sprintf("The probes ended early, and further scenarios were not tried: %q %s.", last.label, last.outcome()))
	}
}

// reword makes a check's finding that of a scenario. Its own fix is for a host that always fails.
func (t *trial) reword(f checks.Finding) checks.Finding {
	name, isGuess := strings.CutSuffix(t.scenario(), Guess)
	standing, fix := "is legal input", "Make the host answer this input too."
	switch {
	case isGuess:
		f.Level, standing = contract.Warn, "hostcheck only guessed to be legal"
		fix = "If the robot can be in that state, make the host answer it. To try the robot's own ranges, give --robot."
	case name == LongPrompt:
		f.Level, fix = contract.Warn, "Cut the prompt to the length that the model takes."
	}
	f.Message = fmt.Sprintf("with %s, which %s: %s", name, standing, f.Message)
	f.Fix, f.Code, f.Edit = fix+" "+howToRepeat, "", nil
	return f
}

// wasCutOff reports whether the request was turned down before a policy could see it.
func (t *trial) wasCutOff() bool {
	const tooLargeStatus, tooLargeCode = 413, 1009
	closed, failure := t.closed(), t.failure()
	broke := t.decision.Reply == nil && (closed != nil || failure != nil && failure.Kind == checks.Dropped)
	return broke || t.status() == tooLargeStatus || closed != nil && closed.Code == tooLargeCode
}

func (t *trial) judgeSize(report *checks.Report) {
	request := fmt.Sprintf("a request of %.1f MiB, with %s,", float64(len(t.decision.Request.Data))/(1<<20), t.scenario())
	var findings []checks.Finding
	switch {
	case t.answer != nil:
	case t.wasCutOff():
		findings = []checks.Finding{{Source: t.decision.Request.Source.Name, Finding: contract.Finding{
			Level:   contract.Warn,
			Message: request + " " + t.outcome() + ": a client that does not resize its pictures would end there",
			Fix:     "Lift the limit on a message's size, in the server and in any proxy. websockets stops at 1 MiB by default. " + howToRepeat,
			Code:    "websockets.serve(handler, max_size=None)",
		}}}
	default:
		report.Notes = append(report.Notes, "The client has to resize its pictures: "+request+" "+t.outcome()+".")
		return
	}
	report.Checks = append(report.Checks, resultOf(SizeCheck, request+" was answered", []string{t.label}, findings))
}

func resultOf(info checks.Info, passed string, evidence []string, findings []checks.Finding) checks.Result {
	result := checks.Result{
		ID: info.ID, Party: info.Party, Status: checks.Pass, Message: passed,
		Evidence: evidence, Findings: append([]checks.Finding{}, findings...),
	}
	for _, f := range findings {
		switch {
		case f.Level == contract.Fail && result.Status != checks.Fail:
			result.Status, result.Message = checks.Fail, f.Message
		case result.Status == checks.Pass:
			result.Status, result.Message = checks.Warn, f.Message
		}
		result.RunError = cmp.Or(result.RunError, f.RunError)
	}
	return result
}

func failed(t *checks.Transcript) trials {
	all := readTrials(checks.ProtocolOf(t), t)
	if len(all) == 0 {
		return nil
	}
	usual := all.usualVerdict()
	return slices.DeleteFunc(all.named(scenarioLabel), func(t *trial) bool { return t.fault(usual) == nil })
}

// Failed lists the decisions of a run's scenarios that got no usable answer, for a replay. Each has an episode of its own.
func Failed(t *checks.Transcript) (decisions []checks.Decision) {
	for _, one := range failed(t) {
		one.decision.Episode = one.label
		decisions = append(decisions, one.decision)
	}
	return decisions
}
