package benchkit

import (
	"bytes"
	"fmt"
	"net/url"
	"strings"

	"hostcheck/checks"
	spec "hostcheck/contract/benchkit"
	"hostcheck/contract/wire"
)

// recognise gives the role of a lone message or file by its keys, or by the ids in its text if it does not parse.
func recognise(body *checks.Body) string {
	v := parse(body)
	has := func(name string) bool { return v.Get(name).Exists() }
	switch version := v.Get("schema_version").Text(); {
	case !v.Exists():
		return recogniseText(body.Data)
	case version == spec.ReportID:
		return RoleReport
	case has("episodes_written"):
		return RoleStatus
	case has("attempted") && has("successes"):
		return RoleSummary
	case version == spec.RecordID && has("episode"):
		return RoleResult
	case version == spec.RecordID:
		return RoleManifest
	case isEnvelope(v) || resultOf(v) != "" || isObservation(v) || isTransition(v):
		return RoleMessage
	}
	return ""
}

func recogniseText(data []byte) string {
	if !bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		return ""
	}
	first, rest, _ := bytes.Cut(bytes.TrimSpace(data), []byte("\n"))
	line, _ := wire.Parse(wire.JSON, first)
	mentions := func(text string) bool { return bytes.Contains(data, []byte(text)) }
	switch {
	case len(rest) > 0 && line.Get("schema_version").Text() == spec.RecordID && line.Get("episode").Exists():
		return RoleEpisodes
	case mentions(spec.ReportID):
		return RoleReport
	case mentions(spec.RecordID):
		return RoleManifest
	case mentions(spec.ID) || mentions(spec.RejectionID) || mentions(`"observation_spec"`) || mentions(`"base64-rgb"`):
		return RoleMessage
	}
	return ""
}

func isEnvelope(v wire.Value) bool {
	return strings.HasPrefix(v.Get("protocol").Text(), "starvla-rsi.") ||
		v.Get("protocol").Exists() && v.Get("request_id").Exists() && (v.Get("op").Exists() || v.Get("ok").Exists())
}

func isObservation(v wire.Value) bool {
	return v.Get("step").Exists() && v.Get("instruction").Exists() && v.Get("images").Exists()
}

func isTransition(v wire.Value) bool {
	return v.Get("observation").Exists() && (v.Get("terminated").Exists() || v.Get("reward").Exists())
}

// resultOf names the operation that a result plainly answers, or is "".
func resultOf(v wire.Value) string {
	switch {
	case v.Get("observation_spec").Exists() || v.Get("server_id").Exists() && v.Get("descriptor").Exists():
		return "describe"
	case isTransition(v.Get("transition")):
		return "step"
	case isObservation(v.Get("observation")) && !isTransition(v):
		return "reset"
	case v.Get("cleanup_error").Exists() && v.Get("files").Exists():
		return "finish"
	}
	return ""
}

// guessOp names the operation of a reply whose request is not known.
func guessOp(result wire.Value) string {
	if op := resultOf(result); op != "" {
		return op
	}
	if isTransition(result) { // without the key that should hold it
		return "step"
	}
	for _, pair := range [][2]string{{"transition", "step"}, {"observation", "reset"}, {"metrics", "metrics"},
		{"files", "finish"}, {"data", "read_artifact"}, {"episodes", "describe"}, {"session_id", "open"}} {
		if result.Get(pair[0]).Exists() {
			return pair[1]
		}
	}
	return ""
}

// address splits an exchange's URL. onRoute is true if it is unknown.
func address(x *checks.Exchange) (host string, onRoute bool) {
	parsed, err := url.Parse(x.Request.URL)
	if err != nil || x.Request.URL == "" {
		return "", true
	}
	return parsed.Host, strings.HasSuffix(parsed.Path, "/rpc") && parsed.RawQuery == ""
}

// adopt takes the exchanges that carry an envelope, and all that went to /rpc on the same hosts.
func adopt(t *checks.Transcript) (found bool) {
	speaks := func(x *checks.Exchange) bool { return isEnvelope(parse(x.Request.Body)) || isEnvelope(parse(x.Body())) }
	hosts := map[string]bool{}
	for _, x := range t.Exchanges {
		if host, _ := address(x); x.Role == "" && (t.Contract == "benchkit" || speaks(x)) {
			hosts[host] = true
		}
	}
	for i, x := range t.Exchanges {
		host, onRoute := address(x)
		if x.Role != "" || !hosts[host] || !onRoute && !speaks(x) {
			continue
		}
		x.Role, found = roleCall, true
		if x.Label == "" {
			op := parse(x.Request.Body).Get("op").Text()
			if _, known := spec.Params(op); !known {
				op = "request"
			}
			x.Label = fmt.Sprintf("%s #%d", op, i+1)
		}
	}
	return found
}
