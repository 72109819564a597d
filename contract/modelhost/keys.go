package modelhost

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"hostcheck/contract"
	"hostcheck/contract/wire"
)

// keyTree lists the keys of a message that the loop reads. A nil subtree is a field read whole.
type keyTree map[string]keyTree

var healthKeys = keyTree{
	"ok": nil, "family": nil, "camera_profile": nil, "horizon_s": nil,
	"samples": {"session": nil, "openLoop": nil},
	"capabilities": {
		"observation": {
			"frameHistoryOffsetsS": nil, "frameEncoding": nil, "requiresRoute": nil, "egoHistoryS": nil,
			"planAdoptDelayS": {"first": nil, "later": nil}, "renderOverrides": nil,
		},
		"cameras": {"required": nil},
		"rig":     {"definition": nil},
	},
}

var answerKeys = keyTree{
	"ok": nil, "trajectories": nil, "dt_s": nil, "reasoning": nil, "timings": nil, "tokens": nil, "rng_provenance": nil,
}

// requiredKeys are reported as missing by a check, which names the near miss itself.
var requiredKeys = []string{"ok", "family", "camera_profile", "capabilities", "observation", "frameHistoryOffsetsS",
	"first", "later", "trajectories", "reasoning"}

// place visits values, which are in the order of their bytes, with the known
// keys that lead to each, joined by dots. read says whether the loop reads the
// place: it is under known keys, and not under a duplicate that lost.
func (tree keyTree) place(object wire.Value, values []wire.Value, visit func(v wire.Value, path string, read bool)) {
	counting := map[string]wire.Value{}
	for key, value := range object.Entries() {
		if len(values) == 0 {
			return
		}
		end, n := value.Span().End(), 0
		for n < len(values) && values[n].Span().Offset < end {
			n++
		}
		if n == 0 {
			continue
		}
		name := key.Text()
		subtree, known := tree[name]
		if known && !counting[name].Exists() {
			counting[name] = object.Get(name)
		}
		inside, read := values[:n], counting[name] == value
		values = values[n:]
		if !known {
			name = ""
		}
		for len(inside) > 0 && (inside[0] == key || subtree == nil || value.Kind() != wire.Map) {
			visit(inside[0], name, read)
			inside = inside[1:]
		}
		subtree.place(value, inside, func(v wire.Value, path string, readBelow bool) { visit(v, name+"."+path, read && readBelow) })
	}
}

// AnswerNearMisses finds the unknown keys of an answer that were probably meant as known ones.
func AnswerNearMisses(answer wire.Value) []*contract.Finding {
	var fs contract.Findings
	answerKeys.nearMisses(&fs, answer)
	for _, f := range fs.List {
		f.Edit = nil // an answer is mended in the host's code
	}
	return fs.List
}

const ignored = "so it is ignored and the default stays in force"

func (tree keyTree) nearMisses(fs *contract.Findings, object wire.Value) {
	if tree == nil {
		return
	}
	names := slices.Sorted(maps.Keys(tree))
	var absent []string
	for _, name := range names {
		if value := object.Get(name); value.Exists() {
			tree[name].nearMisses(fs, value)
		} else if !slices.Contains(requiredKeys, name) {
			absent = append(absent, name)
		}
	}
	for key := range contract.Keys(object) {
		if slices.Contains(names, key.Text()) {
			continue
		}
		switch meant := contract.Nearest(string(key.Bytes()), absent); {
		case meant == "":
		case key.Kind() == wire.Bytes:
			fs.Warn(key, "is a bin key, not the string %q, %s", meant, ignored).WithFix("Use str keys, not bytes keys.")
		default:
			fs.Warn(key, "is not %s, %s", meant, ignored).WithFix(fmt.Sprintf("Rename it to %q.", meant)).WithEdit(key, strconv.Quote(meant))
		}
	}
}

// misplacedKeys finds optional fields at the wrong one of a declaration's three levels.
func misplacedKeys(fs *contract.Findings, doc wire.Value) {
	levels := []struct {
		name   string
		object wire.Value
		keys   keyTree
	}{
		{"the top level", doc, healthKeys},
		{"capabilities", doc.Get("capabilities"), healthKeys["capabilities"]},
		{"capabilities.observation", doc.Get("capabilities", "observation"), healthKeys["capabilities"]["observation"]},
	}
	for _, home := range levels {
		for _, name := range slices.Sorted(maps.Keys(home.keys)) {
			if home.object.Get(name).Exists() || slices.Contains(requiredKeys, name) {
				continue
			}
			for _, level := range levels {
				if key, _ := level.object.Entry(wire.String, name); key.Exists() {
					fs.Warn(key, "belongs in %s, %s", home.name, ignored).WithFix("Move it to " + home.name + ".")
				}
			}
		}
	}
}
