package workshop

import (
	"testing"

	"hostcheck/checks"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/protocols"
)

// faultsIn lists the checks that fail a text, and the advice that it draws.
func faultsIn(t *testing.T, text string) (ids []string) {
	t.Helper()
	result, err := protocols.All.Check([]intake.Input{{Name: "paste", Data: []byte(text)}}, "", checks.DefaultOptions(), "")
	if err != nil || result.Report.Error != "" {
		t.Fatalf("%s: %v %s", text, err, result.Report.Error)
	}
	for _, check := range result.Report.Checks {
		if check.Status == checks.Fail {
			ids = append(ids, check.ID)
		}
	}
	for _, advice := range result.Report.Advice {
		ids = append(ids, advice.ID)
	}
	return ids
}

func TestTheTourShowsWhatItSays(t *testing.T) {
	for _, s := range tour {
		if _, err := protocols.All.Contracts[0].Fault(s.Fault); err != nil {
			t.Error(err)
		}
		if s.Paste != "" && len(faultsIn(t, s.Paste)) != 2 {
			t.Errorf("%s must have two mistakes", s.Title)
		}
	}
}
