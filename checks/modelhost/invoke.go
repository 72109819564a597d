package modelhost

import (
	"fmt"
	"slices"
	"time"

	"hostcheck/checks"
	"hostcheck/contract"
	spec "hostcheck/contract/modelhost"
	"hostcheck/contract/wire"
)

var invokeChecks = []check{{
	Info: checks.Info{
		ID: "invoke.accepted", Party: checks.Server, Phase: phaseDecisions,
		Rule: "Each valid decision gets a 2xx status and one decodable object with ok: true.",
		Why:  "One refused or unreadable answer ends the run, since the loop never retries.",
	},
	Run: accepted,
}, {
	Info: checks.Info{
		ID: "invoke.content_type", Party: checks.Server, Phase: phaseDecisions,
		Rule: "The answer is msgpack, sent as application/msgpack.",
		Why:  "v1 requires it, though today's loop also decodes JSON.",
	},
	Run: contentType,
}, {
	Info: checks.Info{
		ID: "invoke.trajectories", Party: checks.Server, Phase: phaseDecisions,
		Rule: "trajectories is one or more equally long plans, each of at least 2 finite [x, y] or [x, y, z] waypoints.",
		Why:  "The vehicle follows the first plan. Without a usable one the run ends with model_output_invalid.",
	},
	Run: func(e *evidence, o *checks.Outcome) {
		for _, a := range e.acceptedAnswers(o) {
			o.Take(a.body, &a.plans)
			o.Pass("%s of %s", checks.Plural(a.size.Plans, "plan"), checks.Plural(a.size.Waypoints, "finite waypoint"))
		}
	},
}, {
	Info: checks.Info{
		ID: "invoke.cadence", Party: checks.Server, Phase: phaseDecisions,
		Rule: "dt_s is 0.1, or absent.",
		Why:  "The loop follows one waypoint for each 0.1 s step, and does not resample.",
	},
	Run: eachAnswer(spec.ReviewCadence, "waypoints are 0.1 s apart"),
}, {
	Info: checks.Info{
		ID: "invoke.horizon", Party: checks.Server, Phase: phaseDecisions,
		Rule: "The waypoints, at 0.1 s each, cover horizon_s. A shorter plan warns.",
		Why:  "The vehicle follows the plan that it is given, so a short one leaves less than the run expects.",
	},
	Run: horizon,
}, {
	Info: checks.Info{
		ID: "invoke.samples", Party: checks.Server, Phase: phaseDecisions,
		Rule: "An answer holds as many plans as samples.session, if that is declared.",
		Why:  "v1 requires the count to match, though the loop drives only the first plan.",
	},
	Run: samples,
}, {
	Info: checks.Info{
		ID: "invoke.reasoning", Party: checks.Server, Phase: phaseDecisions,
		Rule: "reasoning is a list that starts with nonempty text. Anything else warns.",
		Why:  "The run keeps entry 0 as the model's explanation, and otherwise records reasoning_missing.",
	},
	Run: eachAnswer(spec.ReviewReasoning, "reasoning starts with the model's text"),
}, {
	Info: checks.Info{
		ID: "invoke.deadline", Party: checks.Server, Phase: phaseDecisions,
		Rule: "Every answer arrives within --deadline-ms.",
		Why:  "An answer that misses the deadline ends the run with model_host_unreachable.",
	},
	Run: deadline,
}}

const wantAnswer = "a live host or a captured answer"

func (a *answer) timedOut() bool {
	return a.exchange != nil && a.exchange.Failure != nil && a.exchange.Failure.Kind == checks.TimedOut
}

func accepted(e *evidence, o *checks.Outcome) {
	if e.live() {
		o.Once()
	}
	count := 0
	for _, a := range e.answers {
		switch {
		case a.timedOut(): // invoke.deadline's
		case count > 0 && e.interleavedRefusal(a):
			addOn(o, a.message, contract.Finding{
				Level: contract.Warn,
				Message: fmt.Sprintf("%s was refused%s. With these offsets and this replanning interval the frame windows interleave, "+
					"so it needs frames older than the last one sent. The contract does not say what is sent then, "+
					"and the real run may fail too", a.label(), said(a.message)),
				Fix: "Keep frames by their time, and accept them in any order; or replan at an interval that keeps the offsets aligned.",
			})
		case succeeded(o, a.message, 299):
			if object := decode(o, a.message, wire.Msgpack); object.Exists() {
				o.In(a.body, func(fs *contract.Findings) { spec.ReviewEnvelope(fs, object) })
				count++
			}
		}
	}
	if count == 0 {
		o.Lack(wantAnswer)
	}
	o.Pass("%s answered with ok: true", o.Count(count, "decision"))
}

// interleavedRefusal reports whether a refusal may be due to what the contract leaves open.
func (e *evidence) interleavedRefusal(a *answer) bool {
	d := e.declared()
	if !e.live() || d == nil || !d.health.Interleaves(e.Options.ReplanEvery) {
		return false
	}
	return a.hasStatus(200, 200) && spec.IsRefusal(a.object()) || a.hasStatus(400, 400) || a.hasStatus(404, 499)
}

// acceptedAnswers lists the answers whose content can be judged, and skips the check if there is none.
func (e *evidence) acceptedAnswers(o *checks.Outcome) []*answer {
	if e.live() {
		o.Once()
	}
	answers := slices.DeleteFunc(slices.Clone(e.answers), func(a *answer) bool { return !a.accepted })
	for _, a := range answers {
		o.Used(a.label())
	}
	if len(answers) == 0 {
		o.LackFrom("invoke.accepted", "no answer was accepted")
	}
	return answers
}

func eachAnswer(inspect func(*contract.Findings, wire.Value), passed string) func(*evidence, *checks.Outcome) {
	return func(e *evidence, o *checks.Outcome) {
		for _, a := range e.acceptedAnswers(o) {
			o.In(a.body, func(fs *contract.Findings) { inspect(fs, a.object()) })
		}
		o.Pass("%s", passed)
	}
}

func contentType(e *evidence, o *checks.Outcome) {
	const wanted = "application/msgpack"
	judged := false
	for _, a := range e.acceptedAnswers(o) {
		isJSON := a.object().Format() == wire.JSON
		f := contract.Finding{Level: contract.Fail, Span: wire.Span{Offset: a.object().Span().Offset, Length: 1}}
		f.Code = `return Response(msgpack.packb(answer), media_type="application/msgpack")  # FastAPI
return Response(msgpack.packb(answer), content_type="application/msgpack")  # Flask
return web.Response(body=msgpack.packb(answer), content_type="application/msgpack")  # aiohttp`
		switch {
		case a.body.Printed || a.exchange == nil && !isJSON:
			continue
		case a.exchange == nil:
			f.Level, f.Message = contract.Warn, "the answer is JSON: that is fine for a printout, but the host has to send "+wanted
			f.Fix = "If these are the host's own bytes, pack the answer with msgpack."
		case isJSON:
			f.Found = a.exchange.Response.Header.Get("Content-Type")
			f.Message = fmt.Sprintf("the answer is JSON, sent as %s: v1 requires msgpack as %s, "+
				"though today's loop also decodes JSON", wire.Quote(f.Found), wanted)
			f.Fix = "Pack the answer yourself: a framework sends a returned dict as JSON."
		case a.exchange.Response.Header.MediaType() != wanted:
			f.Found = a.exchange.Response.Header.Get("Content-Type")
			f.Message = fmt.Sprintf("Content-Type must be %s, not %s: v1 requires it", wanted, wire.Quote(f.Found))
			f.Fix = "Set the media type. Without one, Flask says text/html and aiohttp application/octet-stream."
		}
		judged = true
		if f.Message != "" {
			o.In(a.body, func(fs *contract.Findings) { fs.Add(f) })
		}
	}
	if !judged {
		o.Skip(checks.SkipNoEvidence, "needs the answer's headers (curl -i, a HAR or a live host)")
	}
	o.Pass("the answer is %s", wanted)
}

// sized lists the answers whose plans can be counted, and skips the check if there is none.
func (e *evidence) sized(o *checks.Outcome) []*answer {
	answers := slices.DeleteFunc(e.acceptedAnswers(o), func(a *answer) bool { return a.size.Plans == 0 })
	switch {
	case len(answers) == 0:
		o.Skip(checks.SkipPrerequisite, "there are no usable plans")
	case e.declared() == nil && slices.ContainsFunc(e.declarations, func(d *declaration) bool { return d.health != nil }):
		o.Skip(checks.SkipNoEvidence, "the declarations differ; give only the one that these answers belong to")
	case e.declared() == nil && len(e.declarations) > 0:
		o.Skip(checks.SkipPrerequisite, "the declaration could not be read")
	case !slices.ContainsFunc(answers, func(a *answer) bool { return !a.size.Nested }):
		// A fault behind the wrong axes is reported, but a pass needs plans that the loop could use.
		o.Skip(checks.SkipPrerequisite, "there are no usable plans")
		return answers
	default:
		return answers
	}
	return nil
}

func horizon(e *evidence, o *checks.Outcome) {
	seconds, basis := spec.DefaultHorizonS, "assumed, since no declaration was given"
	if d := e.declared(); d != nil {
		seconds, basis = d.health.HorizonS, horizonBasis(d)
	}
	for _, a := range e.sized(o) {
		if seconds == 0 {
			o.Skip(checks.SkipPrerequisite, "the declared horizon_s is invalid")
		}
		o.In(a.body, func(fs *contract.Findings) { spec.ReviewHorizon(fs, a.object(), a.size.Waypoints, seconds, basis) })
	}
	o.Pass("the plans cover the horizon of %g s (%s)", seconds, basis)
}

func samples(e *evidence, o *checks.Outcome) {
	d := e.declared()
	for _, a := range e.sized(o) {
		switch {
		case d == nil:
			o.Skip(checks.SkipNoEvidence, "needs a declaration")
		case d.health.Samples < 0:
			o.Skip(checks.SkipPrerequisite, "the declared samples.session is invalid")
		case d.health.Samples == 0:
			o.Pass("%s; samples.session is not declared", checks.Plural(a.size.Plans, "plan"))
		default:
			o.In(a.body, func(fs *contract.Findings) { spec.ReviewSamples(fs, a.object(), a.size.Plans, d.health.Samples) })
			o.Pass("%s, as samples.session declares", checks.Plural(a.size.Plans, "plan"))
		}
	}
}

func deadline(e *evidence, o *checks.Outcome) {
	var slowest *checks.Exchange
	for _, a := range e.answers {
		x := a.exchange
		if !a.timedOut() && (x == nil || x.Response == nil || x.Elapsed == 0) {
			continue
		}
		o.Used(x.Label)
		f := contract.Finding{Level: contract.Fail, RunError: spec.ErrUnreachable,
			Fix: "Load and warm up the model before /healthz says ok, make it faster, or raise --deadline-ms."}
		switch {
		case a.timedOut():
			f.Message = callName(x) + " missed the deadline: " + x.Failure.Message
			o.Add(x.Label, f)
		case x.Elapsed > e.Options.Deadline():
			f.Message = fmt.Sprintf("%s took %s, past the deadline of %d ms", callName(x), took(x), e.Options.DeadlineMs)
			o.Add(x.Label, f)
		}
		if slowest == nil || x.Elapsed > slowest.Elapsed {
			slowest = x
		}
	}
	if slowest == nil {
		o.Lack(wantLive)
		return
	}
	o.Pass("the slowest answer took %s, within the deadline of %d ms", took(slowest), e.Options.DeadlineMs)
}

func took(x *checks.Exchange) string {
	text := fmt.Sprintf("%d ms", (x.Elapsed + time.Millisecond - 1).Milliseconds())
	if x.Response != nil && x.Response.Preflight {
		text += " (which may include the browser's preflight)"
	}
	return text
}
