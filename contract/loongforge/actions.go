package loongforge

import (
	"math"
	"slices"

	"hostcheck/contract"
	"hostcheck/contract/decision"
	"hostcheck/contract/ndarray"
	"hostcheck/contract/wire"
)

// Actions is the numbers of a reply, as np.asarray would read them. It holds no copy of them.
type Actions struct {
	Value wire.Value
	// Shape has at least one size, and no zero.
	Shape []int64
	// DType is numpy's name for a packed array's type, and empty for a plain list.
	DType string

	decoder decoder
}

const codeActions = "np.asarray(actions, dtype=np.float32)"

// ReadActions reads a reply's actions. It gives nil, with a finding, unless
// they are a nonempty block of numbers. A packed array that does not decode
// gives nil alone, since [Dialect.ReviewArrays] reports it.
func (d Dialect) ReadActions(fs *contract.Findings, v wire.Value) *Actions {
	decoder := d.decoder()
	shape, ok := decoder.measure(fs, v)
	a := &Actions{Value: v, Shape: shape, decoder: decoder}
	switch {
	case !ok:
		return nil
	case len(shape) == 0:
		fs.Fail(v, "is a single number, not rows of actions: the client cannot index it").WithFix("Send an array of shape [rows, D].")
		return nil
	case slices.Contains(shape, 0):
		fs.Fail(v, "is empty, of shape %s: the client has no action to take", a).WithFix("Send at least one row.")
		return nil
	}
	if packed, isPacked := decoder.unpack(split(v)); isPacked {
		a.DType = packed.DType
	}
	return a
}

func (d decoder) measure(fs *contract.Findings, v wire.Value) ([]int64, bool) {
	switch v.Kind() {
	case wire.Int, wire.Float, wire.Bool:
		return nil, true
	case wire.Array:
		return d.measureList(fs, v)
	}
	if p := split(v); p.packed() {
		a, decodes := d.unpack(p)
		_, _, numeric := a.Reader()
		if decodes && !numeric {
			fs.Fail(v, "is an array of %s, not of real numbers: the client cannot act on it", a).WithFix("Convert it to float32.").WithCode(codeActions)
		}
		return a.Shape, decodes && numeric
	}
	what := v.String()
	if isPickle(v.Bytes()) {
		what = "a pickle, which hostcheck never loads"
	}
	fs.Fail(v, "must hold numbers, not %s: the client cannot act on it", what).WithFix("Send one packed array of numbers.").WithCode(codePack)
	return nil, false
}

func (d decoder) measureList(fs *contract.Findings, v wire.Value) ([]int64, bool) {
	if rows, width, ok := v.Matrix(); ok {
		return []int64{int64(rows), int64(width)}, true
	}
	var first []int64
	for i, item := range v.Items() {
		shape, ok := d.measure(fs, item)
		if !ok {
			return nil, false
		}
		if i == 0 {
			first = shape
		} else if !slices.Equal(shape, first) {
			fs.Fail(item, "has shape %s, and the first has %s: numpy refuses ragged rows", &Actions{Shape: shape}, &Actions{Shape: first}).
				WithFix("Give every row the same width.")
			return nil, false
		}
	}
	return append([]int64{int64(v.Len())}, first...), true
}

// String is the shape, as in "[1,7]".
func (a *Actions) String() string { return ndarray.ShapeText(a.Shape...) }

// Numbers is the actions as the rows of a decision.
func (a *Actions) Numbers() decision.Numbers {
	cells := decision.Walk(a.Value, a.decoder.unpackArray)
	return decision.Numbers{Value: a.Value, Shape: a.Shape, DType: a.DType, Cells: cells}
}

// Width is D, the last size.
func (a *Actions) Width() int { return a.Numbers().Width() }

// Rows is the product of the other sizes.
func (a *Actions) Rows() int { return a.Numbers().Rows() }

// unpackArray is the dialect's [decision.Unpacker]. Actions hold no packed scalar.
func (d decoder) unpackArray(v wire.Value) (packed ndarray.Array, end int, isArray bool) {
	p := split(v)
	packed, _ = d.unpack(p)
	return packed, p.data.Span().End(), true
}

// Table copies the first rows and columns.
func (a *Actions) Table(maxRows, maxColumns int) [][]float64 {
	return a.Numbers().Table(maxRows, maxColumns)
}

// ReviewFinite reports the first number that is NaN or infinite, with a count
// of the rest. LoongForge's runners convert to float32 first.
func (a *Actions) ReviewFinite(fs *contract.Findings) {
	limit := math.MaxFloat64
	if a.decoder.Dialect == LoongForge {
		limit = math.MaxFloat32
	}
	a.Numbers().ReviewFinite(fs, limit)
}

// Rotations is how a decoder reads the two 3-vectors of a 6D rotation.
type Rotations struct {
	// Starts are the first columns of the rotations, one for each arm.
	Starts []int
	// A rotation is sound if it is so in any layout that is set. Concatenated is
	// a a a b b b, and interleaved is a b a b a b.
	Concatenated, Interleaved bool
}

// independent reports whether two vectors span a plane. NaN is left to ReviewFinite.
func independent(ax, ay, az, bx, by, bz float64) bool {
	const tolerance = 1e-6 // of the sine, which float32 cannot resolve further
	cx, cy, cz := ay*bz-az*by, az*bx-ax*bz, ax*by-ay*bx
	lengths := (ax*ax + ay*ay + az*az) * (bx*bx + by*by + bz*bz)
	return math.IsInf(lengths, 0) || !(cx*cx+cy*cy+cz*cz <= tolerance*tolerance*lengths)
}

// ReviewRotations reports the first rotation that a decoder cannot make a matrix of.
func (a *Actions) ReviewRotations(fs *contract.Findings, r Rotations) {
	var six [6]float64
	var from wire.Span
	i, width := -1, a.Width()
	for c := range a.Numbers().Cells {
		i++
		for _, start := range r.Starts {
			at := i%width - start
			if at < 0 || at > 5 {
				continue
			}
			six[at] = c.Number
			if at == 0 {
				from = c.Span
			}
			if at < 5 {
				continue
			}
			concatenated := independent(six[0], six[1], six[2], six[3], six[4], six[5])
			interleaved := independent(six[0], six[2], six[4], six[1], six[3], six[5])
			if r.Concatenated && concatenated || r.Interleaved && interleaved {
				continue
			}
			f := fs.Fail(a.Value, "has %.3g in row %d, columns %d to %d, which are not two independent vectors: "+
				"the decoder cannot make a rotation of them", six, i/width, start, start+5)
			f.Span, f.Fix = wire.Span{Offset: from.Offset, Length: c.Span.End() - from.Offset}, layoutFix(concatenated, interleaved)
			return
		}
	}
}

func layoutFix(concatenated, interleaved bool) string {
	switch {
	case concatenated:
		return "Interleave the two columns of the matrix, as this benchmark's decoder reads them: R00 R01 R10 R11 R20 R21."
	case interleaved:
		return "Send one column of the matrix after the other, as this benchmark's decoder reads them: R00 R10 R20 R01 R11 R21."
	}
	return "Send the first two columns of the rotation matrix. For no rotation send those of the identity, not zeros."
}
