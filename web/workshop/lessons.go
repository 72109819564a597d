// Package workshop is the guided tour and the exercises of the site's guide page.
package workshop

import "hostcheck/internal/exercise"

// stop is one step of the tour. Its button either runs the demo with a fault
// or pastes a text.
type stop struct {
	Title, Text, Button string
	Fault, Paste        string
}

// The texts are short, since each shares a projector's screen with the result that it speaks of.
var tour = []stop{
	{
		Title: "A host that passes",
		Text: "An evaluator reads your host's declaration, opens a session, asks for decisions and closes. Run all " +
			"21 checks on a host inside this page: see what it declared, and the plan that came back.",
		Button: "Run the sound host",
	},
	{
		Title: "Break the declaration",
		Text: "Now the host lists its camera frames without the one at time 0. One check fails, and the session's " +
			"checks are skipped, because a real run would be refused at this point, before any GPU time is spent.",
		Button: "Run it with bad offsets", Fault: "offsets-miss-zero",
	},
	{
		Title: "Break the answer",
		Text: "The declaration is sound again, but one waypoint of 64 is NaN. The finding gives its path, and the " +
			"picture marks it. Choose Show bytes to see it on the wire.",
		Button: "Run it with a NaN", Fault: "nan-waypoint",
	},
	{
		Title: "Pass, and still crash",
		Text: "This host passes all 21 checks with x and y swapped. The contract allows that and physics does not, " +
			"so it is advice, apart from the verdict. The top view shows it at once.",
		Button: "Run it with swapped axes", Fault: "plan-sideways",
	},
	{
		Title: "Mend it",
		Text: "This declaration has two mistakes. Mend one by typing and the other with Apply: the verdict follows " +
			"as you type. Your own host's /healthz goes in the same box.",
		Button: "Open the broken declaration",
		Paste:  exercise.Declaration(`"horizon_s": "6.4"`, `"frameHistoryOffsetsS": [-0.4, -0.3, -0.2, -0.1]`),
	},
}
