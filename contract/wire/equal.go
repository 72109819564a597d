package wire

import (
	"bytes"
	"math"
	"math/big"
)

// Difference is the first place where two values differ. One side is absent
// when only the other has the key or item.
type Difference struct{ A, B Value }

// Diff compares two values deeply, in any formats: numbers by value, and maps
// whatever their order. It returns nil when they are equal.
func Diff(a, b Value) *Difference {
	same := a.Kind() == b.Kind()
	switch a.Kind() {
	case Int, Float:
		same = sameNumber(a, b)
	case Bool:
		same = same && a.IsTrue() == b.IsTrue()
	case String, Bytes, Ext:
		same = same && bytes.Equal(a.content(), b.content())
	case Array:
		if same {
			return diffArrays(a, b)
		}
	case Map:
		if same {
			return diffMaps(a, b)
		}
	}
	if same {
		return nil
	}
	return &Difference{a, b}
}

func sameNumber(a, b Value) bool {
	x, _ := a.Float()
	y, isNumber := b.Float()
	if !isNumber || x != y {
		return false
	}
	if math.Abs(x) < 1<<53 {
		return true
	}
	return exactInteger(a, x) == exactInteger(b, y)
}

// exactInteger gives every digit of a number that a float64 may have rounded.
func exactInteger(v Value, f float64) string {
	if v.Kind() == Int {
		return v.Number()
	}
	return big.NewFloat(f).Text('f', 0)
}

func diffArrays(a, b Value) *Difference {
	x, y := a.children(), b.children()
	for x.more() && y.more() {
		if d := Diff(x.Value, y.Value); d != nil {
			return d
		}
		x.next()
		y.next()
	}
	switch {
	case x.more():
		return &Difference{A: x.Value}
	case y.more():
		return &Difference{B: y.Value}
	}
	return nil
}

type keyID struct {
	kind Kind
	text string
}

func identify(key Value) keyID {
	if kind := key.Kind(); kind == String || kind == Bytes {
		return keyID{kind, string(key.content())}
	}
	return keyID{text: key.String()}
}

func byKey(v Value) map[keyID]Value {
	values := map[keyID]Value{}
	for key, value := range v.Entries() {
		values[identify(key)] = value
	}
	return values
}

func diffMaps(a, b Value) *Difference {
	x, y := byKey(a), byKey(b)
	for key, value := range a.Entries() {
		if id := identify(key); x[id] == value {
			if d := Diff(value, y[id]); d != nil {
				return d
			}
		}
	}
	for key := range b.Entries() {
		if id := identify(key); !x[id].Exists() {
			return &Difference{B: y[id]}
		}
	}
	return nil
}
