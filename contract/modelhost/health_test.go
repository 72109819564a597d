package modelhost

import (
	"testing"

	"hostcheck/contract/wire"
)

func TestNoEditsKeepsTheFindings(t *testing.T) {
	doc, err := wire.Parse(wire.JSON, []byte(`{"horizon_s": "5"}`))
	if err != nil {
		t.Fatal(err)
	}
	for _, noEdits := range []bool{false, true} {
		if list := ReviewHealth(doc, Setting{ReplanEvery: 5, NoEdits: noEdits}).Horizon.List; len(list) != 1 || (list[0].Edit == nil) != noEdits {
			t.Errorf("with NoEdits %v, got %+v", noEdits, list)
		}
	}
}
