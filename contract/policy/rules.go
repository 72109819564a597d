package policy

// Rule is one thing that sound traffic does.
type Rule struct {
	ID    string
	Party Party
	// Check is true if its findings can be certain. Otherwise it only gives advice.
	Check   bool
	Summary string
}

// The ids of the rules that explain an exception.
const (
	RequestRaised = "request.raised"
	ServerRaised  = "server.raised"
)

var (
	pictureList      = &Rule{"picture.list", Client, true, "A picture is an array, not nested lists."}
	pictureRange     = &Rule{"picture.range", Client, true, "A picture is uint8, or floats from 0 to 1."}
	pictureAxes      = &Rule{"picture.axes", Client, true, "A picture has three channels and no batch axis."}
	pictureDark      = &Rule{"picture.dark", Client, false, "A camera's picture is not all black, or only 0 and 1."}
	pictureTwice     = &Rule{"picture.twice", Client, false, "No two cameras have the same picture."}
	pictureFrozen    = &Rule{"picture.frozen", Client, false, "No camera stands still while the rest moves."}
	stateFinite      = &Rule{"state.finite", Client, true, "The state has no NaN or infinity."}
	stateWidth       = &Rule{"state.width", Client, true, "The state is as wide as the robot's."}
	stateRange       = &Rule{"state.range", Client, false, "The state is not far outside the training range."}
	stateUnits       = &Rule{"state.units", Client, false, "The state is in the units of training."}
	stateNormalised  = &Rule{"state.normalised", Client, false, "The state is not normalised already."}
	requestKeys      = &Rule{"request.keys", Client, true, "The request has the keys that the policy takes."}
	requestPrompt    = &Rule{"request.prompt", Client, false, "The prompt is not empty."}
	requestShapes    = &Rule{"request.shapes", Client, false, "Each input keeps its shape and type."}
	requestRaised    = &Rule{RequestRaised, Client, true, "Nothing in the request makes the policy raise."}
	serverRaised     = &Rule{ServerRaised, Server, true, "The policy does not raise by a fault of its own."}
	actionsWidth     = &Rule{"actions.width", Server, true, "The actions are as wide as the robot's."}
	actionsLimits    = &Rule{"actions.limits", Server, true, "No action passes a hard limit."}
	actionsNormal    = &Rule{"actions.normalised", Server, false, "The actions are not still normalised."}
	actionsTwice     = &Rule{"actions.unnormalised_twice", Server, false, "The actions are unnormalised once."}
	actionsUnits     = &Rule{"actions.units", Server, false, "The actions are in the units of training."}
	actionsRange     = &Rule{"actions.range", Server, false, "The actions are not far outside the training range."}
	actionsHuge      = &Rule{"actions.huge", Server, false, "The actions are not absurdly large."}
	actionsZeros     = &Rule{"actions.zeros", Server, false, "The actions are not all zeros."}
	actionsIdentical = &Rule{"actions.identical", Server, false, "The rows of a chunk differ, unless they hold the robot still."}
	actionsLate      = &Rule{"actions.late", Server, false, "Inference takes less time than the chunk lasts."}
)

// Rules lists every rule, the client's first.
func Rules() (all []Rule) {
	for _, rule := range []*Rule{
		pictureList, pictureRange, pictureAxes, pictureDark, pictureTwice, pictureFrozen,
		stateFinite, stateWidth, stateRange, stateUnits, stateNormalised,
		requestKeys, requestPrompt, requestShapes, requestRaised, serverRaised,
		actionsWidth, actionsLimits, actionsNormal, actionsTwice, actionsUnits, actionsRange,
		actionsHuge, actionsZeros, actionsIdentical, actionsLate,
	} {
		all = append(all, *rule)
	}
	return all
}
