// Package modelhost puts together all that an engine needs for SimForge's model host.
package modelhost

import (
	"slices"

	"hostcheck/checks"
	"hostcheck/checks/modelhost"
	"hostcheck/checks/replay"
	spec "hostcheck/contract/modelhost"
	"hostcheck/contract/wire"
	"hostcheck/internal/engine"
	"hostcheck/internal/protocols/modelhost/kit"
	"hostcheck/internal/refhost"
	reference "hostcheck/internal/refhost/modelhost"
)

// Contract is simforge.model-host/v1.
var Contract = engine.Contract{Protocol: modelhost.Protocol, Reader: reader, Reference: reference.Reference, Kit: kit.Kit}

// Whole is [Contract] with what the lean engine has no room for.
func Whole() engine.Contract {
	modelhost.AddDeepProbes()
	replay.Extend(modelhost.Protocol, modelhost.ReplayWire())
	whole := Contract
	whole.Reference.Faults = append(slices.Clip(whole.Reference.Faults), forgetfulClient())
	return whole
}

// forgetfulClient is a client's fault, so it is planted in a saved request that the run replays.
func forgetfulClient() refhost.Fault {
	fault := refhost.Fails("client-lacks-history", "invoke.request", "is sound, and its client leaves out the ego's positions")
	return fault.Tuned(func(o *checks.Options) {
		declared := spec.Declaration{Cameras: spec.ProfileCameras("alpamayo-4cam"), Offsets: []int{-3, -2, -1, 0}, EgoHistory: 15}
		episode, _ := spec.NewEpisode(declared, 5, 64, 48) // far within its limits
		request := checks.NewBody("decision 1", wire.Encode(wire.Msgpack, episode.Decision(0).Without("ego_history_xyz")))
		recording := &checks.Transcript{Documents: []*checks.Document{{Role: modelhost.RoleRequest, Body: request}}}
		o.Set(replay.BaselineOption, nil)
		o.Set(replay.ReplayOption, replay.Load("the client's request", recording))
	})
}
