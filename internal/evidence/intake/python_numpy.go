package intake

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"

	"hostcheck/contract/wire"
)

// call reads a repr such as np.float64(0.5), array([…], dtype=float32) or tensor([…]).
// It is given the meaning that it has for a packer: np.float64 is a float, but
// an array and any other numpy scalar can travel only as a packed map.
func (py *python) call(name string, start, depth int) error {
	name = name[strings.LastIndexByte(name, '.')+1:]
	isArray := name == "array" || name == "Array" || name == "tensor"
	isPlain := name == "float64" || name == "str_" || name == "bytes_" || name == "bytearray" || strings.HasSuffix(name, "Dict")
	if !isArray && !isPlain && dtypeCode(name) == "" {
		py.at = start
		return py.unexpected("a plain value")
	}
	py.take("(")
	packed, placedBefore := py.out.Len(), len(py.values)
	if err := py.value(depth + 1); err != nil {
		return err
	}
	dtype, err := py.keywords()
	if err != nil {
		return err
	}
	if isPlain {
		py.values = slices.Delete(py.values, placedBefore, placedBefore+1) // the call stands for its argument
		return nil
	}
	content := slices.Clone(py.out.Bytes()[packed:])
	py.out.Truncate(packed)
	py.values = py.values[:placedBefore]
	if !isArray {
		py.numpyScalar(dtypeCode(name), wire.Raw(content))
		return nil
	}
	items, err := wire.Parse(wire.Msgpack, content)
	if err == nil {
		py.numpyArray(items, dtype, name == "tensor")
	}
	return err
}

// keywords steps over a call's other arguments and its closing bracket, and returns its dtype.
func (py *python) keywords() (dtype string, err error) {
	py.space()
	if !starts(py.text[py.at:], ",", ")") {
		return "", py.unexpected("a comma or )")
	}
	for open := 1; open > 0; py.at++ {
		switch {
		case py.at == len(py.text):
			return "", py.unexpected(")")
		case starts(py.text[py.at:], "dtype="):
			value := first(py.text[py.at+len("dtype="):], 40)
			dtype = string(value[:max(strings.IndexAny(string(value), ",)"), 0)])
		case py.text[py.at] == '(':
			open++
		case py.text[py.at] == ')':
			open--
		}
	}
	return strings.Trim(dtype[strings.LastIndexByte(dtype, '.')+1:], `'"`), nil
}

// dtypeCode turns a name such as float32 into numpy's code, <f4. It is "" for any other name.
func dtypeCode(name string) string {
	switch name {
	case "bool", "bool_":
		return "|b1"
	case "bfloat16": // numpy has none
		return "<f4"
	case "int8", "uint8":
		return "|" + name[:1] + "1"
	}
	kind := strings.TrimRight(name, "0123456789")
	bits, _ := strconv.Atoi(name[len(kind):])
	if kind != "float" && kind != "int" && kind != "uint" || bits != 16 && bits != 32 && bits != 64 {
		return ""
	}
	return "<" + kind[:1] + strconv.Itoa(bits/8)
}

// The maps are those that policy servers pack numpy into, for which a printed array is a sound answer.
func (py *python) numpyScalar(code string, value any) {
	py.out.Write(wire.Encode(wire.Msgpack, wire.Obj([]byte("__npgeneric__"), true, []byte("data"), value, []byte("dtype"), code)))
}

func (py *python) numpyArray(items wire.Value, dtype string, isTensor bool) {
	shape, leaf := []int{}, items
	for ; leaf.Kind() == wire.Array; leaf = leaf.At(0) {
		shape = append(shape, leaf.Len())
	}
	code := dtypeCode(dtype)
	switch {
	case dtype != "":
	case leaf.Kind() == wire.Bool:
		code = "|b1"
	case leaf.Kind() == wire.Int:
		code = "<i8"
	case isTensor:
		code = "<f4"
	default:
		code = "<f8"
	}
	var data []byte
	if code == "" {
		code = strings.ToValidUTF8(strings.Replace(dtype, "object", "|O", 1), "")
	} else {
		data = appendItems(nil, items, code)
	}
	py.out.Write(wire.Encode(wire.Msgpack, wire.Obj([]byte("__ndarray__"), true, []byte("data"), data, []byte("dtype"), code, []byte("shape"), shape)))
}

func appendItems(data []byte, v wire.Value, code string) []byte {
	if v.Kind() == wire.Array {
		for _, item := range v.Items() {
			data = appendItems(data, item, code)
		}
		return data
	}
	f, _ := v.Float()
	n, _ := v.Int()
	bits := uint64(n)
	switch {
	case code == "<f8":
		bits = math.Float64bits(f)
	case code == "<f4":
		bits = uint64(math.Float32bits(float32(f)))
	case code == "<f2":
		bits = float16Bits(f)
	case v.IsTrue():
		bits = 1
	}
	return binary.LittleEndian.AppendUint64(data, bits)[:len(data)+int(code[2]-'0')]
}

func float16Bits(f float64) uint64 {
	const infinity, quiet, minExponent = 0x7c00, 0x200, -14
	sign, size := math.Float64bits(f)>>63<<15, math.Abs(f)
	switch {
	case math.IsNaN(f):
		return infinity | quiet
	case size >= 65520:
		return sign | infinity
	}
	exponent := max(math.Ilogb(size), minExponent)
	return sign | (uint64(exponent-minExponent)<<10 + uint64(math.RoundToEven(math.Ldexp(size, 10-exponent))))
}
