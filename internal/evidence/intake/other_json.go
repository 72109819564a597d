package intake

import (
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/contract"
	"hostcheck/contract/wire"
)

const fixGiveMessage = "Give what your server sent, such as its reply to GET /healthz or a policy's reply, or check the server itself by its URL."

// messageKeys are keys that only a message has. An object with one of them is judged, whatever else it holds.
var messageKeys = []string{
	"ok", "camera_profile", "trajectories", "sessionId",
	"protocol", "request_id", "server_id", "protocol_version", "server_timing",
}

// otherFiles are the JSON files that lie beside a model, each known by having all of some keys and any of others.
var otherFiles = []struct {
	what     string
	all, any []string
}{
	{"a model's configuration (config.json)", nil, []string{"architectures", "transformers_version", "_name_or_path", "_diffusers_version", "peft_type"}},
	{"a model's configuration (config.json)", []string{"model_type"}, []string{"hidden_size", "vocab_size", "torch_dtype"}},
	{"an openpi model's configuration (config.json)", []string{"paligemma_variant"}, nil},
	{"a LeRobot policy's configuration (config.json)", []string{"input_features", "output_features"}, nil},
	{"a training run's configuration", []string{"dataset", "policy"}, []string{"batch_size", "steps", "optimizer"}},
	{"a tokenizer's or a processor's configuration", nil, []string{"tokenizer_class", "added_tokens", "processor_class", "image_processor_type"}},
	{"the index of a checkpoint's weights", []string{"weight_map"}, nil},
	{"an npm package's manifest (package.json)", []string{"name"}, []string{"dependencies", "devDependencies", "scripts", "main", "exports"}},
	{"an npm lock file", []string{"lockfileVersion"}, nil},
	{"a TypeScript configuration", []string{"compilerOptions"}, nil},
	{"an OpenAPI description", []string{"openapi", "paths"}, nil},
	{"a JSON Schema", []string{"$schema"}, []string{"properties", "$defs", "definitions"}},
}

// nameOtherJSON names JSON of a well-known kind that is no message, though a protocol might take it for one by a key.
func nameOtherJSON(body *checks.Body) *wrong {
	v := body.Value()
	if !v.Exists() && starts(body.Data, "{") { // JSON lines
		line, _ := lineAt(body.Data, 0)
		v, _ = wire.Parse(wire.JSON, line)
	}
	if v.Kind() != wire.Map || v.Format() != wire.JSON && !body.Printed {
		return nil
	}
	if strings.HasPrefix(v.Get("schema").Text(), "hostcheck.") || hasAll(v, "checks", "summary", "contract") {
		return &wrong{what: "a report of hostcheck's, which holds a verdict and no evidence", fix: "Give the messages themselves, or the run as --har saves it.", other: true}
	}
	if hasAny(v, messageKeys...) || v.Get("capabilities", "observation").Exists() || anyValue(v, isPrintedArray) {
		return nil
	}
	if what := otherFileName(v); what != "" {
		return &wrong{what: what + ", not a message", fix: fixGiveMessage, other: true}
	}
	return nil
}

func isPrintedArray(v wire.Value) bool {
	key, _ := v.Entry(wire.Bytes, "__ndarray__")
	return key.Exists()
}

func otherFileName(v wire.Value) string {
	for _, file := range otherFiles {
		if hasAll(v, file.all...) && (file.any == nil || hasAny(v, file.any...)) {
			return file.what
		}
	}
	return robotFileNames[recogniseRobotFile(v)]
}

// healthKeys are those of a declaration, and those that a /healthz written for something else tends to have.
var healthKeys = []string{
	"ok", "horizon_s", "samples", "status", "healthy", "health", "ready", "alive", "model_loaded", "uptime",
}

// declarationKeys count even when misspelt.
var declarationKeys = []string{"family", "camera_profile", "capabilities"}

// nameUnrelatedJSON names JSON that no protocol knows, and that has too much
// of its own and too little of a declaration's to be an attempt at one.
func nameUnrelatedJSON(v wire.Value) *wrong {
	const fewKeys, fewBytes = 2, 200
	isSmall := v.Len() <= fewKeys && v.Span().Length <= fewBytes
	isFamiliar := hasAll(v, "name", "version") || hasAll(v, "model_type")
	switch {
	case v.Format() != wire.JSON || isSmall && !isFamiliar:
		return nil
	case v.Kind() == wire.Array && v.At(0).Kind() == wire.Map:
		v = v.At(0)
	case v.Kind() != wire.Map:
		return nil
	}
	// A declaration may have been wrapped in another object.
	if resemblesHealth(v) || anyValue(v, func(inner wire.Value) bool { return hasAny(inner, messageKeys...) }) {
		return nil
	}
	return &wrong{what: "JSON that has none of the keys of a declaration, an answer or any other message", fix: fixGiveMessage, other: true}
}

func resemblesHealth(v wire.Value) bool {
	for key := range contract.Keys(v) {
		if slices.Contains(healthKeys, strings.ToLower(key.Text())) || contract.Nearest(key.Text(), declarationKeys) != "" {
			return true
		}
	}
	return hasAny(v, declarationKeys...)
}

func hasAll(v wire.Value, keys ...string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool { return !v.Get(key).Exists() })
}

func hasAny(v wire.Value, keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return v.Get(key).Exists() })
}

// anyValue reports whether some value of a map passes a test.
func anyValue(v wire.Value, passes func(wire.Value) bool) bool {
	for _, value := range v.Entries() {
		if value.Kind() == wire.Map && passes(value) {
			return true
		}
	}
	return false
}
