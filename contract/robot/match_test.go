package robot

import (
	"fmt"
	"strings"
	"testing"

	"hostcheck/contract/decision"
)

// sent makes an observation of pictures, and of vectors written as key:width.
func sent(keys string) (o decision.Observation) {
	for key := range strings.FieldsSeq(keys) {
		name, width, isVector := strings.Cut(key, ":")
		if isVector {
			o.Vectors = append(o.Vectors, pose(decision.Key{name}, make([]Joint, width[0]-'0')))
		} else {
			o.Images = append(o.Images, decision.Image{Key: decision.Key{name}})
		}
	}
	return o
}

func TestMatch(t *testing.T) {
	r := read(t, info, modality)
	for keys, wanted := range map[string][]string{
		"observation/image observation/wrist_image observation/state:3": {
			`wrist" is sent as "observation/wrist_image", by its name`, `front" is sent as "observation/image", as the only`,
			`"observation.state" is sent as "observation/state", by its name`,
		},
		"video.ego state.arm:2 state.gripper:1": {`front" is sent as "video.ego", by its name`, `[2:3] is sent as "state.gripper"`, `wrist" could not`},
		"exterior_1 wrist_left gripper_position:1 joint_position:2": {
			`"wrist_left", by a word`, `[0:2] is sent as "joint_position", by its width`, `[2:3] is sent as "gripper_position"`,
		},
		"cam0 cam1 qpos:3 qvel:3 effort:3": {`front" could not`, `wrist" could not`, `"qpos", by its width`, `effort" is sent as "effort"`},
		"velocity:3":                       {`"observation.state" could not be matched`},
	} {
		got := strings.Join(Match(r, sent(keys)).Lines(), "\n")
		for _, want := range wanted {
			if !strings.Contains(got, want) {
				t.Errorf("%s: no %s in\n%s", keys, want, got)
			}
		}
	}
}

func describe(o decision.Observation) string {
	var all []string
	for _, image := range o.Images {
		all = append(all, fmt.Sprint(image.Key, image.Pixels))
	}
	for _, v := range o.Vectors {
		all = append(all, fmt.Sprint(v.Key, v.Table(1, 3)[0], v.Width()))
	}
	for _, text := range o.Texts {
		all = append(all, text.Key.String()+" "+text.Text)
	}
	return strings.Join(all, "; ")
}

func TestObservation(t *testing.T) {
	r := read(t, info, stats, tasks, profile)
	want := "images.top [3,48,64]; observation.images.wrist [48,64,3]; joints [1 50 9] 3; task stack the cups"
	if got := describe(r.Observation()); got != want {
		t.Errorf("got %s", got)
	}
	if m := Match(r, r.Observation()); m.Unmatched != nil || m.Cameras[0].How != ByProfile {
		t.Errorf("got %v", m.Lines())
	}
}

func TestSuggest(t *testing.T) {
	arm := read(t, info, stats, tasks, modality)
	for _, c := range []struct {
		robot     *Robot
		key, want string
	}{
		{nil, "images/top", "images/top [224,224,3]"},
		{nil, "joints", "joints [0 0 0] 8"},
		{nil, "observation/gripper_position", "observation/gripper_position [0] 1"},
		{nil, "instruction", "instruction pick up the object"},
		{arm, "wrist", "wrist [48,64,3]"},
		{arm, "images", "images.front [48,64,3]; images.wrist [48,64,3]"},
		{arm, "joints", "joints [1 50 9] 3"},
		{arm, "state.arm", "state.arm [1 50] 2"},
		{arm, "prompt", "prompt stack the cups"},
	} {
		if o, known := Suggest(c.robot, decision.Key{c.key}); !known || describe(o) != c.want {
			t.Errorf("%s: got %s, %v", c.key, describe(o), known)
		}
	}
	if _, known := Suggest(nil, decision.Key{"foo"}); known {
		t.Error("a guess is passed off as known")
	}
}
