package robot

import (
	"maps"
	"slices"
	"testing"

	"hostcheck/internal/sweep"
)

// FuzzFields changes values in any set of the formats, which must then agree with each other or be refused.
func FuzzFields(f *testing.F) {
	formats := slices.Sorted(maps.Keys(samples))
	for i := range formats {
		f.Add(uint8(1)<<i, sweep.Seed(i))
		f.Add(^(uint8(1) << i), sweep.Seed(i))
	}
	f.Fuzz(func(t *testing.T, chosen uint8, edits []byte) {
		var texts []string
		for i, format := range formats {
			if chosen>>i&1 == 1 {
				texts = append(texts, string(sweep.Edits(edits).Apply([]byte(samples[format]), i, len(formats))))
			}
		}
		if r, err := Read(files(texts...)...); err == nil {
			roundTrip(t, r)
			Match(r, r.Observation()).Lines()
		}
	})
}
