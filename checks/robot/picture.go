package robot

import (
	"hostcheck/checks"
	"hostcheck/checks/picture"
	"hostcheck/contract/decision"
	spec "hostcheck/contract/robot"
)

const transformedCaveat = "These statistics were taken after the policy's transforms, which may make deltas of targets or flip signs, " +
	"so a sound value can lie outside a band."

// jointsOf names the columns of an observation and of its actions by the robot in the options.
func jointsOf(options checks.Options, o decision.Observation) checks.Joints {
	robot, _ := Of(options) // Judge reports a robot that cannot be read
	if robot == nil {
		return checks.Joints{}
	}
	joints := checks.Joints{State: map[string][]checks.Joint{}}
	transformed := false
	for _, match := range spec.Match(robot, o).State {
		joints.State[match.WireKey.String()] = drawnJoints(match.Joints())
		transformed = transformed || match.Vector.Transformed
	}
	if robot.Action != nil {
		joints.Action = drawnJoints(robot.Action.Joints)
		transformed = transformed || robot.Action.Transformed
	}
	if transformed {
		joints.Caveat = transformedCaveat
	}
	return joints
}

func drawnJoints(joints []spec.Joint) (drawn []checks.Joint) {
	for _, joint := range joints {
		d := checks.Joint{Name: joint.Name}
		if band, known := joint.Band(); known {
			d.Trained = new(picture.Band(band))
		}
		drawn = append(drawn, d)
	}
	return drawn
}
