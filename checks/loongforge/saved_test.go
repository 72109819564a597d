package loongforge_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/loongforge"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
	"hostcheck/internal/evidence/intake"
)

func TestEveryCaptureAlone(t *testing.T) {
	for _, dialect := range []string{"loongforge", "openpi"} {
		for _, input := range captures(t, dialect+"/*") {
			t.Run(dialect+"/"+input.Name, func(t *testing.T) {
				has := func(words ...string) bool {
					return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(input.Name, word) })
				}
				want, contract := statuses{}, dialect
				switch {
				case has(".txt") && dialect == "openpi":
					want = statuses{"openpi.frame.binary": fail}
				case has(".txt"):
					want = statuses{"lf.frame.binary": fail}
				case has("envelope-ping"):
					contract = "loongforge"
				case has("-00-metadata"):
					want = statuses{"lf.metadata.weights": warn}
				case has("missing-key.request"):
					want = statuses{"openpi.request.observation": warn}
				case has("missing-args.request", "no-id.request", "unknown-type.request", "mismatch.request", "fatal.request"):
					want = statuses{"lf.request.payload": fail}
				}
				report := judge(t, "", input)
				if expect(t, report, want); !strings.HasPrefix(report.Contract, contract) {
					t.Errorf("read as %s", report.Contract)
				}
				if report.Summary.Skipped == len(report.Checks) {
					t.Error("nothing was judged")
				}
			})
		}
	}
}

func TestCapturesTogether(t *testing.T) {
	const weights, request = "lf.metadata.weights", "lf.request.payload"
	for _, test := range []struct {
		files  string
		want   statuses
		passes string
	}{
		{"loongforge/generic-0* loongforge/generic-1[01]*", statuses{weights: warn},
			"lf.cache.cycle lf.cache.reset lf.cache.disable lf.cache.chunk lf.infer.alias lf.ping.pong lf.reply.request_id lf.request.payload"},
		{"loongforge/generic-1[24567]*", statuses{request: warn}, "lf.error.unknown_type lf.error.version lf.error.bad_payload lf.error.fatal lf.reset.ack lf.frame.binary"},
		{"loongforge/generic-13*", statuses{"lf.infer.ok": fail}, "lf.request.payload lf.reply.error_shape"},
		{"loongforge/mock-*", statuses{weights: warn, request: warn, "lf.cache.disable": warn, "lf.cache.chunk": warn}, "lf.cache.cycle lf.error.fatal"},
		{"loongforge/generic-0* loongforge/mock-0[0-4]*", statuses{weights: warn}, "lf.cache.cycle lf.cache.chunk"},
		{"loongforge/generic-0[0248]*", statuses{weights: warn}, "lf.infer.ok"}, // gaps prove nothing about the cache
		{"loongforge/generic-*.request.* loongforge/generic-0*.reply.*", statuses{request: fail}, "lf.cache.cycle lf.reply.request_id"},
		{"openpi/00-metadata.msgpack openpi/0[123]*", statuses{}, "openpi.actions.dim openpi.request.observation openpi.infer.timing"},
		{"openpi/04*", statuses{"openpi.request.observation": warn, "request.raised": fail}, "openpi.error.fatal"},
		{"openpi/*", statuses{"openpi.request.observation": warn, "request.raised": fail}, "openpi.error.fatal openpi.frame.binary openpi.infer.ok"},
	} {
		t.Run(test.files, func(t *testing.T) {
			report := judge(t, "", captures(t, strings.Fields(test.files)...)...)
			expect(t, report, test.want)
			expectPasses(t, report, strings.Fields(test.passes)...)
		})
	}
}

func TestFramesWithUnrelatedNamesPairInOrder(t *testing.T) {
	var inputs []intake.Input
	for step := 2; step <= 8; step++ {
		inputs = append(inputs, captures(t, fmt.Sprintf("loongforge/generic-0%d*request*", step), fmt.Sprintf("loongforge/generic-0%d*reply*", step))...)
	}
	for i := range inputs {
		inputs[i].Name = fmt.Sprintf("frame%d.bin", i)
	}
	report := judge(t, "", inputs...)
	expect(t, report, statuses{})
	expectPasses(t, report, "lf.reply.request_id", "lf.cache.cycle", "lf.cache.chunk")

	// A request whose reply is missing is not given the next one's.
	expect(t, judge(t, "", captures(t, "loongforge/generic-03*request*", "loongforge/generic-15*reply*")...), statuses{})
}

func TestATracebackShowsItsLastLineFirst(t *testing.T) {
	input := captures(t, "loongforge/mock-10-fatal.reply.txt")[0]
	f := judge(t, "", input).Check("lf.frame.binary").Findings[0]
	const last = "AttributeError: 'NoneType' object has no attribute 'get'"
	if !strings.HasPrefix(f.Message, `"`+last) || string(input.Data[f.Offset:f.End()]) != last {
		t.Errorf("%+v", f)
	}
}

func floats(numbers ...float32) []byte {
	var data []byte
	for _, number := range numbers {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(number))
	}
	return data
}

func result(actions any, latency any) wire.Object {
	return wire.Obj("status", "ok", "ok", true, "type", "inference_result", "request_id", "default", "data", wire.Obj("actions", actions, "inference_latency_ms", latency))
}

func array(dtype string, shape any, data any) wire.Object {
	return wire.Obj([]byte("__ndarray__"), true, []byte("dtype"), dtype, []byte("shape"), shape, []byte("data"), data)
}

// The outcomes are those of the upstream decoders on numpy 2.4.
func TestArraysAreReadAsEachDecoderReadsThem(t *testing.T) {
	six := floats(1, 2, 3, 4, 5, 6)
	pickle := []byte("\x80\x04\x95cos\nsystem.")
	for _, test := range []struct {
		name       string
		actions    any
		lf, openpi string // "check status", or "" for no finding
		says       string
	}{
		{"type string", array("<f4", []int{1, 6}, six), "", "", ""},
		{"letter", array("f", []int{1, 6}, six), "", "", ""},
		{"big-endian", array(">f4", []int{1, 6}, six), "", "", ""},
		{"open size", array("float32", []int{1, -1}, six), "", "array.layout fail", "negative"},
		{"two open sizes", array("float32", []int{-1, -1}, six), "array.layout fail", "array.layout fail", "negative"},
		{"open size that does not divide", array("float32", []int{4, -1}, six), "array.layout fail", "array.layout fail", "negative"},
		{"surplus bytes", array("float32", []int{1, 5}, six), "array.layout fail", "array.layout warn", "24 bytes"},
		{"too few bytes", array("float32", []int{1, 7}, six), "array.layout fail", "array.layout fail", "needs 28"},
		{"overflow", array("float32", []int{1 << 31, 1 << 31, 4}, []byte{}), "array.layout fail", "array.layout fail", "overflows"},
		{"size past int64", array("float32", []any{wire.Raw("\xcf\xff\xff\xff\xff\xff\xff\xff\xff")}, six), "array.layout fail", "array.layout fail", "overflows"},
		{"float size", array("float32", []float64{1, 6}, six), "array.layout fail", "array.layout fail", "integers"},
		{"order before a name", array("<float32", []int{1, 6}, six), "array.layout fail", "array.layout fail", "no dtype"},
		{"data as str", array("float32", []int{1, 1}, "AAAA"), "array.layout fail", "array.layout fail", "must be bin"},
		{"objects", array("object", []int{1}, pickle), "array.layout fail", "array.layout fail", "pickle"},
		{"bare pickle", pickle, "actions.numeric fail", "actions.numeric fail", "pickle"},
		{"strings", array("<U1", []int{1, 6}, six), "actions.numeric fail", "actions.numeric fail", "real numbers"},
		{"no shape", array("float32", 0, six)[:2], "array.keys fail", "array.keys fail", "b'shape'"},
		{"rank 0", array("float32", []int{}, six[:4]), "actions.numeric fail", "actions.numeric fail", "single number"},
		{"rank 1", array("float32", []int{6}, six), "actions.shape warn", "actions.shape fail", "[6]"},
		{"integers", array("int32", []int{1, 6}, six), "actions.dtype warn", "", "int32"},
		{"ragged", []any{[]int{1, 2}, []int{1}}, "actions.numeric fail", "actions.numeric fail", "ragged"},
		{"nil", nil, "actions.numeric fail", "actions.numeric fail", "null"},
		{"list of rows", []any{array("float32", []int{6}, six)}, "actions.dtype warn", "actions.shape fail", "list"},
		{"infinity", array("float32", []int{1, 2}, floats(0, float32(math.Inf(-1)))), "actions.finite fail", "actions.finite fail", "column 1"},
	} {
		replies := map[string]wire.Object{"lf": result(test.actions, 1.5), "openpi": wire.Obj("actions", test.actions, "server_timing", wire.Obj("infer_ms", 1))}
		for prefix, outcome := range map[string]string{"lf": test.lf, "openpi": test.openpi} {
			t.Run(prefix+"/"+test.name, func(t *testing.T) {
				report, want := judge(t, "", file("reply", replies[prefix])), statuses{}
				if id, status, found := strings.Cut(outcome, " "); found {
					want[prefix+"."+id] = checks.Status(status)
					if message := report.Check(prefix + "." + id).Message; !strings.Contains(message, test.says) {
						t.Errorf("%q does not say %q", message, test.says)
					}
				} else {
					expectPasses(t, report, prefix+".actions.finite")
				}
				expect(t, report, want)
			})
		}
	}
}

func TestANonFiniteNumberIsLocatedInItsBytes(t *testing.T) {
	nan := floats(float32(math.NaN()))
	input := file("reply", result(array("float32", []int{2, 2}, slices.Concat(floats(1, 2, 3), nan)), nil))
	if f := judge(t, "", input).Check("lf.actions.finite").Findings[0]; !slices.Equal(input.Data[f.Offset:f.End()], nan) || !strings.Contains(f.Message, "row 1, column 1") {
		t.Errorf("%+v", f)
	}
	expect(t, judge(t, "", file("reply", result([]any{[]float64{1e39}}, nil))), statuses{"lf.actions.finite": fail, "lf.actions.dtype": warn})
}

func metadata(model string, width int) wire.Object {
	return wire.Obj("protocol_version", "1.0", "model_type", model, "action_dim", width, "action_horizon", 4)
}

func TestRotationsAreReadInTheBenchmarksLayout(t *testing.T) {
	concatenated, interleaved := []float32{1, 0, 0, 0, 1, 0}, []float32{1, 0, 0, 1, 0, 0}
	for _, test := range []struct {
		first, second []float32
		failsOn       string
	}{
		{concatenated, concatenated, "calvin simplerenv robotwin"},
		{interleaved, interleaved, "libero maniskill"},
		{interleaved, make([]float32, 6), "libero maniskill robotwin"},
	} {
		row := floats(slices.Concat(make([]float32, 3), test.first, make([]float32, 4), test.second, make([]float32, 1))...)
		for _, benchmark := range []string{"", "libero", "calvin", "simplerenv", "maniskill", "robotwin"} {
			want := statuses{}
			if slices.Contains(strings.Fields(test.failsOn), benchmark) {
				want["lf.actions.rot6d"] = fail
			}
			expect(t, judge(t, benchmark, file("metadata", metadata("xvla", 20)), file("reply", result(array("float32", []int{1, 20}, row), 1))), want)
		}
	}
}

func TestModelsAgainstBenchmarks(t *testing.T) {
	outcomes := map[rune]statuses{
		'.': {}, 'f': {"lf.compat.decoder": warn}, 'F': {"lf.compat.decoder": fail}, 'W': {"lf.compat.width": fail}, 'I': {"lf.compat.inputs": fail},
		'v': {"lf.compat.inputs": fail, "lf.compat.decoder": warn}, 'm': {"lf.compat.width": warn, "lf.compat.decoder": fail},
		'x': {"lf.compat.width": fail, "lf.compat.decoder": warn},
	}
	for _, test := range []struct {
		model string
		width int
		row   string // LIBERO, CALVIN, SimplerEnv, ManiSkill, RoboTwin
	}{
		{"pi05", 7, ".ff.W"}, {"pi05", 14, ".Fm.."}, {"pi05", 6, "WxxWW"},
		{"xvla", 20, "....."}, {"xvla", 10, "....W"}, {"xvla", 9, "WWWWW"},
		{"gr00tn1d6", 7, ".f..I"}, {"Gr00tN1d6", 7, ".f..I"}, {"lingbot_va", 7, ".fvIW"},
		{"mine", 7, ".ff.W"}, {"mine", 20, "....."}, {"mine", 8, ".fx.W"},
	} {
		for i, benchmark := range []string{"LIBERO", "calvin", "SimplerEnv", "maniskill", "robotwin"} {
			t.Run(fmt.Sprint(test.model, test.width, benchmark), func(t *testing.T) {
				expect(t, judge(t, benchmark, file("metadata", metadata(test.model, test.width))), outcomes[rune(test.row[i])])
			})
		}
	}
}

func TestCapturedRequests(t *testing.T) {
	image := array("uint8", []int{1, 1, 3}, []byte{1, 2, 3})
	sound := wire.Obj("images", []any{image}, "instructions", []string{"go"}, "state", nil, "episode_id", "e", "episode_step", 0, "unknown", 1)
	expectPasses(t, judge(t, "", file("flat", sound)), "lf.request.payload")
	for says, payload := range map[string]wire.Object{
		"collides":    sound.With("action_dim", 7),
		"one string":  sound.With("instructions", "go"),
		"uint8":       sound.With("images", []any{array("uint8", []int{1, 1, 1, 3}, []byte{1, 2, 3})}),
		"rank 1":      sound.With("state", []float64{1}),
		"str keys":    sound.With("images", []any{wire.Obj("__ndarray__", true)}),
		"needs 6":     sound.With("images", []any{array("uint8", []int{1, 2, 3}, []byte{1, 2, 3})}),
		"instruction": sound.Without("instructions").With("instruction", "go"),
	} {
		report := judge(t, "", file("request", spec.Envelope(spec.Infer, "default", payload)))
		if expect(t, report, statuses{"lf.request.payload": fail}); !strings.Contains(report.Check("lf.request.payload").Message, says) {
			t.Errorf("the message does not say %q", says)
		}
	}
}

func TestJSONShowsValuesAndNotWireTypes(t *testing.T) {
	report := judge(t, "", intake.Input{Name: "reply.json", Data: wire.Encode(wire.JSON, result([]any{[]float64{0.5, 1}}, nil))})
	expect(t, report, statuses{})
	expectPasses(t, report, "lf.actions.finite")
	if got := report.Check("lf.actions.dtype"); got.SkipReason != checks.SkipNoEvidence {
		t.Errorf("%+v", got)
	}
}

func TestATruncatedFrameIsStillRecognised(t *testing.T) {
	for pattern, id := range map[string]string{
		"loongforge/generic-03*reply*": "lf.frame.msgpack", "loongforge/generic-00*": "lf.frame.msgpack",
		"loongforge/generic-03*request*": "lf.request.payload", "openpi/01*reply*": "openpi.frame.msgpack",
	} {
		input := captures(t, pattern)[0]
		input.Data = input.Data[:len(input.Data)-5]
		expect(t, judge(t, "", input), statuses{id: fail})
	}
}

func TestBrokenJSONIsLocatedUnderItsOwnContract(t *testing.T) {
	report := judge(t, "", intake.Input{Name: "paste", Data: []byte("{\"protocol_version\": \"1.0\",\n \"action_dim\": 7,}")})
	if expect(t, report, statuses{"lf.frame.msgpack": fail}); report.Check("lf.frame.msgpack").Findings[0].Line != 2 {
		t.Errorf("%+v", report.Check("lf.frame.msgpack"))
	}
}

func TestSavedStarVLAIsJudgedByItsOwnContract(t *testing.T) {
	report := judge(t, "", file("metadata", wire.Obj("env", "starvla_policy_server", "action_chunk_size", 8)))
	if report.Dialect != "starVLA" || report.Contract != "starvla.policy" || report.ExitStatus() != 0 {
		t.Errorf("%+v", report)
	}
}

func TestAWrongBenchmarkIsMisuseOnSavedInput(t *testing.T) {
	if report := judge(t, "libro", captures(t, "loongforge/mock-00*")...); report.ExitStatus() != 2 || !strings.Contains(report.Error, "--benchmark") {
		t.Errorf("%+v", report)
	}
}

func TestARecordedSocketIsAdoptedByItsDialect(t *testing.T) {
	for protocol, files := range map[*checks.Protocol][]string{
		loongforge.Protocol: {"loongforge/generic-00*", "loongforge/generic-03*request*", "loongforge/generic-03*reply*", "loongforge/generic-04*request*"},
		loongforge.OpenPI:   {"openpi/00-metadata.*", "openpi/01*request*", "openpi/01*reply*", "openpi/02*request*"},
	} {
		socket := &checks.Socket{Opened: true}
		for _, input := range captures(t, files...) {
			socket.Frames = append(socket.Frames, &checks.Frame{Sent: strings.Contains(input.Name, "request"), Body: checks.NewBody(input.Name, input.Data)})
		}
		chat := &checks.Socket{Opened: true, Frames: []*checks.Frame{{Text: true, Body: checks.NewBody("", []byte(`{"type":"ping"}`))}}}
		transcript := &checks.Transcript{Options: checks.DefaultOptions(), Sockets: []*checks.Socket{chat, socket}}
		for _, p := range []*checks.Protocol{loongforge.Protocol, loongforge.OpenPI} {
			if p.Adopt(transcript) != (p == protocol) || chat.Role != "" {
				t.Errorf("%s adopted wrongly among the frames of %s", p.Name, protocol.Name)
			}
		}
		// The recording ends before the last reply, which is no fault of the server.
		if report := protocol.Report(transcript); !report.OK || report.Checks[3].Status != checks.Pass {
			t.Errorf("%+v", report)
		}
	}
}

func TestThereAre42Checks(t *testing.T) {
	if got := len(loongforge.Protocol.Checks); got != 42 {
		t.Errorf("there are %d", got)
	}
}

func TestWhichSavedFramesArePaired(t *testing.T) {
	ping, pong, refused := ask(spec.Ping).message, answer("pong"), refusal("inference_result")
	cut := pack(inference("a"))
	for _, test := range []struct {
		inputs []intake.Input
		id     string
		read   []string
	}{
		// Names that two requests share decide nothing.
		{[]intake.Input{file("req", ping), file("request", ping), file("reply", pong)}, "lf.ping.pong", []string{"request", "reply"}},
		{[]intake.Input{file("a", ping), file("b", pong.With("type", "other"))}, "lf.ping.pong", []string{"a", "b"}},
		{[]intake.Input{{Name: "a", Data: cut[:len(cut)-1]}, file("b", refused.With("type", "unknown"))}, "lf.reply.envelope", []string{"a", "b"}},
		{[]intake.Input{file("a", ping), file("b", refused)}, "lf.reply.envelope", []string{"b"}},
	} {
		if got := judge(t, "", test.inputs...).Check(test.id).Evidence; !slices.Equal(got, test.read) {
			t.Errorf("%s read %q, want %q", test.id, got, test.read)
		}
	}
}
