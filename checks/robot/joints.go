package robot

import (
	"hostcheck/checks"
	"hostcheck/checks/picture"
	"hostcheck/contract/decision"
	spec "hostcheck/contract/robot"
)

// joints names the columns for the pictures of the state and the actions.
func joints(options checks.Options, o decision.Observation) (all checks.Joints) {
	robot, _ := Of(options) // Judge reports a robot that cannot be read
	if robot == nil {
		return all
	}
	all.State = map[string][]checks.Joint{}
	for _, m := range spec.Match(robot, o).State {
		all.State[m.WireKey.String()] = drawn(m.Joints())
	}
	if robot.Action != nil {
		all.Action = drawn(robot.Action.Joints)
		if robot.Action.Transformed {
			all.Caveat = "The ranges of the actions are a checkpoint's, and may be of deltas where the server returns targets."
		}
	}
	return all
}

func drawn(joints []spec.Joint) []checks.Joint {
	all := make([]checks.Joint, len(joints))
	for i, joint := range joints {
		all[i].Name = joint.Name
		if band, known := joint.Band(); known {
			all[i].Trained = &picture.Band{Low: band.Low, High: band.High}
		}
	}
	return all
}
