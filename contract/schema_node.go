package contract

import (
	"slices"
	"strings"

	"hostcheck/contract/wire"
)

// node is what a subschema says about wording and nesting.
type node struct {
	want, reason, fix string
	example           string
	level             Level
	onNull, onFloat   Level
	rules             bool
	closed            bool // additionalProperties is false
	types, options    []string
	names, required   []string
	properties        map[string]*node
	items, others     *node
}

// readNode reads a subschema. Keywords beside a $ref override those behind it.
func readNode(schema wire.Value) *node {
	if schema.Kind() != wire.Map {
		return nil
	}
	n := &node{level: Fail, properties: map[string]*node{}}
	if ref := schema.Get("$ref").Text(); ref != "" {
		n = readNode(schema.Root().Get(strings.Split(ref, "/")[1:]...))
	}
	for key, value := range schema.Entries() {
		switch key.Text() {
		case "x-want":
			n.want = value.Text()
		case "description":
			n.reason = value.Text()
		case "x-fix":
			n.fix = value.Text()
		case "examples":
			n.example = string(value.At(0).Raw())
		case "const":
			n.example = string(value.Raw())
		case "x-level":
			n.level = Level(value.Text())
		case "x-null":
			n.onNull = Level(value.Text())
		case "x-float":
			n.onFloat = Level(value.Text())
		case "x-rules":
			n.rules = value.IsTrue()
		case "type":
			n.types = texts(value)
		case "enum":
			n.options = texts(value)
		case "required":
			n.required = texts(value)
		case "items":
			n.items = readNode(value)
		case "additionalProperties":
			n.others, n.closed = readNode(value), value.Kind() == wire.Bool && !value.IsTrue()
		case "properties":
			for name, property := range value.Entries() {
				n.names = append(n.names, name.Text())
				n.properties[name.Text()] = readNode(property)
			}
		}
	}
	return n
}

// texts reads a string or the strings of an array.
func texts(v wire.Value) []string {
	if text, ok := v.Str(); ok {
		return []string{text}
	}
	var list []string
	for _, item := range v.Items() {
		if text, ok := item.Str(); ok {
			list = append(list, text)
		}
	}
	return list
}

func (n *node) child(name string) *node {
	if property, described := n.properties[name]; described {
		return property
	}
	return n.others
}

// only returns a copy of n that describes and requires just these keys.
func (n *node) only(keys []string) *node {
	part := *n
	part.closed, part.others, part.required, part.properties = false, nil, nil, map[string]*node{}
	for _, key := range keys {
		part.properties[key] = n.properties[key]
		if slices.Contains(n.required, key) {
			part.required = append(part.required, key)
		}
	}
	return &part
}

// wanted is the phrase for what the value must be.
func (n *node) wanted() string {
	switch {
	case n.want != "":
		return n.want
	case len(n.options) > 0:
		return "one of " + strings.Join(n.options, ", ")
	case len(n.types) > 0:
		return "a value of type " + strings.Join(n.types, " or ")
	}
	return n.example
}

// advice is the fix for a value that is wrong or missing.
func (n *node) advice(verb, name string) string {
	switch {
	case n.fix != "":
		return n.fix
	case n.example != "" && n.example != n.wanted():
		return verb + " " + name + n.wanted() + ", such as " + n.example + "."
	}
	return verb + " " + name + n.wanted() + "."
}
