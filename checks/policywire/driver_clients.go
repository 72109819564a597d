package policywire

import (
	"slices"

	"hostcheck/checks"
	"hostcheck/contract/decision"
)

func (d *driver) session(o decision.Observation) checks.Session {
	return checks.Session{Close: d.leave, Ask: func(label string) checks.Answer {
		c := d.infer(label, o)
		if c.served() || !c.saysBusy() {
			return checks.Answer{Served: c.served()}
		}
		return checks.Answer{Excuse: func() string {
			d.relabel(checks.DeclinedRole)
			d.hangUp(0)
			return label + " was refused as one too many"
		}}
	}}
}

// saysBusy reports whether the server refused a call because it serves another client.
func (c *Call) saysBusy() bool {
	return c.busy || checks.SaysBusy(lastLine(c.raised), c.Close)
}

// join connects a further client. No server owes it a place, so a connection that fails is taken off the record.
func (d *driver) join(o decision.Observation) (_ checks.Session, declined string) {
	other := &driver{wire: d.wire, run: d.run, ctx: d.ctx, connections: d.connections, isFurther: true}
	if other.connect() {
		return other.session(o), ""
	}
	other.hangUp(0)
	t := d.run.Transcript
	t.Sockets = slices.DeleteFunc(t.Sockets, func(s *checks.Socket) bool { return s == other.link.Socket })
	return checks.Session{}, "it did not serve a further connection"
}

// varied is the observation of a further client, counted from 1.
func varied(o decision.Observation, client int) decision.Observation {
	o.Images, o.Vectors = slices.Clone(o.Images), slices.Clone(o.Vectors)
	for i, image := range o.Images {
		if image.Pixels != nil && image.Pixels.DType == "uint8" {
			o.Images[i].Pixels = new(decision.Uint8(slices.Clone(image.Pixels.Data), image.Pixels.Shape...))
		}
	}
	decision.Observation{Images: o.Images}.Vary(client)
	return o
}
