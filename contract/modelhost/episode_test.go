package modelhost

import (
	"fmt"
	"math"
	"slices"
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

func TestPlansAreReadThroughTheUsualMistakes(t *testing.T) {
	plan := []any{[]any{1, 2}, []any{3, 4}, []any{5, 6}, []any{7, 8}, []any{9, 10}}
	const points = "[{1 2} {3 4} {5 6} {7 8} {9 10}]"
	array := func(data string, shape ...int) wire.Object {
		return wire.Obj("__ndarray__", true, "dtype", "uint8", "shape", shape, "data", []byte(data))
	}
	const rows, columns = "\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a", "\x01\x03\x05\x07\x09\x02\x04\x06\x08\x0a"
	for name, c := range map[string]struct {
		trajectories any
		total        int
		last         string
	}{
		"sound":             {[]any{plan[:2], plan, plan[:3]}, 3, points},
		"batch axes":        {[]any{[]any{[]any{plan}}}, 1, points},
		"no plan axis":      {plan, 1, points},
		"swapped":           {[]any{[]any{[]int{1, 3, 5, 7, 9}, []int{2, 4, 6, 8, 10}}}, 1, points},
		"swapped, with z":   {[]any{[]any{[]int{1, 3, 5, 7, 9}, []int{2, 4, 6, 8, 10}, make([]int, 5)}}, 1, points},
		"two of width 4":    {[]any{[]any{[]int{1, 2, 0, 0}, []int{3, 4, 0, 0}}}, 1, "[{1 2} {3 4}]"},
		"maps and gaps":     {[]any{[]any{wire.Obj("x", 1, "y", 2), []any{math.Inf(1), 4}, nil}}, 1, "[{1 2} {NaN 4} {NaN NaN}]"},
		"packed":            {array(strings.Repeat("\x00", 10)+rows+rows, 3, 5, 2), 3, points},
		"packed, swapped":   {array(columns, 1, 2, 5), 1, points},
		"packed, each plan": {[]any{array(rows, 5, 2)}, 1, points},
		"packed, flat":      {array(rows, 10), 0, ""},
		"packed, empty":     {array("", 0, 5, 2), 0, ""},
		"packed, no rows":   {array("", 1, 0, 2), 0, ""},
		"packed, narrow":    {array(rows, 10, 1), 0, ""},
		"packed, short":     {array(rows, 6, 2), 0, ""},
		"nothing":           {nil, 0, ""},
	} {
		plans, total := Plans(packed(t, wire.Obj("trajectories", c.trajectories)), 2)
		last := ""
		if len(plans) > 0 {
			var read []Point
			for p, i := plans[len(plans)-1], 0; i < p.Length; i++ {
				read = append(read, p.At(i))
			}
			last = fmt.Sprint(read)
		}
		if total != c.total || len(plans) != min(total, 2) || last != c.last {
			t.Errorf("%s: %d of %d plans, the last %s", name, len(plans), total, last)
		}
	}
	long, _ := Plans(packed(t, wire.Obj("result", wire.Obj("trajectories", []any{slices.Repeat(plan, 100)}))), 1)
	if got := fmt.Sprint(long[0].At(127), long[0].At(128), long[0].At(499)); got != "{5 6} {7 8} {9 10}" {
		t.Errorf("a long plan reads %s", got)
	}
}
