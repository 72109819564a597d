package loongforge

import (
	"cmp"
	"slices"

	"hostcheck/checks"
	"hostcheck/checks/robot"
	"hostcheck/contract/decision"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
)

// socketSearch is the role of a connection that a try at the policy's keys cost. No check reads it.
const socketSearch = "key-search"

// firstInference sends the first observation, and returns the request that got the call.
// Unless the user chose the request, it adds each key that the policy raises for, and tries again.
func (d *driver) firstInference() (*call, []byte) {
	const label = "infer 1"
	options := d.Transcript.Options
	if options.Request != nil {
		return d.send(spec.Infer, label, options.Request, d.deadline()), options.Request
	}
	described, _ := robot.Of(options) // the engine has validated it
	if d.observation != nil {
		described = nil
	}
	search := robot.NewSearch(robot.Resized(described), d.stock())
	for {
		request := wire.Encode(wire.Msgpack, spec.OpenPI.WriteObservation(search.Observation))
		c := d.send(spec.Infer, label, request, d.deadline())
		if d.observation != nil || !c.crashed() || !d.going() || wantsEndpoint(c) || !search.Learn(string(c.reply.Body.Data)) {
			return c, request
		}
		d.link.Hangup()
		d.link.Role, d.link.Failure = socketSearch, nil
		for _, f := range d.link.Frames {
			f.Body.Source.Name += " of " + d.link.Label
		}
		d.connect(socketMain)
	}
}

// wantsEndpoint tells a RoboArena server, which no observation would suit.
func wantsEndpoint(c *call) bool {
	key, _ := c.missingKey()
	return key == "endpoint"
}

// stock is the chosen observation. With none chosen, a reset_pose tells of ALOHA.
func (d *driver) stock() decision.Observation {
	name := "libero"
	if spec.Has(d.talk.first.value, "reset_pose") {
		name = "aloha"
	}
	guessed, _ := spec.FindObservation(name)
	return stockObservation(cmp.Or(d.observation, guessed))
}

// learnt says what the search for the policy's keys found, or is "" if there was none.
func (e *evidence) learnt() string {
	var raised []string
	for _, s := range e.Sockets {
		i := slices.IndexFunc(s.Frames, func(f *checks.Frame) bool { return f.Text })
		if s.Role == socketSearch && i >= 0 {
			raised = append(raised, string(s.Frames[i].Body.Data))
		}
	}
	if raised == nil || len(e.calls) == 0 || e.calls[0].request == nil {
		return ""
	}
	return robot.Learnt(raised, spec.OpenPI.ReadObservation(e.calls[0].request.value))
}

// searchNotes tell of a search that succeeded. One that failed is the report's error.
func (e *evidence) searchNotes() []string {
	if learnt := e.learnt(); learnt != "" && !e.calls[0].raised() {
		return []string{"The policy has keys of its own: " + learnt + "."}
	}
	return nil
}
