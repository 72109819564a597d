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
	asked   []string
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
	if key, isMissing := policy.MissingKey(raised); isMissing {
		return s.add(key)
	}
	return s.resize(policy.ClashingWidths(raised))
}

func (s *Search) add(name string) bool {
	key := decision.Key{name}
	if slices.Contains(s.asked, name) {
		// It was sent, so the policy looks for it in a map that it asked for earlier.
		parent := s.lastMap()
		if parent == "" || slices.ContainsFunc(s.Observation.Keys(), sameKey(decision.Key{parent, name})) {
			return false
		}
		s.remove(sameKey(key), true, true, true)
		key = decision.Key{parent, name}
	} else if s.has(name) || name == "actions" || name == "action" {
		return false // no observation would mend that
	}
	s.asked = append(s.asked, name)
	if len(key) == 1 && (name == "observation" || name == "obs") {
		s.Observation.Texts = append(s.Observation.Texts, decision.Text{Key: decision.Key{name, "prompt"}, Text: s.prompt()})
		return true
	}
	more, known := spec.Suggest(s.robot, key)
	// The policy has its own names for this kind of input, so the guessed ones go. It will ask for any that it needs.
	s.remove(s.isGuess, known && more.Images != nil, known && more.Vectors != nil, false)
	s.Observation.Images = append(s.Observation.Images, more.Images...)
	s.Observation.Vectors = append(s.Observation.Vectors, more.Vectors...)
	s.Observation.Texts = append(s.Observation.Texts, more.Texts...)
	return true
}

func (s *Search) prompt() string {
	o, _ := spec.Suggest(s.robot, decision.Key{"prompt"})
	return o.Texts[0].Text
}

func sameKey(key decision.Key) func(decision.Key) bool {
	return func(other decision.Key) bool { return slices.Equal(key, other) }
}

func (s *Search) has(name string) bool {
	return slices.ContainsFunc(s.Observation.Keys(), func(key decision.Key) bool { return key[0] == name })
}

// lastMap is the key of the map that the policy asked for last or, failing that, of any map.
func (s *Search) lastMap() (name string) {
	latest := -2
	for _, key := range s.Observation.Keys() {
		if at := slices.Index(s.asked, key[0]); len(key) > 1 && at > latest {
			name, latest = key[0], at
		}
	}
	return name
}

// isGuess reports whether neither the policy nor a profile has named a key.
func (s *Search) isGuess(key decision.Key) bool {
	if slices.Contains(s.asked, key[0]) || slices.Contains(s.asked, key[len(key)-1]) {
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
