package wire_test

import (
	"fmt"
	"slices"
	"testing"

	"hostcheck/contract/wire"
)

func TestEncodeRefusesATypeThatItDoesNotKnow(t *testing.T) {
	for _, format := range []wire.Format{wire.JSON, wire.Msgpack} {
		for _, value := range []any{uint8(1), []any{uint8(1), 2}, wire.Obj("a", uint8(1), "b", 2), wire.Obj(uint8(1), 2)} {
			func() {
				defer func() {
					if got := fmt.Sprint(recover()); got != "wire: cannot encode a uint8" {
						t.Errorf("%v in %v: got %s", value, format, got)
					}
				}()
				wire.Encode(format, value)
			}()
		}
	}
}

func TestChangingAnObjectKeepsItsOrderAndTheOriginal(t *testing.T) {
	object := wire.Obj("a", 1, 7, 2, "", 3)
	if got := object.With("a", 0).Without(""); !slices.Equal(got, wire.Obj("a", 0, 7, 2)) || object[0].Value != 1 {
		t.Errorf("got %v from %v", got, object)
	}
}
