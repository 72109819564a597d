package benchkit_test

import (
	"strings"
	"testing"

	"hostcheck/contract/benchkit"
)

const (
	episode         = `{"id":"e#","task":"push","instruction":"Push.","seed":0,"metadata":{}}`
	observationSpec = `{"cameras":["top"],"state_names":["x","y"],"modalities":[],"privileged":false,"control_feedback_schema":"ack/v1"}`
)

func TestADialectIsToldByItsBudgetAndKeys(t *testing.T) {
	for description, want := range map[string]string{
		`{}`: "", `{"budget":[]}`: "", `{"budget":{}}`: "D",
		`{"budget":{"budget_mode":1}}`: "A", `{"budget":{"replan_interval":1}}`: "A",
		`{"budget":{"budget_mode":1},"selection":{}}`:                                  "B",
		`{"budget":{"budget_mode":1},"selection":{},"action_rejection_feedback":true}`: "C",
	} {
		if got, marks := benchkit.Dialect(parse(t, description)); got != want || (marks == "") != (want == "") {
			t.Errorf("%s is %q (%s), want %q", description, got, marks, want)
		}
	}
}

func TestABudget(t *testing.T) {
	expectEach(t, benchkit.ReviewBudget, `{"budget_mode":"decisions","max_policy_calls":3,"replan_interval":2,"environment_step_cap":6}`, cases{
		`environment_step_cap=5`:                        `environment_step_cap must be max_policy_calls × replan_interval (3 × 2), not 5: budget_mode is "decisions" => Make it the product of the two. => 6`,
		`environment_step_cap=5; budget_mode="horizon"`: "",
		`max_policy_calls=null`:                         "max_policy_calls must be set",
		`replan_interval=null`:                          "replan_interval must be set",
		`environment_step_cap=null`:                     "environment_step_cap must be set",
		`replan_interval=0`:                             "replan_interval must be an integer of 1 or more",
		`budget_mode=`:                                  "budget_mode is missing",
		`budget_mode=; replan_interval=`:                "",
	})
}

func TestASchedule(t *testing.T) {
	of := func(first, second string) string {
		return "episodes=[" + edited(t, episode, first) + "," + edited(t, episode, second) + "]"
	}
	expectEach(t, benchkit.ReviewEpisodes, `{"episodes":`+array(2, episode)+`}`, cases{
		`episodes=`:                                 "",
		`episodes={}`:                               "episodes must be an array",
		`episodes=[]`:                               "episodes is empty",
		of(`id="a"`, `id="a"`):                      `episodes[1].id repeats "a", the id of episodes[0]`,
		of(`id="a"`, `id="a "`):                     "episodes[1].id has white space at an end|episodes[1].id repeats",
		of(`id=" "`, `id=" "`):                      "episodes[0].id must be a string that is not blank|episodes[1].id must be a string",
		of(`id="a"`, `task="\u001c \u001fpush"`):    `episodes[1].task has white space at an end: the client trims it, and then finds no such episode to open => Strip it. => "push"`,
		of(`id="a"`, `instruction="Push.\n"`):       "episodes[1].instruction has white space",
		of(`id="a"`, `note=" x"`):                   "episodes[1].note is not allowed: the keys here are id, task, instruction, seed, metadata",
		of(`id="a"`, `seed=-1`):                     "episodes[1].seed must be an integer of 0 or more",
		of(`id="a"`, `metadata=; Metadata={}; x=1`): `episodes[1].metadata is missing (there is "Metadata"|episodes[1].x is not allowed`,
		of(`id="a"`, `Metadata={}`):                 "episodes[1].Metadata is not allowed",
	})
}

func TestASelection(t *testing.T) {
	expectEach(t, benchkit.ReviewEpisodes, `{"episodes":`+array(2, episode)+`,"selection":{"episode_ids":["e0","e1"],"schedule_size":2}}`, cases{
		`selection.episode_ids=`:              "selection.episode_ids is missing",
		`selection.episode_ids=["e0"]`:        "selection.episode_ids must list the ids of all 2 episodes",
		`selection.episode_ids={"a":1,"b":2}`: "selection.episode_ids must list the ids of all 2 episodes",
		`selection.episode_ids=["e1","e0"]`:   `selection.episode_ids[0] must be "e0", the id of episodes[0]`,
		`selection.schedule_size=1`:           "selection.schedule_size is 1, fewer than the 2 episodes",
		`selection.schedule_size=0`:           "selection.schedule_size must be an integer of 1 or more",
		"episodes=[" + edited(t, episode, `id="e0"`) + "," + edited(t, episode, `id=7`) + "]": "episodes[1].id must be a string",
	})
}

func TestAScheduleHasAtMost10000Episodes(t *testing.T) {
	expect(t, benchkit.ReviewEpisodes, `{"episodes":`+array(10_000, episode)+`}`, "")
	expect(t, benchkit.ReviewEpisodes, `{"episodes":`+array(10_002, episode)+`}`, "episodes has 10002 episodes, and a schedule has at most 10000")
}

func TestOnlyASoundObservationSpecHasChannels(t *testing.T) {
	for text, sound := range map[string]bool{observationSpec: true, "": false, edited(t, observationSpec, `modalities=["a","a"]`): false} {
		if got := benchkit.ReadChannels(parse(t, text)); (got != nil) != sound {
			t.Errorf("%s gives %+v", text, got)
		}
	}
}

func TestAnIntegerIsAsLongAsPythonReads(t *testing.T) {
	for text, whole := range map[string]bool{
		"-1": true, "1.0": false, "1e3": false, `"1"`: false, strings.Repeat("9", 4300): true, strings.Repeat("9", 4301): false,
	} {
		if got := benchkit.Whole(parse(t, text)); (got != nil) != whole || whole && got.String() != text {
			t.Errorf("%.20s, of %d characters, is misread", text, len(text))
		}
	}
}
