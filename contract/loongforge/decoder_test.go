package loongforge_test

import (
	"encoding/hex"
	"math"
	"strings"
	"testing"

	"hostcheck/contract"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
)

func replyWith(t *testing.T, extra any) wire.Value {
	t.Helper()
	v, err := wire.Parse(wire.Msgpack, wire.Encode(wire.Msgpack, wire.Obj("extra", extra)))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// The expected values here are those of openpi-client 0.1.2, with msgpack 1.2.4 and numpy 2.4.6.

func TestWhichScalarsTheDecoderTakes(t *testing.T) {
	marked := wire.Obj([]byte("__npgeneric__"), true)
	scalar := func(dtype, data any) wire.Object {
		return append(wire.Obj([]byte("dtype"), dtype, []byte("data"), data), marked...)
	}
	for raises, scalars := range map[bool][]wire.Object{
		false: {
			scalar("<f4", 0.5), scalar("<f8", math.NaN()), scalar("<f4", nil), scalar("<f4", "1.5"), scalar(nil, 1), scalar([]byte("<f4"), 1),
			scalar("|b1", "x"), scalar("|u1", 255), scalar("|u1", 1.5), scalar("|i1", -128), scalar("<i8", int64(math.MaxInt64)),
			scalar("<U3", "abc"), scalar("<U0", ""), scalar("O", 1), scalar("<i4", []int{1, 2}), scalar("<i4", true),
		},
		true: {
			scalar("<f4", 1)[1:], append(scalar("<f4", 1)[:1], marked...), scalar("bfloat16", 1), scalar(5, 1), scalar("", 1),
			scalar("<f4", "x"), scalar("<f4", []byte{0, 0, 0x80, 0x3f}), scalar("<f4", wire.Obj()),
			scalar("|u1", 256), scalar("|u1", -1), scalar("|i1", 128), scalar("<i4", nil), scalar("<i4", math.NaN()), scalar("<i4", "1.5"),
		},
	} {
		for _, s := range scalars {
			v := replyWith(t, []any{s})
			if arrays := spec.OpenPI.ReviewArrays(v); (arrays.Keys.Failed() || arrays.Layout.Failed()) != raises {
				t.Errorf("%s: raises should be %v", v, raises)
			}
			if arrays := spec.LoongForge.ReviewArrays(v); arrays.Keys.Count()+arrays.Layout.Count() > 0 {
				t.Errorf("%s is only a map to LoongForge", v)
			}
		}
	}
}

func TestWhichExtsPythonRefuses(t *testing.T) {
	for text, refused := range map[string]bool{
		"d40500": false, "c70005": false, "d47f00": false, "d6ff00000000": false,
		"d7ffee6b27fc00000000": false, "c70cff3b9ac9ff0000000000000000": false,
		"d7ffee6b280000000000": true, "c70cff3b9aca000000000000000000": true,
		"d4ff00": true, "c700ff": true, "d4fe00": true, "d48000": true,
	} {
		raw, _ := hex.DecodeString(text)
		var fs contract.Findings
		if spec.ReviewExts(&fs, replyWith(t, []any{wire.Raw(raw)})); fs.Failed() != refused {
			t.Errorf("%s: refused should be %v", text, refused)
		}
	}
}

func TestWhatStopsTheChunkBroker(t *testing.T) {
	bytesOf := func(size int, shape ...int) wire.Object { return spec.OpenPI.Pack("|u1", shape, make([]byte, size)) }
	for _, test := range []struct {
		extra any
		says  string
	}{
		{bytesOf(10, 10), ""},
		{bytesOf(28, 14, 2), ""},
		{[]int{1, 2}, ""},
		{wire.Obj([]byte("__npgeneric__"), true, []byte("dtype"), "<f4", []byte("data"), 1), ""},
		{bytesOf(9, 9), "extra has 9 rows, and actions has 10"},
		{bytesOf(10, 1, 10), "extra has 1 row,"},
		{bytesOf(1, []int{}...), "extra is an array with no axis"},
		{wire.Obj("deep", []any{bytesOf(0, 0)}), "extra.deep[0] has 0 rows"},
		{wire.Obj("a", 1, []byte("b"), 2), "extra has both str and bin keys"},
	} {
		var fs contract.Findings
		spec.ReviewBroker(&fs, replyWith(t, test.extra), 10)
		if (fs.Count() > 0) != (test.says != "") || fs.Failed() || fs.Count() > 0 && !strings.HasPrefix(fs.List[0].Message, test.says) {
			t.Errorf("want %q, got %+v", test.says, fs.List)
		}
	}
}
