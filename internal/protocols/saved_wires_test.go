package protocols_test

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/gr00t"
	"hostcheck/checks/openvla"
	"hostcheck/checks/vlaeval"
	"hostcheck/contract/decision"
	"hostcheck/contract/wire"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/protocols"
)

// Saved messages are known with no contract named, and each mistake trips its own check alone.
func TestSavedMessagesOfTheWiresWhoseClientSpeaksFirst(t *testing.T) {
	packed := func(v any) []byte { return wire.Encode(wire.Msgpack, v) }
	text := func(v any) []byte { return wire.Encode(wire.JSON, v) }
	step := decision.Float32([]float64{0.1, 0.2, 0.3}, 3)
	chunk := func(last float64) any { return gr00t.Pack(decision.Float32([]float64{0.1, 0.2, 0.3, last}, 1, 2, 2)) }
	action := func(v any) []byte { return packed(vlaeval.Message("action", wire.Obj("actions", v), 1)) }
	state := func(n decision.Numbers) []byte {
		return packed(wire.Obj("endpoint", "get_action", "data", wire.Obj("observation", wire.Obj("state", wire.Obj("arm", gr00t.Pack(n))))))
	}
	floats := openvla.Pack(decision.Float32([]float64{0.1, 0.2, 0.3}, 1, 1, 3))
	for name, c := range map[string]struct {
		data           []byte
		contract, fail string
	}{
		"a pair":            {packed([]any{wire.Obj("arm", chunk(0.4)), wire.Obj()}), "gr00t", ""},
		"flat actions":      {packed(wire.Obj("action.arm", chunk(0.4))), "gr00t", ""},
		"a NaN":             {packed([]any{wire.Obj("arm", chunk(math.NaN())), wire.Obj()}), "gr00t", ".actions.finite"},
		"an error":          {packed(wire.Obj("error", "CUDA out of memory")), "gr00t", ".reply.no_error"},
		"another packing":   {packed([]any{wire.Obj("arm", vlaeval.Pack(step)), wire.Obj()}), "gr00t", ".reply.decodes"},
		"a batched state":   {state(decision.Float32([]float64{0.1, 0.2}, 1, 1, 2)), "gr00t", ""},
		"a bare state":      {state(step), "gr00t", ".request"},
		"a step":            {action(vlaeval.Pack(step)), "vla-eval", ""},
		"a list":            {action(step.Lists()), "vla-eval", ""},
		"msgpack-numpy":     {action(gr00t.Pack(step)), "vla-eval", ".reply.decodes"},
		"no actions":        {action(nil), "vla-eval", ".actions.shape"},
		"an action":         {text(openvla.Pack(step)), "openvla", ""},
		"a list of steps":   {text([]any{openvla.Pack(step), openvla.Pack(step)}), "openvla", ""},
		"a quoted action":   {text(string(text(openvla.Pack(step)))), "openvla", ""},
		"a swallowed error": {text("error"), "openvla", ".reply.no_error"},
		"too few bytes":     {text(openvla.Pack(step).(wire.Object).With("shape", []int{7})), "openvla", ".actions.shape"},
		"a float picture":   {text(wire.Obj("image", floats, "instruction", "lift it")), "openvla", ".request"},
	} {
		result, err := protocols.All.Check([]intake.Input{{Name: "saved", Data: c.data}}, "", checks.DefaultOptions(), "")
		if err != nil {
			t.Fatal(err)
		}
		failed := ""
		for _, check := range result.Report.Checks {
			if check.Status == checks.Fail || check.Status == checks.Warn {
				failed += strings.TrimPrefix(check.ID, c.contract)
			}
		}
		if got := fmt.Sprint(result.Protocol.Name, failed, result.Report.Error); got != c.contract+c.fail {
			t.Errorf("%s: got %s, want %s", name, got, c.contract+c.fail)
		}
	}
}

func TestEveryContractsSoundExampleIsReadAsBase64AndHex(t *testing.T) {
	for _, contract := range protocols.All.Contracts {
		data := contract.Reference.Examples()[0].Data
		for _, text := range []string{base64.StdEncoding.EncodeToString(data), hex.EncodeToString(data)} {
			result, err := protocols.All.Check([]intake.Input{{Name: "paste", Data: []byte(text)}}, contract.Name, checks.DefaultOptions(), "")
			if err != nil {
				t.Fatal(err)
			}
			if !result.Report.OK || result.Report.Summary.Pass == 0 {
				t.Errorf("%s, as %.12s…: %+v, %s", contract.Name, text, result.Report.Summary, result.Report.Error)
			}
		}
	}
}
