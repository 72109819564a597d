package replay_test

import (
	"context"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"hostcheck/checks"
	"hostcheck/checks/replay"
	"hostcheck/contract/decision"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
	"hostcheck/internal/engine"
	"hostcheck/internal/protocols"
	"hostcheck/internal/sweep"
)

var seeds = flag.Int("seeds", 3, "simulated models for each rate")

const rows, width, steps = 10, 7, 10

// model is an openpi server whose actions follow the colours of two cameras, by weights drawn from a seed.
type model struct {
	seed uint64
	// noise is the deviation of a sampled chunk, as a part of the actions' amplitude.
	noise  float64
	half   bool
	change string
	random *rand.Rand
	asked  int
}

func (m *model) act(o decision.Observation) []float64 {
	var colours []float64
	for _, image := range o.Images {
		for _, value := range image.Pixels.Data[:3] {
			colours = append(colours, float64(value)/128-1)
		}
	}
	switch c := colours; m.change {
	case "BGR":
		colours = []float64{c[2], c[1], c[0], c[5], c[4], c[3]}
	case "cameras":
		colours = append(c[3:], c[:3]...)
	}
	weights, cells := rand.New(rand.NewPCG(m.seed, 1)), make([]float64, rows*width)
	for column := range width {
		phase, sampled, to := weights.Float64()*6, m.noise*m.random.NormFloat64(), column
		for _, colour := range colours {
			phase = m.round(phase + m.round(weights.NormFloat64()/2)*colour)
		}
		if m.change == "swap" && column < 2 {
			to = 1 - column
		}
		for row := range rows {
			at := float64(row)
			if m.change == "shift" {
				at++
			}
			value := math.Sin(phase+at/4) + sampled*(0.5+at/rows)
			if m.change == "scale" {
				value *= 1.25
			}
			if m.change == "sign" && column == 2 {
				value = -value
			}
			cells[row*width+to] = m.round(value)
		}
	}
	return cells
}

// round keeps float16's 11 bits.
func (m *model) round(x float64) float64 {
	if !m.half {
		return x
	}
	fraction, exponent := math.Frexp(x)
	return math.Ldexp(math.Round(fraction*2048), exponent-11)
}

func (m *model) answer(request []byte) []byte {
	m.asked++
	v, _ := wire.Parse(wire.Msgpack, request)
	actions := decision.Float32(m.act(spec.OpenPI.ReadObservation(v)), rows, width)
	reply := spec.OpenPI.WriteObservation(decision.Observation{Vectors: []decision.Vector{{Key: decision.Key{"actions"}, Numbers: actions}}})
	return wire.Encode(wire.Msgpack, reply.With("server_timing", wire.Obj("infer_ms", 1.0)))
}

func (m *model) Dial(context.Context, string) (checks.Conn, error) {
	return &conn{m, wire.Encode(wire.Msgpack, wire.Obj())}, nil
}

type conn struct {
	*model
	next []byte
}

func (c *conn) Send(_ context.Context, data []byte, _ bool) error {
	c.next = c.answer(data)
	return nil
}
func (c *conn) Receive(context.Context) ([]byte, bool, error) { return c.next, false, nil }
func (c *conn) Close() error                                  { return nil }

// frames are a client's requests with the model's replies, as saved files.
func (m *model) frames() (files []checks.File) {
	scene := rand.New(rand.NewPCG(m.seed, 2))
	for step := range steps {
		var o decision.Observation
		for _, key := range []string{"observation/image", "observation/wrist_image"} {
			pixels := make([]byte, 16*16*3)
			for i := range pixels {
				pixels[i] = byte(scene.UintN(256))
			}
			o.Images = append(o.Images, decision.Image{Key: decision.Key{key}, Pixels: new(decision.Uint8(pixels, 16, 16, 3))})
		}
		o.Vectors = []decision.Vector{{Key: decision.Key{"observation/state"}, Numbers: decision.Float64(make([]float64, 8), 8)}}
		o.Texts = []decision.Text{{Key: decision.Key{"prompt"}, Text: "stack the cups"}}
		request := wire.Encode(wire.Msgpack, spec.OpenPI.WriteObservation(o))
		files = append(files, checks.File{Name: fmt.Sprintf("%d-request.msgpack", step+1), Data: request},
			checks.File{Name: fmt.Sprintf("%d-reply.msgpack", step+1), Data: m.answer(request)})
	}
	return files
}

func with(option *checks.Option, files ...checks.File) checks.Options {
	options := checks.DefaultOptions()
	value, _ := option.Files.Read(options, files)
	options.Set(option, value)
	return options
}

// against records a model in single precision, and checks a changed one against that.
func against(t *testing.T, changed *model, tune func(*checks.Options)) *engine.Result {
	t.Helper()
	changed.random = rand.New(rand.NewPCG(changed.seed, 3))
	recorded := model{seed: changed.seed, noise: changed.noise, random: changed.random}
	options := with(replay.BaselineOption, recorded.frames()...)
	if tune != nil {
		tune(&options)
	}
	result, err := protocols.All.Live(t.Context(), engine.Target{URL: "ws://model.invalid", Options: options, Dialer: changed})
	if err != nil || result.Report.Error != "" {
		t.Fatal(err, result)
	}
	return result
}

// The figures of docs/baseline.md are this test's log, with -seeds 50.
func TestRates(t *testing.T) {
	sweep.SkipIfShort(t)
	patterns := map[string]string{
		"scale": "every column: the recorded numbers at a scale of 1.2", "sign": "column 2: the sign is flipped",
		"swap": "column 0 and column 1 are swapped", "shift": "a shift in time, 1 row early",
	}
	for _, host := range []model{{}, {half: true}, {noise: 0.02}, {noise: 0.1}} {
		line := fmt.Sprintf("half=%t noise=%g:", host.half, host.noise)
		for _, change := range []string{"", "BGR", "cameras", "scale", "sign", "swap", "shift"} {
			var failed, warned, named int
			for seed := range *seeds {
				changed := host
				changed.seed, changed.change = uint64(seed), change
				result := against(t, &changed, nil).Report.Check(replay.BaselineCheck.ID)
				switch result.Status {
				case checks.Fail:
					failed++
				case checks.Warn:
					warned++
				}
				_, pattern, hasPattern := strings.Cut(result.Message, "The pattern: ")
				if hasPattern && (patterns[change] == "" || strings.Contains(pattern, patterns[change])) {
					named++
				}
			}
			line += fmt.Sprintf(" [%s fail %d warn %d named %d]", change, failed, warned, named)
			switch {
			case change == "" && failed > 0:
				t.Errorf("false alarms: %s", line)
			case change != "" && host.noise == 0 && (failed < *seeds || (patterns[change] != "") != (named > *seeds/2)):
				t.Errorf("missed or misnamed: %s", line)
			case change != "" && host.noise < 0.1 && failed <= *seeds/2:
				t.Errorf("missed: %s", line)
			}
		}
		t.Log(line)
	}
}
