package contract

import (
	"fmt"
	"strings"
)

// Plural is a count with its noun, as in "1 byte", "2 bytes" and "3 entries". The noun is given in the singular.
func Plural[N ~int | ~int64 | ~uint64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	stem, endsInY := strings.CutSuffix(noun, "y")
	if endsInY && stem == strings.TrimRight(stem, "aeou") {
		noun = stem + "ie"
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
