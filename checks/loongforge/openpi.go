package loongforge

import (
	"cmp"
	"slices"

	"hostcheck/checks"
	robots "hostcheck/checks/robot"
	"hostcheck/contract"
	spec "hostcheck/contract/loongforge"
)

func openpiChecks() []check {
	return slices.Concat(frameChecks(nameOpenPI), []check{
		{Info: checks.Info{
			ID: "openpi.infer.ok", Party: checks.Server, Phase: phaseCalls,
			Rule: "An observation gets a map that holds actions, with no envelope.",
			Why:  "Every example client reads result[\"actions\"].",
		}, Run: checkBareActions},
		{Info: checks.Info{
			ID: "openpi.infer.timing", Party: checks.Server, Phase: phaseCalls,
			Rule: "A reply has server_timing.infer_ms, and any time in server_timing or policy_timing is a number of at least 0.",
			Why:  "The stock server always sends it, and the simple client prints statistics of it.",
		}, Run: checkTiming},
		{Info: checks.Info{
			ID: "openpi.infer.duration", Party: checks.Server, Phase: phaseCalls,
			Rule: ruleKeepalive,
			Why:  whyKeepalive,
		}, Run: checkDuration},
	}, arrayChecks(nameOpenPI), []check{
		{Info: checks.Info{
			ID: "openpi.actions.shape", Party: checks.Server, Phase: phaseCalls,
			Rule: "The actions are an ndarray of shape [H,D].",
			Why:  "Clients step through the first axis, and the chunk broker slices only ndarrays.",
		}, Run: onActions("the actions are a chunk of rows", reviewChunk)},
		{Info: checks.Info{
			ID: "openpi.actions.broker", Party: checks.Server, Phase: phaseCalls,
			Rule: "Every array of a reply has at least as many rows as the actions, and no map mixes str and bin keys.",
			Why:  "ActionChunkBroker hands out one row of every array at each step, wherever in the reply the array is.",
		}, Run: checkBroker},
		{Info: checks.Info{
			ID: "openpi.actions.dim", Party: checks.Server, Phase: phaseCalls,
			Rule: "D is the same in every reply, and is 7 for a LIBERO observation, 8 for DROID and 14 for ALOHA. For any other robot it is skipped.",
			Why:  "The model's own output is padded to 32 columns, which the policy's output transform has to cut.",
		}, Run: checkRobotWidth},
		finiteCheck(nameOpenPI),
		fatalCheck(nameOpenPI),
		{Info: checks.Info{
			ID: "openpi.request.observation", Party: checks.Client, Phase: phaseCalls,
			Rule: "A captured request is a bare observation with arrays that decode, and has the keys that the policy " +
				"asks for. One that the server is seen to refuse only warns.",
			Why: "openpi has no error reply: any mistake in a request ends the connection.",
		}, Run: checkRequests},
		{Info: checks.Info{
			ID: "openpi.health.status", Party: checks.Server, Phase: phaseCalls,
			Rule: "GET /healthz gives 200. Only the command can ask, with --health-port set to the server's own port.",
			Why:  "The client does not need it, but readiness probes do.",
		}, Run: checkHealth},
	})
}

// reviewObservation finds what is wrong with a captured request. Its keys are
// the policy's own affair, so only the server's traceback shows one to be missing.
func (c *call) reviewObservation() {
	f := c.request
	if f.Role != roleRequest {
		return // hostcheck's own
	}
	missing, isInput := c.missingKey()
	hasServed := c.server.width > 0
	switch {
	case isEnvelope(f.value):
		c.faults.Fail(f.value, "is a LoongForge envelope, which an openpi server takes for an observation").
			WithFix("Send the bare observation: openpi has no envelope, ping or reset.")
	case isInput && !hasServed:
		c.faults.Missing(contract.Fail, f.value, missing, "the policy raises KeyError", "Send the keys that the policy's input transform reads.")
	case f.arrays.Count == 0 && !f.printed:
		c.faults.Warn(f.value, "holds no packed array, so it has no image and no state").
			WithFix("Send images and state as numpy arrays, packed with openpi_client.msgpack_numpy.")
	}
}

func checkBareActions(e *evidence, o *checks.Outcome) {
	count := e.each(o, "the reply to an observation", func(c *call) bool {
		return c.result.Exists() && c.in(o, func(fs *contract.Findings) {
			fix := `Answer {"actions": chunk}.`
			if isReply(c.result) {
				fix += " This reply is a LoongForge envelope: check such a server as the contract loongforge."
			}
			if !c.result.Get("actions").Exists() {
				fs.Missing(contract.Fail, c.result, "actions", "the client raises KeyError", fix)
			}
		})
	})
	o.Pass("%s got actions", o.Count(count, "observation"))
}

func checkTiming(e *evidence, o *checks.Outcome) {
	const fix = `Send "server_timing": {"infer_ms": …}, in milliseconds.`
	e.each(o, wantActions, func(c *call) bool {
		return c.result.Get("actions").Exists() && c.in(o, func(fs *contract.Findings) {
			if timing := c.result.Get("server_timing"); !timing.Exists() {
				fs.Missing(contract.Warn, c.result, "server_timing", "the stock server always sends it", fix, "policy_timing")
			} else if !timing.Get("infer_ms").Exists() {
				fs.Warn(timing, "has no infer_ms, which the stock server always sends").WithFix(fix)
			}
			for _, name := range []string{"server_timing", "policy_timing"} {
				for _, v := range c.result.Get(name).Entries() {
					if ms, finite := spec.Scalar(v).Finite(); !finite || ms < 0 {
						fs.Warn(v, "is %s, which is no duration", v).WithFix(fix)
					}
				}
			}
		})
	})
	o.Pass("each reply says how long inference took")
}

func reviewChunk(c *call, fs *contract.Findings) {
	switch a := c.actions; {
	case len(a.Shape) != 2:
		fs.Fail(a.Value, "has the shape %s, not [H,%d]: a client takes each item of the first axis for one step's action", a, a.Width()).
			WithFix("Send the whole chunk, with no batch axis.").WithCode("actions.reshape(-1, actions.shape[-1])")
	case a.DType == "" && !c.reply.printed:
		fs.Fail(a.Value, "is a plain list, not an ndarray: the chunk broker would pass on all of it as one step, and "+
			"the example clients call numpy's methods on it").
			WithFix("Send a numpy array, packed with openpi_client.msgpack_numpy.").WithCode("np.asarray(actions)")
	}
}

func checkBroker(e *evidence, o *checks.Outcome) {
	if !e.packed(o) {
		return
	}
	chunks := false
	onActions("no array of a reply has fewer rows than the actions", func(c *call, fs *contract.Findings) {
		if c.actions.DType != "" && !c.reply.printed {
			chunks = true
			spec.ReviewBroker(fs, c.result, int(c.actions.Shape[0]))
		}
	})(e, o)
	if !chunks {
		o.Skip(checks.SkipPrerequisite, "the actions are no ndarray")
	}
}

// robot is the stock observation that tells how wide a call's actions should be, or nil.
func (e *evidence) robot(c *call) *spec.Observation {
	return cmp.Or(spec.ObservationOf(c.Value), e.observation)
}

func checkRobotWidth(e *evidence, o *checks.Outcome) {
	if described, _ := robots.Of(e.Options); described != nil && described.Action != nil {
		o.Skip(checks.SkipNotApplicable, "actions.width compares them with the robot that was given")
		return
	}
	unknown := 0
	onActions("the actions are as wide as the robot of their stock observation takes", func(c *call, fs *contract.Findings) {
		switch robot, width := e.robot(c), c.actions.Width(); {
		case robot == nil:
			unknown = width
			reviewWidth(c, fs)
		case robot.Width != width:
			fs.Warn(c.actions.Value, "is %d wide, and a %s robot takes %d", width, robot.Title, robot.Width).
				WithFix(widthFix(width, robot.Width) + ".")
		}
	})(e, o)
	if unknown > 0 {
		o.Skip(checks.SkipNoEvidence, "the actions are %d wide, and only a LIBERO, DROID or ALOHA observation tells what the robot takes", unknown)
	}
}
