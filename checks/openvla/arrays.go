package openvla

import (
	"encoding/base64"
	"slices"

	"hostcheck/contract/decision"
	"hostcheck/contract/ndarray"
	"hostcheck/contract/wire"
)

const marker = "__numpy__"

// Pack writes an array as json-numpy does.
func Pack(n decision.Numbers) any {
	n = n.Packed()
	return wire.Obj(marker, n.Data, "dtype", ndarray.Code(n.DType), "shape", n.Sizes())
}

func isPacked(v wire.Value) bool { return v.Get(marker).Exists() }

// unquote is the JSON inside a string, and any other value itself.
func unquote(v wire.Value) wire.Value {
	if v.Kind() != wire.String {
		return v
	}
	inner, _ := wire.Parse(wire.JSON, []byte(v.Text()))
	return inner
}

func payloadOf(request wire.Value) wire.Value {
	if encoded := request.Get("encoded"); encoded.Exists() {
		return unquote(encoded)
	}
	return request
}

// placeOf is where a finding on v points: at v, or else at the string that v was read from.
func placeOf(v, quoted wire.Value) wire.Value {
	if quoted.Exists() {
		return quoted
	}
	return v
}

// readNumbers reads plain lists, a packed array or a list of such arrays, and puts them at a place in the message.
func readNumbers(v, place wire.Value) (decision.Numbers, bool) {
	n, ok := readArray(v)
	if isPacked(v.At(0)) {
		n, ok = stack(v)
	}
	cells := n.Cells
	n.Value, n.Cells = place, func(yield func(decision.Cell) bool) {
		span := place.Span()
		for cell := range cells {
			if !yield(decision.Cell{Number: cell.Number, Span: span}) {
				return
			}
		}
	}
	return n, ok
}

func readArray(v wire.Value) (decision.Numbers, bool) {
	if !isPacked(v) {
		return decision.ReadLists(v)
	}
	data, err := base64.StdEncoding.DecodeString(v.Get(marker).Text())
	n, ok := decision.Unpack(v, data)
	return n, ok && err == nil
}

// stack joins the steps of a chunk, which OpenVLA-OFT sends as a list.
func stack(list wire.Value) (decision.Numbers, bool) {
	var values []float64
	first, _ := readArray(list.At(0))
	for _, item := range list.Items() {
		step, ok := readArray(item)
		if !ok || !slices.Equal(step.Shape, first.Shape) {
			return decision.Numbers{}, false
		}
		for cell := range step.Cells {
			values = append(values, cell.Number)
		}
	}
	return decision.Float64(values, append([]int64{int64(list.Len())}, first.Shape...)...), true
}

func read(request wire.Value) decision.Observation {
	o, encoded := decision.Observation{Value: request}, request.Get("encoded")
	for name, v := range payloadOf(request).Entries() {
		key, place := decision.Key{name.Text()}, placeOf(v, encoded)
		switch n, areNumbers := readNumbers(v, place); {
		case areNumbers && len(n.Shape) >= 3:
			o.Images = append(o.Images, decision.Image{Key: key, Value: place, Pixels: &n})
		case areNumbers:
			o.Vectors = append(o.Vectors, decision.Vector{Key: key, Numbers: n})
		case v.Kind() == wire.String:
			o.Texts = append(o.Texts, decision.Text{Key: key, Value: place, Text: v.Text()})
		}
	}
	return o
}
