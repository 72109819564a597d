// Package exercise has the guide's exercises, and marks attempts at them.
package exercise

import (
	"strings"

	"hostcheck/checks/modelhost"
	"hostcheck/contract/wire"
)

// Exercise is a text with one mistake, and a story that says what the text should mean.
type Exercise struct {
	Title, Story, Text string
	// Check is the id of the check or the advice that catches the mistake.
	Check string

	role         string // what the text is to the contract
	wrong, right string // the solution replaces the one by the other
	// departure says how a message that the contract allows differs from the story, or is "" if it does not.
	departure func(wire.Value) string
}

// Solution is one right answer.
func (e Exercise) Solution() string { return strings.Replace(e.Text, e.wrong, e.right, 1) }

// Declaration is a /healthz document with one more field at the top, and those of its observation.
func Declaration(top string, observation ...string) string {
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

// All lists the exercises in the guide's order.
func All() []Exercise {
	return []Exercise{
		{
			Title: "Four frames", Story: "The model reads four frames per camera, half a second apart, up to now.",
			Text: Declaration(horizon, `"frameHistoryOffsetsS": [0, -0.5, -1.0, -1.5]`), Check: "health.observation",
			role: modelhost.RoleDeclaration, wrong: "[0, -0.5, -1.0, -1.5]", right: "[-1.5, -1.0, -0.5, 0]",
			departure: fourFrames,
		},
		{
			Title: "From the environment",
			Story: "This host builds its declaration from environment variables. It returns six plans for each decision.",
			Text:  Declaration(`"samples": {"session": "6"}`, offsets), Check: "health.samples",
			role: modelhost.RoleDeclaration, wrong: `"6"`, right: "6", departure: sixPlans,
		},
		{
			Title: "A slow model",
			Story: "The run replans every 0.5 s. This model's plans should take effect as late as the contract allows.",
			Text:  Declaration(horizon, offsets, `"planAdoptDelayS": {"first": 0, "later": 0.5}`), Check: "health.observation",
			role: modelhost.RoleDeclaration, wrong: "0.5}", right: "0.4}", departure: longestDelay,
		},
		{
			Title: "No distortion", Story: "The model was trained on undistorted images, and asks for the same.",
			Text: Declaration(horizon, offsets, `"renderOverrides": {"lens": {"distortion": 0}}`), Check: "health.observation",
			role: modelhost.RoleDeclaration, wrong: `{"lens": {"distortion": 0}}`, right: `{"lens.distortion": 0}`,
			departure: noDistortion,
		},
		{
			Title: "Where is my route?",
			Story: "This declaration passes every check, and yet no decision carries the route that the model needs.",
			Text:  Declaration(horizon, offsets, `"requires_route": true`), Check: "key.near_miss",
			role: modelhost.RoleDeclaration, wrong: "requires_route", right: "requiresRoute", departure: withRoute,
		},
		{
			Title: "One plan",
			Story: "This is an answer as Python prints it. The model makes one plan, with these five waypoints.",
			Text:  printed(straight, "0.1"), Check: "invoke.trajectories",
			role: modelhost.RoleAnswer, wrong: straight, right: "[" + straight + "]", departure: samePlan,
		},
		{
			Title: "Half precision",
			Story: "The whole answer went through the model's float16 on its way out. Put back the value that it spoilt.",
			Text:  printed("["+straight+"]", "0.0999755859375"), Check: "invoke.cadence",
			role: modelhost.RoleAnswer, wrong: "0.0999755859375", right: "0.1", departure: statedCadence,
		},
		{
			Title: "Straight ahead",
			Story: "The car drives straight on at 5 m/s for these five waypoints, and no check fails this answer.",
			Text:  printed("["+swapped+"]", "0.1"), Check: "plan.sideways",
			role: modelhost.RoleAnswer, wrong: swapped, right: straight, departure: straightAhead,
		},
	}
}
