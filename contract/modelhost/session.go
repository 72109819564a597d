package modelhost

import (
	"hostcheck/contract"
	"hostcheck/contract/wire"
)

// SessionID is the id by which an opening answer's session can be used and
// closed, even if the answer breaks other rules. It is "" if none opened.
func SessionID(answer wire.Value) string {
	id := answer.Get("sessionId")
	if IsRefusal(answer) {
		return ""
	}
	if id.Kind() == wire.Int {
		return id.Number()
	}
	return id.Text()
}

// ReviewSession applies the rules to the answer that opens a session. offsets
// are the declared ones, or nil if they are not known.
func ReviewSession(fs *contract.Findings, answer wire.Value, offsets []int) {
	Schema.Check(fs, "OpenSessionResponse", answer)
	const fix = "Build both answers from the same setting, or omit this field."
	if count := answer.Get("framesPerCamera"); given(count) && offsets != nil {
		if n, _ := count.Float(); n != float64(len(offsets)) {
			fs.Fail(count, "must be %d, not %s: it has to agree with frameHistoryOffsetsS in /healthz", len(offsets), describe(count)).WithFix(fix)
		}
	}
	if echo := answer.Get("frameHistoryOffsetsS"); given(echo) && offsets != nil && !SameTicks(echo, offsets) {
		fs.Fail(echo, "must agree with /healthz, and %s does not", describe(echo)).WithFix(fix)
	}
	for _, key := range answer.Quirks(wire.DuplicateKey) {
		warnDuplicate(fs, key)
	}
}

// SameTicks reports whether a list of seconds is on the grid and holds exactly these ticks.
func SameTicks(list wire.Value, wanted []int) bool {
	seconds, numeric := list.Floats(nil)
	if !numeric || len(seconds) != len(wanted) {
		return false
	}
	for i, s := range seconds {
		if ticks, onGrid := Ticks(s); !onGrid || whole(ticks) != wanted[i] {
			return false
		}
	}
	return true
}
