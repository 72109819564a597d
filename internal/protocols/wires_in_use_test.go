package protocols_test

import (
	"bytes"
	"context"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/openpi"
	"hostcheck/checks/policywire"
	"hostcheck/checks/probe"
	"hostcheck/checks/replay"
	"hostcheck/checks/roboarena"
	"hostcheck/checks/robot"
	"hostcheck/contract/decision"
	"hostcheck/contract/wire"
	"hostcheck/internal/engine"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/protocols"
	"hostcheck/internal/refhost"
	"hostcheck/internal/refhost/policyhost"
)

// arena is a RoboArena server that answers with one step. act gives its first joint, and onReset may be nil.
func arena(act func(request wire.Value) float64, onReset func(request wire.Value)) policyhost.Server {
	return policyhost.Server{
		Wire: roboarena.Wire, Shape: []int64{1, 8},
		Declaration: wire.Obj("image_resolution", []int{16, 16}, "n_external_cameras", 1, "action_space", "joint_position"),
		Reply: func(request wire.Value, _ decision.Numbers) any {
			step := []float64{act(request), 0.2, -0.3, 0.4, 0.5, -0.6, 0.0001, 1}
			return wire.Obj("actions", openpi.Codec.Pack(decision.Float32(step, 1, 8)))
		},
		Answer: func(_ policywire.Kind, request wire.Value) []policyhost.Output {
			if onReset != nil {
				onReset(request)
			}
			return []policyhost.Output{{Text: roboarena.ResetReply}}
		},
	}
}

// steady is such a server whose answer never changes.
func steady(joint float64) refhost.Reference {
	return arena(func(wire.Value) float64 { return joint }, nil).Reference()
}

// withReset is the options of a run that may reset. more has an option and its value in turn.
func withReset(more ...any) checks.Options {
	options := checks.DefaultOptions()
	options.Set(policywire.ResetOption, true)
	for pair := range slices.Chunk(more, 2) {
		options.Set(pair[0].(*checks.Option), pair[1])
	}
	return options
}

func firstNumber(request wire.Value, key string) float64 {
	numbers, _ := decision.ReadNumbers(request.Get(key))
	for cell := range numbers.Cells {
		return cell.Number
	}
	return 0
}

func TestAReplaySendsTheRecordingsResetsWhereTheyStood(t *testing.T) {
	var steps float64
	var tasks []string
	counting := arena(func(wire.Value) float64 { steps++; return steps }, func(reset wire.Value) {
		steps, tasks = 0, append(tasks, reset.Get("task").Text())
	}).Reference()
	infer := counting.Examples()[1].Data
	reset := func(task string) []byte {
		return wire.Encode(wire.Msgpack, wire.Obj("endpoint", "reset", "task", task))
	}

	client, _ := counting.New(refhost.Config{}).Dialer.Dial(t.Context(), "")
	socket := &checks.Socket{URL: "ws://arena.invalid", Opened: true, Role: "socket"}
	receive := func() {
		data, isText, _ := client.Receive(t.Context())
		socket.Frames = append(socket.Frames, &checks.Frame{Body: checks.NewBody("", data), Text: isText})
	}
	receive()
	for _, request := range [][]byte{reset("wipe"), infer, infer, reset("stack"), infer, infer} {
		socket.Frames = append(socket.Frames, &checks.Frame{Body: checks.NewBody("", request), Sent: true})
		_ = client.Send(t.Context(), request, false)
		receive()
	}
	recorded := &checks.Transcript{Contract: "roboarena", Options: checks.DefaultOptions(), Sockets: []*checks.Socket{socket}}

	tasks = nil
	options := withReset(replay.BaselineOption, replay.Load("the recording", recorded))
	report := runAgainst(t, "roboarena", counting, options).Report
	if got := report.Check(replay.BaselineCheck.ID); got.Status != checks.Pass || !slices.Equal(tasks, []string{"wipe", "stack"}) {
		t.Errorf("%s: %s%s, after the resets %q", got.Status, got.Message, report.Error, tasks)
	}
}

func TestARecordingInWhichNothingMovesIsComparedByItsSize(t *testing.T) {
	recorded := runAgainst(t, "roboarena", steady(0.7), withReset()).Transcript
	for joint, want := range map[float64]checks.Status{0.7: checks.Pass, 0.7031: checks.Pass, 0.72: checks.Fail} {
		options := withReset(replay.BaselineOption, replay.Load("the recording", recorded))
		got := runAgainst(t, "roboarena", steady(joint), options).Report.Check(replay.BaselineCheck.ID)
		if got.Status != want || !strings.Contains(got.Message, "size") {
			t.Errorf("at %g: %s: %s", joint, got.Status, got.Message)
		}
	}
}

func TestAServerThatServesNoneOfItsOwnContractsRecordingFails(t *testing.T) {
	for _, contract := range []string{"starvla", "roboarena", "behavior"} {
		options := withReset()
		sound := referenceOf(t, contract)
		var saved strings.Builder
		if err := runAgainst(t, contract, sound, options).WriteHAR(&saved); err != nil {
			t.Fatal(err)
		}
		options.Set(replay.ReplayOption, &checks.RecordingFiles{Files: []checks.File{{Name: "run.har", Data: []byte(saved.String())}}})
		broken := refhost.Reference{New: func(refhost.Config) refhost.Host { return sound.New(refhost.Config{Fault: "cut-short"}) }}
		report := runAgainst(t, "", broken, options).Report
		notes := strings.Join(report.Notes, "\n")
		if report.Summary.Fail == 0 || report.Error != "" || !strings.Contains(notes, "check it with no recording") {
			t.Errorf("%s: %+v, %q, %s", contract, report.Summary, report.Error, notes)
		}
	}
}

func TestAStateInSeveralFormsNeedsOnlyOneRead(t *testing.T) {
	pictures := func(request wire.Value) float64 {
		return (firstNumber(request, "observation/wrist_image_left") + firstNumber(request, "observation/exterior_image_1_left")) / 1000
	}
	prompt := func(request wire.Value) float64 { return float64(len(request.Get("prompt").Text())) / 1000 }
	for name, test := range map[string]struct {
		weight  float64
		advised bool
	}{"the joints": {0.1, false}, "no state": {0, true}} {
		server := arena(func(request wire.Value) float64 {
			return pictures(request) + prompt(request) + test.weight*firstNumber(request, "observation/joint_position")
		}, nil)
		options := withReset()
		options.Deep = true
		report := runAgainst(t, "roboarena", server.Reference(), options).Report
		if report.Advised(probe.IgnoredAdvice.ID) != test.advised {
			t.Errorf("a policy that reads %s: %+v", name, report.Advice)
		}
	}
}

func TestAJointAtAGuessedEndOnlyWarns(t *testing.T) {
	server := arena(func(request wire.Value) float64 {
		return math.Sqrt(firstNumber(request, "observation/gripper_position"))
	}, nil)
	vector := func(key string, width int) string {
		return `{"key": "` + key + `", "wireKey": "observation/` + key + `", "joints": [` + strings.Repeat(`,{"range": [-1, 1]}`, width)[1:] + `]}`
	}
	profile := `{"hostcheckRobot": 1, "state": [` +
		vector("joint_position", 7) + "," + vector("cartesian_position", 6) + "," + vector("gripper_position", 1) + `]}`
	for want, options := range map[checks.Status]checks.Options{
		checks.Warn: withReset(), checks.Fail: withReset(robot.Option, json.RawMessage(profile)),
	} {
		options.Deep = true
		if got := runAgainst(t, "roboarena", server.Reference(), options).Report.Check(probe.ScenarioCheck.ID); got.Status != want {
			t.Errorf("%s, not %s: %s", got.Status, want, got.Message)
		}
	}
}

// occupied is an HTTP server that turns the second client away with a status.
type occupied struct {
	checks.HTTP
	status int
	first  sync.Once
	own    []byte
}

func (o *occupied) RoundTrip(ctx context.Context, request *checks.Request) (*checks.Response, error) {
	if request.Body != nil {
		o.first.Do(func() { o.own = request.Body.Data })
		if !slices.Equal(request.Body.Data, o.own) {
			return refhost.Reply(o.status, wire.JSON, wire.Obj("detail", "no")), nil
		}
	}
	return o.HTTP.RoundTrip(ctx, request)
}

func TestAThinWiresServerMaySayThatItIsBusy(t *testing.T) {
	for status, isSound := range map[int]bool{503: true, 429: true, 500: false} {
		options := checks.DefaultOptions()
		options.Set(checks.ClientsOption, 2)
		host := &occupied{HTTP: referenceOf(t, "openvla").New(refhost.Config{}).HTTP, status: status}
		result, err := protocols.All.Live(t.Context(), engine.Target{URL: "http://host.invalid", Contract: "openvla", Options: options, HTTP: host})
		if err != nil || result.Report.OK != isSound {
			t.Fatalf("HTTP %d: %v %s", status, err, result.Report.FirstFailure())
		}
		var saved bytes.Buffer
		_ = result.WriteHAR(&saved)
		opened, err := protocols.All.Check([]intake.Input{{Name: "run.har", Data: saved.Bytes()}}, "", checks.DefaultOptions(), "")
		if err != nil || opened.Report.Summary != result.Report.Summary {
			t.Errorf("HTTP %d, saved: %v, %+v", status, err, opened.Report.Summary)
		}
	}
}

func TestRoboArenaHasUpToTwoExternalCameras(t *testing.T) {
	for count, want := range map[int]checks.Status{-1: checks.Fail, 0: checks.Pass, 2: checks.Pass, 3: checks.Fail} {
		server := arena(func(wire.Value) float64 { return 0.1 }, nil)
		server.Declaration = wire.Obj("n_external_cameras", count)
		if got := runAgainst(t, "roboarena", server.Reference(), withReset()).Report.Check("roboarena.declaration"); got.Status != want {
			t.Errorf("%d cameras: %s: %s", count, got.Status, got.Message)
		}
	}
}

// namedArm has joints that trained from 2 to 5, and names its first action.
var namedArm = json.RawMessage(`{"hostcheckRobot": 1,
	"state": [{"wireKey": "observation/joint_position", "joints": [` + strings.Repeat(`,{"range": [2, 5]}`, 7)[1:] + `]}],
	"action": {"joints": [{"name": "shoulder"}, {}, {}, {}, {}, {}, {}, {}]}}`)

func TestProbesReachTheEndsOfAJointsRangeAndNoFurther(t *testing.T) {
	var seen []float64
	server := arena(func(request wire.Value) float64 {
		seen = append(seen, firstNumber(request, "observation/joint_position"))
		return 0.1
	}, nil)
	options := withReset(robot.Option, namedArm)
	options.Deep = true
	runAgainst(t, "roboarena", server.Reference(), options)
	if !slices.Contains(seen, 2) || slices.Max(seen) != 5 {
		t.Errorf("the first joint was at %v", seen)
	}
}

func TestABaselineNamesAColumnAsTheRobotDoes(t *testing.T) {
	recorded := runAgainst(t, "roboarena", steady(0.7), withReset()).Transcript
	options := withReset(replay.BaselineOption, replay.Load("the recording", recorded), robot.Option, namedArm)
	got := runAgainst(t, "roboarena", steady(0.9), options).Report.Check(replay.BaselineCheck.ID)
	if got.Status != checks.Fail || !strings.Contains(got.Message, "column 0 (shoulder)") {
		t.Errorf("%s: %s", got.Status, got.Message)
	}
}
