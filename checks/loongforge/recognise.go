package loongforge

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hostcheck/checks"
	spec "hostcheck/contract/loongforge"
	"hostcheck/contract/wire"
)

// recognise gives the role of a lone frame. Both dialects know a traceback, unless
// it is plainly openpi's. openpi knows an envelope too, which a client of the wrong dialect sends it.
func recognise(dialect spec.Dialect, body *checks.Body) string {
	v := body.Value()
	if log := readClientLog(body); log != nil {
		if client := log.dialect(); client != "" && client != dialect {
			return ""
		}
		return roleClientLog
	}
	switch {
	case spec.IsTraceback(body.Data):
		if dialect == spec.LoongForge && strings.Contains(firstFile(body.Data), "openpi/serving/") {
			return ""
		}
		return roleCrash
	case dialect == spec.OpenPI && string(bytes.TrimSpace(body.Data)) == roboArenaReset:
		return roleCrash // the role of any text frame
	case !v.Exists():
		return brokenRole(dialect, body)
	case isEnvelope(v):
		return roleRequest
	case dialect == spec.OpenPI:
		return openpiRole(v)
	case isReply(v):
		return roleReply
	case isStarVLARequest(v):
		return roleRequest
	case spec.Has(v, "instructions") && spec.Has(v, "images", "episode_id"):
		return roleRequest
	case spec.Has(v, "ready") && spec.Has(v, "ckpt_path"):
		return roleHealth
	}
	if first, _ := spec.Identify(v); first == spec.LoongForge || first == spec.StarVLA ||
		spec.Has(v, "action_horizon") && spec.Has(v, "action_dim", "model_type") {
		return roleMetadata
	}
	return ""
}

// firstFile is where a traceback starts, with forward slashes. In a server's that is its handler.
// Later files prove nothing, since a LoongForge server may run openpi's models.
func firstFile(traceback []byte) string {
	_, rest, _ := bytes.Cut(traceback, []byte(`File "`))
	file, _, _ := bytes.Cut(rest, []byte(`"`))
	return strings.ReplaceAll(string(file), `\`, "/")
}

func isEnvelope(v wire.Value) bool {
	known := slices.Contains([]string{spec.Ping, spec.Reset, spec.Infer, spec.PredictAction}, v.Get("type").Text())
	return !spec.Has(v, "ok", "status", "data", "error") && (known || spec.Has(v, "payload") && spec.Has(v, "type", "request_id", "protocol_version"))
}

// isReply knows an envelope from the server. benchkit's has ok and request_id too, beside a protocol.
func isReply(v wire.Value) bool {
	return spec.Has(v, "ok", "status") && spec.Has(v, "type", "request_id") && !spec.Has(v, "protocol", "result") ||
		replyKind(v) != "" && spec.Has(v, "data", "error", "request_id") || spec.Has(v.Get("data"), "actions")
}

// replyKind is the type of a reply, if it is one that the stock server has.
func replyKind(v wire.Value) string {
	switch kind := v.Get("type").Text(); kind {
	case "pong", spec.Reset, "inference_result", "unknown", "protocol_error":
		return kind
	}
	return ""
}

func openpiRole(v wire.Value) string {
	for key := range v.Entries() {
		if bytes.HasPrefix(key.Bytes(), []byte("observation/")) {
			return roleRequest
		}
	}
	packed := v.Format() == wire.Msgpack
	switch first, _ := spec.Identify(v); {
	case spec.Has(v, "server_timing", "policy_timing") || packed && spec.Has(v.Get("action"), "__ndarray__"):
		return roleReply
	case first == spec.RoboArena:
		return roleMetadata
	case packed && (isRoboArenaRequest(v) || isBehaviorReset(v) || isBehaviorObservation(v)):
		return roleRequest
	case spec.Has(v, "prompt") && packed || v.Get("images").Kind() == wire.Map && spec.Has(v, "state") && !spec.Has(v, "step", "instruction"):
		return roleRequest
	case spec.Has(v, "actions") && (packed || v.Len() == 1):
		return roleReply
	case spec.Has(v, "reset_pose") || v.Kind() == wire.Map && v.Len() == 0 && packed:
		return roleMetadata
	}
	return ""
}

// brokenRole knows a frame or a paste that does not parse by the strings near its start.
func brokenRole(dialect spec.Dialect, body *checks.Body) string {
	head := body.Data[:min(len(body.Data), 128)]
	has := func(text string) bool { return bytes.Contains(head, wire.Encode(body.Format(), text)) }
	switch {
	case body.Format() == wire.JSON && !bytes.HasPrefix(bytes.TrimSpace(head), []byte("{")):
	case dialect == spec.OpenPI && has("actions") && !has("data"):
		return roleReply
	case dialect == spec.OpenPI && bytes.Contains(head, []byte("observation/")):
		return roleRequest
	case dialect == spec.OpenPI:
	case has("payload"):
		return roleRequest
	case has("status") && has("request_id"):
		return roleReply
	case has("protocol_version"):
		return roleMetadata
	}
	return ""
}

// adopt takes the sockets of a recording on which a frame is plainly the
// dialect's, and a LoongForge server's health reply. If the recording names the dialect, a socket need not show it.
func adopt(dialect spec.Dialect, t *checks.Transcript) (found bool) {
	named := map[string]spec.Dialect{nameLoongForge: spec.LoongForge, nameOpenPI: spec.OpenPI}[t.Contract]
	for i, s := range t.Sockets {
		if s.Role != "" || cmp.Or(socketDialectOf(s), named) != dialect {
			continue
		}
		found, s.Role = true, socketMain
		if s.Label == "" {
			s.Label = fmt.Sprintf("connection %d", i+1)
		}
		for j, f := range s.Frames {
			f.Role = roleReply
			switch {
			case f.Sent:
				f.Role = roleRequest
			case j == 0:
				f.Role = roleMetadata
			}
		}
	}
	for _, x := range t.Exchanges {
		if x.Role == "" && x.Body() != nil && recognise(dialect, x.Body()) == roleHealth {
			found, x.Role, x.Label = true, roleHealth, "healthz"
		}
	}
	return found
}

// socketDialectOf goes by what the server says, and failing that by what the client does.
func socketDialectOf(s *checks.Socket) spec.Dialect {
	for _, sent := range []bool{false, true} {
		for _, f := range s.Frames {
			for _, dialect := range []spec.Dialect{spec.LoongForge, spec.OpenPI} {
				if f.Sent == sent && !f.Text && f.Body.Format() == wire.Msgpack && recognise(dialect, f.Body) != "" {
					return dialect
				}
			}
		}
	}
	return ""
}

// stem is a file's name without its extension and the word for its direction,
// so that a request and its reply have the same one.
func stem(name string) string {
	name = strings.ToLower(name)
	for _, extension := range []string{".msgpack", ".bin", ".txt", ".json"} {
		name = strings.TrimSuffix(name, extension)
	}
	return strings.NewReplacer("request", "", "response", "", "reply", "", "resp", "", "req", "", "rep", "", "res", "").Replace(name)
}
