package loongforge

import (
	"cmp"
	"slices"

	"hostcheck/checks"
	"hostcheck/contract"
	spec "hostcheck/contract/loongforge"
)

func cacheChecks() []check {
	return []check{
		{Info: checks.Info{
			ID: "lf.cache.cycle", Party: checks.Server, Phase: phaseCalls,
			Rule: "In a new episode the latency is a number, then nil H-1 times, then a number again. For pi05 on RoboTwin a breach fails.",
			Why:  "The server, not the runner, steps through a chunk. RoboTwin's pi05 decoder anchors its joint deltas anew whenever the latency is not nil.",
		}, Run: checkCycle},
		{Info: checks.Info{
			ID: "lf.cache.reset", Party: checks.Server, Phase: phaseCalls,
			Rule: "The first call after a reset is no cache hit.",
			Why:  "Runners reuse episode ids, so a new episode would start with the actions of the last one.",
		}, Run: checkCacheReset},
		{Info: checks.Info{
			ID: "lf.cache.isolation", Party: checks.Server, Phase: phaseCalls,
			Rule: "The first call of a new episode is no cache hit, while another episode has rows cached. lingbot_va, which holds one episode, is exempt.",
			Why:  "Runners that share a server would act on each other's chunks.",
		}, Run: checkIsolation},
		{Info: checks.Info{
			ID: "lf.cache.disable", Party: checks.Server, Phase: phaseCalls,
			Rule: "With disable_action_cache the latency is never nil. For lingbot_va a breach fails. The stock mock ignores the flag.",
			Why:  "A streaming model must see every observation.",
		}, Run: checkDisable},
		{Info: checks.Info{
			ID: "lf.cache.chunk", Party: checks.Server, Phase: phaseCalls,
			Rule: "With return_action_chunk H rows arrive, and the hits that follow equal its later rows. The stock mock ignores the flag.",
			Why:  "It is the only way for a client to see what the model planned.",
		}, Run: checkChunk},
	}
}

// sighting is a call that bears on a rule of the cache, with what it breaks of that rule.
type sighting struct {
	*call
	contract.Findings
}

// cacheReplay is the calls, replayed through a model of the stock cache.
type cacheReplay struct {
	cycle, reset, isolation, rows []*sighting
	// refills counts the chunks that were seen to be used up.
	refills int
}

// entry is what is known of one episode's place in the cache.
type entry struct {
	// cleared is true from a reset until the next inference, and used once there has been any.
	cleared, used bool
	step          int64
	// served counts the rows given out of the current chunk, or is 0 if that is unknown.
	served int
	chunk  [][]float64
}

type episodeKey struct {
	*server
	id string
}

// The part of a chunk that is compared with the hits that follow it.
const comparedRows, comparedColumns = 256, 64

func (e *evidence) replay() *cacheReplay {
	if e.cache != nil {
		return e.cache
	}
	e.cache = &cacheReplay{}
	entries := map[episodeKey]*entry{}
	for _, c := range e.calls {
		if c.request == nil || c.kind.wrong() || c.kind == kindPing {
			continue
		}
		key := episodeKey{c.server, cmp.Or(string(c.Payload.Get("episode_id").Bytes()), "default")}
		if entries[key] == nil {
			entries[key] = &entry{}
		}
		if at := entries[key]; c.Type == spec.Reset {
			*at = entry{cleared: true, used: at.used, step: -1}
		} else {
			e.cache.follow(c, at, e.ownRequests())
		}
	}
	return e.cache
}

func sight(list *[]*sighting, c *call) *contract.Findings {
	*list = append(*list, &sighting{call: c})
	return &(*list)[len(*list)-1].Findings
}

// follow judges one inference by what came before it. Saved frames may leave
// steps out, and nothing is known of the cache after such a gap.
func (r *cacheReplay) follow(c *call, at *entry, live bool) {
	before := *at
	step, _ := c.Payload.Get("episode_step").Int()
	if step != before.step+1 || c.request.AfterGap {
		before = entry{used: before.used}
	}
	*at = entry{used: true, step: step}
	switch {
	case !c.ran() && !c.hit():
		return
	case c.flag("disable_action_cache"):
		if c.ran() {
			at.served, at.chunk = before.served, before.chunk
		}
		return
	case before.cleared:
		r.opening(c, live && !before.used)
	case before.served > 0:
		r.continuation(c, before)
	}
	if c.ran() {
		at.served = 1
	} else if before.served > 0 {
		at.served, at.chunk = before.served+1, before.chunk
	}
	if c.flag("return_action_chunk") && c.actions != nil && c.actions.Rows() > 1 {
		at.chunk = c.actions.Table(comparedRows, comparedColumns)
	}
}

// strict is the level of a broken cycle.
func (s *server) strict() contract.Level {
	if s.Model == spec.Pi05 && s.chain != nil && s.chain.Decoding == spec.Bridged {
		return contract.Fail
	}
	return contract.Warn
}

const fixCycle = "Run the model once, give out its H rows one a call, and send a latency only with row 0."

// opening judges the first call after a reset. A fresh id has never been used before.
func (r *cacheReplay) opening(c *call, fresh bool) {
	switch {
	case !c.server.timed:
		sight(&r.cycle, c).At(c.server.strict(), c.latency(),
			"is nil on an episode's first call, and never a number: nobody can tell when the model ran").WithFix(fixCycle)
	case !fresh:
		if fs := sight(&r.reset, c); c.hit() {
			fs.Fail(c.latency(), "is nil on the first call after a reset: the row is left over from the episode before").
				WithFix("Drop the episode's cached chunk on a reset.").WithCode("self.cache.pop(episode_id, None)")
		}
	case c.hit():
		sight(&r.isolation, c).Fail(c.latency(), "is nil on the first call of an episode that never ran: the row is another episode's").
			WithFix("Key the cache by episode_id.")
	case c.kind == kindIsolation:
		sight(&r.isolation, c)
	}
}

func (r *cacheReplay) continuation(c *call, before entry) {
	fs, horizon := sight(&r.cycle, c), c.server.Horizon
	switch {
	case c.ran() && before.served < horizon:
		fs.At(c.server.strict(), c.latency(),
			"says that the model ran again after %d of the %s that the metadata declares", before.served,
			checks.Plural(horizon, "row")).WithFix(fixCycle)
	case c.hit() && before.served == horizon:
		fs.At(c.server.strict(), c.latency(),
			"is still nil after the %s that the metadata declares: the chunk is longer, or is never renewed",
			checks.Plural(horizon, "row")).WithFix(fixCycle)
	case c.ran():
		r.refills++
	}
	if c.hit() && c.actions != nil && c.actions.Rows() == 1 && before.served < len(before.chunk) {
		row, planned := c.actions.Table(1, comparedColumns)[0], before.chunk[before.served]
		same := slices.EqualFunc(row, planned, func(a, b float64) bool { return float32(a) == float32(b) || a != a && b != b })
		if fs := sight(&r.rows, c); !same {
			fs.Warn(c.actions.Value, "is not row %d of the chunk that the server sent for this episode", before.served).
				WithFix("Give out the stored chunk's rows in order, unchanged.")
		}
	}
}

// report lists what the sightings found, and reports whether there were any.
func report(o *checks.Outcome, sightings []*sighting) bool {
	o.Once()
	for _, s := range sightings {
		s.use(o)
		o.Take(s.reply.Body, &s.Findings)
	}
	return len(sightings) > 0
}

// lackCache skips a check of the cache, whose only sign on the wire is the latency.
func (e *evidence) lackCache(o *checks.Outcome, want string) {
	for _, s := range e.servers {
		if s.Model == spec.LingBot {
			o.Skip(checks.SkipNotApplicable, "lingbot_va runs with the cache disabled")
		} else if s.width > 0 && !s.timed && e.live() {
			o.Skip(checks.SkipNoEvidence, "the server gives no number as inference_latency_ms, so a cache hit cannot be told from a run of the model")
		}
	}
	o.Lack(want)
}

func checkCycle(e *evidence, o *checks.Outcome) {
	for _, c := range e.calls {
		if c.actions != nil && !c.server.timed && !c.latency().Exists() && c.server.strict() == contract.Fail {
			c.in(o, func(fs *contract.Findings) {
				fs.Fail(c.result, "has no latency, so RoboTwin's pi05 decoder never learns that a chunk is new").WithFix(fixCycle)
			})
			break
		}
	}
	r := e.replay()
	rows := o.Count(len(r.cycle), "row")
	switch {
	case !report(o, r.cycle):
		e.lackCache(o, "consecutive inferences of one episode, with their replies")
	case o.Total(r.refills, "refill") > 0:
		o.Pass("the model ran once for each chunk, and the other rows came from the cache")
	default:
		o.Pass("%s came from the cache, and the end of the chunk was not reached", rows)
	}
}

func checkCacheReset(e *evidence, o *checks.Outcome) {
	o.Pass("the model ran on the first call after a reset")
	if !report(o, e.replay().reset) {
		e.lackCache(o, "a reset and the inference that follows it, with their replies")
	}
}

func checkIsolation(e *evidence, o *checks.Outcome) {
	const what = "an inference of a second episode"
	if c := e.asked(kindIsolation); c != nil && c.arrived(o, what) {
		c.served(o, what, "Keep a cache for each episode_id, so that runners can share the server.")
	}
	o.Pass("a new episode did not get another's rows")
	if !report(o, e.replay().isolation) {
		e.lackCache(o, wantLive)
	}
}

// asked finds the first call of a kind, or nil.
func (e *evidence) asked(k kind) *call {
	if i := slices.IndexFunc(e.calls, func(c *call) bool { return c.kind == k }); i >= 0 {
		return e.calls[i]
	}
	return nil
}

func checkDisable(e *evidence, o *checks.Outcome) {
	const what, fix = "an inference with disable_action_cache", "With disable_action_cache, run the model, and neither read nor change the cache."
	seen := false
	o.Once()
	for _, c := range e.calls {
		if c.kind == kindDisable && c.arrived(o, what) {
			c.served(o, what, fix)
		}
		if !c.flag("disable_action_cache") || !c.ran() && !c.hit() {
			continue
		}
		level := contract.Warn
		if c.server.Model == spec.LingBot && c.server.timed {
			level = contract.Fail
		}
		seen = true
		if c.hit() {
			c.in(o, func(fs *contract.Findings) {
				fs.At(level, c.latency(), "is nil although the request disabled the cache: the model did not see this observation").WithFix(fix)
			})
		}
		c.use(o)
	}
	o.Pass("the model ran when the cache was disabled")
	switch {
	case seen:
	case e.unconsented():
		o.Lack("")
	default:
		e.lackCache(o, what+", and its reply")
	}
}

func checkChunk(e *evidence, o *checks.Outcome) {
	const what, fix = "an inference with return_action_chunk", "With return_action_chunk, send the whole stored chunk, of the declared length."
	report(o, e.replay().rows)
	e.each(o, what+", and its reply", func(c *call) bool {
		if c.kind == kindChunk && c.arrived(o, what) {
			c.served(o, what, fix)
		}
		return c.flag("return_action_chunk") && c.actions != nil && c.in(o, func(fs *contract.Findings) {
			if rows, horizon := c.actions.Rows(), c.server.Horizon; horizon > 0 && rows != horizon {
				fs.Warn(c.actions.Value, "has %s when the chunk is asked for, and the metadata declares %d", checks.Plural(rows, "row"), horizon).WithFix(fix)
			}
			o.Pass("a chunk of %s came when asked for", c.actions)
		})
	})
}
