package benchkit

import (
	"slices"
	"strings"

	"hostcheck/contract"
	"hostcheck/contract/wire"
)

// secrets has what a policy must not see, and the words that name each. Whole
// words match, so "underscore" and "segment_index" do not.
var secrets = []struct{ what, words string }{
	{"the reward", " reward rewards "},
	{"a success flag", " success successes successful succeeded predicate predicates "},
	{"a score", " score scores scorer "},
	{"the reset seed", " seed seeds "},
	{"the scene's layout", " layout layouts "},
	{"segmentation", " segmentation segmentations segmap segmask seg "},
	{"oracle data", " oracle privileged "},
}

const (
	objectWords = " object objects obj objs "
	poseWords   = " pose poses pos position positions xpos xyz quat xquat quaternion orientation rotation location state states "
	goalWords   = " target goal "
)

func mentions(key []string, list string) bool {
	return slices.ContainsFunc(key, func(word string) bool { return strings.Contains(list, " "+word+" ") })
}

// secret says what a key seems to name, or "". inObject is true below a key such as "objects".
func secret(key []string, inObject bool) string {
	for _, s := range secrets {
		if mentions(key, s.words) {
			return s.what
		}
	}
	if (inObject || mentions(key, objectWords)) && mentions(key, poseWords) {
		return "an object's pose"
	}
	return ""
}

// ReviewLeaks warns of keys whose names suggest what a policy must not see.
// Only metadata and control_feedback are free-form, so only they can leak.
func ReviewLeaks(fs *contract.Findings, observation wire.Value) {
	var walk func(v wire.Value, inObject bool)
	walk = func(v wire.Value, inObject bool) {
		for _, item := range v.Items() {
			walk(item, inObject)
		}
		for key, value := range v.Entries() {
			parts := words(key.Text())
			if what := secret(parts, inObject); what != "" {
				fs.Warn(key, "looks like %s, which the policy must not see", what).
					WithFix("Build the observation from allowed fields, and keep this in the transition's info or in metrics.")
				continue
			}
			walk(value, inObject || mentions(parts, objectWords))
		}
	}
	walk(observation.Get("metadata"), false)
	walk(observation.Get("control_feedback"), false)
}

// Hints finds names that may be leaks but often are not: a target in an
// observation's metadata, and a declared state channel that is not the robot's.
func Hints(fs *contract.Findings, observation, stateNames wire.Value) {
	for key := range observation.Get("metadata").Entries() {
		if parts := words(key.Text()); mentions(parts, goalWords) && secret(parts, false) == "" && (len(parts) == 1 || mentions(parts, poseWords)) {
			fs.Warn(key, "may tell the policy where the goal is").
				WithFix("If the track does not give the goal to the policy, move it to the transition's info.")
		}
	}
	for _, name := range stateNames.Items() {
		if what := secret(words(name.Text()), false); what != "" {
			fs.Warn(name, "is %s, which looks like %s: the state is for the robot's own proprioception", name, what).
				WithFix("Declare and send only what the robot itself senses.")
		}
	}
}
