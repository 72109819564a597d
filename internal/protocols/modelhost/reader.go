package modelhost

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"hostcheck/checks"
	"hostcheck/checks/modelhost"
	"hostcheck/contract"
	spec "hostcheck/contract/modelhost"
	"hostcheck/contract/wire"
	"hostcheck/internal/evidence/intake"
)

// The model host is the default contract: it judges what no contract
// recognises, and only its roles can be fixed by the user.
var reader = intake.Reader{
	Keys:          []string{"ok", "camera_profile", "trajectories", "sessionId", "capabilities.observation"},
	Words:         []string{"trajectories", "camera_profile"},
	TravelsAsJSON: func(role string) bool { return role == modelhost.RoleDeclaration },
	Fallback: &intake.Fallback{
		Carriers: exchangeRoles, Describe: describeRole, Guess: guessRole, Name: nameMessage, Resembles: resemblesHealth,
	},
}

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
	case modelhost.RoleRequest:
		return "an invoke request"
	case modelhost.RoleOpen:
		return "the answer to an opening"
	}
	return "the answer to another call"
}

// guessRole is the role of a message with no telling key. It is "" for the answer to a close, which shows nothing without its status.
func guessRole(body *checks.Body, request checks.Request) string {
	holds := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(body.Data, []byte(word)) })
	}
	switch {
	case request.Method == "DELETE": //nolint:usestdlibvars // the wasm must not link net/http
		return ""
	case strings.HasSuffix(request.URL, "/healthz"):
		return modelhost.RoleDeclaration
	case strings.HasSuffix(request.URL, "/v1/sessions"):
		return modelhost.RoleOpen
	case strings.HasSuffix(request.URL, "/invoke") || intake.IsMsgpackMap(body.Data) && !body.Printed:
		return modelhost.RoleAnswer
	case !body.Value().Exists() && !holds("camera_profile", "capabilities") && holds("trajectories", "dt_s", "reasoning"):
		return modelhost.RoleAnswer
	}
	return modelhost.RoleDeclaration
}

const fixWholeDeclaration = "Give the whole /healthz document, with ok, family, camera_profile and capabilities.observation."

// nameMessage names a sound message that is neither a declaration nor an answer.
// recognised is the role that its keys gave it, and fixed the one that the user did.
func nameMessage(v wire.Value, recognised, fixed string) *intake.Wrong {
	w := &intake.Wrong{Other: true}
	isRefusal := spec.IsRefusal(v) && v.Get("error").Exists()
	switch {
	case recognised == modelhost.RoleRequest && fixed == "":
		return nil // it is judged as a client's
	case recognised != "" && recognised != modelhost.RoleRequest:
		return nameFlattened(v)
	case v.Get("ego_history_xyz").Exists() || v.Get("cameras").Kind() == wire.Array:
		w.What, w.Fix = "an invoke request, not its answer", "Send it to the host, and give the reply: curl --data-binary @FILE -o answer.msgpack."
	case v.Get("camera_ids").Exists():
		w.What, w.Fix = "the request that opens a session, not its answer", "Give the host's reply."
	case isRefusal && fixed != "":
		return nil // the checks quote it
	case isRefusal:
		w.What, w.Fix = "a refusal, not a declaration or an answer", "Remove the cause that it names, and capture the reply again."
		w.Quote = cmp.Or(strings.Trim(spec.RefusalCode(v)+": "+v.Get("error", "message").Text(), ": "), v.Get("error").Text())
		if len(w.Quote) > 300 {
			w.Quote = spec.RefusalCode(v)
		}
	case v.Get("detail").Exists() && !v.Get("ok").Exists() && fixed != modelhost.RoleDeclaration:
		w.What, w.Quote = "FastAPI's error body, not a declaration or an answer", v.Get("detail").Text()
		w.Fix = "Check the bearer token, the URL and the request. curl -i shows the status."
	case v.At(0).At(0).Exists():
		w.What, w.Fix = "only a list of plans or waypoints, not an answer", "Give the whole answer, with ok and trajectories."
	case v.Get("nbformat").Exists():
		w.What, w.Fix = "a Jupyter notebook, not a message", "Paste the output of the cell that printed the reply."
	case fixed == modelhost.RoleDeclaration:
		return nil
	case v.Get("frameHistoryOffsetsS").Exists():
		w.What, w.Fix = "only the observation part of a declaration", fixWholeDeclaration
	case v.Get("observation").Exists():
		w.What, w.Fix = "only the capabilities part of a declaration", fixWholeDeclaration
	default:
		return nil
	}
	return w
}

// flattened matches what PowerShell makes of an object, of a list, and of a list of numbers.
var flattened = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:@\{|System\.Object\[\]|System\.Collections\.|(?:-?\d[\d.,eE+-]* )+-?\d[\d.,eE+-]*$)`)
})

// nameFlattened finds the strings into which ConvertTo-Json turns whatever lies deeper than its default of 2 levels.
func nameFlattened(v wire.Value) *intake.Wrong {
	if v.Format() != wire.JSON {
		return nil
	}
	observation := v.Get("capabilities", "observation")
	for _, deep := range []wire.Value{
		observation.Get("frameHistoryOffsetsS"), observation.Get("planAdoptDelayS"), observation.Get("renderOverrides"),
		v.Get("capabilities", "cameras", "required"), v.Get("capabilities", "rig", "definition"), v.Get("trajectories").At(0).At(0),
	} {
		if text := deep.Bytes(); len(text) > 0 && flattened().Match(text[:min(len(text), 200)]) {
			return &intake.Wrong{
				What: "JSON that PowerShell's ConvertTo-Json has flattened: at its default depth, " + deep.Path() + " becomes a string", At: deep.Span(),
				Fix: "Save the reply itself with Invoke-WebRequest -OutFile FILE, or add -Depth 9. If the host itself sends " +
					"this string, make it send the values.",
			}
		}
	}
	return nil
}

// healthKeys are those of a declaration, and those that a /healthz written for something else tends to have.
var healthKeys = []string{
	"ok", "horizon_s", "samples", "status", "healthy", "health", "ready", "alive", "model_loaded", "uptime",
}

// declarationKeys count even when misspelt.
var declarationKeys = []string{"family", "camera_profile", "capabilities"}

func resemblesHealth(v wire.Value) bool {
	for key := range contract.Keys(v) {
		if slices.Contains(healthKeys, strings.ToLower(key.Text())) || contract.Nearest(key.Text(), declarationKeys) != "" {
			return true
		}
	}
	return slices.ContainsFunc(declarationKeys, func(key string) bool { return v.Get(key).Exists() })
}
