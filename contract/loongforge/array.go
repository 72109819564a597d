package loongforge

import (
	"slices"

	"hostcheck/contract"
	"hostcheck/contract/ndarray"
	"hostcheck/contract/wire"
)

const (
	marker  = string(ndarray.Marked)
	maxRank = 64 // numpy's own

	codePack = `{b"__ndarray__": True, b"dtype": str(a.dtype), b"shape": a.shape, b"data": a.tobytes()}`
)

// parts is the entries of a map that the decoder looks for, which have bin keys.
type parts struct {
	whole, marker, dtype, shape, data wire.Value
}

// split finds them in one pass, since a frame may hold a million arrays.
func split(v wire.Value) parts {
	p := parts{whole: v}
	for key, value := range v.Entries() {
		if key.Kind() != wire.Bytes {
			continue
		}
		switch string(key.Bytes()) {
		case marker:
			p.marker = value
		case "dtype":
			p.dtype = value
		case "shape":
			p.shape = value
		case "data":
			p.data = value
		}
	}
	return p
}

// decoder reads arrays as a dialect's own does.
type decoder struct {
	Dialect
	// types has an array for each spelling of a dtype that was met.
	types map[string]ndarray.Array
	// ignored takes the faults that nobody asked for. Past its cap they are not even worded.
	ignored *contract.Findings
}

func (d Dialect) decoder() decoder {
	return decoder{d, map[string]ndarray.Array{}, &contract.Findings{}}
}

// typed gives an array with the dtype of p, and no shape yet.
func (d decoder) typed(p parts) ndarray.Array {
	a, known := d.types[string(p.dtype.Bytes())]
	if !known {
		a, _ = ndarray.Read(p.whole)
		a.Shape = nil
		d.types[string(p.dtype.Bytes())] = a
	}
	a.Data = p.data.Bytes()
	return a
}

// Pack makes the map of an array as the dialect's own packer does. dtype is in that packer's spelling.
func (d Dialect) Pack(dtype string, shape []int, data []byte) wire.Object {
	if d == OpenPI {
		return wire.Obj([]byte(marker), true, []byte("data"), data, []byte("dtype"), dtype, []byte("shape"), shape)
	}
	return wire.Obj([]byte(marker), true, []byte("dtype"), dtype, []byte("shape"), shape, []byte("data"), data)
}

// Arrays is what a message's packed arrays come to.
type Arrays struct {
	// Scalars counts the packed numpy scalars, which only openpi's decoder reads.
	Count, Scalars int
	// Keys has the faults of their form, and Layout those of their content.
	Keys, Layout contract.Findings
}

// ReviewArrays judges the packed arrays at every depth of a message. One that
// the decoder leaves as a map fails only inside a value that is needed.
func (d Dialect) ReviewArrays(message wire.Value, needed ...wire.Value) *Arrays {
	arrays, decoder := &Arrays{}, d.decoder()
	walk(message, func(v wire.Value) bool {
		if v.Kind() != wire.Map {
			return v.Kind() == wire.Array
		}
		if p := split(v); p.marker.Exists() {
			arrays.Count++
			if p.complete(&arrays.Keys) {
				decoder.decode(&arrays.Layout, p)
			}
			return false
		}
		if d == OpenPI && isScalar(v) {
			arrays.Scalars++
			checkScalar(arrays, split(v))
			return false
		}
		a, packed := ndarray.Read(v)
		if !packed {
			return true
		}
		arrays.Count++
		level, span := contract.Warn, v.Span()
		if slices.ContainsFunc(needed, func(n wire.Value) bool { return n.Span().Offset <= span.Offset && span.End() <= n.Span().End() }) {
			level = contract.Fail
		}
		arrays.Keys.At(level, v, "%s: the decoder leaves it a map, which is no array to whoever reads it", foreignForm(a)).
			WithFix("Pack a numeric array as a map with these four bin keys.").WithCode(codePack)
		return false
	})
	return arrays
}

func foreignForm(a ndarray.Array) string {
	switch {
	case a.Codec == ndarray.Marked:
		return "has str keys, and a packed array's keys must be bin"
	case a.DType == "object":
		return "is a pickled array in the nd form of the PyPI package msgpack-numpy (hostcheck never loads a pickle)"
	case a.Codec == ndarray.MsgpackNumpy:
		return "is in the nd form of the PyPI package msgpack-numpy, which is not this protocol's encoding"
	}
	return "holds the bytes of np.save, which is not this protocol's encoding"
}

func (p parts) complete(fs *contract.Findings) bool {
	before := fs.Count()
	for i, part := range [...]wire.Value{p.dtype, p.shape, p.data} {
		if part.Exists() {
			continue
		}
		name, aside := [...]string{"dtype", "shape", "data"}[i], ""
		if p.whole.Get(name).Exists() {
			aside = " (it is there as a str key)"
		}
		fs.Fail(p.whole, "lacks the bin key b'%s'%s: the decoder raises KeyError", name, aside).WithFix("Send all four keys as bin.").WithCode(codePack)
	}
	return fs.Count() == before
}

// decode gives exactly the shape and bytes that numpy would.
func (d decoder) decode(fs *contract.Findings, p parts) (ndarray.Array, bool) {
	a, dtype, data := d.typed(p), p.dtype, p.data
	switch {
	case a.DType == "object":
		what := "pointers into the sender's memory"
		if isPickle(a.Data) {
			what = "a pickle, which hostcheck never loads"
		}
		fs.Fail(dtype, "is %s, so the data is %s: the decoder cannot read an array of objects", dtype, what).
			WithFix("Convert it to numbers first. Ragged rows, or None among them, make an object array.").WithCode("np.asarray(a, dtype=np.float32)")
	case a.ItemSize() == 0:
		fs.Fail(dtype, "is %s, which is no dtype that numpy can read from bytes: the decoder raises", dtype).
			WithFix("Convert to float32, and send numpy's name for the type.").WithCode("tensor.float().cpu().numpy()")
	case data.Kind() != wire.Bytes:
		fs.Fail(data, "must be bin, not %s: the decoder raises", data).
			WithFix("Send the raw bytes, with use_bin_type=True, and not as base64 or a list.").WithCode(codePack)
	default:
		var open int
		a.Shape, open = d.readShape(fs, p.shape)
		if a.Shape != nil {
			fits := d.fit(fs, &a, open, data)
			return a, fits
		}
	}
	return a, false
}

// readShape gives the sizes, or nil, and the index of the one size left for numpy to work out, or -1.
func (d Dialect) readShape(fs *contract.Findings, v wire.Value) (shape []int64, open int) {
	const fix = "Send the array's own shape, as a list of integers."
	sizes := []wire.Value{v} // numpy takes a lone integer too
	if v.Kind() == wire.Array && v.Len() <= maxRank {
		sizes = sizes[:0]
		for _, size := range v.Items() {
			sizes = append(sizes, size)
		}
	}
	shape, open = []int64{}, -1
	for i, size := range sizes {
		n, isInt := size.Int()
		switch {
		case size.Kind() == wire.Int && !isInt:
			fs.Fail(size, "is %s, which overflows: the decoder raises", size).WithFix(fix)
			return nil, -1
		case !isInt:
			fs.Fail(v, "must be a list of up to %d integers, not %s: the decoder raises", maxRank, v).WithFix(fix)
			return nil, -1
		case n < 0 && (open >= 0 || d == OpenPI && (n != -1 || len(sizes) > 1)):
			fs.Fail(size, "is negative, and numpy cannot work it out: the decoder raises").WithFix(fix)
			return nil, -1
		case n < 0:
			open, n = i, 1
		}
		shape = append(shape, n)
	}
	return shape, open
}

// byteCount is worded only if its finding is listed.
type byteCount int64

func (n byteCount) String() string { return contract.Plural(int64(n), "byte") }

// fit compares the shape with the bytes.
func (d Dialect) fit(fs *contract.Findings, a *ndarray.Array, open int, data wire.Value) bool {
	const fix = "Take shape, dtype and bytes from the same array, after the last conversion."
	need, empty := float64(a.ItemSize()), false
	for _, n := range a.Shape {
		need, empty = need*float64(max(n, 1)), empty || n == 0
	}
	if need >= 1<<63 {
		fs.Fail(data, "has %s, and the size of %s overflows: the decoder raises", byteCount(len(a.Data)), a).WithFix(fix)
		return false
	}
	size, have := int64(need), int64(len(a.Data))
	switch {
	case open >= 0 && (empty || have%size != 0):
		fs.Fail(data, "has %s, from which numpy cannot work out the shape's negative size: the decoder raises", byteCount(have)).WithFix(fix)
		return false
	case open >= 0:
		a.Shape[open], size = have/size, have
	case empty:
		size = 0
	}
	switch {
	case have == size:
	case have > size && d == OpenPI:
		fs.Warn(data, "has %s, and %s needs only %d: the decoder drops the rest in silence, so the dtype may be wrong", byteCount(have), a, size).WithFix(fix)
		a.Data = a.Data[:size]
	default:
		fs.Fail(data, "has %s, but %s needs %d: the decoder raises", byteCount(have), a, size).WithFix(fix).WithCode(codePack)
		return false
	}
	return true
}

// unpack reads an array, if the decoder makes one of it.
func (d decoder) unpack(p parts) (ndarray.Array, bool) {
	if !p.marker.Exists() || !p.complete(d.ignored) {
		return ndarray.Array{}, false
	}
	return d.decode(d.ignored, p)
}

// packed reports whether a value is an array in any encoding, sound or not.
func (p parts) packed() bool {
	if p.marker.Exists() {
		return true
	}
	_, foreign := ndarray.Read(p.whole)
	return foreign
}
