package loongforge

import (
	"hostcheck/contract"
	"hostcheck/contract/wire"
)

// ReviewBroker meets an openpi reply as ActionChunkBroker does. For each of the
// chunk's rows, it sorts the keys of every map and takes that row of every array.
// Not every client uses the broker, so what stops it only warns.
func ReviewBroker(fs *contract.Findings, reply wire.Value, rows int) {
	const fix, code = "Leave it out of the reply, or send it as a list, which the broker passes on whole.", "array.tolist()"
	decoder := OpenPI.decoder()
	walk(reply, func(v wire.Value) bool {
		if v.Kind() != wire.Map {
			return v.Kind() == wire.Array
		}
		p := split(v)
		if !p.marker.Exists() {
			if !isScalar(v) && hasMixedKeys(v) {
				fs.Warn(v, "has both str and bin keys: ActionChunkBroker sorts the keys of every map, and raises TypeError").
					WithFix("Use str keys. Only a packed array has bin keys.")
			}
			return true
		}
		switch a, decodes := decoder.unpack(p); {
		case !decodes:
		case len(a.Shape) == 0:
			fs.Warn(v, "is an array with no axis: ActionChunkBroker slices every array of a reply, and raises at the first step").
				WithFix(fix).WithCode(code)
		case a.Shape[0] < int64(rows):
			fs.Warn(v, "has %s, and actions has %d: ActionChunkBroker slices every array of a reply, and raises at row %d",
				contract.Plural(a.Shape[0], "row"), rows, a.Shape[0]).WithFix(fix).WithCode(code)
		}
		return false
	})
}

func hasMixedKeys(v wire.Value) bool {
	str, bin := false, false
	for key := range v.Entries() {
		str, bin = str || key.Kind() == wire.String, bin || key.Kind() == wire.Bytes
	}
	return str && bin
}
