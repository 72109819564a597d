package loongforge

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"strconv"

	"hostcheck/checks/robot"
	"hostcheck/contract/decision"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
)

const (
	// maxCycle bounds the calls that follow one chunk, and maxViews the images of one call.
	maxCycle = 64
	maxViews = 8
)

// runner plays a benchmark's runner against a LoongForge server, and then probes it.
type runner struct {
	*driver
	spec.Metadata
	// observation is the part of a payload that never changes.
	observation wire.Object
	prefix      string
	episodes    []*episode
	// noActions is true once an inference has brought no actions. The probes that need none go on.
	noActions bool
}

type episode struct {
	id   string
	step int
}

func (d *driver) playLoongForge() {
	r := &runner{driver: d, Metadata: spec.ReadMetadata(d.talk.first.value), prefix: fmt.Sprintf("hostcheck-%016x-", rand.Uint64())}
	if r.Value.Get("protocol_version").Text() != spec.Version {
		d.over = true // as the stock client gives up
		return
	}
	r.observation = r.build()
	// The second episode is reset first, since a server with a single cache would clear that on any reset.
	var second *episode
	if r.Model != spec.LingBot {
		second = r.begin("second episode")
	}
	main := r.begin("first episode")
	infers := r.Model != spec.LingBot || d.Transcript.Options.Evict
	if infers {
		r.infer(main, second)
	}
	r.probe(spec.Ping, "ping", d.envelope(spec.Ping, wire.Obj()))
	r.probe("no-episode-probe", "reset with no id", d.envelope(spec.Reset, wire.Obj()))
	r.probe("unknown-type-probe", "unknown type", d.envelope("hostcheck_probe", wire.Obj()))
	r.probe("version-probe", "version 2.0", d.envelope(spec.Ping, wire.Obj()).With("protocol_version", "2.0"))
	if infers && !r.Mock && !r.noActions {
		bad := r.begin("episode with no images")
		r.probe("bad-payload-probe", "infer with no images", d.envelope(spec.Infer, r.payload(bad).Without("images")))
		d.policy = r.probes()
	}
	r.repeat()
	// The cache outlives the connection, and only a reset frees an entry.
	for i, e := range r.episodes {
		r.reset(roleCleanup, fmt.Sprintf("cleanup %d", i+1), e)
	}
	d.finish()
}

// build makes the observation that the model's payload builder would. With no
// benchmark it is like the server's own warm-up call.
func (r *runner) build() wire.Object {
	views, domain := 1, 3
	o := decision.Observation{Texts: []decision.Text{{Key: decision.Key{"instructions", "0"}, Text: instruction}}}
	if r.benchmark != nil {
		views, domain = len(r.benchmark.Cameras), r.benchmark.Domain
		if width := r.benchmark.Compose(r.Metadata, 0).State; width > 0 {
			zeros := decision.Float32(make([]float64, width), int64(width))
			o.Vectors = []decision.Vector{{Key: decision.Key{"state"}, Numbers: zeros}}
		}
	}
	if described, _ := robot.Of(r.Transcript.Options); described != nil && r.benchmark == nil {
		own := robot.Resized(described).Observation()
		views, o.Texts[0].Text = cmp.Or(len(own.Images), views), own.Texts[0].Text
		if len(own.Vectors) > 0 {
			o.Vectors = []decision.Vector{{Key: decision.Key{"state"}, Numbers: own.Vectors[0].Numbers}}
		}
	}
	for view := range min(cmp.Or(r.Views, views), maxViews) {
		o.Images = append(o.Images, testCard(decision.Key{"images", strconv.Itoa(view)}, view, false))
	}
	observation := wire.Obj("disable_action_cache", r.Model == spec.LingBot, "return_action_chunk", false)
	observation = append(observation, spec.LoongForge.WriteObservation(o)...)
	if o.Vectors == nil {
		observation = observation.With("state", nil)
	}
	if r.Model == spec.XVLA {
		observation = observation.With("domain_id", domain)
	}
	return observation
}

// payload is that of an episode's next step.
func (r *runner) payload(e *episode) wire.Object {
	e.step++
	return append(wire.Obj("episode_id", e.id, "episode_step", e.step-1), r.observation...)
}

// begin starts an episode as a runner does, with a reset. Its id has never been used.
func (r *runner) begin(label string) *episode {
	e := &episode{id: fmt.Sprint(r.prefix, len(r.episodes)+1)}
	if !r.noActions {
		r.episodes = append(r.episodes, e)
		r.reset(spec.Reset, "reset of "+label, e)
	}
	return e
}

func (r *runner) reset(role, label string, e *episode) {
	e.step = 0
	if c := r.ask(role, label, spec.Reset, wire.Obj("episode_id", e.id), r.deadline()); !c.said().Exists() {
		r.over = true
	}
}

// step is a runner's own inference.
func (r *runner) step(e *episode, label string) *call {
	c := r.try(spec.Infer, label, spec.Infer, r.payload(e))
	r.noActions = !c.ok() || !c.result.Get("actions").Exists()
	return c
}

// try sends an inference. Those that a runner would send get the whole deadline.
func (r *runner) try(role, label, kind string, payload wire.Object) *call {
	if r.noActions {
		return &call{}
	}
	limit := r.patient()
	if role == spec.Infer || role == roleExtraKeys {
		limit = r.deadline()
	}
	c := r.ask(role, label, kind, payload, limit)
	r.followUp(c, label)
	c.result = c.said().Get("data")
	return c
}

// probe sends what no runner does, and needs no model.
func (r *runner) probe(role, label string, envelope wire.Object) {
	r.followUp(r.send(role, label, wire.Encode(wire.Msgpack, envelope), r.brief()), label)
}

// followUp sees whether the connection outlived a refusal, so that the next probe does not take the blame.
func (r *runner) followUp(c *call, label string) {
	if c.said().Exists() && !c.ok() {
		r.ask(roleStillOpen, "reset after "+label, spec.Reset, wire.Obj("episode_id", r.prefix+"0"), r.brief())
	}
}

// infer sends every inference. On a stock server seven of them run the model.
func (r *runner) infer(main, second *episode) {
	if r.Model == spec.LingBot {
		r.step(main, "infer 1")
		r.step(main, "infer 2")
		r.try("alias-probe", "predict_action", spec.PredictAction, r.payload(main))
		r.try(roleExtraKeys, "infer with extra keys", spec.Infer, append(r.payload(main), r.extraKeys()...))
		r.try("chunk-probe", "chunk", spec.Infer, r.payload(main).With("return_action_chunk", true))
		return
	}
	// A call that is no hit ends the cycle, so a server with no cache runs its model twice here, not H times.
	ran := r.step(main, "infer 1").ran()
	for hit := true; hit && r.going(); {
		hit = r.step(main, fmt.Sprintf("infer %d", main.step+1)).hit() && ran && main.step <= min(cmp.Or(r.Horizon, maxCycle), maxCycle)
	}
	if r.noActions {
		return
	}
	r.try(roleDisable, "infer with no cache", spec.Infer, r.payload(main).With("disable_action_cache", true))
	r.try(roleIsolation, "infer of second episode", spec.Infer, r.payload(second))
	r.reset(spec.Reset, "reset in mid-chunk", main)
	r.step(main, "infer after reset")
	r.try("alias-probe", "predict_action", spec.PredictAction, r.payload(main))
	r.try(roleExtraKeys, "infer with extra keys", spec.Infer, append(r.payload(r.begin("episode with extra keys")), r.extraKeys()...))

	whole := r.begin("episode with a chunk")
	c := r.try("chunk-probe", "chunk", spec.Infer, r.payload(whole).With("return_action_chunk", true))
	for row, cached := 1, c.ran(); cached && row < min(cmp.Or(r.Horizon, 3), 3); row++ {
		cached = r.step(whole, fmt.Sprintf("row %d of chunk", row)).hit()
	}
}

// extraKeys are those that CALVIN, SimplerEnv and ManiSkill add. A server that lists its unnorm keys gets one of them.
func (r *runner) extraKeys() wire.Object {
	unnorm := cmp.Or(r.Value.Get("default_unnorm_key").Text(), r.Value.Get("available_unnorm_keys").At(0).Text(), "franka")
	return wire.Obj("do_sample", false, "use_ddim", true, "num_ddim_steps", 10, "unnorm_key", unnorm, "cfg_scale", 1.5)
}
