package loongforge

import (
	"encoding/binary"

	"hostcheck/contract"
	"hostcheck/contract/wire"
)

// ReviewExts finds the ext values that msgpack.unpackb refuses. It takes any of the types 0 to 127.
func ReviewExts(fs *contract.Findings, message wire.Value) {
	const timestamp, refused = -1, "msgpack.unpackb refuses the whole frame"
	walk(message, func(v wire.Value) bool {
		if v.Kind() != wire.Ext {
			return true
		}
		switch kind, data := int8(v.Bytes()[0]), v.Bytes()[1:]; {
		case kind < timestamp:
			fs.Fail(v, "is an ext of the reserved type %d: %s", kind, refused).
				WithFix("Send a plain value, or give the ext a type from 0 to 127.")
		case kind == timestamp && !isTimestamp(data):
			fs.Fail(v, "is an ext of type -1, and its data of %s is no timestamp: %s", contract.Plural(len(data), "byte"), refused).
				WithFix("Send the time as a plain number. A timestamp has 4, 8 or 12 bytes, and under 10^9 nanoseconds.")
		}
		return false
	})
}

func isTimestamp(data []byte) bool {
	const nanosPerSecond = 1e9
	switch len(data) {
	case 4:
		return true
	case 8:
		return binary.BigEndian.Uint32(data)>>2 < nanosPerSecond
	case 12:
		return binary.BigEndian.Uint32(data) < nanosPerSecond
	}
	return false
}
