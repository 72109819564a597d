// Package openpi has what the wires that were copied from openpi's share: its packing of arrays.
package openpi

import (
	"hostcheck/checks"
	"hostcheck/checks/policywire"
	"hostcheck/contract"
	"hostcheck/contract/decision"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
)

// Codec is that of openpi's msgpack_numpy.py.
var Codec = policywire.Codec{Format: wire.Msgpack, Review: review, Pack: pack}

func review(fs *contract.Findings, message wire.Value) {
	spec.ReviewKeys(fs, message)
	spec.ReviewExts(fs, message)
	arrays := spec.OpenPI.ReviewArrays(message, message.Get("actions"), message.Get("action"), message.Get("data"))
	for _, f := range append(arrays.Keys.List, arrays.Layout.List...) {
		fs.Add(*f)
	}
}

func pack(n decision.Numbers) any {
	lone := decision.Observation{Vectors: []decision.Vector{{Key: decision.Key{""}, Numbers: n}}}
	return spec.OpenPI.WriteObservation(lone)[0].Value
}

// Actions reads the block of numbers under a key of a map. It is nil, with a finding, if there is none.
func Actions(fs *contract.Findings, parent wire.Value, key, fix string) *decision.Numbers {
	switch {
	case parent.Kind() != wire.Map:
		fs.Fail(parent, "must be a map that holds %s, not %s", wire.Quote(key), parent).WithFix(fix)
	case !parent.Get(key).Exists():
		fs.Missing(contract.Fail, parent, key, "the client raises KeyError", fix)
	default:
		if actions := spec.OpenPI.ReadActions(fs, parent.Get(key)); actions != nil {
			return new(actions.Numbers())
		}
	}
	return nil
}

// NeedArray fails actions that travelled as a plain list. consequence is what the client then does.
func NeedArray(fs *contract.Findings, reply *checks.Body, actions *decision.Numbers, consequence string) {
	if actions.DType == "" && !reply.Printed {
		fs.Fail(actions.Value, "is a plain list, not an ndarray: %s", consequence).
			WithFix("Send a numpy array, packed with msgpack_numpy.").WithCode("np.asarray(actions, dtype=np.float32)")
	}
}

// Zeros is a state at rest.
func Zeros(key string, width int) decision.Vector {
	return decision.Vector{Key: decision.Key{key}, Numbers: decision.Float32(make([]float64, width), int64(width))}
}
