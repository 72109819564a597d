package engine_test

import (
	"slices"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/internal/engine"
	"hostcheck/internal/protocols"
	"hostcheck/internal/refhost"
	"hostcheck/internal/sweep"
)

func demo(t testing.TB, contract engine.Contract, fault string) *engine.Result {
	t.Helper()
	options := checks.DefaultOptions()
	options.FrameSize = "64x48"
	result, err := protocols.All.Demo(t.Context(), engine.Target{Contract: contract.Name, Options: options}, fault)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// eachFault runs a test on the demo of every fault of every contract.
func eachFault(t *testing.T, test func(*testing.T, refhost.Fault, *engine.Result)) {
	for _, contract := range protocols.All.Contracts {
		for _, fault := range sweep.Sample(contract.Reference.Faults) {
			sweep.Run(t, contract.Name+"/"+fault.Name, func(t *testing.T) {
				test(t, fault, demo(t, contract, fault.Name))
			})
		}
	}
}

func TestEveryCheckIsDocumentedAndInOrder(t *testing.T) {
	for _, contract := range protocols.All.Contracts {
		var earlier []string
		for _, info := range slices.Concat(contract.Checks, contract.Advice) {
			if slices.Contains(earlier, info.ID) {
				t.Errorf("%s is listed twice", info.ID)
			}
			if !strings.HasSuffix(info.Rule, ".") || !strings.HasSuffix(info.Why, ".") {
				t.Errorf("%s needs a rule and a reason, each in sentences", info.ID)
			}
			if info.Party != checks.Server && info.Party != checks.Client {
				t.Errorf("%s has no party", info.ID)
			}
			for _, need := range info.Needs {
				if !slices.Contains(earlier, need) {
					t.Errorf("%s needs %s, which does not come before it", info.ID, need)
				}
			}
			earlier = append(earlier, info.ID)
		}
	}
}

func TestEveryCheckHasAFaultOrAReasonWhyNot(t *testing.T) {
	for _, contract := range protocols.All.Contracts {
		for _, info := range contract.Checks {
			planted := slices.ContainsFunc(contract.Reference.Faults, func(f refhost.Fault) bool { return f.Check == info.ID })
			if reason := contract.Reference.NoFault[info.ID]; planted == (reason != "") {
				t.Errorf("%s needs either a fault or a reason in NoFault: it has a fault: %t, and the reason %q", info.ID, planted, reason)
			}
		}
	}
}

// Contracts share these checks, so one that shows each is enough.
func TestEveryConditionalCheckHasAFault(t *testing.T) {
	planted := map[string]bool{}
	for _, contract := range protocols.All.Contracts {
		for _, fault := range contract.Reference.Faults {
			planted[fault.Check] = true
		}
	}
	for _, contract := range protocols.All.Contracts {
		for _, info := range contract.Conditional {
			if !planted[info.ID] {
				t.Errorf("%s needs a fault", info.ID)
			}
		}
	}
}

func TestSoundReferenceHostsConform(t *testing.T) {
	for _, contract := range protocols.All.Contracts {
		report := demo(t, contract, "").Report
		if !report.OK || !report.Complete || report.Summary.Warn > 0 || len(report.Advice) > 0 {
			t.Errorf("%s: %+v", contract.Name, report)
		}
	}
}

// Each fault is caught by its own check, with a fix, and draws no finding from any other.
func TestEveryFaultIsCaughtOnce(t *testing.T) { eachFault(t, expectOnly) }

func expectOnly(t *testing.T, fault refhost.Fault, result *engine.Result) {
	report := result.Report
	if report.Error != "" {
		t.Errorf("error: %s", report.Error)
	}
	if got := report.Check(fault.Check); got.Status != fault.Status {
		t.Errorf("%s is %s (%s), want %s", fault.Check, got.Status, got.Message, fault.Status)
	}
	if fault.Status == "" && !slices.ContainsFunc(report.Advice, func(a checks.Advice) bool { return a.ID == fault.Check }) {
		t.Errorf("no advice %s in %+v", fault.Check, report.Advice)
	}
	for _, advice := range report.Advice {
		if advice.Party == "" {
			t.Errorf("the advice %s has no party", advice.ID)
		}
		// A conditional check gives advice where its finding is only probable.
		described := slices.Concat(result.Protocol.Advice, result.Protocol.Conditional)
		if !slices.ContainsFunc(described, func(info checks.Info) bool { return info.ID == advice.ID }) {
			t.Errorf("the advice %s is not described", advice.ID)
		}
	}
	for _, result := range report.Checks {
		if result.Message == "" {
			t.Errorf("%s has no message", result.ID)
		}
		for _, f := range result.Findings {
			if result.ID != fault.Check {
				t.Errorf("surplus finding in %s: %s", result.ID, f.Message)
			}
			if f.Fix == "" {
				t.Errorf("no fix for: %s", f.Message)
			}
		}
	}
}
