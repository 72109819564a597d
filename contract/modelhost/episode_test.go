package modelhost

import (
	"fmt"
	"strings"
	"testing"

	"hostcheck/contract/wire"
)

func packed(t *testing.T, value any) wire.Value {
	t.Helper()
	v, err := wire.Parse(wire.Msgpack, wire.Encode(wire.Msgpack, value))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestWhatADeclarationMayMakeUsBuild(t *testing.T) {
	window := func(frames int) (offsets []int) {
		for tick := 1 - frames; tick <= 0; tick++ {
			offsets = append(offsets, tick)
		}
		return offsets
	}
	for _, c := range []struct {
		offsets        []int
		history, width int
		refusal        string
	}{
		{window(1000), 6000, 16, ""},
		{[]int{-6000, 0}, 0, 16, ""},
		{window(1001), 0, 16, "limit of 1000"},
		{window(1), 6001, 16, "limit of 600 s"},
		{[]int{-6001, 0}, 0, 16, "limit of 600 s"},
		{window(15), 0, 8192, ""},
		{window(16), 0, 8192, "limit of 64 MiB"}, // 64 frames of just over 1 MiB
	} {
		_, err := NewEpisode(Declaration{Cameras: []int{0, 1, 2, 6}, Offsets: c.offsets, EgoHistory: c.history}, 5, c.width, c.width)
		if (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%d offsets, %d ticks of history, side %d: %v", len(c.offsets), c.history, c.width, err)
		}
	}
}

func TestWhichSchedulesInterleave(t *testing.T) {
	qwen := Declaration{Offsets: []int{-15, -10, -5, 0}}
	for replan, want := range map[int]bool{3: true, 5: false, 7: true, 10: false, 14: true, 15: false, 16: false} {
		if qwen.Interleaves(replan) != want {
			t.Errorf("every %d ticks: want %v", replan, want)
		}
	}
}

func TestTheEgoFollowsItsCurve(t *testing.T) {
	e := Episode{Declaration: Declaration{Offsets: []int{0}, EgoHistory: 10, RequiresRoute: true}, Speed: 5, Curvature: 1.0 / 25}
	text := func(v wire.Value) string {
		numbers, _ := v.Floats(nil)
		return fmt.Sprintf("%.3f", numbers)
	}
	request := packed(t, e.Decision(0))
	rotation := request.Get("ego_history_rot").At(0)
	e.Curvature = 0
	straight := packed(t, e.Decision(0)).Get("route_xyz")
	for want, v := range map[string]wire.Value{
		"[-4.967 0.498 0.000]":  request.Get("ego_history_xyz").At(0), // 5 m back, the heading was 0.2 rad to the right
		"[0.980 0.199 0.000]":   rotation.At(0),
		"[-0.199 0.980 0.000]":  rotation.At(1),
		"[25.000 25.000 0.000]": request.Get("route_xyz").At(20),
		"[5.000 0.000 0.000]":   straight.At(1),
		"[100.000 0.000 0.000]": straight.At(20),
	} {
		if got := text(v); got != want {
			t.Errorf("%s is %s, want %s", v.Path(), got, want)
		}
	}
}
