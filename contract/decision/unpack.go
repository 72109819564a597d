package decision

import (
	"hostcheck/contract/ndarray"
	"hostcheck/contract/wire"
)

// Unpack reads an array of a packing that [ReadNumbers] does not know. v is the
// map that has its dtype and shape, and the place of all its numbers.
func Unpack(v wire.Value, data []byte) (Numbers, bool) {
	array := ndarray.Typed(v.Get("dtype").Text())
	array.Shape, array.Data = ndarray.ReadShape(v.Get("shape")), data
	count, at, readable := array.Reader()
	return Numbers{Value: v, Shape: array.Shape, DType: array.DType, Data: data, Cells: func(yield func(Cell) bool) {
		span := v.Span()
		for i := range count {
			if !yield(Cell{at(i), span}) {
				return
			}
		}
	}}, readable && v.Get("shape").Kind() == wire.Array
}

// Packed is the numbers with a type and bytes. Those that came as lists become float64.
func (n Numbers) Packed() Numbers {
	if n.DType != "" {
		return n
	}
	var values []float64
	for cell := range n.Cells {
		values = append(values, cell.Number)
	}
	return Float64(values, n.Shape...)
}
