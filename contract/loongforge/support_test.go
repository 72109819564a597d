package loongforge_test

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"testing"

	"hostcheck/contract"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
)

var obj = wire.Obj

// value is a message as it is read from a frame.
func value(message any) wire.Value {
	v, err := wire.Parse(wire.Msgpack, wire.Encode(wire.Msgpack, message))
	if err != nil {
		panic(err)
	}
	return v
}

func floats(numbers ...float32) (data []byte) {
	for _, number := range numbers {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(number))
	}
	return data
}

func array(dtype string, data []byte, shape ...int) wire.Object {
	return spec.LoongForge.Pack(dtype, shape, data)
}

// expect compares findings, in order, with a part of each "level: message Fix".
func expect(t *testing.T, fs *contract.Findings, parts ...string) {
	t.Helper()
	var got []string
	for _, f := range fs.List {
		if got = append(got, string(f.Level)+": "+f.Message+" "+f.Fix); f.Fix == "" {
			t.Errorf("no fix for: %s", f.Message)
		}
	}
	if parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" }); !slices.EqualFunc(got, parts, strings.Contains) {
		t.Errorf("got %q, want %q", got, parts)
	}
}
