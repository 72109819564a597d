package ndarray_test

import (
	"slices"
	"strings"
	"testing"

	"hostcheck/contract/ndarray"
	"hostcheck/contract/wire"
)

func TestItemsAreWrittenExactly(t *testing.T) {
	for _, c := range []struct{ dtype, data, want string }{
		{"<i8", "\x01\x00\x00\x00\x00\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x80", "1 -9223372036854775807"},
		{">u8", "\x00\x00\x00\x00\x00\x00\x00\x01\xff\xff\xff\xff\xff\xff\xff\xff", "1 18446744073709551615"},
		{">f8", "\x3f\xb9\x99\x99\x99\x99\x99\x9a\x3f\xb9\x99\x99\xa0\x00\x00\x00", "0.1 0.10000000149011612"},
		{">f4", "\x3d\xcc\xcc\xcd\xbf\xc0\x00\x00", "0.1 -1.5"},
		{">f2", "\x82\x00\x7b\xff", "-3.0517578e-05 65504"},
		{">f2", "\xfc\x00\x7c\x01", "-Inf NaN"},
		{"<i2", "\x00\x80\x01\x00", "-32768 1"},
		{"<c8", strings.Repeat("\x00", 16), " "},
	} {
		a := read(t, marked(c.dtype, c.data))
		a.Shape = []int64{2}
		if got := a.Text(0) + " " + a.Text(1); got != c.want || a.Text(-1)+a.Text(2) != "" {
			t.Errorf("%s: got %q, want %q", c.dtype, got, c.want)
		}
	}
}

func TestTheDataMustFillTheShape(t *testing.T) {
	for _, c := range []struct {
		shape        []int64
		bytes, count int // count is -1 if it cannot be read
	}{
		{nil, 2, 1}, {[]int64{2, 3}, 12, 6}, {[]int64{0, 3}, 0, 0}, {[]int64{2, 3}, 11, -1}, {[]int64{2, 3}, 14, -1}, {[]int64{-1, -1}, 2, -1},
	} {
		count, _, ok := ndarray.Array{DType: "int16", Shape: c.shape, Data: make([]byte, c.bytes)}.Reader()
		if ok != (c.count >= 0) || count != max(c.count, 0) {
			t.Errorf("%v in %d bytes: got %d, %v", c.shape, c.bytes, count, ok)
		}
	}
}

func TestAnNpyFileIsReadAsFarAsItGoes(t *testing.T) {
	const header = "{'descr': '|u1', 'fortran_order': False, 'shape': (2,), }"
	file := "\x93NUMPY\x01\x00" + string(rune(len(header))) + "\x00" + header + "ab"
	for sent, want := range map[string]string{
		file: "uint8 [2] ab",
		strings.Replace(file, "False", "True ", 1): "uint8 [2] ",
		strings.Replace(file, "NUMPY", "OTHER", 1): `"" [] `,
		file[:26]: "uint8 [] ",
		file[:10]: `"" [] `,
		file[:9]:  `"" [] `,
	} {
		a := read(t, wire.Obj("__ndarray_class__", true, "as_npy", []byte(sent)))
		if got := a.String() + " " + string(a.Data); got != want {
			t.Errorf("%q: got %q, want %q", sent, got, want)
		}
	}
}

func TestOnlyMsgpackNumpyNamesObjectsByKind(t *testing.T) {
	var got []string
	for _, message := range []wire.Object{wire.Obj("nd", true, "type", "<f4", "kind", ""), marked("<f4", "").With("kind", "O")} {
		got = append(got, read(t, message).DType)
	}
	if !slices.Equal(got, []string{"float32", "float32"}) {
		t.Errorf("got %q", got)
	}
}
