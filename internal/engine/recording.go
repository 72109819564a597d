package engine

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/internal/evidence/intake"
)

// recordingOption is the option that names a recording whose files are yet to be read, or nil.
func (e *Engine) recordingOption(options checks.Options) *checks.Option {
	for _, option := range e.Options() {
		if _, given := options.More[option.Name].(*checks.RecordingFiles); given {
			return option
		}
	}
	return nil
}

// loadRecording reads the recording that an option names as any saved input is read, which takes its
// credentials out. The run then has the recording's contract. It reports whether there was one.
func (e *Engine) loadRecording(target *Target) (bool, error) {
	option := e.recordingOption(target.Options)
	if option == nil {
		return false, nil
	}
	var inputs []intake.Input
	for _, file := range checks.OptionValue[*checks.RecordingFiles](target.Options, option).Files {
		inputs = append(inputs, intake.Input{Name: path.Base(file.Name), Data: file.Data})
	}
	reading, err := intake.Read(inputs, e.formats(), checks.DefaultOptions())
	token, _ := CleanToken(target.Token) // the run reports a bad one
	tokens := []string{token}
	if contract, _ := e.Find(reading.Transcript.Contract); target.Getenv != nil && contract.Protocol != nil && contract.TokenEnv != "" {
		token, _ = CleanToken(target.Getenv(contract.TokenEnv))
		tokens = append(tokens, token)
	}
	if err != nil {
		reading.Transcript.Error = err.Error()
	}
	recorded := e.judge(reading.Transcript, tokens, reading.Texts...)
	if err != nil {
		return true, fmt.Errorf("--%s: %s", option.Flag(), recorded.Transcript.Error)
	}
	name, p := inputs[0].Name, recorded.Protocol
	if len(inputs) > 1 {
		name += " and " + checks.Plural(len(inputs)-1, "more file")
	}
	scheme, _, hasScheme := strings.Cut(strings.TrimSpace(target.URL), "://")
	switch {
	case !p.Takes(option.Name):
		return true, fmt.Errorf("%s is a recording of the contract %s, which has no requests to replay", name, p.Name)
	case cmp.Or(target.Contract, p.Name) != p.Name:
		return true, fmt.Errorf("%s is a recording of the contract %s, not %s", name, p.Name, target.Contract)
	case hasScheme && strings.HasPrefix(scheme, "http") && p.Schemes[0] == "ws":
		target.URL = withScheme(strings.TrimSpace(target.URL), "ws")
	case hasScheme && scheme != "tcp" && !slices.Contains(p.Schemes, scheme):
		return true, fmt.Errorf("%s is a recording of the contract %s, whose servers have a URL with %s://", name, p.Name, p.Schemes[0])
	}
	target.Contract = p.Name
	target.Options.Set(option, option.Files.Load(name, recorded.Transcript))
	return true, nil
}

// replay is checkAs for a server that may be of another contract than the recording, and would rightly refuse its requests.
func (l *liveRun) replay(ctx context.Context, recorded *checks.Protocol, base string) error {
	run, err := l.prepare(recorded, base)
	if err != nil {
		return err
	}
	l.drive(ctx, recorded, run)
	isServed := func(d checks.Decision) bool { return d.Rows != nil }
	if run.Stopped(ctx) || slices.ContainsFunc(recorded.Decisions(run.Transcript), isServed) {
		return nil
	}
	if sign := l.signOfAnother(ctx, recorded, run); sign != "" {
		message := fmt.Sprintf("the recording is of the contract %s, and this server is of another: %s", recorded.Name, sign)
		l.transcript = &checks.Transcript{Contract: recorded.Name, Options: l.Options, URL: base, Error: message}
	}
	return nil
}

// signOfAnother says how a server shows that it is not of the contract of a run, or is "".
func (l *liveRun) signOfAnother(ctx context.Context, own *checks.Protocol, run *checks.Run) string {
	t := *run.Transcript
	if hasOpenedSocket(&t) {
		t.Guessed = true
		_, sign := l.engine.RelativeOf(&t)
		return sign
	}
	survey := checks.NewSurvey(run, withScheme(t.URL, "http"), withScheme(t.URL, "ws"), l.Token)
	survey.Learn(&t)
	found := l.identify(ctx, own, survey)
	// Until a WebSocket has opened, the servers of all its contracts look alike.
	if found.contract == own || found.contract != nil && found.contract.Schemes[0] == "ws" && own.Schemes[0] == "ws" {
		return ""
	}
	return found.sign
}

func (e *Engine) formats() (formats intake.Formats) {
	for _, c := range e.Contracts {
		formats.Contracts = append(formats.Contracts, intake.Contract{Protocol: c.Protocol, Reader: c.Reader})
	}
	return formats
}
