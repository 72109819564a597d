package sweep

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"

	"hostcheck/contract/wire"
)

// Edits is a fuzzer's input that changes values of messages and leaves them well formed, so
// that it reaches the rules behind the parser. Each four bytes pick a message, a value in it and a replacement.
type Edits []byte

const editSize = 4

var replacements = []any{
	nil, true, false, 0, 1, 2, 3, -1, 255, 1 << 20, int64(1) << 40, int64(math.MaxInt64), int64(math.MinInt64),
	0.5, 1e-320, 1e30, -1e308, math.NaN(), math.Inf(1), "", "x", "<f8", "|u1", "|b1", "<U3", "Traceback (most recent call last):",
	[]byte{}, []byte("\xff\xd8\xff"), []any{}, []any{nil}, []any{[]any{}}, []any{[]any{[]any{}}}, []string{"x"},
	[]int{0}, []int{0, 0, 3}, []int{1, 1, 1, 1, 1}, []any{0, int64(1) << 40}, []any{int64(1) << 40, 0}, []any{[]int{1, 2}, []int{3}},
	wire.Obj(), wire.Obj("", wire.Obj()),
}

// Seed gives one random edit, the same for the same number.
func Seed(number int) []byte {
	return binary.BigEndian.AppendUint32(nil, rand.New(rand.NewPCG(uint64(number), 0)).Uint32())
}

// Apply makes the edits that fall on one of count messages. One that is neither JSON nor msgpack stays as it is.
func (e Edits) Apply(message []byte, number, count int) []byte {
	const most = 8
	for edit := range slices.Chunk(e[:min(len(e)/editSize, most)*editSize], editSize) {
		if int(edit[0])%count != number%count {
			continue
		}
		root, err := wire.Parse(wire.JSON, message)
		if err != nil {
			root, err = wire.Parse(wire.Msgpack, message)
		}
		if err != nil {
			break
		}
		all := Places(root)
		place := all[int(binary.BigEndian.Uint16(edit[1:]))%len(all)]
		message = Replace(message, place, replacements[int(edit[3])%len(replacements)])
	}
	return message
}

// Places lists a value and those inside it. Of a long list it has only the first items.
func Places(v wire.Value) []wire.Value {
	const mostItems = 6
	all := []wire.Value{v}
	for i, item := range v.Items() {
		if i == mostItems {
			break
		}
		all = append(all, Places(item)...)
	}
	for _, value := range v.Entries() {
		all = append(all, Places(value)...)
	}
	return all
}

// Replace is a message with another value in one place.
func Replace(message []byte, place wire.Value, value any) []byte {
	at := place.Span()
	return slices.Concat(message[:at.Offset], wire.Encode(place.Format(), value), message[at.End():])
}
