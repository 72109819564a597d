package checks

import (
	"errors"
	"fmt"
	"testing"

	"hostcheck/contract"
)

// reportOf judges a transcript with checks that ignore it.
func reportOf(t *Transcript, runs ...func(*Outcome)) *Report {
	var list []Check[int]
	for i, run := range runs {
		list = append(list, Check[int]{Info{ID: fmt.Sprint(i), Phase: fmt.Sprint(i)}, func(_ int, o *Outcome) { run(o) }})
	}
	return (&Protocol{Judge: func(t *Transcript) *Report { return Judge(list, t, 0) }}).Report(t)
}

func finds(findings ...contract.Finding) func(*Outcome) {
	return func(o *Outcome) {
		for _, f := range findings {
			o.Add("source", f)
		}
	}
}

func TestWhatMakesAReportOKAndComplete(t *testing.T) {
	pass, warn, fail := finds(), finds(contract.Finding{Level: contract.Warn}), finds(contract.Finding{Level: contract.Fail})
	skip := func(reason SkipReason) func(*Outcome) { return func(o *Outcome) { o.Skip(reason, "why") } }
	strict := Transcript{Options: Options{Strict: true}}
	failed := func(role string, kind FailureKind) Transcript {
		return Transcript{Exchanges: []*Exchange{{}, {Role: role, Label: "call", Failure: &Failure{kind, "no"}}}}
	}
	for name, c := range map[string]struct {
		transcript Transcript
		check      func(*Outcome)
		exit       int
		complete   bool
		problem    string
	}{
		"a pass":              {Transcript{}, pass, 0, true, ""},
		"a strict pass":       {strict, pass, 0, true, ""},
		"a warning":           {Transcript{}, warn, 0, true, ""},
		"a strict warning":    {strict, warn, 1, true, ""},
		"a failure":           {Transcript{}, fail, 1, true, ""},
		"not applicable":      {Transcript{}, skip(SkipNotApplicable), 0, true, ""},
		"no evidence":         {Transcript{}, skip(SkipNoEvidence), 0, false, ""},
		"pending":             {Transcript{Pending: []string{"0"}}, fail, 0, false, ""},
		"stopped":             {Transcript{Error: "stopped"}, skip(SkipNotApplicable), 2, false, "stopped"},
		"a limit":             {Transcript{}, func(o *Outcome) { o.Refuse("file", errors.New("too big")) }, 2, false, "file: too big"},
		"a blocked request":   {failed("", Blocked), pass, 2, false, "call: no"},
		"a cancelled request": {failed("", Cancelled), pass, 2, false, "call: no"},
		"a huge answer":       {failed("", TooLarge), pass, 2, false, "call: no"},
		"a dropped request":   {failed("", Dropped), pass, 0, true, ""},
		"a blocked probe":     {failed(AdviceRole+"x", Blocked), pass, 0, true, ""},
		"a blocked socket":    {Transcript{Sockets: []*Socket{{Label: "socket", Failure: &Failure{Blocked, "no"}}}}, pass, 2, false, "socket: no"},
	} {
		if r := reportOf(&c.transcript, c.check); r.ExitStatus() != c.exit || r.OK != (c.exit == 0) || r.Complete != c.complete || r.Error != c.problem {
			t.Errorf("%s: got %+v", name, r)
		}
	}
}

func TestAResultIsWordedByItsFirstFailure(t *testing.T) {
	result := reportOf(&Transcript{}, finds(
		contract.Finding{Level: contract.Warn, Message: "a", RunError: "of a warning"},
		contract.Finding{Level: contract.Fail, Message: "b"},
		contract.Finding{Level: contract.Warn, Message: "c"},
		contract.Finding{Level: contract.Fail, Message: "d", RunError: "first"},
		contract.Finding{Level: contract.Fail, Message: "e", RunError: "second"},
	)).Checks[0]
	order := ""
	for _, f := range result.Findings {
		order += f.Message
	}
	if order != "bdeac" || result.Status != Fail || result.Message != "b" || result.RunError != "first" || result.Findings[0].Source != "source" {
		t.Errorf("got %s, %+v", order, result)
	}
	if warned := reportOf(&Transcript{}, finds(contract.Finding{Level: contract.Warn, RunError: "x"})).Checks[0]; warned.RunError != "" {
		t.Errorf("a warning ends no run: %+v", warned)
	}
}

func TestTheFirstSkipAndTheLastPassCount(t *testing.T) {
	report := reportOf(&Transcript{},
		func(o *Outcome) { o.Pass("a"); o.Pass("b") },
		func(o *Outcome) { o.Pass("a"); o.Skip(SkipBlocked, "b"); o.Skip(SkipNoEvidence, "c"); o.Pass("d") })
	if passed, skipped := report.Checks[0], report.Checks[1]; passed.Message != "b" || skipped.Message != "b" || skipped.SkipReason != SkipBlocked {
		t.Errorf("got %+v", report.Checks)
	}
}

func TestOnceDropsARepeatedMessage(t *testing.T) {
	repeats := finds(contract.Finding{Level: contract.Fail, Message: "a"}, contract.Finding{Level: contract.Fail, Message: "a"})
	report := reportOf(&Transcript{}, repeats, func(o *Outcome) { o.Once(); repeats(o) })
	if len(report.Checks[0].Findings) != 2 || len(report.Checks[1].Findings) != 1 {
		t.Errorf("got %+v", report.Checks)
	}
}

func TestOnceNeverLetsAWarningHideAFailure(t *testing.T) {
	warn, fail, other := contract.Finding{Level: contract.Warn, Message: "a"}, contract.Finding{Level: contract.Fail, Message: "a"}, contract.Finding{Level: contract.Warn, Message: "b"}
	for _, order := range [][]contract.Finding{{warn, other, fail, warn}, {fail, warn, other}} {
		got := reportOf(&Transcript{}, func(o *Outcome) { o.Once(); finds(order...)(o) }).Checks[0]
		if got.Status != Fail || len(got.Findings) != 2 || got.Findings[1].Message != "b" {
			t.Errorf("got %+v", got)
		}
	}
}
