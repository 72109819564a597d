// Package policyhost makes the reference host of a thin wire, with the faults that all such wires share.
package policyhost

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"hostcheck/checks"
	"hostcheck/checks/policywire"
	"hostcheck/contract/decision"
	"hostcheck/contract/wire"
	"hostcheck/internal/refhost"
)

// Server describes a sound server of a wire.
type Server struct {
	Wire *policywire.Wire
	// Declaration is the greeting or, for the examples, the reply to a hello.
	Declaration any
	// Shape is that of the actions.
	Shape []int64
	// Reply is the message that carries actions.
	Reply func(request wire.Value, actions decision.Numbers) any
	// Raise reports an exception. With nil, it is a [Crash].
	Raise func(request wire.Value, exception string) []Output
	// Answer serves a request that is no inference. With nil, or with no output, the server says nothing.
	Answer func(kind policywire.Kind, request wire.Value) []Output
	// Mistake is a request that the check of a client's requests fails, for the examples.
	Mistake any
	// Faults are those of this wire alone. The reset needs one, if the wire has a reset.
	Faults []Fault
}

type host struct {
	Server
	fault  Fault
	config refhost.Config

	mutex      sync.Mutex
	inferences int
	lastInput  float64
}

// Reference is the server with its faults and its examples.
func (s Server) Reference() refhost.Reference {
	name, faults := s.Wire.Protocol.Name, slices.Concat(s.Faults, s.commonFaults())
	return refhost.Reference{
		Faults: refhost.Describe(faults),
		NoFault: map[string]string{
			name + policywire.CheckKeepalive: "It takes a server that blocks for 20 s.",
			name + policywire.CheckRequest:   "It judges a client's requests.",
		},
		New: func(config refhost.Config) refhost.Host {
			h := &host{Server: s, fault: refhost.Find(faults, config.Fault), config: config}
			if h.fault.Change != nil {
				h.fault.Change(&h.Server)
			}
			if s.Wire.Transport == policywire.Post {
				return refhost.Host{HTTP: h}
			}
			return refhost.Host{Dialer: h}
		},
		Tune: func(o *checks.Options) {
			if s.Wire.ResetIsShared {
				o.Set(policywire.ResetOption, true)
			}
		},
		Examples: s.examples,
	}.WithTimeFaults()
}

func (s Server) examples() []refhost.Example {
	h, name, format := &host{Server: s}, s.Wire.Protocol.Name, s.Wire.Codec.Format
	extension := map[wire.Format]string{wire.JSON: ".json", wire.Msgpack: ".msgpack"}[format]
	declaration, _ := wire.Parse(format, wire.Encode(format, s.Declaration))
	observation, _ := s.Wire.Observe(declaration, nil)
	request := wire.Encode(format, s.Wire.Request(policywire.Client{Declaration: declaration, Episode: "episode-1"}, observation))
	return []refhost.Example{
		{Title: "A sound reply", File: name + "-reply" + extension, Data: h.encode(h.serve(request)[0])},
		{Title: "A sound request", File: name + "-request" + extension, Data: request},
		{Title: "A request that the server cannot use", File: name + "-mistake" + extension, Data: wire.Encode(format, s.Mistake)},
	}
}

func (h *host) encode(out Output) []byte {
	switch {
	case out.data != nil:
		return out.data
	case out.Text != "":
		return []byte(out.Text)
	}
	return wire.Encode(h.Wire.Codec.Format, out.Message)
}

var errDown = &checks.Failure{Kind: checks.Unreachable, Message: "the connection was refused"}

// Dial opens a connection.
func (h *host) Dial(context.Context, string) (checks.Conn, error) {
	if h.fault.down {
		return nil, errDown
	}
	c := &conn{host: h, arrived: make(chan struct{}, 1)}
	if h.Wire.Transport == policywire.ServerFirst && !h.fault.silent {
		c.push(Send(h.Declaration))
	}
	return c, nil
}

// RoundTrip serves the wire's one route.
func (h *host) RoundTrip(ctx context.Context, request *checks.Request) (*checks.Response, error) {
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case h.fault.down:
		return nil, errDown
	case refhost.Path(request) != h.Wire.Protocol.Routes[0]:
		return refhost.Reply(404, wire.JSON, wire.Obj("detail", "Not Found")), nil
	case request.Method != "POST" || request.Body == nil:
		return refhost.Reply(405, wire.JSON, wire.Obj("detail", "Method Not Allowed")), nil
	}
	out := h.serve(request.Body.Data)[0]
	if out.Close != nil {
		return nil, &checks.Failure{Kind: checks.Dropped, Message: "the server closed the connection"}
	}
	return refhost.RawReply(cmp.Or(out.Status, 200), "application/json", h.encode(out)), nil
}

func (h *host) raise(request wire.Value, exception string) []Output {
	if h.Raise == nil {
		return Crash(exception)
	}
	return h.Raise(request, exception)
}

func (h *host) serve(data []byte) []Output {
	request, err := wire.Parse(h.Wire.Codec.Format, data)
	if err != nil {
		return h.raise(request, "ValueError: the request cannot be decoded")
	}
	if kind := h.Wire.KindOf(request); kind != policywire.Infer {
		if h.Answer == nil || h.fault.silent {
			return nil
		}
		return h.Answer(kind, request)
	}
	number, input := h.note(h.Wire.Read(request))
	reply := Output{Message: h.Reply(request, h.actions(input))}
	if h.fault.send != nil {
		return h.fault.send(h, request, number, reply)
	}
	return []Output{reply}
}

// note counts an inference, and sums up the input that the model sees as a number below 1.
func (h *host) note(o decision.Observation) (number int, input float64) {
	input = refhost.Level(o)
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.inferences++
	if h.fault.sharesInput {
		input, h.lastInput = h.lastInput, input
	}
	return h.inferences, input
}

// actions is a gentle motion that depends on the input.
func (h *host) actions(input float64) decision.Numbers {
	shape := slices.Clone(h.Shape)
	size := decision.Numbers{Shape: shape}
	var values []float64
	if h.config.Actions != nil {
		values = slices.Concat(h.config.Actions(size.Rows())...)
	}
	if len(values) > 0 {
		shape[len(shape)-1] = int64(len(values) / size.Rows())
		return decision.Float32(values, shape...)
	}
	for row := range size.Rows() {
		for column := range size.Width() {
			values = append(values, 0.2*math.Sin(0.1*float64(row)+float64(column)+3*input))
		}
	}
	if h.fault.nan {
		values[1] = math.NaN()
	}
	return decision.Float32(values, shape...)
}
