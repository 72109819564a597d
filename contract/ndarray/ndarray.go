// Package ndarray reads the maps in which Python libraries pack numpy arrays
// for msgpack. It never loads a pickle.
package ndarray

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"hostcheck/contract/wire"
)

// Codec is a way to pack an array, named by its marker key.
type Codec string

// The codecs that hostcheck knows.
const (
	Marked       Codec = "__ndarray__"       // LoongForge, openpi and starVLA
	MsgpackNumpy Codec = "nd"                // the PyPI package msgpack-numpy
	Npy          Codec = "__ndarray_class__" // the bytes of np.save, under as_npy
)

// Array is a packed array as it was sent. Its parts need not agree.
type Array struct {
	Codec Codec
	// DType is numpy's name for the item type, or the text as sent if it is no plain number type.
	DType string
	Shape []int64
	Data  []byte

	bigEndian bool
}

func entry(v wire.Value, name string) wire.Value {
	if _, value := v.Entry(wire.Bytes, name); value.Exists() {
		return value
	}
	return v.Get(name)
}

// Read recognises a packed array, whether its keys are bin or str.
func Read(v wire.Value) (Array, bool) {
	var a Array
	switch {
	case entry(v, string(Marked)).Exists():
		a.Codec, a.DType = Marked, string(entry(v, "dtype").Bytes())
	case entry(v, string(MsgpackNumpy)).Kind() == wire.Bool:
		a.Codec, a.DType = MsgpackNumpy, string(entry(v, "type").Bytes())
	case entry(v, string(Npy)).Exists():
		return readNpy(entry(v, "as_npy").Bytes()), true
	default:
		return a, false
	}
	const maxRank = 64 // numpy's own
	for i, size := range entry(v, "shape").Items() {
		if n, _ := size.Int(); i <= maxRank {
			a.Shape = append(a.Shape, n)
		}
	}
	a.Data = entry(v, "data").Bytes()
	a.nameType()
	return a, true
}

func readNpy(file []byte) Array {
	a := Array{Codec: Npy}
	if len(file) < 10 || !bytes.HasPrefix(file, []byte("\x93NUMPY\x01")) {
		return a
	}
	end := min(len(file), 10+int(binary.LittleEndian.Uint16(file[8:])))
	header := regexp.MustCompile(`'descr': '([^']*)', 'fortran_order': (\w+), 'shape': \(([^)]*)\)`).FindSubmatch(file[10:end])
	if header == nil {
		return a
	}
	for size := range strings.FieldsSeq(strings.ReplaceAll(string(header[3]), ",", " ")) {
		n, _ := strconv.ParseInt(size, 10, 64)
		a.Shape = append(a.Shape, n)
	}
	if a.DType = string(header[1]); string(header[2]) == "False" {
		a.Data = file[end:]
	}
	a.nameType()
	return a
}

var typeNames = map[string]string{
	"b1": "bool", "f2": "float16", "f4": "float32", "f8": "float64",
	"i1": "int8", "i2": "int16", "i4": "int32", "i8": "int64",
	"u1": "uint8", "u2": "uint16", "u4": "uint32", "u8": "uint64",
}

func (a *Array) nameType() {
	if name := typeNames[strings.TrimLeft(a.DType, "<>|=")]; name != "" {
		a.DType, a.bigEndian = name, a.DType[0] == '>'
	}
}

// String describes the array, as in "float32 [1,64,3]".
func (a Array) String() string {
	name := a.DType
	if _, known := a.code(); !known {
		name = wire.Quote(name)
	}
	return name + " " + strings.ReplaceAll(fmt.Sprint(a.Shape), " ", ",")
}

// code is the item type as a letter and a size in bytes.
func (a Array) code() (string, bool) {
	for code, name := range typeNames {
		if name == a.DType {
			return code, true
		}
	}
	return "", false
}

// Reader returns the number of items and a function that reads one, in C
// order. ok is false unless the items are plain numbers that fill the shape exactly.
func (a Array) Reader() (count int, at func(int) float64, ok bool) {
	code, known := a.code()
	if !known {
		return 0, nil, false
	}
	size, items := int(code[1]-'0'), 1.0
	for _, n := range a.Shape {
		if items *= float64(n); n < 0 {
			return 0, nil, false
		}
	}
	if items*float64(size) != float64(len(a.Data)) {
		return 0, nil, false
	}
	return int(items), func(i int) float64 {
		var bits uint64
		for j, b := range a.Data[i*size : (i+1)*size] {
			if a.bigEndian {
				j = size - 1 - j
			}
			bits |= uint64(b) << (8 * j)
		}
		return number(code[0], size, bits)
	}, true
}

func number(kind byte, size int, bits uint64) float64 {
	switch {
	case kind == 'i':
		shift := 64 - 8*size
		return float64(int64(bits) << shift >> shift)
	case kind != 'f':
		return float64(bits)
	case size == 8:
		return math.Float64frombits(bits)
	case size == 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&31), float64(bits&1023)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return math.Inf(int(sign))
	}
	return math.NaN()
}
