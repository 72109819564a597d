package loongforge_test

import (
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/loongforge"
	"hostcheck/contract/wire"
	"hostcheck/internal/engine"
	"hostcheck/internal/protocols"
)

func observation(image string, states ...any) wire.Object {
	request := wire.Obj("observation/"+image, array("u1", []int{1}, []byte{0}))
	for i := 0; i < len(states); i += 2 {
		length := states[i+1].(int)
		request = request.With("observation/"+states[i].(string), array("u1", []int{length}, make([]byte, length)))
	}
	return request
}

func TestAKeyErrorIsTheServersFaultUnlessTheObservationMayNotSuit(t *testing.T) {
	libero := func(o *checks.Options) { o.Observation = "libero" }
	captured := func(o *checks.Options) { o.Request = pack(observation("image", "state", 8)) }
	for _, test := range []struct {
		key  string
		tune func(*checks.Options)
		says string // "" for the server's failure
	}{
		{"wrist", nil, `the policy wants the key "wrist", which the LIBERO observation lacks`},
		{"state", libero, `the policy wants the key "state", which the LIBERO observation lacks`},
		{"state", captured, `the policy wants the key "state", which the captured request lacks`},
		{"wrist", libero, ""},
		{"wrist", captured, `the policy raised "KeyError: 'wrist'" on the captured request, and hostcheck cannot tell`},
	} {
		r := live(t, policy(wire.Obj(), test.key, 7), "", test.tune).Report
		if test.says == "" {
			expect(t, r, statuses{"openpi.frame.binary": fail})
		} else if !strings.HasPrefix(r.Error, test.says) || r.Summary.Fail > 0 {
			t.Errorf("got the error %q and %d failures, want %q", r.Error, r.Summary.Fail, test.says)
		}
	}
}

func TestAPolicyThatRaisesOnAGuessOrAGivenRequestHasNotFailed(t *testing.T) {
	libero := func(o *checks.Options) { o.Observation = "libero" }
	captured := func(o *checks.Options) { o.Request = pack(observation("image", "state", 8)) }
	const shapes, memory = traceback + "ValueError: shapes (8,) and (14,)", traceback + "torch.OutOfMemoryError: CUDA"
	closed := &checks.Close{Code: 1011}
	for _, test := range []struct {
		frame any
		tune  func(*checks.Options)
		fails string // "" for a run that could not be carried out
	}{
		{shapes, nil, ""}, {closed, nil, ""}, {shapes, captured, ""}, {closed, captured, ""},
		{shapes, libero, "openpi.frame.binary"}, {closed, libero, "openpi.frame.one_reply"}, {memory, captured, "openpi.frame.binary"},
		{`{"actions": []}`, nil, "openpi.frame.binary"},
		{&checks.Close{Code: 1011, Reason: "keepalive ping timeout"}, nil, "openpi.frame.one_reply"},
	} {
		r := live(t, always(wire.Obj(), test.frame), "", test.tune).Report
		if test.fails != "" {
			expect(t, r, statuses{test.fails: fail})
		} else if !strings.Contains(r.Error, "--observation") || r.Summary.Fail > 0 {
			t.Errorf("%v: got the error %q and %d failures", test.frame, r.Error, r.Summary.Fail)
		}
	}
}

func TestAWidthIsPassedOnlyWhenTheRobotIsKnown(t *testing.T) {
	own := func(o *checks.Options) { o.Request = pack(wire.Obj("mine", rows(1, 3))) }
	for _, r := range []*checks.Report{live(t, policy(wire.Obj(), "mine", 32), "", own).Report, judge(t, "", captures(t, "openpi/01*reply*")...)} {
		if got := r.Check("openpi.actions.dim"); got.SkipReason != checks.SkipNoEvidence {
			t.Errorf("%+v", got)
		}
	}
}

func TestWhatTheDecoderRefusesFailsWhereverItIs(t *testing.T) {
	expect(t, judge(t, "", captures(t, "reply-scalar-without-dtype.msgpack")...), statuses{"openpi.array.keys": fail})
	reserved := wire.Raw("\xd4\xfe\x00")
	reply := wire.Obj("actions", rows(2, 7), "server_timing", wire.Obj("infer_ms", 1), "extra", reserved)
	expect(t, judge(t, "", file("reply", reply)), statuses{"openpi.frame.msgpack": fail})
	expect(t, judge(t, "", file("reply", result(rows(1, 7), 1).With("extra", reserved))), statuses{"lf.frame.msgpack": fail})
}

func TestTheReferenceServerNamesTheKeyThatIsMissing(t *testing.T) {
	for key, request := range map[string]wire.Object{
		"observation/image":            observation("other", "state", 8),
		"observation/state":            observation("image"),
		"observation/gripper_position": observation("exterior_image_1_left", "joint_position", 7),
		"images":                       wire.Obj("state", rows(1, 14)),
	} {
		options := checks.DefaultOptions()
		options.Request = pack(request)
		result, err := protocols.All.Demo(t.Context(), engine.Target{Contract: "openpi", Options: options}, "")
		if err != nil || result.Report.Error != "" || !strings.HasPrefix(result.Report.Check("request.raised").Message, key+" is missing") {
			t.Errorf("%s: %v, %+v", key, err, result)
		}
	}
}

func TestOnlyHostchecksOwnObservationCanBeUnsuited(t *testing.T) {
	const crash = traceback + "KeyError: 'wrist'"
	request := sent{message: observation("image", "state", 8)}
	expect(t, recorded(loongforge.OpenPI, socket("main", wire.Obj(), request, crash)), statuses{"openpi.frame.binary": fail})

	server := answering(ofType("infer"), crash)
	expect(t, live(t, server, "", nil).Report, statuses{"lf.frame.binary": fail})

	// The malformed frame comes first on a connection of its own.
	server = policy(wire.Obj(), "prompt", 7)
	if r := live(t, server, "", deep).Report; r.Error != "" {
		t.Error(r.Error)
	}
}

func TestEachRobotHasItsOwnWidth(t *testing.T) {
	libero, droid := sent{message: observation("image", "state", 8)}, sent{message: observation("exterior_image_1_left", "joint_position", 7, "gripper_position", 1)}
	reply := func(width int) wire.Object {
		return wire.Obj("actions", rows(2, width), "server_timing", wire.Obj("infer_ms", 1))
	}
	expect(t, recorded(loongforge.OpenPI, socket("main", wire.Obj(), libero, reply(7), droid, reply(8))), statuses{})

	found := recorded(loongforge.OpenPI, socket("main", wire.Obj(), droid, reply(7))).Check("openpi.actions.dim").Findings
	if len(found) != 1 || found[0].Message != "actions is 7 wide, and a DROID robot takes 8" || found[0].Fix != "Serve a checkpoint that gives all 8 columns." {
		t.Errorf("%+v", found)
	}
}
