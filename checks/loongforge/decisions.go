package loongforge

import (
	"fmt"
	"slices"
	"time"

	"hostcheck/checks"
	"hostcheck/contract/decision"
	spec "hostcheck/contract/loongforge"
)

// decisions reads the inferences that a client would send. Probes are none.
func decisions(dialect spec.Dialect, t *checks.Transcript) (list []checks.Decision) {
	e := gather(dialect, t)
	if e.foreign != nil {
		return nil
	}
	for _, c := range e.calls {
		// A client's own request is a decision even when it is at fault.
		faulty := !e.ownRequests() && c.Infers() && c.kind.wrong()
		if c.kind != kindInfer && !faulty {
			continue
		}
		d := e.own(c.decision(dialect))
		d.Episode = fmt.Sprint(slices.Index(e.conversations, c.conversation), c.Payload.Get("episode_id").Text())
		list = append(list, d)
	}
	return list
}

// own marks a decision whose observation hostcheck made.
func (e *evidence) own(d checks.Decision) checks.Decision {
	d.Ours = e.live() && e.Options.Request == nil
	return d
}

func (c *call) decision(dialect spec.Dialect) checks.Decision {
	d := checks.Decision{Label: c.label()}
	if c.request != nil {
		d.Request, d.Started = c.request.Body, c.request.At
		d.AfterGap = c.request.AfterGap
		d.Observation = dialect.ReadObservation(c.request.value)
	}
	if c.reply == nil {
		d.Missed = c.socket != nil && c.socket.Failure != nil && c.socket.Failure.Kind == checks.TimedOut
		return d
	}
	d.Reply, d.Cached = c.reply.Body, dialect == spec.LoongForge && c.hit() && c.server.timed
	d.ServerTime = checks.Milliseconds(c.latency())
	if dialect == spec.OpenPI {
		d.ServerTime = checks.Milliseconds(spec.Scalar(c.result.Get("server_timing", "infer_ms")))
	}
	if !d.Started.IsZero() && !c.reply.At.Before(d.Started) {
		// A browser's clock is coarse, and zero would mean "not timed".
		d.Elapsed = max(c.reply.At.Sub(d.Started), time.Microsecond)
	}
	switch {
	case c.actions != nil:
		d.Rows = new(c.actions.Numbers())
	case c.crashed():
		d.Raised = string(d.Reply.Data)
	default:
		d.Raised = c.said().Get("error", "message").Text()
	}
	return d
}

const (
	imageSide   = 224
	instruction = "pick up the cube"
)

// testCard is a smooth picture. Each view has its own.
func testCard(key decision.Key, view int, channelsFirst bool) decision.Image {
	pixels := make([]byte, imageSide*imageSide*3)
	for i := range imageSide * imageSide {
		for channel, value := range [3]int{i % imageSide, i / imageSide, 64 + 48*view} {
			if channelsFirst {
				pixels[channel*imageSide*imageSide+i] = byte(value)
			} else {
				pixels[3*i+channel] = byte(value)
			}
		}
	}
	shape := []int64{imageSide, imageSide, 3}
	if channelsFirst {
		shape = []int64{3, imageSide, imageSide}
	}
	return decision.Image{Key: key, Pixels: new(decision.Uint8(pixels, shape...))}
}

// stockObservation is the input of one of openpi's stock policies, with test cards and a state of zeros.
func stockObservation(stock *spec.Observation) decision.Observation {
	o := decision.Observation{Texts: []decision.Text{{Key: decision.Key{"prompt"}, Text: instruction}}}
	for view, name := range stock.Images {
		key := decision.Key{name}
		if stock.Nested {
			key = decision.Key{"images", name}
		}
		o.Images = append(o.Images, testCard(key, view, stock.Nested))
	}
	for _, state := range stock.States {
		zeros := decision.Float64(make([]float64, state.Length), int64(state.Length))
		o.Vectors = append(o.Vectors, decision.Vector{Key: decision.Key{state.Key}, Numbers: zeros})
	}
	return o
}
