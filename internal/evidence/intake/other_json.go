package intake

import (
	"slices"
	"strings"

	"hostcheck/checks"
	"hostcheck/contract/wire"
)

const fixGiveMessage = "Give what your server sent, such as its reply to GET /healthz or a policy's reply, or check the server itself by its URL."

// OtherFile is a kind of JSON file that is no message, known by having all of some keys and any of others.
type OtherFile struct {
	What     string
	All, Any []string
}

// otherFiles are those that lie beside any model.
var otherFiles = []OtherFile{
	{"a model's configuration (config.json)", nil, []string{"architectures", "transformers_version", "_name_or_path", "_diffusers_version", "peft_type"}},
	{"a model's configuration (config.json)", []string{"model_type"}, []string{"hidden_size", "vocab_size", "torch_dtype"}},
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
func (r *reader) nameOtherJSON(body *checks.Body) *Wrong {
	v := body.Value()
	if !v.Exists() && starts(body.Data, "{") { // JSON lines
		line, _ := lineAt(body.Data, 0)
		v, _ = wire.Parse(wire.JSON, line)
	}
	if v.Kind() != wire.Map || v.Format() != wire.JSON && !body.Printed {
		return nil
	}
	if strings.HasPrefix(v.Get("schema").Text(), "hostcheck.") || hasAll(v, "checks", "summary", "contract") {
		return &Wrong{
			What: "a report of hostcheck's, which holds a verdict and no evidence",
			Fix:  "Give the messages themselves, or the run as --har saves it.", Other: true,
		}
	}
	if r.hasMessageKey(v) || anyValue(v, isPrintedArray) {
		return nil
	}
	if what := r.otherFileName(v); what != "" {
		return &Wrong{What: what + ", not a message", Fix: fixGiveMessage, Other: true}
	}
	return nil
}

func isPrintedArray(v wire.Value) bool {
	key, _ := v.Entry(wire.Bytes, "__ndarray__")
	return key.Exists()
}

// hasMessageKey reports whether an object has a key that only a message has. It is then judged, whatever else it holds.
func (r *reader) hasMessageKey(v wire.Value) bool {
	return slices.ContainsFunc(r.Contracts, func(c Contract) bool { return c.hasKey(v) })
}

func (r *reader) otherFileName(v wire.Value) string {
	var files []OtherFile
	for _, contract := range r.Contracts {
		files = append(files, contract.OtherFiles...)
	}
	for _, file := range append(files, otherFiles...) {
		if hasAll(v, file.All...) && (file.Any == nil || hasAny(v, file.Any...)) {
			return file.What
		}
	}
	return robotFileNames[recogniseRobotFile(v)]
}

// nameUnrelatedJSON names JSON that no protocol knows, and that has too much
// of its own and too little of a declaration's to be an attempt at one.
func (r *reader) nameUnrelatedJSON(v wire.Value) *Wrong {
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
	if r.first.Fallback.Resembles(v) || anyValue(v, r.hasMessageKey) {
		return nil
	}
	return &Wrong{
		What: "JSON that has none of the keys of a declaration, an answer or any other message",
		Fix:  fixGiveMessage, Other: true,
	}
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
