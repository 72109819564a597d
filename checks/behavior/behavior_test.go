//nolint:misspell // the contract is spelt as its makers spell it
package behavior_test

import (
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/behavior"
	"hostcheck/contract/wire"
)

func TestOnlyAnotherServersKeyErrorIsASignOfIt(t *testing.T) {
	const openpi, own = "openpi/serving/websocket_policy_server.py", "omnigibson/learning/utils/network_utils.py"
	for _, test := range []struct {
		handler, exception string
		isReplay           bool
		want               string
	}{
		{openpi, "KeyError: 'observation/image'", true, "openpi"},
		{openpi, "KeyError: 'observation/image'", false, ""},
		{own, "KeyError: 'observation/image'", true, ""},
		{openpi, "KeyError: 'robot_r1::proprio'", true, ""},
		{openpi, "KeyError: 'norm_stats'", true, ""},
		{openpi, "RuntimeError: CUDA out of memory", true, ""},
	} {
		traceback := "Traceback (most recent call last):\n  File \"" + test.handler + "\", line 1, in _handler\n" + test.exception
		transcript := &checks.Transcript{URL: "ws://host.invalid", Sockets: []*checks.Socket{{Role: "main", Opened: true, Frames: []*checks.Frame{
			{Body: checks.NewBody("metadata", wire.Encode(wire.Msgpack, wire.Obj()))},
			{Body: checks.NewBody("request", wire.Encode(wire.Msgpack, wire.Obj("task_id", 0))), Sent: true},
			{Body: checks.NewBody("reply", []byte(traceback)), Text: true},
		}}}}
		if test.isReplay {
			transcript.Options.More = map[string]any{checks.ReplayName: true}
		}
		if got, _ := behavior.Relative(transcript); got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}
