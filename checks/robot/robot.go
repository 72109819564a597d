// Package robot gives any protocol that serves a robot's policy the checks of
// its client and of its actions, the option --robot, and a search for the keys that a policy wants.
package robot

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/contract/policy"
	spec "hostcheck/contract/robot"
	"hostcheck/contract/wire"
)

// Wire is what the rules need to know of a protocol.
type Wire struct {
	// Batched is for pictures that have batch or time axes in front, and Lists for arrays that may travel as lists.
	Batched, Lists bool
	// Alpha is for a wire whose stock client sends RGBA.
	Alpha bool
	// Decoded is for a wire whose client may turn wider actions into the robot's.
	Decoded bool
}

// Extend adds the rules of package policy to a protocol that has Decisions, and gives it its Judge.
// judge runs what [Checks] makes of the protocol's own checks.
func Extend(p *checks.Protocol, w Wire, judge func(*checks.Transcript, *Verdict) *checks.Report) {
	p.Options = append(slices.Clip(p.Options), Option)
	p.Joints = jointsOf
	for _, rule := range policy.Rules() {
		if rule.Check {
			p.Conditional = append(p.Conditional, infoOf(rule))
		} else {
			p.Advice = append(p.Advice, infoOf(rule))
		}
	}
	p.Judge = func(t *checks.Transcript) *checks.Report {
		decisions := p.Decisions(t)
		robot, err := Of(t.Options)
		err = cmp.Or(err, checkSizes(decisions))
		if err != nil {
			report := judge(t, review(t, nil, nil, w))
			report.Error = cmp.Or(report.Error, err.Error())
			return report
		}
		if robot != nil && t.URL == "" && len(t.Documents)+len(t.Exchanges)+len(t.Sockets) == 0 {
			return describe(robot, t)
		}
		verdict := review(t, decisions, robot, w)
		report := judge(t, verdict)
		verdict.complete(report)
		return report
	}
}

// maxActions bounds the numbers in one answer, each of which many rules read. A real chunk has a few thousand.
const maxActions = 1 << 20

func checkSizes(decisions []checks.Decision) error {
	for _, d := range decisions {
		if d.Rows != nil && d.Rows.Rows()*d.Rows.Width() > maxActions {
			return fmt.Errorf("%s has actions of the shape %s, past hostcheck's limit of %d numbers", d.Label, d.Rows, maxActions)
		}
	}
	return nil
}

func infoOf(rule policy.Rule) checks.Info {
	return checks.Info{ID: rule.ID, Party: checks.Party(rule.Party), Rule: rule.Summary, Why: why[rule.ID]}
}

var descriptionCheck = checks.Check[*spec.Robot]{
	Info: checks.Info{ID: "robot.description", Party: checks.Client},
	Run: func(robot *spec.Robot, o *checks.Outcome) {
		o.Pass("this is a dataset's description of a robot: %s", robot.Summary())
	},
}

// describe is the report of a description with no traffic.
func describe(robot *spec.Robot, t *checks.Transcript) *checks.Report {
	const next = "Only the description was read. To judge a policy by it, give a server's URL or saved requests and replies with it."
	report := checks.Judge([]checks.Check[*spec.Robot]{descriptionCheck}, t, robot)
	report.Contract, report.Notes = "hostcheck.robot/1", slices.Concat(contents(robot), robot.Notes, []string{next})
	return report
}

func contents(robot *spec.Robot) (notes []string) {
	var cameras []string
	for _, camera := range robot.Cameras {
		cameras = append(cameras, wire.Quote(camera.Key))
	}
	if cameras != nil {
		notes = append(notes, "Cameras: "+strings.Join(cameras, ", ")+".")
	}
	vectors := slices.Clone(robot.State[:min(1, len(robot.State))])
	if robot.Action != nil {
		vectors = append(vectors, *robot.Action)
	}
	for _, v := range vectors {
		var joints []string
		for _, joint := range v.Joints[:min(v.Width(), 32)] {
			text := cmp.Or(joint.Name, "unnamed")
			if band, known := joint.Band(); known {
				text += " (" + band.String() + ")"
			}
			joints = append(joints, text)
		}
		notes = append(notes, wire.Quote(v.Key)+" has "+checks.Plural(v.Width(), "joint")+": "+strings.Join(joints, ", ")+".")
	}
	return notes
}

// why has the reason for each rule, for the check reference.
var why = map[string]string{
	"picture.list":               "Lists arrive with no dtype, and are many times larger.",
	"picture.range":              "A server takes a float picture for 0 to 1, and scales it by 255.",
	"picture.axes":               "The server adds the batch axis itself, and its model has three channels.",
	"picture.dark":               "The policy would act blind, and nothing would crash.",
	"picture.twice":              "The policy would take one view for another.",
	"picture.frozen":             "The policy would act on a scene that is gone.",
	"state.finite":               "One NaN spreads to every action.",
	"state.width":                "A server may pad the state in silence, and so read one joint as another.",
	"state.range":                "A policy's actions mean little in a state that it has never seen.",
	"state.units":                "The policy would take the arm to be somewhere else.",
	"state.normalised":           "The server normalises the state itself.",
	"request.keys":               "A server may fill a missing input with zeros or a default.",
	"request.prompt":             "The policy would not know its task.",
	"request.shapes":             "A compiled policy compiles again for each new shape.",
	"request.raised":             "The exception is the server's, but it is the client that has to change.",
	"server.raised":              "The exception's own words seldom say what to mend.",
	"actions.width":              "The client would give a joint another's action, or raise.",
	"actions.limits":             "Such an action may damage the robot.",
	"actions.normalised":         "The arm would go to a pose near zero, or move far too fast.",
	"actions.unnormalised_twice": "The arm would go far past its target.",
	"actions.units":              "The client takes the actions to be in the dataset's units.",
	"actions.range":              "It is what another robot's checkpoint or statistics give.",
	"actions.huge":               "No joint can go there.",
	"actions.zeros":              "Zeros are what a swallowed exception returns.",
	"actions.identical":          "The arm would jump once, and then wait out the chunk.",
	"actions.late":               "The robot would stop between chunks.",
}
