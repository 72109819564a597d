// Package workshop is the guided tour and the exercises of the site's guide page.
package workshop

import "strings"

// stop is one step of the tour. Its button either runs the demo with a fault
// or pastes a text.
type stop struct {
	Title, Text, Button string
	Fault, Paste        string
}

var tour = []stop{
	{
		Title:  "A host that passes",
		Text:   "An evaluator drives your model through four HTTP calls: it reads a declaration, opens a session, asks for decisions and closes. A small host lives inside this page. Run all 21 checks against it, then look at what it declared and at the plan that came back.",
		Button: "Run the sound host",
	},
	{
		Title:  "Break the declaration",
		Text:   "Now the host lists its camera frames without the one at time 0. One check fails, and the session's checks are skipped, because a real run would be refused at this point, before any GPU time is spent.",
		Button: "Run it with bad offsets", Fault: "offsets-miss-zero",
	},
	{
		Title:  "Break the answer",
		Text:   "The declaration is sound again, but one waypoint of 64 is NaN. The finding gives its path, and the picture marks it. Choose Show bytes to see it on the wire.",
		Button: "Run it with a NaN", Fault: "nan-waypoint",
	},
	{
		Title:  "Pass, and still crash",
		Text:   "This host passes all 21 checks with x and y swapped. The contract allows that and physics does not, so it is advice, apart from the verdict. The top view shows it at once.",
		Button: "Run it with swapped axes", Fault: "plan-sideways",
	},
	{
		Title:  "Mend it",
		Text:   "Here is a declaration with two mistakes. Click a finding to go to its place. Mend one by typing and the other with Apply: the verdict follows as you type. Your own host's /healthz goes in the same box.",
		Button: "Open the broken declaration",
		Paste:  declaration(`"horizon_s": "6.4"`, `"frameHistoryOffsetsS": [-0.4, -0.3, -0.2, -0.1]`),
	},
}

// exercise is a text with one mistake. The engine marks an attempt: it is right
// when nothing fails, no advice is left, and the check that caught the mistake passes.
type exercise struct {
	Title, Story string
	// Check is the id of the check or the advice that catches the mistake.
	Check          string
	Text           string
	Wrong, Right   string // the solution replaces the one by the other
	Keep, WhenLost string // what an attempt must still hold, and what to say if it does not
}

func (e exercise) solution() string { return strings.Replace(e.Text, e.Wrong, e.Right, 1) }

func declaration(top string, observation ...string) string {
	return `{
  "ok": true,
  "family": "my-model",
  "camera_profile": "alpamayo-4cam",
  ` + top + `,
  "capabilities": {
    "observation": {
      ` + strings.Join(observation, ",\n      ") + `
    }
  }
}`
}

// printed is an answer as Python prints it.
func printed(trajectories, dt string) string {
	return "{'ok': True,\n 'trajectories':\n  " + trajectories + ",\n 'dt_s': " + dt + ",\n 'reasoning': ['The lane ahead is clear.']}"
}

const (
	horizon  = `"horizon_s": 6.4`
	offsets  = `"frameHistoryOffsetsS": [-0.3, -0.2, -0.1, 0]`
	straight = "[[0.5, 0], [1, 0], [1.5, 0], [2, 0], [2.5, 0]]"
	swapped  = "[[0, 0.5], [0, 1], [0, 1.5], [0, 2], [0, 2.5]]"
)

var exercises = []exercise{
	{
		Title: "Four frames", Story: "The model reads four frames per camera, half a second apart, up to now.",
		Check: "health.observation", Text: declaration(horizon, `"frameHistoryOffsetsS": [0, -0.5, -1.0, -1.5]`),
		Wrong: "[0, -0.5, -1.0, -1.5]", Right: "[-1.5, -1.0, -0.5, 0]", Keep: "-1.5", WhenLost: "the model still needs its frame from 1.5 s ago",
	},
	{
		Title: "From the environment", Story: "This host builds its declaration from environment variables. It returns six plans for each decision.",
		Check: "health.samples", Text: declaration(`"samples": {"session": "6"}`, offsets),
		Wrong: `"6"`, Right: "6", Keep: `"session"`, WhenLost: "the host should still declare its six plans",
	},
	{
		Title: "A slow model", Story: "The run replans every 0.5 s. This model's plans should take effect as late as the contract allows.",
		Check: "health.observation", Text: declaration(horizon, offsets, `"planAdoptDelayS": {"first": 0, "later": 0.5}`),
		Wrong: "0.5}", Right: "0.4}", Keep: "0.4", WhenLost: "that is not the longest delay allowed",
	},
	{
		Title: "No distortion", Story: "The model was trained on undistorted images, and asks for the same.",
		Check: "health.observation", Text: declaration(horizon, offsets, `"renderOverrides": {"lens": {"distortion": 0}}`),
		Wrong: `{"lens": {"distortion": 0}}`, Right: `{"lens.distortion": 0}`, Keep: "distortion", WhenLost: "the model would get distorted images",
	},
	{
		Title: "Where is my route?", Story: "This declaration passes every check, and yet no decision carries the route that the model needs.",
		Check: "key.near_miss", Text: declaration(horizon, offsets, `"requires_route": true`),
		Wrong: "requires_route", Right: "requiresRoute", Keep: `"requiresRoute": true`, WhenLost: "the model still gets no route",
	},
	{
		Title: "One plan", Story: "This is an answer as Python prints it, cut to five waypoints. The model makes one plan.",
		Check: "invoke.trajectories", Text: printed(straight, "0.1"),
		Wrong: straight, Right: "[" + straight + "]", Keep: "2.5", WhenLost: "the plan has lost a waypoint",
	},
	{
		Title: "Half precision", Story: "The whole answer went through the model's float16 on its way out.",
		Check: "invoke.cadence", Text: printed("["+straight+"]", "0.0999755859375"),
		Wrong: "0.0999755859375", Right: "0.1", Keep: "2.5", WhenLost: "the plan has lost a waypoint",
	},
	{
		Title: "Straight ahead", Story: "The car drives straight on at 5 m/s, and no check fails this answer.",
		Check: "plan.sideways", Text: printed("["+swapped+"]", "0.1"),
		Wrong: swapped, Right: straight, Keep: "2.5", WhenLost: "the plan has lost a waypoint",
	},
}
