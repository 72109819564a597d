// Package loongforge is the reference server of LoongForge's policy protocol
// and of openpi's, with their named faults.
package loongforge

import (
	"context"
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"sync"

	"hostcheck/checks"
	"hostcheck/contract"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
	"hostcheck/internal/refhost"
)

// Reference is an xvla server, which is the one model that every benchmark has a decoder for.
var Reference = reference(spec.LoongForge, faults, examples, func(o *checks.Options) {
	if o.Benchmark == "" {
		o.Benchmark = "libero"
	}
})

// OpenPI is an openpi server whose policy takes any of the three stock observations.
var OpenPI = reference(spec.OpenPI, openpiFaults, openpiExamples, func(*checks.Options) {})

var noFault = map[string]string{
	"openpi.infer.duration":      "Only a wait of 20 s for a keepalive shows it, which is too long for a demo.",
	"lf.request.payload":         "It judges a client's request.",
	"openpi.request.observation": "It judges a client's request.",
}

func reference(dialect spec.Dialect, list func() []fault, examples func() []refhost.Example, tune func(*checks.Options)) refhost.Reference {
	faults := slices.Concat(list(), []fault{{Fault: refhost.SharesInput}}, probeFaults(dialect))
	r := refhost.Reference{Faults: refhost.Describe(faults), Examples: examples, NoFault: noFault}
	for i, f := range r.Faults {
		// Only the faults that need the deep probes pay for them.
		r.Faults[i].Tune = func(o *checks.Options) {
			o.Deep = strings.HasSuffix(f.Check, ".error.fatal")
			if f.Tune != nil {
				f.Tune(o)
			}
		}
	}
	r.UsualSocket = dialect == spec.OpenPI
	r.Tune = func(o *checks.Options) {
		o.Deep, o.HealthPort = true, 10094
		tune(o)
	}
	r.New = func(config refhost.Config) refhost.Host {
		h := newHost(dialect)
		h.fault, h.config = refhost.Find(faults, config.Fault), config
		return refhost.Host{HTTP: h, Dialer: h}
	}
	return r.WithTimeFaults()
}

type host struct {
	fault
	dialect spec.Dialect
	config  refhost.Config
	mutex   sync.Mutex
	cache   map[string]*cached
	runs    int
	// level stands for the last observation. It is nil before the first.
	level *float64
	// shown and shownBefore stand for the last two pictures that any client sent.
	shown, shownBefore byte
}

func newHost(dialect spec.Dialect) *host { return &host{dialect: dialect, cache: map[string]*cached{}} }

// RoundTrip is the health route, which shares the WebSocket's port.
func (h *host) RoundTrip(_ context.Context, request *checks.Request) (*checks.Response, error) {
	switch {
	case refhost.Path(request) != "/healthz":
		return refhost.RawReply(404, "text/plain", []byte("This is a WebSocket server. Only /healthz is plain HTTP.\n")), nil
	case h.unhealthy:
		return refhost.RawReply(503, "text/plain", []byte("loading\n")), nil
	case h.dialect == spec.OpenPI:
		return refhost.RawReply(200, "text/plain", []byte("OK\n")), nil
	}
	return refhost.Reply(200, wire.JSON, wire.Obj("ready", true, "ckpt_path", checkpoint)), nil
}

// Dial opens a connection, on which the server speaks first.
func (h *host) Dial(context.Context, string) (checks.Conn, error) {
	greeting := []output{packed(h.declare())}
	switch {
	case h.locked:
		if h.dialect == spec.OpenPI { // its client can send a key, and so get past a 403
			return nil, checks.RefuseHandshake(407)
		}
		return nil, checks.RefuseHandshake(403)
	case h.silent:
		greeting = nil
	}
	return newConn(greeting, h.serve), nil
}

// exchange is a request, and the reply that the sound server would give.
type exchange struct {
	spec.Request
	reply wire.Object
}

func (h *host) serve(data []byte, text bool) []output {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	v, err := wire.Parse(wire.Msgpack, data)
	var keys contract.Findings
	spec.ReviewKeys(&keys, v)
	spec.ReviewExts(&keys, v)
	if text || err != nil || v.Kind() != wire.Map || keys.Failed() || h.dialect.ReviewArrays(v).Layout.Failed() {
		if h.noTraceback {
			return []output{closing(1011)}
		}
		return crash("ValueError: the frame is not one msgpack map with arrays that decode")
	}
	x := exchange{Request: spec.ReadRequest(v)}
	if h.Name == refhost.SharesInput.Name {
		if images := h.dialect.ReadObservation(v).Images; len(images) > 0 && images[0].Pixels != nil && len(images[0].Pixels.Data) > 0 {
			h.shown, h.shownBefore = images[0].Pixels.Data[0], h.shown
		}
	}
	h.look(v)
	var exception string
	if h.dialect == spec.OpenPI {
		x.reply, exception = h.act(v)
	} else {
		x.reply, exception = h.route(x.Request)
	}
	if exception != "" {
		return crash(exception)
	}
	if h.send != nil {
		if outputs := h.send(x); outputs != nil {
			return outputs
		}
	}
	return []output{packed(x.reply)}
}

// chunk is a smooth reach. From 10 columns on, each arm is a position, a 6D
// rotation and a gripper. The rotation is oblique, so it is sound in both layouts.
func (h *host) chunk(rows, width int) [][]float64 {
	chunk := make([][]float64, rows)
	start := float64(h.runs%8) / 8
	if h.level != nil {
		start = *h.level * 7 / 8
	}
	if h.Name == refhost.SharesInput.Name {
		start = float64(h.shownBefore) / 256
	}
	for i := range chunk {
		t := float64(i)/float64(rows) + start
		sinA, cosA := math.Sincos(0.4 + 0.3*t)
		sinB, cosB := math.Sincos(0.3 + 0.2*t)
		arm := []float64{0.3 + 0.2*t, 0.15 * math.Sin(3*t), 0.4 - 0.2*t*t, cosA * cosB, sinA * cosB, -sinB, -sinA, cosA, 0, 1 / (1 + math.Exp(12*(0.7-t)))}
		if width%10 != 0 {
			arm = []float64{arm[0], arm[1], arm[2], 0.1 * sinA, -0.1 * sinB, 0.2 * t, arm[9]}
		}
		for column := range width {
			chunk[i] = append(chunk[i], arm[column%len(arm)]*(1-0.25*float64(column/len(arm))))
		}
		if h.row != nil {
			h.row(chunk[i])
		}
	}
	h.runs++
	return chunk
}

func (h *host) pack(rows [][]float64) any {
	if h.actions != nil {
		return h.actions(h.dialect, rows)
	}
	return float32s(h.dialect, rows)
}

func float32s(dialect spec.Dialect, rows [][]float64) wire.Object {
	var data []byte
	for _, number := range slices.Concat(rows...) {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(number)))
	}
	dtype := "float32"
	if dialect == spec.OpenPI {
		dtype = "<f4"
	}
	return dialect.Pack(dtype, []int{len(rows), len(rows[0])}, data)
}

// oneArm is the width of the actions for a robot of which nothing is known.
const oneArm = 7

// act is the openpi policy.
func (h *host) act(request wire.Value) (reply wire.Object, exception string) {
	observation := spec.ObservationOf(request)
	isEnvelope := spec.Has(request, "payload") && spec.Has(request, "type")
	var rows [][]float64
	switch {
	case h.config.Actions != nil && !isEnvelope:
		rows = h.config.Actions(horizon)
	case observation != nil:
		rows = h.chunk(horizon, observation.Width)
	case h.config.AnyClient && !isEnvelope:
		rows = h.chunk(horizon, oneArm)
	default:
		nearest := spec.NearestObservation(request)
		if key := nearest.Lacks(request); key != "" {
			return nil, "KeyError: '" + key + "'"
		}
		return nil, "ValueError: the state is not the vector that a " + nearest.Title + " observation has"
	}
	return wire.Obj("actions", h.pack(rows),
		"policy_timing", wire.Obj("infer_ms", latencyMs), "server_timing", wire.Obj("infer_ms", latencyMs)), ""
}
