package modelhost

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"hostcheck/contract/wire"
)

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
	for i, want := range map[int]Point{127: {5, 6}, 128: {7, 8}, 499: {9, 10}} {
		long, _ := Plans(packed(t, wire.Obj("result", wire.Obj("trajectories", []any{slices.Repeat(plan, 100)}))), 1)
		if got, last := long[0].At(i), long[0].At(499); got != want || last != (Point{9, 10}) {
			t.Errorf("waypoint %d of a long plan reads %v", i, got)
		}
	}
}
