package loongforge

import (
	"slices"

	"hostcheck/checks"
	"hostcheck/contract"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
)

func inferChecks() []check {
	return []check{
		{Info: checks.Info{
			ID: "lf.infer.ok", Party: checks.Server, Phase: phaseCalls,
			Rule: "A valid infer gets a truthy ok, and a data map that holds actions. On lingbot_va none is sent without --evict, and that warns.",
			Why:  "A runner ends the episode on any other reply.",
		}, Run: checkInferOK},
		{Info: checks.Info{
			ID: "lf.infer.extra_keys", Party: checks.Server, Phase: phaseCalls,
			Rule: "An infer is served when it also has do_sample, use_ddim, num_ddim_steps, unnorm_key and cfg_scale.",
			Why:  "CALVIN, SimplerEnv and ManiSkill add these keys to every request, whatever the model.",
		}, Run: checkExtraKeys},
		{Info: checks.Info{
			ID: "lf.infer.alias", Party: checks.Server, Phase: phaseCalls,
			Rule: "A request of the type predict_action is served as an infer is.",
			Why:  "The stock client sends infer, but the published page tells others to send predict_action.",
		}, Run: checkAlias},
		{Info: checks.Info{
			ID: "lf.infer.latency", Party: checks.Server, Phase: phaseCalls,
			Rule: "data.inference_latency_ms is a number or nil. One that is absent or negative warns.",
			Why:  "The runners average it, and take nil to mean that the row came from the cache.",
		}, Run: checkLatency},
		{Info: checks.Info{
			ID: "lf.infer.duration", Party: checks.Server, Phase: phaseCalls,
			Rule: "Each inference is answered within 5 s, or that warns. " + ruleKeepalive,
			Why:  "LIBERO and CALVIN give up after 5 s by default. " + whyKeepalive,
		}, Run: checkDuration},
	}
}

const codeResult = `{"status": "ok", "ok": True, "type": "inference_result", "request_id": request_id,
 "data": {"actions": chunk[0:1], "inference_latency_ms": elapsed_ms}}`

// served judges whether the reply to a valid inference holds actions, at the call's level.
func (c *call) served(o *checks.Outcome, what, fix string) bool {
	level, v := c.kind.level(), c.said()
	c.survived(o, what)
	return c.in(o, func(fs *contract.Findings) {
		const mend = "Put the actions in data, beside a true ok."
		switch data := v.Get("data"); {
		case !v.Get("ok").Exists():
			fs.Missing(level, v, "ok", "a runner takes that for a refusal", mend).WithCode(codeResult)
		case !c.ok():
			fs.At(level, v.Get("ok"), "says that %s was refused%s", what, c.complaint()).WithFix(fix)
		case !data.Exists():
			fs.Missing(level, v, "data", "a runner reads the actions from it", mend).WithCode(codeResult)
		case data.Kind() != wire.Map || spec.Has(data, "__ndarray__"):
			fs.At(level, data, "must be a map that holds actions, not %s", data).WithFix(mend).WithCode(codeResult)
		case !data.Get("actions").Exists():
			fs.Missing(level, data, "actions", "a runner raises KeyError", mend)
		}
	})
}

func checkInferOK(e *evidence, o *checks.Outcome) {
	if e.unconsented() {
		o.In(e.servers[0].first.Body, func(fs *contract.Findings) {
			fs.Warn(e.servers[0].Value.Get("model_type"), "is lingbot_va, so no inference was sent: "+
				"it holds one episode, and a new one would end an evaluation in progress").
				WithFix("When no evaluation is running, check again with --evict.")
		})
		return
	}
	unseen := !slices.ContainsFunc(e.calls, func(c *call) bool { return c.kind == kindInfer && c.reply != nil })
	for _, c := range e.calls {
		if c.kind == kindUnseen && c.said().Get("ok").Exists() && !c.ok() && replyKind(c.said()) != spec.Reset && unseen {
			o.Skip(checks.SkipNoEvidence, "a request was refused%s: add its frame, to see whether it was valid", c.complaint())
			break
		}
	}
	count := e.each(o, "the reply to an inference", func(c *call) bool {
		if c.kind != kindInfer || !c.said().Exists() || e.verdict.Excuses(o, c.reply.Body) {
			return false
		}
		return c.served(o, e.inference(),
			"Mend the error that the message names. If the model needs more views or a state, declare num_camera_views, or choose its --benchmark.")
	})
	o.Pass("%s got actions", o.Count(count, "inference"))
}

func checkExtraKeys(e *evidence, o *checks.Outcome) {
	const what = "an inference with the runners' extra keys"
	e.each(o, what+", and its reply", func(c *call) bool {
		if c.kind != kindExtraKeys {
			// A cache hit never shows the keys to the model.
			return spec.Has(c.Payload, "do_sample", "use_ddim", "num_ddim_steps", "cfg_scale") && c.actions != nil && !c.hit()
		}
		return c.arrived(o, what) && c.served(o, what, "Ignore the keys that the model does not know: take **kwargs.")
	})
	o.Pass("the runners' extra keys were accepted")
}

func checkAlias(e *evidence, o *checks.Outcome) {
	const what = "a predict_action"
	e.each(o, what+" and its reply", func(c *call) bool {
		return c.kind == kindAlias && c.arrived(o, what) && c.served(o, what, `Handle "predict_action" as you handle "infer".`)
	})
	o.Pass("predict_action was served as infer is")
}

func checkLatency(e *evidence, o *checks.Outcome) {
	const fix = "Send the model's time in milliseconds when it ran, and nil for a row from the cache."
	e.each(o, wantActions, func(c *call) bool {
		return c.result.Get("actions").Exists() && c.in(o, func(fs *contract.Findings) {
			v := c.latency()
			switch ms, finite := v.Finite(); {
			case !v.Exists():
				fs.Missing(contract.Warn, c.result, "inference_latency_ms", "the runners count every step as a cache hit, and report no latency", fix)
			case c.hit() || finite && ms >= 0:
			case c.ran() || v.Kind() == wire.Bool:
				fs.Warn(v, "is %s, which is no duration: it spoils the average", v).WithFix(fix)
			default:
				fs.At(c.kind.level(), v, "must be a number or nil, not %s: the runners add it up", v).WithFix(fix).WithCode("float(elapsed_ms)")
			}
		})
	})
	o.Pass("each latency is a number, or nil for a cache hit")
}

func requestCheck() check {
	return check{Info: checks.Info{
		ID: "lf.request.payload", Party: checks.Client, Phase: phaseCalls,
		Rule: "A captured request has a known type and version, the required keys with their types, and no key that collides with the server's own. " +
			"One that the server is seen to refuse only warns: it may be wrong on purpose.",
		Why: "The mock takes any map, so a client that works against it can still fail on every real model.",
	}, Run: checkRequests}
}

// checkRequests judges the client, in both dialects.
func checkRequests(e *evidence, o *checks.Outcome) {
	if e.ownRequests() {
		o.Skip(checks.SkipNotApplicable, "the requests of a live run are hostcheck's own")
		return
	}
	count := e.each(o, "a captured request", func(c *call) bool {
		f := c.request
		if f == nil {
			return false
		}
		var unpacking contract.Findings
		if f.Text {
			unpacking.Add(contract.Finding{Level: contract.Fail,
				Message: "the request is a text frame, which the server cannot unpack", Fix: "Send msgpack in a binary frame."})
		} else {
			f.inspect(o, &unpacking)
		}
		refused := c.crashed() || c.said().Get("ok").Exists() && !c.ok()
		for _, fs := range []*contract.Findings{&unpacking, &f.arrays.Keys, &f.arrays.Layout, &c.faults} {
			if refused {
				fs = atMost(contract.Warn, fs)
				for _, finding := range fs.List {
					finding.Message = "the server was right to refuse this request: " + finding.Message
				}
			}
			o.Take(f.Body, fs)
		}
		return true
	})
	checked := "nothing is wrong with the envelope, the keys or their types. The values were not checked"
	if e.dialect == spec.OpenPI {
		checked = "nothing stops the server's decoder. Whether the keys, shapes and values suit the policy was not checked"
	}
	if slices.ContainsFunc(e.frames, func(f *frame) bool { return f.Sent && f.printed }) {
		checked += ", and a printout does not show how arrays are packed"
	}
	o.Pass("in %s, %s", o.Count(count, "request"), checked)
}
