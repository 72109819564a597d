package checks

import (
	"testing"

	"hostcheck/contract"
)

func TestTheReasonForALackOfEvidence(t *testing.T) {
	lost := []*Exchange{{Label: "ping", Failure: &Failure{Blocked, "the browser said no"}}}
	for _, c := range []struct {
		transcript Transcript
		fails      bool
		reason     SkipReason
		message    string
	}{
		{Transcript{}, true, SkipNoEvidence, "needs a reply"},
		{Transcript{Exchanges: []*Exchange{{Failure: &Failure{Kind: Cancelled}}}}, false, SkipNoEvidence, "needs a reply"},
		{Transcript{URL: "http://h"}, false, SkipNoEvidence, RunStopped},
		{Transcript{URL: "http://h"}, true, SkipPrerequisite, "later failed"},
		{Transcript{URL: "http://h", Exchanges: lost}, true, SkipBlocked, "ping: the browser said no"},
		{Transcript{URL: "http://h", Error: RunCancelled}, true, SkipBlocked, RunCancelled},
	} {
		report := Judge([]Check[bool]{
			{Info{ID: "first"}, func(_ bool, o *Outcome) { o.Lack("a reply") }},
			{Info{ID: "second"}, func(_ bool, o *Outcome) { o.LackFrom("first", "moot") }},
			{Info{ID: "later"}, func(fails bool, o *Outcome) {
				if fails {
					o.Add("reply", contract.Finding{Level: contract.Fail})
				}
			}},
		}, &c.transcript, c.fails)
		for _, got := range report.Checks[:2] {
			if got.Status != Skipped || got.SkipReason != c.reason || got.Message != c.message {
				t.Errorf("got %+v, want %s: %s", got, c.reason, c.message)
			}
		}
	}
}

func TestAResultHasThePartyOfItsFirstFailure(t *testing.T) {
	report := Judge([]Check[int]{{Info{ID: "mixed", Party: Server}, func(_ int, o *Outcome) {
		o.Add("reply", contract.Finding{Level: contract.Warn})
		o.Blame(Client)
		o.Add("request", contract.Finding{Level: contract.Fail})
	}}, {Info{ID: "sound", Party: Server}, func(_ int, o *Outcome) { o.Blame(Client) }}}, &Transcript{}, 0)
	if mixed, sound := report.Checks[0].Party, report.Checks[1].Party; mixed != Client || sound != Server {
		t.Errorf("got %s and %s", mixed, sound)
	}
}
