package decision

import (
	"fmt"
	"math"
	"testing"

	"hostcheck/contract/wire"
)

func pack(n Numbers) wire.Object {
	return wire.Obj([]byte("__ndarray__"), true, []byte("data"), n.Data, []byte("dtype"), n.DType, []byte("shape"), n.Sizes())
}

func parse(t *testing.T, value any) (wire.Value, []byte) {
	t.Helper()
	data := wire.Encode(wire.Msgpack, value)
	v, err := wire.Parse(wire.Msgpack, data)
	if err != nil {
		t.Fatal(err)
	}
	return v, data
}

func TestEveryFormOfABlockGivesTheSameNumbersAndPointsAtTheirBytes(t *testing.T) {
	first, second := []float64{1, 2, 3}, []float64{4, math.Inf(1), 6}
	for name, value := range map[string]any{
		"lists":       []any{first, second},
		"packed":      pack(Float32(append(first, second...), 2, 3)),
		"packed rows": []any{pack(Float64(first, 3)), pack(Float64(second, 3))},
	} {
		v, data := parse(t, value)
		n, isBlock := ReadNumbers(v)
		if got := fmt.Sprint(n, n.Table(9, 2)); !isBlock || got != "[2,3] [[1 2] [4 +Inf]]" {
			t.Errorf("%s: got %s", name, got)
		}
		found := n.NotFinite(math.MaxFloat64)
		raw := fmt.Sprintf("%x", data[found.First.Span.Offset:found.First.Span.End()])
		want := map[string]string{"lists": "cb7ff0000000000000", "packed": "0000807f", "packed rows": "000000000000f07f"}[name]
		if found.Count != 1 || found.Total != 6 || found.Row != 1 || found.Column != 1 || raw != want {
			t.Errorf("%s: got %+v, at %s", name, found, raw)
		}
	}
}

func TestWhatIsNoBlockIsNotRead(t *testing.T) {
	for _, value := range []any{nil, "1", []any{[]float64{1}, []float64{1, 2}}, []any{1, nil}, pack(Uint8([]byte{1}, 2)), wire.Obj("x", 1)} {
		v, _ := parse(t, value)
		if n, isBlock := ReadNumbers(v); isBlock {
			t.Errorf("%v is read as %s", value, n)
		}
	}
}

func TestAnObservationIsSortedByWhatItHolds(t *testing.T) {
	picture := pack(Uint8(make([]byte, 16*16*3), 16, 16, 3))
	v, _ := parse(t, wire.Obj(
		"front", picture,
		"images", wire.Obj("cam_high", picture),
		"views", []any{picture, []byte("\x89PNG....")},
		"state", []float64{1, 2},
		"rotations", pack(Float32(make([]float64, 16*9), 16, 3, 3)),
		"camera_pose", pack(Float32(make([]float64, 32), 2, 4, 4)),
		"prompt", "pick",
		"step", 3,
		"nothing", nil,
	))
	o := ReadObservation(v)
	if len(o.Vectors) != 4 {
		t.Errorf("%d vectors", len(o.Vectors))
	}
	o = ReadObservation(v, "step")
	const want = "[front images.cam_high views.0 views.1 state rotations camera_pose prompt]"
	if got := fmt.Sprint(o.Keys()); got != want || len(o.Images) != 4 || o.Images[3].File == nil || o.Texts[0].Text != "pick" {
		t.Errorf("got %s, with %d images", got, len(o.Images))
	}
}
