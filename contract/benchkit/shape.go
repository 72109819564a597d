package benchkit

import (
	"math/big"
	"slices"
	"strings"

	"hostcheck/contract"
	"hostcheck/contract/wire"
)

// want is a rule on one value. Tables of them judge what comes by the
// thousand, where the schema library is too slow.
type want struct {
	phrase string
	holds  func(wire.Value) bool
}

// presence says whether a field may be left out, or be null.
type presence uint8

const (
	required presence = iota
	optional
	nullable // optional, and may be null
)

type field struct {
	name string
	want
	presence
}

var (
	aText    = want{"a string that is not blank", func(v wire.Value) bool { return trim(v.Text()) != "" }}
	anObject = want{"an object", func(v wire.Value) bool { return v.Kind() == wire.Map }}
	anArray  = want{"an array", func(v wire.Value) bool { return v.Kind() == wire.Array }}
	aString  = want{"a string", func(v wire.Value) bool { return v.Kind() == wire.String }}
	aBoolean = want{"true or false", func(v wire.Value) bool { return v.Kind() == wire.Bool }}
	anInt    = want{"an integer", func(v wire.Value) bool { return Whole(v) != nil }}
	aCount   = want{"an integer of 0 or more", func(v wire.Value) bool { return count(v) != nil }}
	aLimit   = want{"an integer of 1 or more", func(v wire.Value) bool { n := Whole(v); return n != nil && n.Sign() > 0 }}
	aNumber  = want{"a finite number", func(v wire.Value) bool { _, finite := v.Finite(); return finite }}
	anAmount = want{"a number of 0 or more", func(v wire.Value) bool { f, finite := v.Finite(); return finite && f >= 0 }}
)

func oneOf(options ...string) want {
	return want{`"` + strings.Join(options, `" or "`) + `"`, func(v wire.Value) bool { return slices.Contains(options, v.Text()) }}
}

// trim is Python's str.strip, which also takes the four separator controls.
func trim(text string) string {
	for {
		shorter := strings.Trim(strings.TrimSpace(text), "\x1c\x1d\x1e\x1f")
		if shorter == text {
			return text
		}
		text = shorter
	}
}

// maxDigits is the longest integer that Python's json module reads.
const maxDigits = 4300

// Whole reads an integer exactly. It is nil for anything else, 1.0 included.
func Whole(v wire.Value) *big.Int {
	if n, fits := v.Int(); fits {
		return big.NewInt(n)
	}
	if v.Kind() != wire.Int || v.Span().Length > maxDigits {
		return nil
	}
	n, _ := new(big.Int).SetString(v.Number(), 10)
	return n
}

func count(v wire.Value) *big.Int {
	if n := Whole(v); n != nil && n.Sign() >= 0 {
		return n
	}
	return nil
}

// Object is v if it is an object, and otherwise absent, since its own field has the finding.
func Object(v wire.Value) wire.Value {
	if !anObject.holds(v) {
		return wire.Value{}
	}
	return v
}

// Breaks reports whether rules find a failure in v.
func Breaks(rules func(*contract.Findings, wire.Value), v wire.Value) bool {
	var fs contract.Findings
	rules(&fs, v)
	return fs.Failed()
}

// given reports whether v is present and not null.
func given(v wire.Value) bool { return v.Exists() && v.Kind() != wire.Null }

// check reports whether v holds, and makes the finding if not.
func (w want) check(fs *contract.Findings, v wire.Value) bool {
	if w.holds(v) {
		return true
	}
	digits, isWholeFloat := strings.CutSuffix(v.Number(), ".0")
	switch {
	case isWholeFloat && strings.Contains(w.phrase, "integer"):
		fs.Fail(v, "must be %s, not the float %s", w.phrase, v).WithFix("Write "+digits+", with no point.").WithEdit(v, digits)
	case v.Kind() == wire.String && (strings.Contains(w.phrase, "integer") || strings.Contains(w.phrase, "number")):
		fs.Fail(v, "must be %s, not the string %s", w.phrase, v).WithFix("Write it without quotes.")
	default:
		fs.Fail(v, "must be %s, not %s", w.phrase, v).WithFix("Write " + w.phrase + ".")
	}
	return false
}

// fields judges an object by a table, and allows other keys. An absent object passes.
func fields(fs *contract.Findings, object wire.Value, table []field) {
	if !object.Exists() || !anObject.check(fs, object) {
		return
	}
	var seen uint32
	for key, value := range object.Entries() {
		name := key.Bytes()
		for i, f := range table {
			if f.name == string(name) {
				seen |= 1 << i
				if f.presence != nullable || given(value) {
					f.check(fs, value)
				}
			}
		}
	}
	for i, f := range table {
		if seen&(1<<i) == 0 && f.presence == required {
			fs.Missing(contract.Fail, object, f.name, "", "Add it, as "+f.phrase+".", names(table)...)
		}
	}
}

// exactFields is fields, but allows no other key.
func exactFields(fs *contract.Findings, object wire.Value, table []field) {
	fields(fs, object, table)
	var meant []wire.Value // misspelt keys, which the finding on the missing one covers
	looked := false
	for key := range object.Entries() {
		if slices.ContainsFunc(table, func(f field) bool { return f.name == string(key.Bytes()) }) {
			continue
		}
		for _, f := range table {
			if !looked && f.presence == required && !object.Get(f.name).Exists() {
				meant = append(meant, contract.Misspelling(object, f.name, names(table)))
			}
		}
		looked = true
		if !slices.Contains(meant, key) {
			fs.Fail(key, "is not allowed: the keys here are %s", keyList(table)).WithFix("Remove it.")
		}
	}
}

func names(table []field) []string {
	list := make([]string, len(table))
	for i, f := range table {
		list[i] = f.name
	}
	return list
}

// keyList is worded only if a finding is listed.
type keyList []field

func (table keyList) String() string {
	if len(table) == 0 {
		return "none"
	}
	return strings.Join(names(table), ", ")
}

// uniqueNames judges an array of unique nonempty strings.
func uniqueNames(fs *contract.Findings, list wire.Value) {
	if list.Exists() && list.Kind() != wire.Array {
		f := fs.Fail(list, "must be an array of names, not %s", list).WithFix("Send an array, which may be empty.")
		if list.Kind() == wire.Null {
			f.WithEdit(list, "[]")
		}
	}
	seen := map[string]bool{}
	for _, item := range list.Items() {
		switch name := item.Text(); {
		case name == "":
			fs.Fail(item, "must be a nonempty string, not %s", item).WithFix("Give it a name.")
		case seen[name]:
			fs.Fail(item, "repeats %s: each name occurs once", item).WithFix("Give each its own name.")
		default:
			seen[name] = true
		}
	}
}

// eachItem judges the items of an array alike.
func eachItem(fs *contract.Findings, list wire.Value, w want) {
	for _, item := range list.Items() {
		w.check(fs, item)
	}
}

// IsHex reports whether text is exactly so many lowercase hex digits.
func IsHex(text string, digits int) bool {
	return len(text) == digits && strings.Trim(text, "0123456789abcdef") == ""
}
