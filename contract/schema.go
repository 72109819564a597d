package contract

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/url"
	"strconv"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"hostcheck/contract/wire"
)

// Schema is a JSON Schema (draft 2020-12) whose violations become findings.
// A definition is compiled when it is first used.
//
// The schema may nest through $ref (to "#/$defs/…"), properties, items and
// additionalProperties. Relations between fields are left to Go rules. These
// annotations, which other validators ignore, word the findings:
//
//	x-want       what the value must be: "a nonempty string"
//	description  the reason, which follows the colon
//	x-fix        the fix; without it, the first of examples is suggested
//	x-level      "warn" to warn and not fail
//	x-null       "warn": null is read as absent, with a warning
//	x-float      "warn" or "fail": the level for an integer written as 1.0
//	x-rules      true: Go rules judge all of this value, so only its presence is tested
type Schema struct {
	source   []byte
	mutex    sync.Mutex
	nodes    map[string]*node
	compiler *jsonschema.Compiler
	compiled map[string]*jsonschema.Schema
}

// NewSchema wraps a schema file that is part of the program. A broken one
// panics on first use.
func NewSchema(source []byte) *Schema { return &Schema{source: source} }

// Source is the schema file.
func (s *Schema) Source() []byte { return s.source }

const schemaURL = "mem:///schema.json"

func (s *Schema) load(pointer string) (*jsonschema.Schema, *node) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.compiler == nil {
		s.nodes, s.compiled = map[string]*node{}, map[string]*jsonschema.Schema{}
		s.compiler = jsonschema.NewCompiler()
		s.compiler.LoadURL = func(address string) (io.ReadCloser, error) {
			return nil, fmt.Errorf("a schema may not refer to %s", address)
		}
		if err := s.compiler.AddResource(schemaURL, bytes.NewReader(s.source)); err != nil {
			panic(err)
		}
	}
	if s.compiled[pointer] == nil {
		root, err := wire.Parse(wire.JSON, s.source)
		if err != nil {
			panic(err)
		}
		s.compiled[pointer] = s.compiler.MustCompile(schemaURL + "#/$defs/" + pointer)
		s.nodes[pointer] = readNode(root.Get("$defs").Get(strings.Split(pointer, "/")...))
	}
	return s.compiled[pointer], s.nodes[pointer]
}

// Check validates v and adds one finding for each place that is wrong. The
// definition is a name under $defs, or a path below one, such as
// "Health/properties/samples". An absent v passes.
func (s *Schema) Check(fs *Findings, definition string, v wire.Value) {
	s.CheckKeys(fs, definition, v)
}

// CheckKeys is Check for some properties of an object, when several checks
// share its definition. With no keys it covers everything.
func (s *Schema) CheckKeys(fs *Findings, definition string, v wire.Value, keys ...string) {
	if !v.Exists() {
		return
	}
	compiled, n := s.load(definition)
	if len(keys) > 0 {
		n = n.only(keys)
	}
	e := explainer{findings: fs, broken: map[string]bool{}}
	if err := compiled.Validate(n.instance(v)); err != nil {
		var invalid *jsonschema.ValidationError
		if !errors.As(err, &invalid) {
			panic(err) // instance makes only JSON types
		}
		e.collect(invalid)
	}
	e.explain(n, v, "")
}

// instance converts as much of v as n describes into the types that the
// library knows. What JSON cannot hold becomes null, since the library passes
// or panics on it; explain reports it.
func (n *node) instance(v wire.Value) any {
	if n == nil || n.rules || !representable(v) {
		return nil
	}
	switch v.Kind() {
	case wire.Bool:
		return v.IsTrue()
	case wire.String:
		return v.Text()
	case wire.Int, wire.Float:
		if i, exact := v.Int(); exact {
			return i
		}
		// An integer of any length keeps its sign and size, and cannot stall the library.
		f, _ := v.Float()
		return json.Number(strconv.FormatFloat(max(-math.MaxFloat64, min(f, math.MaxFloat64)), 'g', -1, 64))
	case wire.Array:
		items := []any{}
		for i, item := range v.Items() {
			if n.items == nil && i >= maxUndescribed {
				break
			}
			items = append(items, n.items.instance(item))
		}
		return items
	case wire.Map:
		fields := map[string]any{}
		for key, value := range v.Entries() {
			if name, isString := key.Str(); isString {
				fields[name] = n.child(name).instance(value)
			}
		}
		return fields
	}
	return nil
}

// maxUndescribed bounds the placeholders that stand for undescribed items,
// which only minItems and maxItems look at.
const maxUndescribed = 1 << 17

func representable(v wire.Value) bool {
	if v.Kind() == wire.Float {
		_, finite := v.Finite()
		return finite
	}
	return v.Kind() != wire.Bytes && v.Kind() != wire.Ext
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// childPointer spells a location as the library does.
func childPointer(pointer, key string) string {
	return pointer + "/" + url.PathEscape(pointerEscapes.Replace(key))
}
