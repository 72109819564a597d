package ndarray

import (
	"strconv"
	"strings"
)

// types lists numpy's types of a fixed size: the kind and size in bytes, the
// name, and the other spellings that 64-bit Linux has. The plain numbers come first.
var types = [...]struct{ code, name, others string }{
	{"f4", "float32", "f single"},
	{"f8", "float64", "d double float"},
	{"f2", "float16", "e half"},
	{"b1", "bool", "? bool_"},
	{"u1", "uint8", "B ubyte"},
	{"u2", "uint16", "H ushort"},
	{"u4", "uint32", "I uintc"},
	{"u8", "uint64", "L Q P N uint ulong ulonglong uintp"},
	{"i1", "int8", "b byte"},
	{"i2", "int16", "h short"},
	{"i4", "int32", "i intc"},
	{"i8", "int64", "l q p n int int_ long longlong intp"},
	{"f16", "float128", "g longdouble"},
	{"c8", "complex64", "F csingle"},
	{"c16", "complex128", "D complex cdouble"},
	{"c32", "complex256", "G clongdouble"},
	{"O8", "object", "O object_"},
}

const plainTypes = 12

// Typed is an array that has only a type, given in any of numpy's spellings.
func Typed(dtype string) Array {
	a := Array{DType: dtype}
	a.nameType()
	return a
}

// splitOrder parts a type string from its byte order, which may be absent.
func splitOrder(dtype string) (order, rest string) {
	if dtype != "" && strings.Contains("<>|=", dtype[:1]) {
		return dtype[:1], dtype[1:]
	}
	return "", dtype
}

// nameType replaces any spelling of a type with its name. A byte order may
// precede a code or a letter, and not a name.
func (a *Array) nameType() {
	order, rest := splitOrder(a.DType)
	for _, t := range types {
		known := rest == t.code
		for other := range strings.FieldsSeq(t.others) {
			known = known || other == rest && (order == "" || len(rest) == 1)
		}
		if known {
			a.DType, a.bigEndian = t.name, order == ">"
			return
		}
	}
}

// plain gives the kind and size of a type whose items are numbers that Reader reads.
func (a Array) plain() (kind byte, size int, ok bool) {
	for _, t := range types[:plainTypes] {
		if t.name == a.DType {
			return t.code[0], int(t.code[1] - '0'), true
		}
	}
	return 0, 0, false
}

// ItemSize is the bytes of one item, or 0 if numpy cannot read the type from bytes.
func (a Array) ItemSize() int {
	for _, t := range types[:len(types)-1] {
		if t.name == a.DType {
			size, _ := strconv.Atoi(t.code[1:])
			return size
		}
	}
	_, rest := splitOrder(a.DType)
	switch unitless, _, _ := strings.Cut(rest, "["); unitless {
	case "M8", "m8", "datetime64", "timedelta64":
		return 8
	case "":
		return 0
	}
	length, _ := strconv.ParseUint(rest[1:], 10, 24)
	switch rest[0] {
	case 'S', 'V':
		return int(length)
	case 'U':
		return 4 * int(length)
	}
	return 0
}
