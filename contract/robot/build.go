package robot

import (
	"cmp"
	"hash/crc32"
	"slices"

	"hostcheck/contract/decision"
)

// What is sent where no file says.
const (
	defaultSide   = 224
	defaultWidth  = 8 // of a state, as LIBERO's and DROID's
	defaultPrompt = "pick up the object"
	// largestSide keeps hostcheck's own requests small. Servers resize.
	largestSide = 640
)

// Observation makes a request's inputs: a test picture for each camera, the
// state at its training mean, and the prompt. Keys are the profile's wire keys, or else the dataset's.
func (r *Robot) Observation() (o decision.Observation) {
	keyOf := func(wireKey decision.Key, key string) decision.Key {
		if wireKey != nil {
			return wireKey
		}
		return decision.Key{key}
	}
	for _, camera := range r.Cameras {
		o.Images = append(o.Images, camera.picture(keyOf(camera.WireKey, camera.Key)))
	}
	for i, v := range r.State {
		if i == 0 || v.WireKey != nil || !isMainState(r.State[0].Key) {
			o.Vectors = append(o.Vectors, pose(keyOf(v.WireKey, v.Key), v.Joints))
		}
	}
	o.Texts = []decision.Text{{Key: keyOf(r.PromptKey, "prompt"), Text: cmp.Or(r.Prompt, defaultPrompt)}}
	return o
}

// Suggest gives the inputs to add for a key that a policy raised KeyError for.
// That is one input, or for a key such as "images" a map of the cameras. The
// robot may be nil, and beside has the other keys that the policy wants.
// It reports false when the name says nothing, and then guesses at a state.
func Suggest(r *Robot, key decision.Key, beside ...decision.Key) (o decision.Observation, known bool) {
	if r == nil {
		r = &Robot{}
	}
	name := key.String()
	o.Images = []decision.Image{{Key: key}}
	cameras := Match(&Robot{Cameras: r.Cameras}, o).Cameras
	isCamera := len(cameras) > 0 && cameras[0].How.IsFirm() && len(viewWords(name)) > 0 && !NamesState(name)
	o.Images = nil
	switch joints, isVector := r.jointsNamed(name); {
	case r.PromptKey != nil && r.PromptKey.String() == name, !isVector && NamesPrompt(name):
		o.Texts = []decision.Text{{Key: key, Text: cmp.Or(r.Prompt, defaultPrompt)}}
	case r.jointNamed(key) != nil:
		o.Vectors = []decision.Vector{pose(key, r.jointNamed(key))}
		o.Vectors[0].Shape = nil // a lone number, as LeRobot's robots give
	case isVector && !decision.NamesPicture(name):
		o.Vectors = []decision.Vector{pose(key, joints)}
	case slices.Equal(words(name), []string{"images"}):
		o.Images = r.cameraMap(key)
	case hasWord(name, "depth") && !isCamera:
		metres := slices.Repeat([]float64{1}, defaultSide*defaultSide)
		o.Vectors = []decision.Vector{{Key: key, Numbers: decision.Float32(metres, defaultSide, defaultSide)}}
		return o, false
	case isCamera || decision.NamesPicture(name) || namesView(name):
		o.Images = []decision.Image{r.cameraFor(cameras).picture(key)}
	default:
		o.Vectors = []decision.Vector{pose(key, r.guessJoints(name, beside))}
		return o, NamesState(name)
	}
	return o, true
}

func (r *Robot) cameraFor(matches []CameraMatch) Camera {
	switch {
	case len(matches) > 0:
		return *matches[0].Camera
	case len(r.Cameras) > 0:
		return r.Cameras[0]
	}
	return Camera{}
}

// cameraMap puts every camera under key, by the last part of its name. With no cameras it has ALOHA's main one.
func (r *Robot) cameraMap(key decision.Key) (images []decision.Image) {
	for _, camera := range r.Cameras {
		images = append(images, camera.picture(slices.Concat(key, decision.Key{lastPart(camera.Key)})))
	}
	if images == nil {
		images = append(images, Camera{ChannelsFirst: true}.picture(slices.Concat(key, decision.Key{"cam_high"})))
	}
	return images
}

// jointsNamed finds the vector or the part that a key names.
func (r *Robot) jointsNamed(key string) ([]Joint, bool) {
	for _, v := range r.State {
		if v.WireKey != nil && v.WireKey.String() == key || named(v.Key)(key) {
			return v.Joints, true
		}
		for _, part := range v.Parts {
			if named(part.Name)(key) {
				return v.Joints[part.Start:part.End], true
			}
		}
	}
	return nil, false
}

// jointNamed finds the one joint that a key such as "elbow.pos" names. A bare "gripper" is more often an array of one.
func (r *Robot) jointNamed(key decision.Key) []Joint {
	name := key[len(key)-1]
	if len(r.State) == 0 || name == "gripper" || name == "" {
		return nil
	}
	joints := r.State[0].Joints
	if i := slices.IndexFunc(joints, func(j Joint) bool { return j.Name == name }); i >= 0 {
		return joints[i : i+1]
	}
	return nil
}

// guessJoints takes a key for the whole state, unless it names one of two arms, or the gripper has a key of its own as DROID's has.
func (r *Robot) guessJoints(key string, beside []decision.Key) []Joint {
	joints := make([]Joint, defaultWidth)
	if len(r.State) > 0 {
		joints = r.State[0].Joints
	}
	const fewestOfTwoArms = 12
	switch half := len(joints) / 2; {
	case len(joints) < fewestOfTwoArms:
	case hasWord(key, "left"):
		joints = joints[:half]
	case hasWord(key, "right"):
		joints = joints[half:]
	}
	isGripperApart := slices.ContainsFunc(beside, func(other decision.Key) bool {
		return NamesGripper(other.String()) && !decision.NamesPicture(other.String())
	})
	last := len(joints) - 1
	switch {
	case NamesGripper(key):
		return joints[last:]
	case last > 0 && (isGripperApart && NamesState(key) || slices.Equal(words(key), []string{"joint", "position"})):
		return joints[:last]
	}
	return joints
}

func pose(key decision.Key, joints []Joint) decision.Vector {
	values := make([]float64, len(joints))
	for i, joint := range joints {
		band, _ := joint.Band()
		values[i] = band.Low + band.Span()/2
		if joint.Mean != nil {
			values[i] = *joint.Mean
		}
	}
	return decision.Vector{Key: key, Numbers: decision.Float32(values, int64(len(values)))}
}

// picture is a gradient whose colours depend on the key, so that no two cameras look alike.
func (c Camera) picture(key decision.Key) decision.Image {
	height, width := cmp.Or(c.Height, defaultSide), cmp.Or(c.Width, defaultSide)
	if longest := max(height, width); longest > largestSide {
		height, width = max(1, height*largestSide/longest), max(1, width*largestSide/longest)
	}
	tint := crc32.ChecksumIEEE([]byte(key.String()))
	data := make([]byte, height*width*3)
	for pixel := range height * width {
		shades := [3]int{pixel % width * 128 / width, pixel / width * 128 / height, 64}
		for channel, shade := range shades {
			at := pixel*3 + channel
			if c.ChannelsFirst {
				at = channel*height*width + pixel
			}
			data[at] = byte(shade) + byte(tint>>(8*channel))/2
		}
	}
	pixels := decision.Uint8(data, int64(height), int64(width), 3)
	if c.ChannelsFirst {
		pixels.Shape = []int64{3, int64(height), int64(width)}
	}
	return decision.Image{Key: key, Pixels: &pixels}
}
