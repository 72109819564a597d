package contract

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"hostcheck/contract/wire"
)

// explainer turns the library's errors into findings. It walks the value in
// the order of its bytes, since the library's own order varies between runs.
type explainer struct {
	findings *Findings
	broken   map[string]bool // by JSON pointer: the value itself is wrong
}

func (e *explainer) collect(err *jsonschema.ValidationError) {
	for _, cause := range err.Causes {
		e.collect(cause)
	}
	// Missing and unknown keys get a finding each, from explainKeys.
	keyword := err.KeywordLocation[strings.LastIndexByte(err.KeywordLocation, '/')+1:]
	if len(err.Causes) == 0 && keyword != "required" && keyword != "additionalProperties" {
		e.broken[err.InstanceLocation] = true
	}
}

func (e *explainer) explain(n *node, v wire.Value, pointer string) {
	switch {
	case n == nil:
	case v.Kind() == wire.Null && n.onNull != "":
		NullForAbsent(e.findings, n.onNull, v)
	case n.rules:
	case e.broken[pointer] || !representable(v) && n.wanted() != "":
		e.wrong(n, v)
	case v.Kind() == wire.Float && n.onFloat != "":
		whole, _ := v.Float()
		text := strconv.FormatFloat(whole, 'f', 0, 64)
		f := e.findings.At(n.onFloat, v, "is the float %s, not an integer", v).WithFix("Write "+text+".").WithEdit(v, text)
		if n.onFloat == Warn {
			f.Message += ": the real run may refuse it"
		}
	case v.Kind() == wire.Map:
		e.explainKeys(n, v, pointer)
	case n.items != nil:
		for i, item := range v.Items() {
			e.explain(n.items, item, pointer+"/"+strconv.Itoa(i))
		}
	}
}

// NullForAbsent records that an optional field is null and not left out.
func NullForAbsent(fs *Findings, level Level, v wire.Value) {
	fs.At(level, v, "is null: an optional field is left out, not null, and the real run may refuse it").
		WithFix("Omit it. FastAPI's response_model writes such nulls unless told not to.").
		WithCode("response_model_exclude_none=True").WithRemoval(v)
}

func because(reason string) string {
	if reason == "" {
		return ""
	}
	return ": " + reason
}

func (e *explainer) wrong(n *node, v wire.Value) {
	found := v.String()
	if v.Kind() == wire.String && len(n.options) == 0 && !slices.Contains(n.types, "string") {
		found = "the string " + found
	}
	f := e.findings.At(n.level, v, "must be %s, not %s%s", n.wanted(), found, because(n.reason)).WithFix(n.advice("Send", ""))
	if option := Nearest(v.Text(), n.options); option != "" {
		f.WithFix(fmt.Sprintf("Write %q.", option)).WithEdit(v, strconv.Quote(option))
	}
}

func (e *explainer) explainKeys(n *node, v wire.Value, pointer string) {
	var meant []wire.Value // keys that a missing key's finding already covers
	for _, name := range n.required {
		if v.Get(name).Exists() {
			continue
		}
		level, reason, fix := n.level, "", fmt.Sprintf("Add %q.", name)
		if child := n.properties[name]; child != nil && child.wanted() != "" {
			level, reason, fix = child.level, child.reason, child.advice("Add", fmt.Sprintf("%q: ", name))
		}
		e.findings.Missing(level, v, name, reason, fix, n.names...)
		meant = append(meant, Misspelling(v, name, n.names))
	}
	last := map[string]wire.Value{}
	for key, value := range v.Entries() {
		if name, isString := key.Str(); isString && n.child(name) != nil {
			last[name] = value
		}
	}
	for key, value := range v.Entries() {
		name, isString := key.Str()
		switch {
		case isString && last[name] == value:
			e.explain(n.child(name), value, childPointer(pointer, name))
		case n.closed && !slices.Contains(n.names, name) && !slices.Contains(meant, key):
			f := e.findings.At(n.level, key, "is not allowed: the keys here are %s", strings.Join(n.names, ", ")).WithFix("Remove it.")
			f.Kind = UnknownKey
			if near := Nearest(name, n.names); near != "" && !v.Get(near).Exists() {
				f.WithFix(fmt.Sprintf("Rename it to %q.", near))
			}
		}
	}
}
