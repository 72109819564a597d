// Package decision holds what every policy's messages have in common, whatever
// their wire: the observation that goes in, and the rows of numbers that come back.
package decision

import (
	"encoding/binary"
	"iter"
	"math"
	"slices"

	"hostcheck/contract/ndarray"
	"hostcheck/contract/wire"
)

// Numbers is a block of numbers, as np.asarray would read it. It holds no copy of them.
type Numbers struct {
	// Value is where they lie in a message. It is absent for numbers that hostcheck made.
	Value wire.Value
	// Shape is empty for a lone number.
	Shape []int64
	// DType is numpy's name for the type of a packed array, and Data its bytes. Plain lists have neither.
	DType string
	Data  []byte
	// Cells gives the numbers in C order.
	Cells iter.Seq[Cell]
}

// Cell is one number, and where its bytes lie in the message.
type Cell struct {
	Number float64
	Span   wire.Span
}

// ReadNumbers reads a number, a packed array, or rectangular lists of either.
func ReadNumbers(v wire.Value) (Numbers, bool) {
	shape, isBlock := measure(v)
	if !isBlock {
		return Numbers{}, false
	}
	n := Numbers{Value: v, Shape: shape, Cells: Walk(v, unpackAny)}
	if packed, isPacked := ndarray.Read(v); isPacked {
		n.DType, n.Data = packed.DType, packed.Data
	}
	return n, true
}

// ReadLists is [ReadNumbers] for a wire that takes only plain lists of plain numbers.
func ReadLists(v wire.Value) (Numbers, bool) {
	if kind := v.Kind(); kind != wire.Int && kind != wire.Float && !v.OnlyNumbers() {
		return Numbers{}, false
	}
	return ReadNumbers(v)
}

func isScalar(v wire.Value) bool {
	if v.Kind() != wire.Map {
		return false
	}
	marker, _ := v.Entry(wire.Bytes, "__npgeneric__")
	return marker.Exists()
}

// scalar is the number inside a packed numpy scalar, or else v itself.
func scalar(v wire.Value) wire.Value {
	if isScalar(v) {
		_, data := v.Entry(wire.Bytes, "data")
		return data
	}
	return v
}

func measure(v wire.Value) (shape []int64, isBlock bool) {
	switch scalar(v).Kind() {
	case wire.Int, wire.Float, wire.Bool:
		return nil, true
	case wire.Array:
		return measureList(v)
	}
	packed, isPacked := ndarray.Read(v)
	_, _, readable := packed.Reader()
	return packed.Shape, isPacked && readable
}

func measureList(v wire.Value) (shape []int64, isBlock bool) {
	if rows, width, isMatrix := v.Matrix(); isMatrix {
		return []int64{int64(rows), int64(width)}, true
	}
	var first []int64
	for i, item := range v.Items() {
		shape, isBlock := measure(item)
		if i == 0 {
			first = shape
		}
		if !isBlock || !slices.Equal(shape, first) {
			return nil, false
		}
	}
	return append([]int64{int64(v.Len())}, first...), true
}

// Unpacker decodes a packed array, and says where its data ends in the message. A packed scalar is no array.
type Unpacker func(v wire.Value) (packed ndarray.Array, end int, isArray bool)

// Walk gives the numbers of a value that is known to be a block of them, in C order.
func Walk(v wire.Value, unpack Unpacker) iter.Seq[Cell] {
	return func(yield func(Cell) bool) { walk(v, unpack, yield) }
}

// walk reports whether to go on.
func walk(v wire.Value, unpack Unpacker, yield func(Cell) bool) bool {
	switch v.Kind() {
	case wire.Array:
		for _, item := range v.Items() {
			if !walk(item, unpack, yield) {
				return false
			}
		}
		return true
	case wire.Map:
		packed, end, isArray := unpack(v)
		if !isArray {
			return walk(scalar(v), unpack, yield)
		}
		return walkPacked(packed, end-len(packed.Data), yield)
	}
	number, _ := v.Float()
	if v.IsTrue() {
		number = 1
	}
	return yield(Cell{number, v.Span()})
}

func walkPacked(packed ndarray.Array, start int, yield func(Cell) bool) bool {
	count, at, _ := packed.Reader()
	size := packed.ItemSize()
	for i := range count {
		if !yield(Cell{at(i), wire.Span{Offset: start + i*size, Length: size}}) {
			return false
		}
	}
	return true
}

// unpackAny is the [Unpacker] for every codec that hostcheck knows.
func unpackAny(v wire.Value) (packed ndarray.Array, end int, isArray bool) {
	if isScalar(v) {
		return packed, 0, false
	}
	packed, _ = ndarray.Read(v)
	for key, value := range v.Entries() {
		if name := string(key.Bytes()); name == "data" || name == "as_npy" {
			end = value.Span().End()
		}
	}
	return packed, end, true
}

// Uint8 makes a packed array of bytes, such as a picture's pixels.
func Uint8(data []byte, shape ...int64) Numbers {
	return Numbers{Shape: shape, DType: "uint8", Data: data, Cells: cellsOf(data)}
}

// Float32 makes a packed array of single precision.
func Float32(values []float64, shape ...int64) Numbers {
	n := Numbers{Shape: shape, DType: "float32", Data: []byte{}, Cells: cellsOf(values)}
	for _, value := range values {
		n.Data = binary.LittleEndian.AppendUint32(n.Data, math.Float32bits(float32(value)))
	}
	return n
}

// Float64 makes a packed array of double precision.
func Float64(values []float64, shape ...int64) Numbers {
	n := Numbers{Shape: shape, DType: "float64", Data: []byte{}, Cells: cellsOf(values)}
	for _, value := range values {
		n.Data = binary.LittleEndian.AppendUint64(n.Data, math.Float64bits(value))
	}
	return n
}

func cellsOf[T byte | float64](values []T) iter.Seq[Cell] {
	return func(yield func(Cell) bool) {
		for _, value := range values {
			if !yield(Cell{Number: float64(value)}) {
				return
			}
		}
	}
}

// String is the shape, as in "[10,7]".
func (n Numbers) String() string { return ndarray.ShapeText(n.Shape...) }

// Width is the last size, or 1 for a lone number.
func (n Numbers) Width() int {
	if len(n.Shape) == 0 {
		return 1
	}
	return int(n.Shape[len(n.Shape)-1])
}

// Rows is the product of the other sizes.
func (n Numbers) Rows() int {
	rows := 1
	for _, size := range n.Shape[:max(0, len(n.Shape)-1)] {
		rows *= int(size)
	}
	return rows
}

// Table copies the first rows and columns.
func (n Numbers) Table(maxRows, maxColumns int) [][]float64 {
	var table [][]float64
	i, width := 0, n.Width()
	for cell := range n.Cells {
		row, column := i/width, i%width
		if row == maxRows {
			break
		}
		if column == 0 {
			table = append(table, nil)
		}
		if column < maxColumns {
			table[row] = append(table[row], cell.Number)
		}
		i++
	}
	return table
}

// Outliers are the numbers of a block that break a rule.
type Outliers struct {
	// Count is how many there are, of Total numbers.
	Count, Total int
	// First is the first of them, which is in Row and Column.
	First       Cell
	Row, Column int
}

// Find counts the numbers for which breaks is true.
func (n Numbers) Find(breaks func(column int, number float64) bool) (found Outliers) {
	width, row, column := n.Width(), 0, -1
	for cell := range n.Cells {
		found.Total++
		column++
		if column == width {
			row, column = row+1, 0
		}
		if !breaks(column, cell.Number) {
			continue
		}
		if found.Count == 0 {
			found.First, found.Row, found.Column = cell, row, column
		}
		found.Count++
	}
	return found
}

// NotFinite finds the numbers that are NaN, or larger than a float type whose largest is limit can hold.
func (n Numbers) NotFinite(limit float64) Outliers {
	if n.DType == "uint8" && limit >= math.MaxUint8 { // such as a picture
		return Outliers{Total: len(n.Data)}
	}
	return n.Find(func(_ int, number float64) bool { return !(math.Abs(number) <= limit) })
}
