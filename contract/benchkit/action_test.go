package benchkit_test

import (
	"fmt"
	"testing"

	"hostcheck/contract/benchkit"
)

const actionSpec = `{"mode":"delta","size":2,"names":["x","y"],"low":[-1,-2],"high":[1,2],"control_hz":10,"frame":null,"rotation":null,"gripper":null}`

func TestAnActionSpec(t *testing.T) {
	expectEach(t, benchkit.ReviewActionSpec, actionSpec, cases{
		`names=[]`:                  "",
		`names=["x"]`:               "names has a length of 1, and size is 2: there is one name",
		`names=["x","x"]`:           `names[1] repeats "x"`,
		`names=["x",""]`:            "names[1] must be a nonempty string",
		`names=null`:                "names must be an array of names, not null => Send an array, which may be empty. => []",
		`names={"x":1}`:             "names must be an array of names",
		`names=`:                    "names is missing",
		`size=0`:                    "size must be an integer of 1 or more",
		`size=18446744073709551618`: "names has a length of 2|low has a length of 2|high has a length of 2",
		`low=[1,2]`:                 "",
		`low=[1,2.5]`:               "low[1] is 2.5, above its upper bound of 2",
		`low=[0,0,5]`:               "low has a length of 3",
		`low=[0,"x"]; high=[1,-1]`:  `low[1] must be a finite number, not the string "x"`,
		`low=7`:                     "low must be an array of numbers, or null",
		`low=null`:                  "low is null, and the other bound is given",
		`high=null`:                 "high is null, and the other bound is given",
		`low=null; high=null`:       "",
	})
}

func TestAnUndocumentedActionSpecWarnsOnce(t *testing.T) {
	expectEach(t, benchkit.ReviewDocumented, actionSpec, cases{
		`names=[]`:            "warn: names is []: the action space declares no names,",
		`low=null; high=null`: "warn: low is null: the action space declares no bounds,",
		`control_hz=null`:     "warn: control_hz is null: the action space declares no control_hz,",
		`names=[]; low=null; high=null; control_hz=null`: "warn: names is []: the action space declares no names and no bounds and no control_hz,",
		// These are failures, of another rule.
		`names=null`: "", `low=null`: "", `high=null`: "", `low=[]; high=[]`: "",
	})
}

func TestOnlyASoundActionSpecIsASpace(t *testing.T) {
	for text, want := range map[string]string{
		actionSpec:                       "&{2 [x y] [-1 -2] [1 2]}",
		"":                               "<nil>",
		edited(t, actionSpec, `mode=""`): "<nil>",
		edited(t, actionSpec, `names=[]; low=null; high=null`):                            "&{2 [] [] []}",
		edited(t, actionSpec, `names=[]; low=null; high=null; size=18446744073709551618`): "<nil>",
	} {
		if got := fmt.Sprint(benchkit.ReadSpace(parse(t, text))); got != want {
			t.Errorf("%s is %s, want %s", text, got, want)
		}
	}
}

func TestTheFirstProblemOfAnAction(t *testing.T) {
	space := benchkit.ReadSpace(parse(t, actionSpec))
	for action, want := range map[string]string{
		`[-1,-2]`: "", `[1,2]`: "",
		`"up"`:      "invalid_type -1 <nil> <nil>",
		`[9]`:       "invalid_length -1 1 2",
		`[0,true]`:  "invalid_type 1 <nil> <nil>",
		`[0,1e999]`: "non_finite 1 <nil> <nil>",
		`[1.5,"x"]`: "out_of_bounds 0 1.5 1",
		`[0,-2.5]`:  "out_of_bounds 1 -2.5 -2",
	} {
		got := ""
		if m := space.Misfit(parse(t, action)); m != nil {
			got = fmt.Sprintf("%s %d %v %v", m.Code, m.Index, m.Actual, m.Limit)
		}
		if got != want {
			t.Errorf("%s is %q, want %q", action, got, want)
		}
	}
	if m := (&benchkit.Space{Size: 1}).Misfit(parse(t, "[1e300]")); m != nil {
		t.Errorf("with no bounds: %+v", m)
	}
}

func TestMildActionsFitTheirSpace(t *testing.T) {
	for _, c := range []struct{ edits, state, want string }{
		{``, ``, "[[0 0]]"},
		{``, `[0.5,1]`, "[[0 0] [0.5 1]]"},
		{``, `[0,0]`, "[[0 0]]"},
		{``, `[5,0]`, "[[0 0]]"},
		{`low=[0,-4]; high=[4,0]`, ``, "[[0 0]]"},
		{`low=[2,-10]; high=[6,-4]`, ``, "[[4 -7]]"},
		{`low=[1.5e308,5e-324]; high=[1.5e308,5e-324]`, ``, "[[1.5e+308 5e-324]]"},
		{`names=["left_qw","QuatW"]`, ``, "[[1 1] [0 0]]"},
		{`names=["quat_x","yaw"]`, ``, "[[0 0]]"},
		{`names=["qw","y"]; high=[0.5,2]`, ``, "[[0 0]]"},
	} {
		space := benchkit.ReadSpace(parse(t, edited(t, actionSpec, c.edits)))
		if got := fmt.Sprint(space.MildActions(parse(t, c.state))); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
