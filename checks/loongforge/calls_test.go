package loongforge_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"hostcheck/checks"
	"hostcheck/checks/loongforge"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
	"hostcheck/internal/evidence/intake"
)

// expectSaid compares the findings of a check, in order, with a part of each message.
func expectSaid(t *testing.T, report *checks.Report, id string, parts ...string) {
	t.Helper()
	var got []string
	for _, f := range report.Check(id).Findings {
		got = append(got, f.Source+": "+f.Message)
	}
	if !slices.EqualFunc(got, parts, strings.Contains) {
		t.Errorf("%s says %q, want %q", id, got, parts)
	}
}

// lasting judges a recording of inferences that took the given times.
func lasting(times ...time.Duration) *checks.Report {
	at := time.Unix(1e9, 0)
	socket := &checks.Socket{Role: "main", Opened: true, Frames: []*checks.Frame{{At: at, Body: checks.NewBody("metadata", pack(metadata("pi05", 7)))}}}
	for i, took := range times {
		socket.Frames = append(socket.Frames,
			&checks.Frame{Sent: true, At: at, Body: checks.NewBody(fmt.Sprintf("infer %d request", i+1), pack(inference("a")))},
			&checks.Frame{At: at.Add(took), Body: checks.NewBody(fmt.Sprintf("infer %d reply", i+1), pack(result(rows(1, 7), 1.5)))})
		at = at.Add(took + time.Minute)
	}
	return loongforge.Protocol.Report(&checks.Transcript{Contract: "loongforge", Options: checks.DefaultOptions(), Sockets: []*checks.Socket{socket}})
}

func TestTheSlowestCallIsHeldToTheCapAndTheKeepalive(t *testing.T) {
	const id, s = "lf.infer.duration", time.Second
	report := lasting(s, 5*s, 2*s)
	if expect(t, report, statuses{}); report.Check(id).Message != "the slowest of 3 inferences took 5000 ms" {
		t.Errorf("%+v", report.Check(id))
	}
	for _, test := range []struct {
		times []time.Duration
		says  []string
	}{
		{[]time.Duration{5*s + time.Millisecond}, []string{"infer 1 reply: infer 1 took 5.0 s, and 1 of 1 took over 5 s"}},
		{[]time.Duration{s, 9 * s, 6 * s}, []string{"infer 2 reply: infer 2 took 9.0 s, and 2 of 3 took over 5 s"}},
		{[]time.Duration{7 * s, 7 * s}, []string{"infer 1 reply: infer 1 took 7.0 s, and 2 of 2 took over 5 s"}},
		{[]time.Duration{s, 20 * s}, []string{"infer 2 reply: infer 2 took 20.0 s, and 1 of 2 took over 5 s"}},
		{[]time.Duration{s, 20*s + time.Millisecond, s}, []string{"infer 2 took 20.0 s, and this run could not ping", "infer 2 took 20.0 s, and 1 of 3"}},
	} {
		report := lasting(test.times...)
		expect(t, report, statuses{id: warn})
		expectSaid(t, report, id, test.says...)
	}
}

func TestAnUndeclaredWidthIsThatOfTheFirstReply(t *testing.T) {
	for prefix, reply := range map[string]func(width int) wire.Object{
		"lf": func(width int) wire.Object { return result(rows(1, width), 1.5) },
		"openpi": func(width int) wire.Object {
			return wire.Obj("actions", rows(2, width), "server_timing", wire.Obj("infer_ms", 1))
		},
	} {
		id := prefix + ".actions.dim"
		replies := func(second int) []intake.Input {
			return []intake.Input{file("a", reply(7)), file("b", reply(second)), file("c", reply(7))}
		}
		expect(t, judge(t, "", replies(7)...), statuses{})
		for _, width := range []int{6, 8} {
			report := judge(t, "", replies(width)...)
			expect(t, report, statuses{id: warn})
			expectSaid(t, report, id, fmt.Sprintf("is %d wide, and the first reply's was 7", width))
		}
	}
}

func TestADeclaredWidthOutranksTheFirstReply(t *testing.T) {
	report := judge(t, "", file("metadata", metadata("pi05", 7)), file("a", result(rows(1, 8), 1.5)), file("b", result(rows(1, 7), 1.5)))
	expectSaid(t, report, "lf.actions.dim", "is 8 wide, and the metadata's action_dim is 7")
}

func TestAnOptionOfTheOtherDialectIsSaidToBeUnused(t *testing.T) {
	for _, test := range []struct {
		option     string
		tune       func(*checks.Options)
		lf, openpi string
	}{
		{"none", nil, "", ""},
		{"--benchmark", func(o *checks.Options) { o.Benchmark = "libero" }, "", "openpi.option.unused"},
		{"--observation", func(o *checks.Options) { o.Observation = "libero" }, "lf.option.unused", ""},
		{"--request-file", func(o *checks.Options) { o.Request = pack(wire.Obj("prompt", "go")) }, "lf.option.unused", ""},
	} {
		for server, want := range map[*script]string{stepping(metadata("pi05", 7), 4, 7): test.lf, policy(wire.Obj(), "prompt", 7): test.openpi} {
			got := ""
			for _, advice := range wireAdvice(live(t, server, "", test.tune).Report) {
				if got += advice.ID; !strings.Contains(advice.Message, test.option) {
					t.Errorf("%q does not name %s", advice.Message, test.option)
				}
			}
			if got != want {
				t.Errorf("%s got the advice %q, want %q", test.option, got, want)
			}
		}
	}

	// A server that said nothing showed no dialect.
	silent := &checks.Transcript{Contract: "loongforge", Options: checks.DefaultOptions(), Sockets: []*checks.Socket{{Role: "main", Opened: true}}}
	silent.Options.Observation = "libero"
	if advice := loongforge.Protocol.Report(silent).Advice; len(advice) > 0 {
		t.Errorf("%+v", advice)
	}
}

func TestALoneRefusalAsksForItsRequest(t *testing.T) {
	const asks, needs = `a request was refused with "no": add its frame, to see whether it was valid`, "needs the reply to an inference"
	saved := func(kind string) intake.Input { return file("refusal", refusal(kind)) }
	for i, test := range []struct {
		inputs []intake.Input
		says   string
	}{
		{[]intake.Input{saved("inference_result")}, asks},
		{[]intake.Input{saved("inference_result"), file("served", result(rows(1, 7), 1.5))}, "1 inference got actions"},
		{[]intake.Input{saved("reset")}, needs},
		{[]intake.Input{saved("unknown")}, needs},
		{[]intake.Input{file("accepted", wire.Obj("ok", true, "type", "other"))}, needs},
		{[]intake.Input{file("with no ok", wire.Obj("status", "error", "type", "other"))}, needs},
		{captures(t, "loongforge/generic-01*"), needs},
	} {
		if got := judge(t, "", test.inputs...).Check("lf.infer.ok").Message; got != test.says {
			t.Errorf("case %d says %q, want %q", i, got, test.says)
		}
	}
}

func TestWhenTheClientSpeaksFirstAReplyIsNotTakenForMetadata(t *testing.T) {
	early := func(protocol *checks.Protocol, request any, frames ...*checks.Frame) *checks.Report {
		transcript := recording(protocol.Name)
		transcript.Sockets[0].Frames = append([]*checks.Frame{{Sent: true, Body: checks.NewBody("request", pack(request))}}, frames...)
		return protocol.Report(transcript)
	}
	frame := func(message any) *checks.Frame { return &checks.Frame{Body: checks.NewBody("", pack(message))} }
	served, crash := frame(result(rows(1, 7), 1.5)), &checks.Frame{Text: true, Body: checks.NewBody("crash", []byte(traceback+"RuntimeError"))}

	report := early(loongforge.Protocol, inference("a"), frame(metadata("pi05", 7)), served)
	expect(t, report, statuses{})
	expectPasses(t, report, "lf.metadata.first", "lf.infer.ok")

	report = early(loongforge.Protocol, inference("a"), served)
	expect(t, report, statuses{"lf.metadata.first": fail})
	expectSaid(t, report, "lf.metadata.first", "the first frame is a reply")

	report = early(loongforge.Protocol, inference("a"), crash)
	expect(t, report, statuses{"lf.metadata.first": fail, "lf.frame.binary": fail})

	report = early(loongforge.OpenPI, wire.Obj("mine", rows(1, 3)), frame(wire.Obj("actions", rows(2, 7), "server_timing", wire.Obj("infer_ms", 1))))
	expect(t, report, statuses{"openpi.metadata.first": fail})
}

func TestTheIDOfACapturedReset(t *testing.T) {
	reset := func(id any) *checks.Report {
		return judge(t, "", file("request", spec.Envelope(spec.Reset, "default", wire.Obj("episode_id", id))))
	}
	for _, id := range []any{"e", 1} {
		expectPasses(t, reset(id), "lf.request.payload")
	}
	for _, id := range []any{nil, "", 0, []string{}, []string{"e"}, wire.Obj("id", "e")} {
		report := reset(id)
		expect(t, report, statuses{"lf.request.payload": fail})
		expectSaid(t, report, "lf.request.payload", "must be a nonempty string")
	}
}

func TestAProbesWarningDoesNotHideTheSameFaultInARunnersCall(t *testing.T) {
	chunk := step(0, "return_action_chunk", true)
	for id, reply := range map[string]any{
		"lf.frame.msgpack":   garbage,
		"lf.array.keys":      result(wire.Obj("__ndarray__", true), 1.5),
		"lf.actions.numeric": result(nil, 1.5),
		"lf.infer.latency":   result(rows(4, 7), "fast"),
	} {
		if got := talk(chunk, reply).Check(id); got.Status != warn {
			t.Errorf("for a probe alone: %+v", got)
		}
		if got := talk(chunk, reply, step(1), reply).Check(id); got.Status != fail {
			t.Errorf("for a runner's call: %+v", got)
		}
	}
}

func TestACallIsTimedOnlyIfBothItsEndsAre(t *testing.T) {
	for _, timed := range []int{1, 2} {
		transcript := recording("loongforge", metadata("pi05", 7), inference("a"), result(rows(1, 7), 1.5))
		transcript.Sockets[0].Frames[timed].At = time.Unix(1e9, 0)
		if got := loongforge.Protocol.Report(transcript).Check("lf.infer.duration"); got.SkipReason != checks.SkipNoEvidence {
			t.Errorf("%+v", got)
		}
	}
}
