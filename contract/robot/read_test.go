package robot

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
)

const (
	info = `{"codebase_version": "v2.1", "robot_type": "arm", "fps": 30, "features": {
	"observation.effort": {"dtype": "float32", "shape": [3], "names": null},
	"action": {"dtype": "float32", "shape": [3], "names": ["pan", "lift", "gripper"]},
	"observation.state": {"dtype": "float32", "shape": [3], "names": ["pan", "lift", "gripper"]},
	"observation.images.front": {"dtype": "video", "shape": [48, 64, 3]},
	"observation.images.wrist": {"dtype": "image", "shape": [3, 48, 64]},
	"next.done": {"dtype": "bool", "shape": [1]}, "task_index": {"dtype": "int64", "shape": [1]}}}`
	three = `{"mean": [1, 50, 9], "std": [10, 5, 4], "min": [-30, 40, 0], "max": [30, 60, 20]}`
	stats = `{"action": ` + three + `, "observation.state": ` + three + `, "timestamp": {"mean": [1], "std": [1]},
	"observation.images.front": {"mean": [[[0.5]], [[0.5]], [[0.5]]], "std": [[[0.1]], [[0.1]], [[0.1]]]}}`
	episodes = `{"episode_index": 0, "stats": {"action": {"mean": [0,0,0], "std": [1,1,1], "min": [-2,0,0], "max": [2,0,0], "count": [30]}}}
{"episode_index": 1, "stats": {"action": {"mean": [4,0,0], "std": [1,1,1], "min": [1,0,0], "max": [7,0,0], "count": [10]}}}
`
	tasks    = `{"task_index": 0, "task": "stack the cups"}` + "\r\n" + `{"task_index": 1, "task": "wipe"}`
	modality = `{"state": {"arm": {"start": 0, "end": 2}, "gripper": {"start": 2, "end": 3}},
	"action": {"arm": {"start": 0, "end": 2}, "gripper": {"start": 2, "end": 3}},
	"video": {"ego": {"original_key": "observation.images.front"}}}`
	padded    = `{"mean": [0,0,1,0,0], "std": [1,1,1,0,0], "q01": [-2,-2,0,-1e-10,0], "q99": [2,2,3,1e-10,0]}`
	normStats = `{"norm_stats": {"state": ` + padded + `, "actions": ` + padded + `}}`
	openVLA   = `{"a": {"action": ` + three + `, "proprio": {"mean": [0,0], "std": [0,0]}, "num_transitions": 5},
	"b": {"action": {"mean": [0,0,0], "std": [1,1,1], "min": [-90,0,0], "max": [0,1,1]}}}`
	profile = `{"hostcheckRobot": 1, "rateHz": 10, "promptKey": "task",
	"cameras": [{"key": "observation.images.front", "wireKey": ["images", "top"], "channelsFirst": true}],
	"state": [{"wireKey": "joints"}], "action": {"joints": [{"limits": [-90, 90]}, {}, {"name": "jaw"}]}}`
)

var samples = map[Format]string{
	Info: info, Stats: stats, EpisodeStats: episodes, Tasks: tasks, Modality: modality,
	NormStats: normStats, OpenVLAStats: openVLA, ProfileFormat: profile,
}

// files names the texts a, b, c and so on, so that only their content tells them.
func files(texts ...string) (all []File) {
	for i, text := range texts {
		all = append(all, File{string(rune('a' + i)), []byte(text)})
	}
	return all
}

func read(t *testing.T, texts ...string) *Robot {
	t.Helper()
	r, err := Read(files(texts...)...)
	if err != nil {
		t.Fatal(err)
	}
	roundTrip(t, r)
	return r
}

func roundTrip(t *testing.T, r *Robot) {
	t.Helper()
	if again, err := Read(File{"profile", r.Profile()}); err != nil || !reflect.DeepEqual(again, r) {
		t.Fatalf("the profile does not read back (%v):\n%s", err, r.Profile())
	}
}

func TestEachFormatAlone(t *testing.T) {
	for text, want := range map[string]string{
		info:      "arm: 2 cameras, a state of 3, actions of 3, 30 Hz",
		stats:     "1 camera, a state of 3, actions of 3",
		episodes:  "actions of 3",
		tasks:     "no cameras or joints",
		modality:  "1 camera, a state of 3, actions of 3",
		normStats: "a state of 3, actions of 3",
		openVLA:   "actions of 3",
	} {
		if got := read(t, "\ufeff"+text).Summary(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTogetherInAnyOrder(t *testing.T) {
	texts := []string{profile, normStats, modality, tasks, stats, episodes, info}
	r := read(t, texts...)
	slices.Reverse(texts)
	if !reflect.DeepEqual(r, read(t, texts...)) {
		t.Error("the order matters")
	}
	pan := r.Action.Joints[0]
	if pan.Name != "pan" || *pan.Range != (Interval{-30, 30}) || *pan.Limits != (Interval{-90, 90}) || r.Action.Transformed {
		t.Errorf("wrong action:\n%s", r.Profile())
	}
	if r.RateHz != 10 || r.Prompt != "stack the cups" || r.State[0].WireKey.String() != "joints" || r.Cameras[1].Height != 48 {
		t.Errorf("wrong robot:\n%s", r.Profile())
	}
	if again := read(t, info, stats, string(r.Profile())); !reflect.DeepEqual(r, again) {
		t.Errorf("a written profile is at odds with its dataset:\n%s", again.Profile())
	}
}

func TestEpisodesArePooledByTheirFrames(t *testing.T) {
	j := read(t, info, episodes).Action.Joints[0]
	if *j.Range != (Interval{-2, 7}) || *j.Mean != 1 || math.Abs(*j.Std-2) > 1e-9 {
		t.Errorf("got %v, mean %v, std %v", j.Range, *j.Mean, *j.Std)
	}
}

func TestShapesOfNames(t *testing.T) {
	for _, names := range []string{`[["pan", "lift", "gripper"]]`, `{"motors": ["pan", "lift", "gripper"]}`, `{"lift": 1, "pan": 0, "gripper": 2}`} {
		if got := read(t, strings.ReplaceAll(info, `["pan", "lift", "gripper"]`, names)).Action.Joints[1].Name; got != "lift" {
			t.Errorf("%s: got %q", names, got)
		}
	}
	if got := read(t, strings.ReplaceAll(info, `["pan", "lift", "gripper"]`, `["state"]`)).Action.Joints[0].Name; got != "" {
		t.Errorf("the axis's name is taken for a joint's: %q", got)
	}
}

func TestAFeatureOfAnUnknownTypeIsNotDroppedInSilence(t *testing.T) {
	r := read(t, `{"codebase_version": "v2.1", "fps": 30, "features": {"top": {"dtype": "Video", "shape": [48, 64, 3]}}}`)
	if notes := strings.Join(r.Notes, " "); !strings.Contains(notes, `"top" is left out, since hostcheck does not know its dtype, "Video"`) {
		t.Errorf("got %s", notes)
	}
}

func TestOpenVLADatasets(t *testing.T) {
	if r := read(t, openVLA); *r.Action.Joints[0].Range != (Interval{-90, 30}) || len(r.Notes) != 1 {
		t.Errorf("all: %s %v", r.Profile(), r.Notes)
	}
	if r := read(t, openVLA, `{"hostcheckRobot": 1, "dataset": "a"}`); *r.Action.Joints[0].Range != (Interval{-30, 30}) || r.State != nil {
		t.Errorf("one: %s", r.Profile())
	}
}

func withFeatures(count int, feature string) string {
	var all []string
	for i := range count {
		all = append(all, fmt.Sprintf(`"k%d": %s`, i, feature))
	}
	return `{"codebase_version": "v2.1", "fps": 30, "features": {` + strings.Join(all, ", ") + `}}`
}

func TestFaultsNameTheFileAndTheField(t *testing.T) {
	swap := func(text, from, to string) string { return strings.Replace(text, from, to, 1) }
	four := `{"mean": [1,1,1,1], "std": [1,1,1,1]}`
	for want, texts := range map[string][]string{
		`a: cut short after the key "fps"`:                              {info[:strings.Index(info, "30")+2]},
		`b, line 2: cut short`:                                          {info, episodes[:len(episodes)-9]},
		`a: codebase_version is "v1.6"`:                                 {swap(info, "v2.1", "v1.6")},
		`a: fps is missing`:                                             {swap(info, `"fps"`, `"rate"`)},
		`a: features.action.shape[0] must be a whole number from 1`:     {swap(info, `[3], "names": [`, `[1e9], "names": [`)},
		`a: action.std has a length of 2`:                               {swap(stats, "[10, 5, 4]", "[10, 5]")},
		`a: action.mean[1] is NaN`:                                      {swap(stats, "50", "NaN")},
		`b: action has a width of 4, but "action" is 3 wide in a`:       {info, `{"action": ` + four + `}`},
		`b: norm_stats.state has a width of 4`:                          {info, `{"norm_stats": {"state": ` + four + `}}`},
		`b: state.gripper.end is 4`:                                     {info, swap(modality, `"end": 3`, `"end": 4`)},
		`b: video.ego is the camera "observation.images.top"`:           {info, swap(modality, "front", "top")},
		`a: action differs in width between the datasets "a", "b"`:      {`{"a": {"action": ` + three + `}, "b": {"action": ` + four + `}}`},
		`a: hostcheckRobot must be 1, not 2`:                            {`{"new": true, "hostcheckRobot": 2}`},
		`a: ratehz is not allowed`:                                      {`{"hostcheckRobot": 1, "ratehz": 2}`},
		`b: action.joints[0].limits has a least value, 90`:              {info, swap(profile, "-90, 90", "90, -90")},
		`b: action.joints has a width of 2`:                             {info, swap(profile, "{}, ", "")},
		`b: it is a LeRobot dataset's info.json, as a is`:               {info, swap(info, "30", "50")},
		`a: this describes no robot: give`:                              {`{"task": "wipe"}` + "\n" + `{"task": "stack"}`},
		`a: 1048609 bytes is past hostcheck's limit of 1 MiB`:           {`{"hostcheckRobot": 1, "name": ""` + strings.Repeat(" ", 1<<20) + `}`},
		`a, line 2: the rest is past hostcheck's limit of 100000 lines`: {episodes + strings.Repeat("\n", 100_000)},
		`a: features.k32 is past hostcheck's limit of 32 cameras`:       {withFeatures(33, `{"dtype": "video", "shape": [8, 8, 3]}`)},
		`a: features.k128 is past hostcheck's limit of 128 vectors`:     {withFeatures(129, `{"dtype": "float32", "shape": [1]}`)},
		`a: this describes no robot`:                                    {`{"ok": true}`},
		`a: this is a Git LFS pointer`:                                  {"version https://git-lfs.github.com/spec/v1\n"},
	} {
		if _, err := Read(files(texts...)...); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestRecognise(t *testing.T) {
	for want, text := range samples {
		if got, _ := Recognise("pasted", []byte(text)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	for _, text := range []string{`{"ok": true, "features": {}}`, `{"actions": [[1]], "state": [1]}`, `{"ok": tr`, "\x81\xa2ok\xc3"} {
		if got, is := Recognise("pasted", []byte(text)); is {
			t.Errorf("%q is taken for %s", text, got)
		}
	}
	if !WorthReading(`set\meta\info.json`) || WorthReading("set/data/episode_0.parquet") {
		t.Error("the wrong files are read")
	}
}

func FuzzRead(f *testing.F) {
	for _, text := range samples {
		f.Add(text, info)
		f.Add(text[:len(text)/2], text)
	}
	f.Fuzz(func(t *testing.T, a, b string) {
		for _, given := range [][]File{files(a), files(a, b)} {
			if r, err := Read(given...); err == nil {
				roundTrip(t, r)
				Match(r, r.Observation()).Lines()
				Suggest(r, []string{b})
			}
		}
	})
}
