package protocols_test

import (
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/gr00t"
	"hostcheck/contract/decision"
	"hostcheck/contract/wire"
	"hostcheck/internal/evidence/intake"
	"hostcheck/internal/protocols"
)

func TestAnActionUnderABinKeyIsNotFound(t *testing.T) {
	chunk := gr00t.Wire.Codec.Pack(decision.Float32([]float64{0.1, 0.2, 0.3, 0.4}, 1, 2, 2))
	for want, key := range map[checks.Status]any{checks.Pass: "arm", checks.Fail: []byte("arm")} {
		reply := wire.Encode(wire.Msgpack, []any{wire.Object{{Key: key, Value: chunk}}, wire.Obj()})
		result, err := protocols.All.Check([]intake.Input{{Name: "reply", Data: reply}}, "gr00t", checks.DefaultOptions(), "")
		if err != nil {
			t.Fatal(err)
		}
		if got := result.Report.Check("gr00t.actions.shape"); got.Status != want {
			t.Errorf("under %#v: %s: %s%s", key, got.Status, got.Message, result.Report.Error)
		}
	}
}
