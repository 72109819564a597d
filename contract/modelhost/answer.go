package modelhost

import (
	"math"

	"hostcheck/contract"
	"hostcheck/contract/wire"
)

// ReviewEnvelope applies the rules on an answer as a whole: ok, and what no other check owns.
func ReviewEnvelope(fs *contract.Findings, answer wire.Value) {
	keys := []string{"ok"}
	for _, name := range []string{"timings", "tokens", "rng_provenance"} {
		if answer.Get(name).Kind() == wire.Null {
			keys = append(keys, name)
		}
	}
	if len(keys) > 1 || !answer.Get("ok").IsTrue() { // a sound answer needs no schema compiled
		Schema.CheckKeys(fs, "InvokeResponse", answer, keys...)
		endAllWith(fs, ErrHost)
	}
	if keys := answer.Quirks(wire.OtherKey); len(keys) > 0 {
		fs.Warn(keys[0], "has the key %s, which is not a string%s: Python's msgpack refuses such keys by default, "+
			"so the real run may", keys[0], more(len(keys))).
			WithFix("Turn the keys into strings.").WithCode("{str(key): value for key, value in mapping.items()}")
	}
	duplicates(fs, answer, "")
}

// duplicates warns of the duplicate keys at or under one of the answer's three
// fields that have a check, or with "" of all the others.
func duplicates(fs *contract.Findings, answer wire.Value, field string) {
	answerKeys.place(answer, answer.Quirks(wire.DuplicateKey), func(key wire.Value, owner string, _ bool) {
		if owner != "trajectories" && owner != "dt_s" && owner != "reasoning" {
			owner = ""
		}
		if owner == field {
			warnDuplicate(fs, key)
		}
	})
}

// ReviewCadence applies the rule on dt_s.
func ReviewCadence(fs *contract.Findings, answer wire.Value) {
	dt := answer.Get("dt_s")
	seconds, finite := dt.Finite()
	switch gap := math.Abs(seconds - 0.1); {
	case !dt.Exists() || finite && gap <= 1e-9:
	case dt.Kind() == wire.Null:
		contract.NullForAbsent(fs, contract.Warn, dt)
	case finite && gap <= gridTolerance:
		fs.Warn(dt, "is %s, which is 0.1 as a float32: the real run may refuse it", dt).
			WithFix("Omit dt_s, or pack it as a double.").WithCode("msgpack.packb(answer, use_single_float=False)")
	default:
		fix := "Resample the plans to one waypoint every 0.1 s, and then send 0.1 or omit dt_s."
		if !finite || gap < 1e-3 {
			fix = "Send the number 0.1 as a double, or omit dt_s."
		}
		fs.Fail(dt, "must be 0.1, not %s: the loop follows one waypoint for each 0.1 s step", describe(dt)).WithFix(fix).EndsRunWith(errOutput)
	}
	duplicates(fs, answer, "dt_s")
}

// ReviewReasoning applies the rule on reasoning, which only warns.
func ReviewReasoning(fs *contract.Findings, answer wire.Value) {
	const lost, code = "the run records reasoning_missing", `answer["reasoning"] = [text]`
	reasoning := answer.Get("reasoning")
	switch first := reasoning.At(0); {
	case first.Text() != "":
	case !reasoning.Exists():
		fs.Missing(contract.Warn, answer, "reasoning", lost, "Add a list that starts with the model's text.").WithCode(code)
	case reasoning.Kind() == wire.Null:
		fs.Warn(reasoning, "is null: %s", lost).WithFix("Send a list that starts with the model's text, or omit it.").WithCode(code)
	case reasoning.Kind() == wire.String:
		fs.Warn(reasoning, "should be a list, not the bare string %s: the loop takes entry 0", reasoning).WithFix("Wrap the text in a list.").WithCode(code)
	case reasoning.Kind() != wire.Array:
		fs.Warn(reasoning, "should be a list, not %s: the loop takes entry 0", reasoning).
			WithFix("Send the model's text as the first entry of a list.").WithCode(code)
	case !first.Exists():
		fs.Warn(reasoning, "is an empty list: %s", lost).WithFix("Put the model's text in the list.").WithCode(code)
	case first.Kind() == wire.Array:
		fs.Warn(first, "should be text, not the nested list %s: the loop takes entry 0", first).
			WithFix("Flatten the list: take out the batch axes.").WithCode(`answer["reasoning"] = np.ravel(reasoning).tolist()`)
	case first.Kind() == wire.String:
		fs.Warn(first, "is an empty string: %s", lost).WithFix("Send the text that the model produced.")
	case first.Kind() == wire.Bytes:
		fs.Warn(first, "should be a str, not the bin %s: %s", first, lost).WithFix("Decode the text.").WithCode(`answer["reasoning"] = [text.decode()]`)
	default:
		fs.Warn(first, "should be text, not %s: %s", first, lost).WithFix("Make the first entry the model's text, as a string.").WithCode(code)
	}
	duplicates(fs, answer, "reasoning")
}

// ReviewHorizon warns when plans of so many waypoints fall short of a horizon.
// basis says where the horizon comes from.
func ReviewHorizon(fs *contract.Findings, answer wire.Value, waypoints int, horizonS float64, basis string) {
	if covered := Seconds(waypoints); covered < horizonS-gridTolerance {
		fs.Warn(answer.Get("trajectories").At(0), "covers %g s with %s, short of the horizon of %g s (%s): the vehicle follows the plan that it is given",
			covered, contract.Plural(waypoints, "waypoint"), horizonS, basis).
			WithFix("Declare horizon_s: " + secondsText(float64(waypoints)) + ", or return longer plans. The first waypoint is at 0.1 s, not at 0.")
	}
}

// ReviewSamples compares the number of plans with a declared samples.session.
func ReviewSamples(fs *contract.Findings, answer wire.Value, plans int, declared int64) {
	if int64(plans) != declared {
		fs.Fail(answer.Get("trajectories"), "holds %s, and samples.session declares %d: v1 requires them to agree, though the loop drives only the first",
			contract.Plural(plans, "plan"), declared).
			WithFix("Return as many plans as samples.session says, or change it. The count for open-loop evaluation goes in samples.openLoop.")
	}
}
