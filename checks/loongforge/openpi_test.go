package loongforge_test

import (
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/loongforge"
	"hostcheck/contract/wire"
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
		{"wrist", captured, ""},
	} {
		r := live(t, policy(wire.Obj(), test.key, 7), "", test.tune).Report
		if test.says == "" {
			expect(t, r, statuses{"openpi.frame.binary": fail})
		} else if !strings.HasPrefix(r.Error, test.says) || r.Summary.Fail > 0 {
			t.Errorf("got the error %q and %d failures, want %q", r.Error, r.Summary.Fail, test.says)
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
