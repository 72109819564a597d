package loongforge

import (
	"cmp"

	"hostcheck/contract"
)

// Benchmark is a simulator's adapter.
type Benchmark struct {
	// name is what --benchmark takes.
	name, Title string
	// Space is the adapter's action_space. RoboTwin has none: a bridge names its decoder.
	Space   string
	Cameras []string
	// Domain is the domain_id of the xvla builder.
	Domain int
	// states has the length of the state that each builder sends, or 0 for nil.
	states [len(builders)]int
}

// builders lists the payload builders, with the encoding of their
// models' actions, and their RoboTwin bridge.
var builders = [...]struct {
	model, encoding   string
	bridge, bridgeKey string
	bridgeWidth       int
}{
	{Pi05, "axis_angle", "pi05_aloha_14d", "pi05_aloha_robotwin", 14},
	{XVLA, "ee6d", "ee6d_dual", "ee6d_robotwin_ee_dual", 20},
	{GR00T, "axis_angle", "", "", 0},
	{LingBot, "axis_angle", "lingbot_va_ee_quat_16d", "lingbot_va_robotwin_ee_dual", 16},
}

var benchmarks = []Benchmark{
	{"libero", "LIBERO", "axis_angle", []string{"primary", "wrist"}, 3, [...]int{0, 20, 8, 0}},
	{"calvin", "CALVIN", "calvin_abs", []string{"primary", "wrist"}, 2, [...]int{0, 20, 0, 0}},
	{"simplerenv", "SimplerEnv", "simpler_abs_euler", []string{"primary"}, 0, [...]int{0, 20, 8, 0}},
	{"maniskill", "ManiSkill", "axis_angle", []string{"primary"}, 5, [...]int{8, 8, 0, 0}},
	{"robotwin", "RoboTwin", "", []string{"head", "left", "right"}, 6, [...]int{14, 20, 0, 0}},
}

// FindBenchmark looks a benchmark up by its name, in any case. "" gives nil.
func FindBenchmark(name string) (*Benchmark, error) {
	return find(benchmarks, func(b Benchmark) string { return b.name }, "--benchmark", name)
}

// Decoding is what becomes of a model's actions on their way to the simulator.
type Decoding string

// The ways. Under Fallback the key is unregistered, and the runner uses the first 7 columns.
const (
	Identity   Decoding = "identity"
	Registered Decoding = "decoder"
	Bridged    Decoding = "bridge"
	Fallback   Decoding = "fallback"
	NoBridge   Decoding = "no bridge"
)

// Chain is the way from a benchmark's observation, through a model, back to its action.
type Chain struct {
	Benchmark *Benchmark
	// Builder is the payload builder. It is Assumed, from the width, for a model that has none upstream.
	Builder string
	Assumed bool
	// State is the length of the state that the builder sends, or 0 for nil.
	State    int
	Encoding string
	// Width is the model's D, and Views the cameras that it needs. Either is 0 when unknown.
	Width, Views int

	Decoding Decoding
	// Key is the decoder's key.
	Key string
	// Need is the least width that the decoder takes. With Exact it takes no other.
	Need  int
	Exact bool
	// Output is the width that the simulator gets.
	Output int
	// Rotations has no Starts unless the decoder reads 6D rotations.
	Rotations Rotations
	// Setting is what the YAML must say for this chain to hold. It may be empty.
	Setting string
}

// WidthLevel is the weight of a width that the decoder cannot use, or "" if it
// can. SimplerEnv's reshape lets a multiple of its need slip through.
func (c *Chain) WidthLevel() contract.Level {
	switch {
	case c.Width == 0:
	case c.Width < c.Need || c.Exact && c.Width%c.Need != 0:
		return contract.Fail
	case c.Exact && c.Width != c.Need:
		return contract.Warn
	}
	return ""
}

// FallbackLevel is the weight of a fallback. It fails when the first 7 columns are known to be part of another layout.
func (c *Chain) FallbackLevel() contract.Level {
	if c.Width > 7 && !c.Assumed {
		return contract.Fail
	}
	return contract.Warn
}

// Compose works out the chain for a server whose actions have a width, which is 0 if none were seen.
func (b *Benchmark) Compose(m Metadata, width int) Chain {
	width = cmp.Or(width, m.Width)
	if m.Mock {
		width = cmp.Or(width, 7)
	}
	var chains []Chain
	for i, builder := range builders {
		chain := b.chain(i, width, m.Views)
		if builder.model == m.Model {
			return chain
		}
		chain.Assumed = true
		if chain.Decoding != NoBridge {
			chains = append(chains, chain)
		}
	}
	// The widest need that the model meets is the likeliest, and failing that the first, which is the narrowest.
	best := chains[0]
	for _, chain := range chains {
		if chain.Need <= width && chain.Need > best.Need {
			best = chain
		}
	}
	return best
}

func (b *Benchmark) chain(index, width, views int) Chain {
	builder := builders[index]
	c := Chain{
		Benchmark: b, Builder: builder.model, State: b.states[index], Encoding: builder.encoding,
		Width: width, Views: views, Need: 7, Output: 7, Exact: b.name == "simplerenv",
	}
	c.Key = c.Encoding + "_to_" + b.Space
	ee6d := c.Builder == XVLA
	switch {
	case b.Space == "" && builder.bridge == "":
		c.Decoding, c.Key, c.Need, c.Output = NoBridge, "", 0, 0
	case b.Space == "":
		c.Decoding, c.Key, c.Need, c.Output = Bridged, builder.bridgeKey, builder.bridgeWidth, min(builder.bridgeWidth, 16)
		c.Setting = "benchmark.action_bridge: " + builder.bridge
		if ee6d {
			c.Rotations = Rotations{Starts: []int{3, 13}, Interleaved: true}
		}
	case ee6d:
		c.Decoding, c.Need, c.Exact = Registered, 10, false
		c.Rotations = Rotations{Starts: []int{3}, Concatenated: b.Space == "axis_angle", Interleaved: b.Space != "axis_angle"}
		switch b.name {
		case "calvin":
			c.Output, c.Setting = 8, "model.state_encoding: ee6d_calvin"
		case "simplerenv":
			c.Setting = "model.state_encoding: ee6d_widowx"
		case "maniskill":
			c.Setting = "model.state_encoding: passthrough"
		}
	case c.Builder == GR00T && b.name == "simplerenv":
		c.Decoding, c.Key, c.Encoding = Identity, "", b.Space
		c.Setting = "model.action_encoding: simpler_abs_euler, model.state_encoding: simpler_widowx"
	case c.Encoding == b.Space:
		c.Decoding, c.Key = Identity, ""
	default:
		c.Decoding = Fallback
	}
	if c.Builder == GR00T && (b.name == "calvin" || b.name == "maniskill") {
		c.Setting = "a model.state_encoding other than the default, which makes the builder raise here"
	}
	return c
}
