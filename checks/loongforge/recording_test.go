package loongforge_test

import (
	"strconv"

	"hostcheck/checks"
	"hostcheck/checks/loongforge"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
)

var garbage = wire.Raw("\xc1")

// sent is a frame from the client, with a role if its content does not show its purpose.
type sent struct {
	message any
	role    string
}

// socket records a connection. An event is sent, or is what a script may answer. Frames are named by their index.
func socket(role string, events ...any) *checks.Socket {
	s := &checks.Socket{Role: role, Label: role + " connection", Opened: true}
	for i, event := range events {
		f := &checks.Frame{}
		if request, isSent := event.(sent); isSent {
			f.Sent, f.Role, event = true, request.role, request.message
		}
		switch name := "frame " + strconv.Itoa(i); event := event.(type) {
		case *checks.Close:
			s.Close = event
		case *checks.Failure:
			s.Failure = event
		case string:
			f.Text, f.Body = true, checks.NewBody(name, []byte(event))
		default:
			f.Body = checks.NewBody(name, pack(event))
		}
		if f.Body != nil {
			s.Frames = append(s.Frames, f)
		}
	}
	return s
}

func recorded(protocol *checks.Protocol, sockets ...*checks.Socket) *checks.Report {
	return protocol.Report(&checks.Transcript{Contract: protocol.Name, Options: checks.DefaultOptions(), Sockets: sockets})
}

// talk judges a recording of what followed sound metadata.
func talk(events ...any) *checks.Report {
	return recorded(loongforge.Protocol, socket("main", append([]any{metadata("pi05", 7)}, events...)...))
}

func ask(kind string, payload ...any) sent {
	return sent{message: spec.Envelope(kind, "default", wire.Obj(payload...))}
}

func answer(kind string) wire.Object {
	return wire.Obj("status", "ok", "ok", true, "type", kind, "request_id", "default")
}

func refusal(kind string) wire.Object {
	return answer(kind).With("status", "error").With("ok", false).With("error", wire.Obj("message", "no"))
}

// step is an inference of the episode "a", with more keys and values for its payload.
func step(n int, more ...any) sent {
	return ask(spec.Infer, append([]any{"images", []any{array("uint8", []int{1, 1, 3}, []byte{1, 2, 3})}, "instructions", []string{"go"}, "episode_id", "a", "episode_step", n}, more...)...)
}

func (s sent) as(role string) sent { return sent{s.message, role} }

// recording holds a first frame, and then requests and replies by turns.
func recording(contract string, messages ...any) *checks.Transcript {
	for i := 1; i < len(messages); i += 2 {
		messages[i] = sent{message: messages[i]}
	}
	return &checks.Transcript{Contract: contract, Options: checks.DefaultOptions(), Sockets: []*checks.Socket{socket("main", messages...)}}
}

func inference(episode string) wire.Object {
	return spec.Envelope(spec.Infer, "default", wire.Obj("images", []any{array("uint8", []int{1, 1, 3}, []byte{1, 2, 3})}, "instructions", []string{"go"}, "episode_id", episode))
}
