package loongforge

import (
	"hostcheck/contract/decision"
	"hostcheck/contract/wire"
)

// settings are the keys of a LoongForge payload that steer the server, and that the model does not see.
var settings = []string{
	"episode_id", "episode_step", "disable_action_cache", "return_action_chunk",
	"do_sample", "use_ddim", "num_ddim_steps", "unnorm_key", "cfg_scale", "domain_id",
}

// ReadObservation reads the observation of an inference's request.
func (d Dialect) ReadObservation(request wire.Value) decision.Observation {
	if d == OpenPI {
		return decision.ReadObservation(request)
	}
	return decision.ReadObservation(ReadRequest(request).Payload, settings...)
}

// WriteObservation is openpi's whole request, or the inputs of a LoongForge payload.
func (d Dialect) WriteObservation(o decision.Observation) wire.Object {
	return o.Object(d.packNumbers)
}

// typeStrings has openpi's spelling of the types that hostcheck makes. numpy takes a type's name too.
var typeStrings = map[string]string{"uint8": "|u1", "float32": "<f4", "float64": "<f8"}

func (d Dialect) packNumbers(n decision.Numbers) any {
	if n.DType == "" {
		return n.Lists()
	}
	if spelling := typeStrings[n.DType]; d == OpenPI && spelling != "" {
		return d.Pack(spelling, n.Sizes(), n.Data)
	}
	return d.Pack(n.DType, n.Sizes(), n.Data)
}
