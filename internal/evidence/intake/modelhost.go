package intake

import (
	"cmp"
	"strings"

	"hostcheck/checks"
	"hostcheck/checks/modelhost"
	spec "hostcheck/contract/modelhost"
	"hostcheck/contract/wire"
)

// The model host is the default contract: it judges what no contract
// recognises, and only its roles can be fixed by the user.

// exchangeRoles has, for each role of a document, that of the exchange that would carry it.
var exchangeRoles = map[string]string{
	modelhost.RoleDeclaration: modelhost.RoleHealth,
	modelhost.RoleAnswer:      modelhost.RoleDecision,
	modelhost.RoleOpen:        modelhost.RoleOpen,
}

func describeRole(role string) string {
	switch role {
	case modelhost.RoleDeclaration, modelhost.RoleHealth:
		return "a declaration"
	case modelhost.RoleAnswer, modelhost.RoleDecision:
		return "an invoke answer"
	case modelhost.RoleOpen:
		return "the answer to an opening"
	}
	return "the answer to another call"
}

func otherRole(found, wanted string) *wrong {
	return &wrong{what: describeRole(found) + ", not " + describeRole(wanted), fix: "Give it as a plain file argument, and its content decides what it is.", other: true}
}

// guessRole is the role of a message with no telling key. It is "" for the answer to a close, which shows nothing without its status.
func guessRole(p piece) string {
	var request checks.Request
	if p.call != nil {
		request = p.call.Request
	}
	switch data := p.body.Data; {
	case request.Method == "DELETE": //nolint:usestdlibvars // the wasm must not link net/http
		return ""
	case strings.HasSuffix(request.URL, "/healthz"):
		return modelhost.RoleDeclaration
	case strings.HasSuffix(request.URL, "/v1/sessions"):
		return modelhost.RoleOpen
	case strings.HasSuffix(request.URL, "/invoke") || isMap(data) && !p.body.Printed:
		return modelhost.RoleAnswer
	case !p.body.Value().Exists() && !holds(data, "camera_profile", "capabilities") && holds(data, "trajectories", "dt_s", "reasoning"):
		return modelhost.RoleAnswer
	}
	return modelhost.RoleDeclaration
}

const fixWholeDeclaration = "Give the whole /healthz document, with ok, family, camera_profile and capabilities.observation."

// nameMessage names a sound message that is neither a declaration nor an answer.
// recognised is the role that its keys gave it, and fixed the one that the user did.
func nameMessage(v wire.Value, recognised, fixed string) *wrong {
	w := &wrong{other: true}
	isRefusal := spec.IsRefusal(v) && v.Get("error").Exists()
	switch {
	case recognised != "" && fixed != "" && recognised != fixed:
		return otherRole(recognised, fixed)
	case recognised != "":
		return nameFlattened(v)
	case v.Get("ego_history_xyz").Exists() || v.Get("cameras").Kind() == wire.Array:
		w.what, w.fix = "an invoke request, not its answer", "Send it to the host, and give the reply: curl --data-binary @FILE -o answer.msgpack."
	case v.Get("camera_ids").Exists():
		w.what, w.fix = "the request that opens a session, not its answer", "Give the host's reply."
	case isRefusal && fixed != "":
		return nil // the checks quote it
	case isRefusal:
		w.what, w.fix = "a refusal, not a declaration or an answer", "Remove the cause that it names, and capture the reply again."
		w.quote = cmp.Or(strings.Trim(spec.RefusalCode(v)+": "+v.Get("error", "message").Text(), ": "), v.Get("error").Text())
		if len(w.quote) > 300 {
			w.quote = spec.RefusalCode(v)
		}
	case v.Get("detail").Exists() && !v.Get("ok").Exists() && fixed != modelhost.RoleDeclaration:
		w.what, w.quote = "FastAPI's error body, not a declaration or an answer", v.Get("detail").Text()
		w.fix = "Check the bearer token, the URL and the request. curl -i shows the status."
	case v.At(0).At(0).Exists():
		w.what, w.fix = "only a list of plans or waypoints, not an answer", "Give the whole answer, with ok and trajectories."
	case v.Get("nbformat").Exists():
		w.what, w.fix = "a Jupyter notebook, not a message", "Paste the output of the cell that printed the reply."
	case fixed == modelhost.RoleDeclaration:
		return nil
	case v.Get("frameHistoryOffsetsS").Exists():
		w.what, w.fix = "only the observation part of a declaration", fixWholeDeclaration
	case v.Get("observation").Exists():
		w.what, w.fix = "only the capabilities part of a declaration", fixWholeDeclaration
	default:
		return nil
	}
	return w
}

var numbersInText = pattern(`^(?:-?\d[\d.,eE+-]* )+-?\d[\d.,eE+-]*$`)

// nameFlattened finds the strings into which ConvertTo-Json turns whatever lies deeper than its default of 2 levels.
func nameFlattened(v wire.Value) *wrong {
	if v.Format() != wire.JSON {
		return nil
	}
	observation := v.Get("capabilities", "observation")
	for _, deep := range []wire.Value{
		observation.Get("frameHistoryOffsetsS"), observation.Get("planAdoptDelayS"), observation.Get("renderOverrides"),
		v.Get("capabilities", "cameras", "required"), v.Get("capabilities", "rig", "definition"), v.Get("trajectories").At(0).At(0),
	} {
		if text := deep.Bytes(); starts(text, "@{", "System.Object[]", "System.Collections.") || len(text) > 0 && numbersInText().Match(first(text, 200)) {
			return &wrong{
				what: "JSON that PowerShell's ConvertTo-Json has flattened: at its default depth, " + deep.Path() + " becomes a string", at: deep.Span(),
				fix: "Save the reply itself with Invoke-WebRequest -OutFile FILE, or add -Depth 9. If the host itself sends this string, make it send the values.",
			}
		}
	}
	return nil
}
