package loongforge_test

import (
	"fmt"
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/loongforge"
	"hostcheck/contract/wire"
)

func TestWhatIsDrawnOfAServer(t *testing.T) {
	first, a, b := metadata("pi05", 2), inference("a"), inference("b")
	reply := func(table ...any) wire.Object { return result(table, 1.5) }
	one, two := reply([]int{1, 2}), reply([]int{3, 4})
	for want, transcript := range map[string]*checks.Transcript{
		"  []":                                   recording("loongforge", first),
		"frame 2 [1,2] [[1 2]]":                  recording("loongforge", first, a, one, b, two, a, two),
		"frame 2 [1,2] [[3 4]]":                  recording("loongforge", first, a, two, a, reply([]int{1, 2, 3})),
		"frame 2 to frame 4 [2,2] [[1 2] [3 4]]": recording("loongforge", first, a, one, a, two, b, one),
		"frame 4 [2,2] [[5 6] [7 8]]":            recording("loongforge", first, a, one, a, reply([]int{5, 6}, []int{7, 8}), a, two),
		"frame 2 [2,2] [[1 2] [4 3]]":            recording("openpi", wire.Obj(), wire.Obj("prompt", "go"), wire.Obj("actions", rows(2, 2))),
	} {
		drawings := loongforge.Drawings(transcript)
		if len(drawings) != 1 || fmt.Sprintf("%s %s %v", drawings[0].Source, drawings[0].Shape, drawings[0].Rows) != want {
			t.Errorf("got %+v, want %q", drawings, want)
		}
	}
}

func TestALargeChunkIsDrawnInPart(t *testing.T) {
	d := loongforge.Drawings(recording("loongforge", metadata("pi05", 33), inference("a"), result(rows(1001, 33), 1.5)))[0]
	if len(d.Rows) != 1000 || len(d.Rows[999]) != 32 || d.Shape != "[1001,33]" {
		t.Errorf("%d rows of %s were drawn", len(d.Rows), d.Shape)
	}
}

func TestNothingIsDrawnOfWhatIsNotJudged(t *testing.T) {
	misused := recording("loongforge", metadata("pi05", 7))
	misused.Options.Benchmark = "libro"
	for _, transcript := range []*checks.Transcript{misused, recording("loongforge", wire.Obj("env", "starvla_policy_server"))} {
		if drawings := loongforge.Drawings(transcript); len(drawings) > 0 {
			t.Errorf("%+v", drawings)
		}
	}
}

func TestAChainIsDrawnOnlyOfAModelThatShowedSomething(t *testing.T) {
	for drawn, frame := range map[bool]wire.Object{true: result(rows(1, 7), 1.5), false: answer("pong")} {
		transcript := recording("loongforge")
		transcript.Options.Benchmark, transcript.Sockets[0] = "libero", socket("main", step(0), frame)
		if chain := loongforge.Drawings(transcript)[0].Chain; (chain != nil) != drawn {
			t.Errorf("%v has the chain %+v", frame, chain)
		}
	}
}
