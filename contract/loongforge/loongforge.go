// Package loongforge is what LoongForge's policy protocol 1.0 says, and what
// its stock client and runners need: messages, our JSON Schema for them, and
// rules. openpi is a dialect of it, with the same frames, arrays and actions.
package loongforge

import (
	_ "embed"
	"fmt"
	"strings"

	"hostcheck/contract"
	"hostcheck/contract/wire"
)

// Version is the protocol_version of every message that has one.
const Version = "1.0"

//go:embed loongforge-policy.v1.schema.json
var schemaFile []byte

// Schema defines the metadata and the envelopes.
var Schema = contract.NewSchema(schemaFile)

// Dialect is a family of servers that send msgpack over a WebSocket.
type Dialect string

// The dialects. Only the first two are judged.
const (
	LoongForge Dialect = "LoongForge"
	OpenPI     Dialect = "openpi"
	StarVLA    Dialect = "starVLA"
	RoboArena  Dialect = "RoboArena"
	Behavior   Dialect = "BEHAVIOR-1K"
	VLAEval    Dialect = "vla-eval"
	IsaacGR00T Dialect = "GR00T"
)

// Has reports whether a map has any of the keys, as str or as bin.
func Has(v wire.Value, names ...string) bool {
	for key := range v.Entries() {
		for _, name := range names {
			if string(key.Bytes()) == name {
				return true
			}
		}
	}
	return false
}

// Identify tells the dialect from a server's first frame. When it is not sure,
// the answer to a ping decides. What is no map belongs to no dialect.
func Identify(first wire.Value) (dialect Dialect, sure bool) {
	switch {
	case first.Kind() != wire.Map:
		return "", true
	case Has(first, "protocol_version"):
		return LoongForge, true
	case first.Get("env").Text() == "starvla_policy_server" || Has(first, "training_data_mix", "eval_image_contract"):
		return StarVLA, true
	case first.Get("framework").Text() == "loongforge" || Has(first, "action_unnormalization") || first.Get("env").Text() == mockEnv:
		return LoongForge, true
	case first.Get("env").Text() == "simpler_env": // what starVLA once called itself, whatever the benchmark
		return StarVLA, true
	case Has(first, "needs_wrist_camera", "n_external_cameras"):
		return RoboArena, true
	case Has(first, "action_chunk_size", "available_unnorm_keys"):
		return LoongForge, false
	}
	return OpenPI, first.Len() == 0 || Has(first, "reset_pose")
}

// find looks up the choice that a flag names. "" gives nil.
func find[T any](choices []T, nameOf func(T) string, flag, name string) (*T, error) {
	if name == "" {
		return nil, nil
	}
	var names []string
	for _, choice := range choices {
		if strings.EqualFold(nameOf(choice), strings.TrimSpace(name)) {
			return &choice, nil
		}
		names = append(names, nameOf(choice))
	}
	last := len(names) - 1
	return nil, fmt.Errorf("%s must be %s or %s, not %s", flag, strings.Join(names[:last], ", "), names[last], wire.Quote(name))
}

// Truthy is Python's truth of a decoded value, by which the runners read ok.
func Truthy(v wire.Value) bool {
	switch v.Kind() {
	case wire.Bool:
		return v.IsTrue()
	case wire.Int, wire.Float:
		number, _ := v.Float()
		return number != 0
	case wire.Array, wire.Map:
		return v.Len() > 0
	}
	return len(v.Bytes()) > 0
}
