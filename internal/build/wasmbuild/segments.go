package main

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
)

// The parts of the WebAssembly binary format that joinSegments reads.
const (
	headerSize  = 8
	dataSection = 11
	opConst     = 0x41 // i32.const
	opEnd       = 0x0b
)

// maxGap is the longest run of zeros that is written out to join two segments.
const maxGap = 4096

var errLayout = errors.New("the module is not laid out as Go's linker writes it")

type segment struct {
	address uint64
	data    []byte
}

// joinSegments rewrites a module's data as a few long segments. Go's linker
// leaves out every short run of zeros, which gives some 100,000 segments, and
// their headers compress far worse than the zeros would. Memory starts as
// zeros, so the program is the same.
func joinSegments(module []byte) ([]byte, error) {
	for at := headerSize; at < len(module); {
		size, width := binary.Uvarint(module[at+1:])
		start := at + 1 + width
		end := start + int(size)
		if width <= 0 || end > len(module) {
			break
		}
		if module[at] == dataSection {
			segments, err := readSegments(module[start:end])
			section := writeSegments(join(segments))
			return slices.Concat(module[:at+1], binary.AppendUvarint(nil, uint64(len(section))), section, module[end:]), err
		}
		at = end
	}
	return nil, errLayout
}

func readSegments(section []byte) ([]segment, error) {
	number := func() uint64 { // addresses are signed, but never negative
		n, width := binary.Uvarint(section)
		section = section[max(width, 0):]
		return n
	}
	segments := make([]segment, number())
	for i := range segments {
		kind, opener, address, closer, size := number(), number(), number(), number(), number()
		if kind != 0 || opener != opConst || closer != opEnd || size > uint64(len(section)) {
			return nil, errLayout
		}
		segments[i], section = segment{address, section[:size:size]}, section[size:]
	}
	return segments, nil
}

func join(segments []segment) (joined []segment) {
	slices.SortFunc(segments, func(a, b segment) int { return cmp.Compare(a.address, b.address) })
	for _, s := range segments {
		if len(joined) > 0 {
			last := &joined[len(joined)-1]
			if gap := s.address - last.address - uint64(len(last.data)); gap <= maxGap {
				last.data = append(append(last.data, make([]byte, gap)...), s.data...)
				continue
			}
		}
		joined = append(joined, s)
	}
	return joined
}

func writeSegments(segments []segment) []byte {
	section := binary.AppendUvarint(nil, uint64(len(segments)))
	for _, s := range segments {
		section = binary.AppendUvarint(append(section, 0, opConst), s.address)
		if last := len(section) - 1; section[last]&0x40 != 0 { // that bit would be read as the sign
			section[last] |= 0x80
			section = append(section, 0)
		}
		section = append(binary.AppendUvarint(append(section, opEnd), uint64(len(s.data))), s.data...)
	}
	return section
}
