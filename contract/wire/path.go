package wire

import (
	"strconv"
	"strings"
)

// Step is one level of the way from the top of a message down to a value.
type Step struct {
	Key   Value // absent in an array
	Index int   // of the item or entry
	Value Value
}

// Root is the top value of v's message.
func (v Value) Root() Value {
	if v.Format() == JSON {
		return Value{v.doc, skipSpace(v.doc.data, 0)}
	}
	return Value{v.doc, 0}
}

// Trail lists the steps from v down to the innermost value that holds the
// byte at offset. A byte of a key leads to that key's entry.
func (v Value) Trail(offset int) []Step {
	var trail []Step
	for v.off < offset {
		step, found := v.childAt(offset)
		if !found {
			break
		}
		trail, v = append(trail, step), step.Value
	}
	return trail
}

func (v Value) childAt(offset int) (Step, bool) {
	for i, item := range v.Items() {
		if offset < item.end() {
			return Step{Index: i, Value: item}, offset >= item.off
		}
	}
	i := 0
	for key, value := range v.Entries() {
		if offset < value.end() {
			return Step{key, i, value}, offset >= key.off
		}
		i++
	}
	return Step{}, false
}

// Path names the place of v, as in capabilities.cameras.required[2]. It is
// empty for the top value, and for a key it is that of the key's value. It
// searches from the top, so ask for it only when there is something to report.
func (v Value) Path() string {
	path := ""
	for _, step := range v.Root().Trail(v.off) {
		switch step.Key.Kind() {
		case Absent:
			path += "[" + strconv.Itoa(step.Index) + "]"
		case String:
			path = Join(path, step.Key.Text())
		default:
			path += "[" + step.Key.String() + "]"
		}
	}
	return path
}

// Join is the path of a key in the map at path.
func Join(path, key string) string {
	plain := key != "" && len(key) <= previewSize && !strings.ContainsFunc(key, func(r rune) bool {
		return r > 'z' || !isDigit(byte(r)) && r != '_' && (r|0x20 < 'a' || r|0x20 > 'z')
	})
	switch {
	case !plain:
		return path + "[" + Quote(key) + "]"
	case path == "":
		return key
	}
	return path + "." + key
}
