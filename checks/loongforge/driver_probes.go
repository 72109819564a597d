package loongforge

import (
	"fmt"

	"hostcheck/checks/robot"
	"hostcheck/contract/decision"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
)

// policyProbes is how the deep probes ask a policy, once it has answered a request.
type policyProbes struct {
	dialect spec.Dialect
	usual   []byte
	// ask asks for one decision on a client's new connection.
	ask func(client *driver, label string, inputs wire.Object)
}

func (d *driver) probePolicy() {
	p := d.policy
	if p == nil || !d.going() {
		return
	}
	d.link.Hangup()
	request, _ := wire.Parse(wire.Msgpack, p.usual) // the server has answered it
	robot.Probe(d.ctx, d.Run, p.dialect.ReadObservation(request), func(label string, o decision.Observation) {
		client := &driver{Run: d.Run, choices: d.choices, ctx: d.ctx, connections: d.connections}
		client.connect(socketMain)
		d.connections++
		p.ask(client, label, p.dialect.WriteObservation(o))
		client.link.Hangup()
	})
}

// overlaid is a message with some of its fields replaced.
func overlaid(message, fields wire.Object) wire.Object {
	for _, field := range fields {
		message = message.With(field.Key.(string), field.Value)
	}
	return message
}

func openPIProbes(usual []byte) *policyProbes {
	return &policyProbes{spec.OpenPI, usual, func(client *driver, label string, inputs wire.Object) {
		client.send(spec.Infer, label, wire.Encode(wire.Msgpack, inputs), client.deadline())
	}}
}

// probes play an episode of one step each, so that the model runs and no cached row comes back.
func (r *runner) probes() *policyProbes {
	usual := wire.Encode(wire.Msgpack, spec.Envelope(spec.Infer, "usual", r.observation))
	return &policyProbes{spec.LoongForge, usual, func(client *driver, label string, inputs wire.Object) {
		own := &runner{driver: client, observation: overlaid(r.observation, inputs)}
		e := &episode{id: fmt.Sprint(r.prefix, "probe-", client.connections)}
		own.reset(spec.Reset, "reset before "+label, e)
		own.ask(spec.Infer, label, spec.Infer, own.payload(e), client.deadline())
		if client.link.Open() {
			own.reset(roleCleanup, "cleanup of "+label, e)
		}
	}}
}
