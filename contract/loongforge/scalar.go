package loongforge

import (
	"math"
	"strconv"
	"strings"

	"hostcheck/contract/ndarray"
	"hostcheck/contract/wire"
)

const scalarMarker = "__npgeneric__"

// isScalar reports whether openpi's decoder takes a map for a numpy scalar.
func isScalar(v wire.Value) bool {
	key, _ := v.Entry(wire.Bytes, scalarMarker)
	return key.Exists()
}

// Scalar is the number inside a packed numpy scalar, or else v itself.
func Scalar(v wire.Value) wire.Value {
	if isScalar(v) {
		return split(v).data
	}
	return v
}

// checkScalar judges a packed scalar as np.dtype(dtype).type(data) would.
func checkScalar(arrays *Arrays, p parts) {
	const fix, code = "Send a plain Python number, or pack the scalar with openpi_client.msgpack_numpy.", "value.item()"
	lacks := func(name string) {
		arrays.Keys.Fail(p.whole, "is a packed numpy scalar that lacks the bin key b'%s': the decoder raises KeyError", name).
			WithFix(fix).WithCode(code)
	}
	dtype := ndarray.Typed(string(p.dtype.Bytes()))
	switch {
	case !p.dtype.Exists():
		lacks("dtype")
	case !p.data.Exists():
		lacks("data")
	case p.dtype.Kind() == wire.Null: // numpy's default, float64
	case dtype.ItemSize() == 0 && !isUnsized(dtype.DType):
		arrays.Layout.Fail(p.dtype, "is %s, which is no dtype that numpy knows: the decoder raises", p.dtype).WithFix(fix).WithCode(code)
	case !converts(p.data, dtype):
		arrays.Layout.Fail(p.data, "is %s, of which numpy cannot make a scalar of type %s: the decoder raises", p.data, dtype.DType).
			WithFix(fix).WithCode(code)
	}
}

// isUnsized knows the types that a scalar may have, although no array of them can be read from bytes.
func isUnsized(dtype string) bool {
	switch strings.TrimLeft(dtype, "<>|=") {
	case "object", "str", "str_", "bytes", "bytes_", "U", "U0", "S", "S0":
		return true
	}
	return false
}

// converts reports whether numpy makes a number of the type from a value. Other types take anything.
func converts(v wire.Value, dtype ndarray.Array) bool {
	unsigned := strings.HasPrefix(dtype.DType, "uint")
	integer := unsigned || strings.HasPrefix(dtype.DType, "int")
	if !integer && !strings.HasPrefix(dtype.DType, "float") {
		return true
	}
	number, _ := v.Float()
	switch v.Kind() {
	case wire.Map, wire.Ext:
		return false
	case wire.Null:
		return !integer // None is NaN
	case wire.String, wire.Bytes:
		text := strings.TrimSpace(string(v.Bytes()))
		parsed, err := strconv.ParseFloat(text, 64)
		if err != nil || integer && strings.ContainsAny(text, ".eE") {
			return false
		}
		number = parsed
	}
	if !integer {
		return true
	}
	low, high := 0.0, math.Ldexp(1, 8*dtype.ItemSize())
	if !unsigned {
		low, high = -high/2, high/2
	}
	// As a float64, the largest integer of 64 bits rounds up to the bound.
	return math.Trunc(number) >= low && (number < high || number == high && dtype.ItemSize() == 8)
}
