package loongforge_test

import (
	"slices"
	"testing"

	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
)

func TestEachDialectPacksAsItsOwnPackerDoes(t *testing.T) {
	const marker, dtype, shape, data = "\x84\xc4\x0b__ndarray__\xc3", "\xc4\x05dtype\xa2u1", "\xc4\x05shape\x91\x01", "\xc4\x04data\xc4\x01\x07"
	for dialect, want := range map[spec.Dialect]string{spec.LoongForge: marker + dtype + shape + data, spec.OpenPI: marker + data + dtype + shape} {
		if got := wire.Encode(wire.Msgpack, dialect.Pack("u1", []int{1}, []byte{7})); string(got) != want {
			t.Errorf("%s packs %q, want %q", dialect, got, want)
		}
	}
}

func TestAShapeIsHeldToItsBytes(t *testing.T) {
	const same, unworkable = "the same", "fail: [b'data'] has 8 bytes, from which numpy cannot work out"
	for _, test := range []struct {
		shape      []int
		bytes      int
		lf, openpi string
	}{
		{[]int{2}, 8, "", ""},
		{[]int{2}, 7, "fail: [b'data'] has 7 bytes, but float32 [2] needs 8", same},
		{[]int{2}, 9, "fail: [b'data'] has 9 bytes, but float32 [2] needs 8", "warn: [b'data'] has 9 bytes, and float32 [2] needs only 8"},
		{[]int{0, 3}, 0, "", ""},
		{[]int{3, 0}, 4, "needs 0", "needs only 0"},
		{[]int{-1}, 8, "", ""},
		{[]int{-1}, 0, "", ""},
		{[]int{-1, 2}, 8, "", "fail: [b'shape'][0] is negative"},
		{[]int{-1, 3}, 8, unworkable, "is negative"},
		{[]int{-1, 0}, 8, unworkable, "is negative"},
		{[]int{-1, -1}, 8, "fail: [b'shape'][1] is negative", "fail: [b'shape'][0] is negative"},
		{[]int{1<<31 - 1, 1 << 30, 0}, 0, "", ""},
		{[]int{1 << 31, 1 << 30, 0}, 0, "overflows", same},
		{slices.Repeat([]int{1}, 64), 4, "", ""},
		{slices.Repeat([]int{1}, 65), 4, "must be a list of up to 64 integers", same},
	} {
		if test.openpi == same {
			test.openpi = test.lf
		}
		v := value(array("float32", make([]byte, test.bytes), test.shape...))
		expect(t, &spec.LoongForge.ReviewArrays(v).Layout, test.lf)
		expect(t, &spec.OpenPI.ReviewArrays(v).Layout, test.openpi)
	}
}

func TestArraysOfOneMessageKeepTheirOwnTypes(t *testing.T) {
	four := make([]byte, 4)
	arrays := spec.LoongForge.ReviewArrays(value([]any{array("f4", four, 1), array("u1", four, 4), array("f4", four, 4), array("object", four, 1)}))
	expect(t, &arrays.Layout, "[2][b'data'] has 4 bytes, but float32 [4] needs 16", "so the data is pointers into the sender's memory")
	if arrays.Count != 4 {
		t.Errorf("%d arrays were counted", arrays.Count)
	}
}

func TestAKeyOfTheWrongKindIsNamed(t *testing.T) {
	v := value(obj([]byte("__ndarray__"), true, "dtype", "f4", []byte("data"), []byte{}))
	expect(t, &spec.LoongForge.ReviewArrays(v).Keys, "b'dtype' (it is there as a str key): the decoder raises KeyError", "b'shape': the decoder")
}

func TestAForeignArrayFailsOnlyWhereItIsNeeded(t *testing.T) {
	v := value(obj(
		"before", obj("__ndarray__", true),
		"needed", obj([]byte("nd"), true, []byte("type"), "<f4"),
		"after", obj("__ndarray_class__", true),
		"inside", []any{obj([]byte("nd"), true, []byte("kind"), []byte("O"))}))
	expect(t, &spec.LoongForge.ReviewArrays(v, v.Get("needed"), v.Get("inside")).Keys,
		"warn: before has str keys", "fail: needed is in the nd form", "warn: after holds the bytes of np.save", "fail: inside[0] is a pickled array")
}
