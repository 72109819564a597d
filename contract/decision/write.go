package decision

import (
	"slices"

	"hostcheck/contract/wire"
)

// Object is the inverse of [ReadObservation]: a map with each input under its
// key. pack writes numbers in the wire's own form.
func (o Observation) Object(pack func(Numbers) any) (object wire.Object) {
	for _, image := range o.Images {
		if image.Pixels == nil {
			object = put(object, image.Key, image.File)
		} else {
			object = put(object, image.Key, pack(*image.Pixels))
		}
	}
	for _, vector := range o.Vectors {
		object = put(object, vector.Key, pack(vector.Numbers))
	}
	for _, text := range o.Texts {
		object = put(object, text.Key, text.Text)
	}
	return object
}

// put sets the value at a key. A last part of "0" starts a list, which later keys add to.
func put(object wire.Object, key Key, value any) wire.Object {
	if len(key) == 1 {
		return object.With(key[0], value)
	}
	var inner any
	if i := slices.IndexFunc(object, func(f wire.Field) bool { return f.Key == key[0] }); i >= 0 {
		inner = object[i].Value
	}
	if list, isList := inner.([]any); isList || inner == nil && slices.Equal(key[1:], Key{"0"}) {
		return object.With(key[0], append(list, value))
	}
	nested, _ := inner.(wire.Object)
	return object.With(key[0], put(nested, key[1:], value))
}

// Sizes is the shape, as [wire.Encode] takes it.
func (n Numbers) Sizes() []int {
	sizes := make([]int, len(n.Shape))
	for i, size := range n.Shape {
		sizes[i] = int(size)
	}
	return sizes
}

// Lists is the numbers as nested lists, as numpy's tolist gives them.
func (n Numbers) Lists() any {
	var flat []float64
	for cell := range n.Cells {
		flat = append(flat, cell.Number)
	}
	return nest(flat, n.Sizes())
}

func nest(flat []float64, sizes []int) any {
	switch len(sizes) {
	case 0:
		return flat[0]
	case 1:
		return flat
	}
	lists := make([]any, sizes[0])
	for i := range lists {
		size := len(flat) / sizes[0]
		lists[i] = nest(flat[i*size:(i+1)*size], sizes[1:])
	}
	return lists
}
