package benchkit

import (
	"math/big"
	"strings"

	"hostcheck/contract"
	"hostcheck/contract/wire"
)

// longBudget reports whether a budget has the form of dialects A to C.
func longBudget(budget wire.Value) bool {
	return budget.Get("budget_mode").Exists() || budget.Get("replan_interval").Exists()
}

// Dialect names the variant of the protocol, A to D, that a description is
// nearest to, and what marks it. Both are empty if there is no budget to tell by.
func Dialect(description wire.Value) (name, marks string) {
	switch budget := description.Get("budget"); {
	case budget.Kind() != wire.Map:
		return "", ""
	case !longBudget(budget):
		return "D", "the short budget, with action_rejection_feedback"
	case description.Get("action_rejection_feedback").Exists():
		return "C", "the long budget, with action_rejection_feedback"
	case description.Get("selection").Exists():
		return "B", "the long budget, with selection"
	}
	return "A", "the long budget, with no selection or action_rejection_feedback"
}

// ReviewDescription judges the keys of describe's result, and its plain values.
func ReviewDescription(fs *contract.Findings, description wire.Value) {
	Schema.Check(fs, "Describe", description)
	need := func(key, reason, fix string) {
		if !description.Get(key).Exists() {
			fs.Missing(contract.Fail, description, key, reason, fix, "action_rejection", "action_rejection_feedback")
		}
	}
	const addRejection = `Add "action_rejection": "` + RejectionID + `"`
	switch dialect, _ := Dialect(description); dialect {
	case "C":
		need("action_rejection", "action_rejection_feedback comes only with it (dialects C and D)", addRejection+".")
	case "D":
		const reason, orLong = "the budget has the short form, and the only client that reads that (dialect D) " +
			"requires it", ", or add budget_mode and replan_interval to the budget."
		need("action_rejection", reason, addRejection+orLong)
		need("action_rejection_feedback", reason, "Add it as true or false"+orLong)
	}
}

// ReviewDescriptor judges the benchmark's identity.
func ReviewDescriptor(fs *contract.Findings, descriptor wire.Value) {
	Schema.Check(fs, "Descriptor", descriptor)
}

// ReviewObservationSpec judges the declared channels.
func ReviewObservationSpec(fs *contract.Findings, declared wire.Value) {
	Schema.Check(fs, "ObservationSpec", declared)
	for _, key := range []string{"cameras", "state_names", "modalities"} {
		uniqueNames(fs, declared.Get(key))
	}
}

// ReviewBudget judges a budget in either form.
func ReviewBudget(fs *contract.Findings, budget wire.Value) {
	if !longBudget(budget) {
		Schema.Check(fs, "ShortBudget", budget)
		return
	}
	Schema.Check(fs, "LongBudget", budget)
	if budget.Get("budget_mode").Text() != "decisions" {
		return
	}
	calls, interval, steps := budget.Get("max_policy_calls"), budget.Get("replan_interval"), budget.Get("environment_step_cap")
	for _, v := range []wire.Value{calls, interval, steps} {
		if v.Kind() == wire.Null {
			fs.Fail(v, `must be set when budget_mode is "decisions"`).WithFix(`Give all three numbers, or set budget_mode to "horizon".`)
		}
	}
	if aLimit.holds(calls) && aLimit.holds(interval) && aLimit.holds(steps) {
		if product := new(big.Int).Mul(Whole(calls), Whole(interval)); product.Cmp(Whole(steps)) != 0 {
			fs.Fail(steps, `must be max_policy_calls × replan_interval (%s × %s), not %s: budget_mode is "decisions"`, calls, interval, steps).
				WithFix("Make it the product of the two.").WithEdit(steps, product.String())
		}
	}
}

var episodeFields = []field{
	{"id", aText, required}, {"task", aText, required}, {"instruction", aText, required},
	{"seed", aCount, required}, {"metadata", anObject, required},
}

// ReviewEpisodes judges the schedule, and the selection if there is one.
func ReviewEpisodes(fs *contract.Findings, description wire.Value) {
	episodes := description.Get("episodes")
	if !episodes.Exists() || !anArray.check(fs, episodes) {
		return
	}
	var ids []wire.Value
	seen := map[string]int{}
	for i, episode := range episodes.Items() {
		exactFields(fs, episode, episodeFields)
		for key, value := range episode.Entries() {
			// The client trims these, and will then not open an episode that differs from the described one.
			if name := key.Text(); name == "id" || name == "task" || name == "instruction" {
				if text := trim(value.Text()); text != "" && text != value.Text() {
					fs.Fail(value, "has white space at an end: the client trims it, and then finds no such episode to open").
						WithFix("Strip it.").WithEdit(value, string(wire.Encode(wire.JSON, text)))
				}
			}
		}
		id := episode.Get("id")
		if first, repeated := seen[trim(id.Text())]; repeated && aText.holds(id) {
			fs.Fail(id, "repeats %s, the id of episodes[%d]", id, first).WithFix("Give each episode its own id, planned repetitions included.")
		} else {
			seen[trim(id.Text())] = i
		}
		ids = append(ids, id)
		if len(ids) > MaxEpisodes {
			break
		}
	}
	switch {
	case len(ids) == 0:
		fs.Fail(episodes, "is empty: a schedule has at least one episode").WithFix("List the selected episodes.")
	case len(ids) > MaxEpisodes:
		fs.Fail(episodes, "has %d episodes, and a schedule has at most %d", episodes.Len(), MaxEpisodes).WithFix("Split the schedule among several servers.")
	default:
		checkSelection(fs, description.Get("selection"), ids)
	}
}

func checkSelection(fs *contract.Findings, selection wire.Value, ids []wire.Value) {
	Schema.Check(fs, "Selection", selection)
	const fix = "List the ids of episodes, in the same order."
	if listed := selection.Get("episode_ids"); listed.Exists() && (listed.Kind() != wire.Array || listed.Len() != len(ids)) {
		fs.Fail(listed, "must list the ids of all %d episodes, and is %s", len(ids), listed).WithFix(fix)
	} else {
		for i, id := range listed.Items() {
			if aText.holds(ids[i]) && id.Text() != ids[i].Text() {
				fs.Fail(id, "must be %s, the id of episodes[%d], not %s", ids[i], i, id).WithFix(fix)
				break
			}
		}
	}
	if size := selection.Get("schedule_size"); aLimit.holds(size) && Whole(size).Cmp(big.NewInt(int64(len(ids)))) < 0 {
		fs.Fail(size, "is %s, fewer than the %d episodes that were selected from it", size, len(ids)).WithFix("Give the size of the whole schedule.")
	}
}

// Channels is what a sound observation_spec declares.
type Channels struct {
	cameras  []string
	isCamera map[string]bool
	states   int
	feedback string // the schema's name, or ""
}

// ReadChannels reads an observation_spec. It is nil if the spec is absent or breaks a rule.
func ReadChannels(declared wire.Value) *Channels {
	if !declared.Exists() || Breaks(ReviewObservationSpec, declared) {
		return nil
	}
	c := &Channels{isCamera: map[string]bool{}, states: declared.Get("state_names").Len(), feedback: declared.Get("control_feedback_schema").Text()}
	for _, camera := range declared.Get("cameras").Items() {
		c.cameras, c.isCamera[camera.Text()] = append(c.cameras, camera.Text()), true
	}
	return c
}

// ReviewDocumented warns of an action space that a policy would have to guess at.
func ReviewDocumented(fs *contract.Findings, action wire.Value) {
	var lacking []string
	at := wire.Value{}
	for _, key := range []string{"names", "low", "control_hz"} {
		v := action.Get(key)
		if key == "names" && anArray.holds(v) && v.Len() == 0 || key == "control_hz" && v.Kind() == wire.Null ||
			key == "low" && v.Kind() == wire.Null && action.Get("high").Kind() == wire.Null {
			lacking = append(lacking, strings.Replace(key, "low", "bounds", 1))
			if !at.Exists() {
				at = v
			}
		}
	}
	if at.Exists() {
		fs.Warn(at, "is %s: the action space declares no %s, so a policy has to guess", at, strings.Join(lacking, " and no ")).
			WithFix("Declare a name and bounds for each component, and the control rate.")
	}
}
