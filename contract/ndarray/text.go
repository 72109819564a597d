package ndarray

import (
	"encoding/binary"
	"strconv"
)

// Text writes item i exactly, which a float64 cannot do for a 64-bit integer.
// It is empty if there is no such item to read.
func (a Array) Text(i int) string {
	count, at, ok := a.Reader()
	if !ok || i < 0 || i >= count {
		return ""
	}
	var order binary.ByteOrder = binary.LittleEndian
	if a.bigEndian {
		order = binary.BigEndian
	}
	switch a.DType {
	case "int64":
		return strconv.FormatInt(int64(order.Uint64(a.Data[8*i:])), 10)
	case "uint64":
		return strconv.FormatUint(order.Uint64(a.Data[8*i:]), 10)
	case "float64":
		return strconv.FormatFloat(at(i), 'g', -1, 64)
	case "float32", "float16":
		return strconv.FormatFloat(at(i), 'g', -1, 32)
	}
	return strconv.FormatInt(int64(at(i)), 10)
}
