package modelhost

import (
	"strings"

	"hostcheck/contract"
	"hostcheck/contract/wire"
)

// Milliseconds finds the times of a valid declaration that are probably
// milliseconds. Whole numbers lie on the 0.1 s grid, so the contract allows them.
func Milliseconds(doc wire.Value, d Declaration) []*contract.Finding {
	// In ticks. A 30 Hz camera's 33 ms is the least gap that anyone means, and 100 ms the least history.
	const leastGap, leastHistory = 300, 1000
	const most = 6_000_000 // ten minutes, if it is milliseconds
	var fs contract.Findings
	observation := doc.Get("capabilities", "observation")
	farApart := len(d.Offsets) > 1 && -d.Offsets[0] <= most
	for i := 1; i < len(d.Offsets); i++ {
		farApart = farApart && d.Offsets[i]-d.Offsets[i-1] >= leastGap
	}
	if farApart {
		fs.Warn(observation.Get("frameHistoryOffsetsS"),
			"reaches back %g s, so it is probably in milliseconds: the loop reads seconds", Seconds(-d.Offsets[0])).
			WithFix(fixThousandths(d.Offsets))
	}
	if d.EgoHistory >= leastHistory && d.EgoHistory <= most {
		fs.Warn(observation.Get("egoHistoryS"), "asks for %g s of history, so it is probably in milliseconds: the loop reads seconds", Seconds(d.EgoHistory)).
			WithFix("Divide it by 1000, and keep to the 0.1 s grid.")
	}
	return fs.List
}

// fixThousandths gives offsets in seconds, if they are few and then on the grid.
func fixThousandths(offsets []int) string {
	const maxShown = 32
	var texts []string
	for _, ticks := range offsets {
		if ticks%1000 != 0 || len(offsets) > maxShown {
			return "Divide each offset by 1000, and keep to the 0.1 s grid."
		}
		texts = append(texts, secondsText(float64(ticks/1000)))
	}
	return "Write [" + strings.Join(texts, ", ") + "]."
}
