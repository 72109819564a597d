package replay_test

import (
	"bytes"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/probe"
	"hostcheck/checks/replay"
	"hostcheck/internal/engine"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/protocols"
	"hostcheck/internal/refhost"
)

func saved(t *testing.T, result *engine.Result) checks.File {
	t.Helper()
	var har bytes.Buffer
	if err := result.WriteHAR(&har); err != nil {
		t.Fatal(err)
	}
	return checks.File{Name: "run.har", Data: har.Bytes()}
}

// onReference runs against a new reference host. named is what --contract says.
func onReference(t *testing.T, contract, named string, options checks.Options) (*engine.Result, error) {
	t.Helper()
	c, _ := protocols.All.Find(contract)
	host := c.Reference.New(refhost.Config{})
	return protocols.All.Live(t.Context(), engine.Target{
		URL: c.Schemes[0] + "://host.invalid", Contract: named, Options: options, HTTP: host.HTTP, Dialer: host.Dialer,
	})
}

func record(t *testing.T, contract string, decisions, keep int) *engine.Result {
	t.Helper()
	options := checks.DefaultOptions()
	options.Decisions = decisions
	options.Set(checks.KeepOption, keep)
	if contract == "model-host" {
		options.FrameSize = "64x48"
	}
	result, err := onReference(t, contract, contract, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestAHostPassesItsOwnRecordingWholeOrThinned(t *testing.T) {
	for contract, long := range map[string]int{"model-host": 600, "openpi": 60, "loongforge": 120} {
		for decisions, keep := range map[int]int{3: 3, long: 30} {
			recording := record(t, contract, decisions, keep)
			result, err := onReference(t, contract, "", with(replay.BaselineOption, saved(t, recording)))
			if err != nil {
				t.Fatal(err)
			}
			r := result.Report
			if r.Check(replay.BaselineCheck.ID).Status != checks.Pass || !r.OK || r.Summary.Warn+len(r.Advice) > 0 {
				t.Errorf("%s, %d decisions: %+v", contract, decisions, r)
			}
			if contract == "model-host" && r.Complete {
				t.Error("a replay tries no refusal, and yet its verdict is complete")
			}
			sent, was := result.Protocol.Decisions(result.Transcript), result.Protocol.Decisions(recording.Transcript)
			notes := strings.Join(r.Notes, "\n")
			if len(sent) < keep-4 || (decisions == long) != strings.Contains(notes, "--keep N") {
				t.Errorf("%s: %d were sent: %s", contract, len(sent), notes)
			}
			for i := range 3 {
				if !bytes.Equal(sent[i].Request.Data, was[i].Request.Data) {
					t.Errorf("%s: %s is not the recorded request", contract, sent[i].Label)
				}
			}
		}
	}
}

func TestTheNamedTolerancePassesAndASavedRunKeepsTheVerdict(t *testing.T) {
	changed := &model{change: "BGR"}
	result := against(t, changed, nil)
	message := result.Report.Check(replay.BaselineCheck.ID).Message
	figure := regexp.MustCompile(`worst is .*column \d.* --tolerance ([\d.]+)$`).FindStringSubmatch(message)
	if figure == nil || changed.asked != 2*steps {
		t.Fatalf("after %d requests: %s", changed.asked, message)
	}
	tolerance, _ := strconv.ParseFloat(figure[1], 64)
	for share, want := range map[float64]bool{1: true, 0.98: false, 0: false} {
		tune := func(o *checks.Options) { o.Set(replay.ToleranceOption, share*tolerance) }
		if got := against(t, &model{change: "BGR"}, tune).Report.OK; got != want {
			t.Errorf("at %g of the tolerance, ok is %t", share, got)
		}
	}
	for _, result := range []*engine.Result{result, against(t, &model{noise: 0.1}, nil)} {
		again, err := protocols.All.Check([]intake.Input{{Name: "run.har", Data: saved(t, result).Data}}, "", checks.DefaultOptions(), "")
		want, got := result.Report.Check(replay.BaselineCheck.ID), again.Report.Check(replay.BaselineCheck.ID)
		if err != nil || got.Status != want.Status || got.Message != want.Message || !reflect.DeepEqual(again.Report.Notes, result.Report.Notes) {
			t.Errorf("saved, it gives %+v, not %+v: %v", got, want, err)
		}
	}
}

func TestASavedRunHoldsNoCredentialOfItsRecordingAndNotesANewModel(t *testing.T) {
	const secret = "a-recorded-credential-0123"
	recording := saved(t, record(t, "model-host", 3, 3))
	header := `"headers":[{"name":"Authorization","value":"Bearer ` + secret + `"},{"name":"Content-Type"`
	recording.Data = bytes.ReplaceAll(recording.Data, []byte(`"headers":[{"name":"Content-Type"`), []byte(header))
	recording.Data = bytes.ReplaceAll(recording.Data, []byte("sha256:0"), []byte(secret))
	result, err := onReference(t, "model-host", "", with(replay.BaselineOption, recording))
	if err != nil {
		t.Fatal(err)
	}
	if bytes.Contains(saved(t, result).Data, []byte(secret)) || !result.Report.OK {
		t.Errorf("the credential was saved, or: %+v", result.Report)
	}
	if notes := strings.Join(result.Report.Notes, "\n"); !strings.Contains(notes, `identity has changed since the recording: "checkpointDigest" was "***`) {
		t.Error(notes)
	}
}

func TestAWrongRequestIsTheClientsFault(t *testing.T) {
	recording := record(t, "model-host", 3, 3)
	request := recording.Protocol.Decisions(recording.Transcript)[0].Request.Data
	for data, want := range map[string]checks.Status{
		string(request): checks.Pass, strings.Replace(string(request), "ego_history_rot", "ego_history_rOt", 1): checks.Fail,
	} {
		result, err := onReference(t, "model-host", "", with(replay.ReplayOption, checks.File{Name: "request.msgpack", Data: []byte(data)}))
		if err != nil {
			t.Fatal(err)
		}
		r := result.Report
		blamesHost := slices.ContainsFunc(r.Checks, func(c checks.Result) bool { return c.Status == checks.Fail && c.Party == checks.Server })
		if r.Check("invoke.request").Status != want || blamesHost || r.Check(replay.BaselineCheck.ID).ID != "" {
			t.Errorf("%+v", r)
		}
	}
}

func TestAUselessRecordingIsAnError(t *testing.T) {
	frames := (&model{random: rand.New(rand.NewPCG(0, 0))}).frames()
	car, arm := saved(t, record(t, "model-host", 3, 3)), saved(t, record(t, "openpi", 3, 3))
	for _, test := range []struct {
		server, named string
		file          checks.File
		want          string
	}{
		{"openpi", "", car, "recording of the contract model-host"},
		{"openpi", "loongforge", arm, "recording of the contract openpi, not loongforge"},
		{"loongforge", "", arm, "recording is of the contract openpi"},
		{"openpi", "", frames[1], "has no requests to replay"},
		{"openpi", "", frames[0], "no answers to compare with"},
		{"openpi", "", checks.File{Name: "notes.txt", Data: []byte("hello")}, "--baseline: "},
	} {
		result, err := onReference(t, test.server, test.named, with(replay.BaselineOption, test.file))
		var said string
		if err != nil {
			said = err.Error()
		} else if result.Report.Summary.Fail == 0 {
			said = result.Report.Error
		}
		if !strings.Contains(said, test.want) {
			t.Errorf("got %q, want %q", said, test.want)
		}
	}
}

func TestAReplayRepeatsAFailedProbe(t *testing.T) {
	c, _ := protocols.All.Find("model-host")
	fault := c.Reference.Faults[slices.IndexFunc(c.Reference.Faults, func(f refhost.Fault) bool { return f.Check == probe.ScenarioCheck.ID })]
	options := checks.DefaultOptions()
	options.FrameSize = "64x48"
	deep, _ := protocols.All.Demo(t.Context(), engine.Target{Contract: c.Name, Options: options}, fault.Name)
	for name, want := range map[string]int{fault.Name: 1, "": 0} {
		host := c.Reference.New(refhost.Config{Fault: name})
		target := engine.Target{URL: "http://host.invalid", Options: with(replay.ReplayOption, saved(t, deep)), HTTP: host.HTTP}
		if result, err := protocols.All.Live(t.Context(), target); err != nil || result.Report.ExitStatus() != want {
			t.Errorf("with the fault %q: %v, %+v", name, err, result)
		}
	}
}
