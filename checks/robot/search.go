package robot

import (
	"fmt"
	"slices"
	"strings"

	"hostcheck/contract/decision"
	"hostcheck/contract/policy"
	spec "hostcheck/contract/robot"
	"hostcheck/contract/wire"
)

// MaxTries is how often a [Search] changes its observation.
const MaxTries = 16

// Search finds the observation that a policy takes, from what it raises. A driver
// sends Observation, and tries again for as long as [Search.Learn] reports a change.
type Search struct {
	Observation decision.Observation
	robot       *spec.Robot
	// asked has the keys that the policy raised for, in order, and resized the widths that were tried.
	asked   []decision.Key
	resized []int
	tries   int
}

// NewSearch starts from the robot's own observation or, if the robot is nil or has no inputs, from stock.
func NewSearch(robot *spec.Robot, stock decision.Observation) *Search {
	s := &Search{Observation: stock, robot: robot}
	if robot != nil && len(robot.Cameras)+len(robot.State) > 0 {
		s.Observation = robot.Observation()
	}
	return s
}

// Resized is the robot as a client would send it to a server that takes any size
// of picture: small, but for the cameras that a profile places on the wire.
func Resized(robot *spec.Robot) *spec.Robot {
	if robot == nil {
		return nil
	}
	small := *robot
	small.Cameras = slices.Clone(robot.Cameras)
	for i, camera := range small.Cameras {
		if camera.WireKey == nil {
			small.Cameras[i].Height, small.Cameras[i].Width = 0, 0
		}
	}
	return &small
}

// Learn changes the observation to suit an exception, and reports whether another try may help.
func (s *Search) Learn(raised string) bool {
	if s.tries == MaxTries {
		return false
	}
	s.tries++
	if name, isMissing := policy.MissingKey(raised); isMissing {
		lookup := policy.LookupOf(raised, name)
		// No observation would mend the server's own maps, or a transform of training.
		return lookup.Of != policy.Server && name != "actions" && name != "action" && s.add(lookup.Path)
	}
	return s.resize(policy.ClashingWidths(raised))
}

func (s *Search) add(key decision.Key) bool {
	if slices.ContainsFunc(s.asked, sameKey(key)) {
		key = s.moved(key)
	} else if slices.ContainsFunc(s.Observation.Keys(), under(key)) {
		return false // the server has lost it
	}
	if key == nil {
		return false
	}
	s.asked = append(s.asked, key)
	if name := key.String(); name == "observation" || name == "obs" {
		s.Observation.Texts = append(s.Observation.Texts, decision.Text{Key: decision.Key{name, "prompt"}, Text: s.prompt()})
		return true
	}
	more, known := spec.Suggest(s.robot, key, s.asked...)
	// The policy has its own names for this kind of input, so the guessed ones go. It will ask for any that it needs.
	s.remove(s.isGuess, known && more.Images != nil, known && more.Vectors != nil, false)
	if more.Vectors != nil && spec.NamesGripper(key.String()) {
		s.narrowArms()
	}
	s.Observation.Images = append(s.Observation.Images, more.Images...)
	s.Observation.Vectors = append(s.Observation.Vectors, more.Vectors...)
	s.Observation.Texts = append(s.Observation.Texts, more.Texts...)
	return true
}

// moved takes back a key that was sent in vain, and gives its place in the next map that may hold it, or nil.
// The maps that the policy asked for last come first.
func (s *Search) moved(key decision.Key) decision.Key {
	sent := s.Observation.Keys()
	for _, other := range slices.Backward(slices.Concat(sent, s.asked)) {
		for depth := len(other); depth > 0 && other[0] != key[0]; depth-- {
			parent := other[:depth]
			isMap := slices.ContainsFunc(sent, func(k decision.Key) bool { return len(k) > depth && under(parent)(k) })
			inside := slices.Concat(parent, key)
			if isMap && !slices.Contains(parent, key[0]) && !slices.ContainsFunc(slices.Concat(sent, s.asked), sameKey(inside)) {
				s.remove(func(k decision.Key) bool { return slices.Contains(k, key[0]) }, true, true, true)
				return inside
			}
		}
	}
	return nil
}

// narrowArms makes the states again once the gripper has a key of its own.
func (s *Search) narrowArms() {
	for i, v := range s.Observation.Vectors {
		again, _ := spec.Suggest(s.robot, v.Key, s.asked...)
		if len(again.Vectors) == 1 && slices.ContainsFunc(s.asked, sameKey(v.Key)) {
			s.Observation.Vectors[i] = again.Vectors[0]
		}
	}
}

func (s *Search) prompt() string {
	o, _ := spec.Suggest(s.robot, decision.Key{"prompt"})
	return o.Texts[0].Text
}

func sameKey(key decision.Key) func(decision.Key) bool {
	return func(other decision.Key) bool { return slices.Equal(key, other) }
}

// under tests for a key, or for what a map of that key holds.
func under(key decision.Key) func(decision.Key) bool {
	return func(other decision.Key) bool { return len(other) >= len(key) && slices.Equal(other[:len(key)], key) }
}

// isGuess reports whether neither the policy nor a profile has named a key.
func (s *Search) isGuess(key decision.Key) bool {
	if slices.ContainsFunc(s.asked, func(asked decision.Key) bool { return asked[0] == key[0] }) {
		return false
	}
	return s.robot == nil ||
		!slices.ContainsFunc(s.robot.Cameras, func(c spec.Camera) bool { return slices.Equal(c.WireKey, key) }) &&
			!slices.ContainsFunc(s.robot.State, func(v spec.Vector) bool { return slices.Equal(v.WireKey, key) })
}

func (s *Search) remove(drops func(decision.Key) bool, images, vectors, texts bool) {
	o := &s.Observation
	o.Images = slices.DeleteFunc(o.Images, func(x decision.Image) bool { return images && drops(x.Key) })
	o.Vectors = slices.DeleteFunc(o.Vectors, func(x decision.Vector) bool { return vectors && drops(x.Key) })
	o.Texts = slices.DeleteFunc(o.Texts, func(x decision.Text) bool { return texts && drops(x.Key) })
}

// resize gives a state whose width was a guess the width that it did not broadcast with.
func (s *Search) resize(widths []int) bool {
	if len(widths) != 2 || s.robot != nil && len(s.robot.State) > 0 {
		return false
	}
	for i, v := range s.Observation.Vectors {
		at := slices.Index(widths, v.Width())
		if at < 0 {
			continue
		}
		width := widths[1-at]
		if width < 1 || width > spec.MaxJoints || width == v.Width() || slices.Contains(s.resized, width) {
			return false
		}
		s.resized = append(s.resized, v.Width(), width)
		s.Observation.Vectors[i].Numbers = decision.Float32(make([]float64, width), int64(width))
		return true
	}
	return false
}

// Learnt words what a search found, from the exceptions of its failed tries and its last observation.
func Learnt(raised []string, last decision.Observation) string {
	var asked, sent []string
	for _, text := range raised {
		if key, isMissing := policy.MissingKey(text); isMissing && !slices.Contains(asked, wire.Quote(key)) {
			asked = append(asked, wire.Quote(key))
		}
	}
	for _, image := range last.Images {
		sent = append(sent, wire.Quote(image.Key.String())+" (a picture)")
	}
	for _, v := range last.Vectors {
		sent = append(sent, wire.Quote(v.Key.String())+" "+v.String())
	}
	for _, text := range last.Texts {
		sent = append(sent, wire.Quote(text.Key.String()))
	}
	wish := "a state of another width"
	if asked != nil {
		wish = strings.Join(asked, ", ")
	}
	return fmt.Sprintf("the policy asked for %s, so hostcheck sent %s", wish, strings.Join(sent, ", "))
}
