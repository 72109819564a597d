package loongforge_test

import (
	"strings"
	"testing"
	"time"

	"hostcheck/checks"
	"hostcheck/checks/loongforge"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
	"hostcheck/internal/evidence/intake"
)

func TestHowAConnectionOpensAndEnds(t *testing.T) {
	lf, infer := loongforge.Protocol, sent{message: inference("a")}
	first := func(contract string, frame any) *checks.Report {
		return live(t, policy(nil, "prompt", 7).opening(frame), contract, nil).Report
	}
	blocked, broken := &checks.Failure{Kind: checks.Blocked, Message: "the browser would not say"}, &checks.Close{Code: 1006}
	expectScenes(t, "connections", []scene{
		{"a page cannot connect", recorded(lf, &checks.Socket{Role: "main", Label: "connection", Failure: blocked}), "connect.upgrade metadata.first"},
		{"a recording with no handshake", recorded(lf, &checks.Socket{Role: "main", Close: broken}), "connect.upgrade metadata.first"},
		{"a spare connection is refused, and another says nothing", recorded(lf, socket("main", metadata("pi05", 7)),
			&checks.Socket{Role: "spare", Failure: &checks.Failure{Kind: checks.Unreachable, Message: "refused"}}, socket("spare", broken), socket("spare", "text")), "connect.upgrade metadata.first frame.binary"},
		{"the recording ends before the metadata", recorded(lf, socket("main")), "metadata.first frame.binary frame.msgpack frame.one_reply"},
		{"the connection breaks before the metadata", first("", broken), ""},
		{"the server closes with a reason", first("", &checks.Close{Code: 1008, Reason: "busy"}), ""},
		{"the metadata is text", first("", `{"protocol_version": "1.0"}`), "frame.msgpack metadata.version"},
		{"the metadata is no msgpack", first("openpi", garbage), "infer.ok"},
		{"the metadata is a list", first("loongforge", []int{1}), "metadata.version"},
		{"saved metadata is cut short", judge(t, "", intake.Input{Name: "cut", Data: pack(metadata("pi05", 7))[:30]}), "metadata.version"},
		{"lingbot_va has another version", first("", metadata("lingbot_va", 7).With("protocol_version", "2.0")), "infer.ok"},
		{"openpi's metadata is nil", first("openpi", nil), "infer.ok"},
		{"openpi's metadata has an integer key", first("openpi", wire.Raw("\x81\x01\x02")), ""},
		{"openpi's metadata has an array", first("openpi", wire.Obj("reset", array("f4", []int{2}, floats(1)))), "array.keys"},
		{"a reply is too large", talk(infer, checks.AnswerTooLarge()), "frame.one_reply infer.ok"},
		{"only the first request with no reply is blamed", talk(infer, infer, broken), ""},
		{"the recording ends before a reply", talk(infer), "frame.one_reply infer.ok"},
		{"a close after the last reply", talk(infer, result(rows(1, 7), 1), broken), "frame.one_reply"},
		{"a long text in place of a reply", talk(infer, "first\n"+strings.Repeat("x", 2000)), ""},
		{"a ping gets no msgpack", talk(ask(spec.Ping), garbage), "ping.pong infer.ok"},
		{"a ping gets no reply", talk(ask(spec.Ping), broken), "frame.one_reply infer.ok"},
	})
}

func (s *script) opening(first any) *script {
	s.metadata = first
	return s
}

func TestRepliesOutOfStep(t *testing.T) {
	infer := func(id string) sent { return sent{message: inference("a").With("request_id", id)} }
	reply := func(id string, latency int) wire.Object { return result(rows(1, 7), latency).With("request_id", id) }
	reordered := reply("1", 1).Without("status").With("status", "ok")
	const shown = "frame.one_reply reply.request_id infer.ok"
	expectScenes(t, "out-of-step", []scene{
		{"the metadata comes twice", talk(metadata("pi05", 7), infer("1"), reply("1", 1), &checks.Close{Code: 1000}), shown},
		{"bytes follow a reply", talk(infer("1"), reply("1", 1), garbage), "cache.chunk"},
		{"a pong comes twice", talk(infer("1"), reply("1", 1), ask(spec.Ping), answer("pong"), answer("pong")), ""},
		{"a reply comes again, in place of the next", talk(infer("1"), reply("1", 1), infer("2"), reply("1", 1)), shown},
		{"a reply comes again, packed in another order", talk(infer("1"), reply("1", 1), infer("2"), reordered), ""},
		{"a reply has the id of the request before", talk(infer("1"), reply("1", 1), infer("2"), reply("1", 2)), shown},
		{"a heartbeat comes ahead of a reply", talk(infer("1"), wire.Obj("beat", 1), infer("2"), reply("1", 1)), shown},
		{"two equal requests get equal replies", talk(infer("1"), reply("1", 1), infer("1"), reply("1", 1)), shown},
		{"requests with no id", talk(sent{message: inference("a").Without("request_id")}, reply("", 1), infer("2"), reply("", 1)), shown},
		{"requests are sent ahead of their replies", talk(infer("1"), infer("2"), reply("1", 1), reply("2", 1)), shown},
	})
}

func TestAMalformedFrameAndWhatFollows(t *testing.T) {
	provoked := func(later any, frames ...any) *checks.Report {
		server := policy(wire.Obj(), "prompt", 7)
		sound := server.answer
		server.answer = func(v wire.Value) []any {
			if v.Exists() {
				return sound(v)
			}
			return frames
		}
		server.later = map[int]any{3: later}
		return live(t, server, "", func(o *checks.Options) { o.Deep = true }).Report
	}
	const text, shown = traceback + "FormatError", "error.fatal"
	bad, empty := sent{message: garbage}, wire.Obj()
	expectScenes(t, "malformed-frames", []scene{
		{"without --deep", live(t, policy(empty, "prompt", 7), "", nil).Report, shown},
		{"a binary reply", provoked(empty, empty), shown},
		{"another close code", provoked(empty, text, &checks.Close{Code: 1000}), shown},
		{"no close", provoked(empty, text, time.Hour), shown},
		{"hostcheck cannot see the close", provoked(empty, text, &checks.Failure{Kind: checks.Blocked, Message: "hidden"}), shown},
		{"the server dies", provoked(&checks.Close{Code: 1006}, text), shown},
		{"hostcheck cannot see whether it lives", provoked(&checks.Failure{Kind: checks.Blocked, Message: "hidden"}, text), shown},
		{"a later connection closes after its metadata", recorded(loongforge.OpenPI, socket("main", empty), socket("after-fatal", empty, &checks.Close{Code: 1000})), shown},
		{"a recording ends before the close", talk(bad, text), shown},
		{"a recording ends before the text", talk(bad), shown},
		{"LoongForge answers a reset whose id is a list", talk(ask(spec.Reset, "episode_id", []int{1}), refusal("other")), shown},
		{"LoongForge crashes on an image whose bytes are short", talk(ask(spec.Infer, "images", []any{array("uint8", []int{2}, []byte{1})}, "instructions", []string{"go"}), text), shown},
		{"openpi serves a request with no array", recorded(loongforge.OpenPI, socket("main", empty, sent{wire.Obj("prompt", "go"), "request"}, wire.Obj("actions", rows(2, 7), "server_timing", wire.Obj("infer_ms", 1)))), shown + " infer.ok actions.finite"},
		{"openpi answers it with no actions", recorded(loongforge.OpenPI, socket("main", empty, sent{wire.Obj("prompt", "go"), "request"}, empty)), shown + " infer.ok"},
		{"openpi crashes on an image with str keys", recorded(loongforge.OpenPI, socket("main", empty, sent{wire.Obj("image", wire.Obj("__ndarray__", true)), "request"}, text)), shown},
	})
}
