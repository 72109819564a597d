package loongforge_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/internal/engine"
	"hostcheck/internal/protocols"
)

func demo(t *testing.T, contract, fault string) *engine.Result {
	t.Helper()
	return unclocked(t, func(ctx context.Context) (*engine.Result, error) {
		return protocols.All.Demo(ctx, engine.Target{Contract: contract, Options: checks.DefaultOptions()}, fault)
	})
}

// requests lists what a run sent, a connection to a line.
func requests(t *checks.Transcript) string {
	var text strings.Builder
	for _, s := range t.Sockets {
		var labels []string
		for _, f := range s.Frames {
			if f.Sent {
				labels = append(labels, strings.TrimSuffix(f.Body.Source.Name, " request"))
			}
		}
		fmt.Fprintf(&text, "%s (%s) [%s]\n", s.Label, s.Role, strings.Join(labels, ", "))
	}
	return text.String()
}

func TestTheReportsOfTheSoundReferenceServers(t *testing.T) {
	text := ""
	for _, contract := range []string{"loongforge", "openpi"} {
		result := demo(t, contract, "")
		text += verdict(contract, result.Report, func(checks.Result) bool { return true }) + requests(result.Transcript) + "\n"
	}
	expectText(t, "sound", text)
}

func expectFaults(t *testing.T, name, file string, wanted func(check string) bool) {
	contract, err := protocols.All.Find(name)
	if err != nil {
		t.Fatal(err)
	}
	text := ""
	for _, fault := range contract.Reference.Faults {
		// Which client sends which decision differs from run to run.
		if wanted(fault.Check) && fault.Check != checks.CrosstalkAdvice.ID {
			text += verdict(fault.Name+": "+fault.Summary, demo(t, name, fault.Name).Report, func(r checks.Result) bool {
				return r.Status == checks.Skipped && !strings.Contains(r.ID, ".request.")
			})
		}
	}
	expectText(t, file, text)
}

func aboutActions(check string) bool {
	return slices.Contains([]string{"array", "actions", "cache", "compat"}, strings.Split(check, ".")[1])
}

func TestTheReportsOfFaultsInMessages(t *testing.T) {
	expectFaults(t, "loongforge", "faults-in-messages", func(check string) bool { return !aboutActions(check) })
}

func TestTheReportsOfFaultsInActions(t *testing.T) {
	expectFaults(t, "loongforge", "faults-in-actions", aboutActions)
}

func TestTheReportsOfOpenPIFaults(t *testing.T) {
	expectFaults(t, "openpi", "faults-of-openpi", func(string) bool { return true })
}
