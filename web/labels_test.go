package web

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"hostcheck/checks"
	"hostcheck/internal/engine"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/protocols"
	"hostcheck/internal/refhost"
	"hostcheck/internal/sweep"
)

func TestMessagesNameControlsAndLeaveCommandsAlone(t *testing.T) {
	own := *protocols.All.Contracts[0].Protocol
	own.Options = protocols.All.Options()
	for message, want := range map[string]string{
		"give it as --health-port":                "give it as the command's --health-port",
		"give it with --answer-file":              "give it with the command's --answer-file",
		"or raise --deadline-ms.":                 "or raise “Deadline”.",
		"With --decisions 6, that run also":       "With “Decisions” set to 6, that run also",
		"consent with --spend-episode ID":         "consent with “Episode to spend”",
		"--camera-ids 0,1 differs":                "“Camera ids” set to 0,1 differs",
		`is "--deep", not true`:                   `is "--deep", not true`,
		"Run hostcheck --url http://h --deep":     "Run hostcheck --url http://h --deep",
		"Capture it again, with --compressed.":    "Capture it again, with --compressed.",
		"the command does with --health-port 900": "the command does with --health-port 900",
	} {
		if got := (Result{Protocol: &own}).labelled(message); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// reportsOf judges each fault of a contract's reference host, a sound run, and each example.
func reportsOf(t *testing.T, c engine.Contract) (results []*engine.Result) {
	t.Helper()
	keep := func(result *engine.Result, err error) {
		if err != nil {
			t.Fatal(err)
		}
		results = append(results, result)
	}
	options := checks.DefaultOptions()
	if c.Takes(checks.FrameSizeOption.Name) {
		options.FrameSize = "16x16"
	}
	for _, fault := range c.Reference.Faults {
		keep(protocols.All.Demo(t.Context(), engine.Target{Contract: c.Name, Options: options}, fault.Name))
	}
	// A live run, unlike the demo, has no consent.
	target := engine.Target{URL: c.Address, Contract: c.Name, Token: "a-token", Options: options, Via: checks.ViaBrowser}
	host := c.Reference.New(refhost.Config{Token: target.Token})
	target.HTTP, target.Dialer = host.HTTP, host.Dialer
	keep(protocols.All.Live(t.Context(), target))
	for _, example := range c.Reference.Examples() {
		keep(protocols.All.Check([]intake.Input{{Name: example.File, Data: example.Data}}, c.Name, checks.DefaultOptions(), ""))
	}
	return results
}

func messagesOf(report *checks.Report) []string {
	messages := append([]string{report.Error}, report.Notes...)
	for _, c := range report.Checks {
		messages = append(messages, c.Message)
	}
	for _, advice := range report.Advice {
		messages = append(messages, advice.Message, advice.Fix)
	}
	for _, f := range report.Findings() {
		messages = append(messages, f.Message, f.Fix)
	}
	return messages
}

func TestEveryFlagInAMessageHasAControlOrIsSaidToBeTheCommands(t *testing.T) {
	sweep.SkipIfShort(t)
	synctest.Test(t, checkFlagsInMessages) // so that a slow host takes no time
}

func checkFlagsInMessages(t *testing.T) {
	form, asked := wholeForm(), map[string]bool{}
	saidToBeTheCommands := regexp.MustCompile(`the command('s| does with) --`)
	for _, c := range protocols.All.Contracts {
		for _, result := range reportsOf(t, c) {
			view := Result{Protocol: result.Protocol}
			for _, message := range messagesOf(result.Report) {
				for _, use := range flagUse.FindAllStringSubmatch(message, -1) {
					flag := use[1]
					namedAsUnused := strings.HasPrefix(message, "--"+flag+" was not used")
					if flag == "" || fixedControls[flag] != "" || namedAsUnused {
						continue
					}
					asked[flag] = true
					i := slices.IndexFunc(form.controls(), func(have control) bool {
						return have.Flag() == flag && slices.Contains(have.contracts, result.Protocol.Name)
					})
					switch shown := view.labelled(message); {
					case i >= 0 && strings.Contains(shown, "“"+form.controls()[i].Label+"”"):
					case i < 0 && saidToBeTheCommands.MatchString(shown):
					default:
						t.Errorf("%s: the page cannot set --%s: %s", c.Name, flag, shown)
					}
				}
			}
		}
	}
	for _, flag := range []string{"deadline-ms", "spend-episode", "health-port"} {
		if !asked[flag] {
			t.Errorf("no message asks for --%s, so the test has lost some", flag)
		}
	}
}

func TestASentenceHasOneEnd(t *testing.T) {
	for text, want := range map[string]string{"is it running?": "is it running?", "it is down": "it is down.", "it is cut…": "it is cut…"} {
		if got := sentence(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
