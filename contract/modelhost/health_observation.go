package modelhost

import (
	"fmt"

	"hostcheck/contract"
	"hostcheck/contract/wire"
)

const defaultEgoHistory = 15 // ticks

// whole converts ticks to an int. One too large to mean anything is clamped,
// and a live run refuses it.
func whole(ticks float64) int { return int(max(-1<<30, min(ticks, 1<<30))) }

func (h *Health) observation(doc wire.Value, replanEvery int) {
	fs, observation := &h.Observation, doc.Get("capabilities", "observation")
	Schema.CheckKeys(fs, "Health", doc, "capabilities")
	if observation.Kind() != wire.Map {
		if !given(observation) {
			explainUndeclared(fs.List[0], doc)
		}
		return
	}
	h.Offsets = frameOffsets(fs, observation.Get("frameHistoryOffsetsS"))
	h.RequiresRoute = observation.Get("requiresRoute").IsTrue()
	h.EgoHistory = egoHistory(fs, observation.Get("egoHistoryS"))
	h.AdoptLater = adoptDelays(fs, observation.Get("planAdoptDelayS"), replanEvery)
	renderOverrides(fs, observation.Get("renderOverrides"))
}

// explainUndeclared adds the likely cause to the finding on a missing observation.
func explainUndeclared(f *contract.Finding, doc wire.Value) {
	if capabilities := doc.Get("capabilities"); given(capabilities) && capabilities.Kind() != wire.Map {
		return
	}
	f.RunError = errUndeclared
	switch {
	case olderWire(doc):
		f.Message += ". This host speaks " + olderWireName + ", which has no such declaration"
	case doc.Get("observation").Exists():
		f.Fix = "Move the top-level observation into capabilities."
	case doc.Get("capabilities", "frameHistoryOffsetsS").Exists():
		f.Fix = "Move frameHistoryOffsetsS and the fields beside it into capabilities.observation."
	case f.Found == "":
		f.Fix += " If your handler does return it, FastAPI's response_model is dropping the fields that it does not list."
	}
}

// duration reads a number of seconds that is on the grid and not negative.
func duration(fs *contract.Findings, v wire.Value, example string) (ticks float64, ok bool) {
	seconds, finite := v.Finite()
	ticks, onGrid := Ticks(seconds)
	switch {
	case !finite:
		fs.Fail(v, "must be a finite number of seconds, not %s", describe(v)).WithFix("Send a number, such as " + example + ".")
	case seconds < 0:
		fs.Fail(v, "must not be negative, and is %s: it is a length of time", v).WithFix("Send the seconds without a sign, such as " + example + ".")
	case !onGrid:
		fs.Fail(v, "must be a multiple of 0.1, not %s: the loop steps at 10 Hz", v).
			WithFix("Round it to a tenth of a second, such as " + secondsText(ticks) + ".")
	default:
		return ticks, true
	}
	return 0, false
}

// describe shows a value of the wrong type, where quotes alone are easy to miss.
func describe(v wire.Value) string {
	if v.Kind() == wire.String {
		return "the string " + v.String()
	}
	return v.String()
}

func egoHistory(fs *contract.Findings, v wire.Value) int {
	if !given(v) {
		return defaultEgoHistory
	}
	ticks, ok := duration(fs, v, "1.5")
	if ok && ticks == 0 {
		fs.Warn(v, "is %s: the history is then one pose, which shows no speed, and the real run may refuse it", v).
			WithFix("Declare the history that the model was trained on, or omit it for 1.5 s.")
	}
	return whole(ticks)
}

func adoptDelays(fs *contract.Findings, delays wire.Value, replanEvery int) int {
	if first := delays.Get("first"); first.Exists() {
		if seconds, finite := first.Finite(); !finite || seconds < 0 || seconds > gridTolerance {
			fs.Fail(first, "must be 0, not %s: the first plan steers at once", describe(first)).WithFix("Set it to 0.").WithEdit(first, "0")
		}
	}
	later := delays.Get("later")
	if !later.Exists() {
		return 0
	}
	ticks, ok := duration(fs, later, "0.1")
	if ok && ticks >= float64(replanEvery) {
		fs.Fail(later, "must be shorter than the replanning interval of %s s, not %s: a plan has to steer before the next one is decided",
			secondsText(float64(replanEvery)), later).
			WithFix(fmt.Sprintf("Declare at most %s, or check with the longer --replan-every that your run uses.", secondsText(float64(replanEvery-1))))
		return 0
	}
	return whole(ticks)
}

func renderOverrides(fs *contract.Findings, overrides wire.Value) {
	const name, wanted = "lens.distortion", `{"lens.distortion": 0}`
	if given(overrides) && overrides.Kind() != wire.Map {
		fs.Fail(overrides, "must be {} or %s, not %s", wanted, describe(overrides)).WithFix("Send " + wanted + ", or omit it.")
	}
	for key, value := range overrides.Entries() {
		if key.Text() == name {
			continue
		}
		if key.Text() != "lens" || !value.Get("distortion").Exists() {
			fs.Fail(key, "is not allowed: the only override is %q", name).WithFix("Remove it.")
			continue
		}
		f := fs.Fail(key, "is a nested object, %s: the override is one flat key with a dot in it", value).WithFix("Write " + wanted + ".")
		if amount, _ := value.Get("distortion").Finite(); amount == 0 && value.Len() == 1 && f.WithEdit(key, `"lens.distortion": 0`).Edit != nil {
			f.Edit.Length = value.Span().End() - f.Edit.Offset
		}
	}
	if value := overrides.Get(name); value.Exists() {
		if amount, isNumber := value.Float(); !isNumber || amount != 0 {
			f := fs.Fail(value, "must be the number 0, not %s: distortion can only be switched off", describe(value)).
				WithFix("Set it to 0, or remove it to keep the lens distortion.")
			if on, isBool := value.Bool(); isBool && !on {
				f.WithEdit(value, "0")
			}
		}
	}
}
