package modelhost

import (
	"fmt"

	"hostcheck/checks"
	"hostcheck/contract"
	spec "hostcheck/contract/modelhost"
	"hostcheck/contract/wire"
)

var sessionUnknownFields = check{
	Info: checks.Info{
		ID: "session.unknown_fields", Party: checks.Server, Phase: phaseProbes,
		Rule: "An opening with an unknown field is refused with a code. Accepting it, or refusing it with no code, warns. A 5xx or a dropped connection fails.",
		Why:  "A host that ignores unknown fields would also ignore a misspelt or newer one, and run with the wrong settings.",
	},
	Run: refusalProbe{roleOpenProbe, "an opening with an unknown field", contract.Warn, fixForbid, `class Opening(BaseModel, extra="forbid"): ...`}.run,
}

var invokeRefusal = check{
	Info: checks.Info{
		ID: "invoke.refusal", Party: checks.Server, Phase: phaseProbes,
		Rule: "A decision with no ego history gets ok: false and a nonempty error.code, with status 200 or 4xx.",
		Why:  "The code becomes the run's failure reason. A crash or a made-up plan hides what went wrong.",
	},
	Run: refusalProbe{roleRefusalProbe, "a decision with no ego history", contract.Fail,
		"Test for the required fields before you use them, and refuse with a code.",
		`if missing := REQUIRED - decision.keys():
    return JSONResponse({"ok": False, "error": {"code": "missing_fields", "message": str(missing)}}, 400)`}.run,
}

var invokeUnknownFields = check{
	Info: checks.Info{
		ID: "invoke.unknown_fields", Party: checks.Server, Phase: phaseProbes,
		Rule: "A decision with an unknown field is refused with a code. Accepting it, or refusing it with no code, warns. A 5xx or a dropped connection fails.",
		Why:  "A host that ignores unknown fields would also ignore an input that the run believes the model has seen.",
	},
	Run: refusalProbe{roleInvokeProbe, "a decision with an unknown field", contract.Warn, fixForbid, `class Decision(BaseModel, extra="forbid"): ...`}.run,
}

const fixForbid = `Refuse unknown fields with a code such as input_error. pydantic ignores them unless its model says extra="forbid".`

// refusalProbe judges the answer to a request that the host should refuse.
type refusalProbe struct {
	role, request string
	// level is that of an acceptance, or of a refusal with no code.
	level     contract.Level
	fix, code string
}

func (p refusalProbe) run(e *evidence, o *checks.Outcome) {
	o.Once()
	for _, x := range e.toJudge(o, p.role) {
		switch {
		case p.role == roleOpenProbe && !opened(x) && e.mayBeFull():
			o.Skip(checks.SkipPrerequisite, "the host may have no room for another session, so a refusal shows nothing")
		case arrived(o, x, contract.Fail):
			p.judge(o, replyTo(x))
		}
	}
}

func (p refusalProbe) judge(o *checks.Outcome, m message) {
	status, body := m.exchange.Response.Status, m.object()
	f := contract.Finding{Level: p.level, Fix: p.fix, Code: p.code}
	switch {
	case status >= 500:
		f.Level, f.Message = contract.Fail, fmt.Sprintf("%s got HTTP %d%s: a 5xx is for the host's own faults", p.request, status, said(m))
	case m.body == nil:
		decode(o, m, wire.JSON)
		return
	case status/100 == 2 && !spec.IsRefusal(body) && !body.Get("error").Exists():
		f.Message = fmt.Sprintf("%s was accepted (HTTP %d): the contract asks for a refusal", p.request, status)
	case !body.Exists():
		f.Message = fmt.Sprintf("%s got HTTP %d%s, which has no error.code: the run could not say why it failed", p.request, status, said(m))
		f.Fix, f.Code = `Refuse with the body {"ok": false, "error": {"code": …, "message": …}}.`, ""
	case status != 200 && status/100 != 4:
		f.Message = fmt.Sprintf("%s was refused with HTTP %d: a refusal has status 200 or 4xx", p.request, status)
		f.Fix, f.Code = "Refuse with status 400.", ""
	default:
		o.In(m.body, func(fs *contract.Findings) { spec.ReviewRefusal(fs, p.level, body) })
		o.Pass("%s was refused with the code %s", p.request, body.Get("error", "code"))
		return
	}
	addOn(o, m, f)
}
