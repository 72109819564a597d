package engine_test

import (
	"fmt"
	"testing"

	"hostcheck/checks"
	"hostcheck/contract/wire"
	"hostcheck/internal/engine"
	"hostcheck/internal/protocols"
)

func TestAProtocolThatRunsAModelReadsAndWritesDecisions(t *testing.T) {
	for name, want := range map[string]string{
		"model-host": "[cameras.0 cameras.1] ego_history_t_s [64,3]",
		"loongforge": "[images.0 images.1] instructions.0 [1,20]",
		"openpi":     "[observation/image observation/wrist_image] prompt [10,7]",
	} {
		options := checks.DefaultOptions()
		options.FrameSize = "64x48"
		result, err := protocols.All.Demo(t.Context(), engine.Target{Contract: name, Options: options}, "")
		if err != nil {
			t.Fatal(err)
		}
		list := result.Protocol.Decisions(result.Transcript)
		first := list[0]
		keys := first.Observation.Keys()
		if got := fmt.Sprint(keys[:2], " ", keys[len(keys)-1], " ", first.Rows); got != want || len(list) < 3 || !first.Ours {
			t.Errorf("%s: %d decisions, the first with %s, want %s", name, len(list), got, want)
		}
		written, _ := wire.Parse(wire.Msgpack, wire.Encode(wire.Msgpack, result.Protocol.Write(first.Observation)))
		for key, value := range written.Entries() {
			if sent := first.Observation.Value.Get(key.Text()); wire.Diff(value, sent) != nil {
				t.Errorf("%s: %s is written as %s, and was sent as %s", name, key, value, sent)
			}
		}
	}
}
