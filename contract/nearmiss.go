package contract

import (
	"iter"
	"math"
	"slices"
	"strings"

	"hostcheck/contract/wire"
)

// Nearest returns the name that word is probably a slip for, or "". Case and
// separators are ignored, and a longer name allows more typing errors.
func Nearest(word string, names []string) string {
	if len(word) > 64 {
		return ""
	}
	best, bestDistance := "", math.MaxInt
	folded := fold(word)
	for _, name := range names {
		target := fold(name)
		allowed := min(len(target)/5, 2)
		if target == folded+"s" || target+"s" == folded {
			allowed = 1 // a plural, or the unit of seconds
		}
		if len(folded) > len(target)+allowed || len(target) > len(folded)+allowed {
			continue
		}
		switch d := distance(folded, target); {
		case d <= allowed && d < bestDistance:
			best, bestDistance = name, d
		case d == bestDistance:
			best = "" // a tie is a guess
		}
	}
	return best
}

// Misspelling finds the key of a map that is probably a slip for name. Keys
// in known are right as they are.
func Misspelling(parent wire.Value, name string, known []string) wire.Value {
	for key := range Keys(parent) {
		text, isString := key.Str()
		if isString && text != name && !slices.Contains(known, text) && Nearest(text, []string{name}) != "" {
			return key
		}
	}
	return wire.Value{}
}

// Keys yields the keys of a map that are searched for slips: the first thousand.
func Keys(parent wire.Value) iter.Seq[wire.Value] {
	return func(yield func(wire.Value) bool) {
		left := 1000
		for key := range parent.Entries() {
			left--
			if left < 0 || !yield(key) {
				return
			}
		}
	}
}

var separators = strings.NewReplacer("_", "", "-", "", ".", "", " ", "")

func fold(word string) string {
	folded := strings.ToLower(separators.Replace(word))
	if stem, plural := strings.CutSuffix(folded, "ies"); plural {
		return stem + "y"
	}
	return folded
}

// distance counts the insertions, deletions, changes and swaps of neighbours
// that turn a into b.
func distance(a, b string) int {
	older, last, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range last {
		last[j] = j
	}
	for i := 1; i <= len(a); i++ {
		row[0] = i
		for j := 1; j <= len(b); j++ {
			change := last[j-1]
			if a[i-1] != b[j-1] {
				change++
			}
			row[j] = min(change, last[j]+1, row[j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
		older, last, row = last, row, older
	}
	return last[len(b)]
}
