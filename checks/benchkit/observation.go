package benchkit

import (
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/contract"
	spec "hostcheck/contract/benchkit"
	"hostcheck/contract/wire"
)

var observationChecks = []check{
	{Info: checks.Info{
		ID: "obs.fields", Party: checks.Server, Phase: phaseEpisode,
		Rule: "reset gives an observation. An observation has exactly step, instruction, images, " +
			"state and metadata, and its instruction is not blank at reset.",
		Why: "An observation is built from the declared fields alone, since all of it goes to the policy.",
	}, Run: obsFields},
	{Info: checks.Info{
		ID: "obs.step", Party: checks.Server, Phase: phaseEpisode,
		Rule: "An observation's step is 0 at reset, and then the sequence of the step that it answers.",
		Why:  "The server does not test this, and the client ends the episode at the first wrong one.",
	}, Run: observing("counted in order", func(fs *contract.Findings, c *call) { spec.ReviewStep(fs, c.observation, c.sequence()) })},
	{Info: checks.Info{
		ID: "obs.images", Party: checks.Server, Phase: phaseEpisode,
		Rule: "There is one image for each declared camera: [height, width, 3] of uint8, as raw RGB in base64 with 4 characters a pixel.",
		Why:  "The client decodes nothing else: no PNG, no JPEG, no other layout.",
	}, Run: observing("with sound images", func(fs *contract.Findings, c *call) { spec.ReviewImages(fs, c.observation, c.server.channels) })},
	{Info: checks.Info{
		ID: "obs.images.stable", Party: checks.Server, Phase: phaseEpisode,
		Rule: "Each camera keeps its shape through an episode. Otherwise this warns.",
		Why:  "No resolution is declared, so a policy and a video recorder go by the first frame.",
	}, Run: obsImagesStable},
	{Info: checks.Info{
		ID: "obs.state", Party: checks.Server, Phase: phaseEpisode,
		Rule: "The state is null if no state_names are declared, and otherwise one finite number for each.",
		Why:  "Undeclared numbers could be anything, an object's pose included.",
	}, Run: declared("with a sound state", func(fs *contract.Findings, c *call) { spec.ReviewState(fs, c.observation, c.server.channels) })},
	{Info: checks.Info{
		ID: "obs.feedback", Party: checks.Server, Phase: phaseEpisode,
		Rule: "control_feedback is there only if its schema is declared. It is null at reset, and then has that schema and the step as its control_target.",
		Why:  "The runner binds each acknowledgement to the control that it is about.",
	}, Run: declared("with the feedback that is declared", func(fs *contract.Findings, c *call) {
		spec.ReviewFeedback(fs, c.observation, c.server.channels, c.op == "reset")
	})},
	{Info: checks.Info{
		ID: "obs.leak", Party: checks.Server, Phase: phaseEpisode,
		Rule: "No key in metadata or control_feedback names a reward, success, score, seed, layout, segmentation, object pose or oracle. One that does warns.",
		Why:  "The policy sees both, and nothing upstream filters them. Names are all that can be seen from outside, so a pass proves nothing about values.",
	}, Run: observing("with no key that names hidden state", func(fs *contract.Findings, c *call) { spec.ReviewLeaks(fs, c.observation) })},
}

// eachObservation runs a rule on each observation. A mistake that every step
// of an episode repeats is listed at the first.
func (e *evidence) eachObservation(o *checks.Outcome, rule func(*contract.Findings, *call)) (count int) {
	type place struct {
		session *session
		path    string
	}
	seen := map[place]bool{}
	for _, c := range e.calls {
		if !c.observation.Exists() {
			continue
		}
		count++
		c.inspect(o, func(fs *contract.Findings) {
			rule(fs, c)
			fs.List = slices.DeleteFunc(fs.List, func(f *contract.Finding) bool {
				at := place{c.session, strings.Replace(f.Path, "transition.", "", 1)}
				repeated := seen[at] && c.session != nil
				seen[at] = true
				return repeated
			})
		})
	}
	return count
}

func observing(passed string, rule func(*contract.Findings, *call)) func(*evidence, *checks.Outcome) {
	return func(e *evidence, o *checks.Outcome) {
		count := e.eachObservation(o, rule)
		if count == 0 {
			e.lackEpisode(o, wantEpisode)
		}
		o.Pass("%s %s", checks.Plural(count, "observation"), passed)
	}
}

func obsFields(e *evidence, o *checks.Outcome) {
	e.refusals(o, "obs.fields", "")
	for _, c := range e.calls {
		// One that is no object is judged here, since no other check can look into it.
		holder := c.transition
		if c.op == "reset" {
			holder = c.result
			c.inspect(o, func(fs *contract.Findings) { spec.Schema.Check(fs, "ResetResult", holder) })
		}
		if v := holder.Get("observation"); v.Exists() && v.Kind() != wire.Map {
			c.inspect(o, func(fs *contract.Findings) { spec.ReviewObservation(fs, v, false) })
		}
	}
	observing("with exactly the protocol's keys", func(fs *contract.Findings, c *call) { spec.ReviewObservation(fs, c.observation, c.op == "reset") })(e, o)
}

// declared is observing for a rule that cannot pass without the observation_spec.
func declared(passed string, rule func(*contract.Findings, *call)) func(*evidence, *checks.Outcome) {
	return func(e *evidence, o *checks.Outcome) {
		observing(passed, func(fs *contract.Findings, c *call) {
			rule(fs, c)
			if c.server.first == nil {
				o.Skip(checks.SkipNoEvidence, "needs the result of describe as well")
			} else if c.server.channels == nil {
				o.Skip(checks.SkipPrerequisite, "observation_spec cannot be read")
			}
		})(e, o)
	}
}

func obsImagesStable(e *evidence, o *checks.Outcome) {
	type camera struct {
		session *session
		name    string
	}
	first, observed, compared := map[camera]wire.Value{}, map[*session]bool{}, false
	e.eachObservation(o, func(fs *contract.Findings, c *call) {
		if c.session == nil {
			return
		}
		compared, observed[c.session] = compared || observed[c.session], true
		for name, image := range c.observation.Get("images").Entries() {
			at, shape := camera{c.session, name.Text()}, image.Get("shape")
			if _, _, sound := spec.ImageSize(image); sound && !first[at].Exists() {
				first[at] = shape
			} else if sound && wire.Diff(shape, first[at]) != nil {
				fs.Warn(shape, "is %s, and the episode began with %s", shape, first[at]).WithFix("Render each camera at one resolution.")
			}
		}
	})
	if !compared {
		e.lackStep(o, "two observations of one episode")
	}
	o.Pass("no camera changed its shape")
}
