package modelhost_test

import (
	"strings"
	"testing"

	"hostcheck/checks"
	spec "hostcheck/contract/modelhost"
	"hostcheck/contract/wire"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/protocols"
)

func TestASavedRequestIsJudgedAsTheClients(t *testing.T) {
	episode, err := spec.NewEpisode(spec.Declaration{Cameras: []int{0}, Offsets: []int{0}, EgoHistory: 15}, 5, 16, 16)
	if err != nil {
		t.Fatal(err)
	}
	judged := func(request wire.Object) *checks.Report {
		result, err := protocols.All.Check([]intake.Input{{Name: "a", Data: pack(request)}}, "", checks.DefaultOptions(), "")
		if err != nil {
			t.Fatal(err)
		}
		return result.Report
	}
	sound := judged(episode.Decision(0))
	if !strings.Contains(sound.Error, "an invoke request, not its answer") || sound.Summary.Fail > 0 {
		t.Errorf("a sound one: %q, %+v", sound.Error, sound.Summary)
	}
	late := judged(episode.Decision(0).With("t_s", 9.0))
	if result := late.Check("invoke.request"); result.Status != checks.Fail || result.Party != checks.Client || late.Summary.Fail != 1 {
		t.Errorf("a faulty one: %+v, %q", result, late.Error)
	}
}

func TestARecordingWithNoValidRequestIsNoCheckers(t *testing.T) {
	transcript := &checks.Transcript{Options: checks.DefaultOptions(), Exchanges: calls{
		health("a"), open(), invoke(pack(decision(1.5, 0).Without("ego_history_xyz")), refused),
	}}
	protocol := protocols.All.Contracts[0]
	protocol.Adopt(transcript)
	if report := protocol.Report(transcript); report.Summary.Fail != 1 || report.Check("invoke.request").Status != checks.Fail {
		t.Errorf("got %+v", report.Checks)
	}
}

func TestTheEvaluatorsOwnRequestsPass(t *testing.T) {
	transcript := live(t, nil).Transcript
	transcript.URL = "" // as another program would have recorded it
	protocol := protocols.All.Contracts[0]
	if result := protocol.Report(transcript).Check("invoke.request"); result.Status != checks.Pass || !strings.Contains(result.Message, "taken for a checker's probes") {
		t.Errorf("got %+v", result)
	}
}
