package robot

import (
	"fmt"
	"slices"

	"hostcheck/contract/decision"
	"hostcheck/contract/wire"
)

// How is the ground for a match, worded to follow it in a sentence.
type How string

// The grounds, from the firmest.
const (
	ByProfile     How = "as the profile says"
	ByName        How = "by its name"
	BySimilarName How = "by a word of its name"
	ByWidth       How = "by its width"
	ByElimination How = "as the only one left"
)

// IsFirm reports whether the match is no guess.
func (h How) IsFirm() bool { return h == ByProfile || h == ByName }

// Matching says which of a request's inputs are which of the robot's.
type Matching struct {
	Cameras []CameraMatch
	// State has several entries for a vector that travels in pieces.
	State []StateMatch
	// Unmatched has the dataset's keys for which no input was found. Vectors beside the main state are often not sent, and are left out.
	Unmatched []string
}

// CameraMatch is a camera, and its key on the wire.
type CameraMatch struct {
	Camera  *Camera
	WireKey decision.Key
	How     How
}

// StateMatch is a vector's columns from Start up to End, and their key on the wire. What is sent may be of another width.
type StateMatch struct {
	Vector     *Vector
	Start, End int
	WireKey    decision.Key
	How        How
}

// Joints are the columns that the input should hold.
func (m StateMatch) Joints() []Joint { return m.Vector.Joints[m.Start:m.End] }

// Match maps the dataset's keys to the wire's. It reads only keys and widths. A nil robot matches nothing.
func Match(r *Robot, o decision.Observation) Matching {
	if r == nil {
		return Matching{}
	}
	m := matcher{robot: r, images: slices.Clone(o.Images), vectors: slices.Clone(o.Vectors)}
	for _, v := range o.Vectors {
		if len(v.Shape) >= 2 && NamesOtherGrid(v.Key.String()) { // a dataset keeps depth as a video
			m.images = append(m.images, decision.Image{Key: v.Key})
		}
	}
	m.matchCameras()
	m.matchState()
	return m.Matching
}

// Lines say how each key was matched, or that it was not.
func (m Matching) Lines() (lines []string) {
	for _, c := range m.Cameras {
		lines = append(lines, fmt.Sprintf("%s is sent as %s, %s.", wire.Quote(c.Camera.Key), wire.Quote(c.WireKey.String()), c.How))
	}
	for _, s := range m.State {
		name := wire.Quote(s.Vector.Key)
		if s.End-s.Start < s.Vector.Width() {
			name += fmt.Sprintf("[%d:%d]", s.Start, s.End)
		}
		lines = append(lines, fmt.Sprintf("%s is sent as %s, %s.", name, wire.Quote(s.WireKey.String()), s.How))
	}
	for _, key := range m.Unmatched {
		lines = append(lines, wire.Quote(key)+" could not be matched to a key of the request: give its wireKey in a profile.")
	}
	return lines
}

// matcher holds the inputs that are not yet taken.
type matcher struct {
	Matching
	robot   *Robot
	images  []decision.Image
	vectors []decision.Vector
}

// onlyIndex is the index of the one item that fits, or -1.
func onlyIndex[T any](items []T, fits func(T) bool) int {
	i := slices.IndexFunc(items, fits)
	if i >= 0 && slices.ContainsFunc(items[i+1:], fits) {
		return -1
	}
	return i
}

func (m *matcher) matchCameras() {
	var cameras []*Camera
	views := map[string][]string{}
	for i := range m.robot.Cameras {
		c := &m.robot.Cameras[i]
		cameras, views[c.Key], views[c.Alias] = append(cameras, c), viewWords(c.Key), viewWords(c.Alias)
	}
	for _, image := range m.images {
		views[image.Key.String()] = viewWords(image.Key.String())
	}
	// pair takes each camera and picture that fit each other and nothing else.
	pair := func(how How, fits func(c *Camera, key string) bool) {
		for _, c := range slices.Clone(cameras) {
			i := onlyIndex(m.images, func(image decision.Image) bool { return fits(c, image.Key.String()) })
			if i < 0 || (c.WireKey != nil) != (how == ByProfile) {
				continue
			}
			key := m.images[i].Key
			if j := onlyIndex(cameras, func(other *Camera) bool { return fits(other, key.String()) }); j >= 0 {
				m.Cameras = append(m.Cameras, CameraMatch{c, key, how})
				m.images, cameras = slices.Delete(m.images, i, i+1), slices.Delete(cameras, j, j+1)
			}
		}
	}
	onWrist := func(key string) bool { return slices.Contains(views[key], "wrist") }
	pair(ByProfile, func(c *Camera, key string) bool { return c.WireKey != nil && c.WireKey.String() == key })
	pair(ByName, func(c *Camera, key string) bool {
		return slices.Equal(views[c.Key], views[key]) || c.Alias != "" && slices.Equal(views[c.Alias], views[key])
	})
	sameKind := func(c *Camera, key string) bool {
		return NamesOtherGrid(c.Key) == NamesOtherGrid(key) && NamesOtherTime(c.Key) == NamesOtherTime(key)
	}
	samePlace := func(c *Camera, key string) bool { return sameKind(c, key) && onWrist(c.Key) == onWrist(key) }
	pair(BySimilarName, func(c *Camera, key string) bool {
		return samePlace(c, key) && (within(views[c.Key], views[key]) || within(views[key], views[c.Key]))
	})
	pair(ByElimination, samePlace)
	pair(ByElimination, sameKind)
	for _, c := range cameras {
		m.Unmatched = append(m.Unmatched, c.Key)
	}
}

// within reports whether there are some words, and all has each of them.
func within(some, all []string) bool {
	return len(some) > 0 && !slices.ContainsFunc(some, func(word string) bool { return !slices.Contains(all, word) })
}

func (m *matcher) matchState() {
	for i := range m.robot.State {
		if v := &m.robot.State[i]; v.WireKey != nil {
			m.take(v, 0, v.Width(), ByProfile, func(key string) bool { return key == v.WireKey.String() })
		}
	}
	// The main state comes last, so that it is not guessed to be what another vector is by name.
	for i := range slices.Backward(m.robot.State) {
		v := &m.robot.State[i]
		if v.WireKey == nil {
			m.matchVector(v, i == 0)
		}
		matched := slices.ContainsFunc(m.State, func(s StateMatch) bool { return s.Vector == v })
		if !matched && (i == 0 || v.WireKey != nil) {
			m.Unmatched = append(m.Unmatched, v.Key)
		}
	}
}

func (m *matcher) take(v *Vector, start, end int, how How, fits func(key string) bool) bool {
	i := onlyIndex(m.vectors, func(sent decision.Vector) bool { return fits(sent.Key.String()) })
	if i >= 0 {
		m.State = append(m.State, StateMatch{v, start, end, m.vectors[i].Key, how})
		m.vectors = slices.Delete(m.vectors, i, i+1)
	}
	return i >= 0
}

// named tests a wire's key for a vector's or a part's name, however it is punctuated.
func named(name string) func(key string) bool {
	wanted := without(words(name), "state")
	return func(key string) bool {
		if isMainState(name) {
			return isMainState(key)
		}
		return len(wanted) > 0 && slices.Equal(without(words(key), "state"), wanted)
	}
}

func (m *matcher) matchVector(v *Vector, isMain bool) {
	whole := onlyIndex(m.vectors, func(sent decision.Vector) bool { return named(v.Key)(sent.Key.String()) })
	if whole < 0 || m.vectors[whole].Width() != v.Width() {
		if whole < 0 && m.takeParts(v) || isMain && (m.takePieces(v) || m.isSpread(v)) {
			return
		}
	}
	if m.take(v, 0, v.Width(), ByName, named(v.Key)) || !isMain {
		return
	}
	positions := slices.DeleteFunc(slices.Clone(m.vectors), func(sent decision.Vector) bool { return !NamesState(sent.Key.String()) })
	if len(positions) == 0 { // a name of the user's own
		positions = slices.DeleteFunc(slices.Clone(m.vectors), func(sent decision.Vector) bool {
			return sent.Rows() > 1 || namesOtherQuantity(sent.Key.String())
		})
	}
	if i := onlyIndex(positions, func(sent decision.Vector) bool { return sent.Width() == v.Width() }); i >= 0 {
		m.take(v, 0, v.Width(), ByWidth, func(key string) bool { return key == positions[i].Key.String() })
		return
	}
	m.take(v, 0, v.Width(), ByElimination, NamesState)
}

// isSpread reports whether the state travels in several inputs, whose order only the server knows. None of them is then too narrow.
func (m *matcher) isSpread(v *Vector) bool {
	pieces, width := 0, 0
	for _, sent := range m.vectors {
		if namesPiece(sent.Key.String()) {
			pieces, width = pieces+1, width+sent.Width()
		}
	}
	return pieces > 1 && width == v.Width()
}

// takeParts matches GR00T's slices, each by its name.
func (m *matcher) takeParts(v *Vector) (found bool) {
	sent := func(part Part) bool {
		return slices.ContainsFunc(m.vectors, func(sent decision.Vector) bool { return named(part.Name)(sent.Key.String()) })
	}
	// "gripper" alone is too common a key to show that the wire has GR00T's names.
	if !slices.ContainsFunc(v.Parts, func(part Part) bool { return !NamesGripper(part.Name) && sent(part) }) {
		return false
	}
	for _, part := range v.Parts {
		found = m.take(v, part.Start, part.End, ByName, named(part.Name)) || found
	}
	return found
}

// takePieces matches a state that travels as the arm and then the gripper, as DROID's does.
func (m *matcher) takePieces(v *Vector) bool {
	gripper := onlyIndex(m.vectors, func(sent decision.Vector) bool {
		return NamesState(sent.Key.String()) && NamesGripper(sent.Key.String())
	})
	if gripper < 0 {
		return false
	}
	gripperKey, split := m.vectors[gripper].Key.String(), v.Width()-m.vectors[gripper].Width()
	arm := onlyIndex(m.vectors, func(sent decision.Vector) bool {
		return NamesState(sent.Key.String()) && !NamesGripper(sent.Key.String()) && sent.Width() == split
	})
	if arm < 0 {
		return false
	}
	armKey := m.vectors[arm].Key.String()
	m.take(v, 0, split, ByWidth, func(key string) bool { return key == armKey })
	return m.take(v, split, v.Width(), ByWidth, func(key string) bool { return key == gripperKey })
}
