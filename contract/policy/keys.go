package policy

import (
	"fmt"
	"slices"
	"strings"

	"hostcheck/contract"
	"hostcheck/contract/decision"
	"hostcheck/contract/robot"
	"hostcheck/contract/wire"
)

// stockKeys are those of the stock LIBERO and DROID policies, which most others start from.
var stockKeys = []string{
	"observation/image", "observation/wrist_image", "observation/state", "observation/exterior_image_1_left",
	"observation/wrist_image_left", "observation/joint_position", "observation/gripper_position",
}

func (r *analysis) checkKeys(s *step) {
	r.checkPrompt(s)
	if s.Raised == "" { // otherwise the exception says which key is wanted
		r.checkSlips(s)
	}
	if r.Robot != nil {
		r.checkWanted(s)
	}
}

// checkPrompt lets a text such as "task_name" be empty beside one that tells the task.
func (r *analysis) checkPrompt(s *step) {
	texts := slices.DeleteFunc(slices.Clone(s.Observation.Texts), func(text decision.Text) bool {
		return !robot.NamesPrompt(text.Key.String()) && !r.isPromptKey(text.Key)
	})
	isEmpty := func(text decision.Text) bool { return strings.TrimSpace(text.Text) == "" }
	isTold := slices.ContainsFunc(texts, func(text decision.Text) bool { return !isEmpty(text) })
	for _, text := range texts {
		r.judge(requestPrompt)
		if isEmpty(text) && (!isTold || text.Key.String() == "prompt" || r.isPromptKey(text.Key)) {
			r.add(requestPrompt, probable, s.input(text.Key, text.Value),
				"is empty: the policy is told no task, and a server's default does not replace it").
				WithFix("Send the task in the words of training" + r.examplePrompt() + ".")
		}
	}
}

func (r *analysis) isPromptKey(key decision.Key) bool {
	return r.Robot != nil && r.Robot.PromptKey != nil && r.Robot.PromptKey.String() == key.String()
}

func (r *analysis) examplePrompt() string {
	if r.Robot == nil || r.Robot.Prompt == "" {
		return ""
	}
	return ", such as " + wire.Quote(r.Robot.Prompt)
}

// checkSlips takes a server that answered to have the keys it wants, but for the prompt, for which it may have a default.
func (r *analysis) checkSlips(s *step) {
	var wanted []string
	if r.Robot == nil || r.Robot.PromptKey == nil {
		wanted = append(wanted, "prompt")
	}
	if s.Rows == nil {
		wanted = append(wanted, stockKeys...)
	}
	for _, name := range wanted {
		sent, found := s.nearMiss(name)
		isKnown := slices.Contains(stockKeys, sent.String()) || r.isRobotsKey(sent.String())
		isNested := len(sent) > 1 && sent[len(sent)-1] == name
		if !found || s.has(name) || isKnown || isNested || name != "prompt" && !strings.Contains(sent.String(), "/") {
			continue
		}
		r.add(requestKeys, probable, s.input(sent, s.valueOf(sent)), "may be a slip for %q: a key must be exact", name).
			WithFix(fmt.Sprintf("Rename it to %q, unless the server's own transform reads this key.", name))
	}
}

func (r *analysis) isRobotsKey(key string) bool {
	if r.Robot == nil {
		return false
	}
	return slices.ContainsFunc(r.Robot.Cameras, func(c robot.Camera) bool { return c.Key == key || c.WireKey.String() == key }) ||
		slices.ContainsFunc(r.Robot.State, func(v robot.Vector) bool { return v.Key == key || v.WireKey.String() == key })
}

// checkWanted is certain of the profile's wire keys. Of a dataset's it knows only how many there were.
func (r *analysis) checkWanted(s *step) {
	wireKeys := []decision.Key{r.Robot.PromptKey}
	for _, camera := range r.Robot.Cameras {
		wireKeys = append(wireKeys, camera.WireKey)
		isShort := len(s.Observation.Images) < len(r.Robot.Cameras) && slices.Contains(s.matching.Unmatched, camera.Key)
		if camera.WireKey == nil && isShort && !s.mayLeaveOut(camera.Key) {
			r.add(requestKeys, probable, place{step: s, subject: camera.Key},
				"is a camera of the dataset, and nothing in the request matches it: %s of %d came",
				contract.Plural(len(s.Observation.Images), "picture"), len(r.Robot.Cameras)).
				WithFix("Send every camera that the policy was trained on. If this was not one, take it out of a profile, and give that alone.")
		}
	}
	hasOnlyPictures := len(s.Observation.Images) > 0 && len(s.Observation.Vectors) == 0
	if state := r.Robot.State; len(state) > 0 && state[0].WireKey == nil && hasOnlyPictures && s.Raised == "" {
		r.add(requestKeys, probable, place{step: s, subject: state[0].Key}, "is the dataset's state, and the request has no numbers but its pictures").
			WithFix("Send the state, unless the policy was trained without it.")
	}
	for _, v := range r.Robot.State {
		wireKeys = append(wireKeys, v.WireKey)
	}
	for _, key := range wireKeys {
		if key == nil {
			continue
		}
		r.judge(requestKeys)
		if !s.has(key.String()) && !s.valueOf(key).Exists() {
			r.missing(requestKeys, certain, s, key, "the profile names that key")
		}
	}
}

// mayLeaveOut knows the cameras that the stock policies do without: ALOHA's low one, and either of DROID's two outer ones.
func (s *step) mayLeaveOut(camera string) bool {
	isOuter := func(key string) bool { return strings.Contains(key, "exterior") }
	return strings.HasSuffix(camera, "cam_low") ||
		isOuter(camera) && slices.ContainsFunc(s.Observation.Images, func(sent decision.Image) bool { return isOuter(sent.Key.String()) })
}

// missing points at the key that was probably meant, if there is one.
func (r *analysis) missing(rule *Rule, sure bool, s *step, key decision.Key, reason string) {
	name := key.String()
	at, aside, fix := place{step: s, subject: name}, "", fmt.Sprintf("Send %s.", wire.Quote(name))
	if last := len(key) - 1; last > 0 {
		fix = fmt.Sprintf("Send %s inside the map %s.", wire.Quote(key[last]), wire.Quote(key[:last].String()))
	}
	sent, found := s.nearMiss(name)
	if found && len(key) == 1 {
		aside = fmt.Sprintf(" (there is %s, but the name must be exact)", wire.Quote(sent.String()))
		at.value, fix = s.valueOf(sent), fmt.Sprintf("Rename %s to %s.", wire.Quote(sent.String()), wire.Quote(name))
	} else if keys := s.keyNames(); len(keys) > 0 {
		fix += " The request has " + strings.Join(keys[:min(len(keys), 12)], ", ") + "."
	}
	r.add(rule, sure, at, "is missing from the request%s: %s", aside, reason).WithFix(fix)
}

func (s *step) keyNames() (names []string) {
	for _, key := range s.Observation.Keys() {
		names = append(names, wire.Quote(key.String()))
	}
	return names
}

// has reports whether a name is that of an input, or a key of the request's own map.
func (s *step) has(name string) bool {
	return s.Observation.Value.Get(name).Exists() || slices.ContainsFunc(s.Observation.Keys(), func(key decision.Key) bool {
		return key.String() == name || key[0] == name
	})
}

func (s *step) valueOf(key decision.Key) wire.Value { return s.Observation.Value.Get(key...) }

// nearMiss finds a key that differs from name by a slip, its separators or the prefix "observation". Numbered keys are no slips.
func (s *step) nearMiss(name string) (decision.Key, bool) {
	bare := func(key string) string {
		return strings.TrimLeft(strings.TrimPrefix(strings.ReplaceAll(key, "/", "."), "observation"), "._")
	}
	digits := func(key string) []string { return strings.FieldsFunc(key, isNoDigit) }
	for _, key := range s.Observation.Keys() {
		sent := key.String()
		if sent != name && contract.Nearest(bare(sent), []string{bare(name)}) != "" && slices.Equal(digits(sent), digits(name)) {
			return key, true
		}
	}
	return nil, false
}
