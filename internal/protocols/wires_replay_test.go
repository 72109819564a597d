package protocols_test

import (
	"encoding/json"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/openpi"
	"hostcheck/checks/replay"
	"hostcheck/checks/robot"
	"hostcheck/checks/starvla"
	"hostcheck/contract/decision"
	"hostcheck/contract/wire"
	"hostcheck/internal/engine"
	"hostcheck/internal/protocols"
	"hostcheck/internal/refhost"
	"hostcheck/internal/refhost/policyhost"
)

func runAgainst(t *testing.T, contract string, reference refhost.Reference, options checks.Options) *engine.Result {
	t.Helper()
	host := reference.New(refhost.Config{})
	target := engine.Target{URL: "ws://reference-host.invalid", Contract: contract, Options: options, HTTP: host.HTTP, Dialer: host.Dialer}
	result, err := protocols.All.Live(t.Context(), target)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func referenceOf(t *testing.T, contract string) refhost.Reference {
	t.Helper()
	found, err := protocols.All.Find(contract)
	if err != nil {
		t.Fatal(err)
	}
	return found.Reference
}

func TestNormalisedAnswersAreComparedWithABaselineAndNotWithARobot(t *testing.T) {
	older := policyhost.Server{
		Wire: starvla.Wire, Declaration: wire.Obj("env", "simpler_env"), Shape: []int64{1, 8, 7},
		Reply: func(_ wire.Value, actions decision.Numbers) any {
			return wire.Obj("status", "ok", "ok", true, "data", wire.Obj("normalized_actions", openpi.Codec.Pack(actions)))
		},
	}.Reference()
	// Normalised numbers are all past these limits.
	joints := strings.Repeat(`, {"name": "joint", "limits": [100, 200]}`, 7)[1:]
	profile := `{"hostcheckRobot": 1, "cameras": [{"key": "top"}], "action": {"joints": [` + joints + `]}}`
	recorded := runAgainst(t, "starvla", older, checks.DefaultOptions()).Transcript
	for scale, want := range map[float64]checks.Status{1: checks.Pass, 10: checks.Fail} {
		options := checks.DefaultOptions()
		options.Set(robot.Option, json.RawMessage(profile))
		options.Set(replay.BaselineOption, replay.Scaled("the baseline", recorded, scale))
		report := runAgainst(t, "starvla", older, options).Report
		if got := report.Check(replay.BaselineCheck.ID); got.Status != want || report.OK != (want == checks.Pass) {
			t.Errorf("at a scale of %g: %s: %s. %s%s", scale, got.Status, got.Message, report.Error, report.FirstFailure())
		}
	}
}

func TestKeepaliveGoesByTheLongestWaitForAPong(t *testing.T) {
	transcript := runAgainst(t, "roboarena", referenceOf(t, "roboarena"), checks.DefaultOptions()).Transcript
	for ms, want := range map[int64]checks.Status{20_000: checks.Pass, 20_001: checks.Warn, 40_000: checks.Warn, 40_001: checks.Fail} {
		transcript.Sockets[0].Pings = &checks.Pings{LongestMs: ms, During: "infer 1"}
		if got := protocols.All.Judge(transcript, "", nil).Report.Check("roboarena.keepalive"); got.Status != want {
			t.Errorf("after %d ms: %s: %s", ms, got.Status, got.Message)
		}
	}
}

func TestAReplayNotesTheInferencesThatItDoesNotSend(t *testing.T) {
	reference := referenceOf(t, "loongforge")
	recorded := runAgainst(t, "loongforge", reference, checks.DefaultOptions()).Transcript
	// With no URL, the probes of a run are a client's requests.
	for url, want := range map[string]bool{recorded.URL: false, "": true} {
		recorded.URL = url
		options := checks.DefaultOptions()
		options.Set(replay.ReplayOption, replay.Load("the recording", recorded))
		notes := strings.Join(runAgainst(t, "loongforge", reference, options).Report.Notes, "\n")
		if strings.Contains(notes, "Not replayed: 2 requests with return_action_chunk") != want {
			t.Errorf("with the URL %q: %s", url, notes)
		}
	}
}
