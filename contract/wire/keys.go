package wire

import (
	"bytes"
	"fmt"
	"hash/maphash"
	"slices"
)

var keySeed = maphash.MakeSeed()

// keyStack finds duplicate keys. It holds the keys of every open map, each as
// 32 bits of hash above 32 bits of offset, so sorting brings equal keys together.
type keyStack []uint64

func (s *keyStack) push(key Value) error {
	if len(*s) >= MaxOpenKeys {
		return &LimitError{
			Message: fmt.Sprintf("the map around byte %d is past hostcheck's limit of %d keys", key.off, MaxOpenKeys),
			Offset:  key.off,
		}
	}
	*s = append(*s, maphash.Bytes(keySeed, key.content())<<32|uint64(key.off))
	return nil
}

// pop notes the duplicates among the keys from base on, and forgets those keys.
func (s *keyStack) pop(doc *document, base int) {
	keys := (*s)[base:]
	*s = (*s)[:base]
	slices.Sort(keys)
	var repeats []int
	for i := 1; i < len(keys); i++ {
		key := Value{doc, int(uint32(keys[i]))}
		for j := i - 1; j >= 0 && keys[j]>>32 == keys[i]>>32; j-- {
			earlier := Value{doc, int(uint32(keys[j]))}
			if earlier.Kind() == key.Kind() && bytes.Equal(earlier.content(), key.content()) {
				repeats = append(repeats, key.off)
				break
			}
		}
	}
	slices.Sort(repeats) // the hash order differs between runs
	for _, offset := range repeats {
		doc.note(DuplicateKey, offset)
	}
}
