package policy

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"hostcheck/contract/decision"
	"hostcheck/contract/robot"
	"hostcheck/contract/wire"
)

// expect compares all the findings, as "id certain: message", with the start of each.
func expect(t *testing.T, result Result, wanted ...string) {
	t.Helper()
	var got []string
	for _, f := range result.Findings {
		got = append(got, fmt.Sprintf("%s %v: %s", f.ID, f.Certain, f.Message))
		if f.Fix == "" {
			t.Errorf("%s has no fix", f.ID)
		}
	}
	if !slices.EqualFunc(got, wanted, strings.HasPrefix) {
		t.Errorf("got %q\nwant %q", got, wanted)
	}
}

func parse(t *testing.T, format wire.Format, data []byte) decision.Observation {
	t.Helper()
	v, err := wire.Parse(format, data)
	if err != nil {
		t.Fatal(err)
	}
	return decision.ReadObservation(v)
}

func describe(t *testing.T, text string) Options {
	t.Helper()
	r, err := robot.Read(robot.File{Name: "robot", Data: []byte(text)})
	if err != nil {
		t.Fatal(err)
	}
	return Options{Robot: r}
}

func TestSavedRequests(t *testing.T) {
	for name, want := range map[string]string{
		"float-255":     "picture.range true: observation/image is float32 with values up to 25",
		"image-as-list": "picture.list true: observation/image is a list of shape [16,16,3]",
		"nan-state":     "state.finite true: observation/state[2] is NaN",
	} {
		data, err := os.ReadFile("testdata/request-" + name + ".msgpack")
		if err != nil {
			t.Fatal(err)
		}
		result := Review([]Step{{Observation: parse(t, wire.Msgpack, data)}}, Options{})
		expect(t, result, want)
		if f := result.Findings[0]; name == "nan-state" && (f.Path != `["observation/state"][2]` || f.Length > 8 || data[f.End()-1]&0x7f != 0x7f) {
			t.Errorf("the finding is at %s, %v", f.Path, f.Span)
		}
		if result.Judged[stateRange.ID] || result.Judged[actionsZeros.ID] {
			t.Error("a rule with nothing to judge counts as judged")
		}
	}
}

func ramp(change func(row int, x float64) float64) *decision.Numbers {
	rows := make([][]float64, 10)
	for i := range rows {
		for j := range 7 {
			rows[i] = append(rows[i], change(i, float64(i+1)/10*math.Sin(0.5+float64(j))/2))
		}
	}
	return block(rows...)
}

func TestActionsWithNoRobot(t *testing.T) {
	o := parse(t, wire.JSON, []byte(`{"state": [0,0,0,0,0,0,0,0]}`))
	review := func(change func(int, float64) float64) Result {
		return Review([]Step{{Observation: o, Ours: true, Rows: ramp(change)}}, Options{})
	}
	expect(t, review(func(_ int, x float64) float64 { return x }))
	expect(t, review(func(int, float64) float64 { return 0 }), "actions.zeros false")
	expect(t, review(func(row int, x float64) float64 { return math.Round(x/float64(row+1)*1e6) / 1e6 }), "actions.identical false")
	expect(t, review(func(_ int, x float64) float64 { return x * 1e6 }), "actions.huge false: actions[0][0] is 2.397e+04")
}

const arm = `{"hostcheckRobot": 1,
"state": [{"joints": [{"name": "pan", "range": [-30, 12]}, {"range": [-99, 60]}, {"name": "flex", "range": [27, 100]}, {"name": "gripper", "range": [0, 60]}]}],
"action": {"joints": [{"range": [-30, 12]}, {"range": [-99, 60]}, {"name": "flex", "range": [27, 100], "limits": [-5, 100.1]},
{"name": "gripper", "range": [0, 60]}]}}`

func TestWithARobot(t *testing.T) {
	padded := `{"mean": [0,0,0,0.5` + strings.Repeat(",0", 28) + `], "std": [1,1,1,1` + strings.Repeat(",0", 28) + `]}`
	openpi := `{"norm_stats": {"actions": ` + padded + `}}`
	for _, c := range []struct {
		name, robot, request string
		row                  []float64
		want                 []string
	}{
		{"a little outside", arm, `{"state": [20, 70, 15, 0]}`, []float64{20, 70, 15, 0}, nil},
		{"deltas added to zeros", arm, `{"state": [0, 0, 0, 0]}`, []float64{1, -2, 0.5, 30}, nil},
		{"at a limit, in float32", arm, `{"state": [0, 0, 99, 0]}`, []float64{0, 0, 100.1, 0}, nil},
		{"deltas in the statistics", openpi, `{"state": [20, 70, 50, 0]}`, []float64{21, 69, 50, 1}, nil},
		{"a wider state, padded", arm, `{"state": [1, 1, 50, 1` + strings.Repeat(",0", 28) + `]}`, nil, nil},
		{"radians spoil the actions too", arm, `{"state": [0.1, -1, 1.4, 30]}`, []float64{0.2, -1, 1.5, 30},
			[]string{"state.units false: state[2] (flex) is 1.4, and training had 27 to 100"}},
		{"past a limit", arm, `{"state": [0, 0, 99, 0]}`, []float64{0, 0, 101, 0}, []string{"actions.limits true: actions[0][2] (flex) is 101"}},
		{"too wide", arm, `{"state": [0, 0, 99, 0]}`, []float64{0, 0, 99, 0, 1}, []string{"actions.width true"}},
		{"wider than padded statistics", openpi, `{"a": 1}`, []float64{1, 1, 1, 1, 1}, []string{"actions.width false"}},
		{"a slip for the prompt", arm, `{"promt": "go"}`, nil, []string{`request.keys false: promt may be a slip for "prompt"`}},
		{"the profile's key", `{"hostcheckRobot": 1, "promptKey": "task"}`, `{"Task": "go"}`, nil,
			[]string{`request.keys true: task is missing from the request (there is "Task"`}},
		{"a camera too few", `{"hostcheckRobot": 1, "cameras": [{"key": "top"}]}`, `{"a": 1}`, nil, []string{"request.keys false: top is a camera"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := Step{Observation: parse(t, wire.JSON, []byte(c.request))}
			if c.row != nil {
				s.Rows = block(c.row)
			}
			expect(t, Review([]Step{s}, describe(t, c.robot)), c.want...)
		})
	}
}

func TestWhoMadeThePolicyRaise(t *testing.T) {
	const frames = "Traceback (most recent call last):\n  File \"serve.py\", line 6, in infer\n    broadcast(obs['state'])\n    ^^^^\n"
	const broadcast = "ValueError: operands could not be broadcast together with shapes "
	o := parse(t, wire.JSON, []byte(`{"observation.image": "", "state": [0, 0, 50, 0], "cam_side": 1}`))
	for i, key := range []string{"cam_a", "cam_b"} {
		size := int64(16 << i)
		o.Images = append(o.Images, decision.Image{Key: decision.Key{key},
			Pixels: new(decision.Uint8(slices.Repeat([]byte{9, 8, 7}, 256<<(2*i)), size, size, 3)),
		})
	}
	withArm := describe(t, arm)
	for _, c := range []struct {
		exception string
		options   Options
		want      []string
	}{
		{"KeyError: 'observation/image'", Options{},
			[]string{`request.raised true: observation/image is missing from the request (there is "observation.image"`}},
		{"KeyError: 'bridge_orig'", Options{}, []string{"request.raised false"}},
		{"KeyError: 'state'", Options{}, []string{"server.raised false"}},
		{"KeyError: 'actions'", Options{}, []string{"server.raised false"}},
		{"ValueError: Prompt is required", Options{}, []string{"request.raised true: prompt is missing"}},
		{"ValueError: Expected images to contain ('cam_a',), got ('cam_a', 'cam_b')", Options{}, []string{"request.raised true: cam_b is a key"}},
		{"ValueError: all input arrays must have the same shape", Options{}, []string{"request.raised true: cam_b is [32,32,3] and cam_a is [16,16,3]"}},
		{"ValueError: assignment destination is read-only", Options{}, []string{"server.raised true"}},
		{broadcast + "(4,) (6,)", withArm, []string{"server.raised true: state has the robot's width, 4"}},
		{broadcast + "(4,) (6,)", Options{}, []string{"request.raised true: state is 4 wide, and the policy wants 6"}},
		{broadcast + "(4,) (32,)", Options{}, nil},
		{broadcast + "(7,) (8,)", Options{}, nil},
		{broadcast + "(7,) (8,)", withArm, []string{"server.raised false"}},
		{broadcast + "(10,7) (32,)", Options{}, []string{"server.raised false"}},
		{"RuntimeError: CUDA out of memory", Options{}, nil},
	} {
		expect(t, Review([]Step{{Observation: o, Raised: frames + c.exception + "\n"}}, c.options), c.want...)
	}
	expect(t, Review([]Step{{Observation: o, Ours: true, Raised: "KeyError: 'joints'"}}, Options{}))
}

func TestMissingKey(t *testing.T) {
	for raised, want := range map[string]string{
		"KeyError: 'a/b'": "a/b", "'state'": "state", `KeyError("x")`: "x", "ValueError: bad 'x'": "", "KeyError: 0": "",
		"  File \"a\"\n    x\nKeyError: 'inner'\n\nDuring handling:\n  File \"a\"\n    y\nValueError: no": "",
	} {
		if got, _ := MissingKey(raised); got != want {
			t.Errorf("%q: got %q", raised, got)
		}
	}
}

func TestSoundPictures(t *testing.T) {
	r := newRun(rigs[0], 1, 8)
	for i := range r.moments {
		m := &r.moments[i]
		m.front = floats(m.front, 1.0/255)
		m.wrist.Shape = append([]int64{1, 1}, m.wrist.Shape...)
	}
	result := Review(r.steps(), Options{Robot: r.robot, Batched: true})
	expect(t, result)
	for _, rule := range Rules() {
		if !result.Judged[rule.ID] && rule.ID != requestKeys.ID {
			t.Errorf("%s judged nothing", rule.ID)
		}
	}
}

func TestPictureFiles(t *testing.T) {
	encode := func(shade func(i int) byte) []byte {
		picture := image.NewGray(image.Rect(0, 0, 224, 224))
		for i := range picture.Pix {
			picture.Pix[i] = shade(i)
		}
		var file bytes.Buffer
		if err := jpeg.Encode(&file, picture, nil); err != nil {
			t.Fatal(err)
		}
		return file.Bytes()
	}
	twice := func(file []byte) Result {
		images := []decision.Image{{Key: decision.Key{"a"}, File: file}, {Key: decision.Key{"b"}, File: file}}
		return Review([]Step{{Observation: decision.Observation{Images: images}}}, Options{})
	}
	expect(t, twice(encode(func(int) byte { return 0 })))
	expect(t, twice(encode(func(i int) byte { return byte(i * i / 97) })), "picture.twice false: b is the same picture as a")
}

func TestAListExplainsAnException(t *testing.T) {
	data, err := os.ReadFile("testdata/request-image-as-list.msgpack")
	if err != nil {
		t.Fatal(err)
	}
	steps := []Step{{Observation: parse(t, wire.Msgpack, data), Raised: "AttributeError: 'list' object has no attribute 'shape'"}}
	expect(t, Review(steps, Options{}), "picture.list true", "request.raised true: observation/image is not in the form")
	expect(t, Review(steps, Options{Lists: true}))
}

func TestMillimetres(t *testing.T) {
	options := describe(t, `{"hostcheckRobot": 1, "action": {"joints": [{"range": [0.3, 0.7]}, {"range": [-0.2, 0.2]}, {"range": [0.1, 0.5]}]}}`)
	result := Review([]Step{{Rows: block([]float64{500.2, -80.5, 240.1})}}, options)
	expect(t, result, "actions.units false")
	if !strings.Contains(result.Findings[0].Message, "millimetres") {
		t.Error(result.Findings[0].Message)
	}
}

func TestEmptyBlocksAreSafe(t *testing.T) {
	for _, state := range []string{"[]", "[[]]", "[[],[]]", "3", "[[[1,2,50,4]]]"} {
		o := parse(t, wire.JSON, []byte(`{"state": `+state+`}`))
		steps := slices.Repeat([]Step{{Observation: o, Rows: &o.Vectors[0].Numbers, Elapsed: 1}}, 8)
		if fits := Review(steps, describe(t, arm)).Findings == nil; fits != strings.Contains(state, "50") {
			t.Errorf("a state of %s: no finding is %v", state, fits)
		}
	}
}
