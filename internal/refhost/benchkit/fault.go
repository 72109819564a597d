package benchkit

import (
	"slices"
	"strconv"
	"strings"

	"hostcheck/checks"
	"hostcheck/contract/wire"
	"hostcheck/internal/refhost"
)

// fault is a named mistake, and the changes to the sound host that make it.
type fault struct {
	refhost.Fault
	// ops lists the operations whose replies are changed, or is "error" or "receipt".
	// from is the first of their calls to change.
	ops  string
	from int
	// path leads from the envelope to the value to set, and value is JSON text, or "" to remove the key.
	path, value string
	// lax is a refusal that the host does not make, by its code or status.
	lax string
	// endless plays on past the step cap.
	endless bool
	// pastCap is the code with which it refuses a step past the cap.
	pastCap string
	head    func(response *checks.Response, refused bool)
}

// alter changes the envelope of the nth reply to an operation.
func (f fault) alter(op string, n int, envelope wire.Object) wire.Object {
	if !slices.Contains(strings.Fields(f.ops), op) || n < f.from {
		return envelope
	}
	if op == "step" {
		return edit(envelope, strings.Replace(f.path, "result.observation", "result.transition.observation", 1), f.value)
	}
	return edit(envelope, f.path, f.value)
}

// edit returns a copy of an object in which the value at a dotted path is JSON
// text, or is gone if the text is empty. A path that leads nowhere changes nothing.
func edit(object wire.Object, path, text string) wire.Object {
	name, rest, deeper := strings.Cut(path, ".")
	if !deeper && text == "" {
		return object.Without(name)
	}
	if !deeper {
		return object.With(name, wire.Raw(text))
	}
	for _, field := range object {
		if inner, isObject := field.Value.(wire.Object); field.Key == name && isObject {
			return object.With(name, edit(inner, rest, text))
		}
		if items, isList := field.Value.([]any); field.Key == name && isList {
			number, tail, _ := strings.Cut(rest, ".")
			i, _ := strconv.Atoi(number)
			items = slices.Clone(items)
			items[i] = edit(items[i].(wire.Object), tail, text)
			return object.With(name, items)
		}
	}
	return object
}
