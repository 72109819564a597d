// Package ndarray reads the maps in which Python libraries pack numpy arrays
// for msgpack. It never loads a pickle.
package ndarray

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"

	"hostcheck/contract/wire"
)

// Codec is a way to pack an array, named by its marker key.
type Codec string

// The codecs that hostcheck knows.
const (
	Marked       Codec = "__ndarray__"       // the msgpack_numpy.py that most policy servers copy
	MsgpackNumpy Codec = "nd"                // the PyPI package msgpack-numpy
	Npy          Codec = "__ndarray_class__" // the bytes of np.save, under as_npy
)

// maxRank is the most axes that numpy allows.
const maxRank = 64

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

// ReadShape reads a list of sizes. It stops once there are more than numpy allows.
func ReadShape(list wire.Value) (shape []int64) {
	for i, item := range list.Items() {
		if i > maxRank {
			break
		}
		size, _ := item.Int()
		shape = append(shape, size)
	}
	return shape
}

// Read recognises a packed array, whether its keys are bin or str.
func Read(v wire.Value) (Array, bool) {
	var a Array
	switch {
	case v.Kind() != wire.Map:
		return a, false
	case entry(v, string(Marked)).Exists():
		a.Codec, a.DType = Marked, string(entry(v, "dtype").Bytes())
	case entry(v, string(MsgpackNumpy)).Kind() == wire.Bool:
		a.Codec, a.DType = MsgpackNumpy, string(entry(v, "type").Bytes())
	case entry(v, string(Npy)).Exists():
		return readNpy(entry(v, "as_npy").Bytes()), true
	default:
		return a, false
	}
	a.Shape, a.Data = ReadShape(entry(v, "shape")), entry(v, "data").Bytes()
	a.nameType()
	if a.Codec == MsgpackNumpy && string(entry(v, "kind").Bytes()) == "O" {
		a.DType = "object"
	}
	return a, true
}

func readNpy(file []byte) Array {
	a := Array{Codec: Npy}
	if len(file) < 10 || !bytes.HasPrefix(file, []byte("\x93NUMPY\x01")) {
		return a
	}
	end := min(len(file), 10+int(binary.LittleEndian.Uint16(file[8:])))
	header := string(file[10:end])
	field := func(before, after string) string {
		_, rest, _ := strings.Cut(header, before)
		text, _, _ := strings.Cut(rest, after)
		return text
	}
	for size := range strings.FieldsSeq(strings.ReplaceAll(field("'shape': (", ")"), ",", " ")) {
		n, _ := strconv.ParseInt(size, 10, 64)
		a.Shape = append(a.Shape, n)
	}
	a.DType = field("'descr': '", "'")
	if field("'fortran_order': ", ",") == "False" {
		a.Data = file[end:]
	}
	a.nameType()
	return a
}

// String describes the array, as in "float32 [1,64,3]".
func (a Array) String() string {
	name := a.DType
	if _, _, plain := a.plain(); !plain {
		name = wire.Quote(name)
	}
	return name + " " + ShapeText(a.Shape...)
}

// ShapeText writes sizes as every message shows a shape: [1,64,3].
func ShapeText[T int | int64](sizes ...T) string {
	return strings.ReplaceAll(fmt.Sprint(sizes), " ", ",")
}

// Reader returns the number of items and a function that reads one, in C
// order. ok is false unless the items are plain numbers that fill the shape exactly.
func (a Array) Reader() (count int, at func(int) float64, ok bool) {
	kind, size, plain := a.plain()
	if !plain || len(a.Shape) > maxRank {
		return 0, nil, false
	}
	items := 1.0
	for _, n := range a.Shape {
		items *= float64(n)
		if n < 0 {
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
		return number(kind, size, bits)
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
