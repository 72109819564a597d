package benchkit

import (
	"strings"
	"unicode/utf8"

	"hostcheck/contract"
	"hostcheck/contract/wire"
)

// privatePath reports whether text starts as an absolute path does, on any system.
func privatePath(text string) bool {
	drive := len(text) > 2 && 'a' <= text[0]|0x20 && text[0]|0x20 <= 'z' && text[1] == ':' && (text[2] == '/' || text[2] == '\\')
	return drive || strings.HasPrefix(text, "/") || strings.HasPrefix(text, "~/") || strings.HasPrefix(text, `\\`)
}

func isLabel(text string, limit int) bool {
	return text != "" && utf8.RuneCountInString(text) <= limit && !privatePath(text) && !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' })
}

func isIdentifier(v wire.Value) bool {
	const alphanumeric = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	text := v.Text()
	return text != "" && len(text) <= 128 && strings.Contains(alphanumeric, text[:1]) && strings.Trim(text, alphanumeric+"_.-") == ""
}

func upTo(limit int) func(wire.Value) bool {
	return func(v wire.Value) bool { return anArray.holds(v) && v.Len() <= limit }
}

var (
	aLabel      = want{"a label (one line of 1 to 4096 characters that is no absolute path)", func(v wire.Value) bool { return isLabel(v.Text(), 4096) }}
	aShortLabel = want{"a label (one line of 1 to 512 characters that is no absolute path)",
		func(v wire.Value) bool { return isLabel(v.Text(), 512) && aText.holds(v) }}
	aLabelList = want{"an array of at most 4096 labels", upTo(4096)}

	manifestFields = []field{
		{"schema_version", oneOf(RecordID), required}, {"run_id", aLabel, required},
		{"policy", anObject, required}, {"benchmark", anObject, required}, {"protocol", anObject, required},
		{"action_spec", anObject, required}, {"observation_spec", anObject, required},
		{"method", anObject, optional}, {"recording", anObject, nullable},
		{"method_origin", oneOf("participant_declaration", "legacy_policy_projection", "policy_descriptor_projection"), optional},
	}
	benchmarkFields = []field{{"name", aLabel, required}, {"version", aLabel, required},
		{"protocol_version", aLabel, required}, {"source_revision", aLabel, required}}
	protocolFields = []field{
		{"episode_ids", want{"an array of 1 to 10000 ids", func(v wire.Value) bool { return upTo(MaxEpisodes)(v) && v.At(0).Exists() }}, required},
		{"max_steps", aLimit, required}, {"max_policy_calls", aLimit, nullable}, {"replan_interval", aLimit, nullable}, {"fail_fast", aBoolean, required},
		{"budget_mode", aLabel, nullable}, {"primary_budget", aLabel, nullable},
		{"invalid_action_handling", aLabel, nullable}, {"usage_accounting_version", aLabel, nullable},
	}
	recordedActionFields = []field{
		{"size", want{"an integer from 1 to 4096", func(v wire.Value) bool { n, fits := v.Int(); return fits && 1 <= n && n <= 4096 }}, required},
		{"control_hz", want{"a number above 0", func(v wire.Value) bool { f, finite := v.Finite(); return finite && f > 0 }}, nullable},
		{"names", aLabelList, optional}, {"mode", aLabel, nullable}, {"frame", aLabel, nullable}, {"rotation", aLabel, nullable}, {"gripper", aLabel, nullable},
	}
	recordedChannelFields = []field{
		{"privileged", want{"false", func(v wire.Value) bool { return aBoolean.holds(v) && !v.IsTrue() }}, required},
		{"cameras", aLabelList, optional}, {"state_names", aLabelList, optional}, {"modalities", aLabelList, optional},
		{"control_feedback_schema", aLabel, nullable},
	}
	recordingFields = []field{
		{"mode", aLabel, optional}, {"preset", aLabel, optional}, {"schema_version", aLabel, optional},
		{"scope", aLabel, optional}, {"source_capture", aLabel, optional},
		{"interactions", aBoolean, optional}, {"model_io", aBoolean, optional}, {"tool_traces", aBoolean, optional},
		{"images", aBoolean, optional}, {"videos", aBoolean, optional},
		{"agent_events_written", aCount, optional}, {"warnings", want{"an array of at most 16 codes", upTo(16)}, optional},
	}
	methodFields = []field{
		{"schema_version", oneOf("starvla-rsi.method/v1"), required}, {"id", aShortLabel, required}, {"version", aShortLabel, nullable},
		{"models", want{"an array of at most 64 models", upTo(maxModels)}, required}, {"configuration", anObject, optional},
	}
	modelFields = []field{
		{"id", want{"a letter or digit, then up to 127 letters, digits, dots, dashes or underscores", isIdentifier}, required},
		{"role", aShortLabel, required}, {"provider", aShortLabel, nullable}, {"model", aShortLabel, nullable}, {"version", aShortLabel, nullable},
	}
	// With no method, the exporter makes one of these.
	legacyPolicyFields = []field{{"name", aShortLabel, required}, {"provider", aShortLabel, nullable},
		{"model", aShortLabel, nullable}, {"version", aShortLabel, nullable}}
)

const maxModels = 64

// ReviewManifest judges manifest.json.
func ReviewManifest(fs *contract.Findings, manifest wire.Value) {
	fields(fs, manifest, manifestFields)
	fields(fs, Object(manifest.Get("benchmark")), benchmarkFields)
	fields(fs, Object(manifest.Get("recording")), recordingFields)
	if method := manifest.Get("method"); method.Exists() {
		fields(fs, Object(manifest.Get("policy")), benchmarkFields[:1])
		checkMethod(fs, Object(method))
	} else {
		fields(fs, Object(manifest.Get("policy")), legacyPolicyFields)
	}

	action, channels := Object(manifest.Get("action_spec")), Object(manifest.Get("observation_spec"))
	fields(fs, action, recordedActionFields)
	checkDimensions(fs, action)
	for _, pair := range [][2]string{{"low", "high"}, {"high", "low"}} {
		if anArray.holds(action.Get(pair[0])) && !action.Get(pair[1]).Exists() {
			fs.Missing(contract.Fail, action, pair[1], "low and high come together", "Give both, or neither.")
		}
	}
	fields(fs, channels, recordedChannelFields)
	for _, list := range []wire.Value{action.Get("names"), channels.Get("cameras"), channels.Get("state_names"), channels.Get("modalities")} {
		eachItem(fs, list, aLabel)
	}

	protocol := Object(manifest.Get("protocol"))
	fields(fs, protocol, protocolFields)
	seen := map[string]bool{}
	for i, id := range protocol.Get("episode_ids").Items() {
		if i == MaxEpisodes {
			break
		}
		if aLabel.check(fs, id) && seen[id.Text()] {
			fs.Fail(id, "repeats %s: each episode is scheduled once", id).WithFix("Give each planned repetition its own id.")
		}
		seen[id.Text()] = true
	}
}

func checkMethod(fs *contract.Findings, method wire.Value) {
	exactFields(fs, method, methodFields)
	seen := map[string]bool{}
	for i, model := range method.Get("models").Items() {
		if i == maxModels {
			break
		}
		exactFields(fs, model, modelFields)
		id := model.Get("id")
		if isIdentifier(id) && seen[id.Text()] {
			fs.Fail(id, "repeats %s: each model has its own id", id).WithFix("Rename one of them.")
		}
		seen[id.Text()] = true
	}
	const maxValues = 8192
	configuration := Object(method.Get("configuration"))
	if values := checkConfiguration(fs, configuration, 0); values > maxValues {
		fs.Fail(configuration, "holds more than %d values", maxValues).WithFix("Keep only the settings that define the method.")
	}
}

const credentialNames = "password secret credentials authorization api_key apikey api_token access_token refresh_token bearer_token"

// checkConfiguration judges what a report would publish, and counts its
// values. Findings point at keys, so that none quotes a credential.
func checkConfiguration(fs *contract.Findings, v wire.Value, depth int) (values int) {
	const maxDepth, maxText, maxKey = 8, 16384, 128
	switch {
	case depth > maxDepth:
		fs.Fail(v, "is nested more than %d levels deep", maxDepth).WithFix("Flatten the configuration.")
		return 1
	case privatePath(v.Text()):
		fs.Fail(v, "is an absolute path, and the configuration is published").WithFix("Give a name or a relative path.")
	case utf8.RuneCountInString(v.Text()) > maxText:
		fs.Fail(v, "has more than %d characters", maxText).WithFix("Shorten it, or give its hash.")
	}
	for _, item := range v.Items() {
		values += checkConfiguration(fs, item, depth+1)
	}
	for key, value := range v.Entries() {
		name, credential := "_"+strings.ReplaceAll(strings.ToLower(key.Text()), "-", "_"), false
		for suffix := range strings.FieldsSeq(credentialNames) {
			credential = credential || strings.HasSuffix(name, "_"+suffix)
		}
		switch length := utf8.RuneCountInString(key.Text()); {
		case credential:
			fs.Fail(key, "names a credential, and the configuration is published").WithFix("Remove it, and change the credential if this file was shared.")
		case length == 0 || length > maxKey:
			fs.Fail(key, "must be a key of 1 to %d characters", maxKey).WithFix("Rename it.")
		default:
			values += checkConfiguration(fs, value, depth+1)
		}
	}
	return values + 1
}

// ModelIDs lists the models that usage may be booked to, and reports whether the manifest says.
func ModelIDs(manifest wire.Value) (ids []string, known bool) {
	method, policy := manifest.Get("method"), manifest.Get("policy")
	if !method.Exists() {
		if given(policy.Get("model")) || given(policy.Get("provider")) {
			ids = []string{"primary"}
		}
		return ids, anObject.holds(policy)
	}
	if !upTo(maxModels)(method.Get("models")) {
		return nil, false
	}
	for _, model := range method.Get("models").Items() {
		if !isIdentifier(model.Get("id")) {
			return nil, false
		}
		ids = append(ids, model.Get("id").Text())
	}
	return ids, true
}
