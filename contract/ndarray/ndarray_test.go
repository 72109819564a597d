package ndarray_test

import (
	"math"
	"slices"
	"testing"

	"hostcheck/contract/ndarray"
	"hostcheck/contract/wire"
)

func read(t *testing.T, message wire.Object) ndarray.Array {
	t.Helper()
	v, err := wire.Parse(wire.Msgpack, wire.Encode(wire.Msgpack, message))
	a, packed := ndarray.Read(v)
	if err != nil || !packed {
		t.Fatalf("%v is no array: %v", message, err)
	}
	return a
}

func marked(dtype, data string) wire.Object {
	return wire.Obj([]byte("__ndarray__"), true, []byte("dtype"), dtype, []byte("shape"), []int{1}, []byte("data"), []byte(data))
}

func TestNumbers(t *testing.T) {
	for _, test := range []struct {
		dtype, data, name string
		want              float64
	}{
		{"float32", "\x00\x00\xc0\x3f", "float32", 1.5},
		{">f4", "\x3f\xc0\x00\x00", "float32", 1.5},
		{"double", "\x00\x00\x00\x00\x00\x00\xf8\xbf", "float64", -1.5},
		{"<e", "\x00\xbe", "float16", -1.5},
		{"float16", "\x01\x00", "float16", 0x1p-24},
		{"float16", "\x00\x7c", "float16", math.Inf(1)},
		{"|u1", "\xff", "uint8", 255},
		{"b", "\xff", "int8", -1},
		{">i2", "\xff\xfe", "int16", -2},
		{"?", "\x01", "bool", 1},
	} {
		a := read(t, marked(test.dtype, test.data))
		if count, at, ok := a.Reader(); !ok || count != 1 || at(0) != test.want || a.DType != test.name || a.ItemSize() != len(test.data) {
			t.Errorf("%s: %+v", test.dtype, a)
		}
	}
}

func TestTypesThatAreNoPlainNumbers(t *testing.T) {
	for dtype, size := range map[string]int{
		"<c8": 8, "<U3": 12, "|S5": 5, "<M8[ns]": 8, "float128": 16,
		"bfloat16": 0, "object": 0, "|O": 0, "": 0, "<": 0, "i3": 0, "Float32": 0, "<float32": 0, "torch.float32": 0,
	} {
		a := read(t, marked(dtype, "12345678"))
		if _, _, ok := a.Reader(); ok || a.ItemSize() != size {
			t.Errorf("%q has items of %d bytes, want %d", dtype, a.ItemSize(), size)
		}
	}
}

func TestOtherCodecs(t *testing.T) {
	header := "{'descr': '<f4', 'fortran_order': False, 'shape': (1, 1), }\n"
	npy := read(t, wire.Obj("__ndarray_class__", true, "as_npy", []byte("\x93NUMPY\x01\x00"+string(rune(len(header)))+"\x00"+header+"\x00\x00\xc0\x3f")))
	if _, at, ok := npy.Reader(); npy.String() != "float32 [1,1]" || !ok || at(0) != 1.5 {
		t.Errorf("%+v", npy)
	}
	pickled := read(t, wire.Obj("nd", true, "type", []any{}, "kind", []byte("O"), "shape", []int{1}, "data", []byte("\x80\x04N.")))
	if _, _, ok := pickled.Reader(); ok || pickled.DType != "object" {
		t.Errorf("%+v", pickled)
	}
}

func TestAShapePastNumpysRankIsCutAndStillTooLong(t *testing.T) {
	for sent, want := range map[int]int{0: 0, 1: 1, 64: 64, 65: 65, 66: 65, 1000: 65} {
		a := read(t, wire.Obj("__ndarray__", true, "dtype", "uint8", "shape", slices.Repeat([]int{1}, sent), "data", []byte{1}))
		if !slices.Equal(a.Shape, slices.Repeat([]int64{1}, want)) {
			t.Errorf("%d sizes were read as %v, want %d", sent, a.Shape, want)
		}
	}
}
