package loongforge_test

import (
	"strings"
	"testing"
	"time"

	"hostcheck/checks"
	"hostcheck/contract/wire"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/protocols"
)

var (
	roboArenaMetadata = wire.Obj("image_resolution", []int{224, 224}, "needs_wrist_camera", true, "n_external_cameras", 1)
	oneStep           = wire.Obj("action", array("<f4", []int{2}, floats(1, 2)), "server_timing", wire.Obj("infer_ms", 1))
	wholeChunk        = oneStep.With("action", rows(10, 7))
	normalized        = answer("inference_result").With("data", wire.Obj("normalized_actions", rows(10, 7)))
	hello             = wire.Obj("type", "hello", "payload", wire.Obj("protocol_version", 1), "seq", 0, "timestamp", 1.5)
)

// always makes a server that has one answer.
func always(metadata any, frames ...any) *script {
	return &script{metadata: metadata, answer: func(wire.Value) []any { return frames }}
}

func expectNamed(t *testing.T, r *checks.Report, name string) {
	t.Helper()
	if !strings.HasPrefix(r.Error, "this is a "+name+" server") || r.Dialect != name || r.Summary.Skipped != len(r.Checks) {
		t.Errorf("want %s, got the dialect %q, the error %q and %+v", name, r.Dialect, r.Error, r.Summary)
	}
}

// expectOwnContract takes a server that is only named too, if it is vla-eval and the engine has no such contract.
func expectOwnContract(t *testing.T, r *checks.Report, name string) {
	t.Helper()
	contract := strings.TrimSuffix(strings.ToLower(name), "-1k")
	if _, err := protocols.All.Find(contract); err != nil {
		expectNamed(t, r, name)
	} else if !strings.HasPrefix(r.Checks[0].ID, contract+".") {
		t.Errorf("want %s, got %s and the error %q", name, r.Contract, r.Error)
	}
}

func TestOtherServersAreJudgedByTheirOwnContracts(t *testing.T) {
	promise := &checks.Close{Code: 1011, Reason: "Internal server error. Traceback included in previous frame."}
	for _, test := range []struct {
		name   string
		server *script
	}{
		{"RoboArena", always(roboArenaMetadata)},
		{"RoboArena", policy(wire.Obj(), "endpoint", 8)},
		{"starVLA", always(wire.Obj("env", "simpler_env"))},
		{"starVLA", always(wire.Obj(), normalized)},
		{"starVLA", always(wire.Obj("action_chunk_size", 8), normalized)},
		{"BEHAVIOR-1K", always(wire.Obj(), oneStep)},
		{"BEHAVIOR-1K", always(wire.Obj(), promise)},
		{"BEHAVIOR-1K", always(wire.Obj(), traceback+`File "/b/omnigibson/learning/utils/network_utils.py"`+"\nKeyError: 'x'")},
		{"vla-eval", always(time.Duration(0), hello)},
	} {
		expectOwnContract(t, live(t, test.server, "", nil).Report, test.name)
	}
}

func TestVLAEvalIsNamedWithinSecondsUnderAnyContract(t *testing.T) {
	for _, contract := range []string{"loongforge", "openpi"} {
		result := live(t, always(time.Duration(0), hello), contract, nil)
		expectNamed(t, result.Report, "vla-eval")
		sockets := result.Transcript.Sockets
		if took := sockets[1].Frames[1].At.Sub(sockets[0].Started); took != 2*time.Second {
			t.Errorf("it took %s", took)
		}
	}
	expectOwnContract(t, live(t, always(time.Duration(0), hello), "", func(o *checks.Options) { o.DeadlineMs = 500 }).Report, "vla-eval")
}

func TestASlowServerStillGetsItsTime(t *testing.T) {
	for _, wait := range []time.Duration{3 * time.Second, 500 * time.Second} {
		server := &slowStart{policy(wire.Obj(), "prompt", 7), wait}
		if r := live(t, server, "", nil).Report; !r.OK || !r.Complete || r.Summary.Warn > 0 {
			t.Errorf("after %s: %+v", wait, r)
		}
	}
}

func TestAMisspeltChunkIsOpenPIsMistake(t *testing.T) {
	mistake := statuses{"openpi.infer.ok": fail}
	expect(t, live(t, always(wire.Obj(), wholeChunk), "", nil).Report, mistake)
	expect(t, live(t, always(wire.Obj(), oneStep), "openpi", nil).Report, mistake)
	expect(t, judge(t, "", file("reply", wholeChunk)), mistake)
	named, err := protocols.All.Check([]intake.Input{file("reply", oneStep)}, "openpi", checks.DefaultOptions(), "")
	if err != nil {
		t.Fatal(err)
	}
	expect(t, named.Report, mistake)
}

func TestALoongForgeServerWithAnothersReplyIsAtFault(t *testing.T) {
	if r := live(t, answering(ofType("infer"), normalized), "", nil).Report; r.Error != "" || r.Check("lf.infer.ok").Status != fail {
		t.Errorf("%+v", r)
	}
}

func TestSavedFramesOfOtherServersAreJudgedByTheirOwnContracts(t *testing.T) {
	empty, request := file("metadata", wire.Obj()), observation("image", "state", 8)
	for name, sets := range map[string][][]intake.Input{
		"RoboArena": {
			{file("metadata", roboArenaMetadata)},
			{file("request", request.With("endpoint", "infer"))},
			{file("request", wire.Obj("endpoint", "reset")), {Name: "reply", Data: []byte("reset successful")}},
		},
		"BEHAVIOR-1K": {
			{file("reply", oneStep)},
			{file("reply", oneStep.Without("server_timing"))},
			{empty, file("request", request), file("reply", oneStep)},
			{file("request", wire.Obj("reset", true))},
			{file("request", wire.Obj("robot_r1::proprio", rows(1, 7)))},
		},
		"starVLA": {
			{file("metadata", wire.Obj("env", "simpler_env"))},
			{file("reply", normalized)},
			{file("request", wire.Obj("examples", []any{wire.Obj("lang", "go")}))},
		},
		"vla-eval": {
			{file("hello", hello)},
			{file("action", hello.With("type", "action").With("payload", wire.Obj("actions", rows(1, 7))))},
			{{Name: "hello.json", Data: wire.Encode(wire.JSON, hello)}},
		},
	} {
		for _, inputs := range sets {
			expectOwnContract(t, judge(t, "", inputs...), name)
		}
	}
}
