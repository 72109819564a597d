package loongforge_test

import (
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/loongforge"
	"hostcheck/contract/wire"
	"hostcheck/internal/evidence/intake"
)

func TestTheRoleOfALoneMessage(t *testing.T) {
	o, cameras := wire.Obj, wire.Obj("cam_high", 0)
	for _, test := range []struct {
		message wire.Object
		// The roles as LoongForge's, as openpi's in msgpack, and as openpi's in JSON.
		lf, packed, printed string
	}{
		{o("type", "ping"), "request", "request", "request"},
		{o("type", "bogus", "payload", o()), "request", "request", "request"},
		{o("type", "bogus"), "", "", ""},
		{o("payload", o()), "", "", ""},
		{o("instructions", []string{"go"}, "images", []any{}), "request", "", ""},
		{o("instructions", []string{"go"}), "", "", ""},
		{o("images", []any{}, "episode_id", "e"), "", "", ""},
		{o("ok", true, "type", "reset"), "reply", "", ""},
		{o("ok", true), "", "", ""},
		{o("ok", true, "request_id", "1", "protocol", "other"), "", "", ""},
		{o("type", "pong", "request_id", "1"), "reply", "", ""},
		{o("type", "pong"), "", "", ""},
		{o("data", o("actions", 0)), "reply", "", ""},
		{o("data", o()), "", "", ""},
		{o("ready", true, "ckpt_path", "p"), "health", "", ""},
		{o("ready", true), "", "", ""},
		{o("ckpt_path", "p"), "", "", ""},
		{o("action_horizon", 4, "action_dim", 7), "metadata", "", ""},
		{o("action_horizon", 4), "", "", ""},
		{o("action_dim", 7), "", "", ""},
		{o("observation/state", 0), "", "request", "request"},
		{o("prompt", "go"), "", "request", ""},
		{o("images", cameras, "state", 0), "", "request", "request"},
		{o("images", cameras), "", "", ""},
		{o("images", []any{}, "state", 0), "", "", ""},
		{o("state", 0), "", "", ""},
		{o("images", cameras, "state", 0, "step", 1), "", "", ""},
		{o("images", cameras, "state", 0, "instruction", "go"), "", "", ""},
		{o("policy_timing", o()), "", "reply", "reply"},
		{o("actions", 0), "", "reply", "reply"},
		{o("actions", 0, "other", 0), "", "reply", ""},
		{o("reset_pose", []int{0}), "", "metadata", "metadata"},
		{o(), "", "metadata", ""},
	} {
		text := wire.Encode(wire.JSON, test.message)
		packed, printed := checks.NewBody("frame", pack(test.message)), checks.NewBody("paste", text)
		got := [...]string{loongforge.Protocol.Recognise(packed), loongforge.Protocol.Recognise(printed), loongforge.OpenPI.Recognise(packed), loongforge.OpenPI.Recognise(printed)}
		if want := [...]string{test.lf, test.lf, test.packed, test.printed}; got != want {
			t.Errorf("%s has the roles %q, want %q", text, got, want)
		}
	}
}

func TestALoneTracebackIsOpenPIsIfItStartsInItsServer(t *testing.T) {
	const openpi, other = `  File "/app/src/openpi/serving/websocket_policy_server.py", line 61` + "\n", `  File "server.py", line 1` + "\n"
	for files, id := range map[string]string{
		openpi + other:                       "openpi.frame.binary",
		strings.ReplaceAll(openpi, "/", `\`): "openpi.frame.binary",
		other + openpi:                       "lf.frame.binary",
		"":                                   "lf.frame.binary",
	} {
		crash := intake.Input{Name: "crash.txt", Data: []byte(traceback + files + "RuntimeError")}
		expect(t, judge(t, "", crash), statuses{id: fail})
		expect(t, judge(t, "", file("metadata", metadata("pi05", 7)), crash), statuses{"lf.frame.binary": fail})
	}
}

func TestABrokenMessageIsKnownByItsFirstStrings(t *testing.T) {
	for text, want := range map[string][2]string{
		`{"payload": `:                               {"request", ""},
		`{"status": "ok", "request_id": `:            {"reply", ""},
		`{"status": `:                                {"", ""},
		`{"request_id": `:                            {"", ""},
		` {"protocol_version": `:                     {"metadata", ""},
		`the "payload" of "actions"`:                 {"", ""},
		`{"actions": `:                               {"", "reply"},
		`{"data": {"actions": `:                      {"", ""},
		`{"observation/state": `:                     {"", "request"},
		"\x82\xb1observation/state":                  {"", "request"},
		"\x82\xa7payload":                            {"request", ""},
		"{" + strings.Repeat(" ", 119) + `"payload"`: {"", ""},
	} {
		body := checks.NewBody("", []byte(text))
		if got := [...]string{loongforge.Protocol.Recognise(body), loongforge.OpenPI.Recognise(body)}; got != want {
			t.Errorf("%q has the roles %q, want %q", text, got, want)
		}
	}
}

func TestARecordedSocketIsKnownByItsServerFirst(t *testing.T) {
	first, observation := metadata("pi05", 7), sent{message: wire.Obj("prompt", "go")}
	for i, test := range []struct {
		socket *checks.Socket
		want   string
	}{
		{socket("", first, observation, "text"), "loongforge: connection 2 main metadata request reply"},
		{socket("", ask("ping"), wire.Obj()), "openpi: connection 2 main request reply"},
		{socket("", wire.Obj("robot", "mine"), observation), "openpi: connection 2 main metadata request"},
		{socket("", string(pack(first))), ""},
		{socket("", wire.Raw(wire.Encode(wire.JSON, first))), ""},
		{socket("other", first), ""},
	} {
		got := ""
		test.socket.Label = ""
		for _, p := range []*checks.Protocol{loongforge.Protocol, loongforge.OpenPI} {
			if p.Adopt(&checks.Transcript{Sockets: []*checks.Socket{{}, test.socket}}) {
				got += p.Name + ": " + test.socket.Label + " " + test.socket.Role
				for _, f := range test.socket.Frames {
					got += " " + f.Role
				}
			}
		}
		if got != test.want {
			t.Errorf("case %d is %q, want %q", i, got, test.want)
		}
	}
}
