package loongforge

import (
	"fmt"
	"strings"

	"hostcheck/checks"
	"hostcheck/contract"
	spec "hostcheck/contract/loongforge"
)

func compatChecks() []check {
	const wantWidth = "metadata that has action_dim, or " + wantActions
	return []check{
		{Info: checks.Info{
			ID: "lf.compat.width", Party: checks.Server, Phase: phaseCalls,
			Rule: "With --benchmark: the actions are as wide as that benchmark's decoder needs.",
			Why:  "Nothing compares the two at start-up, so the first step of the first episode raises.",
		}, Run: onChain((*server).reviewWidth, wantWidth)},
		{Info: checks.Info{
			ID: "lf.compat.inputs", Party: checks.Server, Phase: phaseCalls,
			Rule: "With --benchmark: it supplies as many views as the model needs, and on RoboTwin the model has an action bridge.",
			Why:  "The benchmark decides which cameras there are, and RoboTwin runs only the models that it has a bridge for.",
		}, Run: onChain((*server).checkInputs, wantMetadata)},
		{Info: checks.Info{
			ID: "lf.compat.decoder", Party: checks.Server, Phase: phaseCalls,
			Rule: "With --benchmark: the composed decoder key is the identity or is registered. A fallback warns, " +
				"and fails if a known model's actions are over 7 wide.",
			Why: "An unregistered key is only logged. The runner then takes the first 7 columns as a relative action, whatever they mean.",
		}, Run: onChain((*server).checkDecoder, wantWidth)},
	}
}

// onChain runs a rule that gives the message for a pass, or "" if it cannot decide.
func onChain(inspect func(*server, *checks.Outcome) string, want string) func(*evidence, *checks.Outcome) {
	return func(e *evidence, o *checks.Outcome) {
		if e.benchmark == nil {
			o.Skip(checks.SkipNotApplicable, "no --benchmark was chosen")
			return
		}
		decided := false
		for _, s := range e.servers {
			if s.chain == nil {
				continue
			}
			if passed := inspect(s, o); passed != "" {
				decided = true
				o.Pass("%s", passed)
			}
		}
		if !decided {
			o.Lack(want)
		}
	}
}

// blame adds a finding, at a field of the metadata if that is there.
func (s *server) blame(o *checks.Outcome, level contract.Level, field, message, fix string) {
	f, v := contract.Finding{Level: level, Message: message, Fix: fix}, s.Value.Get(field)
	if !v.Exists() {
		o.Add(s.chain.Benchmark.Title, f)
		return
	}
	f.Path, f.Span, f.Found = field, v.Span(), v.String()
	o.Used(s.first.name())
	o.In(s.first.Body, func(fs *contract.Findings) { fs.Add(f) })
}

func assumption(c *spec.Chain) string {
	if !c.Assumed {
		return ""
	}
	return " (assuming the " + c.Builder + " payload builder, since no model_type names one)"
}

func (s *server) reviewWidth(o *checks.Outcome) string {
	c := s.chain
	if c.Decoding == spec.NoBridge {
		o.Skip(checks.SkipPrerequisite, "RoboTwin has no decoder for this model")
	}
	if c.Width == 0 || c.Decoding == spec.NoBridge {
		return ""
	}
	reader, field := c.Benchmark.Title, "action_dim"
	if c.Decoding == spec.Registered || c.Decoding == spec.Bridged {
		reader += "'s decoder " + c.Key
	}
	if s.Width != c.Width {
		field = ""
	}
	start, fix := fmt.Sprintf("the actions are %d wide, and %s", c.Width, reader),
		"Serve a checkpoint that was trained for "+c.Benchmark.Title+", with its action_dim."
	switch level := c.WidthLevel(); {
	case c.Width < c.Need:
		s.blame(o, contract.Fail, field, fmt.Sprintf("%s needs %d%s", start, c.Need, assumption(c)), fix)
	case level == contract.Fail:
		s.blame(o, contract.Fail, field, fmt.Sprintf("%s needs exactly %d: its reshape raises", start, c.Need), fix)
	case level == contract.Warn:
		s.blame(o, contract.Warn, field, fmt.Sprintf("%s needs exactly %d: it would take each row for %d steps", start, c.Need, c.Width/c.Need), fix)
	}
	return fmt.Sprintf("%s reads %d%s", start, c.Need, assumption(c))
}

func (s *server) checkInputs(o *checks.Outcome) string {
	c := s.chain
	if !s.Value.Exists() {
		return ""
	}
	supply := fmt.Sprintf("%s supplies %s (%s)", c.Benchmark.Title, checks.Plural(len(c.Benchmark.Cameras), "view"), strings.Join(c.Benchmark.Cameras, ", "))
	if c.Views > len(c.Benchmark.Cameras) {
		s.blame(o, contract.Fail, "num_camera_views", fmt.Sprintf("the model needs %d views, and %s: every inference would be refused", c.Views, supply),
			"Serve a checkpoint for fewer cameras, or choose another benchmark.")
	}
	if c.Decoding == spec.NoBridge {
		s.blame(o, contract.Fail, "model_type", "RoboTwin has no action bridge for "+c.Builder+": it has them for pi05, xvla and lingbot_va",
			"Choose another benchmark, or add a bridge for the model.")
	}
	if c.Views == 0 {
		return supply + ", and the model declares no need"
	}
	return fmt.Sprintf("%s, and the model needs %d", supply, c.Views)
}

func (s *server) checkDecoder(o *checks.Outcome) string {
	c := s.chain
	setting := ""
	if c.Setting != "" {
		setting = "; the YAML needs " + c.Setting
	}
	switch {
	case c.Assumed && c.Width == 0:
		return ""
	case c.Decoding == spec.NoBridge:
		o.Skip(checks.SkipPrerequisite, "RoboTwin has no decoder for this model")
		return ""
	case c.Decoding == spec.Identity:
		return fmt.Sprintf("model and benchmark both use %s, so there is no decoder%s%s", c.Encoding, assumption(c), setting)
	case c.Decoding == spec.Fallback:
		level, layout := c.FallbackLevel(), ""
		if level == contract.Fail {
			layout = fmt.Sprintf(", though the model's %d columns are another layout", c.Width)
		}
		s.blame(o, level, "model_type", fmt.Sprintf("the decoder key %s is not registered%s: %s only logs that, "+
			"and takes the first 7 columns as a relative action%s", c.Key, assumption(c), c.Benchmark.Title, layout),
			"Serve a model whose first 7 columns are a relative action, or register a decoder for the key.")
	}
	return fmt.Sprintf("the decoder %s is registered%s%s", c.Key, assumption(c), setting)
}
