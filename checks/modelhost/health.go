package modelhost

import (
	"fmt"
	"slices"

	"hostcheck/checks"
	"hostcheck/contract"
	spec "hostcheck/contract/modelhost"
	"hostcheck/contract/wire"
)

var healthChecks = []check{{
	Info: checks.Info{
		ID: "health.reachable", Party: checks.Server, Phase: phaseHealth,
		Rule: "GET /healthz with the bearer gets status 200 and a JSON object, within the deadline.",
		Why:  "It is the first call of every run, and the loop never retries or follows a redirect.",
	},
	Run: reachable,
}, {
	Info: checks.Info{
		ID: "health.auth", Party: checks.Server, Phase: phaseAuth, Needs: []string{"health.reachable"},
		Rule: "GET /healthz gets 401 with no bearer, and with a wrong one. Anything else warns.",
		Why:  "A hosted model is reachable by others, so the host has to verify the token.",
	},
	Run: auth,
}, {
	Info: checks.Info{
		ID: "health.shape", Party: checks.Server, Phase: phaseHealth,
		Rule: "The declaration is a JSON object with ok: true, a nonempty family and one of the three camera profiles.",
		Why:  "The profile picks the cameras that are rendered, and the family names the model in the run's record.",
	},
	Run: shape,
}, {
	Info: checks.Info{
		ID: "health.observation", Party: checks.Server, Phase: phaseHealth,
		Rule: "capabilities.observation has frame offsets on the 0.1 s grid that rise to exactly 0, and valid optional fields.",
		Why:  "The loop sends exactly these frames and poses, and adopts each plan after the declared delay.",
	},
	Run: part(func(h *spec.Health) *contract.Findings { return &h.Observation }, func(_ *evidence, d *declaration) string {
		if len(d.health.Offsets) == 0 {
			return ""
		}
		return fmt.Sprintf("%s per camera over %g s, and %g s of ego history",
			checks.Plural(len(d.health.Offsets), "frame"), spec.Seconds(-d.health.Offsets[0]), spec.Seconds(d.health.EgoHistory))
	}),
}, {
	Info: checks.Info{
		ID: "health.horizon", Party: checks.Server, Phase: phaseHealth,
		Rule: "horizon_s, if present, is a positive, finite number.",
		Why:  "It says how many seconds a plan covers. The default is 6.4.",
	},
	Run: part(func(h *spec.Health) *contract.Findings { return &h.Horizon }, func(_ *evidence, d *declaration) string {
		return fmt.Sprintf("a plan covers %g s (%s)", d.health.HorizonS, horizonBasis(d))
	}),
}, {
	Info: checks.Info{
		ID: "health.cameras", Party: checks.Server, Phase: phaseHealth,
		Rule: "capabilities.cameras.required and --camera-ids, if given, are the profile's cameras. A difference warns.",
		Why:  "The loop renders the profile's cameras and never reads this list, so a difference shows a wrong expectation.",
	},
	Run: cameras,
}, {
	Info: checks.Info{
		ID: "health.samples", Party: checks.Server, Phase: phaseHealth,
		Rule: "samples, if present, is an object whose session and openLoop are positive integers.",
		Why:  "They say how many plans an answer holds in closed-loop and open-loop evaluation.",
	},
	Run: part(func(h *spec.Health) *contract.Findings { return &h.SampleCounts }, func(_ *evidence, d *declaration) string {
		if d.health.Samples <= 0 {
			return "samples.session is not declared, so any number of plans will do"
		}
		return checks.Plural(int(d.health.Samples), "plan") + " for each decision"
	}),
}, {
	Info: checks.Info{
		ID: "health.rig", Party: checks.Server, Phase: phaseHealth,
		Rule: "capabilities.rig.definition, if present, is an object, and equals --rig if that is given.",
		Why:  "A run whose rendered rig differs from the declared one is refused with model_rig_mismatch.",
	},
	Run: part(func(h *spec.Health) *contract.Findings { return &h.Rig }, func(e *evidence, d *declaration) string {
		switch {
		case !d.object().Get("capabilities", "rig", "definition").Exists():
			return "no rig is declared"
		case e.Options.Rig == nil:
			return "a rig is declared; not compared, since no --rig was given"
		}
		return "the declared rig equals --rig"
	}),
}}

const wantLive = "a live host"

func reachable(e *evidence, o *checks.Outcome) {
	if len(e.ByRole(RoleHealth)) == 0 {
		o.Lack(wantLive)
	}
	for _, d := range e.declarations {
		if d.exchange != nil && succeeded(o, d.message, 200) {
			readDeclaration(o, d)
		}
	}
	o.Pass("GET /healthz answered with a JSON object")
}

// readDeclaration reports whether the body is a JSON object, and makes the finding if not.
func readDeclaration(o *checks.Outcome, d *declaration) bool {
	if d.body != nil && len(d.body.Data) > spec.MaxDeclaration {
		o.Refuse(d.body.Source.Name, wire.TooLarge("a declaration", len(d.body.Data), spec.MaxDeclaration))
		return false
	}
	object := decode(o, d.message, wire.JSON)
	return object.Exists() && requireJSON(o, d.message, object)
}

func auth(e *evidence, o *checks.Outcome) {
	refused := map[checks.Bearer]bool{}
	warned := 0 // the status that has a finding: both probes getting it is one mistake
	for _, x := range slices.Concat(e.ByRole(roleAuthProbe), e.ByRole(RoleHealth)) {
		sent := map[checks.Bearer]string{checks.BearerNone: "no bearer", checks.BearerWrong: "a wrong bearer"}[x.Bearer]
		if sent == "" || !arrived(o, x, contract.Warn) {
			continue
		}
		f := contract.Finding{Level: contract.Warn, Code: authCode}
		switch status := x.Response.Status; {
		case status == 401:
			refused[x.Bearer] = true
			continue
		case status == warned:
			continue
		case status/100 == 2:
			f.Message = "GET /healthz was served with " + sent + ": the contract asks for 401"
			f.Fix = "Compare the bearer with your token on every call. FastAPI's HTTPBearer alone takes any token."
		default:
			f.Message = fmt.Sprintf("GET /healthz with %s got HTTP %d: the contract asks for 401", sent, status)
			f.Fix = "Answer a missing or wrong bearer with 401. FastAPI's HTTPBearer may answer 403, and a required Header 422."
		}
		warned = x.Response.Status
		o.Add(x.Label, f)
	}
	if len(refused) < 2 {
		o.Lack(wantLive)
	}
	o.Pass("GET /healthz got 401 with no bearer, and with a wrong one")
}

const authCode = `if not secrets.compare_digest(request.headers.get("authorization", "").encode(), f"Bearer {TOKEN}".encode()):
    return JSONResponse({"ok": False, "error": {"code": "unauthorized", "message": "bad bearer"}}, 401)`

func shape(e *evidence, o *checks.Outcome) {
	for _, d := range e.declarations {
		switch {
		case d.health != nil:
			o.Used(d.label())
			o.Take(d.body, &d.health.Shape)
			o.Pass("family %s, with the cameras of %s", d.object().Get("family"), d.health.Profile)
		case d.exchange != nil && o.Earlier("health.reachable").Status != checks.Pass:
			o.LackFrom("health.reachable", mootUnreachable)
		case readDeclaration(o, d):
			message, fix := spec.NotADeclaration(d.object())
			addOn(o, d.message, contract.Finding{Level: contract.Fail, Message: message, Fix: fix, RunError: spec.ErrProtocol})
		}
	}
	if len(e.declarations) == 0 {
		o.Lack("a declaration")
	}
}

// part makes the check that reports one part of every declaration's review.
func part(findings func(*spec.Health) *contract.Findings, passed func(*evidence, *declaration) string) func(*evidence, *checks.Outcome) {
	return func(e *evidence, o *checks.Outcome) {
		judged := false
		for _, d := range e.declarations {
			if d.health != nil {
				judged = true
				o.Used(d.label())
				o.Take(d.body, findings(d.health))
				o.Pass("%s", passed(e, d))
			}
		}
		if !judged {
			o.LackFrom("health.shape", "there is no declaration to read")
		}
	}
}

func cameras(e *evidence, o *checks.Outcome) {
	part(func(h *spec.Health) *contract.Findings { return &h.CameraSet }, func(_ *evidence, d *declaration) string {
		return fmt.Sprintf("the session's cameras are %s, those of %s", spec.CamerasText(d.health.Cameras), d.health.Profile)
	})(e, o)
	if slices.ContainsFunc(e.declarations, func(d *declaration) bool { return d.health != nil && d.health.Cameras == nil }) {
		o.Skip(checks.SkipPrerequisite, "there is no valid camera_profile to compare with")
	}
}

func horizonBasis(d *declaration) string {
	if _, declared := d.object().Get("horizon_s").Float(); declared {
		return "horizon_s"
	}
	return "the default horizon_s"
}
